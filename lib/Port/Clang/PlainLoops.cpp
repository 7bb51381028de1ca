//===- PlainLoops.cpp - Ranges and algorithms as plain loops --------------===//

#include "PlainLoops.h"
#include "../Analysis/SourceText.h"
#include "../System/Paths.h"
#include "AlgorithmLoop.h"
#include "CopyLoop.h"
#include "CountedLoop.h"
#include "Locals.h"
#include "Lowering.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/AST/StmtCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace offload::port {
namespace {

/// New text for bytes of the user's file.
struct Replacement {
  unsigned Begin, End;
  std::string Text;

  bool operator==(const Replacement &Other) const {
    return std::tie(Begin, End, Text) ==
           std::tie(Other.Begin, Other.End, Other.Text);
  }
};

/// The first replacement starts where the statement does.
struct Candidate {
  /// Empty if the statement cannot be written out.
  std::vector<Replacement> Replacements;
  unsigned End = 0;
  /// The place of the `for` in the first replacement.
  unsigned Keyword = 0;
  unsigned Line = 0, Column = 0;
  std::string Counter, Algorithm, Result;
  bool SetsUp = false, IsBraced = false;
};

class Finder : public clang::DynamicRecursiveASTVisitor {
public:
  Finder(clang::ASTContext &Context, const WantedLoops &Wanted)
      : Context(Context), Sources(Context.getSourceManager()), Wanted(Wanted) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(clang::Decl *Declared) override;
  bool VisitStmt(clang::Stmt *S) override;

  /// By the place of the loop or the call.
  std::map<clang::FileID, std::map<unsigned, Candidate>> Candidates;

private:
  bool isWanted(clang::SourceLocation At) const;
  bool isWanted(const clang::CallExpr &Call) const;
  std::optional<unsigned> endOf(const clang::Stmt &S) const;
  std::string freeName(ArrayRef<StringRef> Stems,
                       function_ref<bool(StringRef)> IsTaken) const;
  void add(clang::SourceLocation At, function_ref<void(Candidate &)> Write);
  void writeRange(const clang::CXXForRangeStmt &Loop, Candidate &Out);
  unsigned endOfLine(unsigned At) const;
  void startBody(const clang::Stmt &Loop, const clang::Stmt &Body,
                 clang::SourceLocation Close, ArrayRef<std::string> Lines,
                 Candidate &Out) const;
  void writeCounted(const clang::ForStmt &Loop, bool InBlock, Candidate &Out);
  void writeCall(const clang::CallExpr &Call, const clang::Stmt &Around,
                 bool IsWhole, bool InBlock, Candidate &Out);
  void findCalls(const clang::Stmt *Part, const clang::Stmt &Around);

  clang::ASTContext &Context;
  const clang::SourceManager &Sources;
  const WantedLoops &Wanted;
  const clang::FunctionDecl *Current = nullptr;
  /// Of the file of the candidate that is being written.
  StringRef Text, Newline;
  /// The files without their comments.
  std::map<clang::FileID, std::string> BlankedTexts;
  /// Those that the new text of the current function declares.
  std::vector<std::string> NewNames;
  /// The innermost loops of nests that are written as a whole.
  SmallPtrSet<const clang::Stmt *, 4> NestEnds;
  /// The calls that stand in a wanted loop.
  SmallPtrSet<const clang::Stmt *, 16> InnerCalls;
};

} // namespace

bool Finder::TraverseDecl(clang::Decl *Declared) {
  if (!Declared || Sources.isInSystemHeader(Declared->getLocation()))
    return true;
  const auto *Function = dyn_cast<clang::FunctionDecl>(Declared);
  auto IsShared = [&](clang::SourceLocation At) {
    return Wanted.SharedFiles.count(
        sys::path::filename(Sources.getFilename(Sources.getFileLoc(At))).str());
  };
  // Another unit may have an instance that the new text does not fit.
  if (Function && (Function->isTemplated() || Function->isConstexpr() ||
                   (Function->isTemplateInstantiation() &&
                    IsShared(Function->getEndLoc()))))
    return true;
  SaveAndRestore Outer(Current, Function ? Function : Current);
  if (Function && !Outer.get())
    NewNames.clear();
  return clang::DynamicRecursiveASTVisitor::TraverseDecl(Declared);
}

