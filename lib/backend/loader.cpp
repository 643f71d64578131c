#include "backend/loader.hpp"

#include "backend/version_1.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <array>
#include <climits>
#include <cstddef>

#include <dirent.h>
#include <dlfcn.h>

namespace sheaf::backend {
namespace {

constexpr std::string_view plugin_prefix = "libsheaf-";
constexpr std::string_view plugin_suffix = ".so";

void check_table(const abi::plugin_table* table, const std::string& name, const std::string& path) {
  if (table == nullptr) fail(errc::platform, "{} gave no plugin table", path);
  if (table->version == 0 || table->version > abi::plugin_version)
    fail(errc::platform, "{} has plugin version {}, but this runtime needs version 1 to {}", path,
         table->version, abi::plugin_version);
  if (table->size < version_1::table_size)
    fail(errc::platform, "{} has a table of {} bytes, but this runtime needs {}", path, table->size,
         version_1::table_size);
  if (table->backend == nullptr || table->backend != name)
    fail(errc::platform, "{} is not the plugin of a back end called {}", path, name);
}

} // namespace

std::string plugin_folder() {
  // dladdr's file name may be relative; the origin was made absolute when the library was loaded.
  Dl_info unused{};
  void* library = nullptr;
  std::array<char, PATH_MAX> origin{};
  if (::dladdr1(reinterpret_cast<void*>(&plugin_folder), &unused, &library, RTLD_DL_LINKMAP) == 0 ||
      ::dlinfo(library, RTLD_DI_ORIGIN, origin.data()) != 0 || origin[0] != '/')
    fail(errc::platform, "cannot tell which folder libsheaf was loaded from");
  return std::string(origin.data()) + "/sheaf";
}

std::vector<std::string> installed_plugins() {
  std::vector<std::string> names;
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(::opendir(plugin_folder().c_str()), ::closedir);
  if (!folder) return names;
  while (const dirent* entry = ::readdir(folder.get())) {
    std::string_view name = entry->d_name;
    if (!name.starts_with(plugin_prefix) || !name.ends_with(plugin_suffix)) continue;
    name = name.substr(plugin_prefix.size(), name.size() - plugin_prefix.size() - plugin_suffix.size());
    if (name != "compiler") names.emplace_back(name); // clang's plugin shares the folder
  }
  std::ranges::sort(names, {}, [](const std::string& name) {
    return std::pair<bool, std::string_view>(name == "cpu", name);
  });
  return names;
}

const abi::plugin_table& open_plugin(const std::string& name) {
  const std::string path = fmt::format("{}/{}{}{}", plugin_folder(), plugin_prefix, name, plugin_suffix);
  void* const library = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) fail(errc::platform, "{}", ::dlerror());
  const auto entry = reinterpret_cast<decltype(&sheaf_plugin_table)>(::dlsym(library, "sheaf_plugin_table"));
  if (entry == nullptr) fail(errc::platform, "{} does not export sheaf_plugin_table", path);
  const abi::plugin_table* table = entry();
  check_table(table, name, path);
  return *table;
}

} // namespace sheaf::backend
