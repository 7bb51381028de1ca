//===- FortranRewriter.cpp - The plan in the words of Fortran -------------===//
//
// What no clause can name gets an associate name, which needs no declaration
// and has the bounds of its array.
//
//===----------------------------------------------------------------------===//

#include "../Analysis/CanonicalLoop.h"
#include "../Analysis/SourceText.h"
#include "../Flang/Layout.h"
#include "HostDirectives.h"
#include "Rewriter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace offload::port {

namespace {

using Lines = std::vector<std::string>;

class FortranRewriter : public Rewriter {
public:
  using Rewriter::Rewriter;

private:
  Site siteAt(const TextRange &Declarations);
  std::string aliasOf(const std::string &Text, StringRef Stem,
                      const Function &Owner);
  DataOp arrayOp(DataOp::KindTy Kind, const Stmt &At, const SourceSpan &Array,
                 const Section &Extent, bool IsOptional = false);
  DataOp arrayOp(DataOp::KindTy Kind, const Stmt &At, const Symbol &Base,
                 const Section &Extent);
  DataOp dataOp(DataOp::KindTy Kind, const Stmt &At, const DataRegion &Region,
                const MapClause &Clause, const Section &Extent) override;
  void addResidents(const ResidentGroup &Group) override;
  void removeDirectives(const Kernel &Launch) override;
  void addLastValues(const Kernel &Launch, KernelPlan &Planned);
  void addCounters(const Kernel &Launch, KernelPlan &Planned);
  void addStandIns(const Kernel &Launch, KernelPlan &Planned);
  void splitSubroutine(const Function &Callee, const HoistedCall &Hoisted);
  void encloseBody(const Kernel &Launch, KernelPlan &Planned,
                   ArrayRef<std::string> Before, const char *After);
  void addWorkArrays(const Kernel &Launch, KernelPlan &Planned);
  void addHostLoops(const Kernel &Launch, KernelPlan &Planned);
  bool mayBeOnDevice(const Variable &Var, const Function &User) const;
  void addForcedCopies(const Kernel &Launch, KernelPlan &Planned);
  void addData(const Kernel &Launch, KernelPlan &Planned) override;
  void addCallees(const Kernel &Launch, KernelPlan &Planned) override;
  void addDeviceVariables() override;
  void addFileStarts() override;
  void makeImpure(const Function &Fn);
  void insert(const Insertion &New) override;

  std::map<std::pair<const File *, unsigned>, Site> DeclarationSites;
  /// The subroutines that take their automatic arrays, with their new names.
  std::map<const Function *, std::string> Split;
  std::set<const Function *> Impure;
  /// By a function and a name: the text that this stands for.
  std::map<std::pair<const Function *, std::string>, std::string> Aliases;
};

} // namespace

Site FortranRewriter::siteAt(const TextRange &Declarations) {
  auto [Entry, IsNew] =
      DeclarationSites.try_emplace({Declarations.Source, Declarations.Begin});
  return IsNew ? Entry->second = newSite(Declarations) : Entry->second;
}

/// A name that hides nothing which \p Owner uses.
std::string FortranRewriter::aliasOf(const std::string &Text, StringRef Stem,
                                     const Function &Owner) {
  // No name has more than 63 characters.
  std::string Start = Stem.take_front(56).str();
  for (unsigned Count = 1;; ++Count) {
    std::string Name = Start + (Count == 1 ? "" : "_" + utostr(Count));
    if (auto Entry = Aliases.find({&Owner, Name}); Entry != Aliases.end()) {
      if (Entry->second == Text)
        return Name;
    } else if (!is_contained({"size", "lbound", "kind"}, Name) &&
               !findName(Owner, Name, Owner.Text.Begin, Owner.Text.End) &&
               !findExpr(*Owner.Body,
                         [&](const Expr &E) {
                           return E.Kind != Expr::Field &&
                                  Name == (E.Decl     ? E.Decl->Name
                                           : E.Callee ? E.Callee->Name
                                                      : E.Name);
                         }) &&
               none_of(Owner.Visible, [&](const Variable *Var) {
                 return Var->Name == Name;
               })) {
      Aliases[{&Owner, Name}] = Text;
      return Name;
    }
  }
}