bool Finder::isWanted(clang::SourceLocation At) const {
  if (!Current || !At.isFileID())
    return false;
  clang::PresumedLoc Where = Sources.getPresumedLoc(At);
  return Wanted.Positions.count({sys::path::filename(Where.getFilename()).str(),
                                 Where.getLine(), Where.getColumn()});
}

static bool hasLoop(const clang::Stmt *S) {
  using namespace clang;
  return S && (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(S) ||
               any_of(S->children(), hasLoop));
}

bool Finder::isWanted(const clang::CallExpr &Call) const {
  const clang::FunctionDecl *Callee = Call.getDirectCallee();
  if (!Current || !Callee || !Call.getBeginLoc().isFileID())
    return false;
  if (isWanted(Call.getExprLoc()))
    return true;
  return Callee->isInStdNamespace() &&
         (InnerCalls.contains(&Call) ||
          (Wanted.Algorithms.count(Callee->getNameAsString()) &&
           !hasLoop(Current->getBody())));
}

/// With its semicolon.
std::optional<unsigned> Finder::endOf(const clang::Stmt &S) const {
  clang::SourceLocation Last = S.getEndLoc();
  if (!Last.isFileID())
    return std::nullopt;
  unsigned Offset = Sources.getFileOffset(Last);
  const clang::Stmt *Tail = &S;
  while (isa<clang::IfStmt, clang::ForStmt, clang::CXXForRangeStmt,
             clang::WhileStmt>(Tail))
    for (const clang::Stmt *Child : Tail->children())
      Tail = Child ? Child : Tail;
  if (isa<clang::CompoundStmt, clang::DeclStmt, clang::NullStmt>(Tail))
    return Offset + 1;
  std::optional<clang::Token> Next =
      clang::Lexer::findNextToken(Last, Sources, Context.getLangOpts());
  if (!Next || !Next->is(clang::tok::semi))
    return std::nullopt;
  return Sources.getFileOffset(Next->getEndLoc());
}

std::string Finder::freeName(ArrayRef<StringRef> Stems,
                             function_ref<bool(StringRef)> IsTaken) const {
  StringRef Function = textOf(Context, Current->getSourceRange());
  for (unsigned Count = 1;; ++Count)
    for (StringRef Stem : Stems)
      if (std::string Name = Stem.str() + (Count == 1 ? "" : utostr(Count));
          !hasWord(Function.empty() ? Text : Function, Name) && !IsTaken(Name))
        return Name;
}

/// Each instance of a template has to give the same text.
void Finder::add(clang::SourceLocation At,
                 function_ref<void(Candidate &)> Write) {
  auto [Id, Offset] = Sources.getDecomposedLoc(At);
  Text = Sources.getBufferData(Id);
  Newline = Text.split('\n').first.ends_with("\r") ? "\r\n" : "\n";
  std::map<unsigned, Candidate> &InFile = Candidates[Id];
  auto Earlier = make_range(InFile.begin(), InFile.lower_bound(Offset));
  unsigned Start =
      Sources.getFileOffset(Sources.getFileLoc(Current->getBeginLoc()));
  Candidate New;
  New.Line = Sources.getPresumedLineNumber(At);
  New.Column = Sources.getPresumedColumnNumber(At);
  New.Counter = freeName({"i", "j", "k"}, [&, Offset = Offset](StringRef Name) {
    return any_of(make_second_range(Earlier), [&](const Candidate &Outer) {
      return Outer.End > Offset && Outer.Counter == Name;
    });
  });
  New.Result = freeName({"total"}, [&](StringRef Name) {
    return any_of(Earlier, [&](const auto &Other) {
      return Other.first > Start && Other.second.Result == Name;
    });
  });
  Write(New);
  if (auto [Old, IsNew] = InFile.emplace(Offset, New);
      !IsNew && Old->second.Replacements != New.Replacements)
    Old->second.Replacements.clear();
}

