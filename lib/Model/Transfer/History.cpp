//===- History.cpp - The order in which a partition is touched ------------===//
//
// Within a context, access sets follow each other as they were first seen.
// Where some come in fewer iterations than others, the iterations fall into
// classes, each with all the sets that are at least so frequent. The class with
// the rarest comes first, as the step 0 of "every tenth step" does, unless it
// was seen to come last. Rare sets that were seen to miss each other, as the
// two arms of a branch do, get iterations of their own.
//
//===----------------------------------------------------------------------===//

#include "DataFlow.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>

using namespace llvm;

namespace offload {

/// An access set may stand so often in the history of a partition.
static constexpr unsigned MaxRepeats = 32;
/// Fewer repeats are allowed where they would make more leaves than this.
static constexpr size_t MaxLeaves = 1 << 20;
/// Frequencies closer than this are one.
static constexpr double SameFrequency = 1.02;
/// A pointer that takes turns goes to one place in fewer of the entries.
static constexpr double TurnShare = 0.75;

/// The least frequency of each class, rising.
static SmallVector<double, 4> findClasses(SmallVector<double, 4> Frequencies,
                                          unsigned MaxClasses) {
  // Most contexts on a long call path have only one.
  if (all_equal(Frequencies))
    return {Frequencies.front()};
  sort(Frequencies);
  for (double Apart = SameFrequency;; Apart *= Apart) {
    SmallVector<double, 4> Classes;
    for (double Times : Frequencies)
      if (Classes.empty() ||
          Times > std::max(Classes.back() * Apart, Classes.back() + 0.5))
        Classes.push_back(Times);
    if (Classes.size() <= MaxClasses)
      return Classes;
  }
}

class HistoryBuilder {
public:
  HistoryBuilder(DataFlow &Out, const std::vector<bool> &Candidate)
      : Out(Out), Profile(Out.Profile), Candidate(Candidate) {}

  /// The partition's sets are indices into all sets.
  void addPartition(const Partition &Part, unsigned Repeats) {
    PartitionBytes = Part.Bytes;
    SmallVector<unsigned> Order(Part.Sets.begin(), Part.Sets.end());
    stable_sort(Order, [&](unsigned A, unsigned B) {
      return set(A).FirstSeen < set(B).FirstSeen;
    });
    Birth = &set(Part.Sets[0]);
    writeBeforeReading(Order);
    addVisit(Order, {0, 1, Repeats});
    Out.PartitionEnds.emplace_back(PartitionBytes, Out.Nodes.size());
  }

private:
  struct Part {
    unsigned Node;
    /// If all its sets are on the device.
    FlowEffect OnDevice;
  };
  /// A context's depth, how often the visit happens, and the repeats left.
  struct Frame {
    unsigned Depth;
    double Times;
    unsigned Repeats;
  };
  using Group = SmallVector<unsigned, 4>;

  const AccessSet &set(unsigned I) const { return Out.Sets[I]; }

  /// No read comes before the first value. A loop that was seen earlier had not
  /// yet reached these bytes, as in an array that grows.
  void writeBeforeReading(MutableArrayRef<unsigned> Order) const {
    if (!Birth->Discards || Order.size() < 2 || set(Order[1]).Writes)
      return;
    auto *Filled = find_if(drop_begin(Order), [&](unsigned I) {
      return set(I).Writes && !set(I).Needs &&
             set(I).context() != set(Order[1]).context() &&
             Profile.Accesses[set(I).Access.value_or(0)].Kind !=
                 AccessKind::Foreign;
    });
    if (Filled != Order.end())
      std::rotate(&Order[1], Filled, Filled + 1);
  }

  Part addLeaf(unsigned I) {
    unsigned Index = Out.Nodes.size();
    FlowEffect OnDevice = FlowEffect::of(set(I), I, /*OnDevice=*/true);
    Out.Leaves[set(I).context()].push_back({Index, OnDevice});
    DataFlow::Node &Leaf = Out.Nodes.emplace_back();
    Leaf.First = I;
    Leaf.Effect = FlowEffect::of(set(I), I, /*OnDevice=*/false);
    return {Index, OnDevice};
  }

