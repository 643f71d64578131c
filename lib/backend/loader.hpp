// Finds and opens the plugins: the files sheaf/libsheaf-NAME.so beside the runtime's own library.
#pragma once

#include <sheaf/plugin.hpp>

#include <string>
#include <vector>

namespace sheaf::backend {

// An absolute path, whatever the working directory is or was.
std::string plugin_folder();

// By name, but the CPU last: programs that take the first device mean the fastest.
std::vector<std::string> installed_plugins();

// The plugin stays loaded for good. Throws if the file is not a plugin that this runtime can drive.
// The table may be shorter than this runtime's.
const abi::plugin_table& open_plugin(const std::string& name);

} // namespace sheaf::backend
