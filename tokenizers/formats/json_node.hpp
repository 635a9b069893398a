#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "tokenizers/formats/json_item.hpp"

namespace tokserve::tokenizers {

// A value in a JSON file, with its path for messages. It may be absent; null counts as absent.
// Asking it for what it is not throws a LoadError. Its document must outlive it.
class JsonNode {
 public:
  JsonNode() = default;
  explicit JsonNode(const JsonItem& item) : value_(&item), nearest_(&item) {}

  explicit operator bool() const noexcept;
  [[nodiscard]] bool has(std::string_view key) const;  // Even if its value is null.
  [[nodiscard]] bool is_string() const noexcept;
  [[nodiscard]] bool is_boolean() const noexcept;
  [[nodiscard]] bool is_list() const noexcept;
  [[nodiscard]] bool is_object() const noexcept;
  [[nodiscard]] bool is_whole_number() const noexcept { return is(JsonItem::Kind::kWhole); }
  [[nodiscard]] bool is_number() const noexcept {
    return is(JsonItem::Kind::kWhole) || is(JsonItem::Kind::kNumber);
  }

  [[nodiscard]] JsonNode operator[](std::string_view key) const;
  [[nodiscard]] std::vector<JsonNode> elements() const;
  [[nodiscard]] std::vector<std::pair<std::string, JsonNode>> members() const;  // By key.
  [[nodiscard]] std::vector<std::pair<std::string, JsonNode>> members_as_written() const;

  [[nodiscard]] const std::string& string() const;
  [[nodiscard]] char32_t character() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::uint64_t whole_number() const;
  [[nodiscard]] double number() const;

  [[nodiscard]] std::string string_or(std::string_view absent) const {
    return *this ? string() : std::string(absent);
  }
  [[nodiscard]] bool boolean_or(bool absent) const { return *this ? boolean() : absent; }
  // For keys that transformers passes on unchecked, of which only a boolean means something.
  [[nodiscard]] std::optional<bool> flag() const {
    return is_boolean() ? std::optional(boolean()) : std::nullopt;
  }

  // The choice that the string names.
  template <typename T>
  [[nodiscard]] T one_of(std::initializer_list<std::pair<std::string_view, T>> choices) const {
    std::string names;
    for (const auto& [name, choice] : choices) {
      if (string() == name) return choice;
      names.append(names.empty() ? "" : ", ").append(name);
    }
    fail("must be one of " + names);
  }

  [[nodiscard]] std::string path() const;  // Such as "normalizer.normalizers[0]".
  [[noreturn]] void fail(const std::string& problem) const;

 private:
  void expect(bool holds, std::string_view what) const;

  [[nodiscard]] bool is(JsonItem::Kind kind) const noexcept {
    return value_ != nullptr && value_->kind == kind;
  }
  [[nodiscard]] const JsonItem* find(std::string_view key) const noexcept;

  const JsonItem* value_ = nullptr;
  const JsonItem* nearest_ = nullptr;  // The value, or the last on its path that is there.
  std::string absent_path_;            // From there on.
};

}  // namespace tokserve::tokenizers
