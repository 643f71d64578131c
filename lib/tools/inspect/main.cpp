#include "container/names.hpp"
#include "tools/inspect/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <span>

namespace sheaf::inspect {
namespace {

constexpr std::string_view inspect_usage = R"(usage: sheaf-inspect [--json] [--extract DIR] FILE

Lists the device images and kernels in an object, archive, library or program, or in a CUDA fat binary,
cubin or PTX file.

  --json         print JSON
  --extract DIR  also write each image to DIR, as UNIT-PART-IMAGE.SOURCE.ARCHITECTURE.FORMAT
  --version      print the version
  --help         print this

The exit status is 1 if any device code is damaged, and 2 for a wrong command line.
)";

struct usage_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct request {
  std::optional<std::string> file, folder;
  bool json = false;
  std::string reply; // to --help or --version
};

request parse_request(std::span<char*> arguments) {
  constexpr std::string_view joined_extract = "--extract=";
  request asked;
  for (auto next = arguments.begin(); next != arguments.end(); ++next) {
    const std::string_view argument = *next;
    if (argument == "--help" || argument == "-h")
      asked.reply = inspect_usage;
    else if (argument == "--version")
      asked.reply = "sheaf-inspect " SHEAF_VERSION "\n";
    else if (argument == "--json")
      asked.json = true;
    else if (argument == "--extract")
      asked.folder = next + 1 != arguments.end() ? *++next : "";
    else if (argument.starts_with(joined_extract))
      asked.folder = argument.substr(joined_extract.size());
    else if (argument.starts_with('-'))
      throw usage_error(fmt::format("unknown option '{}'", argument));
    else if (asked.file)
      throw usage_error("it takes one file");
    else
      asked.file = argument;
  }
  if (asked.folder && asked.folder->empty()) throw usage_error("--extract needs a folder");
  if (!asked.file && asked.reply.empty()) throw usage_error("no file is given");
  return asked;
}

// Stored text must not steer a path.
std::string file_name_piece(std::string text) {
  constexpr std::size_t longest = 80;
  std::ranges::replace_if(
      text, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  return text.substr(0, longest);
}

void extract_image(const container::image& image, const std::filesystem::path& folder,
                   const std::string& prefix) {
  std::string_view bytes = image.bytes;
  if (bytes.empty()) return; // damaged, and reported
  if (image.format == abi::image_format::ptx) bytes.remove_suffix(1);
  const auto file = folder / fmt::format("{}.{}.{}", prefix, file_name_piece(image.architecture),
                                         container::name_of(image.format));
  std::ofstream stream(file, std::ios::binary);
  if (!stream.write(bytes.data(), static_cast<std::streamsize>(bytes.size())).flush())
    throw std::system_error(errno, std::generic_category(), "cannot write " + file.string());
}

void extract(const findings& found, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  for (std::size_t unit = 0; unit < found.units.size(); ++unit) {
    const std::string source = file_name_piece(std::filesystem::path(found.units[unit].source).stem());
    const auto& parts = found.units[unit].parts;
    for (std::size_t part = 0; part < parts.size(); ++part)
      for (std::size_t image = 0; image < parts[part].images.size(); ++image)
        extract_image(parts[part].images[image], folder,
                      fmt::format("{}-{}-{}.{}", unit, part, image, source));
  }
}

int run(const request& asked) {
  if (!asked.reply.empty()) {
    fmt::print("{}", asked.reply);
    return 0;
  }
  const std::string file = asked.file.value_or("");
  const findings found = find_device_code(file);
  fmt::print("{}", asked.json ? json_report(found, file) : text_report(found));
  if (std::fflush(stdout) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot write the list");
  for (const std::string& error : found.errors) fmt::print(stderr, "sheaf-inspect: {}\n", error);
  if (asked.folder) extract(found, *asked.folder);
  return found.errors.empty() ? 0 : 1;
}

} // namespace
} // namespace sheaf::inspect

int main(int argc, char** argv) {
  using namespace sheaf::inspect;
  try {
    return run(parse_request(std::span(argv, argc).subspan(1)));
  } catch (const usage_error& error) {
    (void)std::fprintf(stderr, "sheaf-inspect: %s; see sheaf-inspect --help\n", error.what());
    return 2;
  } catch (const std::exception& error) {
    (void)std::fprintf(stderr, "sheaf-inspect: %s\n", error.what());
    return 1;
  }
}
