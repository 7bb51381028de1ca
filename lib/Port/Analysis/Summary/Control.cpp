//===- Control.cpp - Branches, loops and other statements -----------------===//

#include "../CanonicalLoop.h"
#include "Executor.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace offload::port {

ControlScope &Executor::pushScope() {
  Scopes.push_back(
      Summary.Scopes.emplace_back(std::make_unique<ControlScope>()).get());
  return *Summary.Scopes.back();
}

/// Returns whether \p Conditions says all that the test does.
bool Executor::assume(const Expr &Test, bool Taken,
                      std::vector<Formula> &Conditions) {
  if (Test.Kind == Expr::Not)
    return assume(Test.operand(0), !Taken, Conditions);
  if (Test.Kind != Expr::Binary)
    return false;
  if (Test.Opcode == (Taken ? Op::And : Op::Or)) {
    bool Left = assume(Test.operand(0), Taken, Conditions);
    return assume(Test.operand(1), Taken, Conditions) && Left;
  }
  // An unsigned difference may wrap.
  if (Test.Opcode < Op::Less || Test.Opcode > Op::NotEqual ||
      findExpr(Test, [](const Expr &E) {
        return !E.isPure() || (E.Opcode == Op::Sub && E.Ty->IsUnsigned);
      }))
    return false;
  SaveAndRestore Again(Quiet, true);
  MaybeFormula Left = eval(Test.operand(0)).Number,
               Right = eval(Test.operand(1)).Number;
  if (!Left || !Right)
    return false;
  Formula Above = *Left - *Right;
  if (Test.Opcode == Op::Less || Test.Opcode == Op::LessEqual)
    Above = Above * -1;
  if (Test.Opcode == Op::Less || Test.Opcode == Op::Greater)
    Above = Above - 1;
  if (Test.Opcode < Op::Equal) {
    Conditions.push_back(Taken ? Above : Above * -1 - 1);
    return true;
  }
  if (Taken == (Test.Opcode == Op::Equal)) {
    append_values(Conditions, Above, Above * -1);
    return true;
  }
  // `i != 0`, where that is an end of the counter's range.
  for (const ControlScope *Loop : Scopes) {
    if (!Loop->Counter || !Loop->Counts.isKnown())
      continue;
    Formula At = Formula::of(Loop->Counter);
    for (const Formula &Gap :
         {At - *Loop->Counts.First, *Loop->Counts.Last - At})
      if (Gap == Above || Gap == Above * -1)
        return Conditions.push_back(Gap - 1), true;
  }
  return false;
}

ControlScope &Executor::branch(const Expr &Test, bool Taken) {
  std::vector<Formula> Conditions;
  bool Exact = assume(Test, Taken, Conditions);
  ControlScope &Arm = pushScope();
  Arm.Conditions = std::move(Conditions);
  Arm.Exact = Exact;
  return Arm;
}

/// What both arms of a branch do is done for sure.
void Executor::join(size_t Then, size_t Else) {
  size_t End = Summary.Accesses.size(), Depth = Scopes.size();
  if (Quiet || (Else - Then) * (End - Else) > MaxSteps)
    return;
  // Each box is made once, and only if the other arm has the same array.
  std::map<size_t, Box> Boxes;
  auto BoxAt = [&](size_t I) -> const Box & {
    auto [Entry, IsNew] = Boxes.try_emplace(I);
    if (IsNew)
      Entry->second = boxOf(Summary.Accesses[I], Depth + 1);
    return Entry->second;
  };
  // Only an array's section rests on what is sure.
  DenseMap<const Symbol *, SmallVector<size_t>> ElseByArray;
  for (size_t J = Else; J != End; ++J)
    if (const Access &B = Summary.Accesses[J]; B.Base && !B.Subscripts.empty())
      ElseByArray[B.Base].push_back(J);
  for (size_t I = Then; I != Else; ++I) {
    std::optional<Access> Both;
    for (size_t J : ElseByArray[Summary.Accesses[I].Base]) {
      const Access &A = Summary.Accesses[I], &B = Summary.Accesses[J];
      if (!BoxAt(I).Exact)
        break;
      const Box &First = BoxAt(I), &Second = BoxAt(J);
      if (!Second.Exact || First.Dims != Second.Dims)
        continue;
      Both = A;
      if (A.Kind == B.Kind && A.Partial == B.Partial && !B.Witness &&
          A.OnDevice == B.OnDevice && First.Dense == Second.Dense)
        break;
      Both->Witness = true;
      Both->Kind = Access::Read;
      Both->OnDevice = false;
      Both->Objects.assign(A.Objects.size(), {});
    }
    if (!Both)
      continue;
    Both->Scopes.erase(Both->Scopes.begin() + Depth);
    Both->Joined = true;
    Summary.Accesses.push_back(std::move(*Both));
  }
}

