#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "core/bulk/file_handle.hpp"
#include "core/bulk/input_files.hpp"

// These throw BulkError.
namespace tokserve {

// One file of an OutputSet.
class OutputFile {
 public:
  // Also throws ClosedPipe.
  void append(std::string_view bytes);
  void overwrite_start(std::string_view bytes);  // Nothing may be appended after it.
  // Makes it one that must not be there afterwards.
  void leave_out() noexcept { is_left_out_ = true; }

  // Whether it is standard output, a pipe or a device, which gets its bytes as they come.
  [[nodiscard]] bool is_stream() const noexcept { return target_.empty(); }

 private:
  friend class OutputSet;

  std::string name_;
  std::filesystem::path target_;  // Past any links.
  std::filesystem::path draft_;   // Empty if there is none, or none any more.
  FileHandle handle_;
  bool is_left_out_ = false;
  bool reserves_blocks_ = false;
  std::uint64_t size_ = 0;
};

// The files of one result. Each is written as a draft beside its place, and all move there in
// commit(). Until then, what was there before is untouched.
class OutputSet {
 public:
  OutputSet() = default;
  ~OutputSet() { remove_drafts(); }

  // No file that is added may be one of these, which must outlive the calls.
  void protect(std::span<const InputFile> inputs) noexcept { inputs_ = inputs; }

  // "-" is standard output. The file lasts as long as the set.
  OutputFile& add(const std::string& path);
  // A file that an earlier result may have had, and that would be taken for a part of this one.
  void add_left_out(const std::string& path);

  [[nodiscard]] std::size_t size() const noexcept { return files_.size(); }

  // The first file moves last, so where it is, the others are too. Only waiting for the disk
  // makes that hold through a power cut.
  void commit(bool waits_for_disk);

  // For another thread that is about to end the process. It removes the drafts, and from then on
  // the other calls may block for ever.
  void abandon() noexcept;

 private:
  void refuse_input(const std::string& path) const;
  void remove_drafts() noexcept;

  std::span<const InputFile> inputs_;
  std::mutex mutex_;  // Held while drafts come, go or move.
  std::deque<OutputFile> files_;
};

}  // namespace tokserve
