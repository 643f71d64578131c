// What lets a node change after it has been added. A change reaches an executable at its update().
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/experimental/graph/command_graph.hpp>
#include <sycl/ext/oneapi/experimental/raw_kernel_arg.hpp>
#include <sycl/ext/oneapi/experimental/work_group_memory.hpp>
#include <sycl/local_accessor.hpp>

#include <sheaf/closure.hpp>

namespace sheaf::api {
class graph_parameter;
} // namespace sheaf::api

namespace sheaf::graph {
struct alternatives;
} // namespace sheaf::graph

namespace sycl {
namespace detail {

using parameter_ref = std::shared_ptr<sheaf::api::graph_parameter>;

// Only a hint as to which capture a parameter stands for, so it need not know every kind.
template <typename Value>
inline constexpr sheaf::abi::member_kind member_kind_of =
    std::is_integral_v<Value> || std::is_enum_v<Value> ? sheaf::abi::member_kind::integer
    : std::is_floating_point_v<Value>                  ? sheaf::abi::member_kind::floating
    : std::is_pointer_v<Value>                         ? sheaf::abi::member_kind::pointer
                                                       : sheaf::abi::member_kind::opaque;

SHEAF_API parameter_ref make_parameter(const kernel_argument& value, sheaf::abi::member_kind kind);
SHEAF_API parameter_ref make_parameter(const kernel_argument& value); // for objects of release 0.1
SHEAF_API void update_parameter(sheaf::api::graph_parameter& parameter, const kernel_argument& value);
SHEAF_API parameter_ref make_local_parameter(const element_box& size, int dimensions, std::size_t alignment);
SHEAF_API void update_local_parameter(sheaf::api::graph_parameter& parameter, const element_box& size);

// Both throw errc::invalid unless the command group is being added to a graph explicitly.
// `object` is what a kernel captures of a local parameter.
SHEAF_API void set_parameter(handler& commands, int index, const parameter_ref& parameter,
                             const kernel_argument* object = nullptr);
SHEAF_API void require_parameter(handler& commands, sheaf::api::graph_parameter& parameter);

// Tells the command group that is being built where its kernel has captured a local parameter.
SHEAF_API void report_local_parameter(const void* accessor, const parameter_ref& parameter);

[[noreturn]] SHEAF_API void refuse_local_memory_on_host();

// Holds a parameter on the host. A kernel may copy it too, which must not touch the host's count.
union host_parameter_ref {
  explicit host_parameter_ref(parameter_ref made) noexcept : shared(std::move(made)) {}
  host_parameter_ref(const host_parameter_ref& other) noexcept {
    if (!__sheaf_is_device()) new (&shared) parameter_ref(other.shared);
  }
  host_parameter_ref& operator=(const host_parameter_ref& other) noexcept {
    if (!__sheaf_is_device() && this != &other) shared = other.shared;
    return *this;
  }
  ~host_parameter_ref() {
    if (!__sheaf_is_device()) shared.~parameter_ref();
  }
  bool operator==(const host_parameter_ref& other) const noexcept { return shared == other.shared; }

