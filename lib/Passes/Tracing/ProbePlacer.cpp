//===- ProbePlacer.cpp - Where the access probes go -----------------------===//

#include "ProbePlacer.h"
#include "../Marking/Markers.h"
#include "../Routines/RoutineCall.h"
#include "offload/Analysis/LibraryCalls.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace offload {

using Passing = IRAccess::Passing;

/// A probe before \p L cannot know the address of a block that \p L allocates.
static bool fillsNewBlock(ArrayRef<IRAccess> Accesses, const Loop &L) {
  SmallVector<const Value *, 4> Objects;
  for (const IRAccess &Access : Accesses)
    if (Access.Writes && Access.Kind == AccessKind::Block &&
        Access.PassedAs == Passing::Copied)
      getUnderlyingObjects(Access.pointer(), Objects);
  return any_of(Objects, [&](const Value *Object) {
    return isNoAliasCall(Object) && L.contains(cast<Instruction>(Object));
  });
}

ProbePlacer::ProbePlacer(Function &F, CountingContext &Ctx,
                         const WorkCounter &Work, const ProbedFrame *Frame)
    : F(F), Ctx(Ctx), Frame(Frame) {
  // Without optimization the counters of loops are in memory.
  if (Frame && !F.hasOptNone()) {
    Loops = &Ctx.Analyses.getResult<LoopAnalysis>(F);
    Evolution = &Ctx.Analyses.getResult<ScalarEvolutionAnalysis>(F);
    Indices.emplace(*Loops, *Evolution);
  }
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    if (Work.unwinds(*Block))
      continue;
    SmallVector<IRAccess, 0> Accesses;
    for (Instruction &I : *Block) {
      findAccesses(I, Ctx.State.Names, Accesses);
      if (asProfiledCall(I))
        Calling.insert(Block);
    }
    if (const Loop *L = Loops ? Loops->getLoopFor(Block) : nullptr) {
      if (L->getHeader() == Block)
        Parts[L->getParentLoop()].push_back(Block);
      if (!Accesses.empty())
        Parts[L].push_back(Block);
      if (L->isInnermost() && fillsNewBlock(Accesses, *L))
        Calling.insert(Block);
    }
    if (!Accesses.empty())
      Uncovered[Block] = std::move(Accesses);
  }
  if (Loops)
    for (BasicBlock *Header : Parts.lookup(nullptr))
      planLoop(*Loops->getLoopFor(Header));
  for (BasicBlock *Block : make_first_range(Uncovered))
    planStraightCode(*Block);
}

bool ProbePlacer::makesCalls(const Loop &L) const {
  return any_of(L.blocks(), [&](const BasicBlock *Block) {
    return Calling.contains(Block);
  });
}

/// A value that one iteration stores and hands to the next in a register may be
/// a dependence whose load the optimizer has removed.
static bool forwardsStores(const Loop &L, ScalarEvolution &Evolution) {
  return !L.getLoopLatch() || any_of(L.getHeader()->phis(), [&](PHINode &Phi) {
    if (Evolution.isSCEVable(Phi.getType()) &&
        isa<SCEVAddRecExpr>(Evolution.getSCEV(&Phi)))
      return false;
    const Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
    return isa<Constant>(Next) || any_of(Next->users(), [&](const User *By) {
             return isa<StoreInst>(By) && L.contains(cast<StoreInst>(By));
           });
  });
}

/// Inlining can show that all iterations store to one place. The optimizer then
/// moves that store behind the loop, or removes all but the last iteration's.
static bool hasSunkStores(const Loop &L) {
  SmallVector<BasicBlock *> Exits;
  L.getExitBlocks(Exits);
  for (BasicBlock *Exit : Exits)
    for (Instruction &I : *Exit) {
      if (asMarker(I))
        break;
      if (isa<StoreInst>(I))
        return true;
    }
  return !anyInstruction(L, IsaPred<StoreInst, MemIntrinsic>);
}

Dependence ProbePlacer::dependenceOf(const Loop &L) const {
  std::optional<unsigned> Scope = Frame->ScopeOfLoop(L);
  if (!Scope)
    return {};
  const ModuleFacts &Facts = Ctx.State.Facts;
  return Facts.Loops[Facts.Frames[Frame->Index].Scopes[*Scope].Index]
      .Facts.Deps;
}

/// In a loop of time steps, the order of an access among the loops and calls
/// around it matters more than its stride.
bool ProbePlacer::mayLaunchRegions(const Loop &L) const {
  if (anyInstruction(L, isRoutineCall))
    return true;
  DependenceKind Kind = dependenceOf(L).Kind;
  if (Kind != DependenceKind::Carried || !L.isInnermost())
    return Kind >= DependenceKind::Unknown && !L.isInnermost();
  return anyInstruction(L, [](Instruction &I) {
    return asProfiledCall(I) &&
           is_contained({LibraryRole::None, LibraryRole::Wait}, roleOfCall(I));
  });
}

