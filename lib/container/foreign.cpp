#include "container/foreign.hpp"

#include "container/bytes.hpp"
#include "container/compression.hpp"
#include "container/cuda_code.hpp"
#include "container/elf.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

namespace sheaf::container {
namespace {

constexpr std::uint32_t fatbin_magic = 0xba55ed50;

struct fatbin_header {
  std::uint32_t magic;
  std::uint16_t version, header_size;
  std::uint64_t members_size;
};

struct fatbin_member {
  static constexpr std::uint16_t ptx = 1, cubin = 2;
  static constexpr std::uint64_t lz4_flag = 0x2000, zstd_flag = 0x8000;

  std::uint16_t kind, version;
  std::uint32_t header_size;
  std::uint64_t padded_size;
  std::uint32_t packed_size;
  std::array<std::uint32_t, 5> unused;
  std::uint64_t flags, reserved, unpacked_size;
};

result<part> read_member(const fatbin_member& member, std::string_view stored) {
  const std::string_view packed = stored.substr(0, member.packed_size);
  auto bytes = [&]() -> result<std::string> {
    if ((member.flags & fatbin_member::zstd_flag) != 0) return unpack_zstd(packed, member.unpacked_size);
    if ((member.flags & fatbin_member::lz4_flag) != 0) return unpack_lz4(packed, member.unpacked_size);
    return std::string(stored);
  }();
  if (!bytes) return bytes.error();
  return member.kind == fatbin_member::ptx ? read_ptx(*bytes) : read_cubin(*bytes);
}

// Their offsets may differ: the driver is given each parameter apart, and puts it where its code wants it.
bool same_parameters(const kernel& left, const kernel& right) {
  return std::ranges::equal(left.parameters, right.parameters, {}, &parameter::size, &parameter::size);
}

// Members list their kernels in any order, and one architecture may have kernels that another lacks.
result<part> merge_members(std::vector<part> members) {
  part whole;
  std::map<std::string, std::size_t> index_of;
  for (part& member : members) {
    image& code = whole.images.emplace_back(std::move(member.images.front()));
    const std::vector<abi::entry_resources> own_entries = std::exchange(code.entries, {});
    for (std::size_t own = 0; own < member.kernels.size(); ++own) {
      const kernel& each = member.kernels[own];
      const auto [known, is_new] = index_of.emplace(each.symbol, whole.kernels.size());
      if (is_new) whole.kernels.push_back(each);
      if (!same_parameters(each, whole.kernels[known->second]))
        return failure{
            fmt::format("the parameters of its kernel {} differ between architectures", each.symbol)};
      code.entries.resize(whole.kernels.size());
      code.entries[known->second] = own_entries[own];
    }
  }
  for (image& code : whole.images) code.entries.resize(whole.kernels.size());
  // PTX shows recursion, but most cubins do not.
  for (std::size_t kernel = 0; kernel < whole.kernels.size(); ++kernel) {
    std::uint32_t flags = 0;
    for (const image& code : whole.images) flags |= code.entries[kernel].flags;
    for (image& code : whole.images) code.entries[kernel].flags = flags;
  }
  return whole;
}

result<part> read_fatbin(std::string_view bytes) {
  const failure cut_short{"it is a truncated or corrupt fat binary"};
  const auto header = read_at<fatbin_header>(bytes, 0);
  if (!header) return cut_short;
  auto rest = slice(bytes, header->header_size, header->members_size);
  if (!rest) return cut_short;
  if (bytes.find_first_not_of('\0', header->header_size + header->members_size) != std::string_view::npos)
    return failure{"other data follows the fat binary"};

  std::vector<part> members;
  while (!rest->empty()) {
    const auto member = read_at<fatbin_member>(*rest, 0);
    if (!member || member->header_size < sizeof(fatbin_member)) return cut_short;
    const auto stored = slice(*rest, member->header_size, member->padded_size);
    if (!stored) return cut_short;
    rest->remove_prefix(member->header_size + member->padded_size);
    if (member->kind != fatbin_member::ptx && member->kind != fatbin_member::cubin) continue;
    auto read = read_member(*member, *stored);
    if (!read) return failure{"a member of the fat binary cannot be used: " + read.error().message};
    members.push_back(std::move(*read));
  }
  if (members.empty()) return failure{"the fat binary holds neither a cubin nor PTX"};
  return merge_members(std::move(members));
}

} // namespace

result<kernel> foreign_kernel(std::string_view symbol, std::vector<parameter> parameters) {
  constexpr std::uint32_t widest_scalar = 16;
  std::uint64_t end = 0;
  for (const parameter& each : parameters) {
    if (each.offset < end) return failure{fmt::format("the parameters of its kernel {} overlap", symbol)};
    end = std::uint64_t{each.offset} + each.size;
    if (end > max_foreign_argument_size)
      return failure{fmt::format("the parameters of its kernel {} pass the limit of {} bytes", symbol,
                                 max_foreign_argument_size)};
  }
  kernel made;
  made.entry_name = made.kernel_name = made.symbol = symbol;
  made.kind = abi::kernel_kind::foreign;
  made.dimensions = abi::axes;
  made.argument_size = static_cast<std::uint32_t>(end);
  made.argument_alignment = widest_scalar;
  made.parameters = std::move(parameters);
  return made;
}

result<part> read_foreign_binary(std::string_view bytes) {
  auto read = [&] {
    if (read_at<std::uint32_t>(bytes, 0) == fatbin_magic) return read_fatbin(bytes);
    return is_elf(bytes) ? read_cubin(bytes) : read_ptx(bytes);
  }();
  if (read && read->kernels.empty()) return failure{"it holds no kernels"};
  return read;
}

} // namespace sheaf::container
