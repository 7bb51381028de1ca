//===- PortContext.h - A program and its planned port -----------*- C++ -*-===//
//
// What Analysis/ and Planning/ share. Kernels and data regions are in formulas
// and IR nodes here; Rewrite/ turns them into the PortPlan, which is text.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_PORT_PORTCONTEXT_H
#define OFFLOAD_LIB_PORT_PORTCONTEXT_H

#include "Analysis/FinalValues.h"
#include "Analysis/Sections.h"
#include "Analysis/SourceText.h"
#include "llvm/ADT/SetVector.h"
#include <list>

namespace offload::port {

/// An array in a data clause.
struct MapClause {
  const Symbol *Base = nullptr;
  Section Extent;
  bool CopyIn = false, CopyOut = false;
  /// It has no section and no clause: the kernel finds its objects on the
  /// device, or uses the host's memory.
  bool Present = false;
  /// Why it can have none, if its objects must be resident.
  std::optional<Refusal> NoSection = {};
  /// The kernel loads pointers from it.
  bool IsTable = false;
  /// Fortran: the kernel gives each element a value before it reads any.
  bool Fills = false;
  /// All its subscripts are negative, so it may point past its object.
  bool LooksBack = false;
  /// Of a Symbol::Indirect: what it may reach in each call context.
  std::vector<ObjectSet> Reached = {};
  /// Where it may be the same array as another of its directive.
  std::set<const CallContext *> Aliased = {};
  /// Its kernel tests at each launch whether it overlaps another in part.
  bool Tested = false;
  /// Where a data region around it has the array on the device.
  std::set<const CallContext *> Resident = {};
  bool Queued = false; ///< Of a kernel, which must follow queued ones on it.
  bool Waited = false; ///< Of a data region, which must wait for those.
};

/// A minimum or a maximum, and the variables that are assigned with it.
struct LocatedExtremum {
  const Variable *Value;
  std::vector<const Variable *> Companions = {};
  /// The last of those assignments.
  const Stmt *Update = nullptr;
  bool IsMin = true;
  bool TakesLast = false; ///< Of equal values, and not the first.
};

/// A Fortran variable that each iteration advances by the same amount.
struct SecondCounter {
  std::string Name;
  /// How far it has come when an iteration starts, and after the last.
  std::string AtIteration, AtEnd;
};

/// A variable that a Fortran kernel reduces in place of an element or a
/// component, which no clause can name.
struct StandIn {
  const Symbol *Base;
  std::string Place, Name, Type;
  std::map<unsigned, TextRange> Mentions = {};
};

/// Whether \p Parent is the directive of the loop that is its child.
inline bool isOnLoop(const Stmt &Parent) {
  return Parent.Kind == Stmt::OpenMP || Parent.Directive == Stmt::For ||
         Parent.Directive == Stmt::ParallelFor;
}

struct Kernel {
  unsigned ProfileLoop = 0; ///< Into Run::Loops.
  std::string LoopId;       ///< Its RunLoop::Id.
  /// The loops that are collapsed, outermost first, and their trip counts. A
  /// count that no formula gives is invalid.
  std::vector<const Stmt *> Grid;
  std::vector<Formula> GridTrips;
  /// Those of their steps that may be 0 or less, for a loop that does not run.
  /// GCC divides by them all the same.
  std::vector<Formula> OpenSteps;
  /// If each of their iterations has a team: its threads, and the inner loops
  /// that these share, with their private variables and reductions.
  unsigned TeamThreads = 0;
  std::vector<Kernel> Shared;
  std::list<MapClause> Maps;
  std::vector<std::string> Private, FirstPrivate, LastPrivate;
  /// Fortran, with `LastPrivate`: the test for the last iteration.
  std::string IsLast;
  std::vector<SecondCounter> Counters;
  std::vector<ReductionPlan> Reductions;
  /// Those of them that are members, with their uses. A local variable stands
  /// for each.
  std::vector<std::pair<const Symbol *, std::vector<TextRange>>> ReducedMembers;
  /// The extrema that a NaN starts again, with the statements that update them.
  std::map<std::string, std::vector<const Stmt *>> Restarted;
  std::vector<LocatedExtremum> Located;
  /// The statements whose errors the host reports; see ErrorReports.h.
  std::vector<const Stmt *> Reports;
  /// Observed or Sampled, if it rests on a run.
  EvidenceKind Evidence = EvidenceKind::Proved;
  /// One thread launches it from a parallel region that stays.
  bool InHostRegion = false;
  /// Sections that a device can have only if they are apart or the same.
  llvm::SetVector<std::pair<const MapClause *, const MapClause *>> Apart;
  /// Declarations of arrays that hide pointers to scratch space in its body.
  std::vector<std::string> OwnArrays;
  /// Fortran: the arrays, and the calls with automatic arrays, for which each
  /// iteration gets a slice of a larger array; see WorkArrays.cpp.
  std::vector<const Variable *> Sliced;
  std::vector<const Expr *> HoistedCalls;
  /// Fortran: the constant arrays that get an associate name in its body.
  std::set<std::string> ConstantTables;
  /// The dimensions that the larger arrays add, and an iteration's subscripts.
  std::string SliceBounds, SliceSubscripts;
  /// Fortran: the calls that move to a loop of the host, the pointers that one
  /// attaches, and the start of each loop; see HostLoops.cpp.
  std::vector<const Stmt *> HostCalls;
  llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>
      Tables, Attached;
  std::vector<std::string> HostCallLoop, AttachLoop;
  std::vector<StandIn> StandIns;
  /// What the host uses for those calls and stand-ins, with no update.
  ObjectSet HostObjects;
  /// Declarations between the collapsed loops, which move into their body.
  std::vector<const Stmt *> Sunk;
  /// The global variables that the loop itself reads, and that it reduces.
  std::set<const Variable *> DirectGlobals, ReducedGlobals;
  /// Those that a callee reads, each with that callee.
  llvm::SetVector<std::pair<const Variable *, const Function *>> CalleeGlobals;
  /// Numbers in records, which a macro or a callee reads where they are.
  std::vector<std::string> Members;
  /// Pointers in records, likewise. Each launch attaches them to their objects.
  llvm::SetVector<const Symbol *> Views;
  /// Over all call paths: what it writes, and what it uses with no subscript.
  ObjectSet Written, Scalars;
  /// Of the numbers that go to the device and back at each launch.
  uint64_t ResultBytes = 0;
  llvm::SetVector<const Stmt *> Atomics;
  /// What the loop gets through a local variable, since no clause can name it.
  std::vector<SymbolUse> Replaced;
  std::vector<const Function *> Callees;
  TripCountList TripCounts;
  bool Queued = false;

