#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

namespace tokserve {

// The files of one version of a model, by name.
using Snapshot = std::map<std::string, std::string, std::less<>>;

// The downloaded versions of one model:
//
//   snapshots/ID/tokenizer.json, ...   never changed once it is there
//   refs/REF                           the ID that a branch or tag last led to
//
// Both are written aside, flushed and renamed into place. So threads and processes may share the
// folder without a lock, and a kill at any moment leaves each snapshot whole or absent.
// IDs and refs must be plain file names.
class SnapshotCache {
 public:
  explicit SnapshotCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] bool contains(const std::string& id) const;
  [[nodiscard]] std::filesystem::path path_of(const std::string& id) const;
  // The ID that `ref` leads to, if that snapshot is here.
  [[nodiscard]] std::optional<std::string> resolve(const std::string& ref) const;

  // Throws std::system_error.
  void store(const std::string& ref, const std::string& id, const Snapshot& files) const;

 private:
  std::filesystem::path folder_;
};

// An ID for files whose source gives them none.
[[nodiscard]] std::string content_id(const Snapshot& files);

}  // namespace tokserve
