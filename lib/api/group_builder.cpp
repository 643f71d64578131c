#include "api/group_builder.hpp"

#include "api/closure_members.hpp"
#include "sched/launch.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

#include <cstring>
#include <set>

namespace sheaf::api {
namespace {

using sched::operation;
using sycl::detail::accessor_fields;

constinit thread_local group_builder* innermost_builder = nullptr;

using sycl::detail::value_from_bytes;

} // namespace

group_builder::group_builder(backend::device& device,
                             const std::shared_ptr<backend::context>& context) noexcept
    : device_(device), context_(context), outer_(std::exchange(innermost_builder, this)) {}

group_builder::~group_builder() {
  innermost_builder = outer_;
  if (destroy_body_ != nullptr) destroy_body_(bytes_.data());
}

sched::command_group& group_builder::build(sycl::detail::group_function function,
                                           sycl::detail::event_view after) {
  depend_on(after);
  function(handler_);
  if (submission_.kind == operation::kernel) finish_kernel();
  return submission_;
}

sched::command_group& group_builder::begin(operation kind) {
  if (submission_.kind != operation::empty)
    fail(errc::invalid, "a command group holds at most one command, and this one already has: {}",
         submission_.name());
  submission_.kind = kind;
  return submission_;
}

void group_builder::depend_on(sycl::detail::event_view events) {
  for (const sycl::event& event : events) {
    sched::ticket* dependency = sycl::detail::impl_of(event);
    if (dependency != nullptr && !dependency->is_finished())
      submission_.dependencies.emplace_back(dependency);
  }
}

void group_builder::add_epilogue(std::function<void()> step) {
  if (!submission_.epilogue)
    submission_.epilogue = std::move(step);
  else
    submission_.epilogue = [first = std::move(submission_.epilogue), second = std::move(step)] {
      first(), second();
    };
}

std::byte* group_builder::reserve_bytes(std::size_t size) {
  if (size > sizeof stack_) heap_ = std::make_unique<chunk[]>(divide_up(size, sizeof(chunk)));
  bytes_ = {reinterpret_cast<std::byte*>(heap_ != nullptr ? heap_.get() : stack_), size};
  submission_.bytes.borrow(bytes_);
  return bytes_.data();
}

sched::requirement& group_builder::require(const accessor_fields& access) {
  if (sched::requirement* known = requirement_of(submission_, access.id)) return *known;
  sched::buffer& target = *access.target;
  if (access.is_misaligned && !access.on_host)
    fail(errc::invalid,
         "a sub-buffer must start at a multiple of {} bytes (info::device::mem_base_addr_align)",
         backend::base_alignment);
  memory::replica& replica = target.replicas.locate(access.on_host || runs_on_host() ? nullptr : &device_);
  buffers_.push_back(target.owner.lock());
  return submission_.requirements.emplace_back(
      sched::requirement{target.shared_from_this(), &replica, access.id, access.writes,
                         !(access.discards && access.covers_buffer), nullptr});
}

std::uint32_t group_builder::reserve_local_memory(std::size_t size, std::size_t alignment) {
  const std::size_t offset = round_up(local_memory_size_, alignment);
  if (size > UINT32_MAX || offset + size > UINT32_MAX || alignment > abi::max_argument_alignment)
    fail(errc::memory_allocation,
         "a local accessor needs {} bytes aligned to {}, but {} has {} aligned to {}", size, alignment,
         device_.name(), device_.info().local_memory_size, abi::max_argument_alignment);
  local_memory_size_ = offset + size;
  return static_cast<std::uint32_t>(offset);
}

void group_builder::use_clusters(const sycl::detail::launch_shape& work_groups) {
  device_.require(sycl::aspect::ext_oneapi_cuda_cluster_group, "a launch with a cluster_size");
  cluster_ = work_groups;
}

void group_builder::refuse_clusters(std::string_view form) const {
  if (cluster_) fail(errc::nd_range, "a cluster_size needs a launch over an nd_range, not {}", form);
}

std::byte* group_builder::begin_kernel(const program::loaded_kernel& kernel,
                                       const sycl::detail::launch_shape& shape, std::size_t body_size) {
  const std::size_t size = std::max<std::size_t>(body_size, kernel.entry.argument_size);
  if (size > device_.info().max_argument_size)
    fail(errc::kernel_argument, "the arguments of kernel {} take {} bytes, but {} allows at most {}",
         kernel.name, size, device_.name(), device_.info().max_argument_size);
  abi::launch_command launch{kernel.handle, nullptr, static_cast<std::uint32_t>(size), 0, {}, {}, 0, {}};
  if (std::exchange(uses_real_groups_, false)) launch.kernel = kernel.real_group_handle;
  if (cluster_) {
    if (kernel.entry.kind == abi::kernel_kind::single_task) refuse_clusters("a single task");
    if (!shape.has_groups || kernel.entry.kind == abi::kernel_kind::range) refuse_clusters("a range");
    sched::set_clusters(launch, device_, *cluster_, shape.dimensions);
  }
  sched::set_shape(launch, kernel, shape);
  // Only now, so that residence is checked once, when the local memory is known.
  if ((uses_root_sync_ || kernel.entry.is_cooperative != 0) && kernel.entry.kind != abi::kernel_kind::range)
    launch.flags |= abi::launch_is_cooperative;

  begin(operation::kernel);
  submission_.kernel = kernel.shared_from_this();
  submission_.dimensions = shape.dimensions;
  submission_.command.kind = abi::command_kind::launch;
  submission_.command.launch = launch;
  // Graphs compare arguments, so padding must not differ by chance.
  return static_cast<std::byte*>(std::memset(reserve_bytes(size), 0, size));
}

void group_builder::launch_object(const sycl::kernel& object, const sycl::detail::launch_shape& shape) {
  using sycl::detail::from_impl;
  begin_kernel(
      handler_.bundle_.use(object, from_impl<sycl::context>(context_), from_impl<sycl::device>(&device_)),
      shape, 0);
  launches_object_ = true;
}

void group_builder::store_argument(int index, const sycl::detail::kernel_argument& argument) {
  arguments_.store(index, argument);
  if (argument.kind == argument_category::buffer)
    if (const auto access = value_from_bytes<accessor_fields>(static_cast<const std::byte*>(argument.bytes));
        access.id != 0)
      require(access);
}

void group_builder::finish_kernel() {
  const program::loaded_kernel& kernel = *submission_.kernel;
  if (launches_object_) captures_local_memory_ = arguments_.pack(submission_);
  if (!dynamic_local_memory_.empty() && added_to_graph == nullptr)
    fail(errc::invalid,
         "kernel {} captures dynamic local memory, so it can only be given to command_graph::add",
         kernel.name);
  bind_accessors();
  if (scratch_size_)
    make_room_for_scratch(*scratch_size_);
  else if (kernel.entry.uses_scratch_memory != 0)
    fail(errc::memory_allocation,
         "kernel {} uses scratch memory, but its launch has no work_group_scratch_size", kernel.name);

  if (kernel.entry.kind == abi::kernel_kind::nd_range || kernel.entry.kind == abi::kernel_kind::foreign)
    sched::set_local_memory(submission_.command.launch, kernel, local_memory_size_);
  else if (captures_local_memory_)
    fail(errc::kernel_argument,
         "kernel {} uses a local accessor, which needs an nd_range or a hierarchical launch", kernel.name);

  const sycl::detail::bundle_use& bundle = handler_.bundle_;
  if (bundle.has_bundle()) bundle.check_bundle(kernel, sycl::detail::from_impl<sycl::context>(context_));
  if (!kernel.specialization_constants.empty()) bundle.write_constants(kernel, bytes_.data());
}

// Any function finds the scratch memory without being told where, so it is the accessors that move.
void group_builder::make_room_for_scratch(std::size_t size) {
  const program::loaded_kernel& kernel = *submission_.kernel;
  if (kernel.entry.kind != abi::kernel_kind::nd_range && kernel.entry.kind != abi::kernel_kind::foreign)
    fail(errc::kernel_argument, "kernel {} has a work_group_scratch_size, which needs an nd_range",
         kernel.name);
  if (size > device_.info().local_memory_size)
    fail(errc::memory_allocation, "kernel {} asks for {} bytes of scratch memory, but {} has {}", kernel.name,
         size, device_.name(), device_.info().local_memory_size);
  const std::size_t room = local_memory_size_ != 0 ? round_up(size, abi::max_argument_alignment) : size;
  local_memory_size_ += room;

  std::set<std::uint32_t> offsets(local_accessor_offsets_.begin(), local_accessor_offsets_.end());
  for (const closure_member& member : members_of(kernel.entry))
    if (member.category() == argument_category::local) offsets.insert(member.offset);
  for (const given_argument& argument : arguments_.by_index())
    if (launches_object_ && argument.kind == argument_category::local) offsets.insert(argument.offset);
  static_assert(offsetof(sycl::detail::local_accessor_fields, offset) == 0);
  for (const std::uint32_t offset : offsets) {
    const std::uint32_t moved = value_from_bytes<std::uint32_t>(bytes_.data() + offset) + room;
    std::memcpy(bytes_.data() + offset, &moved, sizeof moved);
  }
}

void group_builder::bind_accessors() {
  for (const std::uint32_t offset : submission_.accessor_offsets) {
    const auto access = value_from_bytes<accessor_fields>(bytes_.data() + offset);
    if (access.id == 0) continue;
    const sched::requirement* required = requirement_of(submission_, access.id);
    if (required == nullptr)
      fail(errc::kernel_argument,
           "kernel {} uses an accessor that is not of its command group; give a placeholder to "
           "handler::require",
           submission_.kernel->name);
    const void* address = required->replica->address + access.first_byte;
    std::memcpy(bytes_.data() + offset + offsetof(accessor_fields, data), &address, sizeof address);
  }
}

// A task that cannot ask for native memory has no use for data on the device, whatever its accessors'
// targets.
void group_builder::begin_host_work(operation kind, bool uses_interop) {
  begin(kind).uses_interop = uses_interop;
  if (runs_on_host())
    for (sched::requirement& access : submission_.requirements)
      access.replica = &access.target->replicas.locate(nullptr);
  copies_host_function_ = true;
}

void group_builder::set_host_function(std::function<void(const sched::host_call&)> function) {
  copies_host_function_ = false;
  submission_.host_function = std::move(function);
}

std::optional<std::uint32_t> group_builder::offset_in_arguments(const void* address) const noexcept {
  const std::size_t offset =
      reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(bytes_.data());
  if (offset >= bytes_.size()) return std::nullopt;
  return static_cast<std::uint32_t>(offset);
}

void group_builder::report_copy(sycl::detail::accessor_core& copy) {
  group_builder* self = innermost_builder;
  if (self == nullptr) return;
  if (const auto offset = self->offset_in_arguments(&copy)) {
    self->submission_.accessor_offsets.push_back(*offset);
  } else if (self->copies_host_function_ && copy.id != 0) {
    // One that is not required may be for a command that the task submits.
    if (const sched::requirement* required = requirement_of(self->submission_, copy.id))
      copy.data = required->replica->address + copy.first_byte;
  }
}

void group_builder::report_copy(const sycl::detail::local_accessor_core& copy) noexcept {
  group_builder* self = innermost_builder;
  const auto offset = self != nullptr && copy.id != 0 ? self->offset_in_arguments(&copy) : std::nullopt;
  if (!offset) return;
  self->captures_local_memory_ = true;
  if (self->scratch_size_) self->local_accessor_offsets_.push_back(*offset);
}

void group_builder::report_copy(const void* accessor, const std::shared_ptr<graph_parameter>& local_memory) {
  group_builder* self = innermost_builder;
  if (const auto offset = self != nullptr ? self->offset_in_arguments(accessor) : std::nullopt)
    self->dynamic_local_memory_.emplace_back(*offset, local_memory);
}

} // namespace sheaf::api
