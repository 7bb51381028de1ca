//===- Price.h - What the patch costs, as it is written ---------*- C++ -*-===//
//
// The model prices the kernels, and takes it that no more is copied than has to
// be. A clause copies whole sections. Their lengths are those that explain the
// run's trip counts, and they move as often as their statements ran.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_PORT_PLANNING_PRICE_H
#define OFFLOAD_LIB_PORT_PLANNING_PRICE_H

#include "../PortContext.h"
#include "RunCounts.h"
#include "offload/Model/Result.h"
#include "offload/Port/Port.h"

namespace offload::port {

/// By its index in Run::Loops: the time of the copies that a kernel's own
/// clauses make.
using LaunchCopySeconds = llvm::DenseMap<unsigned, double>;

/// The time of copies over the whole run, to choose how objects are placed.
class CopyPrices {
public:
  /// It takes the clauses and data regions that \p Ctx has now.
  CopyPrices(PortContext &Ctx, const LoopIndex &Loops, const Result &Modeled);
  ~CopyPrices();

  /// Of those clauses and regions, for the arrays that reach \p Objects.
  double ofSections(const ObjectSet &Objects) const;
  /// Of sending them once.
  double ofOneCopy(const ObjectSet &Objects) const;
  double of(const ResidentGroup &Group) const;

private:
  struct Details;
  std::unique_ptr<Details> Impl;
};

/// The offloaded loops of \p Modeled are the kernels of \p Ctx. If it has a
/// Headline::Main, the speedup is of that loop.
Prediction priceAsWritten(PortContext &Ctx, const LoopIndex &Loops,
                          const Result &Modeled,
                          LaunchCopySeconds *OwnCopies = nullptr);

} // namespace offload::port

#endif
