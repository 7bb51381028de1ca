//===- ProfileLoops.cpp - Finds the profile's loops in the source ---------===//

#include "Flang/Read.h"
#include "Planning/Kernel/OpenACCLimits.h"
#include "Planning/LibraryLoops.h"
#include "Porter.h"
#include "System/Paths.h"
#include "offload/Facts/FortranSymbols.h"
#include "offload/Facts/FortranUnit.h"
#include "Clang/Read.h"
#include "llvm/ADT/SetOperations.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace offload::port {

/// A patch has one language: that of the loops which take the most time. The
/// others stay on the host.
Error Porter::chooseLanguage(Result &Modeled) {
  auto IsFortran = [&](unsigned Loop) {
    return isFortranFile(Profile.Loops[Loop].Path);
  };
  double Lead = 0;
  for (unsigned Loop : Modeled.Regions)
    Lead += (IsFortran(Loop) ? 1 : -1) * Modeled.Loops[Loop].CoveredSeconds;
  bool Fortran = Lead > 0 || (!Modeled.Regions.empty() &&
                              all_of(Modeled.Regions, IsFortran));
  Ported.Plan.Language = Fortran ? PortPlan::Fortran : PortPlan::C;
  size_t NumRefused = Ported.Plan.Refusals.size();
  for (auto [I, Loop] : enumerate(Profile.Loops)) {
    if (IsFortran(I) == Fortran || Loop.Called || !Modeled.Loops[I].Cost)
      continue;
    Options.Refused.push_back(Loop.Id);
    if (Modeled.Loops[I].offloaded())
      leaveAlone(Modeled, I,
                 {Refusal::OtherLanguage, {Fortran ? "Fortran" : "C or C++"}});
  }
  if (Ported.Plan.Refusals.size() == NumRefused)
    return Error::success();
  return modelRun(Profile, Target, Options).moveInto(Modeled);
}

/// Fills `ProfileLoops`. The loops of one macro have one position, and differ
/// in how many of them are around each.
void Porter::joinByPosition() {
  std::map<std::pair<Location, unsigned>, unsigned> ByPosition;
  for (auto [I, Loop] : enumerate(Profile.Loops)) {
    unsigned Depth = 0;
    for (auto Up = Loop.Parent; Up && Profile.Loops[*Up].Where == Loop.Where;
         Up = Profile.Loops[*Up].Parent)
      ++Depth;
    ByPosition.try_emplace(
        {{realPath(Loop.Path), Loop.Where.Line, Loop.Where.Column}, Depth}, I);
  }
  for (const Stmt &S : Program.Stmts) {
    if (S.Kind != Stmt::Loop || !S.Owner || !S.Text.Source)
      continue;
    unsigned Depth = 0;
    for (const Stmt *Up = &S; (Up = Up->enclosing(Stmt::Loop)) &&
                              Up->Line == S.Line && Up->Column == S.Column;)
      ++Depth;
    if (auto Entry =
            ByPosition.find({{S.Text.Source->Path, S.Line, S.Column}, Depth});
        Entry != ByPosition.end())
      ProfileLoops[&S] = Entry->second;
  }
}

Error Porter::read(BuildOptions Build, const Result &Modeled) {
  Wishes.Progress("reading the source");
  Build.AddsOpenMP = !isOpenACC();
  WantedLoops Wanted;
  for (auto [I, Loop] : enumerate(Modeled.Loops)) {
    if (!Loop.Verdict.Blocker &&
        (!Options.Offload.empty() || Loop.offloaded() ||
         Profile.Loops[I].IsBlockCopy ||
         Loop.Total.Seconds >= MinGainShare * Modeled.Program.HostSeconds))
      addWanted(Modeled, I, Wanted);
    if (isFortran() && Loop.offloaded())
      for (ArrayRef<unsigned> Nest : Loop.Mapping.InnerNests)
        addWanted(Modeled, Nest.front(), Wanted);
  }
  StringMap<unsigned> NumReaders;
  for (const TranslationUnit &Unit : Profile.Units)
    for (const SourceFile &File : Unit.Files)
      if (++NumReaders[File.Path] == 2)
        Wanted.SharedFiles.insert(sys::path::filename(File.Path).str());
  Expected<std::vector<Command>> Units =
      isFortran() ? readFortran(Build, Profile, Program, Wanted)
                  : readProgram(Build, Profile, Program, Wanted);
  if (!Units)
    return Units.takeError();
  for (const Command &Unit : *Units)
    set_union(ChangedByOpenMP, Unit.ChangedByOpenMP);
  Compiler.emplace(std::move(*Units), Options.Programming);
  if (isOpenACC())
    Unportable = checkOpenACC(Program);
  Wishes.Progress("following pointers");
  Ctx.emplace(Program).Programming = Options.Programming;
  if (isFortran()) {
    for (auto [S, Loop] : joinFortranLoops(Program, Profile)) {
      ProfileLoops.emplace(S, Loop);
      SourceLoops[Loop].push_back(S);
      // A run adds names only where the compiler had a doubt.
      const Dependence &Facts = Profile.Loops[Loop].Facts.Deps;
      for (const std::string &Name : Facts.Private)
        if (!S->WrittenOut && all_of(Facts.Doubts, [&](const Doubt &Open) {
              return Open.Kind == DoubtKind::Overlap ||
                     (Open.Kind == DoubtKind::Subscript &&
                      Open.Subject != Name);
            }))
          Ctx->ProvedPrivate[S].insert(Name);
    }
    return Error::success();
  }
  joinByPosition();
  joinLibraryLoops(Program, Modeled, Profile, ProfileLoops);
  for (const Stmt &S : Program.Stmts)
    if (auto Entry = ProfileLoops.find(&S); Entry != ProfileLoops.end())
      SourceLoops[Entry->second].push_back(&S);
  return Error::success();
}

} // namespace offload::port
