#include <algorithm>
#include <cstdint>
#include <vector>

#include "bulk/npy.hpp"
#include "bulk/row_format.hpp"
#include "config/values.hpp"
#include "core/columns.hpp"
#include "core/json/column_layout.hpp"

namespace tokserve::bulk {
namespace {

// The ids go in the file that is named, and all else in files beside it: ids.npy has
// ids.bounds.npy, ids.attention_mask.npy and so on.
class NpyFormat final : public RowFormat {
 public:
  NpyFormat(const RowDestination& to, const core::RequestOptions& asked,
            const tokenizers::Padding& padding)
      : outputs_(to.outputs), stem_(to.path), padding_(padding) {
    if (config::lower_case(stem_).ends_with(".npy")) stem_.resize(stem_.size() - 4);
    for (const core::Column& column : core::kColumns) {
      if (column.per != core::Column::Per::kToken || column.type == core::Column::Type::kString)
        continue;
      OutputFile* file = column.option == nullptr ? start_array(&outputs_.add(to.path))
                                                  : add_array(column.name, column.is_wanted(asked));
      if (file != nullptr) columns_.push_back({&column, file});
    }
    kept_ = add_beside("kept.jsonl", !to.kept.empty());
    truncated_ = add_array("truncated", asked.return_truncated == true);
    lengths_ = add_array("length", asked.return_length == true);
    samples_ = add_array("overflow_to_sample_mapping", asked.return_overflowing_tokens == true);
    bounds_ = add_array("bounds", true);
    bounds_->append(core::bytes_of(&tokens_, 1));
  }

  // `files` has a place for each column, then for the kept columns, then for `truncated`.
  void write(const EncodedRecord& record, std::span<Output> files) const override {
    const tokenizers::EncodedBatch& batch = record.batch;
    for (const tokenizers::EncodedBatch::Row& row : batch.rows()) {
      batch.for_each_run(row, [&](const tokenizers::Run& run) {
        for (std::size_t i = 0; i < columns_.size(); ++i) {
          core::append_run_as_integers(files[i], *columns_[i].column, batch, run,
                                       sizeof(std::int32_t));
        }
      });
    }
    if (kept_ != nullptr) {
      Output& out = files[columns_.size()];
      out.push_back('{');
      record.fields.append_kept(out);
      out.pop_back();
      append(out, "}\n");
    }
    if (truncated_ != nullptr)
      files[columns_.size() + 1].push_back(batch.rows()[0].truncated ? 1 : 0);
  }

  void store(const BlockOutput& converted) override {
    const auto& [files, lengths, rows_of_records, truncated_records] = converted;
    for (std::size_t i = 0; i < columns_.size(); ++i) columns_[i].file->append(view(files[i]));
    if (kept_ != nullptr) kept_->append(view(files[columns_.size()]));
    if (truncated_ != nullptr) truncated_->append(view(files[columns_.size() + 1]));
    if (lengths_ != nullptr) lengths_->append(core::bytes_of(lengths.data(), lengths.size()));

    numbers_.clear();
    for (const std::uint32_t length : lengths) {
      if (rows_++ == 0) first_length_ = length;
      has_one_length_ = has_one_length_ && length == first_length_;
      numbers_.push_back(tokens_ += length);
    }
    bounds_->append(core::bytes_of(numbers_.data(), numbers_.size()));

    if (samples_ != nullptr) {
      numbers_.clear();
      std::uint64_t record = records_;
      for (const std::uint32_t rows : rows_of_records)
        numbers_.insert(numbers_.end(), rows, record++);
      samples_->append(core::bytes_of(numbers_.data(), numbers_.size()));
    }
    records_ += rows_of_records.size();
  }

  void complete() override {
    const bool is_padded = padding_.strategy != tokenizers::Padding::Strategy::kNone;
    const bool is_matrix = has_one_length_ && (rows_ > 0 || is_padded);
    if (rows_ == 0) {  // So that an empty shard can be joined with the others.
      const std::size_t step = std::max<std::size_t>(padding_.multiple_of, 1);
      first_length_ = (padding_.length + step - 1) / step * step;
    }
    for (const auto& [column, file] : columns_) {
      std::vector shape = is_matrix ? std::vector{rows_, first_length_} : std::vector{tokens_};
      if (column->type == core::Column::Type::kOffsets) shape.push_back(2);
      file->overwrite_start(npy_header("<i4", shape));
    }
    complete_list(truncated_, "|b1", records_);
    complete_list(lengths_, "<i4", rows_);
    complete_list(samples_, "<i8", rows_);
    complete_list(bounds_, "<i8", rows_ + 1);
    // Rows that are of one length only by chance keep it, so one loader reads all shards of a job.
    if (is_matrix && is_padded) bounds_->leave_out();
  }

 private:
  struct ColumnFile {
    const core::Column* column;
    OutputFile* file;
  };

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

  static void complete_list(OutputFile* file, std::string_view type, std::uint64_t size) {
    if (file != nullptr) file->overwrite_start(npy_header(type, {&size, 1}));
  }

  OutputSet& outputs_;
  std::string stem_;
  const tokenizers::Padding& padding_;
  std::vector<ColumnFile> columns_;
  OutputFile* kept_ = nullptr;  // Each is null unless it is wanted.
  OutputFile* truncated_ = nullptr;
  OutputFile* lengths_ = nullptr;
  OutputFile* samples_ = nullptr;
  OutputFile* bounds_ = nullptr;

  std::uint64_t records_ = 0;
  std::uint64_t rows_ = 0;
  std::uint64_t tokens_ = 0;
  std::uint64_t first_length_ = 0;
  bool has_one_length_ = true;
  std::vector<std::uint64_t> numbers_;
};

}  // namespace

std::unique_ptr<RowFormat> make_npy_format(const RowDestination& to,
                                           const core::RequestOptions& asked,
                                           const tokenizers::Padding& padding) {
  if (asked.return_tokens == true) {
    throw config::SettingsError(
        "--return-tokens gives strings, which need JSON Lines and not .npy");
  }
  return std::make_unique<NpyFormat>(to, asked, padding);
}

}  // namespace tokserve::bulk
