#include "fuzz/device_maths.hpp"

#include "fuzz/on_host.hpp"

namespace fuzz {
namespace {

std::array<u32, maths_results> plain_results;

} // namespace

void find_plain_results(sycl::queue& queue, maths_launch in_program) {
  if (queue.get_device().is_cpu()) {
    for (u32 index = 0; index < maths_results; ++index)
      queue.submit([&](sycl::handler& handler) { in_program(handler, plain_results.data(), index); });
    return queue.wait_and_throw();
  }
  sycl::buffer results(plain_results);
  queue.submit([&](sycl::handler& handler) {
    const sycl::accessor out(results, handler, sycl::write_only);
    handler.parallel_for(out.size(), [=](sycl::id<1> i) {
      out[i] = on_device(maths(i[0] / maths_arguments), u32(i[0] % maths_arguments));
    });
  });
  queue.wait_and_throw();
}

u32 plain_result(maths function, u32 argument) {
  return plain_results[function * maths_arguments + argument];
}

} // namespace fuzz
