// Bundles of kernels that another compiler made: a CUDA fat binary, cubin or PTX. See doc/programs.md.
// Take a kernel with ext_oneapi_get_kernel(name), and launch it with set_args.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/kernel_bundle.hpp>

namespace sycl::ext::prebuilt {

// Each gives a bundle for those of the context's devices that can run the code. If none can, it throws
// errc::kernel_not_supported with the reason.

// The files that were given to sheaf++ as --sheaf-attach=FILE --sheaf-unit-id=ID.
SHEAF_PASSES_STRING SHEAF_API kernel_bundle<bundle_state::executable>
attached_bundle(const context& owner, const std::string& unit_id);

// The contents of such a file, which are copied.
SHEAF_API kernel_bundle<bundle_state::executable> load_bundle(const context& owner, const void* bytes,
                                                              std::size_t size);

} // namespace sycl::ext::prebuilt

#include <sycl/detail/epilogue.hpp>
