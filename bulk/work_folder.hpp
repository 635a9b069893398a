#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bulk/file_handle.hpp"

namespace tokserve::bulk {

// The hidden folder beside an output in which a resumable run has its drafts and checkpoints. One
// process holds it at a time. Its calls throw BulkError.
class WorkFolder {
 public:
  // Null if there is none and `creates` is false, or if it cannot be made or locked, or is another
  // user's. It throws if another run holds it.
  [[nodiscard]] static std::unique_ptr<WorkFolder> claim(const std::filesystem::path& output,
                                                         bool creates);
  WorkFolder(std::filesystem::path path, FileHandle lock);

  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
  [[nodiscard]] bool has_checkpoint() const noexcept;

  // Those that are whole, the latest first.
  [[nodiscard]] std::vector<std::string> read_checkpoints();
  // The last two are kept, so that one may be torn, and so is the last that was synced.
  void write_checkpoint(std::initializer_list<std::string_view> content, bool is_synced);

  // Removes the checkpoints, and all drafts but `spared`. Any other file is the user's.
  void clear(std::span<const std::filesystem::path> spared) const noexcept;
  void remove() noexcept;  // And lets go of it.

 private:
  [[nodiscard]] std::filesystem::path slot_path(std::uint64_t slot) const;

  std::filesystem::path path_;
  FileHandle lock_;
  std::uint64_t last_number_ = 0;
};

}  // namespace tokserve::bulk
