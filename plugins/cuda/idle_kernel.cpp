#include "cuda/idle_kernel.hpp"

#include "cuda/image.hpp"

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

kernel_operation idle_launch(device& gpu, bool may_start_early) {
  return {.function =
              built_in_kernel(gpu, may_start_early ? waiting_idle_source : plain_idle_source, "sheaf_idle"),
          .may_start_early = may_start_early,
          .passes = kernel_operation::convention::parameters};
}

} // namespace sheaf::plugin::cuda
