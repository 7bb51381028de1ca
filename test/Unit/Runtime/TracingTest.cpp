//===- TracingTest.cpp - The table of blocks, and the overlap solver ------===//

#include "Tracing/Blocks.h"
#include "Tracing/LinearSum.h"
#include <gtest/gtest.h>
#include <random>
#include <thread>

using namespace offload;
using namespace offload::rt;

namespace {

/// The table never reads a block, so its addresses are made up.
class BlocksTest : public testing::Test {
protected:
  static constexpr uint64_t Base = uint64_t(1) << 40, Bytes = 1 << 16;

  BlocksTest() {
    Module.Facts = "";
    addModule(Module);
  }
  void note(uint64_t Start, uint64_t Size = Bytes, uint32_t Allocation = 0) {
    noteBlock(&Module, Allocation, reinterpret_cast<void *>(Start), Size);
  }
  static void forget(uint64_t Start) {
    forgetBlock(reinterpret_cast<void *>(Start));
  }
  static uint64_t slotAt(uint64_t Address) {
    return format::slotOf(locate(Address).Place);
  }

  ModuleDescriptor Module{};
};

TEST_F(BlocksTest, OnlySmallBlocksThatEndUseUpTheAllowance) {
  constexpr uint64_t Small = 256, Many = 60'000, Start = 2 * Base;
  for (uint64_t I = 0; I != Many; ++I)
    note(Start + I * Small, Small, /*Allocation=*/77);
  EXPECT_NE(locate(Start + (Many - 1) * Small).Owner, nullptr);
  std::thread([&] {
    for (uint64_t I = 0; I != Many; ++I)
      forget(Start + I * Small);
  }).join();
  note(Start, Small, /*Allocation=*/77);
  EXPECT_EQ(locate(Start).Owner, nullptr);
  allowSmallBlocks(/*Nanos=*/1'000'000'000);
  note(Start, Small, /*Allocation=*/77);
  EXPECT_NE(locate(Start).Owner, nullptr);
  forget(Start);
}

TEST_F(BlocksTest, AnAddressLeadsToItsBlockUntilThatIsFreed) {
  note(Base);
  Block Located = locate(Base + 100);
  ASSERT_NE(Located.Owner, nullptr);
  EXPECT_EQ(Located.Start, Base);
  EXPECT_EQ(Located.placeOf(Base + 100), 100U);
  EXPECT_EQ(locate(Base - 1).Owner, nullptr);
  EXPECT_NE(locate(Base + Bytes).Owner, Located.Owner);

  uint64_t Generation = blockGeneration();
  forget(Base);
  EXPECT_EQ(locate(Base).Owner, nullptr);
  EXPECT_EQ(lastFreed(), Located);
  EXPECT_NE(blockGeneration(), Generation);
}

TEST_F(BlocksTest, ABlockTakesTheLowestFreeSlot) {
  for (uint64_t I = 0; I != 3; ++I)
    note(Base + I * Bytes);
  EXPECT_EQ(slotAt(Base + 2 * Bytes), 2U);
  forget(Base + Bytes);
  note(Base + 9 * Bytes);
  EXPECT_EQ(slotAt(Base + 9 * Bytes), 1U);
  EXPECT_EQ(locate(Base).Owner->Slots[1].Births, 2U);
}

TEST_F(BlocksTest, TheLastSlotHoldsTheRestEndToEnd) {
  for (uint64_t I = 0; I != format::LastSlot + 3; ++I)
    note(Base + 2 * I * Bytes);
  Block Last = locate(Base + 2 * (format::LastSlot + 2) * Bytes);
  EXPECT_EQ(Last.Place, format::placeOf(format::LastSlot, 2 * Bytes));
  EXPECT_EQ(Last.Owner->Slots[format::LastSlot].Blocks, 3U);
}

TEST_F(BlocksTest, ANewBlockEvictsThoseThatItOverlaps) {
  note(Base);
  note(Base + Bytes);
  note(Base + Bytes / 2, Bytes, /*Allocation=*/1);
  EXPECT_EQ(locate(Base).Owner, nullptr);
  EXPECT_EQ(locate(Base + 2 * Bytes - 1).Owner, nullptr);
  EXPECT_EQ(locate(Base + Bytes).Owner->Allocation, 1U);
}

TEST_F(BlocksTest, AResizedBlockStaysTheSameObject) {
  note(Base);
  BlockGroup *Original = locate(Base).Owner;
  forget(Base);
  note(Base + 4 * Bytes, 2 * Bytes, 7 | ResizesBlock);
  EXPECT_EQ(locate(Base + 4 * Bytes).Owner, Original);
  EXPECT_EQ(Original->Slots[0].Bytes, 2 * Bytes);
  EXPECT_EQ(Original->Slots[0].Births, 1U);
}

TEST(LinearSumTest, RowsCollideOnlyIfThePitchIsTooShort) {
  // a[i * Pitch + j] and a[i' * Pitch + j'], with i < i' and j, j' below 100.
  auto Collides = [](int64_t Pitch) {
    LinearSum Distance;
    Distance.add(8 * Pitch, 1, 999);
    Distance.add(8, 0, 99);
    Distance.add(-8, 0, 99);
    return Distance.mayReach(-7, 7);
  };
  EXPECT_FALSE(Collides(100));
  EXPECT_TRUE(Collides(99));
}

TEST(LinearSumTest, ALongSearchGivesUpWithTrue) {
  LinearSum EvenNumbers;
  EvenNumbers.add(6, -1000, 1000);
  EvenNumbers.add(4, -1000, 1000);
  EvenNumbers.add(2, -1000, 1000);
  EXPECT_TRUE(EvenNumbers.mayReach(1, 1));
  EXPECT_TRUE(EvenNumbers.gaveUp());
}

TEST(LinearSumTest, AgreesWithBruteForce) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the cases must repeat.
  std::mt19937 Random(1);
  auto Draw = [&](int64_t Limit) {
    return int64_t(Random() % (2 * Limit + 1)) - Limit;
  };
  for (int Case = 0; Case != 2000; ++Case) {
    int64_t Strides[] = {Draw(40), Draw(12), Draw(3)}, Low = Draw(100);
    LinearSum Sum;
    for (int64_t Stride : Strides)
      Sum.add(Stride, -1, 1);
    bool Reaches = false;
    for (int64_t I : {-1, 0, 1})
      for (int64_t J : {-1, 0, 1})
        for (int64_t K : {-1, 0, 1})
          Reaches |= uint64_t(I * Strides[0] + J * Strides[1] + K * Strides[2] -
                              Low) <= 2;
    ASSERT_EQ(Sum.mayReach(Low, Low + 2), Reaches) << "case " << Case;
  }
}

} // namespace
