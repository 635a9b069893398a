#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tokenizers/kernels/kernel.hpp"

namespace tokserve::chat {
class Arena;
class Value;
}  // namespace tokserve::chat

namespace tokserve::core {

struct StandIns;

// A view of a parsed value. It and its strings, which are valid UTF-8, last until their parser
// parses again.
class JsonValue {
 public:
  [[nodiscard]] bool is_null() const noexcept;
  [[nodiscard]] bool is_list() const noexcept;
  [[nodiscard]] bool is_object() const noexcept;

  // Each is absent for a value of another kind. Nothing is converted: 8.0 is not a whole number.
  [[nodiscard]] std::optional<bool> boolean() const noexcept;
  [[nodiscard]] std::optional<std::uint64_t> whole_number() const noexcept;
  [[nodiscard]] std::optional<std::int64_t> integer() const noexcept;
  [[nodiscard]] std::optional<double> number() const noexcept;  // Finite, and within 64 bits.
  [[nodiscard]] std::optional<std::string_view> string() const noexcept;
  // Of a list. The size stops growing at 2^24 - 1.
  [[nodiscard]] std::optional<std::size_t> size() const noexcept;
  [[nodiscard]] std::optional<JsonValue> element(std::size_t index) const noexcept;  // O(index).
  // Of an object. Null counts as absent, and of two with one key the last counts.
  [[nodiscard]] std::optional<JsonValue> member(std::string_view key) const noexcept;

  // Calls visit(JsonValue) for each element. The value must be a list.
  template <typename Visit>
  void for_each_element(const Visit& visit) const {
    visit_elements(std::cref(visit));
  }
  // Calls visit(std::string_view, JsonValue) for each member. The value must be an object.
  template <typename Visit>
  void for_each_member(const Visit& visit) const {
    visit_members(std::cref(visit));
  }

  // The same value for a chat template, nulls and the order of keys included. Its lists and dicts
  // lie in the arena, and its strings are still the parser's.
  [[nodiscard]] chat::Value to_chat_value(chat::Arena& arena) const;

  // For messages, such as "-1" or "a string". It never quotes a string.
  [[nodiscard]] std::string description() const;

 private:
  friend struct ParsedValue;

  void visit_elements(const std::function<void(JsonValue)>& visit) const;
  void visit_members(const std::function<void(std::string_view, JsonValue)>& visit) const;

  // The bytes of a simdjson::dom::element, whose header takes seconds to compile.
  std::array<std::uintptr_t, 2> element_{};
  const StandIns* stand_ins_ = nullptr;
};

// Parses one document after another, reusing its memory. Numbers are read as Python reads them, so
// NaN, Infinity and integers of any size are valid.
class JsonParser {
 public:
  static constexpr std::size_t kPadding = 64;
  static constexpr std::size_t kMaxDepth = 128;

  JsonParser();
  ~JsonParser();

  // kPadding bytes after `json` must be readable. A leading BOM is skipped. Throws InputError
  // unless it is a JSON object.
  [[nodiscard]] JsonValue parse_object(std::string_view json);

  // The same for a request's body. A vector kernel decodes long strings in place, so their values
  // point into `json`. For a large body, it first tells `reserve` about how much memory it needs.
  [[nodiscard]] JsonValue parse_body(std::span<char> json, tokenizers::Kernel kernel,
                                     const std::function<void(std::size_t)>& reserve);

  [[nodiscard]] std::size_t allocated_bytes() const noexcept;

 private:
  struct State;

  [[nodiscard]] JsonValue parse(std::string_view json,
                                const std::function<void(std::size_t)>& reserve);

  std::unique_ptr<State> state_;
  std::size_t most_bytes_ = 0;
};

}  // namespace tokserve::core