  parameter_ref shared;
};

template <typename Element, int Dimensions> struct captured_local_memory {
  local_accessor<Element, Dimensions> elements;
};

// A kernel captures the whole object, and the runtime edits the accessor at its start.
template <typename Derived, typename Element, int Dimensions>
class SHEAF_MEMBER_KIND("local_memory") dynamic_local_memory
    : captured_local_memory<Element, Dimensions>,
      public reference_type<Derived, host_parameter_ref>,
      public special_argument {
public:
  dynamic_local_memory(const dynamic_local_memory& other)
      : captured_local_memory<Element, Dimensions>(other),
        reference_type<Derived, host_parameter_ref>(other) {
    if (!__sheaf_is_device()) report_local_parameter(&this->elements, this->impl_.shared);
  }
  dynamic_local_memory& operator=(const dynamic_local_memory&) = default;

  void sheaf_set_arg(handler& commands, int index) const {
    const kernel_argument object{kernel_argument::category::local, this, sizeof(*this),
                                 alignof(dynamic_local_memory)};
    set_parameter(commands, index, this->impl_.shared, &object);
  }

protected:
  explicit dynamic_local_memory(const range<Dimensions>& size)
      : reference_type<Derived, host_parameter_ref>(
            host_parameter_ref(make_local_parameter(box_of(size), Dimensions, alignof(Element)))) {
    // Until a node gives it a place, using it faults and cannot overwrite other local memory.
    accessor_access::storage(this->elements).core.offset = std::uint32_t{1} << 31U;
  }

  void resize(const range<Dimensions>& size) { update_local_parameter(*this->impl_.shared, box_of(size)); }
  const local_accessor<Element, Dimensions>& on_device() const {
    if (!__sheaf_is_device()) refuse_local_memory_on_host();
    return this->elements;
  }

private:
  static element_box box_of(const range<Dimensions>& size) {
    return element_box::of(sizeof(Element), size, size, id<Dimensions>());
  }
};

} // namespace detail

namespace ext::oneapi::experimental {

template <typename Value>
class dynamic_parameter
    : public sycl::detail::reference_type<dynamic_parameter<Value>, sycl::detail::parameter_ref>,
      public sycl::detail::special_argument {
  static_assert(sycl::detail::argument_category<Value> != sycl::detail::kernel_argument::category::local,
                "use dynamic_local_accessor for local memory that changes");

public:
  explicit dynamic_parameter(const Value& value)
      : dynamic_parameter::reference_type(
            sycl::detail::make_parameter(describe(value), sycl::detail::member_kind_of<Value>)) {}
  dynamic_parameter(const command_graph<>& /*graph*/, const Value& value) : dynamic_parameter(value) {}

  void update(const Value& value) { sycl::detail::update_parameter(*this->impl_, describe(value)); }

  void sheaf_set_arg(handler& commands, int index) const {
    sycl::detail::set_parameter(commands, index, this->impl_);
  }
  void sheaf_require(handler& commands) const { sycl::detail::require_parameter(commands, *this->impl_); }

private:
  static sycl::detail::kernel_argument describe(const Value& value) {
    if constexpr (std::is_same_v<Value, raw_kernel_arg>)
      return value.sheaf_argument();
    else
      return sycl::detail::describe_argument(value);
  }
};

template <typename Element, int Dimensions = 1>
class dynamic_local_accessor
    : public sycl::detail::dynamic_local_memory<dynamic_local_accessor<Element, Dimensions>, Element,
                                                Dimensions> {
public:
  explicit dynamic_local_accessor(range<Dimensions> size, const property_list& /*properties*/ = {})
      : dynamic_local_accessor::dynamic_local_memory(size) {}
  dynamic_local_accessor(const command_graph<>& /*graph*/, range<Dimensions> size,
                         const property_list& properties = {})
      : dynamic_local_accessor(size, properties) {}

  void update(range<Dimensions> size) { this->resize(size); }
  local_accessor<Element, Dimensions> get() const { return this->on_device(); }
};

template <typename Array, typename Properties = empty_properties_t>
class dynamic_work_group_memory
    : public sycl::detail::dynamic_local_memory<dynamic_work_group_memory<Array, Properties>,
                                                std::remove_extent_t<Array>, 1> {
  static_assert(std::is_array_v<Array> && std::extent_v<Array> == 0,
                "the type must be an array without a bound");

public:
  explicit dynamic_work_group_memory(std::size_t count)
      : dynamic_work_group_memory::dynamic_local_memory(range<1>(count)) {}
  dynamic_work_group_memory(const command_graph<>& /*graph*/, std::size_t count)
      : dynamic_work_group_memory(count) {}

  void update(std::size_t count) { this->resize(range<1>(count)); }
  work_group_memory<Array, Properties> get() const {
    return sycl::detail::from_impl<work_group_memory<Array, Properties>>(this->on_device());
  }
};

class SHEAF_API dynamic_command_group
    : public sycl::detail::reference_type<dynamic_command_group,
                                          std::shared_ptr<sheaf::graph::alternatives>> {
public:
  SHEAF_TAKES_VECTOR dynamic_command_group(const command_graph<>& graph,
                                           const std::vector<std::function<void(handler&)>>& functions);

  std::size_t get_active_index() const;
  void set_active_index(std::size_t index);
};

} // namespace ext::oneapi::experimental
} // namespace sycl

template <> struct std::hash<sycl::detail::host_parameter_ref> {
  std::size_t operator()(const sycl::detail::host_parameter_ref& held) const noexcept {
    return std::hash<const void*>()(held.shared.get());
  }
};
template <typename Value>
struct std::hash<sycl::ext::oneapi::experimental::dynamic_parameter<Value>> : sycl::detail::reference_hash {};
template <typename Element, int Dimensions>
struct std::hash<sycl::ext::oneapi::experimental::dynamic_local_accessor<Element, Dimensions>>
    : sycl::detail::reference_hash {};
template <typename Array, typename Properties>
struct std::hash<sycl::ext::oneapi::experimental::dynamic_work_group_memory<Array, Properties>>
    : sycl::detail::reference_hash {};
template <>
struct std::hash<sycl::ext::oneapi::experimental::dynamic_command_group> : sycl::detail::reference_hash {};

#include <sycl/detail/epilogue.hpp>
