//===- DryRuns.h - A module's bytecode and guards ---------------*- C++ -*-===//
//
// Each function is encoded before it gets its counters. Until the optimizer is
// done, a guard is only a call that reads its inputs: that changes no branch,
// lets no pointer escape and takes no global's address.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_PASSES_DRYRUN_DRYRUNS_H
#define OFFLOAD_LIB_PASSES_DRYRUN_DRYRUNS_H

#include "llvm/IR/Module.h"
#include "llvm/IR/ValueHandle.h"
#include <string>
#include <vector>

namespace offload {

struct CheckPlan;
struct Guard;
struct ModuleState;

struct EncodedFunction {
  /// An rt::Code and its packed tables.
  std::string Bytes;
  std::vector<llvm::WeakTrackingVH> Symbols;
  /// A thread-local variable stands for a function that gives its address.
  std::vector<llvm::WeakTrackingVH> Callees;
};

class DryRuns {
public:
  /// With a function's symbol, this names its rt::CodeDescriptor.
  static constexpr char DescriptorPrefix[] = "__offload_record.";

  /// Returns false if \p F has no bytecode, and so must get no guard.
  bool encode(llvm::Function &F, const ModuleState &State,
              const CheckPlan &Plan);

  /// \p Flag is a word that is 0 while the guard \p Index should call.
  static void addGuard(const Guard &Planned, unsigned Index, llvm::Value *Flag);

  /// After all optimization: adds the bytecode, and makes the guards real.
  void finish(ModuleState &State);

private:
  std::vector<std::pair<llvm::WeakVH, EncodedFunction>> Functions;
};

/// GNU as cannot take the distance to a PLT entry. Without those, a dry run
/// stops at such a call as it does at foreign code.
void forgetLinkedCallees(llvm::Module &M);

} // namespace offload

#endif
