//===- KernelPlanner.h - The checks that make a loop a kernel ---*- C++ -*-===//

#ifndef OFFLOAD_LIB_PORT_PLANNING_KERNEL_KERNELPLANNER_H
#define OFFLOAD_LIB_PORT_PLANNING_KERNEL_KERNELPLANNER_H

#include "../../Analysis/CanonicalLoop.h"
#include "../../PortContext.h"
#include "offload/Model/Loops/Verdicts.h"
#include "llvm/ADT/MapVector.h"

namespace offload::port {

/// A loop of the grid that the model priced.
struct GridLevel {
  const Stmt *Loop;
  std::shared_ptr<const Dependence> Facts;
  const LoopVerdict *Verdict;
  llvm::ArrayRef<Marking> Markings;
  /// It ran more than one iteration at a time, so a run can say something.
  bool Repeated;
};

/// \p Facts in the names of \p Loop, if that is written out from other code.
std::shared_ptr<const Dependence> factsFor(const Stmt *Loop,
                                           const Dependence &Facts);

struct KernelRefusal {
  Refusal Cause;
  /// If not 0, the loops above this level can be the grid.
  unsigned Depth = 0;
};

/// Whether the program may read \p Objects, or with \p Writes write them, other
/// than where \p IsHarmless holds.
bool isUsedElsewhere(
    PortContext &Ctx, const ObjectSet &Objects, bool Writes,
    llvm::function_ref<bool(const Expr &, const CallContext &)> IsHarmless);
/// Whether each iteration of \p Level makes \p Write to the same elements.
bool repeats(const Access &Write, const Stmt &Level);
/// In parentheses, unless it is a name or a number.
std::string asFactor(const std::string &Text);

/// Each step returns false once it has refused the loop.
class KernelPlanner {
public:
  KernelPlanner(PortContext &Ctx, llvm::ArrayRef<GridLevel> Grid,
                Kernel &Launch)
      : Ctx(Ctx), Grid(Grid), Launch(Launch), Loop(*Grid[0].Loop) {}

  /// Fills the kernel, unless it cannot be shown to be right.
  std::optional<KernelRefusal> run();
  /// After that, gives the loops \p Shared to the threads of a team. Returns
  /// the places in it of those that cannot be shown to be right.
  std::vector<unsigned> shareLoops(llvm::ArrayRef<GridLevel> Shared);

private:
  bool refuse(Refusal::CodeTy Code, std::vector<std::string> Operands = {},
              unsigned Depth = 0) {
    Refused = {{Code, std::move(Operands)}, Depth};
    return false;
  }
  std::string at(const Expr &E) const {
    return (E.Text.Source ? E.Text : E.Parent->Text).position(Loop.Text);
  }
  bool isOuter(const Variable &Var) const {
    return !Var.Name.empty() &&
           (!Var.Owner || !Loop.Text.contains(Var.Scope.Begin));
  }

  /// Goes through the loop and the functions that it calls.
  void forEachKernelExpr(llvm::function_ref<void(const Expr &)> Visit) const {
    forEachExpr(Loop, [&](const Expr &E) {
      if (!E.Parent->InReport && !Elided.count(&E))
        Visit(E);
    });
    for (const Function *Callee : Summary.Callees)
      forEachExpr(*Callee->Body, Visit);
  }

  // KernelPlanner.cpp
  bool checkLoopForm(bool InKernel = false);
  bool checkBody();
  bool checkGrid();
  bool addStep(const CanonicalLoop &Form, const ControlScope &Counted,
               unsigned Depth);
  bool hasSteadyHeader(const Stmt &Level) const;
  bool checkPlaces();
  static bool mayCompareNegative(const Stmt &Level, const Range &Counts);
  bool sinkInto(const Stmt &Outer, const Stmt &Inner);

  // Arrays.cpp
  bool groupAccesses();
  const Symbol *indirectBaseOf(const Expr &Where);
  bool isThreadsOwn(const Access &Acc) const;
  bool checkIndirectWrite(const Access &Write);
  bool checkMappable(const Symbol &Base,
                     llvm::ArrayRef<const Access *> Accesses);

  // Evidence.cpp
  bool checkVerdict(unsigned Depth);
  bool isMarkedForThreads(const GridLevel &Level) const;
  bool testsThreadCount() const;
  bool writesThreadMemory() const;
  bool namesAreApart() const;
  const Symbol *findShiftedArray() const;

  // Reports.cpp
  bool addReports();
  bool checkReport(const Stmt &Report);

  // LocatedExtrema.cpp
  bool addLocated(const Reduction &Fact);

  // SharedLoops.cpp
  bool runShared(const Kernel &Around);
  bool hasRepeatableHeader() const;
  uint64_t teamBytes(llvm::ArrayRef<GridLevel> Shared) const;

  // FactNames.cpp
  std::vector<const Symbol *> writtenAs(llvm::StringRef Name);
  bool isWrittenAt(const Symbol &Sym, const Location &Where) const;
  std::vector<const Symbol *> updatedThrough(const Reduction &Fact) const;
  bool isShadowed(llvm::StringRef Name) const;
  std::vector<const Symbol *> accumulatorsOf(const Reduction &Fact);

