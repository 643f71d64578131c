// Loads a library, runs its kernel on this program's queue, and closes it again, three times over.
//
//   loaded_library ./libsquares.so

#include <sycl/sycl.hpp>

#include <dlfcn.h>

#include <iostream>

int main(int argument_count, char** arguments) {
  if (argument_count != 2) {
    std::cerr << "usage: loaded_library LIBRARY\n";
    return 1;
  }
  constexpr int count = 1000;
  sycl::queue queue;
  int* const values = sycl::malloc_shared<int>(count, queue);

  int wrong = 0;
  for (int round = 0; round < 3; ++round) {
    void* const library = dlopen(arguments[1], RTLD_NOW);
    void* const symbol = library != nullptr ? dlsym(library, "write_squares") : nullptr;
    if (symbol == nullptr) {
      std::cerr << dlerror() << '\n';
      return 1;
    }
    queue.fill(values, -1, count).wait();
    reinterpret_cast<void (*)(sycl::queue&, int*, int)>(symbol)(queue, values, count);
    dlclose(library); // safe while the kernel still runs
    queue.wait_and_throw();
    for (int i = 0; i < count; ++i) wrong += values[i] != i * i ? 1 : 0;
  }

  sycl::free(values, queue);
  std::cout << (wrong == 0 ? "PASS" : "FAIL") << " on "
            << queue.get_device().get_info<sycl::info::device::name>() << '\n';
  return wrong == 0 ? 0 : 1;
}
