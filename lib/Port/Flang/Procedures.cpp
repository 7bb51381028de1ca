//===- Procedures.cpp - Fortran's procedures as functions -----------------===//

#include "../Analysis/Liveness.h"
#include "Lowering.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace offload::port::fortran {

/// \p Outermost is the program unit that has \p Part.
void Lowering::declare(const Node &Part, const Unit &Home, unsigned UnitId,
                       const Node &Outermost) {
  Procedure &New = Procedures.emplace_back(Procedure{&Part});
  Function &Fn = *(New.Fn = &Program.Functions.emplace_back());
  if (Part.is("MainProgram")) {
    New.Names = &*find_if(Home.Scopes, [](auto &In) { return In.IsMain; });
    Fn.Name = "main";
  } else {
    New.Name = Part[0][0].child("Name")->Named;
    New.Names = New.Name->Own;
    New.Dummies.resize(New.Name->Members.size());
    Fn.Name = New.Name->Name == "main" ? "main_" : New.Name->Name;
    Fn.IsExternal = !New.Name->Key.empty();
    // C may call it, and so may the name of an ENTRY.
    Fn.Escapes =
        New.Name->has(Exposed) || Part.child("Block")->find("EntryStmt");
    ProceduresByName[New.Name->identity()] = &New;
  }
  Fn.IsFortran = true;
  Fn.HasNoInterface = &Part == &Outermost;
  Fn.Unit = UnitId;
  Fn.Text = spanOf(Part);
  if (const Node *Internal = Part.child("InternalSubprogramPart"))
    if (TextRange Rest = spanOf(*Internal); Rest.Source == Fn.Text.Source)
      Fn.Text.End = Rest.Begin;
  Fn.Declarations = endOfDeclarations(Part);
  Fn.UnitDeclarations = endOfDeclarations(Outermost);
  Fn.NamesWorld = New.Names->declarerOf("mpi_comm_world");
}

Lowering::Procedure *Lowering::procedureOf(const Entity *Name) {
  if (Name && Name->Is == Role::Binding)
    Name = Name->Result;
  return Name && Name->Is == Role::Procedure
             ? ProceduresByName.lookup(Name->identity())
             : nullptr;
}

void Lowering::findShared(const Procedure &User) {
  std::function<void(const Entity &)> Note = [&](const Entity &Name) {
    const Scope *Declarer = Name.Owner->procedure();
    if (Name.Is == Role::Object && Declarer && Declarer != User.Names)
      Shared.insert(&Name);
    if (Name.Is == Role::Namelist)
      for_each(make_pointee_range(Name.Members), Note);
  };
  User.Tree->walk([&](const Node &N) {
    if (N.Named)
      Note(*N.Named);
    return !N.is("InternalSubprogramPart");
  });
}

void Lowering::addParameter(const Entity *Formal) {
  Function &Fn = *Now.Current->Fn;
  if (!Formal || Formal->Is != Role::Object) {
    Fn.Parameters.push_back(newLocal("", typeOf(DataType())));
    return;
  }
  Variable *Named = variableOf(*Formal, Formal->Name), *Parameter = Named;
  if (!Named->Owner) {
    Parameter = newLocal("", Named->Ty);
    Now.Head.push_back(assign(name(Named), load(name(Parameter))));
  }
  Parameter->IsParameter = true;
  Fn.Parameters.push_back(Parameter);
}

