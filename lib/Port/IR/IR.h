//===- IR.h - The port's intermediate representation ------------*- C++ -*-===//
//
// All files of a program as one tree in a small language, which keeps what
// bears on memory and on control, and where each part stands in the text.
// References are pointers here, methods are functions, and every read is a
// Load. Only Clang/ and Flang/ see a compiler's tree. `offload port --dump ir`
// prints it.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_LIB_PORT_IR_IR_H
#define OFFLOAD_LIB_PORT_IR_IR_H

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/raw_ostream.h"
#include <deque>
#include <map>
#include <set>

namespace offload::port {

struct Expr;
struct Function;
struct Stmt;

/// A loop over a range, a call of a standard algorithm, an array statement or a
/// DO CONCURRENT, that is read as the plain loop that a patch would write for
/// it.
struct PlainLoop {
  /// Bytes of File::Text, and what the user's file has in their place.
  struct Piece {
    unsigned Begin, End;
    std::string Original;
  };
  /// Of the whole statement.
  unsigned Begin = 0, End = 0;
  std::vector<Piece> Pieces;
  /// The byte of its `for`, and where the user's file has the loop or the call.
  unsigned Keyword = 0, Line = 0, Column = 0;
  /// The algorithm's name, and the variable for its result: in Fortran an array
  /// that a statement's value goes through. Each may be empty.
  std::string Algorithm = {}, Result = {};
  /// If not 0, the later one of File::PlainLoops that declares its variables.
  /// That has no line.
  unsigned Declaration = 0;
  /// Lines before its `for` may compute what it uses. With `IsBraced` it was a
  /// `for` with a block, which means the same in both forms.
  bool SetsUp = false, IsBraced = false;
};

struct File {
  /// Absolute, without links.
  std::string Path;
  /// With `PlainLoops` written out.
  std::string Text;
  /// The text with blanks in place of its comments.
  std::string Code = {};
  /// Where a macro is defined or undefined, and its name. The name is empty
  /// where any macro may be, as at an `#include`.
  std::vector<std::pair<unsigned, std::string>> MacroChanges = {};
  bool IsHeader = false;
  std::vector<PlainLoop> PlainLoops = {};
  bool IsFortran = false, IsFixedForm = false;
  /// Fortran: where each statement that this build has begins, and ends.
  std::map<unsigned, unsigned> Statements = {};
  /// Where the user's file has the `$` of an OpenMP sentinel, and `Text` a
  /// blank.
  std::vector<unsigned> Silenced = {};

  /// How many lines more than the user's file `Text` has before the byte \p At.
  int addedLines(unsigned At) const;
  /// As the user has it.
  std::string originalText() const;
};

/// What is known of an integer's sign; see Signs.h.
enum class Sign : uint8_t {
  Any,
  Size, ///< It is not negative if the program's allocations can succeed.
  NeverNegative,
};

/// Bytes of a file. For code from a macro they are those of the macro's use.
struct TextRange {
  const File *Source = nullptr;
  unsigned Begin = 0, End = 0;
  bool CanPrepend = false; ///< Text put at `Begin` comes just before this code.
  bool CanAppend = false;  ///< Text put at `End` comes just after it.

  bool editable() const { return CanPrepend && CanAppend; }
  bool contains(unsigned At) const { return Begin <= At && At < End; }
  llvm::StringRef text() const {
    return Source ? llvm::StringRef(Source->Text).slice(Begin, End) : "";
  }
  unsigned line() const;
  /// "line 12", or "heat.c:12" if that is not the file of \p From.
  std::string position(const TextRange &From) const;
  std::string position() const { return position({}); }
};

struct Type {
  enum KindTy : uint8_t {
    Other,
    Integer,
    Floating,
    Pointer, ///< Also a reference, and a vector's iterator.
    Array,
    Vector, ///< std::vector or std::array.
    Record,
  };
  KindTy Kind = Other;
  bool IsUnsigned = false, IsBool = false, IsReference = false;
  bool IsPlainData = false; ///< A GPU can use a copy of its bytes.
  bool IsHostOnly = false;  ///< GPUs lack it, or it is volatile.
  /// How deep members and elements of vectors nest in it, at most.
  unsigned Levels = UINT8_MAX;
  bool HasArray = false; ///< It is an array, or has one among its own bytes.
  uint64_t Bytes = 0;    ///< 0 if it is not a constant.
  const Type *Element = nullptr; ///< Of a pointer, an array or a vector.
  /// In C: declares a variable "@" that holds the value, or an array's address.
  /// In Fortran: the keyword of a number's type.
  std::string Declaration;

