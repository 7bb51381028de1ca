//===- OpenACC.cpp - OpenACC's directives, in C and Fortran ---------------===//
//
// Its data clauses count references as OpenMP's maps do, and copy only for the
// first and the last. All queued kernels go to the default queue, which keeps
// their order. A plan for this dialect has no last-private variable and
// declares no reduction.
//
//===----------------------------------------------------------------------===//

#include "Dialect.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offload {
namespace {

class OpenACC : public Dialect {
public:
  explicit OpenACC(bool Fortran) : Dialect("acc", Fortran) {}

  std::vector<std::string> declarations(const KernelPlan &) const override {
    return {};
  }
  Enclosure kernel(const KernelPlan &Kernel) const override;
  Enclosure forcedCopies(const KernelPlan &Kernel) const override;
  std::string sharedLoop(const KernelPlan &Loop) const override {
    assert(Loop.FirstPrivate.empty() && "'loop' has no such clause");
    return line("loop vector" + loopClauses(Loop).text());
  }
  Enclosure serialKernel() const override { return block("serial", ""); }
  std::string atomic() const override { return line("atomic"); }

  std::string data(DataOp::KindTy Kind, ArrayRef<DataItem> Items,
                   StringRef Condition) const override;
  Enclosure deviceAddresses(const std::string &Arrays) const override {
    return block("host_data", " use_device(" + Arrays + ")");
  }
  std::string wait() const override { return line("wait"); }
  /// Unlike `create`, it gives a constant its value.
  std::string deviceVariable(StringRef Name) const override {
    return line("declare copyin(" + Name + ")");
  }
  Enclosure deviceFunction() const override { return {{line("routine seq")}}; }
  std::vector<std::string> externalFunction(StringRef Name) const override {
    return {line("routine(" + Name + ") seq")};
  }
  std::string unifiedMemory() const override {
    llvm_unreachable("OpenACC has no directive for it, and so no such plan");
  }
  RuntimeCalls runtime() const override {
    return {"_OPENACC", "openacc.h",
            "acc_get_num_devices(acc_get_device_type())",
            "acc_set_device_num({0}, acc_get_device_type())"};
  }

private:
  Clauses loopClauses(const KernelPlan &Kernel) const;
};

} // namespace

static const char *clauseFor(const DataItem &Item) {
  if (Item.CopyIn)
    return Item.CopyOut ? "copy(" : "copyin(";
  return Item.CopyOut ? "copyout(" : "create(";
}

std::string OpenACC::data(DataOp::KindTy Kind, ArrayRef<DataItem> Items,
                          StringRef Condition) const {
  bool Updates = Kind == DataOp::Fetch || Kind == DataOp::Send;
  Clauses List;
  for (const DataItem &Item : Items)
    List.add(Kind == DataOp::Fetch   ? "self("
             : Kind == DataOp::Send  ? "device("
             : Kind == DataOp::Enter ? (Item.CopyIn ? "copyin(" : "create(")
                                     : (Item.CopyOut ? "copyout(" : "delete("),
             Item.Section.text(Fortran));
  if (!Condition.empty())
    List.add("if(", Condition.str());
  // A plan may update what is not on the device, which would be an error here.
  if (Updates)
    return line("update" + List.text() + " if_present");
  return line((Kind == DataOp::Enter ? "enter data" : "exit data") +
              List.text());
}

Clauses OpenACC::loopClauses(const KernelPlan &Kernel) const {
  assert(Kernel.LastPrivate.empty() && "OpenACC has no such clause");
  Clauses List;
  if (Kernel.Mapping == KernelPlan::Teams)
    List.add("vector_length(", utostr(Kernel.TeamThreads));
  if (Kernel.Collapse > 1)
    List.add("collapse(", utostr(Kernel.Collapse));
  List.add("private(", Kernel.Private);
  List.add("firstprivate(", Kernel.FirstPrivate);
  for (const ReductionPlan &Reduced : Kernel.Reductions)
    List.add("reduction(" + builtinOperator(Reduced, Fortran) + ": ",
             Reduced.Item.text(Fortran));
  return List;
}

/// No clause copies what is on the device already, so updates do. A plan for
/// this dialect asks that only of the variables that the device always has.
Enclosure OpenACC::forcedCopies(const KernelPlan &Kernel) const {
  Clauses Sent, Fetched;
  for (const DataItem &Item : Kernel.Data) {
    assert((!Item.Always || Item.Section.Subscripts.empty()) && "a section");
    if (Item.Always && Item.CopyIn)
      Sent.add("device(", Item.Section.Name);
    if (Item.Always && Item.CopyOut)
      Fetched.add("self(", Item.Section.Name);
  }
  Enclosure Lines;
  for (auto [List, Side] :
       {std::pair(&Sent, &Lines.Before), std::pair(&Fetched, &Lines.After)})
    if (std::string Text = List->text(); !Text.empty())
      // A dummy may be such a variable in only some calls.
      Side->push_back(line("update" + Text + (Fortran ? " if_present" : "")));
  return Lines;
}

Enclosure OpenACC::kernel(const KernelPlan &Kernel) const {
  assert(Kernel.Mapping != KernelPlan::Split && "its parts are the kernels");
  if (Kernel.Mapping == KernelPlan::ArrayStatement)
    return block("kernels", "");
  Clauses List = loopClauses(Kernel);
  bool Queued = Kernel.Queued;
  for (const DataItem &Item : Kernel.Data) {
    // Updates stand around it, which do not wait.
    Queued &= !Item.Always;
    if (!Item.Always)
      List.add(clauseFor(Item), Item.Section.text(Fortran));
  }
  // Without a clause, GCC passes a pointer as the host has it. An empty section
  // may be null, too.
  for (const std::string &Pointer : Kernel.ResidentPointers)
    List.add("present(", Fortran ? Pointer : Pointer + "[0:0]");
  if (Kernel.UsesResidents && !Fortran)
    List.add("default(", std::string("present"));
  if (!Kernel.DeviceCondition.empty())
    List.add("if(", Kernel.DeviceCondition);
  return {{line("parallel loop gang" +
                Twine(Kernel.Mapping == KernelPlan::Teams ? "" : " vector") +
                List.text() +
                (Queued                       ? " async"
                 : Kernel.Dependences.empty() ? ""
                                              : " wait"))}};
}

std::unique_ptr<Dialect> createOpenACC(PortPlan::LanguageTy Language) {
  return std::make_unique<OpenACC>(Language == PortPlan::Fortran);
}

} // namespace offload
