//===- CopyLoop.h - The loop that a block copy runs -------------*- C++ -*-===//

#ifndef OFFLOAD_LIB_PORT_CLANG_COPYLOOP_H
#define OFFLOAD_LIB_PORT_CLANG_COPYLOOP_H

#include "AlgorithmLoop.h"

namespace offload::port {

/// None unless \p Call is a `memcpy` of whole elements of one type, a `memset`
/// of numbers to zero, or a vector's `=` or `assign`. The iterations of such a
/// loop are independent. \p Counter is a name that is free.
std::optional<AlgorithmLoop> loopOfCopy(const clang::ASTContext &Context,
                                        const clang::CallExpr &Call,
                                        llvm::StringRef Counter);

} // namespace offload::port

#endif
