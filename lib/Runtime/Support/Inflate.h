//===- Inflate.h - Reads zlib's format --------------------------*- C++ -*-===//
//
// The plugin compresses a module's tables with LLVM's zlib. The runtime cannot
// call a library to read them, and libc has no such reader. A shared zlib would
// enter the global scope of the user's process, where it takes the calls of a
// library with its own copy; and our calls would go to the program's copy,
// which may be instrumented. An archive would clash with that copy in a static
// link. So this file reads RFC 1950 and RFC 1951, with no heap and no lock.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_RUNTIME_SUPPORT_INFLATE_H
#define OFFLOAD_LIB_RUNTIME_SUPPORT_INFLATE_H

#include "offload/Runtime/ABI.h"

namespace offload::rt {

/// \p Stream is the plugin's own, and is not checked. Returns false if memory
/// ran out.
bool inflate(const uint8_t *Stream, uint8_t *Into);

/// Unpacks them at the first call. Safe on any thread, and in a signal handler.
/// Null if memory ran out.
const char *tablesOf(ModuleDescriptor &Module);

} // namespace offload::rt

#endif
