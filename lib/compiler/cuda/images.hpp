// The passes that take a part's lifted code to PTX and a fat binary, in their order.
#pragma once

#include "compiler/cuda/toolkit.hpp"
#include "compiler/options.hpp"
#include "compiler/pipeline.hpp"

#include "container/unit.hpp"

namespace sheaf::compiler::cuda {

struct image_request {
  std::string architecture;
  bool wants_cubin, wants_ptx;
  toolkit tools;
};

llvm::Error add_images(llvm::Module& module, container::part& part, const image_request& request,
                       const options& settings, optimiser_tuning tuning);

} // namespace sheaf::compiler::cuda
