//===- RunBuilder.cpp - Merges processes into a run -----------------------===//

#include "RunBuilder.h"
#include "IdleLanes.h"
#include "offload/Facts/Instructions.h"
#include "offload/Facts/LibraryFunctions.h"
#include "offload/Facts/Routines.h"
#include "offload/Runtime/ABI.h"

using namespace llvm;

namespace offload {

double weightOf(const Counts &Work) {
  constexpr double PerSpecial = 30;
  return double(Work.flops() + Work[Count::Int]) +
         double(Work.bytes()) / sizeof(double) +
         PerSpecial * double(Work[Count::Special]);
}

/// Adds the nodes of one process to the run's contexts.
class ProcessMerger {
public:
  ProcessMerger(const ProcessProfile &Process, RunBuilder &Builder)
      : Process(Process), Builder(Builder), Result(Builder.Result),
        ScopeContexts(Process.Nodes.size()) {
    // The moments around a pause and before the end are not sampled.
    double SampledNanos = 0;
    for (const NodeProfile &Node : Process.Nodes)
      for (const SiteProfile &Site : Node.Sites)
        for (const format::SampleRecord &Sample : Site.Samples)
          SampledNanos += double(Sample.WallNanos);
    double WallSeconds =
        double(Process.Header.Record.WallNanos) * SecondsPerNano;
    if (SampledNanos > 0)
      SecondsPerSampledNano = WallSeconds / SampledNanos;
    else
      Result.Contexts[0].SelfSeconds += WallSeconds;
  }

  void run() {
    // Most nodes are a function and a loop, and a context is slow to move.
    Result.Contexts.reserve(1 + 2 * Process.Nodes.size());
    for (const auto &[Index, Node] : enumerate(Process.Nodes)) {
      std::vector<double> Weights = addCounts(Index);
      for (const SiteProfile &Site : Node.Sites)
        addSite(Index, Site, Weights);
    }
    auto ContextOf = [&](unsigned Node, unsigned Scope) {
      return contextOf(Node, Scope);
    };
    Builder.Memory.add(Process, ContextOf, Builder.Exports);
    Builder.Messages.add(
        Process, Builder.Memory,
        [&](const format::MpiSite &At) { return placeOf(At); });
    Builder.Offloads.add(Process, ContextOf);
    Builder.LongestBusySeconds =
        std::max(Builder.LongestBusySeconds, BusySeconds);
  }

private:
  /// Whether \p Call is a call of a routine that is none to this run: the
  /// program has built its own with the plugin, whose loops are modeled.
  bool isPlainCall(const NodeProfile &Node, const Scope &Call) const {
    if (Call.Kind != ScopeKind::Loop)
      return false;
    StringRef Symbol = Node.Module->Loops[Call.Index].Callee;
    if (Symbol.empty())
      return false;
    const Routine *Called = findRoutine(Symbol);
    return !Called || !Called->computes() ||
           Builder.Exports.contains(calleeKey(Symbol));
  }

  /// The context of a scope. It is made on demand, so that scopes that never
  /// ran have none.
  unsigned contextOf(unsigned NodeIndex, unsigned ScopeIndex) {
    const NodeProfile &Node = Process.Nodes[NodeIndex];
    if (!Node.Frame)
      return 0;
    std::vector<std::optional<unsigned>> &Cache = ScopeContexts[NodeIndex];
    Cache.resize(Node.Frame->Scopes.size());
    if (Cache[ScopeIndex])
      return *Cache[ScopeIndex];
    const Scope &Current = Node.Frame->Scopes[ScopeIndex];
    ParallelCalls &Calls = Builder.Calls;
    unsigned Index = 0;
    if (Current.Kind == ScopeKind::Frame)
      Index = contextOf(Node.Parent, scopeOfSite(Node.Parent, Node.ParentSite));
    else if (unsigned Parent = contextOf(NodeIndex, Current.Parent);
             Current.Kind == ScopeKind::Loop)
      Index = isPlainCall(Node, Current)
                  ? Parent
                  : Calls.loopContext(Parent, *Node.Module, Current.Index);
    else
      Index = Calls.functionContext(
          Parent, Node.Module->Functions[Current.Index],
          Current.Parent ? Current.CalledAt : callOf(Node),
          Node.Frame->Outlined);
    Cache[ScopeIndex] = Index;
    return Index;
  }

