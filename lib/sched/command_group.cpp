#include "sched/command_group.hpp"

namespace sheaf::sched {

std::span<const abi::command> command_group::commands() {
  if (sequence != nullptr) return *sequence;
  if (command.kind == abi::command_kind::empty) return {};
  point_at_bytes(command);
  return {&command, 1};
}

std::string_view command_group::name() const noexcept {
  switch (kind) {
  case operation::empty: break;
  case operation::kernel: return kernel->name;
  case operation::copy: return "copy";
  case operation::memset: return "memset";
  case operation::fill: return "fill";
  case operation::prefetch: return "prefetch";
  case operation::advise: return "mem_advise";
  case operation::update_host: return "update_host";
  case operation::barrier: return "barrier";
  case operation::host_task: return "host task";
  case operation::native: return "native command";
  case operation::composite: return "graph";
  }
  return "empty command";
}

abi::command native_call::command() noexcept {
  abi::command made{};
  made.kind = abi::command_kind::native;
  made.native.user = this;
  made.native.enqueue = [](void* user, void* native_stream, void* native_graph) {
    auto& self = *static_cast<native_call*>(user);
    try {
      self.submission_.host_function({self.device_, self.submission_, native_stream, native_graph});
    } catch (...) {
      self.failure_ = std::current_exception();
    }
    return self.failure_ == nullptr;
  };
  return made;
}

void native_call::rethrow_failure() const {
  if (failure_ != nullptr) std::rethrow_exception(failure_);
}

} // namespace sheaf::sched
