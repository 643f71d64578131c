// Device selectors: callables that score a device. The highest score wins; a negative one never does.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/aspect.hpp>
#include <sycl/detail/export.hpp>
#include <sycl/detail/on_use.hpp>

#include <type_traits>
#include <utility>
#include <vector>

namespace sycl {

class device;

SHEAF_API int default_selector_v(const device& candidate);
SHEAF_API int cpu_selector_v(const device& candidate);
SHEAF_API int gpu_selector_v(const device& candidate);
SHEAF_API int accelerator_selector_v(const device& candidate);

// The base of SYCL 1.2.1's selector classes.
class SHEAF_API device_selector {
public:
  virtual ~device_selector();
  virtual device select_device() const;
  virtual int operator()(const device& candidate) const = 0;
};

namespace detail {

// As std::is_invocable_r, which is slow to compile, and would be asked about each argument of a queue.
void takes_score(int score);
template <typename Selector>
using if_device_selector =
    decltype(detail::takes_score(std::declval<const Selector&>()(std::declval<const device&>())));

// Borrows any selector for the length of a call.
class selector_view {
public:
  selector_view(int (*function)(const device&)) : function_(function) {}
  template <typename Selector, typename = std::enable_if_t<std::is_class_v<Selector>>>
  selector_view(const Selector& selector)
      : object_(&selector), call_([](const void* object, const device& candidate) -> int {
          return (*static_cast<const Selector*>(object))(candidate);
        }) {}
  template <typename Score, typename Device>
  selector_view(Score (*function)(Device))
      : object_(reinterpret_cast<const void*>(function)),
        call_([](const void* object, const device& candidate) -> int {
          return reinterpret_cast<Score (*)(Device)>(const_cast<void*>(object))(candidate);
        }) {}

  int operator()(const device& candidate) const {
    return function_ != nullptr ? function_(candidate) : call_(object_, candidate);
  }
  bool is(int (*function)(const device&)) const { return function_ == function; }

private:
  int (*function_)(const device&) = nullptr;
  const void* object_ = nullptr;
  int (*call_)(const void*, const device&) = nullptr;
};

// Both throw errc::runtime if the selector refuses every device.
SHEAF_API device select_device(selector_view selector);
SHEAF_TAKES_VECTOR SHEAF_API device select_device(selector_view selector,
                                                  const std::vector<device>& candidates);

template <int (*Score)(const device&)> class selector_class : public device_selector {
public:
  int operator()(const device& candidate) const override { return Score(candidate); }
};

struct aspect_filter {
  SHEAF_API SHEAF_KNOWS_IMAGES int operator()(const device& candidate) const;

  plain_vector<aspect> required;
  plain_vector<aspect> denied;
};

} // namespace detail

class default_selector : public detail::selector_class<default_selector_v> {};
class cpu_selector : public detail::selector_class<cpu_selector_v> {};
class gpu_selector : public detail::selector_class<gpu_selector_v> {};
class accelerator_selector : public detail::selector_class<accelerator_selector_v> {};

SHEAF_ON_USE detail::aspect_filter aspect_selector(const std::vector<aspect>& required,
                                                   const std::vector<aspect>& denied = {}) {
  return {required, denied};
}

// `First` is deduced, or aspect_selector({}) would come here and mean aspect::cpu.
template <typename First, typename... Others, typename = std::enable_if_t<std::is_same_v<First, aspect>>>
detail::aspect_filter aspect_selector(First first, Others... others) {
  return {{first, others...}, {}};
}

template <aspect... Aspects> detail::aspect_filter aspect_selector() { return {{Aspects...}, {}}; }

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