  Part join(const Part &First, const Part &Second, unsigned Depth,
            double Times) {
    unsigned Index = Out.Nodes.size();
    assert(First.Node < Index && Second.Node < Index &&
           "updates go by index, so parts must precede what joins them");
    DataFlow::Node &Meeting = Out.Nodes.emplace_back();
    Meeting.First = First.Node;
    Meeting.Second = Second.Node;
    Meeting.Depth = Depth;
    Meeting.PartitionBytes = PartitionBytes;
    Meeting.MetBytes = PartitionBytes * Times;
    Meeting.Effect =
        Out.Nodes[First.Node].Effect.then(Out.Nodes[Second.Node].Effect);
    Out.Nodes[First.Node].Parent = Out.Nodes[Second.Node].Parent = Index;
    return {Index, First.OnDevice.then(Second.OnDevice)};
  }

  /// Balanced, so that an update passes few nodes.
  Part joinAll(ArrayRef<Part> Parts, unsigned Depth, double Times) {
    if (Parts.size() == 1)
      return Parts[0];
    Part First = joinAll(Parts.take_front(Parts.size() / 2), Depth, Times);
    Part Second = joinAll(Parts.drop_front(Parts.size() / 2), Depth, Times);
    return join(First, Second, Depth, Times);
  }

  /// In how many iterations of one visit at \p Depth the set comes.
  double frequency(unsigned I, unsigned Depth) const {
    return set(I).Path[Depth + 1].Count / set(I).Path[Depth].Count;
  }

  /// If all sets slide through the object alike: how many iterations after
  /// the first of them the set \p I comes to a byte. Else 0.
  double delay(unsigned I, ArrayRef<unsigned> Ids, unsigned Depth) const {
    const AccessSet &Lead = set(Ids[0]);
    double Slide = Lead.Path[Depth].Slide;
    if (!Slide || any_of(Ids, [&](unsigned Other) {
          return set(Other).Path[Depth].Slide != Slide;
        }))
      return 0;
    double Steps = (Slide > 0 ? double(Lead.End) - set(I).End
                              : double(Lead.Begin) - set(I).Begin) /
                   Slide;
    // A row may lack its ends, but a record's fields are one iteration's.
    return std::abs(Slide) > RowOverheadBytes ? std::round(Steps)
                                              : std::trunc(Steps);
  }

  /// The window that is ahead comes first.
  void orderWindows(MutableArrayRef<unsigned> Ids, unsigned Depth) const {
    if (!set(Ids[0]).Path[Depth].Slide)
      return;
    SmallDenseMap<unsigned, double> Delays;
    for (unsigned I : Ids)
      Delays[I] = delay(I, Ids, Depth);
    stable_sort(Ids,
                [&](unsigned A, unsigned B) { return Delays[A] < Delays[B]; });
  }

  /// One group for each of the context's own sets, and for each child. A
  /// child whose pointers take turns has one for each turn, and one whose
  /// windows follow each other one for each iteration that reaches the byte.
  std::vector<Group> groupByChild(ArrayRef<unsigned> Ids,
                                  unsigned Depth) const {
    std::vector<Group> Groups;
    SmallDenseMap<std::tuple<unsigned, unsigned, int64_t>, unsigned>
        GroupIndices;
    for (unsigned I : Ids) {
      unsigned Index = Groups.size();
      if (set(I).Path.size() > Depth + 2) {
        const Visit &Child = set(I).Path[Depth + 1];
        bool Turns =
            Child.Count < TurnShare * Profile.Contexts[Child.Context].Entries;
        Index = GroupIndices
                    .try_emplace({Child.Context, Turns ? set(I).Phase : 0,
                                  int64_t(delay(I, Ids, Depth))},
                                 Index)
                    .first->second;
      }
      if (Index == Groups.size())
        Groups.emplace_back();
      Groups[Index].push_back(I);
    }
    return Groups;
  }

