//===- Values.cpp - Expressions, calls, and what they touch ---------------===//

#include "../ErrorReports.h"
#include "Executor.h"
#include "offload/Facts/LibraryFunctions.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace offload::port {

/// \p Where becomes the last operand.
void Executor::obstruct(const Refusal &Cause, const TextRange &Where) {
  if (!Summary.Obstacle)
    Summary.Obstacle.emplace(Cause).Operands.push_back(
        Where.position(Root.Fn->Text));
}

void Executor::addUse(const Symbol *Sym, const Expr &Where) {
  if (Quiet)
    return;
  Summary.Uses.push_back({Sym, &Where, Top != &Root});
  if (all_of(Scopes, [](const ControlScope *Scope) { return Scope->Loop; }))
    for (; Sym; Sym = Sym->Parent)
      Summary.SurelyUsed.insert(Sym);
}

Access &Executor::record(Access::KindTy Kind, const SymbolicValue &At,
                         const Expr *Where,
                         function_ref<ObjectSet(const CallContext &)> Touches) {
  Access &Acc = Summary.Accesses.emplace_back();
  Acc.Kind = Kind;
  Acc.Base = At.Place ? At.Place : At.Base;
  for (const MaybeFormula &Subscript : At.Subscripts)
    Acc.Subscripts.push_back({Subscript, Subscript});
  Acc.Partial = At.InElement;
  Acc.OnDevice = OnDevice;
  Acc.AtScopeEnd = AtScopeEnd;
  Acc.Wide = At.Wide;
  Acc.InCallee = Top != &Root;
  Acc.Scopes = Scopes;
  Acc.Where = Where;
  Acc.TopStmt = TopStmt;
  for (const CallContext *CallCtx : Top->Contexts)
    Acc.Objects.push_back(Ctx.Memory.withFields(Touches(*CallCtx)));
  if (Kind != Access::Write && Kind != Access::Free)
    return Acc;
  // A character may be a part of anything.
  bool IsTyped = Where && Where->isPlace() && Where->Ty->isNumber() &&
                 Where->Ty->Bytes > 1;
  std::vector<ObjectSet> &OfType =
      Summary.WrittenAs[IsTyped ? Where->Ty->Kind : Type::Other];
  OfType.resize(Acc.Objects.size());
  for (auto [I, Objects] : enumerate(Acc.Objects)) {
    Summary.Written[I] |= Objects;
    OfType[I] |= Objects;
  }
  return Acc;
}

void Executor::record(Access::KindTy Kind, const SymbolicValue &At,
                      const Expr &Place) {
  if (!At.IsLocal && !Quiet)
    record(Kind, At, &Place, [&](const CallContext &CallCtx) {
      return Ctx.Memory.addressOf(CallCtx, Place).Objects;
    });
}

SymbolicValue Executor::offset(SymbolicValue Pointer, const SymbolicValue &By) {
  if (Pointer.Place && By.Number != MaybeFormula(0))
    return {};
  if (Pointer.Base && !Pointer.InElement) {
    MaybeFormula &Last = Pointer.Subscripts.back();
    Last = Ctx.Symbols.apply(Op::Add, Last, By.Number);
    Pointer.Wide |= By.Wide;
  }
  return Pointer;
}

SymbolicValue Executor::decay(SymbolicValue Array) {
  if (Array.Place)
    return startOf(Array.Place);
  if (Array.Base && !Array.InElement)
    Array.Subscripts.emplace_back(0);
  return Array;
}

