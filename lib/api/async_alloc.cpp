#include <sycl/ext/oneapi/experimental/async_alloc/async_alloc.hpp>

#include "api/graph_parameter.hpp"
#include "api/group_builder.hpp"
#include "api/usm_kind.hpp"
#include "graph/memory_command.hpp"
#include "support/error.hpp"

namespace sycl::ext::oneapi::experimental {
namespace {

using sheaf::graph::memory_command;
using sheaf::sched::pool;
using sycl::detail::impl_of;

sheaf::abi::memory_kind pool_kind(const sheaf::backend::context& owner, const sheaf::backend::device& target,
                                  usm::alloc kind) {
  if (!owner.contains(target))
    sheaf::fail(errc::invalid, "cannot make a memory pool for {}: the device is not in the given context",
                target.name());
  return sheaf::api::usm_kind_of(kind).kind;
}

void* allocate_in_order(sheaf::api::group_builder& builder, pool& source, std::size_t size) {
  sheaf::sched::command_group& submission = builder.begin(sheaf::sched::operation::composite);
  const sheaf::api::explicit_command* added = builder.added_to_graph;
  const auto graph = added != nullptr
                         ? added->graph.shared_from_this()
                         : sheaf::graph::recording::receiving(*builder.submitted_to, submission.dependencies);
  if (graph != nullptr && source.kind() != sheaf::abi::memory_kind::device)
    sheaf::fail(errc::invalid, "a graph can own only device memory, not host or shared memory");

  const auto command = std::make_shared<memory_command>(node_type::async_malloc, nullptr);
  submission.parts = command;
  if (size == 0) return nullptr;
  if (graph == nullptr) return source.allocate(*builder.submitted_to, size);
  command->block = graph->allocate(builder.submitted_to, submission.dependencies,
                                   added != nullptr ? added->where : sheaf::graph::recording::placement{},
                                   size, source.is_zeroed());
  return command->block->address();
}

} // namespace

void* async_malloc(handler& commands, usm::alloc kind, std::size_t size) {
  sheaf::api::group_builder& builder = sycl::detail::handler_access::builder(commands);
  return allocate_in_order(
      builder, *pool::default_for(*builder.context(), builder.device(), sheaf::api::usm_kind_of(kind).kind),
      size);
}

void* async_malloc_from_pool(handler& commands, std::size_t size, const memory_pool& pool) {
  sheaf::api::group_builder& builder = sycl::detail::handler_access::builder(commands);
  if (impl_of(pool.get_context()) != builder.context() || &impl_of(pool)->device() != &builder.device())
    sheaf::fail(errc::invalid, "the memory pool is for another device or context than the command");
  return allocate_in_order(builder, *impl_of(pool), size);
}

void async_free(handler& commands, void* address) {
  sycl::detail::handler_access::builder(commands).begin(sheaf::sched::operation::composite).parts =
      std::make_shared<memory_command>(node_type::async_free, address);
}

memory_pool::memory_pool(const context& owner, const device& target, usm::alloc kind,
                         const sycl::detail::pool_options& options)
    : memory_pool(std::make_shared<pool>(*impl_of(target), pool_kind(*impl_of(owner), *impl_of(target), kind),
                                         options),
                  owner) {}

context memory_pool::get_context() const { return context_; }

device memory_pool::get_device() const { return sycl::detail::from_impl<device>(&impl_->device()); }

usm::alloc memory_pool::get_alloc_kind() const {
  return std::ranges::find(sheaf::api::usm_kinds, impl_->kind(), &sheaf::api::usm_kind::kind)->alloc;
}

std::size_t memory_pool::get_threshold() const { return impl_->current_sizes().threshold; }

std::size_t memory_pool::get_reserved_size_current() const { return impl_->current_sizes().reserved; }

std::size_t memory_pool::get_used_size_current() const { return impl_->current_sizes().used; }

void memory_pool::increase_threshold_to(std::size_t bytes) { impl_->raise_threshold(bytes); }

} // namespace sycl::ext::oneapi::experimental

sycl::ext::oneapi::experimental::memory_pool
sycl::context::ext_oneapi_get_default_memory_pool(const device& target, usm::alloc kind) const {
  namespace experimental = ext::oneapi::experimental;
  sheaf::backend::device& member = *detail::impl_of(target);
  return detail::from_impl<experimental::memory_pool>(
      sheaf::sched::pool::default_for(*impl_, member, experimental::pool_kind(*impl_, member, kind)), *this);
}
