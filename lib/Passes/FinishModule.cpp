//===- FinishModule.cpp - Put the facts into the object file --------------===//

#include "Counting/Instrumenters.h"
#include "Counting/OpenMP.h"
#include "ModuleState.h"
#include "offload/Analysis/FrontEndFacts.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace offload {

static void recordVectorWidths(ModuleState &State) {
  for (FrameEntry &Frame : State.Facts.Frames)
    for (Scope &Nested : Frame.Scopes)
      if (Nested.Kind == ScopeKind::Loop)
        Nested.VectorWidth = 1;
  // Unswitching leaves several loops for one scope.
  for (const LoopCopy &Copy : State.Copies) {
    std::optional<unsigned> &Width =
        State.Facts.Frames[Copy.Frame].Scopes[Copy.Scope].VectorWidth;
    Width = std::max(Width.value_or(1), Copy.Width);
  }
}

/// Removes the metadata that it reads. A module that was linked from several
/// has no one unit.
static std::optional<TranslationUnit> takeUnit(Module &M) {
  SmallVector<const MDNode *> Units = nodesOf(M, TranslationUnitMetadata);
  if (NamedMDNode *List = M.getNamedMetadata(TranslationUnitMetadata))
    M.eraseNamedMetadata(List);
  if (Units.size() != 1)
    return std::nullopt;
  const MDNode *Fields = Units.front();
  TranslationUnit Unit;
  Unit.Folder = stringAt(*Fields, 0);
  Unit.Source = stringAt(*Fields, 1);
  const auto &Arguments = *cast<MDNode>(Fields->getOperand(2));
  for (unsigned I = 0; I != Arguments.getNumOperands(); ++I)
    Unit.Arguments.emplace_back(stringAt(Arguments, I));
  Unit.TokenHash = numberAt<uint64_t>(*Fields, 3);
  const auto &Files = *cast<MDNode>(Fields->getOperand(4));
  for (unsigned I = 0; I + 1 < Files.getNumOperands(); I += 2)
    Unit.Files.push_back(
        {stringAt(Files, I).str(), numberAt<uint64_t>(Files, I + 1)});
  return Unit;
}

void finishModule(Module &M, ModuleState &State, bool VectorizesLater) {
  if (!State.Facts.Unit)
    State.Facts.Unit = takeUnit(M);
  if (!VectorizesLater)
    recordVectorWidths(State);
  // The host's module has the same loops.
  if (!isDeviceModule(M))
    remarkOnLoops(M, State, VectorizesLater);
  if (State.Descriptor) {
    noteGlobals(M, State);
    State.Bytecode.finish(State);
    RuntimeBuilder::setTables(*State.Descriptor, State.Tables);
    RuntimeBuilder::setFacts(*State.Descriptor, serialize(State.Facts));
    // Until here the optimizer knew its functions by their attributes alone.
    addBootstrap(M);
  }
  if (M.getNamedMetadata(BorrowedLinesMetadata))
    StripDebugInfo(M);
}

} // namespace offload
