//===- ProcessProfile.cpp - One .offprof file, parsed ---------------------===//

#include "ProcessProfile.h"
#include "../Dependences/DryRuns.h"
#include "Records.h"
#include "offload/Runtime/PackedProfile.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CRC.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace offload {
namespace {

/// Recursion is folded, so a path is no deeper than the program has functions.
constexpr unsigned MaxPathDepth = 2000;

Error damaged(const Twine &Cause) {
  return createStringError("the profile is damaged: " + Cause +
                           "; run the program again");
}

Error cutShort() {
  return createStringError("the profile is cut short; copy it again, or run "
                           "the program again");
}

std::optional<Record> takeRecord(StringRef &Bytes) {
  format::RecordHeader Header{};
  if (!take(Bytes, Header) || Header.Bytes > Bytes.size())
    return std::nullopt;
  Record Next{Header.Kind, Bytes.take_front(Header.Bytes)};
  Bytes = Bytes.drop_front(Header.Bytes);
  return Next;
}

/// Checks the End record, and takes it off the back of \p Rest.
Error checkSum(StringRef File, StringRef &Rest) {
  constexpr size_t EndBytes =
      sizeof(format::RecordHeader) + sizeof(format::EndRecord);
  StringRef Tail = Rest.take_back(EndBytes);
  std::optional<Record> Last = takeRecord(Tail);
  format::EndRecord End{};
  if (!Last || Last->Kind != format::RecordKind::End || !take(Last->Body, End))
    return cutShort();
  if (End.Checksum != crc32(arrayRefFromStringRef(File.drop_back(sizeof(End)))))
    return damaged("its checksum is wrong");
  Rest = Rest.drop_back(EndBytes);
  return Error::success();
}

/// The records that \p Packed stands for, unless it ends too early.
std::optional<std::string> unpackRecords(StringRef Packed) {
  if (Packed.empty())
    return std::nullopt;
  std::string Records;
  const uint8_t *Next = Packed.bytes_begin(), *End = Packed.bytes_end() - 1;
  while (Next != End) {
    uint8_t Mask = *Next++;
    if (popcount(Mask) > End - Next)
      return std::nullopt;
    char Differences[8] = {};
    for (; Mask; Mask &= Mask - 1)
      Differences[countr_zero(Mask)] = char(*Next++);
    Records.append(Differences, sizeof(Differences));
  }
  Records.resize(Records.size() - std::min<size_t>(*End, Records.size()));
  format::RecordPredictor().apply</*Unpacks=*/true>(
      reinterpret_cast<uint8_t *>(Records.data()), Records.size());
  return Records;
}

class RecordParser {
public:
  RecordParser(ProcessProfile &Result, ModuleCache &Cache)
      : Result(Result), Cache(Cache) {}

  Error add(Record Next) {
    using Kind = format::RecordKind;
    switch (Next.Kind) {
    case Kind::Module:
      return addModule(Next.Body);
    case Kind::Node:
      return addNode(Next.Body);
    case Kind::Site:
      return addSite(Next.Body);
    case Kind::Sample:
      return addSample(Next.Body);
    case Kind::DryRun:
      return addDryRun(Next.Body);
    case Kind::Diagnostic:
      return addDryRunDiagnostic(Next.Body);
    default:
      if (Next.Kind >= Kind::Group && Next.Kind <= Kind::Window)
        MemoryRecords.push_back(Next);
      else if (Next.Kind >= Kind::Launch && Next.Kind <= Kind::Device)
        OffloadRecords.push_back(Next);
      else
        return damaged("it has a record of an unknown kind");
      return Error::success();
    }
  }

