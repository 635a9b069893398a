#pragma once

#include <cstddef>
#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tokenizers/errors.hpp"

namespace tokserve {

// A value in a JSON file, with its path for messages. It may be absent; null counts as absent.
// Asking it for what it is not throws a LoadError. Its document must outlive it.
class JsonNode {
 public:
  JsonNode() = default;
  JsonNode(const nlohmann::json* value, std::string path) : value_(value), path_(std::move(path)) {}

  explicit operator bool() const noexcept;
  [[nodiscard]] bool has(std::string_view key) const;  // Even if its value is null.
  [[nodiscard]] bool is_string() const noexcept;
  [[nodiscard]] bool is_boolean() const noexcept;

  [[nodiscard]] JsonNode operator[](std::string_view key) const;
  [[nodiscard]] std::vector<JsonNode> elements() const;
  [[nodiscard]] std::vector<std::pair<std::string, JsonNode>> members() const;

  [[nodiscard]] const std::string& string() const;
  [[nodiscard]] char32_t character() const;
  [[nodiscard]] bool boolean() const;
  [[nodiscard]] std::uint64_t whole_number() const;
  [[nodiscard]] double number() const;

  [[nodiscard]] std::string string_or(std::string_view absent) const {
    return *this ? string() : std::string(absent);
  }
  [[nodiscard]] bool boolean_or(bool absent) const { return *this ? boolean() : absent; }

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

  [[noreturn]] void fail(const std::string& problem) const;

  // Gives what make() gives, and names this value in any LoadError.
  template <typename Make>
  auto blame(Make make) const {
    try {
      return make();
    } catch (const LoadError& error) {
      fail(error.what());
    }
  }

 private:
  void expect(bool holds, std::string_view what) const;

  const nlohmann::json* value_ = nullptr;
  std::string path_;
};

}  // namespace tokserve
