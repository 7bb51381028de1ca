//===- FortranBuild.cpp - Whether a patch of Fortran compiles -------------===//
//
// Neither Flang nor gfortran takes one file in place of another, so they get a
// copy of the unit's files. They run in a scratch folder, where they read and
// write modules before any other.
//
//===----------------------------------------------------------------------===//

#include "../System/Paths.h"
#include "DeviceBuild.h"
#include "offload/Facts/FortranUnit.h"
#include "offload/Support/Toolchain.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace offload::port {

using Words = std::vector<std::string>;

/// Without what is about the host's processor and the level of optimization.
static Words withoutTargetFlags(ArrayRef<std::string> Arguments) {
  Words Line;
  while (!Arguments.empty()) {
    StringRef Flag = Arguments.consume_front();
    if (is_contained({"-triple", "-target-cpu", "-target-feature", "-tune-cpu",
                      "-mrelocation-model", "-pic-level"},
                     Flag))
      Arguments = Arguments.drop_front();
    else if (!Regex("^-(O|m|pic-|vectorize-|fveclib)").match(Flag))
      Line.push_back(Flag.str());
  }
  return Line;
}

/// Of Flang's arguments, those that affect parsing or semantics.
static Words forGfortran(ArrayRef<std::string> Arguments) {
  static const Regex CommonFlags(
      "^-([DU].*|(no)?cpp|f(fixed-form|free-form|default-.*-8|openmp|backslash|"
      "implicit-none|d-lines-.*|fixed-line-length=.*))$");
  Words Line = {"-fallow-argument-mismatch", "-fallow-invalid-boz",
                "-fcray-pointer", "-foffload=disable"};
  while (!Arguments.empty()) {
    std::string Flag = Arguments.consume_front();
    if (Flag == "-D" || Flag == "-U" || Flag == "-I")
      Flag += Arguments.consume_front();
    if (StringRef(Flag).starts_with("-ffixed-line-length="))
      replace(Flag, '=', '-');
    else if (!CommonFlags.match(Flag) && !StringRef(Flag).starts_with("-I"))
      continue;
    // The modules that `offload cc` has made for Flang would hide MPI's own.
    if (!sys::fs::exists(Flag.substr(2) + "/adapters.o"))
      Line.push_back(Flag);
  }
  return Line;
}

/// Whether the user's own text needs more than the standard's 132 columns.
static bool hasLongLines(const Command &Unit) {
  constexpr size_t MaxColumns = 132;
  return any_of(Unit.Files, [](StringRef Path) {
    auto Text = MemoryBuffer::getFile(Path);
    return Text &&
           any_of(split((*Text)->getBuffer(), '\n'), [](StringRef Line) {
             return Line.split('!').first.rtrim().size() > MaxColumns;
           });
  });
}

/// The symbols that a module of LLVM IR defines, and those that it needs.
static void readSymbols(StringRef Code, std::set<std::string> &Defined,
                        std::set<std::string> &Undefined) {
  StringSet<> Used, Declared;
  for (StringRef Line : split(Code, '\n')) {
    for (StringRef Rest : drop_begin(split(Line, '@'))) {
      StringRef Name = Rest.take_until(
          [](char Letter) { return StringRef("(), ").contains(Letter); });
      if (Line.starts_with(" ")) {
        Used.insert(Name);
        continue;
      }
      // A module's constants are on the device without a directive.
      if (Line.starts_with("declare ") ||
          (Line.contains(" = external ") && !Line.contains(" constant ")))
        Declared.insert(Name);
      else if (!Line.contains(" = external "))
        Defined.insert(Name.str());
      break;
    }
  }
  for (StringRef Name : Declared.keys())
    if (Used.contains(Name))
      Undefined.insert(Name.str());
}

