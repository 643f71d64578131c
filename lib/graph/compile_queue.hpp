// Compiles fused kernels in the background, one at a time.
#pragma once

#include "backend/device.hpp"

#include <atomic>

namespace sheaf::graph {

// It refers to nothing of the user's, so a library may be closed meanwhile.
struct compile_job {
  const backend::device* device = nullptr;
  std::vector<std::shared_ptr<abi::fused_object>> objects;
  std::atomic<bool> is_done = false; // the plugin keeps any failure for load_fused
};

// What is left of the job is dropped when its last other owner goes, or the process ends.
void compile_in_background(const std::shared_ptr<compile_job>& job);

} // namespace sheaf::graph
