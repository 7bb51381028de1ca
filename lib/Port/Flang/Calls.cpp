//===- Calls.cpp - Fortran's calls and their arguments --------------------===//

#include "Lowering.h"
#include "offload/Facts/LibraryFunctions.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace offload::port::fortran {

Expr *Lowering::library(const Twine &Name, ArrayRef<Expr *> Operands,
                        ArgEffect Effect) {
  Expr *Call = make(Expr::LibraryCall, nullptr, Operands);
  Call->Name = Name.str();
  if (Operands.empty() && Effect == ArgEffect::Keep)
    Call->Operands.push_back(literal(0));
  Call->ArgEffects.assign(Call->Operands.size(), Effect);
  return Call;
}

/// For what is not followed: it may do anything with the variables in \p Root,
/// then and later.
Expr *Lowering::expose(StringRef Name, const Node &Root) {
  Exprs Exposed, Steps;
  bool CallsBack = Root.is("CallStmt") || Root.is("FunctionReference");
  Root.walk([&](const Node &N) {
    CallsBack |= procedureOf(N.Named) || N.Ty.Class == Category::Derived;
    if (Procedure *Passed = procedureOf(N.Named))
      Passed->Fn->Escapes = true;
    if (N.is("ProcComponentRef"))
      for (Procedure *Bound : Bindings[N[0][1].Text])
        if (Bound)
          Bound->Fn->Escapes = true;
    if (N.is("FunctionReference") && &N != &Root) {
      Steps.push_back(lowerCall(N, nullptr));
      return true;
    }
    if (!N.root())
      return true;
    Expr *Cell = cellOf(N);
    if (Cell->Kind == Expr::Var && !Cell->Ty->Element &&
        Cell->Ty->IsPlainData && !N.root()->has(Target) &&
        !Cell->Ty->isAggregate()) {
      bool Counts = any_of(
          Now.Loops, [&](auto &Loop) { return Loop.Counter == N.root(); });
      Steps.push_back(Counts ? lowerValue(N) : store(N, opaque(), false));
      Now.Spread.insert(Cell->Decl);
    } else {
      Exposed.push_back(addressOf(Cell));
    }
    return false;
  });
  Steps.push_back(library(Name, Exposed, ArgEffect::Keep));
  Steps.back()->CallsBack = CallsBack;
  return opaque(Steps);
}

/// Frees what the variable \p Name at \p Cell has allocated.
void Lowering::addFrees(const std::function<Expr *()> &Cell, const Entity &Name,
                        StringRef Cause, Exprs &Steps, unsigned Depth) {
  // A type may have allocatable components of its own type.
  constexpr unsigned MaxDepth = 6;
  if (Name.Is != Role::Object ||
      (Name.has(Pointer) && (Depth || Cause != "deallocate")))
    return;
  // Only a known type shows all that goes with it.
  if (Depth == MaxDepth ||
      (Name.has(Polymorphic) && Name.has(Allocatable | Pointer))) {
    Steps.push_back(library(Cause, addressOf(Cell()), ArgEffect::Keep));
    return;
  }
  if (Name.Ty.Derived && !typeOf(Name.Ty)->IsPlainData) {
    for (const Entity *Member : Name.Ty.Derived->Members) {
      auto Part = [&] {
        Expr *Record = within(Cell());
        // No directive may follow a pointer that is perhaps null.
        if (Name.has(Allocatable) && !Name.Rank)
          Record = make(Expr::Deref, Record->Ty,
                        make(Expr::Sequence, Cell()->Ty, addressOf(Record)));
        return field(Record, *Member);
      };
      addFrees(Part, *Member, Cause == "deallocate" ? "return" : Cause, Steps,
               Depth + 1);
    }
  }
  if (Name.has(Allocatable | Pointer))
    Steps.push_back(library(Cause, load(Cell()), ArgEffect::Free));
}

/// Whether the elements of the array \p Designator may have gaps between them,
/// even if those of its variable have none.
static bool makesGaps(const Node &Designator) {
  const Node &Part = Designator.bare();
  if (!Designator.Rank || Part.is("Name"))
    return false;
  if (Part.is("StructureComponent"))
    return !Part[1].Named || !Part[1].Named->Rank;
  if (!Part.is("ArrayElement") || !Part.child("SubscriptTriplet"))
    return true;
  // Whole dimensions, then one with any bounds, then single subscripts.
  bool IsPast = false;
  return any_of(drop_begin(Part.Children), [&](const Node &Subscript) {
    bool IsRange = Subscript.is("SubscriptTriplet");
    bool Gaps = IsRange && (IsPast || Triplet(Subscript).Stride);
    IsPast |= !IsRange || *Subscript.Value;
    return Gaps;
  });
}

