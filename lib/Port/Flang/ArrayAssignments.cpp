//===- ArrayAssignments.cpp - Assignments and WHERE as DO loops -----------===//
//
// No nest needs a proof that its iterations are independent: one that reads
// what another would assign goes through a copy.
//
//===----------------------------------------------------------------------===//

#include "LoopWriter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace offload::port::fortran {

/// The last name of \p Designator, other than the `re` or `im` of a complex
/// number.
static const Entity *storageOf(const Node &Designator) {
  const Node &Part = Designator.bare();
  bool IsPart = Part.is("StructureComponent") &&
                is_contained({"re", "im"}, StringRef(Part[1].Text).lower());
  return (IsPart ? Part[0] : Part).lastName().Named;
}

/// Without such a part.
static std::string storagePath(StringRef Path) {
  if (Path.ends_with_insensitive("%re") || Path.ends_with_insensitive("%im"))
    Path = Path.drop_back(strlen("%re"));
  return Path.lower();
}

/// Whether a pointer of the one type may lead into an array of the other.
static bool mayShareStorage(Category A, Category B) {
  auto Parts = [](Category Class) {
    return Class == Category::Complex ? Category::Real : Class;
  };
  return Parts(A) == Parts(B);
}

/// Whether no element that \p Statement reads is one that it assigns for
/// another element of \p Target.
bool LoopWriter::isInStep(const Node &Target, const Node &Statement) const {
  const std::optional<Operand> Written = operandOf(Target);
  const Entity *Array = storageOf(Target);
  auto MayHaveAlias = [](const Node &Designator) {
    bool May = Designator.root()->Is == Role::Associate;
    Designator.walk([&](const Node &N) {
      May |= N.Named && N.Named->has(Pointer | fortran::Target | Overlaid);
      return &N == &Designator || !N.is("Expr");
    });
    return May;
  };
  auto IsRedirected = [](const Node &Designator) {
    return Designator.root()->Is == Role::Associate ||
           Designator.root()->has(Pointer | Overlaid | Dummy) ||
           Designator.lastName().Named->has(Pointer);
  };
  bool InStep = Written.has_value();
  Statement.walk([&](const Node &N) {
    // An earlier nest has made a number of this.
    if (N.is("Expr") && !N.Rank && Computed.count(&N.bare()))
      return false;
    if (N.is("FunctionReference")) {
      CallParts Call(N);
      InStep &= Call.isIntrinsic() || Target.root()->Owner->IsProcedure ||
                Target.root()->Owner->IsMain;
      // Such a call moves elements.
      if (Call.isIntrinsic() && !Call.isInquiry() &&
          !Call.Callee->has(Elemental))
        N.walk([&](const Node &In) { return InStep &= In.Named != Array; });
      return !Call.isInquiry();
    }
    if (!InStep || !(N.is("Expr") || N.is("Variable")) || !N.root())
      return InStep;
    if (N.root() != Target.root() ||
        (storageOf(N) != Array && N.bare().find("StructureComponent"))) {
      InStep = !mayShareStorage(N.Ty.Class, Target.Ty.Class) ||
               !((N.root()->Is == Role::Associate ||
                  Target.root()->Is == Role::Associate ||
                  (MayHaveAlias(N) && MayHaveAlias(Target))) &&
                 (IsRedirected(N) || IsRedirected(Target)));
      return true;
    }
    // Sections that differ only in their single subscripts are one, or apart.
    std::optional<Operand> Read = N.Rank ? operandOf(N) : std::nullopt;
    InStep = Read && storagePath(Read->Path) == storagePath(Written->Path) &&
             llvm::equal(Read->Axes, Written->Axes, [](auto &A, auto &B) {
               return A.Position == B.Position && A.Key == B.Key &&
                      A.Stride == B.Stride;
             });
    return true;
  });
  return InStep;
}

/// Adds what gives the target of \p Step the shape of its value, as that would.
bool LoopWriter::addReallocation(const Node &Step, const Nest &Levels,
                                 Lines &New) const {
  bool IsRead = false;
  Step[1].walk(
      [&](const Node &N) { return !(IsRead |= N.Named == Step[0].whole()); });
  if (IsRead || Levels.Operands.size() < 2)
    return false;
  const std::string Array = textOf(Step[0]);
  Lines Tests, Bounds;
  for (auto [Dim, Range] : enumerate(Levels.Operands[1].Axes)) {
    if (Range.Stride != "1")
      return false;
    // Only a whole array passes its bounds on.
    bool Keeps = Step[1].whole() && Step[1].whole()->Rank && Range.First != "1";
    Tests.push_back(
        formatv("size({0}, {1}) /= {2}", Array, Dim + 1, Range.Extent));
    Bounds.push_back(Keeps ? Range.First + ":" + Range.Last : Range.Extent);
  }
  append_values(
      New, "if (allocated(" + Array + ")) then",
      formatv("if ({0}) deallocate({1})", join(Tests, " .or. "), Array).str(),
      "end if",
      formatv("if (.not. allocated({0})) allocate({0}({1}))", Array,
              join(Bounds, ", "))
          .str());
  return true;
}

