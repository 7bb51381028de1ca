//===- AccessSummary.h - What statements do with memory ---------*- C++ -*-===//
//
// Executes statements and their callees once, symbolically. The result is in
// symbols that are invariant all through these statements.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_PORT_ANALYSIS_SUMMARY_ACCESSSUMMARY_H
#define OFFLOAD_LIB_PORT_ANALYSIS_SUMMARY_ACCESSSUMMARY_H

#include "../../IR/Formula.h"
#include "../PointsTo.h"
#include "offload/Directives/PortPlan.h"
#include <memory>

namespace offload::port {

struct Box;
struct MapClause;
struct PortContext;

/// From `First` to `Last`, both included.
struct Range {
  MaybeFormula First, Last;

  bool isKnown() const {
    return First && Last && First->valid() && Last->valid();
  }
  Formula size() const { return *Last - *First + 1; }
  bool mentions(const Symbol *Sym) const {
    return First->mentions(Sym) || Last->mentions(Sym);
  }
  bool operator==(const Range &Other) const {
    return First == Other.First && Last == Other.Last;
  }
};

/// A loop or a branch around an access.
struct ControlScope {
  const Stmt *Loop = nullptr;
  const Symbol *Counter = nullptr; ///< Null unless the loop is canonical.
  Range Counts;                    ///< Of the counter, in ascending order.
  /// The counter may not reach the ends of its range, or skips values.
  bool Sparse = false;
  /// C: CanonicalLoop::Stride, if that keeps its value and cannot wrap the
  /// counter. Otherwise such a loop has no `Counts`.
  MaybeFormula Stride;
  std::vector<Formula> Conditions; ///< Each is at least 0 in the branch.
  bool Exact = false;              ///< The branch runs whenever they are.
};

struct Access {
  enum KindTy : uint8_t {
    Read,
    Write,
    Free,
    Map, ///< A directive has this section in a clause.
  };
  KindTy Kind = Read;
  /// An array or a pointer; without subscripts, the place itself. Null if the
  /// memory has no name here.
  const Symbol *Base = nullptr;
  std::vector<Range> Subscripts;
  bool Partial = false; ///< It leaves the rest of an element as it is.
  /// It stands for equal accesses in both arms of a branch.
  bool Joined = false;
  /// Those are of different kinds, so it only shows that the range exists.
  bool Witness = false;
  bool Wide = false; ///< Its subscripts are computed in 64 bits.
  bool OnDevice = false, InCallee = false;
  bool AtScopeEnd = false;                  ///< It is in a destructor.
  std::vector<const ControlScope *> Scopes; ///< Outermost first.
  /// For each of AccessSummary::Contexts, with their fields.
  std::vector<ObjectSet> Objects;
  const Expr *Where = nullptr;
  /// The statement of the summarized function that leads to it.
  const Stmt *TopStmt = nullptr;

  const MapClause *Clause = nullptr;         ///< Map: that clause.
  std::vector<const CallContext *> Contexts; ///< Map: where it runs.
  /// Map: what must be above 0 for the section to have elements.
  std::vector<Formula> Positive;
  /// Of boxOf(), once the summary is complete.
  mutable std::shared_ptr<const Box> CachedBox;
};

/// Whether they intersect in one call context.
bool overlap(llvm::ArrayRef<ObjectSet> A, llvm::ArrayRef<ObjectSet> B);

/// An expression whose value is that of a symbol.
struct SymbolUse {
  const Symbol *Sym;
  const Expr *Where;
  bool InCallee;
};

/// Loops with their trip counts, from which the price estimates sizes.
using TripCountList = std::vector<std::pair<const Stmt *, Formula>>;

struct AccessSummary {
  std::vector<Access> Accesses; ///< In the order of the program.
  std::vector<SymbolUse> Uses;
  /// The symbols that are used under no branch, and those that lead to them.
  std::set<const Symbol *> SurelyUsed;
  std::vector<std::vector<const Symbol *>> Swaps;
  std::set<const Variable *> Assigned; ///< The function's own registers.
  std::vector<const Function *> Callees;
  std::optional<Refusal> Obstacle; ///< The first thing that a device cannot do.
  bool Throws = false;
  /// The statements that call `exit` or read a clock: no kernel may be queued.
  std::vector<const Stmt *> Exits;
  std::vector<std::unique_ptr<ControlScope>> Scopes;
  /// Those of the summarized function, and what is written in each.
  llvm::ArrayRef<const CallContext *> Contexts;
  std::vector<ObjectSet> Written;
  /// The same by what is stored: Integer, Floating, or Other for anything.
  std::map<Type::KindTy, std::vector<ObjectSet>> WrittenAs;

  TripCountList trips() const;
};

/// The statements follow each other in one function, which something calls.
AccessSummary summarizeAccesses(PortContext &Ctx,
                                llvm::ArrayRef<const Stmt *> Stmts);

/// Of \p Loop as a kernel, which leaves its reports of errors to the host.
AccessSummary summarizeKernel(PortContext &Ctx, const Stmt &Loop);

/// Whether the statements may write what \p Read reads.
bool mayChange(const AccessSummary &Summary, const Access &Read);
/// Whether it keeps its value. With \p MaySwap, a swap of it is no change.
bool isInvariant(PortContext &Ctx, const AccessSummary &Summary,
                 const Symbol &Sym, bool MaySwap = false);
bool isInvariant(PortContext &Ctx, const AccessSummary &Summary,
                 const Formula &Value);

} // namespace offload::port

#endif
