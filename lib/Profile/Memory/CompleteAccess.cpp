//===- CompleteAccess.cpp - From the samples of an access to all of it ----===//
//
// The counts of loops are exact, and what the probes saw is a sample.
//
//===----------------------------------------------------------------------===//

#include "../Parallel/ParallelCalls.h"
#include "MemoryBuilder.h"
#include "offload/Profile/ContextTree.h"
#include <cmath>
#include <functional>

using namespace llvm;

namespace offload {
namespace {

/// After this many sleeps, which end at random moments, a probe has come near
/// both ends of a repeated sweep.
constexpr uint64_t EnoughBursts = 8;
/// An access has a stride in its caller's loop if this share of its moves are
/// equal.
constexpr double MinSteadyShare = 0.6;

/// By a loop's context: whether every access that moves in the loop starts from
/// the same address in each entry.
using Repeats = DenseMap<unsigned, bool>;

Repeats findRepeats(ArrayRef<ProbedAccess> Probed) {
  auto IsInvariant = [](const AccessLevel &Level) {
    return Level.Step.Kind == Stride::Form::Constant && !Level.Step.Bytes;
  };
  Repeats Restarts;
  for (const ProbedAccess &Sample : Probed) {
    ArrayRef<AccessLevel> Levels = Sample.Access.Levels;
    for (auto [Index, Level] : enumerate(Levels))
      if (!IsInvariant(Level))
        Restarts.try_emplace(Level.Loop, true).first->second &=
            Index + 1 < Levels.size() ? IsInvariant(Levels[Index + 1])
                                      : Sample.Moves && !Sample.Move &&
                                            Sample.SteadyMoves == Sample.Moves;
  }
  return Restarts;
}

/// A probe may take the last chunk to be as long as the others.
constexpr double Slack = 0.01;

/// If threads share a loop around \p Sample, its probe saw one chunk in each
/// entry. Extends the access to the whole loop.
/// \p Reach is that of its levels, which are complete.
void joinChunks(ProbedAccess &Sample, double &Reach, Run &Result) {
  DataAccess &Access = Sample.Access;
  auto Chunked = find_if(Access.Levels, [&](const AccessLevel &Level) {
    return isChunked(loopAt(Result, Level.Loop));
  });
  if (Chunked == Access.Levels.end())
    return;
  const AccessTarget &First = Access.Targets[0];
  if (Chunked->Step.Kind == Stride::Form::Irregular) {
    Reach = std::max(Reach, double(First.End - First.Begin));
    for (AccessLevel &Level : make_range(Chunked, Access.Levels.end()))
      Level.ReachBytes = std::max(Level.ReachBytes, Reach);
  }

  bool WithinReach = all_of(Access.Targets, [&](const AccessTarget &Target) {
    return double(Target.End - Target.Begin) <= Reach * (1 + Slack);
  });
  if (!WithinReach) {
    // The move from one chunk to the next is not the stride of an outer loop.
    if (Sample.ProbedEntries >
        Result.Contexts[Sample.Nest].Entries * Result.Threads)
      Sample.SteadyMoves = 0;
    return;
  }
  // The probe may have slept through the later chunks, or seen only where each
  // begins.
  bool UnknownTrips = Sample.UnknownTrips[Chunked - Access.Levels.begin()];
  for (AccessTarget &Target : Access.Targets) {
    if (!Sample.Sleeps && !UnknownTrips)
      break;
    uint64_t &Bytes = Result.Objects[Target.Object].Bytes;
    if (UnknownTrips &&
        Result.Objects[Target.Object].Kind == ObjectKind::Unknown)
      Bytes = std::max(Bytes, Target.Begin + toCount(Reach));
    if (Chunked->Step.Bytes < 0)
      Target.Begin = Target.End - std::min(Target.End, toCount(Reach));
    else
      Target.End = std::min(Bytes, Target.Begin + toCount(Reach));
  }
  if (Chunked->Step.Kind == Stride::Form::Irregular)
    return;
  Sample.Move = 0;
  Sample.Moves = Sample.SteadyMoves = 1;
  double Offset = double(First.Begin);
  for (const AccessLevel &Level : Access.Levels)
    Offset -=
        double(std::min<int64_t>(Level.Step.Bytes, 0)) * (Level.Trips - 1);
  Access.Offset = std::min(toCount(Offset), First.End - 1);
}

class AccessCompleter {
public:
  AccessCompleter(ProbedAccess &Sample, const Repeats &Repeated, Run &Result)
      : Sample(Sample), Access(Sample.Access), Repeated(Repeated),
        Result(Result),
        Passes(Sample.Nest ? double(Result.Contexts[Sample.Nest].Entries)
                           : Access.Executions) {}

