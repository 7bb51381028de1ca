//===- PortSummary.cpp - What became of each loop -------------------------===//

#include "offload/Port/Port.h"
#include "offload/Report/Terminal.h"
#include "offload/Support/Quantities.h"
#include "offload/Support/Ranges.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace offload::port {

/// So many fit a screen, with the other lines of the summary.
static constexpr size_t MaxPorted = 5, MaxLeftAlone = 3, MaxDataNotes = 2;

/// The first \p MaxShown of \p Loops, in the order of the source.
static void printLoops(StringRef Title, decltype(PortResult::Kernels) Loops,
                       size_t MaxShown, raw_ostream &OS) {
  // A line that counts one loop would not be much shorter than its own.
  size_t NumHidden = Loops.size() - std::min(Loops.size(), MaxShown);
  NumHidden -= NumHidden == 1;
  Loops.resize(Loops.size() - NumHidden);
  stable_sort(Loops, [](const auto &A, const auto &B) {
    return StringRef(A.first).compare_numeric(B.first) < 0;
  });
  if (!Loops.empty())
    OS << Title << '\n';
  for (const auto &[Name, Text] : Loops)
    printWrapped(OS, "  " + printable(Name) + " ", Text);
  if (NumHidden)
    OS << "  and " << NumHidden << " that matter less, which --details lists\n";
}

/// Each with what porting it would gain, the most valuable first.
static decltype(PortResult::Kernels)
describeRefusals(const PortResult &Ported) {
  // Flang may make several loops of one statement.
  std::vector<RefusedLoop> Refusals;
  std::map<std::pair<std::string, std::string>, double> SavedByLine;
  for (const RefusedLoop &Loop : Ported.Plan.Refusals) {
    auto [Entry, IsNew] =
        SavedByLine.try_emplace({Loop.Name, Loop.Cause.text()});
    Entry->second += Ported.SavedSeconds.lookup(Loop.LoopId);
    if (IsNew)
      Refusals.push_back(Loop);
  }
  auto SavedBy = [&](const RefusedLoop &Loop) {
    return SavedByLine[{Loop.Name, Loop.Cause.text()}];
  };
  stable_sort(Refusals, descending(SavedBy));
  double Seconds = Ported.HostSeconds / Ported.Written.Speedup;
  decltype(PortResult::Kernels) Lines;
  for (const RefusedLoop &Loop : Refusals) {
    std::string Text = Loop.Cause.text();
    if (double Saved = std::min(SavedBy(Loop), Seconds); Saved > 0)
      Text += formatv(" (would save {0}, {1} of the patched run)",
                      formatSeconds(Saved), formatShare(Saved, Seconds));
    else if (Ported.SavedSeconds.contains(Loop.LoopId))
      Text += " (saves nothing by itself)";
    Lines.emplace_back(Loop.Name, Text);
  }
  return Lines;
}

static std::string formatRange(const SpeedupRange &Range) {
  return "(" + formatSpeedup(Range.Low) + " to " + formatSpeedup(Range.High) +
         ")";
}

void printSummary(const PortResult &Ported, bool Full, raw_ostream &OS) {
  const decltype(PortResult::Kernels) LeftAlone = describeRefusals(Ported);
  if (!Ported.MemoryNote.empty())
    printWrapped(OS, "Memory: ", Ported.MemoryNote);
  printLoops("Ported:", Ported.Kernels, Full ? SIZE_MAX : MaxPorted, OS);
  printLoops("Left alone:", LeftAlone, Full ? SIZE_MAX : MaxLeftAlone, OS);
  ArrayRef<Refusal> DataNotes = Ported.Plan.Data.Refusals;
  size_t NumShown =
      Full || DataNotes.size() == MaxDataNotes + 1 ? SIZE_MAX : MaxDataNotes;
  for (const Refusal &Cause : DataNotes.take_front(NumShown))
    printWrapped(OS, "Note: ", Cause.text());
  if (DataNotes.size() > NumShown)
    OS << "Note: --details lists " << DataNotes.size() - NumShown
       << " more on the data\n";
  for (const std::string &Note : Ported.Notes)
    printWrapped(OS, "Note: ", Note);
  if (Ported.Kernels.empty()) {

    printWrapped(OS, "",
                 LeftAlone.empty()
                     ? "No loop pays on " + Ported.Device +
                           ", so the patch is empty; 'offload model' says why."
                     : "The patch is empty.");
    return;
  }
  OS << "Predicted on " << printable(Ported.Device)
     << ", for the profiled input, once the device has started:\n"
     << indent(30) << "speedup" << indent(20) << "to device  from device\n";
  auto Row = [&](StringRef Title, const Prediction &Price, StringRef Range) {
    OS << "  " << left_justify(Title, 27)
       << right_justify(formatSpeedup(Price.Speedup), 8) << ' '
       << left_justify(Range, 19)
       << right_justify(formatBytes(Price.ToDeviceBytes), 9)
       << right_justify(formatBytes(Price.FromDeviceBytes), 13) << '\n';
  };
  Row("the patch as written", Ported.Written, formatRange(Ported.WrittenRange));
  if (Ported.Plan.Data.Strategy == DataPlan::Mapped)
    Row("with the least copies", Ported.Ideal, "");
  if (!LeftAlone.empty())
    Row("the plan of 'offload model'", Ported.Planned, "");
  if (!Ported.MainLoop.empty())
    printWrapped(OS, "Main loop: ",
                 formatv("{0} {1} at {2}, where the plan has {3}",
                         formatSpeedup(Ported.WrittenMainSpeedup),
                         formatRange(Ported.WrittenMainRange), Ported.MainLoop,
                         formatSpeedup(Ported.PlannedMainSpeedup)));
}

void printJsonSummary(const PortResult &Ported, std::optional<bool> Verified,
                      raw_ostream &OS) {
  json::Array Ids, LeftAlone;
  for (const KernelPlan &Kernel : Ported.Plan.Kernels)
    if (!is_contained(Ids, json::Value(Kernel.LoopId)))
      Ids.emplace_back(Kernel.LoopId);
  auto SavedBy = [&](StringRef Id) -> json::Value {
    auto Entry = Ported.SavedSeconds.find(Id);
    return Entry == Ported.SavedSeconds.end() ? json::Value(nullptr)
                                              : Entry->second;
  };
  const auto [Low, High] = Ported.WrittenMainRange;
  for (const RefusedLoop &Loop : Ported.Plan.Refusals)
    LeftAlone.emplace_back(
        json::Object{{"id", Loop.LoopId},
                     {"code", Loop.Cause.keyword()},
                     {"saved_seconds", SavedBy(Loop.LoopId)},
                     {"text", printable(Loop.Cause.text())}});
  json::OStream(OS, /*IndentSize=*/2)
      .value(
          json::Object{{"memory", keyword(Ported.Plan.Data.Strategy)},
                       {"ported", std::move(Ids)},
                       {"left_alone", std::move(LeftAlone)},
                       {"ported_share", Ported.PortedShare},
                       {"speedup", Ported.WrittenMainSpeedup},
                       {"speedup_range", json::Array{Low, High}},
                       {"programming_model", keyword(Ported.Plan.Programming)},
                       {"plan_speedup", Ported.PlannedMainSpeedup},
                       {"verified", Verified}});
  OS << '\n';
}

} // namespace offload::port
