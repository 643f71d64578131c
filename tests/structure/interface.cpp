// What must hold of the headers at compile time: overloads, lookup and the traits of extensions.
#include <sycl/sycl.hpp>

namespace experimental = sycl::ext::oneapi::experimental;
using sycl::half;
using sycl::ext::oneapi::bfloat16;

template <class Expected, class Found> constexpr bool is = std::is_same_v<Expected, Found>;

// A library's own templates win over those that an argument brings from Sheaf's namespaces.
namespace library {
struct own {};
template <class To, class From> own bit_cast(const From&);
template <class T> own sqrt(T);
template <class T> own abs(const T&);
template <class T> own isnan(T&&);
template <class T> own length(T);
template <class T> own ldexp(T, int);
template <class T, class U> own max(T, U);
template <class T, class U> own dot(const T&, const U&);
template <class T, class U> own modf(T, U);
template <class T, class U, class V> own fma(T, U, V);
template <class T, class U, class V> own reduce(const T&, const U&, const V&);
template <class T, class Count> own reduction(T*, Count);

template <class T> constexpr bool keeps_its_own(T x = {}) {
  return is<own, decltype(bit_cast<T>(x))> && is<own, decltype(sqrt(x))> && is<own, decltype(abs(x))> &&
         is<own, decltype(isnan(x))> && is<own, decltype(length(x))> && is<own, decltype(max(x, x))> &&
         is<own, decltype(dot(x, x))> && is<own, decltype(modf(x, &x))> && is<own, decltype(fma(x, x, x))> &&
         is<own, decltype(reduce(x, x, x))> && is<own, decltype(reduction(&x, 3))>;
}
static_assert(keeps_its_own<half>() && keeps_its_own<bfloat16>() && is<own, decltype(ldexp(half(), 2))>);
} // namespace library

// Without such a rival, the argument still finds Sheaf's.
struct like_a_half {
  operator half() const;
};
static_assert(is<half, decltype(sqrt(half()))> && is<half, decltype(rsqrt(half()))>);
static_assert(is<half, decltype(fmax(half(), like_a_half()))> && is<half, decltype(ldexp(half(), short()))>);
static_assert(is<half, decltype(sycl::exp(like_a_half()))> &&
              is<sycl::float2, decltype(sqrt(sycl::float2()))>);
half (*square_root)(half) = sycl::sqrt;
constexpr auto float_bits = &sycl::bit_cast<unsigned, float>;
static_assert(float_bits(1) == 0x3f800000);

namespace properties_extension {
using namespace experimental;
using both = decltype(properties{host_access_read, device_image_scope});
using variable = device_global<int, both>;
static_assert(is<both, decltype(properties{device_image_scope, host_access_read})>);
static_assert(is<empty_properties_t, decltype(properties{})> && is<both, decltype(properties{both{}})>);
static_assert(both::get_property<host_access_key>() == host_access_read &&
              variable::has_property<device_image_scope_key>());
static_assert(is_property_list_v<both> && !is_property_list_v<sycl::property_list>);
static_assert(is_property_key_v<host_access_key> && is_property_key_v<maximum_size_key> &&
              !is_property_key_v<int>);
static_assert(is_property_value_v<decltype(host_access_none)> && !is_property_value_v<host_access_key>);
static_assert(is_property_value_of_v<decltype(device_constant), variable> &&
              is_property_value_of_v<zero_init, memory_pool>);
static_assert(!is_property_key_of_v<host_access_key, memory_pool>);
static_assert(decltype(host_access_write)::value_t::value == host_access_enum::write);
static_assert(is<decltype(properties{maximum_size(1), zero_init()}),
                 decltype(properties{zero_init(), maximum_size(2)})>);

static_assert(architecture::nvidia_gpu_sm_90 < architecture::nvidia_gpu_sm_90a &&
              architecture::nvidia_gpu_sm_90a < architecture::nvidia_gpu_sm_100);
static_assert(architecture::intel_gpu_12_60_7 == architecture::intel_gpu_pvc &&
              architecture::amd_gpu_gfx90a < architecture::amd_gpu_gfx942);
} // namespace properties_extension
