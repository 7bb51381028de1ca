//===- Budget.h - How much the dry runs may cost ----------------*- C++ -*-===//
//
// A step is one operation of the bytecode, or as much time: a few nanoseconds.
// A process starts with a fixed stock of steps, so that a small program is
// checked whole, and alike on every machine. It earns more as it runs, and
// shares those evenly among the loops that are still open. At the default level
// all amounts are small: most recurrences show in their first few iterations.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_RUNTIME_DRYRUN_BUDGET_H
#define OFFLOAD_LIB_RUNTIME_DRYRUN_BUDGET_H

#include <cstddef>
#include <cstdint>

namespace offload::rt {

/// What one level of accuracy spends on dry runs.
struct Limits {
  /// The initial stock. One run takes at most a part of what is left of it, so
  /// that later loops get some too.
  int64_t StockSteps;
  /// What one loop may take from the stock, and a minor one (see Claim).
  uint64_t LoopSteps, MinorLoopSteps;
  /// What every loop gets, even when the stock is empty.
  uint64_t MinSteps;
  uint64_t NanosPerEarnedStep;
  /// How many novel entries of one loop (see Claim) get a run at once.
  uint32_t NovelRuns;
  /// A first entry of short iterations goes on up to this many.
  uint32_t ShortIterations;
  /// A guard that comes by more seldom than this between two wakings never
  /// sleeps, and so misses no entry that is worth a look.
  uint32_t IdleCalls;
  /// The copies may take twice this, and twice that share of the program's
  /// size.
  size_t FixedBytes, PercentOfProgram;
  /// Every check is made, and every loop of short iterations is followed far.
  bool Thorough;
};

/// Once, before any dry run.
void chooseLimits(bool HighLevel);
const Limits &limits();

struct Allowance {
  /// 0 if there is to be no dry run.
  uint64_t Steps;
  /// Further steps, for as long as two iterations are not through.
  uint64_t StepsToSecond;
  /// For a loop that is entered many times in one run.
  uint32_t Entries;
  /// The steps come from earnings, and not from the stock.
  bool Earned;
  /// Further steps, for as long as the iterations are short.
  uint64_t StepsIfShort = 0;
};

/// Why this entry of a loop might be worth a dry run.
struct Claim {
  /// It is the first on its call path, or its arrays were seen to overlap.
  bool Novel;
  /// No probe has cleared an entry, and no dry run got through two iterations.
  bool Starved;
  /// The comparison of its ranges will most likely settle the loop.
  bool Minor;
  /// As CodeCheck::Midway.
  bool Midway;
  /// As CodeCheck::Indirect.
  bool Indirect;
};

/// How a dry run ended, for its budget.
enum class Ending : uint8_t {
  Done,
  /// It needed more than it was granted.
  CutShort,
  /// It came to an end before two iterations were through, and the loop has no
  /// other evidence either.
  Futile,
};

/// One loop's budget. Valid when zeroed.
class Account {
public:
  /// From here until close(), it has a share of what the process earns.
  void open();
  void close();

  Allowance grant(Claim Reason) const;
  void charge(const Allowance &Granted, Claim Reason, uint64_t Steps,
              Ending How);

private:
  uint32_t Runs, NovelRuns;
  uint64_t StockSpent, FutileSteps;
  /// As a reading of what each account has earned so far.
  uint64_t ShareSpent;
  /// A run with fewer steps would show nothing new.
  uint64_t MinUsefulSteps;
};

/// For the sampler: the program has worked for so long without a dry run.
void earnSteps(uint64_t Nanos);

} // namespace offload::rt

#endif
