#include "memory/textures.hpp"

#include "memory/allocation.hpp"
#include "memory/texture_limits.hpp"
#include "support/error.hpp"

#include <map>
#include <mutex>
#include <set>

namespace sheaf::memory {
namespace {

struct texture_entry {
  const backend::device* device;
  abi::texture_shape shape;
  bool is_level;
  std::vector<abi::texture_object*> levels;
};

// No plugin is called under the mutex. So an entry is removed before its object goes, whose address may
// return.
struct texture_register {
  static texture_register& get() {
    backend::refuse_forked_child();
    static auto& all = *new texture_register;
    return all;
  }

  texture_entry& at(const backend::device& device, abi::texture_object* texture, errc code) {
    const auto found = textures.find(texture);
    if (found == textures.end() || found->second.device != &device)
      fail(code, "{} is no image memory of {}, or has been freed already", static_cast<void*>(texture),
           device.name());
    return found->second;
  }

  std::mutex mutex;
  std::map<abi::texture_object*, texture_entry> textures;
  std::set<std::tuple<const backend::device*, std::uint64_t, bool>> handles; // and whether each is sampled
};

// The specification chooses the code by the function, whatever the cause.
void check_as(errc code, const backend::device& device, abi::status result, std::string_view action) {
  if (result != abi::status::ok) fail(code, "{}", device.plugin().error(result, action).what());
}

} // namespace

abi::texture_object* allocate_texture(backend::device& device, const abi::texture_shape& shape) {
  if (const std::string obstacle = obstacle_to_texture(device, shape); !obstacle.empty())
    fail(errc::memory_allocation, "{}", obstacle);
  const abi::plugin_table& table = device.table();
  abi::texture_object* texture = nullptr;
  abi::status result = table.allocate_texture(device.handle(), &shape, &texture);
  if (result == abi::status::out_of_memory) {
    free_idle_blocks();
    result = table.allocate_texture(device.handle(), &shape, &texture);
  }
  check_as(errc::memory_allocation, device, result, "allocate an image of " + shape_text(shape));

  std::vector<abi::texture_object*> levels(shape.kind == abi::texture_kind::mipmap ? shape.levels : 0);
  try {
    for (std::uint32_t level = 0; level < levels.size(); ++level)
      device.check(table.get_texture_level(device.handle(), texture, level, &levels[level]),
                   "allocate a mipmap");
  } catch (...) {
    static_cast<void>(
        table.free_texture(device.handle(), texture, &shape)); // the first failure is the one to tell
    throw;
  }
  texture_register& all = texture_register::get();
  const std::scoped_lock lock(all.mutex);
  for (std::uint32_t level = 0; level < levels.size(); ++level)
    all.textures[levels[level]] = {&device, abi::level_of(shape, level), true, {}};
  all.textures[texture] = {&device, shape, false, std::move(levels)};
  return texture;
}

void free_texture(backend::device& device, abi::texture_object* texture) {
  texture_register& all = texture_register::get();
  std::unique_lock lock(all.mutex);
  const texture_entry entry = all.at(device, texture, errc::memory_allocation);
  if (entry.is_level) fail(errc::memory_allocation, "a mipmap's level cannot be freed; free the mipmap");
  for (abi::texture_object* level : entry.levels) all.textures.erase(level);
  all.textures.erase(texture);
  lock.unlock();
  check_as(errc::memory_allocation, device,
           device.table().free_texture(device.handle(), texture, &entry.shape), "free an image");
}

abi::texture_shape shape_of(const backend::device& device, abi::texture_object* texture, errc code) {
  texture_register& all = texture_register::get();
  const std::scoped_lock lock(all.mutex);
  return all.at(device, texture, code).shape;
}

abi::texture_object* level_of(const backend::device& device, abi::texture_object* mipmap,
                              std::uint32_t level) {
  texture_register& all = texture_register::get();
  const std::scoped_lock lock(all.mutex);
  const std::vector<abi::texture_object*>& levels = all.at(device, mipmap, errc::invalid).levels;
  if (levels.empty()) fail(errc::invalid, "only the memory of a mipmap has levels");
  if (level >= levels.size())
    fail(errc::invalid, "a mipmap of {} levels has no level {}", levels.size(), level);
  return levels[level];
}

std::uint64_t create_texture_handle(const backend::device& device, const abi::texture_view& view) {
  if (const std::string obstacle = obstacle_to_view(device, view); !obstacle.empty())
    fail(errc::runtime, "cannot create an image: {}", obstacle);
  std::uint64_t handle = 0;
  check_as(errc::runtime, device, device.table().create_texture_handle(device.handle(), &view, &handle),
           "create an image");
  texture_register& all = texture_register::get();
  const std::scoped_lock lock(all.mutex);
  all.handles.emplace(&device, handle, view.sampler != nullptr);
  return handle;
}

void destroy_texture_handle(const backend::device& device, std::uint64_t handle, bool is_sampled) {
  texture_register& all = texture_register::get();
  std::unique_lock lock(all.mutex);
  if (all.handles.erase({&device, handle, is_sampled}) == 0)
    fail(errc::invalid, "{:#x} is no {} image of {}, or has been destroyed already", handle,
         is_sampled ? "sampled" : "unsampled", device.name());
  lock.unlock();
  device.check(device.table().destroy_texture_handle(device.handle(), handle, is_sampled),
               "destroy an image's handle");
}

} // namespace sheaf::memory
