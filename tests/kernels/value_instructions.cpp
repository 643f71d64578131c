// Kernels whose PTX value_instructions.sh reads. Each is in an image of its own.
#include <sycl/sycl.hpp>

template <typename Name, typename In, typename Out, typename Function>
void transform(sycl::queue& queue, const In* in, Out* out, Function function) {
  queue.parallel_for<Name>(sycl::nd_range<1>(256, 256), [=](sycl::nd_item<1> item) {
    const std::size_t i = item.get_global_id(0);
    out[i] = function(in[i]);
  });
}

void launch(sycl::queue& queue, const void* in, void* out) {
  const auto* floats = static_cast<const float*>(in);
  const auto* quads = static_cast<const sycl::float4*>(in);
  const auto* pairs = static_cast<const sycl::half2*>(in);

  queue.parallel_for<class copy_quads>(sycl::nd_range<1>(256, 256), [=](sycl::nd_item<1> item) {
    static_cast<sycl::float4*>(out)[item.get_global_id(0)] = quads[item.get_global_id(0)];
  });
  transform<class quad_maths>(queue, quads, static_cast<sycl::float4*>(out), [](sycl::float4 v) {
    v.odd() += v.even();
    return sycl::exp(v) * sycl::length(v);
  });
  transform<class pair_arithmetic>(queue, pairs, static_cast<sycl::half2*>(out),
                                   [](sycl::half2 v) { return sycl::fma(v + 3, v * 5, v); });
  transform<class half_arithmetic>(queue, static_cast<const sycl::half*>(in), static_cast<sycl::half*>(out),
                                   [](sycl::half x) { return (x + 3) * x; });
  transform<class narrowing>(queue, floats, static_cast<sycl::ext::oneapi::bfloat16*>(out),
                             [](float x) { return x; });
  transform<class approximations>(queue, floats, static_cast<float*>(out), [](float x) {
    return sycl::native::sin(x) + sycl::native::sqrt(x) + sycl::native::exp(x) + sycl::rsqrt(x);
  });
  transform<class bit_counts>(
      queue, static_cast<const unsigned*>(in), static_cast<unsigned*>(out),
      [](unsigned x) { return sycl::mul_hi(x, x) + sycl::clz(x) + sycl::popcount(x); });
  transform<class byte_products>(
      queue, static_cast<const unsigned*>(in), static_cast<int*>(out),
      [](unsigned x) { return sycl::ext::oneapi::dot_acc(static_cast<int>(x), x >> 3U, 5); });
  transform<class two_products>(queue, floats, static_cast<float*>(out),
                                [](float x) { return 3 * sycl::sqrt(x) + 5 * x; });
}
