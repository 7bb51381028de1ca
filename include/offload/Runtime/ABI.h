//===- ABI.h - What instrumented code and the runtime share -----*- C++ -*-===//
//
// A function that has loops after inlining is a *frame*. Each thread has a tree
// with one *node* for each frame on each call path. A node is laid out so that
// the frame's code reaches all of it at constant offsets:
//
//     ... counter 1, counter 0 | Node | Site 0, Site 1, ...
//
// A *site* is a loop or a call of the frame. The thread's *cursor* points to
// the site that it is in. A callee finds its own node there, a callee that is
// no frame adds its work there, and the sampler charges time there. A frame
// sets the cursor to absolute values, so an exception or a longjmp cannot
// derail it.
//
// A program may have more call paths than its caches hold. So a node's key
// shares a cache line with its first counters, and each site starts a line
// that has all that most callees need.
//
// The plugin compiles these layouts into users' objects. If an assertion below
// has to change, so do the symbols' suffix and CodePrefix::Expected, which tell
// older objects apart; EarlierObjects.cpp then answers to the old name.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_ABI_H
#define OFFLOAD_RUNTIME_ABI_H

#include "offload/Facts/Counts.h"
#include <cstdarg>
#include <cstddef>

#define OFFLOAD_RUNTIME_LIBRARY "liboffload-rt.so"
#define OFFLOAD_RUNTIME_SYMBOL "__offload_runtime_v3"
#define OFFLOAD_LINK_SYMBOL "__offload_link_v3"
#define OFFLOAD_ATTACH_SYMBOL "__offload_attach_v3"
#define OFFLOAD_ENTER_SYMBOL "__offload_enter_v3"
#define OFFLOAD_NOTIFY_SYMBOL "__offload_request_v3"
#define OFFLOAD_PROBE_SYMBOL "__offload_watch_v3"
#define OFFLOAD_NOTE_BLOCK_SYMBOL "__offload_note_block_v3"
#define OFFLOAD_FORGET_BLOCK_SYMBOL "__offload_forget_block_v3"
#define OFFLOAD_DRY_RUN_SYMBOL "__offload_dry_run_v3"
#define OFFLOAD_NOTE_CALL_SYMBOL "__offload_note_call_v3"
#define OFFLOAD_NOTE_PLAN_SYMBOL "__offload_note_plan_v3"
#define OFFLOAD_FIND_PLAN_SYMBOL "__offload_find_plan_v3"
#define OFFLOAD_NOTE_MPI_SYMBOL "__offload_note_mpi_v3"

namespace offload::rt {

struct CodeDescriptor;
struct Edge;
struct LoadedModule;
struct Node;
struct PlannerArguments;
struct Sample;
struct TransformPlan;

/// Set in the key of a function that blocks until another thread is ready.
inline constexpr uint32_t WaitingCallee = 1;
/// Stands for the runtime itself; no function has this key.
inline constexpr uint32_t RuntimeCallee = 2;

struct Site {
  /// The node that was last entered from here: a cache of `Edges`. Never null.
  const Node *Child;
  /// The key of the function of another module that is being called, or 0.
  uint32_t Callee;
  /// The flag of the probes in callees without a frame: see Runtime::Probe.
  uint32_t Asleep;
  /// What callees without a frame did, by `slotOf`.
  uint64_t Work[NumCounts];

  // The rest is the runtime's.
  Node *Owner;
  Edge *Edges;
  Sample *Samples;
  /// The bytes in `Work` that were counted while `Asleep` was set. While it is
  /// set, the present count has yet to be added.
  uint64_t UnprobedBytes;
  uint64_t Padding[2];

  /// The overhead is added to often, so it changes places with a rare kind.
  static constexpr unsigned slotOf(Count Kind) {
    return unsigned(Kind == Count::Overhead ? Count::Fp16
                    : Kind == Count::Fp16   ? Count::Overhead
                                            : Kind);
  }
};
static_assert(sizeof(Site) == 256 && offsetof(Site, Work) == 16);

/// Never freed, so a fiber that moves to another thread may keep its address.
struct Cursor {
  Site *Current;
};
static_assert(sizeof(Cursor) == 8);

struct FrameShape {
  uint32_t NumCounters;
  uint32_t NumSites;

  uint64_t counterBytes() const { return NumCounters * sizeof(uint64_t); }
};

struct FrameDescriptor {
  FrameShape Shape;
  /// For the body of a thread, a task or an OpenMP region: the site that last
  /// started it. Other threads hang their nodes there.
  Site *Fork;
};
static_assert(sizeof(FrameDescriptor) == 16);

struct Node {
  /// Identifies the frame while its module is loaded.
  const FrameDescriptor *Key;

  // The rest is the runtime's.
  FrameShape Shape;
  /// Null for the root of a thread.
  const LoadedModule *Module;
  /// Its index among the module's frames.
  uint32_t Frame;
  /// Greater than that of its parent.
  uint32_t Id;
  Site *Parent;
  /// Its parent is in another thread's tree.
  bool Joined;
  /// It is, or is under, the body of a thread, a task or an OpenMP region.
  bool InTeam;
  /// It is part of a recursion. The frame reads this before a tail call, which
  /// must then be a jump.
  bool Reentered;
  Node *Older;
  /// What to subtract from the counts for the time spent paused.
  uint64_t *Paused;
  uint64_t Padding;