  /// Of a Fortran array, or a pointer to one; else 0.
  unsigned Rank = 0;
  /// The intrinsic function that tells whether it leads anywhere, if one does.
  llvm::StringRef Presence;
  bool MayHaveGaps = false; ///< It may stand for a section with strides.
  /// A derived type that is polymorphic or has an allocatable part.
  bool HasAllocatables = false;
  /// Its last dimension has no upper bound, and whether that starts at 1.
  bool IsAssumedSize = false, StartsAtOne = false;

  /// Whether its name alone stands for all its elements in a clause.
  bool knowsShape() const { return Rank && !IsAssumedSize; }

  bool isNumber() const { return Kind == Integer || Kind == Floating; }
  bool isAggregate() const { return Kind >= Array; }
};

struct Variable {
  std::string Name;
  const Type *Ty = nullptr;
  const Function *Owner = nullptr; ///< Null for static storage.
  TextRange Scope;          ///< From its declaration to the end of its scope.
  std::set<unsigned> Units; ///< The translation units that have it.
  bool IsRestrict = false, IsParameter = false, IsStaticMember = false;
  bool IsConst = false, IsThreadLocal = false;
  bool IsDefined = false;        ///< Its definition was read.
  bool IsExternal = false;       ///< Other files can name it.
  bool HasConstantValue = false; ///< `const`, with a constant initializer.
  Sign KnownSign = Sign::Any;
  /// Only an unsigned type gives it that sign, and it may hold a wrapped -1.
  bool MayWrap = false;
  /// The bounds of an array, outermost first. A pointer's first is null.
  std::vector<const Expr *> Dims;

  bool IsFortran = false, IsOptional = false;
  /// It has static storage, but carries no value from one procedure to another.
  bool StandsForStatic = false;
  /// Fortran: the procedure with whose return it ends.
  const Function *Host = nullptr;
  /// Of a module's variable: the end of that module's declarations.
  TextRange ModuleDeclarations;
  /// Of a Fortran array: the lower and the upper bound of each dimension as
  /// Flang prints them, and whether all lower bounds are surely 1.
  std::vector<std::string> Bounds;
  bool StartsAtOne = false;

  bool AddressTaken = false;
  /// Something may keep its address beyond the call that got it.
  bool AddressEscapes = false;
  /// The expressions that assign it or take its address.
  std::vector<const Expr *> Writes;

  /// It changes only where its function names it.
  bool isRegister() const {
    return Owner && !AddressTaken && !Ty->isAggregate();
  }
};

enum class Op : uint8_t {
  None,
  Add,
  Sub,
  Mul,
  Div,
  BitAnd,
  BitOr,
  BitXor,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  And,
  Or,
  Other,
};

/// What a library function does with the memory behind an argument.
enum class ArgEffect : uint8_t { None, Read, Update, Fill, Free, Keep };

/// ProgramIR::link() asserts the operands that each kind has, and that no kind
/// has another's flags.
struct Expr {
  enum KindTy : uint8_t {
    // Places in memory.
    Var,   ///< The variable `Decl`.
    Field, ///< (record): its member `Name`. A union's member has no name.
    Deref, ///< (pointer)
    Index, ///< (pointer, integer)
    // Values that follow from their operands and from memory, with no branch.
    Literal,    ///< The integer `Value`, or a null pointer.
    Constant,   ///< ([definition]): the macro or constant `Name`, now `Value`.
    Load,       ///< (place)
    Address,    ///< (place)
    Decay,      ///< (array): the address of its first element.
    VectorData, ///< (vector)
    VectorSize, ///< (vector)
    Binary,     ///< (left, right) under `Opcode`; a pointer is on the left.
    // All else.
    Not,         ///< (value)
    Select,      ///< (test, if true, if false)
    Sequence,    ///< (any...): the value of the last.
    Assign,      ///< (place, value); with an `Opcode`, a compound assignment.
    Swap,        ///< (places...) rotate their values, through `Decl` if set.
    Cast,        ///< (pointer) as a pointer to another type.
    Call,        ///< (arguments...) to `Callee`.
    LibraryCall, ///< (arguments...) to `Name`, each with one of `ArgEffects`.
    /// (bytes); `Name` is "alloca" or "mmap" for those, and "allocate" for an
    /// ALLOCATE that gives no values.
    Allocate,
    NewVector, ///< (vector, length, [value])
    Block,     ///< The statement `Body`, within an expression.
    Opaque,    ///< (any...): a number that is computed from them.
  };
  /// The `Name` of an Opaque subscript that stands for a whole dimension.
  static constexpr char AllIndices[] = ":";
  /// That of a LibraryCall that declares an array of variable length in C.
  static constexpr char VariableLength[] = "an array of variable length";

  KindTy Kind = Opaque;
  Op Opcode = Op::None;
  const Type *Ty = nullptr;
  llvm::SmallVector<Expr *, 2> Operands;
  TextRange Text;
  const Stmt *Parent = nullptr;

