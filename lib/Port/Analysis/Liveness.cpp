//===- Liveness.cpp - Where a variable's value is still needed ------------===//

#include "Liveness.h"

using namespace llvm;

namespace offload::port {

static FirstUse onlyMaybe(FirstUse Use) {
  return Use == FirstUse::Writes ? FirstUse::Neither : Use;
}

static FirstUse either(FirstUse A, FirstUse B) {
  if (A == FirstUse::Reads || B == FirstUse::Reads)
    return FirstUse::Reads;
  return A == B ? A : FirstUse::Neither;
}

/// Whether \p Place is some member of the record of \p Var.
static bool isMember(const Expr &Place, const LivePlace &Var) {
  return Place.Kind == Expr::Field && !Place.Name.empty() &&
         !Var.Member.empty() && Place.operand(0).Kind == Expr::Var &&
         Place.operand(0).Decl == &Var.Whole;
}

static FirstUse firstUse(const Expr &E, const LivePlace &Var) {
  if (E.Kind == Expr::Var)
    return E.Decl == &Var.Whole ? FirstUse::Reads : FirstUse::Neither;
  if (isMember(E, Var))
    return E.Name == Var.Member ? FirstUse::Reads : FirstUse::Neither;
  if (E.Body)
    return firstUse(*E.Body, Var);
  if (E.Kind == Expr::Assign && E.Opcode == Op::None &&
      (E.assignedVar() == &Var.Whole ||
       (isMember(E.operand(0), Var) && E.operand(0).Name == Var.Member)))
    return firstUse(E.operand(1), Var) == FirstUse::Reads ? FirstUse::Reads
                                                          : FirstUse::Writes;
  for (auto [I, Operand] : enumerate(E.Operands)) {
    FirstUse Use = firstUse(*Operand, Var);
    if (I &&
        (E.Kind == Expr::Select || E.Opcode == Op::And || E.Opcode == Op::Or))
      Use = onlyMaybe(Use);
    if (Use != FirstUse::Neither)
      return Use;
  }
  return FirstUse::Neither;
}

static FirstUse firstUse(ArrayRef<Stmt *> Stmts, const LivePlace &Var) {
  bool Jumps = false;
  // A GO TO may pass a write, which then holds only up to the next label.
  bool Passes = false, IsWritten = false;
  for (const Stmt *S : Stmts) {
    IsWritten &= !S->IsJumpTarget;
    FirstUse Use = IsWritten ? FirstUse::Neither : firstUse(*S, Var);
    if (Use == FirstUse::Reads || (Use == FirstUse::Writes && !Passes))
      return Jumps ? onlyMaybe(Use) : Use;
    IsWritten |= Use == FirstUse::Writes;
    Jumps |= leavesBy(*S, Stmt::Break) || leavesBy(*S, Stmt::Continue);
    Passes |= S->Owner && S->Owner->IsFortran && S->Owner->HasGoto &&
              leavesBy(*S, Stmt::Goto);
  }
  return FirstUse::Neither;
}

/// If a jump may lead to any of its statements.
static FirstUse anyUse(const Stmt &S, const LivePlace &Var) {
  FirstUse Use = FirstUse::Neither;
  forEachExpr(S, [&](const Expr &E) {
    if (E.loadedVar() == &Var.Whole || E.Kind == Expr::Swap ||
        isMember(E, Var) ||
        (E.assignedVar() == &Var.Whole && E.Opcode != Op::None))
      Use = either(Use, firstUse(E, Var));
  });
  return Use;
}

/// From any of the labels of \p Switch on.
static FirstUse useInCases(const Stmt &Switch, const LivePlace &Var) {
  const Stmt &Body = *Switch.Children.back();
  bool AreOutermost = true;
  forEachStmt(Body, [&](const Stmt &S) {
    if (S.IsCase && S.enclosing(Stmt::Switch) == &Switch)
      AreOutermost &= S.Parent == &Body || S.Parent->IsCase;
  });
  if (!AreOutermost)
    return anyUse(Switch, Var);
  FirstUse Use =
      onlyMaybe(firstUse(ArrayRef(Switch.Children).drop_back(), Var));
  for (auto [I, S] : enumerate(Body.Children))
    if (S->IsCase)
      Use = either(Use, firstUse(ArrayRef(Body.Children).drop_front(I), Var));
  return Use;
}

/// From the test of a loop on.
static FirstUse repeatedUse(const Stmt &Loop, const LivePlace &Var) {
  FirstUse Body = firstUse(Loop.body(), Var);
  FirstUse Step =
      Body == FirstUse::Writes ? Body : firstUse(*Loop.Children[2], Var);
  return onlyMaybe(either(firstUse(Loop.test(), Var), either(Body, Step)));
}

FirstUse firstUse(const Stmt &S, const LivePlace &Var) {
  if (S.Value)
    return firstUse(*S.Value, Var);
  if (S.Kind == Stmt::Switch)
    return useInCases(S, Var);
  if (S.Kind == Stmt::Try)
    return anyUse(S, Var);
  if (S.Kind != Stmt::If && S.Kind != Stmt::Loop)
    return firstUse(S.Children, Var);
  FirstUse Start = firstUse(*S.Children[0], Var);
  if (Start != FirstUse::Neither)
    return Start;
  return S.Kind == Stmt::Loop ? repeatedUse(S, Var)
                              : either(firstUse(*S.Children[1], Var),
                                       firstUse(*S.Children[2], Var));
}

/// Whether an assignment surely precedes \p Reader, with no way in between for
/// a jump, or from \p Other. Only Fortran's statements say where jumps lead.
static bool followsWrite(const Stmt &Reader, const LivePlace &Var,
                         const Stmt *Other) {
  for (const Stmt *At = &Reader; const Stmt *Outer = At->Parent; At = Outer) {
    if (Outer->Kind != Stmt::Block)
      continue;
    for (const Stmt *Earlier : reverse(make_range(
             Outer->Children.begin(), find(Outer->Children, At) + 1))) {
      if (any_of(make_pointee_range(Earlier->Children), hasJumpTarget) ||
          (Other && Other->isWithin(*Earlier)))
        return false;
      if (firstUse(*Earlier, Var) == FirstUse::Writes &&
          (Earlier == At || !leavesBy(*Earlier, Stmt::Goto)))
        return true;
      if (Earlier->IsJumpTarget)
        return false;
    }
  }
  return false;
}

bool isReadAtStart(const Variable &Var) {
  const Stmt &Body = *Var.Owner->Body;
  if (!Var.Owner->HasGoto)
    return firstUse(Body, Var) == FirstUse::Reads;
  return findExpr(Body, [&](const Expr &E) {
    return E.loadedVar() == &Var && !followsWrite(*E.Parent, Var, nullptr);
  });
}

bool isReadAfter(const Stmt &S, const LivePlace &Var) {
  if (S.Owner->HasGoto) {
    // Only a loop that sets it first is known not to need it.
    return findExpr(*S.Owner->Body, [&](const Expr &E) {
      const Stmt *Loop = E.Parent->enclosing(Stmt::Loop);
      while (Loop && firstUse(*Loop, Var) != FirstUse::Writes)
        Loop = Loop->enclosing(Stmt::Loop);
      return (E.loadedVar() == &Var.Whole || isMember(E, Var)) && !Loop &&
             !E.Parent->isWithin(S) &&
             !(S.Owner->IsFortran && followsWrite(*E.Parent, Var, &S));
    });
  }
  bool Jumps = false;
  for (const Stmt *At = &S; const Stmt *Outer = At->Parent; At = Outer) {
    FirstUse Use = FirstUse::Neither;
    if (Outer->Kind == Stmt::Block) {
      ArrayRef<Stmt *> Later =
          ArrayRef(Outer->Children)
              .drop_until([&](const Stmt *Child) { return Child == At; })
              .drop_front();
      Use = firstUse(Later, Var);
      if (Use == FirstUse::Writes && !Jumps && !Outer->enclosing(Stmt::Try))
        return false;
      Jumps |= any_of(Later, [](const Stmt *Child) { return leaves(*Child); });
    } else if (Outer->Kind == Stmt::Loop) {
      Use =
          either(firstUse(*Outer->Children[2], Var), repeatedUse(*Outer, Var));
      Jumps = false;
    } else if (Outer->Value) {
      return true;
    } else if (Outer->Kind == Stmt::Try) {
      for (const Stmt *Handler : drop_begin(Outer->Children))
        Use = either(Use, anyUse(*Handler, Var));
    }
    if (Use == FirstUse::Reads)
      return true;
  }
  return false;
}

} // namespace offload::port
