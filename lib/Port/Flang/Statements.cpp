//===- Statements.cpp - Fortran's statements and constructs ---------------===//

#include "../Analysis/SourceText.h"
#include "Layout.h"
#include "Lowering.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace offload::port::fortran {

Stmt *Lowering::newStmt(Stmt::KindTy Kind, std::vector<Stmt *> Children,
                        Expr *Value) {
  Stmt &S = Program.Stmts.emplace_back();
  S.Kind = Kind;
  S.Children = std::move(Children);
  S.Value = Value;
  for (Stmt *Child : S.Children)
    Child->Parent = &S;
  return &S;
}

/// The same bytes, with no room for lines around them.
static TextRange closed(const TextRange &Text) {
  return {Text.Source, Text.Begin, Text.End};
}

/// A part of the statement at \p Text, such as its test.
Stmt *Lowering::part(Expr *Value, const TextRange &Text) {
  Stmt *S = newStmt(Stmt::Simple, {}, Value);
  S->Text = closed(Text);
  return S;
}

/// To any of the labels in \p Root.
Stmt *Lowering::jump(const Node &Root) {
  Now.Current->Fn->HasGoto = true;
  Root.walk([&](const Node &N) {
    if (N.is("Label"))
      Now.Targets.insert(*N.Value);
    return !N.is("Expr") && !N.is("Format");
  });
  // An assigned GO TO need not list its labels.
  if (Root.is("AssignedGotoStmt"))
    Now.Current->Tree->walk([&](const Node &N) {
      if (N.is("Statement") && N.Value)
        Now.Targets.insert(*N.Value);
      return true;
    });
  std::optional<size_t> NumLeft;
  if (Root.is("ExitStmt") || Root.is("CycleStmt"))
    for (auto [I, Loop] : enumerate(reverse(Now.Loops)))
      if (!Root.Children.empty() && Loop.Name == Root[0].Text)
        NumLeft = I + Root.is("ExitStmt");
  return std::get<Stmt *>(
      Now.Jumps.emplace_back(newStmt(Stmt::Goto), &Root, NumLeft));
}

/// Once the statements of a procedure have their parents.
void Lowering::linkJumps() {
  for (auto [Label, S] : Now.Labelled)
    if (Now.Targets.count(Label)) {
      S->IsJumpTarget = true;
      S->Text.CanPrepend = false;
    }
  for (auto [Jump, Root, NumLeft] : Now.Jumps) {
    if (!NumLeft && !Root->is("GotoStmt") && !Root->is("ComputedGotoStmt") &&
        !Root->is("ArithmeticIfStmt"))
      continue;
    const Stmt *Loop = Jump->enclosing(Stmt::Loop);
    for (size_t Count = NumLeft.value_or(0); Count && Loop; --Count)
      Loop = Loop->enclosing(Stmt::Loop);
    Root->walk([&](const Node &N) {
      auto IsInside = [&](const auto &Target) {
        return Target.first == N.Value && Target.second->isWithin(Loop->body());
      };
      while (N.is("Label") && Loop && none_of(Now.Labelled, IsInside))
        Loop = Loop->enclosing(Stmt::Loop);
      return !N.is("Expr");
    });
    Jump->JumpsWithin = Loop;
  }
}

Stmt *Lowering::lowerBlock(const Node &Block, const TextRange &Around,
                           std::vector<Stmt *> Start) {
  for (const Node &Item : Block.Children)
    Start.push_back(lower(Item));
  Stmt *Whole = newStmt(Stmt::Block, std::move(Start));
  Whole->Braced = true;
  TextRange Span = spanOf(Block);
  Whole->Text = closed(Span.Source == Around.Source &&
                               &Block != Now.Current->Tree->child("Block")
                           ? Span
                           : Around);
  return Whole;
}

Expr *Lowering::lowerAssignment(const Node &Step) {
  const Node &Target = Step[0];
  if (!Step.Text.empty() || !typeOf(Target.Ty)->IsPlainData ||
      (Target.whole() && Target.whole()->has(Polymorphic)))
    return expose("a copy of a derived type", Step);
  if (!Known.mayReallocate(Step))
    return store(Target, lowerValue(Step[1]));
  Exprs Steps = {lowerValue(Step[1])};
  addFrees([&] { return cellOf(Target); }, *Target.whole(), "return", Steps);
  Expr *Cell = cellOf(Target);
  Steps.push_back(assign(Cell, make(Expr::Allocate, Cell->Ty, opaque())));
  return opaque(Steps);
}