Expected<DeviceBuild::CompiledUnit>
DeviceBuild::runFortran(const FortranJob &Job, const Texts &Modules) const {
  const Command &Unit = Units[Job.Unit];
  Expected<TempFolder> Work = TempFolder::create();
  if (!Work)
    return Work.takeError();
  if (Error E = copyFiles(Unit, Job.Changed, *Work))
    return E;
  std::string Folder = Work->path("modules"), Copy = Work->path("copy");
  std::ignore = sys::fs::create_directory(Folder);
  for (const auto &[Name, Text] : Modules)
    if (Error E = Work->write("modules/" + Name, Text))
      return E;

  Words Arguments;
  for (auto [I, Word] : enumerate(Unit.Arguments)) {
    if (Word == "-I" && sys::fs::exists(Copy + realPath(Unit.Arguments[I + 1])))
      append_values(Arguments, "-I", Copy + realPath(Unit.Arguments[I + 1]));
    Arguments.push_back(Word);
  }
  append_values(Arguments, "-I", sys::path::parent_path(Unit.Source).str());

  bool IsOpenACC = Programming == ProgrammingModel::OpenACC;
  CompiledUnit Result;
  auto Compile = [&](const Words &Flags, StringRef Target) {
    Words Line = {"/usr/bin/env", "-C", Folder};
    if (Job.ByGfortran) {
      append_values(Line, "LC_ALL=C", "gfortran");
      append_range(Line, forGfortran(Arguments));
    } else {
      append_values(Line, toolchainFile("bin/flang"), "-fc1", "-w");
      append_range(Line, withoutTargetFlags(Arguments));
    }
    append_range(Line, Flags);
    append_values(Line, IsOpenACC ? "-fopenacc" : "-fopenmp",
                  Copy + realPath(Unit.Source));
    ProcessResult Compiled = Work->run(Line);
    if (Compiled.Status)
      Result.Fault = {Refusal::CompileError,
                      {Target.str(), firstError(Compiled)}};
    return !Compiled.Status;
  };
  std::string Host = Work->path("host.bc");
  if (Job.ByGfortran) {
    Words Flags = {Job.MakesCode ? "-S" : "-fsyntax-only", "-o", Host};
    if (hasLongLines(Unit))
      Flags.emplace_back("-ffree-line-length-none");
    Compile(Flags, IsOpenACC ? "with GCC's OpenACC" : "with gfortran");
  } else if (!Job.MakesCode || IsOpenACC) {
    // Flang 22 generates no code for OpenACC. Nor can it pass complex numbers
    // on NVIDIA's GPUs, so the check below is for AMD's.
    Compile({"-fsyntax-only"}, IsOpenACC ? "with OpenACC" : "with OpenMP");
  } else if (Compile({"--offload-targets=amdgcn-amd-amdhsa", "-emit-llvm-bc",
                      "-o", Host},
                     "with OpenMP") &&
             Compile({"-triple", "amdgcn-amd-amdhsa", "-target-cpu", "gfx90a",
                      "-fopenmp-is-target-device", "-fopenmp-host-ir-file-path",
                      Host, "-emit-llvm", "-o", Work->path("gpu.ll")},
                     "for a GPU")) {
    readSymbols(Work->read("gpu.ll"), Result.Defined, Result.Undefined);
  }

  Result.Modules = Modules;
  std::error_code Failure;
  for (sys::fs::directory_iterator File(Folder, Failure), End;
       !Failure && File != End; File.increment(Failure))
    if (std::string Name = sys::path::filename(File->path()).str();
        !Modules.count(Name))
      Result.Modules[Name] = Work->read("modules/" + Name);
  return Result;
}

Expected<const DeviceBuild::CompiledUnit *>
DeviceBuild::compileFortran(unsigned Unit, const Texts &Patched,
                            bool ByGfortran, CompiledUnits &Done) {
  // Through a `use` that the preprocessor leaves out, a unit may reach itself.
  static const CompiledUnit Pending;
  if (auto [Entry, IsNew] = Done.try_emplace(Unit, &Pending); !IsNew)
    return Entry->second;
  Texts Modules;
  for (unsigned Used : ModuleUses[Unit]) {
    Expected<const CompiledUnit *> Dependency =
        compileFortran(Used, Patched, ByGfortran, Done);
    if (!Dependency)
      return Dependency;
    Modules.insert((*Dependency)->Modules.begin(),
                   (*Dependency)->Modules.end());
  }
  FortranJob Job = {Unit, ByGfortran, changedIn(Units[Unit], Patched)};
  Job.MakesCode = !Job.Changed.empty() || hasDeviceCode(Units[Unit]);
  Job.ModulesHash = hash_combine_range(Modules);
  auto [Entry, IsNew] = FortranObjects.try_emplace(Job);
  if (IsNew)
    if (Error E = runFortran(Job, Modules).moveInto(Entry->second))
      return E;
  return Done[Unit] = &Entry->second;
}

Expected<std::optional<Refusal>>
DeviceBuild::findGfortranFault(const Texts &Patched) {
  // GCC 12 rejects the requirement of unified memory.
  if (!sys::findProgramByName("gfortran") ||
      any_of(make_second_range(Patched), [](StringRef Text) {
        return Text.contains("unified_shared_memory");
      }))
    return std::nullopt;
  CompiledUnits After, Before;
  for (auto [I, Unit] : enumerate(Units)) {
    if (!areFlangArguments(Unit.Arguments) || changedIn(Unit, Patched).empty())
      continue;
    auto Compiled = compileFortran(I, Patched, /*ByGfortran=*/true, After);
    if (!Compiled)
      return Compiled.takeError();
    if (!(*Compiled)->Fault)
      continue;
    // The patch is not at fault if GCC cannot compile the original either.
    auto Original = compileFortran(I, {}, /*ByGfortran=*/true, Before);
    if (!Original)
      return Original.takeError();
    if (!(*Original)->Fault)
      return (*Compiled)->Fault;
  }
  return std::nullopt;
}

} // namespace offload::port
