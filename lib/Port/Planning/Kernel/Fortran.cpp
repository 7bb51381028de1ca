//===- Fortran.cpp - How a Fortran kernel gets its data -------------------===//
//
// A clause names a whole array, so no extent is needed. No clause names a
// component: GCC 12 rejects that if its type has allocatable ones, and Flang 22
// then fails at the launch. The kernel gets an associate name for it instead.
//
//===----------------------------------------------------------------------===//

#include "../../Analysis/CanonicalLoop.h"
#include "../../Analysis/NullPointers.h"
#include "../../Flang/Layout.h"
#include "../Data/DataRegions.h"
#include "KernelPlanner.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace offload::port {

/// A derived type of up to this size, with no pointers, is copied as a whole.
static constexpr uint64_t MaxRecordBytes = 4096;

/// Flang 22 has no `lastprivate` on a kernel, nor has OpenACC. So the last
/// iteration stores the values.
bool KernelPlanner::addLastIteration() {
  if (Launch.LastPrivate.empty())
    return true;
  const Stmt &Body = Launch.Grid.back()->body();
  bool Fits = canSurround(*Body.Children.back()) &&
              !leavesBy(Body, Stmt::Continue) && !Loop.WrittenOut &&
              all_of(Summary.Assigned, [&](const Variable *Var) {
                return Var->Ty->isNumber() ||
                       !is_contained(Launch.LastPrivate, Var->Name);
              });
  SmallVector<std::string> Tests;
  for (const Stmt *Level : Launch.Grid) {
    const CanonicalLoop Form = *canonicalForm(*Level);
    const Range &Counts = countsOf(*Level);
    if (!(Fits &= Counts.isKnown() && std::abs(Form.Step) == 1))
      break;
    const Formula &End = Form.Step > 0 ? *Counts.Last : *Counts.First;
    Fits &= canSpell(End);
    if (Fits)
      Tests.push_back(Form.Counter->Name + " == " + End.text());
  }
  Launch.IsLast = join(Tests, " .and. ");
  return Fits || refuse(Refusal::LiveOut, {Launch.LastPrivate.front()});
}

/// What the patch computes for an iteration takes all its statements to run.
bool KernelPlanner::checkJumps() {
  bool Jumps = false;
  forEachStmt(Loop, [&](const Stmt &S) { Jumps |= S.Kind == Stmt::Goto; });
  return !Jumps ||
         (Launch.LastPrivate.empty() && Launch.Counters.empty() &&
          Launch.HostCalls.empty() && Launch.Attached.empty() &&
          Launch.StandIns.empty()) ||
         refuse(Refusal::Statement,
                {"a 'goto'", Loop.Text.position(Loop.Text)});
}

/// Flang 22 fails to compile a kernel that has a variable subscript on a
/// constant, unless that has an associate name there.
bool KernelPlanner::addConstantTables() {
  if (Ctx.isOpenACC())
    return true;
  forEachExpr(Launch.Grid.back()->body(), [&](const Expr &E) {
    if (E.IsOfTable)
      Launch.ConstantTables.insert(E.Name);
  });
  return Launch.ConstantTables.empty() || canEncloseBody() ||
         refuse(Refusal::NoRoom);
}

/// For a variable with static storage that a callee names. The device gets its
/// own, which a launch sets if it is small. An array has to be resident.
bool KernelPlanner::takeModuleVariable(const Expr &Place) {
  const Variable &Var = *Place.Decl;
  const Symbol &Name = *Ctx.Symbols.variable(Var);
  const Function &Callee = *Place.Parent->Owner;
  const Refusal Cause = {Refusal::CalleeData,
                         {Var.Name, Callee.Name, at(Place)}};
  // The device's descriptor is set by an entry that has the array's own name.
  // OpenACC would allocate it there, and so not copy it.
  bool IsAllocatable = Var.Ty->Rank && Var.Ty->Presence == "allocated" &&
                       !Var.AddressTaken && !Ctx.isOpenACC();
  // No clause of another kernel would copy an array in the device's own record.
  bool IsPassedOn =
      !Var.Ty->Rank && Var.Ty->HasArray &&
      any_of(Ctx.Program.Exprs, [&](const Expr &View) {
        return View.Reshapes && View.Parent && !View.Parent->isWithin(Loop) &&
               !is_contained(Summary.Callees, View.Parent->Owner) &&
               findExpr(View, [&](const Expr &E) { return E.Decl == &Var; });
      });
  if (Ctx.isUnified() || !Var.ModuleDeclarations.editable() || IsPassedOn ||
      !(Var.Ty->IsPlainData || IsAllocatable) ||
      (!Var.Ty->Rank &&
       (!isVisible(Name, Loop) || Var.Ty->Bytes > MaxRecordBytes ||
        Accumulators.count(&Name))))
    return refuse(Cause.Code, Cause.Operands);
  if (Var.Ty->Rank) {
    Sectionless.emplace(&Name, Cause);
    Arrays[&Name];
  }
  Launch.CalleeGlobals.insert({&Var, &Callee});
  return true;
}