Expr *Lowering::lowerPointerAssignment(const Node &Step) {
  const Node &Pointer = Step[0], &Target = Step.Children.back();
  const Node &Value = Target.bare();
  bool IsNull = Value.is("FunctionReference") && CallParts(Value).isIntrinsic();
  if (isProcedurePointer(Pointer) && (IsNull || Followed.count(&Value)))
    return library("a pointer to a procedure");
  if (!Pointer.whole() || Pointer.whole()->Is != Role::Object ||
      !(IsNull || Target.root()))
    return expose("a pointer from a function", Step);
  Expr *Start = IsNull        ? literal(0)
                : Target.Rank ? pointerTo(Target)
                              : addressOf(placeOf(Target));
  Exprs Steps = {readAll(Step[1]), assign(cellOf(Pointer), Start)};
  // Any call that gets the pointer may copy what it leads to.
  if (Start->HasGaps)
    Steps.push_back(expose("a pointer to a section with gaps", Target));
  return opaque(Steps);
}

/// Also for DEALLOCATE and NULLIFY.
Expr *Lowering::lowerAllocation(const Node &Action) {
  Exprs Steps;
  bool MayFail = Action.find("StatVariable");
  for (const Node &Item : Action.Children) {
    const Node &Object = Item.is("Allocation") ? Item[0] : Item;
    if (const Node *Status = Item.find("StatOrErrmsg")) {
      Steps.push_back(store(*Status->find("Variable"), opaque()));
    } else if (!Object.whole()) {
      const Node *Source = Item.find("AllocOpt::Source");
      Steps.push_back(Source && !typeOf((*Source)[0].Ty)->IsPlainData
                          ? expose("a copy of a derived type", Action)
                      : Item.find("AllocOpt::Mold") ? opaque()
                                                    : readAll(Item));
    } else if (Item.is("Allocation")) {
      Expr *Cell = cellOf(Object);
      Steps.push_back(
          assign(Cell, make(Expr::Allocate, Cell->Ty, readAll(Item))));
      if (!Action.find("AllocOpt::Source") && !Object.whole()->Ty.Derived)
        Steps.back()->Operands[1]->Name = "allocate";
    } else {
      if (Action.is("DeallocateStmt")) {
        addFrees([&] { return cellOf(Object); }, *Object.whole(), "deallocate",
                 Steps);
        Steps.back()->Name = MayFail ? "return" : "deallocate";
      }
      Steps.push_back(assign(cellOf(Object), literal(0)));
    }
  }
  return opaque(Steps);
}

/// A statement of input or output, or one of its parts.
Expr *Lowering::lowerTransfer(const Node &Item, bool IsInput) {
  if (Item.is("Expr") || Item.is("Variable")) {
    if (!typeOf(Item.Ty)->IsPlainData)
      return expose("a transfer of a derived type", Item);
    return Item.is("Expr") ? lowerValue(Item)
                           : store(Item, opaque(), /*IsSure=*/false);
  }
  Exprs Steps;
  if (Item.Named && Item.Named->Is == Role::Namelist)
    for (const Entity *Member : Item.Named->Members) {
      auto Place = [&] { return within(cellOf(*Member, Member->Name)); };
      Steps.push_back(IsInput ? assign(Place(), opaque(load(Place())))
                              : load(Place()));
    }
  const Node *Bounds = Item.child("LoopBounds");
  for (const Node &Inner : Item.Children)
    if (&Inner != Bounds)
      Steps.push_back(lowerTransfer(Inner, IsInput));
  if (!Bounds)
    return Steps.size() == 1 ? Steps[0] : opaque(Steps);
  // An input may end before the implied DO does.
  Stmt *Body = newStmt(Stmt::Simple, {}, opaque(Steps));
  if (IsInput)
    Body = newStmt(Stmt::If, {part(opaque(), {}), Body, newStmt(Stmt::Block)});
  Expr *Block = make(Expr::Block, nullptr);
  Block->Body = newStmt(
      Stmt::Block,
      {countedLoop(
          [&] { return placeOf((*Bounds)[0]); }, (*Bounds)[1], (*Bounds)[2],
          Bounds->Children.size() > 3 ? &(*Bounds)[3] : nullptr, Body, {})});
  return Block;
}

