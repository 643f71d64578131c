// joint_matrix and its functions.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/matrix_memory.hpp>
#include <sycl/detail/matrix_multiply.hpp>
#include <sycl/exception.hpp>
#include <sycl/ext/oneapi/bfloat16.hpp>
#include <sycl/ext/oneapi/experimental/prefetch.hpp>
#include <sycl/ext/oneapi/matrix/query-types.hpp>
#include <sycl/multi_ptr.hpp>
#include <sycl/sub_group.hpp>

namespace sycl::ext::oneapi::experimental {
template <class T, class Properties> class annotated_ptr;
} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail::matrices {

template <class T> using stored_t = std::conditional_t<std::is_same_v<T, tf32>, float, T>;

// The lines of a factor run along K. The tensor cores take 16 lines of A and 8 of B, so a product of 8 rows
// and 32 columns is worked out transposed.
template <class T, use Use, unsigned Rows, unsigned Cols>
using shape_t =
    std::conditional_t<Use == use::accumulator, tile_shape<Rows, Cols, 2, Cols == 32, Rows * Cols != 64>,
                       tile_shape<Rows, Cols, (sizeof(T) < 4 ? 4 / sizeof(T) : 1), Use == use::b,
                                  (Use == use::a ? Rows >= 16 : Cols == 32)>>;

struct no_tile {};

// A kernel with a matrix that no device has must compile, and never runs.
template <class Matrix>
inline constexpr bool exists = !std::is_same_v<decltype(Matrix::sheaf_share), no_tile>;

template <class Pointer> struct address {};
template <class T, addrspace Space, access::decorated Decorated>
struct address<multi_ptr<T, Space, Decorated>> {
  static_assert(Space != addrspace::private_space, "a joint_matrix cannot lie in private memory");
  using element = T;
  static bool is_local(const T* start) noexcept {
    return Space == addrspace::generic_space ? __sheaf_space_of(start) == pointer_space::local_memory
                                             : Space == addrspace::local_space;
  }
};
template <class T, class Properties> struct address<ext::oneapi::experimental::annotated_ptr<T, Properties>> {
  using element = T;
  static bool is_local(const T*) noexcept { return false; }
};

template <class Pointer, class T>
using if_reads =
    std::enable_if_t<std::is_same_v<std::remove_const_t<typename address<Pointer>::element>, stored_t<T>>,
                     int>;
template <class Pointer, class T>
using if_writes = std::enable_if_t<std::is_same_v<typename address<Pointer>::element, stored_t<T>>, int>;

// Calls `move(memory)` with a layout that is a constant.
template <class T, class Shape, class Move>
void with_memory(const tile<T, Shape>&, std::size_t stride, layout order, Move move) noexcept {
  if (order == layout::row_major)
    move(tile_memory<T, Shape>(stride, false));
  else if (order == layout::col_major)
    move(tile_memory<T, Shape>(stride, true));
  else
    fail_kernel("joint_matrix", "the layout in memory is row_major or col_major");
}

template <class Matrix, class Pointer>
void load(Matrix& to, Pointer from, std::size_t stride, layout order) noexcept {
  if constexpr (exists<Matrix>)
    matrices::with_memory(to.sheaf_share, stride, order, [&](auto memory) {
      memory.load(to.sheaf_share, from.get(), address<Pointer>::is_local(from.get()));
    });
}

template <class T, class U, class Shape, class OtherShape, class Function>
void apply_to_pairs(tile<T, Shape>& first, tile<U, OtherShape>& second, Function& function) {
  tile<U, Shape> beside;
  detail::copy_tile(beside, second);
  U results[Shape::elements];
  first.generate([&](unsigned element) {
    T value = first.get(element);
    results[element] = beside.get(element);
    function(value, results[element]);
    return value;
  });
  beside.generate([&](unsigned element) { return results[element]; });
  detail::copy_tile(second, beside);
}

} // namespace sycl::detail::matrices

