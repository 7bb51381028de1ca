//===- Statements.cpp - Statements, and the swaps among them --------------===//

#include "Lowering.h"
#include "offload/Support/Ranges.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclOpenMP.h"
#include "clang/AST/StmtCXX.h"
#include "clang/AST/StmtOpenMP.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace offload::port {

Stmt *Lowering::newStmt(Stmt::KindTy Kind, std::vector<Stmt *> Children,
                        Expr *Value) {
  Stmt &S = Program.Stmts.emplace_back();
  S.Kind = Kind;
  S.Children = std::move(Children);
  S.Value = Value;
  return &S;
}

Stmt *Lowering::lowerTest(const clang::Stmt *Start, const clang::Stmt *Declared,
                          const clang::Expr *Test) {
  Expr *Steps = make(Expr::Sequence, Context.BoolTy);
  for (const clang::Stmt *Before : {Start, Declared}) {
    if (!Before)
      continue;
    Steps->Operands.push_back(make(Expr::Block, Context.VoidTy));
    Steps->Operands.back()->Body = lower(Before);
  }
  Steps->Operands.push_back(Test ? lowerExpr(Test) : literal(1));
  Stmt *Condition =
      newStmt(Stmt::Simple, {},
              Steps->Operands.size() == 1 ? Steps->Operands[0] : Steps);
  Condition->Text = Condition->Value->Text;
  return Condition;
}

static bool hasOddHeader(const clang::ForStmt &For) {
  using namespace clang;
  if (const auto *Group = dyn_cast_or_null<DeclStmt>(For.getInit()))
    if (const auto *Counter = dyn_cast<VarDecl>(*Group->decl_begin());
        Counter && Counter->getInitStyle() != VarDecl::CInit)
      return true;
  const auto *Start = dyn_cast_or_null<BinaryOperator>(For.getInit());
  return isa_and_present<ParenExpr>(For.getInit()) ||
         (Start && isa<ParenExpr>(Start->getLHS())) ||
         (For.getCond() && isa<ParenExpr>(For.getCond()->IgnoreImpCasts()));
}

void Lowering::addPragma(Stmt &Loop, clang::SourceLocation At) {
  if (At.isMacroID())
    Loop.Pragmas.push_back(spanOf(At));
  sort(Loop.Pragmas, ascending(&TextRange::Begin));
}

Stmt *Lowering::lowerLoop(const clang::Stmt *S, std::vector<Stmt *> Children) {
  Stmt *Loop = newStmt(Stmt::Loop, std::move(Children));
  clang::PresumedLoc At = Sources.getPresumedLoc(S->getBeginLoc());
  TextRange Keyword = spanOf(S->getBeginLoc());
  Loop->Line = At.getLine() - Keyword.Source->addedLines(Keyword.Begin);
  Loop->Column = At.getColumn();
  for (const PlainLoop &Plain : Keyword.Source->PlainLoops)
    if (Plain.Keyword == Keyword.Begin) {
      Loop->WrittenOut = &Plain;
      Loop->Line = Plain.Line;
      Loop->Column = Plain.Column;
    }
  Loop->InMacro = S->getBeginLoc().isMacroID();
  Loop->IsFor = isa<clang::ForStmt>(S);
  Loop->HasOddHeader = Loop->IsFor && hasOddHeader(*cast<clang::ForStmt>(S));
  return Loop;
}

/// The load that \p Copy assigns, also through a `void *`. Null if it is none.
static Expr *sourceOf(const Expr &Copy) {
  Expr *Value = Copy.Operands[1];
  while (Value->Kind == Expr::Cast)
    Value = Value->Operands[0];
  return Value->Kind == Expr::Load ? Value : nullptr;
}

