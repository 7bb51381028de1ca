//===- Printers.h - What an instrumented module hands the runtime ---------===//
//
// These read the bytes that are in a module after finishModule, so they also
// work on the output of `clang -fpass-plugin=liboffload.so -S -emit-llvm`.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_PASSES_PRINTERS_H
#define OFFLOAD_LIB_PASSES_PRINTERS_H

#include "llvm/ADT/bit.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/TypeName.h"

namespace offload {

/// `print<offload-probes>`: the address program of each access probe.
void printProbes(const llvm::Module &M, llvm::raw_ostream &OS);
/// `print<offload-bytecode>`: each function's bytecode, guards and checks.
void printBytecode(const llvm::Module &M, llvm::raw_ostream &OS);

/// The name of the enumerator \p Value, which is below 64 or a power of two.
template <typename Enum, unsigned Candidate = 0>
llvm::StringRef enumName(Enum Value) {
  if constexpr (Candidate < 128)
    if (unsigned(Value) != Candidate)
      return enumName < Enum, Candidate<64 ? Candidate + 1 : 128>(Value);
  using Constant = std::integral_constant<Enum, Enum(Candidate)>;
  return llvm::getTypeName<Constant>().rsplit("::").second.drop_back();
}

/// Prints ", Name" for each enumerator of \p Flag that is set in \p Flags.
template <typename Flag>
void printFlags(llvm::raw_ostream &OS, unsigned Flags) {
  for (; Flags; Flags &= Flags - 1)
    OS << ", " << enumName(Flag(1U << llvm::countr_zero(Flags)));
}

} // namespace offload

#endif
