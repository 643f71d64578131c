#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/accessor.hpp>
#include <sycl/context.hpp>

#include <algorithm>
#include <mutex>

namespace sycl {

template <class T> class buffer_allocator {
public:
  using value_type = T;

  buffer_allocator() = default;
  template <class U> buffer_allocator(const buffer_allocator<U>&) noexcept {}

  T* allocate(std::size_t count) { return std::allocator<T>().allocate(count); }
  void deallocate(T* memory, std::size_t count) { std::allocator<T>().deallocate(memory, count); }

  friend bool operator==(const buffer_allocator&, const buffer_allocator&) noexcept { return true; }
  friend bool operator!=(const buffer_allocator&, const buffer_allocator&) noexcept { return false; }
};

namespace detail {

// Stands for every buffer type in a property's list of classes.
struct any_buffer;

template <property_id Id, class Object> class mutex_property : public property_base<Id, Object> {
public:
  mutex_property(std::mutex& mutex) : mutex_(&mutex) {}
  std::mutex* get_mutex_ptr() const { return mutex_; }

private:
  std::mutex* mutex_;
};

// A promise that Sheaf has no use for: memory belongs to devices, whatever their context.
template <property_id Id, class Object> class context_property : public property_base<Id, Object> {
public:
  context_property(context bound) : context_(std::move(bound)) {}
  context get_context() const { return context_; }

private:
  context context_;
};

template <class Iterator>
using iterator_category_t = typename std::iterator_traits<Iterator>::iterator_category;
template <class Container> using container_data_t = decltype(std::data(std::declval<Container&>()));
template <class Allocator> using if_allocator = std::void_t<typename Allocator::value_type>;

template <class T, class = void> inline constexpr bool is_smart_pointer = false;
template <class T>
inline constexpr bool is_smart_pointer<T, std::void_t<decltype(std::declval<T>().use_count())>> = true;

} // namespace detail

namespace property::buffer {
class use_host_ptr
    : public detail::property_base<detail::property_id::buffer_use_host_ptr, detail::any_buffer> {};
class use_mutex : public detail::mutex_property<detail::property_id::buffer_use_mutex, detail::any_buffer> {
  using mutex_property::mutex_property;
};
class context_bound
    : public detail::context_property<detail::property_id::buffer_context_bound, detail::any_buffer> {
  using context_property::context_property;
};
} // namespace property::buffer

namespace ext::oneapi::property::buffer {
// A hint, which Sheaf accepts and does not act on.
class use_pinned_host_memory
    : public sycl::detail::property_base<sycl::detail::property_id::buffer_use_pinned_host_memory,
                                         sycl::detail::any_buffer> {};
} // namespace ext::oneapi::property::buffer

template <class T, int Dimensions = 1, class AllocatorT = buffer_allocator<std::remove_const_t<T>>>
class buffer
    : public detail::reference_type<buffer<T, Dimensions, AllocatorT>, std::shared_ptr<detail::buffer_impl>>,
      public detail::property_interface<buffer<T, Dimensions, AllocatorT>> {
  using element = std::remove_const_t<T>;
  // Not deduced, or deduction would take a lone property for an allocator.
  using given_allocator = std::enable_if_t<Dimensions != 0, AllocatorT>;
  template <class U>
  using rebound = typename std::allocator_traits<AllocatorT>::template rebind_alloc<std::remove_const_t<U>>;
  template <class Container>
  using if_container =
      std::enable_if_t<Dimensions == 1 &&
                           std::is_convertible_v<detail::container_data_t<Container>, const T*>,
                       decltype(std::size(std::declval<Container&>()))>;
  template <class Iterator>
  using if_iterator = std::enable_if_t<Dimensions == 1, detail::iterator_category_t<Iterator>>;
  static constexpr access_mode default_mode = detail::tagged_mode<T>;

public:
  using value_type = T;
  using reference = value_type&;
  using const_reference = const value_type&;
  using allocator_type = AllocatorT;

  buffer(const range<Dimensions>& extent, given_allocator allocator, const property_list& properties = {})
      : buffer(detail::buffer_source{}, extent, allocator, properties) {}
  buffer(const range<Dimensions>& extent, const property_list& properties = {})
      : buffer(extent, AllocatorT(), properties) {}

  buffer(T* data, const range<Dimensions>& extent, given_allocator allocator,
         const property_list& properties = {})
      : buffer(source_at(data), extent, allocator, properties) {}
  buffer(T* data, const range<Dimensions>& extent, const property_list& properties = {})
      : buffer(data, extent, AllocatorT(), properties) {}
  template <class U = T, class = std::enable_if_t<!std::is_const_v<U>>>
  buffer(const element* data, const range<Dimensions>& extent, given_allocator allocator,
         const property_list& properties = {})
      : buffer(source_at(data), extent, allocator, properties) {}
  template <class U = T, class = std::enable_if_t<!std::is_const_v<U>>>
  buffer(const element* data, const range<Dimensions>& extent, const property_list& properties = {})
      : buffer(data, extent, AllocatorT(), properties) {}

  template <class Container, class = if_container<Container>>
  buffer(Container& container, given_allocator allocator, const property_list& properties = {})
      : buffer(source_at(std::data(container)), std::size(container), allocator, properties) {}
  template <class Container, class = if_container<Container>>
  buffer(Container& container, const property_list& properties = {})
      : buffer(container, AllocatorT(), properties) {}

  buffer(const std::shared_ptr<T>& data, const range<Dimensions>& extent, given_allocator allocator,
         const property_list& properties = {})
      : buffer(source_at(data.get(), data), extent, allocator, properties) {}
  buffer(const std::shared_ptr<T>& data, const range<Dimensions>& extent,
         const property_list& properties = {})
      : buffer(data, extent, AllocatorT(), properties) {}
  buffer(const std::shared_ptr<T[]>& data, const range<Dimensions>& extent, given_allocator allocator,
         const property_list& properties = {})
      : buffer(source_at(data.get(), data), extent, allocator, properties) {}
  buffer(const std::shared_ptr<T[]>& data, const range<Dimensions>& extent,
         const property_list& properties = {})
      : buffer(data, extent, AllocatorT(), properties) {}

  template <class Iterator, class Category = if_iterator<Iterator>>
  buffer(Iterator first, Iterator last, given_allocator allocator, const property_list& properties = {})
      : buffer(Category(), first, last, allocator, properties) {}
  template <class Iterator, class = if_iterator<Iterator>>
  buffer(Iterator first, Iterator last, const property_list& properties = {})
      : buffer(first, last, AllocatorT(), properties) {}

  buffer(buffer& parent, const id<Dimensions>& offset, const range<Dimensions>& extent)
      : buffer(detail::make_sub_buffer(parent.impl_,
                                       detail::element_box::of(sizeof(T), parent.range_, extent, offset)),
               parent.allocator_, extent) {}

  range<Dimensions> get_range() const { return range_; }
  std::size_t size() const noexcept { return range_.size(); }
  std::size_t byte_size() const noexcept { return size() * sizeof(T); }
  std::size_t get_count() const { return size(); }
  std::size_t get_size() const { return byte_size(); }
  AllocatorT get_allocator() const { return allocator_; }
  bool is_sub_buffer() const { return detail::is_sub_buffer(*this->impl_); }

  template <access_mode Mode = default_mode, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler& commands) {
    return {*this, commands};
  }
  template <access_mode Mode = default_mode, target Target = target::device>
  accessor<T, Dimensions, Mode, Target> get_access(handler& commands, range<Dimensions> extent,
                                                   id<Dimensions> offset = {}) {
    return {*this, commands, extent, offset};
  }
  template <access_mode Mode> accessor<T, Dimensions, Mode, target::host_buffer> get_access() {
    return {*this};
  }
  template <access_mode Mode>
  accessor<T, Dimensions, Mode, target::host_buffer> get_access(range<Dimensions> extent,
                                                                id<Dimensions> offset = {}) {
    return {*this, extent, offset};
  }
  template <class... Arguments> auto get_access(Arguments&&... arguments) {
    return accessor(*this, arguments...);
  }
  template <class... Arguments> auto get_host_access(Arguments&&... arguments) {
    return host_accessor(*this, arguments...);
  }

