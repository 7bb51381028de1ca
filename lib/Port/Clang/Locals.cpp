//===- Locals.cpp - What a function does with its variables ---------------===//

#include "Locals.h"
#include "AlgorithmLoop.h"
#include "Lowering.h"
#include "clang/AST/ExprCXX.h"

using namespace llvm;

namespace offload::port {

void forEachPart(const clang::Stmt *S,
                 function_ref<void(const clang::Stmt *)> Visit) {
  if (!S)
    return;
  Visit(S);
  // The children of an OpenMP region are only its captures.
  if (const auto *Region = dyn_cast<clang::CapturedStmt>(S))
    return forEachPart(Region->getCapturedStmt(), Visit);
  for (const clang::Stmt *Child : S->children())
    forEachPart(Child, Visit);
}

bool hasPart(const clang::Stmt *S,
             function_ref<bool(const clang::Stmt *)> Test) {
  bool Found = false;
  forEachPart(S, [&](const clang::Stmt *Part) { Found = Found || Test(Part); });
  return Found;
}

const clang::VarDecl *variableIn(const clang::Expr *E) {
  const auto *Name =
      E ? dyn_cast<clang::DeclRefExpr>(E->IgnoreUnlessSpelledInSource())
        : nullptr;
  return Name ? dyn_cast<clang::VarDecl>(Name->getDecl()) : nullptr;
}

const clang::Expr *targetOf(const clang::Stmt *S) {
  using namespace clang;
  if (const auto *Unary = dyn_cast<UnaryOperator>(S);
      Unary && Unary->isIncrementDecrementOp())
    return Unary->getSubExpr()->IgnoreParens();
  if (const auto *Binary = dyn_cast<BinaryOperator>(S);
      Binary && Binary->isAssignmentOp())
    return Binary->getLHS()->IgnoreParens();
  const auto *Operator = dyn_cast<CXXOperatorCallExpr>(S);
  return Operator && (Operator->isAssignmentOp() ||
                      Operator->getOperator() == OO_PlusPlus ||
                      Operator->getOperator() == OO_MinusMinus)
             ? Operator->getArg(0)->IgnoreParens()
             : nullptr;
}

static bool names(const clang::Stmt *S, const clang::VarDecl &Var) {
  const auto *Name = dyn_cast_or_null<clang::DeclRefExpr>(S);
  return Name && Name->getDecl() == &Var;
}

unsigned countUses(const clang::Stmt *S, const clang::VarDecl &Var) {
  unsigned Count = 0;
  forEachPart(S, [&](const clang::Stmt *Part) { Count += names(Part, Var); });
  return Count;
}

unsigned countWrites(const clang::Stmt *S, const clang::VarDecl &Var) {
  unsigned Count = 0;
  forEachPart(
      S, [&](const clang::Stmt *Part) { Count += names(targetOf(Part), Var); });
  return Count;
}

bool isDeclaredIn(const clang::Stmt *S, const clang::VarDecl &Var) {
  return hasPart(S, [&](const clang::Stmt *Part) {
    const auto *Group = dyn_cast<clang::DeclStmt>(Part);
    return Group && is_contained(Group->decls(), &Var);
  });
}

bool isRegister(const clang::FunctionDecl &Function,
                const clang::VarDecl &Var) {
  using namespace clang;
  const clang::Stmt *Body = Function.getBody();
  unsigned NumReads = 0;
  bool IsCaptured = false;
  forEachPart(Body, [&](const clang::Stmt *Part) {
    if (const auto *Cast = dyn_cast<ImplicitCastExpr>(Part))
      NumReads += names(Cast->getSubExpr()->IgnoreParens(), Var) &&
                  (Cast->getCastKind() == CK_LValueToRValue ||
                   Cast->getType().isConstQualified());
    IsCaptured |= names(Part, Var) &&
                  cast<DeclRefExpr>(Part)->refersToEnclosingVariableOrCapture();
  });
  return Var.hasLocalStorage() && !Var.getType()->isReferenceType() &&
         !Var.getType().isVolatileQualified() && !IsCaptured &&
         NumReads + countWrites(Body, Var) == countUses(Body, Var);
}

/// Whether \p Part may store anything but a floating number in memory.
static bool mayStoreInteger(const clang::FunctionDecl &Function,
                            const clang::Stmt *Part) {
  using namespace clang;
  if (const clang::Expr *Target = targetOf(Part)) {
    const VarDecl *Var = variableIn(Target);
    return !Target->getType()->isFloatingType() &&
           !(Var && isRegister(Function, *Var));
  }
  const auto *Call = dyn_cast<CallExpr>(Part);
  if (const auto *Construction = dyn_cast<CXXConstructExpr>(Part))
    return !Construction->getConstructor()->isTrivial();
  if (!Call)
    return isa<CXXNewExpr, CXXDeleteExpr, AsmStmt>(Part);
  if (isa<CXXOperatorCallExpr>(Call) &&
      libraryClassOf(Call->getArg(0)->getType()) == "__normal_iterator")
    return false;
  const FunctionDecl *Callee = Call->getDirectCallee();
  if (const auto *Method = dyn_cast_or_null<CXXMethodDecl>(Callee))
    return !isContiguous(Method->getFunctionObjectParameterType()) ||
           !is_contained({"operator[]", "size", "begin", "end"},
                         Method->getNameAsString());
  return !Callee || !(Callee->getBuiltinID() || Callee->isInStdNamespace()) ||
         any_of(Callee->parameters(), [](const ParmVarDecl *Parameter) {
           QualType Ty = Parameter->getType();
           return !Ty.getNonReferenceType()->isArithmeticType() ||
                  (Ty->isReferenceType() &&
                   !Ty.getNonReferenceType().isConstQualified());
         });
}

bool isSteady(const clang::FunctionDecl &Function, const clang::Expr *Value,
              const clang::Stmt *Loop) {
  using namespace clang;
  bool ReadsMemory = false;
  bool Changes = hasPart(Value, [&](const clang::Stmt *Part) {
    ReadsMemory |= isa<MemberExpr>(Part);
    const auto *Name = dyn_cast<DeclRefExpr>(Part);
    const auto *Var = Name ? dyn_cast<VarDecl>(Name->getDecl()) : nullptr;
    if (!Var)
      return false;
    ReadsMemory |= !Var->getType().isConstQualified() &&
                   !Var->getType()->isArrayType() &&
                   !isRegister(Function, *Var);
    return countWrites(Loop, *Var) || isDeclaredIn(Loop, *Var);
  });
  return !Changes &&
         !(ReadsMemory && hasPart(Loop, [&](const clang::Stmt *Part) {
             return mayStoreInteger(Function, Part);
           }));
}

} // namespace offload::port
