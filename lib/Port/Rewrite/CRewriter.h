//===- CRewriter.h - The plan in the words of C -----------------*- C++ -*-===//

#ifndef OFFLOAD_LIB_PORT_REWRITE_CREWRITER_H
#define OFFLOAD_LIB_PORT_REWRITE_CREWRITER_H

#include "FormWriter.h"
#include "MemberCopies.h"
#include "Rewriter.h"

namespace offload::port {

class CRewriter : public Rewriter {
public:
  using Rewriter::Rewriter;

private:
  /// A local variable with the value of something that no clause can name.
  struct Temporary {
    const Symbol *Value;
    std::string Name;
    const Function *Owner;
    TextRange Scope;
    /// The kernel that it stands before, if it is no data region's.
    const Stmt *Loop = nullptr;
  };

  // CRewriter.cpp
  std::string newName(const Symbol &Sym, const Stmt &At, bool Lasts);
  std::string nameOf(const Symbol &Sym, const Stmt &At, const TextRange &Scope,
                     KernelPlan *User = nullptr);
  std::string unusedName(std::string Name) const;
  DataOp sectionOp(DataOp::KindTy Kind, const Site &At, const std::string &Name,
                   const Symbol &Base, const Section &Extent) const;
  DataOp dataOp(DataOp::KindTy Kind, const Stmt &At, const DataRegion &Region,
                const MapClause &Clause, const Section &Extent) override;
  void addGlobals(const Kernel &Launch, KernelPlan &Planned);
  void addArrays(const Kernel &Launch, KernelPlan &Planned);
  void addReducedMembers(const Kernel &Launch, KernelPlan &Planned);
  void rewriteBody(const Kernel &Launch, KernelPlan &Planned);
  void removeDirectives(const Kernel &Launch) override;
  void addData(const Kernel &Launch, KernelPlan &Planned) override;
  void addCallees(const Kernel &Launch, KernelPlan &Planned) override;
  void addDeviceVariables() override;
  void addRuntime(llvm::ArrayRef<const Stmt *> Callers) override;
  void addFileStarts() override;
  void insert(const Insertion &New) override;

  // CResidents.cpp
  std::string localFor(const SourceSpan &Span, const Site &At, bool IsCxx,
                       std::string &Declaration);
  bool canStandInClause(llvm::StringRef Pointer, DataOp::KindTy Kind) const;
  DataOp spanOp(DataOp::KindTy Kind, const Site &At, const SourceSpan &Span,
                bool IsCxx);
  void addResidents(const ResidentGroup &Group) override;

  MemberCopies Copies{Ctx};
  FormWriter Forms{Changes, Plan, [this](const Stmt &S) { return siteOf(S); }};
  std::vector<Temporary> Temporaries;
  /// The declarations that are for one site's directives, by their names.
  std::map<Site, std::map<std::string, std::string>> SiteLocals;
  std::map<const Stmt *, Site> BlockStarts;
  std::set<std::pair<const File *, unsigned>> MarkedCallees;
};

} // namespace offload::port

#endif
