//===- LoopChoice.cpp - Keeps the kernels that pay and compile ------------===//

#include "Planning/Gains.h"
#include "Planning/Price.h"
#include "Porter.h"
#include "Rewrite/Rewriter.h"
#include "offload/Support/Quantities.h"
#include "offload/Support/Ranges.h"
#include "llvm/ADT/SetOperations.h"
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

} // namespace offload::port
