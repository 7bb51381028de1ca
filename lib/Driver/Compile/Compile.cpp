//===- Compile.cpp - A compiler command with the plugin -------------------===//

#include "Flang.h"
#include "MLIRInputs.h"
#include "MPI/Command.h"
#include "offload/Driver/Driver.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/WithColor.h"
#include <unistd.h>

using namespace llvm;

namespace offload {
namespace {

CommandLine withResponseFiles(ArrayRef<std::string> Command) {
  std::vector<char *> Argv = argumentVector(Command);
  SmallVector<const char *> Words(drop_end(Argv));
  BumpPtrAllocator Storage;
  // The compiler will report a response file that it cannot read.
  consumeError(cl::ExpansionContext(Storage, cl::TokenizeGNUCommandLine)
                   .expandResponseFiles(Words));
  return {Words.begin(), Words.end()};
}

bool loadsPlugin(StringRef Word) {
  return Word.consume_front("-fpass-plugin=") &&
         sys::path::filename(Word) == "liboffload.so";
}

/// The compiler's major version, if its file's name or Debian's folder for it
/// tells. Asking the compiler would slow every command.
std::optional<unsigned> releaseOf(StringRef Compiler) {
  ErrorOr<std::string> Program = sys::findProgramByName(Compiler);
  SmallString<128> Path;
  SmallVector<StringRef, 4> Parts;
  unsigned Major = 0;
  if (!Program || sys::fs::real_path(*Program, Path) ||
      !Regex("(/[cf]lang[+]*-([0-9]+)$)|^/usr/lib/llvm-([0-9]+)/bin/[cf]lang")
           .match(Path, &Parts) ||
      Parts[Parts[2].empty() ? 3 : 2].getAsInteger(10, Major))
    return std::nullopt;
  return Major;
}

Error requireFile(StringRef Path) {
  if (sys::fs::exists(Path))
    return Error::success();
  return createStringError(Path + " is missing; keep bin/ and lib/ of the "
                                  "installation side by side");
}

/// The user's command, and the arguments and steps that are added to it.
class Compilation {
public:
  Compilation(ArrayRef<std::string> Command, StringRef Prefix)
      : Expanded(withResponseFiles(Command)), FullCommand(Command),
        Prefix(Prefix), MLIRPlugin((Prefix + "/lib/liboffload-mlir.so").str()) {
  }

  Error prepare(bool WithPlugin) {
    if (asksMPIWrapper(Expanded))
      return Error::success();
    if (Error E = adaptToFlang(); E || !WithPlugin)
      return E;
    if (auto Major = releaseOf(FullCommand[0]);
        Major && *Major != LLVM_VERSION_MAJOR)
      return createStringError("'" + FullCommand[0] + "' is of LLVM " +
                               Twine(*Major) +
                               ", which cannot load this plugin; use clang-22, "
                               "clang++-22 or flang-22");
    DriverJobs Jobs;
    bool IsGnu = isGnuCompiler(FullCommand[0]);
    if (!IsGnu && mayCompileFortran(FullCommand))
      Jobs = DriverJobs::query(FullCommand);
    if (IsGnu || Jobs.driver() == DriverJobs::Driver::Gnu)
      return createStringError(
          "'" + FullCommand[0] +
          "' cannot load an LLVM plugin; use clang-22, clang++-22 or flang-22");
    bool IsFlang = Jobs.driver() == DriverJobs::Driver::Flang;
    if (Error E = addPlugin())
      return E;
    if (Error E = addMLIRInputs(IsFlang))
      return E;
    if (IsFlang) {
      if (Error E = addFortranFacts(Jobs))
        return E;
    } else {
      AddedArgs.insert(AddedArgs.begin(), "--start-no-unused-arguments");
      AddedArgs.emplace_back("--end-no-unused-arguments");
    }
    // The additions go last, so that the compiler may itself be a launcher such
    // as ccache, and the user's include folders come first.
    FullCommand.insert(find(FullCommand, "--"), AddedArgs.begin(),
                       AddedArgs.end());
    return Error::success();
  }

