//===- Port.cpp - The plan as a patch of directives -----------------------===//
//
//   Clang/ or Flang/ -> IR/ -> Analysis/ -> Planning/ -> PortPlan -> Rewrite/
//
// The model is told of each loop that cannot be ported, and plans again, until
// its plan is one that can be written.
//
//===----------------------------------------------------------------------===//

#include "Flang/Read.h"
#include "Planning/Data/Residents/Residents.h"
#include "Planning/Gains.h"
#include "Planning/Kernel/KernelPlanner.h"
#include "Planning/Kernel/OpenACCLimits.h"
#include "Planning/LibraryLoops.h"
#include "Planning/Price.h"
#include "Porter.h"
#include "Rewrite/Rewriter.h"
#include "System/Paths.h"
#include "System/Staleness.h"
#include "Verify/DeviceBuild.h"
#include "offload/Facts/FortranUnit.h"

#include "offload/Facts/FortranSymbols.h"
#include "offload/Facts/Wording.h"
#include "offload/Model/Routines/Calls.h"
#include "offload/Report/Wording.h"
#include "offload/Support/Quantities.h"
#include "offload/Support/Ranges.h"
#include "Clang/Read.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace offload::port {

/// A patch that is this near to the model's own time is not searched for loops
/// that cost more than they gain.
static constexpr double NearShare = 0.9;

/// A smaller gain is within the noise of the profiled run.
static constexpr double MinPatchGain = 0.01;

/// The search for loops that do not pay plans and prices the patch again for
/// each trial. It stops after so much of Porter::workOf(), which is enough to
/// try each loop of a small program. The evident losses always get a trial.
static constexpr size_t MaxTrialWork = 30000;

Prediction Porter::predictionOf(const Result &Modeled) {
  const ProgramResult &Program = Modeled.Program;
  return {Program.speedupAt(Program.runningSeconds()),
          Program.Regions.ToDeviceBytes, Program.Regions.FromDeviceBytes};
}

/// Fills Headline::Main, and spares the plan for the loops without evidence.
Error Porter::addMainLoop(Result &Modeled) {
  SaveAndRestore NoOtherPlan(Modeled.Options.Assume, Assumption::Parallel);
  return addHeadline(Modeled);
}

/// The current folder if it has all of \p Paths, or else the nearest that has.
static std::string rootOf(ArrayRef<std::string> Paths) {
  std::string WorkingDir = realPath(".");
  if (commonFolder(WorkingDir, Paths) == WorkingDir)
    return WorkingDir;
  return commonFolder(sys::path::parent_path(Paths[0]), Paths);
}

/// A patch has one language: that of the loops which take the most time. The
/// others stay on the host.
Error Porter::chooseLanguage(Result &Modeled) {
  auto IsFortran = [&](unsigned Loop) {
    return isFortranFile(Profile.Loops[Loop].Path);
  };
  double Lead = 0;
  for (unsigned Loop : Modeled.Regions)
    Lead += (IsFortran(Loop) ? 1 : -1) * Modeled.Loops[Loop].CoveredSeconds;
  bool Fortran = Lead > 0 || (!Modeled.Regions.empty() &&
                              all_of(Modeled.Regions, IsFortran));
  Ported.Plan.Language = Fortran ? PortPlan::Fortran : PortPlan::C;
  size_t NumRefused = Ported.Plan.Refusals.size();
  for (auto [I, Loop] : enumerate(Profile.Loops)) {
    if (IsFortran(I) == Fortran || Loop.Called || !Modeled.Loops[I].Cost)
      continue;
    Options.Refused.push_back(Loop.Id);
    if (Modeled.Loops[I].offloaded())
      leaveAlone(Modeled, I,
                 {Refusal::OtherLanguage, {Fortran ? "Fortran" : "C or C++"}});
  }
  if (Ported.Plan.Refusals.size() == NumRefused)
    return Error::success();
  return modelRun(Profile, Target, Options).moveInto(Modeled);
}

