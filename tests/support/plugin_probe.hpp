// Counts the runtime's calls into a device's plugin, and makes a chosen one fail. It rewrites the
// plugin's own table, so the product needs no hook. Make and destroy one while no work is running.
#pragma once

#include <sheaf/plugin.hpp>
#include <sycl/device.hpp>

#include <atomic>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

namespace test {

class plugin_probe {
public:
  using table = sheaf::abi::plugin_table;
  using status = sheaf::abi::status;

  static constexpr const char* failure_text = "a failure that the test injected";

  explicit plugin_probe(const sycl::device& device) : table_(writable_table(device)) {
    original = table_;
    table_.last_error = [] { return failed_here ? failure_text : original.last_error(); };
    wrap<&table::query_device, &table::allocate, &table::deallocate, &table::find_memory, &table::rank_image,
         &table::create_program, &table::compile_program, &table::build_program, &table::link_programs,
         &table::bind_global, &table::get_kernel, &table::max_resident_groups, &table::release_program,
         &table::create_stream, &table::submit, &table::stream_wait, &table::finish_stream,
         &table::release_stream, &table::create_event, &table::record_event, &table::finish_event,
         &table::event_time, &table::release_event, &table::create_graph, &table::update_graph,
         &table::release_graph, &table::can_access_peer, &table::set_peer_access, &table::owns_context,
         &table::enter_context, &table::leave_context, &table::end_capture>();
    reset();
  }
  plugin_probe(const plugin_probe&) = delete;
  plugin_probe& operator=(const plugin_probe&) = delete;
  ~plugin_probe() { table_ = original; }

  // Since the last reset: all calls, or those of one function, as in calls<&table::submit>().
  static std::size_t calls() { return total; }
  template <auto Function> static std::size_t calls() { return count<Function>; }

  static void reset() {
    total = 0;
    countdown = 0;
    fired = refuses_waits = false;
    for (auto* counter : counters) *counter = 0;
  }

  // The n-th call from now, counting from 1 and only those that return a status, fails without running.
  static void fail_call(std::ptrdiff_t n, status result = status::failed) {
    failure = result;
    fired = false;
    countdown = n;
  }
  static bool has_failed() { return fired; }
  // While set, every wait and poll fails without running.
  static void refuse_waits(bool refused) { refuses_waits = refused; }

  static table& writable_table(const sycl::device& device) {
    std::ostringstream file;
    file << "/libsheaf-" << device.get_backend() << ".so";
    std::string path = file.str();
    ::dl_iterate_phdr(
        [](dl_phdr_info* library, std::size_t, void* data) {
          auto& wanted = *static_cast<std::string*>(data);
          if (std::string_view(library->dlpi_name).find(wanted) == std::string_view::npos) return 0;
          wanted = library->dlpi_name;
          return 1;
        },
        &path);
    void* const library = ::dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD);
    if (library == nullptr) throw std::runtime_error("the plugin " + path + " is not loaded");
    auto* const found = const_cast<table*>(
        reinterpret_cast<decltype(&sheaf_plugin_table)>(::dlsym(library, "sheaf_plugin_table"))());
    const std::size_t into_page = reinterpret_cast<std::uintptr_t>(found) % ::getpagesize();
    if (::mprotect(reinterpret_cast<char*>(found) - into_page, into_page + sizeof(table),
                   PROT_READ | PROT_WRITE) != 0)
      throw std::runtime_error("cannot make the table of " + path + " writable");
    return *found;
  }

private:
  template <auto... Functions> void wrap() { (wrap_one<Functions>(table_.*Functions), ...); }

  template <auto Function, typename Result, typename... Arguments>
  static void wrap_one(Result (*&slot)(Arguments...)) {
    counters.insert(&count<Function>);
    if (slot == nullptr) return;
    slot = [](Arguments... arguments) -> Result {
      ++total;
      ++count<Function>;
      if constexpr (std::is_same_v<Result, status>) {
        failed_here = refuses_waits && (&count<Function> == &count<&table::finish_stream> ||
                                        &count<Function> == &count<&table::finish_event>);
        if (failed_here) return status::failed;
        failed_here = --countdown == 0;
        if (failed_here) {
          fired = true;
          return failure;
        }
      }
      return (original.*Function)(arguments...);
    };
  }

  table& table_;
  static inline table original;
  static inline std::atomic<std::size_t> total;
  template <auto Function> static inline std::atomic<std::size_t> count;
  static inline std::set<std::atomic<std::size_t>*> counters;
  static inline std::atomic<std::ptrdiff_t> countdown;
  static inline std::atomic<status> failure;
  static inline std::atomic<bool> fired, refuses_waits;
  static inline thread_local bool failed_here;
};

} // namespace test