  unsigned scopeOfSite(unsigned NodeIndex, unsigned Site) const {
    const FrameEntry *Frame = Process.Nodes[NodeIndex].Frame;
    return Frame ? Frame->Sites[Site].Scope : 0;
  }

  /// Where the nearest function with a context made the call that led to \p
  /// Node.
  Location callOf(const NodeProfile &Node) const {
    const NodeProfile &Caller = Process.Nodes[Node.Parent];
    if (!Caller.Frame)
      return {};
    const SiteEntry &Site = Caller.Frame->Sites[Node.ParentSite];
    return Site.Scope ? Site.CalledAt : callOf(Caller);
  }

  RunBuilder::ContextTotals &totalsOf(unsigned Index) {
    Builder.Totals.resize(Result.Contexts.size());
    return Builder.Totals[Index];
  }

  /// The context for time or calls under \p Parent that went to the function
  /// with this key: \p Parent itself, unless that was built without the plugin.
  unsigned calleeContext(unsigned Parent, uint64_t Key) {
    StringRef Symbol = Builder.Imports.lookup(Key);
    if (Symbol.empty() || Builder.Exports.contains(Key) ||
        Result.routineOf(Result.Contexts[Parent]))
      return Parent;
    return Builder.Tables.context(Parent, ContextKind::Foreign,
                                  Builder.Tables.foreign(Symbol));
  }

  MpiPlace placeOf(const format::MpiSite &At) {
    const FrameEntry *Frame = Process.Nodes[At.Node].Frame;
    unsigned Caller = contextOf(At.Node, scopeOfSite(At.Node, At.Site));
    return {Caller, calleeContext(Caller, At.Callee),
            Frame ? Frame->Sites[At.Site].CalledAt : Location()};
  }

  /// For a term in the scope of a call. Only the routine's own operations are
  /// its work, and those that the optimizer put beside it are the caller's.
  void addCall(Context &Target, const Term &Counted, uint64_t Times) {
    if (!Result.routineOf(Target))
      return Target.SelfWork.add(Counted.Work, Times);
    Target.Entries += Counted.Entries * Times;
    Target.Iterations += Counted.Iterations * Times;
    Result.Contexts[Target.Parent].SelfWork.add(Counted.Work, Times);
  }

  /// Returns the operations of each scope, by which time is shared out.
  std::vector<double> addCounts(unsigned NodeIndex) {
    const NodeProfile &Node = Process.Nodes[NodeIndex];
    if (!Node.Frame)
      return {};
    if (Node.Frame->WrapCounter && Node.Counters[*Node.Frame->WrapCounter])
      Builder.MayHaveWrapped = true;
    std::vector<double> Weights(Node.Frame->Scopes.size());
    for (const Term &CounterTerm : Node.Frame->Terms) {
      uint64_t Times = Node.Counters[CounterTerm.Counter];
      if (!Times)
        continue;
      unsigned Index = contextOf(NodeIndex, CounterTerm.Scope);
      if (!CounterTerm.Callee.empty())
        calleeContext(Index, calleeKey(CounterTerm.Callee));
      Context &Target = Result.Contexts[Index];
      const Scope &TermScope = Node.Frame->Scopes[CounterTerm.Scope];
      if (isPlainCall(Node, TermScope) || Result.routineOf(Target)) {
        addCall(Target, CounterTerm, Times);
        continue;
      }
      if (TermScope.Kind != ScopeKind::Function ||
          Builder.Calls.countsEntries(
              Index, Node.Module->Functions[TermScope.Index].Role))
        Target.Entries += CounterTerm.Entries * Times;
      Target.Iterations += CounterTerm.Iterations * Times;
      Counts Work;
      Work.add(CounterTerm.Work, Times);
      if (!Node.Module->CountsInstructions)
        inferInstructions(Work);
      Target.SelfWork += Work;
      Target.LiveWords = std::max(Target.LiveWords, TermScope.LiveWords);
      Weights[CounterTerm.Scope] += double(Times) * weightOf(CounterTerm.Work);
      if (TermScope.Kind != ScopeKind::Loop)
        continue;
      Builder.Tables.noteCopy(Target.Index, TermScope.VectorWidth,
                              CounterTerm.Iterations * Times);
      if (TermScope.Timed)
        totalsOf(Index).TimedEntries += CounterTerm.Entries * Times;
    }
    for (auto [Loop, Idle] :
         enumerate(idleInstructions(*Node.Frame, Node.Counters)))
      if (Idle >= 1) {
        unsigned Index = contextOf(NodeIndex, Loop);
        Result.Contexts[Index].SelfWork[Count::IdleInstructions] +=
            toCount(Idle);
      }
    return Weights;
  }

