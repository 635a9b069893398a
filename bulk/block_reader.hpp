#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/buffer.hpp"
#include "bulk/record_source.hpp"
#include "bulk/row_cutter.hpp"
#include "bulk/shard.hpp"
#include "bulk/text_stream.hpp"

namespace tokserve::bulk {

// Whole records of one file.
struct RecordBlock {
  static constexpr std::size_t kPadding = 64;  // So many bytes after the text can be read.

  std::shared_ptr<const RecordSource> source;  // The same for all blocks of a part.
  RowSpan rows;                                // Of a binary file, which has no text.
  Buffer<char> text;
  // It stands for one record that was too large to hold, and its text is only the space before
  // that.
  bool is_oversized = false;
  std::uint64_t oversized_line_breaks = 0;  // Counted only in an array.
  std::uint64_t stored_bytes_done = 0;      // Of all parts, once this block is.

  [[nodiscard]] std::size_t bytes() const noexcept { return text.size() + rows.bytes; }
};

// Reads parts of files in order, and cuts them between records. Where the cuts fall changes
// nothing but the blocks. The parts and the options must outlive it.
class BlockReader {
 public:
  BlockReader(std::span<const InputPart> parts, const ReadOptions& options, std::stop_token stop);

  // Fills the block with about `bytes`, reusing its memory, or returns false after the last one.
  // Throws BulkError, or Cancelled once `stop` is requested.
  [[nodiscard]] bool next(RecordBlock& block, std::size_t bytes);

 private:
  void open(const InputPart& part);
  void open_copy(const InputPart& part, InputFormat format);
  void open_binary(const InputPart& part);
  [[nodiscard]] InputFormat await_format(RecordSource& source);
  void check_early_guess();
  void go_to(std::uint64_t begin, RecordSource& source);
  [[nodiscard]] std::uint64_t text_size(const InputFile& file) const;

  [[nodiscard]] bool take_rows(RecordBlock& block, std::size_t bytes);
  // The next records that start before `end`.
  [[nodiscard]] bool take(RecordBlock& block, std::size_t bytes, std::uint64_t end);
  void take_oversized_record(RecordBlock& block);
  void drop_element();
  void drop_line();
  void drop_space();
  void drop(std::size_t bytes);
  void move_past(std::string_view text) noexcept;
  [[nodiscard]] std::string place_after(std::size_t bytes) const;
  void fill(std::size_t bytes, bool may_stop_at_stall);
  void read_some(std::size_t bytes);
  [[nodiscard]] std::string_view pending() const noexcept {
    return {pending_.data(), pending_.size()};
  }

  std::span<const InputPart> parts_;  // The first is the one being read.
  const ReadOptions& options_;
  std::stop_token stop_;
  std::uint64_t stored_bytes_before_ = 0;

  InputFile copy_;                   // Of a binary file that came through a pipe, or compressed.
  std::optional<RowCutter> cutter_;  // A part that is open has this or the stream.
  std::optional<TextStream> stream_;
  std::shared_ptr<const RecordSource> source_;
  Buffer<char> pending_;        // Read, and not yet handed out.
  std::uint64_t position_ = 0;  // Of `pending_`, in the text.
  std::uint64_t end_ = 0;
  bool is_at_end_ = false;
  // Even an empty file is a record, if files are the records; and so is what follows a comma in an
  // array.
  bool owes_record_ = false;
  std::uint64_t lines_ = 0;  // Before `pending_`. Counted only in an array.
  // All that has come of a pipe that was taken for lines before its head was enough.
  std::optional<std::string> early_head_;
};

// The lines in the source's `unread_bytes`. Throws BulkError.
[[nodiscard]] std::uint64_t count_unread_lines(const RecordSource& source);

}  // namespace tokserve::bulk
