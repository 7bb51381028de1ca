//===- Reductions.cpp - A kernel's reductions -----------------------------===//
//
// The compiler has found the operation. OpenMP's own operator does the same
// only for some starts and types: its `min` begins at the largest finite value,
// and its `||` turns any start but 0 into 1.
//
//===----------------------------------------------------------------------===//

#include "../../Analysis/Extents.h"
#include "../../Analysis/NullPointers.h"
#include "KernelPlanner.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace offload::port {

/// Whether \p Place is the variable of \p Sym, or what that points to.
static bool names(const Expr &Place, const Symbol &Sym) {
  const Expr *Root = &Place;
  while (Root->Kind != Expr::Var && !Root->Operands.empty())
    Root = Root->Operands[0];
  return Root->Kind == Expr::Var && Root->Decl == Sym.root();
}

/// Whether all that gives \p Sym a value outside \p Loop passes \p Fits.
static bool startsAs(const Symbol &Sym, const Stmt &Loop,
                     function_ref<bool(const Expr &)> Fits) {
  const Variable &Var = *Sym.root();
  return Sym.Kind == Symbol::Var && Var.isRegister() && !Var.IsParameter &&
         Var.Ty->isNumber() && all_of(Var.Writes, [&](const Expr *Write) {
           return Write->Parent->isWithin(Loop) || Fits(*Write);
         });
}

/// Whether it is no test and no clause of a loop, so that its value is unused.
static bool isWholeStatement(const Stmt &S) {
  return (S.Parent->Kind != Stmt::Loop || &S == &S.Parent->body()) &&
         (S.Parent->Kind != Stmt::If || &S != &S.Parent->test());
}

static bool assignsTruth(const Expr &Step) {
  const Expr &Value = Step.operand(1);
  return Step.Opcode == Op::None &&
         (Value.Kind == Expr::Not || Value.Ty->IsBool ||
          (Value.Kind == Expr::Literal && (Value.Value | 1) == 1) ||
          (Value.Kind == Expr::Binary && Value.Opcode >= Op::Less &&
           Value.Opcode <= Op::Or));
}

/// Whether \p Sym, or a copy of it, is converted to the other signedness.
bool KernelPlanner::comparesInOtherSign(const Symbol &Sym) const {
  std::set<const Variable *> Copies;
  auto IsCopy = [&](const Expr &Value) {
    return Value.Kind == Expr::Load &&
           (names(Value.operand(0), Sym) || Copies.count(Value.loadedVar()));
  };
  bool Converted = false;
  for (size_t Before = -1;
       std::exchange(Before, Copies.size()) != Copies.size();)
    forEachKernelExpr([&](const Expr &E) {
      Converted |= E.ChangesSign && IsCopy(E);
      if (E.assignedVar() && IsCopy(E.operand(1)))
        Copies.insert(E.assignedVar());
      if (E.Callee)
        for (auto [Parameter, Argument] : zip(E.Callee->Parameters, E.Operands))
          if (IsCopy(*Argument))
            Copies.insert(Parameter);
    });
  return Converted;
}

