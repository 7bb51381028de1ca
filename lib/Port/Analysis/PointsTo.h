//===- PointsTo.h - Which memory each pointer may reach ---------*- C++ -*-===//
//
// Andersen's analysis of the whole program. A function is analyzed once for
// each call path, and each field of a record is an object. Order is ignored,
// but for one thing: pointers that are only ever swapped keep the objects that
// they started with, so that they stay apart.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_PORT_ANALYSIS_POINTSTO_H
#define OFFLOAD_LIB_PORT_ANALYSIS_POINTSTO_H

#include "../IR/IR.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SparseBitVector.h"
#include <map>

namespace offload::port {

using ObjectSet = llvm::SparseBitVector<>;

struct PointsToSet {
  ObjectSet Objects;
  /// It may point elsewhere than to the start of its object.
  bool HasOffset = false;
  /// An offset that may be negative can have put it before its object.
  bool MayPrecede = false;

  bool add(const PointsToSet &Other);
};

inline PointsToSet only(unsigned Id) {
  PointsToSet Set;
  Set.Objects.set(Id);
  return Set;
}

struct Effects {
  ObjectSet Reads, Writes;
  bool Throws = false;
};

/// A function on one call path.
struct CallContext {
  const Function *Fn = nullptr;
  /// Null for `main`, and where unknown code makes the call.
  const CallContext *Caller = nullptr;
  const Expr *Call = nullptr;
  unsigned Id = 0;
  /// It stands for other paths too, by recursion or for want of room.
  bool IsMerged = false;
  bool Repeats = false;        ///< It may run more than once.
  bool InTry = false;          ///< A handler may catch what it throws.
  bool InThreads = false;      ///< It may run beside other threads.
  bool FromUnreadCode = false; ///< Code that was not read may lead to it.

  /// For it and each caller: the byte that it has reached, if this one is at
  /// \p Offset.
  llvm::DenseMap<const CallContext *, unsigned>
  positions(unsigned Offset) const;
  /// What the one caller passes for \p Var, if that is a parameter which keeps
  /// its value.
  const Expr *argumentFor(const Variable &Var) const;
};

struct MemoryObject {
  /// The record that it is a part of; a whole is its own.
  unsigned Parent = 0, Depth = 0;
  /// A vector has two: "#" for its header, and "[]" for its elements.
  std::map<std::string, unsigned> Fields;
  PointsToSet Contents;
  const Variable *Decl = nullptr;
  /// Where it was made: the call path, and an Allocate or a NewVector.
  const CallContext *CallCtx = nullptr;
  const Expr *Allocation = nullptr;
  /// A vector's size, which may change after that.
  bool Resized = false;
};

class PointsTo {
public:
  /// All that code without a body can reach.
  static constexpr unsigned Unknown = 0;

  explicit PointsTo(const ProgramIR &Program);
  /// For `offload port --dump points-to`.
  void print(llvm::raw_ostream &OS) const;

  llvm::ArrayRef<const CallContext *> contextsOf(const Function &Fn) const;
  /// Null if the function has no body.
  const CallContext *calleeOf(const CallContext &CallCtx,
                              const Expr &Call) const {
    return Callees.lookup({&CallCtx, &Call});
  }
  const MemoryObject &object(unsigned Id) const { return Objects[Id]; }
  /// The variable or the allocation that it is a part of.
  unsigned wholeOf(unsigned Id) const {
    return Objects[Id].Parent == Id ? Id : wholeOf(Objects[Id].Parent);
  }
  ObjectSet wholesOf(const ObjectSet &Parts) const;

  PointsToSet addressOf(const CallContext &CallCtx, const Expr &Place);
  PointsToSet valueOf(const CallContext &CallCtx, const Expr &Value);
  PointsToSet addressOf(const CallContext &CallCtx, const Variable &Var);
  PointsToSet fieldOf(const PointsToSet &Records, llvm::StringRef Name);
  PointsToSet contentsOf(const PointsToSet &Cells) const;
  /// The whole objects of \p Roots, and those that their pointers lead to.
  ObjectSet reachableFrom(PointsToSet Roots) const {
    while (Roots.add(contentsOf(Roots)))
      ;
    return wholesOf(Roots.Objects);
  }
  /// Of vectors: their elements, and what says where and how many those are.
  PointsToSet elementsOf(const PointsToSet &Vectors);
  PointsToSet headerOf(const PointsToSet &Vectors) {
    return fieldOf(Vectors, "#");
  }

  /// With their parts, so that two such sets overlap if they intersect.
  ObjectSet withFields(const ObjectSet &Roots) const;
  /// Also with the objects that a swap may have put in their place.
  ObjectSet withSwapped(const ObjectSet &Roots) const;
  /// Whether unknown code, or code that it calls, may touch one of them.
  bool escapes(const ObjectSet &Roots) const;

  /// Whether a pointer to \p Roots may lead to a section with strides.
  bool hasGaps(const ObjectSet &Roots) const {
    return Roots.test(Unknown) || Roots.intersects(Sections);
  }
  /// With those of its callees; not spread.
  Effects effectsOf(const CallContext &CallCtx, const Stmt &S);
  const Effects &effectsOf(const CallContext &Whole) const {
    return Summaries[Whole.Id];
  }

private:
  std::string nameOf(unsigned Id) const;
  unsigned newObject(const CallContext *Home);
  unsigned objectFor(const CallContext *CallCtx, const void *Key);
  unsigned fieldObject(unsigned Record, llvm::StringRef Name);
  CallContext &newContext(const Function &Fn, const CallContext *Caller,
                          const Expr *Call);
  const CallContext &enter(const CallContext &CallCtx, const Expr &Call);
  void store(const PointsToSet &Cells, const Type &Ty, const PointsToSet &Value,
             bool Moves);
  void copy(unsigned To, unsigned From, bool Moves, unsigned Levels);
  void escape(const PointsToSet &Set);
  void addEffect(ObjectSet Effects::*Kind, const PointsToSet &Cells);
  PointsToSet assign(const CallContext &CallCtx, const Expr &Step);
  void swap(const CallContext &CallCtx, const Expr &Step);
  PointsToSet call(const CallContext &CallCtx, const Expr &Call);
  PointsToSet callUnknown(const CallContext &CallCtx, const Expr &Call);
  void run(const CallContext &CallCtx, const Stmt &S);
  void solve();
  bool isCleanSwap(const CallContext &CallCtx, const Expr &Swap,
                   const ObjectSet &Moved, const ObjectSet &Cells);
  bool checkSwaps();

  std::deque<MemoryObject> Objects;
  std::deque<CallContext> Contexts;
  std::deque<Effects> Summaries;
  llvm::DenseMap<std::pair<const CallContext *, const void *>, unsigned>
      ObjectIds;
  llvm::DenseMap<std::pair<const CallContext *, const Expr *>, CallContext *>
      Callees;
  llvm::DenseMap<const Function *, std::vector<const CallContext *>> ByFunction;

  llvm::DenseMap<std::pair<const CallContext *, const Expr *>, bool> SwapMixes;
  std::vector<ObjectSet> Swapped;
  ObjectSet Escaped;
  /// Each stands for the copy that a compiler may make of a section with gaps.
  ObjectSet Sections;
  /// What the functions touch that unknown code calls, and what they write.
  ObjectSet TouchedByCallbacks, WrittenByCallbacks;
  Effects *CurrentEffects = nullptr;
  bool Changed = false;
};

} // namespace offload::port

#endif
