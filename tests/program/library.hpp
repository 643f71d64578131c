// Opens the libraries that are built from library.cpp, as they are or with their device code changed.
#pragma once

#include "support/device.hpp"
#include "support/files.hpp"

#include "container/elf.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <filesystem>

namespace test {

// Runs the submissions and returns what they stored.
template <class Submit> int result_of(Submit&& submit) {
  sycl::queue queue = test::queue();
  auto result = make_shared_vector<int>(queue, 1, -1);
  submit(queue, result.data());
  queue.wait_and_throw();
  return result[0];
}

class library {
public:
  using submitter = void (*)(sycl::queue&, int*);

  explicit library(const std::string& path, int scope = RTLD_LOCAL)
      : handle_(dlopen(path.c_str(), RTLD_NOW | scope), &dlclose) {
    if (!handle_) throw std::runtime_error(dlerror());
  }

  static std::string path_of(const std::string& variant) { return "./libprogram_" + variant + ".so"; }

  // `edit` changes the bytes of the library's container, and may shorten them.
  template <class Edit> static library edited(const std::string& variant, Edit&& edit) {
    std::string file = read_file(path_of(variant));
    const auto section = sheaf::container::read_elf(file)->section(sheaf::abi::image_section);
    std::string container(section.bytes);
    edit(container);
    REQUIRE(container.size() <= section.bytes.size());
    container.resize(section.bytes.size());
    file.replace(section.header.sh_offset, container.size(), container);

    const auto copy =
        std::filesystem::temp_directory_path() / ("sheaf-test-" + std::to_string(getpid()) + ".so");
    std::ofstream(copy, std::ios::binary) << file;
    library opened(copy);
    std::filesystem::remove(copy);
    return opened;
  }

  submitter operator[](const char* function) const {
    return reinterpret_cast<submitter>(dlsym(handle_.get(), function));
  }
  int run(const char* function) const { return result_of((*this)[function]); }
  void close() { handle_.reset(); }

private:
  std::unique_ptr<void, int (*)(void*)> handle_;
};

} // namespace test