/// The small variable without pointers that \p Sym is a component of, or null.
static const Symbol *smallRecordOf(const Symbol *Sym) {
  while (Sym->Kind == Symbol::Field)
    Sym = Sym->Parent;
  return Sym->isName() && Sym->Ty->Kind == Type::Record &&
                 Sym->Ty->IsPlainData && Sym->Ty->Bytes <= MaxRecordBytes
             ? Sym
             : nullptr;
}

bool KernelPlanner::takeWholeRecords() {
  SetVector<const Symbol *> Records;
  for (const SymbolUse &Use : Summary.Uses)
    if (const Symbol *Record = smallRecordOf(Use.Sym))
      Records.insert(Record);
  for (const Access &Acc : Summary.Accesses)
    if (Acc.Kind == Access::Write && smallRecordOf(Acc.Base) &&
        !HaveClause.count(smallRecordOf(Acc.Base)))
      return refuse(Refusal::SharedScalar,
                    {Acc.Base->shownText(), at(*Acc.Where)});
  Arrays.remove_if(
      [](const auto &Array) { return smallRecordOf(Array.first); });
  for (const Symbol *Record : Records) {
    bool IsDeclared =
        is_contained(make_first_range(Launch.CalleeGlobals), Record->Decl);
    if (HaveClause.insert(Record).second && !IsDeclared)
      Launch.Members.push_back(Record->text());
  }
  return true;
}

/// Whether the component \p Base, which the kernel uses only under a condition,
/// is allocated unconditionally or beside an array that the kernel surely uses.
bool KernelPlanner::isSurelyAllocated(const Symbol &Base) {
  auto BlocksOf = [&](const Symbol &Array) {
    std::set<const Stmt *> Blocks;
    for (const CallContext *CallCtx : Summary.Contexts)
      for (unsigned Id : Ctx.elementsOf(*CallCtx, Array).Objects) {
        const Expr *Allocation = Ctx.Memory.object(Id).Allocation;
        Blocks.insert(Allocation ? Allocation->Parent->Parent : nullptr);
      }
    return Blocks;
  };
  const std::set<const Stmt *> Own = BlocksOf(Base);
  return !Own.empty() && !Own.count(nullptr) &&
         any_of(make_first_range(Arrays), [&](const Symbol *Other) {
           return Summary.SurelyUsed.count(Other) && BlocksOf(*Other) == Own;
         });
}

/// Without the kinds that Flang prints in it.
static std::string plainBound(StringRef Declared) {
  static const Regex Conversion("^[a-z_]*int\\((.*),kind=8\\)$"),
      Kind("([0-9])_[48]");
  return Kind.sub("\\1", Conversion.sub("\\1", Declared));
}

/// Whether \p Value is the \p Declared bound, in this build.
static bool isBound(const Formula &Value, StringRef Declared) {
  if (int64_t Number = 0; to_integer(Declared, Number))
    return Value.rewrite([](const Symbol *Sym) {
      return Sym->Kind == Symbol::Constant ? MaybeFormula(Sym->Source->Value)
                                           : std::nullopt;
    }) == MaybeFormula(Number);
  return Value.text() == plainBound(Declared);
}

