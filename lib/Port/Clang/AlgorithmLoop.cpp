//===- AlgorithmLoop.cpp - The loop that an algorithm runs ----------------===//

#include "AlgorithmLoop.h"
#include "../Analysis/SourceText.h"
#include "Locals.h"
#include "Lowering.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;
using clang::QualType;

namespace offload::port {

StringRef textOf(const clang::ASTContext &Context, clang::SourceRange Range) {
  return clang::Lexer::getSourceText(
      clang::CharSourceRange::getTokenRange(Range), Context.getSourceManager(),
      Context.getLangOpts());
}

bool isPlainName(const clang::Expr *E) {
  E = E->IgnoreImpCasts();
  if (const auto *Member = dyn_cast<clang::MemberExpr>(E))
    return isa<clang::FieldDecl>(Member->getMemberDecl()) &&
           isPlainName(Member->getBase());
  return isa<clang::DeclRefExpr, clang::CXXThisExpr>(E);
}

bool isContiguous(QualType Ty) {
  StringRef Class = libraryClassOf(Ty);
  if (Class != "vector")
    return Class == "array" || Ty->isConstantArrayType();
  return !cast<clang::ClassTemplateSpecializationDecl>(Ty->getAsCXXRecordDecl())
              ->getTemplateArgs()[0]
              .getAsType()
              ->isBooleanType();
}

static const clang::Expr *asWritten(const clang::Expr *E) {
  return E->IgnoreUnlessSpelledInSource()->IgnoreParens();
}

bool isPlainNumber(const clang::Expr *E) {
  using namespace clang;
  E = asWritten(E);
  if (const auto *Binary = dyn_cast<BinaryOperator>(E))
    return !Binary->isAssignmentOp() && isPlainNumber(Binary->getLHS()) &&
           isPlainNumber(Binary->getRHS());
  if (const auto *Unary = dyn_cast<UnaryOperator>(E))
    return Unary->isArithmeticOp() && isPlainNumber(Unary->getSubExpr());
  if (const auto *Cast = dyn_cast<ExplicitCastExpr>(E))
    return isPlainNumber(Cast->getSubExpr());
  if (const auto *Call = dyn_cast<CXXMemberCallExpr>(E))
    return isContiguous(Call->getObjectType()) &&
           Call->getMethodDecl()->getNameAsString() == "size" &&
           isPlainName(Call->getImplicitObjectArgument());
  return E->getType()->isArithmeticType() &&
         (isPlainName(E) || isa<IntegerLiteral, FloatingLiteral,
                                CharacterLiteral, CXXBoolLiteralExpr>(E));
}

/// The plain name of the container on which \p E calls one of \p Methods.
static const clang::Expr *containerOf(const clang::Expr *E,
                                      ArrayRef<StringRef> Methods) {
  const auto *Call = dyn_cast<clang::CXXMemberCallExpr>(asWritten(E));
  return Call && isContiguous(Call->getObjectType()) &&
                 is_contained(Methods,
                              Call->getMethodDecl()->getNameAsString()) &&
                 isPlainName(Call->getImplicitObjectArgument())
             ? asWritten(Call->getImplicitObjectArgument())
             : nullptr;
}

bool isPlainPointer(const clang::Expr *E) {
  E = asWritten(E);
  if (const auto *Sum = dyn_cast<clang::BinaryOperator>(E))
    return Sum->isAdditiveOp() && isPlainPointer(Sum->getLHS()) &&
           isPlainNumber(Sum->getRHS());
  if (const auto *Sum = dyn_cast<clang::CXXOperatorCallExpr>(E))
    return is_contained({clang::OO_Plus, clang::OO_Minus},
                        Sum->getOperator()) &&
           Sum->getNumArgs() == 2 && isPlainPointer(Sum->getArg(0)) &&
           isPlainNumber(Sum->getArg(1));
  return containerOf(E, {"begin", "cbegin", "end", "cend", "data"}) ||
         (isPlainName(E) &&
          (E->getType()->isPointerType() || E->getType()->isArrayType() ||
           libraryClassOf(E->getType()) == "__normal_iterator"));
}

std::string wholeArrayOf(const clang::ASTContext &Context,
                         const clang::Expr *First, const clang::Expr *End) {
  First = containerOf(First, {"begin", "cbegin"});
  End = containerOf(End, {"end", "cend"});
  if (!First || !End)
    return "";
  StringRef Name = textOf(Context, First->getSourceRange());
  return Name == textOf(Context, End->getSourceRange()) &&
                 !First->getType()->isPointerType()
             ? Name.str()
             : "";
}

namespace {

/// An iterator, as a subscript of `Array`.
struct Position {
  std::string Array;
  QualType Element;
  /// A sum of terms, such as "+ n - 1"; empty for the first element.
  std::string Offset = {};
};

struct Argument {
  std::string Text;
  QualType Ty;
};

class AlgorithmWriter {
public:
  AlgorithmWriter(const clang::ASTContext &Context, StringRef Counter,
                  StringRef Result)
      : Context(Context), Counter(Counter), Result(Result) {}

