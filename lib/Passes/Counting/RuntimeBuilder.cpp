//===- RuntimeBuilder.cpp - The IR that reaches the runtime ---------------===//

#include "RuntimeBuilder.h"
#include "../Arch.h"
#include "offload/Runtime/AddressProgram.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Endian.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace offload {
namespace {

/// Before every constructor that a program can declare.
constexpr int AttachPriority = 2;

/// The order of rt::ModuleDescriptor's fields, each of which is one word.
constexpr unsigned wordOf(size_t Offset) { return Offset / sizeof(void *); }
constexpr unsigned DescriptorWords = wordOf(sizeof(rt::ModuleDescriptor));

/// The root of the front end's alias types. Tags under another root say
/// nothing.
MDNode *aliasRoot(Module &M) {
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      MDNode *Tag = I.getMetadata(LLVMContext::MD_tbaa);
      auto *Type = Tag ? dyn_cast<MDNode>(Tag->getOperand(1)) : nullptr;
      if (!Type || !isa<MDString>(Type->getOperand(0)))
        continue;
      while (Type->getNumOperands() > 1)
        Type = cast<MDNode>(Type->getOperand(1));
      return Type;
    }
  return nullptr;
}

Value *offsetBy(IRBuilderBase &B, Value *Base, int64_t Bytes) {
  return Bytes ? B.CreatePtrAdd(Base, B.getInt64(Bytes)) : Base;
}

void annotate(Instruction *Access, MDNode *Tag) {
  Access->setMetadata(LLVMContext::MD_tbaa, Tag);
  Access->setNoSanitizeMetadata();
}

Value *load(IRBuilderBase &B, Type *T, Value *Base, size_t Offset,
            MDNode *Tag) {
  LoadInst *Load = B.CreateLoad(T, offsetBy(B, Base, Offset));
  annotate(Load, Tag);
  return Load;
}

GlobalVariable *makeZeros(Module &M, size_t Bytes, const Twine &Name) {
  Type *T = ArrayType::get(Type::getInt8Ty(M.getContext()), Bytes);
  return makeGlobal(M, Constant::getNullValue(T), /*IsConstant=*/false, Name);
}

} // namespace

GlobalVariable *makeGlobal(Module &M, Constant *Value, bool IsConstant,
                           const Twine &Name) {
  auto *Global = new GlobalVariable(M, Value->getType(), IsConstant,
                                    GlobalValue::InternalLinkage, Value, Name);
  Global->setAlignment(Align(alignof(rt::Node)));
  Global->setNoSanitizeMetadata();
  return Global;
}

RuntimeBuilder::RuntimeBuilder(Module &M, unsigned NumFrames)
    : M(M), FrameTable(NumFrames) {
  LLVMContext &Context = M.getContext();
  Type *Pointer = PointerType::getUnqual(Context);
  Link = new GlobalVariable(
      M, ArrayType::get(Pointer, wordOf(sizeof(rt::Link))), false,
      GlobalValue::ExternalLinkage, nullptr, OFFLOAD_LINK_SYMBOL);
  Link->setVisibility(GlobalValue::HiddenVisibility);
  Descriptor = makeGlobal(
      M, Constant::getNullValue(ArrayType::get(Pointer, DescriptorWords)),
      false, "__offload_module");
  Frames =
      makeZeros(M, NumFrames * sizeof(rt::FrameDescriptor), "__offload_frames");

  if (MDNode *Root = aliasRoot(M)) {
    MDBuilder Metadata(Context);
    auto MakeTag = [&](StringRef Name) {
      MDNode *Type = Metadata.createTBAAScalarTypeNode(Name, Root);
      return Metadata.createTBAAStructTagNode(Type, Type, 0);
    };
    CountTag = MakeTag("offload count");
    PointerTag = MakeTag("offload pointer");
    LinkTag = MakeTag("offload link");
  }
}

