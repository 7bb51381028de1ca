//===- Residents.cpp - Objects that live on the device --------------------===//

#include "Residents.h"
#include "../../../Analysis/Extents.h"
#include "../DataRegions.h"
#include "ObjectUpdates.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace offload::port {

/// Objects with sections become resident if that leaves at most this share of
/// the time of their copies, and saves so much. A data region is nearer to its
/// kernels, and can queue them.
static constexpr double MaxKeptShare = 0.5, MinSavedSeconds = 1e-3;
/// In Fortran it queues none, so less will do: also this share of the ported
/// run.
static constexpr double MaxKeptShareInFortran = 0.75,
                        MinSavedShareInFortran = 0.1;

/// A longer section is hard to review, and is avoided at up to this cost.
static constexpr size_t MaxSectionColumns = 72;
static constexpr double MaxShareForBrevity = 1.25;

namespace {

/// A group, while it is planned.
struct Candidate : ResidentGroup {
  std::vector<std::pair<const Kernel *, MapClause *>> Clauses;
  /// Those of its objects from which kernels load pointers.
  ObjectSet Tables;
  /// By the entry of a table: the other objects that the points-to sets have
  /// for it. None of them may exist by then.
  std::map<const Stmt *, ObjectSet> MadeElsewhere;
  /// Its operands are those from {1} on.
  std::optional<Refusal> Failure;
  std::vector<Refusal> Notes;

  bool isRequired() const {
    return any_of(make_second_range(Clauses),
                  [](auto *Clause) { return Clause->NoSection.has_value(); });
  }
  bool fail(Refusal::CodeTy Code, std::vector<std::string> Operands = {}) {
    Failure = {Code, std::move(Operands)};
    return false;
  }
  /// That failure, for the user who knows it by \p Array.
  Refusal causeFor(const Symbol &Array) const {
    Refusal Cause = *Failure;
    Cause.Operands.insert(Cause.Operands.begin(), Array.shownText());
    if (Cause.Code == Refusal::ObjectUnborn && Array.root()->IsFortran)
      Cause.Code = Refusal::ObjectUnallocated;
    return Cause;
  }
};

class ResidentPlanner {
public:
  explicit ResidentPlanner(PortContext &Ctx);

  std::vector<Candidate> groups();
  /// Plans the groups that have one of \p Wanted, which may join others.
  std::vector<Candidate> plan(const ObjectSet &Wanted);

private:
  void join(const ObjectSet &Objects);
  void joinUsedByKernels(const Candidate &Group, const ObjectSet &Objects);
  bool checkObjects(Candidate &Group);
  bool addBirths(Candidate &Group, Births &AllBirths);
  bool addTable(Candidate &Group, Births &AllBirths, Birth &Table);
  bool addFrees(Candidate &Group, ObjectFlow &Flow);
  bool addUpdates(Candidate &Group, ObjectFlow &Flow, Births &AllBirths);
  bool addMessages(Candidate &Group);
  bool coverLeftOut(Candidate &Group, ObjectFlow &Flow, Births &AllBirths,
                    const Function &Fn, const Variable &Var,
                    const TextRange &Mention, const ObjectSet &Objects);
  void addLeftOut(Candidate &Group, ObjectFlow &Flow, Births &AllBirths);

  PortContext &Ctx;
  SummaryCache Cache;
  const Function *Main = nullptr;
  /// For each clause, the objects that it may reach.
  std::vector<std::tuple<const Kernel *, MapClause *, ObjectSet>> Clauses;
  EquivalenceClasses<unsigned> Classes;
  /// The classes have changed since groups().
  bool Joined = false;
  /// Over all kernels, as in Kernel.
  ObjectSet Written, Scalars;
};

} // namespace

void ResidentPlanner::join(const ObjectSet &Objects) {
  for (unsigned Id : Objects) {
    Joined |= !Classes.contains(Id) ||
              !Classes.isEquivalent(Objects.find_first(), Id);
    Classes.unionSets(Objects.find_first(), Id);
  }
}

