// Each kernel's loops against the scalar ones, called directly, at the sizes where blocks end.

#include <array>
#include <catch2/catch.hpp>
#include <string>
#include <vector>

#include "tests/tokenizers/random_text.hpp"
#include "tokenizers/kernels/ascii_map.hpp"
#include "tokenizers/kernels/byte_set.hpp"
#include "tokenizers/kernels/class_rules.hpp"
#include "tokenizers/kernels/json_cursor.hpp"
#include "tokenizers/kernels/table.hpp"
#include "tokenizers/kernels/word_rules.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers {
namespace {

// A text, followed by padding that looks like more of one.
class PaddedText {
 public:
  PaddedText(Random& random, const std::string& text) : bytes_(text), size_(text.size()) {
    for (std::size_t i = 0; i < TextView::kPadding; ++i) bytes_ += static_cast<char>(random());
  }
  [[nodiscard]] std::string_view view() const noexcept { return {bytes_.data(), size_}; }

 private:
  std::string bytes_;
  std::size_t size_;
};

template <typename Split>
std::vector<Span> spans_of(Split split, const auto& rules, const PaddedText& text) {
  Buffer<Span> spans;
  split(rules, text.view(), 0, spans);
  return {spans.begin(), spans.end()};
}

// What a string decodes to as far as a quote or a control character, and where that is. The kernel
// is left the escapes that it likes, and any other is taken to stand for its letter.
std::pair<std::string, std::size_t> unescaped(Kernel kernel, std::string json) {
  const std::size_t size = json.size();
  json.append(33, 'n');
  JsonCursor at{json.data(), json.data() + size, json.data()};
  for (kernel->unescape_common(at); at.left() > 1 && *at.in == '\\'; kernel->unescape_common(at)) {
    const std::size_t known = std::string_view("nrt").find(at.in[1]);
    *at.out++ = known != std::string_view::npos ? std::string_view("\n\r\t")[known] : at.in[1];
    at.in += 2;
  }
  if (at.left() == 0 || *at.in == '\\') return {"it is never closed", 0};
  return {{json.data(), at.out}, at.left()};
}

}  // namespace

TEST_CASE("every kernel splits a long text as the scalar one does", "[twin]") {
  using enum WordShape;
  CAPTURE(seed());
  Random random(seed());
  ClassRules classes;
  classes.classes.add(unicode::property("space"), ClassRules::kRemoved);
  classes.classes.add(unicode::property("P"), ClassRules::kStartsPiece);
  classes.classes.add(unicode::property("S"), ClassRules::kEndsPiece);
  classes.classes.add(unicode::property("Lu"), ClassRules::kKeptApart);
  const std::array rules = {WordRules({kGpt2}), WordRules({kLlama3, 3}),
                            WordRules({.shape = kO200k, .digits = 3, .marks_are_letters = true}),
                            WordRules({.shape = kDeepSeek,
                                       .digits = 3,
                                       .has_contractions = false,
                                       .marks_are_letters = true,
                                       .isolates = true})};
  for (int n = 0; n < 20; ++n) {
    std::string joined;
    while (joined.size() < 10'000) {
      joined += random_text(random, 40);
      for (auto run = random() % 30; run > 0; --run) {
        const auto code = static_cast<char32_t>(random() % (0x200U << random() % 10));
        if (code < 0xD800 || code > 0xDFFF) joined += utf8::encode(code);
      }
    }
    const PaddedText text(random, joined);
    for (const Kernel kernel : supported_kernels()) {
      CAPTURE(n, kernel_name(kernel));
      REQUIRE(spans_of(kernel->split_by_classes, classes, text) ==
              spans_of(scalar::split_by_classes, classes, text));
      for (const WordRules& rule : rules)
        REQUIRE(spans_of(kernel->split_words, rule, text) ==
                spans_of(scalar::split_words, rule, text));
    }
  }
}

TEST_CASE("every kernel finds and maps the bytes that the scalar one does", "[twin]") {
  CAPTURE(seed());
  Random random(seed());
  for (std::size_t size = 0; size < 300; ++size) {
    ByteSet set(Kernel::kScalar);
    AsciiMap map(Kernel::kScalar);
    map.set('A', 'a');
    for (auto n = random() % (size % 2 == 0 ? 4 : 600); n > 0; --n) {
      set.add(static_cast<char>(random()));
      map.set(static_cast<char>(random() % 64), static_cast<char>(random() % 128));
    }
    std::string bytes;
    while (bytes.size() < size) bytes += static_cast<char>(random());
    const PaddedText text(random, bytes);
    const std::size_t from = random() % (size + 1);
    const auto results = [&](Kernel kernel) {
      std::vector<std::uint16_t> places(size + TextView::kPadding);
      places.resize(kernel->find_members(set, text.view(), places.data()));
      std::string mapped(size + TextView::kPadding, '\0');
      kernel->map_ascii(map, text.view(), mapped.data());
      return std::tuple(kernel->find_member(set, bytes, from), places, mapped.substr(0, size));
    };
    for (const Kernel kernel : supported_kernels()) {
      CAPTURE(size, kernel_name(kernel));
      REQUIRE(results(kernel) == results(Kernel::kScalar));
    }
  }
}

TEST_CASE("every kernel decodes a JSON string as the scalar one does", "[twin]") {
  static constexpr std::array kParts = {"plain words", "é", "n", "x", "\\n", "\\t", "\\r", "\\\""};
  static constexpr std::array kStops = {"\"", "\\\\", "\\/", "\\u", "\n", "\\", "\\~", "\\\x8E"};
  CAPTURE(seed());
  Random random(seed());
  for (int n = 0; n < 3000; ++n) {
    std::string json;
    for (auto parts = 1 + random() % 3; parts > 0; --parts)
      json += random_string(random, kParts, 60) + pick(random, kStops);
    json.resize(json.size() - random() % 3);
    for (const Kernel kernel : supported_kernels()) {
      CAPTURE(json, kernel_name(kernel));
      REQUIRE(unescaped(kernel, json) == unescaped(Kernel::kScalar, json));
    }
  }
}

}  // namespace tokserve::tokenizers
