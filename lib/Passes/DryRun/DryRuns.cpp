//===- DryRuns.cpp - A module's bytecode and guards -----------------------===//

#include "DryRuns.h"
#include "../Arch.h"
#include "../Counting/RuntimeBuilder.h"
#include "Encoder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace offload {
namespace {

/// (flag, index, inputs...)
constexpr char PendingGuard[] = "__offload_guard";
constexpr unsigned FirstInput = 2;

/// What a function refers to, now that dead branches are gone.
class References {
public:
  explicit References(const Function &F) {
    for (const Instruction &I : instructions(F)) {
      for (const Value *Operand : I.operand_values())
        add(Operand);
      if (std::string Name = implicitCallee(I); !Name.empty())
        Used.insert(F.getParent()->getFunction(Name));
    }
  }

  /// \p Symbol, if a reference to it asks nothing new of the linker.
  GlobalValue *keep(Value *Symbol) const {
    auto *Data = dyn_cast_or_null<GlobalVariable>(Symbol);
    bool Plain = Data && Data->hasInitializer() &&
                 !Data->hasAvailableExternallyLinkage() &&
                 !Data->getInitializer()->needsRelocation();
    return Plain || Used.contains(Symbol)
               ? dyn_cast_or_null<GlobalValue>(Symbol)
               : nullptr;
  }

private:
  void add(const Value *V) {
    if (isa<Constant>(V) && !isa<ConstantData>(V) && Used.insert(V).second &&
        !isa<GlobalValue>(V))
      for (const Value *Part : cast<Constant>(V)->operand_values())
        add(Part);
  }

