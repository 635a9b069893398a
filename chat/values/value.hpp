#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace tokserve::chat {

struct DictEntry;

// A Python value as a template sees it. It is a view, cheap to copy: what it points to lies in an
// Arena, a request or a template, and must outlive it. Strings are valid UTF-8.
class Value {
 public:
  // JSON makes those from kNone to kDict. The rest arise only while a template runs.
  enum class Kind : std::uint8_t {
    kUndefined,
    kNone,
    kBoolean,
    kInteger,
    kFloat,
    kBigInteger,  // Past 64 bits. It is kept as its digits, which can be printed but not added.
    kString,
    kList,
    kDict,
    kTuple,
    kKeys,  // What a dict's keys(), values() and items() give.
    kValues,
    kItems,
    kRange,
    kGenerator,
    kNamespace,
    kLoop,
    kCycler,
    kJoiner,
    kMacro,
    kFunction,
    kMethod,
  };

  // How deeply lists and dicts may nest.
  static constexpr std::size_t kMaxDepth = 256;

  constexpr Value() noexcept = default;  // Undefined.

  [[nodiscard]] static constexpr Value none() noexcept { return {Kind::kNone, nullptr, 0}; }
  [[nodiscard]] static constexpr Value boolean(bool value) noexcept {
    return {Kind::kBoolean, value ? 1 : 0};
  }
  [[nodiscard]] static constexpr Value integer(std::int64_t value) noexcept {
    return {Kind::kInteger, value};
  }
  [[nodiscard]] static Value real(double value) noexcept {
    Value result(Kind::kFloat, 0);
    result.floating = value;
    return result;
  }
  // These copy nothing, and take fewer than 2^32 bytes or elements.
  [[nodiscard]] static constexpr Value string(std::string_view text) noexcept {
    return {Kind::kString, text.data(), text.size()};
  }
  [[nodiscard]] static Value big_integer(std::string_view digits) noexcept {
    return {Kind::kBigInteger, digits.data(), digits.size()};
  }
  [[nodiscard]] static Value list(std::span<const Value> items, Kind kind = Kind::kList) noexcept {
    return {kind, items.data(), items.size()};
  }
  // The keys must differ.
  [[nodiscard]] static Value dict(std::span<const DictEntry> entries) noexcept;
  // `name` is what was missing, for the message if the value is used.
  [[nodiscard]] static Value undefined(std::string_view name) noexcept {
    return {Kind::kUndefined, name.data(), name.size()};
  }
  template <typename Object>
  [[nodiscard]] static Value object(Kind kind, Object* object) noexcept {
    return {kind, object, 0};
  }

  [[nodiscard]] Kind kind() const noexcept { return kind_; }
  [[nodiscard]] bool is_undefined() const noexcept { return kind_ == Kind::kUndefined; }
  [[nodiscard]] bool is_none() const noexcept { return kind_ == Kind::kNone; }
  [[nodiscard]] bool is_string() const noexcept { return kind_ == Kind::kString; }
  [[nodiscard]] bool is_list() const noexcept { return kind_ == Kind::kList; }
  [[nodiscard]] bool is_dict() const noexcept { return kind_ == Kind::kDict; }
  // Python's booleans are integers too.
  [[nodiscard]] bool is_integral() const noexcept {
    return kind_ == Kind::kInteger || kind_ == Kind::kBoolean;
  }

  // Each is only for a value of its kind.
  [[nodiscard]] bool as_boolean() const noexcept { return whole != 0; }
  [[nodiscard]] std::int64_t as_integer() const noexcept { return whole; }
  [[nodiscard]] double as_real() const noexcept { return floating; }
  [[nodiscard]] std::string_view text() const noexcept {
    return {static_cast<const char*>(address), size_};
  }
  [[nodiscard]] std::span<const Value> items() const noexcept {
    return {static_cast<const Value*>(address), size_};
  }
  [[nodiscard]] std::span<const DictEntry> entries() const noexcept;
  template <typename Object>
  [[nodiscard]] Object& as() const noexcept {
    return *static_cast<Object*>(const_cast<void*>(address));
  }

  // Undefined unless this is a dict with that key. It takes time in proportion to the dict's size.
  [[nodiscard]] Value find(std::string_view key) const noexcept;

  // A string that Jinja's `safe` or `escape` made, which escapes whatever is added to it.
  [[nodiscard]] bool is_markup() const noexcept { return is_markup_; }
  [[nodiscard]] Value with_markup(bool is_markup) const noexcept {
    Value result = *this;
    result.is_markup_ = is_markup;
    return result;
  }

 private:
  constexpr Value(Kind kind, std::int64_t integer) noexcept : whole(integer), kind_(kind) {}
  constexpr Value(Kind kind, const void* data, std::size_t size) noexcept
      : address(data), size_(static_cast<std::uint32_t>(size)), kind_(kind) {}

  union {
    const void* address = nullptr;
    std::int64_t whole;
    double floating;
  };
  std::uint32_t size_ = 0;
  Kind kind_ = Kind::kUndefined;
  bool is_markup_ = false;
};

struct DictEntry {
  Value key;  // A string, unless a template made the dict.
  Value value;
};

inline Value Value::dict(std::span<const DictEntry> entries) noexcept {
  return {Kind::kDict, entries.data(), entries.size()};
}

inline std::span<const DictEntry> Value::entries() const noexcept {
  return {static_cast<const DictEntry*>(address), size_};
}

inline Value Value::find(std::string_view key) const noexcept {
  if (!is_dict()) return {};
  for (const DictEntry& entry : entries()) {
    if (entry.key.is_string() && entry.key.text() == key) return entry.value;
  }
  return {};
}

}  // namespace tokserve::chat
