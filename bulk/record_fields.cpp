#include "bulk/record_fields.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/json_writer.hpp"
#include "base/messages.hpp"
#include "base/number_text.hpp"
#include "base/utf8.hpp"
#include "bulk/block_reader.hpp"
#include "bulk/table.hpp"
#include "bulk/valid_utf8.hpp"
#include "config/values.hpp"
#include "core/json/fields.hpp"

namespace tokserve::bulk {
namespace {

static_assert(RecordBlock::kPadding >= core::JsonParser::kPadding);

constexpr const char* kRepeatedHeader = "this row repeats the header, as where files were joined";

void check_utf8(std::span<const char> record) {
  if (is_valid_utf8({record.data(), record.size()})) return;
  throw InputError(
      "it is not valid UTF-8; if the file has another encoding, give it, as in --encoding "
      "windows-1252");
}

}  // namespace

RecordFields::RecordFields(WantedColumns columns, tokenizers::Kernel kernel)
    : columns_(columns), json_(columns, kernel), used_(columns.first_kept) {}

bool RecordFields::read(const Record& stored) {
  const RecordSource& source = stored.source;
  const std::span<char> record = stored.text;
  if (!source.encoding.empty() && !is_valid_utf8({record.data(), record.size()})) {
    throw InputError("it is not valid " + source.encoding);
  }
  kept_.clear();
  arena_.reset();
  if (source.syntax.is_table()) return read_row(source, record);
  if (stored.batch != nullptr) {
    read_binary(*stored.batch, stored.row, source.reads_kept);
  } else if (source.syntax.format == InputFormat::kJsonLines) {
    json_.read(record, source.syntax.is_array ? "the record" : "the line", used_, kept_);
  } else {
    read_plain(source, record);
  }
  return true;
}

std::string_view RecordFields::text(std::size_t index) const {
  const FieldValue& field = used_[index];
  if (field.json) return core::read_string(name(index), *field.json);
  if (!field.value.is_undefined() && !field.value.is_string()) {
    core::refuse_value(name(index), "a string", field.value);
  }
  return field.text;
}

chat::Value RecordFields::value(std::size_t index) {
  const FieldValue& field = used_[index];
  if (field.is_absent) return chat::Value::none();
  if (field.json) return field.json->to_chat_value(arena_);
  return field.value.is_undefined() ? chat::Value::string(field.text) : field.value;
}

bool RecordFields::is_null(std::size_t index) const noexcept {
  const FieldValue& field = used_[index];
  return field.is_absent || (field.json && field.json->is_null());
}

bool RecordFields::read_row(const RecordSource& source, std::span<char> row) {
  check_utf8(row);
  // Files that were joined bring their byte order marks along.
  if (const std::string_view text(row.data(), row.size());
      text.starts_with(kUtf8Mark) &&
      cells_of(text.substr(kUtf8Mark.size()), source.syntax) == source.header) {
    throw InputError(kRepeatedHeader);
  }
  split_cells(row, source.syntax, cells_);
  const std::size_t width = source.header.size();
  const auto is_empty = [](std::string_view cell) { return config::trimmed(cell).empty(); };
  // Spreadsheets save an empty row as its delimiters, and may end every row with some.
  if (cells_.size() > 1 && std::ranges::all_of(cells_, is_empty)) return false;
  if (cells_.size() == source.header_width) cells_.resize(width);
  while (cells_.size() > width && is_empty(cells_.back())) cells_.pop_back();

  if (cells_.size() != width) {
    throw InputError("the header has " + counted(width, "column") + ", and this row " +
                     std::to_string(cells_.size()) +
                     "; a cell with a delimiter or a line break must be in quotes");
  }
  if (width > 1 && std::ranges::equal(cells_, source.header)) throw InputError(kRepeatedHeader);
  for (std::size_t i = 0; i < columns_.names.size(); ++i) {
    if (source.columns[i] != kNoColumn) {
      set_column(i, cells_[source.columns[i]]);
    } else if (i < columns_.first_kept) {
      used_[i] = {.json = {}, .text = {}, .is_absent = true};
    } else {
      throw InputError("it has no column " + in_quotes(columns_.names[i]) + " to keep");
    }
  }
  return true;
}

void RecordFields::read_plain(const RecordSource& source, std::span<char> record) {
  check_utf8(record);
  const std::string_view text =
      source.syntax.folds_crlf ? fold_crlf(record) : std::string_view(record.data(), record.size());
  const std::span<const std::string> names = columns_.names;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == names[0]) {
      set_column(i, text);
    } else if (names[i] == "file") {
      const std::string name = utf8::repair(source.file->name);
      if (name != file_name_) file_name_ = name;  // An earlier column may be a view of it.
      set_column(i, file_name_);
    } else if (i < columns_.first_kept && i >= columns_.first_optional) {
      used_[i] = {.json = {}, .text = {}, .is_absent = true};
    } else {
      throw InputError("plain text has no column " + in_quotes(names[i]) + ", only " +
                       list_names({names[0], "file"}));
    }
  }
}

void RecordFields::read_binary(const RowBatch& batch, std::size_t row, bool reads_kept) {
  for (std::size_t i = 0; i < used_.size(); ++i) {
    const chat::Value value = batch.value(row, i, arena_);
    used_[i] = {.json = {},
                .text = value.is_string() ? value.text() : "",
                .value = value,
                .is_absent = value.is_none()};
  }
  for (std::size_t i = used_.size(); reads_kept && i < columns_.names.size(); ++i) {
    append_json_string(kept_, columns_.names[i]);
    kept_.push_back(':');
    batch.append_json(kept_, row, i);
    kept_.push_back(',');
  }
}

void RecordFields::set_column(std::size_t index, std::string_view text) {
  if (index < columns_.first_kept) {
    used_[index] = {{}, text};
    return;
  }
  append_json_string(kept_, columns_.names[index]);
  kept_.push_back(':');
  append_json_string(kept_, text);
  kept_.push_back(',');
}

}  // namespace tokserve::bulk
