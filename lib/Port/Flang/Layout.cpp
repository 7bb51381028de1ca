//===- Layout.cpp - Lines in free and in fixed form -----------------------===//

#include "Layout.h"
#include "../Analysis/SourceText.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace offload::port::fortran {

/// In fixed form a statement has the columns from 7 to 72.
static constexpr size_t FixedMargin = 6, FixedColumns = 72;
/// Free form has 132, but wide lines are hard to review.
static constexpr size_t FreeColumns = 100;
/// A deeper indentation would leave too little of the line.
static constexpr size_t MaxIndent = 32;

void findCode(File &Source, unsigned Columns) {
  Source.Code = StringRef(Source.Text).lower();
  char Quote = 0;
  bool InMacro = false;
  for (StringRef Line : split(Source.Text, '\n')) {
    Line = Line.rtrim('\r');
    MutableArrayRef<char> Code(&Source.Code[Line.data() - Source.Text.data()],
                               Line.size());
    bool Continues = Source.IsFixedForm && Line.size() >= FixedMargin &&
                     Line.starts_with("     ") && !isSpace(Line[5]) &&
                     Line[5] != '0';
    if (InMacro || (!Continues && Line.ltrim().starts_with("#"))) {
      copy(Line, Code.begin());
      InMacro = Line.ends_with("\\");
      continue;
    }
    bool InComment = Source.IsFixedForm && !Line.empty() &&
                     StringRef("c*d!").contains(Code[0]);
    if (Source.IsFixedForm && !Continues && !InComment)
      Quote = 0;
    for (auto [I, C] : enumerate(Code)) {
      bool IsMark = Source.IsFixedForm
                        ? (I == 5 && Line.starts_with("     ")) ||
                              (I == 1 && Line[0] == '\t' && isDigit(C))
                        : C == '&';
      InComment |= (C == '!' && !Quote && !IsMark) ||
                   (Source.IsFixedForm && I >= Columns);
      if (!InComment && !IsMark && (Quote ? C == Quote : C == '"' || C == '\''))
        Quote = Quote ? 0 : C;
      else if (InComment || IsMark || Quote)
        C = ' ';
    }
    if (!Source.IsFixedForm && !Line.rtrim().ends_with("&"))
      Quote = 0;
  }
}

std::string joined(const File &Source, unsigned Begin, unsigned End) {
  std::string Line;
  for (unsigned At = Begin; At < End; ++At)
    if (!isSpace(Source.Code[At]))
      Line += Source.Text[At];
    else if (!Line.empty() && Line.back() != ' ')
      Line += ' ';
  return StringRef(Line).rtrim().str();
}

std::string indentOf(const File &Source, unsigned At) {
  StringRef Code = Source.Code;
  size_t First =
      Code.find_first_not_of(" \t\r\n0123456789", lineStart(Code, At));
  while (First < Code.size() && Code[First] == '#')
    First = Code.find_first_not_of(" \t\r\n0123456789", lineEnd(Code, First));
  First = std::min(First, Code.size());
  size_t Width = std::min<size_t>(First - lineStart(Code, First), MaxIndent);
  return std::string(std::max(Width, Source.IsFixedForm ? FixedMargin : 0),
                     ' ');
}

bool isConditional(const File &Source, unsigned At) {
  StringRef Line = StringRef(Source.Text).substr(lineStart(Source.Text, At));
  Line =
      Source.IsFixedForm && !Line.starts_with(" ") ? Line : Line.ltrim(" \t");
  return Line.size() > 2 && Line[1] == '$' && !isAlpha(Line[2]) &&
         StringRef(Source.IsFixedForm ? "!cC*" : "!").contains(Line[0]);
}

bool canShift(const File &Source, unsigned At) {
  StringRef Text = Source.Text;
  return !Source.IsFixedForm ||
         Text.slice(lineStart(Text, At), lineEnd(Text, At)).rtrim().size() <=
             FixedColumns;
}

static std::string wrap(const File &Source, const std::string &Indent,
                        StringRef Line, bool Continues = false) {
  std::string Sentinel;
  if (Line.starts_with("!$")) {
    Sentinel = Line.take_until(isSpace);
    Line = Line.drop_front(Sentinel.size() + 1);
  }
  std::string Lead = Indent + Sentinel + (Sentinel.empty() ? "" : " ");
  std::string Again = Indent + Sentinel + "&", Text;
  if (Source.IsFixedForm) {
    Sentinel.resize(FixedMargin - 1, ' ');
    std::string Rest = isAlpha(Sentinel[2]) ? "" : Indent.substr(FixedMargin);
    Lead = Sentinel + " " + Rest;
    Again = Sentinel + "&" + Rest;
  }
  if (Continues)
    Lead = Again + "  ";
  size_t Columns = Source.IsFixedForm ? FixedColumns : FreeColumns - 2;
  // Both forms can go on within a word, and a comment has no limit.
  while (Lead.size() + Line.size() > Columns && !Line.starts_with("!")) {
    StringRef Fits = Line.take_front(Columns - Lead.size());
    // An association stays on one line.
    size_t Cut = Fits.rfind(Line.contains(" => ") ? ", " : ") ");
    if (Cut == StringRef::npos || (Fits[Cut] == ')' && 2 * Cut < Fits.size()))
      Cut = Fits.rfind(' ');
    else
      ++Cut;
    bool InWord = Cut == StringRef::npos;
    Fits = Fits.take_front(Cut);
    Text += Lead + Fits.str() +
            (Source.IsFixedForm ? ""
             : InWord           ? "&"
                                : " &") +
            newlineOf(Source).str();
    Line = Line.drop_front(Fits.size() + !InWord);
    Lead = Again + (InWord ? "" : "  ");
  }
  return Text + Lead + Line.str() + newlineOf(Source).str();
}

std::string continued(const File &Source, const std::string &Indent,
                      StringRef Rest) {
  return (Source.IsFixedForm ? "" : " &") + newlineOf(Source).str() +
         StringRef(wrap(Source, Indent, Rest, /*Continues=*/true))
             .rtrim()
             .str();
}

int roomOnLine(const File &Source, unsigned At) {
  constexpr size_t MaxFreeColumns = 132;
  StringRef Text = Source.Text;
  return int(Source.IsFixedForm ? FixedColumns : MaxFreeColumns) -
         int(Text.slice(lineStart(Text, At), lineEnd(Text, At)).rtrim().size());
}

std::string layOut(const File &Source, const std::string &Indent,
                   ArrayRef<std::string> Lines) {
  auto StepOf = [](StringRef Line) {
    Line = Line.ltrim();
    Line.consume_front("!$ ");
    if (Line.starts_with("end "))
      return -1;
    return int(Line == "block" || Line.starts_with("associate (") ||
               Line.starts_with("do ") ||
               (Line.starts_with("if ") && Line.ends_with(") then")));
  };
  std::string Text;
  size_t Depth = 0;
  for (auto [I, Line] : enumerate(Lines)) {
    Depth -= Depth && StepOf(Line) < 0;
    StringRef Words = StringRef(Line).ltrim();
    bool IsElse = Depth && (Words == "else" || Words.starts_with("else if ("));
    size_t Margin = 2 * (Depth - IsElse) + Line.size() - Words.size();
    Text += wrap(Source, Indent + std::string(Margin, ' '), Words);
    // What stays open encloses text that keeps its indentation.
    int Open = StepOf(Line);
    if (Open > 0)
      Depth += any_of(Lines.drop_front(I + 1), [&](StringRef Later) {
        return !(Open += StepOf(Later));
      });
  }
  return Text;
}

} // namespace offload::port::fortran
