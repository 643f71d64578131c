// The part of buffers and accessors that does not depend on their types.
#pragma once

#include <sycl/detail/builtins.hpp>
#include <sycl/detail/export.hpp>
#include <sycl/property_list.hpp>

#include <functional>

namespace sheaf::sched {
class buffer;
} // namespace sheaf::sched

namespace sycl {

class handler;

namespace detail {

class buffer_impl;

// A buffer's host memory, as its constructor found it.
struct buffer_source {
  void* data = nullptr;
  bool writable = false;
  bool usable_in_place = false; // writable, or of elements that no accessor can write
  std::shared_ptr<const void> owner;
  std::function<std::shared_ptr<void>()> allocate; // empty for the default allocator
};

// Part of a row-major array, in elements and by axis: axis 0 is the last dimension.
struct element_box {
  std::size_t element_size = 1;
  std::size_t array[3] = {1, 1, 1};
  std::size_t extent[3] = {1, 1, 1};
  std::size_t offset[3] = {0, 0, 0};

  template <class Range, class Id>
  static element_box of(std::size_t element_size, const Range& array, const Range& extent, const Id& offset) {
    element_box box{element_size};
    for (int d = 0, axis = Range::dimensions - 1; axis >= 0; ++d, --axis) {
      box.array[axis] = array[d];
      box.extent[axis] = extent[d];
      box.offset[axis] = offset[d];
    }
    return box;
  }
};

SHEAF_API std::shared_ptr<buffer_impl> make_buffer(const element_box& whole, std::size_t alignment,
                                                   buffer_source source, const property_list& properties);
SHEAF_API std::shared_ptr<buffer_impl> make_sub_buffer(const std::shared_ptr<buffer_impl>& parent,
                                                       const element_box& part);
SHEAF_API bool is_sub_buffer(const buffer_impl& buffer) noexcept;
SHEAF_API const property_list& properties_of(const buffer_impl& buffer) noexcept;
// Host memory for the first contents of a buffer that has not been used yet.
SHEAF_API void* initialise_on_host(buffer_impl& buffer);
// `write` is given the final contents; without one, nothing is written back.
SHEAF_API void set_final_data(buffer_impl& buffer, std::function<void(const void*, std::size_t)> write);
SHEAF_API void set_write_back(buffer_impl& buffer, bool wanted);
// Throws errc::invalid unless `view` has as many bytes as the buffer.
SHEAF_API void check_reinterpretation(const buffer_impl& buffer, const element_box& view);

struct accessor_fields {
  void* data = nullptr; // the first element accessed, once bound
  sheaf::sched::buffer* target = nullptr;
  std::size_t first_byte = 0; // of `data`, in the target
  std::uint32_t id = 0;       // shared by an accessor and its copies; zero without a buffer
  bool writes : 1, on_host : 1, is_placeholder : 1, no_init : 1;
  bool discards : 1, covers_buffer : 1, is_misaligned : 1;
};

// Copying a closure into a command copies its accessors, and that is how the runtime finds and binds them.
// In device code they are plain data.
struct accessor_core : accessor_fields {
  accessor_core() noexcept : accessor_fields() {}
  accessor_core(const accessor_core& other) : accessor_fields(other) {
    if (!__sheaf_is_device()) report_copy();
  }
  accessor_core& operator=(const accessor_core&) = default;

  // Completes the fields, given those that the accessor's type and properties decide.
  SHEAF_API void attach(buffer_impl& buffer, const element_box& box);
  // Adds the requirement, and binds `data`.
  SHEAF_API void require_in(handler& commands);
  // Waits for the buffer and binds `data`. Commands that conflict wait for as long as the result lives.
  SHEAF_API std::shared_ptr<void> hold_on_host(const std::shared_ptr<buffer_impl>& buffer);

private:
  SHEAF_API void report_copy();
};

struct local_accessor_fields {
  static constexpr std::uint32_t alignment = 16; // so that a GPU can load vectors

  std::uint32_t offset = 0; // in the work-group's local memory
  std::uint32_t id = 0;
  bool no_init = false;
};

struct local_accessor_core : local_accessor_fields {
  local_accessor_core() = default;
  local_accessor_core(const local_accessor_core& other) : local_accessor_fields(other) {
    if (!__sheaf_is_device()) report_copy();
  }
  local_accessor_core& operator=(const local_accessor_core&) = default;

  SHEAF_API void reserve_in(handler& commands, const element_box& box, std::size_t element_alignment);

private:
  SHEAF_API void report_copy() const noexcept;
};

} // namespace detail
} // namespace sycl
