//===- ModuleState.h - What the plugin's passes hand on ---------*- C++ -*-===//
//
// The plugin runs three times in one pipeline:
//
//   markLoops      before any optimization: analyzes and marks the source loops
//   insertCounters after inlining, before the vectorizer: markers to counters
//   finishModule   at the end: remarks, and the facts into the object file
//
// Passes.def has their names for `opt`.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_PASSES_MODULESTATE_H
#define OFFLOAD_LIB_PASSES_MODULESTATE_H

#include "DryRun/DryRuns.h"
#include "offload/Analysis/Names/DataNames.h"
#include "offload/Analysis/Names/ScalarNames.h"
#include "offload/Facts/ModuleFacts.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/PassManager.h"

namespace offload {

/// What a remark needs, beyond a loop's facts.
struct LoopNotes {
  const llvm::DILocation *Start = nullptr;
  /// The symbol of its function, which may be gone by the end.
  std::string Symbol;
  /// It is entered through a computed goto, and has no markers.
  bool Uncounted = false;
};

/// A loop of the optimized IR that stands for a source loop.
struct LoopCopy {
  unsigned Frame = 0, Scope = 0;
  bool Innermost = false;
  /// By the vectorizer; 1 if it refused.
  unsigned Width = 1;
  std::string Refusal;
};

struct ModuleState {
  ModuleFacts Facts;
  /// One for each of `Facts.Loops`.
  std::vector<LoopNotes> Notes;
  DataNames Names;
  ScalarNames Scalars;
  DryRuns Bytecode;
  /// As in rt::ModuleDescriptor.
  std::string Tables;
  /// Returns the offset of \p Bytes, which is aligned for any of the tables.
  uint32_t addTable(llvm::StringRef Bytes) {
    Tables.resize(llvm::alignTo(Tables.size(), alignof(uint64_t)));
    Tables += Bytes;
    return Tables.size() - Bytes.size();
  }
  /// A function's index, by its position: a clone of it has a new subprogram.
  using FunctionKey =
      std::tuple<const llvm::MDNode *, unsigned, llvm::StringRef>;
  llvm::DenseMap<FunctionKey, unsigned> FunctionIndices;
  static FunctionKey keyOf(const llvm::DISubprogram &Function);

  /// Such a loop names its entry here in its metadata.
  std::vector<LoopCopy> Copies;
  /// Its facts are filled in by finishModule.
  llvm::GlobalVariable *Descriptor = nullptr;
};

/// False for a function whose code must stay as it is.
bool mayInstrument(const llvm::Function &F);

/// Returns false, and changes nothing, if \p M is not to be profiled.
bool markLoops(llvm::Module &M, ModuleState &State);
void insertCounters(llvm::Module &M, llvm::FunctionAnalysisManager &Analyses,
                    ModuleState &State);
/// \p VectorizesLater says that the vectorizer runs at link time.
void finishModule(llvm::Module &M, ModuleState &State, bool VectorizesLater);

/// One remark for each source loop outside the system's headers.
void remarkOnLoops(llvm::Module &M, const ModuleState &State,
                   bool VectorizesLater);

/// These two say what the profile will lack.
void remarkOnFunction(const llvm::Function &F, llvm::StringRef Message);
void remarkOnModule(const llvm::Module &M, llvm::StringRef Message);

} // namespace offload

#endif
