#include "bulk/record_decoder.hpp"

#include <cstddef>
#include <cstdint>

#include "base/json_writer.hpp"

namespace tokserve::bulk {

RecordDecoder::RecordDecoder(const Setup& setup)
    : setup_(setup),
      fields_({.names = setup.columns, .first_kept = 1, .are_texts = false}, setup.kernel) {}

void RecordDecoder::convert(const Record& record, core::TaskContext& /*context*/,
                            BlockOutput& out) {
  if (!fields_.read(record)) return;
  if (fields_[0].json) {
    rows_.read(fields_.object(), fields_[0].text, setup_.tokenizer, SIZE_MAX);
  } else {
    rows_.read(fields_.value(0), fields_.name(0), setup_.tokenizer);
  }
  texts_.clear();
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    texts_.push_back(setup_.tokenizer.decode(rows_[row], setup_.skips_special_tokens));
  }

  if (setup_.writes_plain_text) {
    for (const std::string& text : texts_) append(out.text, text + '\n');
  } else if (setup_.has_line_for_each_row) {
    for (const std::string& text : texts_) append_object(out.text, {&text, 1}, false);
  } else {
    append_object(out.text, texts_, rows_.is_batch());
  }
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    out.rows.row_lengths.push_back(static_cast<std::uint32_t>(rows_[row].size()));
  }
  out.rows.rows_of_records.push_back(static_cast<std::uint32_t>(rows_.size()));
}

void RecordDecoder::append_object(Output& out, std::span<const std::string> texts,
                                  bool is_batch) const {
  out.push_back('{');
  fields_.append_kept(out);
  append(out, is_batch ? R"("text":[)" : R"("text":)");
  for (const std::string& text : texts) {
    append_json_string(out, text);
    out.push_back(',');
  }
  out.pop_back();
  append(out, is_batch ? "]}\n" : "}\n");
}

}  // namespace tokserve::bulk
