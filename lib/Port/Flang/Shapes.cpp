//===- Shapes.cpp - Allocatable arrays that keep their shapes -------------===//

#include "Shapes.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offload::port::fortran {

/// Equal for trees that have the same value at one place and time.
static std::string wordsOf(const Node &Root) {
  std::string Words;
  Root.walk([&](const Node &N) {
    Words += N.Value ? itostr(*N.Value) : "";
    Words += N.Kind + N.Text + utostr(N.Children.size()) + " ";
    if (N.is("FunctionReference") && !CallParts(N).isIntrinsic())
      Words += utohexstr(reinterpret_cast<uintptr_t>(&N));
    return true;
  });
  return Words;
}

/// Components of one name share their history.
static std::string keyOf(const Node &Array) {
  return Array.bare().is("Name") ? Array.whole()->identity()
                                 : "%" + Array.whole()->Name;
}

static std::string parentOf(const Node &Array) {
  return Array.bare().is("Name") ? "" : wordsOf(Array.bare()[0]);
}

static bool isAllocatable(const Node &Array) {
  return Array.whole() && Array.whole()->has(Allocatable);
}

bool forEachArrayOperand(const Node &Value,
                         function_ref<void(const Node &)> Visit,
                         function_ref<bool(const Node &)> Follow) {
  const Node &Inner = Value.bare();
  if (!Value.Rank)
    return true;
  if (Value.root()) {
    Visit(Value);
    return true;
  }
  std::vector<const Node *> Operands;
  if (Inner.is("FunctionReference")) {
    CallParts Call(Inner);
    if (!Call.Callee || !Call.Callee->has(Elemental) || Call.Object)
      return Follow && Follow(Value);
    for (const Argument &Passed : Call.Arguments)
      Operands.push_back(Passed.Value);
  } else if (StringRef(Inner.Kind).starts_with("Expr::") &&
             !StringRef(Inner.Kind).contains("Defined")) {
    append_range(Operands, make_pointer_range(Inner.Children));
  }
  return !Operands.empty() && all_of(Operands, [&](const Node *Operand) {
    return Operand->Ty.Class != Category::Derived &&
           forEachArrayOperand(*Operand, Visit, Follow);
  });
}

const Shapes::History *Shapes::historyOf(const Node &Array) const {
  auto Entry = isAllocatable(Array) && !Array.whole()->has(Dummy)
                   ? Histories.find(keyOf(Array))
                   : Histories.end();
  return Entry == Histories.end() || Entry->second.IsOpen ? nullptr
                                                          : &Entry->second;
}

bool Shapes::mayReallocate(const Node &Assignment) const {
  const Node &Target = Assignment[0];
  if (!isAllocatable(Target))
    return false;
  if (!Target.Rank || Target.Ty.Class >= Category::Character)
    return true;
  const History *Own = historyOf(Target);
  bool Keeps = !Assignment[1].Rank;
  auto Compare = [&](const Node &Operand) {
    const History *Other = historyOf(Operand);
    Keeps |= wordsOf(Operand.bare()) == wordsOf(Target.bare()) ||
             (Own && Other && Own->Events == Other->Events &&
              parentOf(Target) == parentOf(Operand));
  };
  // Any operand gives the shape, whatever the others are.
  std::function<bool(const Node &)> Follow = [&](const Node &Value) {
    if (const CallParts Call(Value.bare()); Call.isIntrinsic() &&
                                            Call.Callee->Name == "cshift" &&
                                            Call.Arguments[0].Keyword.empty())
      forEachArrayOperand(*Call.Arguments[0].Value, Compare, Follow);
    return true;
  };
  forEachArrayOperand(Assignment[1], Compare, Follow);
  return !Keeps;
}

std::string Shapes::lowerBoundOf(const Node &Array, unsigned Dim) const {
  const Entity &Name = *Array.whole();
  const std::string Which = "#" + utostr(Dim);
  if (const History *Known = historyOf(Array))
    return Known->Shifted.count(Dim)
               ? parentOf(Array) + join(Known->Events, "") + Which
               : "1";
  if (Name.Is != Role::Object || Name.has(Allocatable | Pointer))
    return wordsOf(Array.bare()) + Which;
  const std::string &Declared = Name.Bounds[2 * Dim];
  return Declared.empty() || Declared == "1"
             ? "1"
             : Declared + "@" +
                   utohexstr(reinterpret_cast<uintptr_t>(Name.Owner));
}

