//===- WriteOut.cpp - Array statements and DO CONCURRENT as DO loops ------===//

#include "../Analysis/SourceText.h"
#include "LoopWriter.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace offload::port::fortran {

std::string LoopWriter::textWith(const Node &N,
                                 std::vector<Change> Changes) const {
  sort(Changes, [](auto &A, auto &B) {
    return std::tie(A.Begin, A.End) < std::tie(B.Begin, B.End);
  });
  std::string Text;
  unsigned Copied = N.Range.Begin;
  auto CopyTo = [&](unsigned End) {
    std::string Part = joined(Source, Copied, End);
    bool Apart[] = {isSpace(Source.Code[Copied]),
                    isSpace(Source.Code[End - 1])};
    if (Copied < End)
      Text += (Apart[0] ? " " : "") + Part + (Apart[1] ? " " : "");
  };
  for (const auto &[Begin, End, New] : Changes) {
    // One may lie within what another has replaced.
    if (Begin < Copied || End > N.Range.End)
      continue;
    CopyTo(Begin);
    Text += New;
    Copied = End;
  }
  CopyTo(N.Range.End);
  return Text;
}

std::string LoopWriter::linesAt(const Node &Statement, const Lines &New) const {
  return StringRef(layOut(Source, indentOf(Source, Statement.Range.Begin), New))
      .trim()
      .str();
}

/// Adds the comments among these bytes, which would go with their statements.
void LoopWriter::addComments(unsigned Begin, unsigned End, Lines &New) const {
  StringRef Text = Source.Text, Code = Source.Code;
  for (unsigned At = Begin; At < End; ++At)
    if (isSpace(Code[At]) &&
        (Text[At] == '!' || (At == lineStart(Text, At) && !isSpace(Text[At]) &&
                             Source.IsFixedForm))) {
      StringRef Words = Text.slice(At + 1, lineEnd(Text, At)).rtrim();
      New.push_back((Words.starts_with("$") ? "! " : "!") + Words.str());
      At = lineEnd(Text, At) - 1;
    }
}

static StringRef rowsOf(const TextRange &Range) {
  StringRef Code = Range.Source->Code;
  return Code.slice(lineStart(Code, Range.Begin), lineEnd(Code, Range.End));
}

/// Whether other lines can start where it does.
bool LoopWriter::hasRoom(const Node &Statement) const {
  const TextRange &Range = Statement.Range;
  if (Range.Source != &Source || !Statement.IsSpelled || Statement.Value)
    return false;
  StringRef Rows = rowsOf(Range);
  // Other statements on its line must not be pushed beyond that.
  constexpr size_t MaxSharedColumns = 100;
  return !Rows.contains('#') && !isConditional(Source, Range.Begin) &&
         canShift(Source, Range.End) &&
         (!Rows.contains(';') ||
          (!Source.IsFixedForm && Rows.rtrim().size() <= MaxSharedColumns));
}

/// Whether its parts may be evaluated at any time, and any number of times.
static bool isRepeatable(const Node &Root) {
  bool Repeatable = true;
  Root.walk([&](const Node &N) {
    if (N.is("FunctionReference")) {
      CallParts Call(N);
      Repeatable &= Call.isIntrinsic() || (Call.Callee && !Call.Object &&
                                           Call.Callee->has(Elemental));
    }
    Repeatable &=
        !(N.is("AssignmentStmt") && !N.Text.empty()) &&
        !(N.Rank && (!N.IsSpelled || N.Ty.Class >= Category::Character));
    return Repeatable;
  });
  return Repeatable;
}

/// Whether it can be written anew, in other lines.
bool LoopWriter::isPlain(const Node &Statement) const {
  return hasRoom(Statement) && isRepeatable(Statement) &&
         rowsOf(Statement.Range).find_first_of("'\"") == StringRef::npos;
}

std::string LoopWriter::declare(const std::string &Type,
                                const std::string &Stem) {
  for (std::string Name = Stem;; Name += '_')
    if (!hasWord(Source.Code, Name) &&
        none_of(Home.Scopes, [&](auto &In) { return In.Names.count(Name); }) &&
        Variables.try_emplace(Name, Type).first->second == Type)
      return Name;
}

