#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "bulk/checksum.hpp"
#include "bulk/file_handle.hpp"

namespace tokserve::bulk {

// One file of an OutputSet. Its calls throw BulkError.
class OutputFile {
 public:
  // Also throws ClosedPipe. What comes before the set starts or resumes is the file's header.
  void append(std::string_view bytes);
  void overwrite_start(std::string_view bytes);  // Of the header. Nothing may be appended after it.
  // Makes it one that must not be there afterwards.
  void leave_out() noexcept { is_left_out_ = true; }
  // Makes it one of which a run that resumes finds only the header.
  void start_anew_on_resume() noexcept { starts_anew_ = true; }

  // Whether it is standard output, a pipe or a device, which gets its bytes as they come.
  [[nodiscard]] bool is_stream() const noexcept { return target_.empty() && draft_.empty(); }
  [[nodiscard]] std::uint64_t size() const noexcept { return size_; }

  // These are not for a stream.
  [[nodiscard]] const std::filesystem::path& path() const noexcept { return draft_; }
  void read_at(std::uint64_t offset, std::span<char> out) const;

 private:
  friend class OutputSet;

  // These are for a draft that an earlier process may have left. A header is not checked but
  // written anew, since that process may have got as far as to overwrite it.
  [[nodiscard]] bool holds(const Checksum& body) const;
  void go_on_after(const Checksum& body);

  std::string name_;
  std::filesystem::path target_;  // Past any links. Empty for a work file.
  std::filesystem::path draft_;   // Empty if it never had one.
  FileHandle handle_;
  bool is_left_out_ = false;
  bool starts_anew_ = false;
  bool reserves_blocks_ = false;
  std::uint64_t size_ = 0;
  std::uint64_t earlier_size_ = 0;  // Of the file that it is to replace.

  // Only a resumable set has these.
  std::optional<std::string> held_header_;  // Until the set starts or resumes.
  std::optional<Checksum> body_;            // Of all that follows the header.
};

}  // namespace tokserve::bulk
