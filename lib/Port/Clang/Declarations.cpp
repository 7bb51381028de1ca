//===- Declarations.cpp - Types, variables and functions ------------------===//

#include "../System/Paths.h"
#include "Lowering.h"
#include "clang/AST/ASTLambda.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/AST/DynamicRecursiveASTVisitor.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Lex/Lexer.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using clang::QualType;

namespace offload::port {

Lowering::Lowering(clang::ASTContext &Context, ProgramIR &Program,
                   LinkTable &Shared)
    : Context(Context), Sources(Context.getSourceManager()), Mangler(Context),
      Program(Program), Linked(Shared), Unit(Shared.Units++) {
  if (Program.Functions.empty())
    Program.Functions.emplace_back().Body = newStmt(Stmt::Block);
}

/// Whether it is a function of POSIX that the program declares itself, or calls
/// with no declaration, as old programs do.
static bool isPosix(const clang::FunctionDecl &Callee) {
  static constexpr std::pair<StringRef, unsigned> PosixFunctions[] = {
      {"read", 3},         {"write", 3},       {"close", 1}, {"lseek", 3},
      {"getopt", 3},       {"getpid", 0},      {"open", 2},  {"creat", 2},
      {"gettimeofday", 2}, {"getopt_long", 5}, {"time", 1}};
  return Callee.isExternC() &&
         any_of(PosixFunctions, [&](const auto &Function) {
           return Callee.getName() == Function.first &&
                  (Callee.isImplicit() ||
                   Callee.getNumParams() == Function.second) &&
                  (Callee.param_empty() || Callee.getName().contains("time") ||
                   Callee.getParamDecl(0)->getType()->isIntegerType());
         });
}

bool Lowering::isLibrary(const clang::Decl *Declared) const {
  clang::SourceLocation At = Sources.getExpansionLoc(Declared->getLocation());
  const auto *Callee = dyn_cast<clang::FunctionDecl>(Declared);
  // A compiler's wrapper for MPI names its headers with a plain -I.
  return At.isInvalid() || Sources.isInSystemHeader(At) ||
         (Callee && !Callee->hasBody() &&
          (Callee->getBuiltinID() ||
           (Callee->getIdentifier() &&
            (Callee->getName().starts_with("MPI_") ||
             Callee->getName().starts_with("omp_") || isPosix(*Callee)))));
}

StringRef libraryClassOf(QualType Ty) {
  const auto *Class = Ty->getAsCXXRecordDecl();
  if (!Class || !Class->getIdentifier())
    return "";
  StringRef Name = Class->getName();
  return Class->isInStdNamespace() || Name == "__normal_iterator" ? Name : "";
}

QualType firstArgumentOf(QualType Instance) {
  const auto *Class = dyn_cast<clang::ClassTemplateSpecializationDecl>(
      Instance->getAsCXXRecordDecl());
  return Class->getTemplateArgs()[0].getAsType();
}

static unsigned levelsOf(const Type &Ty) {
  return Ty.isAggregate() ? Ty.Levels : 0;
}

const Type *Lowering::typeOf(QualType Ty) {
  if (const Type *Cached = Types.lookup(Ty.getAsOpaquePtr()))
    return Cached;
  Type &Lowered = Program.Types.emplace_back();
  Types[Ty.getAsOpaquePtr()] = &Lowered;
  if (Ty.isNull() || Ty->isPlaceholderType() || Ty->isDependentType())
    return &Lowered;
  if (!Ty->isIncompleteType() && !Ty->isFunctionType() &&
      Ty->isConstantSizeType())
    Lowered.Bytes = Context.getTypeSizeInChars(Ty).getQuantity();
  StringRef Class = libraryClassOf(Ty);
  if (Ty->isIntegralOrEnumerationType() || Ty->isRealFloatingType()) {
    Lowered.Kind = Ty->isRealFloatingType() ? Type::Floating : Type::Integer;
    Lowered.IsUnsigned = Ty->isUnsignedIntegerOrEnumerationType();
    Lowered.IsBool = Ty->isBooleanType();
    Lowered.IsHostOnly =
        Lowered.Bytes > sizeof(double) || Ty.isVolatileQualified();
    Lowered.IsPlainData = true;
  } else if (Ty->isPointerType() || Ty->isReferenceType()) {
    Lowered.Kind = Type::Pointer;
    Lowered.IsReference = Ty->isReferenceType();
    Lowered.Element = typeOf(Ty->getPointeeType());
  } else if (const clang::ArrayType *Array = Context.getAsArrayType(Ty)) {
    Lowered.Kind = Type::Array;
    Lowered.Element = typeOf(Array->getElementType());
    Lowered.IsPlainData = Lowered.Element->IsPlainData;
    Lowered.HasArray = true;
    Lowered.Levels = levelsOf(*Lowered.Element);
  } else if (Class == "__normal_iterator") {
    Lowered.Kind = Type::Pointer;
    Lowered.Element = typeOf(firstArgumentOf(Ty)->getPointeeType());
  } else if (Class == "array" ||
             (Class == "vector" && !firstArgumentOf(Ty)->isBooleanType())) {
    Lowered.Kind = Type::Vector;
    Lowered.HasArray = Class == "array";
    Lowered.Element = typeOf(firstArgumentOf(Ty));
    Lowered.Levels = 1 + levelsOf(*Lowered.Element);
    Lowered.IsPlainData = Lowered.HasArray && Lowered.Element->IsPlainData;
  } else if (const clang::RecordDecl *Record = Ty->getAsRecordDecl()) {
    Lowered.Kind = Type::Record;
    if ((Record = Record->getDefinition())) {
      const auto *Cxx = dyn_cast<clang::CXXRecordDecl>(Record);
      Lowered.IsPlainData =
          Ty.isTriviallyCopyableType(Context) &&
          all_of(Record->fields(),
                 [&](const clang::FieldDecl *Member) {
                   return !Member->getType()->isPointerType() &&
                          typeOf(Member->getType())->IsPlainData;
                 }) &&
          (!Cxx || all_of(Cxx->bases(), [&](const auto &Base) {
            return typeOf(Base.getType())->IsPlainData;
          }));
      unsigned Levels = 1;
      auto AddPart = [&](QualType Part) {
        if (!Part->isArrayType() && !Part->isRecordType())
          return;
        Lowered.HasArray |= typeOf(Part)->HasArray;
        Levels = std::max(Levels, 1 + levelsOf(*typeOf(Part)));
      };
      for (const clang::FieldDecl *Member : Record->fields())
        AddPart(Member->getType());
      if (Cxx)
        for (const clang::CXXBaseSpecifier &Base : Cxx->bases())
          AddPart(Base.getType());
      Lowered.Levels = Levels;
    }
  } else {
    Lowered.IsPlainData = Ty->isAnyComplexType() || Ty->isVectorType();
    if (const auto *Complex = Ty->getAs<clang::ComplexType>())
      Lowered.IsHostOnly = typeOf(Complex->getElementType())->IsHostOnly;
  }
  if (Context.getLangOpts().CPlusPlus)
    return &Lowered;
  QualType Decayed = Ty->isArrayType() ? Context.getArrayDecayedType(Ty)
                                       : Ty.getUnqualifiedType();
  // The bounds of rows would be printed as numbers.
  if (Lowered.Element && Lowered.Element->Kind == Type::Array) {
    Lowered.Declaration = "__auto_type @";
  } else {
    raw_string_ostream OS(Lowered.Declaration);
    Decayed.print(OS, Context.getPrintingPolicy(), "@");
  }
  return &Lowered;
}

std::string blankComments(StringRef Text, const clang::LangOptions &Language) {
  std::string Code = Text.str();
  clang::Lexer Raw({}, Language, Text.begin(), Text.begin(), Text.end());
  Raw.SetCommentRetentionState(true);
  for (bool AtEnd = false; !AtEnd;) {
    clang::Token Next;
    AtEnd = Raw.LexFromRawLexer(Next);
    if (!Next.is(clang::tok::comment))
      continue;
    auto End = Code.begin() + (Raw.getBufferLocation() - Text.begin());
    std::replace_if(
        End - Next.getLength(), End,
        [](char C) { return C != '\n' && C != '\r'; }, ' ');
  }
  return Code;
}

TextRange Lowering::spanOf(clang::SourceRange Range, bool WithSemicolon) {
  using clang::Lexer;
  TextRange Text;
  if (Range.isInvalid())
    return Text;
  const clang::LangOptions &Language = Context.getLangOpts();
  clang::CharSourceRange Whole = Sources.getExpansionRange(Range);
  auto [Id, Begin] = Sources.getDecomposedLoc(Whole.getBegin());
  auto [EndId, Last] = Sources.getDecomposedLoc(Whole.getEnd());
  File *&Source = Files[Id];
  if (!Source) {
    SmallString<256> Name;
    if (clang::OptionalFileEntryRef Entry = Sources.getFileEntryRefForID(Id))
      Name = Entry->getName();
    Sources.getFileManager().makeAbsolutePath(Name);
    std::string Path = realPath(Name);
    File *&Entry = Linked.Files[Path];
    if (!Entry) {
      StringRef Text = Sources.getBufferData(Id);
      Entry = &Program.Files.emplace_back(
          File{Path, Text.str(), blankComments(Text, Language)});
      Entry->PlainLoops = Linked.WrittenOut.lookup(Path).Loops;
    }
    Entry->IsHeader |= Id != Sources.getMainFileID();
    Source = Entry;
  }
  Text = {Source, Begin, Begin};
  if (Id != EndId || Last < Begin)
    return Text;
  Text.End =
      Last + Lexer::MeasureTokenLength(Whole.getEnd(), Sources, Language);
  Text.CanPrepend =
      Range.getBegin().isFileID() ||
      Lexer::isAtStartOfMacroExpansion(Range.getBegin(), Sources, Language);
  Text.CanAppend =
      Range.getEnd().isFileID() ||
      Lexer::isAtEndOfMacroExpansion(Range.getEnd(), Sources, Language);
  if (!WithSemicolon)
    return Text;
  std::optional<clang::Token> Next =
      Lexer::findNextToken(Whole.getEnd(), Sources, Language);
  if (Next && Next->is(clang::tok::semi))
    Text.End = Sources.getFileOffset(Next->getEndLoc());
  else
    Text.CanAppend = false;
  return Text;
}

std::string Lowering::symbolOf(const clang::NamedDecl *Declared) {
  std::string Symbol = Mangler.getName(Declared);
  const auto *Local = dyn_cast<clang::VarDecl>(Declared);
  if (!Declared->isExternallyVisible() || (Local && Local->isStaticLocal()))
    Symbol += "." + utostr(Unit) + "." +
              utostr(Declared->getCanonicalDecl()->getID());
  return Symbol;
}

Function *Lowering::functionOf(const clang::FunctionDecl *Declared) {
  Declared = Declared->getCanonicalDecl();
  if (Function *Cached = Functions.lookup(Declared))
    return Cached;
  Function *&Fn = Linked.Functions[symbolOf(Declared)];
  if (!Fn) {
    Fn = &Program.Functions.emplace_back();
    Fn->Name = Declared->getNameAsString();
    // The planner knows the program's start by its name.
    if (Fn->Name == "main" && !Declared->isMain())
      Fn->Name = Declared->getQualifiedNameAsString();
    Fn->IsExternal = Declared->isExternallyVisible();
  }
  for (const clang::FunctionDecl *Other : Declared->redecls())
    if (!Other->isThisDeclarationADefinition() && !Other->isImplicit() &&
        !isLibrary(Other))
      Fn->Prototypes.push_back(spanOf(Other->getSourceRange()));
  if (const clang::FunctionDecl *Definition = nullptr;
      Declared->hasBody(Definition))
    Pending.push_back(Definition);
  return Functions[Declared] = Fn;
}

Variable *Lowering::newLocal(StringRef Name, QualType Ty) {
  Variable &Local = Program.Variables.emplace_back();
  Local.Name = Name;
  Local.Ty = typeOf(Ty);
  Local.Owner = Current;
  Local.IsRestrict = Ty.isRestrictQualified();
  Current->Locals.push_back(&Local);
  return &Local;
}

void Lowering::addDims(Variable &Var, const clang::VarDecl *Declared) {
  if (!Var.Dims.empty() || !Declared->getTypeSourceInfo())
    return;
  clang::TypeLoc At = Declared->getTypeSourceInfo()->getTypeLoc();
  while (!At.isNull()) {
    At = At.getUnqualifiedLoc();
    if (auto Array = At.getAs<clang::ArrayTypeLoc>()) {
      // A parameter's first bound binds no caller.
      bool Binds = Array.getSizeExpr() &&
                   !(Var.Dims.empty() && Var.Ty->Kind == Type::Pointer);
      Var.Dims.push_back(Binds ? lowerExpr(Array.getSizeExpr()) : nullptr);
    } else if (auto Alias = At.getAs<clang::TypedefTypeLoc>()) {
      const clang::TypeSourceInfo *Meant = Alias.getDecl()->getTypeSourceInfo();
      At = Meant ? Meant->getTypeLoc() : clang::TypeLoc();
      continue;
    } else if (At.getAs<clang::PointerTypeLoc>() && Var.Dims.empty()) {
      Var.Dims.push_back(nullptr);
    } else if (!At.getAs<clang::ParenTypeLoc>() &&
               !At.getAs<clang::AdjustedTypeLoc>()) {
      return;
    }
    At = At.getNextTypeLoc();
  }
}

Variable *Lowering::variableOf(const clang::VarDecl *Declared) {
  if (Variable *Cached = Variables.lookup(Declared->getCanonicalDecl()))
    return Cached;
  Variable *Var = nullptr;
  if (Declared->hasLocalStorage()) {
    Var = newLocal(Declared->getName(), Declared->getType());
  } else {
    Variable *&Global = Linked.Variables[symbolOf(Declared)];
    if (!Global) {
      Global = &Program.Variables.emplace_back();
      Global->Name = Declared->isLocalVarDecl()
                         ? Declared->getNameAsString()
                         : Declared->getQualifiedNameAsString();
      if (StringRef(Global->Name).contains("(anonymous"))
        Global->Name = Declared->getName();
      Global->IsExternal = Declared->isExternallyVisible();
    }
    Var = Global;
    const clang::VarDecl *Latest = Declared->getMostRecentDecl();
    Var->IsStaticMember = Declared->isStaticDataMember();
    Var->IsConst = Declared->getType().isConstant(Context);
    Var->IsThreadLocal |= Latest->getTLSKind() != clang::VarDecl::TLS_None ||
                          Latest->hasAttr<clang::OMPThreadPrivateDeclAttr>();
    if (!Var->IsConst && Latest->hasAttr<clang::OMPDeclareTargetDeclAttr>())
      Program.DeviceData = spanOf(Declared->getLocation());
    if (!Var->Ty || !Var->Ty->Bytes)
      Var->Ty = typeOf(Declared->getType());
  }
  Variables[Declared->getCanonicalDecl()] = Var;
  Var->Units.insert(Unit);
  if (!Var->Scope.Source) {
    Var->Scope = spanOf(Declared->getCanonicalDecl()->getLocation());
    Var->Scope.End = Declared->isLocalVarDeclOrParm() ? ScopeEnd : ~0U;
  }
  addDims(*Var, Declared);
  return Var;
}

/// A literal if there is nothing to do.
Expr *Lowering::destroy(Expr *Pointer, QualType Ty) {
  const auto *Class = Ty->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() || Class->hasTrivialDestructor() ||
      isLibrary(Class) || !Class->getDestructor() ||
      (Class->getDestructor()->isImplicit() &&
       !Class->getDestructor()->hasBody()))
    return literal(0);
  Expr *Call = make(Expr::Call, Context.VoidTy, Pointer);
  Call->Callee = functionOf(Class->getDestructor());
  Call->AtScopeEnd = true;
  return Call;
}

