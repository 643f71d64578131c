// Unified shared memory. Without a type, the allocation functions count bytes.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/queue.hpp>

namespace sycl {

namespace usm {
enum class alloc { host, device, shared, unknown };
} // namespace usm

namespace ext::oneapi::property::usm {
// A hint, which Sheaf accepts and does not act on.
struct device_read_only : sycl::detail::property_base<sycl::detail::property_id::usm_device_read_only> {};
} // namespace ext::oneapi::property::usm

namespace detail {
// Throws unless the device belongs to the context and has memory of this kind.
SHEAF_API void check_usm_support(usm::alloc kind, const device& target, const context& owner);
// Null for no bytes, too many, or an alignment that cannot be had.
SHEAF_API void* allocate_usm(std::size_t count, std::size_t element_size, std::size_t element_alignment,
                             std::size_t alignment, usm::alloc kind, const device& target,
                             const context& owner);
} // namespace detail

// Waits for the work that the context's devices have been given.
SHEAF_API void free(void* address, const context& owner);
inline void free(void* address, const queue& owner) { free(address, owner.get_context()); }

SHEAF_API usm::alloc get_pointer_type(const void* address, const context& owner);
SHEAF_API device get_pointer_device(const void* address, const context& owner);

template <class T = void>
T* aligned_alloc(std::size_t alignment, std::size_t count, const device& target, const context& owner,
                 usm::alloc kind, const property_list& = {}) {
  using element = std::conditional_t<std::is_void_v<T>, char, T>;
  return static_cast<T*>(
      detail::allocate_usm(count, sizeof(element), alignof(element), alignment, kind, target, owner));
}
template <class T = void>
T* aligned_alloc(std::size_t alignment, std::size_t count, const queue& owner, usm::alloc kind,
                 const property_list& = {}) {
  return aligned_alloc<T>(alignment, count, owner.get_device(), owner.get_context(), kind);
}
template <class T = void>
T* malloc(std::size_t count, const device& target, const context& owner, usm::alloc kind,
          const property_list& = {}) {
  return aligned_alloc<T>(0, count, target, owner, kind);
}
template <class T = void>
T* malloc(std::size_t count, const queue& owner, usm::alloc kind, const property_list& = {}) {
  return aligned_alloc<T>(0, count, owner, kind);
}

template <class T = void>
T* aligned_alloc_device(std::size_t alignment, std::size_t count, const device& target, const context& owner,
                        const property_list& = {}) {
  return aligned_alloc<T>(alignment, count, target, owner, usm::alloc::device);
}
template <class T = void>
T* aligned_alloc_device(std::size_t alignment, std::size_t count, const queue& owner,
                        const property_list& = {}) {
  return aligned_alloc<T>(alignment, count, owner, usm::alloc::device);
}
template <class T = void>
T* malloc_device(std::size_t count, const device& target, const context& owner, const property_list& = {}) {
  return aligned_alloc_device<T>(0, count, target, owner);
}
template <class T = void> T* malloc_device(std::size_t count, const queue& owner, const property_list& = {}) {
  return aligned_alloc_device<T>(0, count, owner);
}

template <class T = void>
T* aligned_alloc_shared(std::size_t alignment, std::size_t count, const device& target, const context& owner,
                        const property_list& = {}) {
  return aligned_alloc<T>(alignment, count, target, owner, usm::alloc::shared);
}
template <class T = void>
T* aligned_alloc_shared(std::size_t alignment, std::size_t count, const queue& owner,
                        const property_list& = {}) {
  return aligned_alloc<T>(alignment, count, owner, usm::alloc::shared);
}
template <class T = void>
T* malloc_shared(std::size_t count, const device& target, const context& owner, const property_list& = {}) {
  return aligned_alloc_shared<T>(0, count, target, owner);
}
template <class T = void> T* malloc_shared(std::size_t count, const queue& owner, const property_list& = {}) {
  return aligned_alloc_shared<T>(0, count, owner);
}

template <class T = void>
T* aligned_alloc_host(std::size_t alignment, std::size_t count, const context& owner,
                      const property_list& = {}) {
  return aligned_alloc<T>(alignment, count, owner.get_devices().front(), owner, usm::alloc::host);
}
template <class T = void>
T* aligned_alloc_host(std::size_t alignment, std::size_t count, const queue& owner,
                      const property_list& = {}) {
  return aligned_alloc<T>(alignment, count, owner, usm::alloc::host);
}
template <class T = void> T* malloc_host(std::size_t count, const context& owner, const property_list& = {}) {
  return aligned_alloc_host<T>(0, count, owner);
}
template <class T = void> T* malloc_host(std::size_t count, const queue& owner, const property_list& = {}) {
  return aligned_alloc_host<T>(0, count, owner);
}

template <class T, usm::alloc Kind, std::size_t Alignment = 0> class usm_allocator {
  static_assert(Kind == usm::alloc::host || Kind == usm::alloc::shared,
                "usm_allocator gives host or shared memory, as containers touch their elements on the host");

public:
  using value_type = T;
  using propagate_on_container_copy_assignment = std::true_type;
  using propagate_on_container_move_assignment = std::true_type;
  using propagate_on_container_swap = std::true_type;
  template <class U> struct rebind {
    using other = usm_allocator<U, Kind, Alignment>;
  };

  usm_allocator() = delete;
  usm_allocator(const context& owner, const device& target, const property_list& = {})
      : context_(owner), device_(target) {
    detail::check_usm_support(Kind, target, owner);
  }
  usm_allocator(const queue& owner, const property_list& = {})
      : usm_allocator(owner.get_context(), owner.get_device()) {}
  // Never moved: a container goes on using an allocator that it has moved from.
  usm_allocator(const usm_allocator&) = default;
  usm_allocator& operator=(const usm_allocator&) = default;
  template <class U>
  usm_allocator(const usm_allocator<U, Kind, Alignment>& other) noexcept
      : context_(other.context_), device_(other.device_) {}

  T* allocate(std::size_t count) {
    T* memory = aligned_alloc<T>(Alignment, count, device_, context_, Kind);
    if (memory == nullptr && count != 0)
      throw exception(context_, errc::memory_allocation,
                      ("usm_allocator cannot allocate " + std::to_string(count) + " elements of " +
                       std::to_string(sizeof(T)) + " bytes")
                          .c_str());
    return memory;
  }
  void deallocate(T* memory, std::size_t) { sycl::free(memory, context_); }

  template <class U, usm::alloc OtherKind, std::size_t OtherAlignment>
  bool operator==(const usm_allocator<U, OtherKind, OtherAlignment>& other) const noexcept {
    return Kind == OtherKind && Alignment == OtherAlignment && context_ == other.context_ &&
           device_ == other.device_;
  }
  template <class U, usm::alloc OtherKind, std::size_t OtherAlignment>
  bool operator!=(const usm_allocator<U, OtherKind, OtherAlignment>& other) const noexcept {
    return !(*this == other);
  }

private:
  template <class, usm::alloc, std::size_t> friend class usm_allocator;

  context context_;
  device device_;
};

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
