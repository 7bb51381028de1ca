//===- AccessProbe.h - What one probe has seen on one call path -*- C++ -*-===//
//
// Only the thread that made a probe changes it. Its lists only grow, so the
// writer can read them while the program runs.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_RUNTIME_TRACING_ACCESSPROBE_H
#define OFFLOAD_LIB_RUNTIME_TRACING_ACCESSPROBE_H

#include "Overlap.h"

namespace offload::rt {

class Output;
struct DigitSearch;
struct Windows;

/// The part of one object that an access went to from one root.
struct ObjectRange {
  ObjectRange *Older;
  BlockGroup *Owner;
  uint64_t RootPlace;
  format::RangeRecord Record;
};

struct LevelState {
  format::Level Record;
  Windows *Recorded;
  DigitSearch *Digits;
};

struct AccessState {
  format::AccessRecord Record;
  ObjectRange *Ranges, *Typical;
  uint32_t NumRanges, Depth;
  /// Outermost first.
  LevelState *Levels;
  /// Its first address in the last entry, and how far that had moved.
  uint64_t LastAddress;
  int64_t LastMove;
  /// The lead of `Record.Move` in a majority vote.
  uint64_t Votes;
  /// Over the entries: the shares of its executions that went to this part.
  double SummedShare;
  uint64_t MinLength;
  /// It has started at different places of one object.
  bool Wanders;
  /// It has reached a new place since its probe last fell asleep.
  bool Grew;
  /// Its first places in successive entries, once those have moved unevenly,
  /// and the group that they are in.
  Windows *Firsts;
  const BlockGroup *FirstsOwner;
  bool FirstsEnded;
};

/// An entry whose ranges were evaluated, and can be reused if its inputs recur.
struct CachedEntry {
  struct AccessSample {
    ObjectRange *Range;
    uint64_t First, Length;
    rt::Block Block;
    float Share = 1;
    /// As in Footprint.
    bool Strays = false;
  };
  uint64_t Hash, Generation;
  AccessSample *Samples;
  OverlapVerdict::Severity *Verdicts;
};

struct AccessProbe {
  AccessProbe *Older, *NextInBucket;
  uint32_t *Flag;
  const LoadedModule *Module;
  uint32_t ProgramOffset;
  Node *Frame;
  /// Null unless the probe is in a function that is no frame.
  Site *Caller;
  format::ProbeRecord Record;
  uint32_t NumAccesses, NumLoops;
  AccessState *Accesses;
  format::CheckRecord *Checks;
  bool ChecksOverlap;
  /// Has the next part of each access that picks among groups, and nothing of
  /// the budget or the checks. It is in no other list.
  AccessProbe *NextPart;

  static constexpr unsigned CacheSize = 4;
  CachedEntry Cache[CacheSize];
  unsigned NextEvicted;
  /// Of the entry that the levels and windows describe.
  uint64_t TypicalBytes;
  /// Its last entry was seen.
  bool Continues;
  /// The last entry in which an access got a new range.
  uint64_t LastNewEntry;

  // For ProbeScheduler.cpp.
  int64_t CreditCycles;
  uint64_t LastCycles, SpentCycles, DueCycles;
  /// Its last bursts that showed no new place.
  uint32_t QuietBursts;
  AccessProbe *NextAsleep;
  std::atomic<bool> Queued;
};

/// Returns null if memory ran out.
AccessProbe *makeProbe(const AddressProgram &Program);

/// Adds the entry that \p Nest was started on, which returned \p Hash.
void observe(AccessProbe &State, RangeEvaluator &Nest, uint64_t Hash);

/// Writes the records of all probes and groups of blocks.
void writeProbes(Output &Out);

} // namespace offload::rt

#endif
