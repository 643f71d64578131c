// One object file's device code, as the compiler hands it to the container's writer.
#pragma once

#include <sheaf/closure.hpp>
#include <sheaf/item_summary.hpp>
#include <sheaf/kernel.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

namespace sheaf::container {

// The runtime copies the constant's value to `offset` in the argument block.
struct specialization_constant {
  std::uint32_t host_symbol;
  std::uint32_t offset, size;
};

// A variable that exists once a device, whichever images use it. The host object's first `size`
// bytes are its initial value. Each image holds a pointer to it under `symbol`.
struct device_global {
  std::string symbol;
  std::uint32_t host_symbol;
  std::uint32_t alignment;
  std::uint64_t size;
};

// Where one of a foreign kernel's arguments lies in the argument block.
struct parameter {
  std::uint32_t offset, size;
};

// A word of the argument block whose value the compiler took from the source and built into the kernel.
struct constant_argument {
  std::uint32_t offset, value;
};

struct kernel {
  std::string entry_name;     // what its slot holds; unique in an OS module, but for copies of inline code
  std::string kernel_name;    // mangled sycl::detail::kernel_name<Name>; file-local ones end in ".<unit id>"
  std::uint64_t identity = 0; // of the functor's source; one name with two identities is a clash
  std::string symbol;         // in the images
  std::string wide_symbol;    // in those images whose entry has wide_items
  abi::kernel_kind kind = abi::kernel_kind::single_task;
  std::uint32_t dimensions = 1;
  std::uint32_t argument_size = 0; // with the specialization constants
  std::uint32_t argument_alignment = 1;
  std::array<std::uint32_t, abi::axes> required_group_size{}; // by axis; zero without the attribute
  std::array<std::uint32_t, abi::axes> group_size_hint{};
  std::uint32_t required_sub_group_size = 0;
  std::vector<specialization_constant> specialization_constants;
  std::vector<parameter> parameters;          // a SYCL kernel has one
  std::vector<abi::closure_member> closure{}; // empty for a foreign kernel, and in version 1
  std::vector<constant_argument> constant_arguments{};
  std::uint32_t has_launch_state =
      0; // 1 if the launch adds reductions or a hierarchy, which set_arg cannot give
  std::array<std::uint32_t, abi::axes> max_group_extent{}; // these two are zero without their property
  std::uint32_t max_group_items = 0;
  std::uint32_t is_cooperative = 0;                  // 1 if its work-groups wait for each other
  std::optional<std::uint32_t> function_arguments{}; // how many, if it is a free-function kernel
  std::uint32_t uses_scratch_memory = 0;

  // The most items that its properties allow in a work-group.
  [[nodiscard]] std::uint32_t allowed_group_size() const {
    std::uint64_t items = 1;
    for (const std::uint32_t side : max_group_extent)
      items *= side != 0 ? std::min(side, abi::max_group_size) : abi::max_group_size;
    return std::min<std::uint64_t>(
        {items, abi::max_group_size, max_group_items != 0 ? max_group_items : items});
  }
};

// One item of a kernel, as one image has it.
struct item_summary {
  abi::item_verdict verdict = abi::item_verdict::unknown;
  std::uint32_t cost = 0;          // about its instructions
  std::uint32_t is_brief = 0;      // 1 if it is short and has no loop
  std::uint32_t capture_count = 0; // of `code`
  std::vector<abi::item_term> terms;
  std::vector<abi::item_access> accesses;
  std::vector<abi::item_bound> bounds;
  std::vector<std::uint32_t> reduction_extent; // of a reduction over a range: a term for each axis
  std::string code;                            // its fragment, if the target has such
};

// The form of a hierarchical kernel that has a thread for each item. It takes the same arguments.
struct real_group_entry {
  std::uint32_t kernel = 0; // its index in the part
  std::string symbol;
  abi::entry_resources resources{};
};

struct image {
  abi::target target = abi::target::cpu;
  abi::image_format format = abi::image_format::elf_object;
  std::string architecture;
  std::uint32_t isa_version = 0;
  std::string bytes;                         // PTX ends in a NUL
  std::vector<abi::entry_resources> entries; // one for each kernel of the part
  std::vector<item_summary> items{};         // likewise, or none
  std::vector<real_group_entry> real_groups{};
  std::uint32_t unknown_property = 0; // set by the reader: a required tag, which rules the image out
};

// Code that is loaded together, with an image of it for each architecture. The SYCL_EXTERNAL
// functions of a file form parts of their own, with exports and no kernels.
struct part {
  std::uint64_t required_aspects = 0;
  std::vector<kernel> kernels;
  std::vector<std::string> exports, imports; // mangled names, the same on the host and in images
  std::vector<device_global> device_globals;
  std::vector<image> images;
  std::string missing_images;          // why a target that was asked for has no image; usually empty
  std::uint32_t narrow_sub_groups = 0; // the sum of the sizes below 32 for which its code is right
};

struct unit {
  std::uint64_t id = 0;
  std::string name;   // chosen by the user, for attached binaries; else empty
  std::string source; // the file's name, as the compiler was given it
  std::vector<part> parts;
};

} // namespace sheaf::container
