// Several commands as one kernel, which the driver compiles. Equal code is shared within the process, and
// kept on disk.
#pragma once

#include "cuda/fused_source.hpp"
#include "cuda/image.hpp"

namespace sheaf::plugin::cuda {

class fused : public abi::fused_object {
public:
  static void create(abi::device_object* owner, const abi::fused_description* description,
                     abi::fused_object** result);
  void compile();
  abi::status load(bool may_wait, abi::launch_command* launch);

  struct shared_code;

private:
  fused_source source_; // without its text
  std::shared_ptr<shared_code> code_;
};

} // namespace sheaf::plugin::cuda