/// Whether a dummy gets \p Actual itself, and no value that is computed from
/// it.
static bool isPassedInPlace(const Node &Actual) {
  const Node &Part = Actual.bare();
  return Actual.root() &&
         (!Part.is("ArrayElement") ||
          none_of(Part.Children, [](const Node &N) { return N.Rank; }));
}

Expr *Lowering::temporary(const Node &Value) {
  Variable *Copy = newLocal("", typeOf(Value.Ty));
  Expr *Start = addressOf(name(Copy));
  Expr *Fill = Copy->Ty->IsPlainData
                   ? assign(name(Copy), opaque(lowerValue(Value)))
                   : opaque({lowerValue(Value),
                             library("a value with pointers",
                                     addressOf(name(Copy)), ArgEffect::Keep)});
  return make(Expr::Sequence, Start->Ty, {Fill, Start});
}

/// The start of an array, in whose subscripts the callee's mean nothing. Where
/// it may have gaps, the compiler may copy it; \p Copies gets what that does.
Expr *Lowering::pointerTo(const Node &Actual, Exprs *Copies, bool MayWrite) {
  if (!isPassedInPlace(Actual))
    return temporary(Actual);
  Expr *Cell = cellOf(Actual);
  Expr *Start = Cell->Ty->Element ? startOf(Cell) : addressOf(Cell);
  if (Cell->Kind == Expr::Var && !Cell->Ty->Element)
    Now.Spread.insert(Cell->Decl);
  Expr *View = make(Expr::Cast, Start->Ty, Start);
  View->Reshapes = true;
  View->HasGaps = makesGaps(Actual);
  if (View->HasGaps && Copies)
    Copies->push_back(MayWrite ? store(Actual, opaque(), /*IsSure=*/false)
                               : lowerValue(Actual));
  return View;
}

Expr *Lowering::pass(const Node &Actual, const Entity &Formal,
                     const Passing &Use, Exprs &Before, Exprs &After) {
  if (Formal.Is == Role::ProcedurePointer && Followed.count(&Actual.bare()))
    return opaque(library("a procedure as an argument"));
  if (Formal.Is != Role::Object || !Actual.is("Expr") || Formal.has(Overlaid)) {
    Before.push_back(expose("a procedure as an argument", Actual));
    return opaque();
  }
  if (Formal.has(Allocatable | Pointer)) {
    if (!Actual.whole() || !Actual.whole()->has(Allocatable | Pointer) ||
        Actual.whole()->has(Pointer) != Formal.has(Pointer)) {
      Before.push_back(expose("a target as a pointer", Actual));
      Expr *Anywhere = library("a pointer", {}, ArgEffect::Keep);
      Anywhere->Ty = viewOf(Formal);
      return Anywhere;
    }
    if (Formal.has(Allocatable) && Formal.has(IntentOut))
      addFrees([&] { return cellOf(Actual); }, *Actual.whole(), "return",
               Before);
    return addressOf(cellOf(Actual));
  }
  if (Formal.has(IntentOut) && Actual.root() && Formal.Ty.Derived)
    for (const Entity *Member : Formal.Ty.Derived->Members)
      addFrees([&] { return field(placeOf(Actual), *Member); }, *Member,
               "return", Before, 1);
  if (Formal.Rank) {
    Expr *Start =
        pointerTo(Actual, &After, Use.Writes && !Formal.has(IntentIn));
    if (Start->HasGaps && !Formal.has(MayHaveGaps))
      Before.push_back(library("a copy of a section with gaps"));
    return Start;
  }
  if (Formal.Ty.Class == Category::Derived || Formal.has(Target | Exposed))
    return isPassedInPlace(Actual) ? addressOf(placeOf(Actual))
                                   : temporary(Actual);

  // An old program may pass an array for a scalar, and use the rest of it.
  bool IsElement = Actual.root() && Actual.bare().is("ArrayElement");
  if (Use.Spreads && (IsElement || Actual.Rank))
    Before.push_back(expose("an array as a scalar", Actual));
  if (const Entity *Name = Actual.bare().is("Name") ? Actual.root() : nullptr;
      Name && Use.Spreads)
    Now.Spread.insert(variableOf(*Name, Actual.bare().Text));
  bool Writes = Use.Writes && Actual.root() &&
                none_of(Now.Loops, [&](const OpenLoop &Loop) {
                  return Loop.Counter == Actual.root();
                });
  bool IsSure = !Use.Reads && !Formal.has(Optional);
  if (Writes)
    After.push_back(store(Actual, opaque(), IsSure));
  if (Writes && IsSure)
    return opaque();
  Expr *Value = lowerValue(Actual);
  return Actual.Rank || Actual.Ty.Class != Formal.Ty.Class ||
                 Actual.Ty.Kind != Formal.Ty.Kind
             ? opaque(Value)
             : Value;
}

