#include "chat/python/write_json.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <string>

#include "base/hash.hpp"
#include "base/utf8.hpp"
#include "chat/python/objects.hpp"
#include "chat/python/printing.hpp"
#include "chat/python/sorting.hpp"

namespace tokserve::chat {
namespace {

// How much of the text certainly needs no escape, judged eight bytes at a time.
std::size_t plain_words(std::string_view text, bool ensure_ascii) noexcept {
  constexpr std::uint64_t kOnes = 0x0101010101010101U;
  const auto has_below = [](std::uint64_t word, std::uint64_t limit) {
    return (word - limit * kOnes) & ~word;
  };
  std::size_t size = 0;
  for (; size + 8 <= text.size(); size += 8) {
    const std::uint64_t word = load_word(&text[size]);
    std::uint64_t found = has_below(word, ' ') | has_below(word ^ ('"' * kOnes), 1) |
                          has_below(word ^ ('\\' * kOnes), 1);
    if (ensure_ascii) found |= word | (word + kOnes);
    if ((found & (0x80 * kOnes)) != 0) break;
  }
  return size;
}

std::string serde_real(double number) {
  if (!std::isfinite(number)) fail("a number is not finite, or is too large");
  std::string text = repr_of_real(number);
  const std::size_t exponent = text.find("e-0");
  if (exponent == std::string::npos) return text;
  if (!text.ends_with('5')) return text.erase(exponent + 2, 1);
  text.resize(exponent);
  std::erase(text, '.');
  return text.insert(number < 0 ? 1 : 0, "0.0000");
}

std::string serde_big_integer(std::string_view digits) {
  const char* const end = digits.data() + digits.size();
  std::uint64_t whole = 0;
  if (std::from_chars(digits.data(), end, whole).ec == std::errc()) return std::string(digits);
  double real = INFINITY;
  std::from_chars(digits.data(), end, real);
  return serde_real(real);
}

class JsonDumper {
 public:
  JsonDumper(Runtime& runtime, const JsonStyle& style) noexcept
      : runtime_(runtime), style_(style) {}

  void write(Value value) {
    if (value.is_string()) return write_string(value.text());
    if (value.is_dict()) return write_object(value.entries());
    if (!is_list_or_tuple(value)) return write_scalar(value);
    write_container('[', value.items(), ']', [this](Value item) { write(item); });
  }

 private:
  // Naming its author saves looking one up. No marker is made of JSON's punctuation.
  void write_syntax(std::string_view text) { runtime_.write(text, tokenizers::Author::kRequest); }

  void write_scalar(Value value) {
    if (value.is_none()) return write_syntax("null");
    if (value.kind() == Kind::kBoolean)
      return runtime_.write(value.as_boolean() ? "true" : "false");
    if (style_.has_serde_numbers && value.kind() == Kind::kFloat) {
      constexpr std::size_t kStepsOfAFloat = 16;
      runtime_.spend(kStepsOfAFloat);
      return write_syntax(serde_real(value.as_real()));
    }
    if (style_.has_serde_numbers && value.kind() == Kind::kBigInteger) {
      return write_syntax(serde_big_integer(value.text()));
    }
    if (value.kind() == Kind::kFloat && !std::isfinite(value.as_real())) {
      if (std::isnan(value.as_real())) return write_syntax("NaN");
      return runtime_.write(value.as_real() < 0 ? "-Infinity" : "Infinity");
    }
    expect_defined(value);
    if (!is_number(value)) fail("a ", type_name(value), " cannot be written as JSON here");
    write_repr(runtime_, value);
  }

  void write_object(std::span<const DictEntry> entries) {
    if (style_.sort_keys) entries = sorted_by_key(runtime_, entries);
    write_container('{', entries, '}', [this](const DictEntry& entry) {
      if (entry.key.is_string()) {
        write_string(entry.key.text());
      } else {
        runtime_.write('"');
        write_scalar(entry.key);
        runtime_.write('"');
      }
      write_syntax(style_.key_separator);
      write(entry.value);
    });
  }

  template <typename T, typename WriteItem>
  void write_container(char opening, std::span<const T> items, char closing, WriteItem write_item) {
    const Runtime::DepthGuard depth(runtime_);
    runtime_.write(opening);
    ++level_;
    for (const T& item : items) {
      if (&item != items.data()) write_syntax(style_.item_separator);
      start_line();
      write_item(item);
    }
    --level_;
    if (!items.empty()) start_line();
    runtime_.write(closing);
  }

  void start_line() {
    if (!style_.indent) return;
    runtime_.write('\n');
    runtime_.write_repeated(*style_.indent, level_);
  }

  void write_string(std::string_view text) {
    const std::uint8_t highest = style_.ensure_ascii ? 0x7E : 0xFF;
    const auto needs_escape = [highest](char c) {
      return utf8::byte(c) < ' ' || utf8::byte(c) > highest || c == '"' || c == '\\';
    };
    runtime_.spend_on_scanning(text.size());
    const std::optional<tokenizers::Author> author = runtime_.authorship().sole_author(text);
    runtime_.write('"');
    while (true) {
      const std::string_view rest = text.substr(plain_words(text, style_.ensure_ascii));
      const std::size_t plain = std::ranges::find_if(rest, needs_escape) - text.begin();
      if (author) {
        runtime_.write(text.substr(0, plain), *author);
      } else {
        runtime_.write(text.substr(0, plain));
      }
      if (plain == text.size()) break;
      const utf8::Char special = utf8::at(text, plain);
      write_escape(special.code);
      text.remove_prefix(plain + special.size);
    }
    runtime_.write('"');
  }

  void write_escape(char32_t code) {
    switch (code) {
      case '"': return write_syntax("\\\"");
      case '\\': return write_syntax("\\\\");
      case '\b': return write_syntax("\\b");
      case '\f': return write_syntax("\\f");
      case '\n': return write_syntax("\\n");
      case '\r': return write_syntax("\\r");
      case '\t': return write_syntax("\\t");
      default: break;
    }
    if (code >= 0x10000) {
      write_hex_escape(runtime_, "\\u", 0xD800 + ((code - 0x10000) >> 10U), 4);
      code = 0xDC00 + (code & 0x3FFU);
    }
    write_hex_escape(runtime_, "\\u", code, 4);
  }

  Runtime& runtime_;
  const JsonStyle& style_;
  std::size_t level_ = 0;
};

}  // namespace

void write_json(Runtime& runtime, Value value, const JsonStyle& style) {
  JsonDumper(runtime, style).write(value);
}

}  // namespace tokserve::chat
