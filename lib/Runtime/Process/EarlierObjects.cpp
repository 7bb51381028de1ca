//===- EarlierObjects.cpp - Turns away the objects of earlier plugins -----===//
//
// They look for the runtime under the name of their own ABI. What they find
// here says what is wrong, and lets them run as they do without a runtime.
// Each earlier table of entry points is a prefix of the present one.
//
//===----------------------------------------------------------------------===//

#include "../Support/System.h"
#include "offload/Runtime/ABI.h"
#include <utility>

namespace offload::rt {
namespace {

/// The loader runs one constructor at a time.
intptr_t refuse(ModuleDescriptor *) {
  static bool Warned;
  if (!std::exchange(Warned, true))
    warn("code that an earlier version of the plugin compiled is not "
         "profiled; compile all of the program again");
  return 0;
}

constexpr bool WantsBlocks = false;

} // namespace

[[gnu::visibility("default")]] extern const Runtime
    Refusal asm("__offload_runtime_v2");
const Runtime Refusal = {
    refuse,
    [](ModuleDescriptor *, const FrameDescriptor *) { return Entered(); },
    [](ProcessEvent) {},
    [](uint32_t *Flag, ModuleDescriptor *, uint32_t, va_list) { *Flag = 1; },
    nullptr,
    nullptr,
    &WantsBlocks,
    [](CodeDescriptor *, uint32_t, uint64_t *Flag, const uint64_t *) {
      *Flag = 1;
    },
    [](int64_t, int64_t, int64_t, int64_t, uint64_t) {},
    [](const void *, const PlannerArguments *) {},
    [](const void *) -> const TransformPlan * { return nullptr; },
    [](uint64_t, va_list) {}};

[[gnu::visibility("default"),
  gnu::alias("__offload_runtime_v2")]] extern const Runtime
    FirstRefusal asm("__offload_runtime_v1");

} // namespace offload::rt
