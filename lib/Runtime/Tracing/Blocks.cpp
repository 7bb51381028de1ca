//===- Blocks.cpp - From addresses to objects -----------------------------===//

#include "Blocks.h"
#include "../Support/Arena.h"
#include "../Support/System.h"
#include "offload/Runtime/AddressProgram.h"
#include <algorithm>
#include <tuple>
#include <utility>

namespace offload::rt {
namespace {

/// Noting a block costs several times as much as allocating it. So smaller
/// ones than this are noted only while few enough of them have ended; the
/// others are unknown memory.
constexpr uint64_t AlwaysNotedBytes = 64 << 10;
constexpr int64_t SmallBlocksAtOnce = 50'000, NanosPerSmallBlock = 20'000;
/// But so many of each allocation are, so that probes get to see its object.
constexpr uint8_t FirstBlocks = 64;
/// Their nodes take 16 MiB.
constexpr uint64_t MaxBlocks = 1 << 18;

/// A node of a treap, whose priorities are hashes of the addresses.
struct TreapNode : Block {
  TreapNode *Left, *Right;
};

TreapNode *Root, *Unused;
uint64_t NumBlocks;
BlockGroup *Groups, *Buckets[4096];
/// How many blocks start at an address with each hash, so that most calls of
/// `free` take no lock. A count that reaches its limit stays there.
uint8_t Starts[1 << 16];
/// By the hash of an allocation: how many of its first blocks were noted.
std::atomic<uint8_t> Firsts[1 << 12];
std::atomic<uint64_t> Generation, Moment;
/// One for all threads, since a block may end on another than it began on.
std::atomic<int64_t> SmallBlocksLeft = SmallBlocksAtOnce;
std::atomic<bool> Locked, Abandoned;

[[gnu::tls_model("initial-exec")]] thread_local bool HoldsLock;
[[gnu::tls_model("initial-exec")]] thread_local Block Freed;

uint64_t hashOf(uint64_t Word) { return (Word ^ Word >> 23) * GoldenRatio; }
uint8_t &startsLike(uint64_t Address) { return Starts[hashOf(Address) >> 48]; }

/// Gives up after a while: a signal handler may have jumped out of its holder.
class Lock : ScopeGuard {
public:
  Lock() {
    constexpr unsigned Spins = 200, Sleeps = 20'000;
    if (HoldsLock || Abandoned.load(std::memory_order_relaxed))
      return;
    HoldsLock = true;
    for (unsigned Try = 0; Try != Spins + Sleeps && !Acquired; ++Try) {
      Acquired = !Locked.exchange(true, std::memory_order_acquire);
      if (!Acquired && Try >= Spins)
        sleepNanos(20'000);
    }
    if (!Acquired)
      Abandoned = true;
  }
  ~Lock() {
    if (!Acquired)
      return;
    Locked.store(false, std::memory_order_release);
    HoldsLock = false;
  }

  bool Acquired = false;
};

/// Into the blocks that start before \p Address, and the others.
std::pair<TreapNode *, TreapNode *> split(TreapNode *Tree, uint64_t Address) {
  TreapNode *Low = nullptr, *High = nullptr, **LowEnd = &Low, **HighEnd = &High;
  while (Tree) {
    bool IsLow = Tree->Start < Address;
    TreapNode **&End = IsLow ? LowEnd : HighEnd;
    *End = Tree;
    End = IsLow ? &Tree->Right : &Tree->Left;
    Tree = std::exchange(*End, nullptr);
  }
  return {Low, High};
}

TreapNode *join(TreapNode *Low, TreapNode *High) {
  TreapNode *Tree = nullptr, **End = &Tree;
  while (Low && High) {
    bool LowOnTop = hashOf(Low->Start) > hashOf(High->Start);
    TreapNode *&Top = LowOnTop ? Low : High;
    *End = Top;
    End = LowOnTop ? &Top->Right : &Top->Left;
    Top = *End;
  }
  *End = Low ? Low : High;
  return Tree;
}

const TreapNode *find(uint64_t Address) {
  const TreapNode *At = Root;
  while (At && !At->holds(Address))
    At = Address < At->Start ? At->Left : At->Right;
  return At;
}

void release(TreapNode *Tree) {
  if (!Tree)
    return;
  release(Tree->Left);
  release(Tree->Right);
  BlockGroup &Owner = *Tree->Owner;
  if (unsigned Slot = format::slotOf(Tree->Place); Slot != format::LastSlot) {
    Owner.TakenSlots &= ~(uint64_t(1) << Slot);
  } else {
    --Owner.LiveBlocks;
    Owner.LiveBytes -= Tree->End - Tree->Start;
  }
  if (uint8_t &Count = startsLike(Tree->Start); Count != UINT8_MAX)
    --Count;
  if (Tree->End - Tree->Start < AlwaysNotedBytes && SmallBlocksLeft > 0)
    --SmallBlocksLeft;
  Tree->Left = std::exchange(Unused, Tree);
  --NumBlocks;
}

void nextGeneration() {
  Generation.store(Generation.load(std::memory_order_relaxed) + 1,
                   std::memory_order_relaxed);
}

/// Removes every block in the range, such as one that a library freed unseen.
void clear(uint64_t Start, uint64_t End) {
  nextGeneration();
  const TreapNode *Met = Root;
  while (Met && (End <= Met->Start || Met->End <= Start))
    Met = Start < Met->Start ? Met->Left : Met->Right;
  if (!Met)
    return;
  if (const TreapNode *Across = find(Start))
    Start = Across->Start;
  auto [Low, Rest] = split(Root, Start);
  auto [Covered, High] = split(Rest, End);
  release(Covered);
  Root = join(Low, High);
}

BlockGroup *findGroup(Site *Where, const LoadedModule *Module,
                      uint32_t Allocation) {
  BlockGroup *&Bucket =
      Buckets[hashOf(reinterpret_cast<uintptr_t>(Where) + Allocation) >> 52];
  for (BlockGroup *Old = Bucket; Old; Old = Old->NextInBucket)
    if (Old->Where == Where && Old->Module == Module &&
        Old->Allocation == Allocation)
      return Old;
  auto *NewGroup = allocate<BlockGroup>();
  auto *First = allocate<format::Slot>();
  if (!NewGroup || !First)
    return nullptr;
  *NewGroup = {
      nullptr, Bucket, Where, Module, Allocation, Groups ? Groups->Id + 1 : 1,
      1,       First,  0,     0,      0,          0};
  publish(Groups, NewGroup);
  return Bucket = NewGroup;
}

/// A block that is resized stays the same object, in the same life.
bool keepSlot(const Block &Old, Block &New) {
  unsigned Index = format::slotOf(Old.Place);
  if (!Old.Owner || Index == format::LastSlot ||
      (Old.Owner->TakenSlots >> Index & 1))
    return false;
  Old.Owner->TakenSlots |= uint64_t(1) << Index;
  uint64_t &Bytes = Old.Owner->Slots[Index].Bytes;
  Bytes = std::max(Bytes, New.End - New.Start);
  New.Owner = Old.Owner;
  New.Place = Old.Place;
  return true;
}

/// The first that is free. A vector that grows makes each block while the last
/// one lives. Those get slots of their own, since each has another size.
unsigned chooseSlot(const BlockGroup &Owner, uint64_t Bytes) {
  uint64_t Taken = Owner.TakenSlots;
  if (__builtin_popcountll(Taken) == 1 && Owner.NumSlots < format::LastSlot)
    for (unsigned I = 0; I != Owner.NumSlots; ++I)
      Taken |= uint64_t(2 * Owner.Slots[I].Bytes <= Bytes) << I;
  return ~Taken ? __builtin_ctzll(~Taken) : format::LastSlot;
}

/// Returns false if memory ran out.
bool takeSlot(BlockGroup &Owner, Block &New) {
  uint64_t Bytes = New.End - New.Start, Offset = 0;
  unsigned Index = chooseSlot(Owner, Bytes);
  if (Index && Owner.NumSlots == 1) {
    auto *AllSlots = allocate<format::Slot>(format::LastSlot + 1);
    if (!AllSlots)
      return false;
    AllSlots[0] = Owner.Slots[0];
    Owner.Slots = AllSlots;
  }
  __atomic_store_n(&Owner.NumSlots, std::max(Owner.NumSlots, Index + 1),
                   __ATOMIC_RELEASE);
  format::Slot &Slot = Owner.Slots[Index];
  if (Index != format::LastSlot) {
    Owner.TakenSlots |= uint64_t(1) << Index;
    Slot.Bytes = std::max(Slot.Bytes, Bytes);
    Slot.Blocks = 1;
  } else {
    Slot.Bytes = std::max(Slot.Bytes, Owner.LiveBytes += Bytes);
    Slot.Blocks = std::max(Slot.Blocks, ++Owner.LiveBlocks);
    Offset = Owner.NextOffset + Bytes <= Slot.Bytes ? Owner.NextOffset : 0;
    Owner.NextOffset = Offset + Bytes;
  }
  if (Slot.Births++ == 0) {
    Slot.FirstBorn = nextMoment();
    Slot.PageOffset = New.Start % 4096;
  }
  New.Owner = &Owner;
  New.Place = format::placeOf(Index, Offset);
  return true;
}

void add(Site *Where, const LoadedModule *Module, uint32_t Allocation,
         const void *Memory, uint64_t Bytes) {
  auto Start = reinterpret_cast<uintptr_t>(Memory);
  // Null and MAP_FAILED are failures.
  if (!Start || Start + Bytes < Start || format::slotOf(Bytes) || !Module)
    return;
  Lock Locking;
  if (!Locking.Acquired)
    return;
  clear(Start, Start + Bytes);
  if (NumBlocks >= MaxBlocks && Bytes < AlwaysNotedBytes)
    return;
  Block New{nullptr, Start, Start + Bytes, 0};
  if (!Unused)
    Unused = allocate<TreapNode>();
  if (!Unused)
    return;
  Block Old = Allocation & ResizesBlock ? Freed : Block();
  if (!keepSlot(Old, New)) {
    BlockGroup *Owner =
        Old.Owner ? Old.Owner
                  : findGroup(Where, Module, Allocation & ~ResizesBlock);
    if (!Owner || !takeSlot(*Owner, New))
      return;
  }
  TreapNode *NewNode = std::exchange(Unused, Unused->Left);
  *NewNode = {New, nullptr, nullptr};
  ++NumBlocks;
  if (uint8_t &Count = startsLike(Start); Count != UINT8_MAX)
    ++Count;
  TreapNode **Link = &Root;
  while (*Link && hashOf((*Link)->Start) > hashOf(Start))
    Link = Start < (*Link)->Start ? &(*Link)->Left : &(*Link)->Right;
  std::tie(NewNode->Left, NewNode->Right) = split(*Link, Start);
  *Link = NewNode;
}

} // namespace

void noteBlock(ModuleDescriptor *Module, uint32_t Allocation, const void *Start,
               uint64_t Bytes) {
  std::atomic<uint8_t> &Noted =
      Firsts[hashOf(reinterpret_cast<uintptr_t>(Module) + Allocation) >> 52];
  if (uint8_t Count = Noted.load(std::memory_order_relaxed);
      Count < FirstBlocks) {
    Noted.store(Count + 1, std::memory_order_relaxed);
  } else if (Bytes < AlwaysNotedBytes &&
             (SmallBlocksLeft <= 0 || acquire(NumBlocks) >= MaxBlocks)) {
    return;
  }
  if (Thread *Self = thisThread()) {
    OverheadTimer Overhead(Self->Overhead);
    add(Self->Current, Module->Loaded, Allocation, Start, Bytes);
  }
}

void noteBlockLike(const BlockGroup &Original, const void *Start,
                   uint64_t Bytes) {
  if (Thread *Self = thisThread())
    add(Self->Current, Original.Module, Original.Allocation, Start, Bytes);
}

void forgetBlock(const void *Memory) {
  auto Start = reinterpret_cast<uintptr_t>(Memory);
  Freed.Owner = nullptr;
  if (!__atomic_load_n(&startsLike(Start), __ATOMIC_RELAXED))
    return;
  OverheadAccount Unattached{};
  Thread *Self = claimedThread();
  OverheadTimer Overhead(Self ? Self->Overhead : Unattached);
  Lock Locking;
  if (!Locking.Acquired)
    return;
  TreapNode **Link = &Root;
  while (*Link && (*Link)->Start != Start)
    Link = Start < (*Link)->Start ? &(*Link)->Left : &(*Link)->Right;
  if (TreapNode *Match = *Link) {
    Freed = static_cast<const Block &>(*Match);
    *Link = join(std::exchange(Match->Left, nullptr),
                 std::exchange(Match->Right, nullptr));
    release(Match);
    nextGeneration();
  }
}

const Block &lastFreed() { return Freed; }

void noteGlobals(const ModuleDescriptor &Module) {
  for (const GlobalDescriptor *Global = Module.Globals; Global && Global->Bytes;
       ++Global)
    add(nullptr, Module.Loaded, Global->Allocation, Global->Start,
        Global->Bytes);
}

Block locate(uint64_t Address) {
  Lock Locking;
  const TreapNode *Match = Locking.Acquired ? find(Address) : nullptr;
  return Match ? static_cast<const Block &>(*Match) : Block();
}

uint64_t blockGeneration() {
  return Generation.load(std::memory_order_relaxed);
}
uint64_t nextMoment() { return ++Moment; }
BlockGroup *newestGroup() { return acquire(Groups); }

void allowSmallBlocks(uint64_t Nanos) {
  SmallBlocksLeft += std::min(int64_t(Nanos) / NanosPerSmallBlock,
                              SmallBlocksAtOnce - SmallBlocksLeft);
}

void recoverBlocks() {
  // Another thread was in the middle of a change.
  if (Locked.exchange(false))
    Root = Unused = nullptr;
}

} // namespace offload::rt