Expr *Lowering::declare(const clang::VarDecl *Declared) {
  if (!Declared->hasLocalStorage()) {
    defineGlobal(Declared);
    return literal(0);
  }
  Variable *Var = variableOf(Declared);
  QualType Ty = Declared->getType();
  Expr *Steps = make(Expr::Sequence, Context.VoidTy);
  if (Ty->isVariableArrayType())
    Steps->Operands.push_back(
        unknown(Expr::VariableLength, Context.VoidTy, {}));
  if (Declared->hasAttr<clang::CleanupAttr>())
    Steps->Operands.push_back(
        unknown("a cleanup", Context.VoidTy, addressOf(name(Var))));
  if (Declared->hasInit())
    Steps->Operands.push_back(initialize(name(Var), Declared->getInit()));
  if (Ty.isDestructedType())
    Steps->Operands.push_back(destroy(addressOf(name(Var)), Ty));
  return Steps->Operands.size() == 1 ? Steps->Operands[0] : Steps;
}

void Lowering::defineGlobal(const clang::VarDecl *Declared) {
  Variable *Var = variableOf(Declared);
  if (!Declared->isThisDeclarationADefinition())
    return;
  Var->IsDefined = Declared->getTLSKind() == clang::VarDecl::TLS_None;
  if (!Declared->hasInit())
    return;
  Var->HasConstantValue =
      Declared->getType().isConstant(Context) &&
      Declared->getInit()->isConstantInitializer(Context, false);
  Function &Startup = Program.Functions.front();
  Stmt *Start = newStmt(Stmt::Simple);
  if (Declared->isStaticLocal() &&
      !Declared->getInit()->isEvaluatable(Context)) {
    // It may name its function's locals, so it counts as unknown code.
    Var->IsDefined = false;
    Current->Body->Children.push_back(Start);
    Start->Value = initialize(name(Var), Declared->getInit());
    Current->HasGoto = true;
    return;
  }
  SaveAndRestore Outer(Current, &Startup);
  Start->Value = make(Expr::Sequence, Context.VoidTy,
                      {initialize(name(Var), Declared->getInit()),
                       destroy(addressOf(name(Var)), Declared->getType())});
  Startup.Body->Children.push_back(Start);
}

