//===- Clock.cpp - The time that an idle machine would take ---------------===//

#include "Clock.h"
#include "../Support/Arena.h"
#include "../Support/System.h"
#include "RoutineCalls.h"
#include <algorithm>
#include <iterator>
#include <utility>

namespace offload::rt {
namespace {

/// Many of the scheduler's time slices, so that few waits span two epochs.
constexpr int64_t EpochNanos = 250'000'000;
/// An epoch is disturbed if its waits are more than 1 in so many of its time.
constexpr int64_t DisturbedRatio = 50;

struct OpenEpoch {
  /// Without stops.
  int64_t PassedNanos;
  int64_t StoppedNanos;
  /// Summed over all threads.
  int64_t QueuedNanos;
  /// The time in which no thread was at work, less the idle threads' waits.
  int64_t IdleNanos;
  /// The samples that have pending charges.
  Sample *Charged;
} Epoch;

Elapsed Total;
/// Where the last tick was charged, if it found no thread at work.
Sample *LastIdle;
/// The last epoch was disturbed. Waits are then read at each tick, to find
/// their sites.
std::atomic<bool> Disturbed;
std::atomic<bool> Busy;
/// The process's time on all cores at the last tick, if that found a thread in
/// a library's routine; else 0.
uint64_t LastProcessNanos;
/// The union of the threads' affinity masks, as each was when first seen.
uint64_t Cores[64];

uint64_t coreNanosOf(long ThreadId) {
  // The kernel's MAKE_THREAD_CPUCLOCK(ThreadId, CPUCLOCK_SCHED).
  return clockNanos(clockid_t(~unsigned(ThreadId) << 3 | 6));
}

void addCoresOf(long ThreadId) {
  uint64_t Allowed[std::size(Cores)];
  long Bytes =
      systemCall(SYS_sched_getaffinity, ThreadId, sizeof(Allowed), Allowed);
  Total.Delays.NumCores = 0;
  for (long Word = 0; Word != long(std::size(Cores)); ++Word) {
    if (Word < Bytes / long(sizeof(uint64_t)))
      Cores[Word] |= Allowed[Word];
    Total.Delays.NumCores += __builtin_popcountll(Cores[Word]);
  }
}

/// By how much a count has grown. A thread that has ended reads as 0.
int64_t growth(uint64_t &Last, uint64_t Now) {
  return Now > Last ? int64_t(Now - std::exchange(Last, Now)) : 0;
}

/// What \p Worker has waited since the last call.
int64_t takeWaits(Thread &Worker) {
  ThreadClock &Clock = Worker.Clock;
  int64_t Waits = growth(Clock.QueuedNanos, Worker.LastQueuedNanos.exchange(0));
  if (!Worker.Alive)
    return Waits;
  long Id = Worker.Id;
  if (Id == Clock.Id)
    return Waits + growth(Clock.QueuedNanos, queuedNanosOf(Id));
  __atomic_store_n(&Clock.Id, Id, __ATOMIC_RELAXED);
  Clock.QueuedNanos = queuedNanosOf(Id);
  Clock.CoreNanos = 0;
  addCoresOf(Id);
  // It may have run for long before it first entered a frame.
  return Waits + (int64_t(Clock.QueuedNanos) <= Epoch.PassedNanos
                      ? int64_t(Clock.QueuedNanos)
                      : 0);
}

Sample::Pending &pending(Sample &Charged) {
  if (!std::exchange(Charged.Epoch.Listed, true))
    Charged.Epoch.Next = std::exchange(Epoch.Charged, &Charged);
  return Charged.Epoch;
}

/// A thread that waits stays at its site. So of a wait that has now ended, the
/// part before this tick belongs where the last tick found the thread, and the
/// rest to \p Now, where this one does. Unless both found it at work, that rest
/// was most likely spent at a barrier or in waking. Returns the thread's time
/// on a core since the last call.
int64_t refundWaits(Thread &Worker, Sample *Now, int64_t TickNanos) {
  ThreadClock &Clock = Worker.Clock;
  int64_t Waits = takeWaits(Worker);
  int64_t OnCore =
      Worker.Alive ? growth(Clock.CoreNanos, coreNanosOf(Clock.Id)) : 0;
  Clock.OnCoreNanos += OnCore;
  Clock.WaitedNanos += Waits;
  Epoch.QueuedNanos += Waits;
  int64_t Recent = std::clamp<int64_t>(TickNanos - OnCore, 0, Waits);
  int64_t AtLast = Clock.Last ? Waits - Recent : 0;
  int64_t AtNow = Clock.Last && Now ? Recent : 0;
  Clock.WorkNanos -= AtLast + AtNow;
  Epoch.IdleNanos -= Waits - AtLast - AtNow;
  // Otherwise they are the waits of a whole epoch, whose sites shrink alike.
  if (!Disturbed)
    return OnCore;
  auto Refund = [](Sample *Charged, int64_t Nanos) {
    if (Charged && Nanos)
      pending(*Charged).QueuedNanos += Nanos;
  };
  Refund(Clock.Last, AtLast);
  Refund(Now, AtNow);
  Refund(LastIdle, Waits - AtLast - AtNow);
  return OnCore;
}

/// Gives \p Charged, which is at \p Where, a part of a tick that so many \p
/// Working threads share.
void charge(Sample *Charged, const Site &Where, int64_t Nanos,
            uint32_t Working) {
  if (!Charged || !Nanos)
    return;
  Sample::Pending &Charges = pending(*Charged);
  Charges.WallNanos += Nanos / Working;
  Charges.ThreadNanos += Nanos;
  Charges.InTeam = Where.Owner->InTeam && !(Charged->Callee & WaitingCallee);
}

/// Shares a tick between \p Charged and the runtime.
void chargeThread(Thread &Worker, Sample *Charged, Site &Where, int64_t Nanos,
                  uint32_t Working) {
  int64_t Ours = Worker.Overhead.take(std::min(Worker.Clock.TickNanos, Nanos));
  if (Ours)
    charge(sampleAt(Where, RuntimeCallee), Where, Ours, Working);
  charge(Charged, Where, Nanos - Ours, Working);
}

/// The site of a thread that is at work, or null: a thread outside every frame
/// and the runtime is taken to be an idle member of a pool.
Site *workingSite(const Thread &Worker) {
  Site *Where = acquire(Worker.Current);
  bool Idle = !Where->Owner->Parent || (acquire(Where->Callee) & WaitingCallee);
  return Worker.Alive && (!Idle || Worker.Overhead.isRunning()) ? Where
                                                                : nullptr;
}

/// A library's own threads enter no frame, and show only in the process's time,
/// which was \p Before at the last tick. The caller has had \p OwnNanos since.
void watchLibrary(RoutineCalls &Calls, uint64_t Before, int64_t OwnNanos,
                  uint32_t Working) {
  if (!LastProcessNanos)
    LastProcessNanos = clockNanos(CLOCK_PROCESS_CPUTIME_ID);
  if (!Before || LastProcessNanos < Before)
    return;
  Calls.Record.WatchedNanos += OwnNanos;
  Calls.Record.CoreNanos += (LastProcessNanos - Before) / Working;
}

/// Threads that are at work share the time. If there is none, the oldest has
/// it.
void chargeTick(int64_t Nanos) {
  Thread *Threads = acquire(TheForest.Threads), *Oldest = nullptr;
  uint32_t Working = 0;
  for (Thread *Worker : newestFirst(Threads)) {
    Working += workingSite(*Worker) != nullptr;
    if (Worker->Alive)
      Oldest = Worker;
  }
  Total.MaxThreads = std::max(Total.MaxThreads, Working);
  // Threads move on between the two walks; no more than the tick is charged.
  uint32_t Shares = Working;
  uint64_t ProcessNanos = std::exchange(LastProcessNanos, 0);
  for (Thread *Worker : newestFirst(Threads)) {
    ThreadClock &Clock = Worker->Clock;
    Site *Where = Shares ? workingSite(*Worker) : nullptr;
    Sample *Now = nullptr;
    // Where a thread calls the runtime is no fair sample of the program's time.
    if (Where && Clock.Last && Worker->Overhead.isRunning()) {
      Where = Clock.LastSite;
      Now = Clock.Last;
    } else if (Where) {
      Now = sampleAt(*Where, acquire(Where->Callee));
    }
    Clock.TickNanos = Disturbed ? refundWaits(*Worker, Now, Nanos) : Nanos;
    Clock.Last = Now;
    Clock.LastSite = Where;
    if (!Where)
      continue;
    chargeThread(*Worker, Now, *Where, Nanos, Working);
    Clock.WorkNanos += Nanos;
    Clock.InTeam |= Where->Owner->InTeam;
    --Shares;
    if (RoutineCalls *Calls = Now ? acquire(Now->Calls) : nullptr)
      watchLibrary(*Calls, ProcessNanos, Clock.TickNanos, Working);
  }
  LastIdle = nullptr;
  if (Shares == Working && Oldest) {
    Site &Where = *acquire(Oldest->Current);
    LastIdle = sampleAt(Where, acquire(Where.Callee));
    chargeThread(*Oldest, LastIdle, Where, Nanos, 1);
    Epoch.IdleNanos += Nanos;
  }
}

int64_t numCores() {
  return std::max<int64_t>(int64_t(Total.Delays.NumCores), 1);
}

uint64_t workNanos(const Sample::Pending &Charges) {
  return Charges.ThreadNanos -
         std::min(Charges.ThreadNanos, Charges.QueuedNanos);
}

/// How long the epoch would have been on an idle machine: the greatest of
/// three lower bounds, which is exact for one thread and where none waited.
int64_t undisturbedNanos(int64_t TeamSize) {
  int64_t LongestWork = 0, LongestOnCore = 0, WorkOnCores = 0;
  for (Thread *Worker : newestFirst(TheForest.Threads)) {
    ThreadClock &Clock = Worker->Clock;
    int64_t Work = std::max<int64_t>(
        std::min(std::exchange(Clock.WorkNanos, 0),
                 Epoch.PassedNanos - std::exchange(Clock.WaitedNanos, 0)),
        0);
    int64_t OnCore = std::exchange(Clock.OnCoreNanos, 0);
    if (!Worker->Alive)
      OnCore = Work;
    LongestWork = std::max(LongestWork, Work);
    LongestOnCore = std::max(LongestOnCore, OnCore);
    WorkOnCores += std::min(Work, OnCore);
  }
  // What runs outside a team that outnumbers the cores has a core to itself.
  int64_t Outside = 0;
  for (Sample *Charged = Epoch.Charged; Charged && TeamSize > numCores();
       Charged = Charged->Epoch.Next)
    if (!Charged->Epoch.InTeam && !(Charged->Callee & WaitingCallee))
      Outside += int64_t(workNanos(Charged->Epoch));
  Outside = std::min({Outside, LongestWork, WorkOnCores});
  // A sampler that was late while the program ran has seen no stop.
  int64_t Unstopped = std::clamp<int64_t>(LongestOnCore - Epoch.PassedNanos, 0,
                                          Epoch.StoppedNanos);
  // A wait delays the end at most once; a thread's work is serial; and threads
  // that outnumber the cores wait on an idle machine too.
  int64_t Nanos =
      std::min(Epoch.PassedNanos,
               std::max({Epoch.PassedNanos - Epoch.QueuedNanos,
                         LongestWork + std::max<int64_t>(Epoch.IdleNanos, 0),
                         Outside + (WorkOnCores - Outside) / numCores()}));
  Total.Delays.QueuedNanos += Epoch.PassedNanos - Nanos;
  Total.Delays.StoppedNanos += Epoch.StoppedNanos - Unstopped;
  return Nanos + Unstopped;
}

/// Shares out \p Nanos among the epoch's samples. The members of a team that
/// is disturbed work in turn, but on an idle machine would have worked at once.
void settleSamples(int64_t Nanos, uint32_t TeamSize) {
  double Sum = 0;
  for (Sample *Charged = Epoch.Charged; Charged;
       Charged = Charged->Epoch.Next) {
    Sample::Pending &Charges = Charged->Epoch;
    uint64_t Work = workNanos(Charges);
    Charged->ThreadNanos += Work;
    if (Charges.InTeam && TeamSize > 1)
      Charges.WallNanos = Work / std::min<int64_t>(TeamSize, numCores());
    else if (Work != Charges.ThreadNanos)
      Charges.WallNanos = uint64_t(double(Charges.WallNanos) * double(Work) /
                                   double(Charges.ThreadNanos));
    Sum += double(Charges.WallNanos);
  }
  for (Sample *Charged = Epoch.Charged; Charged;) {
    if (Sum > 0)
      Charged->WallNanos +=
          uint64_t(double(Charged->Epoch.WallNanos) / Sum * double(Nanos));
    Charged = std::exchange(Charged->Epoch, {}).Next;
  }
}

} // namespace

uint64_t queuedNanosOf(long ThreadId) {
  Text<64> Name;
  Name << "/proc/self/task/" << uint64_t(ThreadId) << "/schedstat";
  char Line[48];
  if (!readFile(Name.str(), Line))
    return 0;
  // The time on a core comes first.
  const char *Next = Line;
  takeNumber(Next);
  return *Next ? takeNumber(++Next) : 0;
}

void resetClock() {
  Epoch = {};
  Total = {0, {}, 1};
  LastIdle = nullptr;
  Disturbed = true;
  for (Thread *Worker : newestFirst(TheForest.Threads)) {
    Worker->Clock = {};
    Worker->LastQueuedNanos = 0;
  }
  skipWaits();
}

void addTime(uint64_t PassedNanos, uint64_t StoppedNanos, bool Sampled) {
  auto Nanos = int64_t(PassedNanos - StoppedNanos);
  Epoch.PassedNanos += Nanos;
  Epoch.StoppedNanos += int64_t(StoppedNanos);
  if (!Sampled) {
    LastProcessNanos = 0;
    return;
  }
  chargeTick(Nanos);
  if (Epoch.PassedNanos >=
      EpochNanos + std::min(Epoch.QueuedNanos, 4 * EpochNanos))
    settleClock();
}

const Elapsed &settleClock() {
  uint32_t TeamSize = 0;
  for (Thread *Worker : newestFirst(TheForest.Threads)) {
    refundWaits(*Worker, nullptr, 0);
    TeamSize += std::exchange(Worker->Clock.InTeam, false);
  }
  bool Waited = Epoch.QueuedNanos * DisturbedRatio > Epoch.PassedNanos;
  int64_t Nanos = undisturbedNanos(TeamSize);
  settleSamples(Nanos, Waited ? TeamSize : 0);
  Total.WallNanos += Nanos;
  Disturbed = Waited;
  Busy = Epoch.QueuedNanos * 4 > Epoch.PassedNanos;
  Epoch = {};
  return Total;
}

uint64_t longestTickNanos() {
  int64_t Nanos = 0;
  for (const Thread *Worker : newestFirst(TheForest.Threads))
    Nanos = std::max(Nanos, Worker->Clock.TickNanos);
  return Nanos;
}

bool isMachineBusy() { return Busy.load(std::memory_order_relaxed); }

void skipWaits() {
  for (Thread *Worker : newestFirst(TheForest.Threads)) {
    takeWaits(*Worker);
    Worker->Overhead.discard();
    if (Worker->Alive)
      Worker->Clock.CoreNanos = coreNanosOf(Worker->Clock.Id);
  }
}

void noteThreadEnd(Thread &Ended) {
  // One that no tick has seen was too short to be worth three system calls.
  if (long Id = Ended.Id; Id == acquire(Ended.Clock.Id))
    Ended.LastQueuedNanos = queuedNanosOf(Id);
}

} // namespace offload::rt
