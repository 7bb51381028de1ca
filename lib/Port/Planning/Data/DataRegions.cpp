//===- DataRegions.cpp - Arrays that stay on the device -------------------===//

#include "DataRegions.h"
#include "../../Analysis/Extents.h"
#include "../../Analysis/NullPointers.h"
#include "Updates.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace offload::port {

bool canSurround(const Stmt &S) {
  const Stmt *Outer = S.Parent;
  if (!Outer || !S.Text.editable() ||
      (S.Text.Source != S.Owner->Text.Source && !S.Owner->IsFortran))
    return false;
  bool IsArm = (Outer->Kind == Stmt::If && &S != &Outer->test()) ||
               (Outer->Kind == Stmt::Loop && &S == &Outer->body());
  return Outer->Braced || (IsArm && S.Kind != Stmt::OpenMP);
}

bool canHoldDirectives(const PortContext &Ctx, const Function &Owner) {
  ArrayRef<const CallContext *> Contexts = Ctx.Memory.contextsOf(Owner);
  return Owner.NumCopies == 1 && (!Owner.HasGoto || Owner.IsFortran) &&
         !Contexts.empty() && none_of(Contexts, [](const CallContext *CallCtx) {
           return CallCtx->InThreads;
         });
}

bool launches(const AccessSummary &Summary) {
  return any_of(Summary.Accesses,
                [](auto &Acc) { return Acc.Kind == Access::Map; });
}

namespace {

/// Places the data regions of one function.
class RegionPlacer {
public:
  RegionPlacer(PortContext &Ctx, const Function &Owner)
      : Ctx(Ctx), Owner(Owner), Cache(Ctx) {}

  void visit(const Stmt &S) {
    if (Ctx.Kernels.count(&S) || S.Kind == Stmt::OpenMP ||
        (S.Children.empty() && !S.Value) || !launches(Cache.of(S)))
      return;
    if (S.Braced)
      placeIn({S.Children.data(), S.Children.size()});
    else if (S.Kind != Stmt::Block && S.Parent && !S.Parent->Braced &&
             canSurround(S))
      placeIn(&S);
    for (const Stmt *Child : S.Children)
      visit(*Child);
  }

private:
  using StmtList = ArrayRef<const Stmt *>;

  std::vector<SwapGroup> groupsIn(StmtList Stmts);
  bool isCovered(const Stmt &Child, const SwapGroup &Arrays) const;
  std::optional<Refusal> obstacleIn(const Stmt &Child, const SwapGroup &Arrays);
  void placeIn(StmtList Stmts);
  void placeRun(StmtList Run, const SwapGroup &Arrays);
  bool needsRegion(const Stmt &Child, const SwapGroup *Arrays = nullptr);
  bool pays(StmtList Range);
  const Stmt *placeOfWait(const Stmt *Exit);
  bool fetchesLessEarly(StmtList Range, const SwapGroup &Arrays,
                        const DataRegion &Start, unsigned Branch);
  std::optional<Section> commonExtent(const AccessSummary &Summary,
                                      const SwapGroup &Arrays,
                                      const std::vector<const Access *> &Maps,
                                      ArrayRef<const Access *> HostAccesses,
                                      const Stmt &First);
  bool tryRegion(StmtList Range, const SwapGroup &Arrays);
  void findLeftOut(const AccessSummary &Summary, const SwapGroup &Arrays,
                   DataRegion &Region);
  void remark(const Symbol &Base, const Stmt &Loop, Refusal Cause);

  PortContext &Ctx;
  const Function &Owner;
  SummaryCache Cache;
  std::vector<std::pair<const DataRegion *, SwapGroup>> PlacedRegions;
};

} // namespace

