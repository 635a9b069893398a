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
#include "tokenizers/kernels/placed_output.hpp"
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

// The entries of words with places: inline, spilled and now and then unknown.
class PlacedWords {
 public:
  PlacedWords(Random& random, std::size_t count) {
    const auto below = [&](std::size_t limit) {
      return static_cast<std::uint32_t>(random() % limit);
    };
    for (std::uint32_t i = 0; i < count; ++i) {
      spans.push_back({20 * i, 20 * i + 15});
      const auto token = [&] {
        return PlacedToken{below(kIdLimit), below(15), below(15), below(3)};
      };
      if (below(4) > 0) {
        WordEntry::Inline values{};
        for (std::uint32_t& value : values) value = token().inline_value();
        entries.push_back(below(100) == 0 ? WordEntry::unknown() : WordEntry::of(values, below(5)));
        continue;
      }
      std::vector<std::uint32_t>& values = spilled_.emplace_back();
      for (auto n = 1 + below(40); n > 0; --n)
        values.insert(values.end(), {token().id, token().place()});
      const std::size_t size = values.size();
      values.resize(size + WordEntry::kSpilledPadding);
      entries.push_back(WordEntry::spilled({values.data(), size}));
    }
  }

  std::vector<Span> spans;
  std::vector<WordEntry> entries;

 private:
  std::vector<std::vector<std::uint32_t>> spilled_;
};

std::vector<std::uint32_t> flattened(std::span<const Offset> offsets) {
  std::vector<std::uint32_t> values;
  for (const auto [start, end] : offsets) values.insert(values.end(), {start, end});
  return values;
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

TEST_CASE("every kernel writes the placed tokens that the scalar one does", "[twin]") {
  CAPTURE(seed());
  Random random(seed());
  for (std::uint32_t n = 0; n < 400; ++n) {
    const PlacedWords words(random, n % 80);
    const auto results = [&](Kernel kernel) {
      Buffer<TokenId> ids;
      Buffer<Offset> offsets;
      Buffer<std::uint32_t> word_ids;
      PlacedOutput output{ids, offsets, word_ids, 1000 * n, n, n / 80 % 2};
      const std::size_t taken = kernel->write_placed(words.entries, words.spans.data(), output);
      return std::tuple(taken, output.word_id, std::vector(ids.begin(), ids.end()),
                        flattened(offsets), std::vector(word_ids.begin(), word_ids.end()));
    };
    for (const Kernel kernel : supported_kernels()) {
      CAPTURE(n, kernel_name(kernel));
      REQUIRE(results(kernel) == results(Kernel::kScalar));
    }
  }
}

TEST_CASE("every kernel counts the characters before origins, in any order", "[twin]") {
  CAPTURE(seed());
  Random random(seed());
  for (std::uint32_t before = 0; before < 400; ++before) {
    const std::string text =
        before % 10 == 0 ? std::string(1 + before, 'a') : "é" + random_text(random, 300);
    std::vector<std::uint32_t> character_at;
    std::uint32_t count = before;
    for (const char byte : text) {
      count += utf8::is_continuation(byte) ? 0 : 1;
      character_at.push_back(count - 1);
    }
    std::vector<Offset> origins;
    std::vector<Offset> expected;
    for (std::uint32_t at = 0; origins.size() < before % 70;) {
      const std::uint32_t first = at;
      at = static_cast<std::uint32_t>((at + random() % (before % 2 == 0 ? 9 : 900)) % text.size());
      const bool is_empty = random() % 8 == 0;
      const Origin mark = is_empty ? kEmptyOrigin : 0;
      origins.push_back({first | mark, at | mark});
      expected.push_back({character_at[first], character_at[at] + (is_empty ? 0 : 1)});
    }
    for (const Kernel kernel : supported_kernels()) {
      CAPTURE(text, kernel_name(kernel));
      std::vector<Offset> offsets = origins;
      Buffer<std::uint32_t> table;
      REQUIRE(kernel->resolve_origins(offsets, text, before, table) == count);
      REQUIRE(flattened(offsets) == flattened(expected));
    }
  }
}

TEST_CASE("every kernel writes numbers as std::to_string does, in lists of any length", "[twin]") {
  CAPTURE(seed());
  Random random(seed());
  std::vector<std::uint32_t> numbers = {0, UINT32_MAX};
  for (std::uint32_t power = 10; power <= 100'000'000; power *= 10) {
    numbers.insert(numbers.end(), 8, power - 1);
    numbers.insert(numbers.end(), 8, power);
  }
  for (std::uint32_t n = 0; n < 100'000; ++n) {
    numbers.insert(numbers.end(), {n, 100 * n + n % 100, 10 * n >> n % 19, 1000 * (n / 10) + 999});
  }
  for (int n = 0; n < 1000; ++n) numbers.push_back(static_cast<std::uint32_t>(random()) >> n % 32);
  std::string list;
  std::vector<Offset> offsets;
  std::string offset_list;
  for (std::size_t i = 0; i < numbers.size(); i += 2) {
    const std::string two = std::to_string(numbers[i]) + ',' + std::to_string(numbers[i + 1]);
    list += two + ',';
    offsets.push_back({numbers[i], numbers[i + 1]});
    offset_list += '[' + two + "],";
  }

  const auto in_parts = [&](auto append, auto rest) {
    Output out;
    while (!rest.empty()) {
      const std::size_t size = std::min<std::size_t>(random() % 40, rest.size());
      append(out, rest.first(size));
      rest = rest.subspan(size);
    }
    return std::string(view(out));
  };
  for (const Kernel kernel : supported_kernels()) {
    CAPTURE(kernel_name(kernel));
    CHECK(bool(in_parts(kernel->append_numbers, std::span(numbers)) == list));
    CHECK(bool(in_parts(kernel->append_offsets, std::span(offsets)) == offset_list));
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
