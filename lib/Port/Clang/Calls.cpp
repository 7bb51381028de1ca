//===- Calls.cpp - Calls, and what libraries do with memory ---------------===//

#include "Lowering.h"
#include "offload/Facts/LibraryFunctions.h"
#include <sys/mman.h>

using namespace llvm;
using clang::QualType;

namespace offload::port {

Expr *Lowering::lowerVectorCall(const clang::CallExpr *Call, StringRef Name,
                                Expr *Self, Arguments Rest) {
  QualType Ty = Call->getType();
  auto Data = [&] { return make(Expr::VectorData, Context.VoidPtrTy, Self); };
  auto Size = [&] {
    return make(Expr::VectorSize, Context.getSizeType(), Self);
  };
  if (Name == "operator[]" || Name == "at") {
    Expr *Start = Data();
    // A pointer can take the vector's place before a bracket only.
    if (Name != "at" && isa<clang::CXXOperatorCallExpr>(Call))
      Start->Text = spanOf(Call->getArg(0)->getSourceRange());
    return make(Expr::Index, Ty, {Start, lowerExpr(Rest[0])});
  }
  if (Name == "front" || Name == "back")
    return make(Expr::Index, Ty,
                {Data(), Name == "front"
                             ? literal(0)
                             : make(Expr::Binary, Context.LongTy,
                                    {Size(), literal(1)}, Op::Sub)});
  if (Name == "data" || Name == "begin" || Name == "cbegin")
    return Data();
  if (Name == "end" || Name == "cend")
    return make(Expr::Binary, Ty, {Data(), Size()}, Op::Add);
  if (Name == "size")
    return Size();
  if (Name == "empty")
    return make(Expr::Not, Ty, Size());
  if (Rest.size() != 1 || typeOf(Rest[0]->getType())->Kind != Type::Vector)
    return nullptr;
  if (Name == "swap" && libraryClassOf(Rest[0]->getType()) == "vector")
    return make(Expr::Swap, Ty, {Self, placeOf(lowerExpr(Rest[0]))});
  if (Name != "operator=")
    return nullptr;
  Expr *Copy = make(Expr::Assign, Ty, {Self, load(lowerExpr(Rest[0]))});
  Copy->Moves = Rest[0]->isXValue();
  return Copy;
}

/// An iterator of a vector is a pointer.
Expr *Lowering::lowerIteratorCall(const clang::CallExpr *Call, Arguments Args) {
  const auto *Operator = cast<clang::CXXOperatorCallExpr>(Call);
  StringRef Sign = clang::getOperatorSpelling(Operator->getOperator());
  QualType Ty = Call->getType();
  Expr *Self = lowerExpr(Args[0]);
  if (Sign == "++" || Sign == "--")
    return make(Expr::Assign, Ty, {placeOf(Self), literal(1)}, opOf(Sign));
  if (Args.size() == 1)
    return Sign == "*" ? deref(load(Self), Ty) : load(Self);
  Expr *Other = load(lowerExpr(Args[1]));
  if (Sign == "[]")
    return make(Expr::Index, Ty, {load(Self), Other});
  return Operator->isAssignmentOp()
             ? make(Expr::Assign, Ty, {placeOf(Self), Other}, opOf(Sign))
             : make(Expr::Binary, Ty, {load(Self), Other}, opOf(Sign));
}

/// Whether the call gives new, readable memory that only this process changes.
static bool isPrivateMapping(const clang::ASTContext &Context, StringRef Name,
                             ArrayRef<const clang::Expr *> Args) {
  clang::Expr::EvalResult Protection, Flags;
  return (Name == "mmap" || Name == "mmap64") && Args.size() == 6 &&
         none_of(Args,
                 [&](auto *Arg) { return Arg->HasSideEffects(Context); }) &&
         Args[2]->EvaluateAsInt(Protection, Context) &&
         Args[3]->EvaluateAsInt(Flags, Context) &&
         (Protection.Val.getInt().getExtValue() & PROT_READ) &&
         (Flags.Val.getInt().getExtValue() & (MAP_TYPE | MAP_FIXED)) ==
             MAP_PRIVATE;
}

Expr *Lowering::lowerKnownCall(const clang::CallExpr *Call, StringRef Name,
                               Arguments Args) {
  QualType Ty = Call->getType();
  if (Args.empty())
    return nullptr;
  if (bool Maps = isPrivateMapping(Context, Name, Args);
      Maps || Name == "alloca") {
    Expr *Block =
        make(Expr::Allocate, Context.VoidPtrTy, lowerExpr(Args[Maps]));
    Block->Name = Maps ? "mmap" : "alloca";
    return Block;
  }
  if (LibraryFunction Library = lookupLibraryFunction(Name);
      Library.managesHeap() && Library.Size && !Library.resizes() &&
      *std::max({Library.Size, Library.Count, Library.Result}) < Args.size()) {
    Expr *Bytes = lowerExpr(Args[*Library.Size]);
    if (Library.Count)
      Bytes = make(Expr::Binary, Context.LongTy,
                   {Bytes, lowerExpr(Args[*Library.Count])}, Op::Mul);
    if (Library.UnitBytes != 1)
      Bytes = make(Expr::Binary, Context.LongTy,
                   {Bytes, literal(Library.UnitBytes)}, Op::Mul);
    Expr *Block = make(Expr::Allocate, Context.VoidPtrTy, Bytes);
    if (!Library.Result)
      return Block;
    return make(
        Expr::Opaque, Ty,
        make(Expr::Assign, Context.VoidTy,
             {deref(lowerExpr(Args[*Library.Result]), Context.VoidPtrTy),
              Block}));
  }
  if (Name == "expect" || Name == "assume_aligned" ||
      ((Name == "move" || Name == "forward") && Args.size() == 1))
    return lowerExpr(Args[0]);
  if (Args.size() != 2 || !Call->getDirectCallee()->isInStdNamespace())
    return nullptr;
  const Type *First = typeOf(Args[0]->getType());
  if ((Name == "min" || Name == "max") && First->isNumber())
    return make(Expr::Opaque, Ty,
                {load(lowerExpr(Args[0])), load(lowerExpr(Args[1]))});
  if (Name == "swap" && (First->Kind == Type::Pointer ||
                         libraryClassOf(Args[0]->getType()) == "vector"))
    return make(Expr::Swap, Ty,
                {placeOf(lowerExpr(Args[0])), placeOf(lowerExpr(Args[1]))});
  return nullptr;
}

/// Whether the name suggests that the function uses a pointer after it has
/// returned, as those of persistent requests and of FFTW's plans do.
static bool mayKeepPointers(StringRef Name) {
  return Name.ends_with("_begin") || Name.ends_with("_init") ||
         Name.contains("plan");
}

/// Whether \p Passed leads to an object of a C library, such as a solver or a
/// vector, which may take in the arrays that are passed beside it.
static bool isHandle(QualType Passed) {
  if (!Passed->isPointerType())
    return false;
  while (Passed->isPointerType())
    Passed = Passed->getPointeeType();
  const clang::RecordDecl *Record = Passed->getAsRecordDecl();
  if (!Record || Record->getName() == "_IO_FILE")
    return false;
  return !Record->getDefinition() ||
         any_of(Record->getDefinition()->fields(),
                [](const clang::FieldDecl *Member) {
                  return Member->getType()->isPointerType();
                });
}

static bool isFunctionObject(QualType Ty) {
  const auto *Class = Ty->getAsCXXRecordDecl();
  return Class && Class->hasDefinition() &&
         !Class
              ->lookup(
                  Class->getASTContext().DeclarationNames.getCXXOperatorName(
                      clang::OO_Call))
              .empty();
}

Expr *Lowering::libraryCall(const clang::FunctionDecl *Callee, QualType Result,
                            Expr *Self, Arguments Rest) {
  Expr *Call = make(Expr::LibraryCall, Result);
  std::string Full = Callee->getNameAsString();
  StringRef Name = Full;
  Name.consume_front("__builtin_");
  Call->Name = Name;
  Call->Throws = Context.getLangOpts().CPlusPlus && !Callee->isExternC();
  Call->CallsBack = Callee->getOverloadedOperator() == clang::OO_Call && Self &&
                    !Self->Ty->IsPlainData;
  exposeFunctions(Result);
  LibraryFunction Library = lookupLibraryFunction(Name);
  Call->OnDevice =
      Library.has(LibraryFunction::OnDevice) && !Self && !Call->Ty->IsHostOnly;
  Program.CallsSetjmp |= Name.contains("setjmp") || Name == "swapcontext";
  // TBB and the parallel algorithms call the user's code in their threads.
  Program.StartsThreads |= Library.has(LibraryFunction::StartsThread) ||
                           Name.starts_with("parallel_") ||
                           any_of(Rest, [](const clang::Expr *Argument) {
                             const auto *Class =
                                 Argument->getType()->getAsCXXRecordDecl();
                             return Class && Class->getIdentifier() &&
                                    Class->getName().starts_with("parallel_");
                           });
  const auto *Method = dyn_cast<clang::CXXMethodDecl>(Callee);
  bool OnVector = Self && Self->Ty->Kind == Type::Vector;
  auto IsData = [](const Type *Ty) {
    while (Ty->Kind == Type::Vector)
      Ty = Ty->Element;
    return Ty->IsPlainData;
  };
  if (Self) {
    Call->Operands.push_back(addressOf(Self));
    Call->ArgEffects.push_back(!IsData(Self->Ty)   ? ArgEffect::Keep
                               : Method->isConst() ? ArgEffect::Read
                                                   : ArgEffect::Update);
  }
  // A class that is not known may hold on to what it gets.
  bool Holds =
      Library.has(LibraryFunction::KeepsPointers) || mayKeepPointers(Name) ||
      (Callee->isExternC() && !Name.starts_with("MPI_") &&
       any_of(Callee->parameters(),
              [](const clang::ParmVarDecl *Parameter) {
                return isHandle(Parameter->getType());
              })) ||
      (Call->Ty->Kind == Type::Record && !Call->Ty->IsPlainData) ||
      (Self && !OnVector &&
       !is_contained({"operator<<", "operator>>", "read", "write"}, Name));
  for (const clang::Expr *Argument : Rest) {
    if (Argument->isDefaultArgument())
      continue;
    exposeMethods(Argument->getType());
    Call->CallsBack |= exposeFunctions(Argument->getType()) ||
                       isFunctionObject(Argument->getType());
    Call->Operands.push_back(argument(Argument));
    QualType Passed = Argument->getType();
    QualType Pointee = Argument->isGLValue() ? Passed : QualType();
    if (Pointee.isNull() && Passed->isPointerType())
      Pointee = Passed->getPointeeType();
    const Type *Target = typeOf(Pointee);
    if (!Argument->isGLValue() && typeOf(Passed)->Kind == Type::Pointer) {
      const Type *Before = typeOf(Argument->IgnoreParenCasts()->getType());
      Target = Before->Element ? Before->Element : typeOf(Passed)->Element;
    }
    bool Constant = (!Pointee.isNull() && Pointee.isConstQualified()) ||
                    Library.has(LibraryFunction::OnlyReads);
    ArgEffect Effect = ArgEffect::Keep;
    if (!Argument->isGLValue() && typeOf(Passed)->IsPlainData)
      Effect = ArgEffect::None;
    else if ((Library.managesHeap() || Name == "munmap") && !Library.Size &&
             Library.Freed == Call->ArgEffects.size())
      Effect = ArgEffect::Free;
    else if (Name == "memset")
      Effect = ArgEffect::Fill;
    // A pointer in a file leads nowhere.
    else if ((Name == "fread" || Name == "fwrite") && Call->ArgEffects.empty())
      Effect = Name == "fread" ? ArgEffect::Update : ArgEffect::Read;
    else if (Name == "realloc")
      Effect = IsData(Target) ? ArgEffect::Free : ArgEffect::Keep;
    else if (IsData(Target) && !Holds &&
             !(Argument->isXValue() && !Target->IsPlainData))
      Effect = Constant ? ArgEffect::Read : ArgEffect::Update;
    Call->ArgEffects.push_back(Effect);
  }
  if (Name == "realloc" && Call->ArgEffects[0] == ArgEffect::Free) {
    Call->Operands.push_back(Call->Operands[0]);
    Call->ArgEffects.push_back(ArgEffect::Read);
    return make(Expr::Sequence, Result,
                {Call, make(Expr::Allocate, Result, Call->Operands[1])});
  }
  return Call;
}

Expr *Lowering::lowerCall(const clang::CallExpr *Call) {
  const clang::FunctionDecl *Callee = Call->getDirectCallee();
  const auto *Method = dyn_cast_or_null<clang::CXXMethodDecl>(Callee);
  QualType Ty = Call->getType();
  QualType Result = Call->isGLValue() ? Context.getPointerType(Ty) : Ty;
  auto Finish = [&](Expr *Emitted) {
    Emitted->Text = spanOf(Call->getSourceRange());
    return Call->isGLValue() ? deref(Emitted, Ty) : Emitted;
  };
  Arguments Rest(Call->getArgs(), Call->getNumArgs());
  bool IsOperator = isa<clang::CXXOperatorCallExpr>(Call);
  if (IsOperator && libraryClassOf(Rest[0]->getType()) == "__normal_iterator")
    return lowerIteratorCall(Call, Rest);

  Expr *Self = nullptr;
  if (const auto *OnObject = dyn_cast<clang::CXXMemberCallExpr>(Call)) {
    const clang::Expr *Object = OnObject->getImplicitObjectArgument();
    Self = Object->getType()->isPointerType()
               ? deref(lowerExpr(Object), Object->getType()->getPointeeType())
               : placeOf(lowerExpr(Object));
  } else if (IsOperator && Method && Method->isInstance()) {
    Self = placeOf(lowerExpr(Rest.consume_front()));
  }
  std::string Name = Callee ? Callee->getNameAsString() : "a function pointer";
  if (Self && Self->Ty->Kind == Type::Vector)
    if (Expr *Lowered = lowerVectorCall(Call, Name, Self, Rest))
      return Lowered;
  if (Self && Method && Method->isTrivial() && Rest.size() == 1)
    return make(Expr::Assign, Ty, {Self, load(lowerExpr(Rest[0]))});
  if (Callee && isLibrary(Callee)) {
    StringRef Bare = Name;
    Bare.consume_front("__builtin_");
    Expr *Lowered = Self ? lowerHandleCall(Call, *Method, Self, Rest)
                         : lowerKnownCall(Call, Bare, Rest);
    if (!Lowered)
      Lowered = lowerArithmetic(*Callee, Ty, Self, Rest);
    return Lowered ? Lowered : Finish(libraryCall(Callee, Result, Self, Rest));
  }
  SmallVector<Expr *> Args;
  if (Self)
    Args.push_back(addressOf(Self));
  for (const clang::Expr *Argument : Rest)
    Args.push_back(argument(Argument));
  bool OfLambda = Method && Method->getParent()->isLambda();
  if (OfLambda && IsOperator)
    CalledLambdas.insert(Callee->getCanonicalDecl());
  if (!Callee || Callee->isVariadic() || (Method && Method->isVirtual()) ||
      (OfLambda && !IsOperator)) {
    for (const clang::Expr *Argument : Rest)
      exposeLambda(Argument->getType());
    if (OfLambda) {
      exposeLambda(Context.getCanonicalTagType(Method->getParent()));
      exposeFunctions(Result);
    }
    if (Callee && Callee->isVariadic()) {
      functionOf(Callee)->Escapes = true;
      for (const clang::Expr *Argument : Rest)
        exposeFunctions(Argument->getType());
    }
    return Finish(indirectCall(Call, Name, Result, Args));
  }
  if (!Callee->hasBody())
    for (const clang::Expr *Argument : Rest)
      exposeLambda(Argument->getType());
  Expr *Emitted = make(Expr::Call, Result, Args);
  Emitted->Callee = functionOf(Callee);
  return Finish(Emitted);
}

} // namespace offload::port
