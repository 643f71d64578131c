#include "read_anything.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"

#include "container/compression.hpp"
#include "container/names.hpp"

#include <random>

using namespace sheaf::container;
using namespace std::string_literals;
using sheaf::abi::name_kind;
using test::contains;

namespace {

kernel sample_kernel(std::uint32_t number) {
  const std::string tail = " " + std::to_string(number);
  return {"entry" + tail,
          "name" + tail,
          100 + number,
          "symbol" + tail,
          "wide" + tail,
          sheaf::abi::kernel_kind::nd_range,
          2,
          64,
          8,
          {16, 4, 1},
          {8, 2, 1},
          32,
          {{1, 48, 16}},
          {{4, 8}}};
}

// Has a different value in every field, and is what version-1.sheaf holds.
unit sample_unit() {
  using sheaf::abi::image_format;
  using sheaf::abi::target;
  const part kernels{
      1U << 7U,
      {sample_kernel(0), sample_kernel(1)},
      {},
      {"_Z6helperi"},
      {{"global", 2, 16, 4096}},
      {{target::cpu, image_format::elf_object, "x86-64-v3", 0, "short", {{1, 2, 3, 4, 5}, {6, 7, 8, 9, 10}}},
       {target::cuda, image_format::ptx, "sm_75", 78, std::string(3000, 'p') + '\0', {{}, {}}}},
      "why"};
  const part exports{
      0, {}, {"_Z6helperi"}, {}, {}, {{target::cuda, image_format::fatbin, "sm_90", 0, "fat", {}}}, {}};
  return {0x0123456789abcdef, "sample", "dossier été/sample.cpp", {kernels, exports}};
}

// The same with every property, as version-2.sheaf holds it.
unit sample_with_properties() {
  using sheaf::abi::member_kind;
  unit sample = sample_unit();
  kernel& first = sample.parts[0].kernels[0];
  first.closure = {{0, 24, member_kind::structure, 3},
                   {0, 8, member_kind::pointer, 0},
                   {8, 12, member_kind::array, 1},
                   {8, 4, member_kind::floating, 0}};
  first.constant_arguments = {{20, 0x600dcafe}};
  first.has_launch_state = 1;
  return sample;
}

result<unit> read_whole(std::string_view bytes) {
  auto reader = unit_reader::open(bytes);
  return reader ? reader->read_all() : reader.error();
}

// Equal for equal units.
std::string plain_form(result<unit> read) {
  INFO(read.error().message);
  REQUIRE(read);
  return write_unit(*read, std::nullopt);
}

template <class T> std::string refusal(const result<T>& read) {
  REQUIRE_FALSE(read);
  return read.error().message;
}

std::string mutated(std::string bytes, std::mt19937& random) {
  for (unsigned left = 1 + (random() % 4); left > 0; --left) {
    const std::size_t at = random() % bytes.size();
    bytes[at] = static_cast<char>(random() % 3 == 0 ? 0xff : random());
  }
  return random() % 8 == 0 ? bytes.substr(0, random() % bytes.size()) : bytes;
}

std::string layout_of(const part& binary, const std::string& symbol) {
  const auto found = std::ranges::find(binary.kernels, symbol, &kernel::symbol);
  REQUIRE(found != binary.kernels.end());
  std::string text;
  for (const parameter& each : found->parameters)
    text += std::to_string(each.offset) + ":" + std::to_string(each.size) + " ";
  return text + "= " + std::to_string(found->argument_size);
}

const std::string sample_ptx = R"(// .entry in_a_comment() {}
.version 7.8
.target sm_75, debug
.file 1 "a {/*.cu"
.extern .entry declared_only(.param .u32 a);
.visible .entry mixed(.param .u8 a, .param .u64 .ptr.global.align 256 b, /* .param .u32 c, */
                      .param .align 16 .b8 d[20], .param .f32 e) .maxntid 64, 1, 1 { { ret; } }
.entry no_list { ret; }
.entry empty_list() { ret; }
)";

} // namespace

TEST_CASE("a stored container of version 1 stays readable") {
  const std::string stored = test::read_file("version-1.sheaf");
  CHECK(plain_form(read_whole(stored)) == write_unit(sample_unit(), std::nullopt));
  auto reader = unit_reader::open(stored);
  REQUIRE(reader);
  CHECK(reader->version() == 1);
  CHECK(reader->find(name_kind::entry, "entry 1") == std::vector<std::uint32_t>{0});
  CHECK(reader->find(name_kind::exported_function, "_Z6helperi") == std::vector<std::uint32_t>{1});
  CHECK(reader->find(name_kind::kernel, "entry 1").empty());

  // The comparison above cannot see a field that reader and writer both drop.
  auto first = reader->read_part(0);
  REQUIRE(first);
  const kernel& second = first->kernels.at(1);
  CHECK(std::tie(second.entry_name, second.kernel_name, second.symbol, second.wide_symbol) ==
        std::tuple("entry 1", "name 1", "symbol 1", "wide 1"));
  CHECK((second.required_group_size[0] == 16 && second.group_size_hint[0] == 8 && second.identity == 101));
  CHECK(first->images.at(0).entries.at(1).private_memory == 9);
}

