#include "bulk/arrow/json_type.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <system_error>

#include "base/errors.hpp"
#include "base/json_writer.hpp"
#include "bulk/json_scanner.hpp"

namespace tokserve::bulk {
namespace {

using JsonKind = JsonType::Kind;

// Arrow's readers stop at 64 levels, and objects that are used as maps have no end of keys.
constexpr std::size_t kDeepestType = 24;
constexpr std::size_t kMostMembers = 256;

std::vector<JsonType> unknown_types(std::span<const std::string> names) {
  std::vector<JsonType> types;
  types.reserve(names.size());
  for (const std::string& name : names) types.push_back({.name = name});
  return types;
}

bool settle_kind(JsonType& type, JsonKind kind) {
  if (type.kind == JsonKind::kNull) type.kind = kind;
  return type.kind == kind;
}

bool widen_number(JsonType& type, chat::Value number) {
  constexpr std::int64_t kLongestInFloat = std::int64_t{1} << 53U;
  JsonKind kind = JsonKind::kFloat;
  if (number.kind() == chat::Value::Kind::kInteger) {
    const std::int64_t integer = number.as_integer();
    kind = JsonKind::kInt64;
    type.has_negative |= integer < 0;
    type.has_long_integer |= integer < -kLongestInFloat || integer > kLongestInFloat;
  } else if (number.kind() == chat::Value::Kind::kBigInteger) {
    std::uint64_t integer = 0;
    const std::string_view digits = number.text();
    if (std::from_chars(digits.begin(), digits.end(), integer).ec != std::errc()) return false;
    kind = JsonKind::kUint64;
    type.has_long_integer = true;
  }
  const bool is_number = type.kind >= JsonKind::kInt64 && type.kind <= JsonKind::kFloat;
  if (!is_number && type.kind != JsonKind::kNull) return false;
  type.kind = std::max(type.kind, kind);
  return !(type.kind == JsonKind::kUint64 && type.has_negative) &&
         !(type.kind == JsonKind::kFloat && type.has_long_integer);
}

// Parquet cannot store one.
bool has_empty_struct(const JsonType& type) {
  return (type.kind == JsonKind::kStruct && type.children.empty()) ||
         std::ranges::any_of(type.children, has_empty_struct);
}

}  // namespace

JsonLine::JsonLine(std::span<const JsonType> columns) : texts_(columns.size()) {
  for (const JsonType& column : columns) {
    Output quoted;
    append_json_string(quoted, column.name);
    quoted_names_.emplace_back(view(quoted));
  }
}

void JsonLine::read(std::string_view line) {
  std::ranges::fill(texts_, "null");
  MemberScanner scanner(line);
  while (const std::optional<std::string_view> key = scanner.next_key()) {
    const std::string_view text = scanner.pass_value();
    const auto found = std::ranges::find(quoted_names_, *key);
    if (found != quoted_names_.end()) texts_[found - quoted_names_.begin()] = text;
  }
}

std::optional<chat::Value> JsonLine::value(std::size_t column) {
  const std::string_view text = texts_[column];
  if (text == "null") return chat::Value::none();
  if (text.starts_with('"') && text.find('\\') == std::string_view::npos) {
    return chat::Value::string(text.substr(1, text.size() - 2));
  }
  excerpt_.clear();
  append(excerpt_, R"({"":)");
  append(excerpt_, text);
  excerpt_.push_back('}');
  std::memset(excerpt_.room(core::JsonParser::kPadding), ' ', core::JsonParser::kPadding);
  arena_.reset();
  try {
    return parser_.parse_object(view(excerpt_)).to_chat_value(arena_).find("");
  } catch (const InputError&) {
    return std::nullopt;
  }
}

JsonTypeFinder::JsonTypeFinder(std::span<const std::string> names)
    : types_(unknown_types(names)), line_(types_), members_(names.size()) {}

void JsonTypeFinder::add_lines(std::string_view lines) {
  while (!lines.empty()) {
    const std::size_t end = lines.find('\n');
    line_.read(lines.substr(0, end));
    lines.remove_prefix(end + 1);
    for (column_ = 0; column_ < types_.size(); ++column_) {
      JsonType& type = types_[column_];
      if (type.kind == JsonKind::kJsonText) continue;
      const std::optional<chat::Value> value = line_.value(column_);
      if (!value || !widen(type, *value, 0)) type = {type.name, JsonKind::kJsonText};
    }
  }
}

std::vector<JsonType> JsonTypeFinder::types() const {
  std::vector<JsonType> types = types_;
  for (JsonType& type : types) {
    if (has_empty_struct(type)) type = {type.name, JsonKind::kJsonText};
  }
  return types;
}

bool JsonTypeFinder::widen(JsonType& type, chat::Value value, std::size_t depth) {
  using ValueKind = chat::Value::Kind;
  if (depth > kDeepestType) return false;
  switch (value.kind()) {
    case ValueKind::kNone: return true;
    case ValueKind::kBoolean: return settle_kind(type, JsonKind::kBoolean);
    case ValueKind::kString: return settle_kind(type, JsonKind::kString);
    case ValueKind::kDict:
      return settle_kind(type, JsonKind::kStruct) && widen_members(type, value, depth);
    case ValueKind::kList:
      if (!settle_kind(type, JsonKind::kList)) return false;
      type.children.resize(1);
      return std::ranges::all_of(value.items(), [&](chat::Value item) {
        return widen(type.children[0], item, depth + 1);
      });
    default: return widen_number(type, value);
  }
}

bool JsonTypeFinder::widen_members(JsonType& type, chat::Value object, std::size_t depth) {
  for (const auto& [key, value] : object.entries()) {
    auto member = std::ranges::find(type.children, key.text(), &JsonType::name);
    if (member == type.children.end()) {
      // The C data interface ends a name at a zero.
      const bool can_be_named = key.text().find('\0') == std::string_view::npos;
      if (!can_be_named || ++members_[column_] > kMostMembers) return false;
      member = type.children.insert(member, {.name = std::string(key.text())});
    }
    if (!widen(*member, value, depth + 1)) return false;
  }
  return true;
}

}  // namespace tokserve::bulk
