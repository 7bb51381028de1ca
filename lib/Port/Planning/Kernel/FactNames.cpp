//===- FactNames.cpp - From the facts' names to declarations --------------===//
//
// The compiler's facts list a bare name once, however many declarations share
// it: `sum`, `a.sum` and `b->sum` are all "sum". A reduction also has the
// position of one update. Where neither tells which is meant, the loop is
// refused.
//
//===----------------------------------------------------------------------===//

#include "../../Analysis/Liveness.h"
#include "KernelPlanner.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace offload::port {

/// Of an array statement, whose only numbers are counters and results.
static void findResults(const Stmt &Loop, Dependence &Facts) {
  Facts.Private.clear();
  Facts.Reductions.clear();
  forEachExpr(Loop.body(), [&](const Expr &Step) {
    const Variable *Result = Step.assignedVar();
    if (!Result || firstUse(Loop.body(), *Result) != FirstUse::Reads)
      return;
    StringRef Name = Step.operand(1).Name;
    Facts.Reductions.push_back({Result->Name,
                                Name == "min"               ? ReductionOp::Min
                                : Name == "max"             ? ReductionOp::Max
                                : updateOf(Step) == Op::And ? ReductionOp::And
                                : updateOf(Step) == Op::Or  ? ReductionOp::Or
                                : updateOf(Step) == Op::Mul
                                    ? ReductionOp::Product
                                    : ReductionOp::Sum,
                                {}});
  });
}

static void adaptFacts(const Stmt *Loop, Dependence &Facts) {
  // The iterators and the result of the library's loop are gone.
  auto IsGone = [](StringRef Name) { return Name.starts_with("__"); };
  erase_if(Facts.Private, IsGone);
  erase_if(Facts.Reductions,
           [&](const Reduction &Fact) { return IsGone(Fact.Variable); });
  if (Loop->Owner->IsFortran && Loop->WrittenOut->Declaration)
    return findResults(*Loop, Facts);
  const std::string &Result = Loop->WrittenOut->Result;
  SmallVector<const Expr *> Mentions;
  forEachExpr(*Loop, [&](const Expr &E) {
    if (E.Kind == Expr::Var && !Result.empty() && E.Decl->Name == Result)
      Mentions.push_back(&E);
  });
  if (Mentions.empty())
    return;
  if (StringRef Name = Loop->WrittenOut->Algorithm; Name.ends_with("_element"))
    return Facts.Reductions.push_back(
        {Result,
         Name == "min_element" ? ReductionOp::Min : ReductionOp::Max,
         {}});
  const Expr &Step = *Mentions[0]->Parent->Value;
  Op Update = updateOf(Step);
  if (StringRef Name = Step.operand(1).Name; Name == "min" || Name == "max")
    Facts.Reductions.push_back(
        {Result, Name == "min" ? ReductionOp::Min : ReductionOp::Max, {}});
  // An integer that takes in fractions is rounded at each step.
  if ((Update == Op::Add || Update == Op::Mul) &&
      Mentions.size() == (Step.Opcode == Op::None ? 2 : 1) &&
      !Step.Ty->IsBool &&
      (Step.Ty->Kind == Type::Floating ||
       Step.operand(1).Ty->Kind == Type::Integer))
    Facts.Reductions.push_back(
        {Result,
         Update == Op::Add ? ReductionOp::Sum : ReductionOp::Product,
         {}});
}

std::shared_ptr<const Dependence> factsFor(const Stmt *Loop,
                                           const Dependence &Facts) {
  auto Adapted = std::make_shared<Dependence>(Facts);
  if (Loop && Loop->WrittenOut)
    adaptFacts(Loop, *Adapted);
  return Adapted;
}

/// What the loop writes by this name, and does not declare itself.
std::vector<const Symbol *> KernelPlanner::writtenAs(StringRef Name) {
  SetVector<const Symbol *, std::vector<const Symbol *>> Written;
  // The facts know a pointer that is only a cast of another by that one's name.
  for (const Access &Acc : Summary.Accesses) {
    const Variable *Pointer = Acc.Base ? Acc.Base->Decl : nullptr;
    if (Acc.Kind != Access::Write || !Pointer || Pointer->Writes.size() != 1 ||
        !Pointer->Writes[0]->Initializes)
      continue;
    const Expr &Start = Pointer->Writes[0]->operand(1);
    if (Start.Kind == Expr::Cast && Start.operand(0).loadedVar() &&
        Start.operand(0).loadedVar()->Name == Name)
      Written.insert(Acc.Base);
  }
  for (const Variable *Var : Summary.Assigned)
    if (isOuter(*Var) && Var->Name == Name)
      Written.insert(Ctx.Symbols.variable(*Var));
  // The facts may know an array by the name of its accessor.
  auto IsThroughAccessor = [&](const Expr &Place) {
    return Place.Kind == Expr::Deref && Place.operand(0).Callee &&
           Place.operand(0).Callee->Name == Name;
  };
  for (const Access &Acc : Summary.Accesses)
    if (Acc.Kind == Access::Write && Acc.Base &&
        (Acc.Base->bareName() == Name || IsThroughAccessor(*Acc.Where)))
      Written.insert(Acc.Base);
  return Written.takeVector();
}

