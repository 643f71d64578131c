// Local memory that a kernel uses as a plain variable or array.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/handler.hpp>
#include <sycl/local_accessor.hpp>

namespace sycl::ext::oneapi::experimental {

struct indeterminate_t {};
inline constexpr indeterminate_t indeterminate;

template <typename Data, typename Properties = empty_properties_t>
class SHEAF_MEMBER_KIND("local_memory") work_group_memory : public sycl::detail::special_argument {
  static constexpr bool is_unbounded = std::is_array_v<Data> && std::extent_v<Data> == 0;
  using element = std::remove_extent_t<Data>;

public:
  using value_type = std::remove_all_extents_t<Data>;

  work_group_memory(indeterminate_t /*tag*/) {}
  template <bool Bounded = !is_unbounded, typename = std::enable_if_t<Bounded>>
  work_group_memory(handler& commands, const Properties& /*properties*/ = {})
      : elements_(std::is_array_v<Data> ? std::extent_v<Data> : 1, commands) {}
  template <bool Unbounded = is_unbounded, typename = std::enable_if_t<Unbounded>>
  work_group_memory(std::size_t count, handler& commands, const Properties& /*properties*/ = {})
      : elements_(count, commands) {}

  Data* operator&() const {
    return static_cast<Data*>(sycl::detail::accessor_access::storage(elements_).first());
  }
  operator Data&() const { return *operator&(); }
  template <typename Scalar = Data, typename = std::enable_if_t<!std::is_array_v<Scalar>>>
  const work_group_memory& operator=(const Data& value) const {
    *operator&() = value;
    return *this;
  }
  template <access::decorated IsDecorated = access::decorated::no>
  multi_ptr<value_type, access::address_space::local_space, IsDecorated> get_multi_ptr() const {
    return address_space_cast<access::address_space::local_space, IsDecorated>(
        reinterpret_cast<value_type*>(operator&()));
  }

  void sheaf_set_arg(handler& commands, int index) const { commands.set_arg(index, elements_); }

private:
  friend struct sycl::detail::impl_access;
  explicit work_group_memory(const local_accessor<element>& elements) : elements_(elements) {}

  local_accessor<element> elements_;
};

} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
