// Specialization constants. Their values travel with a kernel's arguments, so changing one compiles nothing.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/builtins.hpp>
#include <sycl/detail/export.hpp>
#include <sycl/detail/on_use.hpp>
#include <sycl/ext/oneapi/device_global/device_global.hpp>

#include <new>
#include <type_traits>
#include <utility>

namespace sycl {

template <class T> class specialization_id {
public:
  using value_type = T;

  template <class... Args>
  explicit constexpr specialization_id(Args&&... args) : default_value_(std::forward<Args>(args)...) {}

  specialization_id(const specialization_id&) = delete;
  specialization_id(specialization_id&&) = delete;
  specialization_id& operator=(const specialization_id&) = delete;
  specialization_id& operator=(specialization_id&&) = delete;

private:
  T default_value_; // the only member: the runtime reads it at the id's address
};

namespace detail {

template <auto& Id> using specialization_type = typename std::remove_reference_t<decltype(Id)>::value_type;

// The bytes need not be aligned.
template <class T> T value_from_bytes(const void* bytes) {
  alignas(T) unsigned char aligned[sizeof(T)];
  __builtin_memcpy(aligned, bytes, sizeof(T));
  return *std::launder(reinterpret_cast<T*>(aligned));
}

// A kernel's argument block has no place for the constants that a SYCL_EXTERNAL function reads, as the
// compiler does not see that function with it. So such a kernel carries all the values that were set.
struct specialization_table {
  // Heads a value, which fills `cells` more of these. A null id ends the table.
  struct cell {
    const void* id;
    std::size_t cells;
  };

  const void* find(const void* id, const void* otherwise) const {
    for (const cell* each = contents; each->id != nullptr; each += 1 + each->cells)
      if (each->id == id) return each + 1;
    return otherwise;
  }

  cell contents[128];
};

// Serves as the id under which a kernel asks for its table.
SHEAF_API extern const specialization_table specialization_table_id;

// In device code `&Id` is the address of a copy. This tells it the address on the host.
template <auto& Id>
inline ext::oneapi::experimental::device_global<on_use_t<const void*, decltype(Id)>> host_address_of{&Id};

} // namespace detail

class kernel_handler {
public:
  template <auto& Id> detail::specialization_type<Id> get_specialization_constant() const {
    using type = detail::specialization_type<Id>;
    const void* value = __sheaf_specialization_constant(&Id, sizeof(type), alignof(type));
    if (value == nullptr) value = table_->find(detail::host_address_of<Id>.get(), &Id);
    return detail::value_from_bytes<type>(value);
  }

private:
  using table = detail::specialization_table;

  const table* table_ = static_cast<const table*>(
      __sheaf_specialization_constant(&detail::specialization_table_id, sizeof(table), alignof(table)));
};

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
