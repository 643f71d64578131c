// Access to a buffer, from a command or from the host.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/reference_type.hpp>
#include <sycl/local_accessor.hpp>

namespace sycl {

template <class T, int Dimensions, class AllocatorT> class buffer;

namespace detail {

template <int Dimensions> struct buffer_storage {
  static constexpr bool is_whole_array = false;

  void* first() const noexcept { return core.data; }
  range<Dimensions> extent() const noexcept { return accessed; }
  range<Dimensions> array() const noexcept { return whole; }
  element_box box(std::size_t element_size) const {
    return element_box::of(element_size, whole, accessed, offset);
  }

  accessor_core core;
  range<Dimensions> whole, accessed;
  id<Dimensions> offset;
};

template <int Dimensions> struct held_buffer_storage : buffer_storage<Dimensions> {
  std::shared_ptr<void> hold;
};

// A constructor's parameter that takes the tags which agree with the accessor's type.
template <access_mode Mode, target Target> struct matching_tag {
  matching_tag(mode_tag_t<Mode>) noexcept {}
  matching_tag(mode_target_tag_t<Mode, Target>) noexcept {}
};

template <class Derived, class DataT, int Dimensions, access_mode Mode, target Target>
class buffer_accessor
    : public accessor_base<Derived, element_traits<DataT, Mode, access::address_space::global_space>,
                           Dimensions,
                           std::conditional_t<Target == target::host_buffer,
                                              held_buffer_storage<stored_dimensions(Dimensions)>,
                                              buffer_storage<stored_dimensions(Dimensions)>>> {
  static_assert(!std::is_const_v<DataT> || Mode == access_mode::read,
                "an accessor to const elements must have access_mode::read");
  static_assert(Target != target::constant_buffer || Mode == access_mode::read,
                "an accessor with target::constant_buffer must have access_mode::read");

  static constexpr int rank = stored_dimensions(Dimensions);
  using base = typename buffer_accessor::accessor_base;
  using tag = matching_tag<Mode, Target>;

  template <class T>
  static constexpr bool fits =
      std::is_same_v<const T, const DataT> && (!std::is_const_v<T> || Mode == access_mode::read);
  template <class T> using if_whole = std::enable_if_t<fits<T>>;
  template <class T> using if_ranged = std::enable_if_t<fits<T> && Dimensions != 0>;
  template <class T> using if_whole_command = std::enable_if_t<fits<T> && Target != target::host_buffer>;
  template <class T>
  using if_ranged_command = std::enable_if_t<fits<T> && Dimensions != 0 && Target != target::host_buffer>;

public:
  using typename base::value_type;

  buffer_accessor() = default;

  template <class T, class A, class = if_whole<T>>
  buffer_accessor(buffer<T, rank, A>& source, const property_list& properties = {}) {
    attach(source, nullptr, extent_of(source), {}, properties);
  }
  template <class T, class A, class = if_whole<T>>
  buffer_accessor(buffer<T, rank, A>& source, tag, const property_list& properties = {})
      : buffer_accessor(source, properties) {}
  template <class T, class A, class = if_ranged<T>>
  buffer_accessor(buffer<T, rank, A>& source, range<rank> extent, const property_list& properties = {})
      : buffer_accessor(source, extent, id<rank>(), properties) {}
  template <class T, class A, class = if_ranged<T>>
  buffer_accessor(buffer<T, rank, A>& source, range<rank> extent, tag, const property_list& properties = {})
      : buffer_accessor(source, extent, id<rank>(), properties) {}
  template <class T, class A, class = if_ranged<T>>
  buffer_accessor(buffer<T, rank, A>& source, range<rank> extent, id<rank> offset,
                  const property_list& properties = {}) {
    attach(source, nullptr, extent, offset, properties);
  }
  template <class T, class A, class = if_ranged<T>>
  buffer_accessor(buffer<T, rank, A>& source, range<rank> extent, id<rank> offset, tag,
                  const property_list& properties = {})
      : buffer_accessor(source, extent, offset, properties) {}

  template <class T, class A, class = if_whole_command<T>>
  buffer_accessor(buffer<T, rank, A>& source, handler& commands, const property_list& properties = {}) {
    attach(source, &commands, extent_of(source), {}, properties);
  }
  template <class T, class A, class = if_whole_command<T>>
  buffer_accessor(buffer<T, rank, A>& source, handler& commands, tag, const property_list& properties = {})
      : buffer_accessor(source, commands, properties) {}
  template <class T, class A, class = if_ranged_command<T>>
  buffer_accessor(buffer<T, rank, A>& source, handler& commands, range<rank> extent,
                  const property_list& properties = {})
      : buffer_accessor(source, commands, extent, id<rank>(), properties) {}
  template <class T, class A, class = if_ranged_command<T>>
  buffer_accessor(buffer<T, rank, A>& source, handler& commands, range<rank> extent, tag,
                  const property_list& properties = {})
      : buffer_accessor(source, commands, extent, id<rank>(), properties) {}
  template <class T, class A, class = if_ranged_command<T>>
  buffer_accessor(buffer<T, rank, A>& source, handler& commands, range<rank> extent, id<rank> offset,
                  const property_list& properties = {}) {
    attach(source, &commands, extent, offset, properties);
  }
  template <class T, class A, class = if_ranged_command<T>>
  buffer_accessor(buffer<T, rank, A>& source, handler& commands, range<rank> extent, id<rank> offset, tag,
                  const property_list& properties = {})
      : buffer_accessor(source, commands, extent, offset, properties) {}

  using base::operator=;

  id<rank> get_offset() const noexcept { return this->storage_.offset; }

protected:
  // An accessor that reads becomes one that only reads.
  template <class T, access_mode From>
  static constexpr bool converts_from = Mode == access_mode::read && std::is_same_v<const T, const DataT> &&
                                        (From == access_mode::read || From == access_mode::read_write);

  template <class Storage>
  buffer_accessor(std::in_place_t copy, const Storage& storage) : base(copy, storage) {}

  // The buffer's first element, whatever the accessor's offset.
  value_type* origin() const noexcept {
    return this->first() - linear_index(this->storage_.offset, this->storage_.whole);
  }

private:
  template <class Buffer> static range<rank> extent_of(const Buffer& source) {
    if constexpr (Dimensions == 0)
      return range<1>(source.size() == 0 ? 0 : 1);
    else
      return source.get_range();
  }

  template <class Buffer>
  void attach(Buffer& source, handler* commands, const range<rank>& extent, const id<rank>& offset,
              const property_list& properties) {
    auto& storage = this->storage_;
    storage.whole = source.get_range();
    storage.accessed = extent;
    storage.offset = offset;
    accessor_core& core = storage.core;
    core.writes = Mode != access_mode::read;
    core.on_host = Target == target::host_task || Target == target::host_buffer;
    core.is_placeholder = commands == nullptr && Target != target::host_buffer;
    core.no_init = properties.has_property<property::no_init>();
    core.discards =
        core.no_init || Mode == access_mode::discard_write || Mode == access_mode::discard_read_write;
    core.attach(*impl_of(source), storage.box(sizeof(DataT)));
    if constexpr (Target == target::host_buffer)
      storage.hold = core.hold_on_host(impl_of(source));
    else if (commands != nullptr)
      core.require_in(*commands);
  }
};

// The mode and target that a constructor's arguments name.
template <class T, class... Arguments> struct tagged {
  static constexpr access_mode mode = std::is_const_v<T> ? access_mode::read : access_mode::read_write;
  static constexpr target place = target::device;
};
template <class T, class First, class... Rest> struct tagged<T, First, Rest...> : tagged<T, Rest...> {};
template <class T, access_mode Mode, class... Rest> struct tagged<T, mode_tag_t<Mode>, Rest...> : tagged<T> {
  static constexpr access_mode mode = Mode;
};
template <class T, access_mode Mode, target Target, class... Rest>
struct tagged<T, mode_target_tag_t<Mode, Target>, Rest...> {
  static constexpr access_mode mode = Mode;
  static constexpr target place = Target;
};
template <class T, class... Arguments>
inline constexpr access_mode tagged_mode = tagged<T, std::decay_t<Arguments>...>::mode;
template <class T, class... Arguments>
inline constexpr target tagged_target = tagged<T, std::decay_t<Arguments>...>::place;

using braced_no_init = std::initializer_list<property::no_init>;

} // namespace detail

template <class DataT, int Dimensions, access_mode Mode> class host_accessor;

template <class DataT, int Dimensions, access_mode Mode, target Target, access::placeholder IsPlaceholder>
class SHEAF_MEMBER_KIND("accessor") accessor
    : public detail::buffer_accessor<accessor<DataT, Dimensions, Mode, Target, IsPlaceholder>, DataT,
                                     Dimensions, Mode, Target> {
  using base = typename accessor::buffer_accessor;
  static constexpr access::address_space space = Target == target::constant_buffer
                                                     ? access::address_space::constant_space
                                                     : access::address_space::global_space;

public:
  using typename base::value_type;
  template <access::decorated IsDecorated> using accessor_ptr = multi_ptr<value_type, space, IsDecorated>;

  using base::base;
  using base::operator=;

  accessor() = default;
  template <class T, access_mode From, access::placeholder Placeholder,
            class = std::enable_if_t<base::template converts_from<T, From> ||
                                     (std::is_same_v<T, DataT> && From == Mode)>>
  accessor(const accessor<T, Dimensions, From, Target, Placeholder>& other)
      : base(std::in_place, detail::accessor_access::storage(other)) {}
  // As in DPC++, whose host_accessor is one of these.
  template <target Own = Target, class = std::enable_if_t<Own == target::host_buffer>>
  accessor(const host_accessor<DataT, Dimensions, Mode>& other)
      : base(std::in_place, detail::accessor_access::storage(other)) {}

  bool is_placeholder() const noexcept { return this->storage_.core.is_placeholder; }

  auto get_pointer() const noexcept {
    if constexpr (Target == target::device)
      return global_ptr<value_type>(this->origin());
    else if constexpr (Target == target::constant_buffer)
      return constant_ptr<DataT>(const_cast<DataT*>(this->origin()));
    else
      return this->origin();
  }
  template <access::decorated IsDecorated> accessor_ptr<IsDecorated> get_multi_ptr() const noexcept {
    return accessor_ptr<IsDecorated>(this->origin());
  }
};

template <class DataT, int Dimensions = 1,
          access_mode Mode = (std::is_const_v<DataT> ? access_mode::read : access_mode::read_write)>
class host_accessor : public detail::buffer_accessor<host_accessor<DataT, Dimensions, Mode>, DataT,
                                                     Dimensions, Mode, target::host_buffer> {
  using base = typename host_accessor::buffer_accessor;

public:
  using base::base;
  using base::operator=;

  host_accessor() = default;
  template <class T, access_mode From, class = std::enable_if_t<base::template converts_from<T, From>>>
  host_accessor(const host_accessor<T, Dimensions, From>& other)
      : base(std::in_place, detail::accessor_access::storage(other)) {}

  typename base::value_type* get_pointer() const noexcept { return this->origin(); }
  // As in DPC++.
  template <access::decorated> typename base::value_type* get_multi_ptr() const noexcept {
    return get_pointer();
  }
};

template <class T, int D, class A, class... Rest>
accessor(buffer<T, D, A>&, Rest&&...)
    -> accessor<T, D, detail::tagged_mode<T, Rest...>, detail::tagged_target<T, Rest...>>;
template <class T, int D, class A, class X>
accessor(buffer<T, D, A>&, X&&, detail::braced_no_init)
    -> accessor<T, D, detail::tagged_mode<T, X>, detail::tagged_target<T, X>>;
template <class T, int D, class A, class X, class Y>
accessor(buffer<T, D, A>&, X&&, Y&&, detail::braced_no_init)
    -> accessor<T, D, detail::tagged_mode<T, Y>, detail::tagged_target<T, Y>>;
template <class T, int D, class A, class X, class Y, class Z>
accessor(buffer<T, D, A>&, X&&, Y&&, Z&&, detail::braced_no_init)
    -> accessor<T, D, detail::tagged_mode<T, Z>, detail::tagged_target<T, Z>>;
template <class T, int D, class A, class X>
accessor(buffer<T, D, A>&, handler&, range<D>, id<D>, X&&, detail::braced_no_init)
    -> accessor<T, D, detail::tagged_mode<T, X>, detail::tagged_target<T, X>>;
template <class T, int D, class A, class... Rest, std::size_t N>
accessor(buffer<T, D, A>&, handler&, const std::size_t (&)[N], const std::size_t (&)[N], Rest&&...)
    -> accessor<T, D, detail::tagged_mode<T, Rest...>, detail::tagged_target<T, Rest...>>;
template <class T, int D, access_mode Mode>
accessor(host_accessor<T, D, Mode>) -> accessor<T, D, Mode, target::host_buffer>;

template <class T, int D, class A, class... Rest>
host_accessor(buffer<T, D, A>&, Rest&&...) -> host_accessor<T, D, detail::tagged_mode<T, Rest...>>;
template <class T, int D, class A, class X>
host_accessor(buffer<T, D, A>&, X&&, detail::braced_no_init)
    -> host_accessor<T, D, detail::tagged_mode<T, X>>;

template <class DataT, int Dimensions, access_mode Mode, target Target, access::placeholder IsPlaceholder>
struct is_property_of<property::no_init, accessor<DataT, Dimensions, Mode, Target, IsPlaceholder>>
    : std::true_type {};
template <class DataT, int Dimensions, access_mode Mode>
struct is_property_of<property::no_init, host_accessor<DataT, Dimensions, Mode>> : std::true_type {};

} // namespace sycl

template <class DataT, int Dimensions, sycl::access_mode Mode, sycl::target Target,
          sycl::access::placeholder IsPlaceholder>
struct std::hash<sycl::accessor<DataT, Dimensions, Mode, Target, IsPlaceholder>>
    : sycl::detail::accessor_hash {};
template <class DataT, int Dimensions, sycl::access_mode Mode>
struct std::hash<sycl::host_accessor<DataT, Dimensions, Mode>> : sycl::detail::accessor_hash {};

#include <sycl/detail/epilogue.hpp>
