//===- Updates.cpp - The copies within a data region ----------------------===//

#include "Updates.h"
#include "../../Analysis/Extents.h"
#include "DataRegions.h"

using namespace llvm;

namespace offload::port {

/// More pieces than this are copied as one.
static constexpr size_t MaxParts = 4;

const AccessSummary &SummaryCache::of(ArrayRef<const Stmt *> Stmts) {
  auto [Entry, IsNew] = Summaries.try_emplace({Stmts.front(), Stmts.back()});
  if (IsNew)
    Entry->second = summarizeAccesses(Ctx, Stmts);
  return Entry->second;
}

bool SwapGroup::isMappedIn(const AccessSummary &Summary) const {
  return any_of(Summary.Accesses,
                [&](const Access &A) { return isMappedBy(A); });
}

bool SwapGroup::isOnHostIn(const AccessSummary &Summary) const {
  return any_of(Summary.Accesses, [&](const Access &A) { return isOnHost(A); });
}

const Stmt *edgeOfLine(PortContext &Ctx, SummaryCache &Cache,
                       const SwapGroup &Arrays, const Stmt &S,
                       const Section &Moved, bool After) {
  if (!S.Parent->Braced)
    return &S;
  ArrayRef<Stmt *> Stmts = S.Parent->Children;
  const Stmt *Edge = &S;
  for (size_t I = find(Stmts, &S) - Stmts.begin();
       (I += After ? 1 : -1) < Stmts.size();) {
    const Stmt &Next = *Stmts[I];
    const TextRange &Left = (After ? Edge : &Next)->Text,
                    &Right = (After ? &Next : Edge)->Text;
    if (Next.Kind != Stmt::Simple || !Next.Declares.empty() ||
        !canSurround(Next) ||
        StringRef(Left.Source->Text)
            .slice(Left.End, Right.Begin)
            .contains('\n'))
      break;
    const AccessSummary &Summary = Cache.of(Next);
    if (Summary.Throws || !Summary.Swaps.empty() ||
        !isInvariant(Ctx, Summary, Moved.First) ||
        !isInvariant(Ctx, Summary, Moved.End) || Moved.Columns ||
        !Moved.Outer.empty() || Moved.Stride ||
        any_of(Moved.Positive,
               [&](auto &Fact) { return !isInvariant(Ctx, Summary, Fact); }) ||
        any_of(Arrays.Bases,
               [&](auto *Base) { return !isInvariant(Ctx, Summary, *Base); }) ||
        any_of(Summary.Accesses,
               [&](auto &A) { return A.OnDevice || Arrays.isOnHost(A); }))
      break;
    Edge = &Next;
  }
  return Edge;
}

void UpdatePlanner::addLaunches(const AccessSummary &Summary) {
  for (const Access &Acc : Summary.Accesses) {
    if (!Arrays.isMappedBy(Acc))
      continue;
    Now.Busy = true;
    if (Acc.Clause->CopyOut && !Region.FetchesEarly)
      Now.Stale.insert(Acc.Base);
  }
  if (!Now.Stale.empty() && any_of(Summary.Swaps, [&](const auto &Swapped) {
        return Arrays.has(Swapped[0]);
      }))
    Now.Stale.insert(Arrays.Bases.begin(), Arrays.Bases.end());
}

std::optional<Section> pieceOf(PortContext &Ctx, const Access &Acc,
                               bool &Tight) {
  if (Acc.Base->Ty->Rank) {
    bool Exact = false;
    std::optional<Section> Part = contiguousPart(Acc, Tight, Exact);
    if (Part && !Exact)
      Part = Acc.Base->Ty->knowsShape() ? std::optional(Section::all())
                                        : std::nullopt;
    return Part;
  }
  const Box &Touched = boxOf(Acc);
  std::optional<Section> Piece = Section::of(Touched, Acc.Wide);
  const Type *Row = Acc.Base->Ty->Element;
  Tight = Touched.Dense && Touched.Dims.size() == 1 && Row->Kind != Type::Array;
  if (!Piece)
    return Piece;
  if (Touched.Dims.size() == 1 && Row->Kind != Type::Array && Touched.Stride) {
    Piece->Stride = Touched.Stride;
    Tight = true;
  }
  if (Touched.Dense && Touched.Dims.size() == 2 &&
      Row->Element->Kind != Type::Array) {
    const Range &Columns = Touched.Dims[1];
    if (Columns.First != MaybeFormula(0) ||
        !isRowLength(Ctx, *Acc.Base, 1, *Columns.Last + 1, *Acc.TopStmt))
      Piece->Columns = Columns;
    Tight = true;
  }
  return Piece;
}

static bool staysIn(const Access &Acc, const MapClause &Clause) {
  std::optional<Section> Reach = Section::of(boxOf(Acc), false);
  return Clause.Extent.All || (Reach && Clause.Extent.contains(*Reach));
}

/// Whether the data region has the whole array.
bool UpdatePlanner::hasAll(const MapClause &Clause, const Stmt &At) {
  if (Clause.Extent.All)
    return true;
  return Clause.Extent.First == 0 &&
         wholeLength(Ctx, *Clause.Base, At) == Clause.Extent.End &&
         (Clause.Base->Kind == Symbol::Data ||
          isInvariant(Ctx, *RegionSummary, Clause.Extent.End));
}

/// For a statement that both launches kernels and uses their arrays itself.
bool UpdatePlanner::addCalls(const Stmt &S) {
  addLaunches(Cache.of(S));
  auto Fits = [&](const Access &Acc) {
    if (!Arrays.isOnHost(Acc) || !Acc.TopStmt->isWithin(S))
      return true;
    const MapClause &Clause = Region.Maps.front();
    return Arrays.has(Acc.Base) &&
           (Callees.isSingle(Acc) || staysIn(Acc, Clause) || hasAll(Clause, S));
  };
  return Callees.addCalls(S) &&
         (!RegionSummary || all_of(RegionSummary->Accesses, Fits));
}

/// The pieces to send after \p S, or those to fetch before it. None if that
/// has to be the whole section.
std::optional<std::vector<Section>>
UpdatePlanner::piecesFor(const Stmt &S, const Stmt &Anchor,
                         const MapClause &Clause, bool Writes) {
  const AccessSummary &Summary = Cache.of(S);
  if (!RegionSummary || !Summary.Swaps.empty())
    return std::nullopt;
  // The counters of the loops around the statement are known to the whole only.
  bool Inside = true;
  for (const Access &Acc : RegionSummary->Accesses) {
    if (!Arrays.isOnHost(Acc) || !Acc.TopStmt->isWithin(S))
      continue;
    if (!Arrays.has(Acc.Base))
      return std::nullopt;
    Inside &= staysIn(Acc, Clause);
  }
  std::vector<Section> Pieces;
  for (const Access &Acc : Summary.Accesses) {
    if (!Arrays.isOnHost(Acc))
      continue;
    if (!Arrays.has(Acc.Base))
      return std::nullopt;
    if (Acc.Base != Clause.Base || (Writes && Acc.Kind != Access::Write))
      continue;
    bool Tight = false;
    std::optional<Section> Piece = pieceOf(Ctx, Acc, Tight);
    if (!Piece || !Piece->isVisibleAt(Anchor))
      return std::nullopt;
    // An update must not straddle an end of the section. One that lies beside
    // it does nothing.
    if (!Inside &&
        !(boxOf(Acc).Exact && (Piece->length() == 1 || hasAll(Clause, Anchor))))
      return std::nullopt;
    if (!Writes && Acc.Kind == Access::Write && Tight)
      continue;
    if (any_of(Pieces,
               [&](const Section &Other) { return Other.covers(*Piece); }))
      continue;
    erase_if(Pieces,
             [&](const Section &Other) { return Piece->covers(Other); });
    Pieces.push_back(*Piece);
  }
  if (Pieces.size() > MaxParts)
    return std::nullopt;
  return Pieces;
}

void UpdatePlanner::addUpdates(Update::KindTy Kind, const Stmt &Anchor,
                               const MapClause &Clause,
                               ArrayRef<Section> Pieces) {
  for (const Section &Extent : Pieces)
    Region.Updates.push_back(
        {Kind,
         edgeOfLine(Ctx, Cache, Arrays, Anchor, Extent, Kind == Update::To),
         &Clause, Extent, std::exchange(Now.Busy, false)});
}

/// The updates for \p S stand around \p Anchor.
bool UpdatePlanner::addLeaf(const Stmt &S, const Stmt &Anchor) {
  const AccessSummary &Summary = Cache.of(S);
  bool Reads = Arrays.isOnHostIn(Summary);
  bool Writes = any_of(Summary.Accesses, [&](const Access &Acc) {
    return Arrays.isOnHost(Acc) && Acc.Kind != Access::Read;
  });
  Blocker = &Anchor;
  if (leavesBy(S, Stmt::Return))
    return false;
  bool Launches = Arrays.isMappedIn(Summary);
  bool UsesDirectly = any_of(Summary.Accesses, [&](const Access &Acc) {
    return Arrays.isOnHost(Acc) && !Acc.InCallee;
  });
  bool Changes = Writes || any_of(Summary.Accesses, [&](const Access &Acc) {
                   return Arrays.isMappedBy(Acc) && Acc.Clause->CopyOut;
                 });
  if (Region.FetchesEarly && Launches)
    return false;
  // If neither side writes, one fetch before the statement serves.
  if (Reads && Launches && (Changes || !UsesDirectly))
    return addCalls(S);
  if (Reads &&
      (!canSurround(Anchor) || (Writes && (&S != &Anchor || leaves(S)))))
    return false;
  if (!Reads || !Summary.Swaps.empty())
    addLaunches(Summary);
  if (!Reads)
    return true;
  for (const MapClause &Clause : Region.Maps) {
    auto Fetched = piecesFor(S, Anchor, Clause, false);
    auto Sent =
        Writes ? piecesFor(S, Anchor, Clause, true) : std::vector<Section>();
    auto IsWhole = [&](const Section &Piece) {
      return Piece.covers(Clause.Extent);
    };
    // All that is sent has to be current on the host.
    if (!Sent || !Fetched || any_of(*Fetched, IsWhole)) {
      if (Now.Stale.erase(Clause.Base))
        addUpdates(Update::From, Anchor, Clause, Clause.Extent);
    } else if (Now.Stale.count(Clause.Base)) {
      addUpdates(Update::From, Anchor, Clause, *Fetched);
    }
    if (Sent && any_of(*Sent, IsWhole))
      Now.Stale.erase(Clause.Base);
    // Where host and device share their memory, a queued kernel would see the
    // write. The wait before the statement holds for the copy after it.
    if (Now.Busy && (!Sent || !Sent->empty()))
      addUpdates(Update::Wait, Anchor, Clause, Clause.Extent);
    addUpdates(Update::To, Anchor, Clause,
               Sent ? *Sent : std::vector{Clause.Extent});
  }
  Now.Busy |= Launches;
  return true;
}

bool UpdatePlanner::descend(const Stmt &S) {
  const AccessSummary &Summary = Cache.of(S);
  if (S.Kind == Stmt::Block)
    return S.Braced &&
           all_of(S.Children, [&](const Stmt *Child) { return add(*Child); });
  if (S.Kind == Stmt::Return) {
    if (Arrays.isMappedIn(Summary) || !canSurround(S))
      return false;
    for (const MapClause &Clause : Region.Maps)
      Region.Updates.push_back({Update::Leave, &S, &Clause, Clause.Extent});
    StaleAtReturn.insert(Now.Stale.begin(), Now.Stale.end());
    return true;
  }
  if (S.Kind == Stmt::If) {
    if (!addLeaf(S.test(), S))
      return false;
    State Before = Now;
    if (!add(*S.Children[1]))
      return false;
    std::swap(Before, Now);
    if (!add(*S.Children[2]))
      return false;
    Now.join(Before);
    return true;
  }
  if (S.Kind != Stmt::Loop ||
      (!Arrays.isMappedIn(Summary) && !leavesBy(S, Stmt::Return)) ||
      any_of(drop_end(S.Children), [&](const Stmt *Clause) {
        return Arrays.isOnHostIn(Cache.of(*Clause));
      }))
    return false;
  // An iteration may start, and the loop may end, after any of its kernels.
  addLaunches(Summary);
  State Around = Now;
  bool Done = add(S.body());
  Now = Around;
  return Done;
}

/// For a statement that uses the array on the device alone.
bool UpdatePlanner::addEarlyFetches(const Stmt &S) {
  const AccessSummary &Summary = Cache.of(S);
  const MapClause &Clause = getSingleElement(Region.Maps);
  std::vector<Section> Pieces;
  for (const Access &Acc : Summary.Accesses) {
    if (Acc.Kind != Access::Write || !overlap(Acc.Objects, Arrays.Objects))
      continue;
    bool Tight = false;
    std::optional<Section> Piece =
        Acc.Base == Clause.Base ? pieceOf(Ctx, Acc, Tight) : std::nullopt;
    // The kernel's own section holds what it surely writes.
    auto IsMapped = [&](const Access &Map) {
      std::optional<Section> Mapped = Arrays.isMappedBy(Map) && boxOf(Map).Exact
                                          ? Section::of(boxOf(Map), false)
                                          : std::nullopt;
      return Mapped && Mapped->contains(*Piece);
    };
    if (!Piece || !Piece->isVisibleAt(S) || !canSurround(S) || leaves(S) ||
        !(boxOf(Acc).Exact || any_of(Summary.Accesses, IsMapped)))
      return false;
    if (none_of(Pieces, [&](const Section &Old) { return Old.covers(*Piece); }))
      Pieces.push_back(*Piece);
  }
  for (const Section &Piece : Pieces)
    Region.Updates.push_back(
        {Update::From, &S, &Clause, Piece, /*Waits=*/false, /*Late=*/true});
  return Pieces.size() <= MaxParts;
}

bool UpdatePlanner::addHostUse(const Stmt &S) {
  State Before = Now;
  size_t Count = Region.Updates.size();
  Blocker = nullptr;
  if (descend(S))
    return true;
  const Stmt *Inner = Blocker;
  Now = Before;
  Region.Updates.resize(Count);
  if (addLeaf(S, S))
    return true;
  Blocker = Inner ? Inner : Blocker;
  return false;
}

bool UpdatePlanner::add(const Stmt &S) {
  if (!Arrays.isOnHostIn(Cache.of(S)) && !leavesBy(S, Stmt::Return)) {
    addLaunches(Cache.of(S));
    return !Region.FetchesEarly || addEarlyFetches(S);
  }
  State Before = Now;
  unsigned Outer = std::exchange(Branch, optionalBranchOf(S));
  bool Done = addHostUse(S);
  // A build that lacks the statement lacks its waits and copies too.
  if (std::exchange(Branch, Outer) != Outer)
    Now.join(Before);
  return Done;
}

} // namespace offload::port
