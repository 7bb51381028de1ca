//===- RunTables.cpp - The run's functions, loops and contexts ------------===//

#include "RunTables.h"
#include "offload/Facts/Levels.h"
#include "offload/Facts/Routines.h"
#include "offload/Support/Ranges.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace offload {

std::string loopIdOf(StringRef Key) {
  return utohexstr(xxh3_64bits(Key) >> 24, /*LowerCase=*/true, /*Width=*/10);
}

RunTables::RunTables(Run &Result) : Result(Result) {
  Result.Contexts.emplace_back();
}

unsigned RunTables::function(const FunctionEntry &Function) {
  if (auto Cached = ByEntry.find(&Function); Cached != ByEntry.end())
    return Cached->second;
  // The name only tells apart the functions of one macro. Its scope, and the
  // type of a conversion, differ between the instances of a template.
  StringRef Name = Function.Name;
  Name = Name.contains("operator") ? "" : Name.substr(Name.rfind(':') + 1);
  auto [Slot, IsNew] = Functions.try_emplace(
      {Function.Path, Function.Where.Line, Name}, Result.Functions.size());
  if (IsNew)
    Result.Functions.push_back({Function.Name, Function.Where,
                                /*Optimized=*/true, /*Sanitized=*/false,
                                Function.Path});
  RunFunction &Merged = Result.Functions[Slot->second];
  Merged.Optimized &= Function.Optimized;
  Merged.Sanitized |= Function.Sanitized;
  return ByEntry[&Function] = Slot->second;
}

unsigned RunTables::loop(const ModuleFacts &Module, unsigned Index) {
  const LoopEntry &Loop = Module.Loops[Index];
  if (auto Cached = ByEntry.find(&Loop); Cached != ByEntry.end())
    return Cached->second;
  std::optional<unsigned> Parent;
  if (Loop.Parent)
    Parent = loop(Module, *Loop.Parent);
  unsigned Function = function(Module.Functions[Loop.Function]);
  return ByEntry[&Loop] = addLoop(Loop, Function, Parent);
}

unsigned RunTables::loopAtCall(unsigned Function, const Location &Call,
                               std::optional<unsigned> Parent,
                               const LoopFacts &Facts) {
  LoopEntry Loop;
  Loop.Where = Call;
  // No loop that a macro expands to at that position has this ordinal.
  Loop.Ordinal = 1U << 16;
  Loop.Facts = Facts;
  return addLoop(Loop, Function, Parent);
}

/// The instances of a template share one directive, which needs the reductions
/// and the private variables of each, and has to settle all their doubts.
static void addInstance(Dependence &Merged, const Dependence &Other) {
  if (Merged.Kind == DependenceKind::Carried &&
      Merged.Evidence == EvidenceKind::Proved)
    return;
  for (const Doubt &Open : Other.Doubts)
    if (Merged.Evidence != EvidenceKind::Proved && !hasDoubt(Merged, Open.Kind))
      Merged.Doubts.push_back(Open);
  for (const Reduction &New : Other.Reductions)
    if (none_of(Merged.Reductions, [&](const Reduction &Old) {
          return Old.Variable == New.Variable && Old.Op == New.Op;
        }))
      Merged.Reductions.push_back(New);
  for (const std::string &Name : Other.Private)
    addOnce(Merged.Private, Name);
}

unsigned RunTables::addLoop(const LoopEntry &Loop, unsigned Function,
                            std::optional<unsigned> Parent) {
  auto [Slot, IsNew] = Loops.try_emplace(
      {Function, Loop.Where.Line, Loop.Where.Column, Loop.Ordinal},
      Result.Loops.size());
  if (IsNew) {
    RunLoop &Added = Result.Loops.emplace_back();
    Added.Where = Loop.Where;
    Added.Path = pathOf(Function);
    Added.Function = Function;
    Added.Parent = Parent;
    Added.InSystemHeader = Loop.InSystemHeader;
    Added.Called = findRoutine(Loop.Callee);
    IterationsByWidth.emplace_back();
  }
  LoopFacts &Merged = Result.Loops[Slot->second].Facts;
  Dependence Other = Loop.Facts.Deps;
  if (IsNew || isWorse(Other, Merged.Deps))
    Other = std::exchange(Merged, Loop.Facts).Deps;
  addInstance(Merged.Deps, Other);
  return Slot->second;
}