/// A library that gets a value of the user's class may call its operators.
void Lowering::exposeMethods(QualType Passed) {
  exposeLambda(Passed);
  const auto *Class = Passed->getAsCXXRecordDecl();
  if (!Class || !Class->hasDefinition() || Class->isLambda())
    return;
  if (!isLibrary(Class)) {
    for (const clang::CXXMethodDecl *Method : Class->methods())
      if (!Method->getIdentifier() && !Method->isTrivial() && Method->hasBody())
        functionOf(Method)->Escapes = true;
  } else if (const auto *Instance =
                 dyn_cast<clang::ClassTemplateSpecializationDecl>(Class)) {
    for (const auto &Argument : Instance->getTemplateArgs().asArray())
      if (Argument.getKind() == clang::TemplateArgument::Type)
        exposeMethods(Argument.getAsType());
  }
}

void Lowering::define(const clang::FunctionDecl *Declared) {
  Current = functionOf(Declared);
  if (Current->Body)
    return;
  const auto *Method = dyn_cast<clang::CXXMethodDecl>(Declared);
  LambdaBody = clang::isLambdaCallOperator(Declared) ? Method : nullptr;
  Captures.clear();
  Current->Text = LambdaBody ? spanOf({Method->getParent()->getLocation(),
                                       Declared->getBody()->getEndLoc()})
                             : spanOf(Declared->getSourceRange());
  Current->Unit = Unit;
  Current->IsCxx = Context.getLangOpts().CPlusPlus;
  Current->IsGeneric =
      (Method && Method->isInlined()) || Declared->isTemplateInstantiation();
  Current->Escapes |=
      (isa<clang::CXXDestructorDecl>(Declared) && Method->isVirtual()) ||
      Declared->hasAttr<clang::ConstructorAttr>() ||
      Declared->hasAttr<clang::DestructorAttr>();
  ReturnsReference = Declared->getReturnType()->isReferenceType();
  ScopeEnd = Current->Text.End;
  This = nullptr;
  if (Method && Method->isImplicitObjectMemberFunction()) {
    This = newLocal("this", Method->getThisType());
    This->Scope = Current->Text;
    Current->Parameters.push_back(This);
  }
  for (const clang::ParmVarDecl *Parameter : Declared->parameters())
    Current->Parameters.push_back(variableOf(Parameter));
  for (Variable *Parameter : Current->Parameters)
    Parameter->IsParameter = true;

  Stmt *Body = Current->Body = newStmt(Stmt::Block);
  auto Self = [&] {
    return deref(load(name(This)), Method->getFunctionObjectParameterType());
  };
  auto Add = [&](Expr *Step) {
    Body->Children.push_back(newStmt(Stmt::Simple, {}, Step));
  };
  if (const auto *Constructor = dyn_cast<clang::CXXConstructorDecl>(Declared))
    for (const clang::CXXCtorInitializer *Init : Constructor->inits())
      Add(initialize(Init->isAnyMemberInitializer()
                         ? field(Self(), Init->getAnyMember())
                         : Self(),
                     Init->getInit()));
  if (LambdaBody)
    for (Expr *Step : declareCaptures())
      Add(Step);
  Stmt *Written = lower(Declared->getBody());
  Body->Children.push_back(Written);
  if (!isa<clang::CXXDestructorDecl>(Declared))
    return;
  for (const clang::FieldDecl *Member : Method->getParent()->fields())
    Add(destroy(addressOf(field(Self(), Member)), Member->getType()));
  for (const clang::CXXBaseSpecifier &Base : Method->getParent()->bases())
    Add(destroy(load(name(This)), Base.getType()));
}

