#include "api/graph_parameter.hpp"

#include "api/group_builder.hpp"
#include "sched/launch.hpp"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

#include <cstring>

namespace sheaf::api {
namespace {

using sycl::detail::accessor_fields;
using sycl::detail::kernel_argument;

using sycl::detail::value_from_bytes;

template <typename Value> void store_into(graph::work& kernel, std::size_t offset, const Value& value) {
  std::memcpy(kernel.bytes.data() + offset, static_cast<const void*>(&value), sizeof value);
}

bool is_foreign(const graph::work& kernel) { return kernel.kernel->entry.kind == abi::kernel_kind::foreign; }

std::ptrdiff_t count_uses(const graph::work& kernel, std::span<const given_argument> arguments,
                          std::uint32_t accessor_id) {
  if (is_foreign(kernel))
    return std::ranges::count_if(arguments, [&](const given_argument& each) {
      return each.kind == argument_category::buffer && accessor_id_at(each.bytes.data()) == accessor_id;
    });
  return std::ranges::count_if(kernel.accessor_offsets, [&](std::uint32_t offset) {
    return accessor_id_at(kernel.bytes.data() + offset) == accessor_id;
  });
}

explicit_command& explicit_command_of(sycl::handler& commands) {
  explicit_command* command = sycl::detail::handler_access::builder(commands).added_to_graph;
  if (command == nullptr)
    fail(errc::invalid,
         "a dynamic parameter can only be used in a command group given to command_graph::add");
  return *command;
}

} // namespace

void local_layout::apply(graph::work& kernel) const {
  std::size_t end = fixed_size;
  for (const array& each : arrays) {
    std::size_t bytes = each.size.element_size;
    for (const std::size_t extent : each.size.extent)
      if (__builtin_mul_overflow(bytes, extent, &bytes) || bytes > UINT32_MAX) bytes = UINT32_MAX;
    const std::size_t alignment =
        std::max<std::size_t>(each.alignment, sycl::detail::local_accessor_fields::alignment);
    const std::size_t start = round_up(end, alignment);
    end = start + bytes;
    for (const std::uint32_t at : each.at) {
      store_into(kernel, at, static_cast<std::uint32_t>(start));
      for (int axis = 0; axis < each.dimensions && !is_foreign(kernel); ++axis)
        store_into(kernel, at + abi::local_extents_offset + axis * sizeof(std::uint32_t),
                   static_cast<std::uint32_t>(each.size.extent[axis]));
    }
  }
  sched::set_local_memory(kernel.command.launch, *kernel.kernel, end);
}

graph_parameter::graph_parameter(const kernel_argument& value, abi::member_kind member_kind)
    : kind_(value.kind), member_kind_(member_kind), alignment_(value.alignment) {
  assign(value);
}

graph_parameter::graph_parameter(const sycl::detail::element_box& size, int dimensions, std::size_t alignment)
    : kind_(category::local), alignment_(alignment), dimensions_(dimensions), local_size_(size) {}

void graph_parameter::assign(const kernel_argument& value) {
  const auto* first = static_cast<const std::byte*>(value.bytes);
  if (kind_ == category::buffer) {
    const auto access = value_from_bytes<accessor_fields>(first);
    if (access.id == 0) fail(errc::invalid, "the accessor of a dynamic parameter needs a buffer");
    buffer_ = access.target->owner.lock();
  }
  bytes_.assign(first, first + value.size);
}

void graph_parameter::store_in(group_builder& builder, int index, const kernel_argument* object) {
  const std::scoped_lock lock(mutex_);
  builder.store_argument(
      index, object != nullptr ? *object : kernel_argument{kind_, bytes_.data(), bytes_.size(), alignment_});
}

void graph_parameter::require_in(group_builder& builder) {
  const std::scoped_lock lock(mutex_);
  if (kind_ != category::buffer)
    fail(errc::invalid, "handler::require needs a dynamic parameter that holds an accessor");
  builder.require(value_from_bytes<accessor_fields>(bytes_.data()));
}

graph_parameter::use graph_parameter::locate(const group_builder& builder, int index, graph::work& kernel,
                                             const std::shared_ptr<local_layout>& layout,
                                             std::span<const use> earlier) {
  const std::scoped_lock lock(mutex_);
  const std::span<const given_argument> arguments = builder.arguments().by_index();
  const given_argument& argument = arguments[index];
  if (argument.kind != kind_ || (kind_ != category::local && argument.bytes.size() != bytes_.size()))
    fail(errc::invalid,
         "argument {} of kernel {} was given a dynamic parameter, and then a value of another type", index,
         kernel.kernel->name);

  use found;
  found.place = std::make_shared<argument_place>();
  found.place->offsets = builder.launches_object()
                             ? offset_list{argument.offset}
                             : find_capture(builder.submission(), arguments, index, member_kind_);
  for (const use& other : earlier)
    if (other.place->offsets == found.place->offsets) return other;

  if (kind_ == category::buffer) {
    const offset_list& offsets = found.place->offsets;
    const std::uint32_t id =
        accessor_id_at(is_foreign(kernel) ? argument.bytes.data() : kernel.bytes.data() + offsets.front());
    if (id == 0)
      fail(errc::invalid, "the accessor that kernel {} has as its dynamic argument {} needs a buffer",
           kernel.kernel->name, index);
    found.place->accessor_id = id;
    // A use gives up one requirement when it changes, and another argument may still need the accessor.
    if (count_uses(kernel, arguments, id) > std::ssize(offsets))
      kernel.requirements.push_back(sched::requirement(*sched::requirement_of(kernel, id)));
  }
  if (kind_ == category::local) add_local_array(found, kernel, layout);
  return found;
}

std::optional<graph_parameter::use>
graph_parameter::bind_capture(std::uint32_t offset, graph::work& kernel,
                              const std::shared_ptr<local_layout>& layout) {
  std::vector<local_layout::array>& arrays = layout->arrays;
  if (std::ranges::any_of(arrays, [&](const local_layout::array& each) { return each.at.front() == offset; }))
    return std::nullopt;
  if (const auto own = std::ranges::find(arrays, this, &local_layout::array::parameter);
      own != arrays.end()) {
    own->at.push_back(offset);
    layout->apply(kernel);
    return std::nullopt;
  }
  const std::scoped_lock lock(mutex_);
  use made;
  made.place = std::make_shared<argument_place>(argument_place{{offset}});
  add_local_array(made, kernel, layout);
  return made;
}

void graph_parameter::add_local_array(use& made, graph::work& kernel,
                                      const std::shared_ptr<local_layout>& layout) const {
  if (kernel.kernel->entry.kind != abi::kernel_kind::nd_range && !is_foreign(kernel))
    fail(errc::kernel_argument, "kernel {} uses dynamic local memory, which needs an nd_range",
         kernel.kernel->name);
  made.layout = layout;
  layout->arrays.push_back({this, {made.place->offsets.front()}, local_size_, dimensions_, alignment_});
  layout->apply(kernel);
}

void graph_parameter::add_use(use added) {
  const std::scoped_lock lock(mutex_);
  if (uses_.size() == uses_.capacity())
    std::erase_if(uses_, [](const use& each) { return each.graph.expired(); });
  uses_.push_back(std::move(added));
}

void graph_parameter::write(use& where, const graph::graph_device& target, graph::work& kernel) const {
  if (kind_ == category::local) {
    local_layout resized = *where.layout;
    const auto first_offset = [](const local_layout::array& each) { return each.at.front(); };
    std::ranges::find(resized.arrays, where.place->offsets.front(), first_offset)->size = local_size_;
    resized.apply(kernel);
    *where.layout = std::move(resized);
    return;
  }
  if (kind_ == category::value) {
    std::ranges::copy(bytes_, kernel.bytes.data() + where.place->offsets.front());
    return;
  }
  const auto access = value_from_bytes<accessor_fields>(bytes_.data());
  group_builder builder(target.device, target.context);
  const sched::requirement& required = builder.require(access);
  *sched::requirement_of(kernel, std::exchange(where.place->accessor_id, access.id)) = required;
  for (const std::uint32_t offset : where.place->offsets) {
    // A foreign kernel takes only the address, which is also what an accessor starts with.
    if (!is_foreign(kernel)) std::ranges::copy(bytes_, kernel.bytes.data() + offset);
    store_into(kernel, offset, required.replica->address + access.first_byte);
  }
}

void graph_parameter::write_everywhere() {
  for (use& each : uses_)
    if (const std::shared_ptr<graph::builder> graph = each.graph.lock())
      graph->edit(*each.kernel, [&](graph::work& kernel) { write(each, graph->where(), kernel); });
}

void graph_parameter::update(const kernel_argument& value) {
  std::shared_ptr<void> old_buffer; // may write its buffer back, so outlives the lock
  const std::scoped_lock lock(mutex_);
  if (value.size != bytes_.size())
    fail(errc::invalid, "the dynamic parameter has {} bytes, but its new value has {}", bytes_.size(),
         value.size);
  const boost::container::small_vector<std::byte, 128> old_bytes(bytes_.begin(), bytes_.end());
  old_buffer = buffer_;
  assign(value);
  try {
    write_everywhere();
  } catch (...) {
    assign({kind_, old_bytes.data(), old_bytes.size(), alignment_});
    write_everywhere();
    throw;
  }
}

void graph_parameter::resize(const sycl::detail::element_box& size) {
  const std::scoped_lock lock(mutex_);
  const sycl::detail::element_box old_size = std::exchange(local_size_, size);
  try {
    write_everywhere();
  } catch (...) {
    local_size_ = old_size;
    write_everywhere();
    throw;
  }
}

} // namespace sheaf::api

