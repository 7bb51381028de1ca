//===- MarkLoops.cpp - Record and mark the source's loops -----------------===//

#include "../Arch.h"
#include "../Counting/CallKinds.h"
#include "../Counting/OpenMP.h"
#include "../ModuleState.h"
#include "../Routines/RoutineCall.h"
#include "AnalyzeLoops.h"
#include "Markers.h"
#include "offload/Analysis/CallSummaries.h"
#include "offload/Analysis/FrontEndFacts.h"
#include "offload/Analysis/Idioms/Fortran/Loops.h"
#include "offload/Analysis/Idioms/ParallelLibraries.h"
#include "offload/Analysis/Names/SourceNames.h"
#include "offload/Facts/FortranSymbols.h"
#include "offload/Facts/FortranUnit.h"
#include "offload/Transforms/HostDevice.h"
#include "offload/Transforms/Prepare.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include <map>

using namespace llvm;

namespace offload {

static constexpr char InstrumentedMetadata[] = "offload.instrumented";
static constexpr char SkipAttribute[] = "offload-skip";

ModuleState::FunctionKey ModuleState::keyOf(const DISubprogram &Function) {
  return {Function.getFile(), Function.getLine(), Function.getName()};
}

bool mayInstrument(const Function &F) {
  return !F.isDeclaration() && !F.hasFnAttribute(Attribute::Naked) &&
         !F.hasFnAttribute(Attribute::NoProfile) &&
         !F.hasFnAttribute(SkipAttribute) && !F.hasFnAttribute("interrupt");
}

namespace {

bool isProfiledTarget(const Module &M) {
  const Triple &Target = M.getTargetTriple();
  if (Target.isGPU() || Target.isSPIROrSPIRV())
    return false;
  if (hasRuntime(M))
    return true;
  // A remark, since -Werror would make a warning break the build.
  remarkOnModule(M, "not profiled: this installation has no runtime for " +
                        Target.str());
  return false;
}

/// The loader calls a resolver before it has set up thread-local storage.
void skipResolvers(Module &M) {
  SmallVector<Function *> Pending;
  for (GlobalIFunc &Symbol : M.ifuncs())
    Pending.push_back(Symbol.getResolverFunction());
  while (!Pending.empty()) {
    Function *F = Pending.pop_back_val();
    if (!F || !mayInstrument(*F))
      continue;
    F->addFnAttr(SkipAttribute);
    for (Instruction &I : instructions(*F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        Pending.push_back(Call->getCalledFunction());
  }
}

void remarkOnIrreducibleLoops(Function &F) {
  ReversePostOrderTraversal<Function *> Order(&F);
  if (containsIrreducibleCFG<BasicBlock *>(Order, LoopInfo(DominatorTree(F))))
    remarkOnFunction(F, "a loop that is entered in more than one place is not "
                        "counted; its work counts for the code around it");
}

/// `pure` and `const` would let the optimizer drop or merge calls that count.
void allowMarkers(Function &F) {
  SmallVector<Function *> Pending = {&F};
  SmallPtrSet<Function *, 8> Visited = {&F};
  MemoryEffects Markers = MemoryEffects::inaccessibleMemOnly();
  while (!Pending.empty()) {
    Function *Callee = Pending.pop_back_val();
    if (!Callee->hasFnAttribute(Attribute::Memory))
      continue;
    Callee->setMemoryEffects(Callee->getMemoryEffects() | Markers);
    for (User *Use : Callee->users())
      if (auto *Call = dyn_cast<CallBase>(Use)) {
        if (Call->getAttributes().hasFnAttr(Attribute::Memory))
          Call->setMemoryEffects(Call->getMemoryEffects() | Markers);
        if (Visited.insert(Call->getFunction()).second)
          Pending.push_back(Call->getFunction());
      }
  }
}

/// A call of BLAS, LAPACK or FFTW, and the marker of the code around it.
struct RoutineSite {
  CallBase *Call;
  unsigned Function;
  Marker Around;
};

void mark(BasicBlock::iterator Before, Marker Mark) {
  IRBuilder<> Builder(Before->getParent(), Before);
  // Its location will tell through which calls it was inlined.
  if (DISubprogram *Scope = Before->getFunction()->getSubprogram();
      Scope && !Before->getDebugLoc())
    Builder.SetCurrentDebugLocation(
        DILocation::get(Scope->getContext(), 0, 0, Scope));
  createMarker(Builder, Mark);
}

/// Marks one function, which is `Facts.Functions[Index]`.
class FunctionMarker {
public:
  FunctionMarker(Function &F, unsigned Index)
      : F(F), Index(Index), Tree(F), Loops(Tree) {}

  /// Returns false if \p Source has no one place where it is reached.
  bool markLoop(const SourceLoop &Source, unsigned LoopIndex) {
    Loop *L = Loops.getLoopFor(Source.Header);
    assert(L && L->getHeader() == Source.Header &&
           "the analysis changed a loop");
    BasicBlock *Before = L->getLoopPreheader();
    if (!Before)
      Before = InsertPreheaderForLoop(L, &Tree, &Loops, nullptr, false);
    if (!Before)
      return false;
    Indices[L] = LoopIndex;
    // Clang may make several loops of one OpenMP statement.
    std::optional<OpenMPEntry> Entry = findOpenMPEntry(*L, Tree);
    if (Entry)
      Statements.try_emplace(Entry->Reached, Entry->ByTeam, LoopIndex);
    mark(Before->getTerminator()->getIterator(),
         {Entry ? MarkerKind::InLoop : MarkerKind::Reach, LoopIndex});
    mark(beginningOfIteration(*L, *Source.Body)->getFirstInsertionPt(),
         {MarkerKind::Iterate, LoopIndex});
    return true;
  }

  /// After all its loops. Appends its calls of routines to \p Sites.
  void markFunction(std::vector<RoutineSite> &Sites) {
    for (BasicBlock &Block : F) {
      const Loop *L = sourceLoopOf(Block);
      Marker Around = L ? Marker{MarkerKind::InLoop, Indices.lookup(L)}
                        : Marker{MarkerKind::InFunction, Index};
      for (Instruction &I : make_filter_range(Block, isRoutineCall))
        Sites.push_back({cast<CallBase>(&I), Index, Around});
      auto LeavesLoop = [&](const BasicBlock *From) {
        const Loop *Left = sourceLoopOf(*From);
        return Left && !Left->contains(&statementBlockOf(Block));
      };
      // An exception may come out of the loop of an inlined callee.
      if (!Block.isLandingPad() && none_of(predecessors(&Block), LeavesLoop))
        continue;
      mark(Block.getFirstInsertionPt(), Around);
    }
    mark(F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(),
         {outlinedFrom(F) ? MarkerKind::InFunction : MarkerKind::Call, Index});
    allowMarkers(F);
    for (auto [Reached, Statement] : Statements) {
      auto [ByTeam, LoopIndex] = Statement;
      mark((ByTeam ? onFirstThread(*Reached) : Reached)->getIterator(),
           {MarkerKind::Reach, LoopIndex});
    }
  }

private:
  const Loop *sourceLoopOf(const BasicBlock &Block) const {
    const Loop *L = Loops.getLoopFor(&statementBlockOf(Block));
    while (L && !Indices.contains(L))
      L = L->getParentLoop();
    return L;
  }

  Function &F;
  unsigned Index;
  DominatorTree Tree;
  LoopInfo Loops;
  DenseMap<const Loop *, unsigned> Indices;
  /// The OpenMP loops, whose entries are marked last since that splits blocks.
  MapVector<Instruction *, std::pair<bool, unsigned>> Statements;
};

/// An OpenMP region gets the entry of the function that it stands in.
unsigned addFunction(const Function &F, ModuleState &State) {
  if (const Function *Outer = outlinedFrom(F)) {
    unsigned Index = addFunction(*Outer, State);
    if (DISubprogram *Source = F.getSubprogram())
      State.FunctionIndices[ModuleState::keyOf(*Source)] = Index;
    return Index;
  }
  unsigned Index = State.Facts.Functions.size();
  FunctionEntry Entry;
  Entry.Path = State.Facts.Source;
  if (DISubprogram *Source = F.getSubprogram()) {
    auto [Slot, IsNew] =
        State.FunctionIndices.try_emplace(ModuleState::keyOf(*Source), Index);
    if (!IsNew)
      return Slot->second;
    const DILocation *Start =
        DILocation::get(F.getContext(), Source->getLine(), 0, Source);
    Entry.Where = toLocation(Start);
    Entry.Path = absolutePath(*Start);
  }
  Entry.Name = isFortran(*F.getParent()) ? fortranProcedureName(F)
                                         : sourceName(F.getName());
  // The demangler fails on some generic lambdas.
  if (F.getSubprogram() && StringRef(Entry.Name).starts_with("_Z"))
    Entry.Name = F.getSubprogram()->getName().split('<').first;
  Entry.Role = roleOf(F);
  Entry.Optimized = !F.hasOptNone();
  Entry.Sanitized = F.hasFnAttribute(Attribute::SanitizeAddress) ||
                    F.hasFnAttribute(Attribute::SanitizeThread) ||
                    F.hasFnAttribute(Attribute::SanitizeMemory) ||
                    F.hasFnAttribute(Attribute::SanitizeHWAddress);
  State.Facts.Functions.push_back(std::move(Entry));
  return Index;
}

bool hasVariable(const SourceLoop &Loop) {
  const auto *Counter = dyn_cast<PHINode>(&Loop.Header->front());
  return !Counter || any_of(Counter->users(), IsaPred<StoreInst>);
}

/// Flang gives the loops of a `where` construct the position of the statement
/// before it, which may be a `do`.
bool isLevelOf(const SourceLoop &Inner, const SourceLoop &Outer) {
  return Outer.MayHaveLevels && Inner.Where.Column &&
         Inner.Where == Outer.Where &&
         (hasVariable(Inner) || !hasVariable(Outer));
}

/// `Where` and `Ordinal` of a LoopEntry. Loops with one key are one.
using LoopKey = std::pair<Location, unsigned>;

/// Clang puts loops at one position when a macro has several. Other front ends
/// do so for versions of one loop between which a test chooses, and for the
/// levels of one statement, of which the inner ones get no column. \p Loops are
/// all those of one function, from the index \p First of the module's.
std::vector<LoopKey> findLoopKeys(ArrayRef<SourceLoop> Loops, unsigned First) {
  Function &F = *Loops.front().Header->getParent();
  std::optional<DominatorTree> Tree;
  if (!isFromClang(*F.getParent()))
    Tree.emplace(F);
  std::vector<LoopKey> Keys;
  std::map<Location, SmallVector<const BasicBlock *, 1>> Sharers;
  std::map<LoopKey, unsigned> Levels;
  for (const SourceLoop &Loop : Loops) {
    if (Tree && Loop.Parent && isLevelOf(Loop, Loops[*Loop.Parent - First])) {
      unsigned Ordinal =
          Levels.try_emplace(Keys[*Loop.Parent - First], Levels.size())
              .first->second;
      Keys.push_back({{Loop.Where.File, Loop.Where.Line, 0}, Ordinal});
      continue;
    }
    if (isOpenMPLoop(*Loop.Header) && Loop.Where.Line) {
      Keys.emplace_back(Loop.Where, 0);
      continue;
    }
    auto &Earlier = Sharers[Loop.Where];
    Keys.emplace_back(Loop.Where, count_if(Earlier, [&](auto *Header) {
                        return !Tree || !Loop.Where.Line ||
                               Tree->dominates(Header, Loop.Header);
                      }));
    Earlier.push_back(Loop.Header);
  }
  return Keys;
}

/// \p Loops are all those of one function, and are next in the module's list.
void markFunction(ArrayRef<SourceLoop> Loops, MutableArrayRef<LoopFacts> Facts,
                  ModuleState &State, std::vector<RoutineSite> &Sites) {
  Function &F = *Loops.front().Header->getParent();
  unsigned FunctionIndex = addFunction(F, State);
  tagVariables(F);
  State.Scalars.collect(F);
  std::optional<FunctionMarker> Marks;
  if (mayInstrument(F))
    Marks.emplace(F, FunctionIndex);
  std::vector<LoopKey> Keys = findLoopKeys(Loops, State.Facts.Loops.size());
  for (auto [Source, OfLoop, Key] : zip_equal(Loops, Facts, Keys)) {
    bool Counted = Marks && Marks->markLoop(Source, State.Facts.Loops.size());
    State.Facts.Loops.push_back({Key.first, Key.second, FunctionIndex,
                                 Source.Parent, Source.InSystemHeader,
                                 std::move(OfLoop)});
    State.Notes.push_back({Source.Start, F.getName().str(), !Counted});
  }
  if (Marks)
    Marks->markFunction(Sites);
}

/// Makes each call a loop of one iteration. These follow the source's loops,
/// whose indices the analysis has fixed.
void markRoutineCalls(ArrayRef<RoutineSite> Sites, ModuleState &State) {
  std::map<std::tuple<const Function *, Location, uint32_t>, unsigned> Earlier;
  for (const auto &[Call, Function, Around] : Sites) {
    unsigned Index = State.Facts.Loops.size();
    LoopEntry &Entry = State.Facts.Loops.emplace_back();
    Entry.Callee = calleeName(*Call);
    Entry.Where = locationOf(*Call);
    // A macro or a template may put other calls and loops at this position.
    uint32_t Key = calleeKey(Entry.Callee);
    Entry.Ordinal = Key + Earlier[{Call->getFunction(), Entry.Where, Key}]++;
    Entry.Function = Function;
    if (Around.namesLoop())
      Entry.Parent = Around.Index;
    const DILocation *Loc = Call->getDebugLoc();
    Entry.InSystemHeader =
        Loc && isInSystemHeader(*Call->getModule(), absolutePath(*Loc));
    Entry.Facts.Deps.Kind = DependenceKind::Parallel;
    Entry.Facts.Deps.Evidence = EvidenceKind::Proved;
    Entry.Facts.Countable = true;
    State.Notes.push_back({Loc, Call->getFunction()->getName().str()});
    mark(Call->getIterator(), {MarkerKind::Reach, Index});
    mark(Call->getIterator(), {MarkerKind::Iterate, Index});
    mark(makeReturnPoint(*Call)->getIterator(), Around);
  }
}

/// Whether \p F is std::vector's copy assignment. Its context tells which line
/// the copy belongs to.
bool assignsVector(const Function &F) {
  return F.getName().starts_with("_ZNSt6vectorI") &&
         F.getName().contains("EaSERKS");
}

/// The count of such a call is that of its loop, which stands in the caller.
void listParallelCalls(Module &M, SetVector<Function *> &Listed) {
  for (Function &F : M) {
    if (F.isDeclaration() || roleOf(F) <= FunctionRole::Library)
      continue;
    for (User *Use : F.users())
      if (auto *Call = dyn_cast<CallBase>(Use);
          Call && !isLibraryFunction(*Call->getFunction()))
        Listed.insert_range(std::array{&F, Call->getFunction()});
  }
}

} // namespace

bool markLoops(Module &M, ModuleState &State) {
  if (M.getNamedMetadata(InstrumentedMetadata) || !isProfiledTarget(M))
    return false;
  M.getOrInsertNamedMetadata(InstrumentedMetadata)
      ->addOperand(MDNode::get(M.getContext(), {}));
  State.Facts.Source = absolutePath(M);
  if (isFortran(M))
    State.Facts.Unit = describeOwnFortranUnit();
  lowerDeviceRuntime(M);
  skipResolvers(M);
  MLIRNests Nests;
  if (Error Failure = prepareModule(M, Nests))
    remarkOnModule(M, toString(std::move(Failure)));
  for (Function *F : findExcludedFunctions(M))
    F->addFnAttr(SkipAttribute);
  for (Function &F : M)
    if (mayInstrument(F) && F.size() > 2)
      remarkOnIrreducibleLoops(F);

  for_each(M, tagArrays);
  State.Names.collect(M);
  State.Facts.Obstacles = findFunctionObstacles(M);
  auto [Loops, Facts] = analyzeModule(M, Nests);
  // Not a diagnostic, which -Werror would make an error.
  if (isFortran(M) && !Loops.empty() && !M.getNamedMetadata("llvm.dbg.cu"))
    errs() << "offload: warning: the loops have no lines; add -g or "
              "-gline-tables-only, or compile with 'offload cc'\n";
  // Functions that stand on call paths although they may have no loop.
  SetVector<Function *> Listed;
  // Flang's `main` only calls the main program.
  if (Function *Main =
          M.getFunction(isFortran(M) ? FortranMainSymbol.data() : "main"))
    Listed.insert(Main);
  for (const SourceLoop &Loop : Loops)
    if (Function *Outer = outlinedFrom(*Loop.Header->getParent()))
      Listed.insert(Outer);
  listParallelCalls(M, Listed);
  Listed.insert_range(findOffloadingFunctions(M));
  for (Function &F : M)
    if (any_of(instructions(F), isRoutineCall) || assignsVector(F))
      Listed.insert(&F);
  std::vector<RoutineSite> Sites;
  for (ArrayRef<SourceLoop> OfFunction : groupByFunction(Loops)) {
    markFunction(OfFunction,
                 MutableArrayRef(Facts).slice(OfFunction.data() - Loops.data(),
                                              OfFunction.size()),
                 State, Sites);
    Listed.remove(OfFunction.front().Header->getParent());
  }
  for (Function *F : Listed)
    if (mayInstrument(*F))
      FunctionMarker(*F, addFunction(*F, State)).markFunction(Sites);
  markRoutineCalls(Sites, State);
  if (M.getNamedMetadata(BorrowedNamesMetadata))
    M.getContext().setDiscardValueNames(true);
  return true;
}

} // namespace offload
