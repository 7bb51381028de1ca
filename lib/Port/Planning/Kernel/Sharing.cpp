//===- Sharing.cpp - A kernel's private variables -------------------------===//

#include "../../Analysis/CanonicalLoop.h"
#include "../../Analysis/HostRegions.h"
#include "../../Analysis/Liveness.h"
#include "KernelPlanner.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace llvm;

namespace offload::port {

/// The variable in whose own bytes \p Sym lies, or with \p OfElements its
/// elements do. A copy of a pointer still leads to the shared array.
static const Variable *holderOf(const Symbol *Sym, bool OfElements) {
  if (!Sym || (OfElements && Sym->Ty->Kind == Type::Pointer))
    return nullptr;
  while (Sym->Kind == Symbol::Field || Sym->Kind == Symbol::Data ||
         Sym->Kind == Symbol::Size || Sym->isReferent())
    Sym = Sym->Parent;
  return Sym->Kind == Symbol::Var ? Sym->Decl : nullptr;
}

static const Variable *holderOf(const Access &Acc) {
  return holderOf(Acc.Base, !Acc.Subscripts.empty());
}

/// Whether a clause can give each thread a copy of it.
static bool isCopyable(const Type &Ty) { return Ty.Bytes && Ty.IsPlainData; }

/// Whether each iteration writes the members of the record \p Var before it
/// reads them, and nothing reads what the loop leaves in them.
bool KernelPlanner::hasPrivateMembers(const Variable &Var) const {
  std::set<StringRef> Members;
  bool IsPlain = Var.Ty->Kind == Type::Record;
  forEachExpr(*Loop.Owner->Body, [&](const Expr &E) {
    if (E.Kind == Expr::Address || E.Kind == Expr::Decay)
      IsPlain &= variableAround(E.operand(0)) != &Var;
    if (E.Kind == Expr::Field && E.operand(0).Decl == &Var)
      Members.insert(E.Name);
  });
  const Stmt *Innermost = Grid.back().Loop ? Grid.back().Loop : &Loop;
  // Nothing keeps the address of a Fortran variable that is no target, and any
  // use of that counts as a read.
  if (Var.IsFortran && Var.IsRestrict && Var.Ty->Kind == Type::Record &&
      !Loop.Owner->HasGoto && firstUse(Loop.body(), Var) != FirstUse::Reads &&
      firstUse(Innermost->body(), Var) == FirstUse::Writes &&
      !isReadAfter(Launch.statement(), Var))
    return true;
  // No member has this name, which stands for those that are only copied.
  Members.insert("*");

  return IsPlain && !Members.count("") && all_of(Members, [&](StringRef Name) {
           return firstUse(Loop.body(), {Var, Name}) != FirstUse::Reads &&
                  firstUse(Innermost->body(), {Var, Name}) != FirstUse::Reads &&
                  !isReadAfter(Launch.statement(), {Var, Name});
         });
}

bool KernelPlanner::touches(const Access &Acc, const Variable &Var) {
  for (auto [CallCtx, Touched] : zip_equal(Summary.Contexts, Acc.Objects))
    if (Touched.intersects(
            Ctx.Memory.withFields(Ctx.Memory.addressOf(*CallCtx, Var).Objects)))
      return true;
  return false;
}

/// Whether no value passes through \p Var into an iteration or out of the loop.
bool KernelPlanner::isScratch(const Variable &Var) {
  if (Var.Owner != Loop.Owner || mayOtherBuildRead(Launch.statement(), Var))
    return false;
  if (hasPrivateMembers(Var))
    return true;
  const Dependence &Facts = *Grid[0].Facts;
  if (!is_contained(Facts.Private, Var.Name) || isShadowed(Var.Name) ||
      any_of(writtenAs(Var.Name),
             [&](auto *Sym) { return Sym->root() != &Var; }))
    return false;
  if (!isNamedOutside(Loop, Var))
    return true;
  // A pointer from before the loop would lead to the original.
  return is_contained(Facts.Unread, Var.Name) &&
         none_of(Summary.Accesses, [&](const Access &Acc) {
           return holderOf(Acc) != &Var && touches(Acc, Var);
         });
}

/// Gives each thread its own copy of the arrays and records that the loop only
/// works in, and takes them out of the summary. The loop may also be parallel
/// only by the clauses of the directive that it loses.
bool KernelPlanner::addScratch() {
  const Stmt &Old = Launch.statement();
  SetVector<const Variable *> Written;
  for (const Access &Acc : Summary.Accesses)
    if (const Variable *Var = holderOf(Acc); Var && Acc.Kind == Access::Write)
      Written.insert(Var);
  // A callee may write them by no name.
  for (const Variable *Var :
       concat<const Variable *const>(Old.Private, Old.FirstPrivate))
    if (!Var->isRegister() && any_of(Summary.Accesses, [&](const Access &Acc) {
          return Acc.Kind == Access::Write && !Acc.Base && touches(Acc, *Var);
        }))
      Written.insert(Var);
  const Stmt *Region =
      Old.Directive == Stmt::For ? hostRegionAround(Old) : nullptr;
  for (const Variable *Var : Written) {
    bool IsFirst = is_contained(Old.FirstPrivate, Var);
    bool IsListed = IsFirst || is_contained(Old.Private, Var);
    bool IsLast = is_contained(Old.LastPrivate, Var);
    // Flang 22 takes no `firstprivate` on a kernel.
    if (IsLast || (IsListed && !isCopyable(*Var->Ty) && !Var->Ty->Rank) ||
        (IsFirst && Var->IsFortran))
      return refuse(Var->IsFortran ? Refusal::PrivateShape
                                   : Refusal::PrivateArray,
                    {Var->Name});
    if (!isCopyable(*Var->Ty))
      continue;
    if (!IsListed && !isScratch(*Var)) {
      // Any thread of the region could have run any iteration.
      if (!Region || !isPrivateIn(*Region, *Var) || isNamedOutside(Loop, *Var))
        continue;
      IsFirst = !Var->IsFortran;
      if (!IsFirst && !is_contained(Region->Private, Var))
        continue;
    }
    (IsFirst ? Launch.FirstPrivate : Launch.Private).push_back(Var->Name);
    HaveClause.insert(Ctx.Symbols.variable(*Var));
    erase_if(Summary.Accesses,
             [&](const Access &Acc) { return holderOf(Acc) == Var; });
    erase_if(Summary.Uses, [&](const SymbolUse &Use) {
      return holderOf(Use.Sym, /*OfElements=*/false) == Var;
    });
  }
  return true;
}

bool KernelPlanner::addPrivates() {
  const Stmt &Body = Launch.Grid.back()->body();
  std::vector<const Variable *> Assigned(Summary.Assigned.begin(),
                                         Summary.Assigned.end());
  sort(Assigned,
       [](auto *A, auto *B) { return A->Scope.Begin < B->Scope.Begin; });
  for (const Variable *Var : Assigned) {
    if (!isOuter(*Var) || !HaveClause.insert(Ctx.Symbols.variable(*Var)).second)
      continue;
    bool Counts = any_of(Launch.Grid, [&](const Stmt *S) {
      return canonicalForm(*S)->Counter == Var;
    });
    FirstUse First = firstUse(Body, *Var);
    bool Needed = isReadAfter(Launch.statement(), *Var) ||
                  mayOtherBuildRead(Launch.statement(), *Var);
    if (!Counts && First == FirstUse::Reads) {
      if (addSecondCounter(*Var))
        continue;
      return refuse(Refusal::CarriedScalar, {Var->Name});
    }
    if (Needed &&
        (Counts || First != FirstUse::Writes || Var->Ty->Kind == Type::Pointer))
      return refuse(Refusal::LiveOut, {Var->Name});
    Launch.ResultBytes += Needed ? Var->Ty->Bytes : 0;
    if (!Counts)
      (Needed ? Launch.LastPrivate : Launch.Private).push_back(Var->Name);
  }
  for (const GridLevel &Level : Grid.take_front(Launch.Grid.size())) {
    for (const std::string &Name : Level.Facts->Private) {
      std::vector<const Symbol *> Written = writtenAs(Name);
      erase_if(Written, [&](const Symbol *Sym) { return !Arrays.count(Sym); });
      if (Written.empty())
        continue;
      if (Written.size() > 1 || isShadowed(Name))
        return refuse(Refusal::AmbiguousName, {Name}, &Level - Grid.begin());
      return refuse(Loop.Owner->IsFortran ? Refusal::PrivateShape
                                          : Refusal::PrivateArray,
                    {Name}, &Level - Grid.begin());
    }
  }
  for (const Access &Acc : Summary.Accesses)
    if (Acc.Kind == Access::Write && Acc.Subscripts.empty() &&
        !HaveClause.count(Acc.Base))
      return refuse(Refusal::SharedScalar,
                    {Acc.Base->shownText(), at(*Acc.Where)});
  return checkScratch();
}

bool repeats(const Access &Write, const Stmt &Level) {
  SmallPtrSet<const Symbol *, 4> Varying;
  auto Varies = [&](const Range &Bounds) {
    return !Bounds.isKnown() || any_of(Varying, [&](const Symbol *Counter) {
      return Bounds.mentions(Counter);
    });
  };
  for (const ControlScope *Around : Write.Scopes) {
    if (!Around->Loop || !Around->Counter)
      return false;
    if (Around->Loop == &Level || (!Varying.empty() && Varies(Around->Counts)))
      Varying.insert(Around->Counter);
  }
  return none_of(Write.Subscripts, Varies);
}

/// Whether each iteration of the Fortran loop \p Level has its own part of all
/// that it writes: it assigns elements that tell, or passes on `a(:, i)`.
/// With \p OrKnown, so do subscripts that repeats() can judge.
static bool writesOwnParts(const AccessSummary &Summary, const Stmt &Level,
                           bool OrKnown) {
  const Variable *Counter = canonicalForm(Level)->Counter;
  return all_of(Summary.Accesses, [&](const Access &Write) {
    if (Write.Kind != Access::Write || Write.Subscripts.empty())
      return true;
    if (OrKnown && all_of(Write.Subscripts, std::mem_fn(&Range::isKnown)))
      return true;
    auto HasCounter = [&](const Expr *Part) {
      for (; !Part->Operands.empty(); Part = Part->Operands[0])
        if (Part->Kind == Expr::Index &&
            Part->operand(1).loadedVar() == Counter)
          return true;
      return false;
    };
    if (!Write.InCallee)
      return HasCounter(Write.Where);
    bool IsPassed = false;
    return !findExpr(*Write.TopStmt, [&](const Expr &View) {
      bool IsIts =
          View.Reshapes && findExpr(View, [&](const Expr &E) {
            return (E.Decl ? E.Decl->Name : E.Name) == Write.Base->bareName();
          });
      IsPassed |= IsIts;
      return IsIts && !HasCounter(&View);
    }) && IsPassed;
  });
}

/// The compiler may have found a loop parallel if each thread has a copy of
/// some memory, and may know that by another name than the loop does.
bool KernelPlanner::checkScratch() {
  auto IsSettled = [&](StringRef Name) {
    return any_of(HaveClause,
                  [&](const Symbol *Sym) { return Sym->bareName() == Name; }) ||
           any_of(Summary.Assigned,
                  [&](const Variable *Var) { return Var->Name == Name; }) ||
           isShadowed(Name) || TakenOut.count(Name);
  };
  for (auto [Depth, Level] : enumerate(Grid)) {
    // The clauses of such a directive have all that it needs copies of.
    bool IsThreaded = !Depth &&
                      is_contained({Stmt::For, Stmt::ParallelFor},
                                   Launch.statement().Directive) &&
                      Loop.Owner->IsFortran && !writesThreadMemory();
    // A run has no name for the copies that Flang makes for a call. A record
    // goes by its members, and a dummy stands for each array that it gets.
    auto Unsettled =
        find_if_not(Level.Facts->Private, [&, &Level = Level](StringRef Name) {
          return IsSettled(Name) || (Name == "memory" && IsThreaded) ||
                 (Loop.Owner->IsFortran && Level.Loop &&
                  writesOwnParts(Summary, *Level.Loop, Name == "memory"));
        });
    bool Unknown = Unsettled != Level.Facts->Private.end();
    for (const auto &[Base, Accesses] : Arrays) {
      if (Accumulators.count(Base))
        continue;
      for (const Access *Write : Accesses)
        if (Write->Kind == Access::Write &&
            (Unknown || repeats(*Write, *Level.Loop)))
          return refuse(Refusal::PrivateMemory,
                        {Unknown ? *Unsettled : Base->shownText()}, Depth);
    }
  }
  return true;
}

} // namespace offload::port
