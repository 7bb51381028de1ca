//===- CRewriter.cpp - The plan in the words of C -------------------------===//
//
// Formulas become C, and what no clause can name gets a local variable.
//
//===----------------------------------------------------------------------===//

#include "CRewriter.h"
#include "../Analysis/CanonicalLoop.h"
#include "../Planning/Ranks.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace offload::port {

static std::string conditionText(ArrayRef<Formula> Positive) {
  return join(map_range(Positive, std::mem_fn(&Formula::positiveText)), " && ");
}

static std::string offsetText(const Formula &Offset, const Section &Extent) {
  return Offset.text(Extent.Wide, !isNeverNegative(Offset, Extent.Positive));
}

/// \p Positive holds where the clause is used.
static ArraySection sectionOf(const std::string &Name, const Symbol &Base,
                              const Section &Extent,
                              ArrayRef<Formula> Positive = {}) {
  const Symbol *Length = Extent.End.asSymbol();
  if (Extent.First == 0 && Length && Length->Kind == Symbol::Size &&
      Length->Parent == &Base && Base.isName())
    return {Name};
  std::vector<Formula> Guards = Extent.guards();
  erase_if(Guards, [&](const Formula &Guard) {
    return isSurelyNeverNegative(Guard - 1, Positive);
  });
  std::string Count = Extent.length().text(Extent.Wide),
              Condition = conditionText(Guards);
  if (Extent.MayBeNull)
    Condition = Name + (Guards.empty() ? "" : " && " + Condition);
  if (!Condition.empty())
    Count = "(" + Condition + " ? " + Count + " : 0)";
  return {Name, {{offsetText(Extent.First, Extent), Count}}};
}

/// Makes \p Op copy a rectangle row by row. OpenMP has a syntax for the whole,
/// but for most rectangles Clang 22 then copies the wrong bytes.
static void splitIntoRows(const Section &Extent, const std::string &Row,
                          DataOp &Op) {
  auto Text = [&](const Formula &Value) { return Value.text(Extent.Wide); };
  auto &Subscripts = Op.Item.Section.Subscripts;
  if (Extent.Stride) {
    const auto &[Pitch, Count, Width] = *Extent.Stride;
    bool IsSum = Pitch.terms().size() + (Pitch.constant() != 0) > 1;
    std::string First =
        Row + "*" + (IsSum ? "(" + Text(Pitch) + ")" : Text(Pitch));
    if (std::string Start = Text(Extent.First); Extent.First != 0)
      First += (Start[0] == '-' ? "" : "+") + Start;
    Op.Rows = {Row, "0", Text(Count)};
    Subscripts = {{First, Text(Width)}};
    return;
  }
  if (Extent.length() != 1)
    Op.Rows = {Row, Text(Extent.First), Text(Extent.End)};
  Subscripts = {{Op.Rows ? Row : Text(Extent.First), ""},
                {Text(*Extent.Columns->First), Text(Extent.Columns->size())}};
}

bool isWrittenAlike(const Kernel &A, const Kernel &B) {
  auto Words = [](const Kernel &Launch) {
    std::string Text;
    // An array in unified memory leaves no trace in the text.
    for (const MapClause &Map : Launch.Maps)
      if (!Map.Present || Map.NoSection)
        Text +=
            Map.NoSection || Map.Base->Kind == Symbol::Indirect
                ? Map.Base->text()
                : formatv(
                      "{0} {1} {2} {3} {4};", Map.CopyIn, Map.CopyOut,
                      Map.Aliased.empty(), Map.Tested,
                      sectionOf(Map.Base->text(), *Map.Base, Map.Extent).text())
                      .str();
    for (const SymbolUse &Use : Launch.Replaced)
      Text += formatv("{0} {1};", Use.Where->Text.Begin, Use.Sym->text());
    for (const auto &[Op, Item, Form, Constant, Name] : Launch.Reductions)
      Text += formatv("{0} {1} {2};", Item.text(), int(Form), Constant);
    return Text;
  };
  return Words(A) == Words(B) && A.Private == B.Private &&
         A.OwnArrays == B.OwnArrays && A.FirstPrivate == B.FirstPrivate &&
         A.LastPrivate == B.LastPrivate && A.Members == B.Members &&
         A.Views.size() == B.Views.size() &&
         conditionText(A.OpenSteps) == conditionText(B.OpenSteps) &&
         A.CalleeGlobals == B.CalleeGlobals &&
         A.Atomics.size() == B.Atomics.size() &&
         A.Reports.size() == B.Reports.size() &&
         A.Located.size() == B.Located.size() &&
         A.Apart.size() == B.Apart.size();
}

