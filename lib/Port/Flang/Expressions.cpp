//===- Expressions.cpp - Fortran's designators and values -----------------===//

#include "Lowering.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace offload::port::fortran {

static constexpr DataType Integer = {Category::Integer, 4};

Expr *Lowering::make(Expr::KindTy Kind, const Type *Ty,
                     ArrayRef<Expr *> Operands, Op Opcode) {
  Expr &E = Program.Exprs.emplace_back();
  E.Kind = Kind;
  E.Ty = Ty ? Ty : typeOf(DataType());
  E.Operands.assign(Operands.begin(), Operands.end());
  E.Opcode = Opcode;
  return &E;
}

Expr *Lowering::opaque(ArrayRef<Expr *> Operands, const Type *Ty) {
  return make(Expr::Opaque, Ty, Operands);
}

Expr *Lowering::literal(int64_t Value) {
  Expr *Literal = make(Expr::Literal, typeOf(Integer));
  Literal->Value = Value;
  return Literal;
}

Expr *Lowering::name(Variable *Var) {
  Expr *Place = make(Expr::Var, Var->Ty);
  Place->Decl = Var;
  return Place;
}

Expr *Lowering::load(Expr *Place) {
  Expr *Load = make(Expr::Load, Place->Ty, Place);
  Load->Text = Place->Text;
  // Another name may change it.
  return Place->Ty->IsHostOnly && Place->Ty->isNumber() ? opaque(Load, Load->Ty)
                                                        : Load;
}

Expr *Lowering::addressOf(Expr *Place) {
  return Place->Kind == Expr::Deref
             ? Place->Operands[0]
             : make(Expr::Address, pointerTo(Place->Ty), Place);
}

Expr *Lowering::assign(Expr *Place, Expr *Value) {
  if (Place->Kind == Expr::Var)
    Now.Assigned.insert(Place->Decl);
  bool Converts =
      Place->Ty->isNumber() && (Place->Ty->Kind != Value->Ty->Kind ||
                                Place->Ty->Bytes < Value->Ty->Bytes);
  return make(Expr::Assign, Place->Ty,
              {Place, Converts && Value->Kind != Expr::Binary
                          ? opaque(Value, Place->Ty)
                          : Value});
}

Expr *Lowering::field(Expr *Record, const Entity &Member) {
  if (Member.has(ParentPart))
    return Record;
  Expr *Field = make(Expr::Field, typeOf(Member), Record);
  Field->Name = Member.Name;
  Field->IsPrivate = Member.has(Private);
  return Field;
}

Expr *Lowering::startOf(Expr *Array) {
  return Array->Ty->Kind == Type::Array
             ? make(Expr::Decay, pointerTo(Array->Ty->Element), Array)
             : load(Array);
}

Expr *Lowering::index(Expr *Array, ArrayRef<Expr *> Subscripts) {
  for (Expr *Subscript : reverse(Subscripts))
    Array = make(Expr::Index, Array->Ty->Element, {startOf(Array), Subscript});
  return Array;
}

/// Any element of an array, the target of a pointer, or else \p Cell itself.
Expr *Lowering::within(Expr *Cell) {
  Exprs All;
  for (unsigned Dim = 0; Dim != Cell->Ty->Rank; ++Dim)
    All.emplace_back(opaque({}, typeOf(Integer)))->Name = Expr::AllIndices;
  if (!All.empty() || Cell->Ty->Kind != Type::Pointer)
    return index(Cell, All);
  Expr *Target = make(Expr::Deref, Cell->Ty->Element, load(Cell));
  Target->Text = Cell->Text;
  return Target;
}

Expr *Lowering::cellOf(const Entity &Name, StringRef Spelling) {
  Expr *Place = name(variableOf(Name, Spelling));
  return Place->Ty->IsReference ? within(Place) : Place;
}