void Finder::writeRange(const clang::CXXForRangeStmt &Loop, Candidate &Out) {
  Out.Result.clear();
  const clang::Expr *Range = Loop.getRangeInit();
  std::optional<unsigned> End = endOf(*Loop.getBody());
  if (Loop.getInit() || Range->isTypeDependent() ||
      !isContiguous(Range->getType()) || !isPlainName(Range) || !End ||
      !Loop.getRParenLoc().isFileID() || !Loop.getColonLoc().isFileID() ||
      !Loop.getBody()->getBeginLoc().isFileID())
    return;
  auto OffsetOf = [&](clang::SourceLocation At) {
    return Sources.getFileOffset(At);
  };
  unsigned Begin = OffsetOf(Loop.getBeginLoc()), Open = Text.find('(', Begin);
  std::string Array = textOf(Context, Range->getSourceRange()).str();
  StringRef Declared =
      Text.slice(Open + 1, OffsetOf(Loop.getColonLoc())).trim();
  if (Array.empty() || hasWord(Array, Loop.getLoopVariable()->getName()) ||
      Loop.getLoopVariable()->getName().empty())
    return;
  bool IsArray = Range->getType()->isArrayType();
  std::string Head = (Text.slice(Begin, Open + 1) +
                      (IsArray ? "unsigned long " : "std::size_t ") +
                      Out.Counter + " = 0; " + Out.Counter + " < " +
                      (IsArray ? "sizeof " + Array + " / sizeof *" + Array
                               : Array + ".size()") +
                      "; ++" + Out.Counter + ")")
                         .str();
  Out.Replacements = {{Begin, OffsetOf(Loop.getRParenLoc()) + 1, Head}};
  Out.End = *End;
  startBody(Loop, *Loop.getBody(), Loop.getRParenLoc(),
            Declared.str() + " = " + Array + "[" + Out.Counter + "];", Out);
}

/// Past a comment that ends the line of \p At, if nothing else does.
unsigned Finder::endOfLine(unsigned At) const {
  StringRef Rest = Text.drop_front(At).split('\n').first.rtrim();
  return Rest.ltrim().starts_with("//") ? At + Rest.size() : At;
}

/// Makes \p Lines the first of the \p Body of \p Loop, whose header ends at
/// \p Close.
void Finder::startBody(const clang::Stmt &Loop, const clang::Stmt &Body,
                       clang::SourceLocation Close, ArrayRef<std::string> Lines,
                       Candidate &Out) const {
  std::string Indent =
                  Newline.str() +
                  indentAt(Text, Sources.getFileOffset(Loop.getBeginLoc())),
              Inner = Indent + indentStepOf(Text);
  bool Braced = isa<clang::CompoundStmt>(Body);
  unsigned Opened =
               Sources.getFileOffset(Braced ? Body.getBeginLoc() : Close) + 1,
           Next = endOfLine(Opened);
  std::string Start = (Braced ? "" : " {") + Text.slice(Opened, Next).str() +
                      Inner + join(Lines, Inner);
  if (!Text.drop_front(Next).ltrim(" \t\r").starts_with("\n")) {
    Start += Inner;
    Next = Text.find_first_not_of(" \t", Next);
  }
  Out.Replacements.push_back({Opened, Next, Start});
  if (Braced)
    return;
  unsigned End = endOfLine(*endOf(Body));
  Out.Replacements.push_back({End, End, Indent + "}"});
  Out.End = std::max(Out.End, End);
}

/// Whether no pragma, and no macro that may be one, stands before \p At.
static bool followsCode(StringRef Code, unsigned At) {
  StringRef Before = Code.take_front(At).rtrim();
  StringRef Line = Before.substr(Before.rfind('\n') + 1).ltrim();
  return !Line.starts_with("#") && !Line.contains("_Pragma") &&
         (StringRef(";{}:").contains(Before.back()) || Line.ends_with("else") ||
          (Before.back() == ')' &&
           (hasWord(Line, "for") || hasWord(Line, "if") ||
            hasWord(Line, "while"))));
}