/// Whether \p Part is all of a dimension of \p Array, or all but its padding.
static bool spans(const Range &Part, const Symbol &Array, size_t Dim) {
  auto Ask = [&](StringRef What) {
    return formatv("{0}({1},{2})", What, Array.text(), Dim + 1).str();
  };
  const std::string &Lower = Array.Decl->Bounds[2 * Dim],
                    &Upper = Array.Decl->Bounds[2 * Dim + 1];
  // As `n` is in `a(lda)`, and not in `a(n + 1)`, which may have a halo.
  bool IsPadded = Lower == "1" && Part.Last->asSymbol() && !Upper.empty() &&
                  asFactor(plainBound(Upper)) == plainBound(Upper) &&
                  !isDigit(Upper[0]);
  return Part.size().text() == Ask("size") ||
         ((Part.First->text() == Ask("lbound") ||
           isBound(*Part.First, Lower)) &&
          (Part.Last->text() == Ask("ubound") || isBound(*Part.Last, Upper) ||
           IsPadded));
}

/// See MapClause::Fills.
static bool fills(const Symbol &Array, ArrayRef<const Access *> Accesses) {
  return Array.Decl && !readsOldValues(Accesses) &&
         any_of(Accesses, [&](const Access *Write) {
           const Box &Written = boxOf(*Write);
           return Write->Kind == Access::Write && Written.Dense &&
                  Array.Decl->Bounds.size() == 2 * Written.Dims.size() &&
                  all_of(enumerate(reverse(Written.Dims)),
                         [&](const auto &Part) {
                           return spans(Part.value(), Array, Part.index());
                         });
         });
}

bool KernelPlanner::addFortranMaps() {
  // The kernel needs the bounds of these.
  for (const SymbolUse &Use : Summary.Uses)
    if (const Symbol *Array = Use.Sym->isInquiry() ? Use.Sym->Parent : Use.Sym;
        Array->Ty->Rank && !smallRecordOf(Array) && !HaveClause.count(Array) &&
        (Array->Kind != Symbol::Field || Use.Sym->isInquiry() ||
         Array->Ty->Element->IsPlainData))
      Arrays[Array];
  if (!addTables())
    return false;
  for (const auto &[Base, Accesses] : Arrays) {
    if (Base->Kind == Symbol::Indirect &&
        Launch.Tables.contains(Base->root()->Name)) {
      MapClause &Clause = addPresent(*Base, Accesses);
      if (Clause.CopyOut && NeedsApart)
        return refuse(Refusal::RowsMayOverlap, {Base->shownText()});
      if (!Ctx.isUnified() && !dropSection(Clause, {Refusal::DeepCopyOfElements,
                                                    {Base->root()->Name}}))
        return false;
      continue;
    }
    auto Cause = Sectionless.find(Base);
    bool IsModules =
        Base->Kind == Symbol::Var &&
        is_contained(make_first_range(Launch.CalleeGlobals), Base->Decl);
    if (Cause != Sectionless.end() && !IsModules)
      return refuse(Cause->second.Code, Cause->second.Operands);
    if (!Base->Ty->Element->IsPlainData)
      return refuse(Refusal::DeepCopyOfElements, {Base->text()});
    if (!IsModules && !isVisible(*Base, Loop))
      return refuse(Refusal::HiddenName, {Base->text()});
    if (Ctx.mayHaveGaps(*Base, Loop))
      return refuse(Refusal::MayHaveGaps, {Base->text()});
    if (!Base->isName() && !Base->Ty->Presence.empty() &&
        !Summary.SurelyUsed.count(Base) && !isSurelyAllocated(*Base))
      return refuse(Refusal::MaybeUnallocated, {Base->text()});
    std::optional<Section> Extent;
    if (!Ctx.isUnified() && !IsModules)
      Extent = sectionFor(Ctx, Summary, *Base, Accesses, Loop);
    if (Extent) {
      MapClause &Clause = Launch.Maps.emplace_back(MapClause{Base, *Extent});
      Clause.CopyIn = true;
      Clause.CopyOut = any_of(Accesses, [](const Access *Acc) {
        return Acc->Kind == Access::Write;
      });
    } else if (MapClause &Clause = addPresent(*Base, Accesses);
               !Ctx.isUnified() &&
               !dropSection(Clause, IsModules ? Cause->second
                                              : Refusal{Refusal::UnknownExtent,
                                                        {Base->text()}})) {
      return false;
    }
    Launch.Maps.back().Fills =
        fills(*Base, Accesses) ||
        (Loop.WrittenOut && Loop.WrittenOut->Result == Base->text() &&
         !readsOldValues(Accesses));
  }
  return true;
}