namespace sycl::ext::oneapi::experimental::matrix {

template <class Group, class T, use Use, std::size_t Rows, std::size_t Cols, layout Layout>
struct joint_matrix {
  static_assert(std::is_same_v<Group, sub_group>, "a joint_matrix belongs to a sub_group");

  joint_matrix() {
    namespace detail = sycl::detail;
    if (!__sheaf_is_device())
      throw exception(errc::feature_not_supported, "a joint_matrix exists only in a kernel");
    if constexpr (!detail::matrices::exists<joint_matrix>) {
      static constexpr detail::matrices::refusal<> reason("it has a joint_matrix of ", Rows, "x", Cols, " ",
                                                          detail::matrices::type_of<T>, " with use::", Use,
                                                          " and layout::", Layout);
      __sheaf_refuse(reason.text, false);
    }
    __sheaf_refuse("it requires narrow sub-groups, and a joint_matrix needs one of 32 work-items", true);
    // The first test is the same for all items, and mostly spares the second.
    if (__sheaf_sub_group_width() != detail::lane_count ||
        (detail::items_in_group() % detail::lane_count != 0 &&
         (detail::rank_in_group() | (detail::lane_count - 1)) >= detail::items_in_group()))
      detail::fail_kernel("joint_matrix", "the sub-group has 32 work-items");
  }