/// An update for \p Group may reach \p Objects on other call paths. Those that
/// kernels use must then be kept current by the same rules.
void ResidentPlanner::joinUsedByKernels(const Candidate &Group,
                                        const ObjectSet &Objects) {
  ObjectSet UsedByKernels = only(Group.Objects.find_first()).Objects;
  for (unsigned Id : Objects)
    if (Classes.contains(Id))
      UsedByKernels.set(Id);
  join(UsedByKernels);
}

ResidentPlanner::ResidentPlanner(PortContext &Ctx) : Ctx(Ctx), Cache(Ctx) {
  for (const Function &Fn : Ctx.Program.Functions)
    Main = Fn.Name == "main" && Fn.Body ? &Fn : Main;
  auto Launches = to_vector_of<Kernel *>(make_second_range(Ctx.Kernels));
  stable_sort(Launches, [](const Kernel *A, const Kernel *B) {
    return A->ProfileLoop < B->ProfileLoop;
  });
  // One text serves all instances of a function. A kernel that may run on the
  // host needs all its data there.
  std::map<std::pair<unsigned, std::string>, ObjectSet> Together;
  for (Kernel *Launch : Launches) {
    Written |= Launch->Written | Launch->HostObjects;
    Scalars |= Launch->Scalars | Launch->HostObjects;
    // The host runs these after the kernel, with no update.
    for (const Stmt *Report : Launch->Reports)
      for (auto *CallCtx : Ctx.Memory.contextsOf(*Report->Owner))
        if (Report->Report != Stmt::Assertion) {
          ObjectSet Reads = Ctx.Memory.effectsOf(*CallCtx, *Report).Reads;
          Reads.reset(PointsTo::Unknown);
          Scalars |= Ctx.Memory.withFields(Reads);
        }
    for (MapClause &Clause : Launch->Maps) {
      ObjectSet Parts;
      for (auto *CallCtx : Ctx.Memory.contextsOf(*Launch->loop().Owner))
        Parts |= Ctx.elementsOf(*CallCtx, Clause).Objects;
      if (Clause.IsTable)
        Parts |= Ctx.Memory.contentsOf({Parts}).Objects;
      ObjectSet Objects = Ctx.Memory.wholesOf(Ctx.Memory.withSwapped(Parts));
      Clauses.emplace_back(Launch, &Clause, Objects);
      // A local array is never resident, and so is always there.
      bool IsLocal = false;
      for (unsigned Id : Objects)
        if (const Variable *Var = Ctx.Memory.object(Id).Decl)
          IsLocal |= Var->Owner && !Var->Host && !Clause.Tested;
      Together[{Launch->ProfileLoop,
                Launch->Apart.empty() || IsLocal ? Clause.Base->text() : ""}] |=
          Objects;
    }
  }
  Written = Ctx.Memory.withSwapped(Written);
  for (const ObjectSet &Objects : make_second_range(Together))
    join(Objects);
}

std::vector<Candidate> ResidentPlanner::groups() {
  Joined = false;
  std::map<unsigned, Candidate> ByLeader;
  for (const auto &[Launch, Clause, Objects] : Clauses) {
    if (Objects.empty())
      continue;
    Candidate &Group = ByLeader[Classes.getLeaderValue(Objects.find_first())];
    if (Group.Objects.empty())
      for (unsigned Id : Classes.members(Objects.find_first()))
        Group.Objects.set(Id);
    Group.Clauses.emplace_back(Launch, Clause);
    if (Clause->IsTable)
      for (auto *CallCtx : Ctx.Memory.contextsOf(*Launch->loop().Owner))
        Group.Tables |= Ctx.Memory.wholesOf(
            Ctx.Memory.withSwapped(Ctx.elementsOf(*CallCtx, *Clause).Objects));
  }
  std::vector<Candidate> Groups;
  for (Candidate &Group : make_second_range(ByLeader))
    Groups.push_back(std::move(Group));
  return Groups;
}

/// If so, the pointer of \p Clause lies within its object.
static bool usesFirstElement(const AccessSummary &Summary,
                             const MapClause &Clause) {
  return any_of(Summary.Accesses, [&](const Access &Acc) {
    return Acc.Kind != Access::Map && Acc.Base == Clause.Base &&
           !Acc.Subscripts.empty() && boxOf(Acc).Exact &&
           boxOf(Acc).Dims[0].First == MaybeFormula(0);
  });
}