uint8_t ProbePlacer::checksFor(const Loop &L) const {
  Dependence Deps = dependenceOf(L);
  uint8_t Flags = 0;
  for (const Doubt &Doubted : Deps.Doubts) {
    if (Doubted.Kind == DoubtKind::Subscript &&
        Deps.Kind == DependenceKind::Unknown)
      Flags |= rt::ProgramLoop::OpenSubscripts;
    else if (Doubted.Kind != DoubtKind::Overlap)
      return 0;
    Flags |= rt::ProgramLoop::Checked;
  }
  if (!Flags || forwardsStores(L, *Evolution))
    return 0;
  if ((Flags & rt::ProgramLoop::OpenSubscripts) && hasSunkStores(L))
    return 0;
  const auto &Tree = Ctx.Analyses.getResult<DominatorTreeAnalysis>(F);
  bool Unconditional = all_of(L.blocks(), [&](BasicBlock *Block) {
    const Loop *Home = Loops->getLoopFor(Block);
    // What was hoisted from an inner loop stands behind the test of its bounds.
    return none_of(*Block,
                   [&](Instruction &I) {
                     return isa<StoreInst>(I) ||
                            (isa<LoadInst>(I) && Home->isInnermost());
                   }) ||
           (Home->getLoopLatch() &&
            Tree.dominates(Block, Home->getLoopLatch()));
  });
  if (Unconditional && none_of(Deps.Reductions, [](const Reduction &Sum) {
        return Sum.OnElements;
      }))
    Flags |= rt::ProgramLoop::CollisionsCarry;
  return Flags;
}

void ProbePlacer::planLoop(const Loop &L) {
  if (L.getLoopPreheader()) {
    if (!L.isInnermost() && !makesCalls(L) && planWholeNest(L))
      return;
    planOwnBody(L);
  }
  for (BasicBlock *Block : Parts.lookup(&L))
    if (const Loop *Inner = Loops->getLoopFor(Block); Inner != &L)
      planLoop(*Inner);
}

AddressPrecision ProbePlacer::precisionInOwnLoop(const IRAccess &Access) {
  const Loop *L = Loops->getLoopFor(Access.At->getParent());
  if (!L->isInnermost())
    return AddressPrecision::Object;
  return ProbeBuilder::precisionOf(
      OwnGraphs.try_emplace(L, *L, Ctx.Analyses).first->second, Access, L);
}

/// Whether \p Index depends on the loops of \p Depths only through a remainder
/// by a small number, as `u[step % 2][i]` does.
static bool cycles(const AddressGraph &Graph, unsigned Index, unsigned Depths,
                   unsigned Budget = 12) {
  using Op = AddressGraph::Op;
  constexpr unsigned MaxCycle = 4;
  const rt::Formula &Stored = Graph.Nodes[Index].Stored;
  if (!(Graph.Nodes[Index].Moves & Depths))
    return true;
  if (is_contained({Op::And, Op::URem, Op::SRem}, Stored.Kind))
    if (const rt::Formula &By = Graph.Nodes[Stored.Operands[1]].Stored;
        By.Kind == Op::Constant && !By.Operands[1] && !By.Operands[2] &&
        By.Operands[0] <= MaxCycle)
      return true;
  return Stored.Kind != Op::Counter && Budget &&
         all_of(ArrayRef(Stored.Operands, Stored.numOperands()),
                [&](unsigned Operand) {
                  return cycles(Graph, Operand, Depths, Budget - 1);
                });
}

/// Whether the nest's own loop picks the array, as in `step % 2 ? a : b`. That
/// is better seen from inside it, one array at a time.
static bool alternatesArrays(AddressGraph &Graph, const IRAccess &Access,
                             const Loop &Within, bool Serial) {
  constexpr unsigned Outermost = 1 << 1;
  AddressGraph::Ref Address = Graph.valueOf(Access.pointer(), &Within);
  AddressGraph::Ref Root = Graph.rootOf(Access.pointer(), &Within);
  if (Serial || !Root ||
      (Access.Writes && Address && cycles(Graph, *Address, Outermost)))
    return Graph.Nodes[Address.value_or(0)].Irregular & Outermost;
  const AddressGraph::Node &Picked = Graph.Nodes[*Root];
  if (Picked.Stored.Kind == AddressGraph::Op::Load)
    return Graph.Nodes[Picked.Stored.Operands[0]].Irregular == Outermost &&
           Graph.depthOf(Picked.Within) == 1;
  return Picked.Stored.Kind == AddressGraph::Op::Select &&
         Picked.Moves == Outermost;
}

