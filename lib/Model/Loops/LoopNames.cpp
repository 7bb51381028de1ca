//===- LoopNames.cpp - Where the user finds a loop ------------------------===//

#include "offload/Model/Loops/LoopNames.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include <map>

using namespace llvm;

namespace offload {

std::string shortPosition(const Location &Where) {
  return formatv("{0}:{1}", sys::path::filename(Where.File), Where.Line);
}

/// For each loop in a system header, its time by the user's call.
static std::vector<std::map<Location, double>> timeByCall(const Run &Profile) {
  std::vector<bool> InLibrary(Profile.Functions.size());
  for (const RunLoop &Loop : Profile.Loops)
    if (Loop.InSystemHeader)
      InLibrary[Loop.Function] = true;
  for (const auto &[I, Function] : enumerate(Profile.Functions))
    if (StringRef(Function.Name).starts_with("std::"))
      InLibrary[I] = true;

  std::vector<std::map<Location, double>> Times(Profile.Loops.size());
  // The call by which each context left the user's code, if it did.
  std::vector<const Location *> Call(Profile.Contexts.size());
  for (const auto &[I, Node] : enumerate(Profile.Contexts)) {
    Call[I] = Call[Node.Parent];
    if (Node.Kind == ContextKind::Function) {
      if (!InLibrary[Node.Index])
        Call[I] = nullptr;
      else if (!Call[I] && Node.CalledAt.Line)
        Call[I] = &Node.CalledAt;
    } else if (Node.isLoop() && Call[I] &&
               Profile.Loops[Node.Index].InSystemHeader) {
      Times[Node.Index][*Call[I]] += Node.Seconds;
    }
  }
  return Times;
}

std::vector<LoopName> nameLoops(const Run &Profile) {
  std::vector<LoopName> Names;
  for (const auto &[Loop, Times] :
       zip_equal(Profile.Loops, timeByCall(Profile))) {
    LoopName &Name = Names.emplace_back();
    append_range(Name.Calls, make_first_range(Times));
    stable_sort(Name.Calls, [&Times = Times](auto &A, auto &B) {
      return Times.at(A) > Times.at(B);
    });
    if (!Name.inLibrary()) {
      Name.Text = Loop.Where.File.empty()
                      ? Profile.Functions[Loop.Function].Name + "#" + Loop.Id
                      : shortPosition(Loop.Where);
      continue;
    }
    const Location &Call = Name.Calls[0];
    Name.Text = shortPosition(Call);
    if (any_of(Profile.Loops, [&](const RunLoop &UserLoop) {
          return UserLoop.Where.Line == Call.Line &&
                 UserLoop.Where.File == Call.File;
        }))
      Name.Text += ":" + std::to_string(Call.Column);
  }
  return Names;
}

} // namespace offload