bool KernelPlanner::isWrittenAt(const Symbol &Sym,
                                const Location &Where) const {
  auto IsThere = [&](const Expr *Write) {
    const TextRange &Text = Write->Parent->Text;
    return Text.line() <= Where.Line &&
           Where.Line <= Text.line() + Text.text().count('\n');
  };
  if (Sym.Kind == Symbol::Var && Summary.Assigned.count(Sym.Decl))
    return any_of(Sym.Decl->Writes, IsThere);
  return any_of(Summary.Accesses, [&](const Access &Acc) {
    return Acc.Kind == Access::Write && Acc.Base == &Sym && IsThere(Acc.Where);
  });
}

/// Whether the loop or a callee declares memory of this name.
bool KernelPlanner::isShadowed(StringRef Name) const {
  auto Shadows = [&](const Variable *Local) {
    return Local->Name == Name && Local->Ty->Kind != Type::Pointer &&
           (Local->Owner != Loop.Owner || !isOuter(*Local));
  };
  return any_of(Loop.Owner->Locals, Shadows) ||
         any_of(Summary.Callees, [&](const Function *Callee) {
           return any_of(Callee->Locals, Shadows);
         });
}

/// Whether \p Value has the name \p Name, or a local pointer that gets its
/// value from one that has.
static bool derivesFrom(const Expr &Value, StringRef Name,
                        std::set<const Variable *> &Visited) {
  return findExpr(Value, [&](const Expr &E) {
    if (E.Kind != Expr::Var)
      return E.Kind == Expr::Field && E.Name == Name;
    return E.Decl->Name == Name ||
           (E.Ty->Kind == Type::Pointer && Visited.insert(E.Decl).second &&
            any_of(E.Decl->Writes, [&](const Expr *Write) {
              return Write->Kind == Expr::Assign &&
                     derivesFrom(Write->operand(1), Name, Visited);
            }));
  });
}

/// The arrays of a scatter that the facts name by a pointer into them, as after
/// `row = a + k`, or by the array that the loop's own pointer came from.
std::vector<const Symbol *>
KernelPlanner::updatedThrough(const Reduction &Fact) const {
  std::vector<const Symbol *> Updated;
  for (const auto &[Base, Accesses] : Arrays)
    if (any_of(Accesses, [&](const Access *Acc) {
          std::set<const Variable *> Visited;
          return Acc->Kind == Access::Write &&
                 derivesFrom(*Acc->Where, Fact.Variable, Visited);
        }))
      Updated.push_back(Base);
  if (none_of(Updated,
              [&](const Symbol *Sym) { return isWrittenAt(*Sym, Fact.Where); }))
    Updated.clear();
  return Updated;
}

/// The declaration that is updated at the fact's position, and those of its
/// namesakes which the source does not show to be something else.
std::vector<const Symbol *>
KernelPlanner::accumulatorsOf(const Reduction &Fact) {
  std::vector<const Symbol *> Candidates = writtenAs(Fact.Variable);
  if (Fact.OnElements && !Loop.Owner->IsFortran) {
    erase_if(Candidates, [&](const Symbol *Sym) {
      return Sym->Ty->Kind == Type::Pointer && !Arrays.count(Sym);
    });
    for (const Symbol *Sym : updatedThrough(Fact))
      if (!is_contained(Candidates, Sym))
        Candidates.push_back(Sym);
  }
  // The facts know the members of a local record by its name.
  if (Candidates.empty() && !Loop.Owner->IsFortran)
    for (const Access &Acc : Summary.Accesses)
      if (Acc.Kind == Access::Write && Acc.Base && Acc.Subscripts.empty() &&
          Acc.Base->Kind == Symbol::Field &&
          Acc.Base->root()->Name == Fact.Variable &&
          !is_contained(Candidates, Acc.Base))
        Candidates.push_back(Acc.Base);
  auto IsMeant = [&](const Symbol *Sym) {
    return isWrittenAt(*Sym, Fact.Where);
  };
  auto KeepsNoOldValue = [&](const Symbol *Sym) {
    if (Sym->Kind == Symbol::Var && Summary.Assigned.count(Sym->Decl))
      return firstUse(Loop.body(), *Sym->Decl) == FirstUse::Writes;
    return Arrays.count(Sym) && all_of(Arrays[Sym], [](const Access *Acc) {
             return Acc->Kind == Access::Write && boxOf(*Acc).Dense;
           });
  };
  if (any_of(Candidates, IsMeant))
    erase_if(Candidates, [&](const Symbol *Sym) {
      return !IsMeant(Sym) && KeepsNoOldValue(Sym);
    });
  return Candidates;
}

} // namespace offload::port
