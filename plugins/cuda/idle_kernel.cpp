#include "cuda/idle_kernel.hpp"

#include "cuda/image.hpp"

#include <algorithm>

namespace sheaf::plugin::cuda {
namespace {

constexpr const char* plain_idle_source = R"(.version 6.0
.target sm_50
.address_size 64
.visible .entry sheaf_idle() { ret; })";

constexpr const char* waiting_idle_source = R"(.version 7.8
.target sm_90
.address_size 64
.visible .entry sheaf_idle() {
  griddepcontrol.wait;
  ret;
})";

} // namespace

kernel_operation idle_launch(device& gpu, const abi::command& empty) {
  auto* own = empty.kind == abi::command_kind::launch ? static_cast<kernel*>(empty.launch.kernel) : nullptr;
  // A range kernel can idle by itself, as one thread outside its range. That spares the driver's compiler,
  // whose first use takes tens of milliseconds.
  if (own != nullptr && own->tests_bounds()) {
    abi::launch_command one_item = empty.launch;
    std::ranges::fill(one_item.extent, 1);
    kernel_operation launch = own->plan(one_item);
    launch.range = {};
    return launch;
  }
  const bool may_start_early = own != nullptr && own->may_start_early();
  return {.function =
              built_in_kernel(gpu, may_start_early ? waiting_idle_source : plain_idle_source, "sheaf_idle"),
          .may_start_early = may_start_early,
          .passes = kernel_operation::convention::parameters};
}

} // namespace sheaf::plugin::cuda
