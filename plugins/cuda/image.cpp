#include "cuda/image.hpp"

#include "cuda/linked_cubin.hpp"
#include "cuda/variants/specializer.hpp"

namespace sheaf::plugin::cuda {
namespace {

// The options that make the driver's compiler and linker explain a failure.
class build_log {
public:
  static constexpr unsigned option_count = 2;

  CUjit_option* options() { return options_.data(); }
  void** values() { return values_.data(); }

  void check(device& gpu, CUresult result, const char* action) const {
    if (result == CUDA_SUCCESS || result == CUDA_ERROR_OUT_OF_MEMORY || is_sticky(result))
      gpu.check(result, action);
    else
      fail(abi::status::build_failed, "cannot {} on {}: {}{}{}", action, gpu.describe()->name,
           error_text(result), text_.front() != '\0' ? "\n" : "", text_.c_str());
  }

private:
  std::string text_ = std::string(8192, '\0');
  std::array<CUjit_option, option_count> options_{CU_JIT_ERROR_LOG_BUFFER,
                                                  CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  std::array<void*, option_count> values_{text_.data(), reinterpret_cast<void*>(text_.size())};
};

CUjitInputType input_type(abi::image_format format) {
  if (format == abi::image_format::ptx) return CU_JIT_INPUT_PTX;
  return format == abi::image_format::cubin ? CU_JIT_INPUT_CUBIN : CU_JIT_INPUT_FATBINARY;
}

owned_module load_module(device& gpu, const void* image) {
  build_log log;
  CUmodule loaded = nullptr;
  log.check(gpu,
            driver.cuModuleLoadDataEx(&loaded, image, build_log::option_count, log.options(), log.values()),
            "load an image");
  return owned_module{loaded};
}

std::string link_cubin(device& gpu, std::span<const stored_image* const> images) {
  build_log log;
  CUlinkState state = nullptr;
  log.check(gpu, driver.cuLinkCreate(build_log::option_count, log.options(), log.values(), &state),
            "start the linker");
  const owned_link linker{state};
  for (const stored_image* image : images) {
    void* bytes = const_cast<char*>(image->bytes.c_str());
    log.check(gpu,
              driver.cuLinkAddData(state, input_type(image->format), bytes, image->bytes.size(),
                                   "device image", 0, nullptr, nullptr),
              "link an image");
  }
  void* linked = nullptr; // belongs to the linker
  std::size_t size = 0;
  log.check(gpu, driver.cuLinkComplete(state, &linked, &size), "link device code");
  return {static_cast<const char*>(linked), size};
}

} // namespace

std::string compile_to_cubin(device& gpu, const std::string& ptx) {
  const stored_image image{abi::image_format::ptx, false, ptx + '\0'};
  return link_cubin(gpu, std::array{&image});
}

linked_code::linked_code(abi::device_object* owner, std::span<const stored_image* const> images)
    : gpu_{*static_cast<device*>(owner)} {
  const context_guard guard{gpu_};
  std::vector<owned_module> modules; // so that a failure unloads them while the context is current
  std::vector<const stored_image*> relocatable;
  for (const stored_image* image : images) {
    if (image->relocatable)
      relocatable.push_back(image);
    else
      modules.push_back(load_module(gpu_, image->bytes.c_str()));
  }
  if (!relocatable.empty()) {
    const std::string linked = link_cubin(gpu_, relocatable);
    recursive_when_linked_ = recursive_kernels_in(linked);
    modules.push_back(load_module(gpu_, linked.c_str()));
  }
  modules_ = std::move(modules);
}

linked_code::~linked_code() {
  try {
    const context_guard guard{gpu_};
    modules_.clear();
  } catch (const failure&) {
    for (owned_module& gone_with_its_context : modules_) (void)gone_with_its_context.release();
  }
}

void linked_code::bind_global(const char* symbol, void* address) {
  const context_guard guard{gpu_};
  CUstream stream = gpu_.service_stream();
  bool is_bound = false;
  for (const owned_module& module : modules_) {
    CUdeviceptr variable = 0;
    std::size_t size = 0;
    const CUresult result = driver.cuModuleGetGlobal(&variable, &size, module.get(), symbol);
    if (result == CUDA_ERROR_NOT_FOUND) continue;
    gpu_.check(result, "find a variable");
    if (size != sizeof address) fail(abi::status::invalid_value, "variable {} is not a pointer", symbol);
    gpu_.check(driver.cuMemcpyAsync(variable, device_pointer(&address), size, stream), "set a variable");
    gpu_.check(driver.cuStreamSynchronize(stream), "set a variable");
    is_bound = true;
  }
  if (!is_bound) fail(abi::status::invalid_value, "the program has no variable {}", symbol);
}

CUfunction linked_code::find_function(const char* symbol) const {
  for (const owned_module& module : modules_) {
    CUfunction function = nullptr;
    const CUresult result = driver.cuModuleGetFunction(&function, module.get(), symbol);
    if (result == CUDA_ERROR_NOT_FOUND) continue;
    gpu_.check(result, "load a kernel");
    return function;
  }
  fail(abi::status::invalid_value, "the program has no kernel {}", symbol);
}

void linked_code::offer_source(const abi::image_view& image) {
  if (image.format == abi::image_format::ptx && usual_specialization_mode() != specialization_mode::off)
    source_ =
        std::make_shared<program_source>(std::string{static_cast<const char*>(image.bytes), image.size - 1});
}

std::unique_ptr<kernel> linked_code::make_kernel(const abi::entry_view& entry) const {
  const context_guard guard{gpu_};
  abi::entry_view linked = entry;
  if (recursive_when_linked_.contains(entry.symbol)) linked.resources.flags |= abi::entry_is_recursive;
  specializer::entry_points points;
  auto& [plain, wide, flat] = points;
  plain.symbol = entry.symbol;
  if (entry.wide_symbol != nullptr && entry.resources.wide_items > 1) wide.symbol = entry.wide_symbol;
  if (const std::size_t at = wide.symbol.find("wide");
      at != std::string::npos && (entry.resources.flags & abi::entry_has_flat_form) != 0)
    flat.symbol = std::string{wide.symbol}.replace(at, 4, "flat");
  for (specializer::entry_point& each : points)
    if (!each.symbol.empty()) each.function = find_function(each.symbol.c_str());

  auto made = std::make_unique<kernel>(gpu_, linked, plain.function, wide.function, flat.function);
  if (source_ != nullptr && (entry.resources.flags & abi::entry_can_be_specialized) != 0 &&
      entry.argument_size <= specializer::most_argument_bytes)
    made->variants = specializer::make(gpu_, source_, std::move(points), entry.argument_size);
  return made;
}

CUfunction built_in_kernel(device& gpu, const char* ptx, const char* symbol) {
  const relaxed_capture_mode relaxed;
  static std::mutex mutex;
  static auto& programs = *new std::map<std::pair<device*, const char*>, linked_code>;
  const std::lock_guard lock{mutex};
  const std::pair key{&gpu, ptx};
  if (!programs.contains(key)) {
    const stored_image image{abi::image_format::ptx, false, ptx};
    programs.try_emplace(key, &gpu, std::array{&image});
  }
  return programs.at(key).find_function(symbol);
}

} // namespace sheaf::plugin::cuda