SymbolicValue Executor::choose(const Expr &Test,
                               function_ref<SymbolicValue(bool)> Arm) {
  auto Before = Top->Values;
  size_t Starts[2];
  SymbolicValue Results[2];
  std::map<const Variable *, SymbolicValue> After;
  for (bool Taken : {true, false}) {
    SaveAndRestore Around(Scopes);
    Starts[Taken] = Summary.Accesses.size();
    branch(Test, Taken);
    Results[Taken] = Arm(Taken);
    if (Taken)
      After = std::exchange(Top->Values, Before);
  }
  for (auto &[Var, VarValue] : Top->Values)
    if (auto Other = After.find(Var);
        Other == After.end() || !(Other->second == VarValue))
      VarValue = {};
  for (const auto &Entry : After)
    Top->Values.try_emplace(Entry.first);
  join(Starts[true], Starts[false]);
  return Results[0] == Results[1] ? Results[0] : SymbolicValue();
}

/// Drops the values of the registers that \p S assigns.
void Executor::forget(const Stmt &S) {
  forEachExpr(S, [&](const Expr &E) {
    if (const Variable *Var = E.assignedVar(); Var && Var->isRegister())
      Top->Values[Var] = {};
    if (E.Kind == Expr::Swap)
      for (const Expr *Operand : E.Operands)
        if (Operand->Kind == Expr::Var && Top->Values.count(Operand->Decl))
          Top->Values[Operand->Decl] = {};
  });
}

/// As `for (size_t i = n - 1; i < n; i += step)` does, which counts down for a
/// step of -1. From 0 there is no way down.
static bool mayWrapAround(const CanonicalLoop &Form, const Formula &Stride) {
  const Type &Counter = *Form.Counter->Ty;
  if (Counter.Bytes < sizeof(int))
    return true;
  if (!Counter.IsUnsigned ||
      (Form.Step > 0 && Form.Start->Kind == Expr::Literal &&
       Form.Start->Value == 0))
    return false;
  return !isNeverNegative(Stride, {}) ||
         any_of(Stride.symbols(), [](const Symbol *Sym) {
           return Sym->Kind == Symbol::Var     ? Sym->Decl->MayWrap
                  : Sym->Kind == Symbol::Field ? Sym->Source->MayWrap
                                               : Sym->Kind != Symbol::Constant;
         });
}

void Executor::executeLoop(const Stmt &Loop) {
  execute(*Loop.Children[0]);
  std::optional<CanonicalLoop> Form = canonicalForm(Loop);
  SymbolicValue Start = Form ? Top->Values[Form->Counter] : SymbolicValue();
  for (const Stmt *Repeated : drop_begin(Loop.Children))
    forget(*Repeated);
  SaveAndRestore Around(Scopes);
  SymbolicValue Bound = Form ? eval(*Form->Bound) : SymbolicValue();
  MaybeFormula Stride;
  if (Form && Form->Stride) {
    Stride = eval(*Form->Stride).Number;
    if (Loop.Owner->IsFortran || !Stride || !Stride->valid() ||
        mayWrapAround(*Form, *Stride)) {
      Stride.reset();
      Start = Bound = {};
    }
  }
  ControlScope &Scope = pushScope();
  Scope.Loop = &Loop;
  Scope.Stride = Stride;
  if (Form) {
    int64_t Direction = Form->Step > 0 ? 1 : -1;
    if (Bound.Number && (Form->Test == Op::Less || Form->Test == Op::Greater))
      Bound.Number = *Bound.Number - Direction;
    Scope.Counter = Ctx.Symbols.counter();
    Scope.Counts = Direction > 0 ? Range{Start.Number, Bound.Number}
                                 : Range{Bound.Number, Start.Number};
    Scope.Sparse = Form->Step != Direction || leaves(Loop) ||
                   leavesBy(Loop.body(), Stmt::Break);
    Top->Values[Form->Counter] =
        numberOf(Formula::of(Scope.Counter),
                 Form->Counter->Ty->Bytes == sizeof(int64_t));
  } else {
    // The test of a `do` runs last; it sees what the body left, too.
    execute(Loop.test());
    forget(Loop.test());
  }
  execute(Loop.body());
  if (!Form) {
    forget(Loop.body());
    execute(*Loop.Children[2]);
  }
  for (const Stmt *Repeated : drop_begin(Loop.Children))
    forget(*Repeated);
}

