#include "cli/bulk/record_fields.hpp"

#include <algorithm>

#include "cli/bulk/run_report.hpp"
#include "config/values.hpp"
#include "core/bulk/block_reader.hpp"
#include "core/bulk/table.hpp"
#include "core/bulk/valid_utf8.hpp"
#include "server/json/writer.hpp"
#include "tokenizers/errors.hpp"
#include "tokenizers/support/messages.hpp"
#include "tokenizers/unicode/utf8.hpp"

namespace tokserve {
namespace {

static_assert(RecordBlock::kPadding >= JsonParser::kPadding);

constexpr const char* kRepeatedHeader = "this row repeats the header, as where files were joined";

void check_utf8(std::span<const char> record) {
  if (is_valid_utf8({record.data(), record.size()})) return;
  throw InputError(
      "it is not valid UTF-8; if the file has another encoding, give it, as in --encoding "
      "windows-1252");
}

// What people often take for JSON Lines.
std::string_view likely_cause(std::string_view line) {
  const auto holds = [&](std::string_view text) { return line.find(text) != std::string::npos; };
  if (line.starts_with('[') || line == "{" || line.ends_with("},")) {
    return "; each line must be one whole object, which jq -c makes of other JSON";
  }
  if (holds(" NaN") || holds(":NaN") || holds("Infinity")) return "; JSON has no NaN and Infinity";
  if (line.starts_with("{'")) return "; JSON has double quotes, unlike what Python prints";
  return {};
}

// The parser speaks of a request's body.
std::string about_line(std::string message, std::string_view line) {
  constexpr std::string_view kBody = "the body";
  if (message.starts_with(kBody)) message.replace(0, kBody.size(), "the line");
  return message.append(likely_cause(trimmed(line)));
}

RecordFields::Value find_member(JsonValue object, const std::string& name) {
  if (const std::optional<JsonValue> exact = object.member(name)) return {exact, name};
  std::optional<JsonValue> null;
  std::vector<RecordFields::Value> alike;
  object.for_each_member([&](std::string_view key, JsonValue value) {
    if (key == name) null = value;
    if (is_same_name(key, name)) alike.push_back({value, key});
  });
  if (null) return {null, name};
  if (alike.size() == 1) return alike.front();

  std::vector<std::string> keys;
  object.for_each_member([&](std::string_view key, JsonValue) { keys.emplace_back(key); });
  throw InputError("it has no field " + in_quotes(name) +
                   (keys.empty() ? "" : ", only " + list_names(keys)));
}

void close_with(Output& out, char mark) {
  if (out.back() == ',') out.pop_back();
  out.push_back(mark);
}

// The parser has bounded the depth.
void append_json_value(Output& out, JsonValue value) {
  if (const auto text = value.string()) return append_json_string(out, *text);
  if (value.is_list()) {
    out.push_back('[');
    value.for_each_element([&](JsonValue element) {
      append_json_value(out, element);
      out.push_back(',');
    });
    return close_with(out, ']');
  }
  if (!value.is_object()) return append(out, value.description());  // Which is its spelling.
  out.push_back('{');
  value.for_each_member([&](std::string_view key, JsonValue member) {
    append_json_string(out, key);
    out.push_back(':');
    append_json_value(out, member);
    out.push_back(',');
  });
  close_with(out, '}');
}

}  // namespace

RecordFields::RecordFields(std::span<const std::string> names, std::size_t first_kept,
                           Kernel kernel)
    : names_(names), first_kept_(first_kept), kernel_(kernel), values_(names.size()) {}

bool RecordFields::read(const RecordSource& source, std::span<char> record) {
  if (!source.encoding.empty() && !is_valid_utf8({record.data(), record.size()})) {
    throw InputError("it is not valid " + source.encoding);
  }
  if (source.syntax.is_table()) return read_row(source, record);
  if (source.syntax.format == InputFormat::kJsonLines) {
    read_object(record);
  } else {
    read_plain(source, record);
  }
  return true;
}

void RecordFields::read_object(std::span<char> line) {
  try {
    object_ = parser_.parse_body(line, kernel_, [](std::size_t) {});
  } catch (const InputError& error) {
    throw InputError(about_line(error.what(), {line.data(), line.size()}));
  }
  for (std::size_t i = 0; i < names_.size(); ++i) values_[i] = find_member(object_, names_[i]);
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
  const auto is_empty = [](std::string_view cell) { return trimmed(cell).empty(); };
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
  for (std::size_t i = 0; i < names_.size(); ++i) values_[i] = {{}, cells_[source.columns[i]]};
  return true;
}

void RecordFields::read_plain(const RecordSource& source, std::span<char> text) {
  check_utf8(text);
  values_[0] = {
      {}, source.syntax.folds_crlf ? fold_crlf(text) : std::string_view(text.data(), text.size())};
  for (std::size_t i = 1; i < names_.size(); ++i) {
    if (names_[i] == names_[0]) {
      values_[i] = values_[0];
    } else if (names_[i] == "file") {
      file_name_ = utf8::repair(source.file->name);
      values_[i] = {{}, file_name_};
    } else {
      throw InputError("plain text has no column " + in_quotes(names_[i]) + ", only " +
                       list_names({names_[0], "file"}));
    }
  }
}

void RecordFields::append_kept(Output& out) const {
  for (std::size_t i = first_kept_; i < names_.size(); ++i) {
    append_json_string(out, names_[i]);
    out.push_back(':');
    if (const auto& [json, text] = values_[i]; json) {
      append_json_value(out, *json);
    } else {
      append_json_string(out, text);
    }
    out.push_back(',');
  }
}

}  // namespace tokserve
