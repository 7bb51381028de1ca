//===- SharedLoops.cpp - Inner loops for the threads of a team ------------===//
//
// Such a loop needs the evidence and the clauses of a kernel, so it is planned
// as one, but for its data: the kernel around it has brought those.
//
//===----------------------------------------------------------------------===//

#include "../../Analysis/CanonicalLoop.h"
#include "../../Analysis/SourceText.h"
#include "KernelPlanner.h"

using namespace llvm;

namespace offload::port {

/// What a team's threads share of its variables lies in a unit's local memory.
/// With more, 64 KiB no longer hold the 16 teams that fill a unit.
static constexpr uint64_t MaxTeamBytes = 4096;

/// Each thread evaluates the start and the bound, once, with its own copies.
bool KernelPlanner::hasRepeatableHeader() const {
  const CanonicalLoop Form = *canonicalForm(Loop);
  const Range &Counts = countsOf(Loop);
  bool Repeatable =
      !Form.Stride || Loop.Owner->IsFortran || isPositiveLocal(*Form.Stride);
  for (const Expr *Limit : Form.limits())
    forEachExpr(*Limit, [&](const Expr &E) {
      Repeatable &= E.Kind != Expr::Assign &&
                    (E.Kind != Expr::Call || Counts.isKnown()) &&
                    (E.Kind != Expr::Var || (E.Decl != Form.Counter &&
                                             !Summary.Assigned.count(E.Decl)));
    });
  return Repeatable && Form.Bound->Ty->Kind == Type::Integer &&
         !mayCompareNegative(Loop, Counts);
}

bool KernelPlanner::runShared(const Kernel &Around) {
  if (!checkLoopForm(/*InKernel=*/true))
    return false;
  Summary = summarizeAccesses(Ctx, &Loop);
  if (Summary.Obstacle || !hasRepeatableHeader() || !addScratch() ||
      !addWorkArrays(/*InKernel=*/true) || !checkVerdict(0) ||
      !addStandIns(&Around) || !groupAccesses() ||
      (NeedsApart && !namesAreApart()) || !addReductions() || !addPrivates() ||
      !addSecondPass())
    return false;
  // The threads of a team have one slice.
  return none_of(
             Around.HoistedCalls,
             [&](const Expr *Call) { return Call->Parent->isWithin(Loop); }) &&
         Launch.LastPrivate.empty() && Launch.Located.empty() &&
         Launch.Counters.empty() && Launch.ReducedMembers.empty() &&
         Launch.Restarted.empty() &&
         all_of(Launch.Reductions,
                [&](const ReductionPlan &Reduced) {
                  // Each team then has its own copy of the array.
                  return Reduced.Item.Subscripts.empty() ||
                         any_of(Around.Reductions, [&](auto &Outer) {
                           return Outer.Item.Name == Reduced.Item.Name &&
                                  !ReducedLengths.empty();
                         });
                }) &&
         all_of(Launch.Atomics, [&](const Stmt *Update) {
           return Around.Atomics.contains(Update);
         });
}

/// Of the kernel's own variables, apart from those declared in \p Shared.
uint64_t KernelPlanner::teamBytes(ArrayRef<GridLevel> Shared) const {
  uint64_t Bytes = OwnArrayBytes;
  for (const Variable *Local : Loop.Owner->Locals) {
    bool InShared = any_of(Shared, [&](const GridLevel &Level) {
      return Level.Loop && Level.Loop->Text.contains(Local->Scope.Begin);
    });
    if (!InShared && Loop.Text.contains(Local->Scope.Begin))
      Bytes += Local->Ty->Bytes;
  }
  // A team also has the variables of each callee whose loops it shares.
  for (const Function *Callee : Summary.Callees)
    if (any_of(Shared, [&](const GridLevel &Level) {
          return Level.Loop && Level.Loop->Owner == Callee;
        }))
      for (const Variable *Local : Callee->Locals)
        Bytes +=
            Local->IsParameter || Local->Name.empty() || Local->Ty->IsReference
                ? 0
                : Local->Ty->Bytes;
  for (const Symbol *Name : HaveClause)
    if (!is_contained(Launch.Sliced, Name->Decl) &&
        !(Loop.Owner->IsFortran && is_contained(Launch.Members, Name->text())))
      Bytes += Name->Ty->Bytes;
  return Bytes;
}

/// Whether a directive in \p Callee is allowed, and serves \p Loop alone.
static bool isOwnCallee(PortContext &Ctx, const Function &Callee,
                        const Stmt &Loop) {
  auto Has = [&](StringRef Prefix) {
    return findName(Callee, Prefix, Callee.Text.Begin,
                    Callee.Declarations.Begin)
        .has_value();
  };
  return !Callee.Escapes && !Has("pure") && !Has("elemental") &&
         all_of(Ctx.Memory.contextsOf(Callee), [&](const CallContext *Up) {
           while (Up && !Up->IsMerged &&
                  !(Up->Call && Up->Call->Parent->isWithin(Loop)))
             Up = Up->Caller;
           return Up && !Up->IsMerged;
         });
}

std::vector<unsigned> KernelPlanner::shareLoops(ArrayRef<GridLevel> Shared) {
  bool HasTeams = Launch.LastPrivate.empty() && Launch.Restarted.empty() &&
                  Launch.Located.empty() && teamBytes(Shared) <= MaxTeamBytes;
  std::vector<unsigned> Failed;
  for (auto [Index, Level] : enumerate(Shared))
    if (!HasTeams || !Level.Loop ||
        (Level.Loop->Owner != Loop.Owner &&
         !(is_contained(Summary.Callees, Level.Loop->Owner) &&
           isOwnCallee(Ctx, *Level.Loop->Owner, Loop))) ||
        !KernelPlanner(Ctx, Level, Launch.Shared.emplace_back())
             .runShared(Launch))
      Failed.push_back(Index);
  return Failed;
}

} // namespace offload::port
