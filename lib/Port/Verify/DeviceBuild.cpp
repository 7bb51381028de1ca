//===- DeviceBuild.cpp - Whether a patch compiles for devices -------------===//
//
// The commands are those that `clang -fopenmp --offload-arch=sm_90 -###` shows.
// Each runs in a process of its own, since Clang crashes on some directives.
//
//===----------------------------------------------------------------------===//

#include "DeviceBuild.h"
#include "../System/FortranCommands.h"
#include "../System/Parallel.h"
#include "offload/Facts/FortranSymbols.h"
#include "offload/Facts/FortranUnit.h"
#include "offload/Facts/LibraryFunctions.h"
#include "offload/Support/Toolchain.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace offload::port {

using Words = std::vector<std::string>;

static std::string valueOf(const Words &Arguments, StringRef Flag) {
  auto Position = find(Arguments, Flag);
  return Arguments.end() - Position >= 2 ? Position[1] : "";
}

/// Without what the driver gives to the host's compiler alone.
static Words forGpu(const Words &Host) {
  Words Line = {"-isystem",
                valueOf(Host, "-resource-dir") + "/include/openmp_wrappers",
                "-include", "__clang_openmp_device_functions.h"};
  for (size_t I = 0; I < Host.size(); ++I) {
    StringRef Flag = Host[I];
    if (is_contained({"-triple", "-target-cpu", "-target-feature", "-tune-cpu",
                      "-target-abi", "-mfpmath", "-stack-protector"},
                     Flag))
      ++I;
    else if (!Flag.starts_with("-fsanitize") &&
             !Flag.starts_with("-fcf-protection") &&
             !Flag.starts_with("-msign-return-address") &&
             !Flag.starts_with("-mbranch-") && !Flag.starts_with("-mcmodel") &&
             Flag != "-fmath-errno")
      Line.push_back(Host[I]);
  }
  append_values(Line, "-triple", "nvptx64-nvidia-cuda", "-target-cpu", "sm_90",
                "-target-feature", "+ptx78", "-fcuda-is-device",
                "-fno-threadsafe-statics", "-fvisibility=protected", "-O1",
                "-S");
  return Line;
}

DeviceBuild::DeviceBuild(std::vector<Command> Commands,
                         ProgrammingModel Programming)
    : Units(std::move(Commands)), Programming(Programming),
      ModuleUses(findModuleUses(Units)) {}

std::string DeviceBuild::firstError(const ProcessResult &Failed) {
  // Flang begins with a line that only names the file.
  static const Regex Complaint("([Ee]rror|ERROR|unimplemented): (.*)");
  static const Regex Heading("^(Semantic errors in|Could not (parse|scan)) ");
  SmallVector<StringRef> Parts;
  for (StringRef Line : split(Failed.Errors, '\n'))
    if (Complaint.match(Line, &Parts) && !Heading.match(Parts[2]))
      return Regex(".*(not yet implemented)")
          .sub("\\1", Parts[2].take_front(300));
  return "the compiler crashes";
}

/// Whether OpenMP's device runtime, Flang's or the vendor's library has it.
static bool isInGpuLibrary(StringRef Symbol) {
  return any_of(ArrayRef<StringRef>{"__kmpc_", "__nv_", "__llvm_", "__omp_",
                                    "__ocml_", "__assert", "omp_", "llvm."},
                [&](StringRef Prefix) { return Symbol.starts_with(Prefix); }) ||
         is_contained({"printf", "vprintf", "malloc", "free"}, Symbol) ||
         (Symbol.starts_with("_FortranA") &&
          !Symbol.starts_with("_FortranAio"));
}

Error DeviceBuild::copyFiles(const Command &Unit, const Texts &Patched,
                             const TempFolder &Work) {
  for (const std::string &Path : Unit.Files) {
    auto Original = MemoryBuffer::getFile(Path);
    auto Changed = Patched.find(Path);
    std::ignore = sys::fs::create_directories(
        sys::path::parent_path(Work.path("copy" + Path)));
    if (Original)
      if (Error E = Work.write("copy" + Path, Changed == Patched.end()
                                                  ? (*Original)->getBuffer()
                                                  : StringRef(Changed->second)))
        return E;
  }
  return Error::success();
}

Error DeviceBuild::addSources(Words &Line, const Command &Unit,
                              const Texts &Patched, const TempFolder &Work) {
  append_values(Line, "-w", "-Wno-everything", "-ferror-limit", "1",
                Unit.Source);
  for (const auto &[Path, Text] : Patched) {
    std::string Name = "patched" + utostr(Line.size());
    if (Error E = Work.write(Name, Text))
      return E;
    append_values(Line, "-remap-file", Path + ";" + Work.path(Name));
  }
  return Error::success();
}

