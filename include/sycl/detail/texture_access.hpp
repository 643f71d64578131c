// What a kernel does with a bindless image's handle: on the device's texture units, or else in software.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/builtins.hpp>
#include <sycl/detail/export.hpp>
#include <sycl/detail/software_textures.hpp>
#include <sycl/detail/texture_builtins.hpp>
#include <sycl/vec.hpp>

namespace sycl::detail {

[[noreturn]] SHEAF_API void refuse_pixels_on_host();

// Every access starts here.
inline bool uses_texture_units() {
  if (!__sheaf_is_device()) refuse_pixels_on_host();
  return __sheaf_has(device_feature::texture_units);
}

inline const software_texture& software_texture_at(std::uint64_t handle) {
  return *reinterpret_cast<const software_texture*>(handle);
}

// A texture unit's cache sees no stores, like that of read-only loads. So its handle is marked as their
// pointers are, which keeps the kernel from starting before the one that writes its pixels has ended.
inline std::uint64_t for_reading(std::uint64_t handle) {
  return reinterpret_cast<std::uint64_t>(
      __sheaf_read_only(reinterpret_cast<const void*>(handle & sheaf::abi::untagged_bits)));
}

// The channels of a number or a vec. Other types have none.
template <class Data> struct colour_traits {
  using element = Data;
  static constexpr int count = std::is_arithmetic_v<Data> || std::is_same_v<Data, half> ? 1 : 0;
};
template <class T, int N> struct colour_traits<vec<T, N>> {
  using element = T;
  static constexpr int count = N;
};

// A program's own type is read as the standard type that it gives as a hint.
template <class Data, class Hint> struct colour_of {
  using traits = colour_traits<std::conditional_t<colour_traits<Data>::count != 0, Data, Hint>>;
  using element = typename traits::element;
  static constexpr int count = traits::count;
  static constexpr int padded_count = count == 3 ? 4 : count;
  static constexpr bool is_real = std::is_same_v<element, float> || std::is_same_v<element, half>;
  static constexpr bool is_convertible = count >= 1 && count <= 4 &&
                                         sizeof(element) * padded_count == sizeof(Data) &&
                                         (is_real || (std::is_integral_v<element> && sizeof(element) <= 4));
  static constexpr texel_type type = is_real                     ? texel_type::real
                                     : std::is_signed_v<element> ? texel_type::signed_integer
                                                                 : texel_type::unsigned_integer;
  using channel =
      std::conditional_t<is_real, float,
                         std::conditional_t<std::is_signed_v<element>, std::int32_t, std::uint32_t>>;

  static Data from(const channels<channel>& colour) {
    static_assert(is_convertible,
                  "a sampled image gives one to four floats, halves or integers of up to 32 bits; "
                  "another type needs such a one, of its own size, as the second template argument");
    element elements[padded_count];
    for (int c = 0; c < padded_count; ++c) elements[c] = static_cast<element>(colour.value[c]);
    return __builtin_bit_cast(Data, elements);
  }
  static Data from(texel_words words) { return from(__builtin_bit_cast(channels<channel>, words)); }
};

template <class T, class Coordinates> grid_point<T> point_of(const Coordinates& given, T layer = 0) {
  using traits = colour_traits<Coordinates>;
  static_assert(std::is_same_v<typename traits::element, T> && traits::count <= 3,
                "an image has one to three coordinates: ints to fetch or write it, and floats to sample it");
  grid_point<T> point{{0, 0, layer}};
  if constexpr (std::is_same_v<Coordinates, T>)
    point.axis[0] = given;
  else
    for (int d = 0; d < traits::count; ++d) point.axis[d] = given[d];
  return point;
}

template <class Coordinates, bool IsLayered = false> constexpr texture_form form_of() {
  constexpr int dimensions = colour_traits<Coordinates>::count;
  static_assert(!IsLayered || dimensions <= 2, "the layers of an image array have one or two dimensions");
  return static_cast<texture_form>(dimensions - 1 +
                                   (IsLayered ? static_cast<int>(texture_form::layered_line) : 0));
}

// Of a layer.
constexpr int dimensions_of(texture_form form) { return static_cast<int>(form) % 3 + 1; }

template <class Data, class Hint, texture_form Form>
Data fetch_texel(std::uint64_t handle, grid_point<int> at) {
  using colour = colour_of<Data, Hint>;
  if (!uses_texture_units())
    return colour::from(
        detail::load_pixel<typename colour::channel>(*software_texture_at(handle).levels, at));
  // To the hardware only a long row is a line. Any other is a plane of one row.
  if (Form == texture_form::line && sheaf::abi::tagged_row(handle).length == 0)
    return colour::from(
        __sheaf_texture_fetch(texture_form::plane, colour::type, for_reading(handle), at.axis[0], 0, 0));
  return colour::from(
      __sheaf_texture_fetch(Form, colour::type, for_reading(handle), at.axis[0], at.axis[1], at.axis[2]));
}

template <class Data, class Hint, texture_form Form>
Data sample_texels(std::uint64_t handle, grid_point<float> at, int layer = 0) {
  using colour = colour_of<Data, Hint>;
  if (uses_texture_units()) {
    if (const sheaf::abi::long_row row = sheaf::abi::tagged_row(handle);
        Form == texture_form::line && row.length != 0) {
      const int x =
          static_cast<int>(__builtin_floorf(bounded(at.axis[0], -1.0F, float(sheaf::abi::max_grid_extent))));
      return colour::from(__sheaf_texture_fetch(Form, colour::type, for_reading(handle),
                                                row.has_border ? x : bounded(x, 0, row.length - 1), 0, 0));
    }
    return colour::from(__sheaf_texture_sample(Form, colour::type, for_reading(handle), at.axis[0],
                                               at.axis[1], at.axis[2], layer));
  }
  const software_texture& texture = software_texture_at(handle);
  if constexpr (Form == texture_form::cube)
    return colour::from(detail::sample_cube<typename colour::channel>(texture, at));
  else
    return colour::from(detail::sample_grid<typename colour::channel, dimensions_of(Form)>(
        *texture.levels, texture.sampler, at, layer));
}

template <class Data, class Hint, texture_form Form>
Data sample_at_level(std::uint64_t handle, grid_point<float> at, float level) {
  using colour = colour_of<Data, Hint>;
  if (uses_texture_units())
    return colour::from(__sheaf_texture_level(Form, colour::type, for_reading(handle), at.axis[0], at.axis[1],
                                              at.axis[2], level));
  return colour::from(detail::sample_level<typename colour::channel, dimensions_of(Form)>(
      software_texture_at(handle), at, level));
}

template <class Data, class Hint, texture_form Form>
Data sample_by_gradients(std::uint64_t handle, grid_point<float> at, grid_point<float> one,
                         grid_point<float> other) {
  using colour = colour_of<Data, Hint>;
  if (uses_texture_units())
    return colour::from(__sheaf_texture_gradient(Form, colour::type, for_reading(handle), at.axis[0],
                                                 at.axis[1], at.axis[2], one.axis[0], one.axis[1],
                                                 one.axis[2], other.axis[0], other.axis[1], other.axis[2]));
  return colour::from(detail::sample_gradients<typename colour::channel, dimensions_of(Form)>(
      software_texture_at(handle), at, one, other));
}

template <class Data> Data gather_texels(std::uint64_t handle, grid_point<float> at, unsigned channel) {
  using colour = colour_of<Data, Data>;
  static_assert(colour::count == 4, "gathering gives a vec of four");
  if (!uses_texture_units())
    return colour::from(
        detail::gather_channel<typename colour::channel>(software_texture_at(handle), at, channel));
  handle = for_reading(handle);
  // The channel is part of the instruction.
  return colour::from(channel == 0   ? __sheaf_texture_gather(0, colour::type, handle, at.axis[0], at.axis[1])
                      : channel == 1 ? __sheaf_texture_gather(1, colour::type, handle, at.axis[0], at.axis[1])
                      : channel == 2
                          ? __sheaf_texture_gather(2, colour::type, handle, at.axis[0], at.axis[1])
                          : __sheaf_texture_gather(3, colour::type, handle, at.axis[0], at.axis[1]));
}

template <std::uint32_t Size, texture_form Form>
texel_words load_stored(std::uint64_t handle, grid_point<int> at) {
  static_assert(Size <= sizeof(texel_words) && (Size & (Size - 1)) == 0,
                "a pixel has 1, 2, 4, 8 or 16 bytes");
  if (uses_texture_units())
    return __sheaf_surface_load(Form, Size, for_reading(handle), at.axis[0], at.axis[1], at.axis[2]);
  texel_words words{};
  if (const unsigned char* stored = detail::pixel_address(*software_texture_at(handle).levels, at, Size))
    __builtin_memcpy(&words, stored, Size);
  return words;
}

template <std::uint32_t Size, texture_form Form>
void store_as_is(std::uint64_t handle, grid_point<int> at, const void* bytes) {
  static_assert(Size <= sizeof(texel_words) && (Size & (Size - 1)) == 0,
                "a pixel has 1, 2, 4, 8 or 16 bytes");
  if (uses_texture_units()) {
    texel_words words{};
    __builtin_memcpy(&words, bytes, Size);
    __sheaf_surface_store(Form, Size, handle & sheaf::abi::untagged_bits, at.axis[0], at.axis[1], at.axis[2],
                          words);
  } else if (unsigned char* stored = detail::pixel_address(*software_texture_at(handle).levels, at, Size)) {
    __builtin_memcpy(stored, bytes, Size);
  }
}

// Of an unsampled image. Only a normalized one is sure to be told apart from the others.
inline pixel_format stored_format(std::uint64_t handle) {
  return uses_texture_units() ? sheaf::abi::tagged_format(handle)
                              : software_texture_at(handle).levels->format;
}

// An unsampled pixel is the bytes of a `Data`, unless it is normalized and `Data` has reals.
template <class Data, class Hint, texture_form Form>
Data read_surface(std::uint64_t handle, grid_point<int> at) {
  using colour = colour_of<Data, Hint>;
  if constexpr (colour::is_real && colour::is_convertible)
    if (const pixel_format format = stored_format(handle); format.is_normalized()) {
      const texel_words words = format.channel_size == 1
                                    ? detail::load_stored<colour::padded_count, Form>(handle, at)
                                    : detail::load_stored<2 * colour::padded_count, Form>(handle, at);
      const std::uint64_t bits = std::uint64_t{words[1]} << 32U | words[0];
      const unsigned width = 8 * format.channel_size;
      channels<float> fractions{};
      for (int c = 0; c < colour::count; ++c)
        fractions.value[c] = detail::decode_channel<float>(bits >> c * width & ((1U << width) - 1), format);
      return colour::from(fractions);
    }
  const texel_words words = detail::load_stored<sizeof(Data), Form>(handle, at);
  unsigned char bytes[sizeof(Data)];
  __builtin_memcpy(bytes, &words, sizeof bytes);
  return __builtin_bit_cast(Data, bytes);
}

template <texture_form Form, class Data>
void write_surface(std::uint64_t handle, grid_point<int> at, const Data& value) {
  static_assert(std::is_trivially_copyable_v<Data>, "a pixel's type must be trivially copyable");
  using colour = colour_of<Data, Data>;
  if constexpr (colour::is_real && colour::is_convertible)
    if (const pixel_format format = stored_format(handle); format.is_normalized()) {
      const vec<typename colour::element, colour::count> fractions(value);
      const unsigned width = 8 * format.channel_size;
      std::uint64_t bits = 0;
      for (int c = 0; c < colour::count; ++c)
        bits |= std::uint64_t{detail::encode_channel(float(fractions[c]), format) & ((1U << width) - 1)}
                << c * width;
      return format.channel_size == 1
                 ? detail::store_as_is<colour::padded_count, Form>(handle, at, &bits)
                 : detail::store_as_is<2 * colour::padded_count, Form>(handle, at, &bits);
    }
  detail::store_as_is<sizeof(Data), Form>(handle, at, __builtin_addressof(value));
}

} // namespace sycl::detail

#include <sycl/detail/epilogue.hpp>
