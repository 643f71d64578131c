#include "program/specialization.hpp"

#include "support/arithmetic.hpp"
#include "support/error.hpp"

#include <sycl/specialization_constant.hpp>

#include <cstring>
#include <utility>

const sycl::detail::specialization_table sycl::detail::specialization_table_id{};

namespace sheaf::program {

void specialization_values::set(const void* id, const void* value, std::size_t size) {
  values_[id].assign(static_cast<const char*>(value), size);
}

void specialization_values::merge(const specialization_values& other) {
  values_.insert(other.values_.begin(), other.values_.end());
}

const void* specialization_values::find(const void* id) const {
  const auto found = values_.find(id);
  return found == values_.end() ? id : found->second.data();
}

void specialization_values::write(const loaded_kernel& kernel, void* arguments) const {
  for (const specialization_constant& constant : kernel.specialization_constants) {
    std::byte* const place = static_cast<std::byte*>(arguments) + constant.offset;
    std::memcpy(place, find(constant.id), constant.size);
    if (constant.id == &sycl::detail::specialization_table_id && constant.size != 0 &&
        kernel.imports_functions)
      write_table(kernel, place);
  }
}

// The table is all zeros when this starts.
void specialization_values::write_table(const loaded_kernel& kernel, std::byte* table) const {
  using cell = sycl::detail::specialization_table::cell;
  constexpr std::size_t capacity = sizeof(sycl::detail::specialization_table) - sizeof(cell);
  std::size_t used = 0;
  for (const auto& [id, value] : values_) {
    const cell head{id, divide_up(value.size(), sizeof(cell))};
    const std::size_t start = std::exchange(used, used + ((1 + head.cells) * sizeof(cell)));
    if (used > capacity)
      fail(errc::kernel_argument,
           "kernel {} passes its kernel_handler to a SYCL_EXTERNAL function, so the specialization constants "
           "that are set for it may take at most {} bytes, counting up to 31 more than its size for each",
           kernel.name, capacity);
    std::memcpy(table + start, &head, sizeof(head));
    std::memcpy(table + start + sizeof(head), value.data(), value.size());
  }
}

} // namespace sheaf::program
