//===- Shapes.h - Allocatable arrays that keep their shapes -----*- C++ -*-===//
//
// `u = v` allocates `u` anew unless it has the shape of `v`. That moves it away
// from its copy on the device, and is nothing that a loop would do. The shapes
// are the same if both arrays are always allocated together, with equal bounds,
// and deallocated together.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_PORT_FLANG_SHAPES_H
#define OFFLOAD_LIB_PORT_FLANG_SHAPES_H

#include "Tree.h"

namespace offload::port::fortran {

class Shapes {
public:
  explicit Shapes(const std::deque<Unit> &Units);

  bool mayReallocate(const Node &Assignment) const;
  /// Equal for two dimensions of whole arrays only if their lower bounds are,
  /// and "1" if that is 1.
  std::string lowerBoundOf(const Node &Array, unsigned Dim) const;

private:
  struct History {
    /// Where it is allocated, with which bounds, and where it is deallocated.
    std::set<std::string> Events;
    /// The dimensions that may start elsewhere than at 1.
    std::set<unsigned> Shifted;
    /// Other statements may allocate it too.
    bool IsOpen = false;
  };

  void addBlock(llvm::ArrayRef<Node> Items);
  void addAllocation(const Node &Statement, const std::string &Run);
  void addCall(const Node &Reference);
  const History *historyOf(const Node &Array) const;

  std::map<std::string, History> Histories;
  unsigned NumRuns = 0;
};

/// Goes through the designators that give \p Value its shape. Returns false if
/// anything but these and elemental operations does, or a call that \p Follow
/// accepts.
bool forEachArrayOperand(
    const Node &Value, llvm::function_ref<void(const Node &)> Visit,
    llvm::function_ref<bool(const Node &)> Follow = nullptr);

} // namespace offload::port::fortran

#endif
