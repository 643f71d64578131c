// The command of ext_sheaf_graph_while or ext_sheaf_graph_if. A recording graph turns it into a node.
#pragma once

#include "graph/executable.hpp"

namespace sheaf::graph {

struct conditional_command final : sched::composite {
  conditional_command(std::shared_ptr<executable> body, const int* condition, bool repeats)
      : body(std::move(body)), condition(condition), repeats(repeats) {}

  sched::ticket_ref submit(sched::queue& target, sched::command_group& submission) override {
    return body->submit_conditionally(target, submission, condition, repeats);
  }

  std::shared_ptr<executable> body;
  const int* condition;
  bool repeats;
};

} // namespace sheaf::graph
