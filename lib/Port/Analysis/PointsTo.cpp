//===- PointsTo.cpp - Which memory each pointer may reach -----------------===//
//
// The value of a record is the objects that it is copied from.
//
//===----------------------------------------------------------------------===//

#include "PointsTo.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace offload::port {

/// Beyond so many, a function's further call paths share a context.
static constexpr size_t MaxContexts = 20000;
/// Beyond so many, a Fortran procedure that calls no other has one context for
/// the calls from one caller.
static constexpr size_t MaxLeafContexts = 128;
static constexpr unsigned MaxFieldDepth = 8;

static PointsToSet shifted(PointsToSet Set) {
  Set.HasOffset = true;
  return Set;
}

/// An offset that is read from an array is taken not to be.
static bool mayBeNegative(const Expr &Offset) {
  if (Offset.Kind == Expr::Literal || Offset.Kind == Expr::Constant)
    return Offset.Value < 0;
  if (Offset.Kind == Expr::Load) {
    const Expr &Place = Offset.operand(0);
    return Place.Kind != Expr::Index &&
           (Place.Decl ? Place.Decl->KnownSign : Place.KnownSign) == Sign::Any;
  }
  return Offset.Opcode == Op::Sub || Offset.Kind == Expr::Call ||
         Offset.Kind == Expr::LibraryCall ||
         any_of(make_pointee_range(Offset.Operands), mayBeNegative);
}

/// \p Step adds its second operand to a pointer, or subtracts it.
static PointsToSet shiftedBy(PointsToSet Set, const Expr &Step) {
  Set.MayPrecede |= Step.Opcode == Op::Sub || mayBeNegative(Step.operand(1));
  return shifted(Set);
}

bool PointsToSet::add(const PointsToSet &Other) {
  bool Shifts = false;
  for (auto Flag : {&PointsToSet::HasOffset, &PointsToSet::MayPrecede})
    Shifts |= Other.*Flag && !Other.Objects.empty() &&
              !std::exchange(this->*Flag, true);
  return (Objects |= Other.Objects) || Shifts;
}

DenseMap<const CallContext *, unsigned>
CallContext::positions(unsigned Offset) const {
  DenseMap<const CallContext *, unsigned> Positions = {{this, Offset}};
  for (const CallContext *Up = this; Up->Caller; Up = Up->Caller)
    Positions[Up->Caller] = Up->Call->Parent->Text.Begin;
  return Positions;
}

const Expr *CallContext::argumentFor(const Variable &Var) const {
  if (!Var.IsParameter || !Var.Writes.empty() || !Caller || IsMerged)
    return nullptr;
  size_t Position = find(Fn->Parameters, &Var) - Fn->Parameters.begin();
  return Position < Call->Operands.size() ? Call->Operands[Position] : nullptr;
}

unsigned PointsTo::newObject(const CallContext *Home) {
  Objects.emplace_back();
  Objects.back().Parent = Objects.size() - 1;
  Objects.back().CallCtx = Home;
  return Objects.size() - 1;
}

unsigned PointsTo::objectFor(const CallContext *CallCtx, const void *Key) {
  auto [Entry, New] = ObjectIds.try_emplace({CallCtx, Key}, Objects.size());
  return New ? newObject(CallCtx) : Entry->second;
}

unsigned PointsTo::fieldObject(unsigned Record, StringRef Name) {
  if (Record == Unknown || Name.empty() ||
      Objects[Record].Depth == MaxFieldDepth)
    return Record;
  auto [Entry, New] =
      Objects[Record].Fields.try_emplace(Name.str(), Objects.size());
  if (New) {
    newObject(Objects[Record].CallCtx);
    Objects.back().Parent = Record;
    Objects.back().Depth = Objects[Record].Depth + 1;
    if (Escaped.test(Record))
      Escaped.set(Entry->second);
    Changed = true;
  }
  return Entry->second;
}

PointsToSet PointsTo::addressOf(const CallContext &CallCtx,
                                const Variable &Var) {
  unsigned Id = objectFor(Var.Owner ? &CallCtx : nullptr, &Var);
  Objects[Id].Decl = &Var;
  return only(Id);
}

