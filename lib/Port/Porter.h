//===- Porter.h - Plans a patch until it can be written ---------*- C++ -*-===//

#ifndef OFFLOAD_LIB_PORT_PORTER_H
#define OFFLOAD_LIB_PORT_PORTER_H

#include "Planning/Data/Residents/Residents.h"
#include "Planning/Kernel/KernelPlanner.h"
#include "Verify/DeviceBuild.h"
#include "offload/Port/Port.h"

namespace offload::port {

/// Its loops are indices into Run::Loops.
class Porter {
public:
  Porter(Run &Profile, const Device &Target, ModelOptions Options,
         const PortOptions &Wishes, PortResult &Ported)
      : Profile(Profile), Target(Target), Options(std::move(Options)),
        Wishes(Wishes), Ported(Ported) {}

  llvm::Error run(const BuildOptions &Build);

private:
  bool isOpenACC() const {
    return Options.Programming == ProgrammingModel::OpenACC;
  }
  bool isFortran() const { return Ported.Plan.Language == PortPlan::Fortran; }
  static Prediction predictionOf(const Result &Modeled);
  static llvm::Error addMainLoop(Result &Modeled);

  // ProfileLoops.cpp
  llvm::Error chooseLanguage(Result &Modeled);
  void joinByPosition();
  llvm::Error read(BuildOptions Build, const Result &Modeled);

  // KernelChoice.cpp
  bool changesWithOpenMP(const Kernel &Launch) const;
  std::vector<GridLevel> findLevels(const Result &Modeled,
                                    llvm::ArrayRef<unsigned> Levels,
                                    const Stmt &Outer,
                                    bool InCallees = false) const;
  static std::vector<unsigned> sharedLoops(const LoopResult &Loop);
  void unshare(llvm::ArrayRef<unsigned> Loops);
  std::optional<KernelRefusal> planKernel(const Result &Modeled, unsigned Loop);
  void leaveAlone(const Result &Modeled, unsigned Loop, const Refusal &Cause);
  void refuse(const Result &Modeled, unsigned Loop, const Refusal &Cause);
  llvm::Error keepCallsOnHost(Result &Modeled);
  bool planKernels(const Result &Modeled);

  // LoopChoice.cpp
  void placeData(llvm::ArrayRef<unsigned> Loops);
  bool makeRoom(llvm::ArrayRef<unsigned> Loops);
  bool keepsResidents(llvm::ArrayRef<unsigned> Loops);
  llvm::Expected<Result> price(llvm::ArrayRef<unsigned> Loops);
  size_t workOf(llvm::ArrayRef<unsigned> Loops) const;
  std::vector<unsigned> loopsWithUpdates() const;
  llvm::Error addCompanions(std::vector<unsigned> &Loops);
  llvm::Error dropLosses(std::vector<unsigned> &Loops);
  llvm::Error keepCompiling(llvm::ArrayRef<unsigned> Candidates,
                            std::vector<unsigned> &Compiling,
                            std::map<unsigned, Refusal> &Faults);
  llvm::Expected<std::vector<unsigned>> chooseLoops();

  // Port.cpp
  llvm::Error writePatch(DataPlan::StrategyTy Strategy, const Result &Wanted,
                         const std::optional<MainLoop> &Main,
                         double PlannedSeconds);

  // MemoryChoice.cpp
  llvm::Error chooseMemory(const Result &Wanted,
                           const std::optional<MainLoop> &Main,
                           double PlannedSeconds);
  llvm::Expected<bool> mayUnifiedWin(const PortResult &Mapped,
                                     const std::optional<MainLoop> &Main);

  Run &Profile;
  const Device &Target;
  /// The user's, and the refusals so far.
  ModelOptions Options;
  const PortOptions &Wishes;
  PortResult &Ported;

  ProgramIR Program;
  std::optional<PortContext> Ctx;
  std::optional<DeviceBuild> Compiler;
  std::set<std::pair<std::string, unsigned>> ChangedByOpenMP;
  /// Why no loop at all can be ported.
  std::optional<Refusal> Unportable;
  LoopIndex ProfileLoops;
  /// The other way round, in the order of the program.
  std::map<unsigned, std::vector<const Stmt *>> SourceLoops;
  /// For each loop: a kernel for each function that has its text.
  std::map<unsigned, std::list<Kernel>> Kernels;
  /// What the model had chosen for each of those that can be written. They are
  /// planned again only if it chooses otherwise.
  using Shape = std::pair<std::vector<unsigned>, std::vector<unsigned>>;
  std::map<unsigned, Shape> Shapes;
  /// The kernels whose data the context has, and whether they could be queued.
  std::optional<std::pair<std::vector<unsigned>, bool>> Placed;
  /// Those of them that then lack an array.
  std::vector<Unplaced> Lacking;
  /// The model's last plan.
  Result Latest;
  /// Of the last price.
  LaunchCopySeconds OwnCopies;
};

} // namespace offload::port

#endif