/// Whether \p Loop may change \p Name, since the file names that only in other
/// loops which set it first.
bool LoopWriter::isOnlyCounter(const Entity &Name, const Node &Loop) const {
  bool IsOnly = Name.isVariable() && Name.Owner->procedure() && !Name.Rank &&
                !Name.has(Dummy | InCommon | Overlaid | fortran::Target);
  Home.Root.walk([&](const Node &N) {
    const Node *Control = N.is("DoConstruct") ? &N[0] : nullptr;
    const Node *Bounds = Control ? Control->find("LoopBounds") : nullptr;
    bool Sets = Bounds && (*Bounds)[0].Named == &Name;
    if (Control)
      Control->walk([&](const Node &In) {
        Sets |= In.is("LocalitySpec::Local") &&
                any_of(In.Children, [&](auto &C) { return C.Named == &Name; });
        return true;
      });
    IsOnly &= N.Named != &Name &&
              !(Sets && &N != &Loop && spanOf(N).contains(spanOf(Loop).Begin));
    return IsOnly && !Sets;
  });
  return IsOnly;
}

bool LoopWriter::addConcurrent(const Node &Loop) {
  const Node &Head = Loop[0], &End = Loop.Children.back(),
             &Header = *Head.find("ConcurrentHeader");
  bool Fits =
      isPlain(Head) && isPlain(End) && !Head.find("LocalitySpec::LocalInit");
  Head.walk([&](const Node &N) {
    if (N.is("LocalitySpec::Local"))
      for (const Node &Name : N.Children)
        Fits &= isOnlyCounter(*Name.Named, Loop);
    // Its bounds are computed once, and those of an inner DO each time.
    if (N.is("ConcurrentControl"))
      for (const Node &Limit : drop_begin(N.Children)) {
        Fits &= Limit.IsSpelled;
        Limit.walk([&](const Node &Read) {
          if (Read.Named && Read.Named->isVariable())
            Loop[1].walk([&](const Node &Step) {
              Fits &= !Step.is("Variable") || !Step.root() ||
                      Step.lastName().Named != Read.Named || Step.Rank ||
                      Read.Named->Ty.Class != Category::Integer;
              return true;
            });
          return true;
        });
      }
    return true;
  });
  const Node *Mask = Header.child("Expr");
  // A mask is computed for all iterations before the first.
  if (Mask)
    Mask->walk([&](const Node &Read) {
      if (Read.Named && Read.Named->isVariable())
        Loop[1].walk([&](const Node &Step) {
          Fits &= !Step.is("CallStmt") &&
                  (!Step.is("Variable") || Step.root() != Read.Named);
          return true;
        });
      return true;
    });
  if (!Fits)
    return false;

  Lines Heads, Ends = {textOf(End)};
  if (!addIndices(Loop, Head, Heads, Ends))
    return false;
  Pieces = {{Head.Range.Begin, Head.Range.End, linesAt(Head, Heads)},
            {End.Range.Begin, End.Range.End, linesAt(End, Ends)}};
  return true;
}

/// Gives the DO statements for the indices in \p Head, and adds to \p Ends all
/// but the end of the innermost.
bool LoopWriter::addIndices(const Node &Loop, const Node &Head, Lines &Heads,
                            Lines &Ends) {
  const Node &Header = *Head.find("ConcurrentHeader"),
             *Mask = Header.child("Expr");
  Lines Declarations;
  for (const Node &Control : Header.Children) {
    if (!Control.is("ConcurrentControl"))
      continue;
    const Entity &Index = *Control[0].Named;
    const Scope *Outer = Index.Owner->Parent->declarerOf(Index.Name);
    const Entity *Same = Outer ? Outer->Names.at(Index.Name) : nullptr;
    if (!Same || Same->Ty.Class != Category::Integer ||
        Same->Ty.Kind != Index.Ty.Kind || !isOnlyCounter(*Same, Loop))
      Declarations.push_back(
          formatv("integer({0}) :: {1}", Index.Ty.Kind, textOf(Control[0])));
    Lines Limits;
    for (const Node &Limit : drop_begin(Control.Children))
      Limits.push_back(textOf(Limit));
    Heads.push_back("do " + textOf(Control[0]) + " = " + join(Limits, ", "));
  }
  Ends.insert(Ends.end(), Heads.size() - 1, "end do");
  if (const Node *Name =
          Loop.is("DoConstruct") ? Head[0].child("Name") : nullptr)
    Heads.back().insert(0, textOf(*Name) + ": ");
  if (Mask)
    Heads.push_back("if (.not. (" + textOf(*Mask) + ")) cycle");
  if (!Declarations.empty()) {
    Declarations.insert(Declarations.begin(), "block");
    Ends.emplace_back("end block");
  }
  Heads.insert(Heads.begin(), Declarations.begin(), Declarations.end());
  return !Mask || Mask->IsSpelled;
}