PointsToSet PointsTo::fieldOf(const PointsToSet &Records, StringRef Name) {
  PointsToSet Fields = {{}, Records.HasOffset};
  for (unsigned Id : Records.Objects)
    Fields.Objects.set(fieldObject(Id, Name));
  return Fields;
}

PointsToSet PointsTo::contentsOf(const PointsToSet &Cells) const {
  PointsToSet Contents;
  for (unsigned Id : Cells.Objects) {
    if (Escaped.test(Id))
      Contents.add(shifted(only(Unknown)));
    for (const auto &Field : Objects[Id].Fields)
      Contents.add(contentsOf(only(Field.second)));
    for (; Contents.add(Objects[Id].Contents), Objects[Id].Parent != Id;)
      Id = Objects[Id].Parent;
  }
  return Contents;
}

PointsToSet PointsTo::elementsOf(const PointsToSet &Vectors) {
  PointsToSet Elements = fieldOf(Vectors, "[]");
  Elements.HasOffset = Elements.Objects.test(Unknown);
  for (unsigned Header : headerOf(Vectors).Objects)
    Elements.add(Objects[Header].Contents);
  return Elements;
}

ObjectSet PointsTo::withFields(const ObjectSet &Roots) const {
  ObjectSet Reachable;
  if (Roots.test(Unknown))
    Reachable = Escaped | WrittenByCallbacks;
  SmallVector<unsigned> Pending;
  for (unsigned Id : Roots)
    Pending.push_back(Id);
  ObjectSet Visited;
  while (!Pending.empty()) {
    unsigned Id = Pending.pop_back_val();
    if (!Visited.test_and_set(Id))
      continue;
    for (const auto &[Name, Field] : Objects[Id].Fields) {
      Pending.push_back(Field);
      // Elements that a vector took over.
      if (Name == "#")
        for (unsigned Moved : Objects[Field].Contents.Objects)
          Pending.push_back(Moved);
    }
  }
  return Reachable | Visited;
}

ObjectSet PointsTo::wholesOf(const ObjectSet &Parts) const {
  ObjectSet Wholes;
  for (unsigned Id : Parts)
    Wholes.set(wholeOf(Id));
  return Wholes;
}

ObjectSet PointsTo::withSwapped(const ObjectSet &Roots) const {
  ObjectSet Closure = withFields(Roots);
  for (bool Grew = true; Grew;) {
    Grew = false;
    for (const ObjectSet &Mates : Swapped)
      Grew |= Closure.intersects(Mates) && (Closure |= Mates);
  }
  return Closure;
}

bool PointsTo::escapes(const ObjectSet &Roots) const {
  ObjectSet Wide = withSwapped(Roots);
  return Wide.intersects(Escaped) || Wide.intersects(TouchedByCallbacks);
}

void PointsTo::escape(const PointsToSet &Set) {
  for (unsigned Id : Set.Objects)
    Changed |= Escaped.test_and_set(Id);
}

void PointsTo::copy(unsigned To, unsigned From, bool Moves, unsigned Levels) {
  if (To == From)
    return;
  if (Escaped.test(From))
    Changed |= Objects[To].Contents.add(shifted(only(Unknown)));
  if (To == Unknown)
    escape(contentsOf(only(From)));
  for (unsigned Id = From;; Id = Objects[Id].Parent) {
    Changed |= Objects[To].Contents.add(Objects[Id].Contents);
    if (Objects[Id].Parent == Id)
      break;
  }
  for (const auto &[Name, Field] : std::map(Objects[From].Fields)) {
    // What lies deeper than the type reaches came from an object of another
    // type. To copy it part by part would nest such objects without end.
    if (!Levels) {
      Changed |= Objects[To].Contents.add(contentsOf(only(Field)));
      continue;
    }
    if (Name != "#") {
      copy(fieldObject(To, Name), Field, Moves, Levels - 1);
      continue;
    }
    MemoryObject &Header = Objects[fieldObject(To, Name)];
    Header.Resized = true;
    if (Moves) {
      Changed |= Header.Contents.add(elementsOf(only(From)));
      Objects[Field].Resized = true;
    }
  }
}