  void addTime(unsigned Index, const format::SampleRecord &Sample,
               double Share = 1) {
    double Seconds = Share * SecondsPerSampledNano;
    Result.Contexts[Index].SelfSeconds += Seconds * double(Sample.WallNanos);
    Result.Contexts[Index].ThreadSeconds +=
        Seconds * double(Sample.ThreadNanos);
    if (Sample.Callee & rt::WaitingCallee)
      totalsOf(Index).WaitingSeconds += Seconds * double(Sample.WallNanos);
    else if (Index != 0)
      BusySeconds += Seconds * double(Sample.WallNanos);
    else if (!Process.Header.isFork())
      Builder.ParentsRootSeconds += Seconds * double(Sample.WallNanos);
  }

  /// A loop's site also stands for the scopes in it that have no site: unrolled
  /// loops and inlined functions.
  void apportion(unsigned NodeIndex, unsigned Sampled, ArrayRef<double> Weights,
                 const format::SampleRecord &Sample) {
    ArrayRef<Scope> Scopes = Process.Nodes[NodeIndex].Frame->Scopes;
    SmallVector<unsigned> Sharers = {Sampled};
    double Total = Weights[Sampled];
    for (unsigned Index = Sampled + 1; Index != Scopes.size(); ++Index)
      if (!Scopes[Index].Timed &&
          binary_search(Sharers, Scopes[Index].Parent)) {
        Sharers.push_back(Index);
        Total += Weights[Index];
      }
    if (Total == 0)
      return addTime(contextOf(NodeIndex, Sampled), Sample);
    for (unsigned Index : Sharers)
      if (Weights[Index] > 0)
        addTime(contextOf(NodeIndex, Index), Sample, Weights[Index] / Total);
  }

  /// \p Work is that of the functions below \p Call that have no context.
  void noteObstacles(std::vector<ObstacleCall> &Obstacles,
                     const SiteEntry &Call, const Counts &Work) const {
    StringRef Symbol = Builder.Imports.lookup(Call.Callee);
    for (Count Kind : {Count::InputOutput, Count::Allocation, Count::HostCall,
                       Count::Throw, Count::IndirectCall})
      if (Work[Kind] && !Symbol.empty() &&
          none_of(Obstacles, [&](const ObstacleCall &Noted) {
            return Noted.Kind == Kind;
          }))
        Obstacles.push_back({Kind, sourceName(Symbol), Call.CalledAt});
  }

