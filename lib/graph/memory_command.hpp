// The command of an async_malloc or an async_free. A recording graph turns it into a node. On a queue it is
// an empty command whose event marks the place in the order; an async_free also returns the block to its
// pool.
#pragma once

#include "graph/work.hpp"
#include "sched/pool.hpp"

namespace sheaf::graph {

struct memory_command final : sched::composite {
  memory_command(node_type type, void* address, std::shared_ptr<owned_block> block = nullptr)
      : type(type), address(address), block(std::move(block)) {}

  sched::ticket_ref submit(sched::queue& target, sched::command_group& submission) override {
    return type == node_type::async_free && address != nullptr
               ? sched::pool::free(address, target, submission)
               : target.enqueue(submission);
  }

  node_type type;
  void* address;
  std::shared_ptr<owned_block> block; // of an async_malloc in a graph
};

} // namespace sheaf::graph
