#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/atomic_ref.hpp>
#include <sycl/detail/export.hpp>
#include <sycl/detail/on_use.hpp>
#include <sycl/detail/stream_log.hpp>
#include <sycl/h_item.hpp>
#include <sycl/half.hpp>
#include <sycl/nd_item.hpp>
#include <sycl/property_list.hpp>

#include <functional>

namespace sycl {

class handler;

inline constexpr stream_manipulator flush = stream_manipulator::flush;
inline constexpr stream_manipulator dec = stream_manipulator::dec;
inline constexpr stream_manipulator hex = stream_manipulator::hex;
inline constexpr stream_manipulator oct = stream_manipulator::oct;
inline constexpr stream_manipulator noshowbase = stream_manipulator::noshowbase;
inline constexpr stream_manipulator showbase = stream_manipulator::showbase;
inline constexpr stream_manipulator noshowpos = stream_manipulator::noshowpos;
inline constexpr stream_manipulator showpos = stream_manipulator::showpos;
inline constexpr stream_manipulator endl = stream_manipulator::endl;
inline constexpr stream_manipulator fixed = stream_manipulator::fixed;
inline constexpr stream_manipulator scientific = stream_manipulator::scientific;
inline constexpr stream_manipulator hexfloat = stream_manipulator::hexfloat;
inline constexpr stream_manipulator defaultfloat = stream_manipulator::defaultfloat;

namespace detail {

struct stream_setting {
  stream_token token;
  int value;
};

} // namespace detail

constexpr detail::stream_setting setprecision(int precision) {
  return {detail::stream_token::precision, precision};
}
constexpr detail::stream_setting setw(int width) { return {detail::stream_token::width, width}; }

// Plain data: the command group owns the log, and prints it after the kernel.
class stream : public detail::property_interface<stream> {
  using token = detail::stream_token;

public:
  SHEAF_API stream(std::size_t total_size, std::size_t work_item_size, handler& commands,
                   const property_list& properties = {});

  std::size_t size() const noexcept { return total_size_; }
  std::size_t get_size() const noexcept { return total_size_; }
  std::size_t get_work_item_buffer_size() const noexcept { return work_item_size_; }
  std::size_t get_max_statement_size() const noexcept { return work_item_size_; }

  friend bool operator==(const stream& lhs, const stream& rhs) noexcept { return lhs.serial_ == rhs.serial_; }
  friend bool operator!=(const stream& lhs, const stream& rhs) noexcept { return !(lhs == rhs); }

private:
  friend class detail::property_interface<stream>;
  friend struct std::hash<stream>;

  static property_list properties() { return {}; }

  // On the CPU each thread has its own collective memory, but ids only in an nd_range. A GPU is the other way
  // round.
  template <int Dimensions = 3> static std::uint64_t writer() noexcept {
    const std::uint64_t item =
        detail::make_group<Dimensions>().get_group_linear_id() * sheaf::abi::max_group_size +
        detail::rank_in_group();
    if (__sheaf_has(detail::device_feature::hardware_lanes)) return item;
    constexpr std::uint64_t spread = 0x9e3779b97f4a7c15;
    return item + reinterpret_cast<std::uintptr_t>(__sheaf_collective_memory(1, 1)) * spread;
  }

  template <class Count = std::uint64_t> const stream& put(token kind, std::uint64_t value) const noexcept {
    const std::uint64_t index = atomic_ref<Count, memory_order::relaxed, memory_scope::device>(*count_)++;
    if (index < capacity_) records_[index] = {value, writer(), static_cast<std::uint8_t>(kind)};
    return *this;
  }

  template <class Values> const stream& put_list(const Values& values, int count) const {
    for (int i = 0; i < count; ++i) *this << (i == 0 ? "{" : ", ") << values[i];
    return *this << '}';
  }