bool ResidentPlanner::checkObjects(Candidate &Group) {
  if (!Main || Ctx.Program.CallsSetjmp || Ctx.Program.HasTargetRegions ||
      Ctx.Memory.escapes(Group.Objects))
    return Group.fail(Refusal::ObjectEscapes);
  ObjectSet Parts = Ctx.Memory.withFields(Group.Objects);
  for (unsigned Id : Parts)
    if (const auto &Fields = Ctx.Memory.object(Id).Fields;
        Fields.count("[]") || Fields.count("#"))
      return Group.fail(Refusal::ObjectUnborn);
  for (const auto &[Launch, Clause] : Group.Clauses)
    for (auto *CallCtx : Ctx.Memory.contextsOf(*Launch->loop().Owner))
      if (PointsToSet Elements = Ctx.elementsOf(*CallCtx, *Clause);
          (Elements.MayPrecede && !Clause->Base->Ty->Rank &&
           !usesFirstElement(Cache.of(Launch->loop()), *Clause)) ||
          (Elements.HasOffset && Clause->LooksBack))
        return Group.fail(Refusal::ObjectMissed);
  // A launch reads numbers on the host, and attaches a pointer only to a record
  // that it has copied itself.
  bool HasView = any_of(make_second_range(Ctx.Kernels), [&](auto *Launch) {
    return !Launch->Views.empty() && Launch->Scalars.intersects(Parts);
  });
  return (!HasView && !Parts.intersects(Written & Scalars)) ||
         Group.fail(Refusal::ObjectNumbers);
}

/// The device's copy of a table gets the device's addresses once, so all its
/// pointers must lead into one object that is there by then.
bool ResidentPlanner::addTable(Candidate &Group, Births &AllBirths,
                               Birth &Table) {
  const Type *Ty = Table.Whole.Span.Ty;
  Birth *Rows = nullptr;
  for (const auto &[CallCtx, Id] : Table.Objects) {
    ObjectSet Targets = Ctx.Memory.contentsOf(only(Id)).Objects;
    if (!Ctx.Memory.object(Id).Fields.empty() || Written.test(Id) ||
        !Group.Objects.contains(Targets))
      return false;
    Birth *Block = nullptr;
    for (unsigned Target : Targets) {
      Birth *Born = AllBirths.of(Target);
      if (!Block && Born->Block == Table.Block &&
          is_contained(Born->Objects, std::pair(CallCtx, Target))) {
        Block = Born;
        continue;
      }
      // One that a caller or an outer block makes may exist before it enters.
      for (const CallContext *Up = CallCtx; Up; Up = Up->Caller)
        if (is_contained(Born->Objects, std::pair(Up, Target)) &&
            (Up != CallCtx || Table.Block->isWithin(*Born->Block)))
          return false;
      Group.MadeElsewhere[&Table.entry()].set(Target);
    }
    if (!Block || (Rows && Block != Rows))
      return false;
    Rows = Block;
    Group.Tables.set(Id);
  }
  const Type *RowTy = Rows->Whole.Span.Ty;
  if (!Table.At || !Rows->At || Rows->Block != Table.Block || !Ty || !RowTy ||
      Ty->Element->Kind != Type::Pointer ||
      Ty->Element->Element->Bytes != RowTy->Element->Bytes ||
      !Table.EntryIndex || !AllBirths.holdsAround(*Rows, Table.entry()))
    return false;
  Rows->EntryIndex = std::min(Rows->EntryIndex, Table.EntryIndex);
  Group.Translations.push_back(
      {&Table.entry(), Table.Whole.Span, Rows->Whole.Span});
  return true;
}

