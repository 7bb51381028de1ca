//===- RuntimeBuilder.h - The IR that reaches the runtime -------*- C++ -*-===//
//
// The one place that turns the structs of Runtime/ABI.h into IR.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_PASSES_COUNTING_RUNTIMEBUILDER_H
#define OFFLOAD_LIB_PASSES_COUNTING_RUNTIMEBUILDER_H

#include "offload/Runtime/ABI.h"
#include "llvm/IR/IRBuilder.h"

namespace offload {

class RuntimeBuilder {
public:
  using Builder = llvm::IRBuilderBase;

  /// What a frame holds on to while it runs.
  struct FrameValues {
    llvm::Value *Cursor, *Node;
    /// The site that it was called from, to which it returns the cursor.
    llvm::Value *Caller;
  };

  /// About how many operations a core issues to begin and end a frame, with the
  /// registers that it saves; to move the cursor; to add to a count in memory;
  /// and to test a flag.
  static constexpr uint64_t FrameInstructions = 16, MoveInstructions = 2,
                            AddInstructions = 2, TestInstructions = 2;
  /// Likewise for a function that is no frame to find its site, add three kinds
  /// of work to it and pass a probe.
  static constexpr uint64_t LeafInstructions =
      4 + 3 * AddInstructions + TestInstructions;

  /// The globals that hold the module's packed tables and its facts.
  static constexpr char TablesName[] = "__offload_tables",
                        FactsName[] = "__offload_facts";

  RuntimeBuilder(llvm::Module &M, unsigned NumFrames);

  /// Begins \p F as the frame \p Index. Its fixed-size allocas come first in
  /// it.
  FrameValues enterFrame(llvm::Function &F, unsigned Index);
  void setShape(unsigned Index, rt::FrameShape Shape) {
    FrameTable[Index].Shape = Shape;
  }
  /// Says that the current site is about to fork a team for the frame \p Index.
  void noteFork(Builder &B, unsigned Index);

  llvm::Value *counter(Builder &B, llvm::Value *Node, unsigned Index);
  llvm::Value *site(Builder &B, llvm::Value *Node, unsigned Index);
  llvm::Value *currentSite(Builder &B);
  llvm::Value *work(Builder &B, llvm::Value *Site, Count Kind);

  void add(Builder &B, llvm::Value *Address, llvm::Value *Amount);
  /// \p ForSampler keeps a store that only another thread reads.
  void moveCursor(Builder &B, llvm::Value *Cursor, llvm::Value *Site,
                  bool ForSampler);
  /// Moves the cursor from a function that is no frame.
  void restoreCursor(Builder &B, llvm::Value *Site);
  void setCallee(Builder &B, llvm::Value *Site, uint32_t Key);
  /// Whether \p Node is part of a recursion.
  llvm::Value *isReentered(Builder &B, llvm::Value *Node);
  void notify(Builder &B, rt::ProcessEvent Event);

  llvm::Value *flagOf(Builder &B, llvm::Value *Site);
  /// Hands \p Inputs to the runtime if the word at \p Flag is 0.
  void probe(llvm::Instruction &Before, llvm::Value *Flag,
             uint32_t ProgramOffset, llvm::ArrayRef<llvm::Value *> Inputs);
  void noteBlock(Builder &B, unsigned Allocation, llvm::Value *Start,
                 llvm::Value *Bytes);
  void forgetBlock(Builder &B, llvm::Value *Start);

  /// Adds the constructor that attaches the module. Returns the
  /// ModuleDescriptor, which still lacks its facts and tables.
  llvm::GlobalVariable *finish(bool Recurses);

  static void setFacts(llvm::GlobalVariable &Descriptor, llvm::StringRef Bytes);
  static void setTables(llvm::GlobalVariable &Descriptor,
                        llvm::StringRef Tables);
  /// What setTables was given for \p M.
  static std::string tablesOf(const llvm::Module &M);

  /// As rt::GlobalDescriptor.
  struct ListedGlobal {
    llvm::GlobalVariable *Start;
    uint64_t Bytes, Allocation;
    /// Of a variable in a common block.
    uint64_t Offset = 0;
  };
  static void setGlobals(llvm::GlobalVariable &Descriptor,
                         llvm::ArrayRef<ListedGlobal> Globals);

private:
  /// A call that touches none of the program's memory, and keeps no pointer.
  llvm::CallInst *callRuntime(Builder &B, llvm::StringRef Symbol,
                              llvm::ArrayRef<llvm::Value *> Arguments);
  /// The cursor is of no use if the site has no child: there may be no runtime.
  std::pair<llvm::Value *, llvm::Value *> cursorAndSite(Builder &B);
  llvm::Constant *makeSpareNode();

  llvm::Module &M;
  llvm::GlobalVariable *Link, *Descriptor, *Frames;
  std::vector<rt::FrameDescriptor> FrameTable;
  /// Type-based alias tags: no access of the program aliases one of ours.
  llvm::MDNode *CountTag = nullptr, *PointerTag = nullptr, *LinkTag = nullptr;
};

/// The value that \p Table has for \p Wanted, if any.
template <typename Key, typename Result, size_t Size>
std::optional<Result> lookUp(const std::pair<Key, Result> (&Table)[Size],
                             Key Wanted) {
  for (auto [Candidate, Mapped] : Table)
    if (Candidate == Wanted)
      return Mapped;
  return std::nullopt;
}

/// The formulas' or the bytecode's opcode for \p LLVMOpcode, if that is an
/// integer operator. Both have LLVM's names.
template <typename Op> std::optional<Op> integerOpcodeOf(unsigned LLVMOpcode) {
  using llvm::Instruction;
  static constexpr std::pair<unsigned, Op> Opcodes[] = {
      {Instruction::Add, Op::Add},   {Instruction::Sub, Op::Sub},
      {Instruction::Mul, Op::Mul},   {Instruction::UDiv, Op::UDiv},
      {Instruction::SDiv, Op::SDiv}, {Instruction::URem, Op::URem},
      {Instruction::SRem, Op::SRem}, {Instruction::Shl, Op::Shl},
      {Instruction::LShr, Op::LShr}, {Instruction::AShr, Op::AShr},
      {Instruction::And, Op::And},   {Instruction::Or, Op::Or},
      {Instruction::Xor, Op::Xor}};
  return lookUp(Opcodes, LLVMOpcode);
}

/// An aligned global that no sanitizer pads.
llvm::GlobalVariable *makeGlobal(llvm::Module &M, llvm::Constant *Value,
                                 bool IsConstant, const llvm::Twine &Name);

/// Links Runtime/Bootstrap.cpp into \p M.
void addBootstrap(llvm::Module &M);

} // namespace offload

#endif
