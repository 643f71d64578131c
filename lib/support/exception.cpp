// The out-of-line parts of sycl::exception, which every layer throws.
#include <sycl/exception.hpp>
#include <sycl/property_list.hpp>

#include <array>

namespace sycl {
namespace {

class error_category final : public std::error_category {
public:
  const char* name() const noexcept override { return "sycl"; }

  std::string message(int value) const override {
    static constexpr std::array meanings = {"success",
                                            "runtime error",
                                            "kernel error",
                                            "accessor error",
                                            "invalid nd_range",
                                            "event error",
                                            "invalid kernel argument",
                                            "build failed",
                                            "invalid use",
                                            "memory allocation failed",
                                            "platform error",
                                            "profiling error",
                                            "feature not supported",
                                            "kernel not supported",
                                            "back end mismatch"};
    static_assert(meanings.size() == static_cast<std::size_t>(errc::backend_mismatch) + 1);
    const auto index = static_cast<std::size_t>(value);
    return index < meanings.size() ? meanings[index] : "unknown error";
  }
};

} // namespace

const std::error_category& sycl_category() noexcept {
  // Never destroyed: the destructors of global objects may still throw and catch.
  static const union immortal {
    constexpr immortal() : category() {}
    ~immortal() {} // NOLINT(modernize-use-equals-default): a defaulted one would be deleted
    error_category category;
  } instance;
  return instance.category;
}

exception::exception(std::error_code code, const std::string& what)
    : code_(code), what_(std::make_shared<const std::string>(what)) {}
exception::exception(std::error_code code, const char* what)
    : exception(code, std::string(what != nullptr ? what : "")) {}
exception::exception(std::error_code code) : exception(code, code.message()) {}
exception::exception(int value, const std::error_category& category, const std::string& what)
    : exception(std::error_code(value, category), what) {}
exception::exception(int value, const std::error_category& category, const char* what)
    : exception(std::error_code(value, category), what) {}
exception::exception(int value, const std::error_category& category)
    : exception(std::error_code(value, category)) {}

exception::~exception() = default;

const char* exception::what() const noexcept { return what_->c_str(); }

void detail::throw_missing_property() {
  throw exception(errc::invalid, "get_property asks for a property that the object was not made with");
}

} // namespace sycl
