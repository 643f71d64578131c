// Where async_malloc gets its memory from.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/on_use.hpp>
#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/queue.hpp>
#include <sycl/usm.hpp>

namespace sheaf::sched {
class pool;
} // namespace sheaf::sched

namespace sycl {

namespace detail {
struct pool_options {
  std::size_t threshold = 0;
  std::size_t maximum = SIZE_MAX;
  bool zeroed = false;
};
} // namespace detail

namespace ext::oneapi::experimental {

// Bytes that the pool keeps although nothing uses them.
struct initial_threshold {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::initial_threshold;
  using key_t = initial_threshold;

  initial_threshold(std::size_t bytes) : value(bytes) {}
  friend bool operator==(initial_threshold left, initial_threshold right) {
    return left.value == right.value;
  }
  friend bool operator!=(initial_threshold left, initial_threshold right) {
    return left.value != right.value;
  }

  std::size_t value;
};

struct maximum_size {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::maximum_size;
  using key_t = maximum_size;

  maximum_size(std::size_t bytes) : value(bytes) {}
  friend bool operator==(maximum_size left, maximum_size right) { return left.value == right.value; }
  friend bool operator!=(maximum_size left, maximum_size right) { return left.value != right.value; }

  std::size_t value;
};

// Memory is zero when it enters the pool, though not when it is reused.
struct zero_init {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::zero_init;
  using key_t = zero_init;
};

using initial_threshold_key = initial_threshold;
using maximum_size_key = maximum_size;
using zero_init_key = zero_init;

class SHEAF_API memory_pool
    : public sycl::detail::reference_type<memory_pool, std::shared_ptr<sheaf::sched::pool>> {
public:
  template <typename... Values>
  memory_pool(const context& owner, const device& target, usm::alloc kind,
              const properties<Values...>& given = empty_properties_t{})
      : memory_pool(owner, target, kind, options_of(given)) {}
  template <typename... Values>
  memory_pool(const queue& like, usm::alloc kind, const properties<Values...>& given = empty_properties_t{})
      : memory_pool(like.get_context(), like.get_device(), kind, given) {}

  context get_context() const;
  device get_device() const;
  usm::alloc get_alloc_kind() const;
  std::size_t get_threshold() const;
  std::size_t get_reserved_size_current() const;
  std::size_t get_used_size_current() const;
  void increase_threshold_to(std::size_t bytes);

private:
  friend struct sycl::detail::impl_access;
  SHEAF_ON_USE memory_pool(std::shared_ptr<sheaf::sched::pool> impl, context owner) noexcept
      : reference_type(std::move(impl)), context_(std::move(owner)) {}
  memory_pool(const context& owner, const device& target, usm::alloc kind,
              const sycl::detail::pool_options& options);

  template <typename List> static sycl::detail::pool_options options_of([[maybe_unused]] const List& given) {
    sycl::detail::pool_options options;
    if constexpr (List::template has_property<initial_threshold>())
      options.threshold = given.template get_property<initial_threshold>().value;
    if constexpr (List::template has_property<maximum_size>())
      options.maximum = given.template get_property<maximum_size>().value;
    options.zeroed = List::template has_property<zero_init>();
    return options;
  }

  context context_; // the pool itself does not keep it alive, or a default pool would for ever
};

template <> struct is_property_key_of<initial_threshold, memory_pool> : std::true_type {};
template <> struct is_property_key_of<maximum_size, memory_pool> : std::true_type {};
template <> struct is_property_key_of<zero_init, memory_pool> : std::true_type {};

} // namespace ext::oneapi::experimental
} // namespace sycl

template <> struct std::hash<sycl::ext::oneapi::experimental::memory_pool> : sycl::detail::reference_hash {};

#include <sycl/detail/epilogue.hpp>