/// \p InBlock: other statements can stand beside \p Loop.
void Finder::writeCounted(const clang::ForStmt &Loop, bool InBlock,
                          Candidate &Out) {
  Out.Result.clear();
  std::optional<CountedLoop> Form =
      countedFormOf(*Current, Loop, Out.Counter, [&](StringRef Stem) {
        std::string Name = freeName(
            Stem, [&](StringRef Name) { return is_contained(NewNames, Name); });
        return NewNames.emplace_back(Name);
      });
  std::optional<unsigned> End = endOf(*Loop.getBody());
  if (!Form || !End || !Loop.getRParenLoc().isFileID())
    return;
  const clang::ForStmt &Last = *Form->Innermost;
  unsigned Begin = Sources.getFileOffset(Loop.getBeginLoc()),
           Close = Sources.getFileOffset(Loop.getRParenLoc()),
           Open = Text.find('(', Begin) + 1;
  std::string &Code = BlankedTexts[Sources.getFileID(Loop.getBeginLoc())];
  if (Code.empty())
    Code = blankComments(Text, Context.getLangOpts());
  // Another build may have other steps.
  if (!followsCode(Code, Begin) ||
      StringRef(Code).slice(Begin, *End).contains('#') ||
      StringRef(Code).slice(Begin, Close) != Text.slice(Begin, Close) ||
      !Last.getBeginLoc().isFileID() || !Last.getRParenLoc().isFileID() ||
      !Last.getBody()->getBeginLoc().isFileID() || !endOf(*Last.getBody()))
    return;
  StringRef Function = textOf(Context, Current->getSourceRange());
  StringRef Whole = Text.slice(Begin, *End);
  bool NeedsScope =
      (!InBlock && !Form->Before.empty()) ||
      any_of(Form->Hoisted, [&](StringRef Name) {
        return Function.empty() ||
               hasWord(
                   {Function.begin(), size_t(Whole.begin() - Function.begin())},
                   Name) ||
               hasWord({Whole.end(), size_t(Function.end() - Whole.end())},
                       Name);
      });
  if (NeedsScope) {
    Form->Before.insert(Form->Before.begin(), "{");
    Form->After.emplace_back("}");
  }
  const std::string Indent = Newline.str() + indentAt(Text, Begin);
  std::string Head;
  for (const std::string &Line : Form->Before)
    Head += Line + Indent;
  Out.Keyword = Head.size();
  Out.SetsUp = true;
  Out.IsBraced = isa<clang::CompoundStmt>(Last.getBody());
  Out.End = *End;
  // A header that only has other blanks stays as it is.
  auto Tokens = [](std::string Clauses) {
    erase_if(Clauses, isSpace);
    return Clauses;
  };
  const std::string Old = Text.slice(Open, Close).str();
  Out.Replacements = {
      {Begin, Close + 1,
       Head + Text.slice(Begin, Open).str() +
           (Tokens(Old) == Tokens(Form->Header) ? Old : Form->Header) + ")"}};
  if (!Form->AtIteration.empty())
    startBody(Last, *Last.getBody(), Last.getRParenLoc(), Form->AtIteration,
              Out);
  if (!Form->After.empty()) {
    Out.End = std::max(Out.End, endOfLine(*End));
    Out.Replacements.push_back(
        {Out.End, Out.End, Indent + join(Form->After, Indent)});
  }
  if (!Form->AtIteration.empty())
    NestEnds.insert(&Last);
}

/// The `*` before \p Call, if \p Around only loads a value through that.
static const clang::Expr *loadThrough(const clang::CallExpr &Call,
                                      const clang::Stmt &Around) {
  using namespace clang;
  const clang::Expr *Found = nullptr;
  forEachPart(&Around, [&](const clang::Stmt *Part) {
    const auto *Load = dyn_cast<ImplicitCastExpr>(Part);
    if (!Load || Load->getCastKind() != CK_LValueToRValue)
      return;
    const clang::Expr *Place = Load->getSubExpr()->IgnoreParens(),
                      *Operand = nullptr;
    if (const auto *Star = dyn_cast<UnaryOperator>(Place))
      Operand = Star->getOpcode() == UO_Deref ? Star->getSubExpr() : nullptr;
    else if (const auto *Star = dyn_cast<CXXOperatorCallExpr>(Place))
      Operand = Star->getOperator() == OO_Star ? Star->getArg(0) : nullptr;
    if (Operand && Operand->IgnoreUnlessSpelledInSource() == &Call)
      Found = Place;
  });
  return Found;
}

