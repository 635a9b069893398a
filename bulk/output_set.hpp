#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <mutex>
#include <span>
#include <string>
#include <string_view>

#include "bulk/file_handle.hpp"
#include "bulk/input_files.hpp"

// These throw BulkError.
namespace tokserve::bulk {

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
  std::filesystem::path draft_;   // Empty if it never had one.
  FileHandle handle_;
  bool is_left_out_ = false;
  bool reserves_blocks_ = false;
  std::uint64_t size_ = 0;
  std::uint64_t earlier_size_ = 0;  // Of the file that it is to replace.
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

  // These are of the first file, which is the main one.
  // Whether it goes to a pipe or a terminal, where somebody may be waiting for it.
  [[nodiscard]] bool is_awaited() const noexcept;
  [[nodiscard]] bool replaces_file() const noexcept { return files_.front().earlier_size_ > 0; }
  [[nodiscard]] bool replaces_file_of_other_size() const noexcept {
    return replaces_file() && files_.front().earlier_size_ != files_.front().size_;
  }

  // The earlier main file goes first and the new one comes last, so wherever the process dies, a
  // main file has its own others beside it. Only waiting for the disk makes that hold through a
  // power cut. If it throws, the earlier files are back.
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

}  // namespace tokserve::bulk
