//===- FromProfile.cpp - A plan from the loop facts alone -----------------===//

#include "offload/Directives/FromProfile.h"
#include "offload/Directives/Printer.h"
#include "offload/Facts/FortranSymbols.h"
#include "offload/Model/Loops/StatementLevels.h"
#include "offload/Model/Result.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <map>
#include <set>

using namespace llvm;

namespace offload {

/// A clause takes a variable, and not a member or an element.
static bool isVariable(StringRef Name) {
  return !Name.empty() && !isDigit(Name[0]) &&
         all_of(Name, [](char C) { return isAlnum(C) || C == '_'; });
}

/// Adds a caveat about \p Names, unless there are none.
static void addCaveat(KernelPlan &Kernel, const char *Format,
                      ArrayRef<StringRef> Names) {
  if (!Names.empty())
    Kernel.Caveats.push_back(formatv(Format, join(Names, "', '")));
}

static void addReductions(const Dependence &Deps, bool Fortran,
                          KernelPlan &Kernel) {
  SmallSetVector<StringRef, 4> Atomic, Members, Reduced;
  for (const Reduction &Fact : Deps.Reductions) {
    if (!Fact.Companions.empty())
      Kernel.Caveats.push_back(formatv(
          "Take '{0}' out of this loop: a second one must find where '{1}' is.",
          join(Fact.Companions, "', '"), Fact.Variable));
    // Fortran leaves it open what MIN and MAX make of a NaN.
    if (Fact.NaNRestarts && !Fortran)
      addCaveat(Kernel,
                "As written, each NaN starts '{0}' again; no clause does that.",
                {Fact.Variable});
    if (Fact.OnElements) {
      Atomic.insert(Fact.Variable);
      Kernel.Atomics.push_back({Fact.Where});
    } else if (!isVariable(Fact.Variable) ||
               is_contained(Deps.Private, Fact.Variable)) {
      Members.insert(Fact.Variable);
    } else if (Reduced.insert(Fact.Variable)) {
      ReductionPlan Clause = {Fact.Op, {Fact.Variable}};
      bool IsOr = Fact.Op == ReductionOp::Or;
      if (IsOr || Fact.Op == ReductionOp::And)
        Kernel.Caveats.push_back(formatv(
            Fortran ? "If '{0}' is logical, reduce it with {1}."
                    : "If '{0}' is a flag, and not a set of bits, start it "
                      "from {1}.",
            Fact.Variable,
            Fortran ? (IsOr ? ".or." : ".and.") : (IsOr ? "0" : "1")));
      // The facts do not tell whether its start is finite.
      bool IsMin = Fact.Op == ReductionOp::Min;
      if (!Fortran && (IsMin || Fact.Op == ReductionOp::Max)) {
        Clause.Form = ReductionPlan::FromStart;
        Clause.Name = (IsMin ? "min_" : "max_") + Fact.Variable;
      }
      Kernel.Reductions.push_back(Clause);
    }
  }
  addCaveat(Kernel, "Update '{0}' under 'omp atomic'.", Atomic.getArrayRef());
  addCaveat(Kernel, "Reduce '{0}' in a local variable.", Members.getArrayRef());
}

/// Whether \p Name is a small local array in \p Loop or in a loop inside it.
static bool isLocalArray(const Run &Profile, unsigned Loop, StringRef Name) {
  for (unsigned I : seq<unsigned>(Loop, Profile.Loops.size())) {
    std::optional<unsigned> Around = I;
    while (Around > Loop)
      Around = Profile.Loops[*Around].Parent;
    if (Around != Loop)
      break;
    for (const AccessGroup &Group : Profile.Loops[I].Facts.Accesses)
      if (Group.Array == Name && Group.Scratch)
        return true;
  }
  return false;
}

/// A clause would copy a pointer, and not what it points to, so it names
/// only what is known to be a local variable.
static void addPrivates(const Run &Profile, unsigned Loop, KernelPlan &Kernel) {
  const Dependence &Deps = Profile.Loops[Loop].Facts.Deps;
  SmallVector<StringRef> Others;
  for (const std::string &Name : Deps.Private) {
    if (isVariable(Name) && is_contained(Deps.Unread, Name))
      Kernel.Private.push_back(Name);
    else if (isVariable(Name) && (is_contained(Deps.Settled, Name) ||
                                  isLocalArray(Profile, Loop, Name)))
      Kernel.LastPrivate.push_back(Name);
    else
      Others.push_back(Name);
  }
  addCaveat(Kernel,
            "Each thread needs its own '{0}'; keep the last one if it is read "
            "after the loop.",
            Others);
}

static bool noteIf(bool Applies, const char *Caveat, KernelPlan &Kernel) {
  if (Applies)
    Kernel.Caveats.emplace_back(Caveat);
  return Applies;
}

static bool isArrayStatement(const RunLoop &Source) {
  return isFortranFile(Source.Where.File) &&
         (is_contained(Source.Facts.Markings, Marking::ArraySyntax) ||
          is_contained(Source.Facts.Markings, Marking::MatrixProduct));
}

/// Collapses the loops \p Grid, which are into Run::Loops.
static void addCollapse(const Run &Profile, ArrayRef<unsigned> Grid,
                        KernelPlan &Kernel) {
  const RunLoop &Source = Profile.Loops[Grid[0]];
  // A level in a callee gives threads only once it is inlined.
  Kernel.Collapse = count_if(Grid, [&](unsigned Level) {
    return Profile.Loops[Level].Function == Source.Function;
  });
  noteIf(Kernel.Collapse < Grid.size(),
         "Inline the callee's loop, and collapse it too.", Kernel);
  // Compilers collapse only loops whose bounds are the same in each iteration.
  ArrayRef<unsigned> Fixed =
      Grid.slice(1, Kernel.Collapse - 1).take_while([&](unsigned Level) {
        return !Profile.Loops[Level].Facts.TripCountVaries;
      });
  noteIf(Fixed.size() + 1 < Kernel.Collapse,
         "Give the inner loops fixed bounds, and collapse them too.", Kernel);
  Kernel.Collapse = Fixed.size() + 1;
  noteIf(
      isFortranFile(Source.Where.File) &&
          (isArrayStatement(Source) ||
           is_contained(Source.Facts.Markings, Marking::DoConcurrent) ||
           (Grid.size() > 1 && statementOf(Profile.Loops, Grid[1]) == Grid[0])),
      "Write it as a nest of DO loops.", Kernel);
  // GCC takes nothing between collapsed loops.
  noteIf(Kernel.Collapse > 1 &&
             Profile.Loops[Grid[Kernel.Collapse - 1]].Where.Line >=
                 Source.Where.Line + Kernel.Collapse,
         "Move any statement between the collapsed loops into the innermost.",
         Kernel);
}

/// \p Deps are those of \p Loop, or a part of them.
static void addClauses(const Run &Profile, unsigned Loop,
                       const Dependence &Deps, KernelPlan &Kernel) {
  addReductions(Deps, isFortranFile(Profile.Loops[Loop].Where.File), Kernel);
  addPrivates(Profile, Loop, Kernel);
  addCaveat(Kernel, "Compute '{0}' from the loop's counter.",
            to_vector_of<StringRef>(Deps.Counters));
}

static KernelPlan planNest(const Run &Profile, ArrayRef<unsigned> Nest) {
  KernelPlan Kernel;
  Kernel.LoopId = Profile.Loops[Nest[0]].Id;
  Kernel.Loop = {Profile.Loops[Nest[0]].Where};
  addCollapse(Profile, Nest, Kernel);
  return Kernel;
}

/// The loops \p Nest, which the threads of a team of \p Region share.
static KernelPlan planSharedLoop(const Run &Profile, unsigned Region,
                                 ArrayRef<unsigned> Nest) {
  const RunLoop &Source = Profile.Loops[Nest[0]];
  KernelPlan Shared = planNest(Profile, Nest);
  Dependence Deps = Source.Facts.Deps;
  SmallVector<StringRef> Elements;
  for (const Reduction &Fact : Source.Facts.Deps.Reductions)
    if (!Fact.OnElements && !is_contained(Deps.Settled, Fact.Variable) &&
        none_of(Profile.Loops[Region].Facts.Deps.Reductions,
                [&](const Reduction &Outer) {
                  return !Outer.OnElements && Outer.Variable == Fact.Variable;
                }))
      Elements.push_back(Fact.Variable);
  // The region has the atomic updates.
  erase_if(Deps.Reductions, [&](const Reduction &Fact) {
    return Fact.OnElements || is_contained(Elements, Fact.Variable);
  });
  addCaveat(Shared, "Reduce '{0}' in a local variable.", Elements);
  addClauses(Profile, Nest[0], Deps, Shared);
  return Shared;
}

/// The kernel of a split that has the loops \p Grid around those of \p Nest.
static KernelPlan planPart(const Run &Profile, ArrayRef<unsigned> Grid,
                           ArrayRef<unsigned> Nest) {
  const RunLoop &Source = Profile.Loops[Nest[0]];
  KernelPlan Part = planNest(Profile, Nest);
  Part.Collapse += Grid.size();
  Dependence Deps = Profile.Loops[Grid[0]].Facts.Deps;
  erase_if(Deps.Reductions, [&](const Reduction &Fact) {
    return !Fact.OnElements && !isReduced(Source.Facts.Deps, Fact.Variable);
  });
  addClauses(Profile, Grid[0], Deps, Part);
  return Part;
}

static KernelPlan planOpenMPKernel(const Result &Modeled, unsigned Loop) {
  const Run &Profile = *Modeled.Profile;
  const RunLoop &Source = Profile.Loops[Loop];
  ArrayRef<unsigned> Grid = Modeled.Loops[Loop].GridLoops;
  const LoopMapping &Mapping = Modeled.Loops[Loop].Mapping;
  KernelPlan Kernel;
  Kernel.LoopId = Source.Id;
  Kernel.Loop = {Source.Where};
  noteIf(Modeled.Loops[Loop].RestsOnAssumption,
         "Only assumed parallel: check that first.", Kernel);
  if (noteIf(isArrayStatement(Source) && Mapping.Kind == MappingKind::Flat,
             "Write it as an assignment, if it is not one.", Kernel)) {
    Kernel.Mapping = KernelPlan::ArrayStatement;
    return Kernel;
  }
  if (noteIf(Mapping.Kind == MappingKind::Split,
             "Give each inner nest its own copy of the loops around it, and "
             "move what stands between them into the innermost.",
             Kernel)) {
    Kernel.Mapping = KernelPlan::Split;
    for (ArrayRef<unsigned> Nest : Mapping.InnerNests) {
      Kernel.Inner.push_back(planPart(Profile, Grid, Nest));
      Kernel.Atomics = Kernel.Inner.back().Atomics;
    }
    return Kernel;
  }
  addCollapse(Profile, Grid, Kernel);
  addClauses(Profile, Loop, Source.Facts.Deps, Kernel);
  if (Mapping.Kind == MappingKind::Teams) {
    Kernel.Mapping = KernelPlan::Teams;
    Kernel.TeamThreads = Mapping.TeamThreads;
    for (ArrayRef<unsigned> Nest : Mapping.InnerNests)
      Kernel.Inner.push_back(planSharedLoop(Profile, Loop, Nest));
  }
  return Kernel;
}

/// Leaves to the user what OpenACC cannot say.
static void limitToOpenACC(KernelPlan &Kernel) {
  for (std::string &Caveat : Kernel.Caveats)
    if (size_t At = Caveat.find("'omp "); At != std::string::npos)
      Caveat.replace(At + 1, 3, "acc");
  addCaveat(Kernel,
            "If '{0}' is read after the loop, compute its last value there.",
            to_vector_of<StringRef>(Kernel.LastPrivate));
  append_range(Kernel.Private, std::exchange(Kernel.LastPrivate, {}));
  for (ReductionPlan &Reduced : Kernel.Reductions)
    if (std::exchange(Reduced.Form, ReductionPlan::Builtin) ==
        ReductionPlan::FromStart)
      addCaveat(Kernel, "Start '{0}' from a finite number.",
                {Reduced.Item.Name});
  for_each(Kernel.Inner, limitToOpenACC);
}

/// CUDA has no directives, so its figures come with those of OpenMP.
static ProgrammingModel dialectOf(const Result &Modeled) {
  return Modeled.Options.Programming == ProgrammingModel::OpenACC
             ? ProgrammingModel::OpenACC
             : ProgrammingModel::OpenMP;
}

static KernelPlan planKernel(const Result &Modeled, unsigned Loop) {
  KernelPlan Kernel = planOpenMPKernel(Modeled, Loop);
  if (dialectOf(Modeled) == ProgrammingModel::OpenACC)
    limitToOpenACC(Kernel);
  return Kernel;
}

std::vector<std::string> directiveFor(const Result &Modeled, unsigned Loop) {
  const RunLoop &Source = Modeled.Profile->Loops[Loop];
  if (!Modeled.Loops[Loop].Cost || Source.InSystemHeader || Source.Called ||
      Source.IsBlockCopy)
    return {};
  PortPlan Plan;
  Plan.Programming = dialectOf(Modeled);
  auto &Caveats = Plan.Kernels.emplace_back(planKernel(Modeled, Loop)).Caveats;
  Caveats.emplace_back(
      Plan.Programming == ProgrammingModel::OpenACC
          ? "Copy its arrays in an 'acc data' region around it."
          : "Map its arrays in a 'target data' region around it.");
  if (isFortranFile(Source.Where.File))
    Plan.Language = PortPlan::Fortran;
  Caveats.emplace_back("'offload port' does that, and checks its types, its "
                       "stack and its callees.");
  return printSuggestion(Plan);
}

} // namespace offload
