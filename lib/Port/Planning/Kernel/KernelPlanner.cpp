//===- KernelPlanner.cpp - One loop as a kernel, or why not ---------------===//

#include "KernelPlanner.h"
#include "../../Analysis/HostRegions.h"
#include "../../Analysis/Liveness.h"

using namespace llvm;

namespace offload::port {

/// Around \p S and the calls on the path \p CallCtx. Anything but a plain
/// `omp parallel`, and a path that stands for others, counts as several.
static unsigned countDirectivesAround(const Stmt &S,
                                      const CallContext &CallCtx) {
  unsigned Count = CallCtx.InThreads && CallCtx.IsMerged ? 2 : 0;
  for (const Stmt *At = &S; (At = At->enclosing(Stmt::OpenMP));)
    Count += At->Directive == Stmt::Parallel ? 1 : 2;
  return CallCtx.Caller ? Count + countDirectivesAround(*CallCtx.Call->Parent,
                                                        *CallCtx.Caller)
                        : Count + CallCtx.InThreads;
}

/// Whether no macro gives \p Loop both a pragma and other code.
static bool canLosePragmas(const Stmt &Loop) {
  const Stmt &Whole = isOnLoop(*Loop.Parent) ? *Loop.Parent : Loop;
  return Loop.Pragmas.empty() ||
         (Loop.Pragmas.back().End <= Loop.Text.Begin &&
          Whole.Parent->Text.Begin < Loop.Pragmas[0].Begin &&
          none_of(
              Whole.Parent->Children,
              [&](const Stmt *Other) {
                return Other != &Whole &&
                       Other->Text.contains(Loop.Pragmas[0].Begin);
              }));
}

bool KernelPlanner::checkLoopForm(bool InKernel) {
  bool IsFortran = Loop.Owner->IsFortran;
  if (!Loop.Text.editable())
    return refuse(IsFortran ? Refusal::NoRoom : Refusal::InMacro);
  if (!canonicalForm(Loop))
    return refuse(IsFortran ? Refusal::NotCounted : Refusal::NotCanonical);
  if (Loop.HasOddHeader)
    return refuse(Refusal::OddHeader);
  if (const TextRange &Directive = Ctx.Program.DeviceData; Directive.Source)
    return refuse(Refusal::OwnDeviceData, {Directive.position(Loop.Text)});
  if (Ctx.isUnified() &&
      (Ctx.Program.HasTargetRegions || !Ctx.Program.DeviceVariables.empty()))
    return refuse(Refusal::OwnTargetMemory);
  Launch.Grid = {&Loop};
  const Stmt &Whole = Launch.statement();
  if (!canLosePragmas(Loop))
    return refuse(Refusal::PragmaInMacro);
  unsigned NumAround = 0;
  bool InThreads = false;
  for (const CallContext *CallCtx : Ctx.Memory.contextsOf(*Loop.Owner)) {
    unsigned Count = countDirectivesAround(Whole, *CallCtx);
    // The team of a Fortran loop may be that of an inner region, which goes.
    if (Count && IsFortran)
      Count = std::max<unsigned>(Count, hostRegionsOf(Whole, CallCtx).size());
    NumAround = std::max(NumAround, Count);
    InThreads |= CallCtx->InThreads ||
                 (CallCtx->FromUnreadCode && Whole.Directive == Stmt::For);
  }
  InThreads = !InKernel && (InThreads || NumAround);
  // All threads of one team come to an `omp for`, so the first can launch it.
  Launch.InHostRegion = InThreads && Whole.Directive == Stmt::For &&
                        NumAround <= 1 && !Ctx.Program.StartsThreads;
  if (!is_contained(
          {Stmt::NoDirective, Stmt::Simd, Stmt::ParallelFor, Stmt::For},
          Whole.Directive) ||
      (InThreads && !Launch.InHostRegion))
    return refuse(Refusal::HostThreads);
  if (leaves(Loop) || leavesBy(Loop.body(), Stmt::Break))
    return refuse(Refusal::JumpsOut);
  return true;
}

bool KernelPlanner::checkBody() {
  if (Summary.Obstacle)
    return refuse(Summary.Obstacle->Code, Summary.Obstacle->Operands);
  for (const Function *Callee : Summary.Callees)
    if (Callee->Unit != Loop.Owner->Unit && !Callee->IsGeneric &&
        !Callee->Text.editable())
      return refuse(Refusal::CalleeInMacro, {Callee->Name});
  Launch.Callees = Summary.Callees;
  Launch.TripCounts = Summary.trips();
  forEachStmt(Loop, [&](const Stmt &S) {
    if (S.Directive == Stmt::Atomic)
      Launch.Atomics.insert(S.Children[0]);
  });
  return true;
}

/// Whether \p Inner is all of the body of \p Outer, after declarations that
/// can move into it. GCC takes nothing between collapsed loops.
bool KernelPlanner::sinkInto(const Stmt &Outer, const Stmt &Inner) {
  const Stmt *Body = &Outer.body();
  while (Body->Braced && Body->Children.size() == 1)
    Body = Body->Children[0];
  if (Body->Directive == Stmt::Simd && Loop.Owner->IsFortran)
    Body = Body->Children[0];
  if (Body != &Inner) {
    if (!Body->Braced || Body->Children.empty() ||
        Body->Children.back() != &Inner)
      return false;
    append_range(Launch.Sunk, drop_end(Body->Children));
  }
  if (Launch.Sunk.empty())
    return true;
  const Stmt &First = firstOfBody(Inner);
  bool Fits = !Loop.Owner->HasGoto && First.Text.editable() &&
              !StringRef(Loop.Text.Source->Code)
                   .slice(Loop.Text.Begin, First.Text.Begin)
                   .contains('#');
  // As in `int j; for (j = 0; ...)`.
  const Variable *Counter = canonicalForm(Inner)->Counter;
  auto CanRedeclare = [&](const Variable &Var) {
    return !Var.Ty->Declaration.empty() &&
           (&Var == Counter
                ? Inner.Children[0]->Value->operand(0).Text.editable()
                : firstUse(Inner.body(), Var) != FirstUse::Reads ||
                      any_of(Launch.Grid, [&](const Stmt *Level) {
                        return canonicalForm(*Level)->Counter == &Var;
                      }));
  };
  std::set<StringRef> Declared, Used;
  for (const Stmt *Moved : Launch.Sunk) {
    Fits &= !Moved->Declares.empty() && Moved->Text.editable();
    for (const Variable *Var : Moved->Declares)
      Fits &=
          Declared.insert(Var->Name).second && Var->isRegister() &&
          (declaresOnly(*Moved) ? CanRedeclare(*Var)
                                : all_of(Var->Writes, [](const Expr *Write) {
                                    return Write->Initializes;
                                  }));
    forEachExpr(*Moved, [&](const Expr &E) {
      Fits &= E.Kind != Expr::Call && (E.Kind != Expr::Assign || E.Initializes);
      if (E.Kind == Expr::Var)
        Used.insert(E.Decl->Name);
    });
    // An element may be one that another thread writes by then.
    for (const Access &Read : Summary.Accesses)
      Fits &= Read.TopStmt != Moved || !overlap(Read.Objects, Summary.Written);
  }
  for (const Stmt *Clause : drop_end(Inner.Children))
    forEachExpr(*Clause, [&](const Expr &E) {
      Fits &=
          E.Kind != Expr::Var || !Declared.count(E.Decl->Name) ||
          (E.Decl == Counter && Counter->Writes[0]->Parent->isWithin(Inner));
    });
  return Fits && none_of(Loop.Owner->Locals, [&](const Variable *Local) {
           return Inner.Text.contains(Local->Scope.Begin) &&
                  (Declared.count(Local->Name) || Used.count(Local->Name));
         });
}

/// C compares a negative counter with an unsigned bound as a large number, and
/// OpenMP does not.
bool KernelPlanner::mayCompareNegative(const Stmt &Level, const Range &Counts) {
  const CanonicalLoop Form = *canonicalForm(Level);
  const Variable *Counter = Form.Counter;
  return any_of(Level.test().Value->Operands,
                [&](const Expr *Side) {
                  return Side->loadedVar() == Counter && Side->ChangesSign;
                }) &&
         !(Counts.isKnown() && isNeverNegative(*Counts.First, Counts.size())) &&
         !(Form.Start->Kind == Expr::Literal && Form.Start->Value >= 0 &&
           Form.Step > 0);
}

/// Whether the start and the bound of \p Level are integers that keep their
/// values, and may be computed at any time and as often as a compiler likes.
bool KernelPlanner::hasSteadyHeader(const Stmt &Level) const {
  const CanonicalLoop Form = *canonicalForm(Level);
  bool Steady = Form.Bound->Ty->Kind == Type::Integer;
  for (const Expr *Limit : Form.limits()) {
    forEachExpr(*Limit, [&](const Expr &E) {
      Steady &= (E.Kind != Expr::Var ||
                 (E.Decl != Form.Counter && !Summary.Assigned.count(E.Decl))) &&
                E.Kind != Expr::Block;
      // The program computes an inner bound only if the outer loops run.
      if (&Level != &Loop)
        Steady &= !E.isPlace() ? !E.Callee : E.Kind == Expr::Var;
    });
    Steady &= &Level == &Loop ||
              (!Level.InMacro &&
               Limit->Text.text().find_first_of("/%") == StringRef::npos &&
               !Limit->Text.text().empty());
  }
  // OpenMP asks the same of a loop that has its directive.
  bool Vouched = Level.Parent->Kind == Stmt::OpenMP;
  return Steady && none_of(Summary.Accesses, [&](const Access &Acc) {
           return (Acc.TopStmt == &Level || Acc.TopStmt == Level.Children[0]) &&
                  (Acc.Kind != Access::Read ||
                   (!Vouched && mayChange(Summary, Acc)));
         });
}

/// The patch numbers the iterations of some kernels, to find the first or the
/// last with some property.
bool KernelPlanner::checkPlaces() {
  bool Numbers = !Launch.Located.empty() || !Launch.Reports.empty() ||
                 !Launch.Restarted.empty();
  if (!Numbers && Launch.LastPrivate.empty())
    return true;
  for (auto [Depth, Level] : enumerate(Launch.Grid)) {
    const CanonicalLoop Form = *canonicalForm(*Level);
    if (!Launch.GridTrips[Depth].valid() &&
        (Depth || !Launch.LastPrivate.empty()))
      return refuse(
          Refusal::UnknownBounds,
          {Form.Start->Text.text().str(), Form.Bound->Text.text().str()},
          Depth);
    if (Numbers)
      for (const Variable *Local : Loop.Owner->Locals)
        if (Local != Form.Counter && Local->Name == Form.Counter->Name &&
            !isOuter(*Local))
          return refuse(Refusal::AmbiguousName, {Local->Name});
  }
  return true;
}

/// For a loop of C whose step is no constant. OpenMP computes it once.
bool KernelPlanner::addStep(const CanonicalLoop &Form,
                            const ControlScope &Counted, unsigned Depth) {
  if (!Counted.Stride || !isVisible(*Counted.Stride, Loop) ||
      findExpr(*Form.Stride, [&](const Expr &E) {
        return E.Kind == Expr::Call ||
               (E.Kind == Expr::Var && Summary.Assigned.count(E.Decl));
      }))
    return refuse(Refusal::ChangingStep, {Form.Counter->Name}, Depth);
  if (!isPositiveLocal(*Form.Stride) &&
      !isSurelyNeverNegative(*Counted.Stride - 1, {}) &&
      !is_contained(Launch.OpenSteps, *Counted.Stride))
    Launch.OpenSteps.push_back(*Counted.Stride);
  return true;
}

bool KernelPlanner::checkGrid() {
  auto IsReducedAbove = [&](const Reduction &Inner) {
    return any_of(Grid[0].Facts->Reductions, [&](const Reduction &Outer) {
      return Outer.Variable == Inner.Variable;
    });
  };
  for (auto [Depth, Level] : enumerate(Grid)) {
    const Stmt *Inner = Level.Loop;
    if (Depth &&
        (!Inner || !canLosePragmas(*Inner) || Inner->HasOddHeader ||
         !canonicalForm(*Inner) || !sinkInto(*Grid[Depth - 1].Loop, *Inner) ||
         leavesBy(Inner->body(), Stmt::Break) || leaves(*Inner) ||
         !all_of(Level.Facts->Reductions, IsReducedAbove)))
      return refuse(Refusal::NotCanonical, {}, Depth);
    const ControlScope &Counted =
        **find_if(Summary.Scopes,
                  [&](const auto &Around) { return Around->Loop == Inner; });
    const CanonicalLoop Form = *canonicalForm(*Inner);
    Formula Trips =
        Counted.Counts.isKnown() ? Counted.Counts.size() : Formula::invalid();
    if (!isVisible(Trips, Loop) || !isVisible(*Counted.Counts.First, Loop))
      Trips = Formula::invalid();
    if (!Trips.valid() && !hasSteadyHeader(*Inner))
      return refuse(
          Refusal::UnknownBounds,
          {Form.Start->Text.text().str(), Form.Bound->Text.text().str()},
          Depth);
    if (Form.Stride && !Loop.Owner->IsFortran && !addStep(Form, Counted, Depth))
      return false;
    if (mayCompareNegative(*Inner, Counted.Counts))
      return refuse(Refusal::UnsignedBound, {}, Depth);
    if (!checkVerdict(Depth))
      return false;
    Launch.GridTrips.push_back(Trips);
    if (Depth)
      Launch.Grid.push_back(Inner);
  }
  return true;
}

std::optional<KernelRefusal> KernelPlanner::run() {
  if (!checkLoopForm())
    return Refused;
  for (const Stmt *S : Loop.body().Children)
    Ctx.HostCalls.erase({&Loop, S});
  Summary = summarizeKernel(Ctx, Loop);
  moveTallies();
  if (checkBody() && checkTypes() && checkLibraryState() && addScratch() &&
      addScratchPointers() && addWorkArrays() && checkGrid() &&
      addAutomaticArrays() && addSlices() && addStandIns() && addReports() &&
      groupAccesses() && addReductions() && addPrivates() &&
      (Loop.Owner->IsFortran ? addFortranData()
                             : takeGlobals() && addMaps() && addUses() &&
                                   checkAliases() && addSecondPass()) &&
      checkPlaces() && checkStack() && checkReceives())
    return std::nullopt;
  assert(Refused && "a step that fails says why");
  return Refused;
}

} // namespace offload::port
