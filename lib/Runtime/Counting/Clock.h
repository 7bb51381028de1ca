//===- Clock.h - The time that an idle machine would take -------*- C++ -*-===//
//
// Each tick charges the time that has passed to the site that each thread is
// in. Time in which the process was stopped, or its threads waited for a core,
// is taken out; sleeping and I/O stay in. The kernel reports a wait only when
// it is over, so charges gather in an *epoch*, and are settled when that
// closes.
//
// Only raw system calls are made, and by one thread at a time.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_RUNTIME_COUNTING_CLOCK_H
#define OFFLOAD_LIB_RUNTIME_COUNTING_CLOCK_H

#include "CallTree.h"

namespace offload::rt {

struct Elapsed {
  /// Of the closed epochs.
  uint64_t WallNanos;
  format::DelayRecord Delays;
  /// The most threads that were at work at once.
  uint32_t MaxThreads;
};

/// At the start of a process, or of the child of a fork.
void resetClock();

/// Adds \p PassedNanos, of which the process was stopped for \p StoppedNanos.
/// \p Sampled says that this moment is a fair sample of them.
void addTime(uint64_t PassedNanos, uint64_t StoppedNanos, bool Sampled);

/// Closes the epoch.
const Elapsed &settleClock();

/// After a pause, whose start closed the epoch: discards the waits since then.
void skipWaits();

/// On a thread that ends. May be called at any time.
void noteThreadEnd(Thread &Ended);

/// The most time on a core that a thread had in the last tick.
uint64_t longestTickNanos();

/// True if threads have lately waited for a core for much of their time. May be
/// called at any time.
bool isMachineBusy();

/// Time each call to MPI, before and after it on the thread that makes it.
void beginMessage();
void endMessage();

/// How long a thread has waited for a core; 0 if the kernel does not say.
uint64_t queuedNanosOf(long ThreadId);

} // namespace offload::rt

#endif