std::vector<SwapGroup> RegionPlacer::groupsIn(StmtList Stmts) {
  SetVector<const Symbol *> Bases;
  for (const Stmt *Child : Stmts)
    for (const Access &Acc : Cache.of(*Child).Accesses)
      if (Acc.Kind == Access::Map && Acc.Base)
        Bases.insert(Acc.Base);
  std::vector<SwapGroup> Groups;
  for (const Symbol *Base : Bases) {
    if (any_of(Groups,
               [&](const SwapGroup &Earlier) { return Earlier.has(Base); }))
      continue;
    SetVector<const Symbol *> Mates;
    Mates.insert(Base);
    for (size_t I = 0; I != Mates.size(); ++I)
      for (const Stmt *Child : Stmts)
        for (const auto &Swapped : Cache.of(*Child).Swaps)
          if (is_contained(Swapped, Mates[I]))
            Mates.insert_range(Swapped);
    SwapGroup &Arrays =
        Groups.emplace_back(SwapGroup{{Mates.begin(), Mates.end()}, {}});
    for (const CallContext *CallCtx : Ctx.Memory.contextsOf(Owner)) {
      ObjectSet Touched;
      for (const Symbol *Sym : Arrays.Bases)
        Touched |= Ctx.elementsOf(*CallCtx, *Sym).Objects;
      Arrays.Objects.push_back(Ctx.Memory.withSwapped(Touched));
    }
  }
  return Groups;
}

/// Whether a data region that is placed already has them across \p Child.
bool RegionPlacer::isCovered(const Stmt &Child, const SwapGroup &Arrays) const {
  return any_of(PlacedRegions, [&](const auto &Other) {
    return Other.first->First->Text.Begin <= Child.Text.Begin &&
           Child.Text.End <= Other.first->Last->Text.End &&
           overlap(Other.second.Objects, Arrays.Objects);
  });
}

/// Why no data region can reach across \p Child, with the operands from {2} on.
std::optional<Refusal> RegionPlacer::obstacleIn(const Stmt &Child,
                                                const SwapGroup &Arrays) {
  const AccessSummary &Summary = Cache.of(Child);
  auto At = [&](const Stmt *Where) { return Where->Text.position(Child.Text); };
  for (auto [CallCtx, Touched] : zip_equal(Summary.Contexts, Arrays.Objects)) {
    if (Ctx.Memory.escapes(Touched))
      return Refusal{Refusal::ArrayEscapes};
    if (Summary.Throws && (CallCtx->InTry || Child.enclosing(Stmt::Try)))
      return Refusal{Refusal::ArrayException};
    ObjectSet Earlier;
    for (const Symbol *Base : Arrays.Bases) {
      ObjectSet Elements = Ctx.objectsOf(*CallCtx, *Base);
      if (Elements.intersects(Earlier))
        return Refusal{Refusal::ArraySwapAlias};
      Earlier |= Elements;
    }
  }
  // The entry and the exit would each have a descriptor of their own.
  if (any_of(Arrays.Bases, [](const Symbol *Base) {
        return !Base->isName() && Base->Ty->MayHaveGaps;
      }))
    return Refusal{Refusal::ArrayUnnamed};
  for (const Symbol *Base : Arrays.Bases)
    if (!isInvariant(Ctx, Summary, *Base, /*MaySwap=*/true))
      return Refusal{Refusal::ArrayPointerChanges};
  for (const Access &Acc : Summary.Accesses) {
    if (!overlap(Acc.Objects, Arrays.Objects))
      continue;
    if (Acc.Kind == Access::Free && Acc.Where && Acc.Where->IsMessage)
      return Refusal{Refusal::ArrayHostUse, {At(Acc.TopStmt)}};
    if (Acc.Kind == Access::Free || Acc.AtScopeEnd)
      return Refusal{Refusal::ArrayFreed, {At(Acc.TopStmt)}};
    if (Acc.OnDevice && !Arrays.has(Acc.Base))
      return Refusal{Refusal::ArrayOtherName, {At(Acc.TopStmt)}};
  }
  DataRegion Scratch;
  UpdatePlanner Trial(Ctx, Cache, Arrays, Scratch);
  if (!Trial.add(Child))
    return Refusal{Refusal::ArrayHostUse, {At(Trial.Blocker)}};
  return std::nullopt;
}

void RegionPlacer::remark(const Symbol &Base, const Stmt &Loop, Refusal Cause) {
  Cause.Operands.insert(Cause.Operands.begin(),
                        {Base.shownText(), Loop.Text.position()});
  Ctx.refuseData(Cause);
}

