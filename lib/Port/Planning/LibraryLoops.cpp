//===- LibraryLoops.cpp - The loops of a library's algorithms -------------===//

#include "LibraryLoops.h"
#include "../System/Paths.h"
#include "offload/Facts/Levels.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/Path.h"
#include <map>

using namespace llvm;

namespace offload::port {

void separateLibraryCalls(Run &Profile) {
  std::map<unsigned, std::map<Location, unsigned>> CopiesByCall;
  for (Context &Node : Profile.Contexts) {
    const Context &Function = Profile.Contexts[Node.Parent];
    if (!Node.isLoop() || !Profile.Loops[Node.Index].InSystemHeader ||
        Function.Kind != ContextKind::Function ||
        any_of(Node.Children, [&](unsigned Child) {
          return Profile.Contexts[Child].isLoop();
        }))
      continue;
    std::map<Location, unsigned> &Copies = CopiesByCall[Node.Index];
    auto [Entry, IsNew] = Copies.emplace(Function.CalledAt, Node.Index);
    if (IsNew && Copies.size() > 1) {
      RunLoop Copy = Profile.Loops[Node.Index];
      Copy.Id += "x" + utostr(Copies.size());
      Entry->second = Profile.Loops.size();
      Profile.Loops.push_back(std::move(Copy));
    }
    Node.Index = Entry->second;
  }
}

/// "fill" for a loop in `std::__fill_a1`.
static StringRef algorithmOf(const Run &Profile, const RunLoop &Loop) {
  StringRef Name = Profile.Functions[Loop.Function].Name;
  Name = Name.substr(Name.rfind(':') + 1).ltrim('_');
  if (Name.starts_with("copy_m"))
    return "copy";
  return Name.starts_with("fill") ? "fill" : Name;
}

/// Whether the call that \p Plain stands for runs the loop of \p Algorithm.
static bool runs(const PlainLoop &Plain, StringRef Algorithm) {
  return Algorithm == StringSwitch<StringRef>(Plain.Algorithm)
                          .Case("operator=", "copy")
                          .Case("assign", "fill")
                          .Default(Plain.Algorithm);
}

static Location withoutFolder(Location Where) {
  Where.File = sys::path::filename(Where.File).str();
  return Where;
}

void addWanted(const Result &Modeled, unsigned Loop, WantedLoops &Wanted) {
  const RunLoop &Source = Modeled.Profile->Loops[Loop];
  if (!Source.InSystemHeader)
    Wanted.Positions.insert(withoutFolder(Source.Where));
  if (Modeled.Loops[Loop].offloaded())
    for (auto [I, Level] : enumerate(Modeled.Profile->Loops))
      if (statementOf(Modeled.Profile->Loops, I) == Loop &&
          any_of(Level.Facts.Accesses, [](const AccessGroup &Group) {
            return Group.Writes && Group.Array == "temporary";
          }))
        Wanted.WithTemporary.insert(withoutFolder(Source.Where));
  for (const Location &Call : Modeled.Loops[Loop].Name.Calls) {
    Wanted.Positions.insert(withoutFolder(Call));
    Wanted.Algorithms.emplace(algorithmOf(*Modeled.Profile, Source));
  }
}

/// The loop that was written out for \p Algorithm in the callees of \p Calls,
/// if they have no other loop and no other call of it.
static const Stmt *wrappedLoop(ArrayRef<const Expr *> Calls,
                               StringRef Algorithm) {
  SetVector<const Function *> Callees;
  for (const Expr *Call : Calls)
    if (Call->Callee && Call->Callee->Body)
      Callees.insert(Call->Callee);
    else if (Call->Name == Algorithm)
      return nullptr;
  SmallVector<const Stmt *> Found;
  for (size_t I = 0; I != Callees.size(); ++I) {
    forEachStmt(*Callees[I]->Body, [&](const Stmt &S) {
      if (S.WrittenOut && S.WrittenOut->Algorithm == Algorithm)
        Found.push_back(&S);
    });
    forEachExpr(*Callees[I]->Body, [&](const Expr &E) {
      if (E.Callee && E.Callee->Body)
        Callees.insert(E.Callee);
      if (E.Kind == Expr::LibraryCall && E.Name == Algorithm)
        Found.push_back(nullptr);
    });
  }
  return Found.size() == 1 ? Found[0] : nullptr;
}

void joinLibraryLoops(const ProgramIR &Program, const Result &Modeled,
                      Run &Profile, LoopIndex &Loops) {
  std::map<Location, std::vector<const Stmt *>> Written;
  for (const Stmt &S : Program.Stmts)
    if (S.Owner && S.WrittenOut && !S.WrittenOut->Algorithm.empty())
      Written[withoutFolder({S.Text.Source->Path, S.Line, S.Column})].push_back(
          &S);
  if (Written.empty())
    return;
  // An algorithm's function may call another algorithm.
  std::map<Location, std::vector<unsigned>> ByCall;
  for (auto [I, Loop] : enumerate(Modeled.Loops))
    for (const Location &Call : Loop.Name.Calls)
      ByCall[withoutFolder(Call)].push_back(I);
  std::map<Location, std::vector<const Expr *>> CallsByLine;
  for (const Expr &E : Program.Exprs)
    if (E.Parent && E.Text.Source && (E.Callee || E.Kind == Expr::LibraryCall))
      if (Location Line = withoutFolder({E.Text.Source->Path});
          any_of(make_first_range(ByCall), [&](const Location &Call) {
            return Call.File == Line.File;
          })) {
        Line.Line = E.Text.line();
        CallsByLine[Line].push_back(&E);
      }

  for (const auto &[Call, Called] : ByCall) {
    for (unsigned Loop : Called) {
      StringRef Algorithm = algorithmOf(Profile, Profile.Loops[Loop]);
      if (Modeled.Loops[Loop].Name.Calls.size() != 1 ||
          count_if(Called, [&](unsigned Other) {
            return algorithmOf(Profile, Profile.Loops[Other]) == Algorithm;
          }) != 1)
        continue;
      std::vector<const Stmt *> Instances = Written[Call];
      if (Instances.empty())
        Instances = {
            wrappedLoop(CallsByLine[{Call.File, Call.Line}], Algorithm)};
      if (!Instances[0] || !runs(*Instances[0]->WrittenOut, Algorithm))
        continue;
      // Each instance of its function gets the same text.
      const PlainLoop *Plain = Instances[0]->WrittenOut;
      unsigned First = Loop;
      for (const Stmt &S : Program.Stmts)
        if (S.Owner && S.WrittenOut == Plain)
          First = Loops.emplace(&S, Loop).first->second;
      if (Profile.Loops[First].Where == Profile.Loops[Loop].Where)
        for (Context &Node : Profile.Contexts)
          if (Node.isLoop() && Node.Index == Loop)
            Node.Index = First;
    }
  }
}

/// The arrays that \p Loop assigns outside its inner loops.
static std::set<StringRef> assignedArrays(const Stmt &Loop) {
  std::set<StringRef> Names;
  forEachExpr(Loop, [&](const Expr &Step) {
    if (Step.Kind != Expr::Assign || Step.operand(0).Kind != Expr::Index ||
        Step.Parent->enclosing(Stmt::Loop) != &Loop)
      return;
    const Expr *Array = &Step;
    while (Array->Kind != Expr::Var && Array->Kind != Expr::Field &&
           !Array->Operands.empty())
      Array = Array->Operands[0];
    Names.insert(Array->Decl ? Array->Decl->Name : Array->Name);
  });
  return Names;
}

/// Flang gives no line to the loops that a procedure includes. They are joined
/// in their order, if all agree in their nesting and in what they assign.
static void joinIncluded(const Function &Fn, const Run &Profile,
                         LoopIndex &Loops) {
  std::vector<const Stmt *> Included;
  forEachStmt(*Fn.Body, [&](const Stmt &S) {
    if (S.Kind == Stmt::Loop && S.Line && S.Text.Source != Fn.Text.Source &&
        !Loops.count(&S))
      Included.push_back(&S);
  });
  if (Included.empty())
    return;
  std::vector<unsigned> Ran;
  for (auto [I, Loop] : enumerate(Profile.Loops))
    if (const RunFunction &Owner = Profile.Functions[Loop.Function];
        !Loop.Where.Line && Owner.Where.Line == Fn.Text.line() &&
        realPath(Owner.Path) == Fn.Text.Source->Path)
      Ran.push_back(I);
  if (Ran.size() != Included.size())
    return;
  LoopIndex Joined = Loops;
  for (auto [S, I] : zip_equal(Included, Ran)) {
    const RunLoop &Loop = Profile.Loops[I];
    std::set<StringRef> Written;
    for (const AccessGroup &Group : Loop.Facts.Accesses)
      if (Group.Writes)
        Written.insert(Group.Array);
    auto Outer = Joined.find(S->enclosing(Stmt::Loop));
    if (Written != assignedArrays(*S) ||
        (Outer != Joined.end() && Loop.Parent != Outer->second))
      return;
    Joined[S] = I;
  }
  Loops = std::move(Joined);
}

std::vector<std::pair<const Stmt *, unsigned>>
joinFortranLoops(const ProgramIR &Program, const Run &Profile) {
  std::map<Location, std::vector<unsigned>> ByPosition;
  std::map<unsigned, unsigned> InnerLevels;
  for (auto [I, Loop] : enumerate(Profile.Loops))
    if (statementOf(Profile.Loops, I) == I)
      ByPosition[{realPath(Loop.Path), Loop.Where.Line, Loop.Where.Column}]
          .push_back(I);
    else
      InnerLevels.try_emplace(*Loop.Parent, I);
  std::vector<std::pair<const Stmt *, unsigned>> Others;
  LoopIndex Loops;
  auto Join = [&](const Stmt &S) {
    const Stmt *Outer = S.enclosing(Stmt::Loop);
    if (S.Kind != Stmt::Loop || !S.Line ||
        (S.WrittenOut && Outer && Outer->WrittenOut == S.WrittenOut))
      return;
    ArrayRef<unsigned> Nests =
        ByPosition[{S.Text.Source->Path, S.Line, S.Column}];
    for (unsigned I : S.WrittenOut ? Nests : Nests.take_front()) {
      std::optional<unsigned> Next = I;
      forEachStmt(S, [&](const Stmt &Level) {
        if (!Next || (&Level != &S &&
                      (!S.WrittenOut || Level.WrittenOut != S.WrittenOut)))
          return;
        if (!Loops.emplace(&Level, *Next).second)
          Others.emplace_back(&Level, *Next);
        Next = InnerLevels.count(*Next) ? std::optional(InnerLevels[*Next])
                                        : std::nullopt;
      });
    }
  };
  for (const Function &Fn : Program.Functions)
    if (Fn.Body) {
      forEachStmt(*Fn.Body, Join);
      joinIncluded(Fn, Profile, Loops);
    }
  Others.insert(Others.begin(), Loops.begin(), Loops.end());
  return Others;
}

} // namespace offload::port
