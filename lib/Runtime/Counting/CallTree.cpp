//===- CallTree.cpp - The calling-context trees ---------------------------===//

#include "CallTree.h"
#include "Clock.h"
#include <cstring>
#include <iterator>

namespace offload::rt {

Forest TheForest;

namespace {

/// Past this, a new call path is cut short, to start at the thread's root.
constexpr size_t MaxPathBytes = size_t(256) << 20;

/// Functions that call each other have a path for each order of their calls.
/// So past this many nodes, a frame gets no second one within a recursion.
constexpr uint32_t MaxUnfoldedNodes = 1024;

/// Where a thread is until it enters its first frame.
constexpr Node Sentinel{};
Site UnattachedSite = siteAbove(Sentinel);
Cursor Unattached = {&UnattachedSite};

[[gnu::tls_model("initial-exec")]] thread_local Cursor *ThisThread =
    &Unattached;

[[gnu::tls_model("initial-exec")]] thread_local Site *ThreadForkSite;

pthread_key_t ExitKey;
bool HaveExitKey;
std::atomic<uint32_t> NumNodes, NumModules;
std::atomic<bool> ChildrenCached;

Node *makeNode(FrameShape Shape) {
  // The key is the last word of a line.
  static_assert((sizeof(Node) - sizeof(void *)) % LineBytes == 0);
  size_t CounterBytes = Shape.counterBytes() | (LineBytes - sizeof(void *));
  auto *Memory = static_cast<char *>(
      allocateBytes(CounterBytes + sizeof(Node) + Shape.NumSites * sizeof(Site),
                    Pool::Nodes));
  if (!Memory)
    return nullptr;
  auto *NewNode = reinterpret_cast<Node *>(Memory + CounterBytes);
  NewNode->Shape = Shape;
  NewNode->Id = ++NumNodes;
  for (uint32_t I = 0; I != Shape.NumSites; ++I) {
    NewNode->site(I).Child = &Sentinel;
    NewNode->site(I).Owner = NewNode;
  }
  return NewNode;
}

Thread *claimThread() {
  for (Thread *Old : newestFirst(TheForest.Threads))
    if (!Old->Alive && !Old->Alive.exchange(true)) {
      Old->Id = systemCall(SYS_gettid);
      // The same body may now have been started from another site.
      Old->Root->site(0).Child = &Sentinel;
      return Old;
    }
  auto *NewThread = allocate<Thread>();
  Node *Root = makeNode({0, 1});
  if (!NewThread || !Root)
    return nullptr;
  publish(TheForest.Nodes, Root);
  NewThread->Root = Root;
  NewThread->Current = &Root->site(0);
  NewThread->Alive = true;
  NewThread->Id = systemCall(SYS_gettid);
  publish(TheForest.Threads, NewThread);
  return NewThread;
}

void releaseThread(void *Argument) {
  auto *Ended = static_cast<Thread *>(Argument);
  ThisThread = &Unattached;
  Ended->Current = &Ended->Root->site(0);
  noteThreadEnd(*Ended);
  Ended->Alive = false;
}

/// Identifies a frame, even if dlopen reuses the addresses of a closed module.
struct FrameIdentity {
  const ModuleDescriptor &Module;
  const FrameDescriptor *Key;
  /// As in Edge.
  const Cursor *Guest;
  Thread &Self;

