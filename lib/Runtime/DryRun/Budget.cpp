//===- Budget.cpp - How much the dry runs may cost ------------------------===//

#include "Budget.h"
#include <algorithm>
#include <atomic>

namespace offload::rt {
namespace {

/// A loop's part is enough for a million iterations of a scatter, and dry runs
/// add about half to the time of a long run.
constexpr Limits HighLimits{/*StockSteps=*/192'000'000,
                            /*LoopSteps=*/24'000'000,
                            /*MinorLoopSteps=*/3'000'000,
                            /*MinSteps=*/200'000,
                            /*NanosPerEarnedStep=*/6,
                            /*NovelRuns=*/16,
                            /*ShortIterations=*/UINT32_MAX,
                            /*IdleCalls=*/64,
                            /*FixedBytes=*/size_t(48) << 20,
                            /*PercentOfProgram=*/45,
                            /*Thorough=*/true};
/// They add about 1% to a long run. Random subscripts into N elements collide
/// after about the root of N iterations, which `ShortIterations` allows for.
constexpr Limits DefaultLimits{/*StockSteps=*/24'000'000,
                               /*LoopSteps=*/128'000,
                               /*MinorLoopSteps=*/32'000,
                               /*MinSteps=*/32'000,
                               /*NanosPerEarnedStep=*/400,
                               /*NovelRuns=*/4,
                               /*ShortIterations=*/32'768,
                               /*IdleCalls=*/2,
                               /*FixedBytes=*/size_t(32) << 20,
                               /*PercentOfProgram=*/5,
                               /*Thorough=*/false};

constexpr uint64_t StockParts = 8;
/// How far loops with no evidence yet may overdraw what was earned.
constexpr uint64_t MaxCreditSteps = 128'000'000;
/// Credit grows with the run, so that it adds about a tenth to a short one.
constexpr uint64_t NanosPerCreditStep = 32;
/// The tracker counts iterations in 32 bits.
constexpr uint64_t MaxSteps = 2'000'000'000;
/// The entries that the stock pays for. One with a single iteration is cheap,
/// and shows nothing.
constexpr uint32_t StockRuns = 128, StarvedStockRuns = 2048;

const Limits *Active = &DefaultLimits;
std::atomic<int64_t> Stock, Unspent, Credit;
std::atomic<uint64_t> Share;
std::atomic<uint32_t> NumOpen;

uint64_t atLeastZero(int64_t Steps) { return std::max<int64_t>(Steps, 0); }

} // namespace

void chooseLimits(bool HighLevel) {
  Active = HighLevel ? &HighLimits : &DefaultLimits;
  Stock = Active->StockSteps;
}

const Limits &limits() { return *Active; }

void earnSteps(uint64_t Nanos) {
  uint64_t Steps = Nanos / Active->NanosPerEarnedStep;
  Unspent += static_cast<int64_t>(Steps);
  Share += Steps / std::max(NumOpen.load(), 1U);
  Credit = static_cast<int64_t>(
      std::min(Credit + Nanos / NanosPerCreditStep, MaxCreditSteps));
}

void Account::open() {
  ++NumOpen;
  ShareSpent = Share;
}

void Account::close() { --NumOpen; }

Allowance Account::grant(Claim Reason) const {
  const Limits &Level = limits();
  uint64_t InStock = atLeastZero(Stock), Saved = atLeastZero(Unspent);
  uint64_t PerLoop = Reason.Minor ? Level.MinorLoopSteps : Level.LoopSteps;
  uint64_t Part = std::max(InStock / StockParts, Level.MinSteps);
  if (!Reason.Midway &&
      (!Runs || (Reason.Novel && NovelRuns < Level.NovelRuns))) {
    bool MayGoFar =
        !Runs && !Reason.Minor && (Level.Thorough || Reason.Indirect);
    return {std::min(PerLoop, Part), Reason.Starved ? InStock / 2 : 0,
            StockRuns, false, MayGoFar ? InStock / 4 : 0};
  }
  if (!InStock)
    PerLoop = Level.MinSteps;
  uint64_t Remaining = std::min(PerLoop - std::min(PerLoop, StockSpent), Part);
  if (!Reason.Midway && Remaining > MinUsefulSteps &&
      Runs < (Reason.Starved ? StarvedStockRuns : StockRuns))
    return {Remaining, 0, StockRuns, false};

  uint64_t Earned = std::min(atLeastZero(Share - ShareSpent), Saved);
  // Entries of a single iteration may use only a little of the credit.
  bool Urgent =
      Reason.Starved && Runs < StockRuns &&
      FutileSteps < (Level.StockSteps + atLeastZero(Credit)) / StockParts;
  if (Urgent)
    Earned = atLeastZero(Unspent + Credit);
  if (Earned <= MinUsefulSteps)
    return {};
  Earned = std::min(Earned, MaxSteps);
  // A loop with one huge iteration, as over a single tile, would take it all.
  // But an attempt that stops short is lost, so it may leave a debt.
  if (Urgent)
    return {
        std::min(DefaultLimits.LoopSteps, Earned),
        std::min(MaxSteps, std::max(2 * MinUsefulSteps, Earned / StockParts)),
        StockRuns, true};
  return {Earned, 0, StockRuns, true};
}

void Account::charge(const Allowance &Granted, Claim Reason, uint64_t Steps,
                     Ending How) {
  NovelRuns += Reason.Novel && Runs;
  ++Runs;
  // Each attempt that fails is twice as long as the last, also if entries of a
  // single iteration come between.
  uint64_t Next = How == Ending::CutShort ? 2 * Steps : Steps + Steps / 4;
  if (How == Ending::Futile) {
    FutileSteps += Steps;
    Next = std::max(Next, MinUsefulSteps);
  }
  MinUsefulSteps = std::min(Next, MaxSteps);
  if (Granted.Earned) {
    ShareSpent += Steps;
    Unspent -= static_cast<int64_t>(Steps);
  } else {
    StockSpent += Steps;
    Stock -= static_cast<int64_t>(Steps);
  }
}

} // namespace offload::rt
