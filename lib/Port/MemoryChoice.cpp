//===- MemoryChoice.cpp - Data clauses, or unified memory -----------------===//

#include "Porter.h"
#include "offload/Support/Quantities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace offload::port {

/// Unified memory needs more of a system than data clauses do, so it is taken
/// only if it is `Faster` and moves `ClearlyMore` of the plan, or is
/// `ClearlyFaster` than clauses that copy the same data again and again.
static constexpr double ClearlyFaster = 1.5, Faster = 1.1, ClearlyMore = 0.05;

/// Whether its clauses copy more than all data once in each direction.
static bool copiesAgain(const PortResult &Mapped, const Result &Wanted) {
  return Mapped.Written.ToDeviceBytes + Mapped.Written.FromDeviceBytes >
         2 * Wanted.Program.DeviceBytes.value_or(0);
}

/// Whether a patch for unified memory is worth planning.
Expected<bool> Porter::mayUnifiedWin(const PortResult &Mapped,
                                     const std::optional<MainLoop> &Main) {
  if (isOpenACC() || Program.HasTargetRegions || Program.DeviceData.Source ||
      !Program.DeviceVariables.empty())
    return false;
  if (Target[DeviceParam::Unified] != 0 ||
      Mapped.PortedShare.value_or(0) < 1 - ClearlyMore)
    return true;
  ModelOptions Paged = Options;
  Paged.Transfers = TransferMode::Unified;
  Paged.ForPatch = true;
  if (Main)
    Paged.Within = Profile.Loops[Main->Loop].Id;
  Expected<Result> Best = modelRun(Profile, Target, Paged);
  if (!Best)
    return Best.takeError();
  if (Error E = Main ? addMainLoop(*Best) : Error::success())
    return E;
  const std::optional<MainLoop> &Part = Best->Summary.Main;
  return (Part ? Part->speedup() : predictionOf(*Best).Speedup) >=
         ClearlyFaster * Mapped.WrittenMainSpeedup;
}

/// Why \p Unified is the better patch; empty if it is not.
static std::string advantageOf(const PortResult &Unified,
                               const PortResult &Mapped, const Result &Wanted,
                               const Device &Target, bool LoopsAreNamed) {
  // Where their main loops are alike, the rest of the run decides.
  double InMain = Unified.WrittenMainSpeedup / Mapped.WrittenMainSpeedup;
  bool ByMain = InMain >= Faster || InMain <= 1 / Faster;
  auto SpeedupOf = [&](const PortResult &Patch) {
    return ByMain ? Patch.WrittenMainSpeedup : Patch.Written.Speedup;
  };
  double Gain = SpeedupOf(Unified) / SpeedupOf(Mapped),
         More =
             Unified.PortedShare.value_or(0) - Mapped.PortedShare.value_or(0);
  if (Unified.Kernels.empty())
    return "";
  bool Wins = More >= ClearlyMore
                  ? Gain >= Faster
                  : Gain >= ClearlyFaster &&
                        (Mapped.Kernels.empty() || copiesAgain(Mapped, Wanted));
  // Loops that the user names are ported at a loss too.
  if (Mapped.Kernels.empty() && (Wins || LoopsAreNamed))
    return "With --memory mapped the patch is empty.";
  if (Wins)
    return formatv("--memory mapped ports {0} loop{1}, for {2} against {3}.",
                   Mapped.Kernels.size(), Mapped.Kernels.size() > 1 ? "s" : "",
                   formatSpeedup(SpeedupOf(Mapped)),
                   formatSpeedup(SpeedupOf(Unified)));
  if (Target[DeviceParam::Unified] != 0 && More > -ClearlyMore)
    return "--memory mapped writes data clauses too, for other GPUs.";
  return "";
}

/// Writes the patch that the user asks for, or else the better one.
Error Porter::chooseMemory(const Result &Wanted,
                           const std::optional<MainLoop> &Main,
                           double PlannedSeconds) {
  const PortResult Unported = Ported;
  const ModelOptions Asked = Options;
  if (Error E =
          writePatch(Ported.Plan.Data.Strategy, Wanted, Main, PlannedSeconds);
      E || Wishes.Memory)
    return E;
  Options = Asked;
  Expected<bool> MayWin = mayUnifiedWin(Ported, Main);
  if (!MayWin || !*MayWin)
    return MayWin.takeError();
  PortResult Mapped = std::exchange(Ported, Unported);
  if (Error E = writePatch(DataPlan::Unified, Wanted, Main, PlannedSeconds))
    return E;
  if (std::string Cause =
          advantageOf(Ported, Mapped, Wanted, Target, !Options.Offload.empty());
      !Cause.empty())
    Ported.MemoryNote += " " + Cause;
  else
    Ported = std::move(Mapped);
  return Error::success();
}

} // namespace offload::port