void PointsTo::store(const PointsToSet &Cells, const Type &Ty,
                     const PointsToSet &Value, bool Moves) {
  if (Ty.isNumber() || Ty.IsPlainData)
    return;
  for (unsigned To : Cells.Objects) {
    if (Ty.Kind == Type::Vector)
      Objects[fieldObject(To, "#")].Resized = true;
    if (!Ty.isAggregate())
      Changed |= Objects[To].Contents.add(Value);
    else
      for (unsigned From : Value.Objects)
        copy(To, From, Moves, Ty.Levels);
  }
}

void PointsTo::addEffect(ObjectSet Effects::*Kind, const PointsToSet &Cells) {
  if (CurrentEffects)
    CurrentEffects->*Kind |= Cells.Objects;
}

PointsToSet PointsTo::addressOf(const CallContext &CallCtx, const Expr &Place) {
  switch (Place.Kind) {
  case Expr::Var:
    return addressOf(CallCtx, *Place.Decl);
  case Expr::Field:
    return fieldOf(addressOf(CallCtx, Place.operand(0)), Place.Name);
  case Expr::Index: {
    PointsToSet Element = valueOf(CallCtx, Place.operand(0));
    const Expr &Offset = Place.operand(1);
    valueOf(CallCtx, Offset);
    return Offset.Kind != Expr::Literal || Offset.Value
               ? shiftedBy(Element, Place)
               : Element;
  }
  default:
    return valueOf(CallCtx,
                   Place.Kind == Expr::Deref ? Place.operand(0) : Place);
  }
}

PointsToSet PointsTo::assign(const CallContext &CallCtx, const Expr &Step) {
  const Type &Ty = *Step.Operands[0]->Ty;
  PointsToSet Cells = addressOf(CallCtx, Step.operand(0));
  PointsToSet Value = valueOf(CallCtx, Step.operand(1));
  if (Step.Opcode != Op::None) {
    addEffect(&Effects::Reads, Cells);
    Value = Ty.Kind == Type::Pointer ? shiftedBy(contentsOf(Cells), Step)
                                     : PointsToSet();
  }
  addEffect(&Effects::Writes, Cells);
  store(Cells, Ty, Value, Step.Moves);
  return Ty.isAggregate() ? Cells : Value;
}

void PointsTo::swap(const CallContext &CallCtx, const Expr &Step) {
  bool Vectors = Step.Operands[0]->Ty->Kind == Type::Vector;
  PointsToSet Cells, Contents;
  for (const Expr *Operand : Step.Operands) {
    PointsToSet Place = addressOf(CallCtx, *Operand);
    Contents.add(Vectors ? elementsOf(Place) : contentsOf(Place));
    Cells.add(Vectors ? headerOf(Place) : Place);
  }
  addEffect(&Effects::Reads, Cells);
  addEffect(&Effects::Writes, Cells);
  bool Mixes = SwapMixes[{&CallCtx, &Step}];
  for (unsigned Id : Cells.Objects) {
    Objects[Id].Resized = true;
    Changed |= Mixes && Objects[Id].Contents.add(Contents);
  }
}

CallContext &PointsTo::newContext(const Function &Fn, const CallContext *Caller,
                                  const Expr *Call) {
  CallContext &CallCtx = Contexts.emplace_back(CallContext{&Fn, Caller, Call});
  CallCtx.Id = Contexts.size() - 1;
  Summaries.emplace_back();
  ByFunction[&Fn].push_back(&CallCtx);
  Changed = true;
  return CallCtx;
}

static const Stmt *directiveAround(const Stmt *S) {
  while (S && !S->Directive)
    S = S->Parent;
  return S;
}

/// The one of \p Others that \p Call on the path \p Caller can share, or null.
static const CallContext *findSibling(ArrayRef<const CallContext *> Others,
                                      const CallContext &Caller,
                                      const Expr &Call) {
  if (!Call.Callee->IsFortran || Others.size() <= MaxLeafContexts ||
      Others.back()->Caller != &Caller ||
      directiveAround(Others.back()->Call->Parent) !=
          directiveAround(Call.Parent) ||
      findExpr(*Call.Callee->Body, [](const Expr &E) {
        return E.Callee || E.Kind == Expr::Allocate;
      }))
    return nullptr;
  return Others.back();
}

