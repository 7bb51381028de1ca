//===- WorkArrays.cpp - A Fortran iteration's own arrays ------------------===//
//
// Fortran declares work arrays for a whole procedure, module or common block,
// and mostly with sizes that only a run knows. A small one of constant shape is
// private. For any other, and for a callee's automatic arrays, the host
// allocates a larger array, of which each iteration has one slice.
//
//===----------------------------------------------------------------------===//

#include "../../Analysis/CanonicalLoop.h"
#include "../../Analysis/HostRegions.h"
#include "../../Analysis/SourceText.h"
#include "../../Flang/Layout.h"
#include "../Data/DataRegions.h"
#include "KernelPlanner.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace offload::port {

/// A larger private array would keep a team from sharing its loops.
static constexpr uint64_t MaxPrivateBytes = 2048;

static bool reaches(const Access &Acc, const ObjectSet &Objects) {
  return any_of(Acc.Objects, [&](const ObjectSet &Touched) {
    return Touched.intersects(Objects);
  });
}

/// The variable through which \p Use has its array.
static const Variable *variableOf(const Expr &Use) {
  const Expr *Root = findExpr(Use, [](const Expr &E) { return E.Decl; });
  return Root ? Root->Decl : nullptr;
}

/// Whether \p S writes each element of \p Objects before it reads it.
static bool writesFirst(PortContext &Ctx, const Stmt &S,
                        const ObjectSet &Objects) {
  const AccessSummary Summary = summarizeAccesses(Ctx, &S);
  std::vector<const Access *> Accesses;
  for (const Access &Acc : Summary.Accesses)
    if (reaches(Acc, Objects))
      Accesses.push_back(&Acc);
  return !S.Owner->HasGoto && !Accesses.empty() && Summary.Swaps.empty() &&
         all_of(Accesses,
                [&](const Access *Acc) {
                  return Acc->Base && Acc->Base == Accesses[0]->Base;
                }) &&
         !readsOldValues(Accesses);
}

/// Whether the compiler has proved that for each iteration of \p Loop.
static bool isProvedPrivate(PortContext &Ctx, const Stmt &Loop,
                            const Variable *Array) {
  return Array && Ctx.ProvedPrivate[&Loop].count(Array->Name) &&
         !findExpr(Loop, [&](const Expr &E) {
           return E.Callee ||
                  (E.Decl && E.Decl != Array && E.Decl->Name == Array->Name);
         });
}

/// Whether the loop takes no value from \p Array, and leaves none that is read.
/// A run cannot tell that: it calls an array private of which some elements are
/// only read.
bool KernelPlanner::isDeadScratch(const Symbol &Array,
                                  const ObjectSet &Objects) {
  std::map<const Stmt *, bool> WritesFirst;
  // With `OrFed` it may also get its value in a statement that lacks the loop.
  auto IsInLoop = [&](const Expr &Use, const CallContext *Path, bool OrFed) {
    for (const Stmt *At = Use.Parent; At && !Path->IsMerged;
         At = Path->Call ? Path->Call->Parent : nullptr, Path = Path->Caller) {
      if (At->isWithin(Loop))
        return true;
      for (; OrFed && At; At = At->Parent) {
        if (At->Kind != Stmt::Loop && At->Parent)
          continue;
        auto CallsOwner = [&](const Expr &E) { return E.Callee == Loop.Owner; };
        if (Loop.isWithin(*At) || reaches(*At, CallsOwner))
          break;
        auto [Entry, IsNew] = WritesFirst.try_emplace(At);
        if (IsNew)
          Entry->second = writesFirst(Ctx, *At, Objects);
        if (Entry->second || (At->Owner == Use.Parent->Owner &&
                              isProvedPrivate(Ctx, *At, variableOf(Use))))
          return true;
      }
    }
    return false;
  };
  if (mayOtherBuildRead(Launch.statement(), *Array.Decl) ||
      isUsedElsewhere(Ctx, Objects, /*Writes=*/false,
                      [&](const Expr &E, const CallContext &Path) {
                        return IsInLoop(E, &Path, true);
                      }))
    return false;
  if (isProvedPrivate(Ctx, Loop, Array.Decl) ||
      writesFirst(Ctx, Loop.body(), Objects))
    return true;
  // Otherwise nothing else may give it values.
  for (unsigned Id : Objects)
    if (const MemoryObject &Whole = Ctx.Memory.object(Id);
        Whole.Allocation ? Whole.Allocation->Name != "allocate"
                         : !Whole.Decl || !Whole.Decl->Owner ||
                               Whole.Decl->Owner->Name == "main")
      return false;
  return !isUsedElsewhere(Ctx, Objects, /*Writes=*/true,
                          [&](const Expr &E, const CallContext &Path) {
                            return IsInLoop(E, &Path, false);
                          });
}

