//===- Phrases.cpp - Words that several views share -----------------------===//

#include "Phrases.h"
#include "offload/Facts/Wording.h"
#include "offload/Model/Kernel/LibraryNests.h"
#include "offload/Model/Loops/StatementLevels.h"
#include "offload/Model/Routines/Calls.h"
#include "offload/Report/Wording.h"
#include "offload/Support/Quantities.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace offload {

const char *keyword(Accuracy Level) {
  static const char *const Words[] = {"low", "medium", "high"};
  return Words[to_underlying(Level)];
}

const char *keyword(ObjectKind Kind) {
  static const char *const Words[] = {"heap", "global", "stack", "pool",
                                      "unknown"};
  return Words[to_underlying(Kind)];
}

const char *keyword(CopyDirection Direction) {
  static const char *const Words[] = {"to-device", "from-device", "on-device",
                                      "between-devices", "fill"};
  return Words[to_underlying(Direction)];
}

const char *keyword(Plan::Place Place) {
  static const char *const Words[] = {"host", "region", "inside-region"};
  return Words[to_underlying(Place)];
}

const char *keyword(Schedule Launches) {
  return Launches == Schedule::Sync ? "sync" : "async";
}

const std::string &labelOf(const KernelResult &Kernel) {
  return Kernel.ShortName.empty() ? Kernel.Name : Kernel.ShortName;
}

std::optional<Bound> boundOf(const KernelResult &Kernel) {
  if (Kernel.Cost && *max_element(Kernel.Cost->BoundSeconds) > 0)
    return Kernel.Cost->boundBy();
  return std::nullopt;
}

std::string describe(const PortCheck &Check, const KernelReport &Report) {
  if (Check.Kernels.empty())
    return "no kernel was found for it; give --match " + Check.Name + "=KERNEL";
  auto Label = [&](size_t I) { return labelOf(Report.Kernels[I]); };
  std::string Text = "as " + join(map_range(Check.Kernels, Label), " and ");
  if (StringRef(Check.MatchedBy) == "launches")
    Text += ", which only its count of launches suggests";
  if (Check.MeasuredLaunches < Check.Predicted.Launches &&
      Check.Metric != "launches")
    Text += formatv(", from {0} of {1} launches", Check.MeasuredLaunches,
                    formatCount(Check.Predicted.Launches));
  return Check.Explanation.empty() ? Text
                                   : Text + ": " + describe(Check.Explanation);
}

std::string describeWithGain(const Hint &Advice) {
  return formatv("{0} ({1} {2})", describe(Advice.Finding),
                 Advice.InPlan ? "saves" : "up to",
                 formatSeconds(Advice.Seconds));
}

std::vector<TimeShare> splitRunningTime(const ProgramResult &Program) {
  std::vector<TimeShare> Shares = {
      {"host loops", Program.HostLoopSeconds},
      {"other host code", Program.HostSerialSeconds},
      {"MPI", Program.MessageSeconds},
      {"starting and ending MPI", Program.MpiStartSeconds},
      {"waiting for other ranks", Program.ModeledRankWaitSeconds},
      {"allocations on the device", Program.AllocationSeconds},
      {Program.HottestForeign.empty()
           ? "code not instrumented"
           : "library code such as '" + Program.HottestForeign + "'",
       Program.ForeignSeconds}};
  for (auto [I, Seconds] : enumerate(Program.Regions.BoundSeconds))
    Shares.push_back({nameBound(Bound(I)), Seconds, Bound(I)});
  return Shares;
}

std::string formatRange(const RunPart &Part) {
  return formatSpeedup(Part.speedupAt(Part.WorstSeconds)) + " to " +
         formatSpeedup(Part.speedupAt(Part.BestSeconds));
}

std::string formatKnown(std::optional<double> Amount,
                        std::string (*Format)(double)) {
  return Amount ? Format(*Amount) : "-";
}

std::string countOf(size_t Count, StringRef Noun) {
  return formatv("{0} {1}{2}", Count, Noun, Count == 1 ? "" : "s");
}

std::string listSome(ArrayRef<std::string> Names, size_t MaxNames) {
  std::string Text = join(Names.take_front(MaxNames), ", ");
  if (Names.size() > MaxNames)
    Text += formatv(" and {0} more", Names.size() - MaxNames);
  return Text;
}

std::string nameNode(const NodeComparison &Node) {
  std::string Name = Node.Cpu.Name.empty() ? "the host" : Node.Cpu.Name;
  if (Node.Nodes > 1)
    Name = formatv("{0} nodes like {1}", Node.Nodes, Name);
  return countOf(Node.Cores, "core") + " of " + Name;
}

const char *shortNameOf(std::optional<Bound> Limit) {
  if (!Limit)
    return "-";
  return Limit == Bound::Parallelism ? "threads" : keyword(*Limit);
}

std::string describeSizes(const Result &Modeled, unsigned Call) {
  const Routine &Called = *Modeled.Profile->Loops[Call].Called;
  const CallShape *Main = mainShapeOf(Modeled, Call);
  if (!Main)
    return "-";
  bool Transforms = Called.Does == Operation::Transform;
  SmallVector<std::string> Sizes;
  auto Add = [&](bool Has, double Size) {
    if (Has)
      Sizes.push_back(utostr(toCount(Size + 0.5)));
  };
  Add(Transforms ? Main->M > 1 : Called.positionOf("m").has_value(), Main->M);
  Add(!Transforms || Main->N > 1, Main->N);
  Add(Transforms || Called.positionOf("k") || Called.positionOf("nrhs"),
      Main->K);
  return (Main->Batch > 1 ? formatCount(Main->Batch) + " of " : "") +
         join(Sizes, "x");
}

