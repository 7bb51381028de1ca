//===- Price.cpp - What the patch costs, as it is written -----------------===//

#include "Price.h"
#include "../Analysis/Extents.h"
#include "offload/Model/Transfer/Link.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"
#include <cmath>

using namespace llvm;

namespace offload::port {
namespace {

using Values = std::map<const Symbol *, double>;

std::optional<double> evaluate(const Formula &Size, const Values &Sizes) {
  if (!Size.valid())
    return std::nullopt;
  double Sum = Size.constant();
  for (const auto &[Factors, Times] : Size.terms()) {
    double Product = Times;
    for (const Symbol *Sym : Factors) {
      std::optional<double> Value;
      if (auto Entry = Sizes.find(Sym); Entry != Sizes.end())
        Value = Entry->second;
      else if (Sym->Kind == Symbol::Quotient && evaluate(Sym->Dividend, Sizes))
        Value = std::floor(*evaluate(Sym->Dividend, Sizes) /
                           evaluate(Sym->Divisor, Sizes).value_or(1));
      if (!Value)
        return std::nullopt;
      Product *= *Value;
    }
    Sum += Product;
  }
  return Sum;
}

class Pricer {
public:
  Pricer(PortContext &Ctx, const LoopIndex &Loops, const Result &Modeled)
      : Ctx(Ctx), Modeled(Modeled), Profile(*Modeled.Profile),
        Executions(Ctx, Loops, Modeled), Wire(Modeled.Target, Modeled.Options) {
  }

  Prediction run();
  /// Returns the time of its copies over the whole run.
  double chargeResidents(const ResidentGroup &Group);
  double secondsToSend(const ObjectSet &Objects) const;

  LaunchCopySeconds OwnCopies;
  /// Over the whole run, by an array and the function that names it.
  std::map<std::pair<const Symbol *, const Function *>, double> ArraySeconds;

private:
  double bytesOf(unsigned Object) const;
  double chargeBytes(CopyDirection Direction, double Copies, double Bytes,
                     const Stmt &At);
  TripCountList distinctCounts(const TripCountList &Counts) const;
  double meanTripsOf(const Totals &Ran) const;
  void learn(const TripCountList &Counts, const Stmt &At, Values &Sizes);
  double objectBytes(const Symbol &Base) const;
  double fortranBytes(const Symbol &Base, const Section &Extent,
                      const TripCountList &Counts, const Stmt &At,
                      std::optional<double> ObjectBytes);
  double charge(CopyDirection Direction, const Symbol &Base,
                const Section &Extent, double Times,
                const TripCountList &Counts, const Stmt &At,
                std::optional<double> ObjectBytes = {});
  void chargeUpdates(const DataRegion &Region, double Share);
  double residentShare(const DataRegion &Updates) const;

