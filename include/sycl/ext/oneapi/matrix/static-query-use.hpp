// The queries of sycl_ext_oneapi_matrix.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/experimental/device_architecture.hpp>
#include <sycl/ext/oneapi/matrix/query-types.hpp>

#include <vector>

namespace sycl::detail::matrices {

using ext::oneapi::experimental::architecture;

constexpr bool is_foreign(architecture which) {
  return which > architecture::x86_64 &&
         (which < architecture::nvidia_gpu_sm_50 || which >= architecture::intel_gpu_bdw);
}

// The CPU has every form, and so has a GPU that is too new to have a name.
constexpr bool has_form(architecture which, const product_form& form) {
  return form.m != 0 && !is_foreign(which) &&
         (which <= architecture::x86_64 || static_cast<std::uint64_t>(which) >= form.first_architecture);
}

} // namespace sycl::detail::matrices

namespace sycl::ext::oneapi::experimental {

namespace info::device {
struct matrix_combinations : sycl::detail::descriptor<sycl::device, std::vector<matrix::combination>> {
  // A template, so that only programs that ask pay for the vector.
  template <class Combination = matrix::combination>
  static std::vector<Combination> sheaf_answer(const sycl::device& on) {
    const auto own = on.get_info<architecture>();
    std::vector<Combination> found;
    for (const auto& form : sycl::detail::matrices::forms)
      if (sycl::detail::matrices::has_form(own, form))
        found.push_back({0, 0, 0, form.m, form.n, form.k, form.factors, form.factors, form.c, form.d});
    return found;
  }
};
} // namespace info::device

namespace matrix {

// Sizes that a portable program gives for another vendor's device are taken on trust.
template <architecture Arch, class Ta, class Tb, class Tc, class Td = Tc, std::size_t SizeM = 0,
          std::size_t SizeN = 0, std::size_t SizeK = 0>
struct matrix_params {
private:
  static constexpr auto form = sycl::detail::matrices::find_form<Ta, Tb, Tc, Td>(SizeM, SizeN, SizeK);
  static_assert(sycl::detail::matrices::has_form(Arch, form) ||
                    (sycl::detail::matrices::is_foreign(Arch) && SizeM != 0),
                "this architecture has no joint_matrix of these types and sizes; "
                "info::device::matrix_combinations lists what a device has");

public:
  static constexpr std::size_t M = SizeM != 0 ? SizeM : form.m;
  static constexpr std::size_t N = SizeN != 0 ? SizeN : form.n;
  static constexpr std::size_t K = SizeK != 0 ? SizeK : form.k;

  template <class Group, layout Layout> using joint_matrix_a = joint_matrix<Group, Ta, use::a, M, K, Layout>;
  template <class Group, layout Layout> using joint_matrix_b = joint_matrix<Group, Tb, use::b, K, N, Layout>;
  template <class Group> using joint_matrix_c = joint_matrix<Group, Tc, use::accumulator, M, N>;
  template <class Group> using joint_matrix_d = joint_matrix<Group, Td, use::accumulator, M, N>;
};

} // namespace matrix
} // namespace sycl::ext::oneapi::experimental

#include <sycl/detail/epilogue.hpp>
