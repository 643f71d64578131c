// The device code of one executable or shared library, read only as far as lookups need it.
// The registry's lock guards everything here that can change.
#pragma once

#include "backend/handles.hpp"
#include "container/reader.hpp"
#include "program/kernel.hpp"

#include <deque>
#include <map>
#include <mutex>
#include <unordered_map>

namespace sheaf::program {

class os_module;
struct code_unit;

// A part, with all that it imports, loaded on one device.
struct loaded_part {
  backend::device* device = nullptr;
  std::uint32_t global_set = 0; // see loaded_kernel
  backend::program_handle program;
  std::size_t image = 0;                                                   // of the part
  std::vector<std::uint64_t> module_ids;                                   // whose code it holds
  std::unordered_map<std::size_t, std::shared_ptr<loaded_kernel>> kernels; // by index in the part
};

// Code that is loaded together. Kernel bundles may keep it after its module has gone.
struct code_part {
  container::stored_part contents;
  std::string source;
  std::vector<std::vector<specialization_constant>> constants; // of each kernel
  std::vector<const void*> global_objects;                     // on the host, of each device global

  os_module* module = nullptr; // null once unloaded
  code_unit* unit = nullptr;
  std::vector<std::shared_ptr<loaded_part>> loaded_parts;

  // Held across plugin calls, so that a part is loaded once. Taken before the registry's lock, and never
  // inside dlclose: a plugin may be waiting for the dynamic loader.
  std::mutex loading;
};

struct kernel_place {
  std::shared_ptr<code_part> part;
  std::size_t index = 0;

  const container::kernel& entry() const { return part->contents.kernels[index]; }
};

// What a sycl::kernel_id stands for: one name in one module. Constant.
struct kernel_identity {
  struct copy {
    std::weak_ptr<code_part> part;
    std::size_t index;
  };

  std::string name;         // for people
  std::vector<copy> copies; // several for inline code, and for a kernel with several entries
  std::string clash;        // the error, if different kernels have the name

  // Leaves out those that are gone with their library.
  std::vector<kernel_place> places() const;
};

// One object file's container.
struct code_unit {
  const abi::unit_descriptor* descriptor = nullptr;
  std::optional<container::result<container::unit_reader>> opened;
  std::map<std::uint32_t, std::shared_ptr<code_part>> parts; // those read so far

  container::result<container::unit_reader>& reader();
};

class os_module {
public:
  // Never reused, unlike the module's address.
  std::uint64_t id() const { return id_; }
  void add_unit(const abi::unit_descriptor* descriptor) { units_.push_back({descriptor, {}, {}}); }
  std::deque<code_unit>& units() { return units_; }
  bool holds_address(const void* address) const;

  container::result<std::shared_ptr<code_part>> read_part(code_unit& unit, std::uint32_t index);
  // These three pass over whatever is damaged. After finding nothing, ask describe_damage().
  std::vector<kernel_place> find_kernels(abi::name_kind kind, std::string_view name);
  std::shared_ptr<code_part> find_exporter(std::string_view symbol);
  std::vector<std::shared_ptr<code_part>> parts_of(code_unit& unit);
  // A sentence for each unit that is too damaged or too new to show whether it has the name.
  std::string describe_damage(abi::name_kind kind, std::string_view name);

  std::shared_ptr<const kernel_identity> identity_of(const kernel_place& place);

  // Makes the kernel the slot's warm path for its device.
  void link_slot(abi::kernel_slot& slot, std::shared_ptr<loaded_kernel> kernel);
  void clear_slots();

  // Moves out the loaded parts that hold code of the given module.
  void take_loaded_parts(std::uint64_t module_id, std::vector<std::shared_ptr<loaded_part>>& taken);
  // Tells the parts that outlive this module that their bytes are gone.
  void disown_parts();

private:
  // Kept even when its slot is cleared, since another thread may be reading the list.
  struct owned_link {
    slot_link link;
    abi::kernel_slot* slot;
    std::shared_ptr<loaded_kernel> kernel;
  };

  std::vector<std::shared_ptr<code_part>> candidates(abi::name_kind kind, std::string_view name);

  static inline std::atomic<std::uint64_t> last_id = 0;

  std::uint64_t id_ = ++last_id;
  std::deque<code_unit> units_;
  std::deque<owned_link> links_;
  // A foreign kernel's name counts only within its part, which is then the key's first half.
  std::map<std::pair<const code_part*, std::string>, std::shared_ptr<const kernel_identity>> identities_;
};

} // namespace sheaf::program
