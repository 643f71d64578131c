// Reads a stored unit piece by piece, and checks each piece as it is read: damage to one part leaves
// the others usable, and finding one kernel costs the same however many there are.
#pragma once

#include "container/record.hpp"
#include "container/result.hpp"

#include <optional>
#include <string_view>

namespace sheaf::container {

// Borrows the bytes. A failure's message goes on from "... cannot be used: ".
class unit_reader {
public:
  // The container is at the start of `bytes`, which may go on after it.
  static result<unit_reader> open(std::string_view bytes);

  std::uint64_t size() const { return header_.size; }
  std::uint32_t version() const { return header_.version; }
  std::uint64_t id() const { return header_.unit_id; }
  std::string_view name() const { return name_; }
  std::string_view source() const { return source_; }
  std::uint32_t part_count() const;

  // The parts that may hold the name. It trusts the directory: if it finds too little, check_tables().
  std::vector<std::uint32_t> find(abi::name_kind kind, std::string_view name) const;
  std::optional<failure> check_tables() const;

  result<stored_part> read_part(std::uint32_t index) const;
  result<std::string> read_image(const stored_part& owner, std::size_t index) const;
  // Reads and checks everything.
  result<unit> read_all() const;

private:
  result<std::string_view> checked(const abi::container_block& block, std::string_view what) const;

  abi::container_header header_{};
  std::string_view bytes_, name_, source_, parts_, directory_;
};

// Splits the contents of an image section, where the linker has put containers end to end. After one
// that is damaged, it goes on at the next that it can find.
std::vector<result<unit_reader>> read_section(std::string_view bytes);

} // namespace sheaf::container
