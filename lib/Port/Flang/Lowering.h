//===- Lowering.h - From Flang's trees to the port IR -----------*- C++ -*-===//
//
// An array of rank 2 is an array of columns, so its subscripts come in reverse
// order. They keep Fortran's values, and are lost where it is passed on. An
// allocatable array is a pointer. Fortran's rules on aliasing let a scalar be
// passed by value and assigned back, so it can be a register on both sides.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_PORT_FLANG_LOWERING_H
#define OFFLOAD_LIB_PORT_FLANG_LOWERING_H

#include "../IR/CallSlots.h"
#include "Shapes.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include <memory>

namespace offload::port::fortran {

class Lowering {
public:
  /// A scalar with static storage becomes a local variable of each procedure,
  /// unless its identity is among \p Lasting. \p IsUnread tells whether a file
  /// that was not read may define a procedure.
  Lowering(const std::deque<Unit> &Units, const llvm::StringSet<> &Lasting,
           llvm::function_ref<bool(llvm::StringRef)> IsUnread, bool GpuAwareMpi,
           ProgramIR &Program)
      : Units(Units), Known(Units), Lasting(Lasting), IsUnread(IsUnread),
        GpuAwareMpi(GpuAwareMpi), Program(Program) {}

  /// Lowers and links all units.
  void run();
  /// After that: the scalars that carry a value into a procedure after all.
  llvm::StringSet<> findLasting() const;

private:
  /// What a procedure does with a scalar dummy.
  struct Passing {
    bool Reads = true, Writes = true;
    /// It passes that on as the start of an array.
    bool Spreads = false;
  };
  struct Procedure {
    const Node *Tree = nullptr;
    /// Null for the main program.
    const Entity *Name = nullptr;
    const Scope *Names = nullptr;
    Function *Fn = nullptr;
    bool IsStarted = false;
    std::vector<Passing> Dummies = {};
    /// The automatic arrays that its statements name.
    std::set<const Entity *> Automatic = {};
  };
  /// A DO construct around the statement that is being lowered.
  struct OpenLoop {
    llvm::StringRef Name;
    /// The label of a last statement that does nothing.
    std::optional<int64_t> EndLabel;
    const Entity *Counter = nullptr;
  };
  struct Frame {
    Procedure *Current = nullptr;
    std::map<const Entity *, Variable *> Variables = {};
    /// What runs before the first statement.
    std::vector<Expr *> Head = {};
    std::vector<OpenLoop> Loops = {};
    std::map<const Entity *, const Node *> StatementFunctions = {};
    /// The labels to which a jump leads, and the statements that have labels.
    std::set<int64_t> Targets = {};
    std::vector<std::pair<int64_t, Stmt *>> Labelled = {};
    /// Each jump, with the statement that it stands for, and how many loops it
    /// leaves if that names one.
    std::vector<std::tuple<Stmt *, const Node *, std::optional<size_t>>> Jumps =
        {};
    std::set<const Variable *> Assigned = {}, Spread = {};
    /// The calls of MOVE_ALLOC that free nothing, and the variables that are
    /// allocated only between two of those.
    std::set<const Node *> Swaps = {};
    std::set<const Entity *> Spares = {};
  };
  /// The counters that run through the triplets of a section.
  struct Sweep {
    Variable *Counter;
    const Node *First, *Last;
  };
  using Sweeps = llvm::SmallVector<Sweep, 2>;
  using Exprs = llvm::SmallVector<Expr *>;

  // Procedures.cpp
  void declare(const Node &Part, const Unit &Home, unsigned UnitId,
               const Node &Outermost);
  Procedure *procedureOf(const Entity *Name);
  void findShared(const Procedure &User);
  void define(Procedure &Callee);
  void addParameter(const Entity *Formal);
  Expr *leaveScope();

  // ProcedurePointers.cpp
  /// Also for a dummy procedure.
  static bool isProcedurePointer(const Node &N) {
    return N.Named && N.Named->Is == Role::ProcedurePointer;
  }
  CallSlot &slotOf(const Entity &Pointer);
  void addFlow(const Entity &Pointer, const Node &Value);
  bool addFlows(const Node &Reference);
  void findSlots();
  Expr *callThroughPointer(const Node &Reference, const Type *Ty);

  // Hoisting.cpp
  class Hoister;
  void addHoistedCall(const Expr &Lowered, const Procedure &Callee,
                      const CallParts &Call);

  // Variables.cpp
  void copyAttributes(const Entity &Name, Variable &Var) const;
  const Type *typeOf(const DataType &Ty, bool IsPolymorphic = false);
  const Type *typeOf(const Entity &Name);
  const Type *pointerTo(const Type *Element, bool IsReference = false);
  const Type *viewOf(const Entity &Name);
  Variable *newLocal(llvm::StringRef Name, const Type *Ty);
  Variable *staticOf(const Entity &Name);
  Variable *variableOf(const Entity &Name, llvm::StringRef Spelling);
  Variable *declareInner(const Entity &Name, const Type *Ty,
                         const TextRange &Scope);
  bool isStatic(const Entity &Name) const;
  bool isOverlaid(const Entity &Name) const;

