#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "base/json_writer.hpp"
#include "base/number_text.hpp"
#include "base/utf8.hpp"
#include "bulk/line_output.hpp"
#include "bulk/row_format.hpp"
#include "core/columns.hpp"
#include "core/json/answer_writer.hpp"

namespace tokserve::bulk {
namespace {

void append_answer(Output& out, const core::EncodeRequest& request,
                   const tokenizers::EncodedBatch& batch) {
  core::AnswerWriter writer;
  writer.start(request, batch);
  while (!writer.step(out)) {
  }
}

void refuse_kept_keys(std::span<const std::string> kept, std::string_view line) {
  for (const std::string& name : kept) {
    if (line.find('"' + name + "\":") == std::string_view::npos) continue;
    throw config::SettingsError("--keep " + name +
                                " would clash with the output's own key of that name");
  }
}

class OneFileFormat : public RowFormat {
 public:
  explicit OneFileFormat(const RowDestination& to, const std::vector<JsonType>& own_types = {})
      : lines_(to, own_types) {}

  void store(const BlockOutput& converted) override { lines_.store(converted); }
  void complete() override { lines_.complete(); }
  void carry(RunState& state) override { lines_.carry(state); }

 private:
  LineOutput lines_;
};

class JsonLinesFormat final : public OneFileFormat {
 public:
  using OneFileFormat::OneFileFormat;

  void write(const EncodedRecord& record, BlockOutput& block) const override {
    Output& out = block.text;
    out.push_back('{');
    record.fields.append_kept(out);
    // The answer opens with a brace of its own, which lands on our last byte.
    const char last = out.back();
    out.pop_back();
    const std::size_t brace = out.size();
    append_answer(out, record.request, record.batch);
    out[brace] = last;
    out.push_back('\n');
  }
};

class CountsFormat final : public OneFileFormat {
 public:
  CountsFormat(const RowDestination& to, std::optional<std::size_t> limit)
      : OneFileFormat(to, {{"count", JsonType::Kind::kInt64}}), limit_(limit) {}

  void write(const EncodedRecord& record, BlockOutput& block) const override {
    Output& out = block.text;
    out.push_back('{');
    record.fields.append_kept(out);
    append(out, R"("count":)");
    append_number(out, record.batch.total_length());
    append(out, "}\n");
  }

  void store(const BlockOutput& converted) override {
    OneFileFormat::store(converted);
    for (const std::uint32_t length : converted.rows.row_lengths) {
      ++rows_by_length_[length];
      tokens_ += length;
      if (limit_ && length > *limit_) ++long_rows_;
    }
    rows_ += converted.rows.row_lengths.size();
  }

  void carry(RunState& state) override {
    OneFileFormat::carry(state);
    std::vector<std::array<std::uint64_t, 2>> entries;
    entries.reserve(rows_by_length_.size());
    for (const auto& [length, rows] : rows_by_length_) entries.push_back({length, rows});
    state(entries, rows_, long_rows_, tokens_);
    for (const auto& [length, rows] : entries) {
      rows_by_length_[static_cast<std::uint32_t>(length)] = rows;
    }
  }

  [[nodiscard]] std::string summary() const override {
    if (rows_ == 0) return {};
    const auto rows = static_cast<double>(rows_);
    const std::string lengths = "lengths: min " + percentile(0) + ", median " + percentile(50) +
                                ", mean " + with_decimals(static_cast<double>(tokens_) / rows, 1) +
                                ", p90 " + percentile(90) + ", p99 " + percentile(99) + ", max " +
                                percentile(100) + "; ";
    if (!limit_) return lengths + "the model has no limit, so give --max-length to compare with";
    return lengths + counted(long_rows_, "row") + " (" +
           with_decimals(100 * static_cast<double>(long_rows_) / rows, 1) +
           "%) over the limit of " + with_commas(*limit_);
  }

 private:
  // The least length that so many percent of the rows do not pass.
  [[nodiscard]] std::string percentile(std::uint64_t percent) const {
    std::uint64_t rows = 0;
    const auto found = std::ranges::find_if(rows_by_length_, [&](const auto& entry) {
      rows += entry.second;
      return rows * 100 >= rows_ * percent;
    });
    return with_commas(found->first);
  }

  std::optional<std::size_t> limit_;
  // It stays small: a trillion tokens can make only 1.5 million different lengths.
  std::map<std::uint32_t, std::uint64_t> rows_by_length_;
  std::uint64_t rows_ = 0;
  std::uint64_t long_rows_ = 0;
  std::uint64_t tokens_ = 0;
};

class TokenTableFormat final : public OneFileFormat {
 public:
  using OneFileFormat::OneFileFormat;

  void write(const EncodedRecord& record, BlockOutput& block) const override {
    Output& out = block.text;
    const tokenizers::EncodedBatch& batch = record.batch;
    const bool has_labels = record.request.options.wants_labels();
    for (const tokenizers::EncodedBatch::Row& row : batch.rows()) {
      if (has_labels) append(out, "label");
      append_cells(out, "id", "offsets", "token");
      batch.for_each_run(row, [&](const tokenizers::Run& run) {
        const std::string_view mark = run.is_labelled ? "    *" : "     ";
        append_run(out, batch, run, has_labels ? mark : "");
      });
      append(out, counted(batch.length(row), "token") + '\n');
    }
  }

 private:
  static void append_run(Output& out, const tokenizers::EncodedBatch& batch,
                         const tokenizers::Run& run, std::string_view mark) {
    for (std::size_t i = 0; i < run.size; ++i) {
      append(out, mark);
      const auto [start, end] = core::columns::offsets(batch, run)[i];
      append_cells(out, std::to_string(core::columns::input_ids(batch, run)[i]),
                   run.kind == tokenizers::Run::Kind::kText
                       ? std::to_string(start) + '-' + std::to_string(end)
                       : "",
                   core::columns::token(batch, run, i));
    }
  }

  static void append_cells(Output& out, std::string_view id, std::string_view offsets,
                           std::string_view token) {
    const auto spaces_to = [](std::size_t width, std::string_view cell) {
      return std::string(width - std::min(cell.size(), width - 1), ' ');
    };
    append(out, spaces_to(7, id).append(id).append("  "));
    append(out, std::string(offsets).append(spaces_to(11, offsets)));
    const auto is_unseen = [](char letter) { return utf8::byte(letter) <= ' '; };
    if (std::ranges::any_of(token, is_unseen)) {
      append_json_string(out, token);
    } else {
      append(out, token);
    }
    out.push_back('\n');
  }
};

}  // namespace

std::unique_ptr<RowFormat> make_json_lines_format(const RowDestination& to,
                                                  const core::RequestOptions& options) {
  Output keys;  // The answer to no text at all.
  append_answer(keys, {nullptr, options, {}, /*is_batch=*/true}, {});
  refuse_kept_keys(to.kept, view(keys));
  return std::make_unique<JsonLinesFormat>(to);
}

std::unique_ptr<RowFormat> make_counts_format(const RowDestination& to,
                                              std::optional<std::size_t> limit) {
  refuse_kept_keys(to.kept, R"({"count":0})");
  return std::make_unique<CountsFormat>(to, limit);
}

std::unique_ptr<RowFormat> make_token_table_format(const RowDestination& to) {
  if (!to.kept.empty()) throw config::SettingsError("--keep needs another --format than tokens");
  return std::make_unique<TokenTableFormat>(to);
}

}  // namespace tokserve::bulk
