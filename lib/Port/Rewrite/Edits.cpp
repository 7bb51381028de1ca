//===- Edits.cpp - Changes to source files, and their patch ---------------===//

#include "Edits.h"
#include "../Analysis/SourceText.h"
#include "../Flang/Layout.h"
#include "../System/TempFolder.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace offload::port {

static constexpr size_t LineColumns = 80;
/// What closes a statement comes before what opens the next.
static constexpr int Opening = 1 << 20;

static bool isLoopPragma(StringRef Line) {
  static const Regex Pattern(
      "^[ \t]*(#[ \t]*pragma[ \t]+|_Pragma[ \t]*\\([ \t]*\")"
      "(omp[ \t]+(parallel[ \t]+)?(for|simd)|clang[ \t]+loop|"
      "(GCC[ \t]+)?(ivdep|unroll|novector)|nounroll|vector)");
  return Pattern.match(Line);
}

/// Whether \p Lead, which is before a loop on its line, is a `_Pragma` for it.
static bool isLeadingPragma(StringRef Lead) {
  return isLoopPragma(Lead) && Lead.ends_with("\")");
}

/// The start of the directive that ends just before the line at \p At, with its
/// continuations; \p At if there is none.
static unsigned directiveBefore(StringRef Text, unsigned At) {
  unsigned Start = At ? lineStart(Text, At - 1) : 0;
  while (Start && Text.take_front(Start).rtrim("\r\n").ends_with("\\"))
    Start = lineStart(Text, Start - 1);
  StringRef Line = Text.slice(Start, At).trim();
  return Line.starts_with("#") ||
                 (Line.starts_with("_Pragma") && Line.ends_with("\")"))
             ? Start
             : At;
}

/// The start of the blank lines that end at \p At.
static unsigned skipBlankLines(StringRef Text, unsigned At) {
  size_t End = Text.take_front(At).rtrim().size();
  return End ? std::min(At, lineEnd(Text, End - 1)) : 0;
}

/// A loop keeps its own pragmas next to it, with the `#ifdef` around them.
static unsigned beforeLoopPragmas(StringRef Text, unsigned At) {
  auto Word = [&](unsigned Line) { return Text.substr(Line).ltrim(" \t#"); };
  auto IsPragma = [&](unsigned Line) {
    return isLoopPragma(Text.slice(Line, lineEnd(Text, Line)));
  };
  // The statement may itself start with a pragma, under such a condition.
  unsigned Below = At;
  while (IsPragma(Below) ||
         Text.take_front(Below).rtrim("\r\n").ends_with("\\"))
    Below = lineEnd(Text, Below);
  bool Inside = Below != At && Word(Below).starts_with("endif");
  for (unsigned Line = skipBlankLines(Text, At), Up;
       (Up = directiveBefore(Text, Line)) != Line;
       Line = skipBlankLines(Text, Up)) {
    if (Word(Up).starts_with(Inside ? "if" : "endif"))
      Inside = !Inside;
    else if (!IsPragma(Up))
      break;
    At = Inside ? At : Up;
  }
  return At;
}

static std::string render(const File &Source, const std::string &Indent,
                          ArrayRef<std::string> Lines) {
  StringRef Text = Source.Text, Newline = newlineOf(Source);
  bool AtMargin = Text.contains("\n#pragma omp") &&
                  !Text.contains(" #pragma omp") &&
                  !Text.contains("\t#pragma omp");
  std::string Rendered;
  SmallVector<std::string> Indents = {Indent};
  ArrayRef<std::string> Rest = Lines;
  for (StringRef Line : Lines) {
    bool IsPragma = Line.starts_with("#pragma");
    if (Line.starts_with("}") && Indents.size() > 1)
      Indents.pop_back();
    bool IsFlush = IsPragma ? AtMargin : Line.empty() || Line.starts_with("#");
    std::string Lead = IsFlush ? "" : Indents.back(), Row = Lead;
    // A block that stays open encloses text that keeps its indentation.
    auto Closes = [](StringRef Later) { return Later.starts_with("}"); };
    auto Opens = [](StringRef Later) { return Later.ends_with("{"); };
    Rest = Rest.drop_front();
    if (Opens(Line) &&
        (Line != "{" || count_if(Rest, Closes) > count_if(Rest, Opens)))
      Indents.push_back(Indents.back() + indentStepOf(Source.Code));
    // A directive is broken between its clauses, or else between list items.
    unsigned Parens = 0;
    size_t ListStart = 0;
    bool StartsInList = false;
    bool IsDeclaration = Line.starts_with("#pragma omp declare reduction");
    for (size_t I = 0, Start = 0; I <= Line.size(); ++I) {
      if (I != Line.size()) {
        Parens += (Line[I] == '(') - (Line[I] == ')');
        ListStart = Parens == 1 && Line[I] == '(' ? Start : ListStart;
        bool LongList =
            Parens == 1 && Line[I - (I != 0)] == ',' &&
            Line.slice(ListStart, Line.find(") ", I)).size() + Lead.size() >
                LineColumns - 8;
        if (Line[I] != ' ' || (Parens && !LongList && !IsDeclaration))
          continue;
      }
      StringRef Word = Line.slice(Start, I);
      if (Start && IsPragma && Row.size() + Word.size() + 3 > LineColumns) {
        Rendered += Row + " \\" + Newline.str();
        Row = Lead + (StartsInList ? "        " : "    ");
      } else if (Start) {
        Row += ' ';
      }
      Row += Word;
      Start = I + 1;
      StartsInList = Parens;
    }
    Rendered += Row + Newline.str();
  }
  return Rendered;
}