bool ResidentPlanner::addBirths(Candidate &Group, Births &AllBirths) {
  SetVector<Birth *> All, Tables;
  for (unsigned Id : Group.Objects) {
    Birth *Born = AllBirths.of(Id);
    if (!Born || Born->Whole.cells().intersects(
                     Written & Ctx.Memory.withFields(Group.Objects)))
      return Group.fail(Refusal::ObjectUnborn);
    // The patch can declare a contiguous pointer only for numbers.
    if (const SourceSpan &Span = Born->Whole.Span;
        Span.NeedsAlias && Span.Ty && Span.Ty->MayHaveGaps &&
        Span.Ty->Element->Declaration.empty())
      return Group.fail(Refusal::ObjectGaps);
    All.insert(Born);
    if (Group.Tables.test(Id))
      Tables.insert(Born);
    ObjectSet Siblings;
    for (unsigned Sibling : make_second_range(Born->Objects))
      Siblings |= Ctx.Memory.withSwapped(only(Sibling).Objects);
    join(Ctx.Memory.wholesOf(Siblings));
  }
  if (Joined)
    return false;
  for (Birth *Table : Tables)
    if (!addTable(Group, AllBirths, *Table))
      return Group.fail(Refusal::ObjectTable);
  for (auto [Table, Translation] : zip_equal(Tables, Group.Translations))
    if (Translation.At != &Table->entry())
      return Group.fail(Refusal::ObjectTable);
  for (const Birth *Born : All) {
    ObjectStep &Entry = Group.Steps.emplace_back();
    Entry.Kind = DataOp::Enter;
    Entry.At = &Born->entry();
    Entry.AtStart = !Born->EntryIndex;
    Entry.Span = Born->Whole.Span;
    Entry.IsUndefined = AllBirths.isUndefinedAtEntry(*Born);
    for (const auto &[CallCtx, Id] : Born->Objects) {
      Entry.Objects.set(Id);
      Entry.Contexts.insert(CallCtx);
    }
  }
  return true;
}

bool ResidentPlanner::addFrees(Candidate &Group, ObjectFlow &Flow) {
  std::set<const Expr *> Done;
  for (const auto &[Call, Pointer, Objects, HasOffset] : Flow.Frees) {
    if (!Objects.intersects(Group.Objects) || !Done.insert(Call).second)
      continue;
    const Stmt &S = *Call->Parent;
    std::optional<Spelling> First = spellArgument(Ctx, *Pointer, {});
    const ObjectUses Uses = Flow.usesOf(S);
    if (!First || !canSurround(S) || !alwaysEvaluates(S, *Call) ||
        (S.Owner->HasGoto && !S.Owner->IsFortran) || !First->isVisibleAt(S) ||
        (HasOffset && Call->Name == "munmap") ||
        (S.Value != Call &&
         Objects.intersects(Uses.Launched | Flow.stateOf(S).Needed)))
      return Group.fail(Refusal::ObjectFreed, {S.Text.position()});
    ObjectStep &Exit = Group.Steps.emplace_back();
    Exit.Kind = DataOp::EarlyExit;
    Exit.At = &S;
    Exit.Span = First->Span;
    Exit.Extent.MayBeNull = Call->Name != "deallocate";
  }
  return true;
}

bool ResidentPlanner::addUpdates(Candidate &Group, ObjectFlow &Flow,
                                 Births &AllBirths) {
  if (Flow.NeededOutsideMain.intersects(Group.Objects))
    return Group.fail(Refusal::ObjectEscapes);
  if (Ctx.Memory.withFields(Flow.NamedIntegers)
          .intersects(Written & Ctx.Memory.withFields(Group.Objects)))
    return Group.fail(Refusal::ObjectNumbers);
  for (const auto &[Entry, Others] : Group.MadeElsewhere)
    if (Flow.stateOf(*Entry).Present.intersects(Others))
      return Group.fail(Refusal::ObjectTable);
  ObjectUpdatePlanner Updates(Ctx, Flow, AllBirths, Cache, Group.Objects);
  if (!Updates.run(*Main))
    return Group.fail(
        Refusal::ObjectHostUse,
        {(Updates.Blocker ? Updates.Blocker->Text : Main->Text).position()});
  for (const ObjectStep &Step : Updates.Steps) {
    joinUsedByKernels(Group, Step.Objects);
    if (Step.Objects.intersects(Group.Tables))
      return Group.fail(Refusal::ObjectTable);
    for (unsigned Id : Step.Objects) {
      const MemoryObject &Whole = Ctx.Memory.object(Id);
      bool MayBeReadOnly =
          Whole.Decl ? Whole.Decl->IsConst
                     : Whole.Allocation && Whole.Allocation->Name == "mmap";
      if (MayBeReadOnly && Step.Kind == DataOp::Fetch)
        return Group.fail(Refusal::ObjectHostUse, {Step.At->Text.position()});
    }
  }
  append_range(Group.Steps, Updates.Steps);
  return true;
}

