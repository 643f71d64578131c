// sycl_ext_intel_usm_address_spaces
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/multi_ptr.hpp>

namespace sycl {
namespace ext::intel {

template <class T, access::decorated Decorated = access::decorated::legacy>
using device_ptr = multi_ptr<T, addrspace::ext_intel_global_device_space, Decorated>;
template <class T, access::decorated Decorated = access::decorated::legacy>
using host_ptr = multi_ptr<T, addrspace::ext_intel_global_host_space, Decorated>;

template <class T> using raw_device_ptr = device_ptr<T, access::decorated::no>;
template <class T> using raw_host_ptr = host_ptr<T, access::decorated::no>;
template <class T> using decorated_device_ptr = device_ptr<T, access::decorated::yes>;
template <class T> using decorated_host_ptr = host_ptr<T, access::decorated::yes>;

} // namespace ext::intel

// Where the first version of the extension had them.
using ext::intel::device_ptr;
using ext::intel::host_ptr;

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