  void run() {
    Access.Bytes = std::max(1.0, double(Sample.SummedLength) /
                                     double(Sample.ProbedEntries));
    for (AccessTarget &Target : Access.Targets)
      Target.Share /= Access.Executions;
    const Context &Node = Result.Contexts[Access.Context];
    if (!Access.Where.Line && Node.isLoop())
      Access.Where = Result.Loops[Node.Index].Where;
    else if (!Access.Where.Line && Access.Kind == AccessKind::Block)
      Access.Where = Node.CalledAt;
    Access.Slept = Sample.Sleeps != 0;
    for (auto [Caller, Times] : Sample.CallsFrom)
      if (double Bodies = bodyCount(Result.Contexts[Caller]); Times < Bodies)
        Access.RareCalls.push_back({Caller, Times / Bodies});
    if (Sample.Estimated)
      roundToIterations();
    assert(!Access.Targets.empty() &&
           Sample.UnknownTrips.size() == Access.Levels.size() &&
           "a probe describes each access in full");
    Reach = Access.Bytes;
    for (auto [Count, PitchBytes] : Access.Repeats)
      Reach += (Count - 1) * PitchBytes;
    for (auto [Index, Level] : enumerate(Access.Levels))
      completeLevel(Level, Sample.UnknownTrips[Index]);
    if (Access.Opaque)
      return;
    joinChunks(Sample, Reach, Result);
    if (Sample.Sleeps && (Sample.Move || !isSteady()))
      extrapolateSleeps();
    addOuterLevels();
  }

private:
  bool isSteady() const {
    return double(Sample.SteadyMoves) >= MinSteadyShare * double(Sample.Moves);
  }

  /// Moves one end of \p Target by \p Bytes, downwards if they are negative.
  void extend(AccessTarget &Target, double Bytes) const {
    constexpr double Farthest = 0x1p46;
    DataObject &Object = Result.Objects[Target.Object];
    auto Amount = toCount(std::min(std::round(std::abs(Bytes)), Farthest));
    if (Bytes < 0)
      Target.Begin -= std::min(Target.Begin, Amount);
    else
      Target.End = std::min(Target.End + Amount, Object.Bytes);
  }

  void completeLevel(AccessLevel &Level, bool UnknownTrips) {
    Level.Trips = meanTrips(Result.Contexts[Level.Loop]);
    if (Level.Step.Kind == Stride::Form::Irregular) {
      // The runtime takes separate rows to lie far apart.
      uint64_t Widest = 0;
      for (const AccessTarget &Target : Access.Targets)
        Widest = std::max(Widest, Target.End - Target.Begin);
      Level.ReachBytes = std::min(Level.ReachBytes, double(Widest));
      // Its probe saw the first iteration alone.
      if (UnknownTrips || Level.ReachBytes < Reach)
        Level.ReachBytes = UnknownTrips ? 0 : Reach;
      Access.Opaque |= UnknownTrips && Level.Trips > 1;
      Reach = std::max(Reach, Level.ReachBytes);
      return;
    }
    double Moved = double(Level.Step.Bytes) * (Level.Trips - 1);
    Reach = Level.ReachBytes = Reach + std::abs(Moved);
    if (!UnknownTrips || isChunked(loopAt(Result, Level.Loop)))
      return;
    for (AccessTarget &Target : Access.Targets) {
      if (DataObject &Object = Result.Objects[Target.Object];
          Object.Kind == ObjectKind::Unknown && Moved > 0)
        Object.Bytes = std::max(Object.Bytes, Target.End + toCount(Moved));
      extend(Target, Moved);
    }
  }

  /// The loop whose iterations the entries of its probe follow, or 0.
  unsigned loopAround() const {
    unsigned Ancestor = Sample.Enclosing;
    // Skip a routine's call, and a loop that the optimizer turned into this
    // memcpy or memset.
    while (Ancestor &&
           (!Result.Contexts[Ancestor].isLoop() ||
            Result.routineOf(Result.Contexts[Ancestor]) ||
            (Access.Kind == AccessKind::Block && Ancestor == Access.Context &&
             Passes <= double(Result.Contexts[Ancestor].Entries))))
      Ancestor = Result.Contexts[Ancestor].Parent;
    return Ancestor;
  }

  /// An access whose executions are estimated mostly runs a whole number of
  /// times in each iteration.
  void roundToIterations() {
    constexpr double Tolerance = 0.1;
    auto Iterations = double(Result.Contexts[loopAround()].Iterations);
    double Rounded =
        std::round(Passes / std::max(Iterations, 1.0)) * Iterations;
    if (std::abs(Rounded - Passes) <= Tolerance * Passes)
      Access.Executions = Passes = Rounded;
  }

