//===- Compilers.cpp - The compilers that --verify's command sees ---------===//

#include "Compilers.h"
#include "Sandbox.h"
#include "offload/Support/Toolchain.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace offload::port {

/// Two teams of two threads for each kernel, on any machine. LLVM's helper
/// threads would run a queued kernel on one, and its runtime would warn of a
/// team that asks for more. If it keeps a team's threads for reuse, one that
/// has served a kernel launched within a parallel region still counts itself in
/// that kernel's teams, and aborts or hangs in a later region.
static constexpr char KernelThreads[] =
    " LIBOMP_USE_HIDDEN_HELPER_TASK=0 OMP_NUM_TEAMS=2 OMP_TEAMS_THREAD_LIMIT=2"
    " KMP_TEAMS_THREAD_LIMIT=4 KMP_BLOCKTIME=0 KMP_WARNINGS=0"
    " KMP_HOT_TEAMS_MAX_LEVEL=0";

/// A build for gfortran, and MPICH's wrapper, give flags that Flang refuses.
static constexpr char DropUnknownFlags[] =
    "unknown=$(\"$flang\" -### \"$@\" 2>&1 |\n"
    "  grep -E 'error: (unknown argument|unsupported option)' | cut -d';' "
    "-f1)\n"
    "for word; do\n"
    "  shift\n"
    "  case $unknown in *\"'$word'\"*) ;; *) set -- \"$@\" \"$word\" ;; esac\n"
    "done\n";

/// A command that was copied from the profiled build is not to be profiled.
static constexpr char SkipLauncher[] =
    "if [ \"$1\" = cc ]; then\n"
    "  shift\n"
    "  while [ \"${1#--}\" != \"$1\" ]; do shift; done\n"
    "  exec \"$@\"\n"
    "fi\n";

Error Toolchain::check() const {
  if (IsOpenACC) {
    for (StringRef Name : {"gcc", PortsFortran ? "gfortran" : "gcc"})
      if (!sys::findProgramByName(Name))
        return createStringError("--verify needs GCC for OpenACC; install " +
                                 Name);
    return Error::success();
  }
  if (!sys::fs::exists(toolchainFile("lib/libomptarget.so")) ||
      !sys::fs::exists(toolchainFile("bin/clang-linker-wrapper")))
    return createStringError(
        "--verify needs OpenMP's offloading runtime and linker; "
        "install Debian's liboffload-22-dev and clang-tools-22, or port to "
        "OpenACC");
  if (PortsFortran && !sys::fs::exists(toolchainFile("bin/flang")))
    return createStringError("--verify needs Flang; install flang-22");
  return Error::success();
}

static std::string checkerOf(const Toolchain &Tools) {
  return forShell(Tools.Prefix + "/lib/liboffload-checker.so");
}

/// For all languages.
static std::string flagsOf(const Toolchain &Tools, Variant Which) {
  // Warnings would be output that differs, and so would fused operations.
  std::string Flags = "-w -ffp-contract=off";
  if (!Tools.IsOpenACC)
    Flags += " -Qunused-arguments -Wl,-rpath," + forShell(toolchainFile("lib"));
  if (!Tools.IsOpenACC &&
      (Which >= Variant::Patched || !Tools.OriginalIsSerial))
    Flags += " -fopenmp";
  bool SkipsKernels = Which == Variant::Spoiled && Tools.UsesHostMemory;
  if (Which == Variant::OtherClocks || SkipsKernels)
    Flags += formatv(" -Wl,--no-as-needed -Xlinker {0} -Xlinker -rpath "
                     "-Xlinker {1}",
                     SkipsKernels
                         ? forShell(Tools.Prefix + "/lib/liboffload-skip.so")
                         : checkerOf(Tools),
                     forShell(Tools.Prefix + "/lib"));
  if (Which < Variant::Patched)
    return Flags;
  if (Tools.IsOpenACC)
    return Flags + " -fopenacc -foffload=disable";
  return Flags + " -fopenmp-targets=" LLVM_HOST_TRIPLE " -fpass-plugin=" +
         forShell(Tools.Prefix + "/lib/liboffload-checks.so") +
         " -Xoffload-linker --wrap=malloc -Xoffload-linker --wrap=realloc"
         " -Xoffload-linker --wrap=free -Xoffload-linker " +
         checkerOf(Tools);
}