  std::conditional_t<sycl::detail::matrices::has_matrix<T>(Use, Rows, Cols, Layout),
                     sycl::detail::tile<sycl::detail::matrices::stored_t<T>,
                                        sycl::detail::matrices::shape_t<sycl::detail::matrices::stored_t<T>,
                                                                        Use, Rows, Cols>>,
                     sycl::detail::matrices::no_tile>
      sheaf_share;
};

template <class Group, class T, use Use, std::size_t Rows, std::size_t Cols, layout Layout, class Value>
void joint_matrix_fill(Group, joint_matrix<Group, T, Use, Rows, Cols, Layout>& to, const Value& value) {
  if constexpr (sycl::detail::matrices::exists<std::decay_t<decltype(to)>>)
    to.sheaf_share.generate(
        [&](unsigned) { return static_cast<sycl::detail::matrices::stored_t<T>>(value); });
}

// `Pointer` is a multi_ptr or an annotated_ptr.
template <class Group, class T, std::size_t Rows, std::size_t Cols, class Pointer,
          sycl::detail::matrices::if_reads<Pointer, T> = 0>
void joint_matrix_load(Group, joint_matrix<Group, T, use::accumulator, Rows, Cols>& to, Pointer from,
                       std::size_t stride, layout order) {
  sycl::detail::matrices::load(to, from, stride, order);
}

template <class Group, class T, use Use, std::size_t Rows, std::size_t Cols, layout Layout, class Pointer,
          sycl::detail::matrices::if_reads<Pointer, T> = 0>
void joint_matrix_load(Group, joint_matrix<Group, T, Use, Rows, Cols, Layout>& to, Pointer from,
                       std::size_t stride) {
  static_assert(Layout != layout::dynamic, "the load of a matrix with layout::dynamic needs a layout");
  sycl::detail::matrices::load(to, from, stride, Layout);
}

template <class Group, class T, std::size_t Rows, std::size_t Cols, class Pointer,
          sycl::detail::matrices::if_writes<Pointer, T> = 0>
void joint_matrix_store(Group, const joint_matrix<Group, T, use::accumulator, Rows, Cols>& from, Pointer to,
                        std::size_t stride, layout order) {
  if constexpr (sycl::detail::matrices::exists<std::decay_t<decltype(from)>>)
    sycl::detail::matrices::with_memory(from.sheaf_share, stride, order,
                                        [&](auto memory) { memory.store(from.sheaf_share, to.get()); });
}

template <class Group, class Ta, class Tb, class Tc, class Td, std::size_t M, std::size_t K, std::size_t N,
          layout LayoutA, layout LayoutB>
void joint_matrix_mad(Group, joint_matrix<Group, Td, use::accumulator, M, N>& d,
                      const joint_matrix<Group, Ta, use::a, M, K, LayoutA>& a,
                      const joint_matrix<Group, Tb, use::b, K, N, LayoutB>& b,
                      const joint_matrix<Group, Tc, use::accumulator, M, N>& c) {
  using namespace sycl::detail::matrices;
  if constexpr (find_form<Ta, Tb, Tc, Td>(M, N, K).m == 0) {
    static constexpr refusal<> reason("it has a joint_matrix_mad of ", M, "x", N, "x", K, " for ",
                                      type_of<Ta>, " by ", type_of<Tb>, " with C of ", type_of<Tc>,
                                      " and D of ", type_of<Td>);
    __sheaf_refuse(reason.text, false);
  } else if constexpr (exists<std::decay_t<decltype(a)>> && exists<std::decay_t<decltype(b)>>) {
    sycl::detail::tile<std::conditional_t<(sizeof(Tc) > sizeof(Td)), Tc, Td>,
                       shape_t<Tc, use::accumulator, M, N>>
        sums;
    sycl::detail::copy_tile(sums, c.sheaf_share);
    sycl::detail::add_product(sums, a.sheaf_share, b.sheaf_share);
    sycl::detail::copy_tile(d.sheaf_share, sums);
  }
}

template <class Group, class T, class U, std::size_t Rows, std::size_t Cols, use FromUse, use ToUse,
          layout FromLayout, layout ToLayout>
void joint_matrix_copy(Group, const joint_matrix<Group, T, FromUse, Rows, Cols, FromLayout>& from,
                       joint_matrix<Group, U, ToUse, Rows, Cols, ToLayout>& to) {
  using sycl::detail::matrices::exists;
  if constexpr (exists<std::decay_t<decltype(from)>> && exists<std::decay_t<decltype(to)>>)
    sycl::detail::copy_tile(to.sheaf_share, from.sheaf_share);
}

template <class Group, class T, use Use, std::size_t Rows, std::size_t Cols, layout Layout, class Function>
void joint_matrix_apply(Group, joint_matrix<Group, T, Use, Rows, Cols, Layout>& whole, Function&& function) {
  if constexpr (sycl::detail::matrices::exists<std::decay_t<decltype(whole)>>)
    whole.sheaf_share.generate([&](unsigned element) {
      auto value = whole.sheaf_share.get(element);
      function(value);
      return value;
    });
}

template <class Group, class T, class U, use Use, std::size_t Rows, std::size_t Cols, layout Layout,
          class Function>
void joint_matrix_apply(Group team, joint_matrix<Group, T, Use, Rows, Cols, Layout>& first,
                        joint_matrix<Group, U, Use, Rows, Cols, Layout>& second, Function&& function) {
  using sycl::detail::matrices::exists;
  if constexpr (std::is_same_v<T, U>)
    if (&first == &second)
      return matrix::joint_matrix_apply(team, first, [&](auto& value) { function(value, value); });
  if constexpr (exists<std::decay_t<decltype(first)>> && exists<std::decay_t<decltype(second)>>)
    sycl::detail::matrices::apply_to_pairs(first.sheaf_share, second.sheaf_share, function);
}

template <std::size_t Rows, std::size_t Cols, class Group, class T, class Properties = empty_properties_t>
void joint_matrix_prefetch(Group team, T* start, std::size_t stride, layout order, Properties hints = {}) {
  const std::size_t lines = order == layout::col_major ? Cols : Rows;
  for (std::size_t line = team.get_local_linear_id(); line < lines; line += team.get_local_linear_range())
    experimental::prefetch(start + line * stride, Rows * Cols / lines, hints);
}

// To the nearest value with 10 bits of fraction, and at a tie to the even one.
inline float round_to_tf32(float value) noexcept {
  const auto whole = __builtin_bit_cast(std::uint32_t, value);
  const bool is_nan = (whole & 0x7fffffffU) > 0x7f800000U;
  return __builtin_bit_cast(float,
                            (is_nan ? whole | 0x400000U : whole + 0xfffU + (whole >> 13 & 1)) & ~0x1fffU);
}

} // namespace sycl::ext::oneapi::experimental::matrix

#include <sycl/detail/epilogue.hpp>