static std::string declarationOf(const Symbol &Sym, const std::string &Name,
                                 const Stmt &At, bool Changes = false) {
  bool Points = Sym.Kind == Symbol::Data || Sym.Ty->Element;
  std::string Text = Points || Changes ? "" : "const ";
  Text += !At.Owner->IsCxx ? Sym.Ty->Declaration
          : Points         ? "auto *@"
                           : "auto @";
  return Text.replace(Text.find('@'), 1, Name) + " = " + Sym.text() + ";";
}

/// Unless it \p Lasts, the name is for a block of its own.
std::string CRewriter::newName(const Symbol &Sym, const Stmt &At, bool Lasts) {
  StringRef Bare = Sym.bareName();
  std::string Stem = Bare.substr(Bare.rfind(':') + 1).trim('_').str();
  if (Sym.Kind == Symbol::Size)
    Stem += "_size";
  else
    Stem += Sym.Kind == Symbol::Data || Sym.Ty->Element ? "_data" : "_value";
  for (unsigned Count = 1;; ++Count) {
    std::string Name = Stem + (Count == 1 ? "" : utostr(Count));
    if (!StringRef(At.Text.Source->Text).contains(Name) &&
        none_of(Temporaries, [&](const Temporary &Other) {
          return Other.Name == Name && Other.Owner == At.Owner &&
                 (Lasts || Other.Scope.contains(At.Text.Begin));
        }))
      return Name;
  }
}

/// A name that a clause can have. If it is new, it is declared before \p At.
std::string CRewriter::nameOf(const Symbol &Sym, const Stmt &At,
                              const TextRange &Scope, KernelPlan *User) {
  if (Sym.isName())
    return Sym.text();
  bool IsOfKernel = User && Ctx.Kernels.count(&At);
  for (const Temporary &Local : Temporaries)
    if (Local.Value == &Sym && Local.Owner == At.Owner &&
        (Local.Scope.contains(At.Text.Begin) ||
         (IsOfKernel && Local.Loop && Copies.lasts(Sym, *Local.Loop, At))))
      return Local.Name;
  auto IsInScope = [&](const Temporary &Other) {
    const Stmt *Block =
        Other.Loop ? Ctx.Kernels.at(Other.Loop)->statement().Parent : nullptr;
    return Other.Name == Sym.Name && Other.Owner == At.Owner &&
           (!Block || At.isWithin(*Block));
  };
  std::string Name = IsOfKernel && none_of(Temporaries, IsInScope) &&
                             Copies.canTakeName(Sym, At)
                         ? Sym.Name
                         : newName(Sym, At, /*Lasts=*/true);
  Temporaries.push_back(
      {&Sym, Name, At.Owner, Scope, IsOfKernel ? &At : nullptr});
  if (User)
    User->Temporaries.push_back(declarationOf(Sym, Name, At));
  else
    Plan.Declarations.emplace_back(siteOf(At), declarationOf(Sym, Name, At));
  return Name;
}