  void addSite(unsigned NodeIndex, const SiteProfile &Site,
               ArrayRef<double> Weights) {
    Counts Work;
    copy(Site.Record.Work, Work.Values);
    inferInstructions(Work);
    // A recursion that happened only during a pause makes no context.
    if (Work.empty() && Site.Samples.empty() &&
        ScopeContexts[NodeIndex].empty())
      return;
    const FrameEntry *Frame = Process.Nodes[NodeIndex].Frame;
    unsigned ScopeIndex = scopeOfSite(NodeIndex, Site.Record.Index);
    unsigned Index = contextOf(NodeIndex, ScopeIndex);
    Result.Contexts[Index].SelfWork += Work;
    Result.Contexts[Index].Recurses |= Site.Record.Recurses != 0;
    SiteEntry Entry = Frame ? Frame->Sites[Site.Record.Index] : SiteEntry();
    noteObstacles(Result.Contexts[Index].ObstacleCalls, Entry, Work);
    Builder.Shapes.add(Index, Site);
    for (const auto &[Callee, Calls] : Site.Messages)
      Builder.Ranks.noteCalls(
          calleeContext(Index, Callee ? Callee : Entry.Callee),
          Site.Record.Index, Calls);
    for (const format::SampleRecord &Sample : Site.Samples) {
      uint32_t Callee = Sample.Callee ? Sample.Callee : Entry.Callee;
      if (Callee == rt::RuntimeCallee)
        Result.OverheadSeconds +=
            SecondsPerSampledNano * double(Sample.WallNanos);
      else if (Callee || !Frame || Entry.CalledAt.Line)
        addTime(calleeContext(Index, Callee & ~rt::WaitingCallee), Sample);
      else
        apportion(NodeIndex, ScopeIndex, Weights, Sample);
    }
  }

