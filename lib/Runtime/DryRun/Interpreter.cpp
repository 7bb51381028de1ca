//===- Interpreter.cpp - Interprets a loop without effect -----------------===//

#include "../Support/Arena.h"
#include "../Support/Inflate.h"
#include "Accesses.h"
#include "Arithmetic.h"
#include "offload/Runtime/PackedCode.h"
#include <functional>
#include <utility>

namespace offload::rt {
namespace {

/// The steps between two checks of the allowance.
constexpr uint64_t QuantumSteps = 1 << 14;
/// Once a dependence is seen, the rest of its entry can only add to the list.
constexpr uint64_t StepsAfterDependence = 8'000'000;
/// A loop of such iterations, as a scatter is, may hide a single collision.
constexpr uint64_t ShortIterationSteps = 256;
/// To begin and end a run, with its system calls.
constexpr uint64_t RunSteps = 1000;

} // namespace

bool unpack(const CodeDescriptor &Function) {
  const Code *Body = acquire(Function.Body);
  if (Body)
    return true;
  const char *Tables = tablesOf(*Function.Module);
  if (!Tables)
    return false;
  const auto &Packed =
      *reinterpret_cast<const Code *>(Tables + Function.PackedOffset);
  void *Room = allocateBytes(Packed.UnpackedBytes);
  // A function's code is known by its address, so the first thread's stays.
  if (Room)
    __atomic_compare_exchange_n(&Function.Body, &Body,
                                &unpackCode(Packed, Room), false,
                                __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  return Room != nullptr;
}

bool Interpreter::stop(StopCause Reason, PointId At) {
  Cause = Reason;
  if (!Loop.guessing())
    StoppedAt = At;
  return false;
}

bool Interpreter::refuel() {
  uint64_t Spent = QuantumSteps - Fuel + Memory.Steps;
  StepsTaken += Spent;
  OperationsDone += QuantumSteps - Fuel;
  Memory.Steps = 0;
  Fuel = QuantumSteps;
  bool InFirstTwo = Loop.iterations() <= 2;
  if (Loop.sawDependence() && !Finishing) {
    Finishing = true;
    Unspent.Steps = std::min(Unspent.Steps, StepsAfterDependence);
    Unspent.StepsToSecond = Unspent.StepsIfShort = 0;
  }
  if (Memory.Untracked && (!InFirstTwo || Finishing))
    return stop(StopCause::Memory);
  // Half way there, it costs less to go on than to start again.
  if (Loop.iterations() == 2 && !Finishing && std::exchange(MayOverdraw, false))
    Unspent.StepsToSecond = std::max(Unspent.StepsToSecond, 2 * StepsTaken);
  bool Short = OperationsDone < ShortIterationSteps * Loop.iterations() &&
               Loop.iterations() < limits().ShortIterations;
  uint64_t &Remaining = Spent < Unspent.Steps ? Unspent.Steps
                        : InFirstTwo          ? Unspent.StepsToSecond
                        : Short               ? Unspent.StepsIfShort
                                              : Unspent.Steps;
  if (Spent >= Remaining)
    return stop(StopCause::Budget);
  Remaining -= Spent;
  return true;
}

bool Interpreter::leaveLoop() {
  if (!Loop.entered())
    return true;
  Loop.leave(SeesAll && !Memory.Untracked);
  return (--Unspent.Entries && !Loop.sawDependence()) || stop(StopCause::None);
}

bool Interpreter::mark(const Op &Marker) {
  if (Top->Caller)
    return true;
  if (Marker.To == LoopScope) {
    if (!leaveLoop())
      return false;
    if (Marker.Kind == Opcode::Enter)
      Loop.enter();
  }
  return Marker.Kind != Opcode::Leave || Marker.To != GuardScope ||
         stop(StopCause::None);
}

bool Interpreter::allocate(uint64_t Bytes, uint64_t &Address) {
  constexpr size_t Alignment = 64;
  size_t Start = (StackBytes + Alignment - 1) / Alignment * Alignment;
  if (Start > sizeof(Stack) || Bytes > sizeof(Stack) - Start)
    return stop(StopCause::Memory);
  Address = reinterpret_cast<uint64_t>(Stack + Start);
  StackBytes = Start + Bytes;
  return true;
}

bool Interpreter::push(const CodeDescriptor &Function, PointId Call) {
  if (!unpack(Function))
    return stop(StopCause::Memory);
  const Code &Body = *Function.Body;
  size_t Words = Body.NumConstants + Body.NumRegisters;
  if (NumActivations == std::size(Activations) ||
      Words > std::size(Values) - NumValues)
    return stop(StopCause::Memory);
  PointId Points = Loop.pointsOf(Body, Call);
  if (!Points)
    return stop(StopCause::Memory);
  uint64_t *Constants = Values + NumValues;
  uint64_t *Registers = Constants + Body.NumConstants;
  std::copy_n(Body.constants(), Body.NumConstants, Constants);
  std::copy_n(Arguments, std::min<unsigned>(NumArguments, Body.NumArguments),
              Registers);
  NumArguments = 0;
  NumValues += Words;
  Activations[NumActivations] = {Top,        &Function,  Registers,
                                 Body.ops(), StackBytes, Points};
  Top = &Activations[NumActivations++];
  return spend(Body.NumConstants / 8);
}

bool Interpreter::call(uint64_t Address, PointId Point) {
  const CodeDescriptor *Callee =
      Address ? findCode(Address, Loop.pointOf(Point).name()) : nullptr;
  return Callee ? push(*Callee, Point) : stop(StopCause::Foreign, Point);
}

bool Interpreter::pop() {
  if (!Top->Caller)
    return leaveLoop() && stop(StopCause::None);
  NumValues = Top->Registers - Top->Function->Body->NumConstants - Values;
  StackBytes = Top->StackBytes;
  Top = Top->Caller;
  --NumActivations;
  const Op &Call = Top->Next[-1];
  std::copy_n(Arguments, Call.Bits, Top->Registers + Call.To);
  NumArguments = 0;
  return true;
}

/// The operations that are not worth a place in the inner loop.
bool Interpreter::execute(const Op &O) {
  uint64_t *R = Top->Registers;
  PointId Point = Top->Points + O.C;
  bool InScope = !Top->Caller && O.To == LoopScope;
  switch (O.Kind) {
  case Opcode::Copy:
    return copy(R[O.To], R[O.A], R[O.B], Point, Point + 1);
  case Opcode::Fill:
    return fill(R[O.To], R[O.A], R[O.B], Point);
  case Opcode::Settle:
    return !InScope || beginLifetime(R[O.A], R[O.B]);
  case Opcode::BeginLifetime:
    return beginLifetime(R[O.A], R[O.B]);
  case Opcode::Allocate:
    return allocate(R[O.A], R[O.To]);
  case Opcode::SaveStack:
    R[O.To] = StackBytes;
    return true;
  case Opcode::RestoreStack:
    StackBytes = std::min<uint64_t>(StackBytes, R[O.A]);
    return true;
  case Opcode::Call:
    return call(Top->Function->callee(O.A), Point);
  case Opcode::CallAt:
    return call(R[O.A], Point);
  case Opcode::Native:
    // The program may have a function of its own by that name.
    if (const CodeDescriptor *Override =
            findCode(Top->Function->callee(O.A), ""))
      return push(*Override, Point);
    return callNative(Top->Function->callee(O.A), O);
  case Opcode::Library:
    return imitate(static_cast<LibraryCall>(O.A), Point, R[O.To]);
  case Opcode::Return:
    return pop();
  case Opcode::Stop:
    return stop(static_cast<StopCause>(O.A), Point);
  case Opcode::Use:
    if (InScope)
      Loop.use(Point, R[O.A]);
    return true;
  default:
    return mark(O);
  }
}

/// Runs the top activation up to an operation that execute() must take.
const Op *Interpreter::interpret() {
  uint64_t *const R = Top->Registers;
  const Op *const First = Top->Function->Body->ops();
  const PointId Points = Top->Points;
  const Op *RunStart = Top->Next;
  for (const Op *O = RunStart;; ++O) {
    const unsigned Bits = O->Bits;
    auto Integer = [&](auto Apply) {
      R[O->To] = truncated(Apply(R[O->A], R[O->B]), Bits);
    };
    auto Real = [&](auto Apply) {
      R[O->To] =
          fromReal(Apply(asReal(R[O->A], Bits), asReal(R[O->B], Bits)), Bits);
    };
    auto Compare = [&](auto As) {
      R[O->To] = (relationOf(As(R[O->A], Bits), As(R[O->B], Bits)) & O->C) != 0;
    };
    switch (O->Kind) {
    case Opcode::Move:
      R[O->To] = R[O->A];
      break;
    case Opcode::Select:
      R[O->To] = R[R[O->C] ? O->A : O->B];
      break;
    case Opcode::Symbol:
      R[O->To] = Top->Function->symbols()[O->C];
      break;
    case Opcode::Add:
      Integer(std::plus<>());
      break;
    case Opcode::Sub:
      Integer(std::minus<>());
      break;
    case Opcode::Mul:
      Integer(std::multiplies<>());
      break;
    case Opcode::Index:
      R[O->To] = R[O->A] + uint64_t(asSigned(R[O->B], Bits)) * int64_t(O->C);
      break;
    case Opcode::UDiv:
    case Opcode::SDiv:
    case Opcode::URem:
    case Opcode::SRem:
      R[O->To] = divide(O->Kind, R[O->A], R[O->B], Bits);
      break;
    case Opcode::Shl:
      Integer([](uint64_t A, uint64_t B) { return A << B % 64; });
      break;
    case Opcode::LShr:
      R[O->To] = R[O->A] >> R[O->B] % 64;
      break;
    case Opcode::AShr:
      Integer(
          [&](uint64_t A, uint64_t B) { return asSigned(A, Bits) >> B % 64; });
      break;
    case Opcode::And:
      R[O->To] = R[O->A] & R[O->B];
      break;
    case Opcode::Or:
      R[O->To] = R[O->A] | R[O->B];
      break;
    case Opcode::Xor:
      R[O->To] = R[O->A] ^ R[O->B];
      break;
    case Opcode::UCompare:
      Compare([](uint64_t Value, unsigned) { return Value; });
      break;
    case Opcode::SCompare:
      Compare(asSigned);
      break;
    case Opcode::FCompare:
      Compare(asReal);
      break;
    case Opcode::SExt:
      R[O->To] = truncated(asSigned(R[O->A], O->C), Bits);
      break;
    case Opcode::FAdd:
      Real(std::plus<>());
      break;
    case Opcode::FSub:
      Real(std::minus<>());
      break;
    case Opcode::FMul:
      Real(std::multiplies<>());
      break;
    case Opcode::FDiv:
      Real(std::divides<>());
      break;
    case Opcode::Extended:
      R[O->To] = compute(static_cast<ExtendedOp>(O->C), R[O->A], R[O->B], Bits);
      break;
    case Opcode::Load:
      if (!load(R[O->A], Bits, R[O->To], Points + O->C))
        return nullptr;
      break;
    case Opcode::Store:
      if (!store(R[O->A], Bits, R[O->B], R[O->To], Points + O->C))
        return nullptr;
      break;
    case Opcode::JumpIf:
      if (R[O->A] != R[O->B])
        break;
      [[fallthrough]];
    case Opcode::Jump:
      Fuel -= O + 1 - RunStart;
      if (Fuel <= 0 && !refuel())
        return nullptr;
      RunStart = First + O->C;
      O = RunStart - 1;
      break;
    case Opcode::Argument:
      Arguments[NumArguments++] = R[O->A];
      break;
    case Opcode::Stamp:
      R[O->To] = Loop.now();
      break;
    case Opcode::Iterate:
      if (O->To == LoopScope && !Top->Caller)
        Loop.iterate();
      break;
    default:
      Fuel -= O + 1 - RunStart;
      Top->Next = O + 1;
      return O;
    }
  }
}

Outcome Interpreter::run(const CodeDescriptor &Function, const CodeCheck &Check,
                         CheckState &State, const uint64_t *Inputs,
                         Allowance Allowed) {
  const Code &Body = *Function.Body;
  const CodeGuard &Guard = Body.guards()[Check.Guard];
  LoopScope = Check.Scope;
  GuardScope = Guard.Scope;
  SeesAll = !(Check.Flags & (CodeCheck::Midway | CodeCheck::Shared));
  Unspent = Allowed;
  Fuel = QuantumSteps;
  StepsTaken = RunSteps + Body.NumPoints;
  OperationsDone = 0;
  Top = nullptr;
  StackBytes = NumActivations = NumValues = NumFreed = RandomState = 0;
  NumArguments = StoppedAt = 0;
  Finishing = false;
  MayOverdraw = Allowed.StepsToSecond != 0;
  HeapEnd = ShadowMemory::HeapStart;
  std::fill_n(Callees, std::size(Callees), Callee{});
  Loop.start(State, LoopScope);

  if (push(Function, 0)) {
    // A variable's time of assignment is no input, and starts as never.
    std::fill_n(Top->Registers, Body.NumRegisters, 0);
    for (uint32_t I = 0; I != Guard.NumInputs; ++I)
      Top->Registers[Body.inputs()[Guard.FirstInput + I]] = Inputs[I];
    Top->Next += Guard.Start;
    while (const Op *Next = interpret())
      if (!execute(*Next))
        break;
  }
  Loop.leave(/*Whole=*/false);
  if (Loop.guessing())
    Cause = StopCause::Guessed;
  if (Cause >= StopCause::Foreign && StoppedAt) {
    format::DiagnosticRecord Record{};
    Record.Finding = format::DiagnosticKind::Stop;
    State.note(Record, Loop.pointOf(StoppedAt), Loop.pointOf(StoppedAt));
  }
  uint64_t Steps = StepsTaken + QuantumSteps - Fuel + Memory.Steps;
  Memory.Steps = 0;
  Memory.clear();
  return {Cause, Steps};
}

} // namespace offload::rt
