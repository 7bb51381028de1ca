//===- Search.cpp - The regions that minimize the program's time ----------===//
//
// Once data stay on the device, what a loop gains depends on where its
// neighbours run. So the plan is improved step by step, from several starts.
//
//===----------------------------------------------------------------------===//

#include "Planner.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include <cmath>
#include <set>

using namespace llvm;

namespace offload {
namespace {

/// Updates of contexts and nodes after which a round of moves is cut short.
constexpr uint64_t MaxEffort = 2'000'000;
/// That is lowered in proportion if no plan can save this share of the time.
constexpr double FullEffortShare = 0.5, MinEffortShare = 0.1;
/// A context with less of the host's time has no moves of its own.
constexpr double MinGroupShare = 0.01;
/// Copies that take this share of the regions' time are worth a port.
constexpr double NotableShare = 0.05;
/// What sums of rounded times may differ by.
constexpr double NoiseShare = 1e-9;
/// With more regions, those that gain least are ordered by one look each.
constexpr size_t MaxCompared = 64;
/// The last step takes all loops that are left.
constexpr size_t MaxSteps = 24;

using Loops = std::vector<unsigned>;

/// A loop that was too short to be sampled moves only to keep data in place.
Candidates withoutNoise(const Run &Profile, Candidates Prices) {
  std::vector<double> Seconds(Profile.Loops.size());
  for (const Context &Node : Profile.Contexts)
    if (Node.isLoop())
      Seconds[Node.Index] += Node.Seconds;
  for (auto [Node, Price] : zip_equal(Profile.Contexts, Prices.RegionSeconds))
    if (Node.isLoop() && !isMeasurable(Profile, Seconds[Node.Index]))
      Price = std::max(Price, Node.Seconds);
  return Prices;
}

class Search {
public:
  Search(const Run &Profile, const Candidates &RawPrices, DataFlow &Data,
         double WaitSeconds)
      : Profile(Profile), Prices(withoutNoise(Profile, RawPrices)), Data(Data),
        WaitSeconds(WaitSeconds), State(Profile, Prices, &Data, WaitSeconds) {
    Plan WithoutCopies = choosePlan(Profile, RawPrices);
    Hot = regionLoops(Profile, WithoutCopies);
    PortSeconds = MinGainShare * (WithoutCopies.seconds() -
                                  setUpSeconds(Profile, WithoutCopies));
    if (double Seconds = Profile.Contexts[0].Seconds; Seconds > 0)
      RoundEffort *=
          std::clamp((1 - WithoutCopies.seconds() / Seconds) / FullEffortShare,
                     MinEffortShare, 1.0);
    findMovable(WithoutCopies);
    findGroups();
  }

  SearchedPlan run() {
    if (!mayGain())
      return {Nothing, Eager};
    std::vector<bool> Best = Nothing;
    double BestScore = HUGE_VAL;
    for (const std::vector<bool> *Start : {&Nothing, &Hot, &Eager}) {
      if ((Start == &Hot && Hot == Nothing) ||
          (Start == &Eager && Eager == Hot))
        continue;
      State.portOnly(*Start);
      EffortLimit = State.effort() + RoundEffort;
      improve();
      if (Score < BestScore) {
        BestScore = Score;
        Best = State.ported();
      }
    }
    State.portOnly(Best);
    double SetUp = setUpSeconds(Profile, applyPlan(Profile, Prices, Best));
    PortSeconds = MinGainShare * std::max(0.0, State.seconds() - SetUp);
    EffortLimit = State.effort() + RoundEffort;
    do
      improve();
    while (moveWithNeighbours());
    portForResidency();
    return {State.ported(), Eager};
  }

private:
  /// False if no loop gains, even where copies are free.
  bool mayGain() const {
    return any_of(Movable, [&](unsigned Loop) {
      return any_of(State.contextsOf(Loop), [&](unsigned I) {
        return Prices.RegionSeconds[I] < Profile.Contexts[I].Seconds;
      });
    });
  }