  /// Whether a launch before it has to set global variables on the device.
  bool setsGlobals() const;
  /// Whether its launch copies numbers, which the host may use right after.
  bool copiesNumbers() const {
    return !Reductions.empty() || !LastPrivate.empty() || !Members.empty() ||
           !Located.empty() || !Reports.empty() || setsGlobals();
  }
  const Stmt &loop() const { return *Grid.front(); }
  /// With the directive that it had.
  const Stmt &statement() const {
    return isOnLoop(*loop().Parent) ? *loop().Parent : loop();
  }
};

/// Within a data region: a copy, its end before a `return`, or a wait alone.
struct Update {
  enum KindTy : uint8_t { From, To, Leave, Wait };
  KindTy Kind = From;
  const Stmt *At = nullptr; ///< `To` stands after it, the others before.
  const MapClause *Clause = nullptr;
  Section Extent;
  bool Waits = true; ///< Kernels may have been queued since the last wait.
  bool Late = false; ///< A `From` stands after its kernels.
};

/// Arrays stay on the device from before `First` to after `Last`. There are
/// several if they are swapped.
struct DataRegion {
  const Stmt *First = nullptr, *Last = nullptr;
  std::list<MapClause> Maps;
  std::vector<Update> Updates;
  /// The clauses within it, and in which call contexts.
  std::vector<std::pair<MapClause *, std::vector<const CallContext *>>> Covers;
  TripCountList TripCounts;
  /// The program may end in these, and its runtime would be torn down under
  /// queued kernels. Null for an end before which no wait can stand.
  std::vector<const Stmt *> Exits;
  /// Statements that name its arrays, and that this build's macros leave out.
  /// In a build that has them, the arrays are fetched before and sent after.
  std::vector<TextRange> LeftOut;
  bool SavesCopies = false; ///< It does not only let kernels queue.
  /// What a kernel writes is fetched at once, so the host is never stale, and
  /// no kernel is queued.
  bool FetchesEarly = false;
  /// It is not to be written. Access summaries may still point to its clauses.
  bool Dropped = false;
};

/// Elements of an array, in the words of the source.
struct SourceSpan {
  /// `Count` is empty for all of an array variable.
  std::string Pointer, First = "0", Count;
  /// That of `Pointer`. Null if the span is in bytes.
  const Type *Ty = nullptr;
  /// The last name in `Pointer`.
  std::string Stem;
  /// No clause may have `Pointer` itself, as where that is a member of `this`.
  bool NeedsAlias = false;

