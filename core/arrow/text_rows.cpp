#include "core/arrow/text_rows.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/sizes.hpp"

namespace tokserve::core {
namespace {

// Enough to keep many threads busy, and little beside a large table.
constexpr std::size_t kPartBytes = 16 * kMiB;
constexpr std::size_t kBytesOfAnyText = 64;

bool holds_texts(const ArrowType& type) noexcept {
  return type.kind == ArrowType::Kind::kNull ||
         (type.kind == ArrowType::Kind::kString && !type.is_json);
}

void check_text_column(const ArrowType& column, bool pre_split) {
  const ArrowType& type = column.values();
  const bool is_list = type.kind == ArrowType::Kind::kList;
  const bool has_words = is_list && holds_texts(type.children[0].values());
  if (type.kind == ArrowType::Kind::kNull || (pre_split ? has_words : holds_texts(type))) return;
  std::string message = column.path + " must hold ";
  message += pre_split ? "lists of words, as is_split_into_words is set" : "strings";
  message += ", not " + type.description();
  if (has_words) message += "; for words, set is_split_into_words";
  if (is_list && !has_words) message += "; pass messages as conversation";
  throw InputError(message, column.path);
}

class TextRows {
 public:
  TextRows(const TableRequest& table, const ArrowRows::Layout& layout, CallContext& context)
      : table_(table),
        context_(context),
        request_(context.tasks().request),
        text_(table.type->find("text").value()),
        pair_(table.type->find("text_pair")),
        rows_(layout) {
    request_ = {table.model, table.options, {}};
    request_.input.pre_split = table.options.is_split_into_words.value_or(false);
    for (const ArrowType& column : table.type->children) {
      check_text_column(column, request_.input.pre_split);
    }
  }

  ArrowRows encode() {
    run();  // What fails without a text is no row's fault.
    for (const ArrowColumn& batch : table_.batches) {
      for (std::size_t row = 0; row < batch.size(); ++row) {
        read(batch[row]);
        if (bytes_ >= kPartBytes) encode_part();
      }
    }
    encode_part();
    return std::move(rows_);
  }

 private:
  using Sample = tokenizers::BatchInput::Sample;

  // Without a sample it is null.
  struct Row {
    std::optional<Sample> sample;
    std::string error;
  };

  void read(ArrowCell record) {
    Row& row = part_.emplace_back();
    bytes_ += kBytesOfAnyText + table_.plan.padding.length;  // The engine limits padding too.
    try {
      if (record.member(text_).is_null()) return;
      Sample sample{read_sequence(record.member(text_)), std::nullopt};
      if (pair_ && !record.member(*pair_).is_null()) {
        sample.second = read_sequence(record.member(*pair_));
      }
      row.sample = sample;
    } catch (const InputError& error) {
      table_.excuse(error, first_row_ + part_.size() - 1);
      row.error = error.what();
    }
  }

  tokenizers::BatchInput::Sequence read_sequence(ArrowCell cell) {
    const std::size_t begin = request_.input.texts.size();
    if (!request_.input.pre_split) {
      read_text(cell);
    } else {
      const ArrowColumn words = cell.items();
      if (words.size() > INT32_MAX / 2) throw InputError(cell.type().path + " has too many words");
      for (std::size_t i = 0; i < words.size(); ++i) read_text(words[i]);
    }
    return {static_cast<std::uint32_t>(begin),
            static_cast<std::uint32_t>(request_.input.texts.size() - begin)};
  }

  void read_text(ArrowCell cell) {
    if (cell.is_null()) throw InputError(cell.type().path + " has a null among its words");
    bytes_ += request_.input.texts.emplace_back(cell.text()).size() + sizeof(std::string_view);
  }

  void encode_part() {
    if (part_.empty()) return;
    const tokenizers::EncodedBatch* batch = try_part();
    if (batch == nullptr) {
      excuse_bad_rows();
      list_samples();
      batch = &run();
    }
    rows_.expect(batch->total_length());
    std::size_t window = 0;
    for (const Row& row : part_) {
      const std::size_t number = first_row_++;
      if (!row.sample) {
        rows_.append_null(number, row.error);
        continue;
      }
      do {
        rows_.append(*batch, window++, number);
      } while (window < batch->rows().size() && !starts_sample(*batch, window));
      if (number % 256 == 0) context_.checkpoint();
    }
    part_.clear();
    request_.input.texts.clear();
    bytes_ = 0;
  }

  const tokenizers::EncodedBatch* try_part() {
    list_samples();
    try {
      return &run();
    } catch (const InputError&) {
      context_.finish(*table_.model, {});  // The helpers are still at the other texts.
      return nullptr;
    }
  }

  // The engine does not say which text of a batch it refuses, so each is tried alone.
  void excuse_bad_rows() {
    const tokenizers::BatchInput all = request_.input;
    for (std::size_t i = 0; i < part_.size(); ++i) {
      if (!part_[i].sample) continue;
      context_.checkpoint();
      keep_alone(all, *part_[i].sample);
      try {
        run();
      } catch (const InputError& error) {
        context_.finish(*table_.model, {});
        table_.excuse(error, first_row_ + i);
        part_[i] = {std::nullopt, error.what()};
      }
    }
    request_.input = all;
  }

  void keep_alone(const tokenizers::BatchInput& all, Sample sample) {
    const std::uint32_t count = sample.first.count + (sample.second ? sample.second->count : 0);
    const auto begin = all.texts.begin() + sample.first.begin;
    request_.input.texts.assign(begin, begin + count);
    sample.first.begin = 0;
    if (sample.second) sample.second->begin = sample.first.count;
    request_.input.samples.assign(1, sample);
  }

  void list_samples() {
    request_.input.samples.clear();
    for (const Row& row : part_) {
      if (row.sample) request_.input.samples.push_back(*row.sample);
    }
  }

  const tokenizers::EncodedBatch& run() {
    return context_.tasks().encode.run(request_, table_.plan, context_);
  }

  const TableRequest& table_;
  CallContext& context_;
  EncodeRequest& request_;
  std::size_t text_;
  std::optional<std::size_t> pair_;
  ArrowRows rows_;

  std::vector<Row> part_;
  std::size_t first_row_ = 0;  // Of the part.
  std::size_t bytes_ = 0;
};

}  // namespace

ArrowRows encode_text_rows(const TableRequest& table, const ArrowRows::Layout& layout,
                           CallContext& context) {
  return TextRows(table, layout, context).encode();
}

}  // namespace tokserve::core
