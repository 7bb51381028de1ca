//===- Partitions.cpp - Byte ranges with the same accesses ----------------===//
//
// An object gets up to two pitches, those of its rows and of its planes. An
// offset then has three coordinates: itself, and its remainder by each pitch.
// A box is an interval on each of these axes, so that the boxes' ends cut the
// object into a grid.
//
//===----------------------------------------------------------------------===//

#include "AccessSets.h"
#include "llvm/ADT/STLExtras.h"
#include <map>

using namespace llvm;

namespace offload {
namespace {

/// The most pairs of a grid's partition and a box. A finer grid loses cuts.
constexpr double MaxTests = 1 << 23;
/// Likewise in all objects, and the most sets in all their partitions.
constexpr double MaxTestsInAll = 1 << 26, MaxPairsInAll = 1 << 18;
/// Densities closer than this are one.
constexpr double SameDensity = 0.97;
constexpr size_t ManySets = 64;

struct Interval {
  uint64_t Begin, End;
};

/// The offsets modulo `Pitch`, or the offsets themselves if that is 0.
struct Axis {
  uint64_t Pitch = 0;
  std::vector<uint64_t> Cuts;

  size_t size() const { return Cuts.size() - 1; }
  Interval operator[](size_t I) const { return {Cuts[I], Cuts[I + 1]}; }

  const Band *bandOf(const Box &Area) const {
    const Band *Match =
        find_if(Area.Bands, [&](const Band &B) { return B.Pitch == Pitch; });
    return Match == Area.Bands.end() ? nullptr : Match;
  }

  void cutAt(const Box &Area) {
    if (!Pitch)
      Cuts.insert(Cuts.end(), {Area.Begin, Area.End});
    else if (const Band *Rows = bandOf(Area))
      Cuts.insert(Cuts.end(),
                  {Area.Begin % Pitch, (Area.Begin + Rows->Width) % Pitch});
  }

  bool meets(const Box &Area, Interval Part) const {
    if (!Pitch)
      return Part.Begin < Area.End && Area.Begin < Part.End;
    const Band *Rows = bandOf(Area);
    if (!Rows)
      return true;
    uint64_t Start = Area.Begin % Pitch;
    return (Part.Begin + Pitch - Start) % Pitch < Rows->Width ||
           (Part.Begin <= Start && Start < Part.End);
  }

  void dropEveryOtherCut() {
    std::vector<uint64_t> Coarse;
    for (size_t I = 0; I < size(); I += 2)
      Coarse.push_back(Cuts[I]);
    Coarse.push_back(Cuts.back());
    Cuts = std::move(Coarse);
  }
};

/// The pitch that most boxes have, and the commonest one that nests with it.
SmallVector<uint64_t, 2> choosePitches(ArrayRef<AccessSet> Sets) {
  std::map<uint64_t, size_t> Uses;
  for (const AccessSet &Set : Sets)
    for (const Band &Rows : Set.Boxes[0].Bands)
      ++Uses[Rows.Pitch];
  std::vector<std::pair<uint64_t, size_t>> ByUse(Uses.begin(), Uses.end());
  stable_sort(ByUse, [](auto &A, auto &B) { return A.second > B.second; });
  SmallVector<uint64_t, 2> Pitches;
  for (uint64_t Pitch : make_first_range(ByUse))
    if (Pitches.empty() || (Pitches.size() == 1 && (Pitch % Pitches[0] == 0 ||
                                                    Pitches[0] % Pitch == 0)))
      Pitches.push_back(Pitch);
  sort(Pitches);
  return Pitches;
}

class Grid {
public:
  explicit Grid(ArrayRef<AccessSet> Sets) : Sets(Sets) {
    Axes.emplace_back();
    SmallVector<uint64_t, 2> Pitches = choosePitches(Sets);
    for (uint64_t Pitch : reverse(Pitches))
      Axes.push_back({Pitch, {0, Pitch}});
    for (const auto &[I, Set] : enumerate(Sets))
      for (const Box &Area : Set.Boxes)
        Boxes.emplace_back(I, &Area);
    for (Axis &Along : Axes) {
      for (const Box *Area : make_second_range(Boxes))
        Along.cutAt(*Area);
      sort(Along.Cuts);
      Along.Cuts.erase(unique(Along.Cuts), Along.Cuts.end());
    }
  }

  double tests() const {
    double Tests = Boxes.size();
    for (const Axis &Along : Axes)
      Tests *= Along.size();
    return Tests;
  }

