//===- CountedLoop.cpp - A `for` in the form that OpenMP takes ------------===//

#include "CountedLoop.h"
#include "../Analysis/SourceText.h"
#include "AlgorithmLoop.h"
#include "Locals.h"
#include "Lowering.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using clang::BinaryOperator, clang::ForStmt, clang::VarDecl;

namespace offload::port {
namespace {

/// One variable's part of a header's first clause.
struct Start {
  const VarDecl *Var = nullptr;
  const clang::Expr *Value = nullptr;
  /// Its type as written, if the header declares it.
  std::string Specifier = {};
};

struct Header {
  Start Own;
  /// The test is `counter + Lead Sign Bound`, mostly with no `Lead`.
  const clang::Expr *Lead = nullptr, *Bound = nullptr, *Step = nullptr;
  StringRef Sign;
  std::vector<Start> OtherStarts;
  std::vector<const clang::Expr *> OtherSteps;
};

/// How far a loop has come in an iteration, and how far it goes if it runs.
struct Progress {
  std::string Done, Trips;
  /// Holds if it runs.
  std::string Runs;
};

class CountedWriter {
public:
  CountedWriter(const clang::FunctionDecl &Function, const ForStmt &Loop,
                function_ref<std::string(StringRef)> FreeName)
      : Context(Function.getASTContext()), Function(Function), Loop(Loop),
        FreeName(FreeName) {}

  std::optional<CountedLoop> write(StringRef Counter);

private:
  std::string text(const clang::Expr *E);
  std::string factor(const clang::Expr *E);
  std::string statementOf(const Start &First);
  std::optional<Header> headerOf(const ForStmt &For) const;
  bool isSteadyNumber(const clang::Expr *E) const;
  std::optional<std::string> amountOf(const clang::Stmt *Step);
  std::optional<Progress> progressOf(const ForStmt &For, bool MayHaveOthers);
  void addSteps(const clang::Stmt *S, const VarDecl &Var,
                const std::string &Times, std::vector<std::string> &Terms);
  bool isUsedLater(const VarDecl &Var) const;
  void addCounter(const VarDecl &Var, std::string Stride,
                  ArrayRef<Progress> Levels);
  void addCounters(const Header &Head, std::optional<Progress> Outermost);
  std::optional<Progress> countElements(Header &Head, StringRef Counter);
  std::string testOf(const Header &Head);

