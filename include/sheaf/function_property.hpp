// What a property of a kernel or function tells the compiler. The headers put one of these first among the
// arguments of an annotation that starts with "sheaf.property".
#pragma once

namespace sheaf::abi {

enum class function_property {
  none,
  reqd_work_group_size,
  work_group_size_hint,
  reqd_sub_group_size,
  device_has,
  max_work_group_size,
  max_linear_work_group_size,
  root_sync,
  free_kernel, // with its dimensions, or nothing for a single task
  indirectly_callable,
  argument_count, // of a free-function kernel
  scratch_memory, // the function reaches it
};

} // namespace sheaf::abi