/// \p Range is the subscript of the dimension inside those of \p Outer.
static ArraySection sectionOf(const std::string &Name, unsigned Rank,
                              const std::string &Range,
                              ArrayRef<Formula> Outer = {}) {
  ArraySection Item = {Name};
  Item.Subscripts.assign(Rank - 1 - Outer.size(), {":", ""});
  Item.Subscripts.push_back({Range, ""});
  for (const Formula &Index : reverse(Outer))
    Item.Subscripts.push_back({Index.text(), ""});
  return Item;
}

static ArraySection sectionOf(const std::string &Name, const Type &Array,
                              const Section &Extent) {
  if (Extent.All)
    return {Name};
  return sectionOf(Name, Array.Rank,
                   Extent.First.text() + ":" + (Extent.End - 1).text(),
                   Extent.Outer);
}

static std::string conditionText(ArrayRef<Formula> Positive) {
  SmallVector<std::string> Tests;
  for (const Formula &Fact : Positive)
    Tests.push_back(Fact.positiveText());
  return join(Tests, " .and. ");
}

DataOp FortranRewriter::arrayOp(DataOp::KindTy Kind, const Stmt &At,
                                const SourceSpan &Array, const Section &Extent,
                                bool IsOptional) {
  const Type &Ty = *Array.Ty;
  std::string Name = Array.NeedsAlias
                         ? aliasOf(Array.Pointer, Array.Stem, *At.Owner)
                         : Array.Pointer;
  DataOp Op = {Kind,
               siteOf(At),
               {sectionOf(Name, Ty, Extent)},
               conditionText(Extent.guards())};
  if (Array.NeedsAlias)
    Op.Temporary = Name + " => " + Array.Pointer;
  // GCC's runtime aborts where OpenACC enters or updates an empty section.
  if (Ctx.isOpenACC() && Extent.All && !(Ty.Kind == Type::Array && Ty.Bytes))
    Op.Condition = "size(" + Name + ") > 0";
  else if (Ctx.isOpenACC() && !Extent.All &&
           !isSurelyNeverNegative(Extent.length() - 1, Extent.guards()))
    Op.Condition += (Op.Condition.empty() ? "" : " .and. ") +
                    Extent.length().positiveText();
  // OpenMP passes over an allocatable array that it finds unallocated.
  bool IsHarmless = !Array.NeedsAlias && Extent.All && !Ctx.isOpenACC();
  if (IsOptional)
    Op.Guard =
        "present(" + StringRef(Array.Pointer).split('%').first.str() + ")";
  else if (Extent.MayBeNull && !Ty.Presence.empty() && !IsHarmless)
    Op.Guard = (Ty.Presence + "(" + Array.Pointer + ")").str();
  return Op;
}

DataOp FortranRewriter::arrayOp(DataOp::KindTy Kind, const Stmt &At,
                                const Symbol &Base, const Section &Extent) {
  return arrayOp(Kind, At,
                 {Base.text(), "", "", Base.Ty, Base.bareName().str(),
                  /*NeedsAlias=*/!Base.isName()},
                 Extent, Base.isName() && Base.root()->IsOptional);
}

DataOp FortranRewriter::dataOp(DataOp::KindTy Kind, const Stmt &At,
                               const DataRegion &, const MapClause &Clause,
                               const Section &Extent) {
  Section Moved = Extent;
  Moved.MayBeNull = Clause.Extent.MayBeNull;
  DataOp Op = arrayOp(Kind, At, *Clause.Base, Moved);
  Op.Item.CopyIn = Kind == DataOp::Enter && Clause.CopyIn;
  Op.Item.CopyOut =
      (Kind == DataOp::Exit || Kind == DataOp::EarlyExit) && Clause.CopyOut;
  return Op;
}

