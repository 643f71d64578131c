#include "fixture.hpp"

#include <cublas_v2.h>

TEST_CASE_METHOD(graph_fixture, "cuBLAS calls in a native command are captured, between their neighbours") {
  auto numbers = test::make_shared_vector<float>(queue, 2 * count, 1);
  float* x = numbers.data();
  float* y = x + count;
  cublasHandle_t blas = nullptr;
  REQUIRE(cublasCreate(&blas) == CUBLAS_STATUS_SUCCESS);
  int calls = 0;
  const auto record_round = [&](float scale) {
    graph = graphs::command_graph{queue};
    record(queue, [&] {
      queue.copy(y, x, count);
      queue.submit([&](handler& group) {
        group.ext_codeplay_enqueue_native_command([&, scale](const sycl::interop_handle& native) {
          ++calls;
          CHECK(sycl::get_native<sycl::backend::ext_oneapi_cuda>(queue) == native.get_native_queue());
          CHECK(cublasSetStream(blas, native.get_native_queue()) == CUBLAS_STATUS_SUCCESS);
          CHECK(cublasSaxpy(blas, count, &scale, x, 1, y, 1) == CUBLAS_STATUS_SUCCESS);
        });
      });
      queue.fill(x, 0.0F, count);
    });
  };

  record_round(2);
  auto executable = finalize_updatable();
  queue.wait();
  CHECK(y[0] == 1);
  replay(executable, 3);
  CHECK(y[count - 1] == 27);
  CHECK(calls == 1);

  record_round(9);
  executable.update(graph);
  replay(executable);
  CHECK(y[0] == 270);
  CHECK(cublasDestroy(blas) == CUBLAS_STATUS_SUCCESS);
}
