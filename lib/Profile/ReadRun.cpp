//===- ReadRun.cpp - From paths to a run ----------------------------------===//

#include "offload/Profile/ReadRun.h"
#include "Dependences/DryRuns.h"
#include "Merge/RunBuilder.h"
#include "offload/Profile/BlockCopies.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include <set>

using namespace llvm;

namespace offload {
namespace {

struct ProfileFile {
  std::string Path;
  /// The user named this file, and not just its folder.
  bool IsExplicit = false;
  sys::TimePoint<> Modified;
  ProcessHeader Header;
  /// Why its header cannot be read; empty if it can.
  std::string Problem;
};

Error failure(const Twine &Path, const Twine &Cause) {
  return createStringError(Path + ": " + Cause);
}

/// Calls \p Parse on the contents of a file.
template <typename Parser>
auto parseFile(StringRef Path, Parser Parse)
    -> std::invoke_result_t<Parser, StringRef &> {
  // A profile is read twice, and a stream may have no end.
  if (sys::fs::exists(Path) && !sys::fs::is_regular_file(Path))
    return failure(Path, "this is not a plain file; save the profile in one");
  ErrorOr<std::unique_ptr<MemoryBuffer>> File = MemoryBuffer::getFile(
      Path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!File)
    return failure(Path, "cannot be read: " + File.getError().message());
  StringRef Bytes = (*File)->getBuffer();
  auto Result = Parse(Bytes);
  if (!Result)
    return failure(Path, toString(Result.takeError()));
  return Result;
}

Expected<std::vector<ProfileFile>>
findProfileFiles(ArrayRef<std::string> Paths) {
  std::vector<ProfileFile> Candidates;
  std::set<sys::fs::UniqueID> FileIds;
  for (const std::string &Path : Paths) {
    if (!sys::fs::exists(Path))
      return failure(Path, "no such file or folder; run a program that was "
                           "built with -fpass-plugin=liboffload.so, or give "
                           "the folder of its profiles");
    bool IsExplicit = !sys::fs::is_directory(Path);
    std::vector<std::string> Files = {Path};
    if (!IsExplicit)
      if (Error E = listProfiles(Path).moveInto(Files))
        return E;
    // With thousands of ranks this list is most of the memory.
    if (!IsExplicit)
      Candidates.reserve(Candidates.size() + Files.size());
    for (std::string &File : Files) {
      sys::fs::file_status Status;
      if (!sys::fs::status(File, Status) &&
          !FileIds.insert(Status.getUniqueID()).second)
        continue;
      ProfileFile Candidate{
          "", IsExplicit, Status.getLastModificationTime(), {}, ""};
      if (Error E = parseFile(File, parseHeader).moveInto(Candidate.Header))
        Candidate.Problem = toString(std::move(E));
      Candidate.Path = std::move(File);
      Candidates.push_back(std::move(Candidate));
    }
  }
  std::vector<ProcessHeader *> Headers;
  Headers.reserve(Candidates.size());
  for (ProfileFile &File : Candidates)
    Headers.push_back(&File.Header);
  separateRunsOfJobs(Headers);
  // The forks of a rank follow it.
  stable_sort(Candidates, [](const ProfileFile &A, const ProfileFile &B) {
    return std::pair(A.Header.Job.Rank, A.Header.isFork()) <
           std::pair(B.Header.Job.Rank, B.Header.isFork());
  });
  return Candidates;
}

/// The name of the run whose last process started last.
std::string newestRun(ArrayRef<ProfileFile> Files) {
  return max_element(Files,
                     [](const ProfileFile &A, const ProfileFile &B) {
                       return A.Header.Record.StartNanos <
                              B.Header.Record.StartNanos;
                     })
      ->Header.RunName;
}

/// A run, and the modules that it was built of.
struct BuiltRun {
  Run Profile;
  SmallPtrSet<const ModuleFacts *, 8> Modules;
};

/// \p RunName is empty for the newest run.
Expected<BuiltRun> readOneRun(MutableArrayRef<ProfileFile> Files,
                              StringRef Path, StringRef RunName,
                              ModuleCache &Modules) {
  std::string Name = RunName.empty() ? newestRun(Files) : RunName.str();
  BuiltRun Result;
  RunBuilder Builder;
  std::vector<std::string> ReadPaths, Problems;
  std::set<std::pair<uint64_t, uint64_t>> Processes;
  sys::TimePoint<> LastWritten;
  for (ProfileFile &File : Files) {
    if (!File.Problem.empty() || File.Header.RunName != Name)
      continue;
    Expected<ProcessProfile> Process =
        parseFile(File.Path, [&](StringRef Bytes) {
          return parseProfile(Bytes, Modules);
        });
    if (!Process) {
      File.Problem = toString(Process.takeError());
      continue;
    }
    // A copy of a file is no second process.
    const format::ProcessRecord &Record = File.Header.Record;
    if (!Processes.emplace(Record.StartNanos, Record.WallNanos).second)
      continue;
    Process->Header.RunName = Name;
    Builder.add(*Process);
    Result.Modules.insert_range(Process->Modules);
    ReadPaths.push_back(File.Path);
    LastWritten = std::max(LastWritten, File.Modified);
  }

  // A damaged profile is left out with a warning. But a file that may be of a
  // newer run must not be passed over for an older one.
  for (const ProfileFile &File : Files) {
    if (File.Problem.empty())
      continue;
    if (ReadPaths.empty() || (File.IsExplicit && Files.size() == 1) ||
        (File.Header.RunName.empty() && RunName.empty() &&
         File.Modified > LastWritten + std::chrono::seconds(1)))
      return createStringError(File.Problem);
    Problems.push_back("left out: " + File.Problem);
  }
  if (ReadPaths.empty())
    return failure(Path, "has no profile of the run '" + Name +
                             "'; was the program built with "
                             "-fpass-plugin=liboffload.so?");

  Result.Profile = Builder.finish();
  computeCoverage(Result.Profile);
  Result.Profile.Files = std::move(ReadPaths);
  append_range(Result.Profile.Warnings, Problems);
  return Result;
}

/// Whether no source file differs. Either run may have opened libraries that
/// the other did not.
bool isSameBuild(const BuiltRun &A, const BuiltRun &B) {
  StringSet<> Sources;
  for (const ModuleFacts *Module : A.Modules)
    if (!B.Modules.contains(Module))
      Sources.insert(Module->Source);
  return any_of(B.Modules, [&](auto *M) { return A.Modules.contains(M); }) &&
         none_of(B.Modules, [&](const ModuleFacts *Module) {
           return !A.Modules.contains(Module) &&
                  Sources.contains(Module->Source);
         });
}

/// Adds the dry runs of older runs, since a dependence counts whichever input
/// showed it.
void borrowOlderRuns(BuiltRun &Main, std::vector<ProfileFile> Files,
                     ModuleCache &Modules) {
  constexpr unsigned MaxRuns = 16;
  std::string LastBorrowed = Main.Profile.VerdictsFrom;
  for (unsigned Count = 1; Count != MaxRuns; ++Count) {
    erase_if(Files, [&](const ProfileFile &File) {
      return !File.Problem.empty() || File.Header.RunName == LastBorrowed ||
             File.Header.Program != Main.Profile.Program ||
             File.Header.Record.Level != to_underlying(Accuracy::High);
    });
    if (Files.empty())
      return;
    LastBorrowed = newestRun(Files);
    Expected<BuiltRun> Older = readOneRun(Files, "", "", Modules);
    if (errorToBool(Older.takeError()) || !isSameBuild(Main, *Older))
      continue;
    borrowDryRuns(Main.Profile, Older->Profile);
    Main.Profile.Warnings.push_back(formatv(
        "the older run '{0}' at the high level counts for the verdicts too",
        LastBorrowed));
  }
}

double iterationsOf(const Run &Profile) {
  double Sum = 0;
  for (const Context &Node : Profile.Contexts)
    Sum += Node.Iterations;
  return Sum;
}

/// A run at the high level on a small input settles the loops of a larger run
/// at a lower level. \p MustKeepMain says that \p Main must give the times.
void borrowHighLevelRun(BuiltRun &Main, bool MustKeepMain,
                        const std::vector<ProfileFile> &Files,
                        ModuleCache &Modules) {
  bool MainIsHigh = Main.Profile.Level == Accuracy::High;
  std::vector<ProfileFile> Others;
  copy_if(Files, std::back_inserter(Others), [&](const ProfileFile &File) {
    return File.Problem.empty() && File.Header.RunName != Main.Profile.Name &&
           File.Header.Program == Main.Profile.Program &&
           (File.Header.Record.Level == to_underlying(Accuracy::High)) !=
               MainIsHigh;
  });
  if (Others.empty() || (MainIsHigh && MustKeepMain))
    return;
  Expected<BuiltRun> Other = readOneRun(Others, "", "", Modules);
  if (errorToBool(Other.takeError()))
    return;
  if (!isSameBuild(Main, *Other)) {
    if (!MainIsHigh)
      Main.Profile.Warnings.push_back(
          formatv("the run '{0}' at the high level is of another build, so its "
                  "verdicts were not used; make it again with this build",
                  Other->Profile.Name));
    return;
  }
  if (MainIsHigh &&
      iterationsOf(Other->Profile) < 2 * iterationsOf(Main.Profile))
    return;
  if (MainIsHigh)
    std::swap(Main, *Other);
  borrowDryRuns(Main.Profile, Other->Profile);
  borrowOlderRuns(Main, Files, Modules);
}

} // namespace

Expected<std::vector<std::string>> listProfiles(StringRef Folder) {
  std::vector<std::string> Paths;
  std::error_code Failure;
  for (sys::fs::directory_iterator Entry(Folder, Failure), End;
       !Failure && Entry != End; Entry.increment(Failure))
    if (StringRef(Entry->path()).ends_with(format::Extension))
      Paths.push_back(Entry->path());
  if (Failure)
    return failure(Folder, "cannot be read: " + Failure.message());
  if (Paths.empty())
    return failure(Folder, "this folder has no profile; build the program with "
                           "-fpass-plugin=liboffload.so and run it");
  sort(Paths);
  return Paths;
}

Expected<Run> readRun(ArrayRef<std::string> Paths, StringRef RunName) {
  std::vector<ProfileFile> Files;
  if (Error E = findProfileFiles(Paths).moveInto(Files))
    return E;
  if (Files.empty())
    return createStringError("no profile was given");
  ModuleCache Modules;
  Expected<BuiltRun> Main = readOneRun(Files, Paths.front(), RunName, Modules);
  if (!Main)
    return Main.takeError();
  borrowHighLevelRun(*Main, /*MustKeepMain=*/!RunName.empty(), Files, Modules);
  Run &Result = Main->Profile;
  applyVerdicts(Result);
  addCopyLoops(Result);

  StringSet<> Runs;
  bool NamedOtherRun = false;
  for (const ProfileFile &File : Files)
    if (StringRef Name = File.Header.RunName; File.Problem.empty()) {
      Runs.insert(Name);
      NamedOtherRun |=
          File.IsExplicit && Name != Result.Name && Name != Result.VerdictsFrom;
    }
  if (NamedOtherRun)
    Result.Warnings.push_back(formatv(
        "the files are of {0} runs, and only the newest, '{1}', was read; set "
        "OFFLOAD_RUN to make several processes one run",
        Runs.size(), Result.Name));
  return std::move(Result);
}

} // namespace offload
