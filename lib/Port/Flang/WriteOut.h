//===- WriteOut.h - Array statements and DO CONCURRENT as DO loops -*- C++ -*-//
//
// Neither Flang 22 nor GCC 12 takes a kernel's directive on these. So those
// that may become kernels are written as DO loops, and Flang reads that text.
// The patch gives the others their own form back.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_PORT_FLANG_WRITEOUT_H
#define OFFLOAD_LIB_PORT_FLANG_WRITEOUT_H

#include "../Clang/PlainLoops.h"
#include "Shapes.h"

namespace offload::port::fortran {

/// The text of \p Source, the main file of \p Home, with those of \p Wanted
/// written out that can be. It has no loops if none can.
WrittenOutFile writeOutLoops(const Unit &Home, const File &Source,
                             const Shapes &ArrayShapes,
                             const WantedLoops &Wanted);

} // namespace offload::port::fortran

#endif