SymbolicValue Executor::address(const Expr &Place) {
  switch (Place.Kind) {
  case Expr::Var: {
    SymbolicValue Local;
    Local.IsLocal =
        Place.Decl->Owner && (Top != &Root || Place.Decl->Name.empty() ||
                              Declared.count(Place.Decl));
    return Local.IsLocal ? Local : placeOf(Ctx.Symbols.variable(*Place.Decl));
  }
  case Expr::Field: {
    SymbolicValue Whole = address(Place.operand(0));
    if (Whole.Place && Place.Name.empty())
      return {};
    if (Whole.Place)
      return placeOf(
          Ctx.Symbols.part(Symbol::Field, Whole.Place, Place.Ty, &Place));
    Whole.InElement = Whole.Base;
    return Whole;
  }
  case Expr::Index: {
    SymbolicValue Pointer = eval(Place.operand(0));
    SymbolicValue Index = eval(Place.operand(1));
    // The arrays in `tiles(t)` have names.
    if (Pointer.Base && Pointer.Base->Ty->Rank == 1 &&
        Pointer == startOf(Pointer.Base) && Place.Ty->Kind == Type::Record &&
        !Place.Ty->IsPlainData)
      if (const Symbol *Record =
              Ctx.Symbols.element(*Pointer.Base, Index.Number))
        return placeOf(Record);
    return offset(Pointer, Index);
  }
  case Expr::Deref: {
    SymbolicValue Pointer = eval(Place.operand(0));
    // `p->x` is taken as a name, and `*p` as an element.
    const Symbol *Base = Pointer.Base;
    if (Base && Pointer == startOf(Base) && Base->Ty->Kind == Type::Pointer &&
        Base->Kind != Symbol::Data && Place.Operands[0]->Kind == Expr::Load &&
        (Base->Ty->IsReference || Top->Fn->IsFortran ||
         (!Place.Ty->isNumber() && Place.Ty->Kind != Type::Array)))
      return placeOf(Ctx.Symbols.part(Symbol::Deref, Base, Place.Ty));
    return Pointer;
  }
  default:
    return eval(Place);
  }
}

SymbolicValue Executor::contentOf(const Symbol *Place) {
  if (Place->Ty->Kind == Type::Integer)
    return numberOf(Formula::of(Place), Place->Ty->Bytes == sizeof(int64_t));
  return Place->Ty->Kind == Type::Pointer ? startOf(Place) : SymbolicValue();
}

SymbolicValue Executor::read(const Expr &Place, const Expr &Where,
                             const SymbolicValue &At) {
  bool Register = Place.Kind == Expr::Var && Place.Decl->isRegister();
  if (Register && Top->Values.count(Place.Decl))
    return Top->Values[Place.Decl];
  bool IsInquiry = Place.Kind == Expr::Field && Place.operand(0).Ty->Element &&
                   Top->Fn->IsFortran;
  if (!Register && !IsInquiry)
    record(Access::Read, At, Place);
  if (!At.Place)
    return {};
  addUse(At.Place, Where);
  return contentOf(At.Place);
}

SymbolicValue Executor::assign(const Expr &Step) {
  const Expr &Place = Step.operand(0);
  SymbolicValue New = eval(Step.operand(1)), At = address(Place), Old;
  if (Step.Opcode != Op::None) {
    Old = read(Place, Place, At);
    if (Place.Ty->Kind != Type::Pointer) {
      New = numberOf(Ctx.Symbols.apply(Step.Opcode, Old.Number, New.Number),
                     Old.Wide || New.Wide);
    } else {
      New.Number = Ctx.Symbols.apply(Step.Opcode, 0, New.Number);
      New = offset(Old, New);
    }
  }
  if (Place.Ty->Kind != Type::Integer || Place.Ty->Bytes < sizeof(int))
    New.Number.reset();
  if (Place.Kind == Expr::Var && Place.Decl->isRegister()) {
    Top->Values[Place.Decl] = New;
    if (Top == &Root)
      Summary.Assigned.insert(Place.Decl);
  } else {
    record(Access::Write, At, Place);
    if (At.Place)
      addUse(At.Place, Place);
  }
  return Step.IsPostfix ? Old : New;
}

void Executor::swap(const Expr &Step) {
  obstruct({Refusal::SwapsPointers}, Step.Parent->Text);
  std::vector<const Symbol *> Places;
  for (const Expr *Operand : Step.Operands) {
    const Symbol *Place = address(*Operand).Place;
    if (Place && Operand->Ty->Kind == Type::Vector)
      Place = Ctx.Symbols.part(Symbol::Data, Place, Operand->Ty);
    Places.push_back(
        Operand->Kind == Expr::Var && Top->Values.count(Operand->Decl) ? nullptr
                                                                       : Place);
  }
  if (!is_contained(Places, nullptr)) {
    // A copy that was made before now means the other array.
    for (Frame *Active = Top; Active; Active = Active->Caller)
      for (auto &Entry : Active->Values)
        if (is_contained(Places, Entry.second.Base))
          Entry.second = {};
    Summary.Swaps.push_back(Places);
    return;
  }
  for (const Expr *Operand : Step.Operands) {
    if (Operand->Kind != Expr::Var || !Operand->Decl->isRegister()) {
      record(Access::Write, {}, *Operand);
      continue;
    }
    Top->Values[Operand->Decl] = {};
    if (Top == &Root)
      Summary.Assigned.insert(Operand->Decl);
  }
}

