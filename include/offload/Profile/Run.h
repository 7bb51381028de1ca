//===- Run.h - One run of a program, as the model sees it -------*- C++ -*-===//
//
// The profiles of all threads and processes of a run, merged into one tree of
// call paths. Nothing here depends on how the compiler inlined the program, or
// on a device.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PROFILE_RUN_H
#define OFFLOAD_PROFILE_RUN_H

#include "offload/Facts/CallShape.h"
#include "offload/Facts/TranslationUnit.h"
#include "offload/Profile/DependenceChecks.h"
#include "offload/Profile/Memory.h"
#include "offload/Profile/Ranks.h"
#include <map>
#include <memory>

namespace offload {

struct Communication;
struct OffloadedCode;
struct Routine;

enum class Accuracy : uint8_t { Low, Medium, High };

/// One source function; template instances and inlined copies are one.
struct RunFunction {
  /// Demangled and qualified, without parameters: "Domain::sweep".
  std::string Name;
  Location Where;
  /// It was compiled with optimization, and without a sanitizer.
  bool Optimized = true;
  bool Sanitized = false;
  /// The absolute form of `Where.File`, if it is known.
  std::string Path = {};
};

/// One source loop; template instances and inlined copies are one.
struct RunLoop {
  /// Stable across rebuilds of the same source.
  std::string Id;
  Location Where;
  /// The absolute path of its function's file, where the program was built.
  std::string Path;
  unsigned Function = 0;
  /// The enclosing loop in its function.
  std::optional<unsigned> Parent;
  bool InSystemHeader = false;
  /// Of the instance with the worst dependence kind. The verdict takes in what
  /// `Overlaps` and `DryRuns` say; the doubts stay those of the compiler.
  LoopFacts Facts;
  /// Of the hottest copy; 1 if not vectorized; none if decided at link time.
  std::optional<unsigned> VectorWidth;
  OverlapCheck Overlaps = {};
  DryRunResult DryRuns = {};
  /// Set if it is no loop, but a call of this routine, which was built without
  /// the plugin. Its contexts have one iteration for each call, and no child.
  const Routine *Called = nullptr;
  /// It stands for a call of `memcpy` or `memset`; see BlockCopies.h.
  bool IsBlockCopy = false;
};

/// A call into another file that did I/O, allocated or met another obstacle,
/// and whose callee has no context of its own.
struct ObstacleCall {
  Count Kind;
  std::string Callee;
  Location Where;
};

enum class ContextKind : uint8_t {
  Root,
  Function, ///< `Index` is into Run::Functions.
  Loop,     ///< `Index` is into Run::Loops.
  Foreign,  ///< Code built without the plugin, in Run::ForeignFunctions.
};

/// A function or a loop on one call path.
struct Context {
  ContextKind Kind = ContextKind::Root;
  unsigned Index = 0;
  /// Into Run::Contexts. The root is its own parent.
  unsigned Parent = 0;
  std::vector<unsigned> Children;
  /// For a function: where the nearest function above it in the tree made the
  /// call that led here. Functions without loops are left out of the tree.
  Location CalledAt;

  /// Calls of a function, or times that a loop statement was reached. Not
  /// known, and 0, for foreign code.
  /// A loop that a coroutine resumes from elsewhere has iterations alone there.
  uint64_t Entries = 0;
  uint64_t Iterations = 0;

  // `Self` leaves out the children, but not the callees that have no context.
  Counts SelfWork, Work;
  /// The most 32-bit values of its own that a loop would hold at once on a GPU,
  /// with those of all that it calls; 0 if not known.
  unsigned LiveWords = 0;
  /// Wall time as without the plugin. Threads that ran at once share it, so the
  /// children never exceed their parent.
  double SelfSeconds = 0, Seconds = 0;
  /// Likewise, but summed over the threads and processes.
  double ThreadSeconds = 0;
  /// The time was shared out from the parent's by operation counts.
  bool Apportioned = false;
  /// It calls a function that is above it in the tree, where that call's work
  /// is counted.
  bool Recurses = false;
  /// The first of each kind.
  std::vector<ObstacleCall> ObstacleCalls;
  /// For a call of a routine: its sizes, whose operations are in `SelfWork`.
  std::vector<CallShape> Shapes;
  /// Likewise: the cores that the library kept busy for each calling thread.
  /// Its own threads are in no other figure.
  double LibraryThreads = 1;

  bool isLoop() const { return Kind == ContextKind::Loop; }
};

struct Run {
  /// The files that were read.
  std::vector<std::string> Files;
  /// The program's name, and the name of the run.
  std::string Program, Name;
  Accuracy Level = Accuracy::Low;
  /// The name of another run, at the high level, whose dry runs gave the
  /// verdicts.
  std::string VerdictsFrom;
  unsigned Processes = 1;
  /// Set if the processes are the ranks of an MPI job.
  std::optional<RunRanks> Ranks;
  /// The ranks of its launcher's job that left no profile.
  unsigned MissingRanks = 0;
  /// The most threads that were at work at once in one process.
  unsigned Threads = 1;
  /// A process was killed, or is still running: the run's end is missing.
  bool Partial = false;

  /// Time that the plugin's code cost, which is taken out of every other time.
  double OverheadSeconds = 0;
  double SamplePeriodSeconds = 0;

  /// All that Clang compiled with the plugin, whether or not they ran.
  std::vector<TranslationUnit> Units;
  std::vector<RunFunction> Functions;
  std::vector<RunLoop> Loops;
  std::vector<std::string> ForeignFunctions;
  /// As in ModuleFacts, by the functions' names.
  std::map<std::string, std::vector<Obstacle>> FunctionObstacles;
  /// The root comes first, and has the run's totals; a parent precedes its
  /// children. The root's own time was spent outside every instrumented
  /// function.
  std::vector<Context> Contexts;

  /// Both empty at the low level. Accesses are sorted by their contexts.
  std::vector<DataObject> Objects;
  std::vector<DataAccess> Accesses;
  /// Those to local arrays that no probe saw, as the compiler describes them.
  /// An array that is no object has a number past `Objects`.
  std::vector<DataAccess> LocalAccesses;

  /// Null unless the program launches kernels or copies to a device itself.
  std::shared_ptr<const OffloadedCode> Offloaded;

  /// Null unless the program calls MPI, and its plugin recorded that.
  std::shared_ptr<const Communication> Messages;

  /// What is missing from this run, and why, in words for the user.
  std::vector<std::string> Warnings;

  /// Null unless \p Node is a call of BLAS, LAPACK or FFTW.
  const Routine *routineOf(const Context &Node) const {
    return Node.isLoop() ? Loops[Node.Index].Called : nullptr;
  }
};

} // namespace offload

#endif
