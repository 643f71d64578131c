#include "common/disk_cache.hpp"

#include "support/catch.hpp"

#include <csignal>
#include <thread>

#include <sys/resource.h>

namespace {

namespace files = std::filesystem;
using sheaf::plugin::disk_cache;

struct cache_fixture {
  cache_fixture() = default;
  cache_fixture(const cache_fixture&) = delete;
  ~cache_fixture() { files::remove_all(folder); }

  std::vector<files::path> contents() const { return {files::directory_iterator{folder}, {}}; }

  const files::path folder = files::temp_directory_path() / ("sheaf cache " + std::to_string(getpid()));
  const disk_cache cache{folder, 100'000};
  const std::string code = std::string(10'000, '\0') + "end";
};

} // namespace

TEST_CASE_METHOD(cache_fixture, "the disk cache forgets a damaged file, and stores it anew") {
  CHECK_FALSE(cache.find("key"));
  for (const std::uintmax_t size : {0, 10, 19, 5000, 20'000}) {
    cache.store("key", code);
    CHECK((cache.find("key") == code));
    files::resize_file(contents().at(0), size);
    CHECK_FALSE(cache.find("key"));
  }
  cache.store("key", code);
  std::fstream{contents().at(0)}.seekp(4000).put('x');
  CHECK_FALSE(cache.find("key"));
}

TEST_CASE_METHOD(cache_fixture, "the disk cache keeps to its size, and to its own files") {
  cache.store("too large", std::string(100'000, 'x'));
  CHECK_FALSE(cache.find("too large"));
  cache.store("first", code);
  files::last_write_time(contents().at(0), files::file_time_type::clock::now() - std::chrono::hours{1});
  std::ofstream{folder / "notes.txt"} << code;
  for (int number = 0; number < 30; ++number) cache.store(std::to_string(number), code);
  CHECK(contents().size() == 9 + 1);
  CHECK(files::exists(folder / "notes.txt"));
  CHECK_FALSE(cache.find("first"));
}

TEST_CASE_METHOD(cache_fixture, "readers of the disk cache see whole values while others write") {
  cache.store("key", std::string(20'000, 'a'));
  std::atomic<int> torn = 0;
  std::vector<std::thread> writers;
  for (const char letter : {'a', 'b', 'c'})
    writers.emplace_back([&, letter] {
      for (int round = 0; round < 100; ++round) {
        cache.store("key", std::string(20'000, letter));
        const auto found = cache.find("key");
        if (!found || *found != std::string(20'000, found->front())) ++torn;
      }
    });
  for (std::thread& writer : writers) writer.join();
  CHECK(torn == 0);
  CHECK(contents().size() == 1);
}

TEST_CASE_METHOD(cache_fixture, "a disk cache that cannot be written or trusted holds nothing") {
  SECTION("a full disk") {
    rlimit before{};
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit tight{1000, before.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tight);
    cache.store("key", code);
    setrlimit(RLIMIT_FSIZE, &before);
    std::signal(SIGXFSZ, handler);
    CHECK(contents().empty());
  }
  SECTION("a file in the folder's place") {
    std::ofstream{folder} << "text";
    cache.store("key", code);
  }
  SECTION("a folder that others can write to") {
    cache.store("key", code);
    files::permissions(folder, files::perms::all);
  }
  CHECK_FALSE(cache.find("key"));
}
