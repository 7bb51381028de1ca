//===- NullPointers.h - Which pointers may be null --------------*- C++ -*-===//

#ifndef OFFLOAD_LIB_PORT_ANALYSIS_NULLPOINTERS_H
#define OFFLOAD_LIB_PORT_ANALYSIS_NULLPOINTERS_H

#include "Sections.h"

namespace offload::port {

// Each looks at every call path to the statement At.

/// False if \p Base is an array, or surely got the address of one.
bool mayBeNull(PortContext &Ctx, const Symbol &Base, const Stmt &At);
/// Whether the program itself may have given \p Base a null pointer.
bool getsNull(PortContext &Ctx, const Symbol &Base, const Stmt &At);
/// A pointer on the way to \p Sym that the host must not follow before \p Loop,
/// whose summary is \p Summary; or null.
const Symbol *doubtfulPointerTo(PortContext &Ctx, const AccessSummary &Summary,
                                const Symbol &Sym, const Stmt &Loop);
/// Whether \p Sym is the target of a pointer that may be null.
bool mayFault(PortContext &Ctx, const Symbol &Sym, const Stmt &At);

} // namespace offload::port

#endif