  template <class Destination = std::nullptr_t> void set_final_data(Destination destination = nullptr) {
    detail::set_final_data(*this->impl_, writer_to(destination));
  }
  void set_write_back(bool wanted = true) { detail::set_write_back(*this->impl_, wanted); }

  template <class U, int NewDimensions>
  buffer<U, NewDimensions, rebound<U>> reinterpret(range<NewDimensions> extent) const {
    detail::check_reinterpretation(*this->impl_, box_of<U>(extent));
    if constexpr (std::is_constructible_v<rebound<U>, const AllocatorT&>)
      return {this->impl_, rebound<U>(allocator_), extent};
    else
      return {this->impl_, rebound<U>(), extent};
  }
  template <class U, int NewDimensions = Dimensions>
  std::enable_if_t<NewDimensions == 1 || (NewDimensions == Dimensions && sizeof(U) == sizeof(T)),
                   buffer<U, NewDimensions, rebound<U>>>
  reinterpret() const {
    if constexpr (NewDimensions == 1)
      return reinterpret<U, 1>(range<1>(byte_size() / sizeof(U)));
    else
      return reinterpret<U, NewDimensions>(range_);
  }

private:
  template <class, int, class> friend class buffer;
  friend class detail::property_interface<buffer>;

  buffer(std::shared_ptr<detail::buffer_impl> impl, const AllocatorT& allocator,
         const range<Dimensions>& extent)
      : buffer::reference_type(std::move(impl)), range_(extent), allocator_(allocator) {}
  buffer(detail::buffer_source&& source, const range<Dimensions>& extent, const AllocatorT& allocator,
         const property_list& properties)
      : buffer(detail::make_buffer(box_of<T>(extent), alignof(T),
                                   with_allocator(source, allocator, extent.size()), properties),
               allocator, extent) {}

