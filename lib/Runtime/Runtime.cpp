//===- Runtime.cpp - The life of a profiled process -----------------------===//
//
// Start, fork, pause, checkpoints and exit. All state is constant-initialized
// and never destroyed, so loops may run before main and after it.
//
//===----------------------------------------------------------------------===//

#include "Counting/CallTree.h"
#include "Counting/Clock.h"
#include "Counting/RoutineCalls.h"
#include "Counting/Sampler.h"
#include "DryRun/Budget.h"
#include "DryRun/Guards.h"
#include "Messages/Communication.h"
#include "ObserverAPI.h"
#include "Process/Process.h"
#include "Support/Arena.h"
#include "Tracing/Blocks.h"
#include "Tracing/ProbeScheduler.h"
#include "Writer/Writer.h"
#include <algorithm>
#include <csignal>
#include <cstring>
#include <cxxabi.h>
#include <pthread.h>
#include <utility>

namespace offload::rt {
namespace {

constexpr uint64_t FirstCheckpointNanos = 10'000'000;
constexpr uint64_t LongestCheckpointGapNanos = 60 * NanosPerSecond;

Settings Options;
intptr_t CursorOffset;
bool TracesData;

/// What belongs to one process; a fork's child starts it anew.
struct ProcessState {
  format::ProcessRecord Record;
  long Pid;
  uint64_t LastTickNanos;
  /// When the sampler's last tick was over.
  uint64_t SamplerSleptNanos;
  /// Without pauses, but with stops and waits for a core.
  uint64_t PassedNanos;
  uint64_t NextCheckpointNanos;
  /// When the profile was last written for a process about to leave.
  uint64_t LeftNanos;
  /// The calls under way that need the sampler gone. `SamplerLocked` guards it.
  uint32_t NumSamplerStops;
  /// The final profile is written, and no checkpoint may replace it.
  bool Ended;
} Process;

bool Paused, WarnedOfFailure;

/// Guards `Process`, `Paused`, `WarnedOfFailure`, the samples and the file.
std::atomic<bool> Locked;
/// Taken before `Locked`, to stop or start the sampler.
std::atomic<bool> SamplerLocked;

class Lock : ScopeGuard {
public:
  explicit Lock(std::atomic<bool> &Flag = Locked) : Flag(Flag) {
    while (Flag.exchange(true, std::memory_order_acquire))
      sleepNanos(10'000);
  }
  ~Lock() { Flag.store(false, std::memory_order_release); }

private:
  std::atomic<bool> &Flag;
};

/// Accounts for the time since the last call. \p Sampled says that this moment
/// is a fair sample of it.
void advanceClock(bool Sampled) {
  uint64_t Now = clockNanos();
  uint64_t Passed = Now - std::exchange(Process.LastTickNanos, Now);
  if (Paused)
    return;
  Process.PassedNanos += Passed;
  Process.Record.NumTicks += Sampled;
  addTime(Passed,
          std::min(Passed, stoppedNanos(Now - Process.SamplerSleptNanos)),
          Sampled);
  if (Sampled)
    Process.SamplerSleptNanos = Now;
}

int save(bool Partial) {
  const Elapsed &Time = settleClock();
  format::ProcessRecord Record = Process.Record;
  Record.Flags |= TheForest.Flags | (Partial ? format::Partial : 0);
  Record.WallNanos = Time.WallNanos;
  Record.MaxThreads = Time.MaxThreads;
  format::DelayRecord Delays = Time.Delays;
  Delays.AgeNanos = clockNanos(CLOCK_REALTIME) - Record.StartNanos;
  return writeProfile(Options, Record, Delays, Paused);
}

/// The child of a fork may only be there to start another program.
bool isWorthSaving() {
  return !(Process.Record.Flags & format::Forked) || hasCounts();
}

/// For the program's own threads, which may call libc.
void saveOrWarn(bool Partial) {
  int Error = save(Partial);
  Process.LastTickNanos = clockNanos();
  if (!Error || WarnedOfFailure)
    return;
  WarnedOfFailure = true;
  const char *Cause = strerrordesc_np(Error);
  warn("cannot write the profile in '", Options.Folder.str(),
       "': ", Cause ? Cause : "unknown error",
       "; set OFFLOAD_PROFILE to a folder that can be written");
}

/// The gaps double, so a process that is killed loses at most half of its time.
/// In its first second, a profile that is slow to write is written less often.
void checkpoint() {
  constexpr uint64_t GapPerCost = 50;
  if (isWorthSaving())
    save(/*Partial=*/true);
  Process.SamplerSleptNanos = clockNanos();
  uint64_t CostNanos = Process.SamplerSleptNanos - Process.LastTickNanos;
  Process.NextCheckpointNanos = std::max(
      Process.PassedNanos +
          std::min(Process.PassedNanos, LongestCheckpointGapNanos),
      std::min(Process.PassedNanos + GapPerCost * CostNanos, NanosPerSecond));
}

void tick() {
  Lock Locking;
  uint64_t Last = Process.LastTickNanos;
  advanceClock(/*Sampled=*/true);
  wakeProbes();
  wakeGuards(Paused ? 0 : Process.LastTickNanos - Last);
  allowSmallBlocks(longestTickNanos());
  if (Paused)
    Process.SamplerSleptNanos = Process.LastTickNanos;
  if (!Process.Ended && Process.PassedNanos >= Process.NextCheckpointNanos)
    checkpoint();
}

void handOver(uint32_t User, uint32_t Group) {
  Lock Locking;
  if (Process.Ended)
    return;
  advanceClock(/*Sampled=*/false);
  save(/*Partial=*/true);
  handOverProfile(Options, User, Group);
}

void resumeSampling() {
  if (!startSampler({tick, handOver}))
    Process.Record.Flags |= format::Unsampled;
  Process.SamplerSleptNanos = Process.LastTickNanos = clockNanos();
}

void startProcess(uint32_t Flags) {
  Process = {};
  Process.Pid = systemCall(SYS_getpid);
  Process.Record.StartNanos = clockNanos(CLOCK_REALTIME);
  Process.Record.Level = Options.Level;
  Process.Record.Flags =
      Flags | (Options.NamedByLauncher ? format::NamedByLauncher : 0);
  Process.NextCheckpointNanos = FirstCheckpointNanos;
  if (!Options.Enabled)
    return;
  Lock Locking;
  resetClock();
  resumeSampling();
}

/// False in the child of a vfork or a bare clone, which has the parent's
/// counts.
bool isProfiling() {
  return Options.Enabled && Process.Pid == systemCall(SYS_getpid);
}

void controlSampler(bool Stops) {
  Lock SamplerLocking(SamplerLocked);
  if (Stops ? Process.NumSamplerStops++ : --Process.NumSamplerStops)
    return;
  if (Stops)
    stopSampler();
  Lock Locking;
  // The clock jumps if the program has joined a time namespace meanwhile.
  if (Stops)
    advanceClock(/*Sampled=*/false);
  else
    resumeSampling();
}

void setPaused(bool Pauses) {
  Lock Locking;
  advanceClock(/*Sampled=*/false);
  if (Paused != Pauses) {
    if (Pauses)
      settleClock();
    markPause(Paused = Pauses);
    skipWaits();
  }
  Process.LastTickNanos = clockNanos();
}

void saveNow(bool Partial) {
  Lock Locking;
  advanceClock(/*Sampled=*/false);
  // An exec can fail, and SIGABRT can be caught: checkpoints resume in a while.
  Process.NextCheckpointNanos = Process.PassedNanos + NanosPerSecond;
  saveOrWarn(Partial);
  Process.LeftNanos = Process.LastTickNanos;
}

void notify(ProcessEvent Event) {
  if (Event == ProcessEvent::BeginMessage) {
    if (Options.Enabled && !acquire(Paused))
      beginMessage();
    return;
  }
  if (Event == ProcessEvent::EndMessage)
    return endMessage();
  if (Event == ProcessEvent::ExpectRecursion)
    return growThreadStacks();
  if (!isProfiling())
    return;
  SignalsBlocked Blocked;
  if (Event == ProcessEvent::StopSampler || Event == ProcessEvent::StartSampler)
    controlSampler(Event == ProcessEvent::StopSampler);
  else if (Event == ProcessEvent::Pause || Event == ProcessEvent::Resume)
    setPaused(Event == ProcessEvent::Pause);
  else
    saveNow(/*Partial=*/Event != ProcessEvent::Leave);
}

void noteCall(int64_t M, int64_t N, int64_t K, int64_t Batch, uint64_t Flags) {
  if (Options.Enabled && !acquire(Paused))
    addRoutineCall(M, N, K, Batch, Flags);
}

void noteMpi(uint64_t Call, va_list Arguments) {
  if (Options.Enabled)
    serveMpiCall(Call, Arguments, Options.NumRanks, !acquire(Paused));
}

/// For the hooks. If instrumented code made the call, it has just reported it.
void notifyFromHook(ProcessEvent Event) {
  constexpr uint64_t SameCallNanos = 100'000;
  bool Leaves = Event == ProcessEvent::Leave || Event == ProcessEvent::Abort;
  if (!Leaves || (!acquire(Process.Ended) && isWorthSaving() &&
                  clockNanos() - acquire(Process.LeftNanos) > SameCallNanos))
    notify(Event);
}

/// Saves the profile, and dies of the signal as the process would have.
void saveAndDie(int Signal) {
  // A handler that the program set later may call the one that it replaced.
  struct sigaction Action = {};
  if (sigaction(Signal, nullptr, &Action) != 0 ||
      Action.sa_handler != saveAndDie)
    return;
  notifyFromHook(isInFrame() ? ProcessEvent::Abort : ProcessEvent::Leave);
  Action.sa_handler = SIG_DFL;
  sigaction(Signal, &Action, nullptr);
  systemCall(SYS_tgkill, systemCall(SYS_getpid), systemCall(SYS_gettid),
             Signal);
}

/// An interpreter's pool ends its workers with SIGTERM as soon as they have
/// answered. Only a child that foreign code forked gets this handler.
void catchTermination() {
  struct sigaction Action = {};
  if (!Options.Enabled || isInFrame() || Process.Pid == 1 ||
      sigaction(SIGTERM, nullptr, &Action) != 0 || Action.sa_handler != SIG_DFL)
    return;
  Action.sa_handler = saveAndDie;
  Action.sa_flags = SA_RESTART | SA_ONSTACK;
  sigfillset(&Action.sa_mask);
  sigaction(SIGTERM, &Action, nullptr);
}

void startChild() {
  Locked = SamplerLocked = false;
  forgetParent();
  forgetParentsProbes();
  forgetParentsDryRuns();
  forgetParentsRecords();
  forgetParentsMessages();
  recoverBlocks();
  startProcess(format::Forked);
  catchTermination();
}

void finish(void *) {
  if (!isProfiling())
    return;
  SignalsBlocked Blocked;
  Lock Locking;
  advanceClock(/*Sampled=*/false);
  Process.Ended = true;
  saveOrWarn(/*Partial=*/false);
}

/// A handler that is registered while destructors run comes after all of them.
[[gnu::destructor]] void finishLast() {
  if (abi::__cxa_atexit(finish, nullptr, nullptr) != 0)
    finish(nullptr);
}

void start() {
  readSettings(Options);
  chooseLimits(Options.Level == Settings::High);
  chooseProbeShares(Options.Level == Settings::High);
  TracesData = Options.Level >= Settings::Medium;
  calibrateCycles();
  CursorOffset = startForest();
  pthread_atfork(nullptr, nullptr, startChild);
  extendMainStack();
  startProcess(0);
}

/// The loader runs one constructor at a time.
intptr_t attach(ModuleDescriptor *Module) {
  if (!CursorOffset)
    start();
  addModule(*Module);
  installHooks(notifyFromHook, *Module);
  if (TracesData)
    noteGlobals(*Module);
  return CursorOffset;
}

void probe(uint32_t *Flag, ModuleDescriptor *Module, uint32_t ProgramOffset,
           va_list Inputs) {
  if (TracesData)
    serveProbe(Flag, Module, ProgramOffset, Inputs);
  else
    *Flag = 1;
}

void dryRun(CodeDescriptor *Function, uint32_t Guard, uint64_t *Flag,
            const uint64_t *Inputs) {
  if (Options.Level == Settings::Low)
    *Flag = 1;
  else if (!acquire(Paused))
    serveGuard(Function, Guard, Flag, Inputs);
}

} // namespace

bool startObserving(uint64_t AgeNanos) {
  if (!CursorOffset) {
    start();
    Lock Locking;
    Process.LastTickNanos -= AgeNanos;
    advanceClock(/*Sampled=*/true);
  }
  return Options.Enabled;
}

bool isPaused() { return acquire(Paused); }

[[gnu::visibility("default")]] extern const Runtime
    EntryPoints asm(OFFLOAD_RUNTIME_SYMBOL);
const Runtime EntryPoints = {attach,    enterFrame,  notify,      probe,
                             noteBlock, forgetBlock, &TracesData, dryRun,
                             noteCall,  notePlan,    findPlan,    noteMpi};

} // namespace offload::rt
