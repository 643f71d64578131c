#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/builtins.hpp>
#include <sycl/memory_model.hpp>

namespace sycl {
namespace detail {

constexpr int builtin_order(memory_order order) noexcept {
  switch (order) {
  case memory_order::relaxed: return __ATOMIC_RELAXED;
  case memory_order::acquire: return __ATOMIC_ACQUIRE;
  case memory_order::release: return __ATOMIC_RELEASE;
  case memory_order::acq_rel: return __ATOMIC_ACQ_REL;
  default: return __ATOMIC_SEQ_CST;
  }
}

constexpr atomic_scope builtin_scope(memory_scope scope) noexcept {
  switch (scope) {
  case memory_scope::system: return atomic_scope::system;
  case memory_scope::device: return atomic_scope::device;
  default: return atomic_scope::work_group;
  }
}

} // namespace detail

inline void atomic_fence(memory_order order, memory_scope scope) noexcept {
  if (order != memory_order::relaxed)
    __sheaf_fence(detail::builtin_order(order), detail::builtin_scope(scope));
}

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