/// The start of the hints for a loop that end just before the line at \p At.
static unsigned beforeLoopHints(StringRef Text, unsigned At) {
  static const Regex Hint("^[ \t]*[!c*](dir|dec|gcc)\\$", Regex::IgnoreCase);
  while (At && Hint.match(Text.slice(lineStart(Text, At - 1), At)))
    At = lineStart(Text, At - 1);
  return At;
}

void Edits::beforeFortran(const TextRange &At, int Order,
                          ArrayRef<std::string> Lines) {
  const File &Source = *At.Source;
  StringRef Code = Source.Code;
  // What ends the declarations may be `contains`, which stands further left.
  std::string Indent = fortran::indentOf(Source, At.Begin);
  if (At.Begin == At.End &&
      Code.substr(At.Begin).ltrim().starts_with_insensitive("contains"))
    Indent =
        fortran::indentOf(Source, Code.take_front(At.Begin).rtrim().size());
  const std::string New = fortran::layOut(Source, Indent, Lines);
  unsigned Start = lineStart(Code, At.Begin);
  // Declarations come before all else that follows the program's own.
  if (At.Begin == At.End)
    Order = -Opening;
  if (Code.slice(Start, At.Begin).trim().empty()) {
    Start = beforeLoopHints(Source.Text, Start);
    Files[&Source].push_back({Start, Start, Order, New});
  } else {
    Start = Code.take_front(At.Begin).rtrim("; \t").size();
    Files[&Source].push_back(
        {Start, At.Begin, Order, newlineOf(Source).str() + New + Indent});
  }
}

void Edits::afterFortran(const TextRange &At, int Order,
                         ArrayRef<std::string> Lines) {
  const File &Source = *At.Source;
  const std::string Indent = fortran::indentOf(Source, At.Begin),
                    New = fortran::layOut(Source, Indent, Lines),
                    Newline = newlineOf(Source).str();
  unsigned End = At.Begin == At.End ? At.End : lineEnd(Source.Text, At.End - 1);
  StringRef Rest = StringRef(Source.Code).slice(At.End, End).ltrim("; \t\r\n");
  if (Rest.empty())
    Files[&Source].push_back(
        {End, End, Order, (Source.Text[End - 1] == '\n' ? "" : Newline) + New});
  else
    Files[&Source].push_back(
        {At.End, End - unsigned(Rest.size()), Order, Newline + New + Indent});
}

void Edits::openIf(const TextRange &Branch, const TextRange &Action,
                   unsigned Depth, const Enclosure &Lines) {
  const File &Source = *Branch.Source;
  const std::string Inner = fortran::indentOf(Source, Branch.Begin) + "  ";
  unsigned Test =
      StringRef(Source.Code).take_front(Action.Begin).rtrim().size();
  replace({&Source, Test, Action.Begin},
          " then" + newlineOf(Source).str() +
              fortran::layOut(Source, Inner, Lines.Before) + Inner);
  std::vector<std::string> Closing;
  Closing.reserve(Lines.After.size() + 1);
  for (const std::string &Line : Lines.After)
    Closing.push_back("  " + Line);
  Closing.emplace_back("end if");
  after(Branch, Depth, Closing);
}

void Edits::before(const TextRange &At, unsigned Depth,
                   ArrayRef<std::string> Lines) {
  if (Lines.empty())
    return;
  if (At.Source->IsFortran)
    return beforeFortran(At, Opening + 2 * Depth + 1, Lines);
  StringRef Text = At.Source->Text;
  std::string Indent = indentAt(At.Source->Text, At.Begin);
  unsigned Start = lineStart(Text, At.Begin);
  int Order = Opening + 2 * Depth + 1;
  // A comment may come first on the line, unless it began on an earlier one.
  StringRef Code = At.Source->Code, Lead = Text.slice(Start, At.Begin);
  StringRef Earlier = Code.slice(Start, At.Begin).trim();
  if ((!Earlier.empty() && !isLeadingPragma(Earlier)) ||
      Lead.count("*/") != Lead.count("/*")) {
    Start = Text.take_front(At.Begin).rtrim(" \t").size();
    Files[At.Source].push_back({Start, At.Begin, Order,
                                newlineOf(*At.Source).str() +
                                    render(*At.Source, Indent, Lines) +
                                    Indent});
    return;
  }
  Start = beforeLoopPragmas(Code, Start);
  Files[At.Source].push_back(
      {Start, Start, Order, render(*At.Source, Indent, Lines)});
}

