#include "container/reader.hpp"

#include "container/bytes.hpp"
#include "container/compression.hpp"

#include <fmt/format.h>

namespace sheaf::container {
namespace {

constexpr std::string_view magic_text(abi::container_magic, sizeof(abi::container_magic));

struct record_reader {
  std::string_view rest;
  bool has_properties;
  bool ran_out = false;
  std::uint32_t unknown_property = 0;

  template <class... Fields> void operator()(Fields&... fields) { (read(fields), ...); }

  template <class... Values> std::uint32_t properties(property<Values>... known) {
    std::uint32_t unknown = 0;
    for (std::uint32_t left = has_properties ? take_count() : 0; left > 0 && !ran_out; --left) {
      const std::uint32_t tag = take_count();
      [[maybe_unused]] const std::string_view content = take(take_count());
      if (!(read_property(known, tag, content) || ...) && (tag & abi::required_property) != 0) unknown = tag;
    }
    return unknown;
  }
  void needs(std::uint32_t unknown_tag) { unknown_property = std::max(unknown_property, unknown_tag); }

  template <class T> bool read_property(property<T> it, std::uint32_t tag, std::string_view content) {
    if (tag != static_cast<std::uint32_t>(it.tag)) return false;
    record_reader inner{content, has_properties};
    it.value = {};
    inner(it.value);
    ran_out = ran_out || inner.ran_out || !inner.rest.empty();
    return true;
  }

  std::string_view take(std::size_t size) {
    ran_out = ran_out || size > rest.size();
    const std::string_view taken = rest.substr(0, size);
    rest.remove_prefix(taken.size());
    return taken;
  }
  std::uint32_t take_count() {
    std::uint32_t count = 0;
    read(count);
    return count;
  }