TEST_CASE("a stored container of version 2 stays readable") {
  auto read = read_whole(test::read_file("version-2.sheaf"));
  CHECK(plain_form(read) == write_unit(sample_with_properties(), std::nullopt));
  const kernel& first = read->parts.at(0).kernels.at(0);
  CHECK((first.closure.at(2).size == 12 && first.closure.at(2).descendants == 1 &&
         first.has_launch_state == 1));
  CHECK(first.constant_arguments.at(0).value == 0x600dcafe);
}

TEST_CASE("an unknown property is skipped unless it is required") {
  const auto retagged = [](std::uint32_t tag) {
    std::string stored = write_unit(sample_with_properties(), std::nullopt);
    // Before the value stand its offset, the list's length, the property's length and its tag.
    const std::size_t at = stored.find(bytes_of(std::uint32_t{0x600dcafe})) - (4 * sizeof tag);
    stored.replace(at, sizeof tag, bytes_of(tag));
    test::reseal(stored);
    return read_whole(stored);
  };
  unit expected = sample_with_properties();
  expected.parts[0].kernels[0].constant_arguments.clear();
  CHECK(plain_form(retagged(99)) == write_unit(expected, std::nullopt));
  CHECK_THAT(refusal(retagged(99 | sheaf::abi::required_property)),
             contains("requires the property 0x80000063"));
}

TEST_CASE("a closure's members must lie within each other") {
  unit sample = sample_with_properties();
  sheaf::abi::closure_member& element = sample.parts[0].kernels[0].closure.back();
  SECTION("offset") { element.offset = 18; }
  SECTION("size") { element.size = 0; }
  SECTION("descendants") { element.descendants = 1; }
  CHECK_THAT(refusal(read_whole(write_unit(sample, std::nullopt))), contains("contradicts itself"));
}

TEST_CASE("compression shrinks images and changes nothing else") {
  const std::string plain = write_unit(sample_unit(), std::nullopt);
  const std::string packed = write_unit(sample_unit(), 3);
  CHECK(packed.size() + 2500 < plain.size());
  CHECK(plain_form(read_whole(packed)) == plain);
}

TEST_CASE("a truncated or newer container is refused by name") {
  std::string stored = write_unit(sample_unit(), 3);
  for (std::size_t size = 0; size < stored.size(); ++size)
    REQUIRE_THAT(refusal(read_whole(stored.substr(0, size))), contains("truncated"));
  stored[offsetof(sheaf::abi::container_header, version)] = 3;
  CHECK_THAT(refusal(read_whole(stored)), contains("version 3, and this Sheaf reads up to version 2"));
}

TEST_CASE("no changed byte gives a different unit") {
  const std::string stored = write_unit(sample_unit(), 3);
  const std::string expected = write_unit(sample_unit(), std::nullopt);
  for (std::size_t at = 0; at < stored.size(); ++at) {
    std::string damaged = stored;
    damaged[at] = static_cast<char>(damaged[at] ^ (1U << (at % 8)));
    auto read = read_whole(damaged);
    if (read) REQUIRE((stored[at] == 0 && plain_form(read) == expected)); // it was padding
  }
}

TEST_CASE("a section is read past padding and damage") {
  const std::string good = write_unit(sample_unit(), 3);
  std::string bad = good;
  bad[20] ^= 1;
  const std::string section = good + std::string(32, '\0') + bad + good;
  auto units = read_section(section);
  REQUIRE(units.size() == 3);
  CHECK((units[0] && !units[1] && units[2]));
}

TEST_CASE("packed data must unpack to its stated size, within the limit") {
  const std::string large(300000, 'x');
  const std::string packed = pack_zstd(large, 1).value_or("");
  CHECK(*unpack_zstd(packed, large.size()) == large);
  for (const std::uint64_t wrong : {std::size_t{0}, large.size() - 1, large.size() + 1})
    CHECK_THAT(refusal(unpack_zstd(packed, wrong)), contains("does not unpack"));
  CHECK_THAT(refusal(unpack_zstd(packed.substr(0, packed.size() - 1), large.size())), contains("corrupt"));
  CHECK_THAT(refusal(unpack_zstd(packed, sheaf::abi::max_image_size + 1)),
             contains("the limit is 1073741824"));

  // Two literals, a match of 4 + 15 + 1 bytes at distance 2, and one more literal.
  const std::string block = "\x2f"
                            "ab"
                            "\x02\x00\x01\x10"
                            "c"s;
  CHECK(*unpack_lz4(block, 23) == "abababababababababababc");
  CHECK_FALSE(unpack_lz4(block, 21));
  CHECK_FALSE(unpack_lz4("\x10"
                         "a"
                         "\x02\x00"s,
                         5));
}

