//===- Rewriter.cpp - The plan's text, and its edits ----------------------===//
//
// What C and Fortran share. No directive is spelled here: lib/Directives prints
// the plan, and a rewriter only puts its lines at their sites.
//
//===----------------------------------------------------------------------===//

#include "Rewriter.h"

#include "../Planning/Ranks.h"
#include "CRewriter.h"
#include "HostDirectives.h"

#include "offload/Directives/Printer.h"
#include "offload/Facts/Wording.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace offload::port {

Site Rewriter::newSite(const TextRange &Text, const Stmt *Statement) {
  assert(Text.Source && "directives stand only in the program's files");
  Anchors.push_back({Text, Statement});
  return {{Text.Source->Path, Text.line()}, unsigned(Anchors.size() - 1)};
}

Site Rewriter::siteOf(const Stmt &S) {
  // A kernel's loop stands for the directive that it loses.
  if (isOnLoop(S) && Ctx.Kernels.count(S.Children[0]))
    return siteOf(*S.Children[0]);
  auto [Entry, IsNew] = Sites.try_emplace(&S);
  return IsNew ? Entry->second = newSite(S.Text, &S) : Entry->second;
}

void Rewriter::addRegion(const DataRegion &Region) {
  Plan.Data.Regions.push_back({siteOf(*Region.First), siteOf(*Region.Last)});
  for (const MapClause &Clause : Region.Maps)
    for (auto [Kind, At] : {std::pair(DataOp::Enter, Region.First),
                            std::pair(DataOp::Exit, Region.Last)})
      Plan.Data.Regions.back().Ops.push_back(
          dataOp(Kind, *At, Region, Clause, Clause.Extent));
  addUpdates(Region);
  bool Waits = Region.Maps.front().Waited;
  for (const TextRange &Branch : Region.LeftOut) {
    Site At = newSite(Branch);
    for (const MapClause &Clause : Region.Maps)
      for (DataOp::KindTy Kind : {DataOp::Fetch, DataOp::Send}) {
        DataOp Op = dataOp(Kind, *Region.First, Region, Clause, Clause.Extent);
        Op.At = At;
        Plan.Data.Updates.push_back(Op);
      }
    if (Waits)
      Plan.Data.Waits.emplace(At, DataOp::Fetch);
  }
  if (!Waits)
    return;
  Plan.Data.Waits.emplace(siteOf(*Region.Last), DataOp::Exit);
  for (const Stmt *Exit : Region.Exits)
    if (Exit)
      Plan.Data.Waits.emplace(siteOf(*Exit), DataOp::Fetch);
}

void Rewriter::addUpdates(const DataRegion &Region) {
  for (const Update &Upd : Region.Updates) {
    DataOp::KindTy Kind = Upd.Kind == Update::To      ? DataOp::Send
                          : Upd.Kind == Update::Leave ? DataOp::EarlyExit
                                                      : DataOp::Fetch;
    if (Upd.Clause->Waited && (Upd.Waits || Upd.Kind == Update::Wait))
      Plan.Data.Waits.emplace(siteOf(*Upd.At), Kind);
    if (Upd.Kind != Update::Wait)
      (Upd.Kind == Update::Leave ? Plan.Data.Regions.back().Ops
                                 : Plan.Data.Updates)
          .emplace_back(dataOp(Kind, *Upd.At, Region, *Upd.Clause, Upd.Extent))
          .Late = Upd.Late;
  }
}

/// Its clauses but for the data.
void Rewriter::addLoop(const Kernel &Launch, KernelPlan &Planned) {
  removeDirectives(Launch);
  if (Launch.Evidence != EvidenceKind::Proved)
    Planned.Comment =
        formatv(Plan.Language == PortPlan::C ? "/* {0} */" : "! {0}",
                formatv("Parallel as {0} in a run; not proved.",
                        keyword(Launch.Evidence)));
  Planned.LoopId = Launch.LoopId;
  Planned.Loop = siteOf(Launch.loop());
  Planned.Collapse = Launch.Grid.size();
  Planned.Private = Launch.Private;
  Planned.FirstPrivate = Launch.FirstPrivate;
  Planned.LastPrivate = Launch.LastPrivate;
  Planned.Reductions = Launch.Reductions;
  for (auto &[Op, Item, Form, Constant, Name] : Planned.Reductions) {
    if (Form != ReductionPlan::FromStart && Form != ReductionPlan::SetsConstant)
      continue;
    Name = Op == ReductionOp::Min   ? "min"
           : Op == ReductionOp::Max ? "max"
                                    : "set";
    unsigned Count = ++NumDeclared[Name];
    Name += "_from_start" + (Count == 1 ? "" : utostr(Count));
  }
}

