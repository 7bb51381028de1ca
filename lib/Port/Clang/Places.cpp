//===- Places.cpp - Places in memory, and how they start ------------------===//

#include "Lowering.h"

using namespace llvm;
using clang::QualType;

namespace offload::port {

Expr *Lowering::make(Expr::KindTy Kind, QualType Ty, ArrayRef<Expr *> Operands,
                     Op Opcode) {
  Expr &E = Program.Exprs.emplace_back();
  E.Kind = Kind;
  E.Ty = typeOf(Ty);
  E.Operands.assign(Operands.begin(), Operands.end());
  E.Opcode = Opcode;
  return &E;
}

Expr *Lowering::literal(int64_t Value) {
  Expr *Literal = make(Expr::Literal, Context.IntTy);
  Literal->Value = Value;
  return Literal;
}

Expr *Lowering::name(Variable *Var) {
  Expr *Place = make(Expr::Var, Context.VoidTy);
  Place->Ty = Var->Ty;
  Place->Decl = Var;
  return Place;
}

Expr *Lowering::field(Expr *Record, const clang::FieldDecl *Member) {
  Expr *Field = make(Expr::Field, Member->getType(), placeOf(Record));
  if (!Member->getParent()->isUnion())
    Field->Name = Member->getName();
  if (Field->Name.empty() || isLibrary(Member))
    exposeFunctions(Member->getType());
  Field->Record =
      QualType(Context.getCanonicalTagType(Member->getParent())).getAsString();
  Field->IsPrivate = Member->getAccess() == clang::AS_private ||
                     Member->getAccess() == clang::AS_protected;
  return Field;
}

Expr *Lowering::load(Expr *Place) {
  if (Place->Kind == Expr::Select)
    Place->Operands = {Place->Operands[0], load(Place->Operands[1]),
                       load(Place->Operands[2])};
  if (Place->Kind == Expr::Sequence && !Place->Operands.empty())
    Place->Operands.back() = load(Place->Operands.back());
  if (!Place->isPlace())
    return Place;
  Expr *Load = make(Expr::Load, Context.VoidTy, Place);
  Load->Ty = Place->Ty;
  Load->Text = Place->Text;
  return Load;
}

Expr *Lowering::addressOf(Expr *Place) {
  if (Place->Kind == Expr::Deref)
    return Place->Operands[0];
  Expr *Address = make(Expr::Address, Context.VoidPtrTy, Place);
  if (Place->Kind == Expr::Select) {
    Address->Kind = Expr::Select;
    Address->Operands = {Place->Operands[0], addressOf(Place->Operands[1]),
                         addressOf(Place->Operands[2])};
  } else if (Place->Kind == Expr::Sequence && !Place->Operands.empty()) {
    Address->Kind = Expr::Sequence;
    Address->Operands = Place->Operands;
    Address->Operands.back() = addressOf(Address->Operands.back());
  } else if (Place->Kind == Expr::Assign) {
    Address->Kind = Expr::Sequence;
    Address->Operands.push_back(addressOf(Place->Operands[0]));
  } else if (!Place->isPlace()) {
    Variable *Temporary = newLocal("", Context.IntTy);
    Temporary->Ty = Place->Ty;
    Expr *Start = make(Expr::Assign, Context.VoidTy, {name(Temporary), Place});
    Start->Initializes = Start->Moves = true;
    Address->Kind = Expr::Sequence;
    Address->Operands = {Start, addressOf(name(Temporary))};
  }
  return Address;
}

Expr *Lowering::placeOf(Expr *E) {
  if (E->isPlace())
    return E;
  Expr *Place = make(Expr::Deref, Context.VoidTy, addressOf(E));
  Place->Ty = E->Ty;
  return Place;
}

Expr *Lowering::deref(Expr *Pointer, QualType Pointee) {
  return make(Expr::Deref, Pointee, Pointer);
}

Expr *Lowering::unknown(StringRef Name, QualType Ty,
                        ArrayRef<Expr *> Escaping) {
  Expr *Call = make(Expr::LibraryCall, Ty, Escaping);
  Call->Name = Name;
  Call->Operands.push_back(literal(0));
  Call->ArgEffects.assign(Call->Operands.size(), ArgEffect::Keep);
  Call->Throws = Context.getLangOpts().CPlusPlus;
  return Call;
}

Expr *Lowering::argument(const clang::Expr *E) {
  Expr *Lowered = lowerExpr(E);
  return E->isGLValue() ? addressOf(Lowered) : Lowered;
}

bool Lowering::isFinite(const clang::Expr *E) const {
  APFloat Value(0.0);
  return E->getType()->isRealFloatingType() &&
         E->EvaluateAsFloat(Value, Context) && Value.isFinite();
}

/// An object that \p E makes, as a value.
Expr *Lowering::temporary(const clang::Expr *E) {
  Variable *Temporary = newLocal("", E->getType());
  return make(Expr::Sequence, E->getType(),
              {initialize(name(Temporary), E),
               destroy(addressOf(name(Temporary)), E->getType()),
               load(name(Temporary))});
}

Expr *Lowering::initializeList(Expr *Place, const clang::InitListExpr *List) {
  if (List->isTransparent() ||
      (!Place->Ty->isAggregate() && List->getNumInits()))
    return initialize(Place, List->getInit(0));
  Expr *Steps = make(Expr::Sequence, Context.VoidTy);
  const clang::RecordDecl *Record = List->getType()->getAsRecordDecl();
  SmallVector<const clang::FieldDecl *> Members;
  if (const auto *Class = dyn_cast_or_null<clang::CXXRecordDecl>(Record))
    Members.assign(Class->getNumBases(), nullptr);
  if (Record && !Record->isUnion() && Place->Ty->Kind == Type::Record)
    for (const clang::FieldDecl *Member : Record->fields())
      if (!Member->isUnnamedBitField())
        Members.push_back(Member);
  for (auto [I, Init] : enumerate(List->inits())) {
    // A table of numbers says nothing.
    if (!Init || (I && Place->Ty->IsPlainData && Init->isEvaluatable(Context)))
      continue;
    // An element or a base lies somewhere in the whole.
    Expr *Target = I < Members.size() && Members[I]
                       ? field(Place, Members[I])
                       : make(Expr::Field, Init->getType(), Place);
    Steps->Operands.push_back(initialize(Target, Init));
  }
  if (Steps->Operands.empty() && !Place->Ty->isAggregate())
    return make(Expr::Assign, Context.VoidTy, {Place, literal(0)});
  return Steps;
}

Expr *Lowering::construct(Expr *Place,
                          const clang::CXXConstructExpr *Construct) {
  const clang::CXXConstructorDecl *Constructor = Construct->getConstructor();
  Arguments Args(Construct->getArgs(), Construct->getNumArgs());
  const Type *Ty = typeOf(Construct->getType());
  bool Copies = Constructor->isCopyOrMoveConstructor() &&
                (Constructor->isTrivial() || Ty->Kind == Type::Vector);
  if (Copies || (Ty->Kind == Type::Pointer && Args.size() == 1)) {
    Expr *Copy =
        make(Expr::Assign, Context.VoidTy, {Place, load(lowerExpr(Args[0]))});
    Copy->Initializes = true;
    Copy->Moves = Constructor->isMoveConstructor();
    return Copy;
  }
  if (Constructor->isTrivial() || (Ty->Kind == Type::Vector && Args.empty()))
    return literal(0);
  if (Ty->Kind == Type::Vector && Ty->Element->IsPlainData &&
      Args[0]->getType()->isIntegerType()) {
    exposeMethods(Construct->getType());
    Expr *Sized =
        make(Expr::NewVector, Context.VoidTy, {Place, lowerExpr(Args[0])});
    if (Args.size() > 1 && !Args[1]->isDefaultArgument())
      Sized->Operands.push_back(load(lowerExpr(Args[1])));
    return Sized;
  }
  if (isLibrary(Constructor)) {
    if (Expr *Number =
            lowerArithmetic(*Constructor, Construct->getType(), Place, Args))
      return Number;
    exposeMethods(Construct->getType());
    return libraryCall(Constructor, Context.VoidTy, Place, Args);
  }
  Expr *Call = make(Expr::Call, Context.VoidTy, addressOf(Place));
  Call->Callee = functionOf(Constructor);
  for (const clang::Expr *Argument : Args)
    Call->Operands.push_back(argument(Argument));
  return Call;
}

const clang::Expr *unwrap(const clang::Expr *E) {
  using namespace clang;
  for (const clang::Expr *Last = nullptr; Last != E;) {
    Last = E;
    E = E->IgnoreParens();
    if (const auto *Full = dyn_cast<FullExpr>(E))
      E = Full->getSubExpr();
    else if (const auto *Bound = dyn_cast<CXXBindTemporaryExpr>(E))
      E = Bound->getSubExpr();
    else if (const auto *Default = dyn_cast<CXXDefaultArgExpr>(E))
      E = Default->getExpr();
    else if (const auto *Member = dyn_cast<CXXDefaultInitExpr>(E))
      E = Member->getExpr();
    else if (const auto *Same = dyn_cast<CXXRewrittenBinaryOperator>(E))
      E = Same->getSemanticForm();
    else if (const auto *Cast = dyn_cast<CastExpr>(E);
             Cast && (Cast->getCastKind() == CK_NoOp ||
                      Cast->getCastKind() == CK_ConstructorConversion ||
                      Cast->getCastKind() == CK_UserDefinedConversion))
      E = Cast->getSubExpr();
  }
  return E;
}

Expr *Lowering::initialize(Expr *Place, const clang::Expr *E) {
  const clang::Expr *Bare = unwrap(E);
  if (const auto *List = dyn_cast<clang::InitListExpr>(Bare))
    return initializeList(Place, List);
  if (const auto *Construct = dyn_cast<clang::CXXConstructExpr>(Bare))
    return construct(Place, Construct);
  // Only a reference starts from a place.
  Expr *Start =
      make(Expr::Assign, Context.VoidTy,
           {Place, Place->Ty->Kind == Type::Pointer ? argument(E)
                                                    : load(lowerExpr(E))});
  Start->Initializes = Start->Moves = true;
  Start->IsFinite = isFinite(E);
  return Start;
}

} // namespace offload::port
