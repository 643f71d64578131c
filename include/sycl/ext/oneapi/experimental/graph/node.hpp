// One command of a graph.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/launch.hpp>
#include <sycl/detail/on_use.hpp>
#include <sycl/event.hpp>
#include <sycl/ext/oneapi/experimental/graph/common.hpp>
#include <sycl/property_list.hpp>

namespace sheaf::graph {
struct node;
} // namespace sheaf::graph

namespace sycl::ext::oneapi::experimental {

class SHEAF_API node : public sycl::detail::reference_type<node, std::shared_ptr<sheaf::graph::node>> {
public:
  node() = delete;

  node_type get_type() const;
  sycl::detail::plain_vector<node> get_predecessors() const;
  sycl::detail::plain_vector<node> get_successors() const;
  static node get_node_from_event(const event& recorded);

  template <int Dimensions> void update_range(range<Dimensions> items) { update_shape(items); }
  template <int Dimensions> void update_nd_range(nd_range<Dimensions> items) { update_shape(items); }

private:
  friend struct sycl::detail::impl_access;
  SHEAF_ON_USE explicit node(std::shared_ptr<sheaf::graph::node> impl) noexcept
      : reference_type(std::move(impl)) {}

  void update_shape(const sycl::detail::launch_shape& shape);
};

namespace property::node {

class depends_on
    : public sycl::detail::property_base<sycl::detail::property_id::node_depends_on, experimental::node> {
public:
  template <typename... Nodes,
            typename = std::enable_if_t<(std::is_same_v<Nodes, experimental::node> && ...)>>
  depends_on(const Nodes&... nodes) : nodes_{nodes...} {}
  SHEAF_ON_USE explicit depends_on(std::vector<experimental::node> nodes) : nodes_(std::move(nodes)) {}

  const sycl::detail::plain_vector<experimental::node>& get_dependencies() const { return nodes_; }

private:
  sycl::detail::plain_vector<experimental::node> nodes_;
};

struct depends_on_all_leaves
    : sycl::detail::property_base<sycl::detail::property_id::node_depends_on_all_leaves, experimental::node> {
};

} // namespace property::node
} // namespace sycl::ext::oneapi::experimental

template <> struct std::hash<sycl::ext::oneapi::experimental::node> : sycl::detail::reference_hash {};

#include <sycl/detail/epilogue.hpp>