std::pair<Value *, Value *> RuntimeBuilder::cursorAndSite(Builder &B) {
  Value *Offset =
      load(B, B.getInt64Ty(), Link, offsetof(rt::Link, CursorOffset), LinkTag);
  Value *Cursor =
      load(B, B.getPtrTy(), fromThreadPointer(B, Offset), 0, LinkTag);
  Value *Site =
      load(B, B.getPtrTy(), Cursor, offsetof(rt::Cursor, Current), PointerTag);
  auto *Either = cast<Instruction>(
      B.CreateSelect(B.CreateIsNull(Offset),
                     offsetBy(B, Link, offsetof(rt::Link, Idle)), Site));
  // It becomes a branch, which should fall through.
  Either->setMetadata(LLVMContext::MD_prof,
                      MDBuilder(M.getContext()).createUnlikelyBranchWeights());
  return {Cursor, Either};
}

Value *RuntimeBuilder::currentSite(Builder &B) {
  return cursorAndSite(B).second;
}

RuntimeBuilder::FrameValues RuntimeBuilder::enterFrame(Function &F,
                                                       unsigned Index) {
  assert(Index < FrameTable.size() && "no such frame");
  LLVMContext &Context = M.getContext();
  BasicBlock &Entry = F.getEntryBlock();
  BasicBlock *Body = Entry.splitBasicBlock(Entry.getFirstNonPHIOrDbgOrAlloca());
  auto *Search = BasicBlock::Create(Context, "", &F);
  Entry.getTerminator()->eraseFromParent();

  IRBuilder<> B(&Entry);
  Type *Pointer = B.getPtrTy();
  Value *Key = offsetBy(B, Frames, Index * sizeof(rt::FrameDescriptor));
  MDNode *Likely = MDBuilder(Context).createLikelyBranchWeights();
  auto [Cursor, Caller] = cursorAndSite(B);
  Value *Node = load(B, Pointer, Caller, offsetof(rt::Site, Child), PointerTag);
  Value *Cached = load(B, Pointer, Node, offsetof(rt::Node, Key), PointerTag);
  B.CreateCondBr(B.CreateICmpEQ(Cached, Key), Body, Search, Likely);

  B.SetInsertPoint(Search);
  CallInst *Lookup =
      B.CreateCall(M.getOrInsertFunction(OFFLOAD_ENTER_SYMBOL,
                                         StructType::get(Pointer, Pointer),
                                         Pointer, Pointer),
                   {Descriptor, Key});
  Lookup->setCallingConv(CallingConv::PreserveMost);
  Lookup->setDoesNotThrow();
  Value *NewNode = B.CreateExtractValue(Lookup, 0);
  Value *NewCursor = B.CreateExtractValue(Lookup, 1);
  Value *NewCaller =
      load(B, Pointer, NewCursor, offsetof(rt::Cursor, Current), PointerTag);
  B.CreateBr(Body);

  B.SetInsertPoint(Body, Body->begin());
  auto Either = [&](Value *Fast, Value *Slow) {
    PHINode *Phi = B.CreatePHI(Pointer, 2);
    Phi->addIncoming(Fast, &Entry);
    Phi->addIncoming(Slow, Search);
    return Phi;
  };
  return {Either(Cursor, NewCursor), Either(Node, NewNode),
          Either(Caller, NewCaller)};
}

Value *RuntimeBuilder::counter(Builder &B, Value *Node, unsigned Index) {
  return offsetBy(B, Node, -int64_t(sizeof(uint64_t)) * (Index + 1));
}

Value *RuntimeBuilder::site(Builder &B, Value *Node, unsigned Index) {
  return offsetBy(B, Node, sizeof(rt::Node) + Index * sizeof(rt::Site));
}

Value *RuntimeBuilder::work(Builder &B, Value *Site, Count Kind) {
  return offsetBy(B, Site,
                  offsetof(rt::Site, Work) +
                      rt::Site::slotOf(Kind) * sizeof(uint64_t));
}

