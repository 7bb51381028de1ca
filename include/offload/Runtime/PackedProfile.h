//===- PackedProfile.h - The layout of a large .offprof file ----*- C++ -*-===//
//
// Version 3 is version 2 with all records between the job's and the last one
// packed. Each of their bytes is XORed with a prediction from earlier records.
// Eight results are then stored as a mask of those that are not 0, and those.
// A last byte says how many of the last eight are padding.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_PACKEDPROFILE_H
#define OFFLOAD_RUNTIME_PACKEDPROFILE_H

#include "offload/Runtime/ProfileFormat.h"
#include <algorithm>
#include <cstddef>

namespace offload::format {

inline constexpr uint32_t PackedVersion = 3;

/// Expects a record to start as the last of its kind did, and to be followed by
/// the same header. Valid when zeroed.
class RecordPredictor {
public:
  /// Turns the next bytes of the records into their differences from what was
  /// expected, or back. Calls no library.
  template <bool Unpacks> void apply(uint8_t *Bytes, size_t Size) {
    while (Size) {
      uint64_t End =
          sizeof(Header) + (Offset < sizeof(Header) ? 0 : Header >> 32);
      size_t Piece = std::min<uint64_t>(Size, End - Offset), Done = 0;
      size_t Predicted = std::min(Piece, RowBytes - std::min(Offset, RowBytes));
      for (; Done + sizeof(uint64_t) <= Predicted; Done += sizeof(uint64_t))
        exchange<Unpacks, uint64_t>(Bytes + Done, &Rows[Row][Offset + Done]);
      for (; Done != Predicted; ++Done)
        exchange<Unpacks, uint8_t>(Bytes + Done, &Rows[Row][Offset + Done]);
      Bytes += Piece;
      Size -= Piece;
      if ((Offset += Piece) == sizeof(Header)) {
        __builtin_memcpy(&Header, Rows[Row], sizeof(Header));
        Row = Header % NumRows;
      }
      if (Offset == sizeof(Header) + (Header >> 32))
        Offset = 0;
    }
  }

private:
  template <bool Unpacks, typename Word>
  static void exchange(uint8_t *Bytes, uint8_t *Prediction) {
    Word Input = 0, Result = 0;
    __builtin_memcpy(&Input, Bytes, sizeof(Word));
    __builtin_memcpy(&Result, Prediction, sizeof(Word));
    Result ^= Input;
    __builtin_memcpy(Bytes, &Result, sizeof(Word));
    __builtin_memcpy(Prediction, Unpacks ? &Result : &Input, sizeof(Word));
  }

  static constexpr uint64_t NumRows = 32, RowBytes = 96;
  /// By a record's kind: the header after it, and then the start of its body.
  uint8_t Rows[NumRows][RowBytes];
  uint64_t Row;
  /// The present record's RecordHeader, and the position from its start.
  uint64_t Header, Offset;
  static_assert(sizeof(Header) == sizeof(RecordHeader));
};

} // namespace offload::format

#endif
