// Containers of version 1 do not record a closure's layout. For their kernels alone, it is guessed from the
// arguments' sizes and values, as the release that wrote them did.
#pragma once

#include "api/dynamic_capture.hpp"

namespace sheaf::api::version_1 {

// Sets each argument's offset, as if they were the function object's members in order.
void place_arguments(const program::loaded_kernel& kernel, std::span<given_argument> arguments);

// As api::find_capture.
offset_list find_capture(const sched::command_group& submission, std::span<const given_argument> arguments,
                         int index);

} // namespace sheaf::api::version_1
