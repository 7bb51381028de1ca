//===- Bytecode.h - Functions in a form that a dry run can read -*- C++ -*-===//
//
// To see whether a loop's iterations depend on each other, the runtime
// interprets it just before it really runs, and throws the results away. A
// second compiled copy of each loop and callee would double the compile time;
// this form costs next to nothing to write.
//
// A register holds 64 bits: an integer with its unused bits clear, or the bits
// of a float or a double. A vector or a structure takes one for each element.
// Constants are in the registers below 0, and arguments in those from 0. The
// pass `print<offload-bytecode>` prints a function's tables.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_BYTECODE_H
#define OFFLOAD_RUNTIME_BYTECODE_H

#include <cstdint>

namespace offload::rt {

struct ModuleDescriptor;
struct CheckState;

using Register = int16_t;

/// Unless a comment says otherwise, `To = A op B` in `Bits` bits. A *point* is
/// an index into the function's Code::points().
enum class Opcode : uint8_t {
  Move,
  Select, ///< To = C ? A : B, where C is a register.
  Symbol, ///< To = the descriptor's symbol C.
  Add,
  Sub,
  Mul,
  Index, ///< To = A + B * C, where B is signed and has `Bits` bits.
  UDiv,
  SDiv,
  URem,
  SRem,
  Shl,
  LShr,
  AShr,
  And,
  Or,
  Xor,
  UCompare, ///< To = whether C has the Relation of A to B.
  SCompare,
  FCompare,
  SExt, ///< From C bits.
  FAdd,
  FSub,
  FMul,
  FDiv,
  Extended, ///< C is a ExtendedOp.

  Load,  ///< To = `Bits` bytes at A, at the point C.
  Store, ///< Of B at A. For an update, To is the address that it loaded.
  Copy,  ///< B bytes from A to To; the point C reads, and C + 1 writes.
  Fill,  ///< B bytes at To with A.
  BeginLifetime, ///< A variable begins in the B bytes at A.
  Allocate,      ///< To = A bytes of the activation.
  SaveStack,     ///< To = where the activation ends.
  RestoreStack,  ///< Ends the activation at A.

  Jump,     ///< To C.
  JumpIf,   ///< To C if A is B.
  Argument, ///< Appends A to the values of the next call or return.
  Call,    ///< The descriptor's callee A at the point C; `Bits` results from To
           ///< on.
  CallAt,  ///< Likewise, the function at the address A.
  Native,  ///< Really calls the descriptor's callee A; B is a NativeShape.
  Library, ///< Imitates the LibraryCall A at the point C; one result in To.
  Return,
  Stop, ///< For the StopCause A, at the point C.

  // These act only in the check of the loop whose scope is To.
  Enter,
  Iterate,
  Leave,
  Settle, ///< The variable in the B bytes at A needs no check.
  Use,    ///< The point C reads what C + 1 assigned at the time in A.