/// Whether a local variable can stand for the member \p Sym in the loop.
bool KernelPlanner::addReducedMember(ReductionOp Operation, const Symbol &Sym) {
  if (Loop.Owner->IsFortran || Sym.Kind != Symbol::Field ||
      !is_contained({ReductionOp::Sum, ReductionOp::Product, ReductionOp::Min,
                     ReductionOp::Max},
                    Operation) ||
      !isVisible(Sym, Loop) || !isInvariant(Ctx, Summary, *Sym.Parent) ||
      doubtfulPointerTo(Ctx, Summary, Sym, Loop))
    return false;
  // Another build may have uses that this one does not show.
  if (const TextRange &Text = Loop.Text;
      Text.Source &&
      Regex("# *if").match(
          StringRef(Text.Source->Code).slice(Text.Begin, Text.End)))
    return false;
  std::vector<TextRange> Uses;
  for (const Access &Acc : Summary.Accesses) {
    if (Acc.Base != &Sym)
      continue;
    const TextRange &Text = Acc.Where->Text;
    if (Acc.InCallee || !Acc.Where->isPlace() || !Text.editable() ||
        Text.Source != Loop.Text.Source || !Loop.Text.contains(Text.Begin) ||
        !Acc.TopStmt->isWithin(Launch.Grid.back()->body()) ||
        any_of(Summary.Accesses, [&](const Access &Other) {
          // Two sums into one member are no dependence, but two stores are.
          return Other.Base != &Sym &&
                 (NeedsApart || Other.Kind != Access::Read) &&
                 overlap(Other.Objects, Acc.Objects);
        }))
      return false;
    if (none_of(Uses, [&](auto &Old) { return Old.Begin == Text.Begin; }))
      Uses.push_back(Text);
  }
  Launch.ReducedMembers.emplace_back(&Sym, Uses);
  return true;
}

/// With \p IsElement, \p Sym is a pointer, and its first element is reduced.
/// Returns whether a clause can compute what the loop does.
bool KernelPlanner::addReductionClause(ReductionOp Operation, const Symbol &Sym,
                                       bool IsElement) {
  const Type &Ty = IsElement ? *Sym.Ty->Element : *Sym.Ty;
  if (!Ty.isNumber() || !(Sym.isName() || addReducedMember(Operation, Sym)))
    return false;
  ReductionPlan &Clause =
      Launch.Reductions.emplace_back(ReductionPlan{Operation, {Sym.text()}});
  if (IsElement)
    Clause.Item.Subscripts = {{"0", "1"}};
  if (Operation == ReductionOp::Min || Operation == ReductionOp::Max) {
    if (Ty.Kind == Type::Integer)
      return !comparesInOtherSign(Sym);
    if (!Loop.Owner->IsFortran &&
        !startsAs(Sym, Loop, [](const Expr &Step) { return Step.IsFinite; }))
      Clause.Form = ReductionPlan::FromStart;
    return true;
  }
  if (Operation != ReductionOp::And && Operation != ReductionOp::Or)
    return true;
  bool IsOr = Operation == ReductionOp::Or;
  // Each update is `x |= e`; is `x = x || e` or `x = 1`; sets one constant.
  bool Bitwise = true, Logical = true, Sets = true;
  const Expr *Constant = nullptr;
  for (const Access &Write : Summary.Accesses)
    if (Write.Kind == Access::Write && Write.Base == &Sym &&
        (Write.InCallee || !names(*Write.Where, Sym)))
      Bitwise = Logical = Sets = false;
  forEachExpr(Loop, [&](const Expr &Step) {
    if (Step.Kind != Expr::Assign || !names(Step.operand(0), Sym))
      return;
    const Expr &Value = Step.operand(1);
    bool IsLiteral = Step.Opcode == Op::None && Value.Kind == Expr::Literal;
    Bitwise &= updateOf(Step) == (IsOr ? Op::BitOr : Op::BitAnd);
    Logical &= updateOf(Step) == (IsOr ? Op::Or : Op::And) ||
               (IsLiteral && Value.Value == IsOr);
    Sets &= IsLiteral && (!Constant || Constant->Value == Value.Value);
    Constant = &Value;
  });
  if (Ty.IsBool || (Logical && !Bitwise && startsAs(Sym, Loop, assignsTruth))) {
    Clause.Form = ReductionPlan::Logical;
    return true;
  }
  if (Bitwise || !Sets || !Constant)
    return Bitwise;
  if ((Clause.Constant = Constant->Value))
    Clause.Form = ReductionPlan::SetsConstant;
  return !Clause.Constant || !Loop.Owner->IsFortran;
}