bool LoopWriter::addScalarAssignment(const Node &Statement, Lines &New) {
  const Node &Target = Statement[0][0], &Value = Statement[0][1];
  const Entity *Scalar = Target.bare().is("Name") ? Target.root() : nullptr;
  bool IsDirect = isReduction(Value) && Scalar && Scalar->Is == Role::Object &&
                  !Scalar->has(Allocatable | Pointer | fortran::Target |
                               Overlaid | Optional) &&
                  Target.Ty.Class == Value.Ty.Class &&
                  Target.Ty.Kind == Value.Ty.Kind;
  Value.walk([&](const Node &N) { return IsDirect &= N.Named != Scalar; });
  std::vector<Change> Changes;
  if (!addReductions(Value, Changes, New, IsDirect ? &Value : nullptr))
    return false;
  if (IsDirect)
    return addReduction(Value, Target.bare().Text, Changes, New);
  New.push_back(textWith(Statement, Changes));
  return !Changes.empty() && !hasOtherTransform(Value);
}

/// Also for a WHERE statement.
bool LoopWriter::addAssignment(const Node &Statement, Lines &New) {
  const Node *Mask = Statement[0].is("WhereStmt") ? &Statement[0][0] : nullptr;
  const Node &Step = Mask ? Statement[0][1] : Statement[0], &Target = Step[0];
  if (!Target.Rank)
    return addScalarAssignment(Statement, New);
  std::vector<const Node *> Values = {&Target, &Step[1]};
  if (Mask)
    Values.push_back(Mask);
  std::vector<Change> Changes;
  if (!Target.root() || !addReductions(Statement, Changes, New))
    return false;
  std::optional<Nest> Levels = nestOf(Values, Changes);
  if (!Levels)
    return false;
  bool Reallocates = !Mask && ArrayShapes.mayReallocate(Step);
  if (isInStep(Target, Statement)) {
    if (Reallocates && !addReallocation(Step, *Levels, New))
      return false;
    std::string Text = textWith(Statement, Changes);
    Levels->addTo(New, Mask ? Text.replace(0, strlen("where"), "if") : Text);
    return true;
  }
  if (!MayCopy || Mask || Reallocates || !isInStep(Target, Target))
    return false;
  Copy =
      declare(formatv("{0}, allocatable, dimension({1})", typeText(Target.Ty),
                      join(Lines(Target.Rank, ":"), ",")),
              Target.lastName().Text + "_new");
  const std::string Element = Copy + "(" + join(Levels->Counters, ", ") + ")";
  New.push_back(
      formatv("allocate({0}({1}))", Copy, join(Levels->Bounds, ", ")));
  Levels->addTo(New, Element + " = " + textWith(Step[1], Changes));
  Levels->Prelude.clear();
  Levels->addTo(New, textWith(Target, Changes) + " = " + Element);
  New.push_back("deallocate(" + Copy + ")");
  return true;
}

/// One nest does all, since each element has only to do with itself.
bool LoopWriter::addWhereConstruct(const Node &Construct) {
  const TextRange Span = spanOf(Construct);
  std::vector<const Node *> Statements, Values;
  bool Fits = Span.editable() && !Span.text().contains('#');
  Construct.walk([&](const Node &N) {
    if (N.is("Statement")) {
      Statements.push_back(&N);
      Fits &= isPlain(N);
    } else if (N.is("Expr") || N.is("Variable")) {
      Values.insert(N.is("Variable") ? Values.begin() : Values.end(), &N);
      Fits &= N.is("Expr") || (N.root() && isInStep(N, Construct));
      return false;
    }
    return true;
  });
  std::vector<Change> Changes;
  const std::optional<Nest> Levels =
      Fits ? nestOf(Values, Changes) : std::nullopt;
  if (!Levels || Levels->Reduction)
    return false;
  Lines Body, New;
  unsigned Copied = Span.Begin;
  for (const Node *Statement : Statements) {
    addComments(std::exchange(Copied, Statement->Range.End),
                Statement->Range.End, Body);
    const Node &Part = (*Statement)[0], *Mask = Part.child("Expr");
    if (Part.is("AssignmentStmt"))
      Body.push_back(textWith(*Statement, Changes));
    else if (Part.is("WhereStmt"))
      Body.push_back(
          textWith(*Statement, Changes).replace(0, strlen("where"), "if"));
    else if (Mask)
      Body.push_back((Part.is("WhereConstructStmt") ? "if (" : "else if (") +
                     textWith(*Mask, Changes) + ") then");
    else
      Body.emplace_back(Part.is("EndWhereStmt") ? "end if" : "else");
  }
  Levels->addTo(New, Body);
  Pieces = {{Span.Begin, Span.End, linesAt(Construct[0], New)}};
  return true;
}

} // namespace offload::port::fortran
