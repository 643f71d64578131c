#include "cpu/linker.hpp"

#include "cpu/perf_map.hpp"
#include "support/arithmetic.hpp"
#include "support/demangle.hpp"

#include <bit>
#include <cstring>
#include <optional>
#include <utility>

namespace sheaf::plugin::cpu {
namespace {

// Well inside the reach of the small code model's 32-bit displacements.
constexpr std::uint64_t max_loaded_size = 1024 * mebibyte;

enum segment : std::uint8_t { code, constants, variables, segment_count };

// A jump through the address that follows it. That address is also the symbol's entry in the global
// offset table, so one of these serves every way of reaching a symbol that may be far away.
struct far_reference {
  std::array<unsigned char, 8> jump{0xff, 0x25, 0x02, 0, 0, 0, 0xcc, 0xcc}; // jmp *2(%rip)
  std::uintptr_t address = 0;
};

std::optional<segment> segment_of(const Elf64_Shdr& section) {
  if ((section.sh_flags & SHF_ALLOC) == 0 || section.sh_type == SHT_X86_64_UNWIND) return std::nullopt;
  if ((section.sh_flags & SHF_TLS) != 0) fail_damaged("it has thread-local variables");
  if ((section.sh_flags & SHF_EXECINSTR) != 0) return code;
  return (section.sh_flags & SHF_WRITE) != 0 ? variables : constants;
}

bool is_in_section(const Elf64_Sym& symbol) {
  return symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < SHN_LORESERVE;
}

std::string readable(const std::string& symbol) {
  const std::string text = demangled(symbol);
  return text != symbol ? fmt::format("{} ({})", text, symbol) : symbol;
}

std::uintptr_t number_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

class linker {
public:
  linker(std::span<const elf_object> objects, symbol_finder find_outside) : find_outside_{find_outside} {
    for (const elf_object& object : objects) inputs_.push_back({&object, {}});
  }

  linked_objects run() && {
    lay_out();
    for (const input& object : inputs_) load(object);
    for (const input& object : inputs_) relocate(object);
    result_.memory->protect(0, segment_end_[code], PROT_READ | PROT_EXEC);
    result_.memory->protect(segment_end_[code], segment_end_[constants] - segment_end_[code], PROT_READ);
    return std::move(result_);
  }

private:
  struct input {
    const elf_object* file;
    std::map<std::size_t, std::uint64_t> offsets; // of the loaded sections, by index
  };
  struct definition {
    std::byte* address;
    bool is_weak;
  };

  // The far references come first, with room for one to each symbol.
  void lay_out() {
    std::uint64_t size = sizeof(far_reference);
    for (const input& object : inputs_) size += object.file->symbols().size() * sizeof(far_reference);
    for (const segment kind : {code, constants, variables}) {
      for (input& object : inputs_) size = place_sections(object, kind, size);
      size = segment_end_[kind] = round_up(size, page_size);
    }
    result_.memory = std::make_unique<mapping>(size);
  }

  static std::uint64_t place_sections(input& object, segment kind, std::uint64_t size) {
    for (std::size_t index = 0; index < object.file->sections().size(); ++index) {
      const Elf64_Shdr& section = object.file->section(index);
      if (segment_of(section) != kind) continue;
      const std::uint64_t alignment = std::max<std::uint64_t>(section.sh_addralign, 1);
      if (alignment > page_size || !std::has_single_bit(alignment))
        fail_damaged("a section's alignment is not a power of two up to 4096");
      if (section.sh_size > max_loaded_size || size + section.sh_size > max_loaded_size)
        fail(abi::status::build_failed, "the CPU program exceeds the limit of {} bytes", max_loaded_size);
      object.offsets[index] = round_up(size, alignment);
      size = object.offsets[index] + section.sh_size;
    }
    return size;
  }

  std::byte* locate(const input& object, std::size_t index, std::uint64_t offset, std::uint64_t size) const {
    const auto placed = object.offsets.find(index);
    const std::uint64_t limit = object.file->section(index).sh_size;
    if (placed == object.offsets.end() || offset > limit || size > limit - offset)
      fail_damaged("an address lies outside its section");
    return result_.memory->data() + placed->second + offset;
  }

  void load(const input& object) {
    for (const auto& [index, offset] : object.offsets) {
      const std::string_view bytes = object.file->contents(object.file->section(index));
      if (!bytes.empty()) std::memcpy(result_.memory->data() + offset, bytes.data(), bytes.size());
    }
    for (const Elf64_Sym& symbol : object.file->symbols())
      if (is_in_section(symbol) && object.offsets.contains(symbol.st_shndx)) define(object, symbol);
  }