  Part addIteration(ArrayRef<unsigned> Ids, const Frame &At) {
    SmallVector<Part> Parts;
    for (Group &Child : groupByChild(Ids, At.Depth))
      Parts.push_back(
          set(Child[0]).Path.size() == At.Depth + 2
              ? addLeaf(Child[0])
              : addVisit(Child, {At.Depth + 1, At.Times, At.Repeats}));
    return joinAll(Parts, At.Depth, At.Times);
  }

  /// Iterations that have the same sets, and their number in one visit.
  struct IterationClass {
    SmallVector<unsigned> Sets;
    double Times;
  };
  using Classes = SmallVector<IterationClass, 4>;

  uint64_t lastSeen(unsigned I) const {
    return set(I).Access ? Profile.Accesses[*set(I).Access].LastSeen : 0;
  }

  double mostFrequent(ArrayRef<unsigned> Ids, unsigned Depth) const {
    double Max = 0;
    for (unsigned I : Ids)
      Max = std::max(Max, frequency(I, Depth));
    return Max;
  }

  /// Each class has all the sets of the next. The rarest comes first.
  Classes nestClasses(SmallVector<unsigned> Ids, unsigned Depth,
                      unsigned MaxClasses) const {
    SmallVector<double, 4> Frequencies;
    for (unsigned I : Ids)
      Frequencies.push_back(frequency(I, Depth));
    Classes Nested;
    double Done = 0;
    for (double MinFrequency : findClasses(Frequencies, MaxClasses)) {
      erase_if(Ids,
               [&](unsigned I) { return frequency(I, Depth) < MinFrequency; });
      Nested.push_back({Ids, std::max(1.0, MinFrequency - Done)});
      Done = MinFrequency;
    }
    return Nested;
  }

  /// Puts last the rarest class whose own sets were seen after the usual.
  void orderByLastSeen(Classes &Nested) const {
    uint64_t Usual = 0;
    for (unsigned I : Nested.back().Sets)
      Usual = std::max(Usual, lastSeen(I));
    for (IterationClass &Rare : drop_end(Nested)) {
      const IterationClass &Next = *std::next(&Rare);
      DenseSet<unsigned> Shared(from_range, Next.Sets);
      if (any_of(Rare.Sets, [&](unsigned I) {
            return !Shared.contains(I) && lastSeen(I) > Usual;
          }))
        return std::reverse(&Rare, Nested.end());
    }
  }

  /// The sets of the children of \p Rare that have one which \p Picks accepts.
  DenseSet<unsigned> withSiblings(ArrayRef<unsigned> Rare, unsigned Depth,
                                  function_ref<bool(unsigned)> Picks) const {
    DenseSet<unsigned> Picked;
    for (const Group &Child : groupByChild(Rare, Depth))
      if (any_of(Child, Picks))
        Picked.insert_range(Child);
    return Picked;
  }

  /// One class for each child with \p Rare sets, as for the arms of a
  /// `switch`; none unless they add up to \p All iterations.
  Classes takeTurnsByChild(ArrayRef<unsigned> Ids, ArrayRef<unsigned> Rare,
                           double All, const Frame &At) const {
    std::vector<Group> Children = groupByChild(Rare, At.Depth);
    if (Children.size() > At.Repeats)
      return {};
    Classes Arms;
    for (const Group &Child : Children) {
      DenseSet<unsigned> Others(from_range, Rare);
      for (unsigned I : Child)
        Others.erase(I);
      Arms.push_back(
          {to_vector(make_filter_range(
               Ids, [&](unsigned I) { return !Others.contains(I); })),
           mostFrequent(Child, At.Depth)});
      All -= Arms.back().Times;
    }
    return std::abs(All) < 0.5 ? Arms : Classes();
  }