  const clang::ASTContext &Context;
  const clang::FunctionDecl &Function;
  const ForStmt &Loop;
  function_ref<std::string(StringRef)> FreeName;
  CountedLoop Out;
  bool Failed = false;
};

} // namespace

std::string CountedWriter::text(const clang::Expr *E) {
  StringRef Text = textOf(Context, E->getSourceRange());
  Failed |= Text.empty();
  return Text.str();
}

std::string CountedWriter::factor(const clang::Expr *E) {
  using namespace clang;
  return !isa<DeclRefExpr, IntegerLiteral, MemberExpr, CXXMemberCallExpr,
              ParenExpr>(E->IgnoreUnlessSpelledInSource())
             ? "(" + text(E) + ")"
             : text(E);
}

std::string CountedWriter::statementOf(const Start &First) {
  return First.Specifier + First.Var->getName().str() + " = " +
         text(First.Value);
}

static std::string times(const std::string &Left, const std::string &Right) {
  return Left == "1" ? Right : Right == "1" ? Left : Left + " * " + Right;
}

static void splitCommas(const clang::Expr *E,
                        std::vector<const clang::Expr *> &Parts) {
  const auto *Comma = dyn_cast<BinaryOperator>(E->IgnoreImplicit());
  if (!Comma || !Comma->isCommaOp())
    return Parts.push_back(E->IgnoreImplicit());
  splitCommas(Comma->getLHS(), Parts);
  splitCommas(Comma->getRHS(), Parts);
}

static bool isPointerLike(clang::QualType Ty) {
  return (Ty->isPointerType() && Ty->getPointeeType()->isObjectType()) ||
         libraryClassOf(Ty) == "__normal_iterator";
}

/// Empty unless each part gives one variable a value.
static std::vector<Start> startsOf(const clang::ASTContext &Context,
                                   const clang::Stmt *Clause) {
  std::vector<Start> Starts;
  if (const auto *Group = dyn_cast<clang::DeclStmt>(Clause)) {
    const auto *First = dyn_cast<VarDecl>(*Group->decl_begin());
    StringRef Specifier =
        First ? textOf(Context, {Group->getBeginLoc(), First->getLocation()})
              : "";
    for (const clang::Decl *Member : Group->decls()) {
      const auto *Var = dyn_cast<VarDecl>(Member);
      if (!Var || Specifier.empty() || Specifier.contains('(') ||
          !Var->hasInit() || Var->getInitStyle() != VarDecl::CInit ||
          !Context.hasSameType(Var->getType(), First->getType()) ||
          !(Var->getType()->isArithmeticType() ||
            isPointerLike(Var->getType())))
        return {};
      // A kernel may have a pointer in place of an iterator.
      bool IsDeduced =
          Var->getType()->isRecordType() && Context.getLangOpts().CPlusPlus11 &&
          Context.hasSameType(
              Var->getType(),
              Var->getInit()->IgnoreUnlessSpelledInSource()->getType());
      Starts.push_back(
          {Var, Var->getInit(),
           IsDeduced ? "auto "
                     : Specifier.drop_back(First->getName().size()).str()});
    }
    return Starts;
  }
  std::vector<const clang::Expr *> Parts;
  splitCommas(cast<clang::Expr>(Clause), Parts);
  for (const clang::Expr *Part : Parts) {
    const auto *Assignment = dyn_cast<BinaryOperator>(Part);
    if (!Assignment || Assignment->getOpcode() != clang::BO_Assign ||
        !variableIn(Assignment->getLHS()))
      return {};
    Starts.push_back({variableIn(Assignment->getLHS()), Assignment->getRHS()});
  }
  return Starts;
}

/// Whether \p S uses a variable or a member of this name.
static bool spells(const clang::Stmt *S, StringRef Name) {
  return hasPart(S, [&](const clang::Stmt *Part) {
    if (const auto *Member = dyn_cast<clang::MemberExpr>(Part))
      return Member->getMemberDecl()->getNameAsString() == Name;
    const auto *Use = dyn_cast<clang::DeclRefExpr>(Part);
    return Use && Use->getDecl()->getNameAsString() == Name;
  });
}

/// None unless its other starts can precede that of its counter.
std::optional<Header> CountedWriter::headerOf(const ForStmt &For) const {
  if (!For.getInit() || !For.getCond() || !For.getInc() ||
      For.getConditionVariable())
    return std::nullopt;
  Header Head;
  const clang::Expr *Test = For.getCond()->IgnoreImplicit(), *Left = nullptr;
  if (const auto *Built = dyn_cast<BinaryOperator>(Test)) {
    Left = Built->getLHS(), Head.Bound = Built->getRHS();
    Head.Sign = Built->getOpcodeStr();
  } else if (const auto *Call = dyn_cast<clang::CXXOperatorCallExpr>(Test);
             Call && Call->getNumArgs() == 2) {
    Left = Call->getArg(0), Head.Bound = Call->getArg(1);
    Head.Sign = clang::getOperatorSpelling(Call->getOperator());
  } else if (const auto *Rewritten =
                 dyn_cast<clang::CXXRewrittenBinaryOperator>(Test)) {
    Left = Rewritten->getLHS(), Head.Bound = Rewritten->getRHS();
    Head.Sign = Rewritten->getOpcodeStr();
  }
  if (!is_contained({"<", "<=", ">", ">=", "!="}, Head.Sign))
    return std::nullopt;
  if (const auto *Sum = dyn_cast<BinaryOperator>(Left->IgnoreParenImpCasts());
      Sum && Sum->getOpcode() == clang::BO_Add)
    Left = Sum->getLHS(), Head.Lead = Sum->getRHS();
  const VarDecl *Counter = variableIn(Left);
  if (!Counter || !isRegister(Function, *Counter) ||
      countWrites(&For, *Counter) != 1U + isa<clang::Expr>(For.getInit()))
    return std::nullopt;
  for (const Start &First : startsOf(Context, For.getInit())) {
    if (First.Var == Counter)
      Head.Own = First;
    else if (Head.Own.Var &&
             (countUses(First.Value, *Counter) ||
              spells(Head.Own.Value, First.Var->getName()) ||
              !First.Var->hasLocalStorage() ||
              !(isPlainPointer(Head.Own.Value) ||
                isPlainNumber(Head.Own.Value)) ||
              !(isPlainPointer(First.Value) || isPlainNumber(First.Value) ||
                Head.Own.Value->isEvaluatable(Context))))
      return std::nullopt;
    else
      Head.OtherStarts.push_back(First);
  }
  std::vector<const clang::Expr *> Steps;
  splitCommas(For.getInc(), Steps);
  for (const clang::Expr *Step : Steps)
    if (variableIn(targetOf(Step)) == Counter)
      Head.Step = Step;
    else
      Head.OtherSteps.push_back(Step);
  return Head.Own.Var && Head.Step ? std::optional(Head) : std::nullopt;
}

/// The variables that the header's first clause sets count as steady.
bool CountedWriter::isSteadyNumber(const clang::Expr *E) const {
  return E->getType()->isIntegerType() && isPlainNumber(E) &&
         isSteady(Function, E, Loop.getBody()) &&
         isSteady(Function, E, Loop.getInc());
}

/// What \p Step adds to its variable, as a factor, if that is always the same.
std::optional<std::string> CountedWriter::amountOf(const clang::Stmt *Step) {
  if (const auto *Unary = dyn_cast<clang::UnaryOperator>(Step))
    return Unary->isIncrementOp() ? "1" : "(-1)";
  if (const auto *Call = dyn_cast<clang::CXXOperatorCallExpr>(Step))
    return Call->getOperator() == clang::OO_PlusPlus
               ? std::optional<std::string>("1")
               : std::nullopt;
  const auto *Sum = cast<BinaryOperator>(Step);
  if (Sum->getOpcode() == clang::BO_Assign) {
    Sum = dyn_cast<BinaryOperator>(Sum->getRHS()->IgnoreParenImpCasts());
    if (!Sum || variableIn(Sum->getLHS()) != variableIn(targetOf(Step)))
      return std::nullopt;
  }
  StringRef Sign = Sum->getOpcodeStr();
  const clang::Expr *Amount = Sum->getRHS();
  if (!isSteadyNumber(Amount) || (Sign[0] != '+' && Sign[0] != '-'))
    return std::nullopt;
  return Sign[0] == '+' ? factor(Amount) : "(-(long)" + factor(Amount) + ")";
}

/// Whether \p S may skip the rest of the body that it stands in.
static bool jumps(const clang::Stmt *S, bool Continues, bool Breaks = true) {
  using namespace clang;
  if (!S)
    return false;
  bool IsLoop = isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(S);
  return isa<GotoStmt, IndirectGotoStmt, ReturnStmt, LabelStmt>(S) ||
         (Continues && isa<ContinueStmt>(S)) || (Breaks && isa<BreakStmt>(S)) ||
         any_of(S->children(), [&](const clang::Stmt *Child) {
           return jumps(Child, Continues && !IsLoop,
                        Breaks && !IsLoop && !isa<SwitchStmt>(S));
         });
}

/// None unless \p For counts up by one, between the same values each time.
std::optional<Progress> CountedWriter::progressOf(const ForStmt &For,
                                                  bool MayHaveOthers) {
  std::optional<Header> Head = headerOf(For);
  if (!Head || Head->Lead || !Head->Sign.starts_with("<") ||
      !Head->Own.Var->getType()->isIntegerType() ||
      (!MayHaveOthers &&
       (!Head->OtherStarts.empty() || !Head->OtherSteps.empty())) ||
      amountOf(Head->Step) != "1" || !isSteadyNumber(Head->Own.Value) ||
      !isSteadyNumber(Head->Bound) || jumps(For.getBody(), false))
    return std::nullopt;
  const std::string First = factor(Head->Own.Value), End = factor(Head->Bound);
  const std::string Name = Head->Own.Var->getName().str(),
                    Less = First == "0" ? "" : " - " + First,
                    More = Head->Sign == "<=" ? " + 1" : "";
  auto Group = [](const std::string &Stem, const std::string &Rest) {
    return Rest.empty() ? Stem : "(" + Stem + Rest + ")";
  };
  return Progress{Group(Name, Less),
                  Group(End, First == "1" && !More.empty() ? "" : Less + More),
                  First + " " + Head->Sign.str() + " " + End};
}

/// Adds a term for each step of \p Var that \p S surely makes \p Times.
void CountedWriter::addSteps(const clang::Stmt *S, const VarDecl &Var,
                             const std::string &Times,
                             std::vector<std::string> &Terms) {
  using namespace clang;
  if (!S || !countWrites(S, Var))
    return;
  if (variableIn(targetOf(S)) == &Var)
    if (std::optional<std::string> Amount = amountOf(S))
      return Terms.push_back(times(Times, *Amount));
  if (const auto *Inner = dyn_cast<ForStmt>(S)) {
    if (std::optional<Progress> Level = progressOf(*Inner, false);
        Level && !jumps(Inner->getBody(), true))
      addSteps(Inner->getBody(), Var,
               times(Times,
                     "(" + Level->Runs + " ? (long)" + Level->Trips + " : 0)"),
               Terms);
    return;
  }
  const auto *Binary = dyn_cast<BinaryOperator>(S);
  if ((Binary && !Binary->isLogicalOp()) ||
      isa<CompoundStmt, DeclStmt, CallExpr, CastExpr, ParenExpr, UnaryOperator,
          ArraySubscriptExpr, MemberExpr, FullExpr, MaterializeTemporaryExpr>(
          S))
    for (const clang::Stmt *Child : S->children())
      addSteps(Child, Var, Times, Terms);
}

/// By the text, which also has what an `#if` leaves out.
bool CountedWriter::isUsedLater(const VarDecl &Var) const {
  using namespace clang;
  const clang::Stmt *Body = Function.getBody();
  StringRef Later = textOf(Context, {Loop.getEndLoc(), Body->getEndLoc()});
  if (isDeclaredIn(&Loop, Var))
    return false;
  const SourceManager &Sources = Context.getSourceManager();
  return Later.empty() || hasWord(Later, Var.getName()) ||
         hasPart(Body, [&](const clang::Stmt *Part) {
           if (const auto *Name = dyn_cast<DeclRefExpr>(Part))
             return Name->getDecl() == &Var &&
                    Sources.isBeforeInTranslationUnit(Loop.getEndLoc(),
                                                      Name->getLocation());
           return isa<GotoStmt>(Part) ||
                  (Part != &Loop &&
                   isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(Part) &&
                   hasPart(Part, [&](auto *In) { return In == &Loop; }));
         });
}

/// An iteration of the last of \p Levels advances \p Var by \p Stride.
void CountedWriter::addCounter(const VarDecl &Var, std::string Stride,
                               ArrayRef<Progress> Levels) {
  const std::string Name = Var.getName().str(),
                    First = FreeName(Name + "_start");
  std::string Declaration;
  raw_string_ostream OS(Declaration);
  if (Context.getLangOpts().CPlusPlus)
    OS << "const auto " << First;
  else
    Var.getType().getUnqualifiedType().withConst().print(
        OS, Context.getPrintingPolicy(), First);
  Out.Before.push_back(Declaration + " = " + Name + ";");
  // Each product fits the variable's own type.
  bool IsWide = Context.getTypeSize(Var.getType()) > 32;
  auto Times = [&](const std::string &Count, const std::string &Step) {
    return (IsWide && Step != "1" ? "(long)" : "") + times(Count, Step);
  };
  SmallVector<std::string> Terms, Tests;
  for (const Progress &Level : reverse(Levels)) {
    Terms.push_back(Times(Level.Done, Stride));
    Stride = times(Level.Trips, Stride);
    Tests.push_back(Level.Runs);
  }
  Out.AtIteration.push_back(Name + " = " + First + " + " +
                            join(reverse(Terms), " + ") + ";");
  if (isUsedLater(Var))
    Out.After.push_back(Name + " = " + First + " + (" +
                        join(reverse(Tests), " && ") + " ? " +
                        (IsWide ? "(long)" : "") + Stride + " : 0);");
}

void CountedWriter::addCounters(const Header &Head,
                                std::optional<Progress> Outermost) {
  SmallVector<Progress> Levels;
  if (Outermost)
    Levels.push_back(*Outermost);
  // The whole nest can then be collapsed.
  while (Outermost && Head.OtherSteps.empty() && Out.AtIteration.empty()) {
    const clang::Stmt *Body = Out.Innermost->getBody();
    if (const auto *Block = dyn_cast<clang::CompoundStmt>(Body);
        Block && Block->size() == 1)
      Body = Block->body_front();
    const auto *Inner = dyn_cast<ForStmt>(Body);
    std::optional<Progress> Level =
        Inner ? progressOf(*Inner, false) : std::nullopt;
    // Its counter must hide no name that the loops around it use.
    if (!Level || any_of(Levels, [&](const Progress &Outer) {
          return hasWord(Outer.Done + " " + Outer.Trips,
                         headerOf(*Inner)->Own.Var->getName());
        }))
      break;
    Levels.push_back(*Level);
    Out.Innermost = Inner;
  }
  const clang::Stmt *Body = Out.Innermost->getBody();
  MapVector<const VarDecl *, std::vector<std::string>> Candidates;
  for (const clang::Expr *Step : Head.OtherSteps) {
    const VarDecl *Var = variableIn(targetOf(Step));
    std::optional<std::string> Amount = Var ? amountOf(Step) : std::nullopt;
    if (!(Failed |= !Amount))
      Candidates[Var].push_back(*Amount);
  }
  forEachPart(Body, [&](const clang::Stmt *Part) {
    if (const VarDecl *Var = variableIn(targetOf(Part)))
      Candidates[Var];
  });
  for (auto &[Var, Terms] : Candidates) {
    clang::QualType Ty = Var->getType();
    size_t NumWrites = countWrites(Body, *Var), NumInHeader = Terms.size();
    bool Counts =
        Outermost && !isDeclaredIn(Body, *Var) &&
        (Ty->isPointerType() ? isPointerLike(Ty)
                             : Ty->isIntegerType() && !Ty->isEnumeralType() &&
                                   Context.getTypeSize(Ty) >= 32) &&
        isRegister(Function, *Var) &&
        !(NumWrites && jumps(Body, /*Continues=*/true));
    if (Counts)
      addSteps(Body, *Var, "1", Terms);
    Counts &= Terms.size() == NumInHeader + NumWrites;
    Failed |= NumInHeader && !Counts;
    // One that only statements such as `count++` name is a sum.
    bool IsRead =
        NumInHeader || hasPart(Body, [&, Var = Var](auto *Part) {
          const auto *Value = dyn_cast<clang::Expr>(Part);
          return Value && countUses(Value, *Var) &&
                 (isa<clang::ArraySubscriptExpr, clang::CallExpr>(Value) ||
                  (targetOf(Value) && variableIn(targetOf(Value)) != Var) ||
                  Var->getType()->isPointerType());
        });
    if (Counts && IsRead)
      addCounter(*Var,
                 Terms.size() == 1 ? Terms[0] : "(" + join(Terms, " + ") + ")",
                 Levels);
  }
}

/// For a loop whose counter is a pointer or an iterator, gives \p Counter its
/// place. A pointer from before the loop becomes one of the other steps.
std::optional<Progress> CountedWriter::countElements(Header &Head,
                                                     StringRef Counter) {
  const clang::Expr *First = Head.Own.Value;
  std::string Array = wholeArrayOf(Context, First, Head.Bound);
  auto IsSteady = [&](const clang::Expr *Edge) {
    return isPlainPointer(Edge) && isSteady(Function, Edge, Loop.getBody()) &&
           isSteady(Function, Edge, Loop.getInc());
  };
  if (Head.Lead || (Head.Sign != "<" && Head.Sign != "!=") ||
      amountOf(Head.Step) != "1" || jumps(Loop.getBody(), false) ||
      (Array.empty() && (!IsSteady(First) || !IsSteady(Head.Bound))))
    return std::nullopt;
  std::string Count = "(long)" + Array + ".size()";
  if (Array.empty()) {
    Count = FreeName("count");
    Out.Before.push_back("const long " + Count + " = " + factor(Head.Bound) +
                         " - " + factor(First) + ";");
  }
  Out.Header = ("long " + Counter + " = 0; " + Counter + " < " + Count +
                "; ++" + Counter)
                   .str();
  if (Head.Own.Specifier.empty()) {
    Out.Before.push_back(statementOf(Head.Own) + ";");
    Head.OtherSteps.push_back(Head.Step);
  } else {
    Out.AtIteration.push_back(statementOf(Head.Own) + " + " + Counter.str() +
                              ";");
  }
  return Progress{Counter.str(), Count, "0 < " + Count};
}

/// Turns `i + 1 < n` into `i < n - 1`.
std::string CountedWriter::testOf(const Header &Head) {
  if (!Head.Lead)
    return text(Loop.getCond());
  auto IsAtLeast = [&](const clang::Expr *Value, int64_t Least) {
    clang::Expr::EvalResult Constant;
    return Value->EvaluateAsInt(Constant, Context) &&
           Constant.Val.getInt() >= Least;
  };
  Failed |= !Head.Sign.starts_with("<") || !IsAtLeast(Head.Lead, 1) ||
            !Head.Bound->getType()->isIntegerType();
  // The difference must not wrap.
  if (Head.Bound->getType()->isUnsignedIntegerType()) {
    Failed |= Head.Own.Specifier.empty() || !IsAtLeast(Head.Own.Value, 0) ||
              !isSteadyNumber(Head.Bound);
    Out.Before.push_back("if (" + factor(Head.Bound) +
                         " >= " + factor(Head.Lead) + ")");
  }
  return Head.Own.Var->getName().str() + " " + Head.Sign.str() + " " +
         factor(Head.Bound) + " - " + factor(Head.Lead);
}

std::optional<CountedLoop> CountedWriter::write(StringRef Counter) {
  std::optional<Header> Head = headerOf(Loop);
  if (!Head)
    return std::nullopt;
  Out.Innermost = &Loop;
  for (const Start &Other : Head->OtherStarts) {
    Out.Before.push_back(statementOf(Other) + ";");
    if (!Other.Specifier.empty())
      Out.Hoisted.push_back(Other.Var->getName().str());
  }
  if (isPointerLike(Head->Own.Var->getType())) {
    std::optional<Progress> Elements = countElements(*Head, Counter);
    Failed |= !Elements;
    addCounters(*Head, Elements);
  } else {
    addCounters(*Head, progressOf(Loop, /*MayHaveOthers=*/true));
    Out.Header =
        statementOf(Head->Own) + "; " + testOf(*Head) + "; " + text(Head->Step);
  }
  bool Changes = Head->Lead || !Out.Before.empty() || !Out.AtIteration.empty();
  return Changes && !Failed ? std::optional(Out) : std::nullopt;
}

std::optional<CountedLoop>
countedFormOf(const clang::FunctionDecl &Function, const ForStmt &Loop,
              StringRef Counter,
              function_ref<std::string(StringRef)> FreeName) {
  return CountedWriter(Function, Loop, FreeName).write(Counter);
}

} // namespace offload::port
