//===- RunCounts.h - How often statements and functions ran -----*- C++ -*-===//

#ifndef OFFLOAD_LIB_PORT_PLANNING_RUNCOUNTS_H
#define OFFLOAD_LIB_PORT_PLANNING_RUNCOUNTS_H

#include "../PortContext.h"
#include "offload/Model/Result.h"

namespace offload::port {

/// For each loop of the source that ran: its index in Run::Loops.
using LoopIndex = std::map<const Stmt *, unsigned>;

/// The profile counts only loops and the functions that have some. The other
/// counts follow from those.
class RunCounts {
public:
  RunCounts(PortContext &Ctx, const LoopIndex &Loops, const Result &Modeled)
      : Ctx(Ctx), Loops(Loops), Modeled(Modeled), Profile(*Modeled.Profile) {}

  const Totals *totalsOf(const Stmt &Loop) const {
    auto Entry = Loops.find(&Loop);
    return Entry == Loops.end() ? nullptr : &Modeled.Loops[Entry->second].Total;
  }
  double runsOf(const Stmt &S) const {
    auto Entry = Runs.find(&S);
    return Entry != Runs.end() ? Entry->second : Runs[&S] = countRuns(S);
  }
  double callsOf(const Function &Fn) const;
  double shareOf(const Function &Fn,
                 const std::set<const CallContext *> &Some) const;
  double shareInMainLoop(const Stmt &S) const;

private:
  std::optional<double> shownRuns(const Stmt &S) const;
  double countRuns(const Stmt &S) const;
  double profiledCallsOf(const Function &Fn) const;
  std::optional<double> shareOfCalls(const Function &Callee,
                                     const Function &Caller) const;

  PortContext &Ctx;
  const LoopIndex &Loops;
  const Result &Modeled;
  const Run &Profile;
  mutable std::map<const Stmt *, double> Runs;
};

} // namespace offload::port

#endif