  /// Returns whether any cut was dropped.
  bool coarsen(double Tests) {
    for (bool Dropped = false;; Dropped = true) {
      Axis &Finest = *max_element(
          Axes, [](auto &A, auto &B) { return A.size() < B.size(); });
      if (tests() <= Tests || Finest.size() == 1)
        return Dropped;
      Finest.dropEveryOtherCut();
    }
  }

  std::vector<Partition> partitions() {
    BytesBySets.clear();
    Covered.assign(Sets.size(), 0);
    visit(Boxes);
    Densities.clear();
    for (auto [Set, Bytes] : zip_equal(Sets, Covered))
      Densities.push_back(Set.Bytes / Bytes < SameDensity ? Set.Bytes / Bytes
                                                          : 1);
    std::vector<Partition> Partitions;
    for (const auto &[Ids, Bytes] : BytesBySets)
      addLayers(Partitions, Ids, Bytes);
    return Partitions;
  }

private:
  using OwnedBox = std::pair<unsigned, const Box *>;

  /// The offsets below \p Limit that are in the intervals from \p First on.
  double countBelow(uint64_t Limit, size_t First) const {
    if (First == Axes.size())
      return Limit;
    auto Within = [&](uint64_t End) {
      Interval Part = Chosen[First];
      return countBelow(std::clamp(End, Part.Begin, Part.End), First + 1) -
             countBelow(Part.Begin, First + 1);
    };
    uint64_t Pitch = Axes[First].Pitch;
    if (!Pitch)
      return Within(Limit);
    uint64_t Periods = Limit / Pitch;
    return Periods * Within(Pitch) + Within(Limit % Pitch);
  }

  /// \p Inside has the boxes that meet the intervals chosen so far.
  void visit(ArrayRef<OwnedBox> Inside) {
    if (Chosen.size() == Axes.size())
      return record(Inside, countBelow(UINT64_MAX, 0));
    const Axis &Along = Axes[Chosen.size()];
    std::vector<OwnedBox> Fewer;
    for (size_t I = 0; I != Along.size(); ++I) {
      Fewer.clear();
      copy_if(Inside, std::back_inserter(Fewer), [&](const OwnedBox &Owned) {
        return Along.meets(*Owned.second, Along[I]);
      });
      Chosen.push_back(Along[I]);
      visit(Fewer);
      Chosen.pop_back();
    }
  }

  void record(ArrayRef<OwnedBox> Inside, double Bytes) {
    if (Bytes == 0)
      return;
    std::vector<unsigned> Ids;
    for (auto [I, Area] : Inside) {
      if (Area == Sets[I].Boxes.begin())
        Covered[I] += Bytes;
      if (Ids.empty() || Ids.back() != I)
        Ids.push_back(I);
    }
    BytesBySets[Ids] += Bytes;
  }

  /// One partition for each density, with the sets that are at least as
  /// dense.
  void addLayers(std::vector<Partition> &Partitions, std::vector<unsigned> Ids,
                 double Bytes) const {
    // Many layers of many sets would take long.
    double Step = Ids.size() > ManySets ? 0.5 : SameDensity;
    auto Thinner = [&](unsigned A, unsigned B) {
      return Densities[A] < Densities[B];
    };
    for (double Done = 0; Ids.size() > 1;) {
      double MinDensity = Densities[*min_element(Ids, Thinner)];
      Partitions.push_back({Bytes * (MinDensity - Done), Ids});
      Done = MinDensity;
      erase_if(Ids, [&](unsigned I) {
        return MinDensity == 1 ||
               (Densities[I] < 1 && Densities[I] * Step <= MinDensity);
      });
    }
  }

  ArrayRef<AccessSet> Sets;
  std::vector<OwnedBox> Boxes;
  /// The offsets, and then by falling pitch.
  SmallVector<Axis, 3> Axes;
  SmallVector<Interval, 3> Chosen;
  std::map<std::vector<unsigned>, double> BytesBySets;
  /// For each set: the bytes of the partitions that its first box meets.
  std::vector<double> Covered;
  /// And the share of those that it touches.
  std::vector<double> Densities;
};

} // namespace

std::vector<Partition> partitionObject(ArrayRef<AccessSet> Sets, double Share) {
  if (Sets.empty())
    return {};
  Grid Cuts(Sets);
  Cuts.coarsen(std::min(MaxTests, Share * MaxTestsInAll));
  for (;;) {
    std::vector<Partition> Partitions = Cuts.partitions();
    double Pairs = 1;
    for (const Partition &Part : Partitions)
      Pairs += Part.Sets.size();
    if (!Cuts.coarsen(Cuts.tests() * Share * MaxPairsInAll / Pairs))
      return Partitions;
  }
}

} // namespace offload