  /// Puts the nodes in order, and turns their parents' ids into indices.
  Error finish(StringRef Communication) {
    std::map<uint32_t, std::pair<unsigned, unsigned>> IndexAndDepth;
    for (auto &[Id, Node] : Nodes) {
      unsigned Depth = 0;
      if (Node.Frame) {
        auto Parent = IndexAndDepth.find(Node.Parent);
        if (Parent == IndexAndDepth.end() ||
            Node.ParentSite >= Result.Nodes[Parent->second.first].numSites())
          return damaged("a call path has no caller");
        std::tie(Node.Parent, Depth) = Parent->second;
      }
      if (Depth == MaxPathDepth)
        return createStringError(
            formatv("the profile has a call path more than {0} functions deep, "
                    "which is the most that this tool reads",
                    MaxPathDepth));
      IndexAndDepth[Id] = {Result.Nodes.size(), Depth + 1};
      Ids.Nodes[Id] = Result.Nodes.size();
      Result.Nodes.push_back(std::move(Node));
    }
    if (!parseMemory(MemoryRecords, Ids, Result))
      return damaged("a record of its memory accesses does not fit its module");
    if (!parseOffloads(OffloadRecords, Ids, Result))
      return damaged("a record of its kernels or copies cannot be read");
    if (!parseCommunication(Communication, Ids, Result))
      return damaged("a record of its messages cannot be read");
    return Error::success();
  }

private:
  Error addModule(StringRef Body) {
    format::ModuleRecord Module{};
    if (!take(Body, Module))
      return damaged("a module's record is too short");
    auto Cached = Cache.find(Body);
    if (Cached == Cache.end()) {
      Expected<ModuleFacts> Facts = deserialize(Body);
      if (!Facts)
        return damaged("a module's facts cannot be read, because " +
                       toString(Facts.takeError()));
      Cached = Cache.try_emplace(Body, std::move(*Facts)).first;
    }
    Ids.Modules[Module.Id] = &Cached->second;
    Result.Modules.push_back(&Cached->second);
    return Error::success();
  }

  Error addNode(StringRef Body) {
    format::NodeRecord Stored{};
    if (!take(Body, Stored) || Nodes.count(Stored.Id))
      return damaged("a call path's record is too short, or is there twice");
    LastNode = &Nodes[Stored.Id];
    for (uint64_t Counter = 0; take(Body, Counter);)
      LastNode->Counters.push_back(Counter);
    if (!Stored.Module)
      return Error::success();
    auto Module = Ids.Modules.find(Stored.Module);
    if (Module == Ids.Modules.end() ||
        Stored.Frame >= Module->second->Frames.size())
      return damaged("a call path names no function");
    LastNode->Module = Module->second;
    LastNode->Frame = &LastNode->Module->Frames[Stored.Frame];
    LastNode->Parent = Stored.Parent;
    LastNode->ParentSite = Stored.ParentSite;
    auto Missing = [&](std::optional<unsigned> Counter) {
      return Counter && *Counter >= LastNode->Counters.size();
    };
    if (Missing(LastNode->Frame->WrapCounter) ||
        any_of(LastNode->Frame->Sites,
               [&](const SiteEntry &Site) {
                 return any_of(Site.Counters, Missing);
               }) ||
        any_of(LastNode->Frame->Terms, [&](const Term &CounterTerm) {
          return Missing(CounterTerm.Counter);
        }))
      return damaged("a call path lacks counters");
    return Error::success();
  }

  Error addSite(StringRef Body) {
    format::SiteRecord Site{};
    std::memcpy(&Site, Body.begin(), std::min(Body.size(), sizeof(Site)));
    if (!LastNode || Body.size() < Site.MinBytes ||
        Site.Index >= LastNode->numSites())
      return damaged("a site belongs to no function");
    LastNode->Sites.push_back({Site, {}, {}});
    return Error::success();
  }

  Error addSample(StringRef Body) {
    format::SampleRecord Sample{};
    if (!LastNode || LastNode->Sites.empty() || !take(Body, Sample))
      return damaged("a sample belongs to no site");
    SiteProfile &Site = LastNode->Sites.back();
    Site.Samples.push_back(Sample);
    StringRef Rest = Body;
    if (format::MessageRecord Calls{}; take(Body, Calls) && Calls.NumCalls)
      Site.Messages.emplace_back(Sample.Callee, Calls);
    else if (take(Rest, Site.Routine))
      for (format::ShapeRecord Shape{}; take(Rest, Shape);)
        if (Shape.Calls)
          Site.Shapes.push_back(Shape);
    return Error::success();
  }