/// Whether only a run may have found the reduction. A run sees neither the
/// branches that it does not take, nor what a comparison makes of a NaN.
bool KernelPlanner::needsProof(const Reduction &Fact, const Symbol &Sym) const {
  bool IsRegister = Sym.Kind == Symbol::Var && Summary.Assigned.count(Sym.Decl);
  return Launch.Evidence != EvidenceKind::Proved &&
         any_of(Grid[0].Facts->Doubts, [&](const Doubt &Cause) {
           return Cause.Kind == DoubtKind::TooComplex ||
                  (Cause.Kind == DoubtKind::Call && !IsRegister) ||
                  (Cause.Kind != DoubtKind::Overlap &&
                   Cause.Subject == Fact.Variable);
         });
}

/// Whether the loop uses \p Sym only in statements such as `x += e`.
bool KernelPlanner::isOnlyUpdated(ReductionOp Operation,
                                  const Symbol &Sym) const {
  static constexpr Op Operators[] = {Op::Add,   Op::Mul,    Op::Other,
                                     Op::Other, Op::BitAnd, Op::BitOr,
                                     Op::BitXor};
  Op Wanted = Operators[to_underlying(Operation)];
  std::map<const Stmt *, unsigned> Mentions;
  // Other members of its record may have any use.
  bool IsMember = Sym.Kind == Symbol::Field && !Loop.Owner->IsFortran;
  auto IsMention = [&](const Expr &E) {
    return IsMember ? E.Kind == Expr::Field && E.Name == Sym.Name
                    : E.Kind == Expr::Var && E.Decl == Sym.root();
  };
  forEachExpr(Loop, [&](const Expr &E) {
    if (IsMention(E))
      ++Mentions[E.Parent];
  });
  return Wanted != Op::Other &&
         none_of(Summary.Accesses,
                 [&](auto &Acc) { return Acc.Base == &Sym && Acc.InCallee; }) &&
         all_of(Mentions, [&](const auto &Entry) {
           const Expr &Step = *Entry.first->Value;
           return isWholeStatement(*Entry.first) && updateOf(Step) == Wanted &&
                  names(Step.operand(0), Sym) &&
                  (!IsMember || IsMention(Step.operand(0))) &&
                  Entry.second == (Step.Opcode == Op::None ? 2 : 1);
         });
}

/// The length of \p Array, if it is so short that all threads would queue for
/// its elements, and that each can sum into a copy in its registers.
MaybeFormula KernelPlanner::shortLengthOf(const Symbol &Array) {
  constexpr uint64_t MaxElements = 16;
  const Type &Ty = *Array.Ty;
  // GCC's OpenACC reduces no array.
  if (Ctx.isOpenACC() || Array.Kind != Symbol::Var || !Array.Decl->Owner ||
      Ty.Kind != Type::Array || !Ty.Element->isNumber() || Ty.Element->IsBool ||
      !Ty.Bytes || Ty.Bytes > MaxElements * Ty.Element->Bytes)
    return std::nullopt;
  return wholeLength(Ctx, Array, Loop);
}

bool KernelPlanner::addElementUpdates(const Symbol &Base) {
  SetVector<const Stmt *> Updates;
  bool AllAdd = true;
  for (const Access *Acc : Arrays[&Base]) {
    // The way to a row of a table.
    if (Acc->Kind == Access::Read && Acc->Where->isPlace() &&
        Acc->Where->Ty->Kind == Type::Pointer)
      continue;
    // A member that the loop only reads, as a particle's place beside its
    // force.
    if (Acc->Kind == Access::Read && Acc->Partial &&
        !overlap(Acc->Objects, Summary.Written))
      continue;
    const Stmt &Step = *Acc->Where->Parent;
    Op Opcode = Step.Kind == Stmt::Simple && Step.Value ? updateOf(*Step.Value)
                                                        : Op::None;
    bool IsAtomicOp = is_contained(
        {Op::Add, Op::Mul, Op::BitAnd, Op::BitOr, Op::BitXor}, Opcode);
    if (!IsAtomicOp || Acc->InCallee ||
        !isSame(*Acc->Where, Step.Value->operand(0)) ||
        !Acc->Where->Ty->isNumber() ||
        Acc->Where->Ty->Declaration == "complex" || !Step.Text.CanPrepend ||
        !isWholeStatement(Step))
      return refuse(Refusal::NotAtomic, {Base.shownText(), at(*Acc->Where)});
    Updates.insert(&Step);
    // A subscript from data would put the copy in memory.
    AllAdd &= Opcode == Op::Add && !Launch.Atomics.contains(&Step) &&
              Acc->Subscripts[0].isKnown();
  }
  MaybeFormula Length = AllAdd ? shortLengthOf(Base) : std::nullopt;
  if (!Length) {
    Launch.Atomics.insert_range(Updates);
    return true;
  }
  ReductionPlan &Clause = Launch.Reductions.emplace_back(
      ReductionPlan{ReductionOp::Sum, {Base.text()}});
  Clause.Item.Subscripts = {{"0", Length->text()}};
  ReducedLengths.emplace(&Base, *Length);
  return true;
}