  SmallPtrSet<const Value *, 32> Used;
};

Constant *distance(Constant *To, Constant *From) {
  Type *Word = Type::getInt64Ty(To->getContext());
  return ConstantExpr::getTrunc(
      ConstantExpr::getSub(ConstantExpr::getPtrToInt(To, Word),
                           ConstantExpr::getPtrToInt(From, Word)),
      Type::getInt32Ty(To->getContext()));
}

Function *makeAddressGetter(GlobalValue &ThreadLocal, const Twine &Section) {
  LLVMContext &Context = ThreadLocal.getContext();
  Function *Getter = Function::createWithDefaultAttr(
      FunctionType::get(ThreadLocal.getType(), false),
      GlobalValue::InternalLinkage, 0, "__offload_address",
      ThreadLocal.getParent());
  Getter->addFnAttr(Attribute::DisableSanitizerInstrumentation);
  Getter->setSection(Section.str());
  IRBuilder<> B(BasicBlock::Create(Context, "", Getter));
  B.CreateRet(B.CreateThreadLocalAddress(&ThreadLocal));
  return Getter;
}

/// An rt::CodeDescriptor, in a section of its own that goes if \p F does.
GlobalVariable *makeDescriptor(Function &F, const EncodedFunction &Code,
                               ModuleState &State, unsigned Number) {
  Module &M = *F.getParent();
  LLVMContext &Context = M.getContext();
  PointerType *Pointer = PointerType::getUnqual(Context);
  Constant *Null = ConstantPointerNull::get(Pointer);
  std::string Suffix = ".offload." + std::to_string(Number);
  Constant *PackedOffset = ConstantExpr::getIntToPtr(
      ConstantInt::get(Type::getInt64Ty(Context), State.addTable(Code.Bytes)),
      Pointer);

  References Live(F);
  SmallVector<Constant *> Words{Null, State.Descriptor, PackedOffset, Null},
      Offsets;
  for (Value *Symbol : Code.Symbols) {
    GlobalValue *Target = Live.keep(Symbol);
    Words.push_back(Target && Target->getType() == Pointer ? Target : Null);
  }
  auto *WordsType = ArrayType::get(Pointer, Words.size());
  auto *OffsetsType =
      ArrayType::get(Type::getInt32Ty(Context), Code.Callees.size());
  GlobalVariable *Descriptor = makeGlobal(
      M, Constant::getNullValue(StructType::get(WordsType, OffsetsType)),
      /*IsConstant=*/false, DryRuns::DescriptorPrefix + F.getName());
  Descriptor->setLinkage(GlobalValue::PrivateLinkage);
  Descriptor->setSection(".data" + Suffix);
  for (Value *Symbol : Code.Callees) {
    GlobalValue *Callee = Live.keep(Symbol);
    if (Callee && Callee->isThreadLocal())
      Callee = makeAddressGetter(*Callee, ".text" + Suffix);
    Offsets.push_back(Callee ? distance(nearbyEntry(*Callee), Descriptor)
                             : ConstantInt::get(Type::getInt32Ty(Context), 0));
  }
  Descriptor->setInitializer(
      ConstantStruct::getAnon({ConstantArray::get(WordsType, Words),
                               ConstantArray::get(OffsetsType, Offsets)}));
  return Descriptor;
}

/// Others may have put data of their own just before a function.
bool hasRoomForPrefix(const Function &F) {
  return !F.hasPrefixData() && !F.hasMetadata(LLVMContext::MD_func_sanitize) &&
         !F.hasMetadata(LLVMContext::MD_kcfi_type) &&
         !F.hasFnAttribute("patchable-function-prefix");
}

void addPrefix(Function &F, GlobalVariable &Descriptor) {
  IRBuilder<> B(F.getContext());
  uint64_t Padding =
      alignTo(sizeof(rt::CodePrefix), F.getAlign().valueOrOne()) -
      sizeof(rt::CodePrefix);
  F.setPrefixData(ConstantStruct::getAnon(
      {Constant::getNullValue(ArrayType::get(B.getInt8Ty(), Padding)),
       B.getInt64(rt::CodePrefix::Expected), distance(&Descriptor, &F),
       B.getInt32(0)},
      /*Packed=*/true));
}

/// Appends the registers of \p V.
void splitIntoWords(IRBuilderBase &B, Value *V,
                    SmallVectorImpl<Value *> &Words) {
  Type *T = V->getType();
  if (auto *Vector = dyn_cast<FixedVectorType>(T)) {
    for (unsigned Index : seq(Vector->getNumElements()))
      splitIntoWords(B, B.CreateExtractElement(V, Index), Words);
  } else if (T->isAggregateType()) {
    for (unsigned Index = 0; ExtractValueInst::getIndexedType(T, Index);
         ++Index)
      splitIntoWords(B, B.CreateExtractValue(V, Index), Words);
  } else if (T->isPointerTy() || T->isDoubleTy()) {
    Words.push_back(V);
  } else {
    Words.push_back(
        B.CreateZExt(B.CreateBitCast(V, B.getIntNTy(T->getScalarSizeInBits())),
                     B.getInt64Ty()));
  }
}

void lowerGuard(CallInst &Pending, GlobalVariable &Descriptor,
                AllocaInst &Buffer) {
  IRBuilder<> B(&Pending);
  Value *Flag = Pending.getArgOperand(0);
  LoadInst *Asleep = B.CreateLoad(B.getInt64Ty(), Flag, /*isVolatile=*/true);
  Asleep->setNoSanitizeMetadata();
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      B.CreateIsNull(Asleep), &Pending, /*Unreachable=*/false,
      MDBuilder(B.getContext()).createUnlikelyBranchWeights()));
  SmallVector<Value *> Words;
  for (Value *Input : drop_begin(Pending.args(), FirstInput))
    splitIntoWords(B, Input, Words);
  for (auto [Index, Word] : enumerate(Words))
    B.CreateStore(Word, B.CreateConstGEP1_64(B.getInt64Ty(), &Buffer, Index))
        ->setNoSanitizeMetadata();
  if (cast<ConstantInt>(Buffer.getArraySize())->getZExtValue() < Words.size())
    Buffer.setOperand(0, B.getInt32(Words.size()));
  Type *Pointer = B.getPtrTy();
  CallInst *Call =
      B.CreateCall(Pending.getModule()->getOrInsertFunction(
                       OFFLOAD_DRY_RUN_SYMBOL, B.getVoidTy(), Pointer,
                       B.getInt32Ty(), Pointer, Pointer),
                   {&Descriptor, Pending.getArgOperand(1), Flag, &Buffer});
  Call->setCallingConv(CallingConv::PreserveMost);
  Call->setDoesNotThrow();
  Pending.eraseFromParent();
}

} // namespace

