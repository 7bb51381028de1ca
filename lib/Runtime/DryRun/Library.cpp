//===- Library.cpp - The calls that leave a dry run's bytecode ------------===//

#include "../Support/System.h"
#include "Accesses.h"
#include "Arithmetic.h"
#include "offload/Runtime/ABI.h"
#include "offload/Runtime/Arch.h"

/// Weak, as in the bootstrap, since a static program may have none.
[[gnu::weak, gnu::visibility("default")]] void *
findSymbol(void *Library, const char *Name) asm("dlsym");

namespace offload::rt {
namespace {

/// Each block of the dry run's heap has its size before it.
constexpr uint64_t BlockAlignment = 64;

static_assert(CodePrefix::Expected >> 56 ==
              OFFLOAD_RUNTIME_SYMBOL[sizeof(OFFLOAD_RUNTIME_SYMBOL) - 2]);

const CodeDescriptor *descriptorBefore(ShadowMemory &Memory, uint64_t Address) {
  CodePrefix Prefix{};
  Memory.peek(Address - sizeof(Prefix), &Prefix, sizeof(Prefix));
  return Prefix.Magic == CodePrefix::Expected
             ? reinterpret_cast<const CodeDescriptor *>(Address +
                                                        Prefix.RecordOffset)
             : nullptr;
}

/// Whether a PLT entry leads back into its table, as it does until it is bound.
bool isUnbound(uint64_t Stub, uint64_t Target) {
  constexpr uint64_t MaxTableBytes = 1 << 20;
  return std::max(Stub, Target) - std::min(Stub, Target) < MaxTableBytes;
}

} // namespace

const CodeDescriptor *Interpreter::findCode(uint64_t Address,
                                            const char *Symbol) {
  Callee &Cached = Callees[Address / 16 % std::size(Callees)];
  if (Cached.Address == Address)
    return Cached.Function;
  const CodeDescriptor *Descriptor = descriptorBefore(Memory, Address);
  uint64_t Entry = Descriptor ? Address : arch::followJump(Memory, Address);
  if (Entry != Address)
    Descriptor = descriptorBefore(Memory, Entry);
  uint64_t Target = Descriptor ? 0 : arch::followPltEntry(Memory, Entry);
  if (Target)
    Descriptor = descriptorBefore(Memory, Target);
  if (Target && !Descriptor && isUnbound(Entry, Target) && findSymbol &&
      *Symbol)
    Descriptor = descriptorBefore(
        Memory, reinterpret_cast<uint64_t>(findSymbol(nullptr, Symbol)));
  Cached = {Address, Descriptor};
  return Descriptor;
}

// Integers and floating-point numbers travel in separate registers, so one
// type of function fits all. A float is the low half of its register.
bool Interpreter::callNative(uint64_t Address, const Op &Call) {
  constexpr uint64_t CallSteps = 8;
  if (!Address)
    return stop(StopCause::Unsupported);
  uint64_t I[NativeArguments] = {}, *NextInteger = I;
  double F[NativeArguments] = {}, *NextReal = F;
  for (unsigned Index = 0; Index != NumArguments; ++Index)
    if (Call.B >> Index & 1)
      *NextReal++ = asReal(Arguments[Index], 64);
    else
      *NextInteger++ = Arguments[Index];
  NumArguments = 0;
  auto Invoke = [&](auto Results) {
    using Function = decltype(Results)(uint64_t, uint64_t, uint64_t, uint64_t,
                                       double, double, double, double);
    Results = reinterpret_cast<Function *>(Address)(I[0], I[1], I[2], I[3],
                                                    F[0], F[1], F[2], F[3]);
    std::memcpy(Top->Registers + Call.To, &Results,
                Call.Bits * sizeof(uint64_t));
  };
  struct Reals {
    double First, Second;
  };
  struct Integers {
    uint64_t First, Second;
  };
  if (Call.B & FloatResults)
    Invoke(Reals());
  else
    Invoke(Integers());
  return spend(CallSteps);
}

bool Interpreter::allocateBlock(uint64_t Bytes, uint64_t &Address) {
  constexpr uint64_t MaxBytes = uint64_t(1) << 40;
  if (Bytes > MaxBytes)
    return stop(StopCause::Memory);
  for (unsigned Index = NumFreed; Index--;) {
    uint64_t Size = 0;
    Memory.peek(Freed[Index] - sizeof(Size), &Size, sizeof(Size));
    if (Size < Bytes || Size / 2 > Bytes)
      continue;
    Address = Freed[Index];
    Freed[Index] = Freed[--NumFreed];
    return beginLifetime(Address, Bytes);
  }
  Address = HeapEnd + BlockAlignment;
  HeapEnd =
      Address + (Bytes + BlockAlignment - 1) / BlockAlignment * BlockAlignment;
  return accessRange(Address - sizeof(Bytes), sizeof(Bytes),
                     AccessMode::BeginLifetime, 0,
                     [&](uint8_t *Data, size_t Size, size_t) {
                       std::memcpy(Data, &Bytes, Size);
                     });
}

void Interpreter::freeBlock(uint64_t Address) {
  if (Address >= ShadowMemory::HeapStart && Address <= HeapEnd &&
      NumFreed != std::size(Freed))
    Freed[NumFreed++] = Address;
}

bool Interpreter::reallocateBlock(PointId Point, uint64_t &Address) {
  uint64_t Old = Arguments[0], Bytes = Arguments[1], OldBytes = 0;
  // The size of a block of the program's own heap is not known.
  if (Old && (Old < ShadowMemory::HeapStart ||
              !Memory.peek(Old - sizeof(Old), &OldBytes, sizeof(OldBytes))))
    return stop(StopCause::Foreign, Point);
  if (!allocateBlock(Bytes, Address) ||
      !copy(Address, Old, std::min(Bytes, OldBytes), Point, Point))
    return false;
  freeBlock(Old);
  return true;
}

bool Interpreter::compare(bool IsText, PointId Point, uint64_t &Result) {
  uint64_t A = 0, B = 0;
  for (uint64_t Index = 0; Index != Arguments[2]; ++Index) {
    if (!load(Arguments[0] + Index, 1, A, Point) ||
        !load(Arguments[1] + Index, 1, B, Point) || !spend(2))
      return false;
    if (A != B || (IsText && !A))
      break;
  }
  Result = uint32_t(A - B);
  return true;
}

bool Interpreter::isContiguous(PointId Point, uint64_t &Result) {
  // Offsets in the CFI_cdesc_t and CFI_dim_t of Flang's ISO_Fortran_binding.h.
  constexpr uint64_t ElementBytesAt = 8, RankAt = 20, DimensionsAt = 24;
  constexpr uint64_t ExtentAt = 8, StrideAt = 16, DimensionBytes = 24;
  uint64_t Descriptor = Arguments[0], Bytes = 0, Rank = 0;
  if (!load(Descriptor + ElementBytesAt, 8, Bytes, Point) ||
      !load(Descriptor + RankAt, 1, Rank, Point))
    return false;
  bool Dense = true;
  for (uint64_t At = Descriptor + DimensionsAt; Rank--; At += DimensionBytes) {
    uint64_t Extent = 0, Stride = 0;
    if (!load(At + ExtentAt, 8, Extent, Point) ||
        !load(At + StrideAt, 8, Stride, Point))
      return false;
    Dense &= Stride == Bytes || Extent == 1;
    Bytes *= Extent;
  }
  Result = Dense || !Bytes;
  return true;
}

bool Interpreter::imitate(LibraryCall Kind, PointId Point, uint64_t &Result) {
  NumArguments = 0;
  switch (Kind) {
  case LibraryCall::Allocate:
    return allocateBlock(Arguments[0], Result);
  case LibraryCall::AllocateZeroed:
    return allocateBlock(Arguments[0] * Arguments[1], Result) &&
           fill(Result, 0, Arguments[0] * Arguments[1], Point);
  case LibraryCall::Reallocate:
    return reallocateBlock(Point, Result);
  case LibraryCall::Free:
    freeBlock(Arguments[0]);
    return true;
  case LibraryCall::Length:
    for (Result = 0;; ++Result) {
      uint64_t Char;
      if (!load(Arguments[0] + Result, 1, Char, Point) || !spend(1))
        return false;
      if (!Char)
        return true;
    }
  case LibraryCall::CompareBytes:
  case LibraryCall::CompareText:
    return compare(Kind == LibraryCall::CompareText, Point, Result);
  case LibraryCall::IsContiguous:
    return isContiguous(Point, Result);
  case LibraryCall::Output:
  case LibraryCall::Input:
  case LibraryCall::Random:
    break;
  }
  if (Kind != LibraryCall::Output && !Loop.guessing())
    StoppedAt = Point;
  Loop.callLibrary(Kind, Point);
  Result = Arguments[0];
  // A rejection sampler would never accept one number over and over.
  if (Kind == LibraryCall::Random) {
    RandomState = nextRandom(RandomState);
    Result = Result ? RandomState >> 33
                    : fromReal(0x1p-53 * double(RandomState >> 11), 64);
  }
  return true;
}

} // namespace offload::rt
