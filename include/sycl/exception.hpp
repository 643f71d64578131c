// Error codes, exceptions and asynchronous handlers.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/export.hpp>
#include <sycl/detail/on_use.hpp>

#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

namespace sheaf::backend {
class context;
} // namespace sheaf::backend

namespace sycl {

class context;

namespace detail {
struct impl_access;
} // namespace detail

enum class errc : int {
  success = 0,
  runtime,
  kernel,
  accessor,
  nd_range,
  event,
  kernel_argument,
  build,
  invalid,
  memory_allocation,
  platform,
  profiling,
  feature_not_supported,
  kernel_not_supported,
  backend_mismatch
};

SHEAF_API const std::error_category& sycl_category() noexcept;

inline std::error_code make_error_code(errc code) noexcept {
  return {static_cast<int>(code), sycl_category()};
}

class SHEAF_API exception : public virtual std::exception {
public:
  SHEAF_PASSES_STRING exception(std::error_code code, const std::string& what);
  exception(std::error_code code, const char* what);
  exception(std::error_code code);
  SHEAF_PASSES_STRING exception(int value, const std::error_category& category, const std::string& what);
  exception(int value, const std::error_category& category, const char* what);
  exception(int value, const std::error_category& category);

  SHEAF_PASSES_STRING exception(const context& owner, std::error_code code, const std::string& what);
  exception(const context& owner, std::error_code code, const char* what);
  exception(const context& owner, std::error_code code);
  SHEAF_PASSES_STRING exception(const context& owner, int value, const std::error_category& category,
                                const std::string& what);
  exception(const context& owner, int value, const std::error_category& category, const char* what);
  exception(const context& owner, int value, const std::error_category& category);

  exception(const exception&) noexcept = default;
  exception& operator=(const exception&) noexcept = default;
  ~exception() override;

  const std::error_code& code() const noexcept { return code_; }
  const std::error_category& category() const noexcept { return code_.category(); }
  const char* what() const noexcept override;

  bool has_context() const noexcept { return context_ != nullptr; }
  context get_context() const;

private:
  std::error_code code_;
  std::shared_ptr<const std::string> what_; // shared, so that copying cannot throw
  std::shared_ptr<sheaf::backend::context> context_;
};

class exception_list {
public:
  using value_type = std::exception_ptr;
  using reference = value_type&;
  using const_reference = const value_type&;
  using size_type = std::size_t;
  using iterator = const value_type*;
  using const_iterator = iterator;

  exception_list() = default;

  size_type size() const { return errors_.size(); }
  iterator begin() const { return errors_.data(); }
  iterator end() const { return errors_.data() + errors_.size(); }

private:
  friend struct detail::impl_access;
  SHEAF_ON_USE explicit exception_list(detail::plain_vector<std::exception_ptr> errors)
      : errors_(std::move(errors)) {}

  detail::plain_vector<std::exception_ptr> errors_;
};

using async_handler = std::function<void(exception_list)>;

} // namespace sycl

template <> struct std::is_error_code_enum<sycl::errc> : std::true_type {};

#include <sycl/detail/epilogue.hpp>