SymbolicValue Executor::binary(const Expr &E) {
  SymbolicValue Left = eval(E.operand(0));
  if (E.Opcode == Op::And || E.Opcode == Op::Or) {
    choose(E.operand(0), [&](bool Taken) {
      return Taken == (E.Opcode == Op::And) ? eval(E.operand(1))
                                            : SymbolicValue();
    });
    return {};
  }
  SymbolicValue Right = eval(E.operand(1));
  if (E.Ty->Kind == Type::Pointer) {
    Right.Number = Ctx.Symbols.apply(E.Opcode, 0, Right.Number);
    return offset(Left, Right);
  }
  if (E.Ty->Kind != Type::Integer)
    return {};
  return numberOf(Ctx.Symbols.apply(E.Opcode, Left.Number, Right.Number),
                  Left.Wide || Right.Wide || E.Ty->Bytes == sizeof(int64_t));
}

/// Whether \p Pointer is an array in a record, and has \p Bytes.
static bool fitsMember(const Expr &Pointer, const MaybeFormula &Bytes) {
  const Expr &Start = Pointer.Kind == Expr::Cast ? Pointer.operand(0) : Pointer;
  std::optional<int64_t> Count = Bytes ? Bytes->asConstant() : std::nullopt;
  return Start.Kind == Expr::Decay && Count &&
         uint64_t(*Count) <= Start.operand(0).Ty->Bytes;
}

/// Takes `memcpy` and its kin as loops over elements. Returns whether it can.
bool Executor::callMemIntrinsic(const Expr &Call) {
  if (Quiet || Call.Operands.size() != 3 ||
      !is_contained({"memcpy", "memmove", "memset"}, Call.Name) ||
      is_contained(Call.ArgEffects, ArgEffect::Keep))
    return false;
  // Nothing may happen twice, should the arguments not do.
  for (const Expr *Operand : Call.Operands)
    if (findExpr(*Operand, [](const Expr &E) {
          return !E.isPure() && E.Kind != Expr::Cast;
        }))
      return false;
  SymbolicValue Bytes = eval(Call.operand(2));
  std::vector<std::tuple<const Expr *, SymbolicValue, Formula>> Runs;
  std::vector<std::pair<const Expr *, SymbolicValue>> Rows;
  for (unsigned I : {1, 0}) {
    const Expr *Operand = Call.Operands[I];
    SymbolicValue At =
        eval(Operand->Kind == Expr::Cast ? Operand->operand(0) : *Operand);
    if (Call.ArgEffects[I] == ArgEffect::None || At.IsLocal)
      continue;
    // A row of a table has no name, and so needs no length. Nor does a member
    // of an element.
    if (KernelLoop &&
        (At.Base ? At.InElement && fitsMember(*Operand, Bytes.Number)
                 : !At.Place)) {
      Rows.emplace_back(Operand, At);
      continue;
    }
    const Type *Element = At.Base ? At.Base->Ty->Element : nullptr;
    if (!Element || Element->Kind == Type::Array || At.InElement ||
        !Bytes.Number || !Bytes.Number->dividedBy(Element->Bytes))
      return false;
    Runs.emplace_back(Operand, At, *Bytes.Number->dividedBy(Element->Bytes));
  }
  for (const auto &[Row, At] : Rows)
    record(Row == Call.Operands[0] ? Access::Write : Access::Read, At, Row,
           [&, Row = Row](const CallContext &CallCtx) {
             return Ctx.Memory.valueOf(CallCtx, *Row).Objects;
           });
  for (const auto &[Argument, At, Count] : Runs) {
    SaveAndRestore Around(Scopes);
    ControlScope &Scope = pushScope();
    Scope.Loop = Call.Parent;
    Scope.Counter = Ctx.Symbols.counter();
    Scope.Counts = {0, Count - 1};
    record(Argument == Call.Operands[0] ? Access::Write : Access::Read,
           offset(At, numberOf(Formula::of(Scope.Counter), true)), &Call,
           [&, Operand = Argument](const CallContext &CallCtx) {
             return Ctx.Memory.valueOf(CallCtx, *Operand).Objects;
           });
  }
  return true;
}

