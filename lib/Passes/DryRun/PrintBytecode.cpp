//===- PrintBytecode.cpp - Bytecode as text -------------------------------===//
//
// An operation is written as `Opcode.Bits` and the fields that it uses, in the
// order To, A, B, C. `r3` is a register, `#8` a constant, and `@5` an
// operation.
//
//===----------------------------------------------------------------------===//

#include "../Counting/RuntimeBuilder.h"
#include "../Printers.h"
#include "DryRuns.h"
#include "offload/Runtime/PackedCode.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offload {

using rt::Opcode;

/// A letter for each of To, A, B and C: a register, a number, a point, an
/// operation, a scope or an enumerator; or `-` if the field is not printed. An
/// entry also holds for the opcodes since the entry before.
static StringRef fieldsOf(Opcode Kind) {
  static constexpr std::pair<Opcode, StringLiteral> UpTo[] = {
      {Opcode::Move, "rr--"},          {Opcode::Select, "rrrr"},
      {Opcode::Symbol, "r--n"},        {Opcode::Mul, "rrr-"},
      {Opcode::Index, "rrrn"},         {Opcode::Xor, "rrr-"},
      {Opcode::FCompare, "rrrn"},      {Opcode::SExt, "rr-n"},
      {Opcode::FDiv, "rrr-"},          {Opcode::Extended, "rrre"},
      {Opcode::Load, "rr-p"},          {Opcode::Fill, "rrrp"},
      {Opcode::BeginLifetime, "-rr-"}, {Opcode::Allocate, "rr--"},
      {Opcode::SaveStack, "r---"},     {Opcode::RestoreStack, "-r--"},
      {Opcode::Jump, "---o"},          {Opcode::JumpIf, "-rro"},
      {Opcode::Argument, "-r--"},      {Opcode::Call, "r--p"},
      {Opcode::CallAt, "rr-p"},        {Opcode::Native, "r--p"},
      {Opcode::Library, "re-p"},       {Opcode::Return, "----"},
      {Opcode::Stop, "-e-p"},          {Opcode::Leave, "s---"},
      {Opcode::Settle, "srr-"},        {Opcode::Use, "sr-p"},
      {Opcode::Stamp, "r---"}};
  return find_if(UpTo, [&](auto Entry) { return Kind <= Entry.first; })->second;
}

static void printField(const rt::Code &Body, Opcode Kind, char Letter,
                       int32_t Field, raw_ostream &OS) {
  if (Letter == 'r' && Field < 0) {
    OS << '#' << int64_t(Body.constants()[Body.NumConstants + Field]);
  } else if (Letter == 'p') {
    const rt::SourcePoint &Point = Body.points()[Field];
    OS << "['" << Body.strings() + Point.Name << "' " << Point.Line << ':'
       << Point.Column << (Point.Update ? ", Update" : "");
    printFlags<rt::SourcePoint::Flag>(OS, Point.Flags);
    OS << ']';
  } else if (Letter == 'e') {
    OS << (Kind == Opcode::Extended ? enumName(rt::ExtendedOp(Field))
           : Kind == Opcode::Stop   ? enumName(rt::StopCause(Field))
                                    : enumName(rt::LibraryCall(Field)));
  } else {
    OS << (Letter == 'r'   ? "r"
           : Letter == 'o' ? "@"
           : Letter == 's' ? "scope "
                           : "")
       << Field;
  }
}

static void printCode(const rt::Code &Body, raw_ostream &OS) {
  for (const rt::CodeCheck &Check : ArrayRef(Body.checks(), Body.NumChecks)) {
    const rt::CodeGuard &Guard = Body.guards()[Check.Guard];
    OS << "  check of loop " << Check.Loop << ", scope " << Check.Scope
       << ", from guard " << Check.Guard << " at @" << Guard.Start
       << ", inputs (";
    interleaveComma(ArrayRef(Body.inputs() + Guard.FirstInput, Guard.NumInputs),
                    OS, [&](rt::Register Input) { OS << 'r' << Input; });
    printFlags<rt::CodeCheck::Flag>(OS << ')', Check.Flags);
    OS << '\n';
  }
  for (auto [Index, Op] : enumerate(ArrayRef(Body.ops(), Body.NumOps))) {
    OS << "  @" << Index << ' ' << enumName(Op.Kind)
       << (Op.Bits ? "." + utostr(Op.Bits) : "");
    const char *Separator = " ";
    const int32_t Fields[] = {Op.To, Op.A, Op.B, Op.C};
    for (auto [Letter, Field] : zip_equal(fieldsOf(Op.Kind), Fields))
      if (Letter != '-')
        printField(Body, Op.Kind, Letter, Field,
                   OS << std::exchange(Separator, ", "));
    OS << '\n';
  }
}

void printBytecode(const Module &M, raw_ostream &OS) {
  std::string Tables = RuntimeBuilder::tablesOf(M);
  for (const GlobalVariable &Global : M.globals())
    if (StringRef Name = Global.getName();
        Name.consume_front(DryRuns::DescriptorPrefix)) {
      OS << "bytecode of " << Name << ":\n";
      Constant *Offset =
          Global.getInitializer()->getAggregateElement(0U)->getAggregateElement(
              offsetof(rt::CodeDescriptor, PackedOffset) / sizeof(void *));
      const auto &Packed = *reinterpret_cast<const rt::Code *>(
          Tables.data() +
          (Offset->isNullValue()
               ? 0
               : cast<ConstantInt>(Offset->getOperand(0))->getZExtValue()));
      std::vector<uint64_t> Words(Packed.UnpackedBytes / sizeof(uint64_t) + 1);
      printCode(rt::unpackCode(Packed, Words.data()), OS);
    }
}

} // namespace offload
