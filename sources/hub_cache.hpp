#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "config/source_address.hpp"
#include "sources/cached_model.hpp"
#include "sources/snapshot_cache.hpp"

namespace tokserve::sources {

[[nodiscard]] bool is_commit(std::string_view text) noexcept;

struct HubVersion {
  std::string id;  // The commit, or a content_id() if a mirror names none. Empty until known.
  Snapshot files = {};
  bool is_stored = false;  // Whether our own cache has all of `files`.
  std::string file = {};   // As in WantedModel.

  // Whether it may serve when nothing more can be learned of it.
  [[nodiscard]] bool has_essentials() const;
  // Whether the hub has nothing more to tell of it.
  [[nodiscard]] bool is_settled() const;
};

// What this machine has of one revision of a hub model: in our cache, and in that of
// huggingface_hub, which is only read.
class HubCache {
 public:
  HubCache(const config::SourceAddress& address, const std::filesystem::path& cache_dir,
           const std::optional<std::filesystem::path>& standard_cache);

  [[nodiscard]] const std::filesystem::path& folder() const noexcept { return own_.folder(); }

  [[nodiscard]] HubVersion read(const std::string& id) const;
  // The version that the revision last led to. It may have no files.
  [[nodiscard]] HubVersion read_latest() const;
  void store(const HubVersion& version) const;  // Throws std::system_error.
  void note_use(const std::string& id) const { own_.note_use(id); }
  // Adds the versions that read_latest() looks at.
  void find_latest(CachedModel& found) const;

 private:
  std::string revision_;
  std::string ref_;  // In our own cache.
  std::string file_;
  SnapshotCache own_;
  std::optional<SnapshotCache> standard_;
};

}  // namespace tokserve::sources
