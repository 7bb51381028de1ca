//===- Port.cpp - The plan as a patch of directives -----------------------===//
//
//   Clang/ or Flang/ -> IR/ -> Analysis/ -> Planning/ -> PortPlan -> Rewrite/
//
// The model is told of each loop that cannot be ported, and plans again, until
// its plan is one that can be written.
//
//===----------------------------------------------------------------------===//

#include "Flang/Read.h"
#include "Planning/Gains.h"
#include "Planning/LibraryLoops.h"
#include "Planning/Price.h"
#include "Porter.h"
#include "Rewrite/Rewriter.h"
#include "System/Paths.h"
#include "System/Staleness.h"
#include "offload/Facts/FortranUnit.h"

#include "offload/Facts/FortranSymbols.h"
#include "offload/Facts/Wording.h"
#include "offload/Report/Wording.h"
#include "offload/Support/Quantities.h"
#include "offload/Support/Ranges.h"
#include "Clang/Read.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace offload::port {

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