/// What a return does: it ends the local arrays, and hands values back.
Expr *Lowering::leaveScope() {
  const Procedure &Current = *Now.Current;
  Exprs Steps;
  if (!Current.Name)
    return nullptr;
  for (const auto &[Spelling, Name] : Current.Names->Names) {
    if (!Name || !Name->isVariable() || Name->Owner != Current.Names ||
        Name->has(Saved | InCommon))
      continue;
    auto Cell = [&, Name = Name] { return cellOf(*Name, Name->Name); };
    if (Name->has(Dummy)) {
      if (!Name->has(IntentIn | ByValue) && Cell()->Kind == Expr::Var &&
          !Cell()->Ty->Element)
        Steps.push_back(load(Cell()));
    } else if (Name != Current.Name->Result && !Now.Spares.count(Name)) {
      addFrees(Cell, *Name, "return", Steps);
      if (Name->Rank && !Name->has(Allocatable | Pointer))
        Steps.push_back(library("return", startOf(Cell()), ArgEffect::Free));
    }
  }
  for (Expr *Step : Steps)
    Step->OnDevice = Step->Kind == Expr::LibraryCall;
  const Entity *Result = Current.Name->Result;
  if (!Result || Result->Is != Role::Object) {
    Steps.push_back(opaque());
  } else if (Result->has(Allocatable | Pointer) ||
             !typeOf(*Result)->IsPlainData) {
    Steps.push_back(library("a result that is allocated",
                            addressOf(cellOf(*Result, Result->Name)),
                            ArgEffect::Keep));
  } else {
    Expr *Value = load(within(cellOf(*Result, Result->Name)));
    Steps.push_back(Result->Rank || !Value->Ty->isNumber() ? opaque(Value)
                                                           : Value);
  }
  return make(Expr::Sequence, Steps.back()->Ty, Steps);
}

/// Whether \p Body names \p Array only to read its elements and its bounds.
static bool onlyReads(const Stmt &Body, const Variable &Array) {
  int NumOthers = 0;
  forEachExpr(Body, [&](const Expr &E) {
    NumOthers += E.Decl == &Array;
    if (E.Kind != Expr::Load || !E.Ty->isNumber())
      return;
    const Expr *Root = &E;
    while (Root->Kind != Expr::Var && !Root->Operands.empty())
      Root = Root->Operands[0];
    NumOthers -= Root->Decl == &Array;
  });
  return !NumOthers;
}

void Lowering::define(Procedure &Callee) {
  if (std::exchange(Callee.IsStarted, true))
    return;
  SaveAndRestore Caller(Now, Frame{&Callee});
  Function &Fn = *Callee.Fn;
  const Node &Tree = *Callee.Tree;
  if (Callee.Name)
    for (const Entity *Formal : Callee.Name->Members)
      addParameter(Formal);
  for (const Node &Item : Tree.child("SpecificationPart")->Children)
    if (Item.is("StmtFunctionStmt"))
      Now.StatementFunctions[Item[0].Named] = &Item;
    else
      Item.walk([&](const Node &N) {
        if (N.is("SpecificationExpr"))
          Now.Head.push_back(readAll(N));
        return !N.is("SpecificationExpr");
      });

  findSwaps();
  // Entries for the procedure's own arrays follow this empty statement.
  Stmt *Start = newStmt(Stmt::Simple);
  Start->Text = Fn.Declarations;
  Stmt *Written = lowerBlock(*Tree.child("Block"), Fn.Text, {Start});
  Written->Text.Begin = Fn.Declarations.Begin;
  const Node &Last = *std::next(Tree.child("Block"));
  const Node &End = Last.is("Statement") ? Last : Last[0];
  Stmt *Return = newStmt(Stmt::Return, {}, leaveScope());
  Return->Text = End.Range;
  Return->Parent = Written;
  if (const Node &Closing = Tree.Children.back(); Closing.Value)
    Now.Labelled.emplace_back(*Closing.Value, Return);
  Written->Children.push_back(Return);
  linkJumps();

  for (const Scope *In = Callee.Names; In; In = In->Parent)
    for (const auto &[Spelling, Name] : In->Names)
      if (Name && isStatic(*Name) && Callee.Names->declarerOf(Spelling) == In)
        if (auto [Var, First] = Statics.lookup(Name->identity());
            Var && Var->Name == Spelling && First->Bounds == Name->Bounds)
          Fn.Visible.insert(Var);
  Fn.Body =
      newStmt(Stmt::Block, {part(opaque(Now.Head), Fn.Declarations), Written});
  Fn.Body->Text = Written->Text;

  for (auto [I, Use] : enumerate(Callee.Dummies)) {
    const Entity *Formal = Callee.Name->Members[I];
    const Variable &Parameter = *Fn.Parameters[I];
    if (!Formal || Formal->Is != Role::Object)
      continue;
    bool IsShared = Shared.count(Formal);
    Use.Writes = !Formal->has(IntentIn | ByValue) &&
                 (IsShared || Now.Assigned.count(&Parameter) ||
                  (Formal->Rank && !onlyReads(*Fn.Body, Parameter)));
    Use.Reads =
        !Use.Writes || !(Formal->has(IntentOut) ||
                         (!IsShared && !Fn.HasGoto &&
                          firstUse(*Fn.Body, Parameter) == FirstUse::Writes));
    Use.Spreads = Now.Spread.count(Now.Variables[Formal]);
  }
}

