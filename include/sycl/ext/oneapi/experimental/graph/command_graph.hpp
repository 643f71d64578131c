// Graphs that are being built, and graphs that are ready to run.
#pragma once
#include <sycl/detail/prologue.hpp>

#include <sycl/detail/on_use.hpp>
#include <sycl/ext/oneapi/experimental/graph/node.hpp>
#include <sycl/queue.hpp>

#include <functional>
#include <tuple>

namespace sheaf::graph {
class executable;
class recording;
} // namespace sheaf::graph

namespace sycl {
namespace detail {
template <property_id Id> using graph_property = property_base<Id, modifiable_graph>;
template <property_id Id> using finalize_property = property_base<Id, executable_graph>;
} // namespace detail

namespace ext::oneapi::experimental {

class dynamic_command_group;

namespace property::graph {
struct no_cycle_check : sycl::detail::graph_property<sycl::detail::property_id::graph_no_cycle_check> {};
// Changes nothing: a graph keeps its buffers alive.
struct assume_buffer_outlives_graph
    : sycl::detail::graph_property<sycl::detail::property_id::graph_assume_buffer_outlives_graph> {};
// Refused with errc::feature_not_supported. Native commands are captured without it.
struct enable_native_recording
    : sycl::detail::graph_property<sycl::detail::property_id::graph_enable_native_recording> {};

struct updatable : sycl::detail::finalize_property<sycl::detail::property_id::graph_updatable> {};
struct enable_profiling : sycl::detail::finalize_property<sycl::detail::property_id::graph_enable_profiling> {
};
// Either makes `finalize` wait until what can be fused is. Without them that happens in the background.
struct enable_fusion : sycl::detail::finalize_property<sycl::detail::property_id::graph_enable_fusion> {};
struct require_fusion : sycl::detail::finalize_property<sycl::detail::property_id::graph_require_fusion> {};
} // namespace property::graph

template <>
class SHEAF_API command_graph<graph_state::executable>
    : public sycl::detail::reference_type<sycl::detail::executable_graph,
                                          std::shared_ptr<sheaf::graph::executable>> {
public:
  command_graph() = delete;

  void update(const node& changed);
  SHEAF_TAKES_VECTOR void update(const std::vector<node>& changed);
  void update(const sycl::detail::modifiable_graph& source);

  std::size_t get_required_mem_size() const;

private:
  friend struct sycl::detail::impl_access;
  SHEAF_ON_USE explicit command_graph(std::shared_ptr<sheaf::graph::executable> impl) noexcept
      : reference_type(std::move(impl)) {}
};

template <>
class SHEAF_API command_graph<graph_state::modifiable>
    : public sycl::detail::reference_type<sycl::detail::modifiable_graph,
                                          std::shared_ptr<sheaf::graph::recording>> {
public:
  command_graph(const context& owner, const device& target, const property_list& properties = {});
  explicit command_graph(const device& target, const property_list& properties = {})
      : command_graph(target.get_platform().khr_get_default_context(), target, properties) {}
  command_graph(const queue& like, const property_list& properties = {})
      : command_graph(like.get_context(), like.get_device(), properties) {}

  node add(const property_list& properties = {});
  template <typename Function, typename = std::enable_if_t<std::is_invocable_v<Function&, handler&>>>
  node add(Function function, const property_list& properties = {}) {
    return add_group(function, properties);
  }
  node add(const dynamic_command_group& alternatives, const property_list& properties = {});
  void make_edge(const node& from, const node& to);

  void begin_recording(const queue& source, const property_list& properties = {});
  SHEAF_TAKES_VECTOR void begin_recording(const std::vector<queue>& sources,
                                          const property_list& properties = {});
  void end_recording();
  void end_recording(const queue& source);
  SHEAF_TAKES_VECTOR void end_recording(const std::vector<queue>& sources);

  sycl::detail::executable_graph finalize(const property_list& properties = {}) const;

  // Calls the function with copies of the arguments, once nothing is left that could run the graph's
  // commands.
  template <typename Function, typename... Arguments>
  void set_destruction_callback(Function&& function, Arguments&&... arguments) {
    using call = std::tuple<std::decay_t<Function>, std::decay_t<Arguments>...>;
    add_callback(
        std::make_shared<call>(std::forward<Function>(function), std::forward<Arguments>(arguments)...),
        [](void* kept) {
          std::apply([](auto&... parts) { std::invoke(parts...); }, *static_cast<call*>(kept));
        });
  }

  SHEAF_PASSES_STRING void print_graph(const std::string& path, bool verbose = false) const;
  sycl::detail::plain_vector<node> get_nodes() const;
  sycl::detail::plain_vector<node> get_root_nodes() const;
  bool empty() const;
  std::size_t get_id() const noexcept;

private:
  friend struct sycl::detail::impl_access;
  SHEAF_ON_USE explicit command_graph(std::shared_ptr<sheaf::graph::recording> impl) noexcept
      : reference_type(std::move(impl)) {}

  node add_group(sycl::detail::group_function function, const property_list& properties);
  void add_callback(std::shared_ptr<void> kept, void (*call)(void*));
};

command_graph(const context&, const device&, const property_list& = {}) -> command_graph<>;
command_graph(const device&, const property_list& = {}) -> command_graph<>;
command_graph(const queue&, const property_list& = {}) -> command_graph<>;

inline void execute_graph(handler& commands, const sycl::detail::executable_graph& graph) {
  commands.ext_oneapi_graph(graph);
}
inline void execute_graph(queue target, const sycl::detail::executable_graph& graph) {
  target.ext_oneapi_graph(graph);
}

} // namespace ext::oneapi::experimental
} // namespace sycl

template <sycl::ext::oneapi::experimental::graph_state State>
struct std::hash<sycl::ext::oneapi::experimental::command_graph<State>> : sycl::detail::reference_hash {};

#include <sycl/detail/epilogue.hpp>
