//===- ArrayNests.cpp - The DO loops for an array expression --------------===//
//
// Each reduction to a number gets a nest of its own, before its statement. The
// other functions that move elements only change subscripts.
//
//===----------------------------------------------------------------------===//

#include "LoopWriter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace offload::port::fortran {

using Axis = LoopWriter::Axis;

static std::string asTerm(const std::string &Text) {
  StringRef Head = StringRef(Text).split('(').first;
  bool IsCall = Head == "lbound" || Head == "ubound" || Head == "size";
  return IsCall && StringRef(Text).count('(') == 1 && Text.back() == ')' ? Text
         : all_of(Text, [](char C) { return isAlnum(C) || C == '_'; })
             ? Text
             : "(" + Text + ")";
}

std::optional<LoopWriter::Operand>
LoopWriter::operandOf(const Node &Designator) const {
  const Node *Array = nullptr, *Section = nullptr;
  for (const Node *Part = &Designator.bare(), *Outer = nullptr; Part;
       Outer = std::exchange(Part, Part->is("Name") ? nullptr : &(*Part)[0])) {
    bool HasSubscripts = Outer && Outer->is("ArrayElement");
    if (Part->is("ArrayElement") &&
        any_of(Part->Children, [](const Node &N) { return N.Rank; }))
      return std::nullopt;
    if (Part->whole() && Part->whole()->Rank &&
        (!HasSubscripts || Outer->child("SubscriptTriplet"))) {
      Array = Part;
      Section = HasSubscripts ? Outer : nullptr;
    }
  }
  if (!Array || !Array->lastName().IsSpelled)
    return std::nullopt;
  Operand Found;
  Found.Begin = Found.End = Array->lastName().Range.End;
  const std::string Name = joined(Source, Designator.Range.Begin, Found.Begin);
  unsigned Rank = Array->whole()->Rank;
  Found.Subscripts.resize(Rank);
  if (Section) {
    int Depth = 0;
    while (Found.End < Designator.Range.End) {
      char C = Source.Code[Found.End++];
      if (!(Depth += (C == '(') - (C == ')')) && C == ')')
        break;
    }
  }
  Found.Path = Name + joined(Source, Found.End, Designator.Range.End);
  // A macro has no end of its own, so the commas and colons give the parts.
  std::vector<Lines> Written(1, Lines(1));
  int Depth = 0;
  for (char C : joined(Source, Found.Begin, Found.End)) {
    Depth -= C == ')';
    if (Depth == 1 && C == ',')
      Written.emplace_back(1);
    else if (Depth == 1 && C == ':')
      Written.back().emplace_back();
    else if (Depth && C != ' ')
      Written.back().back() += C;
    Depth += C == '(';
  }
  if (!Section)
    Written.assign(Rank, Lines(2));
  if (Written.size() != Rank)
    return std::nullopt;
  for (auto [Dim, Parts] : enumerate(Written)) {
    if ((Parts.size() > 1) !=
        (!Section || (*Section)[Dim + 1].is("SubscriptTriplet")))
      return std::nullopt;
    if (Parts.size() == 1) {
      Found.Subscripts[Dim] = Parts[0];
      continue;
    }
    auto Ask = [&, Dim = Dim](StringRef What) {
      return formatv("{0}({1}, {2})", What, Name, Dim + 1).str();
    };
    std::string Lower = ArrayShapes.lowerBoundOf(*Array, Dim);
    Axis &New = Found.Axes.emplace_back(Axis{Parts[0], Parts[1]});
    New.Key = Parts[0].empty() ? Lower : StringRef(Parts[0]).lower();
    if (Parts[0].empty())
      New.First = Lower == "1" ? Lower : Ask("lbound");
    if (Parts[1].empty())
      New.Last = Ask(Lower == "1" ? "size" : "ubound");
    if (Parts.size() > 2)
      New.Stride = Parts[2];
    New.Position = Dim;
    New.Extent = Parts[0].empty() && Parts[1].empty() ? Ask("size")
                 : New.First == "1" ? New.Last
                                    : New.Last + "-" + asTerm(New.First) + "+1";
  }
  return Found;
}

/// The subscript on \p Own, while \p Counter runs through \p Lead.
static std::string subscriptOf(const Axis &Own, const Axis &Lead,
                               const std::string &Counter) {
  if (!Own.Shift.empty())
    return formatv("{0}+modulo({1}-{2}{3}, {4})", Own.First, Counter,
                   asTerm(Lead.First), Own.Shift, Own.Extent);
  int64_t From = 0, To = 0;
  if (Own.Key == Lead.Key)
    return Counter;
  if (to_integer(Lead.First, From) && to_integer(Own.First, To))
    return Counter + (To < From ? "" : "+") + itostr(To - From);
  return Counter + "-" + asTerm(Lead.First) + "+" + asTerm(Own.First);
}