void Executor::execute(const Stmt &S) {
  SaveAndRestore AtTop(TopStmt, Top == &Root ? &S : TopStmt);
  // A data region is around the statement, so it is not in the summary of that
  // statement alone.
  if (Top != &Root)
    for (const DataRegion &Region : Ctx.Regions)
      if (Region.First == &S)
        for (const MapClause &Clause : Region.Maps)
          addClause(Clause);
  auto Launch = Ctx.Kernels.find(&S);
  SaveAndRestore Side(OnDevice, OnDevice || Launch != Ctx.Kernels.end());
  SaveAndRestore InKernel(KernelLoop,
                          Launch != Ctx.Kernels.end() ? &S : KernelLoop);
  if (KernelLoop && KernelLoop->Owner == S.Owner && S.Report) {
    if (S.Report == Stmt::Failure)
      Summary.Exits.push_back(KernelLoop);
    if (S.InReport)
      return;
  }
  if (Ctx.HostCalls.count({KernelLoop, &S}))
    return;
  if (Launch != Ctx.Kernels.end()) {
    for (const MapClause &Clause : Launch->second->Maps)
      addClause(Clause);
    // No data region may have these.
    if (const ObjectSet &Objects = Launch->second->HostObjects;
        !Objects.empty())
      record(Access::Free, {}, S.Children[0]->Value,
             [&](const CallContext &) { return Objects; });
  }
  if (S.IsJumpTarget) {
    // No jump leads into a loop, unless one has left that.
    const Stmt *Loop = S.enclosing(Stmt::Loop);
    forget(Loop && !leaves(*Loop) ? Loop->body() : *S.Owner->Body);
  }
  for (const Variable *Var : S.Declares) {
    if (Top == &Root && Var->Owner)
      Declared.insert(Var);
    if (Var->isRegister())
      Top->Values[Var] = {};
  }
  switch (S.Kind) {
  case Stmt::If:
    execute(S.test());
    choose(*S.test().Value, [&](bool Taken) {
      execute(*S.Children[Taken ? 1 : 2]);
      return SymbolicValue();
    });
    return;
  case Stmt::Loop:
    return executeLoop(S);
  case Stmt::Switch:
  case Stmt::Try: {
    // Any part may be the first to run, or the last.
    SaveAndRestore Around(Scopes);
    std::function<void(const Stmt &)> ExecuteArm = [&](const Stmt &Child) {
      if (Child.Kind == Stmt::Block && !Child.Braced) {
        for (const Stmt *Inner : Child.Children)
          ExecuteArm(*Inner);
        return;
      }
      SaveAndRestore Arm(Scopes);
      forget(S);
      pushScope();
      execute(Child);
    };
    for (const Stmt *Child : S.Children)
      ExecuteArm(*Child);
    if (S.Kind == Stmt::Try)
      obstruct({Refusal::Statement, {"a 'try'"}}, S.Text);
    return forget(S);
  }
  case Stmt::OpenMP:
    if (S.Directive != Stmt::Simd && !Ctx.Kernels.count(S.Children[0]) &&
        !(S.Directive == Stmt::Atomic && S.DirectiveText.Source && KernelLoop &&
          KernelLoop->Owner == S.Owner))
      obstruct({Refusal::Statement, {"a directive of OpenMP"}}, S.Text);
    break;
  case Stmt::Goto:
    // Only Fortran's statements say where jumps lead.
    if (!S.Owner->IsFortran)
      obstruct({Refusal::Statement, {"a 'goto'"}}, S.Text);
    return;
  default:
    if (S.Directive)
      obstruct({Refusal::Statement, {"a directive of OpenMP"}}, S.Text);
    break;
  }
  SymbolicValue Result = S.Value ? eval(*S.Value) : SymbolicValue();
  if (S.Kind == Stmt::Return)
    Top->Results.push_back(Result);
  executeAll(S.Children);
}

/// Whether \p S stops the program by a test that reads no element. Such a test
/// may be what keeps the statements after it within their arrays.
static bool guardsArrays(const Stmt &S) {
  const Stmt *Test = S.Report == Stmt::Assertion ? &S : nullptr;
  if (S.Kind == Stmt::If && any_of(S.Children, [](const Stmt *Arm) {
        return Arm->Report == Stmt::Failure;
      }))
    Test = &S.test();
  return Test &&
         !reaches(*Test, [](const Expr &E) { return E.Kind == Expr::Index; });
}

void Executor::executeAll(ArrayRef<const Stmt *> Stmts) {
  SaveAndRestore Around(Scopes);
  for (const Stmt *S : Stmts) {
    if (S->IsJumpTarget && Stmts.size() > 1)
      pushScope();
    execute(*S);
    // A jump may lead to the end of a construct.
    if (S->Owner->IsFortran && S->Owner->HasGoto && leavesBy(*S, Stmt::Goto))
      forget(*S);
    if (KernelLoop && guardsArrays(*S))
      pushScope();
    if (S == Stmts.back() || !leaves(*S))
      continue;
    // The rest may not run. After `if (i == 0) continue;` it is known when.
    bool Guards = S->Kind == Stmt::If && S->Children[2]->Children.empty() &&
                  S->Children[2]->Kind == Stmt::Block;
    const Stmt *Arm = Guards ? S->Children[1] : nullptr;
    if (Arm && Arm->Kind == Stmt::Block && Arm->Children.size() == 1)
      Arm = Arm->Children[0];
    if (Arm && (Arm->Kind == Stmt::Continue ||
                (Arm->Kind == Stmt::Return && Top != &Root)))
      branch(*S->test().Value, false);
    else
      pushScope();
  }
}

} // namespace offload::port
