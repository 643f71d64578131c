#include "api/group_builder.hpp"
#include "api/native_command_stream.hpp"
#include "memory/commands.hpp"
#include "memory/peers.hpp"
#include "memory/usm.hpp"
#include "support/error.hpp"

#include <cstring>

namespace sycl {
namespace {

using sheaf::api::group_builder;
using sheaf::memory::region;
using sheaf::sched::command_group;
using sheaf::sched::operation;

// `pitch` and `width` count elements.
region rows_at(const void* start, std::size_t pitch, std::size_t width, std::size_t height,
               std::size_t element_size) {
  if (width > pitch)
    sheaf::fail(errc::invalid, "a row of {} elements is wider than its pitch of {}", width, pitch);
  std::size_t pitch_bytes = 0;
  std::size_t all_bytes = 0;
  if (__builtin_mul_overflow(pitch, element_size, &pitch_bytes) ||
      __builtin_mul_overflow(pitch_bytes, height, &all_bytes) || all_bytes > PTRDIFF_MAX)
    sheaf::fail(errc::invalid, "{} x {} elements of {} bytes are more than memory can hold", height, pitch,
                element_size);
  region rows = sheaf::memory::bytes_at(start, width * element_size);
  rows.height = height;
  rows.row_pitch = pitch_bytes;
  if (rows.size() == 0) return rows;
  if (start == nullptr)
    sheaf::fail(errc::invalid, "cannot copy or fill {} bytes at a null pointer", rows.size());
  sheaf::memory::require_within_allocation(start, all_bytes - pitch_bytes + rows.width);
  return rows;
}

region elements_of(group_builder& builder, const detail::copy_operand& operand) {
  const detail::element_box& box = operand.box;
  const std::size_t row_pitch = box.array[0] * box.element_size;
  std::byte* start = nullptr;
  if (operand.access->id != 0)
    start = builder.require(*operand.access).replica->address + operand.access->first_byte;
  return {start,     box.extent[0] * box.element_size, box.extent[1], box.extent[2],
          row_pitch, row_pitch * box.array[1]};
}

// What is about to be overwritten entirely need not be brought to the device first.
void note_overwrite(group_builder& builder, const detail::copy_operand& destination) {
  if (destination.access != nullptr && destination.access->covers_buffer)
    builder.require(*destination.access).needs_contents = false;
}

void set_copy(group_builder& builder, const region& destination, const region& source) {
  command_group& submission = builder.begin(operation::copy);
  std::vector<sheaf::abi::command> rest;
  submission.command = sheaf::memory::copy_region(destination, source, rest);
  if (rest.empty()) return;
  rest.insert(rest.begin(), submission.command);
  submission.sequence = std::make_shared<std::vector<sheaf::abi::command>>(std::move(rest));
}

void set_fill(group_builder& builder, operation kind, const region& destination, const void* pattern,
              std::size_t pattern_size) {
  builder.begin(kind).command = sheaf::memory::fill_region(destination, nullptr, pattern_size);
  std::memcpy(builder.reserve_bytes(pattern_size), pattern, pattern_size);
}

// A GPU would fault on the program's own memory, so the host fills that.
void set_fill_of_rows(group_builder& builder, operation kind, const region& rows, const void* pattern,
                      std::size_t pattern_size) {
  if (rows.size() != 0)
    sheaf::memory::require_reach(builder.device(), builder.context(), rows.start, "the memory to fill");
  if (builder.device().info().type != sheaf::abi::device_type::gpu || rows.size() == 0 ||
      !sheaf::memory::is_ordinary_memory(rows.start, builder.context()))
    return set_fill(builder, kind, rows, pattern, pattern_size);
  builder.begin_host_work(operation::host_task, false);
  builder.set_host_function(
      [rows, bytes = std::string(static_cast<const char*>(pattern), pattern_size)](const auto&) {
        for (std::uint64_t row = 0; row < rows.height; ++row)
          for (std::uint64_t done = 0; done < rows.width; done += bytes.size())
            std::memcpy(rows.start + row * rows.row_pitch + done, bytes.data(), bytes.size());
      });
}

void set_hint(group_builder& builder, operation kind, const sheaf::abi::hint_command& hint) {
  sheaf::abi::command& command = builder.begin(kind).command;
  if (hint.address == nullptr || hint.size == 0) return;
  command.kind = sheaf::abi::command_kind::hint;
  command.hint = hint;
}

} // namespace

void handler::depends_on(detail::event_view events) { builder_.depend_on(events); }

void* handler::begin_kernel(sheaf::abi::kernel_slot* slot, const detail::launch_shape& shape,
                            std::size_t size) {
  return builder_.begin_kernel(sheaf::program::kernel_for(slot, builder_.device(), *builder_.context()),
                               shape, size);
}

void handler::destroy_body_with(void (*destroy)(void*)) noexcept { builder_.destroy_body_with(destroy); }

void handler::launch_object(const kernel& object, const detail::launch_shape& shape) {
  builder_.launch_object(object, shape);
}

void handler::store_argument(int index, const detail::kernel_argument& argument) {
  builder_.store_argument(index, argument);
}

void handler::begin_host_work(host_work kind) {
  builder_.begin_host_work(kind == host_work::native_command ? operation::native : operation::host_task,
                           kind != host_work::task);
}

void handler::set_host_function(void* closure, void (*call)(void*, const interop_handle&),
                                void (*destroy)(void*)) {
  builder_.set_host_function([owned = std::shared_ptr<void>(closure, destroy), call,
                              owner = builder_.submitted_to](const sheaf::sched::host_call& native) {
    const sheaf::api::native_command_stream offered(owner, native.native_stream);
    call(owned.get(), detail::from_impl<interop_handle>(native));
  });
}

void handler::copy_rows(void* destination, std::size_t destination_pitch, const void* source,
                        std::size_t source_pitch, std::size_t width, std::size_t height,
                        std::size_t element_size) {
  set_copy(builder_, rows_at(destination, destination_pitch, width, height, element_size),
           rows_at(source, source_pitch, width, height, element_size));
}

void handler::fill_rows(void* destination, std::size_t pitch, const void* pattern, std::size_t pattern_size,
                        std::size_t width, std::size_t height) {
  set_fill_of_rows(builder_, operation::fill, rows_at(destination, pitch, width, height, pattern_size),
                   pattern, pattern_size);
}

void handler::ext_oneapi_memset2d(void* destination, std::size_t pitch, int value, std::size_t width,
                                  std::size_t height) {
  const auto pattern = static_cast<unsigned char>(value);
  set_fill_of_rows(builder_, operation::memset, rows_at(destination, pitch, width, height, 1), &pattern, 1);
}

void handler::copy_elements(const detail::copy_operand& destination, const detail::copy_operand& source) {
  region to = destination.access != nullptr ? elements_of(builder_, destination) : region{};
  region from = source.access != nullptr ? elements_of(builder_, source) : region{};
  if (destination.access == nullptr) to = rows_at(destination.address, from.size(), from.size(), 1, 1);
  if (source.access == nullptr) from = rows_at(source.address, to.size(), to.size(), 1, 1);
  if (to.size() < from.size())
    sheaf::fail(errc::invalid, "cannot copy {} bytes to an accessor of {}", from.size(), to.size());
  set_copy(builder_, to, from);
  if (to.size() == from.size() && to.start != from.start) note_overwrite(builder_, destination);
}

void handler::fill_elements(const detail::copy_operand& destination, const void* pattern) {
  set_fill(builder_, operation::fill, elements_of(builder_, destination), pattern,
           destination.box.element_size);
  note_overwrite(builder_, destination);
}

void handler::bring_to_host(const detail::accessor_core& access) {
  builder_.begin(operation::update_host);
  if (access.id == 0) return;
  sheaf::sched::requirement& required = builder_.require(access);
  required.replica = &required.target->replicas.locate(nullptr);
  required.writes = false;
  required.needs_contents = true;
}

void handler::keep_until_done(std::shared_ptr<const void> memory) {
  builder_.add_epilogue([kept = std::move(memory)] {});
}

void handler::prefetch(const void* address, std::size_t size) {
  set_hint(builder_, operation::prefetch, {address, size, sheaf::abi::hint_command::prefetch});
}

void handler::mem_advise(const void* address, std::size_t size, int advice) {
  set_hint(builder_, operation::advise, {address, size, advice});
}

void handler::ext_oneapi_barrier() { builder_.begin(operation::barrier).follows_queue = true; }

void handler::ext_oneapi_barrier(const std::vector<event>& wait_list) {
  builder_.begin(operation::barrier);
  builder_.depend_on(wait_list);
}

namespace detail {

launch_limits handler_access::limits(handler& commands, sheaf::abi::kernel_slot* slot) {
  const sheaf::abi::device_info& device = commands.builder_.device().info();
  const sheaf::program::loaded_kernel& kernel =
      sheaf::program::kernel_for(slot, commands.builder_.device(), *commands.builder_.context());
  const auto [x, y, z] = kernel.entry.required_group_size;
  return {device.compute_units,
          device.max_items_per_compute_unit,
          kernel.limits.max_group_size,
          {x, y, z},
          device.type == sheaf::abi::device_type::gpu};
}

void handler_access::bind_scratch(handler& commands, std::size_t offset, std::size_t size) {
  commands.builder_.submission().partials = {std::max(size, sheaf::sched::partials_request::zeroed_size),
                                             static_cast<std::uint32_t>(offset)};
}

void handler_access::after_command(handler& commands, std::function<void()> step) {
  commands.builder_.add_epilogue(std::move(step));
}

void handler_access::use_root_sync(handler& commands) noexcept { commands.builder_.use_root_sync(); }

void handler_access::use_scratch_memory(handler& commands, std::size_t size) noexcept {
  commands.builder_.use_scratch_memory(size);
}

void handler_access::use_clusters(handler& commands, const launch_shape& work_groups) {
  commands.builder_.use_clusters(work_groups);
}

void handler_access::fix_shape(handler& commands) noexcept {
  commands.builder_.submission().has_fixed_shape = true;
}

device handler_access::get_device(handler& commands) {
  return from_impl<device>(&commands.builder_.device());
}

context handler_access::get_context(handler& commands) {
  return from_impl<context>(commands.builder_.context());
}

} // namespace detail
} // namespace sycl
