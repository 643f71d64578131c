// The members that every accessor has, whatever memory is behind it.
#pragma once

#include <sycl/atomic.hpp>
#include <sycl/detail/buffer_core.hpp>
#include <sycl/detail/debug_hooks.hpp>
#include <sycl/id.hpp>

#include <iterator>

namespace sycl {

namespace property {
struct no_init : detail::property_base<detail::property_id::accessor_no_init> {};
} // namespace property

inline constexpr property::no_init no_init{};
inline constexpr property::no_init noinit{}; // the provisional specification's name

namespace detail {

// An accessor of no dimensions is kept as one of a single element.
constexpr int stored_dimensions(int dimensions) { return dimensions == 0 ? 1 : dimensions; }

// What an accessor with this mode gives for one element.
template <class DataT, access_mode Mode, access::address_space Space> struct element_traits {
  using data = DataT;
  using value = std::conditional_t<Mode == access_mode::read, const DataT, DataT>;
  using result = std::conditional_t<Mode == access_mode::atomic, atomic<DataT, Space>, value&>;

  static result at(value* element) noexcept {
    if constexpr (Mode == access_mode::atomic)
      return result(multi_ptr<DataT, Space, access::decorated::no>(element));
    else
      return *element;
  }
};

// What `accessor[i]` is before the last dimension. `row` points at the start of the part still to be indexed.
template <class Element, int Remaining, int Dimensions> struct partial_subscript {
  decltype(auto) operator[](std::size_t index) const noexcept {
    __sheaf_hook_index(index, extent[Dimensions - Remaining], Dimensions - Remaining);
    if constexpr (Remaining == 1)
      return Element::at(row + index);
    else
      return partial_subscript<Element, 1, Dimensions>{row + index * width, width, extent};
  }

  typename Element::value* row;
  std::size_t width;
  range<Dimensions> extent;
};

// Visits a box within a larger array, in row order.
template <class Value, int Dimensions> class box_iterator {
public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_const_t<Value>;
  using difference_type = std::ptrdiff_t;
  using pointer = Value*;
  using reference = Value&;

  box_iterator() = default;
  box_iterator(Value* first, const range<Dimensions>& extent, const range<Dimensions>& array) noexcept
      : first_(first), extent_(extent), array_(array) {}
  template <class Other, class = std::enable_if_t<std::is_same_v<const Other, Value>>>
  box_iterator(const box_iterator<Other, Dimensions>& other) noexcept
      : first_(other.first_), position_(other.position_), extent_(other.extent_), array_(other.array_) {}

  pointer operator->() const noexcept {
    return first_ + (extent_ == array_ ? position_ : linear_index(index_at(position_, extent_), array_));
  }
  reference operator*() const noexcept { return *operator->(); }
  reference operator[](difference_type step) const noexcept { return *(*this + step); }

  box_iterator& operator+=(difference_type step) noexcept { return position_ += step, *this; }
  box_iterator& operator-=(difference_type step) noexcept { return *this += -step; }
  box_iterator& operator++() noexcept { return *this += 1; }
  box_iterator& operator--() noexcept { return *this -= 1; }
  box_iterator operator++(int) noexcept { return ++*this - 1; }
  box_iterator operator--(int) noexcept { return --*this + 1; }

  friend box_iterator operator+(box_iterator from, difference_type step) noexcept { return from += step; }
  friend box_iterator operator+(difference_type step, box_iterator from) noexcept { return from += step; }
  friend box_iterator operator-(box_iterator from, difference_type step) noexcept { return from -= step; }
  friend difference_type operator-(const box_iterator& a, const box_iterator& b) noexcept {
    return static_cast<difference_type>(a.position_ - b.position_);
  }
  friend bool operator==(const box_iterator& a, const box_iterator& b) noexcept { return a - b == 0; }
  friend bool operator!=(const box_iterator& a, const box_iterator& b) noexcept { return a - b != 0; }
  friend bool operator<(const box_iterator& a, const box_iterator& b) noexcept { return a - b < 0; }
  friend bool operator>(const box_iterator& a, const box_iterator& b) noexcept { return a - b > 0; }
  friend bool operator<=(const box_iterator& a, const box_iterator& b) noexcept { return a - b <= 0; }
  friend bool operator>=(const box_iterator& a, const box_iterator& b) noexcept { return a - b >= 0; }

private:
  template <class, int> friend class box_iterator;

  Value* first_ = nullptr;
  std::size_t position_ = 0;
  range<Dimensions> extent_, array_;
};

// The way in for the runtime and for accessors of other types.
struct accessor_access {
  template <class Accessor> static auto& storage(Accessor& of) noexcept { return of.storage_; }
};

// `Storage` has a `core`, and gives first(), extent() and array(), the range that the elements lie in.
template <class Derived, class Element, int Dimensions, class Storage> class accessor_base {
  static_assert(Dimensions >= 0 && Dimensions <= 3, "an accessor has 0 to 3 dimensions");
  static constexpr int rank = stored_dimensions(Dimensions);
  static constexpr bool is_contiguous = rank == 1 || Storage::is_whole_array;

  using result = typename Element::result;
  template <class Value>
  using iterator_over = std::conditional_t<is_contiguous, Value*, box_iterator<Value, rank>>;
  template <int D>
  using if_assignable = std::enable_if_t<D == 0 && std::is_same_v<result, typename Element::data&> &&
                                         !std::is_const_v<typename Element::data>>;
  struct no_conversion {};

public:
  using value_type = typename Element::value;
  using reference = value_type&;
  using const_reference = const typename Element::data&;
  using iterator = iterator_over<value_type>;
  using const_iterator = iterator_over<const value_type>;
  using reverse_iterator = std::reverse_iterator<iterator>;
  using const_reverse_iterator = std::reverse_iterator<const_iterator>;
  using difference_type = std::ptrdiff_t;
  using size_type = std::size_t;

  size_type size() const noexcept { return storage_.extent().size(); }
  size_type byte_size() const noexcept { return size() * sizeof(value_type); }
  size_type max_size() const noexcept { return PTRDIFF_MAX / sizeof(value_type); }
  bool empty() const noexcept { return size() == 0; }
  std::size_t get_count() const noexcept { return size(); }
  std::size_t get_size() const noexcept { return byte_size(); }
  range<rank> get_range() const noexcept { return storage_.extent(); }

  // Not a template, or built-in operators would not find it.
  operator std::conditional_t<Dimensions == 0, result, no_conversion>() const noexcept {
    if constexpr (Dimensions == 0)
      return Element::at(first());
    else
      return {};
  }
  template <int D = Dimensions, class = if_assignable<D>>
  const Derived& operator=(const value_type& value) const {
    *first() = value;
    return static_cast<const Derived&>(*this);
  }
  template <int D = Dimensions, class = if_assignable<D>> const Derived& operator=(value_type&& value) const {
    *first() = std::move(value);
    return static_cast<const Derived&>(*this);
  }

  template <int D = Dimensions, class = std::enable_if_t<(D > 0)>>
  result operator[](id<rank> index) const noexcept {
    note_index<0>(index[0]);
    if constexpr (rank > 1) note_index<1>(index[1]);
    if constexpr (rank > 2) note_index<2>(index[2]);
    return Element::at(first() + linear_index(index, storage_.array()));
  }
  // In one dimension, numbers and items become ids; this takes what converts only to a number.
  template <class Index,
            class = std::enable_if_t<Dimensions == 1 && std::is_convertible_v<Index, std::size_t> &&
                                     !std::is_convertible_v<Index, id<1>>>>
  result operator[](Index&& index) const {
    value_type* const start = first();
    const auto number = static_cast<std::size_t>(index);
    note_index<0>(number);
    return Element::at(start + number);
  }
  template <int D = Dimensions, class = std::enable_if_t<(D > 1)>>
  partial_subscript<Element, D - 1, D> operator[](std::size_t index) const noexcept {
    note_index<0>(index);
    const range<rank> array = storage_.array();
    return {first() + index * (D == 3 ? array[1] : 1) * array[D - 1], array[D - 1], storage_.extent()};
  }

  iterator begin() const noexcept {
    if constexpr (is_contiguous)
      return first();
    else
      return {first(), storage_.extent(), storage_.array()};
  }
  iterator end() const noexcept { return begin() + static_cast<difference_type>(size()); }
  const_iterator cbegin() const noexcept { return begin(); }
  const_iterator cend() const noexcept { return end(); }
  reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }
  const_reverse_iterator crbegin() const noexcept { return const_reverse_iterator(cend()); }
  const_reverse_iterator crend() const noexcept { return const_reverse_iterator(cbegin()); }

