//===- CopyLoop.cpp - The loop that a block copy runs ---------------------===//

#include "CopyLoop.h"
#include "Locals.h"
#include "Lowering.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/Builtins.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using clang::QualType;

namespace offload::port {
namespace {

/// The elements that a pointer leads to.
struct Elements {
  /// The counter's element, and the first.
  std::string Text, First;
  QualType Ty;
};

} // namespace

/// Without the cast to `void *`.
static const clang::Expr *typedPointer(const clang::Expr *E) {
  E = E->IgnoreParenImpCasts();
  const auto *Cast = dyn_cast<clang::ExplicitCastExpr>(E);
  return Cast && Cast->getType()->isVoidPointerType()
             ? typedPointer(Cast->getSubExpr())
             : E;
}

/// Whether \p E is a name, or a name with plain subscripts.
static bool isPlainPlace(const clang::Expr *E) {
  E = E->IgnoreParenImpCasts();
  const auto *Element = dyn_cast<clang::ArraySubscriptExpr>(E);
  return Element ? isPlainPlace(Element->getBase()) &&
                       isPlainNumber(Element->getIdx())
                 : isPlainName(E);
}

/// A missing offset is zero too.
static bool isZero(const clang::Expr *Offset) {
  const auto *Literal =
      Offset ? dyn_cast<clang::IntegerLiteral>(Offset->IgnoreParenImpCasts())
             : nullptr;
  return !Offset || (Literal && Literal->getLocation().isFileID() &&
                     Literal->getValue().isZero());
}

static std::optional<Elements> elementsAt(const clang::ASTContext &Context,
                                          const clang::Expr *Pointer,
                                          std::string Subscript) {
  using namespace clang;
  const clang::Expr *Array = typedPointer(Pointer), *Offset = nullptr;
  QualType Ty = Array->getType();
  Ty = Ty->isArrayType() ? Context.getAsArrayType(Ty)->getElementType()
                         : Ty->getPointeeType();
  const auto *Address = dyn_cast<UnaryOperator>(Array);
  const clang::Expr *First = Address && Address->getOpcode() == UO_AddrOf
                                 ? Address->getSubExpr()->IgnoreParens()
                                 : nullptr;
  const auto *Method = dyn_cast<CXXMemberCallExpr>(Array);
  if (const auto *Sum = dyn_cast<BinaryOperator>(Array);
      Sum && Sum->getOpcode() == BO_Add)
    Array = Sum->getLHS(), Offset = Sum->getRHS();
  else if (const auto *At = dyn_cast_or_null<ArraySubscriptExpr>(First))
    Array = At->getLHS(), Offset = At->getRHS();
  else if (const auto *At = dyn_cast_or_null<CXXOperatorCallExpr>(First);
           At && At->getOperator() == OO_Subscript &&
           isContiguous(At->getArg(0)->getType()))
    Array = At->getArg(0), Offset = At->getArg(1);
  else if (Method && isPlainPointer(Method))
    Array = Method->getImplicitObjectArgument();
  Array = Array->IgnoreParenImpCasts();
  // A copy that starts in a row may go on into the next rows.
  while (const auto *Row = Array->getType()->isArrayType()
                               ? dyn_cast<ArraySubscriptExpr>(Array)
                               : nullptr) {
    if (!isZero(Offset) || !isZero(Row->getIdx()))
      return std::nullopt;
    Ty = Row->getType();
    Array = Row->getBase()->IgnoreParenImpCasts();
    Offset = nullptr;
  }
  std::string Text = textOf(Context, Array->getSourceRange()).str();
  if (Ty.isNull() || Text.empty() || !isPlainPlace(Array) ||
      (Method && Array->getType()->isPointerType()) ||
      (Offset && (!Offset->getType()->isIntegerType() ||
                  !isPlainNumber(Offset) || Ty->isArrayType())))
    return std::nullopt;
  StringRef Start = Offset ? textOf(Context, Offset->getSourceRange()) : "0";
  if (Start.empty())
    return std::nullopt;
  if (Start != "0")
    Subscript += isa<BinaryOperator>(Offset->IgnoreImpCasts())
                     ? " + (" + Start.str() + ")"
                     : " + " + Start.str();
  // One counter runs over all rows, so that each element has a thread. Another
  // build may have rows of another length.
  std::string Row = Text + "[0]", Element = Row;
  for (QualType Inner = Ty; Inner->isConstantArrayType(); Element += "[0]")
    Inner = Context.getAsArrayType(Inner)->getElementType();
  for (; Ty->isConstantArrayType(); Row += "[0]") {
    std::string Length = formatv("(sizeof {0} / sizeof {1})", Row, Element);
    Text += formatv("[{0} / {1}]", Subscript, Length);
    Subscript += " % " + Length;
    Ty = Context.getAsArrayType(Ty)->getElementType();
  }
  if (Ty->isIncompleteType() || Ty->isArrayType() || Ty.isVolatileQualified() ||
      !Ty.isTriviallyCopyableType(Context))
    return std::nullopt;
  return Elements{Text + "[" + Subscript + "]", Element, Ty};
}

static void addFactors(const clang::Expr *E,
                       SmallVectorImpl<const clang::Expr *> &Factors) {
  const auto *Product =
      dyn_cast<clang::BinaryOperator>(E->IgnoreParenImpCasts());
  if (!Product || Product->getOpcode() != clang::BO_Mul ||
      !Product->getOperatorLoc().isFileID())
    return Factors.push_back(E);
  addFactors(Product->getLHS(), Factors);
  addFactors(Product->getRHS(), Factors);
}

/// Whether \p Var keeps its first value.
static bool isFixed(const clang::VarDecl &Var) {
  const auto *Owner = dyn_cast<clang::FunctionDecl>(Var.getDeclContext());
  return Var.getType().isConstQualified() ||
         (Owner && isRegister(*Owner, Var) &&
          !countWrites(Owner->getBody(), Var));
}

/// Whether \p Var is global, or its function has another of its name.
static bool mayBeHidden(const clang::VarDecl &Var) {
  const auto *Owner = dyn_cast<clang::FunctionDecl>(Var.getDeclContext());
  return !Owner || hasPart(Owner->getBody(), [&](const clang::Stmt *Part) {
    const auto *Group = dyn_cast<clang::DeclStmt>(Part);
    return Group && any_of(Group->decls(), [&](const clang::Decl *Member) {
             const auto *Other = dyn_cast<clang::NamedDecl>(Member);
             return Other && Other != &Var &&
                    Other->getDeclName() == Var.getDeclName();
           });
  });
}

/// Whether \p E has the same value wherever its function may repeat its text.
static bool meansTheSameLater(const clang::ASTContext &Context,
                              const clang::Expr *E) {
  using namespace clang;
  return (isPlainNumber(E) || E->isEvaluatable(Context)) &&
         !hasPart(E, [&](const clang::Stmt *Part) {
           const auto *Use = dyn_cast<DeclRefExpr>(Part);
           const auto *Var = Use ? dyn_cast<VarDecl>(Use->getDecl()) : nullptr;
           return isa<MemberExpr>(Part) ||
                  (Var && (!isFixed(*Var) || mayBeHidden(*Var)));
         });
}

/// How many of \p Array make \p Bytes; empty unless that is a whole number.
static std::string countOf(const clang::ASTContext &Context,
                           const clang::Expr *Bytes, const Elements &Array) {
  uint64_t Size = Context.getTypeSizeInChars(Array.Ty).getQuantity();
  auto ValueOf = [&](const clang::Expr *E) -> std::optional<uint64_t> {
    clang::Expr::EvalResult Constant;
    if (!E->EvaluateAsInt(Constant, Context))
      return std::nullopt;
    return Constant.Val.getInt().getLimitedValue();
  };
  auto IsWhole = [&](const clang::Expr *E) {
    return ValueOf(E).value_or(1) % Size == 0;
  };
  SmallVector<const clang::Expr *> Factors;
  addFactors(Bytes, Factors);
  // As in `const size_t bytes = n * sizeof(double)`.
  SmallVector<const clang::Expr *> Origins(Factors);
  if (const clang::VarDecl *Var = variableIn(Bytes);
      Var && Var->getInit() && !isa<clang::ParmVarDecl>(Var) && isFixed(*Var)) {
    Origins.clear();
    addFactors(Var->getInit(), Origins);
    if (all_of(Origins, [&](auto *E) { return meansTheSameLater(Context, E); }))
      Factors = Origins;
  }
  // Another build may have another value for a macro, but not for a literal.
  const auto *Unit = find_if(Factors, [&](const clang::Expr *E) {
    const clang::Expr *Bare = E->IgnoreParenImpCasts();
    return ValueOf(E) == Size && (isa<clang::UnaryExprOrTypeTraitExpr>(Bare) ||
                                  (isa<clang::IntegerLiteral>(Bare) &&
                                   Bare->getExprLoc().isFileID()));
  });
  std::string Divisor;
  if (Unit != Factors.end() && Factors.size() > 1)
    Factors.erase(Unit);
  else if (any_of(Origins, IsWhole))
    Divisor = Size == 1 ? "" : " / (long)sizeof " + Array.First;
  else
    return "";
  std::string Count;
  for (const clang::Expr *Factor : Factors) {
    StringRef Text = textOf(Context, Factor->getSourceRange());
    if (Text.empty() || !Factor->getType()->isIntegerType() ||
        !(isPlainNumber(Factor) || Factor->isEvaluatable(Context)))
      return "";
    Count += Count.empty() ? "(long)" : " * (long)";
    Count += isa<clang::BinaryOperator, clang::ConditionalOperator>(
                 Factor->IgnoreImpCasts())
                 ? "(" + Text.str() + ")"
                 : Text.str();
  }
  return Count + Divisor;
}

static std::string headOf(StringRef Counter, StringRef Count) {
  return ("for (long " + Counter + " = 0; " + Counter + " < " + Count + "; ++" +
          Counter + ")")
      .str();
}

static std::optional<AlgorithmLoop>
loopOfAssignment(const clang::ASTContext &Context,
                 const clang::CXXOperatorCallExpr &Call, StringRef Counter) {
  const clang::Expr *To = Call.getArg(0), *From = Call.getArg(1);
  std::string Target = textOf(Context, To->getSourceRange()).str(),
              Source = textOf(Context, From->getSourceRange()).str();
  if (!isContiguous(To->getType()) || !From->isLValue() || !isPlainName(To) ||
      !isPlainName(From) || Target.empty() || Source.empty() ||
      !Context.hasSameUnqualifiedType(To->getType(), From->getType()))
    return std::nullopt;
  AlgorithmLoop Loop;
  auto Resize = [&](const std::string &Row) {
    return Target + Row + ".resize(" + Source + Row + ".size());";
  };
  if (libraryClassOf(To->getType()) == "vector")
    Loop.Before = {Resize("")};
  Loop.Head = headOf(Counter, "(long)" + Source + ".size()");
  std::string Subscripts = "[" + Counter.str() + "]", Statement;
  QualType Element = firstArgumentOf(To->getType());
  if (libraryClassOf(Element) == "vector" && isContiguous(Element)) {
    Loop.Before.push_back(Loop.Head + " " + Resize(Subscripts));
    std::string Inner = Counter.str() + "_in_row";
    Statement = headOf(Inner, "(long)" + Source + Subscripts + ".size()") + " ";
    Subscripts += "[" + Inner + "]";
    Element = firstArgumentOf(Element);
  }
  if (!Element.isTriviallyCopyableType(Context))
    return std::nullopt;
  Loop.Body = {Statement + Target + Subscripts + " = " + Source + Subscripts +
               ";"};
  return Loop;
}

/// Of `v.assign(count, value)`.
static std::optional<AlgorithmLoop>
loopOfAssign(const clang::ASTContext &Context,
             const clang::CXXMemberCallExpr &Call, StringRef Counter) {
  const clang::Expr *Vector = Call.getImplicitObjectArgument();
  // A value that is no constant could refer to an element.
  if (!isContiguous(Vector->getType()) || !isPlainName(Vector) ||
      Call.getMethodDecl()->getNameAsString() != "assign" ||
      !firstArgumentOf(Vector->getType())->isArithmeticType() ||
      Call.getNumArgs() != 2 || !all_of(Call.arguments(), isPlainNumber) ||
      !Call.getArg(1)->IgnoreUnlessSpelledInSource()->isEvaluatable(Context))
    return std::nullopt;
  auto [Name, Count, Value] =
      std::array{textOf(Context, Vector->getSourceRange()).str(),
                 textOf(Context, Call.getArg(0)->getSourceRange()).str(),
                 textOf(Context, Call.getArg(1)->getSourceRange()).str()};
  if (Name.empty() || Count.empty() || Value.empty())
    return std::nullopt;
  AlgorithmLoop Loop;
  Loop.Before = {Name + ".resize(" + Count + ");"};
  Loop.Head = headOf(Counter, "(long)" + Name + ".size()");
  Loop.Body = {Name + "[" + Counter.str() + "] = " + Value + ";"};
  return Loop;
}

std::optional<AlgorithmLoop> loopOfCopy(const clang::ASTContext &Context,
                                        const clang::CallExpr &Call,
                                        StringRef Counter) {
  if (const auto *Operator = dyn_cast<clang::CXXOperatorCallExpr>(&Call))
    return Operator->getOperator() == clang::OO_Equal
               ? loopOfAssignment(Context, *Operator, Counter)
               : std::nullopt;
  if (const auto *Method = dyn_cast<clang::CXXMemberCallExpr>(&Call))
    return loopOfAssign(Context, *Method, Counter);
  const clang::FunctionDecl *Callee = Call.getDirectCallee();
  unsigned Kind = Callee ? Callee->getMemoryFunctionKind() : 0;
  if ((Kind != clang::Builtin::BImemcpy && Kind != clang::Builtin::BImemset) ||
      Call.getNumArgs() != 3)
    return std::nullopt;
  std::optional<Elements> To =
      elementsAt(Context, Call.getArg(0), Counter.str());
  if (!To)
    return std::nullopt;
  std::string Value = "0";
  if (clang::Expr::EvalResult Byte; Kind == clang::Builtin::BImemset) {
    if (!To->Ty->isArithmeticType() || To->Ty->isEnumeralType() ||
        !Call.getArg(1)->EvaluateAsInt(Byte, Context) || Byte.Val.getInt() != 0)
      return std::nullopt;
  } else {
    std::optional<Elements> From =
        elementsAt(Context, Call.getArg(1), Counter.str());
    if (!From || !Context.hasSameUnqualifiedType(From->Ty, To->Ty))
      return std::nullopt;
    Value = From->Text;
  }
  std::string Count = countOf(Context, Call.getArg(2), *To);
  if (Count.empty())
    return std::nullopt;
  AlgorithmLoop Loop;
  Loop.Head = headOf(Counter, Count);
  Loop.Body = {To->Text + " = " + Value + ";"};
  return Loop;
}

} // namespace offload::port