/// Finds the text that associate names have to replace.
bool KernelPlanner::addAliasNames() {
  std::vector<SymbolUse> Components;
  for (SymbolUse Use : Summary.Uses) {
    if (Use.Sym->isInquiry()) {
      Use.Sym = Use.Sym->Parent;
      Use.Where = Use.Where->operand(0).Operands[0];
    }
    const Symbol &Sym = *Use.Sym;
    if (Sym.root()->IsOptional && !Summary.SurelyUsed.count(&Sym))
      return refuse(Refusal::Optional, {Sym.root()->Name});
    if (HaveClause.count(&Sym) || smallRecordOf(&Sym))
      continue;
    if (!isInvariant(Ctx, Summary, Sym))
      return refuse(Refusal::ChangedByPointer, {Sym.text()});
    // An allocatable scalar is its own target.
    bool IsOwnName = Sym.isName() && Sym.Ty->Presence.empty();
    if (!IsOwnName && !(Sym.isName() && Sym.Ty->Rank))
      Components.push_back(Use);
  }
  auto IsInside = [](const TextRange &Inner, const TextRange &Outer) {
    return Inner.Source == Outer.Source && Outer.Begin <= Inner.Begin &&
           Inner.End <= Outer.End;
  };
  for (const SymbolUse &Use : Components) {
    const Symbol &Sym = *Use.Sym;
    const TextRange &Text = Use.Where->Text;
    // What is on the way to another component goes with that.
    if (any_of(Components, [&](const SymbolUse &Other) {
          return Other.Sym != &Sym && IsInside(Text, Other.Where->Text) &&
                 (!IsInside(Other.Where->Text, Text) ||
                  Other.Sym->Parent == &Sym);
        }))
      continue;
    if (Use.InCallee)
      return refuse(
          Refusal::CalleeData,
          {Sym.text(), Use.Where->Parent->Owner->Name, at(*Use.Where)});
    if (!Text.editable() || !IsInside(Text, Loop.Text) ||
        Text.text().contains('\n') || !isVisible(Sym, Loop) ||
        !fortran::canShift(*Text.Source, Text.Begin))
      return refuse(Refusal::MemberInMacro, {Sym.text(), at(*Use.Where)});
    if (!Sym.Ty->isNumber() && !Arrays.count(&Sym))
      return refuse(Refusal::WholeObject, {Sym.text(), at(*Use.Where)});
    if (!canFollow(Ctx, Summary, &Sym, Loop))
      return refuse(Refusal::MaybeUnallocated, {Sym.text()});
    if (none_of(Launch.Replaced, [&](const SymbolUse &Other) {
          return Other.Where->Text.Begin == Text.Begin;
        }))
      Launch.Replaced.push_back(Use);
  }
  // A compiler would map any other derived type with all that it leads to.
  const Expr *Stray = findExpr(Loop, [&](const Expr &E) {
    if (E.Kind != Expr::Var || !isOuter(*E.Decl) || Elided.count(&E))
      return false;
    const Symbol *Name = Ctx.Symbols.variable(*E.Decl);
    if (E.Ty->IsReference)
      Name = Ctx.Symbols.part(Symbol::Deref, Name, E.Ty->Element);
    const Expr *Whole = findExpr(*E.Parent, [&](const Expr &Outer) {
      return Outer.Text.Source &&
             findExpr(Outer, [&](const Expr &In) { return &In == &E; }) &&
             any_of(Launch.Replaced, [&](const SymbolUse &Use) {
               return IsInside(Outer.Text, Use.Where->Text);
             });
    });
    return !Name->Ty->isNumber() && !Whole && !HaveClause.count(Name) &&
           !Arrays.count(Name);
  });
  return !Stray ||
         refuse(Refusal::WholeObject, {Stray->Decl->Name, at(*Stray)});
}

