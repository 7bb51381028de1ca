//===- NullPointers.cpp - Which pointers may be null ----------------------===//

#include "NullPointers.h"
#include "../PortContext.h"

using namespace llvm;

namespace offload::port {

static bool isAddress(PortContext &Ctx, const CallContext &CallCtx,
                      const Expr &Value);

static bool isAddress(PortContext &Ctx, const CallContext &CallCtx,
                      const Variable &Var) {
  if (const Expr *Passed = CallCtx.argumentFor(Var))
    return isAddress(Ctx, *CallCtx.Caller, *Passed);
  const Expr *OnlyWrite = Var.Writes.size() == 1 ? Var.Writes[0] : nullptr;
  return Var.isRegister() && OnlyWrite && OnlyWrite->Initializes &&
         OnlyWrite->Operands[1]->loadedVar() != &Var &&
         isAddress(Ctx, CallCtx, OnlyWrite->operand(1));
}

static bool isAddress(PortContext &Ctx, const CallContext &CallCtx,
                      const Expr &Value) {
  if (const Variable *Var = Value.loadedVar())
    return isAddress(Ctx, CallCtx, *Var);
  if (Value.Kind == Expr::Cast || Value.Kind == Expr::Sequence)
    return !Value.Operands.empty() &&
           isAddress(Ctx, CallCtx, *Value.Operands.back());
  if (Value.Kind != Expr::Call)
    return is_contained({Expr::Allocate, Expr::Address, Expr::Decay,
                         Expr::VectorData, Expr::Binary},
                        Value.Kind);
  const CallContext *Callee = Ctx.Memory.calleeOf(CallCtx, Value);
  bool Always = Callee && !Callee->IsMerged;
  if (Always)
    forEachStmt(*Value.Callee->Body, [&](const Stmt &S) {
      if (S.Kind == Stmt::Return)
        Always &= S.Value && isAddress(Ctx, *Callee, *S.Value);
    });
  return Always;
}

bool mayBeNull(PortContext &Ctx, const Symbol &Base, const Stmt &At) {
  if (At.Owner->IsFortran)
    return !Base.Ty->Presence.empty() || Base.root()->IsOptional;
  return Base.Kind != Symbol::Data && Base.Ty->Kind == Type::Pointer &&
         !Ctx.onEveryPath(At, [&](const CallContext &CallCtx) {
           return Base.Kind == Symbol::Var &&
                  isAddress(Ctx, CallCtx, *Base.Decl);
         });
}

static bool getsNull(const CallContext &CallCtx, const Variable &Var,
                     std::set<const Variable *> &Visited);

static bool isNull(const CallContext &CallCtx, const Expr &Value,
                   std::set<const Variable *> &Visited) {
  if (const Variable *Var = Value.loadedVar())
    return getsNull(CallCtx, *Var, Visited);
  if (Value.Kind == Expr::Select || Value.Kind == Expr::Cast)
    return any_of(
        drop_begin(Value.Operands, Value.Kind == Expr::Select),
        [&](const Expr *Arm) { return isNull(CallCtx, *Arm, Visited); });
  return Value.Kind == Expr::Literal;
}

static bool getsNull(const CallContext &CallCtx, const Variable &Var,
                     std::set<const Variable *> &Visited) {
  if (!Visited.insert(&Var).second)
    return false;
  if (const Expr *Passed =
          Var.Owner == CallCtx.Fn ? CallCtx.argumentFor(Var) : nullptr)
    return isNull(*CallCtx.Caller, *Passed, Visited);
  return any_of(Var.Writes, [&](const Expr *Write) {
    return Write->Kind == Expr::Assign && Write->Opcode == Op::None &&
           isNull(CallCtx, Write->operand(1), Visited);
  });
}

bool getsNull(PortContext &Ctx, const Symbol &Base, const Stmt &At) {
  return !At.Owner->IsFortran && Base.Kind == Symbol::Var &&
         Base.Ty->Kind == Type::Pointer &&
         !Ctx.onEveryPath(At, [&](const CallContext &CallCtx) {
           std::set<const Variable *> Visited;
           return !getsNull(CallCtx, *Base.Decl, Visited);
         });
}

static bool isPassedNull(const CallContext &CallCtx, const Expr &Value) {
  if (const Variable *Var = Value.loadedVar()) {
    const Expr *Passed =
        Var->Owner == CallCtx.Fn ? CallCtx.argumentFor(*Var) : nullptr;
    return Passed && isPassedNull(*CallCtx.Caller, *Passed);
  }
  if (Value.Kind == Expr::Select || Value.Kind == Expr::Cast)
    return any_of(drop_begin(Value.Operands, Value.Kind == Expr::Select),
                  [&](const Expr *Arm) { return isPassedNull(CallCtx, *Arm); });
  return Value.Kind == Expr::Literal;
}

const Symbol *doubtfulPointerTo(PortContext &Ctx, const AccessSummary &Summary,
                                const Symbol &Sym, const Stmt &Loop) {
  for (const Symbol *Up = &Sym; Up; Up = Up->Parent) {
    if (Up->Kind != Symbol::Deref || Up->isReferent() ||
        Up->Parent->bareName() == "this")
      continue;
    const Variable *Var =
        Up->Parent->Kind == Symbol::Var ? Up->Parent->Decl : nullptr;
    // A loop that gets a null pointer has no iterations.
    if (!Summary.SurelyUsed.count(Up) ||
        (Var && Var->Owner == Loop.Owner &&
         !Ctx.onEveryPath(Loop, [&](const CallContext &CallCtx) {
           const Expr *Passed = CallCtx.argumentFor(*Var);
           return !Passed || !isPassedNull(*CallCtx.Caller, *Passed);
         })))
      return Up->Parent;
  }
  return nullptr;
}

bool mayFault(PortContext &Ctx, const Symbol &Sym, const Stmt &At) {
  if (Sym.Kind == Symbol::Element ||
      (Sym.Kind == Symbol::Field && Sym.root()->IsOptional))
    return true;
  return Sym.Kind == Symbol::Deref && !Sym.isReferent() &&
         Sym.Parent->bareName() != "this" && mayBeNull(Ctx, *Sym.Parent, At);
}

} // namespace offload::port