/// Whether \p Child has a kernel that copies an array at each launch, for all
/// that the functions that it calls do about it.
bool RegionPlacer::needsRegion(const Stmt &Child, const SwapGroup *Arrays) {
  return any_of(Cache.of(Child).Accesses, [&](const Access &Acc) {
    auto IsCovered = [&](const auto &Cover) {
      return Cover.first == Acc.Clause;
    };
    return Acc.Kind == Access::Map && (!Arrays || Arrays->has(Acc.Base)) &&
           none_of(Ctx.Regions, [&](const DataRegion &Inner) {
             const Function *Home = Inner.First->Owner;
             return Home != &Owner && !Inner.Dropped &&
                    is_contained(Cache.of(Child).Callees, Home) &&
                    (is_contained(make_pointer_range(Inner.Maps), Acc.Clause) ||
                     any_of(Inner.Covers, IsCovered));
           });
  });
}

/// Whether more than one launch would share the data region.
bool RegionPlacer::pays(StmtList Range) {
  if (count_if(Range, [&](const Stmt *Child) {
        return launches(Cache.of(*Child));
      }) > 1)
    return true;
  const Stmt &First = *Range.front();
  if (First.Kind == Stmt::Loop)
    return !Ctx.Kernels.count(&First);
  // A kernel is queued only if all its callers keep its data on the device.
  return First.Kind == Stmt::Simple &&
         any_of(Cache.of(First).Accesses, [&](const Access &Acc) {
           return Acc.Kind == Access::Map &&
                  Ctx.Memory.contextsOf(*Acc.Contexts[0]->Fn).size() >
                      Acc.Contexts.size();
         });
}

const Stmt *RegionPlacer::placeOfWait(const Stmt *Exit) {
  while (Exit && !canSurround(*Exit))
    Exit = Exit->Parent;
  return Exit && Exit->Owner->NumCopies == 1 && !launches(Cache.of(*Exit))
             ? Exit
             : nullptr;
}

bool canFollow(PortContext &Ctx, const AccessSummary &Summary,
               const Symbol *Sym, const Stmt &At) {
  for (; Sym; Sym = Sym->Parent)
    if (mayFault(Ctx, *Sym, At) && !Summary.SurelyUsed.count(Sym))
      return false;
  return true;
}

/// Finds the code within the data region that another build may run on its
/// arrays.
void RegionPlacer::findLeftOut(const AccessSummary &Summary,
                               const SwapGroup &Arrays, DataRegion &Region) {
  // A fetch within a statement that has updates would undo its writes.
  auto HasDirectives = [&](const TextRange &Mention) {
    return any_of(Region.Updates,
                  [&](const Update &Step) {
                    return Step.At->Text.contains(Mention.Begin);
                  }) ||
           any_of(make_first_range(Ctx.Kernels), [&](const Stmt *Loop) {
             return Loop->Owner == &Owner && Loop->Text.contains(Mention.Begin);
           });
  };
  bool AreNames = all_of(Arrays.Bases, std::mem_fn(&Symbol::isName));
  auto Search = [&](const Function &Fn, StringRef Name, TextRange Rest) {
    while (std::optional<TextRange> Mention =
               findName(Fn, Name, Rest.Begin, Rest.End)) {
      Rest.Begin = Mention->End;
      if (!isLeftOut(Fn, *Mention))
        continue;
      std::optional<TextRange> Branch;
      if (&Fn == &Owner && AreNames && !HasDirectives(*Mention))
        Branch = leftOutBranch(Fn, *Mention);
      if (!Branch) {
        Ctx.refuseData(
            {Refusal::OtherBuild, {Mention->position(), Name.str()}});
        return;
      }
      if (none_of(Region.LeftOut, [&](const TextRange &Old) {
            return Old.contains(Branch->Begin);
          }))
        Region.LeftOut.push_back(*Branch);
    }
  };
  for (const Symbol *Base : Arrays.Bases)
    Search(
        Owner,
        Base->root()->Name == "this" ? Base->bareName() : Base->root()->Name,
        {Owner.Text.Source, Region.First->Text.Begin, Region.Last->Text.End});
  for (const Function *Callee : Summary.Callees) {
    if (!Callee->Text.Source)
      continue;
    for (const Symbol *Base : Arrays.Bases)
      if (!Base->root()->Owner)
        Search(*Callee, Base->root()->Name, Callee->Text);
    for (const Variable *Parameter : Callee->Parameters) {
      auto GetsArray = [&](const CallContext *CallCtx) {
        PointsToSet Cells = Ctx.Memory.addressOf(*CallCtx, *Parameter);
        return Arrays.intersects(
            Ctx.Memory.withFields(Ctx.Memory.contentsOf(Cells).Objects));
      };
      if (Parameter->Ty->Kind == Type::Pointer && !Parameter->Name.empty() &&
          Parameter->Name != "this" &&
          any_of(Ctx.Memory.contextsOf(*Callee), GetsArray))
        Search(*Callee, Parameter->Name, Callee->Body->Children.back()->Text);
    }
  }
  for (MapClause &Clause : Region.Maps)
    Clause.CopyIn |= !Region.LeftOut.empty();
}

