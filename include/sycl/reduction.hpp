// sycl::reduction, and the launch of kernels that use it.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/accessor.hpp>
#include <sycl/buffer.hpp>
#include <sycl/detail/reduction_kernel.hpp>
#include <sycl/handler.hpp>
#include <sycl/property_list.hpp>
#include <sycl/span.hpp>

namespace sycl {

namespace property::reduction {
struct initialize_to_identity : detail::property_base<detail::property_id::reduction_initialize_to_identity> {
};
} // namespace property::reduction

namespace detail {

// Whether the list asks for initialize_to_identity. Throws if that cannot be done.
SHEAF_API bool starts_from_identity(const property_list& properties, bool has_identity);
SHEAF_API void check_reduction_buffer(std::size_t elements);

struct reduction_plan {
  launch_shape shape;
  std::size_t groups;
};

// The groups that run a range, or an nd_range that may be empty. `result_size` is the bytes of one
// group's partial results.
SHEAF_API reduction_plan plan_reduction(handler& commands, sheaf::abi::kernel_slot* slot,
                                        const launch_shape& items, std::size_t result_size);

// The identity is the one given, if any, or else the known one, if any.
template <class T, int Dimensions, std::size_t Extent, class Output, class Op, class... Identity>
auto make_reduction(const Output& output, const Op& op, const property_list& properties,
                    const Identity&... identity) {
  static_assert(Extent != dynamic_extent, "a reduction needs a span whose size is known at compile time");
  constexpr bool has_identity = sizeof...(Identity) == 1 || has_known_identity_v<Op, T>;
  if constexpr (has_identity && sizeof...(Identity) == 0)
    return make_reduction<T, Dimensions, Extent>(output, op, properties, T(known_identity<Op, T>::value));
  else
    return reduction_variable<T, Op, has_identity, Dimensions, Extent, Output>{
        {op, identity...}, output, starts_from_identity(properties, has_identity)};
}

template <class T, int Dimensions, class Allocator>
accessor<T, Dimensions> reduction_output(buffer<T, Dimensions, Allocator>& variable, handler& commands) {
  check_reduction_buffer(variable.size());
  return accessor<T, Dimensions>(variable, commands);
}

// An operator is no property, which keeps the overloads with an identity apart from the others.
template <class Op>
using if_combiner = std::enable_if_t<(std::is_class_v<Op> || std::is_function_v<std::remove_pointer_t<Op>>) &&
                                         !std::is_convertible_v<Op, property_list>,
                                     int>;

template <class Name, class Range, class Kernel, class... Variables>
void launch_reducing(handler& commands, const Range& items, const Kernel& kernel,
                     const Variables&... variables) {
  constexpr int dimensions = Range::dimensions;
  constexpr bool has_groups = std::is_same_v<Range, nd_range<dimensions>>;
  using body = std::conditional_t<has_groups, nd_range_reduction<dimensions, Kernel, Variables...>,
                                  range_reduction<dimensions, Kernel, Variables...>>;
  sheaf::abi::kernel_slot* const slot = slot_of_entry<kernel_name_t<Name, Kernel>, Kernel, body,
                                                      sheaf::abi::kernel_kind::nd_range, dimensions>();
  const reduction_plan plan = plan_reduction(commands, slot, items, (Variables::result_size + ...));
  handler_access::launch<body>(commands, slot, plan.shape, kernel, nullptr, std::tie(variables...), items);
  // Every body starts with the user's function object; these continue with the address of the partials.
  constexpr std::size_t partials_offset = round_up(sizeof(Kernel), alignof(char*));
  handler_access::bind_scratch(commands, partials_offset,
                               partials_alignment + (partials_size<Variables>(plan.groups) + ...));
}

template <class Name, class Range, class Arguments, std::size_t... I>
void launch_reducing(std::index_sequence<I...>, handler& commands, const Range& items,
                     const Arguments& arguments) {
  launch_reducing<Name>(commands, items, std::get<sizeof...(I)>(arguments), std::get<I>(arguments)...);
}

// The kernel comes last, behind the variables.
template <class Name, class Range, class... Rest>
void launch_reduction(handler& commands, Range items, Rest&&... rest) {
  launch_reducing<Name>(std::make_index_sequence<sizeof...(Rest) - 1>(), commands, items, std::tie(rest...));
}

} // namespace detail

template <class T, class Op, detail::if_combiner<Op> = 0>
auto reduction(T* variable, Op combiner, const property_list& properties = {}) {
  return detail::make_reduction<T, 0, 1>(variable, combiner, properties);
}
template <class T, class Op, detail::if_combiner<Op> = 0>
auto reduction(T* variable, const std::remove_cv_t<T>& identity, Op combiner,
               const property_list& properties = {}) {
  return detail::make_reduction<T, 0, 1>(variable, combiner, properties, identity);
}

template <class T, std::size_t Extent, class Op, detail::if_combiner<Op> = 0>
auto reduction(span<T, Extent> variables, Op combiner, const property_list& properties = {}) {
  return detail::make_reduction<T, 1, Extent>(variables.data(), combiner, properties);
}
template <class T, std::size_t Extent, class Op, detail::if_combiner<Op> = 0>
auto reduction(span<T, Extent> variables, const std::remove_cv_t<T>& identity, Op combiner,
               const property_list& properties = {}) {
  return detail::make_reduction<T, 1, Extent>(variables.data(), combiner, properties, identity);
}

template <class T, int Dimensions, class Allocator, class Op, detail::if_combiner<Op> = 0>
auto reduction(buffer<T, Dimensions, Allocator> variable, handler& commands, Op combiner,
               const property_list& properties = {}) {
  return detail::make_reduction<T, 0, 1>(detail::reduction_output(variable, commands), combiner, properties);
}
template <class T, int Dimensions, class Allocator, class Op, detail::if_combiner<Op> = 0>
auto reduction(buffer<T, Dimensions, Allocator> variable, handler& commands,
               const std::remove_cv_t<T>& identity, Op combiner, const property_list& properties = {}) {
  return detail::make_reduction<T, 0, 1>(detail::reduction_output(variable, commands), combiner, properties,
                                         identity);
}

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
