#include "bulk/block_reader.hpp"

#include <algorithm>
#include <cstring>
#include <string>
#include <utility>

#include "base/errors.hpp"
#include "bulk/arrow/arrow_library.hpp"
#include "bulk/arrow/dataset_files.hpp"
#include "bulk/json_scanner.hpp"
#include "config/values.hpp"
#include "core/runtime/errors.hpp"

namespace tokserve::bulk {
namespace {

// Blank lines have no answer, and tell nothing of a file's format.
std::size_t past_blank_lines(std::string_view text) {
  return text.find_first_not_of(kJsonSpace, text.starts_with(kUtf8Mark) ? kUtf8Mark.size() : 0);
}

// Of the space that the text starts with.
std::size_t space_size(std::string_view text) {
  return std::min(text.find_first_not_of(kJsonSpace), text.size());
}

// Where the next record would start is anyone's guess, so this cannot be skipped.
[[noreturn]] void refuse_open_array(const std::string& place) {
  throw InputError(
      "its array is cut short, or a quote or bracket is never closed, in the record at " + place);
}

}  // namespace

BlockReader::BlockReader(std::span<const InputPart> parts, const ReadOptions& options,
                         std::stop_token stop)
    : parts_(parts), options_(options), stop_(std::move(stop)) {}

bool BlockReader::next(RecordBlock& block, std::size_t bytes) {
  for (; !parts_.empty(); parts_ = parts_.subspan(1)) {
    const InputPart& part = parts_.front();
    try {
      if (!stream_ && !cutter_) open(part);
      if (cutter_ && take_rows(block, bytes)) return true;
      if (stream_ && take(block, bytes, end_)) {
        const std::uint64_t stored = std::clamp(stream_->stored_position(), part.begin, part.end);
        block.stored_bytes_done = stored_bytes_before_ + stored - part.begin;
        return true;
      }
    } catch (const InputError& error) {
      throw BulkError(part.file->name + ": " + error.what());
    }
    stream_.reset();
    cutter_.reset();
    stored_bytes_before_ += part.end - part.begin;
  }
  return false;
}

void BlockReader::open(const InputPart& part) {
  const InputFile& file = *part.file;
  if (file.binary_format) return open_binary(part);
  stream_.emplace(file, options_.encoding, stop_);
  if (const auto format = stream_->binary_format()) return open_copy(part, *format);
  if (is_arrow_format(options_.format)) return open_copy(part, *options_.format);
  pending_.clear();
  position_ = lines_ = 0;
  is_at_end_ = false;
  early_head_.reset();
  const auto source = std::make_shared<RecordSource>();
  source_ = source;
  source->file = &file;
  source->encoding = stream_->converted_from();

  fill(FileHead::kBytes, /*may_stop_at_stall=*/true);
  if (pending().starts_with(kUtf8Mark)) drop(kUtf8Mark.size());
  source->syntax.format = await_format(*source);
  drop(read_head({pending(), is_at_end_}, options_, *source));
  owes_record_ = source->syntax.format == InputFormat::kFiles;
  if (source->syntax.is_array) {
    drop_space();
    owes_record_ = !pending().starts_with(']');
    if (!owes_record_) drop(1);
    source->lines_before = lines_;
  }

  const std::uint64_t stored = file.size.value_or(0);
  end_ = UINT64_MAX;
  if (part.begin == 0 && part.end == stored) return;
  const std::uint64_t size = stream_->is_as_stored() ? stored : text_size(file);
  if (part.end < stored) end_ = scaled(size, part.end, stored);
  go_to(scaled(size, part.begin, stored), *source);
}

// Such a file is read from its end, or mapped.
void BlockReader::open_copy(const InputPart& part, InputFormat format) {
  require_arrow(options_.arrow, part.file->name);
  copy_ = *part.file;
  copy_.handle =
      copy_to_temporary_file(copy_.name, [&](std::span<char> out) { return stream_->read(out); });
  copy_.binary_format = format;
  stream_.reset();
  open_binary({&copy_, part.begin, part.end});
}

void BlockReader::open_binary(const InputPart& part) {
  cutter_.emplace(part, options_);
  const auto source = std::make_shared<RecordSource>();
  source->file = parts_.front().file;
  source->syntax.format = part.file->binary_format.value_or(InputFormat::kArrow);
  source->reads_kept = options_.unread_columns == 0;
  source->records_before = cutter_->first_row();
  source_ = source;
}

bool BlockReader::take_rows(RecordBlock& block, std::size_t bytes) {
  block.source = source_;
  block.text.clear();
  block.is_oversized = false;
  if (!cutter_->next(block.rows, bytes)) return false;
  block.stored_bytes_done = stored_bytes_before_ + cutter_->stored_bytes_done();
  return true;
}

// A pipe may pause anywhere, as between a title and a header, and must read as a file would.
InputFormat BlockReader::await_format(RecordSource& source) {
  for (;; read_some(FileHead::kBytes - pending_.size())) {
    const FileHead head{pending(), is_at_end_};
    source.note.clear();
    const RecordSyntax syntax{.format = choose_format(head, options_, source)};
    if (is_at_end_ || pending_.size() >= FileHead::kBytes) return syntax.format;
    if (syntax.is_table() || syntax.format == InputFormat::kFiles) {
      fill(FileHead::kBytes, /*may_stop_at_stall=*/false);
      return await_format(source);
    }
    if (options_.format || syntax.format != InputFormat::kLines || head.is_enough()) {
      return syntax.format;
    }
    if (options_.is_interactive) {
      early_head_ = pending();
      return syntax.format;
    }
  }
}

void BlockReader::check_early_guess() {
  std::string_view text = *early_head_;
  if (!is_at_end_) text = text.substr(0, text.rfind('\n') + 1);
  const FileHead head{text, is_at_end_};
  RecordSource source;
  source.file = source_->file;
  if (choose_format(head, options_, source) != InputFormat::kLines) {
    throw InputError(
        "it paused after its first lines, which were answered as plain text, but a table or JSON "
        "follows them; give --input-format csv, jsonl or lines");
  }
  if (FileHead{*early_head_, is_at_end_}.is_enough()) early_head_.reset();
}

// To the first record that starts at `begin` or later.
void BlockReader::go_to(std::uint64_t begin, RecordSource& source) {
  if (position_ < begin && stream_->is_as_stored() && source.syntax.is_by_line()) {
    pending_.clear();
    is_at_end_ = false;
    position_ = begin - 1;
    stream_->seek(position_);
    drop_line();
    source.unread_bytes = position_;
    source.lines_before = 0;
  }
  for (RecordBlock block; take(block, options_.block_bytes, begin);) {
    const RecordSyntax& syntax = source.syntax;
    const std::string_view text(block.text.data(), block.text.size());
    if (syntax.is_array) {
      source.lines_before = lines_;
      source.records_before += block.is_oversized ? 1 : syntax.count_records(text);
    } else {
      source.lines_before += block.is_oversized ? 1 : syntax.count_lines(text);
    }
  }
}

std::uint64_t BlockReader::text_size(const InputFile& file) const {
  TextStream stream(file, options_.encoding, stop_);
  std::string bytes(kMiB, '\0');
  std::uint64_t size = 0;
  while (const std::size_t count = stream.read(bytes)) size += count;
  return size;
}

bool BlockReader::take(RecordBlock& block, std::size_t bytes, std::uint64_t end) {
  if (position_ >= end) return false;
  const RecordSyntax& syntax = source_->syntax;
  if (syntax.is_array && !owes_record_) {
    drop_space();
    if (pending_.empty()) return false;
    throw InputError("more follows the end of its array, at " + place_after(0));
  }
  const std::size_t most_held = options_.max_record_bytes + 2;  // With its CRLF.
  block.source = source_;
  block.rows = {};
  block.is_oversized = false;
  block.oversized_line_breaks = 0;
  std::size_t size = 0;
  // Doubling keeps the scans of a long record linear in all.
  for (;; bytes = std::min(std::max(bytes, 2 * pending_.size()), most_held + 1)) {
    fill(bytes, /*may_stop_at_stall=*/true);
    size = syntax.whole_records(pending(), std::min<std::uint64_t>(bytes, end - position_),
                                is_at_end_);
    if (size > 0 || is_at_end_) break;
    if (pending_.size() > most_held) {
      take_oversized_record(block);
      return true;
    }
  }
  if (size == 0 && syntax.is_array) refuse_open_array(place_after(space_size(pending())));
  if (size == 0 && !owes_record_) return false;
  owes_record_ = syntax.is_array && pending_[size - 1] == ',';

  move_past(pending().substr(0, size));
  block.text.swap(pending_);
  pending_.clear();
  pending_.append(std::span(block.text).subspan(size));
  block.text.resize(size);
  std::memset(block.text.room(RecordBlock::kPadding), ' ', RecordBlock::kPadding);
  return true;
}

void BlockReader::take_oversized_record(RecordBlock& block) {
  const RecordSyntax& syntax = source_->syntax;
  block.is_oversized = true;
  block.text.clear();
  if (syntax.is_by_line()) return drop_line();
  if (syntax.is_array) {
    block.text.append(pending().substr(0, space_size(pending())));
    drop(block.text.size());
    const std::uint64_t lines_before = lines_;
    drop_element();
    block.oversized_line_breaks = lines_ - lines_before;
    return;
  }
  if (syntax.is_table()) {
    // Where the next row starts is anyone's guess, so this cannot be skipped.
    throw InputError(
        "the row at byte " + std::to_string(position_) + " is larger than --max-record-bytes (" +
        config::format_size(options_.max_record_bytes) + "); is a quote never closed?");
  }
  pending_.clear();
  is_at_end_ = true;
  owes_record_ = false;
}

void BlockReader::drop_element() {
  const std::string place = place_after(0);
  for (ElementScanner scanner;; drop(pending_.size())) {
    fill(options_.block_bytes, /*may_stop_at_stall=*/true);
    if (const std::size_t end = scanner.find_end(pending()); end != std::string_view::npos) {
      owes_record_ = pending_[end] == ',';
      return drop(end + 1);
    }
    if (is_at_end_) refuse_open_array(place);
  }
}

void BlockReader::drop_line() {
  for (;; drop(pending_.size())) {
    fill(options_.block_bytes, /*may_stop_at_stall=*/true);
    const std::size_t end = pending().find(source_->syntax.newline);
    if (end != std::string_view::npos) return drop(end + 1);
    if (is_at_end_) return drop(pending_.size());
  }
}

void BlockReader::drop_space() {
  for (;; read_some(options_.block_bytes)) {
    drop(space_size(pending()));
    if (!pending_.empty() || is_at_end_) return;
  }
}

void BlockReader::drop(std::size_t bytes) {
  if (bytes == 0) return;
  move_past(pending().substr(0, bytes));
  std::memmove(pending_.data(), pending_.data() + bytes, pending_.size() - bytes);
  pending_.resize(pending_.size() - bytes);
}

void BlockReader::move_past(std::string_view text) noexcept {
  position_ += text.size();
  if (source_->syntax.is_array) lines_ += source_->syntax.count_lines(text);
}

// An array may well be on one line.
std::string BlockReader::place_after(std::size_t bytes) const {
  const std::uint64_t line = lines_ + source_->syntax.count_lines(pending().substr(0, bytes)) + 1;
  return "line " + std::to_string(line) + ", byte " + std::to_string(position_ + bytes + 1) +
         " of the file";
}

// Stopping at a stall lets the lines of a slow pipe be answered as they come.
void BlockReader::fill(std::size_t bytes, bool may_stop_at_stall) {
  for (std::size_t line_end = 0; !is_at_end_ && pending_.size() < bytes;) {
    if (stop_.stop_requested()) throw core::Cancelled();
    line_end = std::min(pending().find('\n', std::max(line_end, past_blank_lines(pending()))),
                        pending_.size());
    if (may_stop_at_stall && line_end < pending_.size() && stream_->is_stalled()) return;
    read_some(bytes - pending_.size());
  }
}

void BlockReader::read_some(std::size_t bytes) {
  const std::size_t room = std::max(bytes, TextStream::kLeastRoom);
  char* const begin = pending_.room(room + RecordBlock::kPadding);
  const std::size_t count = stream_->read({begin, room});
  pending_.set_end(begin + count);
  is_at_end_ = count == 0;
  if (!early_head_) return;
  early_head_->append(begin, count);
  check_early_guess();
}

std::uint64_t count_unread_lines(const RecordSource& source) {
  if (source.unread_bytes == 0) return 0;
  StoredBytes stored(*source.file, {});
  std::string bytes(kMiB, '\0');
  std::uint64_t lines = 0;
  for (std::size_t count = 1; count > 0;) {
    const std::uint64_t left = source.unread_bytes - stored.position();
    count = stored.read(std::span(bytes).first(std::min<std::uint64_t>(left, bytes.size())));
    lines += source.syntax.count_lines({bytes.data(), count});
  }
  return lines;
}

}  // namespace tokserve::bulk
