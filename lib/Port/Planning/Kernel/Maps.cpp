//===- Maps.cpp - What a kernel takes to the device -----------------------===//

#include "../../Analysis/NullPointers.h"
#include "KernelPlanner.h"

using namespace llvm;

namespace offload::port {

static MapClause *clauseOf(Kernel &Launch, const Symbol *Base) {
  auto Clause =
      find_if(Launch.Maps, [&](auto &Other) { return Other.Base == Base; });
  return Clause == Launch.Maps.end() ? nullptr : &*Clause;
}

/// A factor of a counter in a subscript whose sign is not known, or null.
static const Symbol *strideOfAnySign(ArrayRef<const Access *> Accesses) {
  auto IsCounter = [](const Symbol *Factor) {
    return Factor->Kind == Symbol::Counter;
  };
  for (const Access *Acc : Accesses)
    if (const MaybeFormula &Subscript = Acc->Subscripts[0].First)
      for (const auto &[Factors, Times] : Subscript->terms())
        for (const Symbol *Factor : Factors)
          if (any_of(Factors, IsCounter) && !IsCounter(Factor) &&
              Factor->KnownSign == Sign::Any)
            return Factor;
  return nullptr;
}

MapClause &KernelPlanner::addPresent(const Symbol &Base,
                                     ArrayRef<const Access *> Accesses) {
  MapClause &Clause = Launch.Maps.emplace_back(MapClause{&Base, {0, 0}});
  Clause.Present = true;
  Clause.Reached.resize(Summary.Contexts.size());
  for (const Access *Acc : Accesses) {
    Clause.CopyOut |= Acc->Kind == Access::Write;
    for (auto [All, Objects] : zip_equal(Clause.Reached, Acc->Objects))
      All |= Objects;
    Clause.IsTable |=
        Acc->Where->isPlace() && Acc->Where->Ty->Kind == Type::Pointer;
  }
  return Clause;
}

/// Lets the objects of \p Clause be resident, since it can have no section for
/// \p Cause. Whether they can is known only once all kernels are.
bool KernelPlanner::dropSection(MapClause &Clause, const Refusal &Cause) {
  // A string literal is no object.
  const Type &Element = *Clause.Base->Ty->Element;
  if (Clause.Base->Kind == Symbol::Data ||
      (Element.Kind == Type::Integer && Element.Bytes == 1 &&
       !Element.IsUnsigned) ||
      all_of(Summary.Contexts, [&](const CallContext *CallCtx) {
        return Ctx.elementsOf(*CallCtx, Clause).Objects.empty();
      }))
    return refuse(Cause.Code, Cause.Operands);
  Clause.Present = true;
  Clause.Extent = {0, 0};
  if (!Clause.NoSection)
    Clause.NoSection = Cause;
  return true;
}

/// Whether \p Value starts with a minus sign, as `-1 - k` does.
static bool isNegated(const Expr &Value) {
  if (Value.Kind != Expr::Binary)
    return Value.Value < 0;
  const Expr &Left = Value.operand(0);
  return isNegated(Left) ||
         (Value.Opcode == Op::Sub && Left.Kind == Expr::Literal && !Left.Value);
}

static bool looksBack(ArrayRef<const Access *> Accesses) {
  return all_of(Accesses, [](const Access *Acc) {
    const Box &Touched = boxOf(*Acc);
    if (!Touched.Dims[0].isKnown())
      return Acc->Where->Kind == Expr::Index &&
             isNegated(Acc->Where->operand(1));
    return isNeverNegative(*Touched.Dims[0].Last * -1 - 1, Touched.Positive);
  });
}

bool KernelPlanner::addMaps() {
  for (const auto &[Base, Accesses] : Arrays) {
    if (Ctx.isUnified()) {
      addPresent(*Base, Accesses);
      continue;
    }
    if (Base->Kind != Symbol::Indirect && !isVisible(*Base, Loop))
      return refuse(Refusal::HiddenName, {Base->shownText()});
    auto Cause = Sectionless.find(Base);
    std::optional<Section> Extent;
    if (auto Length = ReducedLengths.find(Base); Length != ReducedLengths.end())
      Extent = Section::whole(Length->second);
    else if (Cause == Sectionless.end())
      Extent = sectionFor(Ctx, Summary, *Base, Accesses, Loop);
    if (!Extent) {
      const Symbol *Stride = strideOfAnySign(Accesses);
      MapClause &Clause = addPresent(*Base, Accesses);
      Clause.LooksBack = looksBack(Accesses);
      if (!dropSection(
              Clause,
              Cause != Sectionless.end() ? Cause->second
              : Stride ? Refusal{Refusal::NegativeStride,
                                 {Base->shownText(), Stride->text()}}
                       : Refusal{Refusal::UnknownExtent, {Base->shownText()}}))
        return false;
      continue;
    }
    if (Extent->MayBeNull &&
        any_of(Launch.Reductions, [&, Base = Base](auto &Reduced) {
          return Reduced.Item.Name == Base->text();
        }))
      return refuse(Refusal::NullReduction, {Base->text()});
    MapClause &Clause = Launch.Maps.emplace_back(MapClause{Base, *Extent});
    Clause.LooksBack = looksBack(Accesses);
    Clause.CopyOut =
        any_of(Accesses, [](auto *Acc) { return Acc->Kind == Access::Write; });
    Clause.CopyIn =
        readsOldValues(Accesses) || none_of(Accesses, [&](const Access *Acc) {
          return overwrites(Ctx, *Acc, *Extent, Loop);
        });
  }
  return true;
}

/// Lets the loop read the number \p Sym in its record, where no local
/// variable can take its place. Returns whether that can be.
bool KernelPlanner::takeMember(const Symbol &Sym) {
  if (Sym.Kind != Symbol::Field || !Sym.Ty->isNumber())
    return false;
  const Symbol *Record = &Sym;
  while (Record->Kind == Symbol::Field)
    Record = Record->Parent;
  const Symbol *Name = Record->isName() ? Record : Record->Parent;
  // An array between two members may be on the device by itself.
  if (!Name->isName() || !Name->root()->Owner || Record->Ty->HasArray)
    return false;
  if (Record == Name && Record->Ty->IsPlainData) {
    if (HaveClause.insert(Name).second)
      Launch.FirstPrivate.push_back(Name->text());
    return true;
  }
  if (!isVisible(Sym, Loop) || Arrays.count(Name))
    return false;
  Launch.Members.push_back(Sym.text());
  HaveClause.insert({Name, &Sym});
  return true;
}

/// Gives a clause to a pointer or an array that the kernel does not subscript,
/// but from which an indirect access may start.
void KernelPlanner::addPassedPointer(const Symbol &Sym) {
  if (!Sym.Ty || !Sym.Ty->Element || Sym.Ty->IsReference ||
      HaveClause.count(&Sym) || clauseOf(Launch, &Sym))
    return;
  auto Indirect = find_if(Launch.Maps, [&](const MapClause &Clause) {
    return Clause.Base->Kind == Symbol::Indirect &&
           any_of(zip_equal(Summary.Contexts, Clause.Reached), [&](auto Both) {
             return Ctx.objectsOf(*std::get<0>(Both), Sym)
                 .intersects(std::get<1>(Both));
           });
  });
  if (Indirect != Launch.Maps.end())
    addPresent(Sym, {}).NoSection = Indirect->NoSection;
}

/// Lets a callee follow the pointer \p Sym from its record, which each launch
/// then copies. Returns whether that can be.
bool KernelPlanner::takeView(const Symbol &Sym, const Refusal &Cause) {
  MapClause *Clause = clauseOf(Launch, &Sym);
  if (Sym.Kind != Symbol::Field || Sym.Ty->Kind != Type::Pointer || !Clause)
    return false;
  const Symbol *Record = &Sym;
  while (Record->Kind == Symbol::Field)
    Record = Record->Parent;
  const Symbol *Name = Record->isName() ? Record : Record->Parent;
  if (!Name->isName() || !Name->root()->Owner || Sym.Parent->Ty->HasArray ||
      Arrays.count(Name) || !dropSection(*Clause, Cause))
    return false;
  Launch.Views.insert(&Sym);
  HaveClause.insert(Name);
  return true;
}

/// A runtime copies each variable from its first member that a clause has to
/// its last, and takes no two ranges that overlap in part.
bool KernelPlanner::checkViews() {
  for (const Symbol *View : Launch.Views) {
    const Symbol &Record = *View->Parent;
    StringRef Pointer = View->Name;
    std::string Prefix = View->text();
    Prefix.resize(Prefix.size() - Pointer.size());
    erase_if(Launch.Members,
             [&](StringRef Member) { return Member.starts_with(Prefix); });
    auto Overlaps = [&](const Symbol *Other, bool IsWhole) {
      return any_of(Summary.Contexts, [&](const CallContext *CallCtx) {
        return Ctx.Memory.wholesOf(Ctx.cellsOf(*CallCtx, Record).Objects)
            .intersects(
                Ctx.Memory.wholesOf((IsWhole ? Ctx.elementsOf(*CallCtx, *Other)
                                             : Ctx.cellsOf(*CallCtx, *Other))
                                        .Objects));
      });
    };
    bool Clashes = any_of(Launch.Maps, [&](const MapClause &Clause) {
      return Clause.Base->Kind != Symbol::Indirect &&
             Overlaps(Clause.Base, true);
    });
    for (const SymbolUse &Use : Summary.Uses) {
      const Symbol *Other = Use.Sym->Parent;
      if (Use.Sym->Kind != Symbol::Field || Other == &Record ||
          !(Launch.Views.contains(Use.Sym) ||
            is_contained(Launch.Members, Use.Sym->text())))
        continue;
      // Two views that have names of their own are the same, or apart.
      Clashes |=
          Other->root() == Record.root()
              ? Launch.Views.contains(Use.Sym) &&
                    StringRef(Use.Sym->text()).starts_with(Prefix)
              : (Other->Kind == Symbol::Field || Record.Kind == Symbol::Field ||
                 Other->Ty->Bytes != Record.Ty->Bytes) &&
                    Overlaps(Other, false);
    }
    if (Clashes)
      return refuse(Refusal::WholeObject,
                    {Record.text(), Loop.Text.position(Loop.Text)});
  }
  return true;
}

bool KernelPlanner::addUses() {
  // What is reached on the way to another symbol goes with that.
  auto IsInside = [&](const TextRange &Inner, const Expr *Self) {
    return any_of(Launch.Replaced, [&](const SymbolUse &Outer) {
      const TextRange &Text = Outer.Where->Text;
      return Outer.Where != Self && Text.Begin <= Inner.Begin &&
             Inner.End <= Text.End &&
             (!Self || Text.End - Text.Begin > Inner.End - Inner.Begin);
    });
  };
  for (const SymbolUse &Use : Summary.Uses) {
    const Symbol &Sym = *Use.Sym;
    const Expr &Where = *Use.Where;
    if (!Ctx.isUnified()) {
      // A copy of it would have the host's pointers.
      if (Sym.isName() && Sym.Ty->Kind == Type::Record && !Sym.Ty->IsPlainData)
        return refuse(Refusal::WholeObject, {Sym.text(), at(Where)});
      addPassedPointer(Sym);
    }
    if (HaveClause.count(&Sym))
      continue;
    // In unified memory a member is read where it is, and not from a copy.
    if (Ctx.isUnified() && !Sym.isName() && !NeedsApart)
      continue;
    if (!isInvariant(Ctx, Summary, Sym))
      return refuse(Refusal::ChangedByPointer, {Sym.shownText()});
    if (Ctx.isUnified() && (!Sym.isName() || !Sym.root()->Owner))
      continue;
    if (Sym.isName()) {
      bool Copied = Sym.Ty->Kind == Type::Record ||
                    (Sym.isReferent() && Sym.Ty->isNumber());
      if (Copied && Sym.Ty->IsPlainData && HaveClause.insert(&Sym).second)
        Launch.FirstPrivate.push_back(Sym.text());
      continue;
    }
    if (const Symbol *Pointer = doubtfulPointerTo(Ctx, Summary, Sym, Loop))
      return refuse(Refusal::ConditionalPointer, {Pointer->text(), at(Where)});
    if (!Use.InCallee && Where.Text.editable() &&
        Where.Text.Source == Loop.Text.Source &&
        Loop.Text.contains(Where.Text.Begin) && isVisible(Sym, Loop) &&
        (Sym.Ty->Kind != Type::Record || Sym.Ty->IsPlainData))
      Launch.Replaced.push_back(Use);
    else if (Refusal Cause =
                 Use.InCallee ? Refusal{Refusal::CalleeData,
                                        {Sym.shownText(),
                                         Where.Parent->Owner->Name, at(Where)}}
                              : Refusal{Refusal::MemberInMacro,
                                        {Sym.shownText(), at(Where)}};
             !takeMember(Sym) && !takeView(Sym, Cause))
      return refuse(Cause.Code, Cause.Operands);
  }
  if (Ctx.isUnified())
    return true;
  if (!checkViews())
    return false;
  std::vector<SymbolUse> Outermost;
  for (const SymbolUse &Use : Launch.Replaced)
    if (!IsInside(Use.Where->Text, Use.Where) &&
        none_of(Outermost, [&](auto &Other) {
          return Other.Where->Text.Begin == Use.Where->Text.Begin;
        }))
      Outermost.push_back(Use);
  Launch.Replaced = Outermost;

  // Whatever else the loop names goes to the device as it is.
  const Expr *Stray = findExpr(Loop, [&](const Expr &E) {
    if (E.Kind != Expr::Var || !isOuter(*E.Decl) || E.Ty->isNumber() ||
        E.Parent->InReport || (E.Text.Source && IsInside(E.Text, nullptr)) ||
        any_of(make_second_range(Launch.ReducedMembers), [&](auto &Uses) {
          return any_of(Uses, [&](const TextRange &Text) {
            return Text.Source == E.Text.Source && Text.Begin <= E.Text.Begin &&
                   E.Text.Begin < Text.End;
          });
        }))
      return false;
    const Symbol *Name = Ctx.Symbols.variable(*E.Decl);
    if (E.Ty->IsReference)
      Name = Ctx.Symbols.part(Symbol::Deref, Name, E.Ty->Element);
    return !HaveClause.count(Name) && !clauseOf(Launch, Name);
  });
  for (const SymbolUse &Use : Launch.Replaced)
    if (Use.Sym->Ty->Kind == Type::Pointer && !clauseOf(Launch, Use.Sym))
      return refuse(Refusal::PointerValue, {Use.Sym->text(), at(*Use.Where)});
  return !Stray ||
         refuse(Refusal::WholeObject, {Stray->Decl->Name, at(*Stray)});
}

} // namespace offload::port
