#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "bulk/npy.hpp"
#include "bulk/row_sink.hpp"
#include "config/settings.hpp"
#include "core/json/column_layout.hpp"

namespace tokserve::bulk {
namespace {

// Empty if there is no such file.
std::string stored_npy_header(const std::string& path) {
  if (!std::filesystem::is_regular_file(path)) return {};
  std::string header = npy_header("", {});
  std::ifstream(path, std::ios::binary).read(header.data(), std::ssize(header));
  return header;
}

// The ids go in the file that is named, and all else in files beside it: ids.npy has
// ids.bounds.npy, ids.attention_mask.npy and so on.
class NpySink final : public RowSink {
 public:
  NpySink(const RowDestination& to, const RowLayout& layout, const tokenizers::Padding& padding,
          bool writes_ids)
      : outputs_(to.outputs), stem_(to.path), padding_(padding) {
    if (layout.find("tokens")) {
      throw config::SettingsError(
          "--return-tokens gives strings, which need JSON Lines and not .npy");
    }
    if (writes_ids) {
      stem_ = npy_stem(to.path);
      earlier_header_ = stored_npy_header(to.path);
      columns_.push_back({layout.columns.front(), 0, start_array(&outputs_.add(to.path))});
    }
    for (const core::Column& column : std::span(core::kColumns).subspan(1)) {
      if (column.per == core::Column::Per::kToken && column.type != core::Column::Type::kString) {
        add_column(column, layout);
      }
    }
    add_column(kPositionIds, layout);
    kept_ = add_beside("kept.jsonl", layout.has_kept);
    truncated_ = add_array("truncated", layout.has_truncated);
    lengths_ = add_array("length", layout.has_length);
    samples_ = add_array("overflow_to_sample_mapping", layout.has_windows);
    if (writes_ids) bounds_ = add_array("bounds", true);
    seq_lengths_ = add_array("seq_lengths", layout.is_packed);
    seq_bounds_ = add_array("seq_bounds", layout.is_packed);
    constexpr std::uint64_t kStart = 0;
    for (OutputFile* file : {bounds_, seq_bounds_}) {
      if (file != nullptr) file->append(core::bytes_of(&kStart, 1));
    }
  }

  void store(const RowBlock& block) override {
    for (const ColumnFile& each : columns_) each.file->append(view(block.columns[each.index]));
    append_list(kept_, block.kept);
    append_list(truncated_, block.truncated);
    append_list(lengths_, block.row_lengths);
    append_list(seq_lengths_, block.seq_lengths);
    append_sums(bounds_, block.row_lengths, tokens_);
    append_sums(seq_bounds_, block.sequences_of_rows, sequences_);
    for (const std::uint32_t length : block.row_lengths) {
      if (rows_++ == 0) first_length_ = length;
      has_one_length_ = has_one_length_ && length == first_length_;
    }
    if (samples_ != nullptr) {
      numbers_.clear();
      std::uint64_t record = records_;
      for (const std::uint32_t rows : block.rows_of_records) {
        numbers_.insert(numbers_.end(), rows, record++);
      }
      append_list(samples_, numbers_);
    }
    records_ += block.rows_of_records.size();
  }

  void complete() override {
    const bool is_padded = padding_.strategy != tokenizers::Padding::Strategy::kNone;
    const bool is_matrix = has_one_length_ && (rows_ > 0 || is_padded);
    if (rows_ == 0) {  // So that an empty shard can be joined with the others.
      const std::size_t step = std::max<std::size_t>(padding_.multiple_of, 1);
      first_length_ = (padding_.length + step - 1) / step * step;
    }
    for (const ColumnFile& each : columns_) {
      std::vector shape = is_matrix ? std::vector{rows_, first_length_} : std::vector{tokens_};
      if (each.column->type == core::Column::Type::kOffsets) shape.push_back(2);
      each.file->overwrite_start(npy_header("<i4", shape));
    }
    complete_list(truncated_, "|b1", records_);
    complete_list(lengths_, "<i4", rows_);
    complete_list(samples_, "<i8", rows_);
    complete_list(bounds_, "<i8", rows_ + 1);
    complete_list(seq_lengths_, "<i4", sequences_);
    complete_list(seq_bounds_, "<i8", rows_ + 1);
    // Rows that are of one length only by chance keep it, so one loader reads all shards of a job.
    if (is_matrix && is_padded && bounds_ != nullptr) bounds_->leave_out();
  }

