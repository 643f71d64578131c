#include "tools/inspect/find.hpp"

#include "container/bytes.hpp"
#include "container/elf.hpp"
#include "container/foreign.hpp"
#include "container/names.hpp"
#include "container/reader.hpp"
#include "support/arithmetic.hpp"
#include "support/settings.hpp"

#include <sheaf/registration.hpp>

#include <fmt/format.h>

#include <ar.h>
#include <fstream>

namespace sheaf::inspect {
namespace {

constexpr std::string_view thin_archive_magic = "!<thin>\n";

container::result<std::string> read_file(const std::filesystem::path& file) {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(file, error);
  if (error) return container::failure{error.message()};
  std::string bytes(size, '\0');
  if (!std::ifstream(file, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size)))
    return container::failure{std::generic_category().message(errno)};
  return bytes;
}

bool is_bitcode(std::string_view bytes) { return bytes.starts_with("BC\xc0\xde"); }

bool is_host_elf(std::string_view bytes) {
  return container::is_elf(bytes) &&
         container::read_at<Elf64_Half>(bytes, offsetof(Elf64_Ehdr, e_machine)) != EM_CUDA;
}

class finder {
public:
  explicit finder(std::filesystem::path file) : file_(std::move(file)) {}

  findings run() && {
    auto bytes = read_file(file_);
    if (!bytes)
      complain(bytes.error());
    else if (bytes->starts_with(ARMAG) || bytes->starts_with(thin_archive_magic))
      search_archive(*bytes);
    else if (bytes->starts_with(std::string_view(abi::container_magic, sizeof(abi::container_magic))))
      search_section(*bytes);
    else if (is_host_elf(*bytes) || is_bitcode(*bytes))
      search_object(*bytes);
    else
      add_foreign(*bytes);
    return std::move(found_);
  }

private:
  void complain(const container::failure& reason, std::string_view piece = {}) {
    found_.errors.push_back(fmt::format("{}{}: {}{}{}", file_.string(),
                                        member_.empty() ? "" : "(" + member_ + ")", piece,
                                        piece.empty() ? "" : " cannot be used: ", reason.message));
  }

  void search_archive(std::string_view bytes) {
    const container::failure cut_short{"it is a truncated or corrupt archive"};
    const bool thin = bytes.starts_with(thin_archive_magic);
    std::string_view long_names;
    for (std::uint64_t at = SARMAG; at < bytes.size(); at = round_up(at, 2)) {
      member_.clear();
      const auto header = container::read_at<ar_hdr>(bytes, at);
      const auto size =
          header ? parse_number(trim({header->ar_size, sizeof(header->ar_size)})) : std::nullopt;
      if (!header || !size) return complain(cut_short);
      std::string_view name = trim({header->ar_name, sizeof(header->ar_name)});
      const bool is_table = name == "/" || name == "//" || name == "/SYM64/";
      const auto contents = container::slice(bytes, at + sizeof(ar_hdr), thin && !is_table ? 0 : *size);
      if (!contents) return complain(cut_short);
      at += sizeof(ar_hdr) + contents->size();
      if (name == "//") long_names = *contents;
      if (is_table) continue;

      if (name.starts_with('/'))
        name = long_names.substr(
            std::min<std::uint64_t>(parse_number(name.substr(1)).value_or(0), long_names.size()));
      name = name.substr(0, name.find('\n'));
      member_ = name.substr(0, name.rfind('/'));
      if (thin)
        search_thin_member();
      else
        search_object(*contents);
    }
  }

  void search_thin_member() {
    if (auto bytes = read_file(file_.parent_path() / member_))
      search_object(*bytes);
    else
      complain(bytes.error());
  }

  void search_object(std::string_view bytes) {
    if (is_bitcode(bytes))
      return complain(
          {"it is LLVM bitcode, from -flto; inspect the program or library that it is linked into"});
    if (!is_host_elf(bytes)) return;
    auto file = container::read_elf(bytes);
    if (!file) return complain(file.error());
    for (const container::elf_section& section : file->sections)
      if (section.name == abi::image_section) search_section(section.bytes);
  }

  void search_section(std::string_view bytes) {
    for (auto& reader : container::read_section(bytes)) {
      if (reader)
        add_unit(*reader);
      else
        complain(reader.error(), "a unit of device code");
    }
  }

  void add_unit(const container::unit_reader& reader) {
    found_unit unit{
        member_, reader.version(), reader.id(), std::string(reader.name()), std::string(reader.source()), {}};
    const std::string piece = "the device code of " + unit.source;
    if (const auto damage = reader.check_tables()) complain(*damage, piece);
    for (std::uint32_t index = 0; index < reader.part_count(); ++index) {
      auto part = reader.read_part(index);
      if (!part) {
        complain(part.error(), piece);
        continue;
      }
      for (std::size_t image = 0; image < part->images.size(); ++image) {
        if (auto bytes = reader.read_image(*part, image))
          part->images[image].bytes = std::move(*bytes);
        else
          complain(bytes.error(),
                   fmt::format("{} of {}", container::describe(part->images[image]), unit.source));
      }
      unit.parts.push_back(std::move(*part));
    }
    found_.units.push_back(std::move(unit));
  }

  void add_foreign(std::string_view bytes) {
    auto part = container::read_foreign_binary(bytes);
    if (!part) return complain({"it is no object, archive, library or program, and " + part.error().message});
    container::stored_part stored{std::move(*part), {}};
    for (const container::image& image : stored.images)
      stored.payloads.push_back(
          {{0, image.bytes.size(), 0}, abi::image_compression::none, image.bytes.size()});
    found_.units.push_back({{}, 0, 0, {}, file_.string(), {std::move(stored)}});
  }

  std::filesystem::path file_;
  std::string member_; // of the archive, being searched
  findings found_;
};

} // namespace

findings find_device_code(const std::filesystem::path& file) { return finder(file).run(); }

} // namespace sheaf::inspect