/// \p IsWhole: the call is all of the statement \p Around.
void Finder::writeCall(const clang::CallExpr &Call, const clang::Stmt &Around,
                       bool IsWhole, bool InBlock, Candidate &Out) {
  std::optional<AlgorithmLoop> Loop =
      loopOfAlgorithm(Context, Call, Out.Counter, Out.Result);
  if (!Loop && IsWhole)
    Loop = loopOfCopy(Context, Call, Out.Counter);
  std::optional<unsigned> End = endOf(Around);
  if (!Loop || Loop->Start.empty() != IsWhole || !End ||
      !Around.getBeginLoc().isFileID() || !Call.getEndLoc().isFileID())
    return;
  const clang::Expr *Replaced =
      Loop->GivesElement ? loadThrough(Call, Around) : &Call;
  if (!Replaced || !Replaced->getBeginLoc().isFileID() ||
      !Replaced->getEndLoc().isFileID())
    return;
  unsigned Begin = Sources.getFileOffset(Around.getBeginLoc());
  std::string Indent = Newline.str() + indentAt(Text, Begin);
  std::string New = IsWhole ? "" : Loop->Start + Indent;
  if (!Loop->Before.empty())
    New = (InBlock ? "" : "{" + Indent) + join(Loop->Before, Indent) + Indent;
  Out.SetsUp = !Loop->Before.empty();
  Out.Algorithm = Call.getDirectCallee()->getNameAsString();
  Out.Keyword = New.size();
  Out.End = *End;
  New += Loop->Head + (Loop->IsBlock ? " {" : "");
  const std::string Inner = Indent + indentStepOf(Text);
  for (const std::string &Line : Loop->Body)
    New += Line.empty() ? Newline.str() : Inner + Line;
  if (Loop->IsBlock || (!Loop->Before.empty() && !InBlock))
    New += Indent + "}";
  if (IsWhole) {
    Out.Result.clear();
    Out.Replacements = {{Begin, *End, New}};
    return;
  }
  Out.Replacements = {{Begin, Begin, New + Indent},
                      {Sources.getFileOffset(Replaced->getBeginLoc()),
                       Sources.getFileOffset(Replaced->getEndLoc()) + 1,
                       Out.Result}};
}

/// Looks for a call in \p Part whose loop can run before the statement \p
/// Around: it runs once, and all else that may come first has no effect.
void Finder::findCalls(const clang::Stmt *Part, const clang::Stmt &Around) {
  using namespace clang;
  if (const auto *Call = dyn_cast<CallExpr>(Part);
      Call && isWanted(*Call) && Call->getDirectCallee()->isInStdNamespace())
    return add(Call->getExprLoc(), [&](Candidate &Out) {
      writeCall(*Call, Around, /*IsWhole=*/false, /*InBlock=*/true, Out);
    });
  const auto *Binary = dyn_cast<BinaryOperator>(Part);
  const auto *Group = dyn_cast<DeclStmt>(Part);
  if ((Binary && Binary->isLogicalOp()) ||
      (Group &&
       !(Group->isSingleDecl() && isa<VarDecl>(Group->getSingleDecl()) &&
         cast<VarDecl>(Group->getSingleDecl())->hasLocalStorage())) ||
      !(Binary || Group ||
        isa<ReturnStmt, CallExpr, CastExpr, ParenExpr, UnaryOperator, FullExpr,
            MaterializeTemporaryExpr>(Part)))
    return;
  for (const clang::Stmt *Child : Part->children())
    if (Child && all_of(Part->children(), [&](const clang::Stmt *Other) {
          return Other == Child ||
                 !cast<clang::Expr>(Other)->HasSideEffects(Context);
        }))
      findCalls(Child, Around);
}

bool Finder::VisitStmt(clang::Stmt *S) {
  using namespace clang;
  if (const auto *Loop = dyn_cast<CXXForRangeStmt>(S);
      Loop && isWanted(Loop->getBeginLoc()))
    add(Loop->getBeginLoc(), [&](Candidate &Out) { writeRange(*Loop, Out); });
  if (isa<ForStmt, CXXForRangeStmt>(S) && isWanted(S->getBeginLoc()))
    forEachPart(S, [&](const clang::Stmt *Part) {
      if (const auto *Call = dyn_cast<CallExpr>(Part);
          Call && Call->getNumArgs() >= 3 &&
          !Call->getArg(0)->getType()->isArithmeticType())
        InnerCalls.insert(Call);
    });
  SmallVector<const clang::Stmt *> Statements;
  if (const auto *Block = dyn_cast<CompoundStmt>(S))
    append_range(Statements, Block->body());
  else if (const auto *If = dyn_cast<IfStmt>(S))
    Statements = {If->getThen(), If->getElse()};
  else if (const auto *For = dyn_cast<ForStmt>(S))
    Statements = {For->getBody()};
  else if (const auto *While = dyn_cast<WhileStmt>(S))
    Statements = {While->getBody()};
  for (const clang::Stmt *Statement : Statements) {
    if (const auto *Loop = dyn_cast_or_null<ForStmt>(Statement);
        Loop && isWanted(Loop->getBeginLoc()) &&
        !hasPart(Loop, [&](auto *Part) { return NestEnds.contains(Part); }))
      add(Loop->getBeginLoc(), [&](Candidate &Out) {
        writeCounted(*Loop, isa<CompoundStmt>(S), Out);
      });
    const auto *Value = dyn_cast_or_null<clang::Expr>(Statement);
    if (Value && Value->isInstantiationDependent())
      continue;
    const auto *Call =
        Value ? dyn_cast<CallExpr>(Value->IgnoreImplicit()) : nullptr;
    if (Call && isWanted(*Call))
      add(Call->getExprLoc(), [&](Candidate &Out) {
        writeCall(*Call, *Statement, /*IsWhole=*/true, isa<CompoundStmt>(S),
                  Out);
      });
    else if (isa<CompoundStmt>(S))
      findCalls(Statement, *Statement);
  }
  return true;
}