  // DeviceLimits.cpp
  bool checkTypes();
  bool checkStack();

  // LibraryState.cpp
  bool checkLibraryState();
  bool checkReceives();

  // Reductions.cpp
  bool addReductions();
  bool checkOtherNames();
  MaybeFormula shortLengthOf(const Symbol &Array);
  bool addElementUpdates(const Symbol &Base);
  bool addReductionClause(ReductionOp Operation, const Symbol &Sym,
                          bool IsElement);
  bool addReducedMember(ReductionOp Operation, const Symbol &Sym);
  bool needsProof(const Reduction &Fact, const Symbol &Sym) const;
  bool isOnlyUpdated(ReductionOp Operation, const Symbol &Sym) const;
  bool comparesInOtherSign(const Symbol &Sym) const;
  std::vector<const Stmt *> plainUpdatesOf(const Symbol &Sym) const;
  bool isRepeatable();
  bool addSecondPass();

  // Sharing.cpp
  bool addScratch();
  bool touches(const Access &Acc, const Variable &Var);
  bool isScratch(const Variable &Var);
  bool hasPrivateMembers(const Variable &Var) const;
  bool addPrivates();
  bool checkScratch();

  // ScratchPointers.cpp
  bool canShadow(const Symbol &Pointer);
  bool addScratchPointers();

  // WorkArrays.cpp
  bool isDeadScratch(const Symbol &Array, const ObjectSet &Objects);
  bool canSlice(const Symbol &Array) const;
  bool addWorkArrays(bool InKernel = false);
  bool addAutomaticArrays();
  bool canEncloseBody() const;
  bool addSlices();

  // HostLoops.cpp
  std::vector<std::string> limitsOf(const Stmt &Level) const;
  bool addValues(const Expr &User,
                 std::map<unsigned, const Stmt *> &Steps) const;
  std::vector<std::string>
  hostLoopFor(llvm::ArrayRef<const Expr *> Users) const;
  bool isTally(const Stmt &Call) const;
  void moveTallies();
  bool addTable(const Symbol &Table, std::vector<const Expr *> &Pointers);
  bool addTables();

  // StandIns.cpp
  void addStandInsFor(const Symbol &Base, const Kernel *Around);
  bool addStandIns(const Kernel *Around = nullptr);

  // Globals.cpp
  bool takeGlobals();
  bool takeOwnGlobal(const Expr &Place);
  bool takeCalleeGlobal(const Expr &Place);

  // Maps.cpp
  MapClause &addPresent(const Symbol &Base,
                        llvm::ArrayRef<const Access *> Accesses);
  bool dropSection(MapClause &Clause, const Refusal &Cause);
  void addPassedPointer(const Symbol &Sym);
  bool takeView(const Symbol &Sym, const Refusal &Cause);
  bool checkViews();
  bool addMaps();
  bool takeMember(const Symbol &Sym);
  bool addUses();

  // SecondCounters.cpp
  const Range &countsOf(const Stmt &Level) const;
  bool canSpell(const Formula &Value) const;
  std::optional<std::string> tripsOf(const Stmt &Level,
                                     const Variable &Var) const;
  std::optional<std::string> advanceOf(const Variable &Var) const;
  bool addSecondCounter(const Variable &Var);

  // Fortran.cpp
  bool addFortranData();
  bool checkOwnDeviceData();
  bool addLastIteration();
  bool checkJumps();
  bool addConstantTables();
  bool takeModuleVariable(const Expr &Place);
  bool takeWholeRecords();
  bool isSurelyAllocated(const Symbol &Base);
  bool addFortranMaps();
  bool addAliasNames();
  bool checkFortranPair(MapClause &A, MapClause &B);
  // Aliases.cpp
  bool checkAliases();
  bool checkPair(MapClause &A, MapClause &B);
  bool makeSame(MapClause &A, MapClause &B);

  PortContext &Ctx;
  llvm::ArrayRef<GridLevel> Grid;
  Kernel &Launch;
  const Stmt &Loop;
  AccessSummary Summary;
  std::optional<KernelRefusal> Refused;

  llvm::MapVector<const Symbol *, std::vector<const Access *>> Arrays;
  /// Those of them that can have no section, whatever their subscripts are.
  std::map<const Symbol *, Refusal> Sectionless;
  /// The variables that have a clause of their own, and need no section.
  std::set<const Symbol *> HaveClause;
  /// The variables and arrays that are reduced.
  std::set<const Symbol *> Accumulators;
  /// Those of the arrays that a clause reduces as a whole.
  std::map<const Symbol *, Formula> ReducedLengths;
  /// Fortran: the loop's expressions that the kernel will not have.
  std::set<const Expr *> Elided;
  /// The names in the facts of what has been taken out of the summary.
  std::set<std::string, std::less<>> TakenOut;
  /// Of Kernel::OwnArrays.
  uint64_t OwnArrayBytes = 0;
  /// The compiler left open whether its pointers overlap.
  bool NeedsApart = false;
};

} // namespace offload::port

#endif
