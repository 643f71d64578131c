// Whether a device can run a kernel, and from which images. Nothing here loads anything.
#pragma once

#include "program/module.hpp"

namespace sheaf::program {

// One of the parts that go into a program.
struct ranked_part {
  std::shared_ptr<code_part> part;
  std::vector<std::size_t> images; // those that the device can run, the best first
};

// The part, then all that must be linked with it.
std::vector<ranked_part> rank_for(const std::shared_ptr<code_part>& part, const backend::device& device);

// Why the device cannot run the kernel; empty if it can.
std::string why_incompatible(const kernel_place& kernel, const backend::device& device);
bool is_compatible(const kernel_identity& kernel, const backend::device& device);
// True if the device can run any of its kernels.
bool is_compatible(const std::shared_ptr<code_part>& part, const backend::device& device);

// False if the process has device code, and none of it was compiled for the device.
bool has_images_for(const backend::device& device);

// `bytes` is empty for ranking. The view borrows from both.
abi::image_view view_of(const code_part& part, std::size_t image, std::string_view bytes);

} // namespace sheaf::program
