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

// A field that is stored under a tag, and left out if it is zero or empty.
template <class T> struct property {
  abi::property_tag tag;
  T& value;
};
template <class T> property(abi::property_tag, T&) -> property<T>;

// `visit` takes any number of fields, and calls visit_fields for those that are structures.
// `visit.properties` takes a record's properties, and returns an unknown tag that was required, or zero.
// `visit.needs` lets such a tag rule out the whole part.
template <class Visitor> void visit_fields(Visitor& visit, abi::closure_member& it) {
  visit(it.offset, it.size, it.kind, it.descendants);
}

template <class Visitor> void visit_fields(Visitor& visit, constant_argument& it) {
  visit(it.offset, it.value);
}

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
  visit.needs(visit.properties(property{abi::property_tag::closure, it.closure},
                               property{abi::property_tag::constant_arguments, it.constant_arguments},
                               property{abi::property_tag::has_launch_state, it.has_launch_state},
                               property{abi::property_tag::max_group_extent, it.max_group_extent},
                               property{abi::property_tag::max_group_items, it.max_group_items},
                               property{abi::property_tag::is_cooperative, it.is_cooperative},
                               property{abi::property_tag::function_arguments, it.function_arguments},
                               property{abi::property_tag::uses_scratch_memory, it.uses_scratch_memory}));
}

template <class Visitor> void visit_fields(Visitor& visit, abi::entry_resources& it) {
  visit(it.flags, it.registers, it.static_local_memory, it.private_memory, it.wide_items);
}

template <class Visitor> void visit_fields(Visitor& visit, abi::item_term& it) {
  visit(it.kind, it.bits, it.left, it.right, it.value);
}

template <class Visitor> void visit_fields(Visitor& visit, abi::item_access& it) {
  visit(it.address, it.size, it.flags);
}

template <class Visitor> void visit_fields(Visitor& visit, abi::item_bound& it) {
  visit(it.lesser, it.greater, it.flags);
}

template <class Visitor> void visit_fields(Visitor& visit, item_summary& it) {
  visit(it.verdict, it.cost, it.is_brief, it.capture_count, it.terms, it.accesses, it.bounds,
        it.reduction_extent, it.code);
}

template <class Visitor> void visit_fields(Visitor& visit, real_group_entry& it) {
  visit(it.kernel, it.symbol, it.resources);
}

template <class Visitor> void visit_fields(Visitor& visit, image& it) {
  visit(it.target, it.format, it.architecture, it.isa_version, it.entries);
  it.unknown_property = visit.properties(property{abi::property_tag::item_summaries, it.items},
                                         property{abi::property_tag::real_groups, it.real_groups});
}

template <class Visitor> void visit_fields(Visitor& visit, payload& it) {
  visit(it.block.offset, it.block.size, it.block.checksum, it.compression, it.size);
}

template <class Visitor> void visit_fields(Visitor& visit, stored_part& it) {
  visit(it.required_aspects, it.kernels, it.exports, it.imports, it.device_globals, it.images, it.payloads,
        it.missing_images);
  visit.needs(visit.properties(property{abi::property_tag::narrow_sub_groups, it.narrow_sub_groups}));
}

// Stored as they lie in memory.
template <class T>
concept plain_field =
    std::is_integral_v<T> || std::is_enum_v<T> || std::is_same_v<T, std::array<std::uint32_t, abi::axes>>;

} // namespace sheaf::container
