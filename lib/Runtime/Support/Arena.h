//===- Arena.h - Memory that is never freed ---------------------*- C++ -*-===//

#ifndef OFFLOAD_LIB_RUNTIME_SUPPORT_ARENA_H
#define OFFLOAD_LIB_RUNTIME_SUPPORT_ARENA_H

#include <cstddef>
#include <cstdint>

namespace offload::rt {

/// Of a cache. Each allocation starts a line.
inline constexpr size_t LineBytes = 64;

/// The nodes, which instrumented code touches, lie together on few pages.
enum class Pool : uint8_t { General, Nodes };

/// Zeroed pages from the system, or null.
void *mapMemory(size_t Bytes);

/// Zeroed cache lines of their own, or null. Takes no lock, so it is safe in a
/// signal handler and across fork.
void *allocateBytes(size_t Bytes, Pool From = Pool::General);

template <typename T> T *allocate(size_t Count = 1) {
  return static_cast<T *>(allocateBytes(Count * sizeof(T)));
}

size_t allocatedBytes();

/// Puts \p Node at the head of a list that other threads read and extend.
template <typename T> void publish(T *&Head, T *Node, T *T::*Next = &T::Older) {
  Node->*Next = __atomic_load_n(&Head, __ATOMIC_RELAXED);
  while (!__atomic_compare_exchange_n(&Head, &(Node->*Next), Node, true,
                                      __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
  }
  // Instrumented code may hand it on by a plain store, as into the cursor,
  // which an Arm processor could otherwise make visible first.
  __atomic_thread_fence(__ATOMIC_RELEASE);
}

template <typename T> T acquire(const T &Shared) {
  return __atomic_load_n(&Shared, __ATOMIC_ACQUIRE);
}

/// A range over such a list, whose items are linked by `Older`.
template <typename T> struct ListIterator {
  T *Node;

  ListIterator begin() const { return *this; }
  ListIterator end() const { return {nullptr}; }
  T *operator*() const { return Node; }
  void operator++() { Node = Node->Older; }
  bool operator!=(ListIterator Other) const { return Node != Other.Node; }
};
template <typename T> ListIterator<T> newestFirst(T *const &Head) {
  return {acquire(Head)};
}

} // namespace offload::rt

#endif