  bool operator==(const SourceSpan &Other) const {
    return std::tie(Pointer, First, Count) ==
           std::tie(Other.Pointer, Other.First, Other.Count);
  }
};

/// A directive for resident objects. An entry and a send stand after `At`, and
/// the others before it.
struct ObjectStep {
  DataOp::KindTy Kind = DataOp::Fetch;
  const Stmt *At = nullptr;
  /// An entry stands where the block `At` starts.
  bool AtStart = false;
  /// An entry copies nothing, since no element has a value yet.
  bool IsUndefined = false;
  /// It is for a section of `Base`, or without that for `Span`.
  const Symbol *Base = nullptr;
  Section Extent = {0, 0};
  SourceSpan Span;
  /// What it may copy, and on which call paths.
  ObjectSet Objects;
  std::set<const CallContext *> Contexts;
};

/// Objects that are on the device from where they are made until they are
/// freed; see Residents.h.
struct ResidentGroup {
  /// After `At`, the device's `Table` is made to point into the device's
  /// `Rows`.
  struct Translation {
    const Stmt *At;
    SourceSpan Table, Rows;
  };
  ObjectSet Objects;
  std::vector<ObjectStep> Steps;
  std::vector<Translation> Translations;
  /// The calls of MPI that get the device's address of one.
  std::vector<const Expr *> Messages;
  /// As in DataRegion, each with an object that it names.
  std::vector<std::pair<TextRange, SourceSpan>> LeftOut;
};

struct PortContext {
  explicit PortContext(const ProgramIR &Program)
      : Program(Program), Memory(Program), Stores(Program, Memory) {}

  const ProgramIR &Program;
  PointsTo Memory;
  FinalValues Stores;
  SymbolTable Symbols;

  DataPlan::StrategyTy Strategy = DataPlan::Mapped;
  ProgrammingModel Programming = ProgrammingModel::OpenMP;
  std::map<const Stmt *, Kernel *> Kernels; ///< By their outermost loops.
  /// Kernel::HostCalls, each after its loop. No summary of the kernel has them.
  std::set<std::pair<const Stmt *, const Stmt *>> HostCalls;
  /// Fortran: by a loop, the arrays of which the compiler has proved that each
  /// iteration writes what it reads.
  std::map<const Stmt *, std::set<std::string>> ProvedPrivate;
  std::list<DataRegion> Regions;
  /// Only their updates count; see CalleeUpdatePlanner.
  std::list<DataRegion> CalleeUpdates;
  std::vector<ResidentGroup> Residents;
  /// Why arrays are copied at each launch.
  std::vector<Refusal> DataRefusals;
  /// Kernels get `nowait` where they can.
  bool Defers = false;
  /// The least evidence on which a loop is ported.
  EvidenceKind Trust = EvidenceKind::Proved;

  bool isOpenACC() const { return Programming == ProgrammingModel::OpenACC; }
  bool isUnified() const { return Strategy == DataPlan::Unified; }
  /// Drops all that is planned, and keeps the analyses.
  void clearPlan();
  void refuseData(const Refusal &Cause);

  bool onEveryPath(const Stmt &At,
                   llvm::function_ref<bool(const CallContext &)> Holds) const {
    return llvm::all_of(llvm::make_pointee_range(Memory.contextsOf(*At.Owner)),
                        Holds);
  }

  /// Where \p Sym lies.
  PointsToSet cellsOf(const CallContext &CallCtx, const Symbol &Sym);
  /// Where the elements of the array or pointer \p Base lie.
  PointsToSet elementsOf(const CallContext &CallCtx, const Symbol &Base);
  /// The same for a clause of a kernel in the function of \p CallCtx.
  PointsToSet elementsOf(const CallContext &CallCtx, const MapClause &Clause);
  /// The same with their fields, to test for overlap.
  ObjectSet objectsOf(const CallContext &CallCtx, const Symbol &Base) {
    return Memory.withFields(elementsOf(CallCtx, Base).Objects);
  }
  /// Whether the Fortran array \p Base may be a section with strides at \p At.
  bool mayHaveGaps(const Symbol &Base, const Stmt &At);
  /// How a kernel's clause copies in the end, once the data regions are placed.
  /// The item has no section.
  DataItem copiesOf(const Kernel &Launch, const MapClause &Clause) const;
};

} // namespace offload::port

#endif