void Lowering::run() {
  Program.Functions.emplace_back().Body = newStmt(Stmt::Block);
  for (auto [Id, Home] : enumerate(Units)) {
    for (const Node &Outermost : Home.Root.Children) {
      if (Outermost.is("Module"))
        Modules[Outermost[0].firstName().Text] = endOfDeclarations(Outermost);
      Outermost.walk([&, Id = Id, &Home = Home](const Node &N) {
        if (isSubprogram(N))
          declare(N, Home, Id, Outermost);
        return !N.is("Block");
      });
    }
    for (const Entity &Name : Home.Entities)
      if (Name.has(InCommon))
        Commons[Name.Key].push_back(&Name);
  }
  for (const Unit &Home : Units) {
    for (const Entity *Name : Home.Indirect)
      if (Procedure *Callee = procedureOf(Name))
        Callee->Fn->Escapes = true;
    for (const Entity *Name : Home.Bindings)
      Bindings[Name->Name].insert(procedureOf(Name));
  }
  for_each(Procedures, [&](const Procedure &User) { findShared(User); });
  findSlots();

  // A common block has the names that the main program gives it.
  auto InOrder = to_vector(make_pointer_range(Procedures));
  std::stable_partition(InOrder.begin(), InOrder.end(),
                        [](const Procedure *Next) { return !Next->Name; });
  for (Procedure *Next : InOrder)
    for (const Scope *In = Next->Names; In; In = In->Parent)
      for (const Entity *Name : make_second_range(In->Names))
        if (Name && isStatic(*Name))
          staticOf(*Name);
  for (const Unit &Home : Units)
    for (const Entity &Name : Home.Entities) {
      if (Name.Is != Role::Object || !Name.has(DeclareTarget) ||
          !OnDevice.insert(Name.identity()).second)
        continue;
      TextRange Directive = spanOf(Home.Root);
      if (size_t At = Directive.text().find_insensitive("declare target");
          At != StringRef::npos)
        Directive.Begin += At;
      if (!isStatic(Name) || Name.has(InCommon))
        Program.DeviceData = Directive;
      else
        Program.DeviceVariables.emplace_back(staticOf(Name), Directive);
      Program.HasTargetRegions |= !typeOf(Name)->isNumber();
    }
  for (Procedure *Next : InOrder)
    define(*Next);
  Program.link();
}

StringSet<> Lowering::findLasting() const {
  StringMap<std::vector<const Variable *>> Copies;
  for (const auto &[Var, Identity] : Localized)
    Copies[Identity].push_back(Var);
  std::map<const Function *, std::vector<const Expr *>> CallsOf;
  for (const Expr &Call : Program.Exprs)
    if (Call.Callee && Call.Parent)
      CallsOf[Call.Callee].push_back(&Call);

  StringSet<> Found;
  for (const auto &[Identity, Vars] : Copies) {
    SetVector<const Function *> Users;
    bool Lasts = Program.CallsUnreadCode;
    for (const Variable *Var : Vars) {
      Users.insert(Var->Owner);
      Lasts |= Var->AddressTaken || isReadAtStart(*Var);
    }
    // A call of one user must not hand a value back to another.
    for (size_t I = 0; I != Users.size() && !Lasts; ++I) {
      Lasts |= Users[I]->Escapes;
      for (const Expr *Call : CallsOf[Users[I]]) {
        const Stmt *S = Call->Parent;
        while (S->Parent->Kind != Stmt::Block)
          S = S->Parent;
        Users.insert(S->Owner);
        for (const Variable *Var : Vars)
          Lasts |= Var->Owner == S->Owner &&
                   (isReadAfter(*S, *Var) ||
                    findExpr(*S, [&](const Expr &E) { return E.Decl == Var; }));
      }
    }
    if (Lasts)
      Found.insert(Identity);
  }
  return Found;
}

} // namespace offload::port::fortran