Stmt *Lowering::lowerOneLineIf(const Node &Branch, const TextRange &Text) {
  Stmt *Test = part(lowerValue(Branch[0]), Text),
       *Arm = lowerStatement(Branch[1]);
  // It becomes an IF construct if lines have to stand around its action.
  StringRef Code = Text.Source ? StringRef(Text.Source->Code) : "";
  StringRef Head = Code.take_front(Arm->Text.Begin).rtrim();
  if (!Text.editable() || !Branch[1].IsSpelled || !Head.ends_with(")") ||
      Arm->Text.Source != Text.Source || !canShift(*Text.Source, Text.Begin) ||
      !canShift(*Text.Source, Arm->Text.Begin) ||
      StringRef(Text.Source->Text)
          .slice(Head.size(), Arm->Text.Begin)
          .contains('!') ||
      Head.size() - lineStart(Code, Head.size()) + strlen(" then") >
          (Text.Source->IsFixedForm ? 72 : 132))
    Arm->Text = closed(Arm->Text);
  Stmt *Then = newStmt(Stmt::Block, {Arm}),
       *Whole = newStmt(Stmt::If, {Test, Then, newStmt(Stmt::Block)});
  Then->Text = closed(Arm->Text);
  Then->Braced = Whole->IsOneLine = true;
  return Whole;
}

Stmt *Lowering::lowerAction(const Node &Action, const TextRange &Text) {
  StringRef Kind = Action.Kind;
  const OpenLoop *Loop = Now.Loops.empty() ? nullptr : &Now.Loops.back();
  if (Kind == "IfStmt")
    return lowerOneLineIf(Action, Text);
  if (Kind == "ReturnStmt") {
    Expr *Exit = leaveScope();
    return newStmt(Stmt::Return, {},
                   Exit && !Action.Children.empty()
                       ? opaque({readAll(Action), Exit})
                       : Exit);
  }
  if (Kind == "ExitStmt" || Kind == "CycleStmt")
    return Loop && (Action.Children.empty() || Action[0].Text == Loop->Name)
               ? newStmt(Kind == "ExitStmt" ? Stmt::Break : Stmt::Continue)
               : jump(Action);
  if (Kind == "GotoStmt")
    return Loop && Loop->EndLabel == Action[0].Value ? newStmt(Stmt::Continue)
                                                     : jump(Action);
  if (Kind == "EntryStmt") {
    Stmt *Entry = newStmt(Stmt::Simple, {}, expose("an ENTRY", Action));
    Now.Current->Fn->HasGoto = Entry->IsJumpTarget = true;
    return Entry;
  }

  Expr *Value = nullptr;
  bool Jumps = Kind.ends_with("GotoStmt") || Kind == "ArithmeticIfStmt" ||
               Action.find("AltReturnSpec") || Action.find("ErrLabel") ||
               Action.find("EndLabel") || Action.find("EorLabel");
  if (Kind == "AssignmentStmt") {
    Value = lowerAssignment(Action);
  } else if (Kind == "PointerAssignmentStmt") {
    Value = lowerPointerAssignment(Action);
  } else if (Kind == "CallStmt") {
    Value = lowerCall(Action, nullptr);
  } else if (is_contained({"AllocateStmt", "DeallocateStmt", "NullifyStmt"},
                          Kind)) {
    Value = lowerAllocation(Action);
  } else if (Kind == "WhereStmt" || Kind == "ForallStmt") {
    return lowerOther(Action);
  } else if (Kind.consume_back("Stmt") &&
             is_contained({"Read", "Write", "Print", "Open", "Close", "Inquire",
                           "Flush", "Rewind", "Backspace", "Endfile", "Wait",
                           "Stop", "Pause"},
                          Kind)) {
    Value =
        opaque({library(Kind.lower()), lowerTransfer(Action, Kind == "Read")});
  } else if (Kind != "Continue") {
    Value = Jumps ? readAll(Action) : expose("a statement of its kind", Action);
  }
  if (!Jumps)
    return newStmt(Stmt::Simple, {}, Value);
  Stmt *Jump = jump(Action);
  Jump->Text = closed(Text);
  return newStmt(Stmt::If, {part(Value, Text), Jump, newStmt(Stmt::Block)});
}

