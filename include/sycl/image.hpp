// Images and samplers, so that programs which test aspect::image compile. No device has that aspect: an image
// keeps its description but no pixels, and making an accessor to one throws errc::feature_not_supported.
#pragma once

#include <sycl/buffer.hpp>

namespace sycl {

enum class image_format {
  r8g8b8a8_unorm,
  r16g16b16a16_unorm,
  r8g8b8a8_sint,
  r16g16b16a16_sint,
  r32b32g32a32_sint,
  r8g8b8a8_uint,
  r16g16b16a16_uint,
  r32b32g32a32_uint,
  r16b16g16a16_sfloat,
  r32g32b32a32_sfloat,
  b8g8r8a8_unorm
};
enum class addressing_mode { mirrored_repeat, repeat, clamp_to_edge, clamp, none };
enum class filtering_mode { nearest, linear };
enum class coordinate_normalization_mode { normalized, unnormalized };

struct image_sampler {
  addressing_mode addressing;
  coordinate_normalization_mode coordinate;
  filtering_mode filtering;
};

using image_allocator = buffer_allocator<std::byte>;

namespace detail {

// Stands for every image type in a property's list of classes.
struct any_image;

constexpr std::size_t pixel_size(image_format format) {
  switch (format) {
  case image_format::r32b32g32a32_sint:
  case image_format::r32b32g32a32_uint:
  case image_format::r32g32b32a32_sfloat: return 16;
  case image_format::r16g16b16a16_unorm:
  case image_format::r16g16b16a16_sint:
  case image_format::r16g16b16a16_uint:
  case image_format::r16b16g16a16_sfloat: return 8;
  default: return 4;
  }
}

template <int Dimensions, class AllocatorT> struct image_description {
  using pitch_type = range<stored_dimensions(Dimensions - 1)>;

  // After its range, a constructor may be given a pitch, an allocator and properties.
  template <class... Options>
  image_description(image_format format, const range<Dimensions>& size, const Options&... options)
      : extent(size), byte_size(size.size() * pixel_size(format)) {
    pitch[0] = size[0] * pixel_size(format);
    if constexpr (Dimensions == 3) pitch[1] = pitch[0] * size[1];
    (take(options), ...);
  }
  void take(const pitch_type& given) { pitch = given; }
  void take(const AllocatorT& given) { allocator = given; }
  void take(const property_list& given) { properties = given; }

  range<Dimensions> extent;
  std::size_t byte_size;
  pitch_type pitch;
  AllocatorT allocator;
  property_list properties;
};

template <class Derived, int Dimensions, class AllocatorT>
class image_base : public reference_type<Derived, std::shared_ptr<image_description<Dimensions, AllocatorT>>>,
                   public property_interface<image_base<Derived, Dimensions, AllocatorT>> {
public:
  range<Dimensions> get_range() const { return this->impl_->extent; }
  auto get_pitch() const { return this->impl_->pitch; }
  std::size_t byte_size() const noexcept { return this->impl_->byte_size; }
  std::size_t size() const noexcept { return get_range().size(); }
  AllocatorT get_allocator() const { return this->impl_->allocator; }

protected:
  template <class... Options>
  image_base(image_format format, const range<Dimensions>& size, const Options&... options)
      : image_base::reference_type(
            std::make_shared<image_description<Dimensions, AllocatorT>>(format, size, options...)) {}

private:
  friend class property_interface<image_base>;
  const property_list& properties() const noexcept { return this->impl_->properties; }
};

// No object of this class ever exists, so its members only have to compile, in kernels too.
template <class DataT, access_mode Mode> class image_accessor_base {
public:
  using value_type = std::conditional_t<Mode == access_mode::read, const DataT, DataT>;
  using reference = value_type&;
  using const_reference = const DataT&;

  template <class Image, class = decltype(std::declval<Image&>().get_pitch())>
  image_accessor_base(Image&, const property_list& = {}) {
    throw exception(errc::feature_not_supported, "images cannot be accessed: no device has aspect::image");
  }
  template <class Image>
  image_accessor_base(Image& image, handler&, const property_list& properties = {})
      : image_accessor_base(image, properties) {}

  std::size_t size() const noexcept { __builtin_trap(); }
  template <class Coordinates> DataT read(const Coordinates&) const noexcept { __builtin_trap(); }
  template <class Coordinates> void write(const Coordinates&, const DataT&) const { __builtin_trap(); }
  template <class Property> bool has_property() const noexcept { __builtin_trap(); }
  template <class Property> Property get_property() const { __builtin_trap(); }
  friend bool operator==(const image_accessor_base&, const image_accessor_base&) { __builtin_trap(); }
  friend bool operator!=(const image_accessor_base&, const image_accessor_base&) { __builtin_trap(); }
};

struct image_accessor_hash {
  template <class Accessor> std::size_t operator()(const Accessor& of) const noexcept { return of.size(); }
};

} // namespace detail

namespace property::image {
class use_host_ptr
    : public detail::property_base<detail::property_id::image_use_host_ptr, detail::any_image> {};
class use_mutex : public detail::mutex_property<detail::property_id::image_use_mutex, detail::any_image> {
  using mutex_property::mutex_property;
};
class context_bound
    : public detail::context_property<detail::property_id::image_context_bound, detail::any_image> {
  using context_property::context_property;
};
} // namespace property::image

template <class DataT, int Dimensions, access_mode Mode, image_target Target = image_target::device>
class unsampled_image_accessor : public detail::image_accessor_base<DataT, Mode> {
  using detail::image_accessor_base<DataT, Mode>::image_accessor_base;
};

template <class DataT, int Dimensions = 1, access_mode Mode = detail::tagged_mode<DataT>>
class host_unsampled_image_accessor : public detail::image_accessor_base<DataT, Mode> {
  using detail::image_accessor_base<DataT, Mode>::image_accessor_base;
};

template <class DataT, int Dimensions, image_target Target = image_target::device>
class sampled_image_accessor : public detail::image_accessor_base<DataT, access_mode::read> {
  using detail::image_accessor_base<DataT, access_mode::read>::image_accessor_base;
};

template <class DataT, int Dimensions>
class host_sampled_image_accessor : public detail::image_accessor_base<DataT, access_mode::read> {
  using detail::image_accessor_base<DataT, access_mode::read>::image_accessor_base;
};

template <int Dimensions = 1, class AllocatorT = image_allocator>
class unsampled_image
    : public detail::image_base<unsampled_image<Dimensions, AllocatorT>, Dimensions, AllocatorT> {
public:
  template <class... Options>
  unsampled_image(image_format format, const range<Dimensions>& size, const Options&... options)
      : unsampled_image::image_base(format, size, options...) {}
  template <class Pointer, class... Options>
  unsampled_image(const Pointer&, image_format format, const range<Dimensions>& size,
                  const Options&... options)
      : unsampled_image::image_base(format, size, options...) {}

  template <class DataT, access_mode Mode = detail::tagged_mode<DataT>,
            image_target Target = image_target::device>
  unsampled_image_accessor<DataT, Dimensions, Mode, Target> get_access(handler& group,
                                                                       const property_list& properties = {}) {
    return {*this, group, properties};
  }
  template <class DataT, access_mode Mode = detail::tagged_mode<DataT>>
  host_unsampled_image_accessor<DataT, Dimensions, Mode>
  get_host_access(const property_list& properties = {}) {
    return {*this, properties};
  }

  // An image that nothing can write has nothing to write back.
  template <class Destination = std::nullptr_t> void set_final_data(Destination = nullptr) {}
  void set_write_back(bool = true) {}
};

template <int Dimensions = 1, class AllocatorT = image_allocator>
class sampled_image
    : public detail::image_base<sampled_image<Dimensions, AllocatorT>, Dimensions, AllocatorT> {
public:
  template <class Pointer, class... Options>
  sampled_image(const Pointer&, image_format format, image_sampler, const range<Dimensions>& size,
                const Options&... options)
      : sampled_image::image_base(format, size, options...) {}

  template <class DataT, image_target Target = image_target::device>
  sampled_image_accessor<DataT, Dimensions, Target> get_access(handler& group,
                                                               const property_list& properties = {}) {
    return {*this, group, properties};
  }
  template <class DataT>
  host_sampled_image_accessor<DataT, Dimensions> get_host_access(const property_list& properties = {}) {
    return {*this, properties};
  }
};

template <class Property, int Dimensions, class AllocatorT>
struct is_property_of<Property, unsampled_image<Dimensions, AllocatorT>>
    : is_property_of<Property, detail::any_image> {};
template <class Property, int Dimensions, class AllocatorT>
struct is_property_of<Property, sampled_image<Dimensions, AllocatorT>>
    : is_property_of<Property, detail::any_image> {};
template <class DataT, int Dimensions, access_mode Mode, image_target Target>
struct is_property_of<property::no_init, unsampled_image_accessor<DataT, Dimensions, Mode, Target>>
    : std::true_type {};
template <class DataT, int Dimensions, access_mode Mode>
struct is_property_of<property::no_init, host_unsampled_image_accessor<DataT, Dimensions, Mode>>
    : std::true_type {};

} // namespace sycl

template <int Dimensions, class AllocatorT>
struct std::hash<sycl::unsampled_image<Dimensions, AllocatorT>> : sycl::detail::reference_hash {};
template <int Dimensions, class AllocatorT>
struct std::hash<sycl::sampled_image<Dimensions, AllocatorT>> : sycl::detail::reference_hash {};
template <class DataT, int Dimensions, sycl::access_mode Mode, sycl::image_target Target>
struct std::hash<sycl::unsampled_image_accessor<DataT, Dimensions, Mode, Target>>
    : sycl::detail::image_accessor_hash {};
template <class DataT, int Dimensions, sycl::access_mode Mode>
struct std::hash<sycl::host_unsampled_image_accessor<DataT, Dimensions, Mode>>
    : sycl::detail::image_accessor_hash {};
template <class DataT, int Dimensions, sycl::image_target Target>
struct std::hash<sycl::sampled_image_accessor<DataT, Dimensions, Target>>
    : sycl::detail::image_accessor_hash {};
template <class DataT, int Dimensions>
struct std::hash<sycl::host_sampled_image_accessor<DataT, Dimensions>> : sycl::detail::image_accessor_hash {};
