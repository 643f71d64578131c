// The items of a hierarchical kernel. One thread runs a whole work-group and visits its items in turn,
// so group-scope code happens once and its variables are shared. The compiler knows parallel_for_work_item
// and private_memory by their names; see lib/compiler/group_variables.hpp.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/group.hpp>
#include <sycl/item.hpp>

#include <new>
#include <utility>

namespace sycl {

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
        physical_(detail::item_factory::make<plain_item>(physical, owner.get_local_range())) {}

  plain_item global_;
  plain_item logical_;
  plain_item physical_;
};

// Has room for the largest group, on the stack of the thread that runs the group.
template <class T, int Dimensions = 1> class private_memory {
public:
  private_memory(const group<Dimensions>& owner) : count_(owner.get_local_linear_range()) {
    for (std::size_t i = 0; i < count_; ++i) ::new (static_cast<void*>(&slots_[i])) slot;
  }
  ~private_memory() {
    for (std::size_t i = 0; i < count_; ++i) slots_[i].~slot();
  }
  private_memory(const private_memory&) = delete;
  private_memory& operator=(const private_memory&) = delete;

  T& operator()(const h_item<Dimensions>& owner) {
    return slots_[owner.get_physical_local().get_linear_id()].value;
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
void for_each_id(const range<Dimensions>& extent, const Visit& visit, id<Dimensions> index = {}) {
  if constexpr (Dimension == Dimensions)
    visit(index);
  else
    for (; index[Dimension] < extent[Dimension]; ++index[Dimension])
      detail::for_each_id<Dimension + 1>(extent, visit, index);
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
  detail::for_each_id(size_, [&](const id_type& index) {
    detail::visit_item(function, detail::item_factory::make<h_item<Dimensions>>(*this, index, index, size_));
  });
}

template <int Dimensions>
template <class Function>
void group<Dimensions>::parallel_for_work_item(range_type logical_range,
                                               const Function& function) const noexcept {
  detail::for_each_id(logical_range, [&](const id_type& index) {
    detail::visit_item(
        function, detail::item_factory::make<h_item<Dimensions>>(*this, index % size_, index, logical_range));
  });
}

} // namespace sycl

#include <sycl/detail/epilogue.hpp>
