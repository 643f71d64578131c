// Takes images through a plugin's steps: create, compile, link or build. Call these with no lock held, and
// only for parts that the device is compatible with. An image that fails gives way to the next best; when
// none is left they throw errc::build with every log.
#pragma once

#include "program/module.hpp"

namespace sheaf::program {

// Goes as far as a compiled object, to bring out errors.
void compile_part(const std::shared_ptr<code_part>& part, backend::device& device);

// Loads the part at the first call for each device, and for each context if it uses device globals.
std::shared_ptr<loaded_part> load_part(const std::shared_ptr<code_part>& part, backend::device& device,
                                       backend::context& context);

// Loads the first of the copies that the device can run. Throws errc::kernel_not_supported if it can run
// none.
std::shared_ptr<loaded_kernel> load_any_copy(const std::vector<kernel_place>& copies, backend::device& device,
                                             backend::context& context);

} // namespace sheaf::program
