//===- HostLoops.cpp - The host's part of a Fortran kernel ----------------===//
//
// A loop over blocks may count them by a call, and may take each block's arrays
// from the pointers in an array of records. The host runs the loop's header
// once more for these: to make the calls, or to attach the pointers.
//
//===----------------------------------------------------------------------===//

#include "../../Analysis/CanonicalLoop.h"
#include "../../Analysis/SourceText.h"
#include "../../Flang/Layout.h"
#include "../Data/DataRegions.h"
#include "KernelPlanner.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offload::port {

/// On one line. Empty if it cannot be repeated so.
static std::string repeatedText(const TextRange &Text) {
  if (!Text.Source || Text.text().find_first_of("#'\"") != StringRef::npos ||
      Text.text().empty() || isDigit(Text.text()[0]))
    return "";
  return fortran::joined(*Text.Source, Text.Begin, Text.End);
}

static bool readsNoElement(const Expr &Value) {
  return !findExpr(Value, [](const Expr &E) {
    return is_contained(
        {Expr::Index, Expr::Call, Expr::LibraryCall, Expr::Block}, E.Kind);
  });
}

/// The start, the end and any step. None if the host cannot evaluate them
/// again. It has the elements that they read only if Kernel::HostObjects does.
std::vector<std::string> KernelPlanner::limitsOf(const Stmt &Level) const {
  const std::string Header = repeatedText(Level.Children[0]->Text);
  std::vector<std::string> Limits(1);
  int Depth = 0;
  for (char C : StringRef(Header).split('=').second) {
    Depth += (C == '(') - (C == ')');
    if (C == ',' && !Depth)
      Limits.emplace_back();
    else if (C != ' ')
      Limits.back() += C;
  }
  bool IsSteady =
      Limits.size() > 1 &&
      all_of(canonicalForm(Level)->limits(), [&](const Expr *Limit) {
        return !findExpr(*Limit, [&](const Expr &E) {
          return Summary.Assigned.count(E.Decl) ||
                 is_contained({Expr::Call, Expr::LibraryCall, Expr::Block},
                              E.Kind) ||
                 (E.Kind == Expr::Index &&
                  none_of(Summary.Accesses, [&](const Access &Read) {
                    return Read.Where == &E &&
                           Launch.HostObjects.contains(Read.Objects[0]);
                  }));
        });
      });
  return IsSteady ? Limits : std::vector<std::string>();
}

/// Adds the statements of the body that compute the variables of \p User from
/// the counters. Returns whether each has one that does.
bool KernelPlanner::addValues(const Expr &User,
                              std::map<unsigned, const Stmt *> &Steps) const {
  return !findExpr(User, [&](const Expr &E) {
    if (E.Kind != Expr::Var || any_of(Launch.Grid, [&](const Stmt *Level) {
          return canonicalForm(*Level)->Counter == E.Decl;
        }))
      return false;
    auto Writes =
        to_vector(make_filter_range(E.Decl->Writes, [&](const Expr *Write) {
          return Write->Kind == Expr::Assign && Write->Parent->isWithin(Loop);
        }));
    if (Writes.empty())
      return !isOuter(*E.Decl);
    const Stmt &Step = *Writes[0]->Parent;
    Steps[Step.Text.Begin] = &Step;
    return Writes.size() != 1 || Step.Value != Writes[0] ||
           Step.Parent != &Launch.Grid.back()->body() ||
           Step.Text.Source != Loop.Text.Source ||
           Step.Text.End > User.Parent->Text.Begin ||
           repeatedText(Step.Text).empty() ||
           !readsNoElement(Step.Value->operand(1)) ||
           !addValues(Step.Value->operand(1), Steps);
  });
}

/// The lines with which a loop of the host starts, for \p Users to have the
/// values that they have in each iteration. None if there is no such loop.
std::vector<std::string>
KernelPlanner::hostLoopFor(ArrayRef<const Expr *> Users) const {
  std::map<unsigned, const Stmt *> Steps;
  if (Loop.Text.text().contains('#') ||
      leavesBy(Launch.Grid.back()->body(), Stmt::Continue) ||
      !all_of(Users, [&](const Expr *User) {
        return User->Parent->Text.Source == Loop.Text.Source &&
               addValues(*User, Steps);
      }))
    return {};
  std::vector<std::string> Lines;
  for (const Stmt *Level : Launch.Grid) {
    const std::vector<std::string> Limits = limitsOf(*Level);
    if (Limits.empty())
      return {};
    Lines.push_back("do " + canonicalForm(*Level)->Counter->Name + " = " +
                    join(Limits, ", "));
  }
  for (const Stmt *Step : make_second_range(Steps))
    Lines.push_back(repeatedText(Step->Text));
  return Lines;
}

/// Whether \p Call changes the same few numbers in each iteration, of which the
/// rest of the loop knows nothing.
bool KernelPlanner::isTally(const Stmt &Call) const {
  if (Call.Kind != Stmt::Simple ||
      !findExpr(Call, [](const Expr &E) { return E.Callee; }) ||
      findExpr(Call, [](const Expr &E) { return E.Kind == Expr::Assign; }) ||
      !canSurround(Call) || repeatedText(Call.Text).empty() ||
      findExpr(Call, [](const Expr &E) { return E.Kind == Expr::Index; }))
    return false;
  auto Own = make_filter_range(Summary.Accesses, [&](const Access &Acc) {
    return Acc.TopStmt == &Call;
  });
  return any_of(Own,
                [](const Access &Acc) { return Acc.Kind == Access::Write; }) &&
         all_of(Own, [&](const Access &Acc) {
           return Acc.Base && repeats(Acc, Loop) &&
                  count_if(Acc.Scopes,
                           [](const ControlScope *Around) {
                             return Around->Loop;
                           }) == 1 &&
                  none_of(Summary.Accesses, [&](const Access &Other) {
                    return Other.TopStmt != &Call &&
                           (Acc.Kind != Access::Read ||
                            Other.Kind != Access::Read) &&
                           overlap(Acc.Objects, Other.Objects);
                  });
         });
}

