//===- ProbeScheduler.h - Which probes are awake ----------------*- C++ -*-===//
//
// Each probe may use a small share of the time that passes. One that comes by
// too often for that falls asleep, and the sampler wakes it when it has paid
// its debt. So a rare access is seen every time, and a hot one in bursts.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_RUNTIME_TRACING_PROBESCHEDULER_H
#define OFFLOAD_LIB_RUNTIME_TRACING_PROBESCHEDULER_H

#include "offload/Runtime/ABI.h"

namespace offload::rt {

struct AccessProbe;

/// Once, before any probe.
void chooseProbeShares(bool HighLevel);

/// As Runtime::Probe, above the low level.
void serveProbe(uint32_t *Flag, ModuleDescriptor *Module,
                uint32_t ProgramOffset, va_list Inputs);

/// For the sampler alone.
void wakeProbes();
/// In the child of a fork.
void forgetParentsProbes();

AccessProbe *newestProbe();
/// The executions of the probes under \p Caller, for each one that was seen.
double executionsPerSeen(const Site &Caller);

} // namespace offload::rt

#endif
