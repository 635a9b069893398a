#include "bulk/kept_lines.hpp"

#include <filesystem>
#include <utility>

#include "base/errors.hpp"
#include "base/sizes.hpp"

namespace tokserve::bulk {
namespace {

std::string kept_path(const std::string& stem) {
  std::string path = stem + ".kept.jsonl";
  if (std::filesystem::exists(path)) return path;
  throw InputError("--keep needs " + path + ", which encode writes with --keep");
}

}  // namespace

KeptLines::KeptLines(const std::string& stem, std::uint64_t rows)
    : file_(kept_path(stem)), rows_(rows) {
  const std::string mapping = stem + ".overflow_to_sample_mapping.npy";
  if (std::filesystem::exists(mapping)) records_of_rows_.emplace(mapping);
}

std::string_view KeptLines::of_row(std::uint64_t row) {
  std::uint64_t record = row;
  if (records_of_rows_) records_of_rows_->read(row, {&record, 1});
  bool is_there = record >= lines_ || record + 1 == lines_;
  while (is_there && lines_ <= record) is_there = next_line();
  const bool has_more = next_ < held_.size() || position_ < file_.size();
  if (!is_there || (row + 1 == rows_ && has_more)) {
    throw InputError(file_.path() + " does not have a line for each of its records");
  }
  return line_;
}

bool KeptLines::next_line() {
  std::size_t end = held_.find('\n', next_);
  while (end == std::string::npos) {
    const std::string more = file_.read_up_to(position_, 256 * kKiB);
    if (more.empty()) return false;
    position_ += more.size();
    held_.erase(0, std::exchange(next_, 0)).append(more);
    end = held_.find('\n', held_.size() - more.size());
  }
  line_ = std::string_view(held_).substr(next_, end - next_);
  next_ = end + 1;
  ++lines_;
  return true;
}

}  // namespace tokserve::bulk