/// For each of its dummies, the actual argument or null.
SmallVector<const Node *> Lowering::actualsOf(const Procedure &Callee,
                                              const CallParts &Call) {
  ArrayRef<const Entity *> Formals = Callee.Name->Members;
  // An interface may give the dummies other names.
  if (!Call.Object && Call.Callee->Members.size() == Formals.size())
    Formals = Call.Callee->Members;
  SmallVector<const Node *> Actuals(Formals.size());
  auto Bind = [&](StringRef Keyword, const Node *Actual) {
    for (auto [Formal, Slot] : zip_equal(Formals, Actuals))
      if (!Slot && (Keyword.empty() || (Formal && Formal->Name == Keyword))) {
        Slot = Actual;
        return;
      }
  };
  if (Call.Object && !Call.Callee->has(NoPass))
    Bind(Call.Callee->Key.find("::") == std::string::npos ? Call.Callee->Key
                                                          : "",
         Call.Object);
  for (const auto &[Keyword, Actual] : Call.Arguments)
    Bind(Keyword, Actual);
  return Actuals;
}

Expr *Lowering::callProcedure(Procedure &Callee, const CallParts &Call,
                              const Type *Ty, const TextRange &Text) {
  define(Callee);
  Exprs Steps, After, Passed;
  for (auto [Formal, Use, Actual] : zip_equal(
           Callee.Name->Members, Callee.Dummies, actualsOf(Callee, Call))) {
    if (!Formal || !Actual) {
      Passed.push_back(opaque());
    } else if (Actual == Call.Object) {
      Node Object;
      Object.Kind = "Expr";
      Object.Children = {*Actual};
      Object.Rank = Formal->Rank;
      Passed.push_back(pass(Object, *Formal, Use, Steps, After));
    } else {
      Passed.push_back(pass(*Actual, *Formal, Use, Steps, After));
    }
  }
  bool IsNumber = Ty && Ty->isNumber() && Callee.Name->Result &&
                  typeOf(*Callee.Name->Result) == Ty;
  Steps.push_back(make(Expr::Call, IsNumber ? Ty : nullptr, Passed));
  Steps.back()->Callee = Callee.Fn;
  Steps.back()->Text = Text;
  if (!Callee.Automatic.empty())
    addHoistedCall(*Steps.back(), Callee, Call);
  append_range(Steps, After);
  return Steps.size() == 1 && IsNumber ? Steps[0] : opaque(Steps, Ty);
}

/// For a buffer that MPI may get on the device: a contiguous array, or a part
/// of one, that a clause can name. Null for any other.
Expr *Lowering::lowerMessage(StringRef Name, const Node &Buffer) {
  const Node &Part = Buffer.bare();
  const Entity *Array = Buffer.root();
  if (!GpuAwareMpi || !Array || !Array->Rank || Array->Is != Role::Object ||
      Array->has(MayHaveGaps | AssumedSize | Optional) || makesGaps(Buffer) ||
      !isPassedInPlace(Buffer) || !typeOf(Array->Ty)->isNumber() ||
      !(Part.is("Name") || (Part.is("ArrayElement") && Part[0].is("Name"))))
    return nullptr;
  Expr *Start = pointerTo(Buffer), *Message = library(Name, Start);
  Message->IsMessage = true;
  return Message;
}

