// The states of a program. Neither back end tells compiled objects from executables, so we do.
#pragma once

#include "common/table.hpp"

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

namespace sheaf::plugin {

struct stored_image {
  abi::image_format format;
  bool relocatable;
  std::string bytes;
};

// `LinkedCode` is made from a device and images, and has bind_global() and make_kernel(). It needs
// offer_source() only if the table has that.
template <class LinkedCode> class stored_program : public abi::program_object {
public:
  static void create(abi::device_object* device, const abi::image_view* image, abi::program_object** result) {
    if (image->bytes == nullptr || image->size == 0) fail(abi::status::invalid_value, "the image is empty");
    auto made = std::make_unique<stored_program>();
    made->device_ = device;
    made->images_.push_back(std::make_shared<stored_image>(stored_image{
        image->format, image->relocatable, {static_cast<const char*>(image->bytes), image->size}}));
    *result = made.release();
  }

  static void link(abi::program_object* const* objects, std::uint32_t count, abi::program_object** result) {
    if (count == 0) fail(abi::status::invalid_value, "there is nothing to link");
    auto made = std::make_unique<stored_program>();
    made->device_ = static_cast<stored_program*>(objects[0])->device_;
    for (abi::program_object* object : std::span{objects, count}) {
      auto& input = *static_cast<stored_program*>(object);
      if (input.device_ != made->device_)
        fail(abi::status::invalid_value, "programs of different devices cannot be linked");
      const std::lock_guard lock{input.mutex_};
      input.require_compiled_object();
      made->images_.insert(made->images_.end(), input.images_.begin(), input.images_.end());
    }
    made->build();
    *result = made.release();
  }

  // Images arrive compiled; what is left to do needs all of a program's images.
  void compile() {
    const std::lock_guard lock{mutex_};
    require_compiled_object();
  }

  void build() {
    const std::lock_guard lock{mutex_};
    if (code_) return;
    std::vector<const stored_image*> inputs;
    inputs.reserve(images_.size());
    for (const auto& image : images_) inputs.push_back(image.get());
    code_ = std::make_unique<LinkedCode>(device_, inputs);
    images_.clear();
  }

  abi::binary_type type() {
    const std::lock_guard lock{mutex_};
    return code_ ? abi::binary_type::executable : abi::binary_type::compiled_object;
  }

  void bind_global(const char* symbol, void* address) {
    const std::lock_guard lock{mutex_};
    code().bind_global(symbol, address);
  }

  void offer_source(const abi::image_view* image) {
    const std::lock_guard lock{mutex_};
    code().offer_source(*image);
  }

  void get_kernel(const abi::entry_view* entry, abi::kernel_object** result, abi::kernel_info* info) {
    const std::lock_guard lock{mutex_};
    auto& kernel = kernels_[entry->symbol];
    if (!kernel) kernel = code().make_kernel(*entry);
    *result = kernel.get();
    *info = kernel->info;
  }

private:
  void require_compiled_object() const {
    if (code_) fail(abi::status::invalid_value, "the program is an executable, not a compiled object");
  }

  LinkedCode& code() const {
    if (!code_) fail(abi::status::invalid_value, "the program has not been built or linked");
    return *code_;
  }

  abi::device_object* device_ = nullptr;
  std::mutex mutex_;
  std::vector<std::shared_ptr<const stored_image>> images_;
  std::unique_ptr<LinkedCode> code_;
  std::map<std::string, std::unique_ptr<typename LinkedCode::kernel_type>> kernels_;
};

} // namespace sheaf::plugin