  Stamp, ///< To = the time, in iterations.
};

struct Op {
  Opcode Kind;
  uint8_t Bits;
  Register To, A, B;
  int32_t C;
};
static_assert(sizeof(Op) == 12);

/// The bits of LLVM's floating-point predicates.
enum Relation : uint8_t { Equal = 1, Greater = 2, Less = 4, Unordered = 8 };

/// `Bits` is the width of A. A conversion's other width is in the register B.
enum class ExtendedOp : uint8_t {
  SignedToFloat,
  UnsignedToFloat,
  FloatToSigned,
  FloatToUnsigned,
  FloatToFloat,
  Sqrt,
  Floor,
  Ceil,
  Trunc,
  Round,
  RoundEven,
  FMin,
  FMax,
  PowI,
  IsClass,
  CountOnes,
  LeadingZeros,
  TrailingZeros,
  ByteSwap,
  UAddOverflows,
  SAddOverflows,
  SSubOverflows,
  UMulOverflows,
  SMulOverflows,
};

/// Bit N is set if argument N is a floating-point number, and this if the
/// results are.
enum NativeShape : Register { NativeArguments = 4, FloatResults = 1 << 8 };

enum class LibraryCall : uint8_t {
  Allocate,       ///< (bytes)
  AllocateZeroed, ///< (count, bytes)
  Reallocate,     ///< (block, bytes)
  Free,           ///< (block)
  Length,         ///< As strlen.
  CompareBytes,   ///< As memcmp.
  CompareText,    ///< As strncmp.
  IsContiguous,   ///< (Fortran descriptor)
  // These have hidden state.
  Output, ///< (result)
  Input,  ///< (result)
  Random, ///< (whether it returns an integer, and not a double below 1)
};

/// Why a dry run ended before its loop did. The profile has these numbers.
enum class StopCause : uint8_t {
  None,
  Budget,
  Memory,
  /// By an exception, a longjmp or the program's end; or at a call that is only
  /// made once.
  LeftLoop,
  // What follows is code that no dry run can pass.
  Foreign,
  Unsupported,
  Fault,
  /// What the loop does depends on what a library returns.
  Guessed,
};

/// One access, call or use of a variable.
struct SourcePoint {
  enum Flag : uint16_t {
    /// It stores a variable or a member by name, and no element of an array.
    Named = 1,
    /// It stores `Constant`, always in one place.
    StoresConstant = 2,
    /// The stored value is also used: the optimizer may have dropped a load.
    Forwarded = 8,
    /// It stores a local that cannot matter after the loop.
    Temporary = 16,
    /// It is a Use that only asks whether the variable's last value matters.
    LastValue = 32,
    /// It loads for the next iteration of the loop `Scope`.
    Ahead = 64,
    /// `Update` holds only for the loop `Scope`.
    UpdatesInScope = 128,
  };
  /// Into Code::strings().
  uint32_t Name, File;
  uint32_t Line;
  uint16_t Column;
  uint16_t Flags;
  Register Scope;
  /// 1 plus the ReductionOp, if all that it does is to accumulate; or 0.
  uint8_t Update;
  int8_t Constant;
};
static_assert(sizeof(SourcePoint) == 20);

/// A place at which a dry run can start.
struct CodeGuard {
  uint32_t Start;
  /// Into Code::inputs(): the registers that the guard's values go to.
  uint32_t FirstInput, NumInputs;
  /// The run ends as control leaves this loop.
  uint32_t Scope;
};
static_assert(sizeof(CodeGuard) == 16);

/// One copy of a loop to check, from one guard: its own, or that of a loop
/// around it.
struct CodeCheck {
  enum Flag : uint32_t {
    /// It starts after the first iteration may have run.
    Midway = 1,
    /// The thread runs only a share of the iterations.
    Shared = 2,
    /// The only doubt is that pointers may overlap.
    OnlyOverlap = 4,
    /// It starts before a team shares out the iterations, and runs them all.
    Gate = 8,
    /// The loop is marked, or can be no grid: its verdict moves no speedup.
    OnlyAtHighLevel = 16,
    /// Its subscripts come from data, and so may collide only far apart.
    Indirect = 32,
  };
  uint32_t Guard, Scope;
  /// In the module's facts.
  uint32_t Loop;
  uint32_t Flags;
};
static_assert(sizeof(CodeCheck) == 16);

/// Followed by its tables, in the order of their sizes here.
struct alignas(uint64_t) Code {
  uint32_t NumConstants, NumOps, NumPoints, NumGuards, NumChecks, NumInputs;
  uint32_t NumRegisters, NumArguments, NumSymbols;
  /// If the tables are packed (PackedCode.h): their size with this header's
  /// once they are not. Else 0.
  uint32_t UnpackedBytes;

  /// From the lowest register up.
  const uint64_t *constants() const { return after<uint64_t>(this, 1); }
  const Op *ops() const { return after<Op>(constants(), NumConstants); }
  const SourcePoint *points() const {
    return after<SourcePoint>(ops(), NumOps);
  }
  const CodeGuard *guards() const {
    return after<CodeGuard>(points(), NumPoints);
  }
  const CodeCheck *checks() const {
    return after<CodeCheck>(guards(), NumGuards);
  }
  const Register *inputs() const {
    return after<Register>(checks(), NumChecks);
  }
  const char *strings() const { return after<char>(inputs(), NumInputs); }

private:
  template <typename T, typename Before>
  static const T *after(const Before *Table, uint32_t Size) {
    return reinterpret_cast<const T *>(Table + Size);
  }
};
static_assert(sizeof(Code) == 40);

/// What the linker fills in for one function. Only that function refers to it,
/// and it refers to no more than the function does, so it cannot break a link.
/// Followed by the symbols' addresses, and then the callees' offsets from here:
/// those go through the PLT, and so bind no symbol early. An entry is 0 if the
/// optimizer has since removed its use.
struct CodeDescriptor {
  /// Null until the runtime has unpacked it.
  mutable const Code *Body;
  ModuleDescriptor *Module;
  /// Of its packed form, in the module's tables.
  uint64_t PackedOffset;
  /// The runtime's: one for each check.
  CheckState *States;

  const uint64_t *symbols() const {
    return reinterpret_cast<const uint64_t *>(this + 1);
  }
  uint64_t callee(uint32_t Index) const {
    int32_t Offset =
        reinterpret_cast<const int32_t *>(symbols() + Body->NumSymbols)[Index];
    return Offset ? reinterpret_cast<uint64_t>(this) + Offset : 0;
  }
};
static_assert(sizeof(CodeDescriptor) == 32);

/// Lies just before a function's first instruction, and leads from any call of
/// it to its code.
struct CodePrefix {
  /// Its high byte is the ABI's digit: no dry run enters an earlier object.
  static constexpr uint64_t Expected = 0x3379726466666FCC;
  uint64_t Magic;
  /// From the function.
  int32_t RecordOffset;
  int32_t Unused;
};
static_assert(sizeof(CodePrefix) == 16);

} // namespace offload::rt

#endif