/// Makes one Swap of `t = a; a = b; b = t;`, and of longer rotations.
void Lowering::findSwaps(Stmt &Block) {
  auto CopyAt = [&](size_t I) -> Expr * {
    Expr *Step =
        I < Block.Children.size() && Block.Children[I]->Kind == Stmt::Simple
            ? Block.Children[I]->Value
            : nullptr;
    return Step && Step->Kind == Expr::Assign && Step->Opcode == Op::None &&
                   Step->Operands[0]->Ty->Kind == Type::Pointer &&
                   sourceOf(*Step)
               ? Step
               : nullptr;
  };
  for (size_t First = 0; First != Block.Children.size(); ++First) {
    const Variable *Spare =
        CopyAt(First) ? CopyAt(First)->assignedVar() : nullptr;
    if (!Spare || !Spare->Owner)
      continue;
    SmallVector<Expr *> Places = {sourceOf(*CopyAt(First))->Operands[0]};
    for (size_t I = First + 1; Expr *Step = CopyAt(I); ++I) {
      if (!isSame(Step->operand(0), *Places.back()))
        break;
      if (sourceOf(*Step)->loadedVar() != Spare) {
        Places.push_back(sourceOf(*Step)->Operands[0]);
        continue;
      }
      // The spare keeps its copy if anything else may read it.
      Expr *Swap = make(Expr::Swap, Context.VoidTy, Places);
      Swap->Decl = CopyAt(First)->Operands[0]->Decl;
      for (size_t Gone = First + 1; Gone != I; ++Gone)
        Block.Children[Gone]->Value = nullptr;
      Block.Children[I]->Value = Swap;
      // No directive may stand in the middle of it.
      for (size_t Inner = First; Inner != I; ++Inner)
        Block.Children[Inner]->Text.CanAppend =
            Block.Children[Inner + 1]->Text.CanPrepend = false;
      break;
    }
  }
}

void dropSpares(Function &Done) {
  std::set<const Variable *> Spares, Read;
  forEachExpr(*Done.Body, [&](const Expr &E) {
    if (E.Kind == Expr::Swap && E.Decl)
      Spares.insert(E.Decl);
    for (auto [I, Operand] : enumerate(E.Operands))
      if (Operand->Kind == Expr::Var && (E.Kind != Expr::Assign || I))
        Read.insert(Operand->Decl);
  });
  forEachStmt(*Done.Body, [&](const Stmt &Block) {
    for (Stmt *Child : Block.Children)
      if (const Variable *Spare =
              Child->Value ? Child->Value->assignedVar() : nullptr;
          Child->Kind == Stmt::Simple && Spares.count(Spare) &&
          !Read.count(Spare) && sourceOf(*Child->Value))
        Child->Value = nullptr;
  });
}

static Stmt::DirectiveTy directiveOf(const clang::OMPExecutableDirective &S) {
  using namespace clang;
  using Out = port::Stmt;
  if (isa<OMPSimdDirective>(S))
    return Out::Simd;
  if (isa<OMPParallelForDirective, OMPParallelForSimdDirective>(S))
    return Out::ParallelFor;
  if (isa<OMPParallelDirective>(S))
    return Out::Parallel;
  if (isa<OMPForDirective, OMPForSimdDirective>(S))
    return Out::For;
  if (isa<OMPAtomicDirective>(S) &&
      all_of(S.clauses(), IsaPred<OMPUpdateClause>))
    return Out::Atomic;
  return isa<OMPBarrierDirective, OMPSingleDirective, OMPMasterDirective,
             OMPCriticalDirective, OMPAtomicDirective, OMPFlushDirective>(S)
             ? Out::Synchronize
             : Out::OtherDirective;
}