  /// Returns only if the compiler cannot start.
  Error run() {
    if (Files.empty() && MissingFactsCause.empty()) {
      std::vector<char *> Argv = argumentVector(FullCommand);
      execvp(Argv[0], Argv.data());
      return cannotStart(FullCommand[0], errno);
    }
    Expected<ProcessResult> Result = runProcess(
        FullCommand, PlacesRemarks ? Capture::Stderr : Capture::Nothing);
    if (!Result)
      return Result.takeError();
    printPlacedRemarks(Result->Output);
    // After an error in the source, a warning would only add noise.
    if (!Result->Status && !MissingFactsCause.empty())
      WithColor::warning(errs(), "offload")
          << "'do concurrent' and array statements are judged as plain loops: "
          << MissingFactsCause << '\n';
    Files.removeAll();
    std::exit(Result->Status);
  }

private:
  bool has(ArrayRef<StringRef> Flags) const {
    return any_of(Flags,
                  [&](StringRef Flag) { return is_contained(Expanded, Flag); });
  }

  Error adaptToFlang() {
    if (isGnuCompiler(FullCommand[0]) || !mayCompileFortran(FullCommand))
      return Error::success();
    const CommandLine Original = Expanded;
    if (Error E = adaptMPIToFlang(Expanded, Links, Files))
      return E;
    dropGfortranFlags(Expanded);
    if (Expanded != Original)
      FullCommand = Expanded;
    return Error::success();
  }

  Error addPlugin() {
    std::string Plugin = (Prefix + "/lib/liboffload.so").str();
    if (Error E = requireFile(Plugin))
      return E;
    // Else ccache would give back objects that an older plugin made.
    appendToPathList("CCACHE_EXTRAFILES", Plugin);
    // Loading it twice would count everything twice.
    if (none_of(Expanded, loadsPlugin))
      AddedArgs.push_back("-fpass-plugin=" + Plugin);
    AddedArgs.push_back(("-I" + Prefix + "/include").str());
    if (!LinksStatically)
      return Error::success();
    std::string Runtime = (Prefix + "/lib/liboffload-rt.a").str();
    // As a linker argument, the archive is not subject to an earlier -x.
    AddedArgs.insert(AddedArgs.end(),
                     {"-Wl,-u,__offload_runtime_v3,-u,__offload_runtime_v2",
                      "-Xlinker", Runtime});
    return requireFile(Runtime);
  }

  Error addMLIRInputs(bool IsFlang) {
    Expected<bool> HasMLIR = lowerMLIRInputs(Expanded, MLIRPlugin, Files);
    if (!HasMLIR || !*HasMLIR)
      return HasMLIR.takeError();
    FullCommand = Expanded;
    PlacesRemarks = any_of(
        FullCommand, [](StringRef Word) { return Word.starts_with("-Rpass"); });
    // The lowered code names no target.
    if (!IsFlang)
      AddedArgs.emplace_back("-Wno-override-module");
    if (Links)
      append_range(AddedArgs, librariesForMLIR(LinksStatically));
    return Error::success();
  }

  Error addFortranFacts(const DriverJobs &Jobs) {
    // Any remark option gives lines, and this one adds nothing to the object.
    if (!Jobs.hasLines())
      AddedArgs.emplace_back("-Rpass-analysis=^$");
    if (Expected<CommandLine> Facts = Jobs.gatherFacts(MLIRPlugin, Files))
      append_range(AddedArgs, *Facts);
    else if (Facts.errorIsA<ForeignModule>())
      return Facts.takeError();
    else
      MissingFactsCause = toString(Facts.takeError());
    return Error::success();
  }

  CommandLine Expanded, FullCommand, AddedArgs;
  StringRef Prefix;
  std::string MLIRPlugin;
  TemporaryFiles Files;
  bool Links = !has({"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-r"});
  bool LinksStatically =
      Links && has({"-static", "--static", "-static-pie"}) && !has({"-shared"});
  bool PlacesRemarks = false;
  /// Why the facts of HLFIR are missing, if they are.
  std::string MissingFactsCause;
};

} // namespace

Error runCompiler(ArrayRef<std::string> Command, StringRef Prefix,
                  bool WithPlugin) {
  Compilation Job(Command, Prefix);
  if (Error E = Job.prepare(WithPlugin))
    return E;
  return Job.run();
}

} // namespace offload
