#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "sources/snapshot.hpp"

namespace tokserve::sources {

// The downloaded versions of one model. This is a stored format, which later releases must read.
// It is laid out as huggingface_hub's cache is, so this class reads that too.
//
//   refs/REF            the ID that a branch or tag last led to
//   snapshots/ID/NAME   a file of that version; in our own cache, of a GGUF only the head
//   .no_exist/ID/NAME   that version has no such file: "confirmed", or empty if that is in doubt
//   checksums/ID/NAME   the file's checksum_of(). Older caches have none
//   etags/ID/NAME       the file's ETag, if it came with one
//
// Each is written aside and renamed into place, the ref last. So threads and processes may share
// the folder without a lock, and a kill at any moment leaves only true facts in it.
// IDs and refs must not climb out of their folders.
class SnapshotCache {
 public:
  // Of a folder for files on their way in, and the age at which it is taken for a killed process's.
  static constexpr std::string_view kStagingPrefix = "incomplete-";
  static constexpr std::chrono::hours kAbandonedAfter{1};

  // Each NAME is within `subfolder` of the model, if there is one.
  explicit SnapshotCache(std::filesystem::path folder, std::filesystem::path subfolder = {})
      : folder_(std::move(folder)), subfolder_(std::move(subfolder)) {}

  [[nodiscard]] const std::filesystem::path& folder() const noexcept { return folder_; }
  [[nodiscard]] std::filesystem::path path_of(const std::string& id,
                                              std::string_view kind = "snapshots") const;

  [[nodiscard]] std::optional<std::string> resolve(const std::string& ref) const;
  // Adds what is here and `files` does not know yet. What is damaged or unreadable stays unknown.
  // `file` is as in WantedModel.
  void read_into(Snapshot& files, const std::string& id, std::string_view file = {}) const;

  // Makes the version count as new when the cache is pruned, if the folder can be written.
  void note_use(const std::string& id) const;

  // These throw std::system_error.
  void store(const std::string& id, const Snapshot& files) const;
  void point(const std::string& ref, const std::string& id) const;

 private:
  [[nodiscard]] std::optional<SnapshotFile> read(const std::string& id,
                                                 std::string_view name) const;

  std::filesystem::path folder_;
  std::filesystem::path subfolder_;
};

}  // namespace tokserve::sources