/// GCC's runtime aborts where OpenACC enters or updates an empty section.
static void requireElements(const Section &Extent,
                            std::vector<Formula> &Guards) {
  std::vector<Formula> Counts = {Extent.Stride ? Extent.Stride->Width
                                               : Extent.length()};
  if (Extent.Columns)
    Counts.push_back(Extent.Columns->size());
  for (const Formula &Count : Counts) {
    const Symbol *Length = Count.asSymbol();
    bool OfArray = Length && Length->Kind == Symbol::Size &&
                   Length->Parent->Ty->Kind == Type::Array;
    if (!OfArray && !isSurelyNeverNegative(Count - 1, Guards))
      Guards.push_back(Count);
  }
}

std::string CRewriter::unusedName(std::string Name) const {
  while (any_of(Ctx.Program.Variables, [&](auto &V) { return V.Name == Name; }))
    Name += '_';
  return Name;
}

DataOp CRewriter::sectionOp(DataOp::KindTy Kind, const Site &At,
                            const std::string &Name, const Symbol &Base,
                            const Section &Extent) const {
  std::vector<Formula> Guards = Extent.guards();
  if (Extent.Columns)
    append_range(
        Guards,
        Section{*Extent.Columns->First, *Extent.Columns->Last + 1}.guards());
  if (Extent.Stride && !isNeverNegative(Extent.Stride->Width, Guards))
    Guards.push_back(Extent.Stride->Width);
  if (Ctx.isOpenACC())
    requireElements(Extent, Guards);
  DataOp Op = {
      Kind, At, {sectionOf(Name, Base, Extent, Guards)}, conditionText(Guards)};
  if (Ctx.isOpenACC() && Extent.MayBeNull)
    Op.Condition = Name + (Guards.empty() ? "" : " && " + Op.Condition);
  if (Extent.Columns || Extent.Stride)
    splitIntoRows(Extent, unusedName("row"), Op);
  return Op;
}

DataOp CRewriter::dataOp(DataOp::KindTy Kind, const Stmt &At,
                         const DataRegion &Region, const MapClause &Clause,
                         const Section &Extent) {
  // A copy of a pointer that is swapped holds for one directive alone.
  bool Swapped = Region.Maps.size() > 1 && !Clause.Base->isName();
  std::string Name = Swapped ? newName(*Clause.Base, At, /*Lasts=*/false)
                             : nameOf(*Clause.Base, At,
                                      {At.Text.Source, Region.First->Text.Begin,
                                       Region.Last->Text.End});
  DataOp Op = sectionOp(Kind, siteOf(At), Name, *Clause.Base, Extent);
  Op.Item.CopyIn = Kind == DataOp::Enter && Clause.CopyIn;
  Op.Item.CopyOut =
      (Kind == DataOp::Exit || Kind == DataOp::EarlyExit) && Clause.CopyOut;
  if (Swapped)
    Op.Temporary = declarationOf(*Clause.Base, Name, At);
  return Op;
}

/// A variable that the device has too is no longer passed unless a clause says.
/// No clause would reach the device's own copy of a static variable, or of any
/// under -fvisibility=hidden, since Clang gives it no offload entry. So a small
/// kernel assigns those.
void CRewriter::addGlobals(const Kernel &Launch, KernelPlan &Planned) {
  if (Ctx.isUnified())
    return;
  const Stmt &Loop = Launch.loop();
  for (const Variable *Var : make_first_range(Globals)) {
    if (Var->IsConst)
      continue;
    // GCC takes no static member as `firstprivate`.
    bool IsDirect = Launch.DirectGlobals.count(Var);
    bool IsSet = is_contained(make_first_range(Launch.CalleeGlobals), Var) ||
                 (Var->IsStaticMember && IsDirect);
    // OpenACC's updates reach any variable.
    if (IsSet && Ctx.isOpenACC()) {
      Planned.Data.push_back({{Var->Name}, true, false, /*Always=*/true});
    } else if (IsSet) {
      Symbol Global = {Symbol::Var, nullptr, Var->Ty};
      Global.Decl = Var;
      std::string Copy = newName(Global, Loop, /*Lasts=*/true);
      Temporaries.push_back({nullptr, Copy, Loop.Owner, Loop.Text});
      Planned.Temporaries.push_back(declarationOf(Global, Copy, Loop));
      Planned.DeviceAssignments.push_back(Var->Name + " = " + Copy + ";");
    } else if (IsDirect) {
      Planned.FirstPrivate.push_back(Var->Name);
    } else if (Launch.ReducedGlobals.count(Var)) {
      Planned.Data.insert(Planned.Data.begin(),
                          {{Var->Name}, true, true, /*Always=*/true});
    }
  }
}

