//===- KernelChoice.cpp - Plans a kernel for each of the model's regions --===//

#include "Planning/Kernel/OpenACCLimits.h"
#include "Planning/LibraryLoops.h"
#include "Porter.h"
#include "Rewrite/Rewriter.h"
#include "offload/Facts/Wording.h"
#include "offload/Model/Routines/Calls.h"
#include "offload/Report/Wording.h"
#include "offload/Support/Ranges.h"

using namespace llvm;

namespace offload::port {

/// Then the loop's verdict is of another text than the patched program has.
bool Porter::changesWithOpenMP(const Kernel &Launch) const {
  auto Changes = [&](const TextRange &Text) {
    if (!Text.Source)
      return false;
    auto Next = ChangedByOpenMP.lower_bound({Text.Source->Path, Text.Begin});
    return Next != ChangedByOpenMP.end() && Next->first == Text.Source->Path &&
           Text.contains(Next->second);
  };
  // A proof may rest on a value that is set before the loop.
  auto IsSetOtherwise = [&](const Expr &E) {
    return E.loadedVar() && any_of(E.loadedVar()->Writes, [&](auto *Write) {
             return Changes(Write->Parent->Text);
           });
  };
  return Changes(Launch.loop().Text) ||
         (Launch.statement().Kind != Stmt::OpenMP &&
          findExpr(Launch.loop().body(), IsSetOtherwise)) ||
         any_of(Launch.Callees,
                [&](const Function *Callee) { return Changes(Callee->Text); });
}

/// The loops \p Levels as they stand in \p Outer, which may be the first. With
/// \p InCallees, a Fortran loop may be in another procedure.
std::vector<GridLevel> Porter::findLevels(const Result &Modeled,
                                          ArrayRef<unsigned> Levels,
                                          const Stmt &Outer,
                                          bool InCallees) const {
  std::vector<GridLevel> Found;
  for (unsigned Level : Levels) {
    const Stmt *Inner = nullptr;
    if (auto Entry = SourceLoops.find(Level); Entry != SourceLoops.end())
      for (const Stmt *S : reverse(Entry->second))
        Inner = S->isWithin(Outer) ||
                        (isFortran() && S->Owner != Outer.Owner && InCallees)
                    ? S
                    : Inner;
    const LoopFacts &Facts = Profile.Loops[Level].Facts;
    const LoopResult &Judged = Modeled.Loops[Level];
    Found.push_back({Inner, factsFor(Inner, Facts.Deps), &Judged.Verdict,
                     Facts.Markings,
                     Judged.Total.Iterations > Judged.Total.Entries});
  }
  return Found;
}

/// Those that the threads of its teams share.
std::vector<unsigned> Porter::sharedLoops(const LoopResult &Loop) {
  assert(Loop.Mapping.Kind != MappingKind::Split && "a patch splits no loop");
  std::vector<unsigned> Loops;
  Loops.reserve(Loop.Mapping.InnerNests.size());
  for (ArrayRef<unsigned> Nest : Loop.Mapping.InnerNests)
    Loops.push_back(getSingleElement(Nest));
  return Loops;
}

/// Keeps them from the teams of the model's next plan.
void Porter::unshare(ArrayRef<unsigned> Loops) {
  for (unsigned Loop : Loops)
    Options.Unshared.push_back(Profile.Loops[Loop].Id);
}

/// Whether it is written out from an array statement. Any loop that Flang has
/// made of that stands for all its nests.
static bool isArrayNest(const Stmt &Loop) {
  return Loop.Owner->IsFortran && Loop.WrittenOut &&
         Loop.WrittenOut->Declaration;
}

/// Flang may do all dimensions of an array statement in one loop, or the first
/// by a call. Adds those that only the patch has.
static void addDimensions(std::vector<GridLevel> &Grid) {
  for (;;) {
    ArrayRef<Stmt *> Body = Grid.back().Loop->body().Children;
    if (Body.size() != 1 || Body[0]->Kind != Stmt::Loop)
      return;
    Grid.push_back(GridLevel(Grid.back()));
    Grid.back().Loop = Body[0];
  }
}

std::optional<KernelRefusal> Porter::planKernel(const Result &Modeled,
                                                unsigned Loop) {
  std::list<Kernel> &Instances = Kernels[Loop];
  size_t NumUnshared = Options.Unshared.size();
  Shape Wanted = {Modeled.Loops[Loop].GridLoops,
                  sharedLoops(Modeled.Loops[Loop])};
  if (auto Old = Shapes.find(Loop);
      Old != Shapes.end() && Old->second == Wanted) {
    for (Kernel &Launch : Instances)
      Launch.TeamThreads = Modeled.Loops[Loop].Mapping.TeamThreads;
    return std::nullopt;
  }
  Shapes.erase(Loop);
  Instances.clear();
  Wishes.Progress("planning " + Modeled.Loops[Loop].Name.Text);
  if (Unportable)
    return KernelRefusal{*Unportable};
  if (Profile.Loops[Loop].InSystemHeader && SourceLoops[Loop].empty())
    return KernelRefusal{{Refusal::InLibrary}};
  if (Profile.Loops[Loop].IsBlockCopy && SourceLoops[Loop].empty())
    return KernelRefusal{{Refusal::BlockCopy}};
  for (const Stmt &S : make_pointee_range(SourceLoops[Loop])) {
    if (Ctx->Memory.contextsOf(*S.Owner).empty())
      continue;
    std::vector<GridLevel> Grid =
        findLevels(Modeled, Modeled.Loops[Loop].GridLoops, S);
    if (isArrayNest(S)) {
      erase_if(Grid, [](const GridLevel &Level) { return !Level.Loop; });
      std::vector<GridLevel> Whole = Grid;
      if (none_of(Profile.Loops, [&](const RunLoop &Inner) {
            return Inner.Parent == Wanted.first.back();
          }))
        addDimensions(Whole);
      if (Kernel Trial; Whole.size() > Grid.size() &&
                        !KernelPlanner(*Ctx, Whole, Trial).run())
        Grid = Whole;
    }
    Kernel &Launch = Instances.emplace_back();
    Launch.ProfileLoop = Loop;
    Launch.LoopId = Profile.Loops[Loop].Id;
    KernelPlanner Planner(*Ctx, Grid, Launch);
    if (auto Refused = Planner.run())
      return Refused;
    if (auto Cause =
            isOpenACC() ? checkOpenACC(*Ctx, Launch, false) : std::nullopt)
      return KernelRefusal{*Cause};
    if (changesWithOpenMP(Launch))
      return KernelRefusal{{Refusal::ChangedByOpenmp}};
    if (!isArrayNest(S) && !isWrittenAlike(Instances.front(), Launch))
      return KernelRefusal{{Refusal::InstancesDiffer}};
    Launch.TeamThreads = Modeled.Loops[Loop].Mapping.TeamThreads;
    const std::vector<unsigned> &Shared = Wanted.second;
    for (unsigned Failed : Planner.shareLoops(
             findLevels(Modeled, Shared, S, /*InCallees=*/!isOpenACC())))
      unshare(Shared[Failed]);
    if (isOpenACC() && Options.Unshared.size() == NumUnshared)
      for (auto [Inner, Index] : zip(Launch.Shared, Shared))
        if (checkOpenACC(*Ctx, Inner, /*IsShared=*/true))
          unshare(Index);
    if (Options.Unshared.size() == NumUnshared &&
        !llvm::equal(Instances.front().Shared, Launch.Shared, isWrittenAlike))
      unshare(Shared);
  }
  bool IsStatement =
      any_of(Profile.Loops[Loop].Facts.Markings, [](Marking Mark) {
        return is_contained({Marking::ArraySyntax, Marking::MatrixProduct,
                             Marking::DoConcurrent},
                            Mark);
      });
  if (Instances.empty())
    return KernelRefusal{
        {IsStatement ? Refusal::NotWrittenOut : Refusal::NotRead}};
  if (Options.Unshared.size() == NumUnshared)
    Shapes[Loop] = Wanted;
  return std::nullopt;
}

void Porter::leaveAlone(const Result &Modeled, unsigned Loop,
                        const Refusal &Cause) {
  Ported.Plan.Refusals.push_back(
      {Profile.Loops[Loop].Id, Modeled.Loops[Loop].Name.Text, Cause});
}

/// Also keeps the loop out of the model's next plan.
void Porter::refuse(const Result &Modeled, unsigned Loop,
                    const Refusal &Cause) {
  assert(!is_contained(Options.Refused, Profile.Loops[Loop].Id) &&
         "the model offloads no refused loop, so planning ends");
  leaveAlone(Modeled, Loop, Cause);
  Options.Refused.push_back(Profile.Loops[Loop].Id);
}

/// The patch rewrites no call of a library, so \p Modeled becomes the plan in
/// which they all stay.
Error Porter::keepCallsOnHost(Result &Modeled) {
  size_t NumRefused = Ported.Plan.Refusals.size();
  for (unsigned Call : listCalls(Modeled)) {
    Options.Refused.push_back(Profile.Loops[Call].Id);
    if (Modeled.Loops[Call].offloaded())
      leaveAlone(Modeled, Call,
                 {Refusal::LibraryCall,
                  {Profile.Loops[Call].Called->Name,
                   describe(replacementOf(Modeled, Call))}});
  }
  if (Ported.Plan.Refusals.size() == NumRefused)
    return Error::success();
  return modelRun(Profile, Target, Options).moveInto(Modeled);
}

/// Returns whether the model's plan stands.
bool Porter::planKernels(const Result &Modeled) {
  bool Stands = true;
  size_t NumUnshared = Options.Unshared.size();
  Ctx->clearPlan();
  Placed.reset();
  const std::vector<unsigned> Loops = Modeled.Regions;
  for (unsigned Loop : Loops) {
    std::optional<KernelRefusal> Refused = planKernel(Modeled, Loop);
    Stands &= !Refused;
    if (Refused && Refused->Depth)
      Options.Uncollapsed.push_back(
          Profile.Loops[Modeled.Loops[Loop].GridLoops[Refused->Depth]].Id);
    else if (Refused)
      refuse(Modeled, Loop, Refused->Cause);
  }
  if (!Stands || Options.Unshared.size() != NumUnshared)
    return false;
  // A device cannot launch a kernel, so the inner one yields.
  DenseMap<const Stmt *, unsigned> KernelAround;
  for (unsigned Loop : Loops)
    for (const Kernel &Launch : Kernels[Loop]) {
      KernelAround[&Launch.loop().body()] = Loop;
      for (const Function *Callee : Launch.Callees)
        KernelAround[Callee->Body] = Loop;
    }
  for (unsigned Loop : Loops) {
    const Stmt *Up = &Kernels[Loop].front().loop();
    while (Up && KernelAround.lookup_or(Up, Loop) == Loop)
      Up = Up->Parent;
    if (Up)
      refuse(
          Modeled, Loop,
          {Refusal::InsideKernel, {Modeled.Loops[KernelAround[Up]].Name.Text}});
    Stands &= !Up;
  }
  return Stands && keepsResidents(Loops);
}

} // namespace offload::port