Stmt *Lowering::lowerStatement(const Node &Statement) {
  TextRange Text = Statement.Range;
  bool IsConditional = Text.Source && isConditional(*Text.Source, Text.Begin);
  if (Text.Source) {
    // Beside another statement, it moves to make room for a line.
    const File &Source = *Text.Source;
    StringRef Code = Source.Code;
    if (!canShift(Source, Text.Begin))
      Text.CanPrepend &=
          Code.slice(lineStart(Code, Text.Begin), Text.Begin).trim().empty();
    if (!canShift(Source, Text.End))
      Text.CanAppend &=
          Code.slice(Text.End, lineEnd(Code, Text.End)).trim().empty();
  }
  Stmt *S = lowerAction(Statement[0], IsConditional ? closed(Text) : Text);
  // A build without OpenMP lacks it.
  if (IsConditional) {
    S->Text = closed(Text);
    S = newStmt(Stmt::If, {part(opaque(), Text), S, newStmt(Stmt::Block)});
  }
  S->Text = IsConditional ? closed(Text) : Text;
  return S;
}

Stmt *Lowering::countedLoop(function_ref<Expr *()> Counter, const Node &First,
                            const Node &Last, const Node *Step, Stmt *Body,
                            const TextRange &Text) {
  bool Falls = Step && Step->Value.value_or(0) < 0;
  const Node *Size =
      Falls && Step->bare().is("Expr::Negate") && Step->bare()[0].Value
          ? &Step->bare()[0]
          : Step;
  Expr *By = Size ? lowerValue(*Size) : literal(1);
  Expr *Test = make(Expr::Binary, typeOf(DataType{Category::Logical, 4}),
                    {load(Counter()), lowerValue(Last)},
                    Falls ? Op::GreaterEqual : Op::LessEqual);
  Expr *Advance = assign(Counter(), By);
  Advance->Operands[1] = By;
  bool IsSigned = Falls && Size == Step && By->Kind == Expr::Literal;
  By->Value *= IsSigned ? -1 : 1;
  Advance->Opcode = IsSigned || (Falls && Size != Step) ? Op::Sub : Op::Add;
  Expr *Start = assign(Counter(), lowerValue(First));
  Stmt *Loop = newStmt(Stmt::Loop, {part(Start, Text), part(Test, Text),
                                    part(Advance, Text), Body});
  Loop->IsFor = true;
  return Loop;
}

/// The last statement of a labelled DO is also its end, and that of the loops
/// which share its label. Nothing after it is in them.
static void closeEnd(Stmt &Outer, unsigned End) {
  if (Outer.Children.empty())
    return;
  Stmt &Last =
      *Outer.Children[Outer.Kind == Stmt::If ? 1 : Outer.Children.size() - 1];
  if (Last.Text.End == End) {
    Last.Text.CanAppend = false;
    closeEnd(Last, End);
  }
}