Expected<DeviceBuild::CompiledUnit> DeviceBuild::compile(const Command &Unit,
                                                         const Texts &Patched) {
  Expected<TempFolder> Work = TempFolder::create();
  if (!Work)
    return Work.takeError();
  Words Common;
  if (Error E = addSources(Common, Unit, Patched, *Work))
    return E;

  std::string Triple = valueOf(Unit.Arguments, "-triple");
  Words Host = Unit.Arguments, HostDevice = Host, Gpu = forGpu(Host);
  append_values(Host, "--offload-targets=" + Triple, "-emit-llvm-bc",
                "-disable-llvm-passes", "-o", Work->path("host.bc"));
  append_values(HostDevice, "-emit-llvm-only", "-disable-llvm-passes");
  append_values(Gpu, "-o", Work->path("gpu.ptx"));
  for (Words *Device : {&HostDevice, &Gpu})
    append_values(*Device, "-aux-triple", Triple, "-fopenmp-is-target-device",
                  "-fopenmp-host-ir-file-path", Work->path("host.bc"));

  CompiledUnit Result;
  for (auto [Arguments, Target] :
       {std::pair(&Host, "with OpenMP"),
        std::pair(&HostDevice, "for OpenMP's host device"),
        std::pair(&Gpu, "for a GPU")}) {
    Words Line = {toolchainFile("bin/clang"), "-cc1"};
    append_range(Line, concat<std::string>(*Arguments, Common));
    if (ProcessResult Compiled = Work->run(Line); Compiled.Status) {
      Result.Fault = {Refusal::CompileError, {Target, firstError(Compiled)}};
      return Result;
    }
  }

  // As in ".extern .func (.param .b64 func_retval0) name" and
  // ".visible .global .align 8 .b8 name[80];".
  static const Regex Declaration(
      R"(^\.(extern|visible|weak|common) +\.(func|global|const))"
      R"(( +\([^)]*\)| +\.[a-z0-9]+| +[0-9]+)* +([A-Za-z_$][A-Za-z0-9_$]*))");
  std::string Assembly = Work->read("gpu.ptx");
  for (StringRef Line : split(Assembly, '\n'))
    if (SmallVector<StringRef> Groups;
        Line.starts_with(".") && Declaration.match(Line, &Groups))
      (Groups[1] == "extern" ? Result.Undefined : Result.Defined)
          .insert(Groups[4].str());
  return Result;
}

bool DeviceBuild::hasDeviceCode(const Command &Unit) {
  return any_of(Unit.Files, [](StringRef Path) {
    auto Text = MemoryBuffer::getFile(Path);
    return Text && (*Text)->getBuffer().contains_insensitive("declare target");
  });
}

DeviceBuild::Texts DeviceBuild::changedIn(const Command &Unit,
                                          const Texts &Patched) {
  Texts Changed;
  for (const auto &File : Patched)
    if (Unit.Files.count(File.first))
      Changed.insert(File);
  return Changed;
}

/// Fills `Objects` for the units of C and C++ that it lacks.
Error DeviceBuild::compileWithClang(const Texts &Patched) {
  std::vector<decltype(Objects)::value_type *> Jobs;
  for (const Command &Unit : Units) {
    Texts Changed = changedIn(Unit, Patched);
    if (areFlangArguments(Unit.Arguments) ||
        (Changed.empty() && !hasDeviceCode(Unit)))
      continue;
    if (auto [Entry, IsNew] = Objects.try_emplace({&Unit, Changed}); IsNew)
      Jobs.push_back(&*Entry);
  }
  return runInParallel(Jobs.size(), [&](size_t Index, WaitForTurn) {
    const auto &[Unit, Changed] = Jobs[Index]->first;
    CompiledUnit &Compiled = Jobs[Index]->second;
    return Programming == ProgrammingModel::OpenACC
               ? compileOpenACC(*Unit, Changed).moveInto(Compiled.Fault)
               : compile(*Unit, Changed).moveInto(Compiled);
  });
}

Expected<std::optional<Refusal>> DeviceBuild::findFault(const Texts &Patched) {
  if (Error E = compileWithClang(Patched))
    return E;
  std::set<std::string> Defined, Undefined;
  CompiledUnits Done;
  for (auto [I, Unit] : enumerate(Units)) {
    Texts Changed = changedIn(Unit, Patched);
    if (Changed.empty() && !hasDeviceCode(Unit))
      continue;
    bool IsFortran = areFlangArguments(Unit.Arguments);
    const CompiledUnit *Compiled =
        IsFortran ? nullptr : &Objects.at({&Unit, Changed});
    if (IsFortran)
      if (Error E = compileFortran(I, Patched, /*ByGfortran=*/false, Done)
                        .moveInto(Compiled))
        return E;
    Defined.insert(Compiled->Defined.begin(), Compiled->Defined.end());
    if (Changed.empty())
      continue;
    if (Compiled->Fault)
      return Compiled->Fault;
    // Flang leaves some calls of the math library to the device's link.
    for (const std::string &Symbol : Compiled->Undefined)
      if (!IsFortran || !hasTrait(Symbol, LibraryFunction::OnDevice))
        Undefined.insert(Symbol);
  }
  if (Programming == ProgrammingModel::OpenACC)
    return findGfortranFault(Patched);
  for (const std::string &Symbol : Undefined)
    if (!Defined.count(Symbol) && !isInGpuLibrary(Symbol))
      return Refusal{Refusal::LinkError, {fortranScopedName(demangle(Symbol))}};
  return findGfortranFault(Patched);
}

} // namespace offload::port