bool ProbePlacer::planWholeNest(const Loop &L) {
  bool Serial = dependenceOf(L).Kind == DependenceKind::Carried;
  AddressGraph Graph(L, Ctx.Analyses);
  for (const Loop *Inner : L.getLoopsInPreorder()) {
    if (Graph.depthOf(Inner) > rt::MaxDepth)
      return false;
    for (BasicBlock *Block : Parts.lookup(Inner)) {
      if (Loops->getLoopFor(Block) != Inner)
        continue;
      for (const IRAccess &Access : Uncovered[Block]) {
        AddressPrecision Precision =
            ProbeBuilder::precisionOf(Graph, Access, Inner);
        if (Precision == AddressPrecision::Exact && Inner != &L &&
            alternatesArrays(Graph, Access, *Inner, Serial))
          return false;
        if (Precision != AddressPrecision::Exact &&
            Access.PassedAs == Passing::Copied &&
            Precision < precisionInOwnLoop(Access))
          return false;
      }
    }
  }
  ProbeBuilder Builder(Graph, Ctx.State.Names);
  addNest(L, Builder);
  if (!commit(Builder, L.getLoopPreheader()->back()))
    return false;
  for (BasicBlock *Block : L.blocks())
    if (auto *Entry = Uncovered.find(Block); Entry != Uncovered.end())
      Entry->second.clear();
  return true;
}

void ProbePlacer::addNest(const Loop &L, ProbeBuilder &Builder) {
  Builder.enterLoop(L, checksFor(L));
  Builder.addDoubts(dependenceOf(L).Doubts);
  for (BasicBlock *Block : Parts.lookup(&L)) {
    if (const Loop *Inner = Loops->getLoopFor(Block); Inner != &L)
      addNest(*Inner, Builder);
    else
      for (const IRAccess &Access : Uncovered[Block])
        Builder.add(Access);
  }
  Builder.leaveLoop();
}

void ProbePlacer::planOwnBody(const Loop &L) {
  bool Whole = L.isInnermost() && !makesCalls(L);
  if (!Whole && mayLaunchRegions(L))
    return;
  AddressGraph &Graph =
      OwnGraphs.try_emplace(&L, L, Ctx.Analyses).first->second;
  SmallVector<IRAccess> Covered;
  for (BasicBlock *Block : Parts.lookup(&L))
    if (Loops->getLoopFor(Block) == &L)
      erase_if(Uncovered[Block], [&](const IRAccess &Access) {
        // One that stays in place keeps its order among the calls around it.
        if (!Whole &&
            (fillsNewBlock(Access, L) ||
             ProbeBuilder::precisionOf(Graph, Access, &L) !=
                 AddressPrecision::Exact ||
             !Graph.Nodes[Graph.valueOf(Access.pointer(), &L).value_or(0)]
                  .Moves))
          return false;
        Covered.push_back(Access);
        return true;
      });
  planList(Covered, Graph, &L, L.getLoopPreheader()->back(), Whole);
}

void ProbePlacer::planList(ArrayRef<IRAccess> List, AddressGraph &Graph,
                           const Loop *L, Instruction &Before, bool Whole) {
  if (List.empty())
    return;
  ProbeBuilder Builder(Graph, Ctx.State.Names);
  if (L) {
    Builder.enterLoop(*L, Whole ? checksFor(*L) : 0);
    Builder.addDoubts(dependenceOf(*L).Doubts);
  }
  for (const IRAccess &Access : List)
    Builder.add(Access);
  if (L)
    Builder.leaveLoop();
  if (commit(Builder, Before) || List.size() == 1)
    return;
  planList(List.take_front(List.size() / 2), Graph, L, Before, false);
  planList(List.drop_front(List.size() / 2), Graph, L, Before, false);
}

/// A probe stands before the next call or the block's end, where all addresses
/// are at hand and it parts no code that could be vectorized.
void ProbePlacer::planStraightCode(BasicBlock &Block) {
  ArrayRef<IRAccess> Remaining = Uncovered[&Block];
  if (const Loop *L = Loops ? Loops->getLoopFor(&Block) : nullptr;
      L && L->isInnermost() && !makesCalls(*L))
    return;
  while (!Remaining.empty()) {
    Instruction *End = Remaining.front().At;
    while (!End->isTerminator() && !asProfiledCall(*End) &&
           !Ctx.Calls.mayLeave(*End) &&
           End != Block.getTerminatingMustTailCall())
      End = End->getNextNode();
    ArrayRef<IRAccess> Piece = Remaining.take_while(
        [&](const IRAccess &Access) { return !End->comesBefore(Access.At); });
    Remaining = Remaining.drop_front(Piece.size());
    SmallVector<IRAccess> Data(make_filter_range(Piece, [](auto &Access) {
      return Access.PassedAs == Passing::Copied ||
             Access.PassedAs == Passing::Field;
    }));
    AddressGraph Graph(F.getDataLayout());
    planList(Data, Graph, nullptr, *End, false);
  }
}

