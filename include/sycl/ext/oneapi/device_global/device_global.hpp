// Variables that exist once on each device. Handlers and queues copy to and from them.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/multi_ptr.hpp>

#include <cstddef>

namespace sycl::ext::oneapi::experimental {

// These properties allow an implementation to do less. Sheaf treats every device global alike.
struct device_image_scope_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::device_image_scope;
  using value_t = property_value<device_image_scope_key>;
};

struct device_constant_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::device_constant;
  using value_t = property_value<device_constant_key>;
};

enum class host_access_enum { read, write, read_write, none };

struct host_access_key {
  static constexpr auto sheaf_rank = sycl::detail::property_rank::host_access;
  template <host_access_enum Access>
  using value_t = property_value<host_access_key, std::integral_constant<host_access_enum, Access>>;
};

inline constexpr device_image_scope_key::value_t device_image_scope;
inline constexpr device_constant_key::value_t device_constant;
template <host_access_enum Access> inline constexpr host_access_key::value_t<Access> host_access;
inline constexpr host_access_key::value_t<host_access_enum::read> host_access_read;
inline constexpr host_access_key::value_t<host_access_enum::write> host_access_write;
inline constexpr host_access_key::value_t<host_access_enum::read_write> host_access_read_write;
inline constexpr host_access_key::value_t<host_access_enum::none> host_access_none;

// The compiler knows this class by its name. The object on the host only holds the initial value.
template <class T, class Properties = empty_properties_t> class device_global {
  static_assert(std::is_trivially_destructible_v<T>, "a device_global's type must be trivially destructible");

public:
  using element_type = std::remove_extent_t<T>;

  template <class... Args>
  constexpr explicit device_global(Args&&... args) : value_{static_cast<Args&&>(args)...} {}

  device_global(const device_global&) = delete;
  device_global(device_global&&) = delete;
  device_global& operator=(const device_global&) = delete;
  device_global& operator=(device_global&&) = delete;

  template <access::decorated Decorated> auto get_multi_ptr() noexcept {
    return multi_ptr<T, access::address_space::global_space, Decorated>(&value_);
  }
  template <access::decorated Decorated> auto get_multi_ptr() const noexcept {
    return multi_ptr<const T, access::address_space::global_space, Decorated>(&value_);
  }

  constexpr T& get() noexcept { return value_; }
  constexpr const T& get() const noexcept { return value_; }
  constexpr operator T&() noexcept { return value_; }
  constexpr operator const T&() const noexcept { return value_; }

  device_global& operator=(const T& value) noexcept {
    value_ = value;
    return *this;
  }

  template <class Index, class Held = T>
  constexpr auto operator[](Index index) noexcept -> decltype(std::declval<Held&>()[index]) {
    return value_[index];
  }
  template <class Index, class Held = T>
  constexpr auto operator[](Index index) const noexcept -> decltype(std::declval<const Held&>()[index]) {
    return value_[index];
  }

  T& operator->() noexcept { return value_; }
  const T& operator->() const noexcept { return value_; }

  template <class Key> static constexpr bool has_property() {
    return Properties::template has_property<Key>();
  }
  template <class Key> static constexpr auto get_property() {
    return Properties::template get_property<Key>();
  }

private:
  T value_;
};

template <class T, class Properties>
struct is_property_key_of<device_image_scope_key, device_global<T, Properties>> : std::true_type {};
template <class T, class Properties>
struct is_property_key_of<device_constant_key, device_global<T, Properties>> : std::true_type {};
template <class T, class Properties>
struct is_property_key_of<host_access_key, device_global<T, Properties>> : std::true_type {};

} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

// For the copies of handlers and queues.
template <class T, class Properties> using global = ext::oneapi::experimental::device_global<T, Properties>;
template <class T> using global_element = std::remove_const_t<std::remove_all_extents_t<T>>;
template <class T> inline constexpr std::size_t global_elements = sizeof(T) / sizeof(global_element<T>);

struct global_object {
  const void* on_host;
  std::size_t size, alignment;
};

} // namespace sycl::detail

#include <sycl/detail/epilogue.hpp>