namespace {
/// The start of a result {0}, and its update by the terms {1} and {2}.
struct ReductionForm {
  const char *Start, *Update;
  unsigned NumTerms = 1;
};
} // namespace

/// Null unless a loop computes the function that \p Value calls.
static const ReductionForm *reductionOf(const Node &Value) {
  static const std::map<StringRef, ReductionForm> Forms = {
      {"sum", {"0", "{0} = {0} + {1}"}},
      {"product", {"1", "{0} = {0} * {1}"}},
      {"dot_product", {"0", "{0} = {0} + {1} * {2}", 2}},
      {"matmul", {"0", "{0} = {0} + {1} * {2}", 2}},
      {"count", {"0", "if ({1}) {0} = {0} + 1"}},
      {"any", {".false.", "{0} = {0} .or. {1}"}},
      {"all", {".true.", "{0} = {0} .and. {1}"}},
      {"maxval", {"-huge({0})", "{0} = max({0}, {1})"}},
      {"minval", {"huge({0})", "{0} = min({0}, {1})"}}};
  if (!Value.bare().is("FunctionReference"))
    return nullptr;
  const CallParts Call(Value.bare());
  auto Form = Call.isIntrinsic() ? Forms.find(Call.Callee->Name) : Forms.end();
  if (Form == Forms.end() || !Call.Arguments[0].Keyword.empty())
    return nullptr;
  static constexpr ReductionForm MaxOfIntegers = {"-huge({0}) - 1",
                                                  "{0} = max({0}, {1})"};
  if (Value.Ty.Class == Category::Integer)
    return Form->first == "maxval" ? &MaxOfIntegers : &Form->second;
  bool IsFlag = Form->first == "any" || Form->first == "all";
  return IsFlag || Value.Ty.Class == Category::Real ? &Form->second : nullptr;
}

bool LoopWriter::isReduction(const Node &Value) {
  return reductionOf(Value) != nullptr;
}

/// The argument with this place or keyword, or null.
static const Node *argumentOf(const CallParts &Call, size_t Place,
                              StringRef Keyword) {
  for (auto [I, Passed] : enumerate(Call.Arguments))
    if (Passed.Keyword.empty() ? I == Place : Passed.Keyword == Keyword)
      return Passed.Value;
  return nullptr;
}

std::string LoopWriter::typeText(const DataType &Ty) {
  static constexpr const char *Keywords[] = {"", "integer", "real", "complex",
                                             "logical"};
  assert(Ty.Class < Category::Character && "no other array is written out");
  return formatv("{0}({1})", Keywords[to_underlying(Ty.Class)], Ty.Kind);
}

void LoopWriter::Nest::addTo(Lines &New, ArrayRef<std::string> Body) const {
  append_range(New, concat<const std::string>(Heads, Prelude, Body));
  New.insert(New.end(), Heads.size(), "end do");
}

bool LoopWriter::addOperands(const Node &Value, Nest &Levels,
                             std::vector<Change> &Changes) {
  bool Fits = true;
  return forEachArrayOperand(
             Value,
             [&](const Node &Designator) {
               if (std::optional<Operand> Next = operandOf(Designator))
                 Levels.Operands.push_back(*Next);
               else
                 Fits = false;
             },
             [&](const Node &Call) {
               Computed.insert(&Call.bare());
               return Fits && (reductionOf(Call)
                                   ? addPartialReduction(Call, Levels, Changes)
                                   : addMove(Call, Levels, Changes));
             }) &&
         Fits;
}