/// The place of what \p Designator names last: of an array or a pointer, and
/// not of what that leads to. With \p Sections, triplets get counters.
Expr *Lowering::cellOf(const Node &Designator, Sweeps *Sections) {
  const Node &Part = Designator.bare();
  Expr *Cell = nullptr;
  if (Part.is("Name")) {
    Cell = cellOf(*Part.Named, Part.Text);
  } else if (Part.is("StructureComponent")) {
    Expr *Record = placeOf(Part[0], Sections);
    // Anything else is a part of a number, such as `z%re`.
    if (Record->Ty->Kind != Type::Record || !Part[1].Named ||
        Part[1].Named->Is != Role::Object)
      return Record;
    Cell = field(Record, *Part[1].Named);
  } else if (!Part.is("ArrayElement")) {
    // A substring's bounds are read where its statement is.
    return cellOf(Part[0], Sections);
  } else {
    Exprs Subscripts;
    for (const Node &Subscript : drop_begin(Part.Children)) {
      if (!Subscript.is("SubscriptTriplet")) {
        Subscripts.push_back(Subscript.Rank ? opaque(lowerValue(Subscript))
                                            : lowerValue(Subscript));
      } else if (Triplet Range(Subscript);
                 Sections && Range.First && Range.Last && !Range.Stride) {
        Sections->push_back(
            {newLocal("", typeOf(Integer)), Range.First, Range.Last});
        Subscripts.push_back(load(name(Sections->back().Counter)));
      } else {
        Subscripts.push_back(readAll(Subscript));
        Subscripts.back()->Name = *Subscript.Value ? "" : Expr::AllIndices;
      }
    }
    Expr *Array = cellOf(Part[0], Sections);
    return Array->Ty->Rank == Subscripts.size() ? index(Array, Subscripts)
                                                : within(Array);
  }
  const Node &First = Part.firstName(), &Last = Part.lastName();
  bool IsSpelled = First.IsSpelled && Last.IsSpelled &&
                   First.Range.Source == Last.Range.Source;
  Cell->Text = {First.Range.Source, First.Range.Begin,
                IsSpelled ? Last.Range.End : First.Range.End, IsSpelled,
                IsSpelled};
  return Cell;
}

Expr *Lowering::placeOf(const Node &Designator, Sweeps *Sections) {
  return within(cellOf(Designator, Sections));
}

/// Repeats \p Step for each value of the counters.
Expr *Lowering::sweep(Expr *Step, const Sweeps &Sections) {
  if (Sections.empty())
    return Step;
  Stmt *Nest = newStmt(Stmt::Simple, {}, Step);
  for (const Sweep &Range : Sections)
    Nest = countedLoop([&] { return name(Range.Counter); }, *Range.First,
                       *Range.Last, nullptr, Nest, {});
  Expr *Block = make(Expr::Block, nullptr);
  Block->Body = newStmt(Stmt::Block, {Nest});
  return opaque(Block, Step->Ty);
}

/// Whether it names only a part of a string or of a complex number.
static bool isPartial(const Node &Designator) {
  const Node &Part = Designator.bare();
  return Part.is("Substring") || Part.is("CoindexedNamedObject") ||
         (Part.is("StructureComponent") &&
          (!Part[1].Named || Part[1].Named->Is != Role::Object));
}

/// Unless it \p IsSure, the old value may stay.
Expr *Lowering::store(const Node &Designator, Expr *Value, bool IsSure) {
  if (!Designator.root())
    return opaque({Value, expose("a pointer as a result", Designator)});
  if (!IsSure || isPartial(Designator))
    Value = opaque({Value, lowerValue(Designator)});
  Sweeps Sections;
  Expr *Place = placeOf(Designator, &Sections);
  if (Sections.empty())
    return assign(Place, Value);
  return opaque({Value, sweep(assign(Place, opaque()), Sections)});
}

