//===- DryRunTest.cpp - Shadow memory, dependences and the budget ---------===//

#include "DryRun/DependenceTracker.h"
#include <gtest/gtest.h>
#include <memory>

using namespace offload;
using namespace offload::rt;
using format::DiagnosticKind;

namespace {

class ShadowMemoryTest : public testing::Test {
protected:
  uint64_t addressOf(size_t Offset) const {
    return reinterpret_cast<uint64_t>(Data + Offset);
  }

  std::unique_ptr<ShadowMemory> Memory = std::make_unique<ShadowMemory>();
  alignas(Page::Bytes) uint8_t Data[2 * Page::Bytes] = {1, 2, 3};
};

TEST_F(ShadowMemoryTest, AStoreNeverReachesTheProgram) {
  Page *Copy = Memory->pageOf(addressOf(1));
  ASSERT_NE(Copy, nullptr);
  EXPECT_EQ(Memory->pageOf(addressOf(Page::Bytes - 1)), Copy);
  EXPECT_NE(Memory->pageOf(addressOf(Page::Bytes)), Copy);
  Copy->Data[1] = 9;
  uint8_t Byte = 0;
  ASSERT_TRUE(Memory->peek(addressOf(1), &Byte, 1));
  EXPECT_EQ(Byte, 9);
  EXPECT_EQ(Data[1], 2);
  Memory->clear();
  EXPECT_EQ(Memory->pageOf(addressOf(1))->Data[1], 2);
}

TEST_F(ShadowMemoryTest, AWildAddressIsAFaultAndTheHeapIsZeros) {
  EXPECT_EQ(Memory->pageOf(8), nullptr);
  EXPECT_EQ(Memory->Failure, StopCause::Fault);
  uint64_t Word = 1;
  ASSERT_TRUE(Memory->peek(ShadowMemory::HeapStart, &Word, sizeof(Word)));
  EXPECT_EQ(Word, 0U);
}

TEST_F(ShadowMemoryTest, FinerCellsInheritTheirHistory) {
  Page &P = *Memory->pageOf(addressOf(0));
  ASSERT_TRUE(Memory->addCells(P, 3));
  P.Cells[1].Written = 7;
  ASSERT_TRUE(Memory->addCells(P, 2));
  for (unsigned I = 0; I != 5; ++I)
    EXPECT_EQ(P.Cells[I].Written, I / 2 == 1 ? 7U : 0U) << "cell " << I;
}

/// A loop with a load and a store, and a load and a store that add.
class DependenceTrackerTest : public testing::Test {
protected:
  enum : PointId { Load = 1, Store, SumLoad, SumStore };

  DependenceTrackerTest() {
    Function.Header.NumPoints = 4;
    Function.Points[SumLoad - 1].Update = Function.Points[SumStore - 1].Update =
        1;
    Tracker->start(Check, /*Scope=*/1);
    Tracker->pointsOf(Function.Header, 0);
  }
  void read(unsigned Element, PointId Id = Load) {
    Tracker->read(Cells[Element], Id, 8 * Element);
  }
  void write(unsigned Element, PointId Id = Store) {
    Tracker->write(Cells[Element], Id, 8 * Element, /*Plain=*/false);
  }

  using Diagnostics = std::vector<std::pair<DiagnosticKind, uint32_t>>;
  /// Runs eight iterations, and returns each diagnostic with its distance.
  template <typename Iteration> Diagnostics run(Iteration Body) {
    Tracker->enter();
    for (unsigned I = 0; I != 8; ++I) {
      Tracker->iterate();
      Body(I);
    }
    Tracker->leave(/*Whole=*/true);
    Diagnostics Result;
    for (const Diagnostic *Entry = Check.Diagnostics; Entry;
         Entry = Entry->Older)
      Result.emplace_back(Entry->Record.Finding, Entry->Record.Distance);
    return Result;
  }