const CallContext &PointsTo::enter(const CallContext &CallCtx,
                                   const Expr &Call) {
  CallContext *Callee = Callees.lookup({&CallCtx, &Call});
  for (const CallContext *Up = &CallCtx; Up && !Callee; Up = Up->Caller)
    if (Up->Fn == Call.Callee)
      Callee = &Contexts[Up->Id];
  if (const CallContext *Sibling =
          Callee ? nullptr
                 : findSibling(contextsOf(*Call.Callee), CallCtx, Call))
    Callee = &Contexts[Sibling->Id];
  if (!Callee && Contexts.size() > MaxContexts &&
      !contextsOf(*Call.Callee).empty())
    Callee = &Contexts[contextsOf(*Call.Callee).back()->Id];
  if (!Callee)
    Callee = &newContext(*Call.Callee, &CallCtx, &Call);
  Callees[{&CallCtx, &Call}] = Callee;
  auto Raise = [&](bool CallContext::*Flag, bool AtCall) {
    if (!(Callee->*Flag) && (AtCall || CallCtx.*Flag))
      Callee->*Flag = Changed = true;
  };
  bool Other = Callee->Caller != &CallCtx || Callee->Call != &Call;
  Callee->IsMerged |= Other;
  const Stmt &At = *Call.Parent;
  Raise(&CallContext::Repeats,
        Other || At.enclosing(Stmt::Loop) || CallCtx.Fn->HasGoto);
  Raise(&CallContext::InTry, At.enclosing(Stmt::Try));
  Raise(&CallContext::InThreads, At.enclosing(Stmt::OpenMP));
  Raise(&CallContext::FromUnreadCode, false);
  return *Callee;
}

PointsToSet PointsTo::call(const CallContext &CallCtx, const Expr &Call) {
  const CallContext &Callee = enter(CallCtx, Call);
  for (auto [I, Argument] : enumerate(Call.Operands)) {
    PointsToSet Value = valueOf(CallCtx, *Argument);
    if (I < Call.Callee->Parameters.size()) {
      const Variable &Parameter = *Call.Callee->Parameters[I];
      store(addressOf(Callee, Parameter), *Parameter.Ty, Value, true);
    }
  }
  const Effects &Whole = Summaries[Callee.Id];
  if (CurrentEffects) {
    CurrentEffects->Reads |= Whole.Reads;
    CurrentEffects->Writes |= Whole.Writes;
    CurrentEffects->Throws |= Whole.Throws;
  }
  PointsToSet Result = only(objectFor(&Callee, Call.Callee));
  return Call.Ty->isAggregate() ? Result : contentsOf(Result);
}

PointsToSet PointsTo::callUnknown(const CallContext &CallCtx,
                                  const Expr &Call) {
  bool MayTouchAnything =
      Call.Kind == Expr::Call || is_contained(Call.ArgEffects, ArgEffect::Keep);
  PointsToSet Result;
  for (auto [I, Argument] : enumerate(Call.Operands)) {
    ArgEffect Effect =
        Call.Kind == Expr::Call ? ArgEffect::Keep : Call.ArgEffects[I];
    PointsToSet Value = valueOf(CallCtx, *Argument);
    if (Call.IsMessage)
      addEffect(Call.Value ? &Effects::Writes : &Effects::Reads, Value);
    if (Effect == ArgEffect::None || Argument->Ty->isNumber())
      continue;
    if (Effect == ArgEffect::Keep) {
      escape(Argument->Ty->isAggregate() ? contentsOf(Value) : Value);
      continue;
    }
    Result.add(shifted(Value));
    if (Effect == ArgEffect::Read || Effect == ArgEffect::Update)
      addEffect(&Effects::Reads, Value);
    if (Effect == ArgEffect::Read)
      continue;
    addEffect(&Effects::Writes, Value);
    if (Argument->Kind == Expr::Address
            ? Argument->Operands[0]->Ty->Kind == Type::Vector
            : Argument->Ty->Element &&
                  Argument->Ty->Element->Kind == Type::Vector)
      for (unsigned Header : headerOf(Value).Objects)
        Objects[Header].Resized = true;
  }
  if (MayTouchAnything) {
    addEffect(&Effects::Reads, only(Unknown));
    addEffect(&Effects::Writes, only(Unknown));
  }
  if (CurrentEffects)
    CurrentEffects->Throws |=
        Call.Throws || (Call.Kind == Expr::Call && CallCtx.Fn->IsCxx);
  if (Call.Ty->IsPlainData)
    return {};
  if (MayTouchAnything || Result.Objects.empty())
    Result.add(shifted(only(Unknown)));
  return Result;
}