static WrittenOutFile writeFile(StringRef Text,
                                const std::map<unsigned, Candidate> &InFile) {
  std::vector<const Candidate *> Chosen;
  std::vector<std::pair<const Replacement *, size_t>> Changes;
  for (const Candidate &New : make_second_range(InFile)) {
    // One in a lambda goes with the text of the algorithm around it.
    if (New.Replacements.empty() || any_of(Changes, [&](const auto &Old) {
          unsigned Begin = New.Replacements[0].Begin;
          return Old.first->Begin <= Begin &&
                 (Begin < Old.first->End || Begin == Old.first->Begin);
        }))
      continue;
    for (const Replacement &Change : New.Replacements)
      Changes.emplace_back(&Change, Chosen.size());
    Chosen.push_back(&New);
  }
  // Of two braces at one place, the inner loop's comes first.
  stable_sort(Changes, [](const auto &A, const auto &B) {
    return std::pair(A.first->Begin, B.second) <
           std::pair(B.first->Begin, A.second);
  });
  WrittenOutFile Result = {"", std::vector<PlainLoop>(Chosen.size())};
  unsigned Copied = 0;
  for (auto [Change, Index] : Changes) {
    Result.Text += Text.slice(Copied, Change->Begin);
    unsigned Begin = Result.Text.size();
    Result.Text += Change->Text;
    Copied = Change->End;
    Result.Loops[Index].Pieces.push_back(
        {Begin, unsigned(Result.Text.size()),
         Text.slice(Change->Begin, Change->End).str()});
    for (auto [Open, Loop] : zip_equal(Chosen, Result.Loops))
      if (!Loop.Pieces.empty() && Copied <= Open->End &&
          (Change->Begin < Open->End || &Loop == &Result.Loops[Index]))
        Loop.End = Result.Text.size() + Open->End - Copied;
  }
  Result.Text += Text.drop_front(Copied);
  for (auto [Written, Loop] : zip_equal(Chosen, Result.Loops)) {
    Loop.Begin = Loop.Pieces[0].Begin;
    Loop.Keyword = Loop.Begin + Written->Keyword;
    Loop.Line = Written->Line;
    Loop.Column = Written->Column;
    Loop.Algorithm = Written->Algorithm;
    Loop.Result = Written->Result;
    Loop.SetsUp = Written->SetsUp;
    Loop.IsBraced = Written->IsBraced;
  }
  return Result;
}

StringMap<WrittenOutFile> writeOutLoops(clang::ASTContext &Context,
                                        const WantedLoops &Wanted) {
  StringMap<WrittenOutFile> Files;
  if (Wanted.Positions.empty())
    return Files;
  Finder Search(Context, Wanted);
  Search.TraverseAST(Context);
  const clang::SourceManager &Sources = Context.getSourceManager();
  for (const auto &[Id, InFile] : Search.Candidates) {
    WrittenOutFile Written = writeFile(Sources.getBufferData(Id), InFile);
    if (auto Entry = Sources.getFileEntryRefForID(Id);
        Entry && !Written.Loops.empty())
      Files[realPath(Entry->getName())] = std::move(Written);
  }
  return Files;
}

} // namespace offload::port