  /// Classes for rare sets that take turns; none if they may be nested. They
  /// cannot be if the rarer came in the first or the last iteration and the
  /// other did not. Nor are they likely to be if they add up to all iterations.
  Classes takeTurns(ArrayRef<unsigned> Ids, const Classes &Nested,
                    const Frame &At) const {
    DenseSet<unsigned> Usual(from_range, Nested.back().Sets);
    SmallVector<unsigned> Rare(
        make_filter_range(Ids, [&](unsigned I) { return !Usual.contains(I); }));
    if (Rare.size() < 2 || At.Repeats < 4 ||
        any_of(
            Ids,
            [&](unsigned I) { return !set(I).Access && !Usual.contains(I); }))
      return {};
    // The turns are laid one after the other. That would lose the copies
    // between a rare write and a rare read, unless each iteration writes
    // anyway.
    auto Writes = [&](unsigned I) { return set(I).Writes; };
    if (none_of(Usual, Writes) && !all_equal(map_range(Rare, Writes)))
      return {};
    uint64_t FirstEnds = 0, LastBegins = UINT64_MAX;
    for (unsigned I : Usual) {
      FirstEnds = std::max(FirstEnds, set(I).FirstSeen);
      LastBegins = std::min(LastBegins, lastSeen(I));
    }
    bool Slept = any_of(Rare, [&](unsigned I) {
      return Profile.Accesses[set(I).Access.value_or(0)].Slept;
    });
    double All = mostFrequent(Nested.back().Sets, At.Depth);
    for (bool AtEnd : {true, false}) {
      DenseSet<unsigned> AtEdge = withSiblings(Rare, At.Depth, [&](unsigned I) {
        return AtEnd ? !Slept && lastSeen(I) > LastBegins
                     : set(I).FirstSeen < FirstEnds;
      });
      // The sets of the iterations with those, and of the others.
      SmallVector<unsigned> With, Without;
      double Inside = 0, Elsewhere = 0;
      for (unsigned I : Ids) {
        if (Usual.contains(I) || AtEdge.contains(I))
          With.push_back(I);
        if (!AtEdge.contains(I))
          Without.push_back(I);
        if (double &Max = AtEdge.contains(I) ? Inside : Elsewhere;
            !Usual.contains(I))
          Max = std::max(Max, frequency(I, At.Depth));
      }
      double Left = All - Inside - Elsewhere;
      if (!Inside || !Elsewhere || Left < -0.5 ||
          (Inside > Elsewhere && Left > 0.5))
        continue;
      if (Left > 0.5)
        if (Classes Arms = takeTurnsByChild(Ids, Rare, All, At); !Arms.empty())
          return Arms;
      Classes Turns = nestClasses(With, At.Depth, At.Repeats / 2);
      Classes Others = nestClasses(Without, At.Depth, At.Repeats / 2);
      if (Turns.size() < 2 || Others.size() < 2)
        continue;
      Turns.pop_back();
      Others.back().Times = Left;
      if (Left < 0.5)
        Others.pop_back();
      append_range(Turns, reverse(Others));
      if (AtEnd)
        std::reverse(Turns.begin(), Turns.end());
      return Turns;
    }
    return {};
  }

  Part addClasses(ArrayRef<unsigned> Ids, const Frame &At) {
    Classes All = nestClasses(SmallVector<unsigned>(Ids), At.Depth, At.Repeats);
    if (All.size() > 1) {
      if (Classes Turns = takeTurns(Ids, All, At); !Turns.empty())
        All = std::move(Turns);
      else
        orderByLastSeen(All);
    }
    SmallVector<Part, 4> Parts;
    for (const auto &[Sets, Times] : All) {
      Part Body =
          addIteration(Sets, {At.Depth, At.Times * Times,
                              At.Repeats / static_cast<unsigned>(All.size())});
      Parts.push_back(Times > 1 && Sets.size() > 1
                          ? join(Body, Body, At.Depth, At.Times * (Times - 1))
                          : Body);
    }
    return joinAll(Parts, At.Depth, At.Times);
  }

  /// One visit of the context that \p Ids share at a depth.
  Part addVisit(MutableArrayRef<unsigned> Ids, const Frame &At) {
    orderWindows(Ids, At.Depth);
    bool AllOwn = all_of(
        Ids, [&](unsigned I) { return set(I).Path.size() == At.Depth + 2; });
    // The sets of one context are on one side, however often they come.
    Part Visited = AllOwn ? addIteration(Ids, At) : addClasses(Ids, At);
    unsigned Context = set(Ids[0]).Path[At.Depth].Context;
    if (Candidate[Context] && !isPrivate(Context, At.Depth))
      addLaunch(Context, Visited.OnDevice, At);
    return Visited;
  }

