// The container in which an object file stores its device code. See doc/image-format.md.
// Stored in users' objects: a new fact is a new property tag, any other change needs a new version, and every
// older version stays readable.
#pragma once

#include <cstdint>

namespace sheaf::abi {

inline constexpr char container_magic[8] = {'S', 'H', 'E', 'A', 'F', 'I', 'M', 'G'};
inline constexpr std::uint32_t container_version = 2;
inline constexpr std::uint64_t container_alignment = 16;
inline constexpr std::uint64_t max_image_size = std::uint64_t{1} << 30; // once unpacked

// Bytes of the container, by their distance from its start.
struct container_block {
  std::uint64_t offset, size;
  std::uint64_t checksum;
};

// The first four members mean the same in every version.
struct container_header {
  char magic[8];
  std::uint32_t version;
  std::uint32_t reserved; // zero
  std::uint64_t size;     // of the whole container
  std::uint64_t unit_id;
  container_block unit_name;
  container_block source;
  container_block parts;     // a container_block for each part's record
  container_block directory; // directory_entry, sorted by hash, kind and part
  std::uint64_t checksum;    // of the members above
};

enum class name_kind : std::uint32_t { entry = 1, kernel = 2, exported_function = 3 };

// Says which part may hold a name, so that a lookup reads no other.
struct directory_entry {
  std::uint64_t hash; // the name's checksum
  name_kind kind;
  std::uint32_t part;
};

// From version 2 on, the records of parts, kernels and images end in tagged properties.
inline constexpr std::uint32_t first_version_with_properties = 2;
enum class property_tag : std::uint32_t {
  closure = 1,
  constant_arguments = 2,
  has_launch_state = 3,
  narrow_sub_groups = 4,
  item_summaries = 5,
  real_groups = 6,
  max_group_extent = 7,
  max_group_items = 8,
  is_cooperative = 9,
  function_arguments = 10,
  uses_scratch_memory = 11,
};
// A reader skips a property that it does not know, unless the tag has this bit.
inline constexpr std::uint32_t required_property = 1U << 31U;

enum class image_compression : std::uint32_t { none = 0, zstd = 1 };

static_assert(sizeof(container_header) == 136 && sizeof(directory_entry) == 16);

} // namespace sheaf::abi
