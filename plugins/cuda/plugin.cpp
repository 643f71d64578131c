// The CUDA plugin's table.
#include "cuda/condition.hpp"
#include "cuda/fused.hpp"
#include "cuda/graph.hpp"
#include "cuda/image.hpp"
#include "cuda/memory.hpp"
#include "cuda/stream.hpp"
#include "cuda/textures.hpp"
#include "cuda/virtual_memory.hpp"

namespace sheaf::plugin::cuda {
namespace {

void enter_context(abi::device_object* entered, void** displaced) {
  *displaced = enqueue_guard::enter(*static_cast<device*>(entered));
}

void leave_context(abi::device_object* /*entered*/, void* displaced) {
  if (!is_forked_child) enqueue_guard::leave(static_cast<CUcontext>(displaced));
}

void end_capture(abi::device_object* /*owner*/) { end_capture_on_this_thread(); }

std::uint32_t due_chores(abi::device_object* owner) { return static_cast<device*>(owner)->chores.due(); }

abi::status try_chore(abi::device_object* owner, abi::chore_kind kind) {
  return static_cast<device*>(owner)->chores.try_next(kind) ? abi::status::ok : abi::status::not_ready;
}

constexpr abi::plugin_table table{
    .version = abi::plugin_version,
    .size = sizeof(abi::plugin_table),
    .backend = "cuda",
    .last_error = last_error,
    .shut_down = [] {}, // it has no threads

    .list_devices = guarded<&device::list>,
    .describe_device = plain<&device::describe>,
    .query_device = guarded<&device::query>,

    .allocate = guarded<&allocate>,
    .deallocate = guarded<&deallocate>,
    .find_memory = guarded<&find_memory>,

    .rank_image = plain<&device::rank>,
    .create_program = guarded<&program::create>,
    .compile_program = guarded<&program::compile>,
    .build_program = guarded<&program::build>,
    .link_programs = guarded<&program::link>,
    .program_type = plain<&program::type>,
    .bind_global = guarded<&program::bind_global>,
    .get_kernel = guarded<&program::get_kernel>,
    .max_resident_groups = guarded<&kernel::max_resident_groups>,
    .release_program = release<program>,

    .create_stream = guarded<&stream::create>,
    .submit = guarded<&stream::submit>,
    .stream_wait = guarded<&stream::wait_for>,
    .finish_stream = guarded<&stream::finish>,
    .native_stream = plain<&stream::native>,
    .release_stream = release<stream>,

    .create_event = guarded<&event::create>,
    .record_event = guarded<&event::record>,
    .finish_event = guarded<&event::finish>,
    .event_time = guarded<&event::time>,
    .native_event = plain<&event::native>,
    .release_event = release<event>,

    .create_graph = guarded<&graph::create>,
    .update_graph = guarded<&graph::update>,
    .release_graph = release<graph>,

    .can_access_peer = guarded<&device::can_access_peer>,
    .set_peer_access = guarded<&device::set_peer_access>,
    .owns_context = guarded<&device::owns_context>,
    .enter_context = guarded<&enter_context>,
    .leave_context = leave_context,
    .end_capture = guarded<&end_capture>,

    .has_conditionals = [](abi::device_object*) { return has_conditional_nodes(); },
    .create_fused = guarded<&fused::create>,
    .compile_fused = guarded<&fused::compile>,
    .load_fused = guarded<&fused::load>,
    .release_fused = release<fused>,

    .offer_source = guarded<&program::offer_source>,
    .due_chores = due_chores,
    .try_chore = guarded<&try_chore>,

    .allocate_texture = guarded<&allocate_texture>,
    .get_texture_level = guarded<&get_texture_level>,
    .free_texture = guarded<&free_texture>,
    .create_texture_handle = guarded<&create_texture_handle>,
    .destroy_texture_handle = guarded<&destroy_texture_handle>,

    .page_granularity = guarded<&page_granularity>,
    .reserve_addresses = guarded<&reserve_addresses>,
    .free_addresses = guarded<&free_addresses>,
    .create_pages = guarded<&create_pages>,
    .release_pages = guarded<&release_pages>,
    .map_pages = guarded<&map_pages>,
    .unmap_pages = guarded<&unmap_pages>,
    .set_page_access = guarded<&set_page_access>,
};

} // namespace
} // namespace sheaf::plugin::cuda

const sheaf::abi::plugin_table* sheaf_plugin_table() { return &sheaf::plugin::cuda::table; }