  /// Whether each thread of the region \p Loop has an object of its own.
  bool isPrivate(unsigned Loop, unsigned Depth) const {
    if (Birth->Path.size() > Depth && Birth->Path[Depth].Context == Loop)
      return true;
    const DataObject &Object = Profile.Objects[Birth->Object];
    return Object.Kind == ObjectKind::Stack &&
           is_contained(
               Profile.Loops[Profile.Contexts[Loop].Index].Facts.Deps.Private,
               Object.Name);
  }

  void addCopy(Copy &Sum, const AccessSet &Cause, const Frame &At) const {
    const Visit &Entry = Cause.Path[At.Depth];
    double Bytes = PartitionBytes * At.Times;
    double Largest =
        Out.HostLink.largestCopyBytes(Profile.Objects[Cause.Object]);
    double Count =
        Bytes / std::max(std::min<double>(Entry.Bytes, Largest), 1.0);
    Sum.Strided |= Entry.RowBytes > 0;
    Sum.Count += Count;
    Sum.Bytes += Bytes;
    Sum.Seconds += Out.HostLink.seconds(Count, Bytes, Entry.RowBytes);
  }

  void addLaunch(unsigned Region, const FlowEffect &Effect, const Frame &At) {
    if (Effect.DeviceNeed == FlowEffect::None &&
        Effect.Writer == FlowEffect::None)
      return;
    std::vector<LaunchCopies> &All = Out.Launches[Region];
    if (All.empty() || All.back().In.Object != Birth->Object) {
      LaunchCopies &New = All.emplace_back();
      New.In.Object = Birth->Object;
      New.In.Region = New.In.Next = Region;
      New.In.Within = Profile.Contexts[Region].Parent;
      New.Out = New.In;
      New.Out.Way = CopyDirection::FromDevice;
    }
    LaunchCopies &Sum = All.back();
    Sum.Bytes += PartitionBytes * At.Times;
    if (Effect.DeviceNeed != FlowEffect::None)
      addCopy(Sum.In, set(Effect.DeviceNeed), At);
    if (Effect.Writer != FlowEffect::None)
      addCopy(Sum.Out, set(Effect.Writer), At);
  }

  DataFlow &Out;
  const Run &Profile;
  const std::vector<bool> &Candidate;

  // The partition at hand.
  double PartitionBytes = 0;
  const AccessSet *Birth = nullptr;
};

DataFlow::DataFlow(const Run &Profile, const Link &HostLink,
                   const std::vector<bool> &Candidate)
    : Profile(Profile), HostLink(HostLink), IsOnDevice(Candidate.size()),
      Leaves(Candidate.size()), Launches(Candidate.size()) {
  std::vector<bool> MayMove = Candidate;
  for (const auto &[I, Node] : enumerate(Profile.Contexts))
    MayMove[I] = MayMove[I] || MayMove[Node.Parent];

  std::vector<Partition> Partitions;
  size_t Pairs = 1;
  std::vector<std::vector<AccessSet>> ByObject =
      findAccessSets(Profile, HostLink, MayMove);
  size_t All =
      sum_of(map_range(ByObject, [](auto &Ids) { return Ids.size(); }));
  Sets.reserve(All);
  for (std::vector<AccessSet> &Ids : ByObject) {
    for (Partition &Part :
         partitionObject(Ids, double(Ids.size()) / double(All))) {
      if (none_of(Part.Sets,
                  [&](unsigned I) { return MayMove[Ids[I].context()]; }))
        continue;
      for (unsigned &I : Part.Sets)
        I += Sets.size();
      Pairs += Part.Sets.size();
      Partitions.push_back(std::move(Part));
    }
    std::move(Ids.begin(), Ids.end(), std::back_inserter(Sets));
  }
  HistoryBuilder Builder(*this, Candidate);
  for (const Partition &Part : Partitions)
    Builder.addPartition(Part,
                         std::clamp<size_t>(MaxLeaves / Pairs, 4, MaxRepeats));
}

} // namespace offload