/// The power of the program's sizes with which its largest fetch grows.
static unsigned orderOfFetches(const DataRegion &Region) {
  auto DegreeOf = [](const Formula &Size) {
    unsigned Degree = 0;
    for (const auto &[Factors, Times] : Size.terms())
      Degree = std::max<unsigned>(Degree, Factors.size());
    return Degree;
  };
  unsigned Highest = 0;
  for (const Update &Step : Region.Updates) {
    const Section &Moved = Step.Extent;
    unsigned Order =
        DegreeOf(Moved.Stride ? Moved.Stride->Count * Moved.Stride->Width
                              : Moved.length());
    if (Moved.Columns)
      Order += DegreeOf(Moved.Columns->size());
    else
      for (const Type *Row = Step.Clause->Base->Ty->Element;
           Row->Kind == Type::Array; Row = Row->Element)
        ++Order;
    for (const Stmt *Up = Step.At; (Up = Up->enclosing(Stmt::Loop));)
      ++Order;
    // A copy for each row costs as much as a longer one.
    if (Step.Kind == Update::From)
      Highest = std::max(Highest, Order + (Moved.pieces() != 1 && Step.Late));
  }
  return Highest;
}

/// Whether to fetch what the kernels write copies an order less than to fetch
/// what the host reads, as where each step of a factorization adds one row.
bool RegionPlacer::fetchesLessEarly(StmtList Range, const SwapGroup &Arrays,
                                    const DataRegion &Start, unsigned Branch) {
  unsigned Orders[2] = {};
  for (bool Early : {false, true}) {
    DataRegion Trial;
    Trial.Maps = Start.Maps;
    Trial.FetchesEarly = Early;
    UpdatePlanner Planner(Ctx, Cache, Arrays, Trial, &Cache.of(Range));
    Planner.Branch = Branch;
    if (!all_of(Range, [&](const Stmt *Child) { return Planner.add(*Child); }))
      return false;
    Orders[Early] = orderOfFetches(Trial);
    // A fetch outside all loops, or under a branch, may be rare.
    if (!Early && none_of(Trial.Updates, [](const Update &Step) {
          return Step.Kind == Update::From &&
                 Step.At->Parent->Kind != Stmt::If &&
                 (!Step.At->Parent->Parent ||
                  Step.At->Parent->Parent->Kind != Stmt::If) &&
                 Step.At->enclosing(Stmt::Loop);
        }))
      return false;
  }
  return Orders[true] < Orders[false];
}

