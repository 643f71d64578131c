#include "program/linking.hpp"

#include "program/registry.hpp"
#include "support/demangle.hpp"
#include "support/error.hpp"

#include <algorithm>
#include <set>
#include <span>

namespace sheaf::program {
namespace {

// Of several libraries that define a function, the host's linker has chosen one, which it shows by the
// addresses that it gave the importer.
std::shared_ptr<code_part> find_exporter_for(const code_part& importer, const std::string& symbol) {
  if (auto own = module_of(importer).find_exporter(symbol)) return own;
  const std::span addresses(importer.unit->descriptor->host_symbols,
                            importer.unit->descriptor->host_symbol_count);
  std::shared_ptr<code_part> first;
  for (const auto& module : registered_modules()) {
    auto exporter = module->find_exporter(symbol);
    if (!exporter) continue;
    if (std::ranges::any_of(addresses, [&](const void* each) { return module->holds_address(each); }))
      return exporter;
    if (!first) first = std::move(exporter);
  }
  return first;
}

} // namespace

std::vector<std::shared_ptr<code_part>> parts_to_link(const std::shared_ptr<code_part>& part) {
  const auto lock = lock_registry();
  std::vector<std::shared_ptr<code_part>> parts;
  std::set<std::string_view> defined;
  const auto add = [&](const std::shared_ptr<code_part>& more) {
    parts.push_back(more);
    defined.insert(more->contents.exports.begin(), more->contents.exports.end());
  };
  add(part);
  for (std::size_t next = 0; next < parts.size(); ++next) { // NOLINT(modernize-loop-convert): it grows
    const code_part& importer = *parts[next];
    for (const std::string& symbol : importer.contents.imports) {
      if (defined.contains(symbol)) continue;
      const auto exporter = find_exporter_for(importer, symbol);
      if (!exporter)
        fail(errc::build,
             "device code in {} calls {}, which no loaded module defines for devices; mark its definition "
             "SYCL_EXTERNAL and compile it with sheaf++{}",
             importer.source, demangled(symbol),
             damage_in_any_module(abi::name_kind::exported_function, symbol));
      add(exporter);
    }
  }
  return parts;
}

} // namespace sheaf::program