  template <plain_field T> void read(T& value) { value = read_at<T>(take(sizeof(T)), 0).value_or(T{}); }
  void read(std::string& text) { text = take(take_count()); }
  template <class T> void read(std::vector<T>& elements) {
    for (std::uint32_t left = take_count(); left > 0 && !ran_out; --left) read(elements.emplace_back());
  }
  template <plain_field T> void read(std::optional<T>& value) {
    std::vector<T> list;
    read(list);
    if (!list.empty()) value = list.front();
  }
  template <class T>
    requires(!plain_field<T>)
  void read(T& structure) {
    visit_fields(*this, structure);
  }
};

// Each member lies within the one that holds it, and the first holds them all.
bool is_consistent(const std::vector<abi::closure_member>& closure, std::uint32_t argument_size) {
  struct holder {
    std::uint64_t first_byte, end_byte, end_index;
  };
  if (!closure.empty() && closure.front().descendants != closure.size() - 1) return false;
  std::vector<holder> open{{0, argument_size, closure.size()}};
  for (std::size_t index = 0; index < closure.size(); ++index) {
    while (open.back().end_index == index) open.pop_back();
    const abi::closure_member& member = closure[index];
    const holder own{member.offset, std::uint64_t{member.offset} + member.size,
                     index + 1 + member.descendants};
    if (member.size == 0 || own.first_byte < open.back().first_byte || own.end_byte > open.back().end_byte ||
        own.end_index > open.back().end_index)
      return false;
    open.push_back(own);
  }
  return true;
}

bool is_consistent(const kernel& it) {
  const auto in_block = [&](const auto& field) {
    return std::uint64_t{field.offset} + field.size <= it.argument_size;
  };
  return it.kind <= abi::kernel_kind::foreign && it.dimensions <= abi::axes &&
         std::has_single_bit(it.argument_alignment) && std::ranges::all_of(it.parameters, in_block) &&
         std::ranges::all_of(it.specialization_constants, in_block) &&
         is_consistent(it.closure, it.argument_size) &&
         std::ranges::all_of(it.constant_arguments, [&](const constant_argument& word) {
           return in_block(parameter{word.offset, sizeof word.value});
         });
}

bool is_consistent(const stored_part& it) {
  return it.payloads.size() == it.images.size() &&
         std::ranges::all_of(it.kernels, [](const kernel& each) { return is_consistent(each); }) &&
         std::ranges::all_of(it.images,
                             [&](const image& each) { return each.entries.size() == it.kernels.size(); }) &&
         std::ranges::all_of(it.device_globals,
                             [](const device_global& each) { return std::has_single_bit(each.alignment); });
}

failure unknown_property(std::uint32_t tag) {
  return {
      fmt::format("it requires the property {:#x}, which this Sheaf does not know; use a newer Sheaf", tag)};
}

failure truncated(std::uint64_t present, std::uint64_t needed) {
  return {fmt::format("it is truncated: {} of {} bytes are there", present, needed)};
}

} // namespace

result<unit_reader> unit_reader::open(std::string_view bytes) {
  if (!magic_text.starts_with(bytes.substr(0, magic_text.size())))
    return failure{"it is corrupt: it does not start as a Sheaf container does"};
  const auto version = read_at<std::uint32_t>(bytes, offsetof(abi::container_header, version));
  if (version > abi::container_version)
    return failure{
        fmt::format("it has format version {}, and this Sheaf reads up to version {}; use a newer Sheaf",
                    version.value_or(0), abi::container_version)};
  const auto header = read_at<abi::container_header>(bytes, 0);
  if (!header) return truncated(bytes.size(), sizeof(abi::container_header));
  if (header->checksum != checksum(bytes.substr(0, offsetof(abi::container_header, checksum))) ||
      header->size < sizeof(*header))
    return failure{"it is corrupt: the checksum of its header is wrong"};
  if (header->size > bytes.size()) return truncated(bytes.size(), header->size);

  unit_reader reader;
  reader.header_ = *header;
  reader.bytes_ = bytes.substr(0, header->size);
  auto name = reader.checked(header->unit_name, "its name");
  if (!name) return name.error();
  auto source = reader.checked(header->source, "its source file's name");
  if (!source) return source.error();
  const auto parts = slice(reader.bytes_, header->parts.offset, header->parts.size);
  const auto directory = slice(reader.bytes_, header->directory.offset, header->directory.size);
  if (!parts || !directory) return failure{"it is corrupt: its tables lie outside it"};
  reader.name_ = *name;
  reader.source_ = *source;
  reader.parts_ = *parts;
  reader.directory_ = *directory;
  return reader;
}

std::uint32_t unit_reader::part_count() const {
  return static_cast<std::uint32_t>(parts_.size() / sizeof(abi::container_block));
}

std::vector<std::uint32_t> unit_reader::find(abi::name_kind kind, std::string_view name) const {
  const auto entry_at = [&](std::size_t index) {
    return read_at<abi::directory_entry>(directory_, index * sizeof(abi::directory_entry))
        .value_or(abi::directory_entry{});
  };
  const std::uint64_t hash = checksum(name);
  const std::size_t count = directory_.size() / sizeof(abi::directory_entry);
  // The standard searches demand sorted input, which damaged bytes need not be.
  std::size_t first = 0;
  for (std::size_t last = count; first < last;) {
    const std::size_t middle = first + ((last - first) / 2);
    if (entry_at(middle).hash < hash)
      first = middle + 1;
    else
      last = middle;
  }
  std::vector<std::uint32_t> parts;
  for (; first < count && entry_at(first).hash == hash; ++first)
    if (const auto entry = entry_at(first); entry.kind == kind && entry.part < part_count())
      parts.push_back(entry.part);
  return parts;
}

std::optional<failure> unit_reader::check_tables() const {
  if (const auto directory = checked(header_.directory, "its directory"); !directory)
    return directory.error();
  if (const auto parts = checked(header_.parts, "its table of parts"); !parts) return parts.error();
  return std::nullopt;
}

result<stored_part> unit_reader::read_part(std::uint32_t index) const {
  const auto block =
      read_at<abi::container_block>(parts_, std::uint64_t{index} * sizeof(abi::container_block));
  if (!block) return failure{fmt::format("it has no part {}", index)};
  auto bytes = checked(*block, "an entry table");
  if (!bytes) return bytes.error();
  stored_part stored;
  record_reader record{*bytes, version() >= abi::first_version_with_properties};
  record(stored);
  if (record.ran_out || !record.rest.empty() || !is_consistent(stored))
    return failure{"it is corrupt: an entry table contradicts itself"};
  if (record.unknown_property != 0) return unknown_property(record.unknown_property);
  return stored;
}

result<std::string> unit_reader::read_image(const stored_part& owner, std::size_t index) const {
  if (const std::uint32_t tag = owner.images[index].unknown_property; tag != 0) return unknown_property(tag);
  const payload& where = owner.payloads[index];
  auto stored = checked(where.block, "an image");
  if (!stored) return stored.error();
  if (where.compression > abi::image_compression::zstd) return failure{"it is compressed in an unknown way"};
  auto bytes = where.compression == abi::image_compression::zstd ? unpack_zstd(*stored, where.size)
                                                                 : result(std::string(*stored));
  if (bytes && owner.images[index].format == abi::image_format::ptx && !bytes->ends_with('\0'))
    return failure{"it is corrupt: its PTX has no end"};
  return bytes;
}

result<unit> unit_reader::read_all() const {
  if (const auto damage = check_tables()) return *damage;
  unit all{id(), std::string(name_), std::string(source_), {}};
  for (std::uint32_t index = 0; index < part_count(); ++index) {
    auto stored = read_part(index);
    if (!stored) return stored.error();
    part& whole = all.parts.emplace_back(static_cast<const part&>(*stored));
    for (std::size_t each = 0; each < whole.images.size(); ++each) {
      auto bytes = read_image(*stored, each);
      if (!bytes) return bytes.error();
      whole.images[each].bytes = std::move(*bytes);
    }
  }
  return all;
}

result<std::string_view> unit_reader::checked(const abi::container_block& block,
                                              std::string_view what) const {
  const auto bytes = slice(bytes_, block.offset, block.size);
  if (!bytes) return failure{fmt::format("it is corrupt: {} lies outside it", what)};
  if (checksum(*bytes) != block.checksum)
    return failure{fmt::format("it is corrupt: the checksum of {} is wrong", what)};
  return *bytes;
}

std::vector<result<unit_reader>> read_section(std::string_view bytes) {
  std::vector<result<unit_reader>> units;
  for (std::size_t at = bytes.find_first_not_of('\0'); at < bytes.size();
       at = bytes.find_first_not_of('\0', at)) {
    auto& opened = units.emplace_back(unit_reader::open(bytes.substr(at)));
    at = opened ? at + opened->size() : bytes.find(magic_text, at + 1);
  }
  return units;
}

} // namespace sheaf::container