bool KernelPlanner::addReductions() {
  std::map<std::string, ReductionOp> Done;
  for (const Reduction &Fact : Grid[0].Facts->Reductions) {
    if (TakenOut.count(Fact.Variable))
      continue;
    auto [First, IsNew] = Done.emplace(Fact.Variable, Fact.Op);
    if (First->second != Fact.Op && !Fact.OnElements)
      return refuse(Refusal::ReductionForm, {Fact.Variable});
    if (!IsNew)
      continue;
    if (!Fact.Companions.empty()) {
      if (!addLocated(Fact))
        return false;
      continue;
    }
    std::vector<const Symbol *> Candidates = accumulatorsOf(Fact);
    if (Candidates.empty())
      return refuse(Refusal::ReductionNotNamed, {Fact.Variable});
    for (const Symbol *Sym : Candidates) {
      Accumulators.insert(Sym);
      auto Array = Arrays.find(Sym);
      bool Single = Array != Arrays.end() && Sym->isName() && !Sym->Ty->Rank &&
                    Sym->Ty->Element->isNumber() &&
                    all_of(Array->second, [](const Access *Acc) {
                      return Acc->Subscripts[0] == Range{0, 0};
                    });
      if (Array != Arrays.end() && !Single) {
        if (!addElementUpdates(*Sym))
          return false;
        continue;
      }
      // An atomic update has its operator in the source, and a clause from the
      // fact.
      if (Candidates.size() > 1 && !isWrittenAt(*Sym, Fact.Where) &&
          !(Sym->Kind == Symbol::Field && isOnlyUpdated(Fact.Op, *Sym)))
        return refuse(Refusal::AmbiguousName, {Fact.Variable});
      if ((needsProof(Fact, *Sym) && !isOnlyUpdated(Fact.Op, *Sym)) ||
          !addReductionClause(Fact.Op, *Sym, Single))
        return refuse(Refusal::ReductionForm, {Sym->shownText()});
      if (!Single) {
        HaveClause.insert(Sym);
        if (Sym->Kind == Symbol::Var && !Sym->Decl->Owner)
          Launch.ReducedGlobals.insert(Sym->Decl);
        Launch.ResultBytes += Sym->Ty->Bytes;
      }
    }
  }
  return checkOtherNames();
}

/// The compiler follows a pointer to an accumulator into callees and records.
/// An update by such a name would be neither atomic nor of a thread's copy.
bool KernelPlanner::checkOtherNames() {
  for (const Symbol *Sym : Accumulators) {
    if (!Arrays.count(Sym))
      continue;
    for (const Access *Update : Arrays[Sym])
      for (const Access &Other : Summary.Accesses)
        if (Update->Kind == Access::Write && Other.Kind == Access::Write &&
            !Accumulators.count(Other.Base) &&
            (Other.InCallee || Other.Base->Kind == Symbol::Indirect) &&
            Other.Where->Ty->Kind == Update->Where->Ty->Kind &&
            overlap(Update->Objects, Other.Objects))
          return refuse(Refusal::NotAtomic,
                        {Sym->shownText(), at(*Other.Where)});
  }
  return true;
}

