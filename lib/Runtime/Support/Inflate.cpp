//===- Inflate.cpp - Reads zlib's format ----------------------------------===//

#include "Inflate.h"
#include "Arena.h"
#include "System.h"
#include <algorithm>
#include <utility>

namespace offload::rt {
namespace {

constexpr unsigned MaxCodeBits = 15, EndOfBlock = 256;
constexpr unsigned MaxLiterals = 288, MaxDistances = 32;

/// Reads up to two bytes ahead, where a stream has its checksum.
class BitReader {
public:
  explicit BitReader(const uint8_t *Next) : Next(Next) {}

  unsigned peek(unsigned Count) {
    for (; NumBits < Count; NumBits += 8)
      Bits |= uint32_t(*Next++) << NumBits;
    return Bits & ((1U << Count) - 1);
  }
  unsigned take(unsigned Count) {
    unsigned Value = peek(Count);
    Bits >>= Count;
    NumBits -= Count;
    return Value;
  }
  void skipToByte() { take(NumBits % 8); }

private:
  const uint8_t *Next;
  uint32_t Bits = 0, NumBits = 0;
};

/// A canonical Huffman code.
class HuffmanCode {
public:
  void assign(const uint8_t *Lengths, unsigned NumSymbols) {
    LongestBits = *std::max_element(Lengths, Lengths + NumSymbols);
    for (unsigned Length = 1, Code = 0; Length <= LongestBits;
         ++Length, Code *= 2)
      for (unsigned Symbol = 0; Symbol != NumSymbols; ++Symbol)
        if (Lengths[Symbol] == Length)
          add(Symbol, Code++, Length);
  }

  unsigned read(BitReader &In) const {
    unsigned Entry = Entries[In.peek(LongestBits)];
    In.take(Entry % 16);
    return Entry / 16;
  }

private:
  void add(unsigned Symbol, unsigned Code, unsigned Length) {
    // A code is stored from its highest bit.
    unsigned Index = 0;
    for (unsigned Bit = 0; Bit != Length; ++Bit)
      Index = Index << 1 | (Code >> Bit & 1);
    for (; Index >> LongestBits == 0; Index += 1U << Length)
      Entries[Index] = Symbol * 16 + Length;
  }

  unsigned LongestBits;
  /// By the next `LongestBits` of the stream: a symbol and its length.
  uint16_t Entries[1U << MaxCodeBits];
};

/// Those of one block. Too large for a signal handler's stack.
struct BlockCodes {
  HuffmanCode Literals, Distances;
  uint8_t Lengths[MaxLiterals + MaxDistances];

  void useFixed() {
    for (unsigned I = 0; I != MaxLiterals; ++I)
      Lengths[I] = I < 144 ? 8 : I < 256 ? 9 : I < 280 ? 7 : 8;
    arch::fillBytes(Lengths + MaxLiterals, 5, MaxDistances);
    Literals.assign(Lengths, MaxLiterals);
    Distances.assign(Lengths + MaxLiterals, MaxDistances);
  }

  void read(BitReader &In) {
    static constexpr uint8_t Order[] = {16, 17, 18, 0, 8,  7, 9,  6, 10, 5,
                                        11, 4,  12, 3, 13, 2, 14, 1, 15};
    unsigned NumLiterals = In.take(5) + 257, NumDistances = In.take(5) + 1;
    for (unsigned I = 0, Stored = In.take(4) + 4; I != sizeof(Order); ++I)
      Lengths[Order[I]] = I < Stored ? In.take(3) : 0;
    HuffmanCode &OfLengths = Literals;
    OfLengths.assign(Lengths, sizeof(Order));
    for (unsigned I = 0; I != NumLiterals + NumDistances;) {
      unsigned Symbol = OfLengths.read(In);
      unsigned Times = Symbol < 16    ? 1
                       : Symbol == 16 ? 3 + In.take(2)
                       : Symbol == 17 ? 3 + In.take(3)
                                      : 11 + In.take(7);
      uint8_t Length = Symbol < 16 ? Symbol : Symbol == 16 ? Lengths[I - 1] : 0;
      arch::fillBytes(Lengths + std::exchange(I, I + Times), Length, Times);
    }
    Literals.assign(Lengths, NumLiterals);
    Distances.assign(Lengths + NumLiterals, NumDistances);
  }
};

/// A length or a distance, less the least one. After the first two groups of
/// symbols, each group takes one more extra bit.
unsigned readAmount(BitReader &In, unsigned Symbol, unsigned GroupSize) {
  if (Symbol < 2 * GroupSize)
    return Symbol;
  unsigned ExtraBits = Symbol / GroupSize - 1;
  return ((GroupSize + Symbol % GroupSize) << ExtraBits) + In.take(ExtraBits);
}

/// Returns the end of what it wrote.
uint8_t *inflateBlock(BitReader &In, const BlockCodes &Codes, uint8_t *Out) {
  constexpr unsigned LongestMatch = 285;
  for (unsigned Symbol = 0; (Symbol = Codes.Literals.read(In)) != EndOfBlock;) {
    if (Symbol < EndOfBlock) {
      *Out++ = Symbol;
      continue;
    }
    unsigned Length = Symbol == LongestMatch
                          ? 258
                          : 3 + readAmount(In, Symbol - EndOfBlock - 1, 4);
    const uint8_t *From = Out - 1 - readAmount(In, Codes.Distances.read(In), 2);
    while (Length--)
      *Out++ = *From++;
  }
  return Out;
}

} // namespace

bool inflate(const uint8_t *Stream, uint8_t *Into) {
  enum BlockKind { Stored, Fixed };
  constexpr unsigned HeaderBytes = 2;
  auto *Codes = static_cast<BlockCodes *>(mapMemory(sizeof(BlockCodes)));
  if (!Codes)
    return false;
  BitReader In(Stream + HeaderBytes);
  for (bool IsLast = false; !IsLast;) {
    IsLast = In.take(1);
    unsigned Kind = In.take(2);
    if (Kind == Stored) {
      In.skipToByte();
      unsigned Length = In.take(16);
      for (In.take(16); Length; --Length)
        *Into++ = In.take(8);
      continue;
    }
    Kind == Fixed ? Codes->useFixed() : Codes->read(In);
    Into = inflateBlock(In, *Codes, Into);
  }
  systemCall(SYS_munmap, Codes, sizeof(BlockCodes));
  return true;
}

const char *tablesOf(ModuleDescriptor &Module) {
  if (const char *Tables = acquire(Module.Tables))
    return Tables;
  uint32_t Bytes = *reinterpret_cast<const uint32_t *>(Module.PackedTables);
  auto *Room = static_cast<uint8_t *>(mapMemory(Bytes));
  if (!Room)
    return nullptr;
  // All threads of a team may come at once, and none waits for another.
  const char *None = nullptr;
  if (!inflate(Module.PackedTables + sizeof(Bytes), Room) ||
      !__atomic_compare_exchange_n(&Module.Tables, &None,
                                   reinterpret_cast<const char *>(Room), false,
                                   __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    systemCall(SYS_munmap, Room, Bytes);
  return acquire(Module.Tables);
}

} // namespace offload::rt