void ProbePlacer::describeForDevice(const IRAccess &Access,
                                    AccessEntry &Entry) {
  if (Entry.Hidden || Entry.Kind == AccessKind::Foreign || F.hasOptNone())
    return;
  if (!Frame && !LeafRounds)
    LeafRounds.emplace(F, nullptr, nullptr);
  Entry.Round = (Frame ? Frame->Rounds : *LeafRounds).roundOf(*Access.At);
  if (isa<LoadInst, StoreInst>(Access.At))
    if (uint64_t Aligned = getLoadStoreAlignment(Access.At).value();
        Aligned > cast<ConstantInt>(Access.Length)->getZExtValue())
      Entry.VectorBytes = Aligned;
  if (Entry.Opaque && Entry.Loop)
    Entry.Index = Indices->describe(*Access.pointer(), *Access.At);
}

bool ProbePlacer::commit(ProbeBuilder &Builder, Instruction &Before) {
  if (Builder.Accesses.empty())
    return true;
  uint32_t Source = UINT32_MAX;
  if (Builder.Loops.size() > 1)
    if (std::optional<unsigned> Scope =
            Frame->ScopeOfLoop(*Builder.Loops[1].IRLoop))
      Source = Ctx.State.Facts.Frames[Frame->Index].Scopes[*Scope].Index;
  std::optional<EncodedProbe> Encoded = Builder.encode(Source);
  if (!Encoded)
    return false;
  std::vector<ProbeEntry> &Entries = Ctx.State.Facts.Probes;
  uint32_t Header[] = {uint32_t(Entries.size()),
                       Frame ? Frame->NewFlag() : rt::AddressProgram::InLeaf};
  static_assert(offsetof(rt::AddressProgram, NumInputs) == sizeof(Header));
  std::memcpy(Encoded->Bytes.data(), Header, sizeof(Header));
  Placements.push_back({&Before,
                        Ctx.State.addTable(Encoded->Bytes),
                        Header[1],
                        {Encoded->Inputs.begin(), Encoded->Inputs.end()}});

  ProbeEntry &Entry = Entries.emplace_back();
  Entry.Accesses = std::move(Builder.Entries);
  for (auto [Access, Source] : zip_equal(Entry.Accesses, Builder.Sources))
    describeForDevice(Source, Access);
  for (const ProbeBuilder::DraftLoop &L : Builder.Loops) {
    ProbeLoop &Added = Entry.Loops.emplace_back();
    Added.Parent = L.Stored.Parent;
    if (!L.IRLoop)
      continue;
    Added.Scope = Frame->ScopeOfLoop(*L.IRLoop);
    Added.Open = !L.Trips;
    Added.Code = Frame->Rounds.codeOf(*L.IRLoop);
    if (L.Stored.Flags & rt::ProgramLoop::Checked)
      Added.Counter = Frame->CounterOf(L.IRLoop->getHeader()->back());
  }
  if (!Frame)
    return true;
  Entry.Frame = Frame->Index;
  for (auto [Access, Source] : zip_equal(Entry.Accesses, Builder.Sources)) {
    Access.Scope = Frame->ScopeOf(*Source.At);
    Access.Counter = Access.Hidden ? 0 : Frame->CounterOf(*Source.At);
  }
  return true;
}

SmallVector<Instruction *> ProbePlacer::places() const {
  return to_vector(map_range(Placements, std::mem_fn(&PlacedProbe::Before)));
}

void ProbePlacer::emit(Value *Node,
                       function_ref<Value *(Instruction &)> SiteAt) {
  RuntimeBuilder &Emit = Ctx.Emit;
  for (const PlacedProbe &Probe : Placements) {
    IRBuilder<> B(Probe.Before);
    Value *Flag = Node ? Emit.counter(B, Node, Probe.FlagCounter)
                       : Emit.flagOf(B, SiteAt(*Probe.Before));
    Emit.probe(*Probe.Before, Flag, Probe.ProgramOffset,
               to_vector_of<Value *>(Probe.Inputs));
  }
}

} // namespace offload