/// The statements that assign \p Sym, if another can follow each, and no value
/// of \p Sym leaves them or goes round a loop in them. Else none.
std::vector<const Stmt *>
KernelPlanner::plainUpdatesOf(const Symbol &Sym) const {
  auto Names = [&](const Expr &E) {
    return E.Kind == Expr::Var && E.Decl == Sym.root();
  };
  std::vector<const Stmt *> Updates, WithTests;
  bool Plain = true;
  forEachStmt(Loop.body(), [&](const Stmt &Step) {
    if (!Step.Value || Step.Value->Kind != Expr::Assign ||
        !names(Step.Value->operand(0), Sym))
      return;
    const Stmt *Around = Step.Parent;
    Plain &= Step.Text.editable() &&
             (Around->Kind == Stmt::Block || Around->Kind == Stmt::If ||
              &Step == &Around->body());
    if (Around->Kind == Stmt::Block && Around->Children.size() == 1)
      Around = Around->Parent;
    bool Tested = Around->Kind == Stmt::If && findExpr(Around->test(), Names);
    Updates.push_back(&Step);
    WithTests.push_back(Tested ? Around : &Step);
  });
  auto NoLoop = [&](const Stmt &S) { Plain &= S.Kind != Stmt::Loop; };
  for (const Stmt *Update : WithTests)
    forEachStmt(*Update, NoLoop);
  forEachExpr(Loop, [&](const Expr &E) {
    Plain &= !Names(E) || any_of(WithTests, [&](const Stmt *Update) {
      return E.Parent->isWithin(*Update);
    });
    if (E.Callee && findExpr(E, Names)) {
      forEachStmt(*E.Callee->Body, NoLoop);
      Plain &=
          !findExpr(*E.Callee->Body, [](const Expr &In) { return In.Callee; });
    }
  });
  return Plain ? Updates : std::vector<const Stmt *>();
}

/// Whether a second launch computes the same, once the host has set the
/// reduced variables back.
bool KernelPlanner::isRepeatable() {
  return Launch.Located.empty() && Launch.Reports.empty() &&
         none_of(Launch.Maps, [&](const MapClause &Clause) {
           const Variable *Pointer = Clause.Base->Decl;
           return Clause.CopyOut && (readsOldValues(Arrays[Clause.Base]) ||
                                     (!Clause.Aliased.empty() &&
                                      !(Pointer && Pointer->IsRestrict)));
         });
}

/// `m = m > x ? m : x` gives the maximum of what follows the last NaN. No
/// single pass can find that in any order, so the kernel also reduces where
/// that NaN is, and if there is one, runs again without what came before it.
bool KernelPlanner::addSecondPass() {
  // A marking with reductions, `omp simd` too, says that the order does not
  // matter.
  if (any_of(Grid[0].Markings, [](Marking Mark) {
        return Mark != Marking::IVDep && Mark != Marking::AssumeSafety;
      }))
    return true;
  for (const Reduction &Fact : Grid[0].Facts->Reductions) {
    if (!Fact.NaNRestarts)
      continue;
    for (const Symbol *Sym : accumulatorsOf(Fact)) {
      std::vector<const Stmt *> Updates = plainUpdatesOf(*Sym);
      if (int(Updates.size()) != Fact.NaNRestarts ||
          !Launch.ReducedMembers.empty() || !isRepeatable())
        return refuse(
            Refusal::NanOrder,
            {Sym->shownText(), Fact.Op == ReductionOp::Min ? "<" : ">"});
      Launch.Restarted[Sym->text()] = Updates;
      for (ReductionPlan &Clause : Launch.Reductions)
        if (Clause.Item.Name == Sym->text())
          Clause.Form = ReductionPlan::FromStart;
    }
  }
  return true;
}

} // namespace offload::port