/// A kernel would need atomic updates in the callee for these calls.
void KernelPlanner::moveTallies() {
  if (!Loop.Owner->IsFortran || Summary.Obstacle)
    return;
  std::vector<const Stmt *> Calls;
  std::vector<const Expr *> Values;
  for (const Stmt *S : Loop.body().Children)
    if (isTally(*S)) {
      Calls.push_back(S);
      Values.push_back(S->Value);
    }
  if (Calls.empty() || Calls.size() == Loop.body().Children.size() ||
      (Launch.HostCallLoop = hostLoopFor(Values)).empty())
    return;
  Launch.HostCalls = Calls;
  for (const Stmt *Call : Calls) {
    Launch.HostCallLoop.push_back(repeatedText(Call->Text));
    Ctx.HostCalls.emplace(&Loop, Call);
    forEachExpr(*Call, [&](const Expr &E) { Elided.insert(&E); });
  }
  for (const Access &Acc : Summary.Accesses)
    if (is_contained(Calls, Acc.TopStmt)) {
      for (const ObjectSet &Objects : Acc.Objects)
        Launch.HostObjects |= Objects;
      if (Acc.Kind == Access::Write)
        TakenOut.insert(Acc.Base->bareName().str());
    }
  Summary = summarizeKernel(Ctx, Loop);
  for (const Access &Acc : Summary.Accesses)
    if (Acc.Kind == Access::Write && Acc.Base)
      TakenOut.erase(Acc.Base->bareName().str());
}

/// Whether the loop only reads numbers in the elements of \p Table, and follows
/// the \p Pointers in them. GCC 12 takes no type with allocatables in a clause.
bool KernelPlanner::addTable(const Symbol &Table,
                             std::vector<const Expr *> &Pointers) {
  if (Table.Kind != Symbol::Var || Table.Ty->Rank != 1 ||
      !Table.Ty->knowsShape() || Table.Ty->Element->HasAllocatables ||
      Table.Decl->IsOptional || !isVisible(Table, Loop) ||
      Ctx.mayHaveGaps(Table, Loop) ||
      any_of(Arrays[&Table],
             [](const Access *Acc) { return Acc->Kind != Access::Read; }) ||
      is_contained(make_first_range(Launch.CalleeGlobals), Table.Decl))
    return false;
  int NumOtherUses = 0;
  std::set<std::string> Sure, All;
  bool Fits = true;
  forEachKernelExpr([&](const Expr &E) {
    NumOtherUses += E.Decl == Table.Decl;
    if (E.Kind != Expr::Field ||
        (E.operand(0).Kind != Expr::Index && E.operand(0).Decl != Table.Decl) ||
        findExpr(E, [](const Expr &In) { return In.Decl; })->Decl != Table.Decl)
      return;
    --NumOtherUses;
    if (E.Ty->isNumber())
      return;
    const Expr &Subscript = E.operand(0).operand(1);
    const std::string Text = StringRef(repeatedText(E.Text)).lower();
    Fits &=
        E.operand(0).operand(0).operand(0).Decl && E.Ty->Rank &&
        E.Ty->Presence == "associated" && E.Ty->Element->IsPlainData &&
        E.Text.editable() && !Text.empty() && readsNoElement(Subscript) &&
        Subscript.Ty->Kind == Type::Integer &&
        Subscript.Name != Expr::AllIndices &&
        all_of(Summary.Contexts, [&](const CallContext *CallCtx) {
          return !Ctx.Memory.hasGaps(
              Ctx.Memory.contentsOf(Ctx.Memory.addressOf(*CallCtx, E)).Objects);
        });
    // A pointer that is used only under a condition may be undefined.
    const Stmt *Up = E.Parent->Parent;
    while (Up && Up != &Loop &&
           (Up->Kind == Stmt::Block || Up->Kind == Stmt::Loop))
      Up = Up->Parent;
    All.insert(Text);
    if (Up == &Loop)
      Sure.insert(Text);
    Launch.Attached.insert(Text);
    Pointers.push_back(&Subscript);
  });
  return Fits && !NumOtherUses && Sure == All;
}

/// What the pointers lead to has to be resident, since their targets may
/// overlap in part.
bool KernelPlanner::addTables() {
  std::vector<const Expr *> Subscripts;
  for (const Symbol *Table : to_vector(make_first_range(Arrays))) {
    if (!Table->Ty->Rank || Table->Ty->Element->IsPlainData)
      continue;
    if (!addTable(*Table, Subscripts))
      return refuse(Refusal::DeepCopyOfElements, {Table->text()});
    Launch.Tables.insert(Table->text());
    HaveClause.insert(Table);
    Arrays.erase(Table);
  }
  return Subscripts.empty() ||
         !(Launch.AttachLoop = hostLoopFor(Subscripts)).empty() ||
         refuse(Refusal::DeepCopyOfElements, {Launch.Tables.front()});
}

} // namespace offload::port