/// Whether the host can ask for its bounds before the loop.
bool KernelPlanner::canSlice(const Symbol &Array) const {
  const Type *Element = Array.Ty;
  while (Element->Element)
    Element = Element->Element;
  return Element->isNumber() && Array.Ty->knowsShape() &&
         !Array.Decl->IsOptional && isVisible(Array, Loop) &&
         (Array.Ty->Presence.empty() || Summary.SurelyUsed.count(&Array));
}

/// Takes these arrays out of the summary. A thread of a team gets no slice.
bool KernelPlanner::addWorkArrays(bool InKernel) {
  // The facts may know an array by the name that a callee has for it.
  MapVector<const Symbol *, std::set<std::string>> Written;
  for (const Access &Acc : Summary.Accesses)
    if (Acc.Kind == Access::Write && Acc.Base &&
        Acc.Base->Kind == Symbol::Var && Acc.Base->Ty->Rank &&
        variableOf(*Acc.Where))
      Written[Acc.Base].insert(
          {Acc.Base->Decl->Name, variableOf(*Acc.Where)->Name});
  const Stmt &Old = Launch.statement();
  const Stmt *Region =
      Old.Directive == Stmt::For ? hostRegionAround(Old) : nullptr;
  std::set<std::string> Shared;
  for (const auto &[Array, Names] : Written) {
    const Variable *Var = Array->Decl;
    bool IsListed = is_contained(Old.Private, Var) ||
                    (Region && is_contained(Region->Private, Var) &&
                     !isNamedOutside(Loop, *Var)),
         IsSmall = Var->Ty->Kind == Type::Array && Var->Ty->IsPlainData &&
                   Var->Ty->Bytes && Var->Ty->Bytes <= MaxPrivateBytes;
    ObjectSet Objects;
    for (const CallContext *CallCtx : Summary.Contexts)
      Objects |= Ctx.objectsOf(*CallCtx, *Array);
    bool Fits =
        (IsListed || any_of(Names,
                            [&](StringRef Name) {
                              return is_contained(Grid[0].Facts->Private, Name);
                            })) &&
        (IsSmall || (!InKernel && canSlice(*Array))) &&
        none_of(Summary.Accesses,
                [&, Array = Array](const Access &Acc) {
                  return Acc.Base != Array && reaches(Acc, Objects);
                }) &&
        none_of(Summary.Callees,
                [&](const Function *Callee) {
                  return findExpr(*Callee->Body,
                                  [&](const Expr &E) { return E.Decl == Var; });
                }) &&
        (IsListed || isDeadScratch(*Array, Ctx.Memory.withSwapped(Objects)));
    if (!Fits &&
        is_contained(concat<const Variable *const>(
                         Old.Private, Old.FirstPrivate, Old.LastPrivate),
                     Var))
      return refuse(Refusal::PrivateShape, {Var->Name});
    if (!Fits) {
      Shared.insert(Names.begin(), Names.end());
      continue;
    }
    if (IsSmall)
      Launch.Private.push_back(Var->Name);
    else
      Launch.Sliced.push_back(Var);
    HaveClause.insert(Array);
    TakenOut.insert(Names.begin(), Names.end());
    erase_if(Summary.Accesses,
             [Array = Array](const Access &Acc) { return Acc.Base == Array; });
    erase_if(Summary.Uses,
             [&](const SymbolUse &Use) { return Use.Sym->root() == Var; });
  }
  for (const std::string &Name : Shared)
    TakenOut.erase(Name);
  return true;
}

