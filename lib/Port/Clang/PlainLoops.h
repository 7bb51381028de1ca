//===- PlainLoops.h - Ranges and algorithms as plain loops ------*- C++ -*-===//
//
// A kernel needs a counter, and a body of the user's own. So a loop over a
// range, a `for` of another form and a call of a standard algorithm are written
// out in the text, which is then read in place of the file. The patch keeps
// those that it needs.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_PORT_CLANG_PLAINLOOPS_H
#define OFFLOAD_LIB_PORT_CLANG_PLAINLOOPS_H

#include "../IR/IR.h"
#include "offload/Facts/LoopFacts.h"
#include "llvm/ADT/StringMap.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace offload::port {

struct WrittenOutFile {
  std::string Text;
  std::vector<PlainLoop> Loops;
};

/// The loops that a plan may take.
struct WantedLoops {
  /// Of loops and of calls, whose files are named without their folders.
  std::set<Location> Positions;
  /// The profile leaves out functions that have no loop, so a call of one of
  /// these in such a function has no position.
  std::set<std::string> Algorithms;
  /// The names of the files that several units include.
  std::set<std::string> SharedFiles;
  /// Fortran: those of the plan for which Flang fills an array of its own.
  std::set<Location> WithTemporary;
};

/// By their paths: the files that have such a loop or call.
llvm::StringMap<WrittenOutFile> writeOutLoops(clang::ASTContext &Context,
                                              const WantedLoops &Wanted);

} // namespace offload::port

#endif