  uint64_t &counter(uint32_t Index) {
    return *(reinterpret_cast<uint64_t *>(this) - 1 - Index);
  }
  Site &site(uint32_t Index) {
    return reinterpret_cast<Site *>(this + 1)[Index];
  }
};
static_assert(sizeof(Node) == 72 && offsetof(Node, Reentered) == 42);

/// An empty site whose cached child is \p Child.
constexpr Site siteAbove(const Node &Child) {
  Site Parent{};
  Parent.Child = &Child;
  return Parent;
}

struct GlobalDescriptor {
  const void *Start;
  uint64_t Bytes;
  /// Into ModuleFacts::Allocations.
  uint64_t Allocation;
};
static_assert(sizeof(GlobalDescriptor) == 24);

/// One in each instrumented object file.
struct ModuleDescriptor {
  /// The runtime's copy, which outlives a dlclose.
  LoadedModule *Loaded;
  const FrameDescriptor *Frames;
  /// The serialized ModuleFacts.
  const char *Facts;
  uint64_t FactsBytes;
  /// Zeroed memory that every frame can scribble on if there is no runtime.
  Node *Spare;
  /// Where the runtime was when the module was compiled.
  const char *RuntimePath;
  /// Its address programs and its functions' bytecode, each at its own offset.
  /// They are stored as their size in 32 bits, and then in zlib's format.
  const uint8_t *PackedTables;
  /// The runtime's: those unpacked, once they are needed.
  const char *Tables;
  /// Null, or a list that ends with zeros.
  const GlobalDescriptor *Globals;
};
static_assert(sizeof(ModuleDescriptor) == 72);

/// What instrumented code and the hooks tell the runtime of.
enum class ProcessEvent : uint32_t {
  Pause,
  Resume,
  Flush,
  /// The process is about to end, or exec, without running its exit handlers.
  Leave,
  /// Likewise, but the profile is marked as partial.
  Abort,
  /// These two nest. A new sampler has the rights and the namespaces of the
  /// thread that starts it.
  StopSampler,
  StartSampler,
  /// Around a call to MPI that may wait for another rank.
  BeginMessage,
  EndMessage,
  /// A module has recursive functions, whose frames the counters have grown.
  ExpectRecursion,
};

/// The system calls by which a process gives up rights. The sampler is started
/// anew after each.
#define OFFLOAD_PRIVILEGE_CALLS(CALL)                                          \
  CALL(setuid)                                                                 \
  CALL(setgid)                                                                 \
  CALL(setreuid)                                                               \
  CALL(setregid)                                                               \
  CALL(setresuid) CALL(setresgid) CALL(setgroups) CALL(capset) CALL(chroot)

struct Entered {
  Node *Frame;
  Cursor *Thread;
};
static_assert(sizeof(Entered) == 16);

/// The runtime's entry points, which instrumented code calls through the stubs
/// of Bootstrap.cpp. None calls the program's allocator. Those that take a flag
/// run on any thread, are called only while the flag is 0, and set it when they
/// have seen enough; the sampler may clear it again.
struct Runtime {
  /// Called by each module's constructor, before any of the program's. The
  /// loader runs one at a time, and none in a signal handler. Returns the
  /// offset of the pointer to the thread's cursor from the thread pointer.
  intptr_t (*Attach)(ModuleDescriptor *);
  /// Called by a frame whose node is not the current site's `Child`. Takes no
  /// lock: safe on any thread and in a signal handler. Returns nulls if memory
  /// ran out.
  Entered (*Enter)(ModuleDescriptor *, const FrameDescriptor *);
  /// Called around the calls that ProcessEvent lists, on any thread. It blocks
  /// signals while it holds a lock, so a handler may call it too.
  void (*Notify)(ProcessEvent);
  /// Called by an access probe, with its inputs as 64-bit words: see
  /// AddressProgram.h. In a signal handler that interrupts another probe of its
  /// thread, it does nothing.
  void (*Probe)(uint32_t *Flag, ModuleDescriptor *, uint32_t ProgramOffset,
                va_list Inputs);
  /// Called after an allocation, and before a block or a local goes, on any
  /// thread. They share one lock, and do nothing in a signal handler that
  /// interrupts its holder.
  void (*NoteBlock)(ModuleDescriptor *, uint32_t Allocation, const void *Start,
                    uint64_t Bytes);
  void (*ForgetBlock)(const void *Start);
  /// Whether those two are to be called. Valid after the first `Attach`.
  const bool *WantsBlocks;
  /// Called by a guard before a loop whose dependences are open: see
  /// Bytecode.h. Signals are blocked during a dry run.
  void (*DryRun)(CodeDescriptor *, uint32_t Guard, uint64_t *Flag,
                 const uint64_t *Inputs);
  /// Called at the site of a call to BLAS, LAPACK or FFTW, before it, with the
  /// fields of a CallShape. These three run on any thread, and take no lock.
  void (*NoteCall)(int64_t M, int64_t N, int64_t K, int64_t Batch,
                   uint64_t Flags);
  /// Called after a planner of FFTW, and with no arguments before the plan is
  /// destroyed.
  void (*NotePlan)(const void *Handle, const PlannerArguments *);
  /// Null for a plan that was not noted.
  const TransformPlan *(*FindPlan)(const void *Handle);
  /// Called beside a call to MPI, with an MpiCall and the arguments of its
  /// action. It runs on any thread.
  void (*NoteMpi)(uint64_t Call, va_list Arguments);
};
static_assert(sizeof(Runtime) == 96);

/// One in each executable or shared library.
struct Link {
  /// Where the pointer to the thread's cursor is, from the thread pointer.
  /// Without a runtime it is 0, and `Idle` is taken for the current site: see
  /// fromThreadPointer in Passes/Arch.h.
  intptr_t CursorOffset;
  /// Null until a module is attached, and if there is no runtime.
  const Runtime *Found;
  bool Searched, WantsBlocks;
  Cursor IdleCursor;
  Site Idle;
  /// The child of `Idle`, which is no frame.
  Node Sentinel;
};
static_assert(sizeof(Link) == 360);

} // namespace offload::rt

#endif
