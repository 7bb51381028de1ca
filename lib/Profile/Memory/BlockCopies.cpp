//===- BlockCopies.cpp - Calls of memcpy and memset as loops --------------===//

#include "offload/Profile/BlockCopies.h"
#include "../Merge/RunBuilder.h"
#include "../Merge/RunTables.h"
#include "offload/Profile/ContextTree.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <cmath>

using namespace llvm;

namespace offload {

/// Less than a page is a record or a string, and seldom an array.
static constexpr double MinCopyBytes = 4096;
/// The profile has no type for a copy, so a thread is taken to move so much.
static constexpr unsigned ElementBytes = 8;
/// A copy into pages that were never touched takes about so long.
static constexpr double MaxSecondsPerByte = 1e-9;

/// The optimizer moves such a call out of each loop that it takes in.
static unsigned sourceLoopIn(const Run &Profile, unsigned Index,
                             const DataAccess &Access) {
  const Context &Node = Profile.Contexts[Index];
  double Bytes = Access.Bytes * Access.Executions;
  if (Node.isLoop())
    for (const AccessGroup &Group : Profile.Loops[Node.Index].Facts.Accesses) {
      double Declared = static_cast<double>(Node.Iterations) *
                        Group.ElementBytes * Group.Addresses;
      if ((Access.Writes ? Group.Writes : Group.Reads) &&
          (Access.Local || Access.Array.empty() ||
           Group.Array == Access.Array) &&
          std::abs(Declared - Bytes) <= 0.01 * Bytes)
        return Index;
    }
  for (unsigned Child : Node.Children)
    if (const Context &Inner = Profile.Contexts[Child];
        Inner.isLoop() &&
        Profile.Loops[Inner.Index].Where.Line <= Access.Where.Line &&
        !Inner.Work.bytes())
      if (unsigned Loop = sourceLoopIn(Profile, Child, Access))
        return Loop;
  return 0;
}

unsigned sourceLoopOf(const Run &Profile, const DataAccess &Access) {
  return sourceLoopIn(Profile, Access.Context, Access);
}

namespace {

/// The accesses of one call in one context.
struct BlockCopy {
  SmallVector<DataAccess *, 2> Accesses;
  double Calls = 0;
  Counts Work;
  /// Its part, by operations, of the time of that context's own code.
  double Seconds = 0;
};

class CopyLoopBuilder {
public:
  explicit CopyLoopBuilder(Run &Profile) : Profile(Profile) {}

  void run();

private:
  bool standsAlone(const DataAccess &Access) const;
  std::string pathOf(const Location &Where) const;
  unsigned loopFor(const Context &Around, const Location &Where, bool Reads);
  void addContext(unsigned Parent, const Location &Where,
                  const BlockCopy &Copy);

