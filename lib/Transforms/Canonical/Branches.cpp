//===- Branches.cpp - Plain control flow for canonical copies -------------===//

#include "offload/Transforms/Canonicalize.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace offload {

static void cutErrorPaths(Function &F, const CallSummary &Summary) {
  const auto &Errors = Summary.ErrorBlocks;
  for (BasicBlock &Block : F) {
    auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
    if (!Branch || !Branch->isConditional())
      continue;
    bool First = Errors.contains(Branch->getSuccessor(0));
    if (First == Errors.contains(Branch->getSuccessor(1)))
      continue;
    Branch->setCondition(ConstantInt::getBool(F.getContext(), !First));
    ConstantFoldTerminator(&Block);
  }
}

/// Where \p Block leads if \p Slot holds \p Code, provided that it does nothing
/// but end lifetimes and dispatch on the slot.
static BasicBlock *afterCleanup(BasicBlock &Block, const Value &Slot,
                                const ConstantInt &Code) {
  const Value *Loaded = nullptr;
  for (Instruction &I : drop_end(Block))
    if (isa<LoadInst>(I) && I.getOperand(0) == &Slot && I.hasOneUse())
      Loaded = &I;
    else if (!I.isLifetimeStartOrEnd() ||
             cast<IntrinsicInst>(I).getIntrinsicID() != Intrinsic::lifetime_end)
      return nullptr;
  auto *Switch = dyn_cast<SwitchInst>(Block.getTerminator());
  if (Switch && Switch->getCondition() == Loaded)
    return Switch->findCaseValue(&Code)->getCaseSuccessor();
  return Loaded ? nullptr : Block.getSingleSuccessor();
}

/// Clang leaves a scope by storing a number, running the scope's cleanups and
/// switching on that number.
static void threadCleanups(BasicBlock &Block) {
  constexpr unsigned MaxScopes = 16;
  auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  if (!Branch || Branch->isConditional())
    return;
  auto *Store = dyn_cast_or_null<StoreInst>(Branch->getPrevNode());
  auto *Code = Store ? dyn_cast<ConstantInt>(Store->getOperand(0)) : nullptr;
  if (!Code || !isa<AllocaInst>(Store->getPointerOperand()))
    return;
  BasicBlock *At = Branch->getSuccessor(0);
  for (unsigned Scope = 0; Scope != MaxScopes; ++Scope) {
    BasicBlock *Next = afterCleanup(*At, *Store->getPointerOperand(), *Code);
    if (!Next || isa<PHINode>(Next->front()))
      return;
    // Clang's own dispatch reads a slot that has no label. A state machine of
    // the user's must keep its loop.
    if (isa<SwitchInst>(At->getTerminator())) {
      if (Store->getPointerOperand()->hasName())
        return;
      Branch->setSuccessor(0, Next);
    }
    At = Next;
  }
}

/// A loop's `a && b` merges into a flag, on which it then branches.
static void threadShortCircuit(BasicBlock &Block) {
  auto *Flag = dyn_cast<PHINode>(&Block.front());
  auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
  if (!Flag || !Branch || Flag->getNextNode() != Branch || !Flag->hasOneUse() ||
      Flag->user_back() != Branch)
    return;
  for (unsigned In = Flag->getNumIncomingValues(); In--;) {
    auto *Constant = dyn_cast<ConstantInt>(Flag->getIncomingValue(In));
    Instruction *From = Flag->getIncomingBlock(In)->getTerminator();
    BasicBlock *To =
        Constant ? Branch->getSuccessor(Constant->isZero()) : nullptr;
    if (!To || isa<PHINode>(To->front()) || !isa<BranchInst>(From) ||
        count(successors(From), &Block) != 1 ||
        Flag->getNumIncomingValues() == 1)
      continue;
    From->replaceSuccessorWith(&Block, To);
    Flag->removeIncomingValue(In);
  }
  if (Flag->getNumIncomingValues() == 1)
    FoldSingleEntryPHINodes(&Block);
}

/// Gives each loop one entry and one latch.
static void shapeLoops(Function &F) {
  LoopInfo Loops{DominatorTree(F)};
  SmallVector<std::pair<BasicBlock *, SmallVector<BasicBlock *, 2>>> Edges;
  for (Loop *L : Loops.getLoopsInPreorder())
    for (bool Back : {false, true}) {
      Edges.emplace_back().first = L->getHeader();
      for (BasicBlock *From : predecessors(L->getHeader()))
        if (L->contains(From) == Back)
          Edges.back().second.push_back(From);
    }
  for (auto &[Header, From] : Edges)
    if (From.size() > 1 && !Header->isEHPad() &&
        all_of(From, [](BasicBlock *B) {
          return isa<BranchInst, SwitchInst>(B->getTerminator());
        }))
      SplitBlockPredecessors(Header, From, "");
}

void assumeChecksPass(Function &F, const CallSummary &Summary) {
  const auto &Errors = Summary.ErrorBlocks;
  if (Errors.empty())
    return;
  LoopInfo Loops{DominatorTree(F)};
  for (BasicBlock &Block : F) {
    auto *Branch = dyn_cast<BranchInst>(Block.getTerminator());
    if (!Branch || !Branch->isConditional() || Loops.getLoopFor(&Block) ||
        Branch->hasMetadata(LLVMContext::MD_nosanitize))
      continue;
    auto *Test = dyn_cast<ICmpInst>(Branch->getCondition());
    bool Fails = Errors.contains(Branch->getSuccessor(0));
    if (!Test || Fails == Errors.contains(Branch->getSuccessor(1)))
      continue;
    IRBuilder<> Builder(Branch);
    Builder.CreateAssumption(
        Fails ? Builder.CreateICmp(Test->getInversePredicate(),
                                   Test->getOperand(0), Test->getOperand(1))
              : Test);
  }
}

void simplifyControlFlow(Function &F, const CallSummary &Summary) {
  if (F.size() == 1)
    return;
  cutErrorPaths(F, Summary);
  SmallVector<WeakVH> Continuations;
  for (BasicBlock &Block : F) {
    threadCleanups(Block);
    threadShortCircuit(Block);
    if (auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator());
        Invoke && !Summary.CaughtInLoops.contains(&Block)) {
      Continuations.emplace_back(Invoke->getNormalDest());
      changeToCall(Invoke);
    }
  }
  EliminateUnreachableBlocks(F);
  // A function then has the same form with and without destructors to run.
  for (Value *Block : Continuations)
    if (Block)
      MergeBlockIntoPredecessor(cast<BasicBlock>(Block));
  shapeLoops(F);
}

} // namespace offload
