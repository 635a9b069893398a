#include "chat/parse_json.hpp"

#include <simdjson.h>

#include <algorithm>
#include <cstdint>
#include <new>
#include <string>

#include "base/errors.hpp"
#include "chat/wide_numbers.hpp"

namespace tokserve::chat {
namespace {

namespace dom = simdjson::dom;

// simdjson's own count stops growing at 2^24 - 1.
std::size_t count_children(auto container) noexcept {
  std::size_t count = 0;
  for (auto at = container.begin(); at != container.end(); ++at) ++count;
  return count;
}

Value copy_element(dom::element element, const WideNumbers& numbers, Arena& arena) {
  switch (element.type()) {
    case dom::element_type::STRING: return arena.string(element.get_string().value_unsafe());
    case dom::element_type::ARRAY: {
      const dom::array list = element.get_array().value_unsafe();
      const std::span<Value> items = arena.allocate<Value>(count_children(list));
      Value* out = items.data();
      for (const dom::element child : list) *out++ = copy_element(child, numbers, arena);
      return Value::list(items);
    }
    case dom::element_type::OBJECT: {
      const dom::object object = element.get_object().value_unsafe();
      const std::span<DictEntry> entries = arena.allocate<DictEntry>(count_children(object));
      DictEntry* out = entries.data();
      for (const dom::key_value_pair field : object) {
        *out++ = {arena.string(field.key), copy_element(field.value, numbers, arena)};
      }
      return dict_in_place(entries);
    }
    case dom::element_type::INT64: return Value::integer(element.get_int64().value_unsafe());
    case dom::element_type::UINT64: {
      const std::uint64_t number = element.get_uint64().value_unsafe();
      if (numbers.is_stand_in(number)) return numbers.value(number, arena);
      return Value::big_integer(arena.string(std::to_string(number)).text());
    }
    case dom::element_type::DOUBLE: return Value::real(element.get_double().value_unsafe());
    case dom::element_type::BOOL: return Value::boolean(element.get_bool().value_unsafe());
    default: return Value::none();
  }
}

// The parser copies the text, and its strings once more. Each value follows a mark.
void announce_parsing(std::string_view json, std::size_t held_bytes, const MemoryGuard& guard) {
  constexpr std::size_t kMostBytesUnannounced = 2048;
  constexpr std::size_t kBytesPerValue = 40;  // In the parser's index and tape, and in the arena.
  if (!guard || json.size() <= kMostBytesUnannounced) return;
  const auto values = static_cast<std::size_t>(
      std::ranges::count_if(json, [](char c) { return c == ',' || c == ':' || c == '['; }));
  guard(held_bytes + 2 * json.size() + values * kBytesPerValue);
}

}  // namespace

std::optional<Value> parse_json(std::string_view json, Arena& arena, const MemoryGuard& guard) {
  return ValueParser().parse(json, arena, guard);
}

struct ValueParser::State {
  dom::parser parser;
};

ValueParser::ValueParser() : state_(std::make_unique<State>()) {}
ValueParser::~ValueParser() = default;

std::optional<Value> ValueParser::parse(std::string_view json, Arena& arena,
                                        const MemoryGuard& guard) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (json.starts_with(kByteOrderMark)) json.remove_prefix(kByteOrderMark.size());
  if (json.empty()) return std::nullopt;

  dom::parser& parser = state_->parser;
  dom::element root;
  WideNumbers numbers;
  const auto parse = [&](std::string_view text) {
    announce_parsing(text, numbers.allocated_bytes(), guard);
    // simdjson counts the document itself as a level.
    const simdjson::error_code error = text.size() <= parser.capacity()
                                           ? simdjson::SUCCESS
                                           : parser.allocate(text.size(), Value::kMaxDepth + 1);
    return error != simdjson::SUCCESS ? error : parser.parse(text.data(), text.size()).get(root);
  };
  simdjson::error_code error = parse(json);
  // Such numbers are rare, so only a text that fails is searched for them.
  if (error != simdjson::SUCCESS) {
    json = numbers.take_from(json, guard);
    if (!numbers.empty()) error = parse(json);
  }

  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error == simdjson::DEPTH_ERROR) {
    throw InputError("JSON in a string nests deeper than " + std::to_string(Value::kMaxDepth) +
                     " levels");
  }
  if (error != simdjson::SUCCESS) return std::nullopt;
  return copy_element(root, numbers, arena);
}

}  // namespace tokserve::chat
