//===- DryRuns.cpp - From a run's checks to its loops' verdicts -----------===//

#include "DryRuns.h"
#include "offload/Facts/LibraryFunctions.h"
#include "offload/Facts/ModuleFacts.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"
#include <cmath>

using namespace llvm;

namespace offload {

using format::DiagnosticKind;

// These three keep one element for each variable.
static void addCarried(std::vector<CarriedDependence> &List,
                       const CarriedDependence &New) {
  auto Precedes = [](const CarriedDependence &A, const CarriedDependence &B) {
    return std::pair(A.Kind, A.Distance.value_or(UINT64_MAX)) <
           std::pair(B.Kind, B.Distance.value_or(UINT64_MAX));
  };
  auto Match = find_if(List, [&](const CarriedDependence &Old) {
    return Old.Variable == New.Variable;
  });
  if (Match != List.end() && !Precedes(New, *Match))
    return;
  if (Match != List.end())
    List.erase(Match);
  List.insert(upper_bound(List, New, Precedes), New);
}

static void addReduction(std::vector<Reduction> &List, const Reduction &New) {
  auto Match = find_if(
      List, [&](const Reduction &Old) { return Old.Variable == New.Variable; });
  if (Match == List.end())
    List.push_back(New);
  else
    Match->OnElements |= New.OnElements;
}

static void addName(std::vector<std::string> &List, const std::string &New) {
  if (!New.empty() && !is_contained(List, New))
    List.push_back(New);
}

void DryRunResult::add(const DryRunResult &Other) {
  WholeEntries += Other.WholeEntries;
  PartEntries += Other.PartEntries;
  ShortEntries += Other.ShortEntries;
  Iterations += Other.Iterations;
  OverlappingEntries += Other.OverlappingEntries;
  Tried |= Other.Tried;
  Complete |= Other.Complete;
  OfEntries += Other.OfEntries;
  OfIterations += Other.OfIterations;
  for (const CarriedDependence &Dep : Other.Carried)
    addCarried(Carried, Dep);
  for (const Reduction &Red : Other.Reductions)
    addReduction(Reductions, Red);
  for (const std::string &Name : Other.Private)
    addName(Private, Name);
  if (Other.Stop > Stop)
    std::tie(Stop, StoppedBy, StoppedAt) =
        std::tie(Other.Stop, Other.StoppedBy, Other.StoppedAt);
}

std::optional<DryRunResult> readDryRun(const format::DryRunRecord &Record) {
  if (Record.Stop > to_underlying(rt::StopCause::Guessed))
    return std::nullopt;
  DryRunResult Result;
  Result.WholeEntries = Record.WholeEntries;
  Result.PartEntries = Record.PartEntries;
  Result.ShortEntries = Record.ShortEntries;
  Result.Iterations = Record.Iterations;
  Result.OverlappingEntries = Record.OverlappingEntries;
  Result.Tried = true;
  Result.Stop = static_cast<rt::StopCause>(Record.Stop);
  return Result;
}

/// The name in the source.
static std::string functionName(StringRef Symbol) {
  if (Symbol.consume_front("llvm."))
    return Symbol.split('.').first.str();
  return sourceName(withoutRedirection(Symbol));
}

bool addDiagnostic(const format::DiagnosticRecord &Record, StringRef Text,
                   DryRunResult &DryRun) {
  SmallVector<StringRef, 4> Parts;
  Text.split(Parts, '\0');
  if (Parts.size() != 4 || Record.Finding > DiagnosticKind::Stop ||
      Record.Op > to_underlying(ReductionOp::Xor))
    return false;
  std::string Name = Parts[0].str();
  Location Source{Parts[1].str(), Record.SourceLine, Record.SourceColumn};
  Location Sink{Parts[2].str(), Record.SinkLine, Record.SinkColumn};
  std::optional<uint64_t> Distance;
  if (Record.Distance != format::UnknownDistance)
    Distance = Record.Distance;
  if (Record.Finding == DiagnosticKind::Stop) {
    DryRun.StoppedBy = functionName(Name);
    DryRun.StoppedAt = Sink;
  } else if (Record.Finding == DiagnosticKind::Private) {
    addName(DryRun.Private, Name.empty() ? "memory" : Name);
  } else if (Record.Finding == DiagnosticKind::LibraryState) {
    addCarried(DryRun.Carried, {functionName(Name), Hazard::ReadAfterWrite,
                                Source, Sink, Distance, /*InLibrary=*/true});
  } else if (Record.Finding < DiagnosticKind::LibraryState) {
    addCarried(DryRun.Carried, {Name, static_cast<Hazard>(Record.Finding),
                                Source, Sink, Distance, /*InLibrary=*/false});
  } else {
    addReduction(DryRun.Reductions,
                 {Name, static_cast<ReductionOp>(Record.Op), Sink,
                  Record.Finding == DiagnosticKind::ElementReduction});
  }
  return true;
}

namespace {

struct Trips {
  uint64_t Entries = 0, Iterations = 0;
};

/// Names memory that only library code or the optimizer's code accesses, after
/// what the compiler doubted.
std::string likelyName(const Dependence &Deps) {
  for (DoubtKind Cause :
       {DoubtKind::Condition, DoubtKind::Subscript, DoubtKind::Overlap})
    for (const Doubt &Doubt : Deps.Doubts)
      if (Doubt.Kind == Cause && !Doubt.Subject.empty())
        return Doubt.Subject;
  return "memory";
}

void concludeCarried(RunLoop &Loop, std::vector<CarriedDependence> Observed,
                     EvidenceKind Basis) {
  Dependence &Deps = Loop.Facts.Deps;
  Deps.Carried.clear();
  for (CarriedDependence &Dep : Observed) {
    if (Dep.Variable.empty())
      Dep.Variable = likelyName(Deps);
    // Library code that was not inlined has no line of the user's.
    for (Location *End : {&Dep.Source, &Dep.Sink})
      if (!End->Line)
        *End = Loop.Where;
    addCarried(Deps.Carried, Dep);
  }
  Deps.Kind = DependenceKind::Carried;
  Deps.Evidence = Basis;
}

/// How well the run showed the iterations to be independent, if it did.
std::optional<EvidenceKind> evidenceOfIndependence(const RunLoop &Loop,
                                                   Trips Total) {
  const Dependence &Deps = Loop.Facts.Deps;
  const DryRunResult &Dry = Loop.DryRuns;
  if (Dry.blind() || (Loop.Overlaps.Overlapping && !Dry.OverlappingEntries) ||
      hasDoubt(Deps, DoubtKind::EarlyExit))
    return std::nullopt;
  if (Dry.WholeEntries || Loop.Overlaps.Independent ||
      (Dry.ShortEntries && Total.Iterations <= Total.Entries))
    return Dry.Complete ? EvidenceKind::Observed : EvidenceKind::Sampled;
  // The branch that carries a value may be taken in the unchecked iterations.
  if (Dry.PartEntries && Deps.Kind != DependenceKind::Carried)
    return EvidenceKind::Sampled;
  return std::nullopt;
}

void applyVerdict(RunLoop &Loop, Trips Total) {
  Dependence &Deps = Loop.Facts.Deps;
  const DryRunResult &Dry = Loop.DryRuns;
  if (Deps.Evidence == EvidenceKind::Proved)
    return;
  if (!Dry.Carried.empty())
    return concludeCarried(Loop, Dry.Carried,
                           Dry.WholeEntries || Loop.Overlaps.Carried
                               ? EvidenceKind::Observed
                               : EvidenceKind::Sampled);
  // A dry run overrules an overlap check, which ignores branches.
  if (Loop.Overlaps.Carried &&
      Dry.OverlappingEntries < Loop.Overlaps.Overlapping)
    return concludeCarried(Loop, {*Loop.Overlaps.Carried},
                           EvidenceKind::Observed);
  std::optional<EvidenceKind> Basis = evidenceOfIndependence(Loop, Total);
  if (!Basis)
    return;
  Deps.Carried.clear();
  const std::vector<Reduction> Static = Deps.Reductions;
  for (Reduction Candidate : Dry.Reductions) {
    // A callee has its own name for what the analysis has found already.
    if (any_of(Static, [&](const Reduction &Proved) {
          if (is_contained(Proved.Companions, Candidate.Variable))
            return true;
          return Proved.Op == Candidate.Op &&
                 Proved.Variable != Candidate.Variable &&
                 (Candidate.Variable.empty() ||
                  (Proved.Where.Line == Candidate.Where.Line &&
                   none_of(Static, [&](auto &Other) {
                     return Other.Variable == Candidate.Variable;
                   })));
        }))
      continue;
    if (Candidate.Variable.empty())
      Candidate.Variable = likelyName(Deps);
    addReduction(Deps.Reductions, Candidate);
  }
  for (const std::string &Name : Dry.Private)
    addName(Deps.Private, Name);
  Deps.Kind = Deps.Reductions.empty() ? DependenceKind::Parallel
                                      : DependenceKind::Reduction;
  // A write of the bound would have been a dependence.
  Loop.Facts.Countable |= hasDoubt(Deps, DoubtKind::Bound);
  Deps.Evidence = std::min(Deps.Evidence, *Basis);
}

std::vector<Trips> tripsOfLoops(const Run &Profile) {
  std::vector<Trips> Totals(Profile.Loops.size());
  for (const Context &Node : Profile.Contexts)
    if (Node.isLoop()) {
      Totals[Node.Index].Entries += Node.Entries;
      Totals[Node.Index].Iterations += Node.Iterations;
    }
  return Totals;
}

} // namespace

/// A store that runs more often in an entry than its array has elements must
/// write one twice. A partial dry run that saw no such element missed that.
static void noteRepeatedStores(Run &Result) {
  for (const DataAccess &Store : Result.Accesses) {
    const Context &Node = Result.Contexts[Store.Context];
    if (!Store.Writes || Store.Kind != AccessKind::Plain || !Node.isLoop() ||
        !Node.Entries || Store.Executions > Node.Iterations)
      continue;
    RunLoop &Loop = Result.Loops[Node.Index];
    const DryRunResult &Dry = Loop.DryRuns;
    const Dependence &Deps = Loop.Facts.Deps;
    if (Deps.Kind != DependenceKind::Unknown || Dry.WholeEntries ||
        !Dry.PartEntries || !Dry.Private.empty() || !Dry.Reductions.empty() ||
        !Deps.Reductions.empty() || is_contained(Deps.Private, Store.Array))
      continue;
    double Capacity = 0;
    for (const AccessTarget &Target : Store.Targets) {
      const DataObject &Array = Result.Objects[Target.Object];
      Capacity += Array.Lives > Node.Entries ? HUGE_VAL : double(Array.Bytes);
    }
    // The size of unknown memory is an estimate.
    if (Store.Executions / Node.Entries * Store.Bytes > 2 * Capacity) {
      Loop.Overlaps.Overlapping += Node.Entries;
      Loop.Overlaps.Written = Loop.Overlaps.Other = Store.Array;
    }
  }
}

void computeCoverage(Run &Result) {
  noteRepeatedStores(Result);
  for (auto [Loop, Total] : zip_equal(Result.Loops, tripsOfLoops(Result))) {
    DryRunResult &Dry = Loop.DryRuns;
    // No guard sees an entry that the optimizer knows to be empty.
    Dry.Complete =
        Total.Entries &&
        (Dry.WholeEntries + Dry.ShortEntries >= Total.Entries ||
         (!Dry.PartEntries && Dry.Iterations &&
          Dry.Iterations >= Total.Iterations) ||
         Loop.Overlaps.Independent + Dry.OverlappingEntries >= Total.Entries);
    if (Dry.Tried) {
      Dry.OfEntries = Total.Entries;
      Dry.OfIterations = Total.Iterations;
    }
  }
}

/// The loop of `std::max_element` reads through the iterator that it found so
/// far, but the standard requires an order in which any pair can be compared.
static bool settleExtremum(RunLoop &Loop, StringRef Function) {
  bool IsMax = Function == "std::__max_element";
  if (!Loop.InSystemHeader || (!IsMax && Function != "std::__min_element") ||
      Loop.Facts.FollowsLinks)
    return false;
  Loop.Facts.Deps = {
      DependenceKind::Reduction, EvidenceKind::Proved, {}, {}, {}, {}};
  Loop.Facts.Deps.Reductions = {
      {"__result", IsMax ? ReductionOp::Max : ReductionOp::Min, Loop.Where}};
  return true;
}

void applyVerdicts(Run &Result) {
  for (auto [Loop, Total] : zip_equal(Result.Loops, tripsOfLoops(Result)))
    if (!settleExtremum(Loop, Result.Functions[Loop.Function].Name))
      applyVerdict(Loop, Total);
}

void borrowDryRuns(Run &Result, const Run &Checked) {
  StringMap<const RunLoop *> ById;
  for (auto [Loop, Total] : zip_equal(Checked.Loops, tripsOfLoops(Checked)))
    if (Total.Iterations)
      ById[Loop.Id] = &Loop;
  for (RunLoop &Loop : Result.Loops) {
    const RunLoop *Other = ById.lookup(Loop.Id);
    if (!Other || Other->Path != Loop.Path)
      continue;
    // An overlap in any run counts, and only that run's dry runs can clear it.
    DryRunResult Dry = Other->DryRuns;
    if (Loop.Overlaps.Overlapping > Loop.DryRuns.OverlappingEntries) {
      Dry.OverlappingEntries = 0;
    } else if (Other->Overlaps.Overlapping ||
               !(Loop.Overlaps.Independent || Loop.Overlaps.Overlapping)) {
      Loop.Overlaps = Other->Overlaps;
      Loop.DryRuns.OverlappingEntries = 0;
    }
    Loop.DryRuns.add(Dry);
    Loop.DryRuns.RanAtHighLevel = true;
  }
  if (!Result.VerdictsFrom.empty())
    return;
  Result.VerdictsFrom = Checked.Name;
  Result.Warnings.push_back(
      "times and traffic are from the run '" + Result.Name +
      "', and verdicts on dependences from the run '" + Checked.Name +
      "' of the same build at the high level; they hold as far as its input is "
      "like this one");
}

} // namespace offload
