//===- AccessSummary.cpp - What some statements do with memory ------------===//

#include "Executor.h"

using namespace llvm;

namespace offload::port {

bool overlap(ArrayRef<ObjectSet> A, ArrayRef<ObjectSet> B) {
  return any_of(zip(A, B), [](const auto &Both) {
    return std::get<0>(Both).intersects(std::get<1>(Both));
  });
}

TripCountList AccessSummary::trips() const {
  TripCountList Trips;
  for (const std::unique_ptr<ControlScope> &Scope : Scopes)
    if (Scope->Counts.isKnown() && !Scope->Sparse)
      Trips.emplace_back(Scope->Loop, Scope->Counts.size());
  return Trips;
}

/// Where unknown code hides which object is meant, the types tell: a stored
/// number changes no pointer, and no number of the other kind.
static bool mayChange(Type::KindTy Stored, const ObjectSet &Written,
                      const Type *Ty, const ObjectSet &Cells) {
  return Written.intersects(Cells) &&
         (Stored == Type::Other || !Ty || Stored == Ty->Kind ||
          !(Written.test(PointsTo::Unknown) || Cells.test(PointsTo::Unknown)));
}

bool mayChange(const AccessSummary &Summary, const Access &Read) {
  const Type *Ty = Read.Where->isPlace() ? Read.Where->Ty : nullptr;
  for (const auto &[Stored, Written] : Summary.WrittenAs)
    for (auto [Changed, Cells] : zip_equal(Written, Read.Objects))
      if (mayChange(Stored, Changed, Ty, Cells))
        return true;
  return false;
}

bool isInvariant(PortContext &Ctx, const AccessSummary &Summary,
                 const Symbol &Sym, bool MaySwap) {
  if (Sym.Kind == Symbol::Quotient)
    return isInvariant(Ctx, Summary, Sym.Dividend) &&
           isInvariant(Ctx, Summary, Sym.Divisor);
  if (Sym.Kind == Symbol::Constant || Sym.Kind == Symbol::Counter)
    return true;
  for (const Symbol *Up = &Sym; Up; Up = Up->Parent) {
    if (Up->Kind == Symbol::Var && Summary.Assigned.count(Up->Decl))
      return false;
    if (Up->Kind == Symbol::Element && !isInvariant(Ctx, Summary, Up->Dividend))
      return false;
    // Vectors swap their sizes with their elements.
    auto IsSwapped = [&](const Symbol *Place) {
      return Place == Up ||
             (Up->Kind == Symbol::Size && Place->Parent == Up->Parent &&
              Place->Kind == Symbol::Data);
    };
    for (ArrayRef<const Symbol *> Swapped : Summary.Swaps)
      if (any_of(Swapped, IsSwapped) && !(MaySwap && Up == &Sym))
        return false;
    // Of a record or an array only the address counts.
    bool Loaded = Up->Kind == Symbol::Data || Up->Kind == Symbol::Size ||
                  !Up->Ty->isAggregate();
    if (!Loaded || (Up->Kind == Symbol::Var && Up->Decl->isRegister()) ||
        Up->isInquiry())
      continue;
    for (auto [I, CallCtx] : enumerate(Summary.Contexts)) {
      ObjectSet Cells =
          Ctx.Memory.withFields(Ctx.cellsOf(*CallCtx, *Up).Objects);
      for (const auto &[Stored, Written] : Summary.WrittenAs)
        if (mayChange(Stored, Written[I], Up->Ty, Cells))
          return false;
    }
  }
  return true;
}

bool isInvariant(PortContext &Ctx, const AccessSummary &Summary,
                 const Formula &Value) {
  return all_of(Value.symbols(), [&](const Symbol *Sym) {
    return isInvariant(Ctx, Summary, *Sym);
  });
}

static AccessSummary summarize(PortContext &Ctx, ArrayRef<const Stmt *> Stmts,
                               const Stmt *KernelLoop) {
  const Function &Owner = *Stmts.front()->Owner;
  assert(Stmts.back()->Owner == &Owner && "a summary is of one function");
  AccessSummary Summary;
  Summary.Contexts = Ctx.Memory.contextsOf(Owner);
  Summary.Written.resize(Summary.Contexts.size());
  Executor(Ctx, Summary, Owner, KernelLoop).executeAll(Stmts);

  // Symbols were taken to be invariant. Drop what rests on those that are not.
  std::map<const Symbol *, bool> Invariant;
  auto IsInvariant = [&](const Symbol *Sym) {
    auto [Entry, New] = Invariant.try_emplace(Sym);
    return New ? Entry->second = isInvariant(Ctx, Summary, *Sym)
               : Entry->second;
  };
  auto Changes = [&](const Formula &Value) {
    return !all_of(Value.symbols(), IsInvariant);
  };
  auto Check = [&](Range &Bounds) {
    if (!Bounds.isKnown() || Changes(*Bounds.First) || Changes(*Bounds.Last))
      Bounds = {};
  };
  for (std::unique_ptr<ControlScope> &Scope : Summary.Scopes) {
    Check(Scope->Counts);
    if (Scope->Stride && Changes(*Scope->Stride)) {
      Scope->Stride.reset();
      Scope->Counts = {};
    }
    Scope->Exact &= none_of(Scope->Conditions, Changes);
    erase_if(Scope->Conditions, Changes);
  }
  for (Access &Acc : Summary.Accesses) {
    if (Acc.Base && !Acc.Subscripts.empty() && !IsInvariant(Acc.Base) &&
        !isInvariant(Ctx, Summary, *Acc.Base, /*MaySwap=*/true))
      Acc.Base = nullptr;
    for_each(Acc.Subscripts, Check);
    erase_if(Acc.Positive, Changes);
  }
  return Summary;
}

AccessSummary summarizeAccesses(PortContext &Ctx,
                                ArrayRef<const Stmt *> Stmts) {
  return summarize(Ctx, Stmts, nullptr);
}

AccessSummary summarizeKernel(PortContext &Ctx, const Stmt &Loop) {
  return summarize(Ctx, &Loop, &Loop);
}

} // namespace offload::port
