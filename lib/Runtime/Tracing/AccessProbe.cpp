//===- AccessProbe.cpp - What one probe has seen on one call path ---------===//

#include "AccessProbe.h"
#include "../DryRun/Guards.h"
#include "../Process/Process.h"
#include "../Support/Arena.h"
#include "Digits.h"
#include "Windows.h"

extern "C" void *__libc_stack_end; // NOLINT

namespace offload::rt {
namespace {

/// An access keeps the parts of one object apart for so many roots, as in a
/// swap within a pool. A root that moves more often than that sweeps the
/// object.
constexpr unsigned MaxRoots = 4, MaxRanges = format::LastSlot + 2 * MaxRoots;
/// Unknown memory that lies this near is taken for more of the same.
constexpr uint64_t NearBytes = 1 << 20;

/// Unknown memory on a stack is a small local of some caller.
bool isOnStack(uint64_t Address) {
  constexpr uint64_t NearTop = 1 << 20;
  auto StackPointer = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  auto MainTop = reinterpret_cast<uintptr_t>(__libc_stack_end) + NearTop;
  return Address - StackPointer < NearTop / 16 ||
         MainTop - Address < NearTop + mainStackBytes();
}

bool isNear(const ObjectRange &Old, const Footprint &Part) {
  const format::RangeRecord &Bounds = Old.Record;
  if (Old.Owner)
    return format::slotOf(Bounds.Begin) == format::slotOf(Part.Range.Begin);
  uint64_t Slack = std::max(NearBytes, Bounds.End - Bounds.Begin);
  return Part.Range.End + Slack >= Bounds.Begin &&
         Part.Range.Begin <= Bounds.End + Slack;
}

ObjectRange *findRange(AccessState &Access, const Footprint &Part) {
  ObjectRange *Near = nullptr, *InGroup = nullptr;
  unsigned NumNear = 0;
  for (ObjectRange *Old : newestFirst(Access.Ranges)) {
    if (Old->Owner != Part.Block.Owner)
      continue;
    if (Old->RootPlace == Part.RootPlace)
      return Old;
    InGroup = Old->Owner ? Old : nullptr;
    if (isNear(*Old, Part)) {
      Near = Near ? Near : Old;
      if (++NumNear == MaxRoots || Old->Record.Sweeps)
        break;
    }
  }
  if (NumNear == MaxRoots || (Near && Near->Record.Sweeps) ||
      Access.NumRanges == MaxRanges) {
    ObjectRange *Shared = Near ? Near : InGroup;
    if (Shared)
      Shared->Record.Sweeps = 1;
    return Shared;
  }
  auto *NewRange = allocate<ObjectRange>();
  if (!NewRange)
    return nullptr;
  NewRange->Owner = Part.Block.Owner;
  NewRange->RootPlace = Part.RootPlace;
  NewRange->Record.Group = NewRange->Owner ? NewRange->Owner->Id : 0;
  NewRange->Record.Begin = Part.Range.Begin;
  NewRange->Record.End = Part.Range.End;
  NewRange->Record.FirstSeen = nextMoment();
  ++Access.NumRanges;
  Access.Grew = true;
  publish(Access.Ranges, NewRange);
  return NewRange;
}

ObjectRange *addRange(AccessProbe &Probe, const RangeEvaluator &Nest,
                      unsigned Index) {
  AccessState &Access = Probe.Accesses[Index];
  const ProgramAccess &Shape = Nest.access(Index);
  const Footprint &Part = Nest.Footprints[Index];
  bool Unknown = !Part.Block.Owner;
  if (Part.Range.empty() || (Shape.Flags & ProgramAccess::Hidden) ||
      (Unknown &&
       (isOnStack(Part.Range.Begin) || format::slotOf(Part.Range.bytes()) ||
        (!Shape.Loop && (Shape.Flags & ProgramAccess::Opaque)))))
    return nullptr;
  uint32_t NumBefore = Access.NumRanges;
  ObjectRange *Range = findRange(Access, Part);
  if (Access.NumRanges != NumBefore)
    Probe.LastNewEntry = Probe.Record.Entries;
  if (Range) {
    Access.Wanders |= Range->Record.Begin != Part.Range.Begin;
    Access.Grew |= Part.Range.Begin < Range->Record.Begin ||
                   Part.Range.End > Range->Record.End;
    Range->Record.Begin = std::min(Range->Record.Begin, Part.Range.Begin);
    Range->Record.End = std::max(Range->Record.End, Part.Range.End);
  }
  return Range;
}

/// From entry to entry an access moves as the caller's loop makes it.
void count(AccessState &Access, const CachedEntry::AccessSample &Sample,
           bool Continues) {
  Access.SummedShare += Sample.Share;
  if (!Sample.Range)
    return;
  format::AccessRecord &Record = Access.Record;
  ++Sample.Range->Record.Entries;
  Record.SummedLength += Sample.Length;
  if (!Access.MinLength || Sample.Length < Access.MinLength)
    Access.MinLength = Sample.Length;
  auto Move = static_cast<int64_t>(Sample.First - Access.LastAddress);
  if (Access.LastAddress && Move && Record.Move &&
      (Move < 0) != (Record.Move < 0))
    ++Record.Rewinds;
  if (Continues && Access.LastAddress) {
    if (!Access.Votes)
      Record.Move = Move;
    Access.Votes += Move == Record.Move ? 1 : -1;
    Record.SteadyMoves += Move == Access.LastMove || !Record.Moves;
    ++Record.Moves;
    Access.LastMove = Move;
  }
  Access.LastAddress = Sample.First;
  if (Sample.Block.Owner && Sample.Block.holds(Sample.First))
    recordEntry(Access, Sample.Block.Owner, Sample.Block.placeOf(Sample.First),
                Continues);
}

void count(format::CheckRecord &Check, OverlapVerdict::Severity Kind) {
  ++Check.Checked;
  Check.Independent += Kind == OverlapVerdict::Independent;
  Check.Overlapping += Kind >= OverlapVerdict::Overlapping;
}

/// Keeps the strides and windows of the largest entry, within a factor of 2.
void keepIfTypical(AccessProbe &Probe, RangeEvaluator &Nest,
                   const CachedEntry::AccessSample *Samples) {
  uint64_t Bytes = 0;
  for (unsigned I = 0; I != Probe.NumAccesses; ++I)
    Bytes += Samples[I].Range ? Nest.Footprints[I].Range.bytes() : 0;
  if (Bytes <= 2 * Probe.TypicalBytes)
    return;
  Probe.TypicalBytes = Bytes;
  Nest.findStrides();
  for (unsigned I = 0; I != Probe.NumAccesses; ++I) {
    AccessState &Access = Probe.Accesses[I];
    const Footprint &Part = Nest.Footprints[I];
    uint64_t First = Part.First;
    Access.Typical = Samples[I].Range;
    Access.Record.FirstPlace = Nest.place(I, First) ? First : Part.Range.Begin;
    // A branch keeps `a[i - n]` from the iterations that would precede `a`.
    if (const Block &Array = Part.Block;
        Array.Owner && !Nest.access(I).Irregular &&
        !(Nest.access(I).Flags & ProgramAccess::Opaque) &&
        Part.First < Array.Start && Array.holds(2 * Array.Start - Part.First))
      Access.Record.FirstPlace =
          Array.placeOf(Array.Start) - (Array.Start - Part.First);
    for (unsigned Level = 0; Level != Access.Depth; ++Level)
      Access.Levels[Level].Record = {
          Part.Strides[Level],
          Part.SummedReach[Level] /
              std::max<uint64_t>(Part.NumReaches[Level], 1)};
  }
  findDigits(Nest, Probe);
  recordWindows(Nest, Probe);
}

void evaluateEntry(AccessProbe &Probe, RangeEvaluator &Nest, CachedEntry &Into,
                   unsigned PartIndex) {
  Into.Generation = blockGeneration();
  Nest.findRanges(Probe.Record.Entries, PartIndex);
  for (unsigned I = 0; I != Probe.NumAccesses; ++I) {
    const Footprint &Part = Nest.Footprints[I];
    CachedEntry::AccessSample &Sample = Into.Samples[I];
    Sample = {addRange(Probe, Nest, I), Part.First, Part.Length, Part.Block};
    Sample.Strays = Part.Strays;
    if (PartIndex && !Part.Hits)
      Sample = {nullptr, 0, 0, {}, /*Share=*/0};
    else if (PartIndex || Part.Strays)
      Sample.Share = float(Part.Hits) / float(Part.Samples);
  }
  for (unsigned Loop = 1; !PartIndex && Loop != Probe.NumLoops; ++Loop) {
    if (!(Nest.loop(Loop).Flags & ProgramLoop::Checked))
      continue;
    OverlapVerdict Verdict = checkOverlap(Nest, Loop);
    Into.Verdicts[Loop] = Verdict.Kind;
    format::CheckRecord &Check = Probe.Checks[Loop];
    if (Verdict.Kind >= OverlapVerdict::Overlapping && !Check.Distance) {
      Check.Written = Verdict.Written;
      Check.Other = Verdict.Other;
      Check.Distance = Verdict.Distance;
    }
  }
  keepIfTypical(Probe, Nest, Into.Samples);
}

/// The same addresses may be other blocks by now.
bool isStillValid(CachedEntry &Old, unsigned NumAccesses) {
  uint64_t Generation = blockGeneration();
  for (unsigned I = 0; I != NumAccesses && Generation != Old.Generation; ++I) {
    const CachedEntry::AccessSample &AccessSample = Old.Samples[I];
    if (I && AccessSample.Block.Owner &&
        AccessSample.Block == Old.Samples[I - 1].Block)
      continue;
    if (!(locate(AccessSample.Block.Owner
                     ? AccessSample.Block.Start
                     : AccessSample.First) == AccessSample.Block))
      return false;
  }
  Old.Generation = Generation;
  return true;
}

CachedEntry &findOrEvaluate(AccessProbe &Probe, RangeEvaluator &Nest,
                            uint64_t Hash, unsigned PartIndex) {
  CachedEntry *Entry =
      std::find_if(Probe.Cache, Probe.Cache + AccessProbe::CacheSize,
                   [&](const CachedEntry &Old) { return Old.Hash == Hash; });
  if (Entry == Probe.Cache + AccessProbe::CacheSize)
    Entry = &Probe.Cache[Probe.NextEvicted++ % AccessProbe::CacheSize];
  // The indices that a nest loads may change, so it is evaluated again now and
  // then.
  uint64_t Entries = Probe.Record.Entries;
  bool Due = Entries >= 8 && (Entries & (Entries - 1)) == 0 &&
             __builtin_ctzll(Entries) % 3 == 0;
  if (Entry->Hash != Hash || Due || !isStillValid(*Entry, Probe.NumAccesses))
    evaluateEntry(Probe, Nest, *Entry, PartIndex);
  Entry->Hash = Hash;
  return *Entry;
}

/// Follows the accesses that strayed in \p First into their other groups.
void observeOtherParts(AccessProbe &Probe, RangeEvaluator &Nest, uint64_t Hash,
                       const CachedEntry &First) {
  const CachedEntry::AccessSample *Last = First.Samples;
  AccessProbe *PartProbe = &Probe;
  auto Strays = [](const CachedEntry::AccessSample &Sample) {
    return Sample.Strays;
  };
  for (unsigned Ordinal = 1;
       Ordinal != MaxParts &&
       std::any_of(Last, Last + Probe.NumAccesses, Strays);
       ++Ordinal) {
    if (!PartProbe->NextPart)
      __atomic_store_n(&PartProbe->NextPart, makeProbe(Nest.program()),
                       __ATOMIC_RELEASE);
    PartProbe = PartProbe->NextPart;
    if (!PartProbe)
      return;
    for (unsigned I = 0; I != Probe.NumAccesses; ++I) {
      Nest.EarlierGroups[I][Ordinal - 1] = Last[I].Block.Owner;
      Nest.HasMoreParts[I] = Last[I].Strays;
    }
    ++PartProbe->Record.Entries;
    Last = findOrEvaluate(*PartProbe, Nest, Hash, Ordinal).Samples;
    for (unsigned I = 0; I != Probe.NumAccesses; ++I)
      count(PartProbe->Accesses[I], Last[I], /*Continues=*/false);
  }
}

} // namespace

AccessProbe *makeProbe(const AddressProgram &Program) {
  auto *Probe = allocate<AccessProbe>();
  auto *Accesses = allocate<AccessState>(Program.NumAccesses);
  if (!Probe || !Accesses)
    return nullptr;
  Probe->NumAccesses = Program.NumAccesses;
  Probe->NumLoops = Program.NumLoops;
  Probe->Accesses = Accesses;
  // Straight code has no levels or checks, and is not worth caching.
  if (Program.NumLoops == 1)
    return Probe;
  for (unsigned I = 0; I != Program.NumAccesses; ++I) {
    Accesses[I].Depth = Program.loops()[Program.accesses()[I].Loop].Depth;
    if (!(Accesses[I].Levels = allocate<LevelState>(Accesses[I].Depth)))
      return nullptr;
  }
  for (CachedEntry &Entry : Probe->Cache) {
    Entry.Samples = allocate<CachedEntry::AccessSample>(Program.NumAccesses);
    Entry.Verdicts = allocate<OverlapVerdict::Severity>(Program.NumLoops);
    if (!Entry.Samples || !Entry.Verdicts)
      return nullptr;
  }
  Probe->Checks = allocate<format::CheckRecord>(Program.NumLoops);
  return Probe->Checks ? Probe : nullptr;
}

void observe(AccessProbe &Probe, RangeEvaluator &Nest, uint64_t Hash) {
  bool Continues = Probe.Continues;
  Probe.Continues = true;
  ++Probe.Record.Entries;
  if (Probe.NumLoops == 1) {
    Nest.findRanges(0);
    for (unsigned I = 0; I != Probe.NumAccesses; ++I) {
      AccessState &Access = Probe.Accesses[I];
      const Footprint &Part = Nest.Footprints[I];
      ObjectRange *Range = addRange(Probe, Nest, I);
      count(Access, {Range, Part.First, Part.Length, Part.Block}, Continues);
      if (!Access.Typical) {
        Access.Typical = Range;
        Access.Record.FirstPlace = Part.Range.Begin;
      }
    }
    return;
  }
  const CachedEntry &Entry = findOrEvaluate(Probe, Nest, Hash, 0);
  for (unsigned I = 0; I != Probe.NumAccesses; ++I)
    count(Probe.Accesses[I], Entry.Samples[I], Continues);
  observeOtherParts(Probe, Nest, Hash, Entry);
  for (unsigned Loop = 1; Loop != Probe.NumLoops; ++Loop)
    if (Nest.loop(Loop).Flags & ProgramLoop::Checked)
      count(Probe.Checks[Loop], Entry.Verdicts[Loop]);
  if (!(Nest.loop(1).Flags & ProgramLoop::Checked))
    return;
  clearNextLoop(Entry.Verdicts[1] == OverlapVerdict::Independent ? Probe.Module
                                                                 : nullptr,
                Nest.program().sourceLoop());
  if (Entry.Verdicts[1] >= OverlapVerdict::Overlapping)
    suspectNextLoop();
}

} // namespace offload::rt
