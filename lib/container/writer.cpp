#include "container/writer.hpp"

#include "container/bytes.hpp"
#include "container/compression.hpp"
#include "container/record.hpp"
#include "support/arithmetic.hpp"

#include <set>
#include <tuple>

namespace sheaf::container {
namespace {

struct record_writer {
  std::string bytes;

  template <class... Fields> void operator()(Fields&... fields) { (write(fields), ...); }

  template <class... Values> std::uint32_t properties(property<Values>... each) {
    write(static_cast<std::uint32_t>((0 + ... + (is_set(each.value) ? 1 : 0))));
    (write_property(each), ...);
    return 0;
  }
  static void needs(std::uint32_t /*unknown_tag*/) {}

  static bool is_set(std::uint32_t value) { return value != 0; }
  static bool is_set(const std::array<std::uint32_t, abi::axes>& sizes) { return sizes[0] != 0; }
  template <class T> static bool is_set(const std::vector<T>& elements) { return !elements.empty(); }
  template <class T> static bool is_set(const std::optional<T>& value) { return value.has_value(); }
  template <class T> void write_property(property<T> it) {
    if (!is_set(it.value)) return;
    record_writer content;
    content(it.value);
    (*this)(it.tag, content.bytes);
  }

  template <plain_field T> void write(T value) { bytes += bytes_of(value); }
  void write(std::string& text) {
    write(static_cast<std::uint32_t>(text.size()));
    bytes += text;
  }
  template <class T> void write(std::vector<T>& elements) {
    write(static_cast<std::uint32_t>(elements.size()));
    for (T& element : elements) write(element);
  }
  template <plain_field T> void write(std::optional<T>& value) { // as a list
    write(std::uint32_t{value.has_value()});
    if (value) write(*value);
  }
  template <class T>
    requires(!plain_field<T>)
  void write(T& structure) {
    visit_fields(*this, structure);
  }
};

abi::container_block append_block(std::string& container, std::string_view bytes) {
  const abi::container_block block{container.size(), bytes.size(), checksum(bytes)};
  container += bytes;
  container.resize(round_up(container.size(), abi::container_alignment));
  return block;
}

payload append_image(std::string& container, std::string_view bytes, std::optional<int> zstd_level) {
  if (const auto packed = zstd_level ? pack_zstd(bytes, *zstd_level) : std::nullopt)
    return {append_block(container, *packed), abi::image_compression::zstd, bytes.size()};
  return {append_block(container, bytes), abi::image_compression::none, bytes.size()};
}

abi::container_block append_part(std::string& container, const part& contents,
                                 std::optional<int> zstd_level) {
  stored_part stored{contents, {}};
  for (const image& each : contents.images)
    stored.payloads.push_back(append_image(container, each.bytes, zstd_level));
  record_writer record;
  record(stored);
  return append_block(container, record.bytes);
}

std::string directory_of(const std::vector<part>& parts) {
  std::set<std::tuple<std::uint64_t, abi::name_kind, std::uint32_t>> sorted;
  for (std::uint32_t index = 0; index < parts.size(); ++index) {
    for (const kernel& each : parts[index].kernels) {
      sorted.emplace(checksum(each.entry_name), abi::name_kind::entry, index);
      sorted.emplace(checksum(each.kernel_name), abi::name_kind::kernel, index);
    }
    for (const std::string& name : parts[index].exports)
      sorted.emplace(checksum(name), abi::name_kind::exported_function, index);
  }
  std::string directory;
  for (const auto& [hash, kind, index] : sorted)
    directory += bytes_of(abi::directory_entry{hash, kind, index});
  return directory;
}

} // namespace

std::string write_unit(const unit& contents, std::optional<int> zstd_level) {
  abi::container_header header{};
  std::ranges::copy(abi::container_magic, header.magic);
  header.version = abi::container_version;
  header.unit_id = contents.id;

  std::string container(round_up(sizeof(header), abi::container_alignment), '\0');
  header.unit_name = append_block(container, contents.name);
  header.source = append_block(container, contents.source);
  header.directory = append_block(container, directory_of(contents.parts));
  std::string part_table;
  for (const part& each : contents.parts) part_table += bytes_of(append_part(container, each, zstd_level));
  header.parts = append_block(container, part_table);

  header.size = container.size();
  header.checksum = checksum(bytes_of(header).substr(0, offsetof(abi::container_header, checksum)));
  container.replace(0, sizeof(header), bytes_of(header));
  return container;
}

} // namespace sheaf::container
