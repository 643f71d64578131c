// sycl_khr_group_interface
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/group.hpp>

#if __cplusplus >= 202302L && __has_include(<mdspan>)
#include <mdspan>
#endif

namespace sycl::detail {

// The types and constants that a khr group shares with the SYCL 2020 group behind it.
template <class Group, bool IsMember> class khr_group_base {
public:
  using id_type = typename Group::id_type;
  using linear_id_type = typename Group::linear_id_type;
  using range_type = typename Group::range_type;
  using size_type = linear_id_type;
  static constexpr int dimensions = Group::dimensions;
  static constexpr memory_scope fence_scope = IsMember ? memory_scope::work_item : Group::fence_scope;

  id_type id() const noexcept { return IsMember ? group_.get_local_id() : group_.get_group_id(); }
  linear_id_type linear_id() const noexcept {
    return IsMember ? group_.get_local_linear_id() : group_.get_group_linear_id();
  }
  range_type range() const noexcept { return IsMember ? group_.get_local_range() : group_.get_group_range(); }
  constexpr size_type size() const noexcept { return IsMember ? 1 : group_.get_local_linear_range(); }

#ifdef __cpp_lib_mdspan
  using extents_type =
      std::conditional_t<!IsMember, std::dextents<size_type, dimensions>,
                         std::conditional_t<dimensions == 1, std::extents<size_type, 1>,
                                            std::conditional_t<dimensions == 2, std::extents<size_type, 1, 1>,
                                                               std::extents<size_type, 1, 1, 1>>>>;

  constexpr extents_type extents() const noexcept {
    std::array<size_type, dimensions> sizes{};
    for (int d = 0; d < dimensions; ++d) sizes[d] = IsMember ? 1 : group_.get_local_range()[d];
    return extents_type(sizes);
  }
  constexpr size_type extent(std::size_t r) const noexcept { return extents().extent(r); }
  static constexpr std::size_t rank() noexcept { return extents_type::rank(); }
  static constexpr std::size_t rank_dynamic() noexcept { return extents_type::rank_dynamic(); }
  static constexpr std::size_t static_extent(std::size_t r) noexcept {
    return extents_type::static_extent(r);
  }
#endif

  friend bool operator==(const khr_group_base& lhs, const khr_group_base& rhs) noexcept {
    return lhs.group_ == rhs.group_;
  }
  friend bool operator!=(const khr_group_base& lhs, const khr_group_base& rhs) noexcept {
    return !(lhs == rhs);
  }

protected:
  explicit khr_group_base(const Group& group) noexcept : group_(group) {}

  const Group& plain_group() const noexcept { return group_; }

private:
  Group group_;
};

} // namespace sycl::detail

namespace sycl::khr {

template <int Dimensions = 1>
class work_group : public sycl::detail::khr_group_base<group<Dimensions>, false> {
public:
  work_group(const group<Dimensions>& plain) noexcept : work_group::khr_group_base(plain) {}
  operator group<Dimensions>() const noexcept { return this->plain_group(); }
};

class sub_group : public sycl::detail::khr_group_base<sycl::sub_group, false> {
public:
  sub_group(const sycl::sub_group& plain) noexcept : khr_group_base(plain) {}
  operator sycl::sub_group() const noexcept { return plain_group(); }

  size_type max_size() const noexcept { return __sheaf_sub_group_width(); }
};

template <class ParentGroup>
class member_item
    : public sycl::detail::khr_group_base<std::conditional_t<std::is_same_v<ParentGroup, sub_group>,
                                                             sycl::sub_group, group<ParentGroup::dimensions>>,
                                          true> {
  friend struct sycl::detail::item_factory;
  explicit member_item(const ParentGroup& parent) noexcept : member_item::khr_group_base(parent) {}
};

template <int Dimensions>
member_item<work_group<Dimensions>> get_member_item(const work_group<Dimensions>& parent) noexcept {
  return sycl::detail::item_factory::make<member_item<work_group<Dimensions>>>(parent);
}
inline member_item<sub_group> get_member_item(const sub_group& parent) noexcept {
  return sycl::detail::item_factory::make<member_item<sub_group>>(parent);
}

template <class Group> bool leader_of(const Group& group) noexcept {
  if constexpr (Group::fence_scope == memory_scope::work_item)
    return true;
  else
    return get_member_item(group).linear_id() == 0;
}

} // namespace sycl::khr

#include <sycl/detail/epilogue.hpp>
