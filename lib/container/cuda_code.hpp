// Readers for the two forms of CUDA code. Each gives a part with one image.
#pragma once

#include "container/result.hpp"
#include "container/unit.hpp"

#include <set>
#include <string_view>

namespace sheaf::container {

// The most that CUDA passes to a kernel.
inline constexpr std::uint32_t max_foreign_argument_size = 32764;

result<part> read_cubin(std::string_view bytes);
result<part> read_ptx(std::string_view text);

// The kernels and functions whose need of stack has no bound that the text shows: those that reach a cycle
// of calls, a call through a pointer, or `alloca`. The names point into `ptx`.
std::set<std::string_view> recursive_functions(std::string_view ptx);

// The parameters are in order. Refuses those that overlap or pass the limit above.
result<kernel> foreign_kernel(std::string_view symbol, std::vector<parameter> parameters);

} // namespace sheaf::container