PointsToSet PointsTo::valueOf(const CallContext &CallCtx, const Expr &Value) {
  switch (Value.Kind) {
  case Expr::Var:
  case Expr::Field:
  case Expr::Deref:
  case Expr::Index:
    return addressOf(CallCtx, Value);
  case Expr::Load: {
    PointsToSet Cells = addressOf(CallCtx, Value.operand(0));
    addEffect(&Effects::Reads, Cells);
    return Value.Ty->isAggregate() ? Cells
           : Value.Ty->IsPlainData ? PointsToSet()
                                   : contentsOf(Cells);
  }
  case Expr::Address:
  case Expr::Decay:
    return addressOf(CallCtx, Value.operand(0));
  case Expr::VectorData:
  case Expr::VectorSize: {
    PointsToSet Vectors = addressOf(CallCtx, Value.operand(0));
    addEffect(&Effects::Reads, headerOf(Vectors));
    return Value.Kind == Expr::VectorData ? elementsOf(Vectors) : PointsToSet();
  }
  case Expr::Assign:
    return assign(CallCtx, Value);
  case Expr::Swap:
    swap(CallCtx, Value);
    return {};
  case Expr::Call:
    return Value.Callee->Body ? call(CallCtx, Value)
                              : callUnknown(CallCtx, Value);
  case Expr::LibraryCall:
    return callUnknown(CallCtx, Value);
  case Expr::Block:
    run(CallCtx, *Value.Body);
    if (Value.Body->Children.empty() || !Value.Body->Children.back()->Value)
      return {};
    return valueOf(CallCtx, *Value.Body->Children.back()->Value);
  default:
    break;
  }
  SmallVector<PointsToSet, 3> Operands;
  for (const Expr *Operand : Value.Operands)
    Operands.push_back(valueOf(CallCtx, *Operand));
  switch (Value.Kind) {
  case Expr::Allocate: {
    unsigned Id = objectFor(&CallCtx, &Value);
    Objects[Id].Allocation = &Value;
    if (CurrentEffects)
      CurrentEffects->Throws |= Value.Throws;
    return only(Id);
  }
  case Expr::NewVector:
    addEffect(&Effects::Writes, Operands[0]);
    headerOf(Operands[0]);
    for (unsigned Id : fieldOf(Operands[0], "[]").Objects) {
      MemoryObject &Elements = Objects[Id];
      if (Elements.Allocation &&
          (Elements.Allocation != &Value || Elements.CallCtx != &CallCtx))
        Objects[fieldObject(Elements.Parent, "#")].Resized = true;
      Elements.Allocation = &Value;
      Elements.CallCtx = &CallCtx;
    }
    return {};
  case Expr::Binary:
    return Value.Ty->Kind == Type::Pointer ? shiftedBy(Operands[0], Value)
                                           : PointsToSet();
  case Expr::Select:
    Operands[1].add(Operands[2]);
    return Operands[1];
  case Expr::Cast:
    if (Value.HasGaps) {
      unsigned Copy = objectFor(&CallCtx, &Value);
      Sections.set(Copy);
      Operands[0].add(only(Copy));
    }
    [[fallthrough]];
  case Expr::Sequence:
    return Operands.empty() ? PointsToSet() : Operands.back();
  default:
    return {};
  }
}