Stmt *Lowering::lowerBare(const clang::Stmt *S) {
  using namespace clang;
  using Out = port::Stmt;
  if (const auto *Value = dyn_cast<clang::Expr>(S))
    return newStmt(Out::Simple, {}, lowerExpr(Value));
  if (const auto *Group = dyn_cast<DeclStmt>(S)) {
    port::Expr *Steps = make(port::Expr::Sequence, Context.VoidTy);
    Out *Declaration = newStmt(Out::Simple);
    for (const Decl *Member : Group->decls()) {
      if (const auto *Declared = dyn_cast<VarDecl>(Member)) {
        Steps->Operands.push_back(declare(Declared));
        Declaration->Declares.push_back(variableOf(Declared));
      }
    }
    Declaration->Value =
        Steps->Operands.size() == 1 ? Steps->Operands[0] : Steps;
    return Declaration;
  }
  SaveAndRestore Scope(ScopeEnd, spanOf(S->getSourceRange()).End);
  if (const auto *If = dyn_cast<IfStmt>(S))
    return newStmt(Out::If,
                   {lowerTest(If->getInit(), If->getConditionVariableDeclStmt(),
                              If->getCond()),
                    lower(If->getThen()), lower(If->getElse())});
  if (const auto *For = dyn_cast<ForStmt>(S))
    return lowerLoop(For,
                     {lower(For->getInit()),
                      lowerTest(nullptr, For->getConditionVariableDeclStmt(),
                                For->getCond()),
                      lower(For->getInc()), lower(For->getBody())});
  if (const auto *While = dyn_cast<WhileStmt>(S))
    return lowerLoop(While,
                     {lower(nullptr),
                      lowerTest(nullptr, While->getConditionVariableDeclStmt(),
                                While->getCond()),
                      lower(nullptr), lower(While->getBody())});
  if (const auto *Do = dyn_cast<DoStmt>(S))
    return lowerLoop(Do, {lower(nullptr),
                          lowerTest(nullptr, nullptr, Do->getCond()),
                          lower(nullptr), lower(Do->getBody())});
  if (const auto *RangeFor = dyn_cast<CXXForRangeStmt>(S)) {
    Out *Start = newStmt(Out::Block, {lower(RangeFor->getInit()),
                                      lower(RangeFor->getRangeStmt()),
                                      lower(RangeFor->getBeginStmt()),
                                      lower(RangeFor->getEndStmt())});
    return lowerLoop(RangeFor,
                     {Start, lowerTest(nullptr, nullptr, RangeFor->getCond()),
                      lower(RangeFor->getInc()),
                      newStmt(Out::Block, {lower(RangeFor->getLoopVarStmt()),
                                           lower(RangeFor->getBody())})});
  }
  if (const auto *Return = dyn_cast<ReturnStmt>(S)) {
    const clang::Expr *Value = Return->getRetValue();
    return newStmt(Out::Return, {},
                   !Value             ? nullptr
                   : ReturnsReference ? addressOf(lowerExpr(Value))
                                      : lowerExpr(Value));
  }
  if (isa<BreakStmt, ContinueStmt>(S))
    return newStmt(isa<BreakStmt>(S) ? Out::Break : Out::Continue);
  if (isa<GotoStmt, IndirectGotoStmt>(S)) {
    Current->HasGoto = true;
    return newStmt(Out::Goto);
  }
  if (const auto *Directive = dyn_cast<OMPExecutableDirective>(S)) {
    const clang::Stmt *Body =
        Directive->hasAssociatedStmt() ? Directive->getRawStmt() : nullptr;
    Out *Region = newStmt(Out::OpenMP, {lower(Body)});
    addPragma(*Region->Children[0], Directive->getBeginLoc());
    Program.HasTargetRegions |=
        isOpenMPTargetExecutionDirective(Directive->getDirectiveKind());
    if (isOpenMPTargetDataManagementDirective(Directive->getDirectiveKind()))
      Program.DeviceData = spanOf(Directive->getBeginLoc());
    Region->Directive = directiveOf(*Directive);
    if (Directive->getBeginLoc().isFileID() &&
        Directive->getEndLoc().isFileID()) {
      TextRange &Text = Region->DirectiveText =
          spanOf(Directive->getBeginLoc());
      Text.End = StringRef(Text.Source->Code)
                     .take_front(Sources.getFileOffset(Directive->getEndLoc()))
                     .rtrim()
                     .size();
    }
    auto Collect = [&](auto Clauses, std::vector<const Variable *> &Vars) {
      for (const auto *Clause : Clauses)
        for (const clang::Expr *Item : Clause->varlist()) {
          const auto *Ref = dyn_cast<DeclRefExpr>(Item->IgnoreImpCasts());
          const auto *Declared =
              Ref ? dyn_cast<VarDecl>(Ref->getDecl()) : nullptr;
          if (Declared)
            Vars.push_back(namedVariable(Declared));
          // The IR cannot say that each thread has its own section or member.
          if (Region->Directive == Out::Parallel &&
              (!Declared || isa<OMPCapturedExprDecl>(Declared)))
            Region->Directive = Out::OtherDirective;
        }
    };
    Collect(Directive->getClausesOfKind<OMPPrivateClause>(), Region->Private);
    Collect(Directive->getClausesOfKind<OMPFirstprivateClause>(),
            Region->FirstPrivate);
    Collect(Directive->getClausesOfKind<OMPLastprivateClause>(),
            Region->LastPrivate);
    Collect(Directive->getClausesOfKind<OMPReductionClause>(), Region->Reduced);
    return Region;
  }
  if (const auto *Marked = dyn_cast<AttributedStmt>(S)) {
    Out *Inner = lower(Marked->getSubStmt());
    for (const Attr *Hint : Marked->getAttrs())
      if (isa<LoopHintAttr>(Hint))
        addPragma(*Inner, Hint->getLocation());
    return Inner;
  }
  if (const auto *Assembly = dyn_cast<AsmStmt>(S)) {
    SmallVector<port::Expr *> Operands;
    for (const clang::Stmt *Operand :
         const_cast<AsmStmt *>(Assembly)->children())
      Operands.push_back(argument(cast<clang::Expr>(Operand)));
    return newStmt(Out::Simple, {}, unknown("asm", Context.VoidTy, Operands));
  }

  Out *Compound = newStmt(isa<SwitchStmt>(S)   ? Out::Switch
                          : isa<CXXTryStmt>(S) ? Out::Try
                                               : Out::Block);
  Compound->IsCase = isa<SwitchCase>(S);
  if (const auto *Handler = dyn_cast<CXXCatchStmt>(S);
      Handler && Handler->getExceptionDecl())
    Compound->Children.push_back(newStmt(
        Out::Simple, {},
        unknown("catch", Context.VoidTy,
                addressOf(name(variableOf(Handler->getExceptionDecl()))))));
  for (const clang::Stmt *Child : S->children())
    if (Child)
      Compound->Children.push_back(lower(Child));
  if (const auto *Braces = dyn_cast<CompoundStmt>(S)) {
    Compound->Braced = Braces->getLBracLoc().isFileID() &&
                       none_of(Braces->body(), IsaPred<SwitchCase>);
    findSwaps(*Compound);
  }
  return Compound;
}