  bool matches(const Node &Frame) const {
    return Frame.Key == Key && Frame.Module == Module.Loaded;
  }
  bool matches(const Edge &Call) const {
    return Call.Guest == Guest && matches(*Call.Target);
  }
};

Edge *findEdge(Site &From, const FrameIdentity &Identity);

CycleMember *&membersLike(Thread &Self, const FrameDescriptor *Key) {
  return Self.CycleMembers[reinterpret_cast<uintptr_t>(Key) / sizeof(*Key) %
                           std::size(Self.CycleMembers)];
}

CycleMember *findMember(Thread &Self, const Node &Frame) {
  for (CycleMember *Member : newestFirst(membersLike(Self, Frame.Key)))
    if (Member->Frame == &Frame)
      return Member;
  return nullptr;
}

/// Marks the nodes of a cycle of calls, from \p From up to \p Target.
void markCycle(Thread &Self, Site &From, Node &Target) {
  for (Node *Frame = From.Owner;; Frame = Frame->Parent->Owner) {
    Frame->Reentered = true;
    if (CycleMember *Old = findMember(Self, *Frame)) {
      Old->Head = Target.Id < Old->Head->Id ? &Target : Old->Head;
    } else if (auto *Member = allocate<CycleMember>()) {
      *Member = {nullptr, Frame, &Target};
      publish(membersLike(Self, Frame->Key), Member);
    }
    if (Frame == &Target)
      return;
  }
}

/// Whether \p Frame is on the thread's own part of the path to \p From.
bool isAbove(const Node &Frame, const Site &From) {
  const Node *Above = From.Owner;
  while (Above->Id > Frame.Id && Above->Parent && !Above->Joined)
    Above = Above->Parent->Owner;
  return Above == &Frame;
}

/// A node of the frame in a recursion that \p From is part of, or null.
Node *joinCycle(Site &From, const FrameIdentity &Identity) {
  for (CycleMember *Member :
       newestFirst(membersLike(Identity.Self, Identity.Key))) {
    if (!Identity.matches(*Member->Frame))
      continue;
    // Cycles that share a node are one recursion.
    Node *Top = Member->Head;
    for (CycleMember *Outer = nullptr;
         (Outer = findMember(Identity.Self, *Top)) && Outer->Head != Top;)
      Top = Outer->Head;
    if (isAbove(*Top, From)) {
      markCycle(Identity.Self, From, *Top);
      return Member->Frame;
    }
  }
  return nullptr;
}

Node *chooseTarget(Site &From, const FrameIdentity &Identity) {
  // A task that starts itself again shares the node of the outermost such task.
  for (Node *Outer = From.Owner; Identity.Guest && Outer->Parent;
       Outer = Outer->Parent->Owner)
    if (Identity.matches(*Outer)) {
      Edge *First = findEdge(*Outer->Parent, Identity);
      return First ? First->Target : nullptr;
    }
  Node *Above = From.Owner;
  for (; !Identity.Guest && Above->Parent; Above = Above->Parent->Owner) {
    if (Identity.matches(*Above)) {
      markCycle(Identity.Self, From, *Above);
      return Above;
    }
    if (Above->Joined)
      break;
  }
  if (!Identity.Guest && NumNodes > MaxUnfoldedNodes)
    if (Node *Member = joinCycle(From, Identity))
      return Member;
  if (Above != From.Owner && !Above->Joined &&
      allocatedBytes() > MaxPathBytes) {
    TheForest.Flags |= format::PathsFolded;
    for (Node *Frame = From.Owner; Frame != Above; Frame = Frame->Parent->Owner)
      Frame->Reentered = true;
    Edge *FromRoot = findEdge(Above->site(0), Identity);
    return FromRoot ? FromRoot->Target : nullptr;
  }
  Node *NewNode = makeNode(Identity.Key->Shape);
  if (!NewNode)
    return nullptr;
  NewNode->Key = Identity.Key;
  NewNode->Module = Identity.Module.Loaded;
  NewNode->Frame = Identity.Key - Identity.Module.Frames;
  NewNode->Parent = &From;
  NewNode->Joined = Identity.Guest != nullptr;
  NewNode->InTeam =
      From.Owner->InTeam || NewNode->Joined || acquire(Identity.Key->Fork);
  publish(TheForest.Nodes, NewNode);
  return NewNode;
}

Edge *findEdge(Site &From, const FrameIdentity &Identity) {
  for (Edge *Call : newestFirst(From.Edges))
    if (Identity.matches(*Call))
      return Call;
  auto *NewEdge = allocate<Edge>();
  Node *Target = chooseTarget(From, Identity);
  if (!NewEdge || !Target)
    return nullptr;
  NewEdge->From = &From;
  NewEdge->Target = Target;
  NewEdge->Guest = Identity.Guest;
  publish(From.Edges, NewEdge);
  return NewEdge;
}

uint64_t &rawCount(Node &Frame, uint32_t Index) {
  if (Index < Frame.Shape.NumCounters)
    return Frame.counter(Index);
  Index -= Frame.Shape.NumCounters;
  return Frame.site(Index / NumCounts)
      .Work[Site::slotOf(Count(Index % NumCounts))];
}

} // namespace

Thread *claimedThread() {
  return ThisThread == &Unattached ? nullptr
                                   : static_cast<Thread *>(ThisThread);
}

Thread *thisThread() {
  if (Thread *Self = claimedThread())
    return Self;
  Thread *Claimed = claimThread();
  if (!Claimed)
    return nullptr;
  ThisThread = Claimed;
  if (HaveExitKey)
    pthread_setspecific(ExitKey, Claimed);
  return Claimed;
}

void setThreadForkSite(Site *From) { ThreadForkSite = From; }

intptr_t startForest() {
  HaveExitKey = pthread_key_create(&ExitKey, releaseThread) == 0;
  thisThread();
  return reinterpret_cast<char *>(&ThisThread) -
         static_cast<char *>(__builtin_thread_pointer());
}

void addModule(ModuleDescriptor &Module) {
  if (Module.Loaded)
    return;
  auto *Loaded = allocate<LoadedModule>();
  auto *Facts = allocate<char>(Module.FactsBytes);
  if (!Loaded || !Facts)
    return;
  std::memcpy(Facts, Module.Facts, Module.FactsBytes);
  *Loaded = {nullptr, ++NumModules, Facts, Module.FactsBytes};
  publish(TheForest.Modules, Loaded);
  Module.Loaded = Loaded;

  // The module may lie where an unloaded one did, and reuse its keys.
  if (ChildrenCached.exchange(false))
    for (Node *Frame : newestFirst(TheForest.Nodes))
      for (uint32_t I = 0; I != Frame->Shape.NumSites; ++I)
        Frame->site(I).Child = &Sentinel;
}

Entered enterFrame(ModuleDescriptor *Module, const FrameDescriptor *Frame) {
  addModule(*Module);
  Thread *Self = thisThread();
  if (!Self || !Module->Loaded) {
    TheForest.Flags |= format::OutOfMemory;
    return {};
  }
  Site &Current = *Self->Current;
  // A thread that waits runs the tasks of others meanwhile.
  bool Idle = Current.Owner == Self->Root || (Current.Callee & WaitingCallee);
  Site *Fork = Idle ? acquire(Frame->Fork) : nullptr;
  if (!Fork && Current.Owner == Self->Root)
    Fork = ThreadForkSite;
  bool Joins = Fork && Fork != &Current && Fork->Owner;
  Site &From = Joins ? *Fork : Current;
  FrameIdentity Identity{*Module, Frame, Joins ? Self : nullptr, *Self};
  uintptr_t Hash = (reinterpret_cast<uintptr_t>(&From) ^
                    reinterpret_cast<uintptr_t>(Frame)) /
                   sizeof(FrameDescriptor);
  Edge *&Recent = Self->RecentEdges[Hash % Thread::NumRecentEdges];
  Edge *Call = Recent;
  if (!Call || Call->From != &From || !Identity.matches(*Call)) {
    OverheadTimer Overhead(Self->Overhead);
    Recent = Call = findEdge(From, Identity);
    if (!Call) {
      TheForest.Flags |= format::OutOfMemory;
      return {};
    }
  } else {
    Self->Overhead.add(CallCycles / 2);
  }
  if (!Joins)
    From.Child = Call->Target;
  if (!ChildrenCached.load(std::memory_order_relaxed))
    ChildrenCached = true;
  return {Call->Target, Self};
}

Sample *sampleAt(Site &Where, uint32_t Callee) {
  for (Sample *Old : newestFirst(Where.Samples))
    if (Old->Callee == Callee)
      return Old;
  auto *NewSample = allocate<Sample>();
  if (NewSample) {
    NewSample->Callee = Callee;
    publish(Where.Samples, NewSample);
  }
  return NewSample;
}

bool hasCounts() {
  for (Node *Frame : newestFirst(TheForest.Nodes))
    for (uint32_t I = 0; I != numCounts(*Frame); ++I)
      if (rawCount(*Frame, I))
        return true;
  return false;
}

bool isInFrame() {
  for (Thread *Worker : newestFirst(TheForest.Threads))
    if (acquire(Worker->Current)->Owner->Parent)
      return true;
  return false;
}

// A pause leaves the counters running, since frames hold their nodes'
// addresses. `Paused` has the sum of each count at the ends of pauses less that
// at their beginnings.
uint64_t countAt(Node &Frame, uint32_t Index, bool Paused) {
  uint64_t Excluded = Frame.Paused ? Frame.Paused[Index] : 0;
  return (Paused ? 0 : rawCount(Frame, Index)) - Excluded;
}

void markPause(bool Begins) {
  for (Node *Frame : newestFirst(TheForest.Nodes)) {
    uint32_t Size = numCounts(*Frame);
    if (!Frame->Paused)
      Frame->Paused = allocate<uint64_t>(Size);
    if (!Frame->Paused) {
      TheForest.Flags |= format::OutOfMemory;
      continue;
    }
    for (uint32_t I = 0; I != Size; ++I)
      Frame->Paused[I] += Begins ? -rawCount(*Frame, I) : rawCount(*Frame, I);
  }
}

void forgetParent() {
  for (Node *Frame : newestFirst(TheForest.Nodes)) {
    Frame->Paused = nullptr;
    for (uint32_t I = 0; I != numCounts(*Frame); ++I)
      rawCount(*Frame, I) = 0;
    for (uint32_t I = 0; I != Frame->Shape.NumSites; ++I)
      Frame->site(I).Samples = nullptr;
  }
  for (Thread *Other : newestFirst(TheForest.Threads))
    if (Other != ThisThread) {
      Other->Current = &Other->Root->site(0);
      Other->Alive = false;
    }
  if (Thread *Self = thisThread())
    Self->Id = systemCall(SYS_gettid);
}

} // namespace offload::rt