/// A library uses its arguments during the call, unless it is known to keep
/// them, or they are targets and it is none that we know.
Expr *Lowering::callLibrary(const CallParts &Call, const Type *Ty) {
  const Entity &Callee = *Call.Callee;
  StringRef Name = Callee.Name;
  Name.consume_front("__builtin_");
  if (isMessagePassing(Name))
    for (StringRef Suffix : {"ts", "_f08"})
      Name = Name.contains("_f08") && Name.ends_with(Suffix)
                 ? Name.drop_back(Suffix.size())
                 : Name;
  const LibraryFunction Library = lookupLibraryFunction(Name);
  bool Keeps = Library.has(LibraryFunction::KeepsPointers) ||
               Name.contains("plan") ||
               (Name.ends_with("_init") && Name != "mpi_init") ||
               is_contained({"c_loc", "loc", "c_f_pointer", "mpi_get_address",
                             "mpi_address", "mpi_alloc_mem"},
                            Name);
  // A procedure that it calls back may have a kernel on the other arguments.
  Keeps |= any_of(Call.Arguments, [](const Argument &Passed) {
    const Node &Actual = Passed.Value->bare();
    return Actual.is("ProcComponentRef") ||
           (Actual.is("Name") && Actual.Named &&
            is_contained({Role::Procedure, Role::ProcedurePointer},
                         Actual.Named->Is));
  });
  bool IsKnown = isMessagePassing(Name) || Call.isIntrinsic();
  Exprs Steps, Kept;
  for (auto [I, Passed] : enumerate(Call.Arguments)) {
    const Node &Actual = *Passed.Value;
    const Entity *Formal = nullptr;
    for (auto [J, Other] : enumerate(Callee.Members))
      if (Passed.Keyword.empty() ? I == J
                                 : Other && Other->Name == Passed.Keyword)
        Formal = Other;
    bool IsPointToPoint =
        is_contained({"mpi_send", "mpi_ssend", "mpi_isend", "mpi_issend",
                      "mpi_recv", "mpi_irecv", "mpi_sendrecv"},
                     Name);
    if (IsPointToPoint && Passed.Keyword.empty() &&
        (I == 0 || (I == 5 && Name == "mpi_sendrecv")))
      if (Expr *Message = lowerMessage(Name, Actual)) {
        // It fills the buffer unless it sends.
        Message->Value =
            Name.ends_with("recv") && (Name != "mpi_sendrecv" || I);
        Steps.push_back(Message);
        continue;
      }
    if (!Actual.root()) {
      Steps.push_back(Actual.is("Expr") && Actual.Ty.Class != Category::None &&
                              !procedureOf(Actual.bare().Named)
                          ? lowerValue(Actual)
                          : expose(Name, Actual));
      continue;
    }
    bool IsElement = !Actual.Rank && Actual.bare().is("ArrayElement");
    bool IsArray = Actual.Rank || IsElement;
    const Entity &Last = *Actual.lastName().Named;
    if (!typeOf(Actual.Ty)->IsPlainData ||
        (Formal && Formal->has(Allocatable | Pointer)) ||
        (!IsKnown && IsArray && Last.has(Target | Pointer)) ||
        (Keeps && (!isMessagePassing(Name) ||
                   (Actual.Ty.Class != Category::Integer || I < 2)))) {
      Expr *Cell = cellOf(Actual);
      // A buffer's descriptor stays as it is.
      Kept.push_back(isMessagePassing(Name) && Cell->Ty->Element
                         ? startOf(Cell)
                         : addressOf(Cell));
      continue;
    }
    bool OnlyReads =
        (Formal && Formal->has(IntentIn | ByValue)) ||
        Actual.root()->has(IntentIn) || (Call.isIntrinsic() && Ty) ||
        (Passed.Keyword.empty() && Library.Read.Pointer == I &&
         Library.Written.Pointer != I) ||
        any_of(Now.Loops,
               [&](auto &Loop) { return Loop.Counter == Actual.root(); });
    OnlyReads &= !(Last.has(Pointer) && Actual.root()->has(IntentIn)) || Ty;
    if (IsElement && !Call.isIntrinsic()) {
      // It may be the start of an array.
      auto Any = [&] { return within(cellOf(Actual.bare()[0])); };
      Steps.push_back(opaque({lowerValue(Actual), load(Any())}));
      if (!OnlyReads)
        Steps.push_back(assign(Any(), opaque()));
      continue;
    }
    if (!IsArray && Actual.bare().is("Name") && !Call.isIntrinsic())
      Now.Spread.insert(variableOf(*Actual.root(), Actual.bare().Text));
    Steps.push_back(OnlyReads ? lowerValue(Actual)
                              : store(Actual, opaque(), /*IsSure=*/false));
  }
  Steps.insert(
      Steps.begin(),
      library(Name, Kept,
              Kept.empty() && !Keeps ? ArgEffect::None : ArgEffect::Keep));
  return opaque(Steps, Ty);
}