/// Whether each iteration has an element of its own in \p Target, even one that
/// the mask leaves out.
static bool hasAllIndices(const Node &Target, const Node &Header) {
  return all_of(Header.Children, [&](const Node &Control) {
    return !Control.is("ConcurrentControl") ||
           any_of(Target.bare().Children, [&](const Node &Subscript) {
             return Subscript.bare().Named == Control[0].Named;
           });
  });
}

/// It needs no temporary if it names each target's array in only one way.
bool LoopWriter::addForall(const Node &Construct) {
  const TextRange Span = spanOf(Construct);
  const Node &Header = *Construct.find("ConcurrentHeader"),
             *Mask = Header.child("Expr");
  std::vector<const Node *> Statements, Targets;
  bool Fits = Span.editable() && !Span.text().contains('#');
  Construct.walk([&](const Node &N) {
    if (N.is("Statement")) {
      Fits &= isPlain(N);
      if (const Node *Step = N.find("AssignmentStmt");
          Step && !N[0].is("ForallStmt")) {
        Statements.push_back(&N);
        Targets.push_back(&(*Step)[0]);
      }
    }
    Fits &=
        !StringRef(N.Kind).starts_with("Where") &&
        !N.is("PointerAssignmentStmt") &&
        (!N.is("ConcurrentHeader") || &N == &Header) &&
        (!N.is("FunctionReference") || CallParts(N).isIntrinsic()) &&
        (!(N.is("Expr") || N.is("Variable")) || N.IsSpelled || !N.root()) &&
        !(N.Named && (N.Named->Is == Role::Associate ||
                      N.Named->has(Pointer | Overlaid))) &&
        (!N.is("ConcurrentControl") ||
         all_of(N.Children, [](const Node &Limit) { return Limit.IsSpelled; }));
    return Fits;
  });
  for (const Node *Target : Targets)
    Construct.walk([&](const Node &N) {
      if (Fits && (N.is("Expr") || N.is("Variable")) && N.root() &&
          N.root() == Target->root())
        Fits = StringRef(textOf(N)).equals_insensitive(textOf(*Target)) &&
               !Target->whole() &&
               (!Mask || !Mask->Range.contains(N.Range.Begin) ||
                hasAllIndices(*Target, Header));
      // Dummies that are targets may be one array.
      Fits &= !N.root() || N.root() == Target->root() ||
              !N.root()->has(fortran::Target) ||
              !Target->root()->has(fortran::Target);
      return !(N.is("FunctionReference") && CallParts(N).isInquiry());
    });
  Lines New, Ends = {"end do"};
  if (!Fits || Targets.empty() ||
      !addIndices(Construct,
                  Construct.is("Statement") ? Construct : Construct[0], New,
                  Ends))
    return false;
  unsigned Copied = Span.Begin;
  for (const Node *Statement : Statements) {
    addComments(std::exchange(Copied, Statement->Range.End),
                Statement->Range.End, New);
    New.push_back(textOf(*Statement));
  }
  addComments(Copied, Span.End, New);
  append_range(New, Ends);
  Pieces = {{Span.Begin, Span.End, linesAt(*Construct.find("Statement"), New)}};
  return true;
}

