// Runs every parser of lib/container over some bytes, for the property test and the fuzzer.
#pragma once

#include "container/bytes.hpp"
#include "container/foreign.hpp"
#include "container/reader.hpp"
#include "container/writer.hpp"

namespace test {

// Makes the checksums right wherever it can reach, so that damage gets past them to the code behind.
inline void reseal(std::string& bytes) {
  using namespace sheaf;
  const auto seal = [&](abi::container_block& block) {
    block.checksum = container::checksum(container::slice(bytes, block.offset, block.size).value_or(""));
  };
  auto header = container::read_at<abi::container_header>(bytes, 0);
  if (!header) return;
  for (std::uint64_t at = 0; at < header->parts.size; at += sizeof(abi::container_block)) {
    auto block = container::read_at<abi::container_block>(bytes, header->parts.offset + at);
    if (!block) break;
    seal(*block);
    bytes.replace(header->parts.offset + at, sizeof(*block), container::bytes_of(*block));
  }
  for (auto* block : {&header->unit_name, &header->source, &header->parts, &header->directory}) seal(*block);
  header->checksum =
      container::checksum(container::bytes_of(*header).substr(0, offsetof(abi::container_header, checksum)));
  bytes.replace(0, sizeof(*header), container::bytes_of(*header));
}

// What is written must be readable, and then be written the same again.
inline bool survives_storing(const sheaf::container::unit& contents) {
  using namespace sheaf::container;
  const std::string stored = write_unit(contents, std::nullopt);
  auto reader = unit_reader::open(stored);
  if (!reader) return false;
  auto again = reader->read_all();
  return again && write_unit(*again, std::nullopt) == stored;
}

// False if a parser accepted something that cannot be stored, or refused without saying why.
inline bool read_anything(std::string_view bytes) {
  using namespace sheaf::container;
  for (auto& reader : read_section(bytes)) {
    auto all = reader ? reader->read_all() : reader.error();
    if (all ? !survives_storing(*all) : all.error().message.empty()) return false;
    if (!reader) continue;
    for (const std::uint32_t index : reader->find(sheaf::abi::name_kind::entry, "entry 0"))
      if (index >= reader->part_count()) return false;
  }
  auto foreign = read_foreign_binary(bytes);
  return foreign ? survives_storing({0, {}, {}, {*foreign}}) : !foreign.error().message.empty();
}

} // namespace test