void FortranRewriter::addResidents(const ResidentGroup &Group) {
  for (const Expr *Call : Group.Messages)
    Plan.Data.DeviceBuffers[siteOf(*Call->Parent)].insert(
        findExpr(*Call, [](const Expr &E) { return E.Decl; })->Decl->Name);
  for (const ObjectStep &Step : Group.Steps) {
    if (Step.Base) {
      Plan.Data.Updates.push_back(
          arrayOp(Step.Kind, *Step.At, *Step.Base, Step.Extent));
      continue;
    }
    Section Whole = Section::all();
    Whole.MayBeNull = Step.Extent.MayBeNull;
    // What the device has of its own needs only its values.
    const Variable *Array =
        Step.Objects.empty()
            ? nullptr
            : Ctx.Memory.object(Step.Objects.find_first()).Decl;
    if (Globals.count(Array)) {
      Plan.Data.Updates.push_back(
          arrayOp(DataOp::Send, *Step.At, Step.Span, Whole));
      continue;
    }
    DataOp &Op = Plan.Data.Lifetimes.emplace_back(
        arrayOp(Step.Kind, *Step.At, Step.Span, Whole));
    // Flang would leave the descriptor of a name that may have gaps on the
    // device, where a later one on the same stack runs into it.
    if (const Type &Ty = *Step.Span.Ty; Step.Span.NeedsAlias &&
                                        Ty.MayHaveGaps &&
                                        !Ty.Element->Declaration.empty())
      Op.Temporary =
          formatv("{0}(kind({1})), pointer, contiguous :: {2}({3}) => {1}",
                  Ty.Element->Declaration, Step.Span.Pointer,
                  Op.Item.Section.Name, join(Lines(Ty.Rank, ":"), ","));
    Op.Late = Step.Kind == DataOp::Enter;
    Op.Item.CopyIn = Op.Late && !Step.IsUndefined;
  }
}

void FortranRewriter::removeDirectives(const Kernel &Launch) {
  for (const Stmt *Level : Launch.Grid) {
    Changes.dropLoopPragmas(Level->Text);
    if (isOnLoop(*Level->Parent))
      removeDirective(*Level->Parent, Changes);
  }
}

/// Puts lines around the launch and those that it has.
static void enclose(KernelPlan &Planned, const Lines &Before,
                    const Lines &After) {
  Planned.RepeatStart.insert(Planned.RepeatStart.begin(), Before.begin(),
                             Before.end());
  append_range(Planned.RepeatEnd, After);
}

/// See KernelPlanner::addLastIteration.
void FortranRewriter::addLastValues(const Kernel &Launch, KernelPlan &Planned) {
  if (Planned.LastPrivate.empty())
    return;
  const Stmt &Loop = Launch.loop();
  const Site End = siteOf(*Launch.Grid.back()->body().Children.back());
  std::vector<std::string> Saved;
  Planned.RepeatStart = {"block"};
  for (const std::string &Name : std::exchange(Planned.LastPrivate, {})) {
    const Expr &Step = *findExpr(Loop, [&](const Expr &E) {
      return E.assignedVar() && E.assignedVar()->Name == Name;
    });
    std::string Last = aliasOf(Name, Name + "_last", *Loop.Owner);
    Planned.RepeatStart.push_back(
        formatv("{0}(kind({1})) :: {2}", Step.Ty->Declaration, Name, Last));
    Saved.push_back(formatv("{0} = {1}", Last, Name));
    Planned.RepeatEnd.push_back(formatv("{0} = {1}", Name, Last));
    Planned.Additions.emplace_back(
        End, formatv("if ({0}) {1}", Launch.IsLast, Saved.back()));
    Planned.Private.push_back(Name);
    Planned.Data.push_back({{Last}, true, true});
  }
  append_range(Planned.RepeatStart, Saved);
  Planned.RepeatEnd.emplace_back("end block");
}