void CRewriter::addArrays(const Kernel &Launch, KernelPlan &Planned) {
  auto Name = [&](const MapClause &Clause) {
    return nameOf(*Clause.Base, Launch.loop(), Launch.loop().Text, &Planned);
  };
  // An empty grid can run on the host, and its sections may have no length.
  std::vector<Formula> Positive;
  for (const MapClause &Clause : Launch.Maps)
    for (const Formula &Guard :
         Clause.Present ? std::vector<Formula>() : Clause.Extent.guards())
      for (const Formula &Trips : Launch.GridTrips)
        if (!isSurelyNeverNegative(Guard - 1, Positive) &&
            isSurelyNeverNegative(Guard - 1, Trips))
          Positive.push_back(Trips);
  for (auto [I, Clause] : enumerate(Launch.Maps)) {
    Planned.UsesResidents |= Clause.Present && !Ctx.isUnified();
    if (Clause.Present && Ctx.isOpenACC() &&
        Clause.Base->Kind != Symbol::Indirect &&
        !(Clause.Base->isName() && Clause.Base->Ty->Kind == Type::Array))
      Planned.ResidentPointers.push_back(Name(Clause));
    if (Clause.Present)
      continue;
    Planned.Data.emplace_back(Ctx.copiesOf(Launch, Clause)).Section =
        sectionOf(Name(Clause), *Clause.Base, Clause.Extent, Positive);
    // One text serves all instances of its function.
    if (any_of(make_second_range(Ctx.Kernels), [&, I = I](const Kernel *Other) {
          return Other->ProfileLoop == Launch.ProfileLoop &&
                 std::next(Other->Maps.begin(), I)->Queued;
        }))
      Planned.Dependences.emplace_back(Name(Clause), Clause.CopyOut);
  }
  auto Address = [&](const MapClause *Clause, Formula Section::*Edge) {
    const Formula &Offset = Clause->Extent.*Edge;
    return "(unsigned long)" +
           (Offset == 0 ? Name(*Clause)
                        : "&" + Name(*Clause) + "[" +
                              offsetText(Offset, Clause->Extent) + "]");
  };
  std::string &Condition = Planned.DeviceCondition = conditionText(Positive);
  for (auto [A, B] : Launch.Apart)
    if (!A->Present)
      Condition +=
          formatv("{4}({1} <= {2} || {3} <= {0} || ({0} == {2} && {1} == {3}))",
                  Address(A, &Section::First), Address(A, &Section::End),
                  Address(B, &Section::First), Address(B, &Section::End),
                  Condition.empty() ? "" : " && ");
}

static TextRange withPragmas(const Stmt &S) {
  TextRange Whole = S.Text;
  if (!S.Pragmas.empty())
    Whole.Begin = S.Pragmas.front().Begin;
  return Whole;
}

/// Declares the counters among the variables of \p Moved in their loops' own
/// headers. Returns the declarations of the others.
static std::string declareCounters(const Kernel &Launch, const Stmt &Moved,
                                   Edits &Changes) {
  SmallVector<std::string> Others;
  for (const Variable *Var : Moved.Declares) {
    std::string Text = Var->Ty->Declaration;
    Text.replace(Text.find('@'), 1, Var->Name);
    auto Level = find_if(Launch.Grid, [&](const Stmt *Loop) {
      return canonicalForm(*Loop)->Counter == Var;
    });
    if (Level == Launch.Grid.end())
      Others.push_back(Text + ";");
    else
      Changes.replace((*Level)->Children[0]->Value->operand(0).Text, Text);
  }
  return Others.size() == Moved.Declares.size() ? Moved.Text.text().str()
                                                : join(Others, " ");
}