  Error addDryRun(StringRef Body) {
    format::DryRunRecord Stored{};
    std::optional<DryRunResult> DryRun =
        take(Body, Stored) ? readDryRun(Stored) : std::nullopt;
    // A checkpoint may have a dry run in a module that was opened meanwhile.
    auto Module = Ids.Modules.find(Stored.Module);
    bool HasModule = Module != Ids.Modules.end();
    if (!DryRun || (HasModule && Stored.Loop >= Module->second->Loops.size()))
      return damaged("a dry run belongs to no loop");
    Result.DryRuns.emplace_back(
        HasModule ? &Module->second->Loops[Stored.Loop] : nullptr, *DryRun);
    return Error::success();
  }

  Error addDryRunDiagnostic(StringRef Body) {
    format::DiagnosticRecord Stored{};
    if (Result.DryRuns.empty() || !take(Body, Stored) ||
        !addDiagnostic(Stored, Body, Result.DryRuns.back().second))
      return damaged("a diagnostic belongs to no dry run");
    return Error::success();
  }

  ProcessProfile &Result;
  ModuleCache &Cache;
  FileIds Ids;
  std::map<uint32_t, NodeProfile> Nodes;
  NodeProfile *LastNode = nullptr;
  std::vector<Record> MemoryRecords, OffloadRecords;
};

/// \p Communication gets the end of the JobRecord.
Expected<ProcessHeader> takeHeader(StringRef &Bytes, StringRef &Communication) {
  StringRef Magic(format::Magic, sizeof(format::Magic));
  if (Bytes.empty())
    return createStringError("the file is empty; run the program again");
  if (!Magic.starts_with(Bytes.take_front(Magic.size())))
    return createStringError(
        "this is not an offload profile; give a folder or an .offprof file "
        "that a program built with the plugin wrote");
  format::FileHeader File{};
  if (!take(Bytes, File))
    return cutShort();
  if (File.Version != format::Version && File.Version != format::PackedVersion)
    return createStringError(formatv(
        "the profile has format version {0}, and this tool reads "
        "versions {1} and {2}; use the offload that came with the plugin",
        File.Version, format::Version, format::PackedVersion));
  std::optional<Record> First = takeRecord(Bytes);
  if (!First)
    return cutShort();
  ProcessHeader Header;
  if (First->Kind != format::RecordKind::Process ||
      !take(First->Body, Header.Record) ||
      Header.Record.Level > to_underlying(Accuracy::High))
    return damaged("it does not begin with its process");
  Header.RunName = First->Body.take_front(Header.Record.RunNameBytes);
  Header.Program = First->Body.substr(Header.Record.RunNameBytes);
  StringRef Rest = Bytes;
  if (std::optional<Record> Job = takeRecord(Rest);
      Job && Job->Kind == format::RecordKind::Job) {
    if (!take(Job->Body, Header.Job))
      return damaged("the record of its job is too short");
    if (take(Job->Body, Header.Delays))
      Communication = Job->Body;
    Bytes = Rest;
  }
  // Release 0.1.0 left the waits for a core in the times. The samples are
  // scaled to the wall time later.
  if (Header.Job.QueuedNanos < Header.Record.WallNanos)
    Header.Record.WallNanos -= Header.Job.QueuedNanos;
  return Header;
}

} // namespace

Expected<ProcessHeader> parseHeader(StringRef &Bytes) {
  StringRef Communication;
  return takeHeader(Bytes, Communication);
}

Expected<ProcessProfile> parseProfile(StringRef Bytes, ModuleCache &Modules) {
  StringRef Rest = Bytes, Communication;
  ProcessProfile Result;
  if (Error E = takeHeader(Rest, Communication).moveInto(Result.Header))
    return E;
  if (Error E = checkSum(Bytes, Rest))
    return E;
  std::optional<std::string> Unpacked;
  format::FileHeader File{};
  if (take(Bytes, File) && File.Version == format::PackedVersion) {
    Unpacked = unpackRecords(Rest);
    if (!Unpacked)
      return damaged("its packed records are cut short");
    Rest = *Unpacked;
  }
  RecordParser Records(Result, Modules);
  while (!Rest.empty()) {
    std::optional<Record> Next = takeRecord(Rest);
    if (!Next)
      return damaged("a record runs past its end");
    if (Error E = Records.add(*Next))
      return E;
  }
  if (Error E = Records.finish(Communication))
    return E;
  return Result;
}

} // namespace offload