/// The statement in which \p S ends.
static const clang::Stmt *tailOf(const clang::Stmt *S) {
  using namespace clang;
  const clang::Stmt *Last = nullptr;
  if (const auto *Directive = dyn_cast<OMPExecutableDirective>(S))
    Last = Directive->hasAssociatedStmt() ? Directive->getRawStmt() : nullptr;
  else if (isa<IfStmt, ForStmt, WhileStmt, CXXForRangeStmt, SwitchStmt,
               SwitchCase, LabelStmt, AttributedStmt, CXXTryStmt, CXXCatchStmt>(
               S))
    for (const clang::Stmt *Child : S->children())
      Last = Child ? Child : Last;
  return Last ? tailOf(Last) : S;
}

Stmt *Lowering::lower(const clang::Stmt *S) {
  if (!S)
    return newStmt(Stmt::Block);
  Stmt *Lowered = lowerBare(S);
  if (Lowered->Text.Source)
    return Lowered;
  const clang::Stmt *Tail = tailOf(S);
  Lowered->Text =
      spanOf({S->getBeginLoc(), Tail->getEndLoc()},
             !isa<clang::CompoundStmt, clang::DeclStmt, clang::NullStmt,
                  clang::OMPExecutableDirective>(Tail));
  return Lowered;
}

} // namespace offload::port