/// See SecondCounters.cpp. The patch is right without OpenMP too.
void FortranRewriter::addCounters(const Kernel &Launch, KernelPlan &Planned) {
  if (Launch.Counters.empty())
    return;
  std::vector<std::string> Starts;
  for (const auto &[Name, AtIteration, AtEnd] : Launch.Counters) {
    std::string Start =
        aliasOf(Name + " at the start", Name + "_start", *Launch.loop().Owner);
    Starts.push_back(formatv("{0} => ({1})", Start, Name));
    Plan.Declarations.emplace_back(
        siteOf(firstOfBody(*Launch.Grid.back())),
        formatv("{0} = {1} + {2}", Name, Start, AtIteration));
    Planned.RepeatEnd.push_back(formatv("{0} = {1} + {2}", Name, Start, AtEnd));
  }
  enclose(Planned, {"associate (" + join(Starts, ", ") + ")"},
          {"end associate"});
}

void FortranRewriter::addStandIns(const Kernel &Launch, KernelPlan &Planned) {
  if (Launch.StandIns.empty())
    return;
  Lines Before = {"block"}, Starts, After;
  for (const auto &[Base, Place, Name, Type, Mentions] : Launch.StandIns) {
    Before.push_back(formatv("{0}(kind({1})) :: {2}", Type, Place, Name));
    Starts.push_back(formatv("{0} = {1}", Name, Place));
    After.push_back(formatv("{0} = {1}", Place, Name));
    for (const TextRange &Text : make_second_range(Mentions))
      Changes.replace(Text, Name);
  }
  append_range(Before, Starts);
  After.emplace_back("end block");
  enclose(Planned, Before, After);
}

/// The statements go to a new subroutine, which takes the automatic arrays. The
/// old one keeps its declarations and calls that, for any other caller.
void FortranRewriter::splitSubroutine(const Function &Callee,
                                      const HoistedCall &Hoisted) {
  if (!Split.emplace(&Callee, Hoisted.Name).second)
    return;
  const File &Source = *Hoisted.Heading.Source;
  StringRef Text = Source.Text;
  Lines Arrays;
  for (const HoistedCall::Array &Array : Hoisted.Arrays)
    Arrays.push_back(Array.Name);
  const std::string Signature = formatv("{0}({1}, {2})", Hoisted.Name,
                                        join(Hoisted.Dummies, ", "),
                                        join(Arrays, ", ")),
                    Indent = fortran::indentOf(Source, Hoisted.Heading.Begin),
                    Prefix = fortran::joined(Source, Hoisted.Heading.Begin,
                                             Hoisted.HeadingName.Begin);
  // It needs no variables of the loops that are written out.
  unsigned End = Callee.Declarations.Begin;
  for (const PlainLoop &Plain : Source.PlainLoops)
    if (!Plain.Line && Hoisted.Heading.End < Plain.Begin)
      End = std::min(End, Plain.Begin);
  std::string Old;
  for (unsigned At = Hoisted.Heading.Begin; At < End; At = lineEnd(Text, At))
    if (StringRef Line = Text.slice(At, lineEnd(Text, At));
        !StringRef(Source.Code).substr(At, Line.size()).trim().empty() ||
        Line.ltrim().substr(1).starts_with("$"))
      Old += Line;
  Old +=
      fortran::layOut(Source,
                      fortran::indentOf(Source, Callee.Declarations.Begin),
                      "call " + Signature) +
      fortran::layOut(Source, Indent,
                      "end subroutine " + Hoisted.HeadingName.text().str()) +
      newlineOf(Source).str() +
      fortran::layOut(
          Source, Indent,
          {"! A kernel passes the work arrays, since a GPU has little stack.",
           Prefix + " " + Signature});
  Changes.replace(Hoisted.Heading, StringRef(Old).rtrim().str());
  if (hasWord(StringRef(Prefix).lower(), "pure"))
    Plan.Declarations.emplace_back(siteAt(Callee.Declarations),
                                   "intent(out) :: " + join(Arrays, ", "));
  if (Hoisted.EndName.Source)
    Changes.replace(Hoisted.EndName, Hoisted.Name);
}

