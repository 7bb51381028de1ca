//===- Output.h - Checksummed records in a file -----------------*- C++ -*-===//

#ifndef OFFLOAD_LIB_RUNTIME_WRITER_OUTPUT_H
#define OFFLOAD_LIB_RUNTIME_WRITER_OUTPUT_H

#include "../Support/System.h"
#include "offload/Runtime/PackedProfile.h"
#include <array>
#include <cerrno>
#include <sys/resource.h>
#include <utility>

namespace offload::rt {

/// For eight bytes at a time: table N is for a byte that N more follow.
inline constexpr auto CrcTables = [] {
  std::array<std::array<uint32_t, 256>, 8> Tables{};
  for (uint32_t Byte = 0; Byte != 256; ++Byte) {
    uint32_t Crc = Byte;
    for (std::array<uint32_t, 256> &Table : Tables) {
      for (int Bit = 0; Bit != 8; ++Bit)
        Crc = (Crc >> 1) ^ (Crc & 1 ? 0xEDB88320 : 0);
      Table[Byte] = Crc;
    }
  }
  return Tables;
}();

/// Buffers and checksums the one profile that is being written.
class Output {
public:
  explicit Output(long Descriptor) : Descriptor(Descriptor) {
    rlimit Limit{RLIM_INFINITY, RLIM_INFINITY};
    systemCall(SYS_getrlimit, RLIMIT_FSIZE, &Limit);
    AllowedBytes = Limit.rlim_cur;
  }

  /// From here on, as PackedProfile.h says.
  void startPacking() {
    flush();
    arch::fillBytes(&Predictor, 0, sizeof(Predictor));
    Packs = true;
  }

  void bytes(const void *Data, size_t Size) {
    const auto *Next = static_cast<const uint8_t *>(Data), *End = Next + Size;
    for (; End - Next >= 8 && sizeof(Buffer) - Used >= 8; Next += 8) {
      __builtin_memcpy(Buffer + Used, Next, 8);
      // This also keeps the loop from becoming a call of libc's memcpy.
      if ((Used += 8) == sizeof(Buffer))
        flush();
    }
    for (; Next != End; ++Next) {
      if (Used == sizeof(Buffer))
        flush();
      Buffer[Used++] = *Next;
    }
  }
  template <typename T> void value(const T &Value) { bytes(&Value, sizeof(T)); }

  template <typename T> void record(const T &Fixed, size_t MoreBytes = 0) {
    value(format::RecordHeader{T::Kind, uint32_t(sizeof(T) + MoreBytes)});
    value(Fixed);
  }

  /// Ends and closes the file. Returns 0 or an error number.
  int finish() {
    uint8_t Padding = -Used % 8;
    flush();
    if (std::exchange(Packs, false))
      value(Padding);
    value(format::RecordHeader{format::EndRecord::Kind,
                               sizeof(format::EndRecord)});
    flush();
    value(format::EndRecord{~Crc});
    flush();
    long Closed = systemCall(SYS_close, Descriptor);
    return Error ? Error : static_cast<int>(-Closed);
  }

private:
  /// Returns how much of `Packed` stands for the buffer.
  size_t pack() {
    Predictor.apply</*Unpacks=*/false>(Buffer, Used);
    arch::fillBytes(Buffer + Used, 0, -Used % 8);
    uint8_t *Out = Packed;
    for (size_t At = 0, End = Used; At < End; At += 8) {
      uint64_t Word = 0;
      __builtin_memcpy(&Word, Buffer + At, sizeof(Word));
      uint8_t *MaskPlace = Out++, Mask = 0;
      while (Word) {
        unsigned Position = __builtin_ctzll(Word) / 8;
        *Out++ = Word >> 8 * Position;
        Word &= ~(uint64_t(0xFF) << 8 * Position);
        Mask |= 1U << Position;
      }
      *MaskPlace = Mask;
    }
    return Out - Packed;
  }

  void addToChecksum(const uint8_t *Bytes, size_t Size) {
    size_t Done = 0;
    for (uint64_t Word = 0; Size - Done >= sizeof(Word); Done += sizeof(Word)) {
      __builtin_memcpy(&Word, Bytes + Done, sizeof(Word));
      Word ^= std::exchange(Crc, 0);
      for (unsigned I = 0; I != sizeof(Word); ++I)
        Crc ^= CrcTables[sizeof(Word) - 1 - I][Word >> 8 * I & 0xFF];
    }
    for (; Done != Size; ++Done)
      Crc = CrcTables[0][(Crc ^ Bytes[Done]) & 0xFF] ^ (Crc >> 8);
  }

  [[gnu::noinline]] void flush() {
    const uint8_t *Bytes = Packs ? Packed : Buffer;
    size_t Size = Packs ? pack() : Used;
    addToChecksum(Bytes, Size);
    // A write past the limit would kill the program with SIGXFSZ.
    if (Size > AllowedBytes)
      Error = EFBIG;
    AllowedBytes -= Size;
    for (size_t Done = 0; Done != Size && !Error;) {
      long Written =
          systemCall(SYS_write, Descriptor, Bytes + Done, Size - Done);
      if (Written > 0)
        Done += Written;
      else if (Written != -EINTR)
        Error = Written ? static_cast<int>(-Written) : EIO;
    }
    Used = 0;
  }

  /// Not on the stack, which may be a signal handler's or a fiber's.
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): it is all zeros.
  static inline uint8_t Buffer[64 * 1024], Packed[sizeof(Buffer) / 8 * 9];
  // NOLINTNEXTLINE(bugprone-dynamic-static-initializers): likewise.
  static inline format::RecordPredictor Predictor;
  bool Packs = false;
  long Descriptor;
  uint64_t AllowedBytes;
  size_t Used = 0;
  uint32_t Crc = ~0U;
  int Error = 0;
};

} // namespace offload::rt

#endif
