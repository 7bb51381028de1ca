//===- Locals.h - What a function does with its variables -------*- C++ -*-===//

#ifndef OFFLOAD_LIB_PORT_CLANG_LOCALS_H
#define OFFLOAD_LIB_PORT_CLANG_LOCALS_H

#include "clang/AST/Decl.h"
#include "clang/AST/Expr.h"

namespace offload::port {

/// From the outside in.
void forEachPart(const clang::Stmt *S,
                 llvm::function_ref<void(const clang::Stmt *)> Visit);
bool hasPart(const clang::Stmt *S,
             llvm::function_ref<bool(const clang::Stmt *)> Test);

/// The variable that \p E names, or null.
const clang::VarDecl *variableIn(const clang::Expr *E);
/// The place that \p S assigns, increments or decrements, or null.
const clang::Expr *targetOf(const clang::Stmt *S);
unsigned countUses(const clang::Stmt *S, const clang::VarDecl &Var);
unsigned countWrites(const clang::Stmt *S, const clang::VarDecl &Var);
bool isDeclaredIn(const clang::Stmt *S, const clang::VarDecl &Var);

/// Whether \p Var is local to \p Function, and changes only where that names it
/// as a target.
bool isRegister(const clang::FunctionDecl &Function, const clang::VarDecl &Var);
/// Whether \p Value, which has no effects, is the same all through \p Loop.
bool isSteady(const clang::FunctionDecl &Function, const clang::Expr *Value,
              const clang::Stmt *Loop);

} // namespace offload::port

#endif