namespace {
/// Finds the definitions of a translation unit that are the user's.
struct Definitions : clang::DynamicRecursiveASTVisitor {
  std::vector<const clang::FunctionDecl *> Functions;
  std::vector<const clang::CXXMethodDecl *> Virtuals;
  std::vector<const clang::VarDecl *> Globals;
  function_ref<bool(const clang::Decl *)> Skips;

  bool TraverseDecl(clang::Decl *Declared) override {
    return !Declared ||
           (!isa<clang::TranslationUnitDecl>(Declared) && Skips(Declared)) ||
           clang::DynamicRecursiveASTVisitor::TraverseDecl(Declared);
  }
  bool VisitFunctionDecl(clang::FunctionDecl *Declared) override {
    if (Declared->doesThisDeclarationHaveABody() && !Declared->isTemplated() &&
        !clang::isLambdaCallOperator(Declared))
      Functions.push_back(Declared);
    return true;
  }
  bool VisitCXXRecordDecl(clang::CXXRecordDecl *Class) override {
    // This has the destructor that the compiler writes, too.
    if (Class->isThisDeclarationADefinition() && !Class->isDependentContext())
      for (const clang::CXXMethodDecl *Method : Class->methods())
        if (Method->isVirtual() && !Method->isDeleted() &&
            (Method->hasBody() ||
             !(Method->isPureVirtual() || Method->isDefaulted())))
          Virtuals.push_back(Method);
    return true;
  }
  bool VisitVarDecl(clang::VarDecl *Declared) override {
    if (Declared->isFileVarDecl() && !Declared->isTemplated())
      Globals.push_back(Declared);
    return true;
  }
};
} // namespace

void Lowering::run() {
  auto Skips = [&](const clang::Decl *Declared) { return isLibrary(Declared); };
  Definitions Collector;
  Collector.ShouldVisitTemplateInstantiations = true;
  Collector.Skips = Skips;
  Collector.TraverseAST(Context);
  Current = &Program.Functions.front();
  for (const clang::VarDecl *Global : Collector.Globals)
    defineGlobal(Global);
  for (const clang::FunctionDecl *Definition : Collector.Functions)
    functionOf(Definition);
  for (const clang::CXXMethodDecl *Method : Collector.Virtuals)
    addOverrider(*Method, *Method);
  for (size_t I = 0; I != Pending.size(); ++I) { // NOLINT: it grows
    define(Pending[I]);
    dropSpares(*Current);
    if (I + 1 == Pending.size())
      exposeUncalledLambdas();
  }
}

} // namespace offload::port
