// The atomic type of SYCL 1.2.1.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/atomic_ref.hpp>
#include <sycl/multi_ptr.hpp>

namespace sycl {

template <class T, access::address_space AddressSpace = access::address_space::global_space> class atomic {
public:
  template <class Element, access::decorated Decorated>
  atomic(multi_ptr<Element, AddressSpace, Decorated> pointer) noexcept
      : address_(reinterpret_cast<T*>(pointer.get())) {
    static_assert(sizeof(Element) == sizeof(T), "the pointer's element must have the size of the atomic's");
  }

  void store(T operand, memory_order order = memory_order::relaxed) const noexcept {
    ref().store(operand, order);
  }
  T load(memory_order order = memory_order::relaxed) const noexcept { return ref().load(order); }
  T exchange(T operand, memory_order order = memory_order::relaxed) const noexcept {
    return ref().exchange(operand, order);
  }
  bool compare_exchange_strong(T& expected, T desired, memory_order success = memory_order::relaxed,
                               memory_order failure = memory_order::relaxed) const noexcept {
    return ref().compare_exchange_strong(expected, desired, success, failure);
  }
  T fetch_add(T operand, memory_order order = memory_order::relaxed) const noexcept {
    return ref().fetch_add(operand, order);
  }
  T fetch_sub(T operand, memory_order order = memory_order::relaxed) const noexcept {
    return ref().fetch_sub(operand, order);
  }
  T fetch_and(T operand, memory_order order = memory_order::relaxed) const noexcept {
    return ref().fetch_and(operand, order);
  }
  T fetch_or(T operand, memory_order order = memory_order::relaxed) const noexcept {
    return ref().fetch_or(operand, order);
  }
  T fetch_xor(T operand, memory_order order = memory_order::relaxed) const noexcept {
    return ref().fetch_xor(operand, order);
  }
  T fetch_min(T operand, memory_order order = memory_order::relaxed) const noexcept {
    return ref().fetch_min(operand, order);
  }
  T fetch_max(T operand, memory_order order = memory_order::relaxed) const noexcept {
    return ref().fetch_max(operand, order);
  }

private:
  auto ref() const noexcept {
    return atomic_ref<T, memory_order::relaxed, memory_scope::device, AddressSpace>(*address_);
  }

  T* address_;
};

template <class T, addrspace Space>
void atomic_store(atomic<T, Space> object, T operand, memory_order order = memory_order::relaxed) {
  object.store(operand, order);
}
template <class T, addrspace Space>
T atomic_load(atomic<T, Space> object, memory_order order = memory_order::relaxed) {
  return object.load(order);
}
template <class T, addrspace Space>
bool atomic_compare_exchange_strong(atomic<T, Space> object, T& expected, T desired,
                                    memory_order success = memory_order::relaxed,
                                    memory_order failure = memory_order::relaxed) {
  return object.compare_exchange_strong(expected, desired, success, failure);
}
template <class T, addrspace Space>
T atomic_exchange(atomic<T, Space> object, T operand, memory_order order = memory_order::relaxed) {
  return object.exchange(operand, order);
}
template <class T, addrspace Space>
T atomic_fetch_add(atomic<T, Space> object, T operand, memory_order order = memory_order::relaxed) {
  return object.fetch_add(operand, order);
}
template <class T, addrspace Space>
T atomic_fetch_sub(atomic<T, Space> object, T operand, memory_order order = memory_order::relaxed) {
  return object.fetch_sub(operand, order);
}
template <class T, addrspace Space>
T atomic_fetch_and(atomic<T, Space> object, T operand, memory_order order = memory_order::relaxed) {
  return object.fetch_and(operand, order);
}
template <class T, addrspace Space>
T atomic_fetch_or(atomic<T, Space> object, T operand, memory_order order = memory_order::relaxed) {
  return object.fetch_or(operand, order);
}
template <class T, addrspace Space>
T atomic_fetch_xor(atomic<T, Space> object, T operand, memory_order order = memory_order::relaxed) {
  return object.fetch_xor(operand, order);
}
template <class T, addrspace Space>
T atomic_fetch_min(atomic<T, Space> object, T operand, memory_order order = memory_order::relaxed) {
  return object.fetch_min(operand, order);
}
template <class T, addrspace Space>
T atomic_fetch_max(atomic<T, Space> object, T operand, memory_order order = memory_order::relaxed) {
  return object.fetch_max(operand, order);
}

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