  int64_t Value = 0;
  std::string Name;
  std::string Record; ///< Field: the name of its record's type.
  Variable *Decl = nullptr;
  Function *Callee = nullptr;
  Stmt *Body = nullptr;
  llvm::SmallVector<ArgEffect, 2> ArgEffects;

  Sign KnownSign = Sign::Any; ///< Field: in every record of this type.
  bool MayWrap = false;       ///< Field: as in Variable.
  bool ChangesSign = false;   ///< It is converted to the other signedness.
  bool ViaObject = false;   ///< Var: a static member, named through an object.
  bool IsPrivate = false;   ///< Field: it is not public.
  bool IsLocalName = false; ///< Constant: `Name` holds only in its function.
  bool Initializes = false; ///< Assign: the place begins its life.
  bool Moves = false;       ///< Assign: it takes over a vector's elements.
  bool IsPostfix = false;   ///< Assign: its value is the old one.
  bool IsFinite = false;   ///< Assign: of a constant, neither infinite nor NaN.
  bool AtScopeEnd = false; ///< Call: of a destructor, when the scope ends.
  bool OnDevice = false;   ///< LibraryCall: a GPU has the function.
  bool Throws = false;     ///< LibraryCall and Allocate: it may throw.
  bool CallsBack = false;  ///< LibraryCall: it may run the program's functions.
  /// LibraryCall: MPI gets its operand on the device, if that is resident. It
  /// receives if `Value` is 1, and else sends.
  bool IsMessage = false;
  bool Reshapes = false; ///< Cast: to the same array, with other subscripts.
  bool HasGaps = false;  ///< Cast: to a section that a compiler may copy.
  /// Opaque: a part of the Fortran constant `Name` that a variable selects.
  bool IsOfTable = false;

  bool isPlace() const { return Kind <= Index; }
  bool isPure() const { return Kind <= Binary; }
  Expr &operand(unsigned I) const { return *Operands[I]; }
  /// The variable that this loads, if it is that simple.
  const Variable *loadedVar() const {
    return Kind == Load && operand(0).Kind == Var ? operand(0).Decl : nullptr;
  }
  /// The variable that this assigns, if it is that simple.
  const Variable *assignedVar() const {
    return Kind == Assign && operand(0).Kind == Var ? operand(0).Decl : nullptr;
  }
};

/// The operator of `x += e`, `x = x + e` and their kin, with Add for Sub.
Op updateOf(const Expr &Step);
/// The variable in whose own bytes \p Place lies, or null.
const Variable *variableAround(const Expr &Place);

/// Whether both are the same to the letter.
bool isSame(const Expr &A, const Expr &B);

struct Stmt {
  enum KindTy : uint8_t {
    Simple, ///< Evaluates `Value`, if it has one.
    Block,
    If,   ///< (test, then, else); one that is not written is an empty block.
    Loop, ///< (start, test, step, body), likewise.
    Switch,
    Try,
    OpenMP, ///< (statement) under a directive of the program's own.
    Return,
    Break,
    Continue,
    Goto,
  };
  KindTy Kind = Simple;
  std::vector<Stmt *> Children;
  Expr *Value = nullptr;
  TextRange Text; ///< With its semicolon.
  Stmt *Parent = nullptr;
  const Function *Owner = nullptr;

  std::vector<const Variable *> Declares; ///< Simple: its variables.
  bool Braced = false;                    ///< Block: the text has its braces.
  bool IsCase = false;       ///< A label of a `switch`, with its statement.
  bool IsJumpTarget = false; ///< Fortran: a jump may lead to it.
  bool IsOneLine = false;    ///< If: a Fortran IF statement, with no THEN.
  /// Goto, in Fortran: the innermost loop that it does not leave, if one is
  /// known.
  const Stmt *JumpsWithin = nullptr;
  unsigned Line = 0, Column = 0; ///< Loop: of its keyword.
  bool IsFor = false;            ///< Loop: a `for` with three clauses.
  bool InMacro = false;          ///< Loop: its keyword is in a macro.
  /// Loop: its header has braces or parentheses that GCC's OpenMP rejects.
  bool HasOddHeader = false;
  /// Loop: the macros and `_Pragma`s that give it a pragma.
  std::vector<TextRange> Pragmas;
  /// Loop: what it is written out from, if the user's file has no plain loop.
  const PlainLoop *WrittenOut = nullptr;

  enum DirectiveTy : uint8_t {
    NoDirective,
    Simd,
    ParallelFor,
    /// Also of a Block, if one thread can do the region's work; see
    /// HostRegions.h.
    Parallel,
    For,
    Atomic,      ///< With no clause but `update`.
    Synchronize, ///< `barrier`, `single`, `critical` and their kin.
    OtherDirective,
  };
  DirectiveTy Directive = NoDirective;
  /// The directive's own text, unless it comes from a macro, and its `end`.
  TextRange DirectiveText, EndDirectiveText;
  /// The variables in its clauses of these names.
  std::vector<const Variable *> Private, FirstPrivate, LastPrivate, Reduced;

