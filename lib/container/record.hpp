// The fields of a part's record, in their stored order. The writer and the reader both walk this one list.
#pragma once

#include "container/unit.hpp"

#include <sheaf/image_format.hpp>

namespace sheaf::container {

// Where an image's bytes are.
struct payload {
  abi::container_block block{};
  abi::image_compression compression = abi::image_compression::none;
  std::uint64_t size = 0; // once unpacked
};

// A part whose images have no bytes; they have a payload each instead.
struct stored_part : part {
  std::vector<payload> payloads;
};

// `visit` takes any number of fields, and calls visit_fields for those that are structures.
template <class Visitor> void visit_fields(Visitor& visit, specialization_constant& it) {
  visit(it.host_symbol, it.offset, it.size);
}

template <class Visitor> void visit_fields(Visitor& visit, parameter& it) { visit(it.offset, it.size); }

template <class Visitor> void visit_fields(Visitor& visit, device_global& it) {
  visit(it.symbol, it.host_symbol, it.alignment, it.size);
}

template <class Visitor> void visit_fields(Visitor& visit, kernel& it) {
  visit(it.entry_name, it.kernel_name, it.identity, it.symbol, it.wide_symbol, it.kind, it.dimensions,
        it.argument_size, it.argument_alignment, it.required_group_size, it.group_size_hint,
        it.required_sub_group_size, it.specialization_constants, it.parameters);
}

template <class Visitor> void visit_fields(Visitor& visit, abi::entry_resources& it) {
  visit(it.flags, it.registers, it.static_local_memory, it.private_memory, it.wide_items);
}

template <class Visitor> void visit_fields(Visitor& visit, image& it) {
  visit(it.target, it.format, it.architecture, it.isa_version, it.entries);
}

template <class Visitor> void visit_fields(Visitor& visit, payload& it) {
  visit(it.block.offset, it.block.size, it.block.checksum, it.compression, it.size);
}

template <class Visitor> void visit_fields(Visitor& visit, stored_part& it) {
  visit(it.required_aspects, it.kernels, it.exports, it.imports, it.device_globals, it.images, it.payloads,
        it.missing_images);
}

// Stored as they lie in memory.
template <class T>
concept plain_field =
    std::is_integral_v<T> || std::is_enum_v<T> || std::is_same_v<T, std::array<std::uint32_t, abi::axes>>;

} // namespace sheaf::container
