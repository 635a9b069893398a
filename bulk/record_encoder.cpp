#include "bulk/record_encoder.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>

#include "base/errors.hpp"
#include "bulk/conversation_hint.hpp"
#include "bulk/file_handle.hpp"
#include "core/json/fields.hpp"

namespace tokserve::bulk {
namespace {

WantedColumns columns_wanted_by(const RecordEncoder::Setup& setup) {
  if (setup.conversations == nullptr) {
    return {setup.columns, setup.has_pairs ? 2U : 1U, setup.options.is_split_into_words != true};
  }
  return {.names = setup.columns,
          .first_kept = setup.conversations->names().size(),
          .are_texts = false,
          .first_optional = 1};
}

}  // namespace

RecordEncoder::RecordEncoder(const Setup& setup, const RowFormat* format)
    : setup_(setup),
      format_(format),
      fields_(columns_wanted_by(setup), setup.kernel),
      conversation_reader_(setup.model),
      request_{&setup.model, setup.options, {}} {
  request_.input.pre_split = setup.options.is_split_into_words.value_or(false);
}

void RecordEncoder::convert(const Record& record, core::TaskContext& context, BlockOutput& out) {
  if (!fields_.read(record)) return;
  const tokenizers::EncodedBatch& batch =
      setup_.conversations != nullptr ? encode_conversation(context) : encode_text(context);
  if (format_ != nullptr) format_->write({request_, batch, fields_}, out);
  for (const tokenizers::EncodedBatch::Row& row : batch.rows()) {
    out.rows.row_lengths.push_back(static_cast<std::uint32_t>(batch.length(row)));
  }
  out.rows.rows_of_records.push_back(static_cast<std::uint32_t>(batch.rows().size()));
  if (batch.rows()[0].truncated) ++out.truncated_records;
  if (request_.options.wants_labels()) count_if_unlabelled(batch, out);
}

const tokenizers::EncodedBatch& RecordEncoder::encode_text(core::TaskContext& context) {
  tokenizers::BatchInput& input = request_.input;
  input.texts.clear();
  input.samples.assign(1, {read_sequence(0), std::nullopt});
  // As in a request, a pair that is null or empty is none.
  if (setup_.has_pairs && !fields_.is_null(1)) {
    const tokenizers::BatchInput::Sequence pair = read_sequence(1);
    if (input.pre_split ? pair.count > 0 : !input.texts.back().empty())
      input.samples[0].second = pair;
  }
  return task_.run(request_, setup_.plan, context);
}

const tokenizers::EncodedBatch& RecordEncoder::encode_conversation(core::TaskContext& context) {
  request_.conversation = setup_.conversations->read(fields_, conversation_reader_);
  try {
    return task_.run(request_, setup_.plan, context);
  } catch (const InputError& error) {
    if (error.cause() != ErrorCause::kNoTemplate) throw;
    // No record is at fault, so none may be skipped for it.
    throw BulkError(std::string(error.what()) + " (see --chat-template)");
  }
}

void RecordEncoder::count_if_unlabelled(const tokenizers::EncodedBatch& batch,
                                        BlockOutput& out) const {
  if (std::ranges::any_of(batch.rows(), [&](const auto& row) { return batch.has_label(row); }))
    return;
  const std::optional<tokenizers::LabelledText>& whole = task_.rendered().labelled;
  const bool was_cut_off = batch.rows()[0].truncated && whole && !whole->ranges.empty();
  ++(was_cut_off ? out.unlabelled_by_truncation : out.without_assistant);
}

tokenizers::BatchInput::Sequence RecordEncoder::read_sequence(std::size_t column) {
  std::vector<std::string_view>& texts = request_.input.texts;
  const std::size_t begin = texts.size();
  const std::string& name = fields_.name(column);
  if (!request_.input.pre_split) {
    if (const FieldValue& field = fields_[column];
        field.value.is_list() || (field.json && field.json->is_list())) {
      refuse_if_messages(name, fields_.value(column));
    }
    texts.push_back(fields_.text(column));
    return {static_cast<std::uint32_t>(begin), 1};
  }
  if (!fields_[column].json && fields_[column].value.is_undefined()) {
    throw InputError("--is-split-into-words needs lists, which only JSON, Parquet and Arrow hold");
  }
  const chat::Value words = fields_.value(column);
  if (!words.is_list()) {
    core::refuse_value(name, "a list of words, as is_split_into_words is set", words);
  }
  for (const chat::Value& word : words.items()) {
    if (!word.is_string()) {
      core::refuse_value(core::indexed(name, texts.size() - begin), "a string", word);
    }
    texts.push_back(word.text());
  }
  return {static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(texts.size() - begin)};
}

}  // namespace tokserve::bulk
