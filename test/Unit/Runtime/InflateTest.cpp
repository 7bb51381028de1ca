//===- InflateTest.cpp - Our reader against zlib's writer -----------------===//

#include "Support/Inflate.h"
#include <gtest/gtest.h>
#include <random>
#include <zlib.h>

namespace {

using Bytes = std::vector<uint8_t>;

/// Letters of very unequal frequencies, and copies of all lengths and
/// distances.
Bytes makeText(size_t Size, std::mt19937 &Random) {
  Bytes Text;
  std::geometric_distribution<unsigned> Letter(0.05 + Random() % 50 / 100.0);
  while (Text.size() < Size) {
    Text.push_back(Letter(Random));
    size_t Back = 1 + Random() % (1U << Random() % 16) % Text.size();
    for (unsigned Left = Random() % 20 ? 0 : Random() % 300; Left; --Left)
      Text.push_back(Text[Text.size() - Back]);
  }
  Text.resize(Size);
  return Text;
}

// Level 0 stores its blocks, and a short text gets the fixed codes.
TEST(InflateTest, ReadsAllKindsOfBlocks) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a failure must repeat.
  std::mt19937 Random(1);
  for (size_t Size : {0, 1, 40, 1000, 70'000, 900'000})
    for (int Level : {0, 1, 6}) {
      Bytes Text = makeText(Size, Random), Packed(compressBound(Size)),
            Read(Size);
      uLongf PackedSize = Packed.size();
      ASSERT_EQ(compress2(Packed.data(), &PackedSize, Text.data(), Size, Level),
                Z_OK);
      ASSERT_TRUE(offload::rt::inflate(Packed.data(), Read.data()));
      EXPECT_TRUE(Read == Text) << Size << " bytes at level " << Level;
    }
}

} // namespace