void Executor::callUnknown(const Expr &Call) {
  // A device has `assert` too.
  if (KernelLoop && isFailedAssertion(Call))
    return;
  bool Library = Call.Kind == Expr::LibraryCall;
  if (Library && callMemIntrinsic(Call))
    return;
  if (!Library)
    obstruct({Refusal::UnreadCallee, {Call.Callee->Name}}, Call.Text);
  else if (Call.Name == Expr::VariableLength)
    obstruct({Refusal::VariableLength}, Call.Parent->Text);
  else if (!Call.OnDevice)
    obstruct({Refusal::HostCall,
              {StringRef(Call.Name).starts_with("a ") ||
                       StringRef(Call.Name).starts_with("an ")
                   ? Call.Name
               : Call.Name == "__assert_fail" ? "'assert'"
                                              : "'" + Call.Name + "'"}},
             Call.Parent->Text);
  Summary.Throws |= Call.Throws || (!Library && Top->Fn->IsCxx);
  if (is_contained({"exit", "err", "errx", "now"}, Call.Name) ||
      hasTrait(Call.Name, LibraryFunction::Clock))
    Summary.Exits.push_back(Call.Parent);
  // No data region may end while a message is under way, so none has its
  // buffer.
  if (Call.IsMessage && !Quiet)
    record(Access::Free, {}, &Call, [&](const CallContext &CallCtx) {
      return Ctx.Memory.valueOf(CallCtx, Call.operand(0)).Objects;
    });
  for (auto [I, Argument] : enumerate(Call.Operands)) {
    SymbolicValue At = eval(*Argument);
    ArgEffect Effect = Library ? Call.ArgEffects[I] : ArgEffect::Keep;
    if (Effect == ArgEffect::None || At.IsLocal || Quiet)
      continue;
    auto Touches = [&, Operand = Argument](const CallContext &CallCtx) {
      ObjectSet Objects = Ctx.Memory.valueOf(CallCtx, *Operand).Objects;
      if (Effect == ArgEffect::Keep)
        Objects.set(PointsTo::Unknown);
      return Objects;
    };
    if (Effect != ArgEffect::Fill && Effect != ArgEffect::Free)
      record(Access::Read, {}, &Call, Touches);
    if (Effect != ArgEffect::Read)
      record(Effect == ArgEffect::Free ? Access::Free : Access::Write, {},
             &Call, Touches);
  }
  if (!Library && !Quiet)
    record(Access::Write, {}, &Call,
           [](const CallContext &) { return only(PointsTo::Unknown).Objects; });
}

void Executor::callOpaquely(const Expr &Call) {
  obstruct({Refusal::Recursion, {Call.Callee->Name}}, Call.Text);
  // It may launch kernels, or free memory.
  for (auto Kind : {&Effects::Reads, &Effects::Writes})
    record(Access::Free, {}, &Call, [&](const CallContext &CallCtx) {
      return Ctx.Memory.effectsOf(*Ctx.Memory.calleeOf(CallCtx, Call)).*Kind;
    });
  Summary.Throws |= Top->Fn->IsCxx;
}