namespace sycl::detail {

using sheaf::api::graph_parameter;

parameter_ref make_parameter(const kernel_argument& value, sheaf::abi::member_kind kind) {
  return std::make_shared<graph_parameter>(value, kind);
}

parameter_ref make_parameter(const kernel_argument& value) {
  return make_parameter(value, sheaf::abi::member_kind::opaque);
}

void update_parameter(graph_parameter& parameter, const kernel_argument& value) { parameter.update(value); }

parameter_ref make_local_parameter(const element_box& size, int dimensions, std::size_t alignment) {
  return std::make_shared<graph_parameter>(size, dimensions, alignment);
}

void update_local_parameter(graph_parameter& parameter, const element_box& size) { parameter.resize(size); }

void set_parameter(handler& commands, int index, const parameter_ref& parameter,
                   const kernel_argument* object) {
  auto& arguments = sheaf::api::explicit_command_of(commands).arguments;
  parameter->store_in(handler_access::builder(commands), index, object);
  // As in DPC++, one argument may follow several parameters.
  std::erase_if(arguments, [&](const auto& earlier) {
    return earlier.index == index && earlier.parameter == parameter;
  });
  arguments.push_back({index, parameter});
}

void require_parameter(handler& commands, graph_parameter& parameter) {
  sheaf::api::explicit_command_of(commands);
  parameter.require_in(handler_access::builder(commands));
}

void report_local_parameter(const void* accessor, const parameter_ref& parameter) {
  sheaf::api::group_builder::report_copy(accessor, parameter);
}

void refuse_local_memory_on_host() {
  sheaf::fail(errc::invalid, "dynamic local memory can only be reached from a kernel");
}

} // namespace sycl::detail