/// The section of each of \p Arrays that holds \p Maps, as written before
/// \p First.
std::optional<Section> RegionPlacer::commonExtent(
    const AccessSummary &Summary, const SwapGroup &Arrays,
    const std::vector<const Access *> &Maps,
    ArrayRef<const Access *> HostAccesses, const Stmt &First) {
  std::vector<const Access *> Witnessed = Maps;
  for (const Access &Acc : Summary.Accesses)
    if (Acc.Witness && Arrays.has(Acc.Base) && boxOf(Acc).Exact)
      Witnessed.push_back(&Acc);
  std::optional<Section> Extent;
  for (const Symbol *Base : Arrays.Bases) {
    std::optional<Section> BaseExtent =
        sectionFor(Ctx, Summary, *Base, Maps, First);
    if (!BaseExtent)
      BaseExtent = sectionFor(Ctx, Summary, *Base, Witnessed, First);
    if (!BaseExtent || !Base->Ty->Element ||
        Base->Ty->Element->Bytes != Maps[0]->Base->Ty->Element->Bytes)
      return std::nullopt;
    Extent = Extent ? Extent : BaseExtent;
    if (BaseExtent->First != Extent->First || BaseExtent->End != Extent->End)
      return std::nullopt;
  }
  // With the host's part in it, an update need not copy more than that.
  for (const Access *Acc : HostAccesses) {
    const Box &Touched = boxOf(*Acc);
    std::optional<Section> More = Section::of(Touched, Acc->Wide);
    if (Arrays.has(Acc->Base) && Touched.Exact && More &&
        More->isVisibleAt(First))
      Extent = Extent->hull(*More).value_or(*Extent);
  }
  return Extent;
}

