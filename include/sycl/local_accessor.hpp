// Memory that the items of one work-group share.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/accessor_base.hpp>

namespace sycl {
namespace detail {

// 32 bits are enough, and what a GPU addresses local memory with.
template <int Dimensions> struct local_storage {
  static constexpr bool is_whole_array = true;

  void* first() const noexcept {
    return static_cast<char*>(__sheaf_local_memory()) + (core.offset & ~(local_accessor_core::alignment - 1));
  }
  range<Dimensions> extent() const noexcept {
    return from_axes<range<Dimensions>>([this](unsigned axis) { return sizes[axis]; });
  }
  range<Dimensions> array() const noexcept { return extent(); }

  local_accessor_core core;
  std::uint32_t sizes[Dimensions] = {};
};

template <class Derived, class DataT, int Dimensions, access_mode Mode>
class SHEAF_MEMBER_KIND("local_accessor") local_accessor_base
    : public accessor_base<Derived, element_traits<DataT, Mode, access::address_space::local_space>,
                           Dimensions, local_storage<stored_dimensions(Dimensions)>> {
  static constexpr int rank = stored_dimensions(Dimensions);
  using base = typename local_accessor_base::accessor_base;

public:
  using typename base::value_type;
  template <access::decorated IsDecorated>
  using accessor_ptr = multi_ptr<value_type, access::address_space::local_space, IsDecorated>;

  local_accessor_base() = default;
  template <int D = Dimensions, class = std::enable_if_t<D == 0>>
  local_accessor_base(handler& commands, const property_list& properties = {}) {
    reserve(range<1>(1), commands, properties);
  }
  template <int D = Dimensions, class = std::enable_if_t<(D > 0)>>
  local_accessor_base(range<rank> size, handler& commands, const property_list& properties = {}) {
    reserve(size, commands, properties);
  }
  using base::operator=;

  local_ptr<value_type> get_pointer() const noexcept { return local_ptr<value_type>(this->first()); }
  template <access::decorated IsDecorated> accessor_ptr<IsDecorated> get_multi_ptr() const noexcept {
    return accessor_ptr<IsDecorated>(this->first());
  }

protected:
  local_accessor_base(std::in_place_t tag, const local_storage<rank>& storage) : base(tag, storage) {}

private:
  void reserve(const range<rank>& size, handler& commands, const property_list& properties) {
    const element_box box = element_box::of(sizeof(DataT), size, size, id<rank>());
    this->storage_.core.reserve_in(commands, box, alignof(DataT));
    this->storage_.core.no_init = properties.has_property<property::no_init>();
    for (int axis = 0; axis < rank; ++axis)
      this->storage_.sizes[axis] = static_cast<std::uint32_t>(box.extent[axis]);
  }
};

} // namespace detail

template <class DataT, int Dimensions>
class local_accessor : public detail::local_accessor_base<local_accessor<DataT, Dimensions>, DataT,
                                                          Dimensions, access_mode::read_write> {
  using base = typename local_accessor::local_accessor_base;

public:
  using base::base;
  using base::operator=;

  local_accessor() = default;
  template <class Other, class = std::enable_if_t<std::is_same_v<const Other, DataT>>>
  local_accessor(const local_accessor<Other, Dimensions>& writable)
      : base(std::in_place, detail::accessor_access::storage(writable)) {}
};

// SYCL 1.2.1's spelling.
template <class DataT, int Dimensions, access_mode Mode, access::placeholder IsPlaceholder>
class accessor<DataT, Dimensions, Mode, target::local, IsPlaceholder>
    : public detail::local_accessor_base<accessor<DataT, Dimensions, Mode, target::local, IsPlaceholder>,
                                         DataT, Dimensions, Mode> {
  using base = typename accessor::local_accessor_base;

public:
  using base::base;
  using base::operator=;

  bool is_placeholder() const noexcept { return false; }
};

} // namespace sycl

template <class DataT, int Dimensions>
struct std::hash<sycl::local_accessor<DataT, Dimensions>> : sycl::detail::accessor_hash {};

#include <sycl/detail/epilogue.hpp>
