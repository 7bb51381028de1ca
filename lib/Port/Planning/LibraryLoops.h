//===- LibraryLoops.h - The loops of a library's algorithms -----*- C++ -*-===//

#ifndef OFFLOAD_LIB_PORT_PLANNING_LIBRARYLOOPS_H
#define OFFLOAD_LIB_PORT_PLANNING_LIBRARYLOOPS_H

#include "../Clang/PlainLoops.h"
#include "Price.h"

namespace offload::port {

/// A library has one loop for all calls of an algorithm, and a patch ports each
/// call by itself. So each call after the first gets a copy of the loop.
void separateLibraryCalls(Run &Profile);

/// Has \p Loop read as a plain loop, if it is over a range or of an algorithm.
void addWanted(const Result &Modeled, unsigned Loop, WantedLoops &Wanted);

/// Adds to \p Loops the algorithms that were written out. \p Profile is that of
/// \p Modeled; the copies of a loop that come from one call become one again.
void joinLibraryLoops(const ProgramIR &Program, const Result &Modeled,
                      Run &Profile, LoopIndex &Loops);

/// The loops of a Fortran program with their indices in Run::Loops, also for
/// each level of a statement that was written out. Flang may have made several
/// nests of that one, as for the mask and the assignment of a WHERE.
std::vector<std::pair<const Stmt *, unsigned>>
joinFortranLoops(const ProgramIR &Program, const Run &Profile);

} // namespace offload::port

#endif