  void extrapolateSleeps() {
    unsigned Loop = loopAround();
    for (AccessTarget &Target : Access.Targets) {
      auto Bytes = double(Target.End - Target.Begin);
      auto Sweep = [&](double Steps) {
        return std::abs(double(Sample.Move)) * (Steps - 1) + Reach;
      };
      double Swept = Sweep(Passes * Target.Share);
      // If it slept through the loop's later entries, it is taken to start over
      // with the loop's own accesses.
      if (double OneEntry = Sweep(meanTrips(Result.Contexts[Loop]));
          Loop &&
          (Sample.Rewinds || (Repeated.lookup(Loop) && OneEntry >= Bytes)))
        Swept = std::min(Swept, OneEntry);
      if (isSteady() && Swept >= Bytes) {
        extend(Target, std::copysign(Swept - Bytes, double(Sample.Move)));
        continue;
      }
      // It stays where it is in each of its objects, as in a swap.
      if ((Bytes <= Reach && Access.Targets.size() > 1) ||
          (isSteady() && !Sample.Rewinds))
        continue;
      double Missed = Sample.Sleeps >= EnoughBursts
                          ? Bytes / double(Sample.Sleeps)
                          : HUGE_VAL;
      extend(Target, Missed);
      extend(Target, -Missed);
    }
  }

  void addOuterLevels() {
    unsigned Loop = loopAround();
    if (!Loop || !Sample.Moves || Access.Targets.size() != 1)
      return;
    const Context &Around = Result.Contexts[Loop];
    auto Bytes = double(Access.Targets[0].End - Access.Targets[0].Begin);
    AccessLevel Level{Loop, meanTrips(Around), Stride(), Bytes};
    if (isSteady() && (!Sample.Move || Passes <= double(Around.Iterations))) {
      Level.Step = {Stride::Form::Constant, Sample.Move};
      Level.ReachBytes = std::min(Bytes, Reach + std::abs(double(Sample.Move)) *
                                                     (Level.Trips - 1));
    }
    Access.Levels.push_back(Level);
    if (Level.Step.Kind == Stride::Form::Irregular &&
        !Sample.Entries.Iterations.empty())
      Access.Windows.push_back({Loop, std::move(Sample.Entries.Iterations)});
    // If one entry of that loop covers all, it has stride 0 in the outer loops.
    if (Level.Step.Kind != Stride::Form::Constant || Level.ReachBytes < Bytes)
      return;
    Stride Still = {Stride::Form::Constant, 0};
    for (unsigned Outer : loopsAround(Result, Around.Parent))
      Access.Levels.push_back(
          {Outer, meanTrips(Result.Contexts[Outer]), Still, Bytes});
  }

  ProbedAccess &Sample;
  DataAccess &Access;
  const Repeats &Repeated;
  Run &Result;
  /// How often control reached its probe.
  double Passes;
  /// The bytes that the levels completed so far span.
  double Reach = 0;
};

/// A call whose length varies, as when an array grows, always touches the first
/// `MinLength` bytes. Those become an access of their own.
std::optional<DataAccess> splitOffStart(ProbedAccess &Sample) {
  DataAccess &Rest = Sample.Access;
  auto MinBytes = double(Sample.MinLength);
  auto IsLonger = [&](const AccessTarget &Target) {
    return Target.End - Target.Begin > Sample.MinLength;
  };
  if (Sample.Loop || Rest.Opaque || !Sample.MinLength ||
      MinBytes + 1 > Rest.Bytes || none_of(Rest.Targets, IsLonger))
    return std::nullopt;
  DataAccess Start = Rest;
  Start.Bytes = MinBytes;
  for (AccessTarget &Target : Start.Targets)
    Target.End = std::min(Target.End, Target.Begin + Sample.MinLength);

  erase_if(Rest.Targets, std::not_fn(IsLonger));
  double Share = 0;
  for (const AccessTarget &Target : Rest.Targets)
    Share += Target.Share;
  for (AccessTarget &Target : Rest.Targets) {
    Target.Begin += Sample.MinLength;
    Target.Share /= Share;
  }
  Rest.Executions *= Share;
  Rest.Bytes = (Rest.Bytes - MinBytes) / Share;
  Rest.Offset = Rest.Targets[0].Begin;
  return Start;
}

} // namespace

void completeAccesses(MutableArrayRef<ProbedAccess> Probed, Run &Result) {
  Repeats Repeated = findRepeats(Probed);
  for (ProbedAccess &Sample : Probed) {
    AccessCompleter(Sample, Repeated, Result).run();
    if (std::optional<DataAccess> Start = splitOffStart(Sample))
      Result.Accesses.push_back(std::move(*Start));
    Result.Accesses.push_back(std::move(Sample.Access));
  }
}

} // namespace offload