/// Fills `ProfileLoops`. The loops of one macro have one position, and differ
/// in how many of them are around each.
void Porter::joinByPosition() {
  std::map<std::pair<Location, unsigned>, unsigned> ByPosition;
  for (auto [I, Loop] : enumerate(Profile.Loops)) {
    unsigned Depth = 0;
    for (auto Up = Loop.Parent; Up && Profile.Loops[*Up].Where == Loop.Where;
         Up = Profile.Loops[*Up].Parent)
      ++Depth;
    ByPosition.try_emplace(
        {{realPath(Loop.Path), Loop.Where.Line, Loop.Where.Column}, Depth}, I);
  }
  for (const Stmt &S : Program.Stmts) {
    if (S.Kind != Stmt::Loop || !S.Owner || !S.Text.Source)
      continue;
    unsigned Depth = 0;
    for (const Stmt *Up = &S; (Up = Up->enclosing(Stmt::Loop)) &&
                              Up->Line == S.Line && Up->Column == S.Column;)
      ++Depth;
    if (auto Entry =
            ByPosition.find({{S.Text.Source->Path, S.Line, S.Column}, Depth});
        Entry != ByPosition.end())
      ProfileLoops[&S] = Entry->second;
  }
}

Error Porter::read(BuildOptions Build, const Result &Modeled) {
  Wishes.Progress("reading the source");
  Build.AddsOpenMP = !isOpenACC();
  WantedLoops Wanted;
  for (auto [I, Loop] : enumerate(Modeled.Loops)) {
    if (!Loop.Verdict.Blocker &&
        (!Options.Offload.empty() || Loop.offloaded() ||
         Loop.Total.Seconds >= MinGainShare * Modeled.Program.HostSeconds))
      addWanted(Modeled, I, Wanted);
    if (isFortran() && Loop.offloaded())
      for (ArrayRef<unsigned> Nest : Loop.Mapping.InnerNests)
        addWanted(Modeled, Nest.front(), Wanted);
  }
  Expected<std::vector<Command>> Units =
      isFortran() ? readFortran(Build, Profile, Program, Wanted)
                  : readProgram(Build, Profile, Program, Wanted);
  if (!Units)
    return Units.takeError();
  for (const Command &Unit : *Units)
    set_union(ChangedByOpenMP, Unit.ChangedByOpenMP);
  Compiler.emplace(std::move(*Units), Options.Programming);
  if (isOpenACC())
    Unportable = checkOpenACC(Program);
  Wishes.Progress("following pointers");
  Ctx.emplace(Program).Programming = Options.Programming;
  if (isFortran()) {
    for (auto [S, Loop] : joinFortranLoops(Program, Profile)) {
      ProfileLoops.emplace(S, Loop);
      SourceLoops[Loop].push_back(S);
      // A run adds names only where the compiler had a doubt.
      const Dependence &Facts = Profile.Loops[Loop].Facts.Deps;
      for (const std::string &Name : Facts.Private)
        if (!S->WrittenOut && all_of(Facts.Doubts, [&](const Doubt &Open) {
              return Open.Kind == DoubtKind::Overlap ||
                     (Open.Kind == DoubtKind::Subscript &&
                      Open.Subject != Name);
            }))
          Ctx->ProvedPrivate[S].insert(Name);
    }
    return Error::success();
  }
  joinByPosition();
  joinLibraryLoops(Program, Modeled, Profile, ProfileLoops);
  for (const Stmt &S : Program.Stmts)
    if (auto Entry = ProfileLoops.find(&S); Entry != ProfileLoops.end())
      SourceLoops[Entry->second].push_back(&S);
  return Error::success();
}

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
static std::vector<unsigned> sharedLoops(const LoopResult &Loop) {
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

/// Refuses lesser loops, if the first that lacks an object gets it without
/// them.
bool Porter::makeRoom(ArrayRef<unsigned> Loops) {
  const Unplaced First = Lacking.front();
  std::vector<unsigned> Kept, Lesser;
  double Lead = Latest.Loops[First.ProfileLoop].CoveredSeconds;
  for (unsigned Loop : Loops) {
    bool Yields = Loop != First.ProfileLoop && First.Others.count(Loop);
    (Yields ? Lesser : Kept).push_back(Loop);
    Lead -= Yields ? Latest.Loops[Loop].CoveredSeconds : 0;
  }
  if (Lesser.empty() || Lead <= 0)
    return false;
  placeData(Kept);
  if (!Lacking.empty()) {
    placeData(Loops);
    return false;
  }
  for (unsigned Loop : Lesser)
    refuse(Latest, Loop,
           {Refusal::InTheWay, {Latest.Loops[First.ProfileLoop].Name.Text}});
  return true;
}

/// Refuses those that need objects which cannot be resident.
bool Porter::keepsResidents(ArrayRef<unsigned> Loops) {
  auto NeedsResident = [](const Kernel &Launch) {
    return any_of(Launch.Maps,
                  [](auto &Clause) { return Clause.NoSection.has_value(); });
  };
  if (none_of(Loops, [&](unsigned Loop) {
        return any_of(Kernels[Loop], NeedsResident);
      }))
    return true;
  placeData(Loops);
  if (isFortran() && !Lacking.empty() && makeRoom(Loops))
    return false;
  for (const auto &[Loop, NoSection, Cause, Others] : Lacking) {
    if (is_contained(Options.Refused, Profile.Loops[Loop].Id))
      continue;
    refuse(Latest, Loop, NoSection);
    if (!is_contained(Ported.Notes, Cause.text()))
      Ported.Notes.push_back(Cause.text());
  }
  return Lacking.empty();
}

/// Makes these loops the kernels of the context, and places their data.
void Porter::placeData(ArrayRef<unsigned> Loops) {
  if (std::pair Wanted(Loops.vec(), Ctx->Defers);
      std::exchange(Placed, Wanted) == Wanted)
    return;
  Ctx->clearPlan();
  // Of the loops that Flang has made of one statement, the busiest counts.
  auto RankOf = [&](const Kernel &Launch) {
    return std::pair(Latest.Loops[Launch.ProfileLoop].Total.Entries,
                     Launch.Grid.size());
  };
  for (unsigned Loop : Loops)
    for (Kernel &Launch : Kernels[Loop])
      if (Kernel *&Chosen = Ctx->Kernels[&Launch.loop()];
          !Chosen || RankOf(*Chosen) <= RankOf(Launch))
        Chosen = &Launch;
  Lacking = port::placeData(*Ctx, Options.Launches == Schedule::Async,
                            ProfileLoops, Latest);
}

/// Places their data too.
Expected<Result> Porter::price(ArrayRef<unsigned> Loops) {
  ModelOptions Exactly = Options;
  Exactly.Offload.clear();
  for (unsigned Loop : Loops)
    Exactly.Offload.push_back(Profile.Loops[Loop].Id);
  // Clauses copy sections, whatever the plan was made for.
  if (!Ctx->isUnified())
    Exactly.Transfers = TransferMode::Footprint;
  Wishes.Progress("placing the data of " + Twine(Loops.size()) + " kernels");
  // The prices leave out the device's start, and so its doubt too.
  Device Started = Target;
  Started.param(DeviceParam::StartSeconds).Origin = Basis::User;
  Expected<Result> Modeled = modelRun(Profile, Started, Exactly);
  if (Modeled) {
    // Where a queue hides the launches, it gains without other work too.
    // `depend` would not know a part of a Fortran array for the whole.
    Ctx->Defers = !isFortran() &&
                  (Options.AlwaysDefers || Modeled->Target.runtime().Queues ||
                   Modeled->Program.OverlapSeconds > 0);
    placeData(Loops);
    Ported.Ideal = Loops.empty() ? Prediction() : predictionOf(*Modeled);
    Ported.Written = Loops.empty() ? Prediction()
                                   : priceAsWritten(*Ctx, ProfileLoops,
                                                    *Modeled, &OwnCopies);
    // A loop that stays on the host may be one that can have no updates.
    if (!Lacking.empty())
      Ported.Written.Speedup = 0;
  }
  return Modeled;
}

/// About what it takes to price these kernels: the model goes through the
/// profile, and the summaries through each kernel on each call path. Each
/// array's region is then checked against each kernel.
size_t Porter::workOf(ArrayRef<unsigned> Loops) const {
  size_t Work = Profile.Contexts.size() + Profile.Accesses.size() +
                Loops.size() * Loops.size();
  for (unsigned Loop : Loops)
    for (const Kernel &Launch : Kernels.at(Loop)) {
      size_t Paths = Ctx->Memory.contextsOf(*Launch.loop().Owner).size();
      forEachExpr(Launch.loop(), [&](const Expr &) { Work += Paths; });
    }
  return Work;
}

/// The host's loops that have updates around them, and might be kernels.
std::vector<unsigned> Porter::loopsWithUpdates() const {
  std::set<unsigned> Found;
  auto Note = [&](const Stmt *At) {
    auto Entry = ProfileLoops.find(At);
    if (Entry == ProfileLoops.end())
      return;
    const LoopResult &Judged = Latest.Loops[Entry->second];
    if (Judged.Cost && !Judged.Verdict.Blocker &&
        !findExpr(*At, [](const Expr &E) { return E.Callee; }) &&
        none_of(Ctx->Kernels, [&](const auto &Launch) {
          return Launch.first->isWithin(*At) ||
                 is_contained(Launch.second->Callees, At->Owner);
        }))
      Found.insert(Entry->second);
  };
  for (const ResidentGroup &Group : Ctx->Residents)
    for (const ObjectStep &Step : Group.Steps)
      if (Step.Kind == DataOp::Fetch || Step.Kind == DataOp::Send)
        Note(Step.At);
  for (const DataRegion &Region :
       concat<const DataRegion>(Ctx->Regions, Ctx->CalleeUpdates))
    for (const Update &Copy : Region.Updates)
      Note(Copy.At);
  return {Found.begin(), Found.end()};
}

/// The model leaves a loop along an array's edge on the host, for a copy of
/// that edge. But an update in Fortran has no gaps, and may move nearly all of
/// the array. Adds such loops if that pays.
Error Porter::addCompanions(std::vector<unsigned> &Loops) {
  if (!isFortran() || !Options.Offload.empty() || Ctx->isUnified())
    return Error::success();
  if (Error E = price(Loops).takeError())
    return E;
  double Without = Ported.Written.Speedup;
  std::vector<unsigned> Candidates = loopsWithUpdates(), More = Loops;
  if (Candidates.empty() || Without >= NearShare * Ported.Ideal.Speedup)
    return Error::success();
  ModelOptions Exactly = Options;
  for (unsigned Loop : concat<unsigned>(Loops, Candidates))
    Exactly.Offload.push_back(Profile.Loops[Loop].Id);
  Expected<Result> Modeled = modelRun(Profile, Target, Exactly);
  if (!Modeled)
    return Modeled.takeError();
  Ctx->clearPlan();
  Placed.reset();
  copy_if(Candidates, std::back_inserter(More), [&](unsigned Loop) {
    return is_contained(Modeled->Regions, Loop) &&
           Modeled->Loops[Loop].Mapping.Kind == MappingKind::Flat &&
           !planKernel(*Modeled, Loop);
  });
  if (Error E = price(More).takeError())
    return E;
  if (Ported.Written.Speedup * (1 - MinGainShare) > Without)
    Loops = More;
  return Error::success();
}

/// Takes out the loops whose clauses copy so much more than the model's plan
/// that they do not pay.
Error Porter::dropLosses(std::vector<unsigned> &Loops) {
  if (!Options.Offload.empty())
    return Error::success();
  Expected<Result> Modeled = price(Loops);
  if (!Modeled)
    return Modeled.takeError();
  double Best = Ported.Written.Speedup;
  auto GainOf = [&](unsigned Loop) {
    const LoopResult &Priced = Modeled->Loops[Loop];
    return Priced.CoveredSeconds - Priced.Cost->seconds() +
           Priced.Cost->TransferTaxSeconds;
  };
  // No loop that gains more than all copies take can be a loss.
  double HostSeconds = Modeled->Program.HostSeconds;
  double CopySeconds = HostSeconds / Best - HostSeconds / Ported.Ideal.Speedup +
                       Modeled->Program.Regions.TransferTaxSeconds;
  std::vector<unsigned> Suspects, Losers;
  if (Best < NearShare * Ported.Ideal.Speedup || Best <= 1)
    copy_if(Loops, std::back_inserter(Suspects),
            [&](unsigned Loop) { return GainOf(Loop) < CopySeconds; });
  auto LossOf = [&](unsigned Loop) {
    return OwnCopies.lookup(Loop) - GainOf(Loop);
  };
  stable_sort(Suspects, descending(LossOf));
  copy_if(Suspects, std::back_inserter(Losers), [&](unsigned Loop) {
    return OwnCopies.lookup(Loop) > std::max(0.0, GainOf(Loop));
  });
  size_t NumTrials =
      std::max<size_t>(!Losers.empty(), MaxTrialWork / workOf(Loops));
  SmallVector<ArrayRef<unsigned>> Trials(Suspects.begin(), Suspects.end());
  // Where each cannot be tried by itself, the evident ones go together.
  if (Trials.size() > NumTrials && !Losers.empty())
    Trials.insert(Trials.begin(), Losers);
  for (ArrayRef<unsigned> Dropped : Trials) {
    const DenseSet<unsigned> IsDropped(from_range, Dropped);
    std::vector<unsigned> Fewer = Loops;
    erase_if(Fewer, [&](unsigned Loop) { return IsDropped.contains(Loop); });
    if (Fewer == Loops)
      continue;
    if (NumTrials-- == 0)
      break;
    if (Error E = price(Fewer).takeError())
      return E;
    if (Ported.Written.Speedup * (1 - MinGainShare) <= Best)
      continue;
    Best = Ported.Written.Speedup;
    for (unsigned Loop : Dropped)
      leaveAlone(*Modeled, Loop, {Refusal::CopiesCostMore});
    Loops = Fewer;
  }
  if (Best <= 1 + MinPatchGain)
    for (unsigned Loop : std::exchange(Loops, {}))
      leaveAlone(*Modeled, Loop,
                 {Best > 1 ? Refusal::LittleGain : Refusal::CopiesCostMore});
  return Error::success();
}

/// Adds to \p Compiling those of \p Candidates with which the patch still
/// compiles, by bisection, and says of the others why not.
Error Porter::keepCompiling(ArrayRef<unsigned> Candidates,
                            std::vector<unsigned> &Compiling,
                            std::map<unsigned, Refusal> &Faults) {
  if (Candidates.empty())
    return Error::success();
  std::vector<unsigned> Trial = Compiling;
  append_range(Trial, Candidates);
  placeData(Trial);
  Wishes.Progress("compiling " + Twine(Trial.size()) + " kernels");
  PortPlan Plan;
  Plan.Language = Ported.Plan.Language;
  std::optional<Refusal> Fault;
  if (Error E =
          Compiler->findFault(rewrite(*Ctx, Plan).texts()).moveInto(Fault))
    return E;
  if (!Fault)
    Compiling = Trial;
  else if (Candidates.size() == 1)
    Faults.emplace(Candidates[0], *Fault);
  if (!Fault || Candidates.size() == 1)
    return Error::success();
  size_t Half = Candidates.size() / 2;
  if (Error E = keepCompiling(Candidates.take_front(Half), Compiling, Faults))
    return E;
  return keepCompiling(Candidates.drop_front(Half), Compiling, Faults);
}

/// The loops of a plan that can be written, pays and compiles.
Expected<std::vector<unsigned>> Porter::chooseLoops() {
  Options.ForPatch = true;
  for (Result &Modeled = Latest;;) {
    if (Error E = modelRun(Profile, Target, Options).moveInto(Modeled))
      return E;
    if (planKernels(Modeled)) {
      std::vector<unsigned> Loops = Modeled.Regions, Compiling;
      size_t NumRefused = Ported.Plan.Refusals.size();
      if (Error E = addCompanions(Loops))
        return E;
      if (Error E = dropLosses(Loops))
        return E;
      std::map<unsigned, Refusal> Faults;
      if (Error E = keepCompiling(Loops, Compiling, Faults))
        return E;
      if (Faults.empty())
        return Loops;
      // The next plan has its own losses.
      Ported.Plan.Refusals.resize(NumRefused);
      for (const auto &[Loop, Fault] : Faults)
        if (Kernels[Loop].front().TeamThreads)
          unshare(sharedLoops(Modeled.Loops[Loop]));
        else
          refuse(Modeled, Loop, Fault);
    }
  }
}

static std::string describeKernel(const Kernel &Launch,
                                  const LoopResult &Loop) {
  constexpr size_t MaxListedLoops = 8;
  std::string Text = "in '" + Launch.loop().Owner->Name + "'";
  if (Launch.Grid.size() > 1)
    Text += ", " + utostr(Launch.Grid.size()) + " loops collapsed";
  if (Launch.TeamThreads) {
    SmallVector<std::string> Lines;
    for (const Kernel &Shared : Launch.Shared)
      Lines.push_back(utostr(Shared.loop().Line));
    Text += ", teams of " + utostr(Launch.TeamThreads) + " threads for " +
            (Lines.size() > MaxListedLoops
                 ? utostr(Lines.size()) + " loops"
                 : (Lines.size() > 1 ? "the loops at lines "
                                     : "the loop at line ") +
                       join(Lines, ", "));
  }
  if (!Launch.Reductions.empty() || !Launch.Atomics.empty())
    Text += Launch.Atomics.empty() ? ", a reduction" : ", atomic updates";
  if (!Launch.SliceBounds.empty())
    Text += ", work arrays for each iteration";
  for (const Stmt *Call : Launch.HostCalls)
    Text += ", without the call at line " + utostr(Call->Text.line());
  if (Launch.Queued)
    Text += ", queued";
  for (auto [A, B] : Launch.Apart)
    if (!A->Present)
      Text += ", on the host whenever '" + A->Base->text() + "' and '" +
              B->Base->text() + "' overlap in part";
  if (Loop.Verdict.Evidence == EvidenceKind::User)
    Text += ", parallel on your word";
  if (Launch.Evidence != EvidenceKind::Proved)
    Text += std::string(", parallel as ") + keyword(Launch.Evidence);
  else if (Loop.Verdict.Evidence == EvidenceKind::Marked)
    Text += ", parallel as marked";
  return Text;
}

/// Plans the port anew, and completes the result. \p Wanted is the plan of
/// `offload model`, which moves \p PlannedSeconds of the host's time.
Error Porter::writePatch(DataPlan::StrategyTy Strategy, const Result &Wanted,
                         const std::optional<MainLoop> &Main,
                         double PlannedSeconds) {
  Ctx->Strategy = Ported.Plan.Data.Strategy = Strategy;
  Shapes.clear();
  if (Ctx->isUnified())
    Options.Transfers = TransferMode::Unified;
  Expected<std::vector<unsigned>> Loops = chooseLoops();
  if (!Loops)
    return Loops.takeError();
  const std::vector<LoopResult> &Planned = Wanted.Loops;
  Expected<Result> Modeled = price(*Loops);
  if (!Modeled)
    return Modeled.takeError();
  assert(Lacking.empty() && "no choice of loops leaves one without its data");
  Edits Changes = rewrite(*Ctx, Ported.Plan);
  if (Loops->empty())
    return Error::success();
  if (Main) {
    Modeled->Options.Within = Profile.Loops[Main->Loop].Id;
    if (Error E = addMainLoop(*Modeled))
      return E;
  }
  Ported.WrittenMainSpeedup = Ported.Written.Speedup;
  Ported.WrittenMainRange = Ported.WrittenRange =
      rangeAsWritten(Modeled->Program, Ported.Written.Speedup);
  if (const std::optional<MainLoop> &Part = Modeled->Summary.Main) {
    Ported.MainLoop = Modeled->Loops[Part->Loop].Name.Text;
    Ported.WrittenMainSpeedup =
        priceAsWritten(*Ctx, ProfileLoops, *Modeled).Speedup;
    Ported.WrittenMainRange = rangeAsWritten(*Part, Ported.WrittenMainSpeedup);
  }
  for (unsigned Loop : *Loops)
    // Other loops of the profile may stand for the same statement.
    if (const Kernel &Launch = Kernels[Loop].front();
        Ctx->Kernels[&Launch.loop()] == &Launch)
      Ported.Kernels.emplace_back(Modeled->Loops[Loop].Name.Text,
                                  describeKernel(Launch, Modeled->Loops[Loop]));
  for (unsigned Loop : *Loops)
    if (MappingKind Better = Planned[Loop].Mapping.Kind;
        Better != MappingKind::Flat && !Kernels[Loop].front().TeamThreads)
      Ported.Notes.push_back(
          Planned[Loop].Name.Text + " is written and priced flat; 'offload " +
          "model --explain " + Planned[Loop].Name.Text + "' shows how to " +
          (Better == MappingKind::Teams ? "give it teams" : "split it"));
  if (PlannedSeconds > 0)
    Ported.PortedShare =
        std::min(1.0, Modeled->Program.AcceleratedSeconds / PlannedSeconds);
  Ported.Root =
      rootOf(to_vector_of<std::string>(make_first_range(Changes.texts())));
  for (const File &Source : Program.Files)
    if (!Source.Silenced.empty() && !isOpenACC())
      Ported.Notes.push_back(sys::path::filename(Source.Path).str() +
                             " does not compile with OpenMP, so the patch "
                             "makes its lines for that comments");
  if (Ported.Root != realPath("."))
    Ported.Notes.push_back("apply the patch in " + Ported.Root);
  if (Ctx->isUnified())
    Ported.MemoryNote =
        "unified. The patch has no data clauses, so it runs only where the GPU "
        "can use the host's memory: with HMM in Linux and its driver, or over "
        "a coherent link as on GH200, and on AMD's GPUs with HSA_XNACK=1.";
  else if (Options.Transfers != TransferMode::Footprint)
    Ported.Notes.push_back(
        std::string("--transfers ") + keyword(Options.Transfers) +
        " chose the loops; the patch copies sections, and is priced so");
  return Changes.patch(Ported.Root).moveInto(Ported.Patch);
}

Error Porter::run(const BuildOptions &Build) {
  Expected<Result> Modeled = modelRun(Profile, Target, Options);
  if (!Modeled)
    return Modeled.takeError();
  Ported.Device = Target.Name;
  Ported.HostSeconds = Modeled->Program.HostSeconds;
  Ported.Plan.Programming = Options.Programming;
  Ported.Plan.Data.Strategy = Wishes.Memory.value_or(DataPlan::Mapped);
  Ported.Root = realPath(".");
  Ported.Planned = predictionOf(*Modeled);
  if (Error E = addMainLoop(*Modeled))
    return E;
  const std::optional<MainLoop> Main = Modeled->Summary.Main;
  Ported.PlannedMainSpeedup = Main ? Main->speedup() : Ported.Planned.Speedup;
  double PlannedSeconds = Modeled->Program.AcceleratedSeconds;
  if (PlannedSeconds > 0)
    Ported.PortedShare = 0;
  if (Error E = keepCallsOnHost(*Modeled))
    return E;
  if (Error E = chooseLanguage(*Modeled))
    return E;
  const auto Overrides = cantFail(selectLoops(Profile, Options));
  for (auto [I, Loop] : enumerate(Modeled->Loops))
    if (Overrides[I].Offload && Loop.Verdict.Blocker &&
        Loop.Verdict.Blocker->Code != ReasonCode::Refused)
      leaveAlone(*Modeled, I,
                 {Refusal::RuledOut, {describe(*Loop.Verdict.Blocker)}});
  if (Modeled->Regions.empty())
    return Error::success();

  if (Error E = read(Build, *Modeled))
    return E;
  Ctx->Trust = Wishes.Trust;
  if (std::exchange(Options.Pinned, false))
    Ported.Notes.emplace_back("the patch allocates no pinned memory, so its "
                              "copies are priced from pageable memory");
  return chooseMemory(*Modeled, Main, PlannedSeconds);
}

Expected<PortResult> makePort(Run Profile, const Device &Target,
                              const ModelOptions &Options,
                              const BuildOptions &Build,
                              const PortOptions &Wishes) {
  assert(Options.Programming != ProgrammingModel::CUDA && "it has no patch");
  Wishes.Progress("modeling");
  relocateSources(Profile);
  if (Error E = checkAges(Profile))
    return E;
  separateLibraryCalls(Profile);
  PortResult Ported;
  if (Error E = Porter(Profile, Target, Options, Wishes, Ported).run(Build))
    return E;
  ModelOptions AsWritten = Options;
  AsWritten.Pinned = false;
  AsWritten.ForPatch = true;
  AsWritten.Transfers = Ported.Plan.Data.Strategy == DataPlan::Unified
                            ? TransferMode::Unified
                            : TransferMode::Footprint;
  if (Error E = addSavings(Ported, Profile, Target, AsWritten))
    return E;
  return Ported;
}

Expected<std::string> dumpProgram(Run Profile, const BuildOptions &Build,
                                  bool AsPointsTo) {
  relocateSources(Profile);
  ProgramIR Program;
  bool IsFortran = any_of(Profile.Units, [](const TranslationUnit &Unit) {
    return areFlangArguments(Unit.Arguments);
  });
  if (Error E = (IsFortran ? readFortran(Build, Profile, Program)
                           : readProgram(Build, Profile, Program))
                    .takeError())
    return E;
  std::string Text;
  raw_string_ostream OS(Text);
  if (AsPointsTo)
    PointsTo(Program).print(OS);
  else
    Program.print(OS);
  return Text;
}

} // namespace offload::port
