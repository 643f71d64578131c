// Compiles each part for each target, several at once.
#pragma once

#include "compiler/remarks.hpp"
#include "compiler/target.hpp"

#include <set>

namespace sheaf::compiler {

struct image_job {
  std::size_t part;
  const target* device;
  // The part's code. Each job reads it into a context of its own, so that its images are the same whatever
  // ran before it or beside it.
  std::shared_ptr<const std::string> bitcode;
};

std::shared_ptr<const std::string> bitcode_of(const llvm::Module& module);

// Adds the images to `parts`, in the order of the jobs. The error is that of the first job to fail.
llvm::Error make_images(llvm::ArrayRef<image_job> jobs, llvm::MutableArrayRef<container::part> parts,
                        const options& settings, std::set<remark>& remarks);

} // namespace sheaf::compiler