/// For a test, a call or an output, whose text stays but for the reductions.
bool LoopWriter::addBefore(const Node &Statement, const Node &Part) {
  Lines New;
  std::vector<Change> Calls;
  if (!hasRoom(Statement) || !isRepeatable(Part) || Part.find("LoopBounds") ||
      !addReductions(Part, Calls, New) || New.empty() ||
      hasOtherTransform(Part) ||
      // Flang gives each item of a list a position of its own.
      (NumResults > 1 && !Part.is("Expr")))
    return false;
  sort(Calls, [](auto &A, auto &B) { return A.Begin < B.Begin; });
  std::string Text = linesAt(Statement, New) + newlineOf(Source).str() +
                     indentOf(Source, Statement.Range.Begin);
  unsigned Copied = Statement.Range.Begin;
  int Growth = indentOf(Source, Copied).size() -
               (Copied - lineStart(Source.Text, Copied));
  for (const auto &[Begin, End, Value] : Calls) {
    if (Begin < Copied)
      continue;
    Growth += std::max(0, int(Value.size() - (End - Begin)));
    if (StringRef(Source.Text).slice(Begin, End).find_first_of("\n'\"") !=
            StringRef::npos ||
        Growth > roomOnLine(Source, Begin))
      return false;
    Text += Source.Text.substr(Copied, Begin - Copied) + Value;
    Copied = End;
  }
  Pieces = {{Statement.Range.Begin, Copied, Text}};
  return true;
}

bool LoopWriter::addStatement(const Node &Statement) {
  const Node &Action = Statement[0];
  auto Assigns = [](const Node &N) {
    return N.is("AssignmentStmt") || N.is("WhereStmt");
  };
  bool IsGuarded = Action.is("IfStmt") && Assigns(Action[1][0]) &&
                   !hasOtherTransform(Action[0]);
  if (!IsGuarded && !Assigns(Action))
    return addBefore(Statement, StringRef(Action.Kind).starts_with("If")
                                    ? *Action.child("Expr")
                                    : Action);
  Lines New;
  addComments(Statement.Range.Begin, Statement.Range.End, New);
  if (IsGuarded)
    New.push_back("if (" + textOf(Action[0]) + ") then");
  if (!isPlain(Statement) ||
      !addAssignment(IsGuarded ? Action[1] : Statement, New))
    return false;
  if (IsGuarded)
    New.emplace_back("end if");
  Pieces = {
      {Statement.Range.Begin, Statement.Range.End, linesAt(Statement, New)}};
  return true;
}

void LoopWriter::addLoop(const Node &Construct, const Node &Statement) {
  if (Statement.Range.Source != &Source)
    return;
  const std::string Name = sys::path::filename(Source.Path).str();
  unsigned First = Statement.Range.line();
  // Only its column tells a statement from others on its line.
  StringRef Code = Source.Code;
  unsigned Start = lineStart(Code, Statement.Range.Begin),
           Column = Statement.Range.Begin - Start + 1;
  bool Shares = Code.slice(Start, lineEnd(Code, Start)).contains(';');
  auto Where = Wanted.Positions.lower_bound({Name, First, Shares ? Column : 1});
  if (Where == Wanted.Positions.end() || Where->File != Name ||
      Where->Line > First + Statement.Range.text().count('\n') ||
      (Shares && Where->Line == First &&
       Where->Column >= Column + Statement.Range.text().size()))
    return;
  auto Before = Variables;
  Copy.clear();
  Computed.clear();
  NumResults = 0;
  MayCopy = Wanted.WithTemporary.count(*Where);
  if (Construct.is("DoConstruct")      ? addConcurrent(Construct)
      : Construct.is("WhereConstruct") ? addWhereConstruct(Construct)
      : Construct.is("ForallConstruct") || Statement[0].is("ForallStmt")
          ? addForall(Construct)
          : addStatement(Statement)) {
    PlainLoop &Plain = Loops.emplace_back(PlainLoop(), Pieces).first;
    Plain.Line = Where->Line;
    Plain.Column = Where->Column;
    Plain.Result = Copy;
  } else {
    Variables = Before;
  }
}

/// Whether \p Name is that of an intrinsic function which the loops call.
static bool hidesIntrinsic(const Entity &Name) {
  return Name.Is != Role::Intrinsic && Name.Owner &&
         Name.Owner->Names.count(Name.Name) &&
         is_contained({"size", "lbound", "ubound", "huge", "max", "min",
                       "modulo", "allocated"},
                      Name.Name);
}

