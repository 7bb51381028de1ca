//===- AccessIndex.cpp - The accesses of each context ---------------------===//

#include "AccessIndex.h"
#include "offload/Profile/BlockCopies.h"
#include "offload/Profile/ContextTree.h"
#include "llvm/ADT/Hashing.h"
#include "llvm/ADT/STLExtras.h"
#include <cmath>
#include <numeric>

using namespace llvm;

namespace offload {

/// Keeps the work linear in the number of accesses.
static constexpr size_t MaxCandidates = 64;

const LoopMove *IndexedAccess::levelOf(unsigned Loop) const {
  const LoopMove *Level =
      find_if(Levels, [&](const LoopMove &L) { return L.Loop == Loop; });
  return Level == Levels.end() ? nullptr : Level;
}

static uint64_t indexKey(const DataAccess &Access) {
  constexpr size_t Compared = 32;
  if (Access.Index.Number || Access.Windows.empty())
    return Access.Index.Number;
  hash_code Key = 1;
  for (ArrayRef<uint64_t> Offsets :
       ArrayRef(Access.Windows[0].Iterations).take_front(Compared))
    Key = hash_combine(Key, Offsets.empty() ? 0 : Offsets[0] - Access.Offset);
  return Key;
}

static IndexedAccess indexed(const DataAccess &Access) {
  IndexedAccess Result = {
      &Access,
      Access.Context,
      Access.Executions,
      static_cast<double>(static_cast<int64_t>(Access.Offset)),
      Access.Round,
      indexKey(Access)};
  if (Access.Index.Number)
    Result.Offset = Access.Index.OffsetBytes;
  for (auto [Level, Motion] : zip_equal(Access.Levels, recordedMoves(Access))) {
    Result.Levels.push_back({Level.Loop, Motion, Level.Code});
    Result.Offset += Level.ShiftBytes;
  }
  return Result;
}

/// The offsets in one entry of \p Access's innermost loop, if they are known
/// for all entries: from the next loop's window, or since that has a stride.
static std::vector<uint64_t> offsetsOfEntry(const DataAccess &Access) {
  if (Access.Levels[1].Step.Kind != Stride::Form::Constant) {
    const AddressWindow *Outer = windowOf(Access, 1);
    return Outer ? Outer->Iterations[0] : std::vector<uint64_t>();
  }
  std::vector<uint64_t> Offsets;
  if (const AddressWindow *Own = windowOf(Access, 0))
    for (ArrayRef<uint64_t> Iteration : Own->Iterations)
      append_range(Offsets, Iteration);
  return Offsets;
}

/// One access for each iteration of a short loop, as over the corners of a
/// cell.
static std::vector<IndexedAccess> copiesOf(const DataAccess &Access) {
  if (Access.Levels.size() < 2 || !Access.Levels[0].Code.Unrolled ||
      Access.Levels[0].Step.Kind == Stride::Form::Constant)
    return {};
  std::vector<uint64_t> Entry = offsetsOfEntry(Access);
  if (Entry.size() != toCount(std::round(Access.Levels[0].Trips)))
    return {};

  std::vector<IndexedAccess> Copies;
  const AddressWindow *Outer = windowOf(Access, 1);
  DataAccess Copy = Access;
  Copy.Levels.erase(Copy.Levels.begin());
  Copy.Executions /= Entry.size();
  for (size_t Step = 0; Step != Entry.size(); ++Step) {
    Copy.Windows.clear();
    if (Outer) {
      Copy.Windows.push_back({Outer->Loop, {}});
      for (ArrayRef<uint64_t> Offsets : Outer->Iterations)
        if (Step < Offsets.size())
          Copy.Windows[0].Iterations.push_back({Offsets[Step]});
    }
    Copy.Offset = Access.Offset + Entry[Step] - Entry[0];
    IndexedAccess &Added = Copies.emplace_back(indexed(Copy));
    Added.Recorded = &Access;
    if (Access.Round && !Access.Levels[0].Code.Overlaps)
      Added.Round += Step * RoundsPerCopy;
  }
  return Copies;
}

/// An address that advances by unknown steps is taken to go along with a known
/// one in the same loop and array, as `u[i - n]` does with `u[i]`.
static void borrowMoves(MutableArrayRef<IndexedAccess> OfContext) {
  for (IndexedAccess &Access : OfContext) {
    const DataAccess &Recorded = *Access.Recorded;
    if (!Recorded.Opaque || Recorded.Index.Kind != IndexKind::Advancing)
      continue;
    for (const IndexedAccess &Other : OfContext.take_front(MaxCandidates))
      if (!Other.Recorded->Opaque && !Other.Levels.empty() &&
          Other.Levels[0].Motion.moves() &&
          Other.Recorded->Targets[0].Object == Recorded.Targets[0].Object) {
        Access.Levels = Other.Levels;
        Access.Offset = Other.Offset;
        Access.IndexKey = Other.IndexKey;
        break;
      }
  }
}

/// An access that picks among arrays has a part for each. A part that no window
/// saw is taken to move as one that a window did.
static void borrowWindows(MutableArrayRef<IndexedAccess> OfContext) {
  auto IsGuessed = [](const IndexedAccess &Access) {
    return Access.Levels.empty() || Access.Levels[0].Motion.Guessed;
  };
  for (IndexedAccess &Access : OfContext) {
    const DataAccess &Recorded = *Access.Recorded;
    if (Recorded.Opaque || Access.Levels.empty() || !IsGuessed(Access))
      continue;
    for (const IndexedAccess &Other : OfContext.take_front(MaxCandidates))
      if (!IsGuessed(Other) && Other.Levels[0].Motion.FromData &&
          Other.Levels[0].Loop == Access.Levels[0].Loop &&
          Other.Recorded->Where == Recorded.Where &&
          Other.Recorded->Array == Recorded.Array &&
          Other.Recorded->Writes == Recorded.Writes) {
        Access.Levels[0] = Other.Levels[0];
        break;
      }
  }
}

/// Whether \p Copy is \p Main in a few iterations, such as the first, that the
/// optimizer has peeled off or given a loop of their own.
static bool isBoundaryOf(const IndexedAccess &Copy, const IndexedAccess &Main) {
  constexpr double MaxShare = 0.125;
  if (Copy.Executions > MaxShare * Main.Executions)
    return false;
  bool Stays = false;
  for (const LoopMove &Level : Main.Levels) {
    const LoopMove *Own = Copy.levelOf(Level.Loop);
    if (Copy.wasUnrolled(Level.Loop) || (Own && !Own->Motion.moves()))
      Stays |= Level.Motion.moves();
    else if (Own && !Level.Motion.FromData &&
             Own->Motion.Bytes != Level.Motion.Bytes)
      return false;
  }
  return Stays && all_of(Copy.Levels, [&](const LoopMove &Level) {
           return !Main.wasUnrolled(Level.Loop);
         });
}

/// Gives the executions of such copies back to the accesses that they came
/// from.
static void joinBoundaries(std::vector<IndexedAccess> &Accesses) {
  std::map<std::tuple<unsigned, Location, bool, unsigned>,
           SmallVector<IndexedAccess *, 2>>
      Places;
  for (IndexedAccess &Access : Accesses)
    if (const DataAccess &Recorded = *Access.Recorded;
        Recorded.Kind == AccessKind::Plain)
      Places[{Access.Context, Recorded.Where, Recorded.Writes,
              Recorded.Targets[0].Object}]
          .push_back(&Access);
  for (ArrayRef<IndexedAccess *> Copies : make_second_range(Places))
    for (IndexedAccess *Copy : Copies) {
      IndexedAccess *Nearest = nullptr;
      for (IndexedAccess *Main : Copies.take_front(MaxCandidates))
        if (isBoundaryOf(*Copy, *Main) &&
            (!Nearest || std::abs(Main->Offset - Copy->Offset) <
                             std::abs(Nearest->Offset - Copy->Offset)))
          Nearest = Main;
      if (Nearest)
        Nearest->Executions += std::exchange(Copy->Executions, 0);
    }
  erase_if(Accesses,
           [](const IndexedAccess &Access) { return Access.Executions == 0; });
}

AccessIndex::AccessIndex(const Run &Profile) {
  if (Profile.Accesses.empty() && Profile.LocalAccesses.empty())
    return;
  for (const DataAccess &Access :
       concat<const DataAccess>(Profile.Accesses, Profile.LocalAccesses)) {
    IndexedAccess &Added = Accesses.emplace_back(indexed(Access));
    Added.Copies = copiesOf(Access);
    if (Access.Kind == AccessKind::Block)
      if (unsigned Loop = sourceLoopOf(Profile, Access))
        Added.Context = Loop;
  }
  joinBoundaries(Accesses);
  stable_sort(Accesses, [](const IndexedAccess &A, const IndexedAccess &B) {
    return A.Context < B.Context;
  });
  Reached.resize(Profile.Contexts.size());
  Starts.resize(Profile.Contexts.size() + 1);
  for (const IndexedAccess &Access : Accesses) {
    ++Starts[Access.Context + 1];
    for (unsigned I = Access.Context; !Reached[I];
         I = Profile.Contexts[I].Parent)
      Reached[I] = true;
  }
  std::partial_sum(Starts.begin(), Starts.end(), Starts.begin());
  for (auto [Begin, End] : zip(Starts, drop_begin(Starts))) {
    auto OfContext = MutableArrayRef(Accesses).slice(Begin, End - Begin);
    borrowWindows(OfContext);
    borrowMoves(OfContext);
  }
}

ArrayRef<IndexedAccess> AccessIndex::of(unsigned Context) const {
  if (empty())
    return {};
  return ArrayRef(Accesses).slice(Starts[Context],
                                  Starts[Context + 1] - Starts[Context]);
}

/// How each of the first \p Count of \p Copies moves to the later ones.
static Move stepAcross(ArrayRef<IndexedAccess *> Copies, size_t First,
                       size_t Count) {
  Move Motion;
  Motion.Bytes = Copies[First + Count]->Offset - Copies[First]->Offset;
  double Least = HUGE_VAL, Greatest = -HUGE_VAL;
  for (size_t I = First; I < Copies.size(); I += Count) {
    Least = std::min(Least, Copies[I]->Offset);
    Greatest = std::max(Greatest, Copies[I]->Offset);
    Motion.Scatters |=
        I != First &&
        (Copies[I]->Offset - Copies[I - Count]->Offset != Motion.Bytes ||
         Copies[I]->IndexKey != Copies[First]->IndexKey);
  }
  if (Motion.Scatters) {
    Motion.Bytes = 0;
    Motion.FromData = true;
    Motion.SpreadBytes = Greatest - Least;
  }
  return Motion;
}

void rollUp(std::vector<IndexedAccess> &Accesses, unsigned Loop, double Trips) {
  // The copies of one place in the source are in the order of the iterations.
  std::map<std::tuple<Location, bool, unsigned, size_t>,
           SmallVector<IndexedAccess *, 8>>
      Places;
  for (IndexedAccess &Access : Accesses)
    if (const DataAccess &Recorded = *Access.Recorded; Access.wasUnrolled(Loop))
      Places[{Recorded.Where, Recorded.Writes, Recorded.Targets[0].Object,
              Access.Levels.size()}]
          .push_back(&Access);
  for (ArrayRef<IndexedAccess *> Copies : make_second_range(Places)) {
    // With fewer, the optimizer has merged some.
    if (Trips < 2 || std::fmod(Copies.size(), Trips) != 0 ||
        Trips != std::round(Trips))
      continue;
    size_t Count = Copies.size() / toCount(Trips);
    for (size_t First = 0; First != Count; ++First) {
      IndexedAccess &Rolled = *Copies[First];
      LoopMove Level = {Loop, stepAcross(Copies, First, Count), {}};
      Rolled.Levels.insert(
          partition_point(Rolled.Levels,
                          [&](const LoopMove &L) { return L.Loop > Loop; }),
          Level);
      for (size_t I = First + Count; I < Copies.size(); I += Count)
        Rolled.Executions += std::exchange(Copies[I]->Executions, 0);
    }
  }
  erase_if(Accesses,
           [](const IndexedAccess &Access) { return Access.Executions == 0; });
}

} // namespace offload