Stmt *Lowering::lowerDo(const Node &Construct) {
  const Node &Head = Construct[0], &Block = Construct[1],
             &End = Construct.Children.back();
  const TextRange Text = spanOf(Construct);
  const Node *Control = Head[0].child("LoopControl"),
             *Bounds = Control ? Control->child("LoopBounds") : nullptr,
             *Header = Head.find("ConcurrentHeader"),
             *Name = Head[0].child("Name");
  OpenLoop Open = {Name ? StringRef(Name->Text) : "", End.Value,
                   Bounds ? (*Bounds)[0].Named : nullptr};
  const Node *Last = Block.Children.empty() ? nullptr : &Block.Children.back();
  bool EndsIdle = !End.Range.Source && Last && Last->is("Statement") &&
                  (*Last)[0].is("ContinueStmt");
  if (EndsIdle)
    Open.EndLabel = Last->Value;
  std::vector<Stmt *> Start;
  if (Header)
    for (const Node &Index : Header->Children)
      if (Index.is("ConcurrentControl"))
        declareInner(*Index[0].Named, typeOf(*Index[0].Named), Text);

  Now.Loops.push_back(Open);
  Stmt *Body = lowerBlock(Block, Text);
  Now.Loops.pop_back();
  if (EndsIdle)
    Body->Children.pop_back();
  if (Open.EndLabel && Now.Targets.count(*Open.EndLabel)) {
    // A jump from an inner loop leads there.
    Body->Children.push_back(part(nullptr, {Text.Source, Text.End, Text.End}));
    Body->Children.back()->Parent = Body;
    Now.Labelled.emplace_back(*Open.EndLabel, Body->Children.back());
  }
  if (!End.Range.Source)
    closeEnd(*Body, Text.End);

  Stmt *Loop = nullptr;
  if (Bounds) {
    Loop = countedLoop([&] { return placeOf((*Bounds)[0]); }, (*Bounds)[1],
                       (*Bounds)[2],
                       Bounds->Children.size() > 3 ? &(*Bounds)[3] : nullptr,
                       Body, Head.Range);
  } else {
    Exprs Steps = {Control ? readAll(*Control) : literal(1)};
    if (Header)
      for (const Node &Index : Header->Children)
        if (Index.is("ConcurrentControl"))
          Steps.insert(Steps.begin(), store(Index[0], opaque()));
    Loop = newStmt(Stmt::Loop,
                   {part(nullptr, Head.Range), part(opaque(Steps), Head.Range),
                    part(nullptr, Head.Range), Body});
  }
  if (!Text.Source || Header)
    return Loop;
  const File &Source = *Text.Source;
  Loop->Line = Text.line();
  Loop->Column = Text.Begin - lineStart(Source.Text, Text.Begin) + 1;
  for (const PlainLoop &Plain : Source.PlainLoops)
    if (Plain.Line && Plain.Begin <= Text.Begin &&
        Text.Begin < Plain.Pieces[0].End) {
      Loop->WrittenOut = &Plain;
      Loop->Line = Plain.Line;
      Loop->Column = Plain.Column;
    }
  return Loop;
}

/// The arms of an IF or a SELECT CASE, each a statement and a block, or a node
/// that has those two.
/// `!$ if (omp_get_thread_num() == 0) then`: one thread does what a build
/// without OpenMP does.
static bool selectsFirstThread(const TextRange &Head) {
  std::string Words = Head.Source ? Head.text().lower() : "";
  erase(Words, ' ');
  return is_contained({"if(omp_get_thread_num()==0)then",
                       "if(omp_get_thread_num().eq.0)then"},
                      Words) &&
         isConditional(*Head.Source, Head.Begin);
}

Stmt *Lowering::lowerBranches(ArrayRef<Node> Arms, const TextRange &Text) {
  if (Arms.size() < 2)
    return newStmt(Stmt::Block);
  bool IsFirst = Arms[0].is("Statement");
  ArrayRef<Node> Parts = IsFirst ? Arms : ArrayRef(Arms[0].Children);
  const Node &Head = Parts[0];
  if (Head[0].is("ElseStmt"))
    return lowerBlock(Parts[1], Text);
  Expr *Test = IsFirst && Arms.size() == 3 && selectsFirstThread(Head.Range)
                   ? opaque(library("a test for the first thread"))
               : Head[0].child("Expr") ? lowerValue(*Head[0].child("Expr"))
                                       : opaque();
  // The selector is read first, and no statement stands before a CASE.
  bool Selects = Head[0].is("SelectCaseStmt");
  Stmt *Then = Selects ? newStmt(Stmt::Block) : lowerBlock(Parts[1], Text);
  Stmt *Branch = newStmt(
      Stmt::If,
      {part(Selects ? opaque(Test) : Test, Head.Range), Then,
       lowerBranches(Arms.drop_front(IsFirst && !Selects ? 2 : 1), Text)});
  Branch->Text = closed(Text);
  return Branch;
}