/// The extents and bounds of an array that lies elsewhere are members of its
/// pointer, and so change with that.
Expr *Lowering::lowerInquiry(const CallParts &Call, const Type *Ty) {
  const Node &Subject = *Call.Arguments[0].Value;
  const std::string &Name = Call.Callee->Name;
  if (!Subject.whole()) {
    Exprs Parts = {Subject.root() ? addressOf(cellOf(Subject))
                                  : lowerValue(Subject)};
    for (const Argument &Passed : drop_begin(Call.Arguments))
      Parts.push_back(lowerValue(*Passed.Value));
    return opaque(Parts, Ty);
  }
  Expr *Cell = cellOf(Subject);
  const Node *Dim =
      Call.Arguments.size() == 2 && Call.Arguments[1].Keyword != "kind"
          ? Call.Arguments[1].Value
          : nullptr;
  if (Cell->Ty->Kind == Type::Pointer &&
      is_contained({"size", "lbound", "ubound"}, Name) &&
      (Dim ? Dim->Value.has_value()
           : Call.Arguments.size() == 1 && Name == "size")) {
    Expr *Extent = make(Expr::Field, Ty, Cell);
    Extent->Name =
        Dim ? formatv("{0}(@,{1})", Name, *Dim->Value).str() : "size(@)";
    return load(Extent);
  }
  Exprs Parts;
  if (is_contained({"allocated", "associated", "present"}, Name))
    Parts.push_back(library(Name));
  if (Cell->Kind == Expr::Field)
    Parts.push_back(addressOf(Cell));
  else if (Cell->Ty->Kind == Type::Pointer)
    Parts.push_back(load(Cell));
  for (const Argument &Passed : drop_begin(Call.Arguments))
    if (Name != "associated")
      Parts.push_back(lowerValue(*Passed.Value));
  return opaque(Parts, Ty);
}

/// Three calls of MOVE_ALLOC exchange two arrays through a third.
void Lowering::findSwaps() {
  const Procedure &Current = *Now.Current;
  auto MoveOf = [](const Node &Item) {
    std::vector<Argument> Arguments;
    if (Item.is("Statement") && !Item.Value && Item[0].is("CallStmt") &&
        CallParts(Item[0]).isIntrinsic() &&
        CallParts(Item[0]).Callee->Name == "move_alloc")
      Arguments = CallParts(Item[0]).Arguments;
    return Arguments.size() == 2 && Arguments[0].Keyword != "to"
               ? Arguments
               : std::vector<Argument>();
  };
  auto Refills = [&](const Node &Item, const Argument &Empty) {
    return !MoveOf(Item).empty() && Empty.Value->IsSpelled &&
           MoveOf(Item)[1].Value->Range.text() == Empty.Value->Range.text();
  };
  // By a variable: its mentions outside swaps, and the swaps' first calls.
  std::map<const Entity *, int> NumOthers;
  std::multimap<const Entity *, const Node *> Starts;
  Current.Tree->child("Block")->walk([&](const Node &N) {
    NumOthers[N.Named] += 1;
    for (size_t I = 0; N.is("Block") && I + 2 < N.Children.size(); ++I) {
      const std::vector<Argument> First = MoveOf(N[I]);
      if (First.empty() || !Refills(N[I + 1], First[0]) ||
          !Refills(N[I + 2], MoveOf(N[I + 1])[0]))
        continue;
      Now.Swaps.insert({&N[I + 1][0], &N[I + 2][0]});
      if (const Entity *Spare = First[1].Value->bare().Named;
          Spare && Spare == MoveOf(N[I + 2])[0].Value->bare().Named) {
        NumOthers[Spare] -= 2;
        Starts.emplace(Spare, &N[I][0]);
      }
    }
    return true;
  });
  for (auto [Spare, Call] : Starts)
    if (!NumOthers[Spare] && Spare->Owner == Current.Names &&
        !Spare->has(Dummy) && !Shared.count(Spare)) {
      Now.Spares.insert(Spare);
      Now.Swaps.insert(Call);
    }
}

