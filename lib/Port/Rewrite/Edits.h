//===- Edits.h - Changes to source files, and their patch -------*- C++ -*-===//

#ifndef OFFLOAD_LIB_PORT_REWRITE_EDITS_H
#define OFFLOAD_LIB_PORT_REWRITE_EDITS_H

#include "../IR/IR.h"
#include "offload/Directives/Printer.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <map>
#include <set>

namespace offload::port {

class Edits {
public:
  /// These put lines of their own before or after a range, indented like it. A
  /// long directive is broken. Where ranges meet, the deeper one is nearer to
  /// its lines.
  void before(const TextRange &At, unsigned Depth,
              llvm::ArrayRef<std::string> Lines);
  void after(const TextRange &At, unsigned Depth,
             llvm::ArrayRef<std::string> Lines);
  /// Around \p Body and its lines, in the style of the statement \p Outer.
  void brace(const TextRange &Body, unsigned Depth, const TextRange &Outer);
  /// Makes an IF construct of the Fortran statement \p Branch, with \p Lines
  /// around its \p Action.
  void openIf(const TextRange &Branch, const TextRange &Action, unsigned Depth,
              const Enclosure &Lines);
  void replace(const TextRange &At, std::string Text);
  /// The first of \p Lines stands where \p At starts, the others at \p Indent.
  void replaceLines(const TextRange &At, llvm::ArrayRef<std::string> Lines,
                    const std::string &Indent);
  /// With its line, if nothing else is on that.
  void remove(const TextRange &At);
  /// Removes the pragmas before a loop that a kernel's directive replaces.
  void dropLoopPragmas(const TextRange &Loop);
  /// Last: gives each loop that was written out its own form back, unless it
  /// is \p Needed or has an edit within it. Edits in the body do not count for
  /// a `for` that is \p OfOneThread of a kernel.
  void restorePlainLoops(const std::set<const PlainLoop *> &Needed,
                         const std::set<const PlainLoop *> &OfOneThread);

  /// What each file that changes will hold, by its path.
  std::map<std::string, std::string> texts() const;
  /// From the system's `diff -u`, with paths that are relative to \p Root.
  llvm::Expected<std::string> patch(llvm::StringRef Root) const;

private:
  struct Edit {
    unsigned Begin, End;
    int Order; ///< Among the edits that begin at one byte.
    std::string Text;
  };
  struct ByPath {
    bool operator()(const File *A, const File *B) const {
      return A->Path < B->Path;
    }
  };
  void beforeFortran(const TextRange &At, int Order,
                     llvm::ArrayRef<std::string> Lines);
  void afterFortran(const TextRange &At, int Order,
                    llvm::ArrayRef<std::string> Lines);
  static std::string apply(const File &Source, std::vector<Edit> Changes);

  std::map<const File *, std::vector<Edit>, ByPath> Files;
};

} // namespace offload::port

#endif
