//===- RunCounts.cpp - How often statements and functions ran -------------===//

#include "RunCounts.h"
#include "../Analysis/Extents.h"

using namespace llvm;

namespace offload::port {

static bool isFunction(const RunFunction &Ran, const Function &Fn) {
  StringRef Name = Ran.Name;
  return Fn.Body && Name.consume_back(Fn.Name) &&
         (Name.empty() || Name.ends_with("::"));
}

/// How often \p S ran, if a loop or a call that it always reaches tells.
std::optional<double> RunCounts::shownRuns(const Stmt &S) const {
  if (S.Kind == Stmt::Loop)
    return totalsOf(S) ? totalsOf(S)->Entries : 0;
  if (S.Kind == Stmt::Block || S.Kind == Stmt::OpenMP) {
    for (const Stmt *Child : S.Children)
      if (std::optional<double> Runs = shownRuns(*Child);
          Runs || leaves(*Child))
        return Runs;
    return std::nullopt;
  }
  if (S.Kind == Stmt::If && S.Owner->IsFortran) {
    std::optional<double> Then = shownRuns(*S.Children[1]),
                          Else = shownRuns(*S.Children[2]);
    return Then && Else ? std::optional(*Then + *Else) : std::nullopt;
  }
  std::optional<double> Runs;
  if (S.Value)
    forEachExpr(*S.Value, [&](const Expr &Call) {
      // Only a function with loops has contexts.
      bool HasLoops = false;
      if (Call.Callee && Call.Callee->Body)
        forEachStmt(*Call.Callee->Body,
                    [&](const Stmt &S) { HasLoops |= S.Kind == Stmt::Loop; });
      if (!HasLoops || Runs)
        return;
      if (none_of(Profile.Functions, [&](const RunFunction &Ran) {
            return isFunction(Ran, *S.Owner);
          })) {
        if (S.Owner->IsFortran)
          Runs = shareOfCalls(*Call.Callee, *S.Owner);
        return;
      }
      Runs = 0;
      unsigned Line = Call.Text.line();
      for (const Context &Node : Profile.Contexts)
        if (Node.Kind == ContextKind::Function && Node.CalledAt.Line == Line &&
            isFunction(Profile.Functions[Node.Index], *Call.Callee))
          *Runs += Node.Entries;
    });
  return Runs;
}

double RunCounts::profiledCallsOf(const Function &Fn) const {
  double Calls = 0;
  for (auto [Ran, Total] : zip_equal(Profile.Functions, Modeled.Functions))
    Calls += isFunction(Ran, Fn) ? Total.Entries : 0;
  return Calls;
}

/// The mean over the calls of \p Callee in the source, if \p Caller has all.
std::optional<double> RunCounts::shareOfCalls(const Function &Callee,
                                              const Function &Caller) const {
  std::set<const Expr *> Sites;
  for (const CallContext *CallCtx : Ctx.Memory.contextsOf(Callee)) {
    if (!CallCtx->Call || CallCtx->Call->Parent->Owner != &Caller)
      return std::nullopt;
    Sites.insert(CallCtx->Call);
  }
  return profiledCallsOf(Callee) / std::max<size_t>(1, Sites.size());
}

double RunCounts::callsOf(const Function &Fn) const {
  double Calls = profiledCallsOf(Fn);
  if (Calls > 0)
    return Calls;
  std::set<const Expr *> Sites;
  for (const CallContext *CallCtx : Ctx.Memory.contextsOf(Fn))
    if (!CallCtx->IsMerged && Sites.insert(CallCtx->Call).second)
      Calls +=
          CallCtx->Call ? runsOf(*CallCtx->Call->Parent) : Fn.Name == "main";
  return Calls;
}

/// An arm of a branch that shows nothing is taken to run each time.
double RunCounts::countRuns(const Stmt &S) const {
  if (std::optional<double> Runs = shownRuns(S))
    return *Runs;
  const Stmt *Outer = S.Parent;
  if (!Outer)
    return callsOf(*S.Owner);
  if (Outer->Kind == Stmt::Loop)
    return totalsOf(*Outer) ? totalsOf(*Outer)->Iterations : 0;
  // One arm runs when the other does not.
  if (Outer->Kind == Stmt::If && S.Owner->IsFortran && &S != &Outer->test())
    if (std::optional<double> Other =
            shownRuns(*Outer->Children[1 + (&S == Outer->Children[1])]))
      return std::max(0.0, runsOf(*Outer) - *Other);
  return runsOf(*Outer);
}

/// The share of a function's calls that are on the paths \p Some.
double RunCounts::shareOf(const Function &Fn,
                          const std::set<const CallContext *> &Some) const {
  double Selected = 0, Whole = 0;
  for (const CallContext *CallCtx : Ctx.Memory.contextsOf(Fn)) {
    double Calls = CallCtx->Call ? runsOf(*CallCtx->Call->Parent) : 1;
    Whole += Calls;
    Selected += Some.count(CallCtx) ? Calls : 0;
  }
  return Whole > 0 ? Selected / Whole : 0;
}

/// The share of the runs of \p S that lie in the main loop. It is 1 if the
/// source shows no such loop.
double RunCounts::shareInMainLoop(const Stmt &S) const {
  const std::optional<MainLoop> &Main = Modeled.Summary.Main;
  auto IsInside = [&](const Stmt &Inner) {
    return any_of(Loops, [&](const auto &Entry) {
      return Entry.second == Main->Loop && Entry.first != &Inner &&
             Inner.isWithin(*Entry.first);
    });
  };
  if (!Main || !is_contained(make_second_range(Loops), Main->Loop) ||
      IsInside(S))
    return 1;
  std::set<const CallContext *> Inside;
  for (const CallContext *CallCtx : Ctx.Memory.contextsOf(*S.Owner))
    for (const CallContext *Up = CallCtx; Up; Up = Up->Caller)
      if (Up->FromUnreadCode || (Up->Call && IsInside(*Up->Call->Parent)))
        Inside.insert(CallCtx);
  return shareOf(*S.Owner, Inside);
}

} // namespace offload::port
