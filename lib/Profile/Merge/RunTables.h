//===- RunTables.h - The run's functions, loops and contexts ----*- C++ -*-===//
//
// A source function or loop may occur in many modules, and many times in each.
// These tables give it one index in the run, when it is first seen to have run.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_PROFILE_MERGE_RUNTABLES_H
#define OFFLOAD_LIB_PROFILE_MERGE_RUNTABLES_H

#include "offload/Facts/ModuleFacts.h"
#include "offload/Profile/Run.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include <map>

namespace offload {

/// Ten hexadecimal digits, which are the same in every run.
std::string loopIdOf(llvm::StringRef Key);

class RunTables {
public:
  explicit RunTables(Run &Result);

  unsigned function(const FunctionEntry &Function);
  unsigned loop(const ModuleFacts &Module, unsigned Index);
  /// A library's loop, as a loop of \p Function that is placed at its call.
  unsigned loopAtCall(unsigned Function, const Location &Call,
                      std::optional<unsigned> Parent, const LoopFacts &Facts);
  /// None unless it was seen to have run.
  std::optional<unsigned> findLoop(const LoopEntry *Loop) const;
  unsigned foreign(llvm::StringRef Symbol);
  unsigned context(unsigned Parent, ContextKind Kind, unsigned Index,
                   const Location &CalledAt = {});

  /// A copy of \p Loop with this vector width ran so many iterations.
  void noteCopy(unsigned Loop, std::optional<unsigned> Width,
                uint64_t Iterations);

  /// Gives each loop its id and its vector width.
  void finish();

private:
  unsigned addLoop(const LoopEntry &Loop, unsigned Function,
                   std::optional<unsigned> Parent);
  llvm::StringRef pathOf(unsigned Function) const {
    return Result.Functions[Function].Path;
  }
  void assignIds();
  void disambiguateFiles();

  Run &Result;
  /// The index of each FunctionEntry and LoopEntry.
  llvm::DenseMap<const void *, unsigned> ByEntry;
  /// By path, line and name.
  std::map<std::tuple<llvm::StringRef, unsigned, llvm::StringRef>, unsigned>
      Functions;
  /// By function, line, column and ordinal.
  std::map<std::array<unsigned, 4>, unsigned> Loops;
  std::vector<std::map<std::optional<unsigned>, uint64_t>> IterationsByWidth;
  llvm::StringMap<unsigned> ForeignFunctions;
  /// By parent, kind, index, and the call's line and column.
  llvm::DenseMap<std::tuple<unsigned, unsigned, unsigned, unsigned, unsigned>,
                 unsigned>
      Contexts;
};

} // namespace offload

#endif
