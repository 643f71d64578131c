// The items of a hierarchical kernel. One thread runs a whole work-group and visits its items in turn,
// so group-scope code happens once and its variables are shared. The compiler may add a form with a thread
// for each item (lib/compiler/real_groups.hpp). It knows parallel_for_work_item and private_memory by their
// names.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/debug_hooks.hpp>
#include <sycl/group.hpp>
#include <sycl/item.hpp>

#include <new>
#include <utility>

namespace sycl {
namespace detail {

inline bool has_real_groups() noexcept { return __sheaf_has(device_feature::real_groups); }

// The function's variables are each thread's own, as it is called between the marks.
template <class Function> void in_item_scope(const Function& function) {
  __sheaf_begin_items();
  function();
  __sheaf_end_items();
}

} // namespace detail

template <int Dimensions> class h_item {
  using plain_item = item<Dimensions, false>;

public:
  static constexpr int dimensions = Dimensions;

  h_item() = delete;

  plain_item get_global() const noexcept { return global_; }
  plain_item get_local() const noexcept { return logical_; }
  plain_item get_logical_local() const noexcept { return logical_; }
  plain_item get_physical_local() const noexcept { return physical_; }

  range<Dimensions> get_global_range() const noexcept { return global_.get_range(); }
  std::size_t get_global_range(int dimension) const noexcept { return global_.get_range(dimension); }
  id<Dimensions> get_global_id() const noexcept { return global_.get_id(); }
  std::size_t get_global_id(int dimension) const noexcept { return global_.get_id(dimension); }
  range<Dimensions> get_local_range() const noexcept { return logical_.get_range(); }
  std::size_t get_local_range(int dimension) const noexcept { return logical_.get_range(dimension); }
  id<Dimensions> get_local_id() const noexcept { return logical_.get_id(); }
  std::size_t get_local_id(int dimension) const noexcept { return logical_.get_id(dimension); }
  range<Dimensions> get_logical_local_range() const noexcept { return logical_.get_range(); }
  std::size_t get_logical_local_range(int dimension) const noexcept { return logical_.get_range(dimension); }
  id<Dimensions> get_logical_local_id() const noexcept { return logical_.get_id(); }
  std::size_t get_logical_local_id(int dimension) const noexcept { return logical_.get_id(dimension); }
  range<Dimensions> get_physical_local_range() const noexcept { return physical_.get_range(); }
  std::size_t get_physical_local_range(int dimension) const noexcept {
    return physical_.get_range(dimension);
  }
  id<Dimensions> get_physical_local_id() const noexcept { return physical_.get_id(); }
  std::size_t get_physical_local_id(int dimension) const noexcept { return physical_.get_id(dimension); }

  friend bool operator==(const h_item& lhs, const h_item& rhs) noexcept {
    return lhs.global_ == rhs.global_ && lhs.logical_ == rhs.logical_ && lhs.physical_ == rhs.physical_;
  }
  friend bool operator!=(const h_item& lhs, const h_item& rhs) noexcept { return !(lhs == rhs); }

private:
  friend struct detail::item_factory;
  h_item(const group<Dimensions>& owner, const id<Dimensions>& physical, const id<Dimensions>& logical,
         const range<Dimensions>& logical_range) noexcept
      : global_(detail::item_factory::make<plain_item>(
            owner.get_group_id() * owner.get_local_range() + physical, owner.get_global_range())),
        logical_(detail::item_factory::make<plain_item>(logical, logical_range)),
        physical_(detail::item_factory::make<plain_item>(physical, owner.get_local_range())) {
    const id<Dimensions> group_id = owner.get_group_id();
    __sheaf_hook_item(physical_.get_linear_id(), &physical, &group_id);
  }

  plain_item global_;
  plain_item logical_;
  plain_item physical_;
};

// Has room for the largest group, on the stack of the thread that runs the group. In a real group each thread
// has one, which the compiler cuts off after the first slot.
template <class T, int Dimensions = 1> class private_memory {
public:
  private_memory(const group<Dimensions>& owner) {
    detail::in_item_scope([&] {
      count_ = detail::has_real_groups() ? 1 : owner.get_local_linear_range();
      for (std::size_t i = 0; i < count_; ++i) ::new (static_cast<void*>(&slots_[i])) slot;
    });
  }
  ~private_memory() {
    detail::in_item_scope([&] {
      for (std::size_t i = 0; i < count_; ++i) slots_[i].~slot();
    });
  }
  private_memory(const private_memory&) = delete;
  private_memory& operator=(const private_memory&) = delete;

  T& operator()(const h_item<Dimensions>& owner) {
    return slots_[detail::has_real_groups() ? 0 : owner.get_physical_local().get_linear_id()].value;
  }

private:
  struct slot {
    T value; // may be an array
  };

  std::size_t count_;
  union {
    slot slots_[sheaf::abi::max_group_size];
  };
};

namespace detail {

template <int Dimension = 0, int Dimensions, class Visit>
void for_each_id(id<Dimensions> index, const id<Dimensions>& end, const id<Dimensions>& step, bool is_one_id,
                 const Visit& visit) {
  if constexpr (Dimension == Dimensions)
    visit(index);
  else
    for (; is_one_id || index[Dimension] < end[Dimension]; index[Dimension] += step[Dimension]) {
      detail::for_each_id<Dimension + 1>(index, end, step, is_one_id, visit);
      if (is_one_id) break;
    }
}

// The first item that this thread runs.
template <int Dimensions> id<Dimensions> first_own_id() noexcept {
  return from_axes<id<Dimensions>>(
      [](unsigned axis) { return has_real_groups() ? __sheaf_local_id(axis) : 0; });
}

template <class Function, int Dimensions> void visit_item(const Function& function, h_item<Dimensions> item) {
  if constexpr (std::is_invocable_v<const Function&, h_item<Dimensions>>)
    function(std::move(item));
  else
    function(item);
}

} // namespace detail

template <int Dimensions>
template <class Function>
void group<Dimensions>::parallel_for_work_item(const Function& function) const noexcept {
  detail::in_item_scope([&] {
    detail::for_each_id(detail::first_own_id<Dimensions>(), id_type(size_), id_type() + 1,
                        detail::has_real_groups(), [&](const id_type& index) {
                          detail::visit_item(function, detail::item_factory::make<h_item<Dimensions>>(
                                                           *this, index, index, size_));
                        });
  });
}

template <int Dimensions>
template <class Function>
void group<Dimensions>::parallel_for_work_item(range_type logical_range,
                                               const Function& function) const noexcept {
  detail::in_item_scope([&] {
    const id_type first = detail::first_own_id<Dimensions>();
    const id_type step = detail::has_real_groups() ? id_type(size_) : id_type() + 1;
    detail::for_each_id(first, id_type(logical_range), step, false, [&](const id_type& index) {
      const id_type physical = detail::has_real_groups() ? first : id_type(index % size_);
      detail::visit_item(
          function, detail::item_factory::make<h_item<Dimensions>>(*this, physical, index, logical_range));
    });
  });
}

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