SymbolicValue Executor::call(const Expr &Call) {
  const Function &Callee = *Call.Callee;
  Frame Inner = {&Callee, Top, {}};
  for (const CallContext *CallCtx : Top->Contexts)
    Inner.Contexts.push_back(Ctx.Memory.calleeOf(*CallCtx, Call));
  for (const Variable *Local : Callee.Locals)
    if (Local->isRegister())
      Inner.Values[Local] = {};
  for (auto [I, Argument] : enumerate(Call.Operands)) {
    SymbolicValue Passed = eval(*Argument);
    if (I < Callee.Parameters.size() && Callee.Parameters[I]->isRegister())
      Inner.Values[Callee.Parameters[I]] = Passed;
  }
  bool Recurses = false;
  for (const Frame *Active = Top; Active; Active = Active->Caller)
    Recurses |= Active->Fn == &Callee;
  if (Recurses || Steps > MaxSteps) {
    if (!Quiet)
      callOpaquely(Call);
    return {};
  }
  if (!is_contained(Summary.Callees, &Callee))
    Summary.Callees.push_back(&Callee);
  SaveAndRestore InCallee(Top, &Inner);
  SaveAndRestore AtEnd(AtScopeEnd, AtScopeEnd || Call.AtScopeEnd);
  SaveAndRestore Around(Scopes);
  if (Callee.HasGoto) {
    forget(*Callee.Body);
    pushScope();
  }
  execute(*Callee.Body);
  return Inner.Results.size() == 1 && !Callee.HasGoto ? Inner.Results[0]
                                                      : SymbolicValue();
}

SymbolicValue Executor::eval(const Expr &E) {
  ++Steps;
  if (E.isPlace())
    return address(E);
  switch (E.Kind) {
  case Expr::Literal:
    return numberOf(E.Ty->Kind == Type::Integer ? MaybeFormula(E.Value)
                                                : std::nullopt);
  case Expr::Constant:
    return numberOf(Formula::of(Ctx.Symbols.constant(E)));
  case Expr::Load:
    return read(E.operand(0), E, address(E.operand(0)));
  case Expr::Address:
    return address(E.operand(0));
  case Expr::Decay: {
    SymbolicValue Array = address(E.operand(0));
    if (Array.Place)
      addUse(Array.Place, E.operand(0));
    return decay(Array);
  }
  case Expr::VectorData:
  case Expr::VectorSize: {
    SymbolicValue Vector = address(E.operand(0));
    bool IsData = E.Kind == Expr::VectorData;
    if (Vector.IsLocal)
      return IsData ? Vector : SymbolicValue();
    // A std::array in an array's element is a member of that.
    if (!Vector.Place && E.operand(0).Ty->HasArray) {
      Vector.InElement = Vector.Base;
      return IsData ? Vector : SymbolicValue();
    }
    if (!Vector.Place) {
      if (!Quiet)
        record(Access::Read, Vector, &E, [&](const CallContext &CallCtx) {
          return Ctx.Memory
              .headerOf(Ctx.Memory.addressOf(CallCtx, E.operand(0)))
              .Objects;
        });
      return {};
    }
    const Symbol *Member =
        Ctx.Symbols.part(IsData ? Symbol::Data : Symbol::Size, Vector.Place,
                         IsData ? E.Operands[0]->Ty : E.Ty);
    addUse(Member, E);
    return IsData ? startOf(Member) : contentOf(Member);
  }
  case Expr::Binary:
    return binary(E);
  case Expr::Select:
    eval(E.operand(0));
    return choose(E.operand(0),
                  [&](bool Taken) { return eval(*E.Operands[Taken ? 1 : 2]); });
  case Expr::Assign:
    return assign(E);
  case Expr::Swap:
    swap(E);
    return {};
  case Expr::Call:
    if (E.Callee->Body)
      return call(E);
    [[fallthrough]];
  case Expr::LibraryCall:
    callUnknown(E);
    return {};
  case Expr::Block:
    execute(*E.Body);
    return {};
  case Expr::Allocate:
  case Expr::NewVector:
    // See KernelPlanner::addAutomaticArrays.
    if (!Top->Fn->IsFortran || E.Name != "alloca" ||
        E.Parent->Parent != Top->Fn->Body)
      obstruct({Refusal::Allocates}, E.Parent->Text);
    Summary.Throws |= Top->Fn->IsCxx;
    if (E.Kind == Expr::NewVector)
      record(Access::Write, address(E.operand(0)), E.operand(0));
    [[fallthrough]];
  default: {
    SymbolicValue Last;
    for (const Expr *Operand : E.Operands)
      Last = eval(*Operand);
    if (E.Reshapes && Last.Base) {
      Last.Subscripts = {std::nullopt};
      Last.InElement = true;
      return Last;
    }
    return E.Kind == Expr::Sequence || (E.Kind == Expr::Cast && Last.IsLocal)
               ? Last
               : SymbolicValue();
  }
  }
}

} // namespace offload::port