  /// On the host, a loop costs at most its own copies both ways.
  bool mightPay(unsigned Loop) const {
    double Gain = 0;
    for (unsigned I : State.contextsOf(Loop)) {
      Gain += Profile.Contexts[I].Seconds - Prices.RegionSeconds[I];
      for (const LaunchCopies &Launch : Data.launchCopies(I))
        Gain += 2 * (Launch.In.Seconds + Launch.Out.Seconds +
                     (Launch.In.Count + Launch.Out.Count) * WaitSeconds);
    }
    return Gain > 0;
  }

  void findMovable(const Plan &WithoutCopies) {
    std::vector<bool> Below(Profile.Contexts.size());
    std::vector<bool> Displaces(Hot.size());
    for (size_t I = Below.size() - 1; I != 0; --I) {
      const Context &Node = Profile.Contexts[I];
      if (Node.isLoop() && Below[I])
        Displaces[Node.Index] = true;
      if (Below[I] || WithoutCopies.isRegion(I))
        Below[Node.Parent] = true;
    }
    Eager = Hot;
    for (auto [Loop, Status] : enumerate(Prices.Loops)) {
      // An assumed loop had its chance against the regions inside it.
      bool Doubted = Status == Candidates::Status::Assumed && Displaces[Loop];
      if (!Hot[Loop] && (Status == Candidates::Status::Excluded || Doubted ||
                         !mightPay(Loop)))
        continue;
      Movable.push_back(Loop);
      Eager[Loop] = Hot[Loop] || !Displaces[Loop];
    }
  }

  /// The loops below each hot context, and those that touch each object.
  void findGroups() {
    double MinSeconds = MinGroupShare * Profile.Contexts[0].Seconds;
    std::vector<Loops> Below(Profile.Contexts.size());
    auto Add = [](Loops &Group, unsigned Loop) {
      if (Group.empty() || Group.back() != Loop)
        Group.push_back(Loop);
    };
    for (unsigned Loop : Movable) {
      for (unsigned I : State.contextsOf(Loop)) {
        for (const LaunchCopies &Launch : Data.launchCopies(I))
          Add(Users[Launch.In.Object], Loop);
        for (; I != 0; I = Profile.Contexts[I].Parent)
          if (Profile.Contexts[I].Seconds >= MinSeconds ||
              Profile.Contexts[I].isLoop())
            Add(Below[I], Loop);
      }
    }
    std::set<Loops> Distinct;
    for (const Loops &Group : concat<Loops>(Below, Users))
      if (Group.size() > 1 && Distinct.insert(Group).second)
        Groups.push_back(Group);
  }

  double noise() const { return NoiseShare * Profile.Contexts[0].Seconds; }
  double score() { return State.seconds() + PortSeconds * State.regions(); }

  /// Ports just those of \p Group that it should, if that gains.
  bool tryMove(ArrayRef<unsigned> Group,
               function_ref<bool(unsigned)> ShouldPort) {
    SmallVector<unsigned> Changed(make_filter_range(Group, [&](unsigned Loop) {
      return State.ported()[Loop] != ShouldPort(Loop);
    }));
    if (Changed.empty() || State.effort() > EffortLimit)
      return false;
    auto Toggle = [&] {
      for (unsigned Loop : Changed)
        State.port(Loop, !State.ported()[Loop]);
    };
    Toggle();
    if (score() < Score - noise()) {
      Score = score();
      return true;
    }
    Toggle();
    return false;
  }

  bool flip(unsigned Loop) {
    return tryMove(Loop, [&](unsigned Same) { return !State.ported()[Same]; });
  }

  bool moveLoops() {
    bool Gained = false;
    for (unsigned Loop : Movable)
      Gained |= flip(Loop);
    return Gained;
  }

  /// The other loops that touch an object of \p Loop.
  Loops neighboursOf(unsigned Loop) const {
    std::set<unsigned> Objects, Neighbours;
    for (unsigned I : State.contextsOf(Loop))
      for (const LaunchCopies &Launch : Data.launchCopies(I))
        if (Objects.insert(Launch.In.Object).second)
          Neighbours.insert(Users[Launch.In.Object].begin(),
                            Users[Launch.In.Object].end());
    Neighbours.erase(Loop);
    return {Neighbours.begin(), Neighbours.end()};
  }