/// A device takes no two clauses that overlap in part, so arrays that may be
/// one have to be resident.
bool KernelPlanner::checkFortranPair(MapClause &A, MapClause &B) {
  auto MayAlias = [](const MapClause &Clause) {
    return Clause.Base->Ty->Presence == "associated" ||
           !Clause.Base->root()->IsRestrict;
  };
  bool IsAllowed = MayAlias(A) && MayAlias(B), Overlap = false, AreOne = false;
  for (const CallContext *CallCtx : Summary.Contexts) {
    PointsToSet Left = Ctx.elementsOf(*CallCtx, A),
                Right = Ctx.elementsOf(*CallCtx, B);
    if (!IsAllowed) {
      Left.Objects.reset(PointsTo::Unknown);
      Right.Objects.reset(PointsTo::Unknown);
    }
    if (!Ctx.Memory.withFields(Left.Objects)
             .intersects(Ctx.Memory.withFields(Right.Objects)))
      continue;
    Overlap = true;
    const MemoryObject &First = Ctx.Memory.object(Left.Objects.find_first());
    AreOne |= Left.Objects == Right.Objects && Left.Objects.count() == 1 &&
              !Left.HasOffset && !Right.HasOffset &&
              (!First.Allocation ||
               (!First.CallCtx->Repeats &&
                !First.Allocation->Parent->enclosing(Stmt::Loop)));
  }
  if (!Overlap)
    return true;
  // The standard forbids it, and the compiler's proof rests on that. But old
  // programs do pass one array twice.
  auto Both = concat<const Access *>(Arrays[A.Base], Arrays[B.Base]);
  bool InStep = all_of(Both, [&](const Access *Acc) {
    return Acc->Subscripts == (*Both.begin())->Subscripts &&
           all_of(Acc->Subscripts, std::mem_fn(&Range::isKnown));
  });
  bool Vouched = Grid[0].Verdict->Evidence == EvidenceKind::User ||
                 Launch.Evidence != EvidenceKind::Proved;
  const std::vector<std::string> Names = {A.Base->text(), B.Base->text()};
  if ((A.CopyOut || B.CopyOut) && !Vouched && (AreOne ? !InStep : NeedsApart))
    return refuse(Refusal::MayOverlap, Names);
  return Ctx.isUnified() || (dropSection(A, {Refusal::PartialOverlap, Names}) &&
                             dropSection(B, {Refusal::PartialOverlap, Names}));
}

/// A clause would not copy what the program keeps on the device itself.
bool KernelPlanner::checkOwnDeviceData() {
  ObjectSet Touched;
  for (const Access &Acc : Summary.Accesses)
    for (const ObjectSet &Objects : Acc.Objects)
      Touched |= Ctx.Memory.wholesOf(Objects);
  for (const auto &[Var, Directive] : Ctx.Program.DeviceVariables)
    for (const CallContext *CallCtx :
         Ctx.Memory.contextsOf(Var->Owner ? *Var->Owner : *Loop.Owner))
      if (Ctx.Memory.reachableFrom(Ctx.Memory.addressOf(*CallCtx, *Var))
              .intersects(Touched) ||
          findExpr(Loop, [Var = Var](const Expr &E) { return E.Decl == Var; }))
        return refuse(Refusal::OwnDeviceData, {Directive.position(Loop.Text)});
  return true;
}

bool KernelPlanner::addFortranData() {
  if (!checkOwnDeviceData() || !checkJumps() || !addConstantTables())
    return false;
  for (const Function *Callee : Summary.Callees)
    if (!Callee->Declarations.editable())
      return refuse(Refusal::CalleeInMacro, {Callee->Name});
  if (Ctx.isUnified() && !Loop.Owner->UnitDeclarations.editable())
    return refuse(Refusal::NoRoom);
  std::vector<const Expr *> Statics;
  forEachKernelExpr([&](const Expr &E) {
    if (E.Kind == Expr::Var && (!E.Decl->Owner || E.Decl->StandsForStatic))
      Statics.push_back(&E);
  });
  for (const Expr *Place : Statics) {
    const Variable &Var = *Place->Decl;
    if (Var.IsThreadLocal)
      return refuse(Refusal::ThreadLocal, {Var.Name, at(*Place)});
    if (Place->Parent->Owner != Loop.Owner) {
      if (!takeModuleVariable(*Place))
        return false;
    } else if (!Var.Owner && !Var.Ty->Rank) {
      Launch.DirectGlobals.insert(&Var);
    }
  }
  if (!addLastIteration() || !takeWholeRecords() || !addFortranMaps() ||
      !addAliasNames())
    return false;
  for (auto A = Launch.Maps.begin(); A != Launch.Maps.end(); ++A)
    for (auto B = std::next(A); B != Launch.Maps.end(); ++B)
      if (!checkFortranPair(*A, *B))
        return false;
  return true;
}

} // namespace offload::port