/// For CSHIFT, SPREAD and TRANSPOSE.
bool LoopWriter::addMove(const Node &Value, Nest &Levels,
                         std::vector<Change> &Changes) {
  const CallParts Call(Value.bare());
  if (!Call.isIntrinsic() ||
      !is_contained({"cshift", "spread", "transpose"}, Call.Callee->Name) ||
      !Call.Arguments[0].Keyword.empty())
    return false;
  bool Shifts = Call.Callee->Name == "cshift";
  const Node &Array = *Call.Arguments[0].Value,
             *Count = Shifts ? argumentOf(Call, 1, "shift")
                             : argumentOf(Call, 2, "ncopies"),
             *Along = argumentOf(Call, Shifts ? 2 : 1, "dim");
  int64_t Dim = Along ? Along->Value.value_or(0) : 1;
  size_t First = Levels.Operands.size();
  if (Dim < 1 || !Array.Rank || (Count && (Count->Rank || !Count->IsSpelled)) ||
      !addOperands(Array, Levels, Changes))
    return false;
  const std::string Amount = Count ? asTerm(textWith(*Count, Changes)) : "";
  append_values(
      Changes,
      Change{Value.Range.Begin, Array.Range.Begin, Array.root() ? "" : "("},
      Change{Array.Range.End, Value.Range.End, Array.root() ? "" : ")"});
  for (Operand &Moved : drop_begin(Levels.Operands, First))
    if (Shifts)
      Moved.Axes[Dim - 1].Shift += "+" + Amount;
    else if (Count)
      Moved.Axes.insert(Moved.Axes.begin() + Dim - 1,
                        {"1", Amount, "1", "1", Amount});
    else
      std::swap(Moved.Axes[0], Moved.Axes[1]);
  return true;
}

/// For MATMUL, and for `sum(a, 2)` and its kin.
bool LoopWriter::addPartialReduction(const Node &Value, Nest &Levels,
                                     std::vector<Change> &Changes) {
  const CallParts Call(Value.bare());
  if (Call.Arguments.size() != 2)
    return false;
  const Node &Left = *Call.Arguments[0].Value,
             &Right = *Call.Arguments[1].Value;
  bool IsProduct = reductionOf(Value)->NumTerms == 2;
  int64_t Dim = IsProduct ? Left.Rank : Right.Value.value_or(0);
  std::vector<Operand> &Operands = Levels.Operands;
  size_t First = Operands.size();
  if (Dim < 1 || !addOperands(Left, Levels, Changes))
    return false;
  size_t Second = Operands.size();
  if (!addOperands(Right, Levels, Changes) ||
      std::exchange(Levels.Reduction, &Value))
    return false;
  const Axis Lead = Operands[First].Axes[Dim - 1];
  const std::string Counter = declare("integer", "i0");
  Levels.ReductionHead =
      formatv("do {0} = {1}, {2}", Counter, Lead.First, Lead.Last);
  // Each factor repeats along the other's dimension.
  Axis Rows = Operands[First].Axes.front(),
       Columns = Operands.back().Axes.back();
  Rows.Position = Columns.Position = std::nullopt;
  for (size_t I = First; I != Operands.size(); ++I) {
    std::vector<Axis> &Axes = Operands[I].Axes;
    auto Own = Axes.begin() + (I < Second ? Dim - 1 : 0);
    if (Own->Stride != "1")
      return false;
    if (Own->Position)
      Operands[I].Subscripts[*Own->Position] = subscriptOf(*Own, Lead, Counter);
    Axes.erase(Own);
    if (IsProduct && I < Second && Right.Rank == 2)
      Axes.push_back(Columns);
    else if (I >= Second && Left.Rank == 2)
      Axes.insert(Axes.begin(), Rows);
  }
  return true;
}

/// Whether it calls a transformational function that no loop computes.
bool LoopWriter::hasOtherTransform(const Node &Root) const {
  bool Has = false;
  Root.walk([&](const Node &N) {
    if (N.is("FunctionReference") && !Computed.count(&N)) {
      CallParts Call(N);
      Has |= !Call.isInquiry() && !(Call.Callee && Call.Callee->has(Elemental));
    }
    return !Has;
  });
  return Has;
}

/// \p Changes get what makes elements of \p Values.
std::optional<LoopWriter::Nest>
LoopWriter::nestOf(ArrayRef<const Node *> Values,
                   std::vector<Change> &Changes) {
  Nest Levels;
  if (any_of(Values,
             [&](const Node *Value) {
               return !addOperands(*Value, Levels, Changes) ||
                      hasOtherTransform(*Value);
             }) ||
      Levels.Operands.empty())
    return std::nullopt;
  for (auto [Dim, Lead] : enumerate(Levels.Operands[0].Axes)) {
    const std::string Counter = declare("integer", "i" + utostr(Dim + 1));
    bool HasStrides =
        any_of(Levels.Operands, [Dim = Dim](const Operand &Array) {
          return Array.Axes[Dim].Stride != "1";
        });
    const std::string First = HasStrides ? "0" : Lead.First,
                      Last = HasStrides ? formatv("({0}-{1}+{2})/{2}-1",
                                                  Lead.Last, asTerm(Lead.First),
                                                  asTerm(Lead.Stride))
                                        : Lead.Last;
    Levels.Heads.insert(Levels.Heads.begin(),
                        formatv("do {0} = {1}, {2}", Counter, First, Last));
    Levels.Counters.push_back(Counter);
    Levels.Bounds.push_back(First == "1" ? Last
                                         : formatv("{0}:{1}", First, Last));
    for (Operand &Array : Levels.Operands) {
      const Axis &Own = Array.Axes[Dim];
      if (HasStrides && !Own.Shift.empty())
        return std::nullopt;
      if (Own.Position)
        Array.Subscripts[*Own.Position] =
            !HasStrides
                ? subscriptOf(Own, Lead, Counter)
                : Own.First + "+" + Counter +
                      (Own.Stride == "1" ? "" : "*" + asTerm(Own.Stride));
    }
  }
  for (const Operand &Array : Levels.Operands)
    Changes.push_back(
        {Array.Begin, Array.End, "(" + join(Array.Subscripts, ", ") + ")"});
  if (const Node *Call = Levels.Reduction) {
    const std::string Result = declareResult(*Call);
    Levels.Prelude = {
        Result + " = " +
            formatv(/*Validate=*/false, reductionOf(*Call)->Start, Result)
                .str(),
        Levels.ReductionHead, updateOf(*Call, Result, Changes), "end do"};
    Changes.push_back({Call->Range.Begin, Call->Range.End, Result});
  }
  return Levels;
}