bool RegionPlacer::tryRegion(StmtList Range, const SwapGroup &Arrays) {
  const Stmt &First = *Range.front(), &Last = *Range.back();
  if (!canSurround(First) || !canSurround(Last))
    return false;
  // Every build has both ends of the data region, or neither.
  unsigned Branch = optionalBranchOf(First);
  if (Branch != optionalBranchAt(*Last.Text.Source, Last.Text.End))
    return false;
  const AccessSummary &Summary = Cache.of(Range);
  std::vector<const Access *> Maps, HostAccesses;
  for (const Access &Acc : Summary.Accesses) {
    if (Acc.OnDevice && overlap(Acc.Objects, Arrays.Objects) &&
        !Arrays.has(Acc.Base))
      return false;
    if (Arrays.isMappedBy(Acc))
      Maps.push_back(&Acc);
    else if (Arrays.isOnHost(Acc))
      HostAccesses.push_back(&Acc);
  }
  if (Maps.empty())
    return false;
  // Vectors that are swapped may differ in size, so each enters as a whole.
  bool AreVectors =
      Arrays.Bases.size() > 1 && all_of(Arrays.Bases, [](auto *Base) {
        return Base->Kind == Symbol::Data;
      });
  std::optional<Section> Extent;
  if (!AreVectors)
    Extent = commonExtent(Summary, Arrays, Maps, HostAccesses, First);
  DataRegion Region;
  for (const Symbol *Base : Arrays.Bases) {
    if (MaybeFormula Size =
            AreVectors ? wholeLength(Ctx, *Base, First) : std::nullopt)
      Extent = Section::whole(*Size);
    if (!Extent || !isVisible(*Base, First))
      return false;
    Region.Maps.push_back({Base, *Extent});
  }
  Region.FetchesEarly = !Owner.IsFortran && Arrays.Bases.size() == 1 &&
                        !HostAccesses.empty() &&
                        fetchesLessEarly(Range, Arrays, Region, Branch);
  UpdatePlanner Planner(Ctx, Cache, Arrays, Region, &Summary);
  Planner.Branch = Branch;
  if (!all_of(Range, [&](const Stmt *Child) { return Planner.add(*Child); }))
    return false;
  // No name may be hidden where the data region ends, or where an update
  // stands.
  auto IsHidden = [&](const Symbol *Name) {
    return !isVisible(*Name, Last) ||
           any_of(Last.Declares, [&](const Variable *Local) {
             return Name->root() && Local->Name == Name->root()->Name;
           });
  };
  if (!Extent->isVisibleAt(Last) || any_of(Arrays.Bases, IsHidden) ||
      any_of(Extent->First.symbols(), IsHidden) ||
      any_of(Extent->End.symbols(), IsHidden))
    return false;
  for (const Update &Upd : Region.Updates)
    if (!isVisible(*Upd.Clause->Base, *Upd.At) ||
        !Upd.Extent.isVisibleAt(*Upd.At))
      return false;
  std::vector<const Symbol *> Used = Arrays.Bases;
  auto Note = [&](const Section &Piece) {
    append_range(Used, Piece.First.symbols());
    append_range(Used, Piece.End.symbols());
    for (const Formula &Index : Piece.Outer)
      append_range(Used, Index.symbols());
  };
  Note(*Extent);
  for (const Update &Upd : Region.Updates)
    Note(Upd.Extent);
  if (!all_of(Used, [&](const Symbol *Sym) {
        return canFollow(Ctx, Summary, Sym, First);
      }))
    return false;
  for (const Stmt *Exit : Summary.Exits)
    Region.Exits.push_back(placeOfWait(Exit));
  for (MapClause &Clause : Region.Maps) {
    // Also if nothing reads it: another build of the source may.
    Clause.CopyOut = Planner.endsStale(Clause.Base);
    std::vector<const Access *> DeviceAccesses;
    const Access *Overwritten = nullptr;
    bool HostFirst = false;
    for (const Access &Acc : Summary.Accesses) {
      // Within a loop of that write, only a part has been written.
      HostFirst |=
          Arrays.isOnHost(Acc) &&
          (!Overwritten || any_of(Acc.Scopes, [&](const ControlScope *Around) {
            return is_contained(Overwritten->Scopes, Around);
          }));
      if (Acc.Base != Clause.Base || !Acc.OnDevice)
        continue;
      DeviceAccesses.push_back(&Acc);
      if (!Overwritten && overwrites(Ctx, Acc, *Extent, First) &&
          optionalBranchOf(*Acc.TopStmt) == Branch)
        Overwritten = &Acc;
    }
    Clause.CopyIn = Arrays.Bases.size() > 1 || HostFirst ||
                    readsOldValues(DeviceAccesses) || Region.FetchesEarly ||
                    (Clause.CopyOut && !Overwritten);
  }
  for (const Access *Acc : Maps)
    Region.Covers.emplace_back(const_cast<MapClause *>(Acc->Clause),
                               Acc->Contexts);
  Region.First = edgeOfLine(Ctx, Cache, Arrays, First, *Extent, false);
  Region.Last = edgeOfLine(Ctx, Cache, Arrays, Last, *Extent, true);
  findLeftOut(Summary, Arrays, Region);
  Region.TripCounts = Summary.trips();
  Region.SavesCopies = any_of(Maps, [&](const Access *Acc) {
    return Acc->TopStmt != Maps[0]->TopStmt ||
           (Acc != Maps[0] && Acc->Scopes == Maps[0]->Scopes &&
            Acc->Contexts != Maps[0]->Contexts) ||
           any_of(Acc->Scopes,
                  [](const ControlScope *Around) { return Around->Loop; });
  });
  Planner.Callees.commit();
  assert(Region.First->Parent == Region.Last->Parent &&
         "a data region begins and ends in one block");
  for (const Update &Upd : Region.Updates)
    if (Upd.Extent.pieces() != 1)
      Ctx.refuseData({Refusal::RowByRow, {Upd.At->Text.position()}});
  PlacedRegions.emplace_back(&Ctx.Regions.emplace_back(std::move(Region)),
                             Arrays);
  return true;
}