  /// How it tells the user of an error; see ErrorReports.h.
  enum ReportTy : uint8_t { NoReport, Message, Failure, Assertion };
  ReportTy Report = NoReport;
  /// It is a Message or a Failure, or a part of one.
  bool InReport = false;

  const Stmt &test() const {
    assert((Kind == If || Kind == Loop) && "no other statement has a test");
    return *Children[Kind == Loop];
  }
  const Stmt &body() const { return *Children.back(); }
  /// The nearest statement of that kind around it, or null.
  const Stmt *enclosing(KindTy OuterKind) const;
  bool isWithin(const Stmt &Outer) const;
};

struct Function {
  std::string Name;
  std::vector<Variable *> Parameters; ///< `this` comes first.
  std::vector<const Variable *> Locals;
  Stmt *Body = nullptr; ///< Null if no file that was read defines it.
  TextRange Text;
  /// Its declarations that are no definition, in any unit.
  std::vector<TextRange> Prototypes;
  unsigned Unit = 0;
  bool IsCxx = false, IsExternal = false, HasGoto = false;
  bool IsGeneric = false; ///< An inline method or a template's instance.
  bool Escapes = false;   ///< Code that was not read may call it.
  unsigned NumCopies = 1; ///< How many functions were made of its text.

  bool IsFortran = false;
  bool HasNoInterface = false; ///< It is in no module and no other procedure.
  bool NamesWorld = false;     ///< MPI_COMM_WORLD is in its scope.
  /// Empty ranges after its declarations, and those of its program unit.
  TextRange Declarations, UnitDeclarations;
  /// The variables with static storage that it can name.
  std::set<const Variable *> Visible;
};

/// How the caller of a Fortran subroutine can allocate its automatic arrays.
struct HoistedCall {
  /// In the caller's words.
  struct Array {
    std::string Name, Type;
    std::vector<std::string> Bounds;
  };
  std::vector<Array> Arrays;
  /// The USE statements and the caller's variables that those words need.
  std::set<std::string> Uses;
  std::vector<const Variable *> Inputs;
  /// Of the subroutine that takes the arrays after these dummies.
  std::string Name;
  std::vector<std::string> Dummies;
  bool ByKeyword = false;
  /// The SUBROUTINE statement, the name in it, and that in the END statement.
  TextRange Heading, HeadingName, EndName;
  /// The end of its module's declarations, if the caller is outside that.
  TextRange ModuleDeclarations;
};

struct ProgramIR {
  std::deque<File> Files;
  std::deque<Type> Types;
  std::deque<Variable> Variables;
  std::deque<Expr> Exprs;
  std::deque<Stmt> Stmts;
  /// The first has no name, and gives the global variables their values.
  std::deque<Function> Functions;
  bool StartsThreads = false, CallsSetjmp = false, CallsUnreadCode = false;
  bool HasTargetRegions = false;
  /// Where it keeps data on a device by directives of its own, if it does.
  TextRange DeviceData;
  /// Fortran: the same where the variables are known, each with its directive.
  std::vector<std::pair<const Variable *, TextRange>> DeviceVariables;
  std::map<const Expr *, HoistedCall> HoistedCalls;

  /// Sets parents, owners and writes, once all files are read.
  void link();
  void print(llvm::raw_ostream &OS) const;
};

/// These go from the outside in, and into statements within expressions.
void forEachStmt(const Stmt &Root,
                 llvm::function_ref<void(const Stmt &)> Visit);
void forEachExpr(const Expr &Root,
                 llvm::function_ref<void(const Expr &)> Visit);
void forEachExpr(const Stmt &Root,
                 llvm::function_ref<void(const Expr &)> Visit);

/// The first expression in \p Root that passes \p Test, or null.
template <typename NodeT>
const Expr *findExpr(const NodeT &Root,
                     llvm::function_ref<bool(const Expr &)> Test) {
  const Expr *First = nullptr;
  forEachExpr(Root,
              [&](const Expr &E) { First = !First && Test(E) ? &E : First; });
  return First;
}

/// Whether \p S, or a function that it calls, has an expression that passes
/// \p Test.
bool reaches(const Stmt &S, llvm::function_ref<bool(const Expr &)> Test);

/// Whether \p Root has a statement of this kind that leads out of it.
bool leavesBy(const Stmt &Root, Stmt::KindTy Jump);
bool leaves(const Stmt &Root);
bool hasJumpTarget(const Stmt &Root);

} // namespace offload::port

#endif