Expr *Lowering::lowerOperation(const Node &Operation, const Type *Ty) {
  StringRef Kind = StringRef(Operation.Kind).drop_front(strlen("Expr::"));
  if (Kind.starts_with("Defined") ||
      any_of(Operation.Children, [](const Node &Operand) {
        return Operand.Ty.Class == Category::Derived;
      }))
    return Kind == "Parentheses" ? lowerValue(Operation[0])
                                 : expose("a defined operator", Operation);
  Exprs Operands;
  for (const Node &Operand : Operation.Children)
    Operands.push_back(lowerValue(Operand));
  if (Kind == "Parentheses" || Kind == "UnaryPlus")
    return Operands[0];
  if (Kind == "NOT")
    return make(Expr::Not, Ty, Operands);
  if (Kind == "Negate")
    Operands.insert(Operands.begin(), literal(0));
  Op Opcode = StringSwitch<Op>(Kind)
                  .Case("Add", Op::Add)
                  .Cases({"Subtract", "Negate"}, Op::Sub)
                  .Case("Multiply", Op::Mul)
                  .Case("Divide", Op::Div)
                  .Case("LT", Op::Less)
                  .Case("LE", Op::LessEqual)
                  .Case("GT", Op::Greater)
                  .Case("GE", Op::GreaterEqual)
                  .Case("EQ", Op::Equal)
                  .Case("NE", Op::NotEqual)
                  .Case("AND", Op::And)
                  .Case("OR", Op::Or)
                  .Default(Op::None);
  return Opcode == Op::None ? opaque(Operands, Ty)
                            : make(Expr::Binary, Ty, Operands, Opcode);
}

Expr *Lowering::lowerValue(const Node &Value) {
  const Node &Inner = Value.bare();
  const Type *Ty = typeOf(Value.Ty);
  if (Value.root()) {
    Sweeps Sections;
    Expr *Read = load(placeOf(Value, &Sections));
    if (Inner.is("Substring"))
      Read = opaque({Read, readAll(Inner[1])}, Ty);
    return sweep(Read, Sections);
  }
  Expr *Result = nullptr;
  bool IsInteger = Value.Value && Value.Ty.Class == Category::Integer;
  if (Inner.is("FunctionReference")) {
    Result = lowerCall(Inner, Ty);
  } else if (IsInteger && Value.IsSpelled && Inner.is("Expr::Negate") &&
             Inner[0].bare().is("LiteralConstant")) {
    // Flang folds the sign into the number, which then has no value itself.
    Result = literal(*Value.Value);
  } else if (StringRef(Inner.Kind).starts_with("Expr::")) {
    Result = lowerOperation(Inner, Ty);
  } else if (IsInteger && Value.IsSpelled) {
    // A macro's number would be that of one build only.
    Result = literal(*Value.Value);
    if (Inner.is("Name")) {
      Result->Kind = Expr::Constant;
      Result->Name = Inner.Text;
      Result->IsLocalName = true;
    } else if (!Inner.is("LiteralConstant")) {
      Result = opaque({}, Ty);
    }
  } else if (Value.Ty.Class == Category::Derived && !Ty->IsPlainData) {
    Result = expose("a constructor with pointers", Inner);
  } else {
    Result = readAll(Inner);
    Result->Ty = Ty;
    if ((Inner.is("ArrayElement") || Inner.is("StructureComponent")) &&
        findExpr(*Result, [](const Expr &E) { return E.Decl; })) {
      Result->IsOfTable = true;
      Result->Name = Inner.firstName().Text;
    }
  }
  if (!Result->Text.Source)
    Result->Text = Value.Range;
  return Result;
}

/// Evaluates each expression in \p Root.
Expr *Lowering::readAll(const Node &Root) {
  Exprs Values;
  Root.walk([&](const Node &N) {
    bool IsValue = N.is("Expr") || N.is("Variable");
    if (IsValue)
      Values.push_back(lowerValue(N));
    // As in an implied DO.
    if (N.is("LoopBounds") && N[0].root())
      Values.push_back(store(N[0], opaque()));
    return !IsValue;
  });
  // A counter is set before the items are read.
  std::stable_partition(Values.begin(), Values.end(),
                        [](const Expr *E) { return E->Kind == Expr::Assign; });
  return opaque(Values);
}

} // namespace offload::port::fortran