void RuntimeBuilder::add(Builder &B, Value *Address, Value *Amount) {
  Type *Word = B.getInt64Ty();
  LoadInst *Old = B.CreateLoad(Word, Address);
  StoreInst *New = B.CreateStore(
      B.CreateAdd(Old, B.CreateZExtOrTrunc(Amount, Word)), Address);
  // The same machine code as plain accesses, but the SLP vectorizer leaves them
  // alone: adding two counters as a vector takes twice as long.
  Old->setAtomic(AtomicOrdering::Unordered);
  New->setAtomic(AtomicOrdering::Unordered);
  annotate(Old, CountTag);
  annotate(New, CountTag);
}

void RuntimeBuilder::moveCursor(Builder &B, Value *Cursor, Value *Site,
                                bool ForSampler) {
  static_assert(offsetof(rt::Cursor, Current) == 0);
  annotate(B.CreateStore(Site, Cursor, /*isVolatile=*/ForSampler), PointerTag);
}

void RuntimeBuilder::restoreCursor(Builder &B, Value *Site) {
  auto [Cursor, Current] = cursorAndSite(B);
  Value *Idle =
      B.CreateICmpEQ(Current, offsetBy(B, Link, offsetof(rt::Link, Idle)));
  Value *Nowhere = offsetBy(B, Link, offsetof(rt::Link, IdleCursor));
  moveCursor(B, B.CreateSelect(Idle, Nowhere, Cursor), Site,
             /*ForSampler=*/false);
}

void RuntimeBuilder::setCallee(Builder &B, Value *Site, uint32_t Key) {
  Value *Address = offsetBy(B, Site, offsetof(rt::Site, Callee));
  annotate(B.CreateStore(B.getInt32(Key), Address), CountTag);
}

Value *RuntimeBuilder::isReentered(Builder &B, Value *Node) {
  return B.CreateIsNotNull(
      load(B, B.getInt8Ty(), Node, offsetof(rt::Node, Reentered), CountTag));
}

void RuntimeBuilder::notify(Builder &B, rt::ProcessEvent Event) {
  B.CreateCall(M.getOrInsertFunction(OFFLOAD_NOTIFY_SYMBOL, B.getVoidTy(),
                                     B.getInt32Ty()),
               B.getInt32(to_underlying(Event)))
      ->setDoesNotThrow();
}

void RuntimeBuilder::noteFork(Builder &B, unsigned Index) {
  Value *Address = offsetBy(B, Frames,
                            Index * sizeof(rt::FrameDescriptor) +
                                offsetof(rt::FrameDescriptor, Fork));
  annotate(B.CreateStore(currentSite(B), Address), PointerTag);
}

Value *RuntimeBuilder::flagOf(Builder &B, Value *Site) {
  return offsetBy(B, Site, offsetof(rt::Site, Asleep));
}

CallInst *RuntimeBuilder::callRuntime(Builder &B, StringRef Symbol,
                                      ArrayRef<Value *> Arguments) {
  // A probe's inputs follow its three fixed arguments.
  bool IsVarArg = Symbol == OFFLOAD_PROBE_SYMBOL;
  SmallVector<Type *> Types;
  for (Value *Argument : IsVarArg ? Arguments.take_front(3) : Arguments)
    Types.push_back(Argument->getType());
  FunctionCallee Callee = M.getOrInsertFunction(
      Symbol, FunctionType::get(B.getVoidTy(), Types, IsVarArg));
  auto *Declared = cast<Function>(Callee.getCallee());
  Declared->setCallingConv(CallingConv::PreserveMost);
  Declared->setVisibility(GlobalValue::HiddenVisibility);
  Declared->addFnAttr(Attribute::NoCallback);
  Declared->addFnAttr(Attribute::NoSync);
  CallInst *Call = B.CreateCall(Callee, Arguments);
  Call->setCallingConv(CallingConv::PreserveMost);
  // The back end for AArch64 aborts on such a call in tail position.
  if (IsVarArg)
    Call->setTailCallKind(CallInst::TCK_NoTail);
  Call->setDoesNotThrow();
  Call->addFnAttr(Attribute::WillReturn);
  Call->setMemoryEffects(MemoryEffects::inaccessibleOrArgMemOnly());
  Call->setNoSanitizeMetadata();
  for (const auto &[Index, Argument] : enumerate(Arguments)) {
    if (!Argument->getType()->isPointerTy() || Argument == Descriptor)
      continue;
    Call->addParamAttr(Index, Attribute::ReadNone);
    Call->addParamAttr(Index, Attribute::getWithCaptureInfo(
                                  M.getContext(), CaptureInfo::none()));
  }
  return Call;
}