  const ProcessProfile &Process;
  RunBuilder &Builder;
  Run &Result;
  /// By node and scope.
  std::vector<std::vector<std::optional<unsigned>>> ScopeContexts;
  double SecondsPerSampledNano = 0, BusySeconds = 0;
};

void RunBuilder::noteModules(const ProcessProfile &Process) {
  // One process may hold several builds of a file, made with different macros.
  StringMap<SmallVector<const ModuleFacts *, 1>> BySource;
  for (const ModuleFacts *Module : Process.Modules) {
    BySource[Module->Source].push_back(Module);
    if (!NotedModules.insert(Module).second)
      continue;
    if (Module->Unit)
      Result.Units.push_back(*Module->Unit);
    Exports.insert_range(Module->Exports);
    for (const auto &[Function, Obstacles] : Module->Obstacles)
      Result.FunctionObstacles.try_emplace(Function, Obstacles);
    for (StringRef Symbol : Module->Imports)
      Imports[calleeKey(Symbol)] = Symbol;
  }
  for (const auto &[Source, Modules] : BySource) {
    const auto &Earlier = Builds.try_emplace(Source, Modules).first->second;
    if (none_of(Modules, [&](const ModuleFacts *Module) {
          return is_contained(Earlier, Module);
        }))
      RebuiltSource = Source;
  }
}

void RunBuilder::add(const ProcessProfile &Process) {
  const format::ProcessRecord &Record = Process.Header.Record;
  auto Level = static_cast<Accuracy>(Record.Level);
  if (NumProcesses && !Process.Header.isFork())
    finishRank();
  if (NumProcesses++ == 0) {
    Result.Program = Process.Header.Program;
    Result.Name = Process.Header.RunName;
    Result.Level = Level;
  }
  Result.Level = std::min(Result.Level, Level);
  Result.Threads = std::max(Result.Threads, Record.MaxThreads);
  Flags |= Record.Flags;
  NumTicks += Record.NumTicks;
  noteModules(Process);
  Processes.add(Process.Header);

  double OverheadBefore = Result.OverheadSeconds;
  ProcessMerger(Process, *this).run();
  for (const auto &[Entry, DryRun] : Process.DryRuns)
    if (std::optional<unsigned> Loop = Calls.findLoop(Entry))
      Result.Loops[*Loop].DryRuns.add(DryRun);
  double Seconds = double(Record.WallNanos) * SecondsPerNano -
                   (Result.OverheadSeconds - OverheadBefore);
  LongestSeconds = std::max(LongestSeconds, Seconds);
  SummedSeconds += Seconds;
  if (Process.Header.isFork())
    LastParent.HasForks = true;
  else
    LastParent = {Process.Header.Delays, Seconds, false};
}

void RunBuilder::finishRank() {
  Ranks.noteRank(Result, LastParent.Delays,
                 LastParent.HasForks ? std::optional(LastParent.Seconds)
                                     : std::nullopt);
}

bool RunBuilder::hasRanks() const {
  StringRef Name = Result.Name;
  return Processes.numStarted() > 1 &&
         (Processes.hasDistinctRanks() || Name.starts_with("mpi-") ||
          Name.starts_with("slurm-") ||
          any_of(make_second_range(Imports), isMessagePassing));
}

void RunBuilder::sumUp() {
  std::vector<bool> Reached(Result.Loops.size());
  for (const Context &Node : Result.Contexts)
    if (Node.Kind == ContextKind::Loop && Node.Entries)
      Reached[Node.Index] = true;
  for (size_t Index = Result.Contexts.size(); Index-- != 0;) {
    Context &Node = Result.Contexts[Index];
    Node.Work += Node.SelfWork;
    Node.Seconds += Node.SelfSeconds;
    if (Node.Kind == ContextKind::Loop) {
      Node.Apportioned = !Result.routineOf(Node) &&
                         Totals[Index].TimedEntries * 2 < Node.Entries;
      // It was reached before a pause ended, or by a process that left no
      // profile.
      if (!Reached[Node.Index] && Node.Iterations) {
        Node.Entries = 1;
        Reached[Node.Index] = true;
      }
    }
    if (Index == 0)
      break;
    assert(Node.Parent < Index && "a parent precedes its children");
    Context &Parent = Result.Contexts[Node.Parent];
    Parent.Work += Node.Work;
    Parent.LiveWords = std::max(Parent.LiveWords, Node.LiveWords);
    Parent.Seconds += Node.Seconds;
    Parent.ThreadSeconds += Node.ThreadSeconds;
  }
}

void RunBuilder::addWarnings() {
  auto Warn = [&](bool Applies, const Twine &Text) {
    if (Applies)
      Result.Warnings.push_back(Text.str());
  };
  Warn(Flags & format::Unsampled,
       "the system refused the sampler's thread, so the counts are right but "
       "the times are only shared out by operations");
  Warn(Flags & format::PathsFolded,
       "the call paths outgrew 256 MiB, so some work is missing from the loops "
       "and functions that called it");
  Warn(Flags & format::OutOfMemory,
       "the runtime ran out of memory, so some work was not counted");
  Warn(Flags & format::AccessesMissing,
       "the records of memory accesses outgrew 40 MiB, so some traffic and "
       "transfers are missing");
  Warn(MayHaveWrapped,
       "a loop ran more than 2^32 iterations at once, so the operations under "
       "its branches may be counted short");
  Warn(!RebuiltSource.empty(),
       "the processes of this run come from different builds of " +
           RebuiltSource + ", whose loops may not match");
  Processes.addWarnings(Result.Warnings);
}

Run RunBuilder::finish() {
  assert(NumProcesses && "a run needs a process");
  finishRank();
  Totals.resize(Result.Contexts.size());
  Tables.finish();
  Result.Processes = hasRanks() ? Processes.numStarted() : NumProcesses;
  if (!hasRanks())
    fitIntoWallTime();
  Calls.finishContexts();
  apportionUnsampledRun();
  takeOutOverhead();
  Result.SamplePeriodSeconds =
      SummedSeconds / double(std::max<uint64_t>(NumTicks, 1));
  apportionUnsampledContexts();
  sumUp();
  if (hasRanks())
    Ranks.finish(Result, Processes);
  Result.MissingRanks = Processes.numMissing();
  Messages.finish(Memory);
  Memory.finish();
  Calls.finishAccesses();
  Offloads.finish();
  addWarnings();
  Result.Partial = Flags & format::Partial;
  return std::move(Result);
}

} // namespace offload
