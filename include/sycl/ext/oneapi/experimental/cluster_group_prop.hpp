// The launch property of sycl_ext_codeplay_cuda_cluster_group, so that code which tests for its aspect
// builds.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/exception.hpp>
#include <sycl/ext/oneapi/properties/properties.hpp>
#include <sycl/range.hpp>

namespace sycl {
class handler;
}

namespace sycl::ext::oneapi::experimental::cuda {

template <int Dimensions> class cluster_size {
public:
  using key_t = cluster_size;
  static constexpr auto sheaf_rank = sycl::detail::property_rank::cluster_size;

  cluster_size(const range<Dimensions>& size) : size_(size) {}
  range<Dimensions> get_cluster_size() const { return size_; }

  static void sheaf_apply(handler&, const cluster_size&) {
    throw exception(errc::feature_not_supported,
                    "a launch has a cluster_size, but no device has aspect::ext_oneapi_cuda_cluster_group");
  }

private:
  range<Dimensions> size_;
};
template <int Dimensions> using cluster_size_key = cluster_size<Dimensions>;

} // namespace sycl::ext::oneapi::experimental::cuda

#include <sycl/detail/epilogue.hpp>