void RuntimeBuilder::probe(Instruction &Before, Value *Flag,
                           uint32_t ProgramOffset, ArrayRef<Value *> Inputs) {
  assert(Inputs.size() <= rt::MaxInputs && "the runtime has no room for them");
  IRBuilder<> B(&Before);
  Value *Awake = B.CreateIsNull(load(B, B.getInt32Ty(), Flag, 0, CountTag));
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      Awake, &Before, /*Unreachable=*/false,
      MDBuilder(M.getContext()).createUnlikelyBranchWeights()));
  SmallVector<Value *> Arguments = {Flag, Descriptor,
                                    B.getInt32(ProgramOffset)};
  for (Value *Input : Inputs)
    Arguments.push_back(Input->getType()->isPointerTy()
                            ? Input
                            : B.CreateZExt(Input, B.getInt64Ty()));
  callRuntime(B, OFFLOAD_PROBE_SYMBOL, Arguments)
      ->removeParamAttr(0, Attribute::ReadNone);
}

void RuntimeBuilder::noteBlock(Builder &B, unsigned Allocation, Value *Start,
                               Value *Bytes) {
  callRuntime(B, OFFLOAD_NOTE_BLOCK_SYMBOL,
              {Descriptor, B.getInt32(Allocation), Start, Bytes});
}

void RuntimeBuilder::forgetBlock(Builder &B, Value *Start) {
  callRuntime(B, OFFLOAD_FORGET_BLOCK_SYMBOL, Start);
}

Constant *RuntimeBuilder::makeSpareNode() {
  rt::FrameShape Largest{0, 0};
  for (const auto &[Shape, Fork] : FrameTable)
    Largest = {std::max(Largest.NumCounters, Shape.NumCounters),
               std::max(Largest.NumSites, Shape.NumSites)};
  size_t Before = Largest.counterBytes();
  size_t Bytes =
      Before + sizeof(rt::Node) + Largest.NumSites * sizeof(rt::Site);
  IRBuilder<> B(M.getContext());
  return cast<Constant>(
      offsetBy(B, makeZeros(M, Bytes, "__offload_spare"), Before));
}

static void setField(GlobalVariable &Descriptor, size_t Offset,
                     Constant *Value) {
  SmallVector<Constant *> Words;
  for (unsigned I = 0; I != DescriptorWords; ++I)
    Words.push_back(Descriptor.getInitializer()->getAggregateElement(I));
  Words[wordOf(Offset)] = Value;
  Descriptor.setInitializer(
      ConstantArray::get(cast<ArrayType>(Descriptor.getValueType()), Words));
}