  template <class T, std::enable_if_t<detail::is_number_v<T>, int> = 0>
  friend const stream& operator<<(const stream& out, const T& number) {
    if constexpr (std::is_same_v<T, double>)
      return out.put(token::float64, sycl::bit_cast<std::uint64_t>(number));
    else if constexpr (detail::is_floating_v<T>)
      return out.put(token::float32, __builtin_bit_cast(std::uint32_t, static_cast<float>(number)));
    else if constexpr (std::is_same_v<T, bool>)
      return out.put(token::boolean, number);
    else if constexpr (std::is_same_v<T, char>)
      return out.put(token::text, static_cast<unsigned char>(number));
    else if constexpr (std::is_unsigned_v<T>)
      return out.put(token::unsigned_integer, number);
    else
      return out.put(sizeof(T) == 8 ? token::int64 : (sizeof(T) == 4 ? token::int32 : token::int16),
                     static_cast<std::uint64_t>(number));
  }
  template <class T, std::enable_if_t<std::is_enum_v<T> && std::is_convertible_v<T, int>, int> = 0>
  friend const stream& operator<<(const stream& out, const T& enumerator) {
    return out << +enumerator;
  }

  SHEAF_ON_USE friend const stream& operator<<(const stream& out, const char* text) {
    for (token kind = token::text; *text != '\0'; kind = token::more_text) {
      std::uint64_t characters = 0;
      for (unsigned shift = 0; shift < 64 && *text != '\0'; shift += 8)
        characters |= std::uint64_t{static_cast<unsigned char>(*text++)} << shift;
      out.put(kind, characters);
    }
    return out;
  }
  template <class T> friend const stream& operator<<(const stream& out, const T* pointer) {
    return out.put(token::pointer, reinterpret_cast<std::uintptr_t>(pointer));
  }
  template <class T, addrspace Space, access::decorated Decorated>
  friend const stream& operator<<(const stream& out, const multi_ptr<T, Space, Decorated>& pointer) {
    return out << static_cast<const void*>(pointer.get());
  }

  SHEAF_ON_USE friend const stream& operator<<(const stream& out, stream_manipulator manipulator) {
    return out.put(token::manipulator, static_cast<std::uint64_t>(manipulator));
  }
  SHEAF_ON_USE friend const stream& operator<<(const stream& out, detail::stream_setting setting) {
    return out.put(setting.token, static_cast<std::uint64_t>(setting.value));
  }

  template <class T, std::enable_if_t<detail::has_elements_v<T>, int> = 0>
  friend const stream& operator<<(const stream& out, const T& elements) {
    return out.put_list(typename detail::shape<T>::type(elements), detail::shape<T>::size);
  }
  template <class Index, int D>
  friend const stream& operator<<(const stream& out, const detail::index_array<Index, D>& index) {
    return out.put_list(index, D);
  }

  std::uint64_t* count_;
  detail::stream_record* records_;
  std::uint64_t capacity_;
  std::size_t total_size_;
  std::size_t work_item_size_;
  std::uint64_t serial_;
};

template <int D, bool WithOffset>
const stream& operator<<(const stream& out, const item<D, WithOffset>& value) {
  return out << "item(range: " << value.get_range() << ", id: " << value.get_id()
             << ", offset: " << value.get_offset() << ')';
}
template <int D> const stream& operator<<(const stream& out, const nd_range<D>& value) {
  return out << "nd_range(global_range: " << value.get_global_range()
             << ", local_range: " << value.get_local_range() << ", offset: " << value.get_offset() << ')';
}
template <int D> const stream& operator<<(const stream& out, const nd_item<D>& value) {
  return out << "nd_item(global_id: " << value.get_global_id() << ", local_id: " << value.get_local_id()
             << ')';
}
template <int D> const stream& operator<<(const stream& out, const group<D>& value) {
  return out << "group(id: " << value.get_group_id() << ", global_range: " << value.get_global_range()
             << ", local_range: " << value.get_local_range() << ", group_range: " << value.get_group_range()
             << ')';
}
template <int D> const stream& operator<<(const stream& out, const h_item<D>& value) {
  return out << "h_item(global " << value.get_global() << ", logical local " << value.get_logical_local()
             << ", physical local " << value.get_physical_local() << ')';
}

} // namespace sycl

template <> struct std::hash<sycl::stream> {
  std::size_t operator()(const sycl::stream& stream) const noexcept { return stream.serial_; }
};

#include <sycl/detail/epilogue.hpp>