  void swap(Derived& other) { std::swap(storage_, other.storage_); }

  template <class Property> bool has_property() const noexcept {
    return std::is_same_v<Property, property::no_init> && storage_.core.no_init;
  }
  template <class Property> Property get_property() const {
    if constexpr (std::is_same_v<Property, property::no_init>)
      if (storage_.core.no_init) return {};
    throw_missing_property();
  }

  friend bool operator==(const Derived& left, const Derived& right) noexcept {
    return accessor_access::storage(left).core.id == accessor_access::storage(right).core.id;
  }
  friend bool operator!=(const Derived& left, const Derived& right) noexcept { return !(left == right); }

protected:
  friend struct accessor_access;

  accessor_base() = default;
  accessor_base(std::in_place_t, const Storage& storage) : storage_(storage) {}

  value_type* first() const noexcept {
    if constexpr (Storage::is_whole_array)
      return static_cast<value_type*>(
          __sheaf_hook_local_accessor(storage_.first(), storage_.sizes, rank, sizeof(value_type)));
    else
      return static_cast<value_type*>(storage_.first());
  }

  Storage storage_;

private:
  template <int Dimension> void note_index(std::size_t index) const noexcept {
    __sheaf_hook_index(index, storage_.extent()[Dimension], Dimension);
  }
};

struct accessor_hash {
  template <class Accessor> std::size_t operator()(const Accessor& of) const noexcept {
    return accessor_access::storage(of).core.id;
  }
};

} // namespace detail
} // namespace sycl