/// An ASSOCIATE or a BLOCK.
Stmt *Lowering::lowerScope(const Node &Construct) {
  const TextRange Text = spanOf(Construct);
  Stmt *Start = part(nullptr, Construct[0].Range);
  Exprs Steps;
  for (const Node &Item : Construct[0][0].Children) {
    if (!Item.is("Association"))
      continue;
    const Entity &Name = *Item[0].Named;
    const Node &Selector = Item[1];
    bool IsValue = !Selector.root() && !Selector.Rank &&
                   Selector.Ty.Class != Category::Derived;
    Expr *Value = IsValue            ? lowerValue(Selector)
                  : !Selector.root() ? temporary(Selector)
                  : !Selector.Rank   ? addressOf(placeOf(Selector))
                  // Only a whole array keeps its bounds.
                  : Selector.whole() && Selector.whole()->Rank
                      ? startOf(cellOf(Selector))
                      : pointerTo(Selector);
    if (Value->HasGaps)
      Steps.push_back(expose("a name for a section with gaps", Selector));
    Variable *Var =
        declareInner(Name, IsValue ? typeOf(Name) : viewOf(Name), Text);
    Start->Declares.push_back(Var);
    Steps.push_back(assign(name(Var), Value));
    Steps.back()->Initializes = true;
  }
  if (const Node *Declarations = Construct.child("BlockSpecificationPart")) {
    Steps.push_back(readAll(*Declarations));
    // Its variables are those of the scopes that are new here.
    Construct.walk([&](const Node &N) {
      const Entity *Name = N.Named;
      if (!Name || Name->Is != Role::Object || isStatic(*Name) ||
          Name->Owner == Now.Current->Names || Now.Variables.count(Name) ||
          Name->Owner->procedure() != Now.Current->Names ||
          !Name->Owner->Names.count(N.Text))
        return true;
      Variable *Var = declareInner(*Name, typeOf(*Name), Text);
      Start->Declares.push_back(Var);
      // What it allocates ends with the block, where no directive stands.
      if (!Var->Ty->IsPlainData || Name->has(Overlaid | Exposed))
        Steps.push_back(library("an allocatable of a block",
                                addressOf(name(Var)), ArgEffect::Keep));
      else if (!Var->Ty->Bytes)
        Steps.emplace_back(make(Expr::Allocate, pointerTo(Var->Ty), opaque()))
            ->Name = "alloca";
      return true;
    });
  }
  Start->Value = opaque(Steps);
  return lowerBlock(*Construct.child("Block"), Text, {Start});
}

/// Numbers that are only sent to a device are in the way of no other data.
void Lowering::addDeviceData(const Node &Directive) {
  for (const Node &Clause : Directive.child("OmpClauseList")->Children)
    Clause.walk([&](const Node &Item) {
      if (!Item.is("OmpObject"))
        return true;
      const Entity *Name = Item[0].root();
      if (Name)
        Program.DeviceVariables.emplace_back(
            variableOf(*Name, Item.firstName().Text), Directive.Range);
      else
        Program.DeviceData = Directive.Range;
      Program.HasTargetRegions |=
          !Name || !typeOf(*Name)->isNumber() || !Clause[0].is("OmpClause::To");
      return false;
    });
}

Stmt *Lowering::lowerDirective(const Node &Construct) {
  const Node &Begin = *Construct.find("Directive");
  const Node *Block = Construct.child("Block");
  StringRef Name = Begin.Text;
  Stmt *Body =
      Block ? lowerBlock(*Block, spanOf(Construct)) : newStmt(Stmt::Block);
  bool IsOnStatement =
      (Construct.is("OpenMPLoopConstruct") || Name == "atomic") &&
      Body->Children.size() == 1;
  Stmt *Region =
      newStmt(Stmt::OpenMP, {IsOnStatement ? Body->Children[0] : Body});
  const Node &Clauses = *Begin.child("OmpClauseList");
  Region->Directive =
      StringSwitch<Stmt::DirectiveTy>(Name)
          .Case("simd", Stmt::Simd)
          .Cases({"parallel do", "parallel do simd"}, Stmt::ParallelFor)
          .Cases({"parallel", "parallel workshare"}, Stmt::Parallel)
          .Cases({"do", "do simd"}, Stmt::For)
          .Case("atomic", all_of(Clauses.Children,
                                 [](const Node &Clause) {
                                   return Clause[0].is("OmpClause::Update");
                                 })
                              ? Stmt::Atomic
                              : Stmt::Synchronize)
          .Cases(
              {"barrier", "single", "master", "critical", "flush", "workshare"},
              Stmt::Synchronize)
          .Default(Stmt::OtherDirective);
  Region->DirectiveText = Begin.Range;
  if (const Node &End = Construct.Children.back();
      End.is("Directive") && &End != &Begin)
    Region->EndDirectiveText = End.Range;
  if (Name.starts_with("target")) {
    if (Name.contains("data") || Name.contains("update"))
      addDeviceData(Begin);
    else
      Program.HasTargetRegions = true;
  }
  for (const Node &Clause : Clauses.Children) {
    auto *Vars = StringSwitch<std::vector<const Variable *> *>(Clause[0].Kind)
                     .Case("OmpClause::Private", &Region->Private)
                     .Case("OmpClause::Firstprivate", &Region->FirstPrivate)
                     .Case("OmpClause::Lastprivate", &Region->LastPrivate)
                     .Case("OmpClause::Reduction", &Region->Reduced)
                     .Default(nullptr);
    Clause.walk([&](const Node &Item) {
      if (Vars && Item.is("OmpObject")) {
        if (Item[0].is("Name") && Item[0].root())
          Vars->push_back(variableOf(*Item[0].Named, Item[0].Text));
        else
          Region->Directive = Stmt::OtherDirective;
      }
      return true;
    });
  }
  return Region;
}

