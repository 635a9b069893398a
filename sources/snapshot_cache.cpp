#include "sources/snapshot_cache.hpp"

#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <memory>
#include <random>
#include <system_error>

#include "config/values.hpp"
#include "sources/checksum.hpp"

namespace tokserve::sources {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kStagingPrefix = "incomplete-";
constexpr std::string_view kConfirmed = "confirmed";
constexpr std::chrono::hours kAbandonedAfter{1};

// A folder for files on their way in. It is removed with whatever is left in it.
class StagingFolder {
 public:
  explicit StagingFolder(const fs::path& parent) {
    fs::create_directories(parent);
    do {
      path_ = parent / (std::string(kStagingPrefix) + std::to_string(std::random_device{}()));
    } while (!fs::create_directory(path_));
  }
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  ~StagingFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  void put(const fs::path& target, std::string_view content, bool syncs = false) const {
    const fs::path staged = path_ / "file";
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(staged.c_str(), "wbe"),
                                                               std::fclose);
    if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
        std::fflush(file.get()) != 0 || (syncs && fsync(fileno(file.get())) != 0)) {
      throw std::system_error(errno, std::generic_category(), "cannot write " + target.string());
    }
    fs::create_directories(target.parent_path());
    fs::rename(staged, target);
  }

 private:
  fs::path path_;
};

// Removes what killed processes left behind.
void sweep_abandoned(const fs::path& folder) {
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (!entry.path().filename().string().starts_with(kStagingPrefix)) continue;
    std::error_code error;
    const fs::file_time_type written = entry.last_write_time(error);
    if (!error && fs::file_time_type::clock::now() - written > kAbandonedAfter) {
      fs::remove_all(entry.path(), error);
    }
  }
}

std::optional<std::string> read_whole(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) return std::nullopt;
  std::string content;
  content.reserve(size + kSpareContentBytes);
  content.resize(size);
  std::ifstream file(path, std::ios::binary);
  if (!file.read(content.data(), static_cast<std::streamsize>(size))) return std::nullopt;
  return content;
}

std::string read_first_line(const fs::path& path) {
  const std::string text = read_whole(path).value_or("");
  return std::string(config::trimmed(std::string_view(text).substr(0, text.find_first_of("\r\n"))));
}

}  // namespace

fs::path SnapshotCache::path_of(const std::string& id) const { return folder_ / "snapshots" / id; }

std::optional<std::string> SnapshotCache::resolve(const std::string& ref) const {
  std::string id = read_first_line(folder_ / "refs" / ref);
  if (id.empty() || id.find_first_of("./") != std::string::npos) return std::nullopt;
  return id;
}

void SnapshotCache::read_into(Snapshot& files, const std::string& id) const {
  // The first pass tells whether the names of vocabulary files matter.
  for (int pass = 0; pass < 2; ++pass) {
    for (const std::string_view name : unknown_names(files)) {
      if (std::optional<std::string> content = read_whole(path_of(id) / name)) {
        if (!find_damage(name, *content).empty()) continue;
        const std::string checksum = read_first_line(folder_ / "checksums" / id / name);
        if (!checksum.empty() && checksum != checksum_of(*content)) continue;
        files.emplace(
            name, SnapshotFile{std::move(content), read_first_line(folder_ / "etags" / id / name)});
      } else if (const auto record = read_whole(folder_ / ".no_exist" / id / name)) {
        files.emplace(name, SnapshotFile{.content = {}, .is_in_doubt = record != kConfirmed});
      }
    }
  }
}

void SnapshotCache::store(const std::string& id, const Snapshot& files) const {
  const StagingFolder staging(folder_);
  sweep_abandoned(folder_);
  for (const auto& [name, file] : files) {
    if (file.content) {
      // Else a power cut could leave a part of it. A part of a ref or a tag matches nothing.
      staging.put(path_of(id) / name, *file.content, /*syncs=*/true);
      staging.put(folder_ / "checksums" / id / name, checksum_of(*file.content));
      fs::remove(folder_ / ".no_exist" / id / name);
    } else {
      staging.put(folder_ / ".no_exist" / id / name, file.is_in_doubt ? "" : kConfirmed);
    }
    if (!file.etag.empty()) staging.put(folder_ / "etags" / id / name, file.etag);
  }
}

void SnapshotCache::point(const std::string& ref, const std::string& id) const {
  if (resolve(ref) != id) StagingFolder(folder_).put(folder_ / "refs" / ref, id);
}

}  // namespace tokserve::sources