/// Each call of MPI gets the device's buffer on all call paths, or on none.
bool ResidentPlanner::addMessages(Candidate &Group) {
  for (const Expr &Call : Ctx.Program.Exprs) {
    if (!Call.IsMessage || !Call.Parent)
      continue;
    const Stmt &S = *Call.Parent;
    ObjectSet Buffers;
    for (const CallContext *CallCtx : Ctx.Memory.contextsOf(*S.Owner))
      Buffers |= Ctx.Memory.wholesOf(
          Ctx.Memory.valueOf(*CallCtx, Call.operand(0)).Objects);
    if (!Buffers.intersects(Group.Objects))
      continue;
    join(Buffers);
    // An update might overwrite a message that has just arrived.
    if (!canSurround(S) || !canHoldDirectives(Ctx, *S.Owner) ||
        (Call.Value && Call.Name == "mpi_irecv" &&
         any_of(Group.Steps, [&](const ObjectStep &Step) {
           return Step.Kind == DataOp::Send && Step.Objects.intersects(Buffers);
         })))
      return Group.fail(Refusal::ObjectHostUse, {S.Text.position()});
    Group.Messages.push_back(&Call);
  }
  return true;
}

/// Another build has code at \p Mention, where \p Var leads to \p Objects.
/// Returns whether they can be fetched before it and sent after it, or need
/// not.
bool ResidentPlanner::coverLeftOut(Candidate &Group, ObjectFlow &Flow,
                                   Births &AllBirths, const Function &Fn,
                                   const Variable &Var,
                                   const TextRange &Mention,
                                   const ObjectSet &Objects) {
  const Stmt *Before = nullptr;
  forEachStmt(*Fn.Body, [&](const Stmt &S) {
    if (S.Parent && S.Parent->Braced && S.Text.End <= Mention.Begin &&
        S.Parent->Text.contains(Mention.Begin))
      Before = &S;
  });
  const Birth &Born = *AllBirths.of(Objects.find_first());
  bool IsAtBirth =
      Born.Block->Owner == &Fn && Objects.count() == Born.Objects.size();
  if (Before && !Flow.stateOf(*Before).Present.intersects(Objects) &&
      Flow.stateOf(*Fn.Body).Busy.contains(Objects) &&
      none_of(Group.Steps, [&](const ObjectStep &Step) {
        return Step.Kind == DataOp::Enter && Step.At == Before;
      }))
    return true;
  // A fetch within a statement that has updates would undo its writes.
  auto IsAround = [&](const Stmt *S) {
    return S->Owner == &Fn && S->Text.contains(Mention.Begin);
  };
  std::optional<TextRange> Branch = leftOutBranch(Fn, Mention);
  if (!Branch || !Before || Objects.intersects(Group.Tables) ||
      !(IsAtBirth || (Ctx.Memory.contextsOf(Fn).size() == 1 &&
                      Flow.stateOf(*Fn.Body).Busy.intersects(Group.Objects))) ||
      any_of(make_first_range(Ctx.Kernels), IsAround) ||
      any_of(Group.Steps, [&](const ObjectStep &Step) {
        return Step.Kind == DataOp::Send && IsAround(Step.At);
      }))
    return false;
  SourceSpan Whole = Born.Whole.Span;
  if (!IsAtBirth || Whole.Pointer != Var.Name ||
      !AllBirths.holdsAround(Born, *Before)) {
    const Symbol &Base = *Ctx.Symbols.variable(Var);
    MaybeFormula Length = Var.Ty->Element && Var.Ty->Element->IsPlainData
                              ? wholeLength(Ctx, Base, *Before)
                              : std::nullopt;
    if (!Length || !isVisible(Base, *Before) ||
        !isInvariant(Ctx, Cache.of(*Before), *Length))
      return false;
    Whole = {Var.Name, "0", Length->text(true), Var.Ty, Var.Name};
  }
  if (none_of(Group.LeftOut, [&](const auto &Old) {
        return Old.first.contains(Branch->Begin) &&
               Old.first.Source == Branch->Source && Old.second == Whole;
      }))
    Group.LeftOut.emplace_back(*Branch, Whole);
  return true;
}

