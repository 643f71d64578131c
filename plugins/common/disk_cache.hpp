// Compiled code that outlives the process. Any failure only makes it forget.
#pragma once

#include "support/log.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <vector>

namespace sheaf::plugin {

// A file holds a checksum of its value, the whole key, and the value. It appears by a rename, so any number
// of processes may share the folder.
class disk_cache {
public:
  disk_cache(std::filesystem::path folder, std::uint64_t most_bytes)
      : folder_{std::move(folder)}, most_bytes_{most_bytes} {}

  static disk_cache from_settings() {
    constexpr std::uint64_t usual_mebibytes = 256;
    std::filesystem::path folder = text_setting("SHEAF_CACHE_DIR");
    for (const auto& [variable, rest] :
         {std::pair{"XDG_CACHE_HOME", "sheaf"}, std::pair{"HOME", ".cache/sheaf"}})
      if (const std::filesystem::path base = text_setting(variable); folder.empty() && base.is_absolute())
        folder = base / rest;
    return {folder, number_setting("SHEAF_CACHE_MEBIBYTES", usual_mebibytes, 0, 1U << 20U) << 20U};
  }

  std::optional<std::string> find(std::string_view key) const {
    if (!is_usable()) return std::nullopt;
    std::ostringstream content;
    content << std::ifstream{path_of(key), std::ios::binary}.rdbuf();
    const std::string_view text = content.view();
    const std::size_t start = name_of("").size() + key.size();
    if (text.size() < start || text.substr(0, start) != name_of(text.substr(start)).append(key))
      return std::nullopt;
    std::error_code ignored;
    std::filesystem::last_write_time(path_of(key), std::filesystem::file_time_type::clock::now(), ignored);
    return std::string{text.substr(start)};
  }

  void store(std::string_view key, std::string_view value) const {
    if (folder_.empty() || key.size() + value.size() >= most_bytes_) return;
    std::error_code error;
    if (std::filesystem::create_directories(folder_, error))
      std::filesystem::permissions(folder_, std::filesystem::perms::owner_all, error);
    if (!is_usable())
      return log("the cache folder {} is missing, or others can write to it", folder_.string());
    static std::atomic<unsigned> written = 0;
    const std::filesystem::path draft =
        folder_ / fmt::format("{}.{}.{}{}", name_of(key), getpid(), ++written, ending);
    std::ofstream file{draft, std::ios::binary};
    file << name_of(value) << key << value;
    file.close();
    if (file) std::filesystem::rename(draft, path_of(key), error);
    if (!file || error) log("cannot write to the cache in {}", folder_.string());
    std::filesystem::remove(draft, error);
    trim();
  }

private:
  static constexpr std::string_view ending = ".sheaf-code"; // other files in the folder are left alone

  static std::string name_of(std::string_view bytes) {
    return fmt::format("{:016x}", std::hash<std::string_view>{}(bytes));
  }
  std::filesystem::path path_of(std::string_view key) const { return folder_ / name_of(key).append(ending); }

  // Its files are run as code, so nobody else may be able to put one there.
  bool is_usable() const {
    struct stat facts{};
    return most_bytes_ != 0 && stat(folder_.c_str(), &facts) == 0 && facts.st_uid == geteuid() &&
           (facts.st_mode & (S_IWGRP | S_IWOTH)) == 0;
  }

  // Keeps the files that were used last.
  void trim() const {
    std::vector<std::tuple<std::filesystem::file_time_type, std::uint64_t, std::filesystem::path>> files;
    std::error_code error;
    for (std::filesystem::directory_iterator next{folder_, error}; !error && next != end(next);
         next.increment(error)) {
      std::error_code gone;
      const std::uint64_t size = next->file_size(gone);
      if (!gone && next->path().extension() == ending)
        files.emplace_back(next->last_write_time(gone), size, next->path());
    }
    std::ranges::sort(files, std::greater{});
    std::uint64_t total = 0;
    for (const auto& [time, size, path] : files)
      if (total += size; total > most_bytes_) std::filesystem::remove(path, error);
  }

  std::filesystem::path folder_;
  std::uint64_t most_bytes_;
};

} // namespace sheaf::plugin
