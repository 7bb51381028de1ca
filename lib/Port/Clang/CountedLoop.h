//===- CountedLoop.h - A `for` in the form that OpenMP takes ----*- C++ -*-===//
//
// OpenMP takes one integer counter, with one start, test and step. Other
// variables of the header move before the loop. A second counter, which each
// iteration advances by the same amount, is computed from the loop's own.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_PORT_CLANG_COUNTEDLOOP_H
#define OFFLOAD_LIB_PORT_CLANG_COUNTEDLOOP_H

#include "clang/AST/Decl.h"
#include "clang/AST/Stmt.h"

namespace offload::port {

struct CountedLoop {
  /// The lines before the loop, the first of `Innermost`'s body, and those
  /// after the loop.
  std::vector<std::string> Before, AtIteration, After;
  /// What stands in the parentheses of the `for`.
  std::string Header;
  /// The loop, or one that is perfectly nested in it.
  const clang::ForStmt *Innermost = nullptr;
  /// The variables of the old header that `Before` declares.
  std::vector<std::string> Hoisted;
};

/// None if \p Loop of \p Function has that form already, or cannot get it.
/// \p Counter is a name that is free, and \p FreeName makes one from a stem.
std::optional<CountedLoop>
countedFormOf(const clang::FunctionDecl &Function, const clang::ForStmt &Loop,
              llvm::StringRef Counter,
              llvm::function_ref<std::string(llvm::StringRef)> FreeName);

} // namespace offload::port

#endif