std::optional<unsigned> RunTables::findLoop(const LoopEntry *Loop) const {
  auto Cached = ByEntry.find(Loop);
  return Cached == ByEntry.end() ? std::nullopt : std::optional(Cached->second);
}

unsigned RunTables::foreign(StringRef Symbol) {
  auto [Slot, IsNew] = ForeignFunctions.try_emplace(
      sourceName(Symbol), Result.ForeignFunctions.size());
  if (IsNew)
    Result.ForeignFunctions.push_back(Slot->first().str());
  return Slot->second;
}

unsigned RunTables::context(unsigned Parent, ContextKind Kind, unsigned Index,
                            const Location &CalledAt) {
  assert(Parent < Result.Contexts.size() && "no such context");
  auto [Slot, IsNew] = Contexts.try_emplace(
      {Parent, to_underlying(Kind), Index, CalledAt.Line, CalledAt.Column},
      Result.Contexts.size());
  if (IsNew) {
    Result.Contexts[Parent].Children.push_back(Slot->second);
    Context &Added = Result.Contexts.emplace_back();
    Added.Kind = Kind;
    Added.Index = Index;
    Added.Parent = Parent;
    Added.CalledAt = CalledAt;
  }
  return Slot->second;
}

void RunTables::noteCopy(unsigned Loop, std::optional<unsigned> Width,
                         uint64_t Iterations) {
  IterationsByWidth[Loop][Width] += Iterations;
}

/// An id leaves out the file's folder, so that it survives a build elsewhere.
/// Loops whose ids would collide are rehashed in the order of their paths.
void RunTables::assignIds() {
  auto Sorted =
      to_vector_of<std::pair<std::array<unsigned, 4>, unsigned>>(Loops);
  sort(Sorted, [&](const auto &A, const auto &B) {
    return std::pair(pathOf(A.first[0]), A.first) <
           std::pair(pathOf(B.first[0]), B.first);
  });
  StringSet<> UsedIds;
  for (const auto &[Key, Index] : Sorted) {
    std::string Text =
        formatv("{0} {1} {2} {3} {4}", sys::path::filename(pathOf(Key[0])),
                Result.Functions[Key[0]].Name, Key[1], Key[2], Key[3]);
    std::string &Id = Result.Loops[Index].Id;
    do {
      Id = loopIdOf(Text);
      Text += '+';
    } while (!UsedIds.insert(Id).second);
  }
}

/// A recursive make compiles `x/u.c` and `y/u.c` both as `u.c`.
void RunTables::disambiguateFiles() {
  StringMap<StringSet<>> PathsByName;
  for (const RunFunction &Function : Result.Functions)
    PathsByName[Function.Where.File].insert(Function.Path);
  auto UseFullPath = [&](Location &Where, unsigned Function) {
    if (Where.File == Result.Functions[Function].Where.File &&
        !Where.File.empty() && PathsByName[Where.File].size() > 1)
      Where.File = pathOf(Function);
  };
  for (RunLoop &Loop : Result.Loops)
    UseFullPath(Loop.Where, Loop.Function);
  for (auto [Index, Function] : enumerate(Result.Functions))
    UseFullPath(Function.Where, Index);
}

void RunTables::finish() {
  disambiguateFiles();
  assignIds();
  for (auto [Loop, Copies] : zip_equal(Result.Loops, IterationsByWidth))
    if (!Copies.empty())
      Loop.VectorWidth = max_element(Copies, less_second())->first;
  // A parent precedes its children, so a statement gets the width of its
  // innermost level.
  for (auto [Index, Level] : enumerate(Result.Loops))
    Result.Loops[statementOf(Result.Loops, Index)].VectorWidth =
        Level.VectorWidth;
}

} // namespace offload