  Run &Profile;
  std::map<Location, unsigned> LoopsByPosition;
};

} // namespace

bool CopyLoopBuilder::standsAlone(const DataAccess &Access) const {
  return Access.Kind == AccessKind::Block && Access.Where.Line &&
         Access.Context && Access.Executions >= 1 &&
         Profile.Contexts[Access.Context].Kind != ContextKind::Foreign &&
         is_contained({0U, Access.Context}, sourceLoopOf(Profile, Access)) &&
         none_of(loopsAround(Profile, Access.Context), [&](unsigned Node) {
           const RunLoop &Loop = Profile.Loops[Profile.Contexts[Node].Index];
           // An access that has no position has got that of its loop.
           return Loop.Facts.Deps.Kind <= DependenceKind::Reduction ||
                  Loop.Where == Access.Where;
         });
}

/// Whether the call moves elements within one range, as `memmove` may.
static bool shifts(const BlockCopy &Copy) {
  return any_of(Copy.Accesses, [&](const DataAccess *Write) {
    return Write->Writes && any_of(Copy.Accesses, [&](const DataAccess *Read) {
             return !Read->Writes &&
                    Read->Targets[0].Object == Write->Targets[0].Object &&
                    std::abs(double(Read->Offset) - double(Write->Offset)) <
                        Write->Bytes;
           });
  });
}

/// The call may be in a function that has no context.
std::string CopyLoopBuilder::pathOf(const Location &Where) const {
  for (const RunFunction &Function : Profile.Functions)
    if (Function.Where.File == Where.File)
      return Function.Path;
  for (const TranslationUnit &Unit : Profile.Units)
    for (const SourceFile &File : Unit.Files)
      if (sys::path::filename(File.Path) == sys::path::filename(Where.File))
        return File.Path;
  return Where.File;
}

unsigned CopyLoopBuilder::loopFor(const Context &Around, const Location &Where,
                                  bool Reads) {
  auto [Entry, IsNew] = LoopsByPosition.emplace(Where, Profile.Loops.size());
  if (!IsNew)
    return Entry->second;
  // A library's function, such as a vector's assignment, stands for its caller.
  const Context *Owner = &Around;
  if (!Owner->isLoop() && Owner->CalledAt == Where && Owner->Parent)
    Owner = &Profile.Contexts[Owner->Parent];
  RunLoop Loop;
  Loop.IsBlockCopy = true;
  Loop.Where = Where;
  Loop.Path = pathOf(Where);
  Loop.Function =
      Owner->isLoop() ? Profile.Loops[Owner->Index].Function : Owner->Index;
  std::string Key =
      formatv("copy {0} {1} {2}", Where.File, Where.Line, Where.Column);
  Loop.Id = loopIdOf(Key);
  Loop.Facts.Countable = true;
  Dependence &Deps = Loop.Facts.Deps;
  Deps.Kind = DependenceKind::Parallel;
  Deps.Evidence = Reads ? EvidenceKind::Observed : EvidenceKind::Proved;
  Profile.Loops.push_back(std::move(Loop));
  return Entry->second;
}

void CopyLoopBuilder::addContext(unsigned Parent, const Location &Where,
                                 const BlockCopy &Copy) {
  const unsigned Index = Profile.Contexts.size();
  Context &Around = Profile.Contexts[Parent];
  Context Node;
  Node.Kind = ContextKind::Loop;
  Node.Index = loopFor(Around, Where, Copy.Work[Count::ReadBytes]);
  Node.Parent = Parent;
  Node.Entries = toCount(std::round(Copy.Calls));
  Node.Iterations = Copy.Work[Count::WrittenBytes] / ElementBytes;
  for (Count Kind : {Count::ReadBytes, Count::WrittenBytes}) {
    Node.SelfWork[Kind] = std::min(Copy.Work[Kind], Around.SelfWork[Kind]);
    Around.SelfWork[Kind] -= Node.SelfWork[Kind];
  }
  Node.Work = Node.SelfWork;
  Node.Seconds = Node.SelfSeconds = std::min(Copy.Seconds, Around.SelfSeconds);
  Node.Apportioned = true;
  if (Around.Seconds > 0)
    Node.ThreadSeconds = Around.ThreadSeconds * Node.Seconds / Around.Seconds;
  Around.SelfSeconds -= Node.SelfSeconds;
  Around.Children.push_back(Index);
  Profile.Contexts.push_back(std::move(Node));
  for (DataAccess *Access : Copy.Accesses)
    Access->Context = Index;
  if (!Profile.Ranks)
    return;
  for (RankProfile &Rank : Profile.Ranks->Representatives) {
    Rank.Time.push_back(Rank.Time[Parent]);
    Rank.Work.push_back(Rank.Work[Parent]);
  }
  if (!Profile.Ranks->Waiting.empty())
    Profile.Ranks->Waiting.push_back(0);
}

void CopyLoopBuilder::run() {
  std::map<std::pair<unsigned, Location>, BlockCopy> Copies;
  for (DataAccess &Access : Profile.Accesses) {
    if (!standsAlone(Access))
      continue;
    BlockCopy &Copy = Copies[{Access.Context, Access.Where}];
    Copy.Accesses.push_back(&Access);
    Copy.Calls += Access.Writes ? Access.Executions : 0;
    Copy.Work[Access.Writes ? Count::WrittenBytes : Count::ReadBytes] +=
        toCount(Access.Bytes * Access.Executions);
  }
  for (auto &[Place, Copy] : Copies) {
    const Context &Around = Profile.Contexts[Place.first];
    double Weight = weightOf(Copy.Work);
    Copy.Seconds =
        std::min(MaxSecondsPerByte * double(Copy.Work.bytes()),
                 Around.SelfSeconds * Weight /
                     std::max({1.0, Weight, weightOf(Around.SelfWork)}));
  }
  const size_t NumContexts = Profile.Contexts.size();
  for (const auto &[Place, Copy] : Copies)
    if (Copy.Calls > 0 && !shifts(Copy) &&
        double(Copy.Work[Count::WrittenBytes]) >= MinCopyBytes * Copy.Calls)
      addContext(Place.first, Place.second, Copy);
  if (Profile.Contexts.size() != NumContexts)
    stable_sort(Profile.Accesses, [](const DataAccess &A, const DataAccess &B) {
      return A.Context < B.Context;
    });
}

void addCopyLoops(Run &Profile) { CopyLoopBuilder(Profile).run(); }

} // namespace offload