  /// Moves a loop at a loss, in case that its neighbours then follow and gain.
  bool moveWithNeighbours() {
    std::vector<bool> Before = State.ported();
    double BestScore = Score;
    for (unsigned Loop : Movable) {
      if (State.effort() > EffortLimit)
        break;
      State.port(Loop, !Before[Loop]);
      if (Score = score(); Score > BestScore + noise())
        for (unsigned Other : neighboursOf(Loop))
          flip(Other);
      if (Score < BestScore - noise())
        return true;
      State.portOnly(Before);
    }
    return false;
  }

  bool moveGroups() {
    bool Gained = false;
    for (const Loops &Group : Groups)
      for (const std::vector<bool> *Model : {&Nothing, &Hot, &Eager})
        Gained |= tryMove(Group, [&](unsigned Loop) { return (*Model)[Loop]; });
    return Gained;
  }

  /// Where the host's part dwarfs the regions, a loop may save too little of
  /// the whole and yet be what keeps their data from staying on the device.
  void portForResidency() {
    double RegionSeconds = State.moved().Seconds;
    for (unsigned Loop : Movable)
      if (State.isRegion(Loop))
        for (unsigned I : State.contextsOf(Loop))
          RegionSeconds += Prices.RegionSeconds[I];
    for (unsigned Loop : Movable) {
      if (State.ported()[Loop] || !Eager[Loop] || State.regions() == 0 ||
          all_of(State.contextsOf(Loop),
                 [&](unsigned I) { return Profile.Contexts[I].Entries < 2; }))
        continue;
      double Seconds = State.seconds(), Copies = State.moved().Seconds;
      State.port(Loop, true);
      State.port(Loop,
                 Seconds - State.seconds() > NotableShare * RegionSeconds &&
                     State.moved().Seconds < Copies - noise());
    }
  }

  void improve() {
    Score = score();
    while (moveLoops() || moveGroups())
      ;
  }

  const Run &Profile;
  Candidates Prices;
  DataFlow &Data;
  double WaitSeconds;
  Placement State;

  /// For each loop: three plans. `Hot` is the best if copies are free.
  std::vector<bool> Nothing = State.ported(), Hot, Eager;
  Loops Movable;
  std::vector<Loops> Groups;
  /// For each object.
  std::vector<Loops> Users = std::vector<Loops>(Profile.Objects.size());
  /// What a region has to save to be worth its port.
  double PortSeconds = 0;
  double Score = 0;
  uint64_t RoundEffort = MaxEffort, EffortLimit = 0;
};

} // namespace

SearchedPlan searchPlan(const Run &Profile, const Candidates &Prices,
                        DataFlow &Data, double WaitSeconds) {
  return Search(Profile, Prices, Data, WaitSeconds).run();
}

/// Takes the regions away one by one, each time the one that is missed least.
/// Unlike adding them, this finds the loops that pay only together.
static std::vector<PortStep> dismantle(Placement &State) {
  std::vector<std::pair<double, unsigned>> Left;
  for (unsigned Loop : seq(State.ported().size()))
    if (State.ported()[Loop])
      Left.emplace_back(0, Loop);
  std::vector<PortStep> Steps;
  uint64_t EffortLimit = State.effort() + MaxEffort;
  while (!Left.empty()) {
    if (Steps.empty() ||
        (Left.size() <= MaxCompared && State.effort() < EffortLimit)) {
      for (auto &[Without, Loop] : Left) {
        State.port(Loop, false);
        Without = State.seconds();
        State.port(Loop, true);
      }
      sort(Left, [](auto &A, auto &B) {
        return std::pair(B.first, A.second) < std::pair(A.first, B.second);
      });
    }
    Steps.push_back({{Left.back().second}, State.seconds()});
    State.port(Left.back().second, false);
    Left.pop_back();
  }
  return Steps;
}

std::vector<PortStep> orderPorts(Placement &State) {
  std::vector<PortStep> Singles = dismantle(State), Steps;
  double BestSeconds = State.seconds();
  bool Open = false;
  for (const PortStep &Next : reverse(Singles)) {
    if (!Open)
      Steps.emplace_back();
    Steps.back().Loops.push_back(Next.Loops[0]);
    Steps.back().Seconds = Next.Seconds;
    Open = Next.Seconds >= BestSeconds || Steps.size() == MaxSteps;
    BestSeconds = std::min(BestSeconds, Next.Seconds);
  }
  return Steps;
}

} // namespace offload
