// What stands behind dynamic parameters and dynamic local memory: a value, and the places in kernels'
// arguments where it is kept up to date.
#pragma once

#include "api/dynamic_capture.hpp"
#include "graph/recording.hpp"

#include <sycl/ext/oneapi/experimental/graph/dynamic.hpp>

namespace sheaf::api {

class group_builder;

// What is known of a command group while it is being added to a graph explicitly.
struct explicit_command {
  struct dynamic_argument {
    int index;
    sycl::detail::parameter_ref parameter;
  };

  graph::recording& graph;
  graph::recording::placement where;
  std::vector<dynamic_argument> arguments;
};

// A kernel's dynamic local memory, which follows that of its ordinary local accessors.
struct local_layout {
  struct array {
    const graph_parameter* parameter; // only compared
    offset_list at;                   // its accessor and the copies of that, in the arguments
    sycl::detail::element_box size;
    int dimensions;
    std::size_t alignment;
  };

  // Writes the arrays' offsets and sizes, or throws if they do not fit.
  void apply(graph::work& kernel) const;

  std::size_t fixed_size = 0;
  std::vector<array> arrays;
};

// Where one dynamic argument lies in a kernel's arguments. The parameters that were given for that argument
// share it; the graph's mutex guards it.
struct argument_place {
  offset_list offsets;
  std::uint32_t accessor_id = 0; // of the accessor that is there now
};

class graph_parameter {
public:
  // One kernel's use of the parameter.
  struct use {
    std::weak_ptr<graph::builder> graph;
    graph::held_work* kernel = nullptr; // the graph's
    std::shared_ptr<argument_place> place;
    std::shared_ptr<local_layout> layout; // shared by the kernel's parameters; guarded by the graph's mutex
  };

  graph_parameter(const sycl::detail::kernel_argument& value, abi::member_kind member_kind);
  graph_parameter(const sycl::detail::element_box& size, int dimensions, std::size_t alignment);

  void store_in(group_builder& builder, int index, const sycl::detail::kernel_argument* object);
  void require_in(group_builder& builder);
  // Finds the argument in the finished command group, whose work is `kernel`. `earlier` are that
  // kernel's uses so far.
  use locate(const group_builder& builder, int index, graph::work& kernel,
             const std::shared_ptr<local_layout>& layout, std::span<const use> earlier);
  // Gives local memory to a capture at `offset`, unless set_arg has. Nothing if that needs no new use.
  std::optional<use> bind_capture(std::uint32_t offset, graph::work& kernel,
                                  const std::shared_ptr<local_layout>& layout);
  void add_use(use added);

  // Each changes every kernel or none.
  void update(const sycl::detail::kernel_argument& value);
  void resize(const sycl::detail::element_box& size);

private:
  using category = sycl::detail::kernel_argument::category;

  void assign(const sycl::detail::kernel_argument& value);
  void add_local_array(use& made, graph::work& kernel, const std::shared_ptr<local_layout>& layout) const;
  void write(use& where, const graph::graph_device& target, graph::work& kernel) const;
  void write_everywhere();

  const category kind_;
  const abi::member_kind member_kind_ = abi::member_kind::opaque;
  const std::size_t alignment_;
  const int dimensions_ = 0;

  std::mutex mutex_; // guards all below; comes before the mutexes of graphs
  std::vector<std::byte> bytes_;
  std::shared_ptr<void> buffer_; // of an accessor
  sycl::detail::element_box local_size_;
  std::vector<use> uses_;
};

} // namespace sheaf::api