bool KernelPlanner::addAutomaticArrays() {
  const Expr *Failed = nullptr;
  forEachKernelExpr([&](const Expr &Call) {
    if (!Call.Callee || !Call.Callee->IsFortran ||
        !findExpr(*Call.Callee->Body->Children[0],
                  [](const Expr &E) { return E.Name == "alloca"; }))
      return;
    auto Entry = Ctx.Program.HoistedCalls.find(&Call);
    const TextRange &Text = Call.Parent->Text;
    auto IsKnownBefore = [&](const Variable *Var) {
      const Symbol *Name = Ctx.Symbols.variable(*Var);
      return isOuter(*Var) && !Var->IsOptional &&
             !Summary.Assigned.count(Var) &&
             (Var->Ty->Rank || !HaveClause.count(Name));
    };
    if (Entry == Ctx.Program.HoistedCalls.end() ||
        !Call.Parent->isWithin(Loop) || Text.Source != Loop.Text.Source ||
        !Call.Text.editable() || !Text.text().ends_with(")") ||
        !all_of(Entry->second.Inputs, IsKnownBefore) ||
        fortran::roomOnLine(*Text.Source, Text.End) < int(strlen(" &")) ||
        fortran::roomOnLine(*Text.Source, Call.Text.Begin) <
            int(Entry->second.Name.size() - Call.Text.text().size() +
                strlen(" &")))
      Failed = &Call;
    Launch.HoistedCalls.push_back(&Call);
  });
  return !Failed ||
         refuse(Refusal::AutomaticArrays, {Failed->Callee->Name, at(*Failed)});
}

/// Whether a construct can stand around the statements of an iteration.
bool KernelPlanner::canEncloseBody() const {
  const Stmt &Body = Launch.Grid.back()->body(),
             &First = *Body.Children.front(), &Last = *Body.Children.back();
  return canSurround(First) && canSurround(Last) &&
         First.Text.Source == Loop.Text.Source &&
         Last.Text.Source == Loop.Text.Source &&
         optionalBranchOf(First) == optionalBranchOf(Loop) &&
         optionalBranchAt(*Loop.Text.Source, Last.Text.End) ==
             optionalBranchOf(Loop);
}

bool KernelPlanner::addSlices() {
  if (Launch.Sliced.empty() && Launch.HoistedCalls.empty())
    return true;
  // A construct around the body gives each array's name to its slice.
  if (!Launch.Sliced.empty() && !canEncloseBody())
    return refuse(Refusal::NoRoom);
  SmallVector<std::string> Bounds, Subscripts;
  for (const Stmt *Level : reverse(Launch.Grid)) {
    const CanonicalLoop Form = *canonicalForm(*Level);
    for (const Access &Read : Summary.Accesses)
      if ((Read.TopStmt == Level || Read.TopStmt == Level->Children[0]) &&
          !Read.Subscripts.empty() && !overlap(Read.Objects, Summary.Written))
        for (const ObjectSet &Objects : Read.Objects)
          Launch.HostObjects |= Objects;
    const std::vector<std::string> Limits = limitsOf(*Level);
    bool HasStep = Limits.size() == 3;
    // The kernel has other names for components.
    if (Limits.empty() ||
        (HasStep && StringRef(Limits[0] + Limits[2]).contains('%')))
      return refuse(Refusal::UnknownBounds, {Form.Start->Text.text().str(),
                                             Form.Bound->Text.text().str()});
    auto StepsTo = [&](const std::string &End) {
      return formatv("({0}-{1})/{2}", End, asFactor(Limits[0]),
                     asFactor(Limits[2]))
          .str();
    };
    Bounds.push_back(HasStep ? "0:" + StepsTo(Limits[1])
                             : Limits[0] + ":" + Limits[1]);
    Subscripts.push_back(HasStep ? StepsTo(Form.Counter->Name)
                                 : Form.Counter->Name);
  }
  Launch.SliceBounds = join(Bounds, ",");
  Launch.SliceSubscripts = join(Subscripts, ",");
  return true;
}

} // namespace offload::port