  template <class Iterator>
  buffer(std::forward_iterator_tag, Iterator first, Iterator last, const AllocatorT& allocator,
         const property_list& properties)
      : buffer(range<1>(static_cast<std::size_t>(std::distance(first, last))), allocator, properties) {
    std::uninitialized_copy(first, last, static_cast<element*>(detail::initialise_on_host(*this->impl_)));
  }
  // These can be read only once, but must be counted first.
  template <class Iterator>
  buffer(std::input_iterator_tag, Iterator first, Iterator last, const AllocatorT& allocator,
         const property_list& properties)
      : buffer([&](const std::vector<element>& all) {
          return buffer(all.begin(), all.end(), allocator, properties);
        }(std::vector<element>(first, last))) {}

  template <class U, int D> static detail::element_box box_of(const range<D>& extent) {
    return detail::element_box::of(sizeof(U), extent, extent, id<D>());
  }

  template <class U>
  static detail::buffer_source source_at(U* data, std::shared_ptr<const void> owner = nullptr) {
    constexpr bool writable = !std::is_const_v<U> && !std::is_const_v<T>;
    return {const_cast<std::remove_const_t<U>*>(data),
            writable,
            writable || std::is_const_v<T>,
            std::move(owner),
            {}};
  }

  static detail::buffer_source with_allocator(detail::buffer_source& source, const AllocatorT& allocator,
                                              [[maybe_unused]] std::size_t count) {
    if constexpr (!std::is_same_v<AllocatorT, buffer_allocator<element>>)
      source.allocate = [own = allocator, count]() mutable {
        auto* memory = own.allocate(count);
        const auto release = [own, count, memory](void*) mutable {
          if (memory != nullptr) own.deallocate(memory, count);
        };
        return std::shared_ptr<void>(static_cast<void*>(memory), release);
      };
    return std::move(source);
  }

  template <class Destination>
  static std::function<void(const void*, std::size_t)> writer_to([[maybe_unused]] Destination destination) {
    if constexpr (std::is_null_pointer_v<Destination>) {
      return {};
    } else if constexpr (detail::is_smart_pointer<Destination>) {
      return [weak = std::weak_ptr(destination)](const void* data, std::size_t size) {
        if (const auto alive = weak.lock()) writer_to(alive.get())(data, size);
      };
    } else {
      if constexpr (std::is_pointer_v<Destination>)
        if (destination == nullptr) return {};
      return [destination](const void* data, std::size_t size) {
        if constexpr (std::is_pointer_v<Destination>)
          if (destination == data) return;
        using output = std::conditional_t<std::is_same_v<Destination, void*>, element*, Destination>;
        std::copy_n(static_cast<const T*>(data), size / sizeof(T), static_cast<output>(destination));
      };
    }
  }

  const property_list& properties() const noexcept { return detail::properties_of(*this->impl_); }

  range<Dimensions> range_;
  AllocatorT allocator_;
};

template <class Iterator, class AllocatorT, class = detail::if_allocator<AllocatorT>>
buffer(Iterator, Iterator, AllocatorT, const property_list& = {})
    -> buffer<typename std::iterator_traits<Iterator>::value_type, 1, AllocatorT>;
template <class Iterator>
buffer(Iterator, Iterator, const property_list& = {})
    -> buffer<typename std::iterator_traits<Iterator>::value_type, 1>;
template <class T, int Dimensions, class AllocatorT, class = detail::if_allocator<AllocatorT>>
buffer(const T*, const range<Dimensions>&, AllocatorT, const property_list& = {})
    -> buffer<T, Dimensions, AllocatorT>;
template <class T, int Dimensions>
buffer(const T*, const range<Dimensions>&, const property_list& = {}) -> buffer<T, Dimensions>;
template <class T, int Dimensions, class AllocatorT, class = detail::if_allocator<AllocatorT>>
buffer(const std::shared_ptr<T>&, const range<Dimensions>&, AllocatorT, const property_list& = {})
    -> buffer<std::remove_extent_t<T>, Dimensions, AllocatorT>;
template <class Container, class AllocatorT, class = detail::if_allocator<AllocatorT>,
          class = detail::container_data_t<Container>>
buffer(Container&, AllocatorT, const property_list& = {})
    -> buffer<typename Container::value_type, 1, AllocatorT>;
template <class Container, class = detail::container_data_t<Container>>
buffer(Container&, const property_list& = {}) -> buffer<typename Container::value_type, 1>;

template <class Property, class T, int Dimensions, class AllocatorT>
struct is_property_of<Property, buffer<T, Dimensions, AllocatorT>>
    : is_property_of<Property, detail::any_buffer> {};

} // namespace sycl

template <class T, int Dimensions, class AllocatorT>
struct std::hash<sycl::buffer<T, Dimensions, AllocatorT>> : sycl::detail::reference_hash {};

#include <sycl/detail/epilogue.hpp>
