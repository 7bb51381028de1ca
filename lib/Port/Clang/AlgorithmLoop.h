//===- AlgorithmLoop.h - The loop that an algorithm runs --------*- C++ -*-===//

#ifndef OFFLOAD_LIB_PORT_CLANG_ALGORITHMLOOP_H
#define OFFLOAD_LIB_PORT_CLANG_ALGORITHMLOOP_H

#include "clang/AST/ExprCXX.h"

namespace offload::port {

/// Lines of C++, which are not indented.
struct AlgorithmLoop {
  /// The declaration of the result, if the algorithm has one.
  std::string Start;
  /// The statements that have to precede the loop.
  std::vector<std::string> Before;
  std::string Head;
  std::vector<std::string> Body;
  /// The call gives an iterator, and the result is what that leads to.
  bool GivesElement = false;
  bool IsBlock = false; ///< The body needs braces.
};

/// None unless \p Call is of a standard algorithm on arrays or vectors, and the
/// loop does the same. \p Counter and \p Result are names that are free.
std::optional<AlgorithmLoop> loopOfAlgorithm(const clang::ASTContext &Context,
                                             const clang::CallExpr &Call,
                                             llvm::StringRef Counter,
                                             llvm::StringRef Result);

/// As it is written; empty if a macro hides that.
llvm::StringRef textOf(const clang::ASTContext &Context,
                       clang::SourceRange Range);
/// Whether \p E is a variable, or a member of one.
bool isPlainName(const clang::Expr *E);
/// Whether \p E gives the same number however often it is evaluated.
bool isPlainNumber(const clang::Expr *E);
/// The same for a pointer or an iterator.
bool isPlainPointer(const clang::Expr *E);
/// "v" for `v.begin()` and `v.end()`; else empty.
std::string wholeArrayOf(const clang::ASTContext &Context,
                         const clang::Expr *First, const clang::Expr *End);
/// Whether \p Ty is an array, a std::array, or a std::vector of no `bool`s.
bool isContiguous(clang::QualType Ty);

} // namespace offload::port

#endif