/// Puts in the temporaries, and moves what is between the collapsed loops.
void CRewriter::rewriteBody(const Kernel &Launch, KernelPlan &Planned) {
  auto Name = [&](const SymbolUse &Use) {
    return nameOf(*Use.Sym, Launch.loop(), Launch.loop().Text, &Planned);
  };
  std::vector<SymbolUse> Replaced = Launch.Replaced;
  sort(Replaced, [](const SymbolUse &A, const SymbolUse &B) {
    return A.Where->Text.Begin > B.Where->Text.Begin;
  });
  for (const std::string &Array : Launch.OwnArrays)
    Plan.Declarations.emplace_back(siteOf(firstOfBody(*Launch.Grid.back())),
                                   Array);
  for (const Stmt *Moved : Launch.Sunk) {
    std::string Text = Moved->Text.text().str();
    erase_if(Replaced, [&](const SymbolUse &Use) {
      const TextRange &Old = Use.Where->Text;
      if (!Moved->Text.contains(Old.Begin))
        return false;
      Text.replace(Old.Begin - Moved->Text.Begin, Old.End - Old.Begin,
                   Name(Use));
      return true;
    });
    Changes.remove(Moved->Text);
    if (declaresOnly(*Moved))
      Text = declareCounters(Launch, *Moved, Changes);
    if (!Text.empty())
      Plan.Declarations.emplace_back(siteOf(firstOfBody(*Launch.Grid.back())),
                                     Text);
  }
  for (const SymbolUse &Use : reverse(Replaced))
    Changes.replace(Use.Where->Text, Name(Use));
}

/// No clause can reduce a member, so a local variable takes its place.
void CRewriter::addReducedMembers(const Kernel &Launch, KernelPlan &Planned) {
  const Stmt &Loop = Launch.loop();
  for (const auto &[Member, Uses] : Launch.ReducedMembers) {
    std::string Name = newName(*Member, Loop, /*Lasts=*/true);
    Temporaries.push_back({nullptr, Name, Loop.Owner, Loop.Text});
    Planned.Temporaries.push_back(
        declarationOf(*Member, Name, Loop, /*Changes=*/true));
    Planned.RepeatEnd.push_back(Member->text() + " = " + Name + ";");
    for (const TextRange &Use : Uses)
      Changes.replace(Use, Name);
    for (ReductionPlan &Clause : Planned.Reductions)
      if (Clause.Item.Name == Member->text())
        Clause.Item.Name = Name;
  }
}

/// A kernel's directive replaces them.
void CRewriter::removeDirectives(const Kernel &Launch) {
  for (const Stmt *Level : Launch.Grid) {
    // It is in one macro with the loop around it.
    if (!Level->Text.CanPrepend)
      continue;
    Changes.dropLoopPragmas(withPragmas(*Level));
    for (const TextRange &Pragma : Level->Pragmas)
      Changes.remove(Pragma);
  }
}

