//===- Lowering.h - From Clang's AST to the IR ------------------*- C++ -*-===//

#ifndef OFFLOAD_LIB_PORT_CLANG_LOWERING_H
#define OFFLOAD_LIB_PORT_CLANG_LOWERING_H

#include "../IR/CallSlots.h"
#include "PlainLoops.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/ExprCXX.h"
#include "clang/AST/Mangle.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/StringMap.h"

namespace offload::port {

/// What translation units share, by path or by symbol.
struct LinkTable {
  llvm::StringMap<File *> Files;
  llvm::StringMap<Function *> Functions;
  llvm::StringMap<Variable *> Variables;
  llvm::StringMap<WrittenOutFile> WrittenOut;
  CallSlots Calls;
  unsigned Units = 0;
};

/// Adds one translation unit to the IR.
class Lowering {
public:
  Lowering(clang::ASTContext &Context, ProgramIR &Program, LinkTable &Shared);
  void run();

private:
  using Arguments = llvm::ArrayRef<const clang::Expr *>;

  // Declarations.cpp
  bool isLibrary(const clang::Decl *Declared) const;
  const Type *typeOf(clang::QualType Ty);
  TextRange spanOf(clang::SourceRange Range, bool WithSemicolon = false);
  std::string symbolOf(const clang::NamedDecl *Declared);
  Function *functionOf(const clang::FunctionDecl *Declared);
  Variable *variableOf(const clang::VarDecl *Declared);
  Variable *newLocal(llvm::StringRef Name, clang::QualType Of);
  void addDims(Variable &Var, const clang::VarDecl *Declared);
  void define(const clang::FunctionDecl *Declared);
  void defineGlobal(const clang::VarDecl *Declared);
  void exposeMethods(clang::QualType Passed);
  Expr *declare(const clang::VarDecl *Declared);
  Expr *destroy(Expr *Pointer, clang::QualType Of);

  // Statements.cpp
  Stmt *newStmt(Stmt::KindTy Kind, std::vector<Stmt *> Children = {},
                Expr *Value = nullptr);
  Stmt *lower(const clang::Stmt *S);
  Stmt *lowerBare(const clang::Stmt *S);
  Stmt *lowerLoop(const clang::Stmt *S, std::vector<Stmt *> Children);
  Stmt *lowerTest(const clang::Stmt *Start, const clang::Stmt *Declared,
                  const clang::Expr *Test);
  void addPragma(Stmt &Loop, clang::SourceLocation At);
  void findSwaps(Stmt &Block);

  // Places.cpp
  Expr *make(Expr::KindTy Kind, clang::QualType Of,
             llvm::ArrayRef<Expr *> Operands = {}, Op Opcode = Op::None);
  Expr *literal(int64_t Value);
  Expr *name(Variable *Var);
  Expr *field(Expr *Record, const clang::FieldDecl *Member);
  Expr *load(Expr *Place);
  Expr *addressOf(Expr *Place);
  Expr *placeOf(Expr *E);
  Expr *deref(Expr *Pointer, clang::QualType Pointee);
  Expr *unknown(llvm::StringRef Name, clang::QualType Of,
                llvm::ArrayRef<Expr *> Escaping);
  bool isFinite(const clang::Expr *E) const;
  Expr *temporary(const clang::Expr *E);
  Expr *initialize(Expr *Place, const clang::Expr *E);
  Expr *initializeList(Expr *Place, const clang::InitListExpr *List);
  Expr *construct(Expr *Place, const clang::CXXConstructExpr *Construct);
  Expr *argument(const clang::Expr *E);

  // Expressions.cpp
  Expr *lowerExpr(const clang::Expr *E);
  Expr *lowerBareExpr(const clang::Expr *E);
  Expr *lowerConstant(const clang::Expr *E);
  Expr *lowerName(const clang::Expr *E, const clang::ValueDecl *Referenced);
  Expr *lowerCast(const clang::CastExpr *Cast);
  Expr *lowerUnary(const clang::UnaryOperator *Unary);
  Expr *lowerBinary(const clang::BinaryOperator *Binary);
  Expr *lowerNew(const clang::CXXNewExpr *New);