void Edits::after(const TextRange &At, unsigned Depth,
                  ArrayRef<std::string> Lines) {
  if (Lines.empty())
    return;
  if (At.Source->IsFortran)
    return afterFortran(At, -2 * static_cast<int>(Depth) - 1, Lines);
  StringRef Text = At.Source->Text;
  std::string Indent = indentAt(At.Source->Text, At.Begin),
              Newline = newlineOf(*At.Source).str();
  unsigned End = lineEnd(Text, At.End - 1);
  StringRef Rest = Text.slice(At.End, End).trim();
  int Order = -2 * static_cast<int>(Depth) - 1;
  bool Comment = (Rest.starts_with("//") && !Rest.ends_with("\\")) ||
                 (Rest.starts_with("/*") && Rest.find("*/") + 2 == Rest.size());
  if ((Rest.empty() || Comment) && Text[End - 1] == '\n')
    Files[At.Source].push_back(
        {End, End, Order, render(*At.Source, Indent, Lines)});
  else
    Files[At.Source].push_back(
        {At.End, At.End, Order,
         Newline + render(*At.Source, Indent, Lines) + Indent});
}

void Edits::brace(const TextRange &Body, unsigned Depth,
                  const TextRange &Outer) {
  StringRef Text = Body.Source->Code;
  unsigned Last = Text.take_front(Body.Begin).rtrim().size();
  StringRef Line = Text.slice(lineStart(Text, Last), Last);
  size_t Count = Files[Body.Source].size();
  if (Line.ltrim().starts_with("#") ||
      directiveBefore(Text, lineEnd(Text, Last - 1)) < Last)
    before(Body, Depth, {"{"});
  else
    Files[Body.Source].push_back(
        {Last, Last, Opening + 2 * static_cast<int>(Depth) + 1, " {"});
  --Files[Body.Source][Count].Order;
  after({Body.Source, Outer.Source == Body.Source ? Outer.Begin : Body.Begin,
         Body.End},
        Depth, {"}"});
  ++Files[Body.Source].back().Order;
}

void Edits::replace(const TextRange &At, std::string Text) {
  Files[At.Source].push_back({At.Begin, At.End, 2 * Opening, std::move(Text)});
}

void Edits::replaceLines(const TextRange &At, ArrayRef<std::string> Lines,
                         const std::string &Indent) {
  replace(At, StringRef(render(*At.Source, Indent, Lines)).trim().str());
}

void Edits::remove(const TextRange &At) {
  StringRef Text = At.Source->Text;
  unsigned Start = lineStart(Text, At.Begin), End = lineEnd(Text, At.End - 1);
  bool Alone = Text.slice(Start, End).trim() == At.text();
  replace(Alone ? TextRange{At.Source, Start, End} : At, "");
}

void Edits::dropLoopPragmas(const TextRange &Loop) {
  StringRef Text = Loop.Source->Code;
  unsigned End = lineStart(Text, Loop.Begin);
  if (Loop.Source->IsFortran) {
    if (unsigned Start = beforeLoopHints(Loop.Source->Text, End); Start != End)
      replace({Loop.Source, Start, End}, "");
    return;
  }
  if (StringRef Lead = Text.slice(End, Loop.Begin).trim();
      isLeadingPragma(Lead))
    remove({Loop.Source, static_cast<unsigned>(Lead.data() - Text.data()),
            Loop.Begin});
  else if (!Lead.empty())
    return;
  std::vector<std::pair<unsigned, unsigned>> Lines;
  for (unsigned Start; End = skipBlankLines(Text, End),
                       (Start = directiveBefore(Text, End)) != End;
       End = Start)
    Lines.emplace_back(Start, End);
  auto Starts = [&](size_t I, StringRef Word) {
    return I < Lines.size() && Text.slice(Lines[I].first, Lines[I].second)
                                   .ltrim(" \t#")
                                   .starts_with(Word);
  };
  for (auto [I, Line] : enumerate(Lines)) {
    if (!isLoopPragma(Text.slice(Line.first, Line.second)))
      continue;
    // With the `#ifdef` that has nothing else in it.
    bool Alone = I && Starts(I - 1, "endif") && Starts(I + 1, "if");
    TextRange Gone = {Loop.Source, Lines[I + Alone].first,
                      Lines[I - Alone].second};
    // A comment that goes on in the next line has to stay.
    if (Gone.text().count("/*") > Gone.text().count("*/"))
      Gone.End = Gone.Begin + Gone.text().rfind("/*");
    replace(Gone, "");
  }
}