void Rewriter::addKernel(const Kernel &Launch, KernelPlan &Planned) {
  addLoop(Launch, Planned);
  if ((Planned.TeamThreads = Launch.TeamThreads))
    Planned.Mapping = KernelPlan::Teams;
  for (const Kernel &Shared : Launch.Shared)
    addLoop(Shared, Planned.Inner.emplace_back());
  for (const std::string &Member : Launch.Members)
    Planned.Data.push_back({{Member}, /*CopyIn=*/true});
  addData(Launch, Planned);
  for (const Stmt *Step : Launch.Atomics) {
    if (Step->Parent->Directive == Stmt::Atomic)
      removeDirective(*Step->Parent, Changes);
    Planned.Atomics.push_back(siteOf(*Step));
  }
  addCallees(Launch, Planned);
}

void Rewriter::addDeviceChoice() {
  std::vector<const Stmt *> Directives;
  append_range(Directives, make_first_range(Sites));
  DeviceChoice Choice = planDeviceChoice(Ctx, Directives);
  if (Choice.Refused)
    Plan.Data.Refusals.insert(Plan.Data.Refusals.begin(), *Choice.Refused);
  for (const Stmt *Start : Choice.After)
    Plan.DeviceChoices.push_back(siteOf(*Start));
  addRuntime(Choice.After);
}

Edits Rewriter::run() {
  Plan.Programming = Ctx.Programming;
  for (const DataRegion &Region : Ctx.Regions)
    addRegion(Region);
  for (const DataRegion &Updates : Ctx.CalleeUpdates)
    addUpdates(Updates);

  Plan.Data.Refusals = Ctx.DataRefusals;
  auto Launches = to_vector_of<const Kernel *>(make_second_range(Ctx.Kernels));
  stable_sort(Launches, [](const Kernel *A, const Kernel *B) {
    return std::pair(A->loop().Text.Begin, A->ProfileLoop) <
           std::pair(B->loop().Text.Begin, B->ProfileLoop);
  });
  for (const Kernel *Launch : Launches) {
    for (const auto &[Var, Callee] : Launch->CalleeGlobals) {
      const Function *&First = Globals[Var];
      if (!First || (First->Text.Source == Callee->Text.Source &&
                     Callee->Text.Begin < First->Text.Begin))
        First = Callee;
    }
  }
  for (const ResidentGroup &Group : Ctx.Residents)
    addResidents(Group);
  addDeviceVariables();
  std::set<unsigned> Done;
  for (const Kernel *Launch : Launches)
    // An array statement may have several nests.
    if (Done.insert(Launch->ProfileLoop).second ||
        (Plan.Language == PortPlan::Fortran && Launch->loop().WrittenOut))
      addKernel(*Launch, Plan.Kernels.emplace_back());
  addDeviceChoice();
  if (Ctx.isUnified())
    addFileStarts();
  std::vector<const Stmt *> Edited;
  for (const Insertion &New : printInsertions(Plan)) {
    insert(New);
    if (const Stmt *S = Anchors[New.At.Anchor].Statement)
      Edited.push_back(S);
  }
  dissolveHostRegions(Ctx, Edited, Changes);
  for (const File &Source : Ctx.Program.Files)
    if (!Source.Silenced.empty() && !Ctx.isOpenACC())
      Changes.replace({&Source}, "");
  std::set<const PlainLoop *> Needed, OfOneThread;
  for (const Kernel *Launch : Launches) {
    for (const Stmt *Level : Launch->Grid)
      Needed.insert(Level->WrittenOut);
    for (const Kernel &Shared : Launch->Shared)
      Needed.insert(Shared.loop().WrittenOut);
    forEachStmt(Launch->loop(), [&](const Stmt &S) {
      if (none_of(Launch->Shared, [&](const Kernel &Shared) {
            return Shared.loop().isWithin(S);
          }))
        OfOneThread.insert(S.WrittenOut);
    });
    // A clause has the counters of these.
    if (Plan.Language == PortPlan::Fortran)
      forEachStmt(Launch->loop(),
                  [&](const Stmt &S) { Needed.insert(S.WrittenOut); });
  }
  Changes.restorePlainLoops(Needed, OfOneThread);
  return std::move(Changes);
}

Edits rewrite(PortContext &Ctx, PortPlan &Plan) {
  assert(Plan.Kernels.empty() && "sites are numbered for one plan");
  return Plan.Language == PortPlan::Fortran ? rewriteFortran(Ctx, Plan)
                                            : CRewriter(Ctx, Plan).run();
}

} // namespace offload::port
