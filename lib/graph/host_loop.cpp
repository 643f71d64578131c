#include "graph/host_loop.hpp"

namespace sheaf::graph {
namespace {

// The task has the body's buffers already, so this queue orders nothing but its own commands.
class loop_queue {
public:
  explicit loop_queue(const graph_device& where) {
    const auto keep = [error = error_](const sycl::exception_list& errors) {
      if (*error == nullptr) *error = *errors.begin();
    };
    queue_ = std::make_shared<sched::queue>(where.device, where.context, keep, sycl::property_list{},
                                            sched::queue::options{.in_order = true});
  }

  bool read(const int* condition) {
    if (queue_->device().info().uses_host_memory) return *condition != 0;
    int value = 0;
    sched::command_group fetch;
    fetch.kind = sched::operation::copy;
    fetch.command = {.kind = abi::command_kind::copy,
                     .copy = {&value, condition, sizeof value, 1, 1, 0, 0, 0, 0}};
    queue_->enqueue(fetch);
    finish();
    return value != 0;
  }

  void run(plan& body) {
    sched::ticket_list after;
    body.run(*queue_, after, false);
    finish();
  }

private:
  // An error ends the loop, which might otherwise never see its condition change.
  void finish() {
    queue_->wait();
    queue_->errors().deliver();
    if (*error_ != nullptr) std::rethrow_exception(*error_);
  }

  std::shared_ptr<std::exception_ptr> error_ = std::make_shared<std::exception_ptr>();
  std::shared_ptr<sched::queue> queue_;
};

} // namespace

work_ref as_host_loop(const graph_device& where, const work& does, plan& body) {
  auto task = std::make_shared<work>();
  task->kind = sched::operation::host_task;
  task->requirements = does.requirements;
  task->host_function = [where, &body, branch = does.branch](const sched::host_call&) {
    loop_queue own(where);
    for (bool may_run = true; may_run && own.read(branch->condition); may_run = branch->repeats)
      own.run(body);
  };
  return task;
}

} // namespace sheaf::graph
