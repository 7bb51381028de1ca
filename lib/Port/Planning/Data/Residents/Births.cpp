//===- Births.cpp - Where objects enter the device ------------------------===//

#include "Births.h"
#include "../DataRegions.h"

using namespace llvm;

namespace offload::port {

/// Without the casts and the steps around a pointer.
static const Expr &bare(const Expr &Value [[clang::lifetimebound]]) {
  if (Value.Kind == Expr::Cast)
    return bare(Value.operand(0));
  if (Value.Kind != Expr::Sequence || Value.Operands.empty())
    return Value;
  // A `new` with an initializer keeps its pointer in a temporary.
  const Variable *Kept = Value.Operands.back()->loadedVar();
  if (Kept && Kept->Name.empty() && Value.Operands[0]->assignedVar() == Kept)
    return bare(Value.Operands[0]->operand(1));
  return bare(*Value.Operands.back());
}

/// Where the statement of \p Source always stores it, or null.
static const Expr *placeOf(const Expr &Source) {
  const Expr *Store = findExpr(*Source.Parent, [&](const Expr &E) {
    return E.Kind == Expr::Assign && E.Opcode == Op::None &&
           &bare(E.operand(1)) == &Source;
  });
  if (!Store || !alwaysEvaluates(*Source.Parent, *Store))
    return nullptr;
  const Expr &Place = Store->operand(0);
  // As in `posix_memalign((void **)&p, ...)`.
  if (Place.Kind == Expr::Deref && bare(Place.operand(0)).Kind == Expr::Address)
    return bare(Place.operand(0)).Operands[0];
  return &Place;
}

/// Whether \p Return runs only if the allocation \p Source has failed. \p Var
/// has its pointer, if it is not null.
static bool followsFailure(const Stmt &Return, const Expr &Source,
                           const Variable *Var) {
  const Stmt *Branch = Return.enclosing(Stmt::If);
  if (!Branch || Return.Text.Begin < Source.Parent->Text.Begin)
    return false;
  if (&Branch->test() == Source.Parent)
    return !findExpr(*Source.Parent,
                     [](auto &E) { return E.Opcode == Op::Or; });
  return !findExpr(Branch->test(), [&](const Expr &E) {
    return E.Kind == Expr::Load
               ? !Var || E.loadedVar() != Var
               : E.Kind == Expr::Call || E.Kind == Expr::LibraryCall;
  });
}

/// Whether the function of \p Source returns it, or else a null pointer.
static bool isReturned(const Expr &Source) {
  const Function &Owner = *Source.Parent->Owner;
  const Expr *Place = placeOf(Source);
  const Variable *Var = Place ? Place->Decl : nullptr;
  auto IsOtherValue = [&](const Expr *Write) {
    return Write->Parent != Source.Parent &&
           !(Write->Initializes && Write->operand(1).Kind == Expr::Literal);
  };
  if (Owner.HasGoto || Source.Parent->enclosing(Stmt::Loop) ||
      Source.Parent->enclosing(Stmt::Switch) ||
      (Var && (Var->Owner != &Owner || Var->IsParameter ||
               any_of(Var->Writes, IsOtherValue))))
    return false;
  bool Always = true, Ever = false;
  forEachStmt(*Owner.Body, [&](const Stmt &S) {
    if (S.Kind != Stmt::Return)
      return;
    const Expr *Value = S.Value ? &bare(*S.Value) : nullptr;
    bool IsIt = Value && (Value == &Source ||
                          (Var && Value->loadedVar() == Var &&
                           S.Text.Begin > Source.Parent->Text.Begin));
    // After a null pointer the caller's entry would have nothing to copy, so
    // that must be the allocation's own failure.
    Always &= IsIt || (Value && Value->Kind == Expr::Literal &&
                       followsFailure(S, Source, Var));
    Ever |= IsIt;
  });
  const Stmt *Branch = Source.Parent->enclosing(Stmt::If);
  return Always && Ever &&
         (!Branch ||
          (Source.Parent == &Branch->test() && !Branch->enclosing(Stmt::If)));
}

static ObjectSet objectsOf(const Birth &Born) {
  ObjectSet Objects;
  for (unsigned Id : make_second_range(Born.Objects))
    Objects.set(Id);
  return Objects;
}

/// Whether \p S leaves the pointer and the size as they are.
bool Births::keepsText(const Birth &Born, const Stmt &S) {
  const Spelling &Whole = Born.Whole;
  ObjectSet Writes = writesOf(Ctx, S);
  if (Whole.isHiddenBy(S) ||
      Writes.intersects(Whole.CountCells | Whole.PathCells))
    return false;
  if (!Writes.intersects(Whole.PointerCells))
    return true;
  // `rows[0]` lasts through `rows[i] = rows[i - 1] + n`, from i = 1 on.
  const Expr &Place = *Born.Place;
  if (Place.Kind != Expr::Index || !Place.operand(0).loadedVar() ||
      Place.operand(1).Kind != Expr::Literal || Place.operand(1).Value)
    return false;
  const Symbol *Table = Ctx.Symbols.variable(*Place.operand(0).loadedVar());
  const AccessSummary &Summary = Cache.of(S);
  return Summary.Swaps.empty() && all_of(Summary.Accesses, [&](auto &Acc) {
           if (Acc.Kind == Access::Read || none_of(Acc.Objects, [&](auto &Set) {
                 return Set.intersects(Whole.PointerCells);
               }))
             return true;
           std::optional<Section> Piece = Section::of(boxOf(Acc), false);
           return Acc.Base == Table && Piece &&
                  isNeverNegative(Piece->First - 1, Piece->Positive);
         });
}

/// Whether the entry can follow \p S, apart from what that does to its text.
bool Births::canPass(const Birth &Born, const Stmt &S) {
  ObjectUses Uses = Flow.usesOf(S);
  // An assignment to an allocatable array frees what that had before.
  if (&S == Born.At && S.Owner->IsFortran)
    Uses.Frees.clear();
  return !leaves(S) && (&S == Born.At || !hasJumpTarget(S)) &&
         !Ctx.Memory.withSwapped(objectsOf(Born))
              .intersects(Uses.Launched | Uses.Frees) &&
         none_of(make_first_range(Born.Objects), [&](const CallContext *Path) {
           return (Path->InTry || S.enclosing(Stmt::Try)) &&
                  Ctx.Memory.effectsOf(*Path, S).Throws;
         });
}

/// The objects exist after the \p First statements of \p Block.
bool Births::placeEntry(Birth &Born, const Stmt &Block, size_t First) {
  if (!Block.Braced || !canHoldDirectives(Ctx, *Block.Owner))
    return false;
  const File &Source = *Block.Text.Source;
  unsigned Branch = optionalBranchAt(
      Source, First ? Block.Children[First - 1]->Text.End : Block.Text.Begin);
  std::optional<size_t> Chosen;
  bool Wanted = true;
  for (size_t Index = First;; ++Index) {
    const Stmt *Last = Index ? Block.Children[Index - 1] : nullptr;
    const Stmt *Next =
        Index < Block.Children.size() ? Block.Children[Index] : Last;
    bool InLine = Last && Last != Next &&
                  Last->Text.Source == Next->Text.Source &&
                  !StringRef(Source.Text)
                       .slice(Last->Text.End, Next->Text.Begin)
                       .contains('\n');
    if (Wanted && !(InLine && Chosen) &&
        Born.Whole.isVisibleAt(Next ? *Next : Block) &&
        (!Last || ((Block.Owner->IsFortran ? Last->Text.CanAppend
                                           : canSurround(*Last)) &&
                   Born.Whole.isVisibleAt(*Last) &&
                   optionalBranchAt(Source, Last->Text.End) == Branch))) {
      Chosen = Index;
      Wanted = InLine;
    }
    if (Index == Block.Children.size() || !canPass(Born, *Next) ||
        !keepsText(Born, *Next))
      break;
    // It follows what fills the objects, and what tests their pointer. Beside
    // those of other objects, the entries share one directive.
    const ObjectUses Uses = Flow.usesOf(*Next);
    bool Tests = Next->Kind == Stmt::If || findExpr(*Next, [](const Expr &E) {
                   return E.Name == "__assert_fail";
                 });
    const Stmt &Test = Next->Kind == Stmt::If ? Next->test() : *Next;
    // A rank has chosen its device once MPI has started.
    Wanted |= !Born.At && reaches(*Next, [](const Expr &E) {
      return StringRef(E.Name).starts_with("mpi_init");
    });
    Wanted |=
        Uses.Writes.intersects(objectsOf(Born)) ||
        (!Uses.Writes.empty() && Uses.Launched.empty()) ||
        findExpr(*Next, [](auto &E) { return E.Kind == Expr::Allocate; }) ||
        (Tests && any_of(Born.Objects, [&](const auto &ContextAndObject) {
           return Ctx.Memory.effectsOf(*ContextAndObject.first, Test)
               .Reads.intersects(Born.Whole.PointerCells);
         }));
  }
  Born.Block = &Block;
  Born.EntryIndex = Chosen.value_or(0);
  return Chosen.has_value();
}

/// For an object that exists before `main`.
bool Births::startsInMain(Birth &Born, unsigned Object) {
  auto Main = find_if(Ctx.Program.Functions, [](const Function &Fn) {
    return Fn.Name == "main" && Fn.Body;
  });
  if (Main == Ctx.Program.Functions.end() ||
      Ctx.Memory.contextsOf(*Main).size() != 1)
    return false;
  Born.At = nullptr;
  Born.Objects = {{Ctx.Memory.contextsOf(*Main)[0], Object}};
  Born.HoldsEverywhere = Born.IsSingle = true;
  return placeEntry(Born, *Main->Body->Children.back(), 0);
}

std::optional<Birth> Births::ofGlobalArray(unsigned Object) {
  const Variable &Array = *Ctx.Memory.object(Object).Decl;
  Birth Born;
  Born.Whole.Span.Pointer = Born.Whole.Span.Stem = Array.Name;
  Born.Whole.Span.Ty = Array.Ty;
  Born.Whole.Names = {Ctx.Symbols.variable(Array)};
  if (Array.Owner || Array.Ty->Kind != Type::Array || !Array.Ty->Bytes ||
      Array.IsThreadLocal || !startsInMain(Born, Object))
    return std::nullopt;
  return Born;
}

/// The first function on the way to all kernels on the static array \p Object
/// that can name it, if that runs once.
const Function *Births::firstUserOf(unsigned Object) {
  std::optional<std::vector<const CallContext *>> Common;
  for (const Stmt *Loop : make_first_range(Ctx.Kernels))
    for (const CallContext *Up : Ctx.Memory.contextsOf(*Loop->Owner)) {
      if (!Flow.usesOf(*Up, *Loop).Launched.test(Object))
        continue;
      std::vector<const CallContext *> Path;
      for (; Up; Up = Up->Caller)
        Path.insert(Path.begin(), Up);
      if (!Common)
        Common = Path;
      erase_if(*Common, [&](auto *Step) { return !is_contained(Path, Step); });
    }
  const Variable *Array = Ctx.Memory.object(Object).Decl;
  for (const CallContext *Step :
       Common.value_or(std::vector<const CallContext *>()))
    if (Step->Fn->Visible.count(Array) && !Step->Repeats &&
        Ctx.Memory.contextsOf(*Step->Fn).size() == 1)
      return Step->Fn;
  return nullptr;
}

/// It enters where its procedure starts, and leaves at each return.
std::optional<Birth> Births::ofFortranArray(unsigned Object) {
  const Variable &Array = *Ctx.Memory.object(Object).Decl;
  const Function *Home =
      Array.Host || Array.Owner ? Array.Host : firstUserOf(Object);
  if (!Home || Array.Ty->Kind != Type::Array)
    return std::nullopt;
  Birth Born;
  Born.Whole.Span.Pointer = Born.Whole.Span.Stem = Array.Name;
  Born.Whole.Span.Ty = Array.Ty;
  Born.Whole.Names = {Ctx.Symbols.variable(Array)};
  Born.IsSingle = true;
  for (const CallContext *CallCtx : Ctx.Memory.contextsOf(*Home)) {
    if (CallCtx->IsMerged)
      return std::nullopt;
    Born.Objects.emplace_back(
        CallCtx, Ctx.Memory.addressOf(*CallCtx, Array).Objects.find_first());
  }
  return placeEntry(Born, *Home->Body->Children.back(), 1) ? std::optional(Born)
                                                           : std::nullopt;
}

bool Births::isSingle(const Birth &Born) {
  if (Born.At->enclosing(Stmt::Loop))
    return false;
  return all_of(Born.Objects, [&](const auto &ContextAndObject) {
    const auto &[CallCtx, Object] = ContextAndObject;
    if (!CallCtx->Repeats)
      return true;
    PointsToSet Roots;
    for (const Variable &Var : Ctx.Program.Variables)
      if (!Var.Owner || (Var.Owner == CallCtx->Fn && Var.IsParameter))
        Roots.add(Ctx.Memory.addressOf(*CallCtx, Var));
    return !Ctx.Memory.reachableFrom(Roots).test(Object);
  });
}

/// \p Calls lead from the function to \p Allocation, and return its pointer.
std::optional<Birth> Births::inFunction(const Expr &Allocation,
                                        ArrayRef<const Expr *> Calls) {
  const Expr &Source = Calls.empty() ? Allocation : *Calls.front();
  Birth Born;
  Born.At = Source.Parent;
  Born.Place = placeOf(Source);
  std::optional<Spelling> Whole =
      Born.Place
          ? spellAllocation(Ctx, *Born.Place, Calls, Allocation.operand(0))
          : std::nullopt;
  if (!Whole)
    return std::nullopt;
  Born.Whole = *Whole;
  const Function &Owner = *Born.At->Owner;
  ObjectSet Writes = writesOf(Ctx, *Born.At);
  bool HasFinalSize = true;
  for (const CallContext *CallCtx : Ctx.Memory.contextsOf(Owner)) {
    const CallContext *Inner = CallCtx;
    for (const Expr *Call : Calls)
      if (Inner && (Inner = Ctx.Memory.calleeOf(*Inner, *Call)) &&
          Inner->IsMerged)
        Inner = nullptr;
    if (!Inner || CallCtx->IsMerged)
      return std::nullopt;
    Born.Objects.emplace_back(
        CallCtx, Ctx.Memory.valueOf(*Inner, Allocation).Objects.find_first());
    // As in `int n = 9, *p = malloc(n)`.
    forEachExpr(*Born.At, [&](const Expr &Step) {
      if (Step.Initializes)
        Writes.intersectWithComplement(
            Ctx.Memory.addressOf(*CallCtx, Step.operand(0)).Objects);
    });
    for (unsigned Cell : Whole->CountCells)
      HasFinalSize &= Ctx.Stores.isFinal(Cell, *CallCtx, Born.At->Text.Begin);
  }
  if (Writes.intersects(Whole->CountCells | Whole->PathCells))
    return std::nullopt;
  const Variable *Global = Born.Place->Decl;
  // A null pointer does no harm before the object is made, or once it is freed.
  auto MayRedirect = [&](const Expr *Write) {
    if (Write->Kind != Expr::Assign || Write->Opcode != Op::None ||
        Write->operand(1).Kind != Expr::Literal)
      return true;
    const Stmt &At = *Write->Parent;
    if (Write->Initializes || Ctx.Memory.contextsOf(*At.Owner).empty() ||
        (At.Owner == &Owner && At.Text.Begin < Born.At->Text.Begin))
      return false;
    return At.Parent->Kind != Stmt::Block ||
           none_of(At.Parent->Children, [&](const Stmt *Earlier) {
             return Earlier->Text.Begin <= At.Text.Begin &&
                    Flow.usesOf(*Earlier).Frees.intersects(objectsOf(Born));
           });
  };
  Born.HoldsEverywhere = Global && !Global->Owner &&
                         count_if(Global->Writes, MayRedirect) == 1 &&
                         HasFinalSize && Born.Objects.size() == 1 &&
                         !Born.Objects[0].first->Repeats &&
                         !Ctx.Memory.escapes(Whole->PointerCells) &&
                         none_of(Whole->Names, [](const Symbol *Name) {
                           return Name->Decl && Name->Decl->Owner;
                         });
  if (Owner.Name.empty())
    return Born.HoldsEverywhere && startsInMain(Born, Born.Objects[0].second)
               ? std::optional(Born)
               : std::nullopt;

  if (const Stmt *Branch = Born.At->Parent;
      Branch->Kind == Stmt::If && Born.At == &Branch->test()) {
    if (!keepsText(Born, *Branch->Children[1]) ||
        !keepsText(Born, *Branch->Children[2]))
      return std::nullopt;
    Born.At = Branch;
  }
  Born.IsSingle = isSingle(Born);
  ArrayRef<Stmt *> Siblings = Born.At->Parent->Children;
  size_t Next = find(Siblings, Born.At) - Siblings.begin() + 1;
  if (!canPass(Born, *Born.At))
    return std::nullopt;
  if (Born.At->Parent != Owner.Body)
    return placeEntry(Born, *Born.At->Parent, Next) ? std::optional(Born)
                                                    : std::nullopt;
  // A member's initializer is followed by the others, and then by the body.
  if (Next == Siblings.size() ||
      !all_of(Siblings.drop_front(Next).drop_back(), [&](auto *S) {
        return canPass(Born, *S) && keepsText(Born, *S);
      }))
    return std::nullopt;
  return placeEntry(Born, *Siblings.back(), 0) ? std::optional(Born)
                                               : std::nullopt;
}

/// As far up the calls as the pointer is returned, so that a function that
/// allocates for many callers enters only what the kernels use.
std::optional<Birth> Births::ofAllocation(unsigned Object) {
  const MemoryObject &Block = Ctx.Memory.object(Object);
  const Expr &Allocation = *Block.Allocation;
  if (Allocation.Kind != Expr::Allocate || Allocation.Name == "alloca")
    return std::nullopt;
  std::vector<const Expr *> Calls;
  for (const CallContext *Up = Block.CallCtx;
       Up->Call && isReturned(Calls.empty() ? Allocation : *Calls.front());
       Up = Up->Caller)
    Calls.insert(Calls.begin(), Up->Call);
  for (size_t Skipped = 0; Skipped <= Calls.size(); ++Skipped)
    if (std::optional<Birth> Born =
            inFunction(Allocation, ArrayRef(Calls).drop_front(Skipped)))
      return Born;
  return std::nullopt;
}

Birth *Births::of(unsigned Object) {
  if (auto Entry = ByObject.find(Object); Entry != ByObject.end())
    return Entry->second;
  const MemoryObject &Whole = Ctx.Memory.object(Object);
  std::optional<Birth> Born = Whole.Allocation        ? ofAllocation(Object)
                              : !Whole.Decl           ? std::nullopt
                              : Whole.Decl->IsFortran ? ofFortranArray(Object)
                                                      : ofGlobalArray(Object);
  // No object may enter twice.
  if (!Born || any_of(make_second_range(Born->Objects),
                      [&](unsigned Id) { return ByObject.count(Id); }))
    return ByObject[Object] = nullptr;
  All.push_back(std::move(*Born));
  for (unsigned Id : make_second_range(All.back().Objects))
    ByObject[Id] = &All.back();
  return ByObject[Object];
}

bool Births::isUndefinedAtEntry(const Birth &Born) {
  const MemoryObject &Whole = Ctx.Memory.object(Born.Objects[0].second);
  const Type *Element = Born.Whole.Span.Ty;
  while (Element && Element->Element)
    Element = Element->Element;
  if (!Born.Block->Owner->IsFortran || !Element->isNumber() ||
      (Whole.Allocation
           ? Whole.Allocation->Name != "allocate"
           : !Whole.Decl->Owner || Whole.Decl->Owner->Name == "main"))
    return false;
  const ObjectSet Objects = Ctx.Memory.withSwapped(objectsOf(Born));
  // As in `if (.not. allocated(u)) allocate(u(n))`.
  bool IsGuarded =
      Born.Block->Parent->IsOneLine && Born.Block->Parent->Parent->Braced;
  const Stmt *Start = IsGuarded ? Born.Block->Parent : Born.At;
  ArrayRef<Stmt *> Stmts = (IsGuarded ? Start->Parent : Born.Block)->Children;
  const auto *First = std::find_if(
      Start ? find(Stmts, Start) + 1 : Stmts.begin(), Stmts.end(),
      [&](const Stmt *S) {
        const ObjectUses Uses = Flow.usesOf(*S);
        return Objects.intersects(Uses.Reads | Uses.Writes | Uses.Launched);
      });
  if (!IsGuarded && First < Stmts.begin() + Born.EntryIndex)
    return false;
  if (!Whole.Allocation || First == Stmts.end())
    return !Whole.Allocation;
  // Some programs count on the zeros in new memory, so a kernel must fill it.
  for (const Access &Acc : Cache.of(**First).Accesses) {
    if (Acc.Kind == Access::Map || none_of(Acc.Objects, [&](auto &Set) {
          return Set.intersects(Objects);
        }))
      continue;
    const Stmt *Loop = Acc.Where->Parent;
    while (Loop && !Ctx.Kernels.count(Loop))
      Loop = Loop->Parent;
    return Loop &&
           none_of(Acc.Scopes,
                   [&](const ControlScope *Around) { return !Around->Loop; }) &&
           any_of(Ctx.Kernels[Loop]->Maps, [&](const MapClause &Clause) {
             return Clause.Fills && findExpr(*Acc.Where, [](const Expr &E) {
                                      return E.Decl;
                                    })->Decl == Clause.Base->Decl;
           });
  }
  return false;
}

bool Births::holdsAround(const Birth &Born, const Stmt &S) {
  if (!Born.IsSingle || !Born.Whole.isVisibleAt(S) || Born.Whole.isHiddenBy(S))
    return false;
  if (Born.HoldsEverywhere)
    return true;
  if (Born.At->Parent != Born.Block || !S.isWithin(*Born.Block) ||
      S.Text.Begin < Born.At->Text.End)
    return false;
  ArrayRef<Stmt *> Stmts = Born.Block->Children;
  for (const Stmt *Later : make_range(find(Stmts, Born.At) + 1, Stmts.end())) {
    if (!keepsText(Born, *Later))
      return false;
    if (S.isWithin(*Later))
      return true;
  }
  return false;
}

} // namespace offload::port