std::string describeFate(const Result &Modeled, unsigned Call) {
  const LoopResult &Loop = Modeled.Loops[Call];
  if (Loop.WhyNot)
    return "stays on the host: it " + describe(*Loop.WhyNot);
  return formatv("call {0}; bound by {1}",
                 describe(replacementOf(Modeled, Call)),
                 nameBound(Loop.Cost->boundBy()));
}

std::string describeVerdict(const Result &Modeled, unsigned Loop) {
  const RunLoop &Source = Modeled.Profile->Loops[Loop];
  if (Source.Called)
    return formatv("calls '{0}'{1}", Source.Called->Name,
                   mainShapeOf(Modeled, Loop)
                       ? ", with most of its work at size " +
                             describeSizes(Modeled, Loop)
                       : "");
  if (Source.IsBlockCopy)
    return "is a block copy or fill, which a port writes as a parallel loop";
  const Dependence &Deps = worstLevel(Modeled, Loop).Facts.Deps;
  const LoopVerdict &Verdict = Modeled.Loops[Loop].Verdict;
  std::string Text = describe(Deps, anchorOf(Source));
  if (Verdict.assumed() || Verdict.Kind != Deps.Kind ||
      Verdict.Evidence != Deps.Evidence)
    Text += formatv("; modeled as {0} ({1})", keyword(Verdict.ModeledAs),
                    keyword(Verdict.Evidence));
  return Text;
}

std::vector<Mark> marksOf(const Result &Modeled, unsigned Loop) {
  const RunLoop &Source = Modeled.Profile->Loops[Loop];
  std::vector<Mark> Marks;
  const Dependence &Deps = worstLevel(Modeled, Loop).Facts.Deps;
  Location Anchor = anchorOf(Source);
  for (const CarriedDependence &Carried : Deps.Carried) {
    std::string Text = describe(Carried, Anchor);
    Marks.push_back({"dependence", Carried.Source, Text});
    if (Carried.Sink.Line != Carried.Source.Line ||
        Carried.Sink.File != Carried.Source.File)
      Marks.push_back({"dependence", Carried.Sink, Text});
  }
  if (Modeled.Loops[Loop].Verdict.assumed())
    for (const Doubt &Open : Deps.Doubts)
      Marks.push_back({"doubt", Open.Where, describe(Open, Anchor)});
  for (const Reduction &Reduced : Deps.Reductions)
    Marks.push_back(
        {"reduction", Reduced.Where,
         formatv("{0} into {1}'{2}'", keyword(Reduced.Op),
                 Reduced.OnElements ? "elements of " : "", Reduced.Variable)});
  for (const Obstacle &Call : Source.Facts.Obstacles)
    Marks.push_back({"obstacle", Call.Where, describe(Call, Anchor)});
  return Marks;
}

/// "the loops at a.c:3 and a.c:7"
static std::string listLoops(const Result &Modeled, ArrayRef<unsigned> Loops,
                             StringRef Noun) {
  constexpr size_t MaxNames = 4;
  SmallSetVector<StringRef, 4> Distinct;
  for (unsigned Loop : Loops)
    Distinct.insert(Modeled.Loops[Loop].Name.Text);
  auto Names = to_vector_of<std::string>(Distinct);
  if (Names.size() == 1)
    return formatv("the {0} at {1}", Noun, Names[0]);
  return formatv("the {0}s at {1}", Noun,
                 Names.size() > MaxNames
                     ? listSome(Names, MaxNames - 1)
                     : join(drop_end(Names), ", ") + " and " + Names.back());
}

std::string describeMapping(const Result &Modeled, unsigned Loop) {
  const LoopMapping &Mapping = Modeled.Loops[Loop].Mapping;
  std::string Grid = listLoops(Modeled, Modeled.Loops[Loop].GridLoops, "loop");
  if (Mapping.Kind == MappingKind::Flat)
    return "a thread for each iteration of " + Grid;
  SmallVector<unsigned> Inner;
  for (ArrayRef<unsigned> Nest : Mapping.InnerNests)
    Inner.push_back(Nest.front());
  if (Mapping.Kind == MappingKind::Split)
    return formatv("a kernel for each of {0}, collapsed with a copy of {1}",
                   listLoops(Modeled, Inner, "nest"), Grid);
  return formatv(
      "a team for each iteration of {0}, whose {1} threads share {2}", Grid,
      Mapping.TeamThreads, listLoops(Modeled, Inner, "loop"));
}

std::string describeTuning(const Result &Modeled, unsigned Loop) {
  const Estimate &Cost = *Modeled.Loops[Loop].Cost;
  assert(Cost.Tuned != Tuning::None && "nothing would help");
  std::string Text = describe(Cost.Tuned);
  if (unsigned Nest = libraryNestOf(Modeled, Loop).value_or(Loop); Nest != Loop)
    Text += " in place of the nest at " + Modeled.Loops[Nest].Name.Text;
  return Text;
}

} // namespace offload