/// Finds the code that another build may run on the objects.
void ResidentPlanner::addLeftOut(Candidate &Group, ObjectFlow &Flow,
                                 Births &AllBirths) {
  for (const Function &Fn : Ctx.Program.Functions) {
    ArrayRef<const CallContext *> Contexts = Ctx.Memory.contextsOf(Fn);
    if (Contexts.empty() || !Fn.Text.text().contains("#if"))
      continue;
    for (const Variable &Var : Ctx.Program.Variables) {
      if ((Var.Owner && Var.Owner != &Fn) || Var.Name.empty() ||
          Var.Name == "this" || Var.Ty->isNumber())
        continue;
      PointsToSet Roots;
      for (const CallContext *CallCtx : Contexts)
        Roots.add(Ctx.Memory.addressOf(*CallCtx, Var));
      ObjectSet Objects = Ctx.Memory.reachableFrom(Roots) & Group.Objects;
      unsigned Begin = Fn.Body->Children.back()->Text.Begin;
      while (std::optional<TextRange> Mention =
                 Objects.empty() ? std::nullopt
                                 : findName(Fn, Var.Name, Begin, Fn.Text.End)) {
        Begin = Mention->End;
        if (!isLeftOut(Fn, *Mention) ||
            coverLeftOut(Group, Flow, AllBirths, Fn, Var, *Mention, Objects))
          continue;
        Group.Notes.push_back(
            {Refusal::OtherBuild, {Mention->position(), Var.Name}});
        break;
      }
    }
  }
  // One such note tells that the patch is for this build.
  if (Group.Notes.size() > 1)
    Group.Notes.erase(Group.Notes.begin() + 1, Group.Notes.end());
}

std::vector<Candidate> ResidentPlanner::plan(const ObjectSet &Wanted) {
  std::vector<Candidate> Groups = groups();
  erase_if(Groups,
           [&](auto &Group) { return !Group.Objects.intersects(Wanted); });
  ObjectSet Tracked;
  for (Candidate &Group : Groups)
    if (checkObjects(Group))
      Tracked |= Group.Objects;
  if (Tracked.empty())
    return Groups;
  auto Alive = [&] {
    return make_filter_range(
        Groups, [](const Candidate &Group) { return !Group.Failure; });
  };
  ObjectFlow Flow(Ctx, Tracked);
  Births AllBirths(Ctx, Flow, Cache);
  for (Candidate &Group : Alive())
    addBirths(Group, AllBirths);
  if (Joined)
    return plan(Wanted);
  for (const Candidate &Group : Alive())
    for (unsigned Id : Group.Objects) {
      const Birth &Born = *AllBirths.of(Id);
      for (const auto &[CallCtx, Object] : Born.Objects)
        if (Object == Id)
          Flow.addEntry(*CallCtx, Born.entry(), !Born.EntryIndex, Id,
                        Born.IsSingle && !CallCtx->Fn->HasGoto);
    }
  Flow.run();
  for (Candidate &Group : Alive())
    if (addFrees(Group, Flow) && addUpdates(Group, Flow, AllBirths) &&
        addMessages(Group))
      addLeftOut(Group, Flow, AllBirths);
  return Joined ? plan(Wanted) : Groups;
}

static bool hasLongSection(const Candidate &Group) {
  return any_of(make_second_range(Group.Clauses), [](const MapClause *Clause) {
    const Section &Extent = Clause->Extent;
    size_t Columns = Extent.First.text().size() + Extent.length().text().size();
    for (const Formula &Guard : Extent.guards())
      Columns += Guard.positiveText().size();
    return Columns > MaxSectionColumns;
  });
}

/// Starts again from the kernels' own clauses.
static void placeRegions(PortContext &Ctx, bool WithRegions) {
  Ctx.Regions.clear();
  Ctx.CalleeUpdates.clear();
  Ctx.DataRefusals.clear();
  for (Kernel *Launch : make_second_range(Ctx.Kernels)) {
    Launch->Queued = false;
    for (MapClause &Clause : Launch->Maps) {
      Clause.Resident.clear();
      Clause.Queued = false;
    }
  }
  if (WithRegions)
    placeDataRegions(Ctx);
}

