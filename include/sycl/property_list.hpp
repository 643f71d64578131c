// Properties given to constructors at run time.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/export.hpp>

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <type_traits>

namespace sycl {
namespace detail {

// Compiled into users' programs: only ever append.
enum class property_id : unsigned {
  queue_in_order,
  queue_enable_profiling,
  queue_discard_events,
  queue_priority_low,
  queue_priority_normal,
  queue_priority_high,
  queue_immediate_command_list,
  queue_no_immediate_command_list,
  queue_compute_index,
  queue_use_default_stream,
  context_use_primary_context,
  buffer_use_host_ptr,
  buffer_use_mutex,
  buffer_context_bound,
  buffer_use_pinned_host_memory,
  image_use_host_ptr,
  image_use_mutex,
  image_context_bound,
  accessor_no_init,
  usm_device_read_only,
  reduction_initialize_to_identity,
  graph_no_cycle_check,
  graph_assume_buffer_outlives_graph,
  graph_enable_native_recording,
  graph_updatable,
  graph_enable_profiling,
  node_depends_on,
  node_depends_on_all_leaves,
  graph_enable_fusion,
  graph_require_fusion,
};

struct property_tag {};
template <typename Object> struct applies_to {};

// The base of a property of `Objects`. For a class template, specialise is_property_of instead.
template <property_id Id, typename... Objects> struct property_base : property_tag, applies_to<Objects>... {
  static constexpr property_id sheaf_id = Id;
};

[[noreturn]] SHEAF_API void throw_missing_property();

} // namespace detail

template <typename Property>
struct is_property : std::bool_constant<std::is_base_of_v<detail::property_tag, Property>> {};
template <typename Property> inline constexpr bool is_property_v = is_property<Property>::value;

template <typename Property, typename SyclObject>
struct is_property_of : std::bool_constant<std::is_base_of_v<detail::applies_to<SyclObject>, Property>> {};
template <typename Property, typename SyclObject>
inline constexpr bool is_property_of_v = is_property_of<Property, SyclObject>::value;

// Allocates only for properties that carry a value.
class property_list {
public:
  property_list() = default;
  template <typename... Properties, typename = std::enable_if_t<(is_property_v<Properties> && ...)>>
  property_list(Properties... properties) {
    (add(std::move(properties)), ...);
  }

  template <typename Property> bool has_property() const noexcept {
    if constexpr (is_property_v<Property>)
      return (present_ & bit(Property::sheaf_id)) != 0;
    else
      return false;
  }

  template <typename Property> Property get_property() const {
    if (!has_property<Property>()) detail::throw_missing_property();
    if constexpr (std::is_empty_v<Property>) {
      return Property{};
    } else {
      const entry* found = values_.get();
      while (found->id != Property::sheaf_id) found = found->next.get();
      return static_cast<const valued_entry<Property>*>(found)->value;
    }
  }

  // Not SYCL: lets a constructor refuse the properties of another class.
  bool sheaf_holds_only(std::initializer_list<detail::property_id> allowed) const noexcept {
    std::uint64_t others = present_;
    for (const detail::property_id id : allowed) others &= ~bit(id);
    return others == 0;
  }

private:
  struct entry {
    detail::property_id id;
    std::shared_ptr<const entry> next;
  };
  template <typename Property> struct valued_entry : entry {
    Property value;
  };

  static constexpr std::uint64_t bit(detail::property_id id) {
    return std::uint64_t{1} << static_cast<unsigned>(id);
  }

  template <typename Property> void add([[maybe_unused]] Property property) {
    present_ |= bit(Property::sheaf_id);
    if constexpr (!std::is_empty_v<Property>)
      values_ = std::make_shared<valued_entry<Property>>(
          valued_entry<Property>{{Property::sheaf_id, values_}, std::move(property)});
  }

  std::uint64_t present_ = 0;
  std::shared_ptr<const entry> values_;
};

namespace detail {

// Gives has_property and get_property to a class that befriends it and has a `properties()` member.
template <typename Derived> class property_interface {
public:
  template <typename Property> bool has_property() const noexcept {
    return static_cast<const Derived*>(this)->properties().template has_property<Property>();
  }
  template <typename Property> Property get_property() const {
    return static_cast<const Derived*>(this)->properties().template get_property<Property>();
  }
};

} // namespace detail
} // namespace sycl

#include <sycl/detail/epilogue.hpp>
