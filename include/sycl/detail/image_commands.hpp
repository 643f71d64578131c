// The commands of sycl_ext_oneapi_bindless_images, which handlers and queues both have.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/event.hpp>
#include <sycl/ext/oneapi/bindless_images_mem_handle.hpp>
#include <sycl/range.hpp>

namespace sycl {

class handler;
class queue;

namespace ext::oneapi::experimental {
struct image_descriptor;
struct external_semaphore;
} // namespace ext::oneapi::experimental

namespace detail {

// One side of a copy. It borrows all that it points to.
struct image_copy_side {
  enum class layout : unsigned {
    opaque, // `memory` is an image_mem_handle's
    packed, // rows of `extent`, or else of the descriptor, without gaps
    pitched,
    either, // pitched if it is the device's side, and packed if it is the host's
  };

  layout is;
  std::uintptr_t memory;
  const ext::oneapi::experimental::image_descriptor* descriptor;
  const range<3>* offset; // null for none
  const range<3>* extent;
  std::size_t row_pitch;
};

// Without an extent, all that the source's descriptor describes is copied.
SHEAF_API void copy_image(handler& commands, const image_copy_side& source,
                          const image_copy_side& destination, const range<3>* extent, event_view after);
SHEAF_API event copy_image(queue& target, const image_copy_side& source, const image_copy_side& destination,
                           const range<3>* extent, event_view after);

[[noreturn]] SHEAF_API void refuse_external_memory(const char* function);
[[noreturn]] SHEAF_API void refuse_external_semaphore(const char* function);

// Offsets and extents count pixels, with the width first and layers last. Pitches count bytes.
template <class Derived, class Result> class image_commands {
  using handle = ext::oneapi::experimental::image_mem_handle;
  using descriptor = const ext::oneapi::experimental::image_descriptor&;
  using semaphore = const ext::oneapi::experimental::external_semaphore&;
  using box = const range<3>&;
  using layout = image_copy_side::layout;

public:
  // Between the host and an image's memory.
  Result ext_oneapi_copy(const void* source, handle destination, descriptor shape, event_view after = {}) {
    return copy_sides(rows(layout::packed, source, shape), opaque(destination, shape), nullptr, after);
  }
  Result ext_oneapi_copy(const void* source, box from, box source_extent, handle destination, box to,
                         descriptor shape, box extent, event_view after = {}) {
    return copy_sides(rows(layout::packed, source, shape, 0, &from, &source_extent),
                      opaque(destination, shape, &to), &extent, after);
  }
  Result ext_oneapi_copy(handle source, void* destination, descriptor shape, event_view after = {}) {
    return copy_sides(opaque(source, shape), rows(layout::packed, destination, shape), nullptr, after);
  }
  Result ext_oneapi_copy(handle source, box from, descriptor shape, void* destination, box to,
                         box destination_extent, box extent, event_view after = {}) {
    return copy_sides(opaque(source, shape, &from),
                      rows(layout::packed, destination, shape, 0, &to, &destination_extent), &extent, after);
  }

  // Between the host and pitched USM, in either direction.
  Result ext_oneapi_copy(const void* source, void* destination, descriptor shape, std::size_t pitch,
                         event_view after = {}) {
    return copy_sides(rows(layout::either, source, shape, pitch),
                      rows(layout::either, destination, shape, pitch), nullptr, after);
  }
  Result ext_oneapi_copy(const void* source, box from, void* destination, box to, descriptor shape,
                         std::size_t pitch, box host_extent, box extent, event_view after = {}) {
    return copy_sides(rows(layout::either, source, shape, pitch, &from, &host_extent),
                      rows(layout::either, destination, shape, pitch, &to, &host_extent), &extent, after);
  }

  // From one image to another, each in its own memory or in pitched USM.
  Result ext_oneapi_copy(handle source, handle destination, descriptor shape, event_view after = {}) {
    return ext_oneapi_copy(source, shape, destination, shape, after);
  }
  Result ext_oneapi_copy(handle source, descriptor source_shape, handle destination,
                         descriptor destination_shape, event_view after = {}) {
    return copy_sides(opaque(source, source_shape), opaque(destination, destination_shape), nullptr, after);
  }
  Result ext_oneapi_copy(handle source, box from, descriptor source_shape, handle destination, box to,
                         descriptor destination_shape, box extent, event_view after = {}) {
    return copy_sides(opaque(source, source_shape, &from), opaque(destination, destination_shape, &to),
                      &extent, after);
  }
  Result ext_oneapi_copy(handle source, descriptor source_shape, void* destination,
                         descriptor destination_shape, std::size_t pitch, event_view after = {}) {
    return copy_sides(opaque(source, source_shape),
                      rows(layout::pitched, destination, destination_shape, pitch), nullptr, after);
  }
  Result ext_oneapi_copy(handle source, box from, descriptor source_shape, void* destination, box to,
                         descriptor destination_shape, std::size_t pitch, box extent, event_view after = {}) {
    return copy_sides(opaque(source, source_shape, &from),
                      rows(layout::pitched, destination, destination_shape, pitch, &to), &extent, after);
  }
  Result ext_oneapi_copy(const void* source, descriptor source_shape, std::size_t pitch, handle destination,
                         descriptor destination_shape, event_view after = {}) {
    return copy_sides(rows(layout::pitched, source, source_shape, pitch),
                      opaque(destination, destination_shape), nullptr, after);
  }
  Result ext_oneapi_copy(const void* source, box from, descriptor source_shape, std::size_t pitch,
                         handle destination, box to, descriptor destination_shape, box extent,
                         event_view after = {}) {
    return copy_sides(rows(layout::pitched, source, source_shape, pitch, &from),
                      opaque(destination, destination_shape, &to), &extent, after);
  }
  Result ext_oneapi_copy(const void* source, descriptor source_shape, std::size_t source_pitch,
                         void* destination, descriptor destination_shape, std::size_t destination_pitch,
                         event_view after = {}) {
    return copy_sides(rows(layout::pitched, source, source_shape, source_pitch),
                      rows(layout::pitched, destination, destination_shape, destination_pitch), nullptr,
                      after);
  }
  Result ext_oneapi_copy(const void* source, box from, descriptor source_shape, std::size_t source_pitch,
                         void* destination, box to, descriptor destination_shape,
                         std::size_t destination_pitch, box extent, event_view after = {}) {
    return copy_sides(rows(layout::pitched, source, source_shape, source_pitch, &from),
                      rows(layout::pitched, destination, destination_shape, destination_pitch, &to), &extent,
                      after);
  }

  Result ext_oneapi_wait_external_semaphore(semaphore /*awaited*/, event_view /*after*/ = {}) {
    refuse_external_semaphore("ext_oneapi_wait_external_semaphore");
  }
  Result ext_oneapi_wait_external_semaphore(semaphore awaited, std::uint64_t /*value*/,
                                            event_view after = {}) {
    return ext_oneapi_wait_external_semaphore(awaited, after);
  }
  Result ext_oneapi_signal_external_semaphore(semaphore /*signalled*/, event_view /*after*/ = {}) {
    refuse_external_semaphore("ext_oneapi_signal_external_semaphore");
  }
  Result ext_oneapi_signal_external_semaphore(semaphore signalled, std::uint64_t /*value*/,
                                              event_view after = {}) {
    return ext_oneapi_signal_external_semaphore(signalled, after);
  }

private:
  static image_copy_side opaque(handle memory, descriptor shape, const range<3>* offset = nullptr) {
    return {layout::opaque, memory.raw_handle, &shape, offset, nullptr, 0};
  }
  static image_copy_side rows(layout is, const void* address, descriptor shape, std::size_t pitch = 0,
                              const range<3>* offset = nullptr, const range<3>* extent = nullptr) {
    return {is, reinterpret_cast<std::uintptr_t>(address), &shape, offset, extent, pitch};
  }
  Result copy_sides(const image_copy_side& source, const image_copy_side& destination, const range<3>* extent,
                    event_view after) {
    return detail::copy_image(static_cast<Derived&>(*this), source, destination, extent, after);
  }
};

} // namespace detail
} // namespace sycl

#include <sycl/detail/epilogue.hpp>
