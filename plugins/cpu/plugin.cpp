// The CPU plugin's table. It has no graphs: replaying their commands is as fast.
#include "cpu/device.hpp"
#include "cpu/fused.hpp"
#include "cpu/image.hpp"
#include "cpu/memory.hpp"
#include "cpu/stream.hpp"
#include "cpu/textures.hpp"
#include "cpu/virtual_memory.hpp"

namespace sheaf::plugin::cpu {
namespace {

template <class Handle> void* no_native_handle(Handle* /*handle*/) { return nullptr; }

constexpr abi::plugin_table table{
    .version = abi::plugin_version,
    .size = sizeof(abi::plugin_table),
    .backend = "cpu",
    .last_error = last_error,
    .shut_down = thread_pool::shut_down,

    .list_devices = guarded<&device::list>,
    .describe_device = plain<&device::describe>,
    .query_device = guarded<&device::query>,

    .allocate = guarded<&allocate>,
    .deallocate = guarded<&deallocate>,
    .find_memory = find_memory,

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
    .native_stream = no_native_handle,
    .release_stream = release<stream>,

    .create_event = guarded<&event::create>,
    .record_event = guarded<&event::record>,
    .finish_event = guarded<&event::finish>,
    .event_time = guarded<&event::time>,
    .native_event = no_native_handle,
    .release_event = release<event>,

    .create_graph = nullptr,
    .update_graph = nullptr,
    .release_graph = nullptr,

    .can_access_peer = nullptr,
    .set_peer_access = nullptr,
    .owns_context = nullptr,
    .enter_context = nullptr,
    .leave_context = nullptr,
    .end_capture = nullptr,

    .has_conditionals = nullptr,
    .create_fused = guarded<&fused::create>,
    .compile_fused = nullptr,
    .load_fused = guarded<&fused::load>,
    .release_fused = release<fused>,

    .offer_source = nullptr,
    .due_chores = nullptr,
    .try_chore = nullptr,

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
} // namespace sheaf::plugin::cpu

const sheaf::abi::plugin_table* sheaf_plugin_table() { return &sheaf::plugin::cpu::table; }