void Edits::restorePlainLoops(const std::set<const PlainLoop *> &Needed,
                              const std::set<const PlainLoop *> &OfOneThread) {
  for (auto &[Source, Changes] : Files) {
    std::vector<Edit> Restored;
    std::set<size_t> Declarations;
    for (const auto &Entry : enumerate(Source->PlainLoops)) {
      const PlainLoop &Loop = Entry.value();
      auto Within = make_filter_range(Changes, [&](const Edit &Change) {
        return Loop.Begin < Change.Begin && Change.Begin < Loop.End;
      });
      // Lines between the start of a result and its loop can precede both, and
      // in Fortran so can those between the loop and the use of its result.
      StringRef Text = Source->Text;
      unsigned Start = lineStart(Text, Loop.Begin);
      bool StartsResult = Source->IsFortran && Loop.Keyword != Loop.Begin;
      auto CanPrecede = [&](const Edit &Change) {
        return (Change.End == lineStart(Text, Loop.Keyword) ||
                (StartsResult && Change.End == lineStart(Text, Loop.End))) &&
               Change.Begin == Change.End && Change.Order >= Opening &&
               Text.slice(Start, Loop.Begin).trim().empty();
      };
      auto IsInBody = [&](const Edit &Change) {
        return Loop.IsBraced && OfOneThread.count(&Loop) &&
               Change.Begin > Loop.Pieces[0].End && Change.End < Loop.End &&
               none_of(
                   Loop.Pieces,
                   [&](const PlainLoop::Piece &Piece) {
                     return Piece.Begin <= Change.End &&
                            Change.Begin <= Piece.End;
                   });
      };
      if (Needed.count(&Loop) ||
          !(Loop.SetsUp ? all_of(Within, IsInBody)
                        : all_of(Within, CanPrecede)) ||
          (!Loop.Line && Declarations.count(Entry.index()))) {
        Declarations.insert(Loop.Declaration);
        continue;
      }
      if (!Loop.SetsUp)
        for (Edit &Change : Within)
          Change = {Start, Start, 2 * Opening - 1, Change.Text};
      for (const auto &[Begin, End, Original] : Loop.Pieces)
        Restored.push_back({Begin, End, 2 * Opening, Original});
    }
    append_range(Changes, Restored);
  }
}

std::string Edits::apply(const File &Source, std::vector<Edit> Changes) {
  stable_sort(Changes, [](const Edit &A, const Edit &B) {
    return std::tie(A.Begin, A.Order) < std::tie(B.Begin, B.Order);
  });
  std::string Result;
  unsigned Copied = 0;
  for (auto Next = Changes.begin(); Next != Changes.end();) {
    auto [Begin, End, Order, Text] = *Next++;
    for (; Next != Changes.end() && Next->Begin <= End; ++Next) {
      // Two insertions in the middle of a line need one break between them.
      StringRef Added = Next->Text, Ended = StringRef(Text).rtrim(" \t");
      if (Ended.ends_with("\n") && Added.consume_front(newlineOf(Source)))
        Text.resize(Ended.size());
      Text += Added;
      End = std::max(End, Next->End);
    }
    Result += Source.Text.substr(Copied, Begin - Copied) + Text;
    Copied = End;
  }
  return Result + Source.Text.substr(Copied);
}

std::map<std::string, std::string> Edits::texts() const {
  std::map<std::string, std::string> Texts;
  for (const auto &[Source, Changes] : Files)
    Texts[Source->Path] = apply(*Source, Changes);
  return Texts;
}

Expected<std::string> Edits::patch(StringRef Root) const {
  ErrorOr<std::string> Diff = sys::findProgramByName("diff");
  if (!Diff)
    return createStringError("writing a patch needs diff; install diffutils");
  Expected<TempFolder> Work = TempFolder::create();
  if (!Work)
    return Work.takeError();
  std::string Patch;
  for (const auto &[Source, Changes] : Files) {
    if (Error E = joinErrors(Work->write("old", Source->originalText()),
                             Work->write("new", apply(*Source, Changes))))
      return E;
    // A tab ends a name that has spaces.
    StringRef Path = StringRef(Source->Path).drop_front(Root.size()).ltrim('/');
    std::string Label = Path.str() + (Path.contains(' ') ? "\t" : "");
    ProcessResult Compared =
        Work->run({*Diff, "-a", "-u", "-L", "a/" + Label, "-L", "b/" + Label,
                   Work->path("old"), Work->path("new")});
    if (Compared.Status > 1)
      return createStringError("diff fails: " +
                               StringRef(Compared.Errors).trim());
    Patch += Compared.Output;
  }
  return Patch;
}

} // namespace offload::port