GlobalVariable *RuntimeBuilder::finish(bool Recurses) {
  LLVMContext &Context = M.getContext();
  Frames->setInitializer(ConstantDataArray::get(
      Context, ArrayRef(reinterpret_cast<const uint8_t *>(FrameTable.data()),
                        FrameTable.size() * sizeof(rt::FrameDescriptor))));
  setField(*Descriptor, offsetof(rt::ModuleDescriptor, Frames), Frames);
  setField(*Descriptor, offsetof(rt::ModuleDescriptor, Spare), makeSpareNode());
  setField(*Descriptor, offsetof(rt::ModuleDescriptor, RuntimePath),
           makeGlobal(M,
                      ConstantDataArray::getString(
                          Context, runtimeFile(M, OFFLOAD_RUNTIME_LIBRARY)),
                      true, "__offload_path"));

  Type *Void = Type::getVoidTy(Context);
  Function *Constructor = Function::createWithDefaultAttr(
      FunctionType::get(Void, false), GlobalValue::InternalLinkage, 0,
      "__offload_start", &M);
  Constructor->setDoesNotThrow();
  Constructor->addFnAttr(Attribute::DisableSanitizerInstrumentation);
  IRBuilder<> B(BasicBlock::Create(Context, "", Constructor));
  B.CreateCall(M.getOrInsertFunction(OFFLOAD_ATTACH_SYMBOL, Void, B.getPtrTy()),
               Descriptor);
  if (Recurses)
    notify(B, rt::ProcessEvent::ExpectRecursion);
  B.CreateRetVoid();
  appendToGlobalCtors(M, Constructor, AttachPriority);
  // The optimizer must not take its present fields for its final ones.
  appendToCompilerUsed(M, Descriptor);
  return Descriptor;
}

void RuntimeBuilder::setGlobals(GlobalVariable &Descriptor,
                                ArrayRef<ListedGlobal> Globals) {
  if (Globals.empty())
    return;
  IRBuilder<> B(Descriptor.getContext());
  auto Word = [&](uint64_t Number) {
    return ConstantExpr::getIntToPtr(B.getInt64(Number), B.getPtrTy());
  };
  SmallVector<Constant *> Words;
  for (const ListedGlobal &Global : Globals)
    Words.append({ConstantExpr::getGetElementPtr(B.getInt8Ty(), Global.Start,
                                                 B.getInt64(Global.Offset)),
                  Word(Global.Bytes), Word(Global.Allocation)});
  Words.resize(Words.size() + wordOf(sizeof(rt::GlobalDescriptor)), Word(0));
  setField(Descriptor, offsetof(rt::ModuleDescriptor, Globals),
           makeGlobal(*Descriptor.getParent(),
                      ConstantArray::get(
                          ArrayType::get(B.getPtrTy(), Words.size()), Words),
                      true, "__offload_globals"));
}

void RuntimeBuilder::setFacts(GlobalVariable &Descriptor, StringRef Bytes) {
  Module &M = *Descriptor.getParent();
  IRBuilder<> B(M.getContext());
  setField(
      Descriptor, offsetof(rt::ModuleDescriptor, Facts),
      makeGlobal(M, ConstantDataArray::getString(M.getContext(), Bytes, false),
                 true, FactsName));
  setField(Descriptor, offsetof(rt::ModuleDescriptor, FactsBytes),
           ConstantExpr::getIntToPtr(B.getInt64(Bytes.size()), B.getPtrTy()));
}

void RuntimeBuilder::setTables(GlobalVariable &Descriptor, StringRef Tables) {
  Module &M = *Descriptor.getParent();
  SmallVector<uint8_t> Packed;
  compression::zlib::compress(arrayRefFromStringRef(Tables), Packed);
  Packed.insert(Packed.begin(), sizeof(uint32_t), 0);
  support::endian::write32le(Packed.data(), Tables.size());
  setField(Descriptor, offsetof(rt::ModuleDescriptor, PackedTables),
           makeGlobal(M, ConstantDataArray::get(M.getContext(), Packed), true,
                      TablesName));
}

std::string RuntimeBuilder::tablesOf(const Module &M) {
  const GlobalVariable *Global = M.getNamedGlobal(TablesName);
  if (!Global)
    return "";
  StringRef Packed =
      cast<ConstantDataArray>(Global->getInitializer())->getAsString();
  SmallVector<uint8_t> Tables;
  if (Error Failure = compression::zlib::decompress(
          arrayRefFromStringRef(Packed.drop_front(sizeof(uint32_t))), Tables,
          support::endian::read32le(Packed.data())))
    reportFatalUsageError(std::move(Failure));
  return toStringRef(Tables).str();
}

} // namespace offload
