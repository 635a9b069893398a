#include "core/sources/snapshot_cache.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <memory>
#include <random>
#include <system_error>

#include "core/sources/sha256.hpp"
#include "tokenizers/formats/model_files.hpp"

namespace tokserve {
namespace {

namespace fs = std::filesystem;

// A folder for files on their way in. It is removed with whatever is left in it.
class StagingFolder {
 public:
  explicit StagingFolder(const fs::path& parent)
      : path_(parent / ("incomplete-" + std::to_string(std::random_device{}()))) {
    fs::create_directories(path_);
  }
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  ~StagingFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const fs::path& path() const noexcept { return path_; }

 private:
  fs::path path_;
};

// Without the sync, a power cut after the rename could leave an empty file under the final name.
void write_durably(const fs::path& path, std::string_view content) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "wbe"),
                                                             std::fclose);
  if (!file || std::fwrite(content.data(), 1, content.size(), file.get()) != content.size() ||
      std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
  }
}

}  // namespace

bool SnapshotCache::contains(const std::string& id) const {
  std::error_code ignored;
  return fs::exists(path_of(id) / ModelFiles::kTokenizerName, ignored);
}

fs::path SnapshotCache::path_of(const std::string& id) const { return folder_ / "snapshots" / id; }

std::optional<std::string> SnapshotCache::resolve(const std::string& ref) const {
  std::ifstream file(folder_ / "refs" / ref);
  std::string id;
  if (file >> id && contains(id)) return id;
  return std::nullopt;
}

void SnapshotCache::store(const std::string& ref, const std::string& id,
                          const Snapshot& files) const {
  const StagingFolder staging(folder_);
  if (!contains(id)) {
    const fs::path staged = staging.path() / "snapshot";
    fs::create_directory(staged);
    for (const auto& [name, content] : files) write_durably(staged / name, content);
    fs::create_directory(folder_ / "snapshots");
    std::error_code error;
    fs::rename(staged, path_of(id), error);
    // Another process may have stored the same snapshot in the meantime.
    if (error && !contains(id)) throw std::system_error(error, path_of(id).string());
  }
  write_durably(staging.path() / "ref", id);
  fs::create_directory(folder_ / "refs");
  fs::rename(staging.path() / "ref", folder_ / "refs" / ref);
}

std::string content_id(const Snapshot& files) {
  std::string listing;
  for (const auto& [name, content] : files) listing.append(sha256_hex(content)).append(name);
  return "sha256-" + sha256_hex(listing);
}

}  // namespace tokserve
