//===- ProbeScheduler.cpp - Which probes are awake ------------------------===//

#include "ProbeScheduler.h"
#include "../Support/Arena.h"
#include "../Support/Inflate.h"
#include "AccessProbe.h"
#include "offload/Runtime/ProfileFormat.h"
#include <utility>

namespace offload::rt {

/// What a thread needs to serve its probes.
struct ProbeScheduler {
  /// It is in a probe, which a signal handler may have interrupted.
  bool Busy;
  int64_t CreditCycles;
  uint64_t LastCycles;
  /// What first entries have taken.
  uint64_t FirstCycles;
  static constexpr unsigned BucketBits = 14;
  AccessProbe *Buckets[1U << BucketBits];
  RangeEvaluator Nest;
};

namespace {

// The unit is that of arch::cycles().
/// What one level of accuracy spends on a thread's probes.
struct Shares {
  /// They may take 1 cycle in so many of its time on a core.
  int64_t CyclesPerThreadCycle;
  /// Once their first entries have taken this much, those of each end early.
  uint64_t FirstCycles;
};
constexpr Shares HighShares{12, 1'000'000'000}, DefaultShares{48, 150'000'000};
const Shares *Active = &DefaultShares;

/// One probe may take 1 cycle in so many.
constexpr int64_t CyclesPerProbeCycle = 32;
/// While the thread is in debt, a probe's cycles count so many times, and twice
/// as many for each further DebtPerDoubling. So thousands of probes together
/// keep to the thread's share.
constexpr int64_t DebtFactor = 2, DebtPerDoubling = 4'000'000,
                  MaxDoublings = 16;
/// After so many bursts that show nothing new, a probe's share is halved, and
/// at most so often. Its bursts get shorter, and no rarer.
constexpr uint32_t QuietBurstsPerHalving = 16, MaxHalvings = 3;
/// What one call is charged at most, so that no sleep is much over a second.
constexpr int64_t MaxCharge = 100'000'000;
constexpr int64_t MinFirstCredit = 150'000, MaxProbeCredit = 3'000'000,
                  MaxThreadCredit = 20'000'000;
/// One long evaluation must not put a probe to sleep for good.
constexpr int64_t MaxCallCycles = 3'000'000;
/// So many first entries are seen regardless, within so many cycles.
constexpr uint64_t FreeEntries = 32, FreeCycles = 6'000'000;
/// First entries that end early do so after so many that show no new object.
constexpr uint64_t QuietEntries = 4;

constexpr uint64_t MaxProbeBytes = 40 << 20;

AccessProbe *AllProbes;
std::atomic<uint64_t> ProbeBytes;
/// The probes that fell asleep since the last tick.
AccessProbe *NewSleepers;
/// The other sleeping probes, by the period in which they are due. Only the
/// sampler uses this wheel, whose turn is longer than most sleeps.
constexpr uint64_t NumPeriods = 1024, PeriodCycles = 1 << 22;
AccessProbe *Sleepers[NumPeriods];
uint64_t LastPeriod;

uint64_t bytesAt(const Site &Caller) {
  return Caller.Work[Site::slotOf(Count::ReadBytes)] +
         Caller.Work[Site::slotOf(Count::WrittenBytes)] +
         Caller.Work[Site::slotOf(Count::Overhead)];
}

/// Null if \p Flag is in the stand-in for a node or a site.
AccessProbe *addProbe(uint32_t *Flag, const ModuleDescriptor &Module,
                      const AddressProgram &Program) {
  Site *Caller = nullptr;
  Node *Frame = nullptr;
  if (Program.FlagCounter == AddressProgram::InLeaf) {
    Caller = reinterpret_cast<Site *>(reinterpret_cast<char *>(Flag) -
                                      offsetof(Site, Asleep));
    Frame = Caller->Owner;
  } else {
    Frame = reinterpret_cast<Node *>(reinterpret_cast<uint64_t *>(Flag) +
                                     Program.FlagCounter + 1);
  }
  if (!Frame || Frame == Module.Spare)
    return nullptr;
  uint64_t Bytes =
      sizeof(AccessProbe) +
      Program.NumAccesses * (sizeof(AccessState) + 4 * sizeof(ObjectRange));
  AccessProbe *Probe =
      (ProbeBytes += Bytes) < MaxProbeBytes ? makeProbe(Program) : nullptr;
  if (!Probe) {
    TheForest.Flags |= format::AccessesMissing;
    return nullptr;
  }
  Probe->LastCycles = arch::cycles();
  Probe->ChecksOverlap =
      std::any_of(Program.loops(), Program.loops() + Program.NumLoops,
                  [](const ProgramLoop &Loop) {
                    return Loop.Flags & ProgramLoop::Checked;
                  });
  Probe->Flag = Flag;
  Probe->Module = Module.Loaded;
  Probe->Frame = Frame;
  Probe->Caller = Caller;
  Probe->Record.Index = Program.Index;
  publish(AllProbes, Probe);
  return Probe;
}

AccessProbe *findProbe(ProbeScheduler &Scheduler, uint32_t *Flag,
                       const ModuleDescriptor &Module, uint32_t Offset,
                       const AddressProgram &Program) {
  AccessProbe *&Bucket =
      Scheduler
          .Buckets[(reinterpret_cast<uintptr_t>(Flag) + Offset) * GoldenRatio >>
                   (64 - ProbeScheduler::BucketBits)];
  for (AccessProbe *Old = Bucket; Old; Old = Old->NextInBucket)
    if (Old->Flag == Flag && Old->ProgramOffset == Offset &&
        Old->Module == Module.Loaded)
      return Old;
  AccessProbe *NewProbe = addProbe(Flag, Module, Program);
  if (NewProbe) {
    NewProbe->ProgramOffset = Offset;
    // A short sweep is better seen whole than guessed at.
    NewProbe->CreditCycles =
        std::max(MinFirstCredit, Scheduler.CreditCycles / 8);
    NewProbe->NextInBucket = std::exchange(Bucket, NewProbe);
  }
  return NewProbe;
}

void earn(int64_t &Credit, uint64_t &Last, uint64_t Now, int64_t Rate,
          int64_t MaxCredit) {
  // Two cores' counters may differ a little.
  uint64_t Passed = Now > Last ? Now - Last : 0;
  Credit = std::min(MaxCredit, Credit + int64_t(Passed / Rate));
  Last = Now;
}

/// Sets `LastSeen`, so that an access that the last iteration of the nest skips
/// sorts before the others, and a conditional one that it reaches after them.
void stampAccesses(AccessProbe &Probe, FormulaEvaluator &Nest, uint64_t Now) {
  bool AtLast = false;
  for (unsigned I = 0; I != Probe.NumAccesses; ++I) {
    unsigned Condition = Nest.access(I).Condition;
    uint64_t &Last = Probe.Accesses[I].Record.LastSeen = Now;
    if (Condition == Formula::None)
      continue;
    if (!std::exchange(AtLast, true))
      Nest.step(1, Nest.trips(1) - 1);
    Last += Nest.knows(Condition) && Nest.value(Condition) ? 1 : -1;
  }
}

void noteBurst(AccessProbe &Probe) {
  // The next entry may be the one in which its arrays overlap.
  bool Quiet = !Probe.ChecksOverlap;
  for (unsigned I = 0; I != Probe.NumAccesses; ++I)
    Quiet &= !std::exchange(Probe.Accesses[I].Grew, false);
  Probe.QuietBursts = Quiet ? std::min(Probe.QuietBursts + 1,
                                       QuietBurstsPerHalving * MaxHalvings)
                            : 0;
}

void charge(Thread &Self, AccessProbe &Probe, const OverheadTimer &Call) {
  ProbeScheduler &Scheduler = *Self.Probes;
  uint64_t Cycles = Call.cycles(), Now = Call.began() + Cycles;
  auto Cost = int64_t(std::min<uint64_t>(Cycles, MaxCallCycles));
  earn(Scheduler.CreditCycles, Scheduler.LastCycles,
       Self.Overhead.coreCycles(Now), Active->CyclesPerThreadCycle,
       MaxThreadCredit);
  earn(Probe.CreditCycles, Probe.LastCycles, Now, CyclesPerProbeCycle,
       MaxProbeCredit);
  Probe.SpentCycles += Cost;
  // One overlap that goes unseen makes a verdict wrong.
  bool Favoured =
      Probe.ChecksOverlap && Scheduler.CreditCycles > MaxThreadCredit / 2;
  bool IsEarly = Probe.Record.Entries < FreeEntries &&
                 (Scheduler.FirstCycles < Active->FirstCycles ||
                  Probe.Record.Entries < Probe.LastNewEntry + QuietEntries);
  if ((IsEarly || Favoured) && Probe.SpentCycles < FreeCycles) {
    Scheduler.FirstCycles += Cost;
    // First entries end by themselves, so they do not deepen a debt.
    Scheduler.CreditCycles -= Scheduler.CreditCycles > 0 ? Cost : 0;
    return;
  }
  Scheduler.CreditCycles =
      std::max(Scheduler.CreditCycles - Cost, -MaxDoublings * DebtPerDoubling);
  if (Scheduler.CreditCycles < 0)
    Cost = std::min(MaxCharge, (Cost * DebtFactor) << (-Scheduler.CreditCycles /
                                                       DebtPerDoubling));
  else
    Cost <<= Probe.QuietBursts / QuietBurstsPerHalving;
  Probe.CreditCycles -= Cost;
  if (Probe.CreditCycles >= 0 || Probe.Queued.exchange(true))
    return;
  Probe.DueCycles = Now - Probe.CreditCycles * CyclesPerProbeCycle;
  Probe.Continues = false;
  ++Probe.Record.Sleeps;
  noteBurst(Probe);
  if (Probe.Caller)
    Probe.Caller->UnprobedBytes -= bytesAt(*Probe.Caller);
  __atomic_store_n(Probe.Flag, 1, __ATOMIC_RELAXED);
  publish(NewSleepers, &Probe, &AccessProbe::NextAsleep);
}

/// Puts the others of the list from \p Next onto the wheel.
void wakeDue(AccessProbe *Next, uint64_t Now) {
  while (Next) {
    AccessProbe &Probe = *Next;
    Next = Probe.NextAsleep;
    if (Probe.DueCycles > Now) {
      Probe.NextAsleep = std::exchange(
          Sleepers[Probe.DueCycles / PeriodCycles % NumPeriods], &Probe);
      continue;
    }
    if (Probe.Caller)
      Probe.Caller->UnprobedBytes += bytesAt(*Probe.Caller);
    Probe.Queued = false;
    __atomic_store_n(Probe.Flag, 0, __ATOMIC_RELEASE);
  }
}

} // namespace

void chooseProbeShares(bool HighLevel) {
  Active = HighLevel ? &HighShares : &DefaultShares;
}

void serveProbe(uint32_t *Flag, ModuleDescriptor *Module,
                uint32_t ProgramOffset, va_list Inputs) {
  Thread *Self = thisThread();
  if (Self && !Self->Probes && (Self->Probes = allocate<ProbeScheduler>()))
    Self->Probes->CreditCycles = MaxThreadCredit;
  if (Self && !acquire(Module->Tables)) {
    OverheadTimer Unpacking(Self->Overhead);
    if (!tablesOf(*Module))
      TheForest.Flags |= format::AccessesMissing;
  }
  const char *Tables = acquire(Module->Tables);
  if (!Self || !Self->Probes || !Module->Loaded || !Tables) {
    *Flag = 1;
    return;
  }
  OverheadTimer Overhead(Self->Overhead);
  // A signal handler's probe would overwrite the evaluator's state.
  ProbeScheduler &Scheduler = *Self->Probes;
  if (__atomic_exchange_n(&Scheduler.Busy, true, __ATOMIC_ACQUIRE))
    return;
  const auto &Program =
      *reinterpret_cast<const AddressProgram *>(Tables + ProgramOffset);
  if (AccessProbe *Probe =
          findProbe(Scheduler, Flag, *Module, ProgramOffset, Program)) {
    observe(*Probe, Scheduler.Nest, Scheduler.Nest.start(Program, Inputs));
    stampAccesses(*Probe, Scheduler.Nest, Overhead.began());
    charge(*Self, *Probe, Overhead);
  } else {
    *Flag = 1;
  }
  __atomic_store_n(&Scheduler.Busy, false, __ATOMIC_RELEASE);
}

void wakeProbes() {
  uint64_t Now = arch::cycles(), Period = Now / PeriodCycles;
  wakeDue(__atomic_exchange_n(&NewSleepers, nullptr, __ATOMIC_ACQUIRE), Now);
  uint64_t Passed = std::min(Period - LastPeriod, NumPeriods - 1);
  for (uint64_t Back = 0; Back <= Passed; ++Back)
    wakeDue(std::exchange(Sleepers[(Period - Back) % NumPeriods], nullptr),
            Now);
  LastPeriod = Period;
}

void forgetParentsProbes() {
  NewSleepers = nullptr;
  arch::fillBytes(Sleepers, 0, sizeof(Sleepers));
  for (AccessProbe *Probe : newestFirst(AllProbes)) {
    Probe->Queued = false;
    *Probe->Flag = 0;
    Probe->Record.Entries = Probe->Record.Sleeps = 0;
    if (Probe->Caller)
      Probe->Caller->UnprobedBytes = 0;
    for (unsigned Loop = 1; Loop != Probe->NumLoops; ++Loop)
      Probe->Checks[Loop] = {};
    Probe->NextPart = nullptr;
    for (CachedEntry &Entry : Probe->Cache)
      Entry.Hash = 0;
    for (unsigned I = 0; I != Probe->NumAccesses; ++I) {
      Probe->Accesses[I].Record.SummedLength = 0;
      Probe->Accesses[I].SummedShare = 0;
      for (ObjectRange *Range : newestFirst(Probe->Accesses[I].Ranges))
        Range->Record.Entries = 0;
    }
  }
}

AccessProbe *newestProbe() { return acquire(AllProbes); }

double executionsPerSeen(const Site &Caller) {
  uint64_t All = bytesAt(Caller);
  uint64_t Unprobed = Caller.UnprobedBytes + (Caller.Asleep ? All : 0);
  return Unprobed < All ? double(All) / double(All - Unprobed) : 1;
}

} // namespace offload::rt