/// Returns whether one of its clauses had a section until now.
static bool makePresent(const Candidate &Group) {
  bool Changed = false;
  for (MapClause *Clause : make_second_range(Group.Clauses))
    Changed |= !std::exchange(Clause->Present, true);
  return Changed;
}

std::vector<Unplaced> placeData(PortContext &Ctx, bool WithRegions,
                                const LoopIndex &Loops, const Result &Modeled) {
  if (Ctx.isUnified())
    return {};
  for (Kernel *Launch : make_second_range(Ctx.Kernels))
    for (MapClause &Clause : Launch->Maps)
      Clause.Present = Clause.NoSection.has_value();
  ResidentPlanner Planner(Ctx);
  const std::vector<Candidate> Groups = Planner.groups();
  for (const Candidate &Group : Groups)
    if (Group.isRequired())
      makePresent(Group);
  placeRegions(Ctx, WithRegions);

  CopyPrices Prices(Ctx, Loops, Modeled);
  auto IsCheap = [&](const Candidate &Group, double Seconds) {
    double Now = Prices.ofSections(Group.Objects);
    double MaxKept = MaxKeptShare, MinSaved = MinSavedSeconds;
    if (Group.Clauses[0].first->loop().Owner->IsFortran) {
      MaxKept = MaxKeptShareInFortran;
      MinSaved = std::min(MinSaved, MinSavedShareInFortran *
                                        Modeled.Program.runningSeconds());
    }
    return WithRegions &&
           ((Seconds < MaxKept * Now && Now - Seconds > MinSaved) ||
            (Seconds < MaxShareForBrevity * Now && hasLongSection(Group)));
  };
  ObjectSet Wanted, Required;
  for (const Candidate &Group : Groups) {
    // See Births::isUndefinedAtEntry.
    const Variable *Array = Ctx.Memory.object(Group.Objects.find_first()).Decl;
    bool MaySpareEntry =
        (Array && Array->IsFortran && Array->Owner) ||
        any_of(make_second_range(Group.Clauses),
               [](const MapClause *Clause) { return Clause->Fills; });
    if (Group.isRequired())
      Required |= Group.Objects;
    else if (IsCheap(Group,
                     MaySpareEntry ? 0 : Prices.ofOneCopy(Group.Objects)))
      Wanted |= Group.Objects;
  }
  std::vector<Candidate> Planned = Planner.plan(Wanted | Required);
  // An update for one that is only wanted may have joined it to a required one.
  if (any_of(Planned, [&](const Candidate &Group) {
        return Group.Failure && Group.Objects.intersects(Required) &&
               Group.Objects.intersects(Wanted);
      }))
    Planned = ResidentPlanner(Ctx).plan(Required);
  std::vector<Unplaced> Failures;
  std::vector<Refusal> Notes;
  bool LosesSections = false;
  for (Candidate &Group : Planned) {
    std::set<unsigned> Others;
    for (const auto &[Launch, Clause] : Group.Clauses)
      if (!Clause->NoSection)
        Others.insert(Launch->ProfileLoop);
    for (const auto &[Launch, Clause] : Group.Clauses)
      if (Group.Failure && Clause->NoSection)
        Failures.push_back({Launch->ProfileLoop, *Clause->NoSection,
                            Group.causeFor(*Clause->Base), Others});
    // Most Fortran programs keep their arrays on the device in no other way.
    if (const Symbol &Array = *Group.Clauses.front().second->Base;
        Group.Failure && !Group.isRequired() && Array.Ty->Rank)
      Notes.push_back(Group.causeFor(Array));
    if (Group.Failure ||
        !(Group.isRequired() || IsCheap(Group, Prices.of(Group))))
      continue;
    LosesSections |= makePresent(Group);
    if (Notes.empty())
      Notes = Group.Notes;
    Ctx.Residents.push_back(Group);
  }
  if (LosesSections)
    placeRegions(Ctx, WithRegions);
  for (const Refusal &Note : Notes)
    Ctx.refuseData(Note);
  return Failures;
}

} // namespace offload::port
