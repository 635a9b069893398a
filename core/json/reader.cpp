#include "core/json/reader.hpp"

#include <simdjson.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <new>
#include <system_error>

#include "base/errors.hpp"
#include "chat/values/arena.hpp"
#include "chat/wide_numbers.hpp"
#include "core/json/long_strings.hpp"
#include "core/json/unescape.hpp"

namespace tokserve::core {

namespace dom = simdjson::dom;

// What was taken out of a document before simdjson parsed it.
struct StandIns {
  LongStrings strings;
  chat::WideNumbers numbers;
};

// Converts between a JsonValue and what it hides.
struct ParsedValue {
  static dom::element unwrap(JsonValue value) noexcept {
    return std::bit_cast<dom::element>(value.element_);
  }
  static JsonValue wrap(dom::element element, const StandIns* stand_ins) noexcept {
    JsonValue value;
    value.element_ = std::bit_cast<decltype(value.element_)>(element);
    value.stand_ins_ = stand_ins;
    return value;
  }
};

namespace {

static_assert(JsonParser::kPadding >= simdjson::SIMDJSON_PADDING);
static_assert(JsonParser::kPadding == LongStrings::kPadding);
static_assert(JsonParser::kPadding == chat::WideNumbers::kPadding);

// An index entry and two tape words in the parser, and a view or an id in the request.
constexpr std::size_t kBytesPerValue = 40;

// Below this, a second pass over the body costs more than decoding in place saves.
constexpr std::size_t kLeastBytesInPlace = 512;
constexpr std::size_t kMostBytesUnannounced = std::size_t{256} << 10U;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

dom::element unwrap(JsonValue value) noexcept { return ParsedValue::unwrap(value); }

template <typename T>
std::optional<T> get(JsonValue value) noexcept {
  T result{};
  if (unwrap(value).get(result) != simdjson::SUCCESS) return std::nullopt;
  return result;
}

std::string explain(simdjson::error_code error) {
  switch (error) {
    case simdjson::EMPTY: return "the body is empty; it must be a JSON object";
    case simdjson::UTF8_ERROR: return "the body is not valid UTF-8";
    case simdjson::STRING_ERROR: return kBadEscape;
    case simdjson::UNESCAPED_CHARS: return kUnescapedControl;
    case simdjson::UNCLOSED_STRING: return kUnclosedString;
    case simdjson::NUMBER_ERROR: return "the body is not valid JSON: a number is malformed";
    case simdjson::DEPTH_ERROR:
      return "the body nests deeper than " + std::to_string(JsonParser::kMaxDepth) + " levels";
    case simdjson::CAPACITY: return "the body is too large to parse";
    default: return "the body is not valid JSON: something is missing, misplaced or left over";
  }
}

// About how much memory parsing takes, with a little for each value that is then kept.
std::size_t bytes_needed_for(std::string_view json) noexcept {
  // Each value follows one of these marks. Counting those within strings too errs on the safe side,
  // and takes no parsing. The densest documents, "0,0,0" and "[[[]]]", have two bytes to a value.
  const auto marks = static_cast<std::size_t>(
      std::ranges::count_if(json, [](char c) { return c == ',' || c == '[' || c == '{'; }));
  return json.size() + std::min(marks, json.size() / 2) * kBytesPerValue;
}

// simdjson's own count stops growing at 2^24 - 1.
template <typename Container>
std::size_t count_of(Container container) noexcept {
  constexpr std::size_t kSaturated = 0xFF'FFFF;
  if (container.size() < kSaturated) return container.size();
  std::size_t count = 0;
  for (auto at = container.begin(); at != container.end(); ++at) ++count;
  return count;
}

chat::Value chat_value_of(dom::element element, const StandIns& stand_ins, chat::Arena& arena) {
  using chat::Value;
  switch (element.type()) {
    case dom::element_type::STRING:
      return Value::string(stand_ins.strings.resolve(element.get_string().value_unsafe()));
    case dom::element_type::ARRAY: {
      const dom::array list = element.get_array().value_unsafe();
      const std::span<Value> items = arena.allocate<Value>(count_of(list));
      Value* out = items.data();
      for (const dom::element child : list) *out++ = chat_value_of(child, stand_ins, arena);
      return Value::list(items);
    }
    case dom::element_type::OBJECT: {
      const dom::object object = element.get_object().value_unsafe();
      const std::span<chat::DictEntry> entries = arena.allocate<chat::DictEntry>(count_of(object));
      chat::DictEntry* out = entries.data();
      for (const dom::key_value_pair field : object) {
        *out++ = {Value::string(stand_ins.strings.resolve(field.key)),
                  chat_value_of(field.value, stand_ins, arena)};
      }
      return chat::dict_in_place(entries);
    }
    case dom::element_type::INT64: return Value::integer(element.get_int64().value_unsafe());
    case dom::element_type::UINT64: {
      const std::uint64_t number = element.get_uint64().value_unsafe();
      if (stand_ins.numbers.is_stand_in(number)) return stand_ins.numbers.value(number, arena);
      return Value::big_integer(arena.string(std::to_string(number)).text());
    }
    case dom::element_type::DOUBLE: return Value::real(element.get_double().value_unsafe());
    case dom::element_type::BOOL: return Value::boolean(element.get_bool().value_unsafe());
    default: return Value::none();
  }
}

}  // namespace

bool JsonValue::is_null() const noexcept { return unwrap(*this).is_null(); }
bool JsonValue::is_list() const noexcept { return unwrap(*this).is_array(); }
bool JsonValue::is_object() const noexcept { return unwrap(*this).is_object(); }

std::optional<bool> JsonValue::boolean() const noexcept { return get<bool>(*this); }

std::optional<std::uint64_t> JsonValue::whole_number() const noexcept {
  const auto parsed = get<std::uint64_t>(*this);
  if (!parsed || !stand_ins_->numbers.is_stand_in(*parsed)) return parsed;
  const std::string_view spelling = stand_ins_->numbers.spelling(*parsed);
  const char* const end = spelling.data() + spelling.size();
  std::uint64_t number = 0;
  const auto [stop, error] = std::from_chars(spelling.data(), end, number);
  return error == std::errc() && stop == end ? std::optional(number) : std::nullopt;
}

std::optional<double> JsonValue::number() const noexcept {
  if (unwrap(*this).type() != dom::element_type::UINT64) return get<double>(*this);
  const std::optional<std::uint64_t> whole = whole_number();
  return whole ? std::optional(static_cast<double>(*whole)) : std::nullopt;
}

std::optional<std::int64_t> JsonValue::integer() const noexcept { return get<std::int64_t>(*this); }

std::optional<std::string_view> JsonValue::string() const noexcept {
  const auto parsed = get<std::string_view>(*this);
  return parsed ? std::optional(stand_ins_->strings.resolve(*parsed)) : std::nullopt;
}

std::optional<std::size_t> JsonValue::size() const noexcept {
  const auto list = get<dom::array>(*this);
  return list ? std::optional(list->size()) : std::nullopt;
}

std::optional<JsonValue> JsonValue::element(std::size_t index) const noexcept {
  dom::element found;
  if (unwrap(*this).at(index).get(found) != simdjson::SUCCESS) return std::nullopt;
  return ParsedValue::wrap(found, stand_ins_);
}

std::optional<JsonValue> JsonValue::member(std::string_view key) const noexcept {
  std::optional<JsonValue> found;
  if (const auto object = get<dom::object>(*this)) {
    for (const dom::key_value_pair field : *object) {
      if (stand_ins_->strings.resolve(field.key) == key && !field.value.is_null())
        found = ParsedValue::wrap(field.value, stand_ins_);
    }
  }
  return found;
}

chat::Value JsonValue::to_chat_value(chat::Arena& arena) const {
  return chat_value_of(unwrap(*this), *stand_ins_, arena);
}

std::string JsonValue::description() const {
  if (is_list()) return "a list";
  if (is_object()) return "an object";
  if (string()) return "a string";
  if (const auto parsed = get<std::uint64_t>(*this);
      parsed && stand_ins_->numbers.is_stand_in(*parsed)) {
    constexpr std::size_t kLongestQuotedNumber = 100;
    const std::string_view wide = stand_ins_->numbers.spelling(*parsed);
    if (wide.size() <= kLongestQuotedNumber) return std::string(wide);
    return "a number of " + std::to_string(wide.size()) + " characters";
  }
  std::string spelling = simdjson::minify(unwrap(*this));
  const bool looks_whole = spelling.find_first_of(".e") == std::string::npos;
  if (unwrap(*this).type() == dom::element_type::DOUBLE && looks_whole) spelling += ".0";
  return spelling;
}

void JsonValue::visit_elements(const std::function<void(JsonValue)>& visit) const {
  for (const dom::element child : dom::array(unwrap(*this)))
    visit(ParsedValue::wrap(child, stand_ins_));
}

void JsonValue::visit_members(const std::function<void(std::string_view, JsonValue)>& visit) const {
  for (const dom::key_value_pair field : dom::object(unwrap(*this))) {
    visit(stand_ins_->strings.resolve(field.key), ParsedValue::wrap(field.value, stand_ins_));
  }
}

struct JsonParser::State {
  dom::parser parser;
  StandIns stand_ins;
};

JsonParser::JsonParser() : state_(std::make_unique<State>()) {
  // simdjson counts the document itself as a level.
  if (state_->parser.allocate(0, kMaxDepth + 1) != simdjson::SUCCESS) throw std::bad_alloc();
}

JsonParser::~JsonParser() = default;

JsonValue JsonParser::parse_object(std::string_view json) {
  state_->stand_ins.strings.clear();
  return parse(json, {});
}

JsonValue JsonParser::parse_body(std::span<char> json, tokenizers::Kernel kernel,
                                 const std::function<void(std::size_t)>& reserve) {
  std::string_view rest(json.data(), json.size());
  state_->stand_ins.strings.clear();
  if (unescapes_faster_in_place(kernel) && json.size() >= kLeastBytesInPlace) {
    if (!simdjson::validate_utf8(rest))
      throw InputError(ErrorCause::kBadJson, explain(simdjson::UTF8_ERROR));
    rest = state_->stand_ins.strings.take_from(json, kernel);
  }
  if (json.size() <= kMostBytesUnannounced) return parse(rest, {});
  reserve(bytes_needed_for(rest));
  return parse(rest, reserve);
}

JsonValue JsonParser::parse(std::string_view json,
                            const std::function<void(std::size_t)>& reserve) {
  if (json.starts_with(kByteOrderMark)) json.remove_prefix(kByteOrderMark.size());
  if (json.empty()) throw InputError(ErrorCause::kBadJson, explain(simdjson::EMPTY));

  dom::element root;
  auto error = state_->parser.parse(json.data(), json.size(), false).get(root);
  chat::WideNumbers& numbers = state_->stand_ins.numbers;
  numbers.clear();
  // Such numbers are rare, so only a document that fails is searched for them.
  if (error != simdjson::SUCCESS) {
    json = numbers.take_from(json, [&](std::size_t bytes) {
      if (reserve) reserve(2 * bytes + bytes_needed_for(json));
    });
    if (!numbers.empty()) error = state_->parser.parse(json.data(), json.size(), false).get(root);
  }
  // The parser allocates for the worst case, but pages that it never touches cost nothing.
  const std::size_t structurals =
      state_->parser.implementation ? state_->parser.implementation->n_structural_indexes : 0;
  most_bytes_ = std::max(most_bytes_, json.size() + structurals * kBytesPerValue / 2);

  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error != simdjson::SUCCESS) throw InputError(ErrorCause::kBadJson, explain(error));
  const JsonValue value = ParsedValue::wrap(root, &state_->stand_ins);
  if (!root.is_object()) {
    throw InputError(ErrorCause::kBadJson,
                     "the body must be a JSON object, not " + value.description());
  }
  return value;
}

std::size_t JsonParser::allocated_bytes() const noexcept {
  return most_bytes_ + state_->stand_ins.strings.allocated_bytes() +
         state_->stand_ins.numbers.allocated_bytes();
}

}  // namespace tokserve::core