void FortranRewriter::encloseBody(const Kernel &Launch, KernelPlan &Planned,
                                  ArrayRef<std::string> Before,
                                  const char *After) {
  const Stmt &Body = Launch.Grid.back()->body();
  for (const std::string &Line : Before)
    Plan.Declarations.emplace_back(siteOf(*Body.Children.front()), Line);
  Planned.Additions.insert(Planned.Additions.begin(),
                           {siteOf(*Body.Children.back()), After});
}

/// See WorkArrays.cpp.
void FortranRewriter::addWorkArrays(const Kernel &Launch, KernelPlan &Planned) {
  if (Launch.SliceBounds.empty())
    return;
  const Function &Owner = *Launch.loop().Owner;
  std::set<std::string> Uses;
  Lines Declarations, Shapes;
  // Returns the slice. Neighbouring threads use neighbouring elements, unless a
  // callee or a team needs a slice without gaps.
  bool Interleaves = !Launch.TeamThreads && Launch.Callees.empty();
  auto Add = [&](const std::string &Name, const std::string &Type,
                 ArrayRef<std::string> Bounds) {
    auto With = [&](const std::string &Own, const std::string &Added) {
      return Name + "(" +
             (Interleaves ? Added + "," + Own : Own + "," + Added) + ")";
    };
    auto Colons = [](size_t Rank) { return join(Lines(Rank, ":"), ","); };
    Declarations.push_back(
        Type +
        " :: " + With(Colons(Bounds.size()), Colons(Launch.Grid.size())));
    Shapes.push_back(With(join(Bounds, ","), Launch.SliceBounds));
    Planned.Data.push_back({{Name}});
    return With(Colons(Bounds.size()), Launch.SliceSubscripts);
  };
  Lines Associations, Pointers, Targets;
  for (const Variable *Var : Launch.Sliced) {
    const Type *Element = Var->Ty;
    while (Element->Element)
      Element = Element->Element;
    const std::string Name =
        aliasOf(Var->Name + " for all", Var->Name + "_all", Owner);
    Lines Bounds, Starts;
    for (unsigned Dim = 1; Dim <= Var->Ty->Rank; ++Dim) {
      Bounds.push_back(formatv(Var->StartsAtOne
                                   ? "size({0},{1})"
                                   : "lbound({0},{1}):ubound({0},{1})",
                               Var->Name, Dim));
      Starts.push_back(formatv("lbound({0},{1}):", Name,
                               Dim + (Interleaves ? Launch.Grid.size() : 0)));
    }
    const std::string Slice =
        Add(Name,
            formatv("{0}(kind({1})), allocatable{2}", Element->Declaration,
                    Var->Name, Var->StartsAtOne ? "" : ", target"),
            Bounds);
    // An associate name for a section starts at 1.
    if (Var->StartsAtOne) {
      Associations.push_back(Var->Name + " => " + Slice);
      continue;
    }
    Pointers.push_back(formatv("{0}(kind({1})), pointer{2} :: {3}({4})",
                               Element->Declaration, Name,
                               Interleaves ? "" : ", contiguous", Var->Name,
                               join(Lines(Starts.size(), ":"), ",")));
    Targets.push_back(
        formatv("{0}({1}) => {2}", Var->Name, join(Starts, ","), Slice));
  }
  if (!Associations.empty())
    encloseBody(Launch, Planned, "associate (" + join(Associations, ", ") + ")",
                "end associate");
  if (!Pointers.empty()) {
    Pointers.insert(Pointers.begin(), "block");
    append_range(Pointers, Targets);
    encloseBody(Launch, Planned, Pointers, "end block");
  }
  for (const Expr *Call : Launch.HoistedCalls) {
    const HoistedCall &Hoisted = Ctx.Program.HoistedCalls.at(Call);
    const TextRange &Text = Call->Parent->Text;
    Lines Slices;
    for (const auto &[Name, Type, Bounds] : Hoisted.Arrays)
      Slices.push_back(
          (Hoisted.ByKeyword ? Name + "=" : "") +
          Add(aliasOf(Name + " at " + utostr(Text.Begin), Name, Owner),
              Type + ", allocatable", Bounds));
    Changes.replace(Call->Text, Hoisted.Name);
    Changes.replace(
        {Text.Source, Text.End - 1, Text.End},
        "," + fortran::continued(*Text.Source,
                                 fortran::indentOf(*Text.Source, Text.Begin),
                                 join(Slices, ", ") + ")"));
    Uses.insert(Hoisted.Uses.begin(), Hoisted.Uses.end());
    splitSubroutine(*Call->Callee, Hoisted);
    const std::string Public = "public :: " + Hoisted.Name;
    if (Hoisted.ModuleDeclarations.Source &&
        !is_contained(make_second_range(Plan.Declarations), Public))
      Plan.Declarations.emplace_back(siteAt(Hoisted.ModuleDeclarations),
                                     Public);
  }
  Lines Before = {"block"};
  append_range(Before, Uses);
  append_range(Before, Declarations);
  Before.push_back("allocate(" + join(Shapes, ", ") + ")");
  enclose(Planned, Before, {"end block"});
}