  // Expressions.cpp
  Expr *make(Expr::KindTy Kind, const Type *Ty,
             llvm::ArrayRef<Expr *> Operands = {}, Op Opcode = Op::None);
  Expr *opaque(llvm::ArrayRef<Expr *> Operands = {}, const Type *Ty = nullptr);
  Expr *literal(int64_t Value);
  Expr *name(Variable *Var);
  Expr *load(Expr *Place);
  Expr *addressOf(Expr *Place);
  Expr *assign(Expr *Place, Expr *Value);
  Expr *field(Expr *Record, const Entity &Member);
  Expr *startOf(Expr *Array);
  Expr *index(Expr *Array, llvm::ArrayRef<Expr *> Subscripts);
  Expr *within(Expr *Cell);
  Expr *cellOf(const Entity &Name, llvm::StringRef Spelling);
  Expr *cellOf(const Node &Designator, Sweeps *Sections = nullptr);
  Expr *placeOf(const Node &Designator, Sweeps *Sections = nullptr);
  Expr *sweep(Expr *Step, const Sweeps &Sections);
  Expr *store(const Node &Designator, Expr *Value, bool IsSure = true);
  Expr *lowerValue(const Node &Value);
  Expr *lowerOperation(const Node &Operation, const Type *Ty);
  Expr *readAll(const Node &Root);

  // Calls.cpp
  Expr *library(const llvm::Twine &Name, llvm::ArrayRef<Expr *> Operands = {},
                ArgEffect Effect = ArgEffect::None);
  Expr *expose(llvm::StringRef Name, const Node &Root);
  void addFrees(const std::function<Expr *()> &Cell, const Entity &Name,
                llvm::StringRef Cause, Exprs &Steps, unsigned Depth = 0);
  Expr *pointerTo(const Node &Actual, Exprs *Copies = nullptr,
                  bool MayWrite = true);
  Expr *temporary(const Node &Value);
  Expr *pass(const Node &Actual, const Entity &Formal, const Passing &Use,
             Exprs &Before, Exprs &After);
  static llvm::SmallVector<const Node *> actualsOf(const Procedure &Callee,
                                                   const CallParts &Call);
  Expr *callProcedure(Procedure &Callee, const CallParts &Call, const Type *Ty,
                      const TextRange &Text);
  Expr *callLibrary(const CallParts &Call, const Type *Ty);
  void findSwaps();
  Expr *lowerMessage(llvm::StringRef Name, const Node &Buffer);
  Expr *lowerInquiry(const CallParts &Call, const Type *Ty);
  Expr *callIntrinsic(const Node &Reference, const CallParts &Call,
                      const Type *Ty);
  Expr *lowerCall(const Node &Reference, const Type *Ty);

  // Statements.cpp
  Stmt *newStmt(Stmt::KindTy Kind, std::vector<Stmt *> Children = {},
                Expr *Value = nullptr);
  Stmt *part(Expr *Value, const TextRange &Text);
  Stmt *jump(const Node &Root);
  void linkJumps();
  Stmt *lowerBlock(const Node &Block, const TextRange &Around,
                   std::vector<Stmt *> Start = {});
  Stmt *lower(const Node &Item);
  Stmt *lowerStatement(const Node &Statement);
  Stmt *lowerAction(const Node &Action, const TextRange &Text);
  Stmt *lowerOneLineIf(const Node &Branch, const TextRange &Text);
  Expr *lowerAssignment(const Node &Step);
  Expr *lowerPointerAssignment(const Node &Step);
  Expr *lowerAllocation(const Node &Action);
  Expr *lowerTransfer(const Node &Item, bool IsInput);
  Stmt *countedLoop(llvm::function_ref<Expr *()> Counter, const Node &First,
                    const Node &Last, const Node *Step, Stmt *Body,
                    const TextRange &Text);
  Stmt *lowerDo(const Node &Construct);
  Stmt *lowerBranches(llvm::ArrayRef<Node> Arms, const TextRange &Text);
  Stmt *lowerScope(const Node &Construct);
  void addDeviceData(const Node &Directive);
  Stmt *lowerDirective(const Node &Construct);
  Stmt *lowerOther(const Node &Construct);

  const std::deque<Unit> &Units;
  const Shapes Known;
  const llvm::StringSet<> &Lasting;
  llvm::function_ref<bool(llvm::StringRef)> IsUnread;
  bool GpuAwareMpi;
  ProgramIR &Program;

  std::deque<Procedure> Procedures;
  llvm::StringMap<Procedure *> ProceduresByName;
  llvm::StringMap<Function *> Unread;
  /// By a binding's name, the procedures that it may stand for.
  llvm::StringMap<std::set<Procedure *>> Bindings;
  /// By the identity of a procedure pointer or a dummy procedure.
  std::map<std::string, std::shared_ptr<CallSlot>> Slots;
  /// The mentions of those and of procedures that the slots account for.
  std::set<const Node *> Followed;
  /// By a module's name, the end of its declarations.
  llvm::StringMap<TextRange> Modules;
  llvm::StringMap<const Type *> Types;
  /// By their identities, each with the declaration that it has its name from.
  llvm::StringMap<std::pair<Variable *, const Entity *>> Statics;
  /// The variables of a procedure that its internal procedures name.
  std::set<const Entity *> Shared;
  /// The identities of the variables that the program declares for a device.
  llvm::StringSet<> OnDevice;
  /// By a common block: the ways in which the program divides it.
  llvm::StringMap<std::vector<const Entity *>> Commons;
  /// The local variables that stand for a static one, with its identity.
  std::map<const Variable *, std::string> Localized;
  Frame Now;
};

} // namespace offload::port::fortran

#endif