Expr *Lowering::callIntrinsic(const Node &Reference, const CallParts &Call,
                              const Type *Ty) {
  StringRef Name = Call.Callee->Name;
  ArrayRef<Argument> Arguments = Call.Arguments;
  if (Call.isInquiry())
    return lowerInquiry(Call, Ty);
  if (Name == "move_alloc") {
    if (Arguments.size() != 2 || !Arguments[0].Keyword.empty() ||
        !Arguments[0].Value->whole() || !Arguments[1].Value->whole())
      return expose(Name, Reference);
    const Node &From = *Arguments[0].Value, &To = *Arguments[1].Value;
    Exprs Steps = {
        library(Name, {addressOf(cellOf(From)), addressOf(cellOf(To))})};
    if (!Now.Swaps.count(&Reference))
      addFrees([&] { return cellOf(To); }, *To.whole(), "return", Steps);
    append_values(Steps, assign(cellOf(To), load(cellOf(From))),
                  assign(cellOf(From), literal(0)));
    return opaque(Steps);
  }
  // Compilers expand these in place. The others call Fortran's runtime.
  bool IsReduction = Arguments.size() == 1U + (Name == "dot_product") &&
                     is_contained({"sum", "product", "maxval", "minval", "any",
                                   "all", "count", "dot_product"},
                                  Name);
  if (Reference.is("CallStmt") || !(IsReduction || Call.Callee->has(Elemental)))
    return callLibrary(Call, Reference.is("CallStmt") ? nullptr
                             : Ty                     ? Ty
                                                      : typeOf(DataType()));
  Exprs Operands;
  for (const Argument &Passed : Arguments)
    Operands.push_back(lowerValue(*Passed.Value));
  Op Opcode = StringSwitch<Op>(Name)
                  .Case("iand", Op::BitAnd)
                  .Case("ior", Op::BitOr)
                  .Case("ieor", Op::BitXor)
                  .Cases({"min", "max"}, Op::Other)
                  .Default(Op::None);
  if (Opcode == Op::None)
    return opaque(Operands, Ty);
  Expr *Rest = Operands.size() == 2
                   ? Operands[1]
                   : opaque(ArrayRef(Operands).drop_front(), Ty);
  Expr *Operation = make(Expr::Binary, Ty, {Operands[0], Rest}, Opcode);
  Operation->Name = Name;
  return Operation;
}

/// \p Ty is null for a subroutine.
Expr *Lowering::lowerCall(const Node &Reference, const Type *Ty) {
  const CallParts Call(Reference);
  const Entity *Name = Call.Callee;
  if (Call.isIntrinsic())
    return callIntrinsic(Reference, Call, Ty ? Ty : typeOf(DataType()));
  if (auto Entry = Now.StatementFunctions.find(Name);
      Entry != Now.StatementFunctions.end()) {
    Exprs Steps;
    for (auto [Formal, Passed] : zip(Name->Members, Call.Arguments)) {
      Variable *Copy = newLocal("", typeOf(*Formal));
      Steps.push_back(assign(name(Copy), opaque(lowerValue(*Passed.Value))));
      Now.Variables[Formal] = Copy;
    }
    Steps.push_back(lowerValue(Entry->second->Children.back()));
    return opaque(Steps, Ty);
  }
  // No other type gives a binding of this name another procedure.
  bool IsDirect =
      Name && (Name->Is == Role::Procedure ||
               (Name->Is == Role::Binding && Bindings[Name->Name].size() == 1));
  Procedure *Callee = IsDirect ? procedureOf(Name) : nullptr;
  if (Callee && Call.Arguments.size() <= Callee->Dummies.size())
    return callProcedure(*Callee, Call, Ty, Reference.firstName().Range);
  if (Expr *Choice = callThroughPointer(Reference, Ty))
    return Choice;
  if (!Name || Name->Is != Role::Procedure || Callee)
    return expose("a call through a pointer or a binding", Reference);
  if (!IsUnread(Name->Name) || isMessagePassing(Name->Name))
    return callLibrary(Call, Ty);
  Function *&Fn = Unread[Name->Name];
  if (!Fn) {
    Fn = &Program.Functions.emplace_back();
    Fn->Name = Name->Name;
  }
  Expr *Missing = make(Expr::Call, nullptr);
  Missing->Callee = Fn;
  Missing->Text = Reference[0].firstName().Range;
  return opaque({Missing, expose(Name->Name, Reference)}, Ty);
}

} // namespace offload::port::fortran
