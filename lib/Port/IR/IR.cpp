//===- IR.cpp - The port's intermediate representation --------------------===//

#include "IR.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/Path.h"
#include <map>

using namespace llvm;

namespace offload::port {

int File::addedLines(unsigned At) const {
  int Added = 0;
  for (const PlainLoop &Loop : PlainLoops)
    for (const auto &[Begin, End, Original] : Loop.Pieces)
      if (Begin < At)
        Added += StringRef(Text).slice(Begin, std::min(At, End)).count('\n') -
                 (End <= At ? StringRef(Original).count('\n') : 0);
  return Added;
}

std::string File::originalText() const {
  std::multimap<unsigned, const PlainLoop::Piece *> Pieces;
  for (const PlainLoop &Loop : PlainLoops)
    for (const PlainLoop::Piece &Piece : Loop.Pieces)
      Pieces.emplace(Piece.Begin, &Piece);
  std::string Result = Text;
  for (const auto &[Begin, Piece] : reverse(Pieces))
    Result.replace(Begin, Piece->End - Begin, Piece->Original);
  for (unsigned At : Silenced)
    Result[At] = '$';
  return Result;
}

unsigned TextRange::line() const {
  if (!Source)
    return 0;
  return StringRef(Source->Text).take_front(Begin).count('\n') + 1 -
         Source->addedLines(Begin);
}

std::string TextRange::position(const TextRange &From) const {
  if (!Source)
    return "an unknown line";
  std::string Name = sys::path::filename(Source->Path).str();
  return (Source == From.Source ? "line " : Name + ":") +
         std::to_string(line());
}

Op updateOf(const Expr &Step) {
  if (Step.Kind != Expr::Assign)
    return Op::None;
  Op Opcode = Step.Opcode;
  const Expr &Value = Step.operand(1);
  auto IsOld = [&](const Expr *Operand) {
    return Operand->Kind == Expr::Load &&
           isSame(Operand->operand(0), Step.operand(0));
  };
  if (Opcode == Op::None && Value.Kind == Expr::Binary &&
      (IsOld(Value.Operands[0]) ||
       (Value.Opcode != Op::Sub && IsOld(Value.Operands[1]))))
    Opcode = Value.Opcode;
  return Opcode == Op::Sub ? Op::Add : Opcode;
}

const Variable *variableAround(const Expr &Place) {
  const Expr *Part = &Place;
  for (;;) {
    const Expr *Start = Part->Kind == Expr::Index ? Part->Operands[0] : nullptr;
    if (Part->Kind == Expr::Field)
      Part = Part->Operands[0];
    else if (Start && Start->Kind == Expr::Decay)
      Part = Start->Operands[0];
    else
      return Part->Kind == Expr::Var ? Part->Decl : nullptr;
  }
}

bool isSame(const Expr &A, const Expr &B) {
  if (&A == &B)
    return true;
  bool Pure =
      A.isPure() || (A.Kind == Expr::Opaque && A.Text.editable() &&
                     B.Text.editable() && A.Text.text() == B.Text.text());
  return Pure && A.Kind == B.Kind && A.Opcode == B.Opcode &&
         A.Value == B.Value && A.Name == B.Name && A.Decl == B.Decl &&
         equal(A.Operands, B.Operands,
               [](const Expr *X, const Expr *Y) { return isSame(*X, *Y); });
}

const Stmt *Stmt::enclosing(KindTy OuterKind) const {
  const Stmt *Outer = Parent;
  while (Outer && Outer->Kind != OuterKind)
    Outer = Outer->Parent;
  return Outer;
}

bool Stmt::isWithin(const Stmt &Outer) const {
  return this == &Outer || (Parent && Parent->isWithin(Outer));
}

static void forEachOwnExpr(const Expr &Root,
                           function_ref<void(const Expr &)> Visit) {
  Visit(Root);
  for (const Expr *Operand : Root.Operands)
    forEachOwnExpr(*Operand, Visit);
}

void forEachStmt(const Stmt &Root, function_ref<void(const Stmt &)> Visit) {
  Visit(Root);
  if (Root.Value)
    forEachOwnExpr(*Root.Value, [&](const Expr &E) {
      if (E.Body)
        forEachStmt(*E.Body, Visit);
    });
  for (const Stmt *Child : Root.Children)
    forEachStmt(*Child, Visit);
}

void forEachExpr(const Expr &Root, function_ref<void(const Expr &)> Visit) {
  forEachOwnExpr(Root, [&](const Expr &E) {
    Visit(E);
    if (E.Body)
      forEachExpr(*E.Body, Visit);
  });
}

void forEachExpr(const Stmt &Root, function_ref<void(const Expr &)> Visit) {
  forEachStmt(Root, [&](const Stmt &S) {
    if (S.Value)
      forEachOwnExpr(*S.Value, Visit);
  });
}

bool reaches(const Stmt &S, function_ref<bool(const Expr &)> Test) {
  SetVector<const Stmt *> Bodies;
  Bodies.insert(&S);
  bool Reaches = false;
  for (size_t I = 0; I != Bodies.size() && !Reaches; ++I)
    forEachExpr(*Bodies[I], [&](const Expr &Step) {
      Reaches |= Test(Step);
      if (Step.Callee && Step.Callee->Body)
        Bodies.insert(Step.Callee->Body);
    });
  return Reaches;
}

bool leavesBy(const Stmt &Root, Stmt::KindTy Jump) {
  bool Leaves = false;
  forEachStmt(Root, [&](const Stmt &S) {
    if (S.Kind != Jump)
      return;
    auto Caught = [&](Stmt::KindTy By) {
      const Stmt *Target = S.enclosing(By);
      return Target && Target->isWithin(Root);
    };
    bool Local = Jump == Stmt::Break || Jump == Stmt::Continue;
    Leaves |= !(Local && Caught(Stmt::Loop)) &&
              !(Jump == Stmt::Break && Caught(Stmt::Switch)) &&
              !(S.JumpsWithin && S.JumpsWithin->isWithin(Root));
  });
  return Leaves;
}

bool leaves(const Stmt &Root) {
  return leavesBy(Root, Stmt::Return) || leavesBy(Root, Stmt::Break) ||
         leavesBy(Root, Stmt::Continue) || leavesBy(Root, Stmt::Goto);
}

bool hasJumpTarget(const Stmt &Root) {
  return Root.IsJumpTarget ||
         any_of(make_pointee_range(Root.Children), hasJumpTarget);
}

[[maybe_unused]] static bool hasItsOperands(const Expr &E) {
  size_t Count = E.Operands.size();
  switch (E.Kind) {
  case Expr::Var:
    return Count == 0 && E.Decl;
  case Expr::Block:
    return Count == 0 && E.Body;
  case Expr::Literal:
  case Expr::Constant:
    return Count <= (E.Kind == Expr::Constant);
  case Expr::Index:
  case Expr::Binary:
  case Expr::Assign:
    return Count == 2;
  case Expr::Select:
  case Expr::NewVector:
    return Count == 3 || (Count == 2 && E.Kind == Expr::NewVector);
  case Expr::Call:
    return E.Callee;
  case Expr::LibraryCall:
    return Count == E.ArgEffects.size();
  case Expr::Sequence:
  case Expr::Swap:
  case Expr::Opaque:
    return true;
  default:
    return Count == 1;
  }
}

static void linkParents(Stmt &S, Stmt *Parent, const Function &Owner);

/// \p Lent: the value goes to a function that does not keep it.
static void linkParents(Expr &E, Stmt &Within, bool Lent) {
  assert(hasItsOperands(E) && "an expression does not fit its kind");
  assert((E.Kind == Expr::Assign ||
          !(E.Initializes || E.Moves || E.IsPostfix || E.IsFinite)) &&
         (E.Kind == Expr::Call || !E.AtScopeEnd) &&
         (E.Kind == Expr::LibraryCall || !E.OnDevice) &&
         "an expression has the flags of another kind");
  E.Parent = &Within;
  if (E.Body)
    linkParents(*E.Body, &Within, *Within.Owner);
  for (auto [I, Operand] : enumerate(E.Operands)) {
    linkParents(*Operand, Within,
                E.Kind == Expr::Cast ? Lent
                                     : E.Kind == Expr::LibraryCall &&
                                           E.ArgEffects[I] != ArgEffect::Keep);
    if (Operand->Kind != Expr::Var)
      continue;
    if (E.Kind == Expr::Address) {
      Operand->Decl->AddressTaken = true;
      Operand->Decl->AddressEscapes |= !Lent;
    }
    if (E.Kind == Expr::Address || E.Kind == Expr::Swap ||
        (E.Kind == Expr::Assign && I == 0))
      Operand->Decl->Writes.push_back(&E);
  }
}

static void linkParents(Stmt &S, Stmt *Parent, const Function &Owner) {
  assert((S.Kind != Stmt::If || S.Children.size() == 3) &&
         (S.Kind != Stmt::Loop || S.Children.size() == 4) &&
         "a statement lacks a child");
  S.Parent = Parent;
  S.Owner = &Owner;
  if (S.Value)
    linkParents(*S.Value, S, false);
  for (Stmt *Child : S.Children)
    linkParents(*Child, &S, Owner);
}

void ProgramIR::link() {
  std::map<std::pair<const File *, unsigned>, unsigned> Copies;
  bool HasMain = false;
  for (Function &Fn : Functions) {
    HasMain |= Fn.Name == "main" && Fn.Body;
    if (!Fn.Body)
      continue;
    linkParents(*Fn.Body, nullptr, Fn);
    ++Copies[{Fn.Text.Source, Fn.Text.Begin}];
  }
  CallsUnreadCode = any_of(Exprs, [](const Expr &Call) {
    return Call.Kind == Expr::Call && Call.Parent && !Call.Callee->Body;
  });
  for (Function &Fn : Functions) {
    Fn.NumCopies = Copies[{Fn.Text.Source, Fn.Text.Begin}];
    // A file that was not read may have its own copy of a header's function,
    // and a patch changes that too.
    bool Reachable =
        Fn.IsExternal || (Fn.Text.Source && Fn.Text.Source->IsHeader);
    Fn.Escapes |= (!HasMain || CallsUnreadCode) && Reachable;
  }
}

} // namespace offload::port