/// \p Run names the statements that run together with it.
void Shapes::addAllocation(const Node &Statement, const std::string &Run) {
  const Node *Model = Statement.find("AllocOpt::Mold");
  Model = Model ? Model : Statement.find("AllocOpt::Source");
  for (const Node &Item : Statement.Children) {
    if (!Item.is("Allocation") || !isAllocatable(Item[0]))
      continue;
    History &Own = Histories[keyOf(Item[0])];
    std::string Start = Run + parentOf(Item[0]) + "+", Event = Start;
    for (auto [Dim, Bounds] : enumerate(drop_begin(Item.Children))) {
      Event += wordsOf(Bounds);
      if (Bounds.Children.size() != 1 && Bounds[0].Value != 1)
        Own.Shifted.insert(Dim);
    }
    if (Item.Children.size() == 1) {
      // It is as its model, if that has just been allocated.
      const History *Like = Model ? historyOf((*Model)[0]) : nullptr;
      Event = Like && Like->Events.size() == 1 ? *Like->Events.begin() : "";
      Own.IsOpen |= !StringRef(Event).starts_with(Start);
      if (!Own.IsOpen)
        Own.Shifted.insert(Like->Shifted.begin(), Like->Shifted.end());
    }
    Own.Events.insert(Event);
  }
}

void Shapes::addBlock(ArrayRef<Node> Items) {
  std::string Run;
  for (const Node &Item : Items) {
    // The test of a status does not end a run.
    if (!Run.empty() && Item.find("StopStmt") && !Item.find("AssignmentStmt") &&
        !Item.find("CallStmt") && !Item.find("ReadStmt") && !Item.find("Label"))
      continue;
    const Node *Step = Item.is("Statement") ? &Item[0] : &Item;
    // As in `if (allocated(u)) deallocate(u)`.
    if (Step->is("IfStmt") && (*Step)[1][0].is("DeallocateStmt") &&
        (*Step)[1][0].Children.size() == 1 &&
        (*Step)[0].bare().is("FunctionReference") &&
        CallParts((*Step)[0].bare()).isInquiry() &&
        wordsOf(CallParts((*Step)[0].bare()).Arguments[0].Value->bare()) ==
            wordsOf((*Step)[1][0][0].bare()))
      Step = &(*Step)[1][0];
    bool Frees = Step->is("DeallocateStmt");
    if (Item.Value || (!Frees && !Step->is("AllocateStmt")))
      Run.clear();
    if (!Frees && !Step->is("AllocateStmt")) {
      if (Step->is("IfStmt"))
        addBlock((*Step)[1]);
      continue;
    }
    if (Run.empty())
      Run = utostr(++NumRuns) + " ";
    if (!Frees)
      addAllocation(*Step, Run);
    for (const Node &Object : Step->Children)
      if (Frees && isAllocatable(Object))
        Histories[keyOf(Object)].Events.insert(Run + parentOf(Object) + "-");
  }
}

void Shapes::addCall(const Node &Reference) {
  CallParts Call(Reference);
  const Entity *Callee = Call.Callee;
  if (Callee && Callee->Is == Role::Binding)
    Callee = Callee->Result;
  if (Callee && Callee->Is != Role::ProcedurePointer &&
      Callee->Name != "move_alloc" &&
      none_of(Callee->Members,
              [](auto *Formal) { return Formal && Formal->has(Allocatable); }))
    return;
  for (const Argument &Passed : Call.Arguments)
    if (isAllocatable(*Passed.Value))
      Histories[keyOf(*Passed.Value)].IsOpen = true;
}

Shapes::Shapes(const std::deque<Unit> &Units) {
  std::vector<const Node *> Assignments;
  for (const Unit &Next : Units)
    Next.Root.walk([&](const Node &N) {
      if (N.is("Block"))
        addBlock(N.Children);
      else if (N.is("CallStmt") || N.is("FunctionReference"))
        addCall(N);
      else if (N.is("AssignmentStmt"))
        Assignments.push_back(&N);
      else if (N.is("Expr") && N.Ty.Derived &&
               N.bare().is("StructureConstructor"))
        for (const Entity *Member : N.Ty.Derived->Members)
          Histories["%" + Member->Name].IsOpen = true;
      return true;
    });
  for (bool Changed = true; std::exchange(Changed, false);)
    for (const Node *Step : Assignments)
      if (mayReallocate(*Step))
        Changed |= !std::exchange(Histories[keyOf((*Step)[0])].IsOpen, true);
}

} // namespace offload::port::fortran