/// See HostLoops.cpp.
void FortranRewriter::addHostLoops(const Kernel &Launch, KernelPlan &Planned) {
  if (!Ctx.isUnified()) {
    append_range(Planned.Tables, Launch.Tables);
    append_range(Planned.Attached, Launch.Attached);
    Planned.AttachStart = Launch.AttachLoop;
    Planned.AttachEnd.assign(Launch.Grid.size(), "end do");
  }
  for (const Stmt *Call : Launch.HostCalls)
    Changes.remove(Call->Text);
  // It comes first, since `master` would end with a block that follows it.
  if (!Launch.HostCalls.empty()) {
    enclose(Planned, {"end do"}, {});
    enclose(Planned, Launch.HostCallLoop, {});
  }
  // To give one thread all iterations is a schedule like any other.
  if (Launch.InHostRegion)
    enclose(Planned, {"!$omp barrier", "!$omp master"},
            {"!$omp end master", "!$omp barrier"});
}

/// Whether the scalar \p Var may be another name for a module's variable that
/// the device has, or for an element that \p User changes with no update.
bool FortranRewriter::mayBeOnDevice(const Variable &Var,
                                    const Function &User) const {
  if (Var.Owner ? !Var.IsParameter && !Var.Ty->IsReference
                : Var.ModuleDeclarations.Source != nullptr)
    return false;
  const Type *Ty = Var.Ty->IsReference ? Var.Ty->Element : Var.Ty;
  auto MayBeIt = [&](const Variable *Global) {
    return Global->Ty == Ty || Global->Ty->Kind == Type::Record;
  };
  auto IsPassed = [&](const Expr &E) {
    return (Globals.count(E.Decl) && MayBeIt(E.Decl)) ||
           (E.Kind == Expr::Assign && E.Ty == Ty && !Var.Writes.empty() &&
            findExpr(E.operand(0),
                     [](const Expr &In) { return In.Kind == Expr::Index; }));
  };
  for (const CallContext *Up : Ctx.Memory.contextsOf(User))
    for (; Up && Up->Call; Up = Up->Caller)
      if (findExpr(*Up->Call->Parent, IsPassed) ||
          (Up->IsMerged && (!Var.Writes.empty() || !Globals.empty())))
        return true;
  return any_of(make_first_range(Globals), [&](const Variable *Global) {
    return !Global->Ty->Rank && Global->AddressTaken && MayBeIt(Global);
  });
}

