//===- Sampler.cpp - Time, without a clock on any hot path ----------------===//

#include "Sampler.h"
#include "../Process/Process.h"
#include "../Support/System.h"
#include "Clock.h"
#include <algorithm>
#include <atomic>
#include <linux/close_range.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/prctl.h>
#include <utility>

namespace offload::rt {
namespace {

constexpr uint64_t MinPeriodNanos = 200'000;
constexpr uint64_t MaxPeriodNanos = 10'000'000;

/// Waking takes a few microseconds on bare metal, and ten times that in some
/// virtual machines. So the period follows the measured cost of a sample,
/// except that a short run must get some samples and a long one needs no more.
uint64_t choosePeriod(uint64_t ElapsedNanos, uint64_t SampleCostNanos) {
  constexpr uint64_t CostsPerPeriod = 80, MinSamples = 25, EnoughSamples = 5000;
  uint64_t Period =
      std::clamp(CostsPerPeriod * SampleCostNanos, ElapsedNanos / EnoughSamples,
                 ElapsedNanos / MinSamples);
  return std::clamp(Period, MinPeriodNanos, MaxPeriodNanos);
}

/// A timer may be this late for other reasons than a stop.
constexpr uint64_t MinStopNanos = 5'000'000;

alignas(64) char Stack[64 * 1024];
SamplerTasks TheTasks;
/// 0 while there is no sampler.
std::atomic<long> SamplerId;
std::atomic<uint32_t> MustStop;
std::atomic<uint64_t> PeriodNanos;
/// What the sampler had waited for a core when that was last read.
uint64_t QueuedNanos;

/// With descriptors of its own, the sampler cannot take a number that the
/// program expects to get, and keeps none of its pipes open.
void closeDescriptors() {
  if (systemCall(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE) == 0 ||
      systemCall(SYS_unshare, CLONE_FILES) != 0)
    return;
  // Before Linux 5.9. The kernel gives the size of the table.
  char Status[1024];
  size_t Size = readFile("/proc/thread-self/status", Status);
  uint64_t Count = 1024;
  for (const char *Next = Status; Next + 8 < Status + Size; ++Next)
    if (Next[0] == '\n' && Next[1] == 'F' && Next[2] == 'D')
      Count = takeNumber(Next += sizeof("FDSize:\t"));
  for (uint64_t Descriptor = 0; Descriptor != Count; ++Descriptor)
    systemCall(SYS_close, Descriptor);
}

/// On a busy machine, a sampler that waits for the program to give up its core
/// finds it only at barriers and in sleeps. Since Linux 6.12, a thread with a
/// short time slice preempts when it wakes.
void askForShortSlices() {
  // The first version of the kernel's sched_attr, which glibc lacks.
  struct {
    uint32_t Size, Policy;
    uint64_t Flags;
    int32_t Nice;
    uint32_t Priority;
    uint64_t RuntimeNanos, DeadlineNanos, PeriodNanos;
  } Attributes{};
  constexpr uint64_t MinSliceNanos = 100'000;
  if (systemCall(SYS_sched_getattr, 0, &Attributes, sizeof(Attributes), 0) !=
          0 ||
      Attributes.Policy != SCHED_OTHER)
    return;
  Attributes.RuntimeNanos = MinSliceNanos;
  systemCall(SYS_sched_setattr, 0, &Attributes, 0);
}

[[noreturn]] void samplerMain() {
  closeDescriptors();
  askForShortSlices();
  // A shared working directory would keep the program from joining a mount
  // namespace.
  // Valgrind and QEMU know no clone without CLONE_FS.
  if (systemCall(SYS_unshare, CLONE_FS) == 0)
    systemCall(SYS_chdir, "/");
  systemCall(SYS_prctl, PR_SET_NAME, "offload");
  uint64_t SleptNanos = 0;
  uint32_t Random = 1;
  for (uint64_t Ticks = 1;; ++Ticks) {
    uint64_t Period =
        choosePeriod(SleptNanos, clockNanos(CLOCK_THREAD_CPUTIME_ID) / Ticks);
    // A fixed period could keep step with the program's own.
    Random = Random * 1664525 + 1013904223;
    PeriodNanos = Period = Period / 2 + (Period * Random >> 32);
    timespec Timeout{0, long(Period)};
    systemCall(SYS_futex, &MustStop, FUTEX_WAIT_PRIVATE, 0, &Timeout);
    SleptNanos += Period;
    bool Stops = MustStop;
    followPrivileges(TheTasks.HandOver);
    if (Stops)
      systemCall(SYS_exit, 0);
    TheTasks.Tick();
  }
}

} // namespace

bool startSampler(SamplerTasks Tasks) {
  TheTasks = Tasks;
  MustStop = 0;
  QueuedNanos = 0;
  notePrivileges();
  // The new thread inherits the mask, and so never runs a handler.
  SignalsBlocked Blocked;
  // Not libc's wrapper, which a sanitizer would take for a fork.
  long Result =
      arch::cloneThread(CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND |
                            CLONE_THREAD | CLONE_SYSVSEM,
                        Stack + sizeof(Stack), samplerMain);
  SamplerId = std::max(Result, 0L);
  return Result > 0;
}

void stopSampler() {
  long Id = SamplerId.exchange(0);
  if (!Id)
    return;
  MustStop = 1;
  systemCall(SYS_futex, &MustStop, FUTEX_WAKE_PRIVATE, 1);
  // The kernel counts a thread for a moment after it has cleared its futex.
  while (systemCall(SYS_tgkill, systemCall(SYS_getpid), Id, 0) == 0)
    sleepNanos(10'000);
}

uint64_t stoppedNanos(uint64_t Nanos) {
  uint64_t Late = Nanos - std::min<uint64_t>(Nanos, PeriodNanos);
  long Id = SamplerId;
  // Its many short waits must not add up until they hide a stop.
  static uint64_t UnreadNanos;
  UnreadNanos += Nanos;
  if (!Id || (Late < MinStopNanos && UnreadNanos < NanosPerSecond / 4))
    return 0;
  UnreadNanos = 0;
  uint64_t Before = std::exchange(QueuedNanos, queuedNanosOf(Id));
  Late -= std::min(Late, QueuedNanos - std::min(QueuedNanos, Before));
  return Late < MinStopNanos ? 0 : Late;
}

} // namespace offload::rt