TEST_CASE("PTX gives its kernels' parameters") {
  auto binary = read_foreign_binary(sample_ptx);
  REQUIRE(binary);
  CHECK(describe(binary->images.at(0)) == "cuda sm_75 ptx 7.8");
  CHECK(binary->kernels.size() == 3);
  CHECK(layout_of(*binary, "mixed") == "0:1 8:8 16:20 36:4 = 40");
  CHECK(layout_of(*binary, "no_list") == "= 0");
  CHECK(layout_of(*binary, "empty_list") == "= 0");

  const std::string head = ".version 7.8 .target sm_75 ";
  CHECK_THAT(refusal(read_foreign_binary("int main() {}")), contains("not a CUDA fat binary"));
  CHECK_THAT(refusal(read_foreign_binary(head)), contains("no kernels"));
  CHECK_THAT(refusal(read_foreign_binary(head + ".entry k() { ret;")), contains("truncated"));
  CHECK_THAT(refusal(read_foreign_binary(head + ".entry k(.param .texref t) {}")), contains("unknown type"));
  CHECK_THAT(refusal(read_foreign_binary(head + ".entry k(.param .b8 p[40000]) {}")), contains("32764"));
}

TEST_CASE("PTX shows which kernels need a stack of unknown size") {
  auto binary = read_foreign_binary(R"(.version 7.8 .target sm_75
    .extern .func (.param .b32 result) outside();
    .func (.param .b32 result) odd(.param .b32 n);
    .func (.param .b32 result) even(.param .b32 n) { call.uni (r), odd, (n); }
    .func (.param .b32 result) odd(.param .b32 n) { @%p call (r), even, (n); }
    .func leaf() { call (r), outside, (); }
    .entry bounded(.param .b8 hexadecimal[0x10], .param .align 0b100 .b8 octal[010U]) { call leaf; call.uni leaf, (); }
    .entry mutual() { call leaf; call (r), even, (n); }
    .entry indirect() { call %rd1, (), prototype; }
    .entry growing() { alloca.u64 %rd1, %rd2; })");
  REQUIRE(binary);
  CHECK(layout_of(*binary, "bounded") == "0:16 16:8 = 24");
  std::vector<bool> recursive;
  for (const auto& entry : binary->images.at(0).entries)
    recursive.push_back(entry.flags == sheaf::abi::entry_is_recursive);
  CHECK(recursive == std::vector{false, true, true, true});
}

#ifdef SHEAF_TEST_HAS_NVCC
TEST_CASE("nvcc's fat binaries and cubins give their kernels' parameters") {
  const std::string file = GENERATE("prebuilt.fatbin", "prebuilt.cubin");
  const std::string bytes = test::read_file(file);
  auto binary = read_foreign_binary(bytes);
  REQUIRE(binary);
  CHECK(binary->images.size() == (file == "prebuilt.cubin" ? 1 : 2));
  CHECK(layout_of(*binary, "affine") == "0:1 4:4 8:8 16:32 48:4 = 52");
  CHECK(layout_of(*binary, "_ZN5tools7look_upE10long_tablePi") == "0:5000 5000:8 = 5008");
  const auto cubin = std::ranges::find(binary->images, sheaf::abi::image_format::cubin, &image::format);
  REQUIRE(cubin != binary->images.end());
  CHECK(cubin->architecture == "sm_90");
  CHECK(cubin->entries.at(0).registers > 0);
  for (std::size_t size = 4; size < bytes.size(); size += 97)
    REQUIRE_THAT(refusal(read_foreign_binary(bytes.substr(0, size))), contains("truncated"));
}
#endif

TEST_CASE("randomly damaged input is read consistently or refused") {
  std::vector<std::string> seeds{write_unit(sample_with_properties(), 3), sample_ptx};
#ifdef SHEAF_TEST_HAS_NVCC
  seeds.push_back(test::read_file("prebuilt.fatbin"));
  seeds.push_back(test::read_file("prebuilt.cubin"));
#endif
  std::mt19937 random(2020);
  for (unsigned round = 0; round < 3000; ++round) {
    std::string bytes = mutated(seeds[round % seeds.size()], random);
    if (round % seeds.size() == 0) test::reseal(bytes);
    INFO("round " << round);
    REQUIRE(test::read_anything(bytes));
  }
}

TEST_CASE("kernel names are made readable") {
  CHECK(readable_kernel_name("_ZN4sycl6detail11kernel_nameIN12_GLOBAL__N_14fillEEEvv.00ab") ==
        "(anonymous namespace)::fill");
  CHECK(readable_kernel_name("_ZN4sycl6detail11kernel_nameI4fillIiEEEvv") == "fill<int>");
  CHECK(readable_kernel_name("f") == "f");
}