void RegionPlacer::placeRun(StmtList Run, const SwapGroup &Arrays) {
  auto Maps = [&](const Stmt *Child) {
    return Arrays.isMappedIn(Cache.of(*Child));
  };
  const auto *Begin = find_if(Run, Maps),
             *End = find_if(reverse(Run), Maps).base();
  if (Begin == Run.end() || (End == Begin + 1 && (*Begin)->Kind != Stmt::Loop &&
                             !needsRegion(**Begin, &Arrays)))
    return;
  // Beside the kernels of other arrays, they all share one directive.
  auto Idle = [&](const Stmt *Child) {
    return !Arrays.isOnHostIn(Cache.of(*Child));
  };
  const auto *Early = Begin, *Late = End;
  for (const auto *S = Begin; S != Run.begin() && Idle(S[-1]); --S)
    Early = needsRegion(*S[-1]) ? S - 1 : Early;
  for (const auto *S = End; S != Run.end() && Idle(*S); ++S)
    Late = needsRegion(**S) ? S + 1 : Late;
  if (pays({Early, Late}) && tryRegion({Early, Late}, Arrays))
    return;
  for (const auto *Stop = End; Stop != Begin; --Stop)
    if (Maps(Stop[-1]) && pays({Begin, Stop}) &&
        tryRegion({Begin, Stop}, Arrays))
      return placeRun({Stop, Run.end()}, Arrays);
  if ((*Begin)->Kind == Stmt::Loop && pays(*Begin))
    remark(*Arrays.Bases[0], **Begin,
           {!isVisible(*Arrays.Bases[0], **Begin) ? Refusal::ArrayHidden
            : !canFollow(Ctx, Cache.of(**Begin), Arrays.Bases[0], **Begin)
                ? Refusal::ArrayNullOwner
            : optionalBranchOf(**Begin) !=
                    optionalBranchAt(*Owner.Text.Source, (*Begin)->Text.End)
                ? Refusal::ArraySplitByIf
                : Refusal::ArrayUnknownExtent});
  placeRun({Begin + 1, Run.end()}, Arrays);
}

void RegionPlacer::placeIn(StmtList Stmts) {
  for (const Stmt *Child : Stmts)
    if (Child->Kind == Stmt::Loop && pays(Child))
      for (const Access &Acc : Cache.of(*Child).Accesses)
        if (Acc.Kind == Access::Map && !Acc.Base && !Owner.IsFortran)
          remark(*Acc.Clause->Base, *Child, {Refusal::ArrayUnnamed});
  for (const SwapGroup &Arrays : groupsIn(Stmts)) {
    const auto *Begin = Stmts.begin();
    for (const auto *Next = Begin; Next != Stmts.end(); ++Next) {
      // A jump would pass the end of the data region.
      bool Skipped = isCovered(**Next, Arrays) ||
                     leavesBy(**Next, Stmt::Break) ||
                     leavesBy(**Next, Stmt::Continue);
      std::optional<Refusal> Cause =
          Skipped ? std::nullopt : obstacleIn(**Next, Arrays);
      if (!Skipped && !Cause)
        continue;
      if (Cause && (*Next)->Kind == Stmt::Loop && pays(*Next) &&
          Arrays.isMappedIn(Cache.of(**Next)))
        remark(*Arrays.Bases[0], **Next, *Cause);
      placeRun({Begin, Next}, Arrays);
      Begin = Next + 1;
    }
    placeRun({Begin, Stmts.end()}, Arrays);
  }
}

/// Callees first, so that a caller's data region holds theirs. Returns whether
/// the function leads to a kernel.
static bool placeFrom(PortContext &Ctx, const Function &Owner,
                      std::map<const Function *, bool> &Done) {
  if (!Owner.Body || !Done.try_emplace(&Owner, false).second)
    return Done[&Owner];
  bool Leads = any_of(
      Ctx.Kernels, [&](auto &Entry) { return Entry.first->Owner == &Owner; });
  forEachExpr(*Owner.Body, [&](const Expr &E) {
    if (E.Callee)
      Leads |= placeFrom(Ctx, *E.Callee, Done);
  });
  if (Leads && !Owner.HasGoto && canHoldDirectives(Ctx, Owner))
    RegionPlacer(Ctx, Owner).visit(*Owner.Body);
  return Done[&Owner] = Leads;
}

void placeDataRegions(PortContext &Ctx) {
  if (Ctx.Program.CallsSetjmp)
    return Ctx.refuseData({Refusal::Setjmp});
  if (Ctx.Program.HasTargetRegions)
    return Ctx.refuseData({Refusal::OwnTargetRegions});
  std::map<const Function *, bool> Done;
  for (const Function &Fn : Ctx.Program.Functions)
    placeFrom(Ctx, Fn, Done);
  queueKernels(Ctx);
}

} // namespace offload::port
