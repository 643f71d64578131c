#include "backend/plugin.hpp"

#include "backend/names.hpp"
#include "backend/version_1.hpp"
#include "support/error.hpp"

#include <algorithm>

namespace sheaf::backend {
namespace {

errc error_code_of(abi::status failure) {
  switch (failure) {
  case abi::status::invalid_value: return errc::invalid;
  case abi::status::invalid_launch: return errc::nd_range;
  case abi::status::out_of_memory: return errc::memory_allocation;
  case abi::status::unsupported: return errc::feature_not_supported;
  case abi::status::build_failed: return errc::build;
  default: return errc::runtime;
  }
}

// The last name is the one for all others.
sycl::backend backend_called(std::string_view name) {
  return static_cast<sycl::backend>(std::find(backend_names.begin(), backend_names.end() - 1, name) -
                                    backend_names.begin());
}

} // namespace

plugin::plugin(const abi::plugin_table& table) : table_(&table), id_(backend_called(table.backend)) {
  const std::size_t size = is_version_1() ? version_1::table_size : table.size;
  if (size >= sizeof lengthened_) return;
  std::memcpy(&lengthened_, &table, size);
  table_ = &lengthened_;
}

sycl::exception plugin::error(abi::status failure, std::string_view action) const {
  return {error_code_of(failure), fmt::format("cannot {}: {}", action, table_->last_error())};
}

void plugin::throw_error(abi::status failure, std::string_view action) const { throw error(failure, action); }

} // namespace sheaf::backend
