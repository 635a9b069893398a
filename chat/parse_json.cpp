#include "chat/parse_json.hpp"

#include <algorithm>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "chat/wide_numbers.hpp"

namespace tokserve::chat {
namespace {

// Takes the events of nlohmann's parser.
class ValueCollector {
 public:
  ValueCollector(const WideNumbers& numbers, Arena& arena) noexcept
      : numbers_(numbers), arena_(arena) {}

  [[nodiscard]] Value result() const { return values_.front(); }

  bool null() { return add(Value::none()); }
  bool boolean(bool value) { return add(Value::boolean(value)); }
  bool number_integer(std::int64_t value) { return add(Value::integer(value)); }
  bool number_unsigned(std::uint64_t value) {
    if (numbers_.is_stand_in(value)) return add(numbers_.value(value, arena_));
    return number_integer(static_cast<std::int64_t>(value));
  }
  bool number_float(double value, const std::string& /*spelling*/) {
    return add(Value::real(value));
  }
  bool string(const std::string& text) { return add(arena_.string(text)); }
  bool key(const std::string& text) { return string(text); }
  bool start_array(std::size_t /*size*/) { return open(); }
  bool start_object(std::size_t /*size*/) { return open(); }
  bool end_array() { return close(arena_.list(contents())); }
  bool end_object() {
    const std::span<const Value> flat = contents();
    const std::span<DictEntry> entries = arena_.allocate<DictEntry>(flat.size() / 2);
    for (std::size_t i = 0; i < entries.size(); ++i) entries[i] = {flat[2 * i], flat[2 * i + 1]};
    return close(dict_in_place(entries));
  }
  static bool binary(const nlohmann::json::binary_t& /*bytes*/) { return false; }
  static bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                          const std::exception& /*error*/) {
    return false;
  }

 private:
  bool add(Value value) {
    values_.push_back(value);
    return true;
  }
  bool open() {
    if (starts_.size() == Value::kMaxDepth) {
      throw InputError("JSON in a string nests deeper than " + std::to_string(Value::kMaxDepth) +
                       " levels");
    }
    starts_.push_back(values_.size());
    return true;
  }
  [[nodiscard]] std::span<const Value> contents() const {
    return std::span(values_).subspan(starts_.back());
  }
  bool close(Value container) {
    values_.resize(starts_.back());
    starts_.pop_back();
    return add(container);
  }

  const WideNumbers& numbers_;
  Arena& arena_;
  std::vector<Value> values_;        // Of the containers that are open.
  std::vector<std::size_t> starts_;  // Where those of each begin.
};

// The parser keeps a token twice, and the values of open containers in a growing vector.
std::size_t parsing_bytes(std::string_view json) {
  const auto values = std::ranges::count_if(json, [](char c) { return c == ',' || c == ':'; });
  return 2 * (json.size() + static_cast<std::size_t>(values) * sizeof(Value));
}

}  // namespace

std::optional<Value> parse_json(std::string_view json, Arena& arena, const MemoryGuard& guard) {
  // The parser would take it for the end of the text.
  if (json.find('\0') != std::string_view::npos) return std::nullopt;
  WideNumbers numbers;
  const std::string_view strict = numbers.take_from(json, guard);
  if (guard) guard(numbers.allocated_bytes() + parsing_bytes(json));
  ValueCollector collector(numbers, arena);
  if (!nlohmann::json::sax_parse(strict, &collector)) return std::nullopt;
  return collector.result();
}

}  // namespace tokserve::chat
