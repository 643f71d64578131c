// Errors by value, since this library also runs inside the compiler, which has no exceptions.
#pragma once

#include <string>
#include <utility>

namespace sheaf::container {

struct failure {
  std::string message;
};

template <class T> class [[nodiscard]] result {
public:
  result(T value) : value_(std::move(value)), ok_(true) {}
  result(failure error) : error_(std::move(error)) {}

  explicit operator bool() const { return ok_; }
  T& operator*() { return value_; }
  T* operator->() { return &value_; }
  const failure& error() const { return error_; }

private:
  T value_{};
  failure error_;
  bool ok_ = false;
};

} // namespace sheaf::container