  // Lambdas.cpp
  Expr *lowerLambda(const clang::LambdaExpr *Lambda);
  std::vector<Expr *> declareCaptures();
  Variable *namedVariable(const clang::VarDecl *Declared);
  void exposeLambda(clang::QualType Passed);
  void exposeUncalledLambdas();

  // IndirectCalls.cpp
  CallSlot *slotOf(clang::QualType Ty);
  CallSlot &slotOf(const clang::CXXMethodDecl &Virtual);
  /// Unknown code gets or gives a \p Ty. Returns whether that leads to a
  /// function.
  bool exposeFunctions(clang::QualType Ty);
  void takeAddress(const clang::FunctionDecl &Callee);
  void addOverrider(const clang::CXXMethodDecl &Overrider,
                    const clang::CXXMethodDecl &Overridden);
  /// Of a \p Ty, or of a class that is derived from it.
  Expr *destroyAny(Expr *Pointer, clang::QualType Ty);
  CallSlot::Site newSite(llvm::StringRef Name, clang::QualType Result,
                         llvm::ArrayRef<Expr *> Args);
  Expr *indirectCall(const clang::CallExpr *Call, llvm::StringRef Name,
                     clang::QualType Result, llvm::ArrayRef<Expr *> Args);

  // Calls.cpp
  Expr *lowerCall(const clang::CallExpr *Call);
  Expr *lowerVectorCall(const clang::CallExpr *Call, llvm::StringRef Name,
                        Expr *Self, Arguments Rest);
  Expr *lowerIteratorCall(const clang::CallExpr *Call, Arguments Args);
  Expr *lowerKnownCall(const clang::CallExpr *Call, llvm::StringRef Name,
                       Arguments Args);
  Expr *libraryCall(const clang::FunctionDecl *Callee, clang::QualType Result,
                    Expr *Self, Arguments Rest);

  // StandardLibrary.cpp. Each gives null for a call of another kind.
  Expr *lowerArithmetic(const clang::FunctionDecl &Callee, clang::QualType Ty,
                        Expr *Self, Arguments Args);
  Expr *lowerHandleCall(const clang::CallExpr *Call,
                        const clang::CXXMethodDecl &Method, Expr *Self,
                        Arguments Args);

  clang::ASTContext &Context;
  const clang::SourceManager &Sources;
  clang::ASTNameGenerator Mangler;
  ProgramIR &Program;
  LinkTable &Linked;
  unsigned Unit;

  llvm::DenseMap<void *, const Type *> Types;
  llvm::DenseMap<clang::FileID, File *> Files;
  llvm::DenseMap<const clang::Decl *, Variable *> Variables;
  llvm::DenseMap<const clang::Decl *, Function *> Functions;
  std::vector<const clang::FunctionDecl *> Pending;

  Function *Current = nullptr;
  Variable *This = nullptr;
  /// The current function if it is a lambda's, and the references through which
  /// it names what it captures.
  const clang::CXXMethodDecl *LambdaBody = nullptr;
  llvm::DenseMap<const clang::ValueDecl *, Variable *> Captures;
  /// The lambdas that were made, and their bodies that the user's code calls.
  std::vector<const clang::CXXRecordDecl *> Closures;
  llvm::SmallPtrSet<const clang::FunctionDecl *, 8> CalledLambdas;
  bool ReturnsReference = false;
  /// Where the scope ends that a declaration would now go to.
  unsigned ScopeEnd = 0;
  /// The macro whose text is being lowered.
  clang::SourceLocation OpenMacro;
};

/// "vector" for std::vector; empty for a type that is no library's class.
llvm::StringRef libraryClassOf(clang::QualType Ty);
/// Of a class template, such as the element of a std::vector.
clang::QualType firstArgumentOf(clang::QualType Instance);
/// \p Text with blanks in place of its comments.
std::string blankComments(llvm::StringRef Text,
                          const clang::LangOptions &Language);
/// Without what only marks an expression.
const clang::Expr *unwrap(const clang::Expr *E);
Op opOf(llvm::StringRef Sign);
/// Drops the copy to a swap's spare variable, if nothing reads that.
void dropSpares(Function &Done);

} // namespace offload::port

#endif
