#include "sources/snapshot_cache.hpp"

#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include "base/errors.hpp"
#include "config/values.hpp"
#include "sources/checksum.hpp"
#include "tokenizers/formats/read_model_file.hpp"

namespace tokserve::sources {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kConfirmed = "confirmed";

// A folder for files on their way in. It is removed with whatever is left in it.
class StagingFolder {
 public:
  explicit StagingFolder(const fs::path& parent) {
    fs::create_directories(parent);
    do {
      path_ = parent /
              (std::string(SnapshotCache::kStagingPrefix) + std::to_string(std::random_device{}()));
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
    if (!entry.path().filename().string().starts_with(SnapshotCache::kStagingPrefix)) continue;
    std::error_code error;
    const fs::file_time_type written = entry.last_write_time(error);
    if (!error && fs::file_time_type::clock::now() - written > SnapshotCache::kAbandonedAfter) {
      fs::remove_all(entry.path(), error);
    }
  }
}

std::optional<std::string> read_cached(const fs::path& path) {
  if (std::error_code ignored; !fs::is_regular_file(path, ignored)) return std::nullopt;
  try {
    return tokenizers::read_model_file(path).content;
  } catch (const LoadError&) {
    return std::nullopt;
  }
}

std::string read_first_line(const fs::path& path) {
  const std::string text = read_cached(path).value_or("");
  return std::string(config::trimmed(std::string_view(text).substr(0, text.find_first_of("\r\n"))));
}

}  // namespace

fs::path SnapshotCache::path_of(const std::string& id, std::string_view kind) const {
  return folder_ / kind / id / subfolder_;
}

std::optional<std::string> SnapshotCache::resolve(const std::string& ref) const {
  std::string id = read_first_line(folder_ / "refs" / ref);
  if (id.empty() || id.find_first_of("./") != std::string::npos) return std::nullopt;
  return id;
}

std::optional<SnapshotFile> SnapshotCache::read(const std::string& id,
                                                std::string_view name) const {
  if (std::optional<std::string> content = read_cached(path_of(id) / name)) {
    if (!find_damage(name, *content).empty()) return std::nullopt;
    const std::string checksum = read_first_line(path_of(id, "checksums") / name);
    if (!checksum.empty() && checksum != checksum_of(*content)) return std::nullopt;
    return SnapshotFile{std::move(content), read_first_line(path_of(id, "etags") / name)};
  }
  const auto record = read_cached(path_of(id, ".no_exist") / name);
  if (!record) return std::nullopt;
  return SnapshotFile{.content = {}, .is_in_doubt = record != kConfirmed};
}

void SnapshotCache::read_into(Snapshot& files, const std::string& id, std::string_view file) const {
  // Each pass may tell that more names matter.
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const std::string_view name : unknown_names(files, file)) {
      if (std::optional<SnapshotFile> found = read(id, name))
        has_grown |= files.emplace(name, std::move(*found)).second;
    }
  }
}

void SnapshotCache::note_use(const std::string& id) const {
  if (id.empty()) return;
  std::error_code ignored;
  fs::last_write_time(folder_ / "snapshots" / id, fs::file_time_type::clock::now(), ignored);
}

void SnapshotCache::store(const std::string& id, const Snapshot& files) const {
  const StagingFolder staging(folder_);
  sweep_abandoned(folder_);
  for (const auto& [name, file] : files) {
    if (file.content) {
      // Else a power cut could leave a part of it. A part of a ref or a tag matches nothing.
      staging.put(path_of(id) / name, *file.content, /*syncs=*/true);
      staging.put(path_of(id, "checksums") / name, checksum_of(*file.content));
      fs::remove(path_of(id, ".no_exist") / name);
    } else {
      staging.put(path_of(id, ".no_exist") / name, file.is_in_doubt ? "" : kConfirmed);
    }
    if (!file.etag.empty()) staging.put(path_of(id, "etags") / name, file.etag);
  }
}

void SnapshotCache::point(const std::string& ref, const std::string& id) const {
  if (resolve(ref) != id) StagingFolder(folder_).put(folder_ / "refs" / ref, id);
}

}  // namespace tokserve::sources
