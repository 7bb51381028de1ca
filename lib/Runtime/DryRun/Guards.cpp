//===- Guards.cpp - When a loop gets a dry run ----------------------------===//

#include "Guards.h"
#include "../Counting/CallTree.h"
#include "../Support/Arena.h"
#include "../Writer/Output.h"
#include "Interpreter.h"
#include <algorithm>
#include <optional>
#include <utility>

namespace offload::rt {

/// A guard on one call path of one thread. The word below its flag points here.
struct GuardState {
  GuardState *NextAsleep, *OlderInThread;
  uint64_t *Flag;
  /// Its calls since its last dry run or sleep.
  uint32_t Idle;
  bool HasRun;
  /// All its checks are settled, so it is never woken again.
  bool Finished;
  /// It is among the `Sleepers`.
  std::atomic<bool> Queued;
};

namespace {

constexpr uint64_t MinSleepNanos = 4'000'000, WakingsInARun = 128;
/// A hundred times what it costs to wake a guard, and let it fall asleep again.
constexpr uint64_t SleepNanosPerWaking = 30'000;

GuardState *Sleepers;
std::atomic<uint32_t> NumRunning;

/// So many threads can make a dry run at once; no other waits for them.
struct alignas(64) {
  std::atomic<bool> InUse;
  Interpreter *Instance;
} Interpreters[8];

/// Saves and restores what the program could notice of a dry run's calls.
class SavedProgramState : ScopeGuard {
public:
  SavedProgramState() { Float.saveAndMaskExceptions(); }
  ~SavedProgramState() {
    Float.restore();
    errno = Errno;
  }

private:
  /// A handler could jump out, or change what the run has read.
  SignalsBlocked Blocked;
  int Errno = errno;
  arch::FloatEnvironment Float;
};

/// The checks of one copy of a loop are adjacent, and share the first's state.
CheckState *stateOf(CodeDescriptor &Function, uint32_t Index) {
  const Code &Body = *Function.Body;
  if (!acquire(Function.States)) {
    CheckState *None = nullptr;
    __atomic_compare_exchange_n(&Function.States, &None,
                                allocate<CheckState>(Body.NumChecks), false,
                                __ATOMIC_RELEASE, __ATOMIC_RELAXED);
  }
  while (Index && Body.checks()[Index - 1].Scope == Body.checks()[Index].Scope)
    --Index;
  return Function.States ? Function.States + Index : nullptr;
}

std::optional<Outcome>
runOnFreeInterpreter(Thread &Self, const CodeDescriptor &Function,
                     const CodeCheck &Check, CheckState &State,
                     const uint64_t *Inputs, Allowance Allowed) {
  auto *Free =
      std::find_if(std::begin(Interpreters), std::end(Interpreters),
                   [](auto &Entry) { return !Entry.InUse.exchange(true); });
  if (Free == std::end(Interpreters))
    return std::nullopt;
  OverheadTimer Overhead(Self.Overhead, /*SureToEnd=*/true);
  ++NumRunning;
  if (!Free->Instance)
    Free->Instance = static_cast<Interpreter *>(mapMemory(sizeof(Interpreter)));
  Outcome Result{StopCause::Memory, Allowed.Steps};
  if (Free->Instance) {
    SavedProgramState Saved;
    Result = Free->Instance->run(Function, Check, State, Inputs, Allowed);
  }
  --NumRunning;
  Free->InUse = false;
  return Result;
}

/// A dry run of all iterations needs the memory as it was before any of them.
/// That is sure only at a loop's first entry, when no guard sleeps: one thread
/// makes the run and the others wait. Returns true for that one.
bool passGate(CheckState &State, Thread &Self) {
  constexpr uint64_t WaitNanos = 100'000;
  if (!State.Gated.exchange(true))
    return true;
  OverheadScope Overhead(*Self.Current);
  while (!State.GateOpen)
    sleepNanos(WaitNanos);
  return false;
}

/// Returns true if it made a dry run.
bool tryDryRun(Thread &Self, const CodeDescriptor &Function,
               const CodeCheck &Check, CheckState &State,
               const uint64_t *Inputs, bool NewPath, bool Suspected) {
  if (!limits().Thorough && (Check.Flags & CodeCheck::OnlyOverlap) &&
      Self.ClearedLoop == Check.Loop &&
      Self.ClearedModule == Function.Module->Loaded) {
    Self.ClearedModule = nullptr;
    if (!State.Cleared)
      State.Cleared = true;
    return false;
  }
  format::DryRunRecord &Record = State.Record;
  Claim Reason{Suspected || (NewPath && State.Discoverer == &Self),
               !Record.WholeEntries && !Record.PartEntries &&
                   (Suspected || !State.Cleared),
               (Check.Flags & CodeCheck::OnlyOverlap) && !Suspected,
               (Check.Flags & CodeCheck::Midway) != 0,
               (Check.Flags & CodeCheck::Indirect) != 0};
  // Threads that get no run write nothing that they share.
  Allowance Allowed = State.Cost.grant(Reason);
  if (!Allowed.Steps ||
      (Reason.Midway && (Record.WholeEntries || !State.Discoverer)) ||
      State.Busy || State.Busy.exchange(true))
    return false;
  if (!State.Discoverer) {
    State.Discoverer = &Self;
    Record.Module = Function.Module->Loaded->Id;
    Record.Loop = Check.Loop;
    State.Cost.open();
    publish(AllChecks, &State);
  }
  uint64_t WholeBefore = Record.WholeEntries + Record.ShortEntries;
  std::optional<Outcome> Result;
  if (!State.settled())
    Result =
        runOnFreeInterpreter(Self, Function, Check, State, Inputs, Allowed);
  if (Result) {
    Ending How = Record.WholeEntries || Record.PartEntries ? Ending::Done
                                                           : Ending::Futile;
    if (Result->Cause == StopCause::Budget ||
        Result->Cause == StopCause::Memory)
      How = Ending::CutShort;
    State.Cost.charge(Allowed, Reason, Result->Steps, How);
    Record.Stop = std::max(Record.Stop, uint32_t(Result->Cause));
    Record.OverlappingEntries +=
        Suspected && Record.WholeEntries + Record.ShortEntries != WholeBefore;
    if (State.settled())
      State.Cost.close();
  }
  State.Busy = false;
  return Result.has_value();
}

GuardState *guardAt(Thread &Self, uint64_t *Flag) {
  if (Flag[-1])
    return reinterpret_cast<GuardState *>(Flag[-1]);
  auto *Guard = allocate<GuardState>();
  if (!Guard)
    return nullptr;
  Guard->Flag = Flag;
  publish(Self.Guards, Guard, &GuardState::OlderInThread);
  Flag[-1] = reinterpret_cast<uint64_t>(Guard);
  return Guard;
}

void wake(const GuardState &Guard) {
  if (!Guard.Finished)
    __atomic_store_n(Guard.Flag, 0, __ATOMIC_RELAXED);
}

} // namespace

void serveGuard(CodeDescriptor *Function, uint32_t Index, uint64_t *Flag,
                const uint64_t *Inputs) {
  // Without memory, the flag may be in the node that all frames share.
  Thread *Self = TheForest.Flags & format::OutOfMemory ? nullptr : thisThread();
  if (Self && !acquire(Function->Body)) {
    OverheadTimer Overhead(Self->Overhead);
    unpack(*Function);
  }
  GuardState *Guard =
      Self && Function->Module->Loaded && acquire(Function->Body)
          ? guardAt(*Self, Flag)
          : nullptr;
  if (!Guard) {
    *Flag = 1;
    return;
  }
  Self->Overhead.add(CallCycles);
  bool Suspected = std::exchange(Self->SuspectsOverlap, false);
  bool Ran = false, AnyOpen = false;
  const Code &Body = *Function->Body;
  for (uint32_t CheckIndex = 0; CheckIndex != Body.NumChecks; ++CheckIndex) {
    const CodeCheck &Check = Body.checks()[CheckIndex];
    if (Check.Guard != Index ||
        (!limits().Thorough &&
         (Check.Flags & (CodeCheck::OnlyAtHighLevel | CodeCheck::Gate))))
      continue;
    CheckState *State = stateOf(*Function, CheckIndex);
    if (State && Check.Flags & CodeCheck::Gate) {
      // A signal's handler must not come to wait for its own thread.
      SignalsBlocked Blocked;
      if (passGate(*State, *Self))
        tryDryRun(*Self, *Function, Check, *State, Inputs, true, false);
      State->GateOpen = true;
      continue;
    }
    if (!State || State->settled())
      continue;
    AnyOpen = true;
    Ran |= tryDryRun(*Self, *Function, Check, *State, Inputs, !Guard->HasRun,
                     Suspected && (Check.Flags & CodeCheck::OnlyOverlap) &&
                         Check.Scope == Body.guards()[Index].Scope);
  }
  Guard->HasRun |= Ran;
  Guard->Finished = !AnyOpen;
  Guard->Idle = Ran ? 0 : Guard->Idle + 1;
  if (!AnyOpen || Guard->Idle == limits().IdleCalls) {
    Guard->Idle = 0;
    __atomic_store_n(Flag, 1, __ATOMIC_RELAXED);
    if (AnyOpen && !Guard->Queued.exchange(true))
      publish(Sleepers, Guard, &GuardState::NextAsleep);
  }
}

void suspectNextLoop() {
  constexpr uint32_t MaxSuspicions = 1024;
  Thread *Self = thisThread();
  if (!Self || ++Self->NumSuspicions > MaxSuspicions)
    return;
  Self->SuspectsOverlap = true;
  for (GuardState *Guard = Self->Guards; Guard; Guard = Guard->OlderInThread)
    wake(*Guard);
}

void clearNextLoop(const LoadedModule *Module, uint32_t Loop) {
  if (Thread *Self = thisThread()) {
    Self->ClearedModule = Module;
    Self->ClearedLoop = Loop;
  }
}

void wakeGuards(uint64_t Nanos) {
  static uint64_t ElapsedNanos, DueNanos;
  // Only work earns. A rank that earned while it waits for another's dry run
  // would make that one wait for longer in turn.
  int64_t WorkNanos = 0;
  for (const Thread *Worker : newestFirst(TheForest.Threads))
    if (Worker->Clock.Last && !acquire(Worker->Message))
      WorkNanos = std::max(WorkNanos, Worker->Clock.TickNanos);
  if (!NumRunning)
    earnSteps(std::min<uint64_t>(WorkNanos, Nanos));
  if ((ElapsedNanos += Nanos) < DueNanos)
    return;
  uint64_t SleepNanos = 0;
  for (GuardState *Next =
           __atomic_exchange_n(&Sleepers, nullptr, __ATOMIC_ACQUIRE);
       Next; SleepNanos += SleepNanosPerWaking) {
    GuardState &Guard = *Next;
    Next = Guard.NextAsleep;
    Guard.Queued = false;
    wake(Guard);
  }
  DueNanos =
      ElapsedNanos +
      std::max({MinSleepNanos, ElapsedNanos / WakingsInARun, SleepNanos});
}

// An interpreter that another thread was using is inconsistent, and stays in
// use.
void forgetParentsDryRuns() {
  NumRunning = 0;
  // The parent's sampler may have been going through the list.
  Sleepers = nullptr;
  for (const Thread *Worker : newestFirst(TheForest.Threads))
    for (GuardState *Guard = Worker->Guards; Guard;
         Guard = Guard->OlderInThread) {
      Guard->Queued = false;
      wake(*Guard);
    }
  for (CheckState *Check : newestFirst(AllChecks)) {
    Check->Busy = false;
    Check->GateOpen = true;
  }
}

void writeDryRuns(Output &Out) {
  for (const CheckState *Check : newestFirst(AllChecks)) {
    // Taken first: an entry is counted only after its diagnostics are noted.
    format::DryRunRecord Record = Check->Record;
    Out.record(Record);
    for (Diagnostic *Entry : newestFirst(Check->Diagnostics)) {
      Out.record(Entry->Record, Entry->TextBytes);
      Out.bytes(Entry->Text, Entry->TextBytes);
    }
  }
}

} // namespace offload::rt