  std::optional<AlgorithmLoop>
  write(StringRef Name, ArrayRef<const clang::Expr *> Args, QualType ResultTy);

private:
  std::string text(const clang::Expr *E) {
    StringRef Text = textOf(Context, E->getSourceRange());
    Failed |= Text.empty();
    return Text.str();
  }
  std::string number(const clang::Expr *E) {
    Failed |= !isPlainNumber(E);
    return text(E);
  }
  Position positionOf(const clang::Expr *Iterator);
  Argument elementAt(const clang::Expr *Iterator);
  std::optional<std::string> substitute(const clang::FunctionDecl &Body,
                                        const clang::Expr &Value,
                                        ArrayRef<Argument> Args);
  std::string inlineLambda(const clang::LambdaExpr &Lambda,
                           ArrayRef<Argument> Args, bool HasValue);
  std::string apply(const clang::Expr *Callable, ArrayRef<Argument> Args,
                    bool HasValue = true);

  const clang::ASTContext &Context;
  std::string Counter, Result;
  /// Of the range that the counter runs over.
  Position First;
  /// What the loop names beside a lambda's body, which must not hide it.
  std::string Named;
  AlgorithmLoop Loop;
  bool Failed = false;
};

} // namespace

Position AlgorithmWriter::positionOf(const clang::Expr *Iterator) {
  using namespace clang;
  const clang::Expr *E = asWritten(Iterator), *Left = nullptr, *Right = nullptr;
  StringRef Sign;
  if (const auto *Sum = dyn_cast<BinaryOperator>(E))
    Left = Sum->getLHS(), Right = Sum->getRHS(), Sign = Sum->getOpcodeStr();
  if (const auto *Sum = dyn_cast<CXXOperatorCallExpr>(E);
      Sum && Sum->getNumArgs() == 2)
    Left = Sum->getArg(0), Right = Sum->getArg(1),
    Sign = getOperatorSpelling(Sum->getOperator());
  if ((Sign == "+" || Sign == "-") && Right->getType()->isIntegerType()) {
    Position Start = positionOf(Left);
    // An unsigned term would make the whole sum wrap.
    bool IsUnsigned =
        asWritten(Right)->getType()->isUnsignedIntegerOrEnumerationType();
    bool IsProduct = isa<BinaryOperator>(Right->IgnoreImplicit());
    Start.Offset +=
        (" " + Sign + (IsUnsigned ? " (long)" : " ")).str() +
        (IsUnsigned && IsProduct ? "(" + number(Right) + ")" : number(Right));
    return Start;
  }

  std::string Accessor;
  const clang::Expr *Array = E;
  if (const auto *Call = dyn_cast<CallExpr>(E);
      Call && Call->getDirectCallee()) {
    Accessor = Call->getDirectCallee()->getNameAsString();
    if (const auto *Method = dyn_cast<CXXMemberCallExpr>(Call))
      Array = asWritten(Method->getImplicitObjectArgument());
    else if (Call->getNumArgs() == 1 &&
             Call->getDirectCallee()->isInStdNamespace())
      Array = asWritten(Call->getArg(0));
  }
  QualType Ty = Array->getType();
  bool AtEnd = Accessor == "end" || Accessor == "cend";
  bool IsKnown =
      Accessor.empty()
          ? Ty->isPointerType() || Ty->isArrayType()
          : isContiguous(Ty) &&
                (AtEnd || is_contained({"begin", "cbegin", "data"}, Accessor));
  if (!IsKnown || !isPlainName(Array)) {
    Failed = true;
    return {};
  }
  Position At = {text(Array), Ty->getPointeeType()};
  if (Ty->isArrayType())
    At.Element = Context.getAsArrayType(Ty)->getElementType();
  else if (Ty->isRecordType())
    At.Element = cast<ClassTemplateSpecializationDecl>(Ty->getAsCXXRecordDecl())
                     ->getTemplateArgs()[0]
                     .getAsType();
  if (AtEnd)
    At.Offset = " + (long)" +
                (Ty->isArrayType()
                     ? "(sizeof " + At.Array + " / sizeof *" + At.Array + ")"
                     : At.Array + ".size()");
  return At;
}

static std::string valueOf(StringRef Offset) {
  return Offset.consume_front(" + ") ? Offset.str() : "0" + Offset.str();
}

Argument AlgorithmWriter::elementAt(const clang::Expr *Iterator) {
  Position At = positionOf(Iterator);
  std::string Subscript = Counter, Start = valueOf(First.Offset);
  if (At.Offset != First.Offset) {
    if (!First.Offset.empty())
      Subscript +=
          " - " + (StringRef(Start).contains(' ') ? "(" + Start + ")" : Start);
    Subscript += At.Offset;
  }
  Argument Element = {At.Array + "[" + Subscript + "]", At.Element};
  Named += " " + Element.Text;
  return Element;
}

/// The text of \p Value with \p Args for the parameters of \p Body, if they
/// have their types and are only read.
std::optional<std::string>
AlgorithmWriter::substitute(const clang::FunctionDecl &Body,
                            const clang::Expr &Value, ArrayRef<Argument> Args) {
  using namespace clang;
  const SourceManager &Sources = Context.getSourceManager();
  std::string Text = text(&Value);
  unsigned Begin =
      Sources.getFileOffset(Sources.getFileLoc(Value.getBeginLoc()));
  std::map<unsigned, const ParmVarDecl *> Uses;
  bool Fits = Value.getBeginLoc().isFileID();
  forEachPart(&Value, [&](const clang::Stmt *S) {
    const auto *Binary = dyn_cast<BinaryOperator>(S);
    const auto *Unary = dyn_cast<UnaryOperator>(S);
    Fits &= !(Binary && (Binary->isAssignmentOp() || Binary->isCommaOp())) &&
            !(Unary && !Unary->isArithmeticOp()) && !isa<LambdaExpr>(S);
    // A call could change a parameter that it gets by reference.
    if (const auto *Call = dyn_cast<CallExpr>(S))
      for (const clang::Expr *Passed : Call->arguments())
        Fits &= !Passed->isLValue() || Passed->getType().isConstQualified();
    if (const auto *Call = dyn_cast<CXXMemberCallExpr>(S))
      Fits &= Call->getMethodDecl() && Call->getMethodDecl()->isConst();
    const auto *Ref = dyn_cast<DeclRefExpr>(S);
    if (!Ref || !is_contained(Body.parameters(), Ref->getDecl()))
      return;
    Fits &= Ref->getLocation().isFileID();
    Uses[Sources.getFileOffset(Ref->getLocation()) - Begin] =
        cast<ParmVarDecl>(Ref->getDecl());
  });
  for (auto [Parameter, Passed] : zip_equal(Body.parameters(), Args))
    Fits &= Context.hasSameUnqualifiedType(
        Parameter->getType().getNonReferenceType(), Passed.Ty);
  if (!Fits || Failed)
    return std::nullopt;
  for (const auto &[Offset, Parameter] : reverse(Uses))
    Text.replace(Offset, Parameter->getName().size(),
                 Args[Parameter->getFunctionScopeIndex()].Text);
  return Text;
}

/// Adds its statements to the loop's body, and returns its value.
std::string AlgorithmWriter::inlineLambda(const clang::LambdaExpr &Lambda,
                                          ArrayRef<Argument> Args,
                                          bool HasValue) {
  using namespace clang;
  const FunctionDecl *Body = Lambda.getCallOperator();
  if (const FunctionTemplateDecl *Generic = Lambda.getDependentCallOperator())
    Body = hasSingleElement(Generic->specializations())
               ? *Generic->specializations().begin()
               : nullptr;
  const auto *Block =
      Body ? dyn_cast_or_null<CompoundStmt>(Body->getBody()) : nullptr;
  Failed |= !Block || Block->body_empty() || Lambda.isMutable() ||
            Body->getNumParams() != Args.size() ||
            !Block->getBeginLoc().isFileID() || !Block->getEndLoc().isFileID();
  // A copy of an array would keep its old elements.
  for (const LambdaCapture &Capture : Lambda.captures())
    Failed |= Lambda.isInitCapture(&Capture) ||
              Capture.getCaptureKind() == LCK_StarThis ||
              (Capture.getCaptureKind() == LCK_ByCopy &&
               !Capture.getCapturedVar()->getType()->isScalarType());
  if (Failed)
    return "";
  const auto *Last = dyn_cast<ReturnStmt>(Block->body_back());
  const clang::Expr *Value = Last ? Last->getRetValue() : nullptr;
  bool Hides = false;
  forEachPart(Block, [&](const clang::Stmt *S) {
    Failed |= isa<LabelStmt>(S) || (isa<ReturnStmt>(S) && S != Last);
    if (const auto *Group = dyn_cast<DeclStmt>(S))
      for (const Decl *Member : Group->decls())
        if (const auto *Local = dyn_cast<NamedDecl>(Member))
          Hides |= hasWord(Named, Local->getNameAsString());
  });
  Failed |= HasValue
                ? !Value || !Last->getBeginLoc().isFileID() ||
                      !Context.hasSameUnqualifiedType(
                          asWritten(Value)->getType(), Body->getReturnType())
                : Last != nullptr;
  if (Failed)
    return "";
  if (HasValue && Block->size() == 1)
    if (std::optional<std::string> Text = substitute(*Body, *Value, Args))
      return *Text;

  for (auto [Parameter, Passed] : zip_equal(Body->parameters(), Args)) {
    if (Parameter->getName().empty())
      continue;
    StringRef Declared = textOf(Context, Parameter->getSourceRange());
    Hides |= hasWord(Named, Parameter->getName());
    Failed |= Declared.empty() || Parameter->hasDefaultArg();
    Loop.Body.push_back(Declared.str() + " = " + Passed.Text + ";");
  }
  Failed |=
      Hides || (HasValue && isa<BinaryOperator>(Value->IgnoreImplicit()) &&
                cast<BinaryOperator>(Value->IgnoreImplicit())->isCommaOp());
  const SourceManager &Sources = Context.getSourceManager();
  auto [Id, Begin] = Sources.getDecomposedLoc(Block->getBeginLoc());
  if (!HasValue || Block->size() > 1)
    append_range(Loop.Body,
                 linesOf(Sources.getBufferData(Id), Begin + 1,
                         Sources.getFileOffset(HasValue ? Last->getBeginLoc()
                                                        : Block->getEndLoc())));
  Loop.IsBlock = true;
  return HasValue ? text(Value) : "";
}

/// An expression for the call. It is empty for a lambda without a value.
std::string AlgorithmWriter::apply(const clang::Expr *Callable,
                                   ArrayRef<Argument> Args, bool HasValue) {
  const clang::Expr *E = asWritten(Callable);
  if (const auto *Lambda = dyn_cast<clang::LambdaExpr>(E))
    return Failed ? "" : inlineLambda(*Lambda, Args, HasValue);
  StringRef Sign = StringSwitch<StringRef>(libraryClassOf(E->getType()))
                       .Case("plus", " + ")
                       .Case("minus", " - ")
                       .Case("multiplies", " * ")
                       .Case("divides", " / ")
                       .Default("");
  const auto *Class = E->getType()->getAsCXXRecordDecl();
  if (!Sign.empty() && Args.size() == 2 && !Failed) {
    QualType Ty = cast<clang::ClassTemplateSpecializationDecl>(Class)
                      ->getTemplateArgs()[0]
                      .getAsType();
    Failed |= !Ty->isVoidType() &&
              (Context.isPromotableIntegerType(Ty) ||
               any_of(Args, [&](const Argument &Passed) {
                 return !Context.hasSameUnqualifiedType(Ty, Passed.Ty);
               }));
    return Args[0].Text + Sign.str() + Args[1].Text;
  }
  // The algorithm calls a copy, which matters if a call changes it.
  Failed |= !isa<clang::DeclRefExpr>(E) ||
            (Class && !Class->isEmpty() &&
             !(Class->isLambda() && Class->getLambdaCallOperator()->isConst()));
  std::string Call = text(E);
  for (const Argument &Passed : Args)
    Call += (&Passed == Args.begin() ? "(" : ", ") + Passed.Text;
  return Call + ")";
}

std::optional<AlgorithmLoop>
AlgorithmWriter::write(StringRef Name, ArrayRef<const clang::Expr *> Args,
                       QualType ResultTy) {
  if (Args.size() < 2)
    return std::nullopt;
  First = positionOf(Args[0]);
  std::string End;
  if (Name.consume_back("_n")) {
    End = valueOf(First.Offset + " + (long)(" + number(Args[1]) + ")");
  } else {
    Position Last = positionOf(Args[1]);
    Failed |= Last.Array != First.Array;
    End = valueOf(Last.Offset);
  }
  Loop.Head = "for (long " + Counter + " = " + valueOf(First.Offset) + "; " +
              Counter + " < " + End + "; ++" + Counter + ")";
  const Argument In = elementAt(Args[0]), Sum = {Result, ResultTy};
  size_t Count = Args.size();
  auto Assign = [&](const Argument &Out, const std::string &Value) {
    Loop.Body.push_back(Out.Text + " = " + Value + ";");
  };
  auto Start = [&](const clang::Expr *Value) {
    Failed |=
        !ResultTy->isArithmeticType() ||
        !Context.hasSameUnqualifiedType(asWritten(Value)->getType(), ResultTy);
    Loop.Start = "auto " + Result + " = " + number(Value) + ";";
  };

  if (Name == "fill" && Count == 3) {
    Assign(In, number(Args[2]));
  } else if (Name == "copy" && Count == 3) {
    Assign(elementAt(Args[2]), In.Text);
  } else if (Name == "transform" && (Count == 4 || Count == 5)) {
    SmallVector<Argument> Ins = {In};
    if (Count == 5)
      Ins.push_back(elementAt(Args[2]));
    const Argument Out = elementAt(Args[Count - 2]);
    Assign(Out, apply(Args.back(), Ins));
  } else if (Name == "for_each" && Count == 3) {
    if (std::string Call = apply(Args[2], In, /*HasValue=*/false);
        !Call.empty())
      Loop.Body.push_back(Call + ";");
  } else if ((Name == "max_element" || Name == "min_element") && Count == 2) {
    Failed |= In.Ty.isNull() || !In.Ty->isArithmeticType();
    Loop.Start = "auto " + Result + " = " + First.Array + "[" +
                 valueOf(First.Offset) + "];";
    Loop.Body.push_back("if (" + In.Text +
                        (Name == "max_element" ? " > " : " < ") + Result +
                        ") " + Result + " = " + In.Text + ";");
    Loop.GivesElement = true;
  } else if (Name == "count_if" && Count == 3) {
    Loop.Start = "long " + Result + " = 0;";
    std::string Test = apply(Args[2], In);
    Loop.Body.push_back("if (" + Test + ") ++" + Result + ";");
  } else if ((Name == "accumulate" || Name == "reduce") &&
             (Count == 3 || Count == 4)) {
    Start(Args[2]);
    if (Count == 3)
      Loop.Body.push_back(Result + " += " + In.Text + ";");
    else
      Assign(Sum, apply(Args[3], {Sum, In}));
  } else if ((Name == "inner_product" || Name == "transform_reduce") &&
             Count == 4) {
    Start(Args[3]);
    Loop.Body.push_back(Result + " += " + In.Text + " * " +
                        elementAt(Args[2]).Text + ";");
  } else {
    Failed = true;
  }
  return Failed ? std::nullopt : std::optional(Loop);
}

std::optional<AlgorithmLoop> loopOfAlgorithm(const clang::ASTContext &Context,
                                             const clang::CallExpr &Call,
                                             StringRef Counter,
                                             StringRef Result) {
  const clang::FunctionDecl *Callee = Call.getDirectCallee();
  if (!Callee || !Callee->isInStdNamespace() || !Callee->getIdentifier())
    return std::nullopt;
  ArrayRef<const clang::Expr *> Args(Call.getArgs(), Call.getNumArgs());
  return AlgorithmWriter(Context, Counter, Result)
      .write(Callee->getName(), Args, Call.getType());
}

} // namespace offload::port