void LoopWriter::addSubprogram(const Node &Part) {
  const TextRange End = endOfDeclarations(Part);
  bool Hides = false;
  Part.child("Block")->walk([&](const Node &N) {
    return !(Hides |= N.Named && hidesIntrinsic(*N.Named));
  });
  if (Hides || !End.editable() || End.Source != &Source)
    return;
  Variables.clear();
  size_t First = Loops.size();
  Part.child("Block")->walk([&](const Node &N) {
    // No DO may stand in these.
    if (const Node *Directive = N.child("Directive"))
      return !StringRef(Directive->Text).contains("workshare") &&
             Directive->Text != "atomic";
    if ((N.is("DoConstruct") && N[0].find("ConcurrentHeader")) ||
        N.is("WhereConstruct") || N.is("ForallConstruct"))
      addLoop(N, N[0]);
    if (N.is("Statement") &&
        is_contained({"AssignmentStmt", "WhereStmt", "ForallStmt", "IfStmt",
                      "IfThenStmt", "CallStmt", "PrintStmt", "WriteStmt"},
                     N[0].Kind))
      addLoop(N, N);
    return !N.is("Statement") && !N.is("WhereConstruct") &&
           !N.is("ForallConstruct");
  });
  if (Variables.empty())
    return;
  auto Declare = [&](const Lines &Declarations) {
    Loops.push_back(
        {{},
         {{End.Begin, End.End,
           layOut(Source, indentOf(Source, End.Begin), Declarations)}}});
    return Loops.size() - 1;
  };
  // An array has a line of its own, which stays only if its statement does.
  const size_t NumStatements = Loops.size();
  std::map<std::string, unsigned> Arrays;
  for (size_t I = First; I != NumStatements; ++I)
    if (const std::string Name = Loops[I].first.Result; !Name.empty()) {
      if (auto Array = Variables.extract(Name))
        Arrays[Name] = Declare({Array.mapped() + " :: " + Name});
      Loops[I].first.Declaration = Arrays[Name];
    }
  std::map<std::string, Lines> ByType;
  for (const auto &[Name, Type] : Variables)
    ByType[Type].push_back(Name);
  Lines Declarations;
  for (const auto &[Type, Names] : ByType)
    Declarations.push_back(Type + " :: " + join(Names, ", "));
  for (auto &[Plain, Changes] : drop_begin(Loops, First))
    if (Changes.size() == 1 && !Plain.Declaration)
      Plain.Declaration = Loops.size();
  Declare(Declarations);
}

WrittenOutFile LoopWriter::run() {
  // A local variable of such a name stops only the procedures that have it.
  for (const Entity &Name : Home.Entities)
    if (hidesIntrinsic(Name) &&
        !(Name.Is == Role::Object && Name.Owner->procedure()))
      return {};
  Home.Root.walk([&](const Node &N) {
    if (isSubprogram(N))
      addSubprogram(N);
    return !N.is("Block");
  });
  std::multimap<std::pair<unsigned, unsigned>, std::pair<size_t, StringRef>>
      InOrder;
  WrittenOutFile Written;
  for (const auto &[Plain, Changes] : Loops) {
    for (const Change &Piece : Changes)
      InOrder.insert(
          {{Piece.Begin, Piece.End}, {Written.Loops.size(), Piece.Text}});
    Written.Loops.push_back(Plain);
  }
  StringRef Text = Source.Text;
  unsigned Copied = 0;
  for (const auto &[Old, New] : InOrder) {
    Written.Text += Text.slice(Copied, Old.first);
    PlainLoop &Plain = Written.Loops[New.first];
    unsigned Begin = Written.Text.size();
    Written.Text += New.second;
    Plain.End = Written.Text.size();
    if (Plain.Pieces.empty()) {
      Plain.Begin = Begin;
      // The start of a result may come first.
      static const Regex Start("^[A-Za-z0-9_]+ = [^\n]*\n");
      Plain.Keyword =
          Begin + (Start.match(New.second) ? New.second.find('\n') + 1 : 0);
    }
    Plain.Pieces.push_back(
        {Begin, Plain.End, Text.slice(Old.first, Old.second).str()});
    Copied = Old.second;
  }
  Written.Text += Text.substr(Copied);
  return Written;
}

WrittenOutFile writeOutLoops(const Unit &Home, const File &Source,
                             const Shapes &ArrayShapes,
                             const WantedLoops &Wanted) {
  return LoopWriter(Home, Source, ArrayShapes, Wanted).run();
}

} // namespace offload::port::fortran