  void carry(RunState& state) override {
    state(records_, rows_, sequences_, tokens_, first_length_, has_one_length_);
  }

 private:
  struct ColumnFile {
    const core::Column* column;
    std::size_t index;  // In a block.
    OutputFile* file;
  };

  void add_column(const core::Column& column, const RowLayout& layout) {
    const std::optional<std::size_t> index = layout.find(column.name);
    if (!index && is_users_own(column.name)) return;
    OutputFile* file = add_array(column.name, index.has_value());
    if (index) columns_.push_back({&column, *index, file});
  }

  // People keep such arrays beside their ids, as the classes of texts in train.labels.npy. One that
  // an earlier run wrote has the type and the shape of that run's ids.
  [[nodiscard]] bool is_users_own(std::string_view key) const {
    if (!earlier_header_ || (key != "labels" && key != kPositionIds.name)) return false;
    const std::string header = stored_npy_header(stem_ + '.' + std::string(key) + ".npy");
    return !header.empty() && header != *earlier_header_;
  }

  OutputFile* add_beside(std::string_view ending, bool is_wanted) {
    const std::string path = stem_ + '.' + std::string(ending);
    if (is_wanted) return &outputs_.add(path);
    outputs_.add_left_out(path);
    return nullptr;
  }

  OutputFile* add_array(std::string_view key, bool is_wanted) {
    return start_array(add_beside(std::string(key) + ".npy", is_wanted));
  }

  static OutputFile* start_array(OutputFile* file) {
    if (file == nullptr) return nullptr;
    if (file->is_stream()) {
      throw config::SettingsError(
          "a .npy starts with its shape, so it needs a file; give --output FILE");
    }
    file->append(npy_header("", {}));
    return file;
  }

  static void append_list(OutputFile* file, const auto& list) {
    if (file != nullptr) file->append(core::bytes_of(list.data(), list.size()));
  }

  void append_sums(OutputFile* file, std::span<const std::uint32_t> sizes, std::uint64_t& sum) {
    numbers_.clear();
    for (const std::uint32_t size : sizes) numbers_.push_back(sum += size);
    append_list(file, numbers_);
  }

  static void complete_list(OutputFile* file, std::string_view type, std::uint64_t size) {
    if (file != nullptr) file->overwrite_start(npy_header(type, {&size, 1}));
  }

  OutputSet& outputs_;
  std::string stem_;
  std::optional<std::string> earlier_header_;  // Of the ids, if they are a .npy.
  const tokenizers::Padding& padding_;
  std::vector<ColumnFile> columns_;
  OutputFile* kept_ = nullptr;  // Each is null unless it is wanted.
  OutputFile* truncated_ = nullptr;
  OutputFile* lengths_ = nullptr;
  OutputFile* samples_ = nullptr;
  OutputFile* bounds_ = nullptr;
  OutputFile* seq_lengths_ = nullptr;
  OutputFile* seq_bounds_ = nullptr;

  std::uint64_t records_ = 0;
  std::uint64_t rows_ = 0;
  std::uint64_t sequences_ = 0;
  std::uint64_t tokens_ = 0;
  std::uint64_t first_length_ = 0;
  bool has_one_length_ = true;
  std::vector<std::uint64_t> numbers_;
};

}  // namespace

std::unique_ptr<RowSink> make_npy_sink(const RowDestination& to, const RowLayout& layout,
                                       const tokenizers::Padding& padding) {
  return std::make_unique<NpySink>(to, layout, padding, /*writes_ids=*/true);
}

std::unique_ptr<RowSink> make_side_arrays_sink(const RowDestination& to, const RowLayout& layout) {
  static constexpr tokenizers::Padding kNoPadding;
  return std::make_unique<NpySink>(to, layout, kNoPadding, /*writes_ids=*/false);
}

}  // namespace tokserve::bulk
