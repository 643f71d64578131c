// The allocation functions of USM that return an annotated_ptr. Without a type they count bytes.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/ext/oneapi/experimental/annotated_ptr/annotated_ptr.hpp>

namespace sycl::detail::annotations {

template <class List> constexpr usm::alloc kind_in() {
  static_assert(List::template has_property<oneapi::usm_kind_key>(),
                "give the kind of USM as an argument, or as the property usm_kind");
  return List::template get_property<oneapi::usm_kind_key>().value;
}

template <class T, class In>
struct if_type_and_list
    : std::enable_if<!oneapi::is_property_list_v<T> && oneapi::is_property_list_v<In>, int> {};

template <class T, class In, class Added, class List = merged_t<In, Added>>
oneapi::annotated_ptr<T, List> allocate(std::size_t alignment, std::size_t count, usm::alloc kind,
                                        const device& target, const context& owner) {
  if (kind == usm::alloc::unknown)
    throw exception(errc::invalid, "usm::alloc::unknown is no kind of memory to allocate");
  if constexpr (List::template has_property<oneapi::usm_kind_key>())
    if (kind != kind_in<List>())
      throw exception(errc::invalid, "the kind of USM that is asked for differs from the property usm_kind");
  // One that is no power of two stays, and is refused.
  if (alignment < alignment_in<List>() && (alignment & (alignment - 1)) == 0)
    alignment = alignment_in<List>();
  return oneapi::annotated_ptr<T, List>(sycl::aligned_alloc<T>(alignment, count, target, owner, kind));
}
template <class T, class In, class Added>
auto allocate(std::size_t alignment, std::size_t count, usm::alloc kind, const queue& owner) {
  return annotations::allocate<T, In, Added>(alignment, count, kind, owner.get_device(), owner.get_context());
}

} // namespace sycl::detail::annotations

#define SHEAF_LIST(...) __VA_ARGS__
// `parameters` come before the list of properties, `arguments` go to allocate, and `added` is in the result.
// A program may spell out the list of the result as `Out`, but it follows from the others.
#define SHEAF_ALLOCATOR(name, parameters, arguments, added)                                                  \
  SHEAF_ALLOCATOR_FORM((class T, ), T, name, parameters, arguments, added)                                   \
  SHEAF_ALLOCATOR_FORM((), void, name, parameters, arguments, added)
#define SHEAF_ALLOCATOR_FORM(typed, T, name, parameters, arguments, added)                                   \
  template <SHEAF_LIST typed class In = empty_properties_t, class Out = void,                                \
            typename sycl::detail::annotations::if_type_and_list<T, In>::type = 0>                           \
  auto name(SHEAF_LIST parameters, const In& = {}) {                                                         \
    return sycl::detail::annotations::allocate<T, In, added> arguments;                                      \
  }
#define SHEAF_BOTH_ALLOCATORS(suffix, parameters, arguments, added)                                          \
  SHEAF_ALLOCATOR(malloc##suffix, (std::size_t count, SHEAF_LIST parameters),                                \
                  (0, count, SHEAF_LIST arguments), added)                                                   \
  SHEAF_ALLOCATOR(aligned_alloc##suffix, (std::size_t align, std::size_t count, SHEAF_LIST parameters),      \
                  (align, count, SHEAF_LIST arguments), added)
#define SHEAF_ALLOCATORS_OF(kind, parameters, target)                                                        \
  SHEAF_BOTH_ALLOCATORS(_##kind##_annotated, parameters, (sycl::usm::alloc::kind, target, owner),            \
                        usm_kind_key::value_t<sycl::usm::alloc::kind>)                                       \
  SHEAF_BOTH_ALLOCATORS(_##kind##_annotated, (const queue& owner), (sycl::usm::alloc::kind, owner),          \
                        usm_kind_key::value_t<sycl::usm::alloc::kind>)

namespace sycl::ext::oneapi::experimental {

SHEAF_ALLOCATORS_OF(device, (const device& target, const context& owner), target)
SHEAF_ALLOCATORS_OF(shared, (const device& target, const context& owner), target)
SHEAF_ALLOCATORS_OF(host, (const context& owner), owner.get_devices().front())
SHEAF_BOTH_ALLOCATORS(_annotated, (const device& target, const context& owner, sycl::usm::alloc kind),
                      (kind, target, owner), empty_properties_t)
SHEAF_BOTH_ALLOCATORS(_annotated, (const queue& owner, sycl::usm::alloc kind), (kind, owner),
                      empty_properties_t)
SHEAF_BOTH_ALLOCATORS(_annotated, (const device& target, const context& owner),
                      (sycl::detail::annotations::kind_in<In>(), target, owner), empty_properties_t)
SHEAF_BOTH_ALLOCATORS(_annotated, (const queue& owner), (sycl::detail::annotations::kind_in<In>(), owner),
                      empty_properties_t)

template <class T, class Properties>
void free(const annotated_ptr<T, Properties>& memory, const context& owner) {
  sycl::free(const_cast<std::remove_cv_t<T>*>(memory.get()), owner);
}
template <class T, class Properties>
void free(const annotated_ptr<T, Properties>& memory, const queue& owner) {
  experimental::free(memory, owner.get_context());
}

} // namespace sycl::ext::oneapi::experimental

#undef SHEAF_LIST
#undef SHEAF_ALLOCATOR
#undef SHEAF_ALLOCATOR_FORM
#undef SHEAF_BOTH_ALLOCATORS
#undef SHEAF_ALLOCATORS_OF

#include <sycl/detail/epilogue.hpp>
