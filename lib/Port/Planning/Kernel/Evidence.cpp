//===- Evidence.cpp - Why the iterations are independent ------------------===//

#include "../../Analysis/HostRegions.h"
#include "KernelPlanner.h"
#include "offload/Facts/Wording.h"

using namespace llvm;

namespace offload::port {

/// Whether what the loop writes by one name is reached by no other.
bool KernelPlanner::namesAreApart() const {
  MapVector<const Symbol *, std::pair<std::vector<ObjectSet>, bool>> ByName;
  for (const Access &Acc : Summary.Accesses) {
    auto &[Objects, IsWritten] = ByName[Acc.Base];
    Objects.resize(Acc.Objects.size());
    for (auto [All, Touched] : zip_equal(Objects, Acc.Objects))
      All |= Touched;
    IsWritten |= Acc.Kind == Access::Write;
  }
  return all_of(ByName, [&](const auto &Write) {
    return !Write.second.second ||
           (Write.first && Write.first->Kind != Symbol::Indirect &&
            none_of(ByName, [&](const auto &Other) {
              return Other.first != Write.first &&
                     overlap(Other.second.first, Write.second.first);
            }));
  });
}

/// An array of which an iteration writes one element and uses another, or null.
const Symbol *KernelPlanner::findShiftedArray() const {
  for (const Access &Write : Summary.Accesses) {
    if (Write.Kind != Access::Write || !Write.Base ||
        Write.Subscripts.empty() ||
        (Write.Base->Kind == Symbol::Var && !isOuter(*Write.Base->Decl)))
      continue;
    for (const Access &Other : Summary.Accesses)
      if (Other.Base == Write.Base && !Other.Subscripts.empty() &&
          !(Other.Subscripts[0] == Write.Subscripts[0]))
        return Write.Base;
  }
  return nullptr;
}

/// As in `if (threads > 1)`. The other branch may rely on having one thread.
bool KernelPlanner::testsThreadCount() const {
  std::set<const Variable *> Seen;
  std::function<bool(const Expr &)> IsCount = [&](const Expr &Value) {
    if (Value.Kind == Expr::LibraryCall)
      return StringRef(Value.Name).starts_with("omp_get_");
    const Variable *Var = Value.loadedVar();
    if (!Var || !Seen.insert(Var).second)
      return false;
    if (Var->Owner)
      for (const CallContext *CallCtx : Ctx.Memory.contextsOf(*Var->Owner))
        if (const Expr *Passed = CallCtx->argumentFor(*Var);
            Passed && IsCount(*Passed))
          return true;
    return any_of(Var->Writes, [&](const Expr *Write) {
      return Write->Kind == Expr::Assign && IsCount(Write->operand(1));
    });
  };
  bool Tests = false;
  forEachKernelExpr([&](const Expr &E) {
    Tests |= E.Kind == Expr::Binary && E.Opcode >= Op::Less &&
             E.Opcode <= Op::NotEqual &&
             any_of(E.Operands,
                    [](auto *Side) { return Side->Kind == Expr::Literal; }) &&
             any_of(make_pointee_range(E.Operands), IsCount);
  });
  return Tests;
}

/// Whether the `omp for` may rest on memory of which each thread of its region
/// has its own, and which the threads of a kernel would share.
bool KernelPlanner::writesThreadMemory() const {
  if (Launch.statement().Directive != Stmt::For)
    return false;
  // Such a variable may lead a thread to its own part of an array.
  if (Launch.InHostRegion && findExpr(Loop, [&](const Expr &E) {
        return E.Kind == Expr::Var && isOuter(*E.Decl) && !Elided.count(&E) &&
               !Summary.Assigned.count(E.Decl) &&
               any_of(Summary.Contexts, [&](const CallContext *CallCtx) {
                 return mayDifferByThread(*E.Decl, Loop, *CallCtx);
               });
      }))
    return true;
  auto IsPerThread = [&](unsigned Id, ArrayRef<const Stmt *> Regions) {
    const MemoryObject &Object = Ctx.Memory.object(Ctx.Memory.wholeOf(Id));
    if (Object.Allocation)
      return !hostRegionsOf(*Object.Allocation->Parent, Object.CallCtx).empty();
    const Variable *Var = Object.Decl;
    if (!Var || is_contained(Summary.Callees, Var->Owner) ||
        (Var->Owner == Loop.Owner && !isOuter(*Var)))
      return false;
    return any_of(Regions, [&](auto *In) { return isPrivateIn(*In, *Var); }) ||
           (Var->Owner &&
            !hostRegionsOf(*Var->Owner->Body, Object.CallCtx).empty());
  };
  for (auto [I, CallCtx] : enumerate(Summary.Contexts)) {
    ObjectSet Written;
    for (const Access &Acc : Summary.Accesses)
      if (Acc.Kind == Access::Write)
        Written |= Acc.Objects[I];
    const std::vector<const Stmt *> Regions = hostRegionsOf(Loop, CallCtx);
    for (unsigned Id : Written)
      if (IsPerThread(Id, Regions))
        return true;
  }
  return false;
}

/// Vector code keeps the order of its statements, and threads do not:
/// `a[i] = a[i + k]` is right under `ivdep`.
bool KernelPlanner::isMarkedForThreads(const GridLevel &Level) const {
  return any_of(Level.Markings, [](Marking Mark) {
    return !is_contained(
        {Marking::OpenMPSimd, Marking::IVDep, Marking::AssumeSafety}, Mark);
  });
}

bool KernelPlanner::checkVerdict(unsigned Depth) {
  const GridLevel &Level = Grid[Depth];
  EvidenceKind Basis = Level.Verdict->Evidence;
  bool IsKnown = !Level.Verdict->assumed();
  bool IsMarked = IsKnown && Basis == EvidenceKind::Marked;
  bool ForVectors = IsMarked && !isMarkedForThreads(Level);
  if (IsKnown && (Basis == EvidenceKind::Proved || Basis == EvidenceKind::User))
    return true;
  if (IsMarked && !ForVectors && !testsThreadCount() && !writesThreadMemory())
    return true;

  const PlainLoop *Plain = Level.Loop ? Level.Loop->WrittenOut : nullptr;
  StringRef Algorithm = Plain ? StringRef(Plain->Algorithm) : "";
  if (Algorithm == "memcpy" || Algorithm == "operator=")
    return true;

  // The compiler saw iterators where the loop that was written out has one
  // array, so it could not compare these subscripts. A run saw the addresses of
  // a `for`.
  const Symbol *Shifted = Plain ? findShiftedArray() : nullptr;
  bool IsSeen = IsKnown && !IsMarked && Level.Repeated;
  if (Shifted && !(Plain->SetsUp && IsSeen && Basis <= Ctx.Trust))
    return refuse(Refusal::OtherElement, {Shifted->shownText()}, Depth);
  if (Algorithm == "copy" || Algorithm == "copy_n")
    return NeedsApart = true;

  // The compiler saw one file. Its doubts about pointers, and about callees
  // that touch no memory, are settled here.
  bool CalleesTouch =
      any_of(Summary.Accesses, [](auto &A) { return A.InCallee; });
  const std::vector<Doubt> &Doubts = Level.Facts->Doubts;
  auto Open = find_if(Doubts, [&](const Doubt &Cause) {
    return Cause.Kind != DoubtKind::Overlap &&
           (Cause.Kind != DoubtKind::Call || CalleesTouch);
  });
  bool IsSettled = !Shifted && !Doubts.empty() && Open == Doubts.end();
  if (IsSeen && Basis <= Ctx.Trust && !(IsSettled && namesAreApart())) {
    Launch.Evidence = std::max(Launch.Evidence, Basis);
    return true;
  }
  if (IsSettled)
    return NeedsApart = true;
  if (Doubts.empty())
    return refuse(Refusal::NotProved, {}, Depth);
  std::string Cause = describe(*Open, {Open->Where.File});
  if (IsSeen)
    return refuse(Refusal::Observed, {Cause, keyword(Basis)}, Depth);
  return refuse(ForVectors ? Refusal::SimdOnly
                : IsMarked ? Refusal::ThreadState
                           : Refusal::Assumed,
                {Cause}, Depth);
}

} // namespace offload::port
