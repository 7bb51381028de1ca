//===- Arena.cpp - Memory that is never freed -----------------------------===//

#include "Arena.h"
#include "System.h"
#include <atomic>
#include <sys/mman.h>

namespace offload::rt {
namespace {

/// A program that outgrows a first chunk gets huge pages, where the system has
/// them. Those spare it page faults, and misses of the TLB.
constexpr size_t FirstChunkBytes = 512 << 10, ChunkBytes = 2 << 20;

struct alignas(LineBytes) Chunk {
  std::atomic<size_t> UsedBytes;
  size_t Bytes;
};

/// For each Pool.
std::atomic<Chunk *> Chunks[2];
std::atomic<size_t> TotalBytes;

} // namespace

void *mapMemory(size_t Bytes) {
  long Start = systemCall(SYS_mmap, nullptr, Bytes, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return Start < 0 ? nullptr : reinterpret_cast<void *>(Start);
}

void *allocateBytes(size_t Bytes, Pool From) {
  Bytes = (Bytes + LineBytes - 1) / LineBytes * LineBytes;
  TotalBytes += Bytes;
  if (Bytes > FirstChunkBytes / 2)
    return mapMemory(Bytes);
  std::atomic<Chunk *> &Current = Chunks[unsigned(From)];
  for (;;) {
    Chunk *Last = Current;
    if (Last) {
      size_t Start = sizeof(Chunk) + Last->UsedBytes.fetch_add(Bytes);
      if (Start + Bytes <= Last->Bytes)
        return reinterpret_cast<char *>(Last) + Start;
    }
    size_t NewBytes = Last ? ChunkBytes : FirstChunkBytes;
    auto *NewChunk = static_cast<Chunk *>(mapMemory(NewBytes));
    if (!NewChunk)
      return nullptr;
    if (Last)
      systemCall(SYS_madvise, NewChunk, NewBytes, MADV_HUGEPAGE);
    NewChunk->Bytes = NewBytes;
    if (!Current.compare_exchange_strong(Last, NewChunk))
      systemCall(SYS_munmap, NewChunk, NewBytes);
  }
}

size_t allocatedBytes() { return TotalBytes; }

} // namespace offload::rt
