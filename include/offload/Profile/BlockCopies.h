//===- BlockCopies.h - Calls of memcpy and memset as loops ------*- C++ -*-===//

#ifndef OFFLOAD_PROFILE_BLOCKCOPIES_H
#define OFFLOAD_PROFILE_BLOCKCOPIES_H

#include "offload/Profile/Run.h"

namespace offload {

/// The loop in or below the context of the block copy \p Access that the
/// optimizer made into it; 0 if there is none.
unsigned sourceLoopOf(const Run &Profile, const DataAccess &Access);

/// Gives each other large copy or fill a loop, unless a parallel loop is around
/// it. A port can then do it on the device, and spare its arrays two transfers.
void addCopyLoops(Run &Profile);

} // namespace offload

#endif
