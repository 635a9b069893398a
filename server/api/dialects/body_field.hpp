#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "core/json/reader.hpp"

namespace tokserve::api {

// A value within a body, and the way to it, which is spelled out only for an error. It must not
// outlive the field that it came from. What finds a value of the wrong kind throws an InputError
// that names the place, such as messages[2].content[0].text.
class BodyField {
 public:
  explicit BodyField(core::JsonValue body) noexcept : value_(body) {}

  [[nodiscard]] core::JsonValue value() const noexcept { return value_; }
  [[nodiscard]] std::string name() const;

  // Of an object. Null counts as absent.
  [[nodiscard]] std::optional<BodyField> member(std::string_view key) const&;
  [[nodiscard]] BodyField required(std::string_view key) const&;
  void member(std::string_view key) const&& = delete;
  void required(std::string_view key) const&& = delete;
  [[nodiscard]] std::optional<std::string_view> optional_string(std::string_view key) const;
  [[nodiscard]] std::string_view required_string(std::string_view key) const;

  [[nodiscard]] std::string_view string() const;

  // Calls visit(const BodyField&) for each element. `expected` is for the error if it is no list.
  template <typename Visit>
  void for_each(const Visit& visit, std::string_view expected = "a list") const {
    if (!value_.is_list()) refuse_value(expected);
    std::size_t index = 0;
    value_.for_each_element(
        [&](core::JsonValue element) { visit(BodyField(element, this, {}, index++)); });
  }
  // The same for a member, which may be absent.
  template <typename Visit>
  void for_each_in(std::string_view key, const Visit& visit) const {
    if (const std::optional<BodyField> list = member(key)) list->for_each(visit);
  }

  // "NAME REASON".
  [[noreturn]] void refuse(std::string_view reason) const;
  // The same for a member that holds anything, which would otherwise be dropped from the prompt.
  void refuse_member(std::string_view key, std::string_view reason) const;
  // "NAME must be EXPECTED, not ...".
  [[noreturn]] void refuse_value(std::string_view expected) const;
  // For a part, an item or a tool whose tokens we cannot know. `known` lists the types that we can.
  [[noreturn]] void refuse_type(std::string_view type, std::string_view known) const;

 private:
  BodyField(core::JsonValue value, const BodyField* parent, std::string_view key,
            std::size_t index) noexcept
      : value_(value), parent_(parent), key_(key), index_(index) {}

  core::JsonValue value_;
  const BodyField* parent_ = nullptr;
  std::string_view key_;  // Empty for an element of a list.
  std::size_t index_ = 0;
};

}  // namespace tokserve::api