void PointsTo::run(const CallContext &CallCtx, const Stmt &S) {
  if (S.Value) {
    PointsToSet Value = valueOf(CallCtx, *S.Value);
    if (S.Kind == Stmt::Return) {
      PointsToSet Result = only(objectFor(&CallCtx, CallCtx.Fn));
      store(Result, *S.Value->Ty, Value, true);
      if (!CallCtx.Caller && CallCtx.FromUnreadCode)
        escape(contentsOf(Result));
    }
  }
  for (const Stmt *Child : S.Children)
    run(CallCtx, *Child);
}

Effects PointsTo::effectsOf(const CallContext &CallCtx, const Stmt &S) {
  Effects Result;
  SaveAndRestore Outer(CurrentEffects, &Result);
  run(CallCtx, S);
  return Result;
}

void PointsTo::solve() {
  do {
    Changed = false;
    for (size_t I = 0; I != Contexts.size(); ++I) { // NOLINT: it grows
      Effects Body = effectsOf(Contexts[I], *Contexts[I].Fn->Body);
      // A callee's own registers are nothing to its callers.
      for (const Variable *Local : Contexts[I].Fn->Locals) {
        auto Entry = ObjectIds.find({&Contexts[I], Local});
        if (Local->isRegister() && Entry != ObjectIds.end()) {
          Body.Reads.reset(Entry->second);
          Body.Writes.reset(Entry->second);
        }
      }
      Effects &Summary = Summaries[I];
      Changed |= Summary.Reads |= Body.Reads;
      Changed |= Summary.Writes |= Body.Writes;
      Changed |= Body.Throws && !std::exchange(Summary.Throws, true);
    }
    for (unsigned Id : withFields(Escaped))
      escape(contentsOf(only(Id)));
    Changed |= Escaped |= withFields(Escaped);
  } while (Changed);
}

/// Whether no copy of a swapped pointer outlives the swap. Else a name would no
/// longer tell which of the objects is meant.
bool PointsTo::isCleanSwap(const CallContext &CallCtx, const Expr &Swap,
                           const ObjectSet &Moved, const ObjectSet &Cells) {
  if (Moved.intersects(Escaped) || CallCtx.IsMerged || CallCtx.Fn->HasGoto)
    return false;
  bool OwnNames = all_of(Swap.Operands, [](const Expr *Operand) {
    return Operand->Kind == Expr::Var && Operand->Decl->isRegister();
  });
  auto At = CallCtx.positions(Swap.Parent->Text.Begin);
  for (auto [Id, Holder] : enumerate(Objects)) {
    if (Cells.test(Id) || !Holder.Contents.Objects.intersects(Moved))
      continue;
    auto Position = At.find(Holder.CallCtx);
    auto Returned = ObjectIds.find(
        {Holder.CallCtx, Holder.CallCtx ? Holder.CallCtx->Fn : nullptr});
    if (Returned != ObjectIds.end() && Returned->second == Id) {
      if (OwnNames && Holder.CallCtx == &CallCtx)
        return false;
      continue;
    }
    const Variable *Var = Holder.Decl;
    if (!Var || !Var->Owner || Var->AddressEscapes)
      return false;
    // A caller sees nothing of a swap of the callee's own variables.
    if (Position == At.end() || (OwnNames && Holder.CallCtx != &CallCtx))
      continue;
    if (Var->Scope.contains(Position->second))
      return false;
  }
  return true;
}

/// Returns false if one more swap has to mix its pointers.
bool PointsTo::checkSwaps() {
  Swapped.clear();
  bool Settled = true;
  for (auto &[Key, Mixes] : SwapMixes) {
    const auto &[CallCtx, Swap] = Key;
    ObjectSet Moved, Cells;
    for (const Expr *Operand : Swap->Operands) {
      PointsToSet Place = addressOf(*CallCtx, *Operand);
      bool IsVector = Operand->Ty->Kind == Type::Vector;
      Moved |= (IsVector ? elementsOf(Place) : contentsOf(Place)).Objects;
      Cells |= (IsVector ? headerOf(Place) : Place).Objects;
    }
    Swapped.push_back(withFields(Moved));
    if (!Mixes && !isCleanSwap(*CallCtx, *Swap, Moved, Cells)) {
      Mixes = true;
      Settled = false;
    }
  }
  return Settled;
}