/// A launch copies no scalar that it finds on the device, unless it is told to.
void FortranRewriter::addForcedCopies(const Kernel &Launch,
                                      KernelPlan &Planned) {
  SetVector<const Variable *> Forced;
  for (const Variable *Var : make_first_range(Globals))
    if (!Var->Ty->Rank &&
        (Launch.DirectGlobals.count(Var) ||
         is_contained(make_first_range(Launch.CalleeGlobals), Var)))
      Forced.insert(Var);
  const Stmt &Loop = Launch.loop();
  std::set<const Variable *> Seen;
  for (const Stmt *Level : Launch.Grid)
    Seen.insert(canonicalForm(*Level)->Counter);
  forEachExpr(Loop, [&](const Expr &E) {
    const Variable *Var = E.Kind == Expr::Var ? E.Decl : nullptr;
    if (!Var || Var->Name.empty() || !Seen.insert(Var).second ||
        (Var->Owner && Loop.Text.contains(Var->Scope.Begin)) ||
        is_contained(
            concat<const std::string>(Launch.Private, Launch.LastPrivate),
            Var->Name))
      return;
    if (((Var->Ty->IsReference ? Var->Ty->Element : Var->Ty)->isNumber() ||
         is_contained(Launch.Members, Var->Name)) &&
        mayBeOnDevice(*Var, *Loop.Owner))
      Forced.insert(Var);
  });
  for (const Variable *Var : Forced) {
    if (Globals.count(Var))
      erase_if(Planned.Data,
               [&](auto &Item) { return Item.Section.Name == Var->Name; });
    bool IsReduced =
        any_of(Launch.Reductions, [&](const ReductionPlan &Reduced) {
          return Reduced.Item.Name == Var->Name;
        });
    Planned.Data.push_back({{Var->Name}, true, IsReduced, /*Always=*/true});
  }
}

void FortranRewriter::addData(const Kernel &Launch, KernelPlan &Planned) {
  auto NameOf = [&](const Symbol &Sym) {
    if (Sym.isName())
      return Sym.text();
    std::string Name =
        aliasOf(Sym.text(), Sym.bareName(), *Launch.loop().Owner);
    // A number goes as a value.
    std::string Association =
        formatv(Sym.Ty->Rank ? "{0} => {1}" : "{0} => ({1})", Name, Sym.text());
    if (!is_contained(Planned.Temporaries, Association))
      Planned.Temporaries.push_back(Association);
    return Name;
  };

  for (const MapClause &Clause : Launch.Maps) {
    const Symbol &Base = *Clause.Base;
    if (Globals.count(Base.Decl) || Base.Kind == Symbol::Indirect)
      continue;
    ArraySection Item = {NameOf(Base)};
    if (!Clause.Present) {
      const Section &Extent = Clause.Extent;
      Item = sectionOf(Item.Name, *Base.Ty, Extent);
      // A runtime takes no negative length.
      if (std::vector<Formula> Guards = Extent.guards(); !Guards.empty())
        Item.Subscripts.back().First =
            formatv(/*Validate=*/false,
                    Guards.size() == 1 && Guards[0] == Extent.length()
                        ? "{0}:max({1}, {2})"
                        : "{0}:merge({1}, {2}, {3})",
                    Extent.First.text(), (Extent.End - 1).text(),
                    (Extent.First - 1).text(), conditionText(Guards));
      Planned.Data.push_back({Item, Clause.CopyIn, Clause.CopyOut});
      continue;
    }
    // Any element finds an array whose size is not known.
    if (Base.Ty->IsAssumedSize) {
      std::string First =
          Base.Ty->StartsAtOne
              ? "1"
              : formatv("lbound({0}, {1})", Item.Name, Base.Ty->Rank).str();
      Item = sectionOf(Item.Name, Base.Ty->Rank, formatv("{0}:{0}", First));
    }
    if (Ctx.isOpenACC())
      Planned.ResidentPointers.push_back(Item.text(/*Fortran=*/true));
    else if (Base.Ty->IsAssumedSize || !Base.isName())
      Planned.Data.push_back({Item});
  }
  for (const SymbolUse &Use : Launch.Replaced)
    Changes.replace(Use.Where->Text, NameOf(*Use.Sym));
  if (!Ctx.isUnified())
    addForcedCopies(Launch, Planned);
  Lines Tables;
  for (const std::string &Name : Launch.ConstantTables)
    Tables.push_back(formatv("{0} => {0}", Name));
  if (!Tables.empty())
    encloseBody(Launch, Planned, "associate (" + join(Tables, ", ") + ")",
                "end associate");
  addLastValues(Launch, Planned);
  addCounters(Launch, Planned);
  addStandIns(Launch, Planned);
  addWorkArrays(Launch, Planned);
  addHostLoops(Launch, Planned);
}

