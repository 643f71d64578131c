// The boundary with libsheaf. Its functions pass libstdc++'s types, in their default layouts.
#pragma once

#include <vector>

#ifndef __GLIBCXX__
#error "libsheaf passes libstdc++'s types, so it cannot be used with libc++; compile without -stdlib=libc++"
#endif

#ifdef __has_feature
#if __has_feature(cxx_abi_relative_vtable)
#error "libsheaf has ordinary vtables; compile without -fexperimental-relative-c++-abi-vtables"
#endif
#endif

// Marks what libsheaf exports. Everything else in the library is hidden.
#define SHEAF_API __attribute__((visibility("default")))

// These mark the exports that a program with another string or vector cannot call. It can use the rest.
// Without nothrow, clang misses the calls that have something to clean up.
#if _GLIBCXX_USE_DUAL_ABI && !_GLIBCXX_USE_CXX11_ABI
#define SHEAF_PASSES_STRING                                                                                  \
  __attribute__((                                                                                            \
      nothrow,                                                                                               \
      error("libsheaf has the new std::string; compile this file without -D_GLIBCXX_USE_CXX11_ABI=0")))
#else
#define SHEAF_PASSES_STRING
#endif
#ifdef _GLIBCXX_DEBUG
#define SHEAF_TAKES_VECTOR                                                                                   \
  __attribute__((nothrow,                                                                                    \
                 error("libsheaf takes the plain std::vector; compile this file without -D_GLIBCXX_DEBUG")))
#else
#define SHEAF_TAKES_VECTOR
#endif

namespace sycl::detail {

// A vector that the library returns, or that is a member of a class that it shares. It is std::vector, except
// under _GLIBCXX_DEBUG: there it has the plain layout, and converts to and from std::vector.
#ifdef _GLIBCXX_DEBUG
// With std::allocator, the debugging vector would have a second way to convert, and so an ambiguous one.
template <class T> struct plain_allocator : std::allocator<T> {
  template <class U> struct rebind {
    using other = plain_allocator<U>;
  };
};
template <class T> struct plain_vector : std::_GLIBCXX_STD_C::vector<T, plain_allocator<T>> {
  using base = std::_GLIBCXX_STD_C::vector<T, plain_allocator<T>>;
  using base::base;
  plain_vector() = default;
  plain_vector(const std::vector<T>& list) : base(list.begin(), list.end()) {}
  operator std::vector<T>() const { return std::vector<T>(this->begin(), this->end()); }
};
#else
template <class T> using plain_vector = std::vector<T>;
#endif

struct padded_pointer {
  char tag;
  void* address;
};
static_assert(
    sizeof(padded_pointer) == 16,
    "libsheaf has the default layout of x86-64; compile without -fpack-struct, -m32 or an open #pragma pack");

} // namespace sycl::detail