bool DryRuns::encode(Function &F, const ModuleState &State,
                     const CheckPlan &Plan) {
  std::optional<EncodedFunction> Code = Encoder(F, State, Plan).run();
  if (Code)
    Functions.emplace_back(&F, std::move(*Code));
  return Code.has_value();
}

void DryRuns::addGuard(const Guard &Planned, unsigned Index, Value *Flag) {
  IRBuilder<> B(Planned.At);
  FunctionCallee Callee = Planned.At->getModule()->getOrInsertFunction(
      PendingGuard,
      FunctionType::get(B.getVoidTy(), {B.getPtrTy(), B.getInt32Ty()}, true));
  auto &Declaration = *cast<Function>(Callee.getCallee());
  Declaration.setMemoryEffects(MemoryEffects::readOnly() |
                               MemoryEffects::inaccessibleMemOnly());
  Declaration.setDoesNotThrow();
  Declaration.setWillReturn();
  SmallVector<Value *> Arguments{Flag, B.getInt32(Index)};
  append_range(Arguments, Planned.Inputs);
  CallInst *Call = B.CreateCall(Callee, Arguments);
  for (const Use &Operand : Call->args())
    if (Operand->getType()->isPointerTy())
      Call->addParamAttr(
          Operand.getOperandNo(),
          Attribute::getWithCaptureInfo(B.getContext(), CaptureInfo::none()));
}

void DryRuns::finish(ModuleState &State) {
  Function *Pending = State.Descriptor->getParent()->getFunction(PendingGuard);
  for (auto [Number, Encoded] : enumerate(Functions)) {
    auto *F = cast_or_null<Function>(Encoded.first);
    if (!F || F->isDeclaration())
      continue;
    GlobalVariable *Descriptor =
        makeDescriptor(*F, Encoded.second, State, Number);
    if (hasRoomForPrefix(*F))
      addPrefix(*F, *Descriptor);
    SmallVector<CallInst *> Guards;
    for (Instruction &I : instructions(*F))
      if (auto *Call = dyn_cast<CallInst>(&I);
          Call && Call->getCalledOperand() == Pending)
        Guards.push_back(Call);
    if (Guards.empty())
      continue;
    IRBuilder<> B(&F->getEntryBlock().front());
    AllocaInst *Buffer = B.CreateAlloca(B.getInt64Ty());
    for (CallInst *Guard : Guards)
      lowerGuard(*Guard, *Descriptor, *Buffer);
  }
  assert((!Pending || Pending->use_empty()) && "a guard has left its function");
  if (Pending)
    Pending->eraseFromParent();
}

void forgetLinkedCallees(Module &M) {
  for (GlobalVariable &Descriptor : M.globals()) {
    if (!Descriptor.getName().starts_with(DryRuns::DescriptorPrefix))
      continue;
    Constant *Old = Descriptor.getInitializer();
    Constant *Table = Old->getAggregateElement(1U);
    SmallVector<Constant *> Offsets;
    while (Constant *Offset = Table->getAggregateElement(Offsets.size())) {
      Value *To = Offset;
      while (isa<ConstantExpr>(To))
        To = cast<ConstantExpr>(To)->getOperand(0);
      const auto *Callee = dyn_cast<DSOLocalEquivalent>(To);
      Offsets.push_back(Callee && !Callee->getGlobalValue()->isDSOLocal()
                            ? Constant::getNullValue(Offset->getType())
                            : Offset);
    }
    Descriptor.setInitializer(ConstantStruct::getAnon(
        {Old->getAggregateElement(0U),
         ConstantArray::get(cast<ArrayType>(Table->getType()), Offsets)}));
  }
}

} // namespace offload