void FortranRewriter::addCallees(const Kernel &Launch, KernelPlan &Planned) {
  auto AddCalls = [&](const Stmt &Code) {
    forEachExpr(Code, [&](const Expr &Call) {
      if (is_contained(Launch.Callees, Call.Callee) &&
          Call.Callee->HasNoInterface && Code.Owner->Declarations.editable())
        Plan.ExternalCallees.emplace(
            siteAt(Code.Owner->Declarations),
            Split.count(Call.Callee) ? Split[Call.Callee] : Call.Callee->Name);
    });
  };
  AddCalls(Launch.loop());
  for (const Function *Callee : Launch.Callees) {
    Planned.Callees.push_back(siteAt(Callee->Declarations));
    AddCalls(*Callee->Body);
  }
}

void FortranRewriter::addDeviceVariables() {
  for (const Variable *Var : make_first_range(Globals))
    Plan.Data.DeviceVariables.emplace_back(siteAt(Var->ModuleDeclarations),
                                           Var->Name);
}

/// Each program unit with a kernel or a callee says it once.
void FortranRewriter::addFileStarts() {
  std::set<Site> Starts;
  for (const auto &[Loop, Launch] : Ctx.Kernels)
    for (const Function *Fn :
         concat<const Function *const>(ArrayRef(Loop->Owner), Launch->Callees))
      if (Fn->UnitDeclarations.editable())
        Starts.insert(siteAt(Fn->UnitDeclarations));
  append_range(Plan.Data.FileStarts, Starts);
}

/// No statement of a pure procedure may have a directive, and none may call a
/// procedure that is not pure.
void FortranRewriter::makeImpure(const Function &Fn) {
  const File &Source = *Fn.Text.Source;
  StringRef Code = StringRef(Source.Code).substr(Fn.Text.Begin);
  unsigned End = Fn.Text.Begin + std::min({Code.find("subroutine"),
                                           Code.find("function"), Code.size()});
  if (Fn.Name == "main" || Split.count(&Fn) || !Impure.insert(&Fn).second ||
      findName(Fn, "impure", Fn.Text.Begin, End))
    return;
  std::optional<TextRange> Pure = findName(Fn, "pure", Fn.Text.Begin, End),
                           Elemental =
                               findName(Fn, "elemental", Fn.Text.Begin, End);
  if (!Pure && !Elemental)
    return;
  if (Pure)
    Changes.replace(
        {&Source, Pure->Begin, Pure->End + (Source.Text[Pure->End] == ' ')},
        "");
  if (Elemental)
    Changes.replace(*Elemental, "impure " + Elemental->text().str());
  for (const Expr &Call : Ctx.Program.Exprs)
    if (Call.Callee == &Fn && Call.Parent)
      makeImpure(*Call.Parent->Owner);
}

void FortranRewriter::insert(const Insertion &New) {
  const auto &[Text, S] = Anchors[New.At.Anchor];
  if (S &&
      any_of(concat<const std::string>(New.Lines.Before, New.Lines.After),
             [](StringRef Line) { return Line.ltrim().starts_with("!$"); }))
    makeImpure(*S->Owner);
  if (const Stmt *Branch = S ? S->Parent->Parent : nullptr;
      Branch && Branch->IsOneLine)
    return Changes.openIf(Branch->Text, Text, depthOf(S), New.Lines);
  Changes.before(Text, depthOf(S), New.Lines.Before);
  Changes.after(Text, depthOf(S), New.Lines.After);
}

Edits rewriteFortran(PortContext &Ctx, PortPlan &Plan) {
  return FortranRewriter(Ctx, Plan).run();
}

} // namespace offload::port
