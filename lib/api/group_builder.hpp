// Turns the calls that a command-group function makes on its handler into a sched::command_group. It lives on
// the submitting thread's stack, and so do the arguments of all but unusually large kernels.
#pragma once

#include "api/kernel_arguments.hpp"
#include "sched/command_group.hpp"

#include <sycl/handler.hpp>

#include <optional>

namespace sheaf::api {

struct explicit_command;
class graph_parameter;

class group_builder {
public:
  group_builder(backend::device& device, const std::shared_ptr<backend::context>& context) noexcept;
  group_builder(const group_builder&) = delete;
  group_builder& operator=(const group_builder&) = delete;
  ~group_builder();

  // Calls the function, once, and completes the group. A copy of the result outlives the builder.
  sched::command_group& build(sycl::detail::group_function function, sycl::detail::event_view after = {});

  backend::device& device() const noexcept { return device_; }
  const std::shared_ptr<backend::context>& context() const noexcept { return context_; }
  sched::command_group& submission() noexcept { return submission_; }
  const sched::command_group& submission() const noexcept { return submission_; }
  std::size_t local_memory_size() const noexcept { return local_memory_size_; }

  // Throws errc::invalid if the group has its command already.
  sched::command_group& begin(sched::operation kind);
  void depend_on(sycl::detail::event_view events);
  void add_epilogue(std::function<void()> step);
  // Memory for the group's `bytes`.
  std::byte* reserve_bytes(std::size_t size);

  // Finds or adds the accessor's requirement.
  sched::requirement& require(const sycl::detail::accessor_fields& access);
  std::uint32_t reserve_local_memory(std::size_t size, std::size_t alignment);

  // Makes begin_kernel take that form of a hierarchical kernel.
  void use_real_groups() noexcept { uses_real_groups_ = true; }
  // These three come before begin_kernel too. The scratch memory is the start of the launch's local memory.
  void use_root_sync() noexcept { uses_root_sync_ = true; }
  void use_scratch_memory(std::size_t size) noexcept { scratch_size_ = size; }
  void use_clusters(const sycl::detail::launch_shape& work_groups);
  // For a launch whose work-groups are not the user's. `form` names it.
  void refuse_clusters(std::string_view form) const;
  // Gives the argument block. From now on, accessors that are copied into it are the kernel's.
  std::byte* begin_kernel(const program::loaded_kernel& kernel, const sycl::detail::launch_shape& shape,
                          std::size_t body_size);
  void destroy_body_with(void (*destroy)(void*)) noexcept { destroy_body_ = destroy; }
  // The kernel takes what set_arg gives, before or after this call.
  void launch_object(const sycl::kernel& object, const sycl::detail::launch_shape& shape);
  void store_argument(int index, const sycl::detail::kernel_argument& argument);
  bool launches_object() const noexcept { return launches_object_; }
  const kernel_arguments& arguments() const noexcept { return arguments_; }

  // Between these two, every accessor that is copied is the host function's.
  void begin_host_work(sched::operation kind, bool uses_interop);
  void set_host_function(std::function<void(const sched::host_call&)> function);

  // Accessors' copy constructors call these, on any thread and at any time.
  static void report_copy(sycl::detail::accessor_core& copy);
  static void report_copy(const sycl::detail::local_accessor_core& copy) noexcept;
  static void report_copy(const void* accessor, const std::shared_ptr<graph_parameter>& local_memory);

  // What the kernel has captured, by its offset in the arguments.
  using captured_parameters = std::vector<std::pair<std::uint32_t, std::shared_ptr<graph_parameter>>>;
  const captured_parameters& dynamic_local_memory() const noexcept { return dynamic_local_memory_; }

  // Where the group is going: one of these is set while the command-group function runs.
  sched::queue* submitted_to = nullptr;
  explicit_command* added_to_graph = nullptr;

private:
  struct alignas(abi::max_argument_alignment) chunk {
    std::byte bytes[abi::max_argument_alignment];
  };
  static constexpr std::size_t stack_chunks = 16;

  bool runs_on_host() const noexcept {
    return submission_.kind == sched::operation::host_task && !submission_.uses_interop;
  }
  std::optional<std::uint32_t> offset_in_arguments(const void* address) const noexcept;
  void finish_kernel();
  void make_room_for_scratch(std::size_t size);
  void bind_accessors();

  chunk stack_[stack_chunks];
  std::unique_ptr<chunk[]> heap_;
  std::span<std::byte> bytes_;
  void (*destroy_body_)(void*) = nullptr;

  backend::device& device_;
  const std::shared_ptr<backend::context>& context_;
  sycl::handler handler_{*this};
  // A buffer that ends inside the command-group function must still wait for the command.
  boost::container::small_vector<std::shared_ptr<void>, sched::requirement_list::static_capacity> buffers_;
  sched::command_group submission_;
  group_builder* outer_; // a command-group function may submit to another queue

  std::size_t local_memory_size_ = 0;
  std::optional<std::size_t> scratch_size_;
  std::optional<sycl::detail::launch_shape> cluster_;
  std::vector<std::uint32_t>
      local_accessor_offsets_; // in the argument block; only if there is scratch memory
  captured_parameters dynamic_local_memory_;
  bool uses_root_sync_ = false;
  bool captures_local_memory_ = false;
  bool copies_host_function_ = false;
  bool launches_object_ = false;
  bool uses_real_groups_ = false;
  kernel_arguments arguments_;
};

} // namespace sheaf::api