static std::string environmentOf(const Toolchain &Tools, Variant Which,
                                 const TempFolder &Work) {
  std::string Variables =
      "unset OMP_THREAD_LIMIT OMP_DYNAMIC && export PATH=" +
      forShell(Work.path(Sandbox::shared("bin"))) +
      ":\"$PATH\" CC=cc CXX=c++ OMPI_CC=cc OMPI_CXX=c++ MPICH_CC=cc "
      "MPICH_CXX=c++ OFFLOAD_ACCURACY=off CCACHE_DISABLE=1 "
      "KMP_DETERMINISTIC_REDUCTION=1" +
      KernelThreads;
  if (Tools.PortsFortran)
    for (StringRef Name : {"FC", "F77", "F90", "OMPI_FC", "MPICH_FC"})
      Variables +=
          formatv(" {0}={1}", Name, Tools.IsOpenACC ? "gfortran" : "flang");
  if (Tools.UsesHostMemory)
    Variables += " OFFLOAD_CHECKER_UNIFIED=1";
  if (Which == Variant::Spoiled)
    Variables += " OFFLOAD_CHECKER_SPOIL=1";
  if (Which >= Variant::Patched) {
    Variables +=
        " OFFLOAD_CHECKER_LOG=" + forShell(Work.path(Sandbox::shared("log")));
    Variables += Tools.IsOpenACC
                     ? " ACC_DEVICE_TYPE=host ACC_PROFLIB="
                     : " OMP_TARGET_OFFLOAD=mandatory OMP_TOOL=enabled "
                       "LIBOMPTARGET_MEMORY_MANAGER_THRESHOLD=0 "
                       "LD_LIBRARY_PATH=" +
                           forShell(toolchainFile("lib")) +
                           "\"${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}\" "
                           "OMP_TOOL_LIBRARIES=";
    Variables += checkerOf(Tools);
  }
  // With -fopenacc, gfortran moves large local arrays to the stack.
  if (Tools.IsOpenACC && Tools.PortsFortran)
    Variables += " && ulimit -s \"$(ulimit -H -s)\"";
  return Variables;
}

/// A script's command that runs the program which the user's PATH has for it.
static std::string usersOwn(StringRef Name) {
  ErrorOr<std::string> Program = sys::findProgramByName(Name);
  // The scripts are first on the PATH, where a launcher would find them again.
  return Program
             ? "PATH=${PATH#*:} " + forShell(*Program)
             : "echo 'error: " + Name.str() + " is not installed' >&2; false";
}

Expected<std::string> Toolchain::install(Variant Which,
                                         const TempFolder &Work) const {
  // Clang's linker wrapper looks for clang on the PATH.
  std::string LLVMFirst = "PATH=" + forShell(toolchainFile("bin")) + ":$PATH ",
              Clang = LLVMFirst + forShell(toolchainFile("bin/clang")),
              Tool = forShell(Prefix + "/bin/offload");
  // MPI's modules are to be built once, and not for each file.
  if (SmallString<128> Cache; !sys::path::cache_directory(Cache) ||
                              !sys::fs::exists(Cache + "/offload"))
    LLVMFirst +=
        "XDG_CACHE_HOME=" + forShell(Work.path(Sandbox::shared("cache"))) + " ";
  // gfortran is to take what Flang took. At -O0, Flang's array statements are
  // calls of its runtime, which the checker does not see.
  std::string Fortran =
      IsOpenACC ? usersOwn("gfortran") +
                      " -ffree-line-length-none -fallow-argument-mismatch"
                      " -fallow-invalid-boz -fcray-pointer"
                : "flang=" + forShell(toolchainFile("bin/flang")) + "\n" +
                      DropUnknownFlags + LLVMFirst + Tool +
                      " cc --no-plugin \"$flang\" -O1";
  std::map<StringRef, std::string> Scripts = {
      {"cc gcc clang clang-22", IsOpenACC ? usersOwn("gcc") : Clang},
      {"c++ g++ clang++ clang++-22",
       IsOpenACC ? usersOwn("g++") : Clang + "++"},
      {PortsFortran ? "flang flang-22 flang-new flang-new-22 gfortran f95 f77"
                    : "flang flang-22",
       Fortran}};
  std::string Times = forShell(Work.path(Sandbox::shared("times")));
  // In spite of -w, Flang warns of the hints on loops that it could not follow.
  for (std::string &Script : make_second_range(Scripts))
    Script =
        formatv("start=$(date +%s.%N)\n{0} \"$@\" {1} 2>{2}.$$\nstatus=$?\n"
                "grep -av '^warning: .*: loop not ' {2}.$$ >&2\n"
                "echo $start $(date +%s.%N) >>{2}\nexit $status\n",
                Script, flagsOf(*this, Which), Times);
  Scripts["offload"] = SkipLauncher + ("exec " + Tool) + " \"$@\"\n";

  std::ignore = sys::fs::create_directory(Work.path(Sandbox::shared("bin")));
  for (const auto &[Names, Script] : Scripts)
    for (StringRef Name : split(Names, ' ')) {
      std::string Path = Sandbox::shared("bin/" + Name);
      if (Error E = Work.write(Path, "#!/bin/sh\n" + Script))
        return E;
      std::ignore =
          sys::fs::setPermissions(Work.path(Path), sys::fs::owner_all);
    }
  return environmentOf(*this, Which, Work);
}

double compilingSeconds(const TempFolder &Work) {
  std::string Times = Work.read(Sandbox::shared("times"));
  std::map<double, double> EndsByStart;
  for (StringRef Line : split(Times, '\n'))
    if (double Start = 0, End = 0; to_float(Line.split(' ').first, Start) &&
                                   to_float(Line.split(' ').second, End))
      EndsByStart[Start] = End;
  double Seconds = 0, Covered = 0;
  for (auto [Start, End] : EndsByStart) {
    Seconds += std::max(0.0, End - std::max(Start, Covered));
    Covered = std::max(Covered, End);
  }
  return Seconds;
}

} // namespace offload::port