  struct {
    Code Header;
    SourcePoint Points[4];
    char Strings[1];
  } Function{};
  CheckState Check{};
  ShadowCell Cells[16] = {};
  std::unique_ptr<DependenceTracker> Tracker =
      std::make_unique<DependenceTracker>();
};

TEST_F(DependenceTrackerTest, AnUpdateInPlaceIsIndependent) {
  EXPECT_EQ(run([&](unsigned I) { read(I), write(I); }), Diagnostics());
  EXPECT_EQ(Check.Record.WholeEntries, 1U);
  EXPECT_EQ(Check.Record.Iterations, 8U);
}

TEST_F(DependenceTrackerTest, AReadAfterAWriteHasItsDistance) {
  EXPECT_EQ(run([&](unsigned I) { read(I), write(I + 3); }),
            Diagnostics({{DiagnosticKind::ReadAfterWrite, 3}}));
  EXPECT_TRUE(Check.settled());
}

TEST_F(DependenceTrackerTest, AWriteAfterAReadHasItsDistance) {
  EXPECT_EQ(run([&](unsigned I) { read(I + 2), write(I); }),
            Diagnostics({{DiagnosticKind::WriteAfterRead, 2}}));
}

TEST_F(DependenceTrackerTest, ScratchSpaceIsPrivate) {
  EXPECT_EQ(run([&](unsigned) { write(0), read(0); }),
            Diagnostics({{DiagnosticKind::Private, 0}}));
  EXPECT_FALSE(Check.settled());
}

TEST_F(DependenceTrackerTest, AScatterThatCollidesIsNoScratchSpace) {
  EXPECT_EQ(run([&](unsigned I) { write(I % 7); }),
            Diagnostics({{DiagnosticKind::WriteAfterWrite, 7}}));
}

TEST_F(DependenceTrackerTest, AHistogramIsAReduction) {
  EXPECT_EQ(
      run([&](unsigned I) { read(I % 3, SumLoad), write(I % 3, SumStore); }),
      Diagnostics({{DiagnosticKind::ElementReduction, 0}}));
}

TEST_F(DependenceTrackerTest, ASumThatIsReadIsCarried) {
  run([&](unsigned) { read(0, SumLoad), write(0, SumStore), read(0); });
  EXPECT_TRUE(Check.Carried);
}

TEST(BudgetTest, ALoopSpendsItsStockAndThenWhatItEarns) {
  chooseLimits(/*HighLevel=*/false);
  Account Loop{}, Other{};
  Loop.open();
  Other.open();
  Claim Plain{};
  Allowance First = Loop.grant(Plain);
  EXPECT_EQ(First.Steps, limits().LoopSteps);
  EXPECT_FALSE(First.Earned);

  // After a run that was cut short, only one twice as long is of use. The two
  // open loops share what is earned.
  Loop.charge(First, Plain, First.Steps, Ending::CutShort);
  earnSteps(4 * First.Steps * limits().NanosPerEarnedStep);
  EXPECT_EQ(Loop.grant(Plain).Steps, 0U);
  Other.close();
  earnSteps(First.Steps * limits().NanosPerEarnedStep);
  Allowance Second = Loop.grant(Plain);
  EXPECT_EQ(Second.Steps, 3 * First.Steps);
  EXPECT_TRUE(Second.Earned);
  Loop.charge(Second, Plain, Second.Steps, Ending::Done);
  EXPECT_EQ(Loop.grant(Plain).Steps, 0U);

  Claim Novel{};
  Novel.Novel = true;
  EXPECT_EQ(Loop.grant(Novel).Steps, First.Steps);
  Loop.close();
}

TEST(BudgetTest, EntriesOfOneIterationSoonGetNoMoreCredit) {
  chooseLimits(/*HighLevel=*/false);
  earnSteps(1'000'000'000);
  Account Loop{};
  Claim Starved{};
  Starved.Starved = true;
  constexpr uint64_t Steps = 1'000'000;
  unsigned Runs = 0;
  for (; Loop.grant(Starved).StepsToSecond && Runs != 100; ++Runs)
    Loop.charge(Loop.grant(Starved), Starved, Steps, Ending::Futile);
  EXPECT_GE(Runs, 3U);
  EXPECT_LT(Runs * Steps, limits().StockSteps / 2);
}

TEST(BudgetTest, AMinorLoopGetsLessAndTheHighLevelMore) {
  Claim Minor{};
  Minor.Minor = true;
  chooseLimits(/*HighLevel=*/true);
  uint64_t AtHighLevel = Account().grant({}).Steps;
  chooseLimits(/*HighLevel=*/false);
  EXPECT_GT(AtHighLevel, Account().grant({}).Steps);
  EXPECT_LT(Account().grant(Minor).Steps, Account().grant({}).Steps);
}

} // namespace