  PortContext &Ctx;
  const Result &Modeled;
  const Run &Profile;
  RunCounts Executions;
  Link Wire;
  Prediction Priced;
  double CopySeconds = 0;
  /// The lines of the calls in which the present clause copies nothing.
  std::set<unsigned> SparedCalls;
  std::map<const Stmt *, TripCountList> TripsOf;
};

} // namespace

static void addConstants(PortContext &Ctx, const Formula &Size, const Stmt &At,
                         Values &Sizes) {
  for (const Symbol *Factor : Size.symbols())
    if (!Sizes.count(Factor))
      if (std::optional<double> Value = constantValue(Ctx, *Factor, At))
        Sizes[Factor] = *Value;
}

/// Without the calls in `SparedCalls`, whose sizes may be far from the others'.
double Pricer::meanTripsOf(const Totals &Ran) const {
  double Entries = 0, Iterations = 0;
  for (unsigned Index : Ran.Contexts) {
    const Context &Place = Profile.Contexts[Index], *Call = &Place;
    while (Call->isLoop())
      Call = &Profile.Contexts[Call->Parent];
    if (SparedCalls.count(Call->CalledAt.Line))
      continue;
    Entries += Place.Entries;
    Iterations += Place.Iterations;
  }
  return Entries > 0 ? Iterations / Entries
                     : double(Ran.Iterations) / Ran.Entries;
}

/// Solves each mean trip count that has one unknown symbol for that.
void Pricer::learn(const TripCountList &Counts, const Stmt &At, Values &Sizes) {
  for (const Formula &Count : make_second_range(Counts))
    addConstants(Ctx, Count, At, Sizes);
  for (size_t Before = -1; Before != Sizes.size();) {
    Before = Sizes.size();
    for (const auto &[Loop, Count] : Counts) {
      std::vector<const Symbol *> Unknowns = Count.symbols();
      erase_if(Unknowns, [&](const Symbol *Sym) { return Sizes.count(Sym); });
      const Totals *Ran = Executions.totalsOf(*Loop);
      if (Unknowns.size() != 1 || Unknowns[0]->Kind == Symbol::Counter ||
          !Ran || !Ran->Entries)
        continue;
      double Mean = meanTripsOf(*Ran);
      auto TripsAt = [&, &Count = Count](double Value) {
        Sizes[Unknowns[0]] = Value;
        return *evaluate(Count, Sizes);
      };
      double Low = 0, High = 0x1p40;
      bool Rises = TripsAt(High) > TripsAt(Low);
      while (High - Low > 1e-3)
        ((TripsAt((Low + High) / 2) < Mean) == Rises ? Low : High) =
            (Low + High) / 2;
    }
  }
}

/// The largest object that the run touched by this name.
double Pricer::objectBytes(const Symbol &Base) const {
  uint64_t Bytes = 0;
  for (const DataAccess &Recorded : Profile.Accesses)
    if (Recorded.Array == Base.bareName() || Recorded.Array == Base.text())
      Bytes =
          std::max(Bytes, Profile.Objects[Recorded.Targets[0].Object].Bytes);
  return Bytes;
}

/// In the run, or 0 if that did not make it. The profile knows an allocation by
/// the line of a call that leads to it.
double Pricer::bytesOf(unsigned Object) const {
  const MemoryObject &Whole = Ctx.Memory.object(Object);
  if (Whole.Decl && !Whole.Decl->Ty->Bytes && Whole.Decl->IsFortran)
    return objectBytes(*Ctx.Symbols.variable(*Whole.Decl));
  if (!Whole.Allocation)
    return Whole.Decl ? Whole.Decl->Ty->Bytes : 0;
  const Expr *Call = Whole.Allocation;
  for (const CallContext *Up = Whole.CallCtx; Call;
       Call = Up->Call, Up = Up->Caller) {
    const TextRange &Text = Call->Text.Source ? Call->Text : Call->Parent->Text;
    if (!Text.Source)
      continue;
    unsigned First = Text.line(), Last = First + Text.text().count('\n');
    // Several may be made in one line, each after its name.
    StringRef Before = StringRef(Text.Source->Code).take_front(Text.Begin);
    Before = Before.take_front(Before.rfind('=')).rtrim();
    if (Up->Fn->IsFortran)
      forEachExpr(*Call->Parent, [&](const Expr &Step) {
        if (Step.Kind == Expr::Assign && Step.Operands[1] == Call)
          Before = Step.assignedVar() ? Step.assignedVar()->Name
                                      : Step.operand(0).Name;
      });
    double Bytes[2] = {}, Count[2] = {}, PoolBytes = 0;
    for (const DataObject &Profiled : Profile.Objects) {
      if (Profiled.Where.Line < First || Profiled.Where.Line > Last ||
          sys::path::filename(Profiled.Where.File) !=
              sys::path::filename(Text.Source->Path))
        continue;
      if (Profiled.Kind == ObjectKind::Pool) {
        PoolBytes += Profiled.Bytes;
        continue;
      }
      bool IsNamed = !Profiled.Name.empty() && Before.ends_with(Profiled.Name);
      Bytes[IsNamed] +=
          double(Profiled.Bytes) / std::max<uint64_t>(Profiled.Blocks, 1);
      ++Count[IsNamed];
    }
    if (PoolBytes > 0 && Count[1] == 0)
      return PoolBytes;
    if (bool IsNamed = Count[1] > 0; Count[IsNamed] > 0)
      return Bytes[IsNamed] / Count[IsNamed];
  }
  return 0;
}

double Pricer::secondsToSend(const ObjectSet &Objects) const {
  double Bytes = 0;
  for (unsigned Id : Objects)
    Bytes += bytesOf(Id);
  return Wire.seconds(Objects.count(), Bytes);
}

/// These two return the time over the whole run.
double Pricer::chargeBytes(CopyDirection Direction, double Copies, double Bytes,
                           const Stmt &At) {
  (Direction == CopyDirection::ToDevice ? Priced.ToDeviceBytes
                                        : Priced.FromDeviceBytes) += Bytes;
  double Seconds = Wire.seconds(Copies, Bytes);
  CopySeconds += Executions.shareInMainLoop(At) * Seconds;
  return Seconds;
}

/// Its bounds are not known, so each dimension is taken to be as long as any.
double Pricer::fortranBytes(const Symbol &Base, const Section &Extent,
                            const TripCountList &Counts, const Stmt &At,
                            std::optional<double> ObjectBytes) {
  double Bytes = ObjectBytes.value_or(0);
  if (!ObjectBytes)
    for (const CallContext *CallCtx : Ctx.Memory.contextsOf(*At.Owner))
      for (unsigned Id : Ctx.elementsOf(*CallCtx, Base).Objects)
        Bytes = std::max(Bytes, bytesOf(Ctx.Memory.wholeOf(Id)));
  if (Bytes == 0)
    Bytes = objectBytes(Base);
  const Type *Element = Base.Ty;
  while (Element->Element)
    Element = Element->Element;
  if (Extent.All || !Element->Bytes)
    return Bytes;
  double Side = std::pow(Bytes / Element->Bytes, 1.0 / Base.Ty->Rank);
  Values Sizes;
  addConstants(Ctx, Extent.length(), At, Sizes);
  learn(Counts, At, Sizes);
  double Part = evaluate(Extent.length(), Sizes).value_or(Side) *
                Element->Bytes *
                std::pow(Side, Base.Ty->Rank - 1 - Extent.Outer.size());
  return Bytes > 0 ? std::min(Bytes, Part) : Part;
}

double Pricer::charge(CopyDirection Direction, const Symbol &Base,
                      const Section &Extent, double Times,
                      const TripCountList &Counts, const Stmt &At,
                      std::optional<double> ObjectBytes) {
  if (Times <= 0)
    return 0;
  MaybeFormula RowBytes = elementBytes(Ctx, Base);
  if (Extent.Columns)
    RowBytes = (Extent.Columns->size()) * Base.Ty->Element->Element->Bytes;
  MaybeFormula Total = Ctx.Symbols.apply(
      Op::Mul,
      Extent.Stride ? Extent.Stride->Count * Extent.Stride->Width
                    : Extent.length(),
      RowBytes);
  Values Sizes;
  addConstants(Ctx, Total.value_or(0), At, Sizes);
  addConstants(Ctx, Extent.pieces(), At, Sizes);
  if (Total && !evaluate(*Total, Sizes))
    learn(Counts, At, Sizes);
  std::optional<double> Bytes = Total ? evaluate(*Total, Sizes) : std::nullopt;
  if (Base.Ty->Rank)
    Bytes = fortranBytes(Base, Extent, Counts, At, ObjectBytes);
  else if (!Bytes || (Extent.Whole && ObjectBytes))
    Bytes = ObjectBytes ? *ObjectBytes : objectBytes(Base);
  // Only callees may have touched it, by names of their own.
  if (*Bytes == 0 && !(Total && evaluate(*Total, Sizes)))
    for (const CallContext *CallCtx : Ctx.Memory.contextsOf(*At.Owner))
      for (unsigned Id :
           Ctx.Memory.wholesOf(Ctx.elementsOf(*CallCtx, Base).Objects))
        Bytes = std::max(*Bytes, bytesOf(Id));
  double Seconds = chargeBytes(
      Direction, Times * evaluate(Extent.pieces(), Sizes).value_or(1),
      Times * std::max(0.0, std::round(*Bytes)), At);
  if (!ObjectBytes)
    ArraySeconds[{&Base, At.Owner}] += Seconds;
  return Seconds;
}

double Pricer::chargeResidents(const ResidentGroup &Group) {
  double Seconds = 0;
  for (const ObjectStep &Step : Group.Steps) {
    double Bytes = 0, NumObjects = 0;
    for (unsigned Id : Step.Objects & Group.Objects) {
      double ObjectBytes = bytesOf(Id);
      Bytes += ObjectBytes;
      NumObjects += ObjectBytes > 0;
    }
    if (NumObjects == 0 || Step.IsUndefined)
      continue;
    const Stmt &At = *Step.At;
    double Times =
        Executions.runsOf(At) * Executions.shareOf(*At.Owner, Step.Contexts);
    if (Step.Kind == DataOp::Enter)
      Times = std::max(Times, 1.0);
    CopyDirection Direction = Step.Kind == DataOp::Fetch
                                  ? CopyDirection::FromDevice
                                  : CopyDirection::ToDevice;
    Bytes /= NumObjects;
    if (Step.Base) {
      auto [Trips, IsNew] = TripsOf.try_emplace(&At);
      if (IsNew && Times > 0)
        Trips->second = summarizeAccesses(Ctx, &At).trips();
      Seconds += charge(Direction, *Step.Base, Step.Extent, Times,
                        Trips->second, At, Bytes);
      continue;
    }
    if (Step.Span.Ty && Step.Span.Count == "1")
      Bytes = Step.Span.Ty->Element->Bytes;
    Seconds += chargeBytes(Direction, Times, Times * Bytes, At);
  }
  return Seconds;
}

/// The first loop that ran with each count, since a second tells nothing new.
/// Nor does the mean of a loop that has another count in each call.
TripCountList Pricer::distinctCounts(const TripCountList &Counts) const {
  TripCountList Distinct;
  std::map<const Stmt *, std::set<Formula>> ByLoop;
  for (const auto &[Loop, Count] : Counts)
    ByLoop[Loop].insert(Count);
  std::set<Formula> Seen;
  for (const auto &[Loop, Count] : Counts)
    if (Executions.totalsOf(*Loop) && Executions.totalsOf(*Loop)->Entries &&
        ByLoop[Loop].size() == 1 && Seen.insert(Count).second)
      Distinct.emplace_back(Loop, Count);
  return Distinct;
}

void Pricer::chargeUpdates(const DataRegion &Region, double Share) {
  const TripCountList AroundRegion = distinctCounts(Region.TripCounts);
  for (const Update &Step : Region.Updates) {
    if (Step.Kind != Update::From && Step.Kind != Update::To)
      continue;
    // Here the counters of the loops around it have names.
    auto Counts = AroundRegion;
    append_range(Counts, summarizeAccesses(Ctx, Step.At).trips());
    charge(Step.Kind == Update::To ? CopyDirection::ToDevice
                                   : CopyDirection::FromDevice,
           *Step.Clause->Base, Step.Extent, Share * Executions.runsOf(*Step.At),
           Counts, *Step.At);
  }
}

/// The share of its function's calls in which the array of a callee's updates
/// is on the device.
double Pricer::residentShare(const DataRegion &Updates) const {
  const Function &Owner = *Updates.First->Owner;
  for (const auto &[Loop, Launch] : Ctx.Kernels)
    for (const MapClause &Clause : Launch->Maps)
      if (Loop->Owner == &Owner && Clause.Base == Updates.Maps.front().Base)
        return Executions.shareOf(Owner, Clause.Resident);
  return 1;
}

Prediction Pricer::run() {
  const std::optional<MainLoop> &Main = Modeled.Summary.Main;
  const RunPart &Part =
      Main ? static_cast<const RunPart &>(*Main) : Modeled.Program;
  // The model has priced the pages that migrate, and the host waits.
  if (Ctx.isUnified()) {
    // A page that a kernel is the first to touch faults too, with no bytes.
    double FreshBytes =
        Modeled.Program.DeviceBytes.value_or(0) - Part.Regions.ToDeviceBytes;
    double Faults =
        Main || FreshBytes <= 0
            ? 0
            : FreshBytes /
                  std::max({1.0, Modeled.Target[DeviceParam::PageBytes],
                            Modeled.Target[DeviceParam::FaultBytes]});
    Priced.Speedup = Part.speedupAt(
        Part.runningSeconds() + Part.OverlapSeconds + Wire.seconds(Faults, 0));
    Priced.ToDeviceBytes = Part.Regions.ToDeviceBytes;
    Priced.FromDeviceBytes = Part.Regions.FromDeviceBytes;
    return Priced;
  }
  double WaitSeconds = 0;
  std::set<unsigned> Done;
  for (const auto &[Loop, Launch] : Ctx.Kernels) {
    const std::optional<Estimate> &Cost =
        Modeled.Loops[Launch->ProfileLoop].Cost;
    if (!Done.insert(Launch->ProfileLoop).second || !Cost)
      continue;
    // The model's launch has the time for these.
    Priced.ToDeviceBytes += Cost->Launches * Launch->ResultBytes;
    Priced.FromDeviceBytes += Cost->Launches * Launch->ResultBytes;
    double Share = Executions.shareInMainLoop(*Loop);
    if (Launch->setsGlobals())
      WaitSeconds += Share * Cost->SyncTaxSeconds;
    // Where launches can queue, the model takes it that they do.
    if (!Launch->Queued && Modeled.Target.runtime().Queues)
      WaitSeconds +=
          Share * std::max(0.0, Cost->SyncTaxSeconds - Cost->LaunchTaxSeconds);
    // The model has paid for `nowait` only if it found an overlap worth that.
    if (Launch->Queued && Modeled.Program.OverlapSeconds == 0)
      WaitSeconds +=
          Share * Cost->Launches * Modeled.Target.runtime().DeferredSeconds;
    double CopiedBefore = CopySeconds;
    // To attach a pointer and to detach it each take a small copy.
    if (const Totals *Ran = Executions.totalsOf(*Launch->Grid.back());
        Ran && !Launch->Attached.empty())
      chargeBytes(CopyDirection::ToDevice,
                  2.0 * Ran->Iterations * Launch->Attached.size(), 0, *Loop);
    // Each is a copy of its record, and one of the device's pointer.
    for (const Symbol *View : Launch->Views)
      chargeBytes(CopyDirection::ToDevice, 2 * Cost->Launches,
                  Cost->Launches * (View->Parent->Ty->Bytes + View->Ty->Bytes),
                  *Loop);
    for (const MapClause &Clause : Launch->Maps) {
      if (Clause.Present)
        continue;
      DataItem Copies = Ctx.copiesOf(*Launch, Clause);
      SaveAndRestore OnlyHere(SparedCalls);
      for (const CallContext *CallCtx : Clause.Resident)
        if (CallCtx->Call)
          SparedCalls.insert(CallCtx->Call->Text.line());
      double Times = Cost->Launches *
                     (1 - Executions.shareOf(*Loop->Owner, Clause.Resident));
      charge(CopyDirection::ToDevice, *Clause.Base, Clause.Extent,
             Copies.CopyIn * Times, Launch->TripCounts, *Loop);
      charge(CopyDirection::FromDevice, *Clause.Base, Clause.Extent,
             Copies.CopyOut * Times, Launch->TripCounts, *Loop);
    }
    OwnCopies[Launch->ProfileLoop] = CopySeconds - CopiedBefore;
  }
  for (const DataRegion &Region : Ctx.Regions) {
    const Stmt &First = *Region.First;
    const TripCountList Counts = distinctCounts(Region.TripCounts);
    for (const MapClause &Clause : Region.Maps) {
      double Times = Executions.runsOf(First) *
                     (1 - Executions.shareOf(*First.Owner, Clause.Resident));
      charge(CopyDirection::ToDevice, *Clause.Base, Clause.Extent,
             Clause.CopyIn * Times, Counts, First);
      charge(CopyDirection::FromDevice, *Clause.Base, Clause.Extent,
             Clause.CopyOut * Times, Counts, First);
    }
    chargeUpdates(Region, 1);
  }
  for (const DataRegion &Region : Ctx.CalleeUpdates)
    chargeUpdates(Region, residentShare(Region));
  for (const ResidentGroup &Group : Ctx.Residents)
    chargeResidents(Group);
  // The model also counts the copies before the loop that grow with its steps.
  if (Main)
    CopySeconds = std::max(CopySeconds, Main->Regions.TransferTaxSeconds);
  bool Overlaps = all_of(
      Ctx.Kernels, [](const auto &Entry) { return Entry.second->Queued; });
  Priced.Speedup = Part.speedupAt(
      Part.runningSeconds() - Part.Regions.TransferTaxSeconds + CopySeconds +
      WaitSeconds + (Overlaps ? 0 : Part.OverlapSeconds));
  return Priced;
}

struct CopyPrices::Details {
  Pricer Patch;
  /// The objects of each array that has sections, and the time of those.
  std::vector<std::pair<ObjectSet, double>> Arrays = {};
};

CopyPrices::CopyPrices(PortContext &Ctx, const LoopIndex &Loops,
                       const Result &Modeled)
    : Impl(new Details{{Ctx, Loops, Modeled}}) {
  Impl->Patch.run();
  for (const auto &[Array, Seconds] : Impl->Patch.ArraySeconds) {
    ObjectSet Parts;
    for (const CallContext *CallCtx : Ctx.Memory.contextsOf(*Array.second))
      Parts |= Ctx.elementsOf(*CallCtx, *Array.first).Objects;
    Impl->Arrays.emplace_back(Ctx.Memory.wholesOf(Parts), Seconds);
  }
}

CopyPrices::~CopyPrices() = default;

double CopyPrices::ofSections(const ObjectSet &Objects) const {
  double Sum = 0;
  for (const auto &[Reached, Seconds] : Impl->Arrays)
    Sum += Reached.intersects(Objects) ? Seconds : 0;
  return Sum;
}

double CopyPrices::ofOneCopy(const ObjectSet &Objects) const {
  return Impl->Patch.secondsToSend(Objects);
}

double CopyPrices::of(const ResidentGroup &Group) const {
  return Impl->Patch.chargeResidents(Group);
}

Prediction priceAsWritten(PortContext &Ctx, const LoopIndex &Loops,
                          const Result &Modeled, LaunchCopySeconds *OwnCopies) {
  Pricer Patch(Ctx, Loops, Modeled);
  Prediction Priced = Patch.run();
  if (OwnCopies)
    *OwnCopies = std::move(Patch.OwnCopies);
  return Priced;
}

} // namespace offload::port
