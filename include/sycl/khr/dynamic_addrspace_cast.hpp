// sycl_khr_dynamic_addrspace_cast
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/multi_ptr.hpp>

namespace sycl::khr {

template <addrspace Space, class T>
multi_ptr<T, Space, access::decorated::no> dynamic_addrspace_cast(T* pointer) {
  return address_space_cast<Space, access::decorated::no>(pointer);
}

template <addrspace Space, class T, access::decorated Decorated>
multi_ptr<T, Space, Decorated> dynamic_addrspace_cast(multi_ptr<T, addrspace_generic, Decorated> pointer) {
  return dynamic_addrspace_cast<Space>(pointer.get());
}

} // namespace sycl::khr

#include <sycl/detail/epilogue.hpp>