void CRewriter::addData(const Kernel &Launch, KernelPlan &Planned) {
  SetVector<const Symbol *> Records;
  for (const Symbol *View : Launch.Views)
    if (const Symbol *Record = View->Parent; Records.insert(Record))
      Planned.Data.push_back(
          {Record->Kind == Symbol::Deref && !Record->isReferent()
               ? ArraySection{Record->Parent->text(), {{"0", "1"}}}
               : ArraySection{Record->text()},
           /*CopyIn=*/true});
  for (const Symbol *View : Launch.Views)
    Planned.Data.push_back({{View->text(), {{"0", "0"}}}});
  addArrays(Launch, Planned);
  rewriteBody(Launch, Planned);
  addGlobals(Launch, Planned);
  addReducedMembers(Launch, Planned);
  Forms.add(Launch, Planned);
  // The next launch would assign the globals under a queued kernel.
  Planned.Queued = Launch.Queued && Planned.DeviceAssignments.empty();
  // Without an iteration, GCC gives a `lastprivate` variable any value.
  std::vector<Formula> MayBeEmpty = Launch.GridTrips;
  erase_if(MayBeEmpty, [](const Formula &Trips) {
    return isSurelyNeverNegative(Trips - 1, {});
  });
  if (Launch.LastPrivate.empty())
    MayBeEmpty.clear();
  append_range(MayBeEmpty, Launch.OpenSteps);
  Planned.RunCondition = conditionText(MayBeEmpty);
}

void CRewriter::addCallees(const Kernel &Launch, KernelPlan &Planned) {
  auto Mark = [&](const TextRange &Text) {
    if (Text.editable() &&
        MarkedCallees.insert({Text.Source, Text.Begin}).second)
      Planned.Callees.push_back(newSite(Text));
  };
  const TextRange &Loop = Launch.loop().Text;
  for (const Function *Callee : Launch.Callees) {
    const TextRange &Text = Callee->Text;
    if (Callee->IsGeneric)
      continue;
    // OpenMP's compilers find by themselves what a kernel calls in its own
    // file.
    if (!Ctx.isOpenACC()) {
      if (Text.Source != Loop.Source || Text.Begin < Loop.Begin)
        Mark(Text);
      continue;
    }
    // GCC needs `routine` before any call, in each file.
    for_each(Callee->Prototypes, Mark);
    if (none_of(Callee->Prototypes, [&](const TextRange &Prototype) {
          return Prototype.Source == Text.Source &&
                 Prototype.Begin < Text.Begin;
        }))
      Mark(Text);
  }
}

void CRewriter::addDeviceVariables() {
  for (const auto &[Var, Callee] : Globals)
    Plan.Data.DeviceVariables.emplace_back(newSite(Callee->Text), Var->Name);
}

void CRewriter::addRuntime(ArrayRef<const Stmt *> Callers) {
  std::set<std::pair<const File *, unsigned>> Included;
  for (const Stmt *Start : Callers) {
    TextRange At = placeOfInclude(*Start->Owner);
    if (Included.insert({At.Source, At.Begin}).second)
      Plan.RuntimeIncludes.push_back(newSite(At));
  }
}

/// Before the first token of each file that has a directive.
void CRewriter::addFileStarts() {
  SetVector<const File *> Files;
  for (const Anchor &Place : Anchors)
    Files.insert(Place.Text.Source);
  for (const File *Source : Files) {
    StringRef Code = Source->Code;
    Code.consume_front("\xEF\xBB\xBF");
    unsigned Start = Source->Code.size() - Code.ltrim().size();
    Plan.Data.FileStarts.push_back(newSite({Source, Start, Start}));
    Plan.Data.StartsMayRepeat |= Source->IsHeader;
  }
}

void CRewriter::insert(const Insertion &New) {
  auto [Text, S] = Anchors[New.At.Anchor];
  unsigned Depth = depthOf(S);
  if (S) {
    Text = withPragmas(*S);
    const Stmt &Outer =
        *(S->Parent->Kind == Stmt::OpenMP ? S->Parent : S)->Parent;
    if (New.AddsStatements &&
        (!Outer.Braced || (S->Owner->HasGoto && New.Declares)))
      Changes.brace(Text, Depth,
                    Outer.Kind == Stmt::Block ? S->Text : Outer.Text);
  }
  Changes.before(Text, Depth, New.Lines.Before);
  Changes.after(S ? S->Text : Text, Depth, New.Lines.After);
}

} // namespace offload::port