/// WHERE, FORALL, SELECT TYPE and all that is rarer: any part may run, any
/// number of times, and no directive stands within.
Stmt *Lowering::lowerOther(const Node &Construct) {
  const TextRange Text = spanOf(Construct);
  bool IsMasked = StringRef(Construct.Kind).starts_with("Where") ||
                  StringRef(Construct.Kind).starts_with("Forall");
  std::vector<Stmt *> Parts;
  Construct.walk([&](const Node &N) {
    if (N.is("Block")) {
      Parts.push_back(lowerBlock(N, Text));
    } else if (N.is("ConcurrentControl")) {
      Variable *Index = declareInner(*N[0].Named, typeOf(*N[0].Named), {});
      Index->Name.clear();
      Parts.push_back(part(assign(name(Index), readAll(N)), Text));
    } else if (N.is("AssignmentStmt") && N.Text.empty() &&
               typeOf(N[0].Ty)->IsPlainData) {
      Parts.push_back(part(store(N[0], lowerValue(N[1]), false), Text));
    } else if (N.is("AssignmentStmt") || N.is("PointerAssignmentStmt") ||
               (!IsMasked && (N.is("Expr") || N.is("Variable")))) {
      Parts.push_back(part(expose("a selector of any type", N), Text));
    } else if (N.is("Expr")) {
      Parts.push_back(part(lowerValue(N), Text));
    } else {
      return true;
    }
    return false;
  });
  Stmt *Any = newStmt(Stmt::Switch, Parts);
  Any->Text = closed(Text);
  // The statements of a SELECT may leave the loop around it.
  if (!IsMasked && (Construct.find("ExitStmt") || Construct.find("CycleStmt")))
    return newStmt(Stmt::Block, {Any, jump(Construct)});
  return Any;
}

Stmt *Lowering::lower(const Node &Item) {
  Stmt *S = nullptr;
  if (Item.is("Statement")) {

    S = lowerStatement(Item);
  } else {
    S = Item.is("DoConstruct") ? lowerDo(Item)
        : Item.is("IfConstruct") || Item.is("CaseConstruct")
            ? lowerBranches(Item.Children, spanOf(Item))
        : Item.is("AssociateConstruct") || Item.is("BlockConstruct")
            ? lowerScope(Item)
        : StringRef(Item.Kind).starts_with("O") && Item.find("Directive")
            ? lowerDirective(Item)
            : lowerOther(Item);
    S->Text = spanOf(Item);
    if (S->Text.Source && isConditional(*S->Text.Source, S->Text.Begin))
      S->Text = closed(S->Text);
  }
  // A jump may lead to a construct's first statement, or to its last.
  const Node *Ends[] = {&Item, &Item};
  if (!Item.is("Statement") && !Item.Children.empty()) {
    Ends[0] = &Item.Children.front();
    Ends[1] = Item.is("DoConstruct") ? Ends[0] : &Item.Children.back();
  }
  for (const Node *End : Ends)
    if (End->is("Statement") && End->Value)
      Now.Labelled.emplace_back(*End->Value, S);
  return S;
}

} // namespace offload::port::fortran