  void define(const input& object, const Elf64_Sym& symbol) {
    const std::string name{object.file->name(symbol)};
    std::byte* address = locate(object, symbol.st_shndx, symbol.st_value, symbol.st_size);
    const std::optional<segment> kind = segment_of(object.file->section(symbol.st_shndx));
    if (kind == variables) result_.variables.emplace(name, std::span{address, symbol.st_size});
    if (kind == code && symbol.st_size != 0) name_for_perf({address, symbol.st_size}, name);
    if (ELF64_ST_BIND(symbol.st_info) == STB_LOCAL) return;

    const definition made{address, ELF64_ST_BIND(symbol.st_info) != STB_GLOBAL};
    const auto [known, is_new] = definitions_.try_emplace(name, made);
    if (!is_new && !made.is_weak) {
      if (!known->second.is_weak && kind == code)
        fail(abi::status::build_failed, "device function {} is defined twice", readable(name));
      known->second = made;
    }
    if (kind == code) result_.functions[name] = known->second.address;
  }

  std::uintptr_t resolve(const input& object, const Elf64_Sym& symbol) const {
    if (ELF64_ST_BIND(symbol.st_info) == STB_LOCAL)
      return number_of(locate(object, symbol.st_shndx, symbol.st_value, 0));
    const std::string name{object.file->name(symbol)};
    if (const auto found = definitions_.find(name); found != definitions_.end())
      return number_of(found->second.address);
    const void* outside = find_outside_(name);
    if (outside == nullptr && ELF64_ST_BIND(symbol.st_info) != STB_WEAK)
      fail(abi::status::build_failed, "undefined symbol in device code: {}", readable(name));
    return number_of(outside);
  }

  const far_reference& far_reference_to(std::uintptr_t address) {
    far_reference*& made = far_references_[address];
    if (made == nullptr) {
      std::byte* room = result_.memory->data() + (far_references_.size() - 1) * sizeof(far_reference);
      made = new (room) far_reference{.address = address};
    }
    return *made;
  }

  void relocate(const input& object) {
    for (const Elf64_Shdr& section : object.file->sections()) {
      if (section.sh_type != SHT_RELA || !object.offsets.contains(section.sh_info)) continue;
      for (const Elf64_Rela& relocation : object.file->relocations(section))
        if (ELF64_R_TYPE(relocation.r_info) != R_X86_64_NONE) apply(object, section.sh_info, relocation);
    }
  }

  void apply(const input& object, std::size_t section, const Elf64_Rela& relocation) {
    const Elf64_Sym& symbol = object.file->symbol(ELF64_R_SYM(relocation.r_info));
    const auto type = ELF64_R_TYPE(relocation.r_info);
    const std::size_t width = type == R_X86_64_64 || type == R_X86_64_PC64 ? 8 : 4;
    std::byte* place = locate(object, section, relocation.r_offset, width);

    std::uintptr_t target = resolve(object, symbol);
    switch (type) {
    case R_X86_64_64:
    case R_X86_64_PC64:
    case R_X86_64_PC32: break;
    case R_X86_64_PLT32:
      if (target - number_of(result_.memory->data()) >= result_.memory->size())
        target = number_of(&far_reference_to(target).jump);
      break;
    case R_X86_64_GOTPCREL:
    case R_X86_64_GOTPCRELX:
    case R_X86_64_REX_GOTPCRELX: target = number_of(&far_reference_to(target).address); break;
    default:
      fail(abi::status::build_failed,
           "the CPU image has a relocation of type {}; it must be position-independent, small-model code",
           type);
    }

    const auto value = static_cast<std::int64_t>(target + static_cast<std::uint64_t>(relocation.r_addend) -
                                                 (type == R_X86_64_64 ? 0 : number_of(place)));
    if (width == 4 && !std::in_range<std::int32_t>(value))
      fail(abi::status::build_failed, "{} is out of the reach of device code", object.file->name(symbol));
    std::memcpy(place, &value, width);
  }

  symbol_finder find_outside_;
  std::vector<input> inputs_;
  std::array<std::uint64_t, segment_count> segment_end_{};
  std::map<std::string, definition> definitions_;
  std::map<std::uintptr_t, far_reference*> far_references_;
  linked_objects result_;
};

} // namespace

linked_objects link_objects(std::span<const elf_object> objects, symbol_finder find_outside) {
  return linker{objects, find_outside}.run();
}

} // namespace sheaf::plugin::cpu