PointsTo::PointsTo(const ProgramIR &Program) {
  Escaped.set(newObject(nullptr));
  bool ThreadsCallBack =
      Program.StartsThreads || any_of(Program.Stmts, [](const Stmt &S) {
        return S.Kind == Stmt::OpenMP && S.Directive != Stmt::Simd && S.Owner &&
               reaches(S, [](const Expr &E) { return E.CallsBack; });
      });
  for (const Function &Fn : Program.Functions) {
    if (!Fn.Body)
      continue;
    bool IsMain = Fn.Name == "main";
    if (IsMain || &Fn == &Program.Functions.front())
      newContext(Fn, nullptr, nullptr);
    if (!IsMain && Fn.Escapes) {
      CallContext &Callback = newContext(Fn, nullptr, nullptr);
      Callback.Repeats = Callback.FromUnreadCode = true;
      Callback.InTry = Fn.IsCxx;
      Callback.InThreads = ThreadsCallBack;
    }
  }
  for (const CallContext &Root : Contexts)
    for (const Variable *Parameter : Root.Fn->Parameters)
      store(addressOf(Root, *Parameter), *Parameter->Ty, shifted(only(Unknown)),
            true);
  // Code that was not read can name all that is not static.
  for (const Variable &Var : Program.Variables)
    if (!Var.Owner &&
        (!Var.IsDefined || (Program.CallsUnreadCode && Var.IsExternal)))
      escape(addressOf(Contexts.front(), Var));
  do
    solve();
  while (!checkSwaps());
  for (const CallContext &Root : Contexts) {
    if (Root.Caller || !Root.FromUnreadCode)
      continue;
    TouchedByCallbacks |=
        withFields(Summaries[Root.Id].Reads | Summaries[Root.Id].Writes);
    WrittenByCallbacks |= withFields(Summaries[Root.Id].Writes);
  }
}

ArrayRef<const CallContext *> PointsTo::contextsOf(const Function &Fn) const {
  auto Entry = ByFunction.find(&Fn);
  return Entry == ByFunction.end() ? ArrayRef<const CallContext *>()
                                   : ArrayRef(Entry->second);
}

/// As in "main/fill@12", for the call at line 12.
static std::string pathOf(const CallContext &CallCtx) {
  if (!CallCtx.Caller)
    return (CallCtx.FromUnreadCode ? "?/" : "") + CallCtx.Fn->Name;
  return pathOf(*CallCtx.Caller) + "/" + CallCtx.Fn->Name + "@" +
         utostr(CallCtx.Call->Parent->Text.line());
}

std::string PointsTo::nameOf(unsigned Id) const {
  const MemoryObject &Object = Objects[Id];
  for (const auto &[Name, Field] : Objects[Object.Parent].Fields)
    if (Field == Id)
      return nameOf(Object.Parent) + "." + Name;
  std::string Path = Object.CallCtx ? pathOf(*Object.CallCtx) + ":" : "";
  if (Object.Allocation)
    return Path + "heap@" + utostr(Object.Allocation->Parent->Text.line());
  return Object.Decl     ? Path + Object.Decl->Name
         : Id == Unknown ? "unknown"
                         : Path + "return";
}

void PointsTo::print(raw_ostream &OS) const {
  auto Names = [&](const ObjectSet &Set) {
    std::set<std::string> Sorted;
    for (unsigned Id : Set)
      Sorted.insert(nameOf(Id));
    return "{" + join(Sorted, ", ") + "}";
  };
  for (auto [Id, Object] : enumerate(Objects))
    if (!Object.Contents.Objects.empty())
      OS << nameOf(Id) << " -> " << Names(Object.Contents.Objects)
         << (Object.Contents.HasOffset ? " + offset\n" : "\n");
  OS << "escaped " << Names(Escaped) << '\n';
}

} // namespace offload::port