std::string LoopWriter::declareResult(const Node &Call) {
  return declare(typeText(Call.Ty),
                 CallParts(Call.bare()).Callee->Name + "_value" +
                     (++NumResults == 1 ? "" : utostr(NumResults)));
}

std::string LoopWriter::updateOf(const Node &Call, const std::string &Result,
                                 const std::vector<Change> &Changes) const {
  const ReductionForm &Form = *reductionOf(Call);
  const CallParts Parts(Call.bare());
  Lines Terms;
  for (const Argument &Passed :
       ArrayRef(Parts.Arguments).take_front(Form.NumTerms)) {
    const Node &Term = *Passed.Value;
    const std::string Text = textWith(Term, Changes);
    bool NeedsParentheses = !StringRef(Form.Update).contains('(') &&
                            !Term.root() &&
                            !Term.bare().is("FunctionReference");
    Terms.push_back(NeedsParentheses ? "(" + Text + ")" : Text);
  }
  return formatv(/*Validate=*/false, Form.Update, Result, Terms[0],
                 Terms.back());
}

/// Adds the nest that leaves the number which \p Call gives in \p Result.
bool LoopWriter::addReduction(const Node &Call, const std::string &Result,
                              std::vector<Change> &Changes, Lines &New) {
  const ReductionForm &Form = *reductionOf(Call);
  const CallParts Parts(Call.bare());
  std::vector<const Node *> Values;
  Values.reserve(Parts.Arguments.size());
  for (const Argument &Passed : Parts.Arguments)
    Values.push_back(Passed.Value);
  bool HasMask = Values.size() == 2 && Form.NumTerms == 1 &&
                 Values[1]->Ty.Class == Category::Logical;
  if (!Call.IsSpelled || Values.size() != Form.NumTerms + HasMask)
    return false;
  const std::optional<Nest> Levels = nestOf(Values, Changes);
  if (!Levels)
    return false;
  New.push_back(Result + " = " +
                formatv(/*Validate=*/false, Form.Start, Result).str());
  Levels->addTo(New,
                (HasMask ? "if (" + textWith(*Values[1], Changes) + ") " : "") +
                    updateOf(Call, Result, Changes));
  Changes.push_back({Call.Range.Begin, Call.Range.End, Result});
  Computed.insert(&Call.bare());
  return true;
}

/// For all in \p Root but \p Skipped, from the inside out. Subscripts keep
/// theirs.
bool LoopWriter::addReductions(const Node &Root, std::vector<Change> &Changes,
                               Lines &New, const Node *Skipped) {
  bool Fits = true, IsGuarded = false;
  std::vector<const Node *> Calls;
  Root.walk([&](const Node &N) {
    if (N.is("Expr") && !N.Rank && reductionOf(N) && &N != Skipped)
      Calls.push_back(&N);
    if (!N.is("FunctionReference") || !CallParts(N).isInquiry())
      return !N.root();
    // As in `allocated(a) .and. sum(a) > 0`.
    IsGuarded |= is_contained({"allocated", "associated", "present"},
                              CallParts(N).Callee->Name);
    return false;
  });
  stable_sort(Calls,
              [](auto *A, auto *B) { return A->Range.End < B->Range.End; });
  for (const Node *Call : Calls)
    Fits = Fits && !IsGuarded &&
           addReduction(*Call, declareResult(*Call), Changes, New);
  return Fits;
}

} // namespace offload::port::fortran
