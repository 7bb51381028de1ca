//===- PrintProbes.cpp - Address programs as text -------------------------===//
//
// A formula is written as a nested expression, unless several others use it:
// then it gets a line of its own. `i2` is the counter of the loop of depth 2.
//
//===----------------------------------------------------------------------===//

#include "../Counting/RuntimeBuilder.h"
#include "../Printers.h"
#include "offload/Facts/ModuleFacts.h"
#include "offload/Runtime/AddressProgram.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace offload {

using rt::Formula;

/// \p Texts has the formulas before \p Node.
static std::string textOf(const Formula &Node, unsigned Depth,
                          const CallInst &Probe, ArrayRef<std::string> Texts) {
  std::string Text;
  raw_string_ostream OS(Text);
  if (Node.Kind == Formula::Op::Constant) {
    OS << Node.constant();
  } else if (Node.Kind == Formula::Op::Counter) {
    OS << 'i' << Depth;
  } else if (Node.Kind == Formula::Op::Input) {
    const Value *Input = Probe.getArgOperand(
        Probe.getFunctionType()->getNumParams() + Node.Operands[0]);
    if (const auto *Widened = dyn_cast<ZExtInst>(Input);
        Widened && Node.Bits < 64)
      Input = Widened->getOperand(0);
    Input->printAsOperand(OS, /*PrintType=*/false);
  } else {
    OS << enumName(Node.Kind)
       << (Node.Bits == 64 ? "" : "." + utostr(Node.Bits)) << '(';
    interleaveComma(ArrayRef(Node.Operands, Node.numOperands()), OS,
                    [&](unsigned Operand) { OS << Texts[Operand]; });
    OS << ')';
  }
  return Text;
}

static void printProgram(const rt::AddressProgram &Program,
                         const ProbeEntry &Entry, const CallInst &Probe,
                         raw_ostream &OS) {
  std::vector<unsigned> NumUses(Program.NumFormulas);
  for (const Formula &Node : ArrayRef(Program.formulas(), Program.NumFormulas))
    for (unsigned Operand : ArrayRef(Node.Operands, Node.numOperands()))
      ++NumUses[Operand];

  std::vector<std::string> Texts;
  for (auto [LoopIndex, L] :
       enumerate(ArrayRef(Program.loops(), Program.NumLoops))) {
    if (LoopIndex) {
      OS.indent(2 * L.Depth)
          << "loop i" << unsigned(L.Depth) << " < "
          << (L.Trips == Formula::None ? "?" : Texts[L.Trips]);
      printFlags<rt::ProgramLoop::Flag>(OS, L.Flags);
      OS << '\n';
    }
    indent Inside(2 * L.Depth + 2);
    for (unsigned Index : seq(L.FirstFormula, L.EndFormula)) {
      const Formula &Node = Program.formulas()[Index];
      Texts.push_back(textOf(Node, L.Depth, Probe, Texts));
      if (NumUses[Index] > 1 && Node.numOperands())
        OS << Inside << 'f' << Index << " = "
           << std::exchange(Texts.back(), "f" + utostr(Index)) << '\n';
    }
    for (unsigned Index : seq(L.FirstAccess, L.EndAccess)) {
      const rt::ProgramAccess &Access = Program.accesses()[Index];
      if (Access.Loop != LoopIndex)
        continue;
      OS << Inside << "access '" << Entry.Accesses[Index].Array << "' at "
         << Texts[Access.Address] << ", bytes " << Texts[Access.Length]
         << ", root " << Texts[Access.Root] << ", family " << Access.Family;
      if (Access.Condition != Formula::None)
        OS << ", if " << Texts[Access.Condition];
      printFlags<rt::ProgramAccess::Flag>(OS, Access.Flags);
      OS << '\n';
    }
  }
}

void printProbes(const Module &M, raw_ostream &OS) {
  const Function *Callee = M.getFunction(OFFLOAD_PROBE_SYMBOL);
  if (!Callee)
    return;
  const Constant *Stored =
      M.getNamedGlobal(RuntimeBuilder::FactsName)->getInitializer();
  Expected<ModuleFacts> Facts =
      deserialize(cast<ConstantDataArray>(Stored)->getAsString());
  if (!Facts)
    return M.getContext().emitError(toString(Facts.takeError()));
  std::string Programs = RuntimeBuilder::tablesOf(M);
  for (const Function &F : M)
    for (const Instruction &I : instructions(F)) {
      const auto *Probe = dyn_cast<CallInst>(&I);
      if (!Probe || Probe->getCalledOperand() != Callee)
        continue;
      const auto &Program = *reinterpret_cast<const rt::AddressProgram *>(
          Programs.data() +
          cast<ConstantInt>(Probe->getArgOperand(2))->getZExtValue());
      OS << "probe " << Program.Index << " in " << F.getName() << ":\n";
      printProgram(Program, Facts->Probes[Program.Index], *Probe, OS);
    }
}

} // namespace offload
