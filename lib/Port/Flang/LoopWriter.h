//===- LoopWriter.h - Writes out the loops of one file ----------*- C++ -*-===//

#ifndef OFFLOAD_LIB_PORT_FLANG_LOOPWRITER_H
#define OFFLOAD_LIB_PORT_FLANG_LOOPWRITER_H

#include "Layout.h"
#include "WriteOut.h"

namespace offload::port::fortran {

/// A step that returns false has given up the statement, which stays as it is.
class LoopWriter {
public:
  using Lines = std::vector<std::string>;

  /// New text for bytes of the user's file.
  struct Change {
    unsigned Begin, End;
    std::string Text;
  };
  /// A dimension of an array's section, in the words of the source.
  struct Axis {
    std::string First, Last, Stride = "1";
    /// Equal only where `First` is.
    std::string Key = {};
    /// How many elements it has, if its stride is 1.
    std::string Extent = {};
    /// Its place among the subscripts. None if the array repeats along it.
    std::optional<unsigned> Position = {};
    /// The terms that CSHIFT adds to the subscript, each with its sign.
    std::string Shift = {};
  };
  /// A designator that has a rank.
  struct Operand {
    /// Where its subscripts stand, or would stand, with their parentheses.
    unsigned Begin = 0, End = 0;
    /// Those of the axes are empty.
    Lines Subscripts;
    std::vector<Axis> Axes;
    /// What stands before and after the subscripts.
    std::string Path;
  };

  LoopWriter(const Unit &Home, const File &Source, const Shapes &ArrayShapes,
             const WantedLoops &Wanted)
      : Home(Home), Source(Source), ArrayShapes(ArrayShapes), Wanted(Wanted) {}
  WrittenOutFile run();

private:
  /// The loops over the elements of some values of one shape.
  struct Nest {
    std::vector<Operand> Operands;
    /// The DO statements, and for each dimension its counter and its bounds.
    Lines Heads, Counters, Bounds;
    /// The call that reduces a dimension, if one does, and its DO statement.
    const Node *Reduction = nullptr;
    std::string ReductionHead;
    /// What computes that for one element.
    Lines Prelude;

    void addTo(Lines &New, llvm::ArrayRef<std::string> Body) const;
  };

  // WriteOut.cpp
  std::string textOf(const Node &N) const {
    return joined(Source, N.Range.Begin, N.Range.End);
  }
  std::string textWith(const Node &N, std::vector<Change> Changes) const;
  std::string linesAt(const Node &Statement, const Lines &New) const;
  void addComments(unsigned Begin, unsigned End, Lines &New) const;
  bool hasRoom(const Node &Statement) const;
  bool isPlain(const Node &Statement) const;
  std::string declare(const std::string &Type, const std::string &Stem);
  bool isOnlyCounter(const Entity &Name, const Node &Loop) const;
  bool addIndices(const Node &Loop, const Node &Head, Lines &Heads,
                  Lines &Ends);
  bool addConcurrent(const Node &Loop);
  bool addForall(const Node &Construct);
  bool addBefore(const Node &Statement, const Node &Part);
  bool addStatement(const Node &Statement);
  void addLoop(const Node &Construct, const Node &Statement);
  void addSubprogram(const Node &Part);

  // ArrayNests.cpp
  static bool isReduction(const Node &Value);
  static std::string typeText(const DataType &Ty);
  std::optional<Operand> operandOf(const Node &Designator) const;
  bool addOperands(const Node &Value, Nest &Levels,
                   std::vector<Change> &Changes);
  bool addMove(const Node &Value, Nest &Levels, std::vector<Change> &Changes);
  bool addPartialReduction(const Node &Value, Nest &Levels,
                           std::vector<Change> &Changes);
  bool hasOtherTransform(const Node &Root) const;
  std::optional<Nest> nestOf(llvm::ArrayRef<const Node *> Values,
                             std::vector<Change> &Changes);
  std::string declareResult(const Node &Call);
  std::string updateOf(const Node &Call, const std::string &Result,
                       const std::vector<Change> &Changes) const;
  bool addReduction(const Node &Call, const std::string &Result,
                    std::vector<Change> &Changes, Lines &New);
  bool addReductions(const Node &Root, std::vector<Change> &Changes, Lines &New,
                     const Node *Skipped = nullptr);

  // ArrayAssignments.cpp
  bool isInStep(const Node &Target, const Node &Statement) const;
  bool addReallocation(const Node &Step, const Nest &Levels, Lines &New) const;
  bool addScalarAssignment(const Node &Statement, Lines &New);
  bool addAssignment(const Node &Statement, Lines &New);
  bool addWhereConstruct(const Node &Construct);

  const Unit &Home;
  const File &Source;
  const Shapes &ArrayShapes;
  const WantedLoops &Wanted;

  /// For each plain loop, the changes that make it.
  std::vector<std::pair<PlainLoop, std::vector<Change>>> Loops;
  /// The new variables of the subprogram, with their types.
  std::map<std::string, std::string> Variables;

  /// Of the statement that is being written.
  std::vector<Change> Pieces;
  /// Its calls of transformational functions that the loops compute.
  std::set<const Node *> Computed;
  unsigned NumResults = 0;
  /// Whether its value may go through another array, and the name of that.
  bool MayCopy = false;
  std::string Copy;
};

} // namespace offload::port::fortran

#endif
