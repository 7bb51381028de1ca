//===- Bootstrap.cpp - How a module finds the runtime ---------------------===//
//
// A plugin cannot add a link flag. So this file is compiled to bitcode, and the
// plugin puts a copy into each module; the linker keeps one for each executable
// or shared library. It refers to nothing but two weak symbols, so that it can
// break no link, and the program's own `getenv` or `write` is never called.
//
// The linker mixes the copies of old and new objects, so the names here are
// part of the ABI. Runtime/ABI.h describes the entry points behind these stubs.
//===----------------------------------------------------------------------===//

#include "Support/System.h"
#include "offload/Runtime/ABI.h"
#include "offload/Runtime/AddressProgram.h"
#include "offload/Runtime/TransformPlan.h"

namespace offload::rt::bootstrap {

#pragma GCC visibility push(default)
[[gnu::weak]] extern const Runtime Linked asm(OFFLOAD_RUNTIME_SYMBOL);
[[gnu::weak]] void *findSymbol(void *Library, const char *Name) asm("dlsym");
/// Shared between the libraries of a process, where the loader allows it.
bool Warned;
#pragma GCC visibility pop

Link TheLink asm(OFFLOAD_LINK_SYMBOL) = {
    0, nullptr, false, false, {&TheLink.Idle}, siteAbove(TheLink.Sentinel), {}};
static constexpr const Runtime *&Found = TheLink.Found;

// Each function that is left would cost every object three sections.
template <typename T>
[[gnu::always_inline]] static T *find(const char *Name,
                                      void *Library = nullptr) {
  return reinterpret_cast<T *>(findSymbol(Library, Name));
}

[[gnu::always_inline]] static const Runtime *load(const char *BuiltWith) {
  if (const auto *Loaded = find<Runtime>(OFFLOAD_RUNTIME_SYMBOL))
    return Loaded;
  // Naming dlopen would draw a warning from a static link.
  auto *Open = find<void *(const char *, int)>("dlopen");
  auto *GetEnv = find<const char *(const char *)>("secure_getenv");
  auto *Format = find<int(char *, size_t, const char *, ...)>("snprintf");
  if (!Open || !GetEnv || !Format)
    return nullptr;
  const char *Override = GetEnv("OFFLOAD_RUNTIME");
  char InFolder[4096];
  if (Override)
    Format(InFolder, sizeof(InFolder), "%s/" OFFLOAD_RUNTIME_LIBRARY, Override);
  const char *Paths[] = {Override, InFolder, BuiltWith,
                         OFFLOAD_RUNTIME_LIBRARY};
  constexpr int NowAndGlobal = 0x102;
  for (int I = Override && *Override ? 0 : 2; I != 4; ++I)
    if (void *Library = Open(Paths[I], NowAndGlobal))
      if (const auto *Loaded = find<Runtime>(OFFLOAD_RUNTIME_SYMBOL, Library))
        return Loaded;
  return nullptr;
}

/// Leaves errno and dlerror as they were.
[[gnu::always_inline]] static const Runtime *
loadQuietly(const char *BuiltWith) {
  auto *ErrnoAddress = findSymbol ? find<int *()>("__errno_location") : nullptr;
  if (!ErrnoAddress)
    return nullptr;
  int *Errno = ErrnoAddress(), Before = *Errno;
  const Runtime *Loaded = load(BuiltWith);
  if (auto *TakeError = find<char *()>("dlerror"))
    TakeError();
  *Errno = Before;
  return Loaded;
}

void attach(ModuleDescriptor *Module) asm(OFFLOAD_ATTACH_SYMBOL);
void attach(ModuleDescriptor *Module) {
  const Runtime *Library = Found;
  if (!TheLink.Searched)
    Library = &Linked ? &Linked : loadQuietly(Module->RuntimePath);
  TheLink.Searched = true;
  if (Library) {
    TheLink.CursorOffset = Library->Attach(Module);
    Found = Library;
    TheLink.WantsBlocks = *Library->WantsBlocks;
  } else if (!Warned) {
    Warned = true;
    const char Message[] =
        "offload: warning: no profile is written: no " OFFLOAD_RUNTIME_LIBRARY
        " of this version was found; set OFFLOAD_RUNTIME to its path, or link "
        "a static program with 'offload cc'\n";
    systemCall(SYS_write, 2, Message, sizeof(Message) - 1);
  }
}

[[clang::preserve_most]] Entered
enter(ModuleDescriptor *Module,
      const FrameDescriptor *Frame) asm(OFFLOAD_ENTER_SYMBOL);
Entered enter(ModuleDescriptor *Module, const FrameDescriptor *Frame) {
  if (Found)
    if (Entered Result = Found->Enter(Module, Frame); Result.Frame)
      return Result;
  // Nothing will tell of a recursion, so all tail calls are jumps.
  Module->Spare->Reentered = true;
  return {Module->Spare, &TheLink.IdleCursor};
}

void notify(ProcessEvent Event) asm(OFFLOAD_NOTIFY_SYMBOL);
void notify(ProcessEvent Event) {
  if (Found)
    Found->Notify(Event);
}

[[clang::preserve_most]] void probe(uint32_t *Flag, ModuleDescriptor *Module,
                                    uint32_t ProgramOffset,
                                    ...) asm(OFFLOAD_PROBE_SYMBOL);
void probe(uint32_t *Flag, ModuleDescriptor *Module, uint32_t ProgramOffset,
           ...) {
  if (!Found) {
    *Flag = 1;
    return;
  }
  va_list Inputs;
  va_start(Inputs, ProgramOffset);
  Found->Probe(Flag, Module, ProgramOffset, Inputs);
  va_end(Inputs);
}

[[clang::preserve_most]] void
noteBlock(ModuleDescriptor *Module, uint32_t Allocation, const void *Start,
          uint64_t Bytes) asm(OFFLOAD_NOTE_BLOCK_SYMBOL);
void noteBlock(ModuleDescriptor *Module, uint32_t Allocation, const void *Start,
               uint64_t Bytes) {
  if (TheLink.WantsBlocks && Bytes >= MinObjectBytes)
    Found->NoteBlock(Module, Allocation, Start, Bytes);
}

[[clang::preserve_most]] void
forgetBlock(const void *Start) asm(OFFLOAD_FORGET_BLOCK_SYMBOL);
void forgetBlock(const void *Start) {
  if (TheLink.WantsBlocks)
    Found->ForgetBlock(Start);
}

[[clang::preserve_most]] void
dryRun(CodeDescriptor *Function, uint32_t Guard, uint64_t *Flag,
       const uint64_t *Inputs) asm(OFFLOAD_DRY_RUN_SYMBOL);
void dryRun(CodeDescriptor *Function, uint32_t Guard, uint64_t *Flag,
            const uint64_t *Inputs) {
  if (Found)
    Found->DryRun(Function, Guard, Flag, Inputs);
  else
    *Flag = 1;
}

void noteCall(int64_t M, int64_t N, int64_t K, int64_t Batch,
              uint64_t Flags) asm(OFFLOAD_NOTE_CALL_SYMBOL);
void noteCall(int64_t M, int64_t N, int64_t K, int64_t Batch, uint64_t Flags) {
  if (Found)
    Found->NoteCall(M, N, K, Batch, Flags);
}

void notePlan(const void *Handle,
              const PlannerArguments *Arguments) asm(OFFLOAD_NOTE_PLAN_SYMBOL);
void notePlan(const void *Handle, const PlannerArguments *Arguments) {
  if (Found)
    Found->NotePlan(Handle, Arguments);
}

const TransformPlan *findPlan(const void *Handle) asm(OFFLOAD_FIND_PLAN_SYMBOL);
const TransformPlan *findPlan(const void *Handle) {
  static constexpr TransformPlan Unknown;
  const TransformPlan *Plan = Found ? Found->FindPlan(Handle) : nullptr;
  return Plan ? Plan : &Unknown;
}

void noteMpi(uint64_t Call, ...) asm(OFFLOAD_NOTE_MPI_SYMBOL);
void noteMpi(uint64_t Call, ...) {
  if (!Found)
    return;
  va_list Arguments;
  va_start(Arguments, Call);
  Found->NoteMpi(Call, Arguments);
  va_end(Arguments);
}

} // namespace offload::rt::bootstrap
