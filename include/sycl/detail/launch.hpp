// The shape of a launch, and the bodies that adapt a user's function object to a kernel's entry.
#pragma once

#include <sycl/detail/kernel_properties.hpp>
#include <sycl/item.hpp>
#include <sycl/nd_item.hpp>
#include <sycl/nd_range.hpp>
#include <sycl/specialization_constant.hpp>

namespace sycl::detail {

// In work-items, by axis: axis 0 is the last dimension.
struct launch_shape {
  launch_shape() = default;
  template <int Dimensions> launch_shape(const range<Dimensions>& items) : dimensions(Dimensions) {
    for (int d = 0; d < Dimensions; ++d) global[Dimensions - 1 - d] = items[d];
  }
  template <int Dimensions>
  launch_shape(const nd_range<Dimensions>& items) : launch_shape(items.get_global_range()) {
    for (int d = 0; d < Dimensions; ++d) local[Dimensions - 1 - d] = items.get_local_range()[d];
    has_groups = true;
  }

  std::size_t global[sheaf::abi::axes] = {1, 1, 1};
  std::size_t local[sheaf::abi::axes] = {1, 1, 1};
  int dimensions = 1;
  bool has_groups = false;
};

class unnamed_kernel;
template <class Name, class Functor>
using kernel_name_t = std::conditional_t<std::is_same_v<Name, unnamed_kernel>, Functor, Name>;

// Traits of their own, so that a disjunction tries no more forms of a call than it must.
template <class Functor, class... Arguments>
struct takes_as_given : std::disjunction<std::is_invocable<const Functor&, Arguments...>,
                                         std::is_invocable<const Functor&, Arguments..., kernel_handler>> {};
template <class Functor, class... Arguments>
struct takes_as_variables
    : std::disjunction<std::is_invocable<const Functor&, Arguments&...>,
                       std::is_invocable<const Functor&, Arguments&..., kernel_handler&>> {};

template <class Functor, class... Arguments>
inline constexpr bool kernel_accepts =
    std::disjunction_v<takes_as_given<Functor, Arguments...>, takes_as_variables<Functor, Arguments...>>;

// Adds a kernel_handler if the function object takes one, and lets it take temporaries as `auto&`.
template <class Functor, class... Arguments>
void call_kernel(const Functor& functor, Arguments&&... arguments) {
  if constexpr (embeds_properties<Functor>)
    detail::tell_compiler(static_cast<embedded_properties_t<Functor>*>(nullptr));
  // A call that fits no form is made in the first, for the plainest error.
  if constexpr (std::is_invocable_v<const Functor&, Arguments...> || !kernel_accepts<Functor, Arguments...>) {
    functor(static_cast<Arguments&&>(arguments)...);
  } else if constexpr (takes_as_given<Functor, Arguments...>::value) {
    functor(static_cast<Arguments&&>(arguments)..., kernel_handler{});
  } else if constexpr (std::is_invocable_v<const Functor&, Arguments&...>) {
    functor(arguments...);
  } else {
    kernel_handler constants{};
    functor(arguments..., constants);
  }
}

template <class Functor> struct single_task_body {
  void operator()() const { detail::call_kernel(functor); }

  Functor functor;
};

template <class Functor, int Dimensions> struct range_body {
  void operator()(const range_point& point) const {
    detail::call_kernel(functor, make_item<Dimensions, kernel_accepts<Functor, item<Dimensions>>>(point));
  }

  Functor functor;
};

template <class Functor, int Dimensions> struct offset_range_body {
  void operator()(const range_point& point) const { detail::call_kernel(functor, make_item(point, offset)); }

  Functor functor;
  id<Dimensions> offset;
};

template <class Functor, int Dimensions> struct nd_range_body {
  void operator()() const { detail::call_kernel(functor, make_nd_item(offset)); }

  Functor functor;
  id<Dimensions> offset;
};

} // namespace sycl::detail
