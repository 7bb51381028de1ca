//===- StandardLibrary.cpp - The parts of it that a kernel can call -------===//
//
// Their code is in the headers, so a device has it. They are lowered by what
// they do to their operands.
//
//===----------------------------------------------------------------------===//

#include "Lowering.h"

using namespace llvm;
using clang::QualType;

namespace offload::port {

static bool isComplex(QualType Ty) {
  return Ty->isAnyComplexType() || libraryClassOf(Ty) == "complex";
}

/// Whether \p Callee only computes a number from \p Args.
static bool isArithmetic(const clang::FunctionDecl &Callee,
                         ArrayRef<const clang::Expr *> Args) {
  if (!all_of(Args, [](const clang::Expr *Arg) {
        return Arg->getType()->isArithmeticType() || isComplex(Arg->getType());
      }))
    return false;
  const std::string Full = Callee.getNameAsString();
  StringRef Name = Full;
  if (const auto *Method = dyn_cast<clang::CXXMethodDecl>(&Callee)) {
    StringRef Class = libraryClassOf(
        Callee.getASTContext().getCanonicalTagType(Method->getParent()));
    return Class == "numeric_limits" ||
           (Class == "complex" &&
            (Method->isConst() || isa<clang::CXXConstructorDecl>(Method) ||
             Name.ends_with("=")));
  }
  if (!Callee.isInStdNamespace()) {
    Name.consume_front("__builtin_");
    return is_contained({"creal", "crealf", "cimag", "cimagf", "conj", "conjf"},
                        Name);
  }
  return is_contained({"clamp", "lerp", "midpoint", "gcd", "lcm", "polar"},
                      Name) ||
         (Name != "swap" && Name != "exchange" && Name != "move" &&
          Name != "forward" && Name != "addressof" && Name != "ref" &&
          any_of(Args, [](auto *Arg) { return isComplex(Arg->getType()); }) &&
          (Callee.getReturnType()->isArithmeticType() ||
           isComplex(Callee.getReturnType())));
}

/// The braces that \p Arg is, as a std::initializer_list; or null.
static const clang::InitListExpr *listIn(const clang::Expr *Arg) {
  const auto *List =
      dyn_cast<clang::CXXStdInitializerListExpr>(Arg->IgnoreImplicit());
  return List ? dyn_cast<clang::InitListExpr>(
                    List->getSubExpr()->IgnoreImplicit())
              : nullptr;
}

Expr *Lowering::lowerArithmetic(const clang::FunctionDecl &Callee, QualType Ty,
                                Expr *Self, Arguments Args) {
  auto Computed = [&](Expr *Own) {
    Expr *Value = make(Expr::Opaque, Ty);
    if (Own)
      Value->Operands.push_back(load(Own));
    for (const clang::Expr *Arg : Args)
      Value->Operands.push_back(load(lowerExpr(Arg)));
    return Value;
  };
  const std::string Name = Callee.getNameAsString();
  if (Name == "swap" && Callee.isInStdNamespace() && Args.size() == 2 &&
      all_of(Args, [&](const clang::Expr *Arg) {
        return (Arg->getType()->isArithmeticType() ||
                isComplex(Arg->getType())) &&
               !Arg->HasSideEffects(Context, /*IncludePossibleEffects=*/false);
      })) {
    Ty = Args[0]->getType();
    Expr *Both = make(Expr::Sequence, Context.VoidTy);
    for (const clang::Expr *Arg : Args)
      Both->Operands.push_back(
          make(Expr::Assign, Ty, {placeOf(lowerExpr(Arg)), Computed(nullptr)}));
    return Both;
  }
  if (const clang::InitListExpr *List =
          Args.size() == 1 ? listIn(Args[0]) : nullptr;
      List && Ty->isArithmeticType() && (Name == "min" || Name == "max")) {
    Args = List->inits();
    return Computed(nullptr);
  }
  if (Name == "fill" && Self && Self->Ty->HasArray && Self->Ty->IsPlainData)
    return make(Expr::Assign, Ty, {Self, Computed(nullptr)});
  if (!isArithmetic(Callee, Args))
    return nullptr;
  const auto *Method = dyn_cast<clang::CXXMethodDecl>(&Callee);
  if (!Self || Method->isConst())
    return Computed(Self);
  Expr *Step = make(Expr::Assign, Ty, {Self, Computed(nullptr)});
  Step->Initializes = isa<clang::CXXConstructorDecl>(Method);
  if (!Step->Initializes)
    Step->Opcode = opOf(StringRef(Name).drop_front(strlen("operator")));
  return Step;
}

/// Smart pointers, spans and `valarray`s have their pointers and sizes in
/// members that the program cannot name.
Expr *Lowering::lowerHandleCall(const clang::CallExpr *Call,
                                const clang::CXXMethodDecl &Method, Expr *Self,
                                Arguments Args) {
  if (!is_contained(
          {"unique_ptr", "__shared_ptr", "__shared_ptr_access", "span",
           "valarray"},
          libraryClassOf(Context.getCanonicalTagType(Method.getParent()))))
    return nullptr;
  const std::string Name = Method.getNameAsString();
  QualType Ty = Call->getType();
  auto Member = [&](QualType MemberTy) {
    return load(make(Expr::Field, MemberTy, Self));
  };
  if (is_contained({"get", "data", "operator->", "size"}, Name) &&
      (Ty->isPointerType() || Ty->isIntegerType()))
    return Member(Ty);
  if (!Call->isLValue())
    return nullptr;
  if (Name == "operator*" && Args.empty())
    return deref(Member(Context.getPointerType(Ty)), Ty);
  if (Name == "operator[]" && Args[0]->getType()->isIntegerType())
    return make(Expr::Index, Ty,
                {Member(Context.getPointerType(Ty)), lowerExpr(Args[0])});
  return nullptr;
}

} // namespace offload::port
