//===- Printer.cpp - A plan as lines of source ----------------------------===//

#include "Dialect.h"
#include "offload/Model/Loops/LoopNames.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include <map>
#include <set>

using namespace llvm;

namespace offload {
namespace {

/// The operations at one site that have one kind, condition and row loop.
struct Batch {
  /// Clang takes an array only once in a directive, so there may be several.
  std::vector<std::vector<DataItem>> Directives;
  std::map<std::string, std::set<std::string>> SectionsByName;
  std::vector<std::string> Temporaries;
  bool Waits = false;
};

/// What stands around one site, from the outside in.
struct SiteLines {
  std::vector<std::string> Declarations;
  /// By kind, condition, the head of the row loop or the guard, and
  /// DataOp::Late.
  std::map<std::tuple<DataOp::KindTy, std::string, std::string, bool>, Batch>
      Batches;
  std::vector<std::string> Prologue, Epilogue, Translations;
  /// The directives on the site itself.
  Enclosure Attached;

  void add(const DataOp &Op);
  Insertion print(const Site &At, const Dialect &Spell, bool Fortran) const;
};

} // namespace

/// The one place that names the dialects.
static std::unique_ptr<Dialect> chooseDialect(const PortPlan &Plan) {
  assert(Plan.Programming != ProgrammingModel::CUDA && "it has no directives");
  return Plan.Programming == ProgrammingModel::OpenACC
             ? createOpenACC(Plan.Language)
             : createOpenMP(Plan.Language);
}

/// By the rank in the whole job: to find the rank within a node takes a
/// collective call, which another program of the job would not make.
static std::vector<std::string> deviceChoice(const RuntimeCalls &Calls,
                                             bool Fortran) {
  if (Fortran)
    return {"! Neighbouring ranks take different devices.",
            "!$ block",
            "!$ use omp_lib",
            "!$ integer :: world_rank, rank_status",
            "!$ call MPI_Comm_rank(MPI_COMM_WORLD, world_rank, rank_status)",
            "!$ if (omp_get_num_devices() > 1) then",
            ("!$ call omp_set_default_device(mod(world_rank, "
             "omp_get_num_devices()))"),
            "!$ end if",
            "!$ end block"};
  return {formatv("#ifdef {0}", Calls.Macro),
          "{",
          "/* Neighbouring ranks take different devices. */",
          formatv("int world_rank, num_devices = {0};", Calls.CountDevices),
          "MPI_Comm_rank(MPI_COMM_WORLD, &world_rank);",
          formatv("if (num_devices > 1) {0};",
                  formatv(Calls.ChooseDevice, "world_rank % num_devices")),
          "}",
          "#endif"};
}

void SiteLines::add(const DataOp &Op) {
  std::string Head;
  if (Op.Rows)
    Head = formatv("for (long {0} = {1}; {0} < {2}; {0}++) {{",
                   Op.Rows->Counter, Op.Rows->First, Op.Rows->End);
  if (!Op.Guard.empty())
    Head = "if (" + Op.Guard + ") then";
  auto &[Directives, SectionsByName, Temporaries, Waits] =
      Batches[{Op.Kind, Op.Condition, Head, Op.Late}];
  if (!Op.Temporary.empty() && !is_contained(Temporaries, Op.Temporary))
    Temporaries.push_back(Op.Temporary);
  std::set<std::string> &Sections = SectionsByName[Op.Item.Section.Name];
  if (!Sections.insert(Op.Item.Section.text()).second)
    return;
  Directives.resize(std::max(Directives.size(), Sections.size()));
  Directives[Sections.size() - 1].push_back(Op.Item);
}

static std::string associate(ArrayRef<std::string> Associations) {
  return "associate (" + join(Associations, ", ") + ")";
}

/// Adds the names of \p Temporaries, each `name => array`. One that starts with
/// the declaration of a pointer goes through that.
static void associate(ArrayRef<std::string> Temporaries, Enclosure &Around) {
  std::vector<std::string> Declarations, Assignments, Associations;
  for (StringRef Text : Temporaries) {
    auto [Declaration, Array] = Text.split(" => ");
    StringRef Name = Declaration.split(":: ").second.split('(').first;
    Associations.push_back(Name.empty() ? Text.str()
                                        : formatv("{0} => {0}", Name));
    if (Name.empty())
      continue;
    Declarations.push_back(Declaration.str());
    Assignments.push_back(formatv("{0} => {1}", Name, Array));
  }
  if (!Declarations.empty()) {
    Around.Before.emplace_back("block");
    append_range(Around.Before, concat<std::string>(Declarations, Assignments));
    Around.After.insert(Around.After.begin(), "end block");
  }
  Around.Before.push_back(associate(Associations));
  Around.After.insert(Around.After.begin(), "end associate");
}

Insertion SiteLines::print(const Site &At, const Dialect &Spell,
                           bool Fortran) const {
  Enclosure Lines = {Declarations};
  bool HasWaited[2] = {};
  for (const auto &[Key, Ops] : Batches) {
    const auto &[Kind, Condition, Head, Late] = Key;
    bool After = Late || DataOp::standsAfter(Kind);
    std::vector<std::string> &Side = After ? Lines.After : Lines.Before;
    if (Ops.Waits && !std::exchange(HasWaited[After], true))
      Side.push_back(Spell.wait());
    Enclosure Around;
    if (!Fortran && (!Head.empty() || !Ops.Temporaries.empty()))
      Around = {{Head.empty() ? "{" : Head}, {"}"}};
    else if (!Head.empty())
      Around = {{Head}, {"end if"}};
    if (!Fortran)
      append_range(Around.Before, Ops.Temporaries);
    else if (!Ops.Temporaries.empty())
      associate(Ops.Temporaries, Around);
    append_range(Side, Around.Before);
    for (ArrayRef<DataItem> Items : Ops.Directives)
      Side.push_back(Spell.data(Kind, Items, Condition));
    append_range(Side, Around.After);
  }
  append_range(Lines.After, Translations);
  append_range(Lines.Before, Prologue);
  llvm::copy(Epilogue, std::inserter(Lines.After, Lines.After.begin()));
  bool AddsStatements = !Lines.Before.empty() || !Lines.After.empty();
  append_range(Lines.Before, Attached.Before);
  llvm::copy(Attached.After, std::inserter(Lines.After, Lines.After.begin()));
  return {At, Lines, AddsStatements, !Declarations.empty()};
}

static Enclosure withComment(const KernelPlan &Kernel, Enclosure Directive) {
  if (!Kernel.Comment.empty())
    Directive.Before.insert(Directive.Before.begin(), Kernel.Comment);
  return Directive;
}

/// What the pointers lead to is on the device already.
static Enclosure attachments(const KernelPlan &Kernel, const Dialect &Spell) {
  if (Kernel.Tables.empty())
    return {};
  std::vector<DataItem> Tables, Pointers;
  for (const std::string &Name : Kernel.Tables)
    Tables.push_back({{Name}, /*CopyIn=*/true});
  for (const std::string &Name : Kernel.Attached)
    Pointers.push_back({{Name}});
  Enclosure Lines = {{Spell.data(DataOp::Enter, Tables, "")}};
  for (auto [Kind, Side] : {std::pair(DataOp::Enter, &Lines.Before),
                            std::pair(DataOp::Exit, &Lines.After)}) {
    if (Pointers.empty())
      break;
    append_range(*Side, Kernel.AttachStart);
    Side->push_back(Spell.data(Kind, Pointers, ""));
    append_range(*Side, Kernel.AttachEnd);
  }
  for (DataItem &Table : Tables)
    Table.CopyIn = false;
  Lines.After.push_back(Spell.data(DataOp::Exit, Tables, ""));
  return Lines;
}

std::vector<Insertion> printInsertions(const PortPlan &Plan) {
  bool Fortran = Plan.Language == PortPlan::Fortran;
  std::unique_ptr<Dialect> Spell = chooseDialect(Plan);
  std::map<Site, SiteLines> Sites;
  for (const Site &At : Plan.Data.FileStarts) {
    std::vector<std::string> &Lines = Sites[At].Declarations;
    // A compiler takes the requirement once in a unit.
    if (Plan.Data.StartsMayRepeat)
      Lines = {"#ifndef UNIFIED_MEMORY_REQUIRED",
               "#define UNIFIED_MEMORY_REQUIRED", Spell->unifiedMemory(),
               "#endif"};
    else
      Lines = {Spell->unifiedMemory()};
  }
  const RuntimeCalls Calls = Spell->runtime();
  for (const Site &At : Plan.RuntimeIncludes)
    Sites[At].Declarations = {formatv("#ifdef {0}", Calls.Macro),
                              formatv("#include <{0}>", Calls.Header),
                              "#endif"};
  for (const Site &At : Plan.DeviceChoices)
    Sites[At].Epilogue = deviceChoice(Calls, Fortran);
  for (const auto &[At, Text] : Plan.Declarations)
    Sites[At].Declarations.push_back(Text);
  for (const DataRegionPlan &Region : Plan.Data.Regions)
    for (const DataOp &Op : Region.Ops)
      Sites[Op.At].add(Op);
  for (const DataOp &Op :
       concat<const DataOp>(Plan.Data.Lifetimes, Plan.Data.Updates))
    Sites[Op.At].add(Op);
  for (const auto &[At, Temporaries, Loop, Pointers] : Plan.Data.Translations) {
    std::vector<std::string> &Lines = Sites[At].Translations;
    append_values(Lines, "{",
                  "/* The device's table gets the device's addresses. */");
    append_range(Lines, Temporaries);
    KernelPlan Flat;
    Flat.UsesResidents = true;
    Flat.ResidentPointers = Pointers;
    append_range(Lines, Spell->kernel(Flat).Before);
    append_range(Lines, Loop);
    Lines.emplace_back("}");
  }
  for (const auto &[At, Kind] : Plan.Data.Waits)
    Sites[At].Batches[{Kind, "", "", false}].Waits = true;
  for (const auto &[At, Name] : Plan.Data.DeviceVariables)
    Sites[At].Declarations.push_back(Spell->deviceVariable(Name));
  for (const auto &[At, Arrays] : Plan.Data.DeviceBuffers)
    Sites[At].Attached = Spell->deviceAddresses(join(Arrays, ", "));
  for (const auto &[At, Name] : Plan.ExternalCallees)
    append_range(Sites[At].Declarations, Spell->externalFunction(Name));

  for (const KernelPlan &Kernel : Plan.Kernels) {
    SiteLines &Loop = Sites[Kernel.Loop];
    if (!Fortran)
      append_range(Loop.Declarations, Kernel.Temporaries);
    append_range(Loop.Declarations, Spell->declarations(Kernel));
    Loop.Prologue = Kernel.RepeatStart;
    Loop.Epilogue = Kernel.RepeatEnd;
    if (Fortran && !Kernel.Temporaries.empty()) {
      Loop.Prologue.push_back(associate(Kernel.Temporaries));
      Loop.Epilogue.insert(Loop.Epilogue.begin(), "end associate");
    }
    for (const auto &[At, Text] : Kernel.Additions)
      Sites[At].Epilogue.push_back(Text);
    if (!Kernel.DeviceAssignments.empty()) {
      const Enclosure Serial = Spell->serialKernel();
      append_range(Loop.Prologue,
                   concat<const std::string>(
                       Serial.Before, Kernel.DeviceAssignments, Serial.After));
    }
    for (const Enclosure &Copies :
         {attachments(Kernel, *Spell), Spell->forcedCopies(Kernel)}) {
      append_range(Loop.Prologue, Copies.Before);
      llvm::copy(Copies.After,
                 std::inserter(Loop.Epilogue, Loop.Epilogue.begin()));
    }
    if (!Kernel.RunCondition.empty())
      Loop.Prologue.push_back("if (" + Kernel.RunCondition + ")");
    Loop.Attached = withComment(Kernel, Spell->kernel(Kernel));
    for (const KernelPlan &Shared : Kernel.Inner) {
      SiteLines &Inner = Sites[Shared.Loop];
      append_range(Inner.Declarations, Spell->declarations(Shared));
      Inner.Attached = withComment(Shared, {{Spell->sharedLoop(Shared)}});
    }
    for (const Site &Update : Kernel.Atomics)
      Sites[Update].Attached = {{Spell->atomic()}};
    for (const Site &Callee : Kernel.Callees)
      Sites[Callee].Attached = Spell->deviceFunction();
  }
  std::vector<Insertion> Insertions;
  Insertions.reserve(Sites.size());
  for (const auto &[At, Lines] : Sites)
    Insertions.push_back(Lines.print(At, *Spell, Fortran));
  return Insertions;
}

static Enclosure withCaveats(const KernelPlan &Kernel, Enclosure Directive,
                             const Dialect &Spell,
                             const std::string &CommentStart) {
  Enclosure Lines = {{}, Directive.After};
  for (const std::string &Caveat : Kernel.Caveats)
    Lines.Before.push_back(CommentStart + Caveat);
  append_range(Lines.Before, Spell.declarations(Kernel));
  append_range(Lines.Before, Directive.Before);
  return Lines;
}

/// What stands at the outermost loop of \p Kernel, for the user to finish.
static Enclosure outerLines(const KernelPlan &Kernel, const Dialect &Spell,
                            const std::string &CommentStart) {
  if (Kernel.Mapping != KernelPlan::Split)
    return withCaveats(Kernel, Spell.kernel(Kernel), Spell, CommentStart);
  Enclosure Lines = withCaveats(Kernel, {}, Spell, CommentStart);
  for (const KernelPlan &Part : Kernel.Inner) {
    Lines.Before.push_back(CommentStart + "Before the copy that has " +
                           shortPosition(Part.Loop.Where) + ":");
    append_range(Lines.Before, outerLines(Part, Spell, CommentStart).Before);
  }
  return Lines;
}

static Enclosure sharedLines(const KernelPlan &Loop, const Dialect &Spell,
                             const std::string &CommentStart) {
  return withCaveats(Loop, {{Spell.sharedLoop(Loop)}}, Spell, CommentStart);
}

std::vector<std::string> printSuggestion(const PortPlan &Plan) {
  const KernelPlan &Kernel = getSingleElement(Plan.Kernels);
  std::unique_ptr<Dialect> Spell = chooseDialect(Plan);
  std::string CommentStart = Plan.Language == PortPlan::C ? "// " : "! ";
  auto [Lines, After] = outerLines(Kernel, *Spell, CommentStart);
  append_range(Lines, After);
  if (Kernel.Mapping != KernelPlan::Teams)
    return Lines;
  using Words = std::vector<std::string>;
  MapVector<Words, Words, std::map<Words, unsigned>> PositionsByLines;
  for (const KernelPlan &Loop : Kernel.Inner)
    PositionsByLines[sharedLines(Loop, *Spell, CommentStart).Before].push_back(
        shortPosition(Loop.Loop.Where));
  for (const auto &[Shared, Positions] : PositionsByLines) {
    Lines.push_back(formatv("{0}Before the loop{1} at {2}:", CommentStart,
                            Positions.size() > 1 ? "s" : "",
                            join(Positions, ", ")));
    append_range(Lines, Shared);
  }
  return Lines;
}

} // namespace offload
