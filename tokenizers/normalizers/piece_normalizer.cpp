#include "tokenizers/normalizers/piece_normalizer.hpp"

#include <algorithm>
#include <bitset>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizers/kernels/ascii_map.hpp"
#include "tokenizers/kernels/prefix_filter.hpp"
#include "tokenizers/models/symbols.hpp"
#include "tokenizers/normalizers/charsmap.hpp"
#include "tokenizers/normalizers/piece_writer.hpp"
#include "tokenizers/unicode/code_point_set.hpp"

namespace tokserve::tokenizers {
namespace {

bool has_part(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

class PieceNormalizer final : public Normalizer {
 public:
  PieceNormalizer(const PieceRules& rules, Kernel kernel, bool tuned)
      : rules_(rules), ascii_(kernel), notable_(kernel) {
    if (!rules.charsmap.empty()) add_map(Charsmap(rules.charsmap));
    const auto has_space = [](const std::string& symbol) { return has_part(symbol, " "); };
    // Otherwise they would stay as they are anyway.
    if (map_ || !tuned ||
        (rules.remove_extra_whitespaces && std::ranges::any_of(rules.symbols, has_space))) {
      add_symbols();
    }
    if (!tuned) notable_.add_characters(0, kCodePointLimit);
  }

  Outcome apply(const TextView& text, Edges edges, TextBuffer& out) const override {
    const bool adds_space =
        rules_.add_dummy_prefix && (rules_.treat_whitespace_as_suffix ? edges.end : edges.start);
    if (!map_ && !rules_.remove_extra_whitespaces && !adds_space) return Outcome::kUnchanged;

    PieceWriter writer(rules_, text, edges, out);
    PrefixFilter::Search notable(notable_, text);
    for (std::size_t done = 0; done < text.size();) {
      const std::size_t found = notable.next(done);
      // A key may start with the last character that was passed.
      const bool steps_back = done < found && found < text.size();
      const std::size_t begin = steps_back ? found - utf8::before(text.bytes, found).size : found;
      if (begin > done) writer.copy(done, begin, ascii_);
      for (done = begin; done <= found && done < text.size();) done = map(text.bytes, done, writer);
    }
    writer.finish();
    return Outcome::kWritten;
  }

  [[nodiscard]] bool separates(char32_t before, char32_t after) const override {
    const std::string left = utf8::encode(before);
    const char next = utf8::encode(after).front();
    if (later_bytes_[utf8::byte(next)] || in_symbols_[pair_of(left.back(), next)]) return false;
    if (!rules_.remove_extra_whitespaces) return true;
    // What becomes of whitespace depends on both sides, so the left must not end in any.
    const auto ends_word = [](std::string_view text) {
      return !text.empty() && !text.ends_with(' ') && !text.ends_with("▁");
    };
    const Charsmap::Match key = map_ ? map_->longest(left) : Charsmap::Match{};
    return !later_bytes_[utf8::byte(left.front())] && ends_word(left) &&
           (key.size == 0 || ends_word(key.replacement));
  }

 private:
  static std::size_t pair_of(char first, char second) noexcept {
    return std::size_t{utf8::byte(first)} << 8U | utf8::byte(second);
  }

  void add_map(Charsmap charsmap) {
    const Charsmap::Outline outline = map_.emplace(std::move(charsmap)).outline();
    later_bytes_ = outline.later_bytes;
    for (const std::string& key : outline.single_keys) {
      const std::string_view replacement = map_->longest(key).replacement;
      if (key.size() == 1 && replacement.size() == 1) {
        ascii_.set(key[0], replacement[0]);
      } else {
        notable_.add(key);
      }
    }
    for (const std::string& character : outline.second_characters) notable_.add(character);
    if (!outline.is_complete) notable_.add_characters(0, kCodePointLimit);
  }

  void add_symbols() {
    std::vector<Trie::Entry> entries;
    for (const std::string& symbol : rules_.symbols) {
      if (symbol.empty()) continue;
      entries.push_back({symbol, 0});
      notable_.add(symbol);
      for (std::size_t i = 1; i < symbol.size(); ++i)
        in_symbols_.set(pair_of(symbol[i - 1], symbol[i]));
    }
    if (!entries.empty()) symbols_.emplace(std::move(entries));
  }

  // Writes the symbol, key or character at `begin`, and returns its end.
  std::size_t map(std::string_view text, std::size_t begin, PieceWriter& writer) const {
    const std::string_view rest = text.substr(begin);
    const std::size_t symbol = symbols_ ? symbols_->match(rest).size : 0;
    if (const auto key = map_ && symbol == 0 ? map_->longest(rest) : Charsmap::Match{};
        key.size > 0) {
      writer.replace(begin, begin + key.size, key.replacement);
      return begin + key.size;
    }
    const std::size_t end = begin + (symbol > 0 ? symbol : utf8::size_from_lead(rest[0]));
    writer.keep(begin, end);
    return end;
  }

  PieceRules rules_;
  std::optional<Charsmap> map_;
  std::optional<Symbols> symbols_;
  AsciiMap ascii_;
  // The symbols, the keys that ascii_ does not cover, and the second characters of keys.
  PrefixFilter notable_;
  std::bitset<256> later_bytes_;
  std::bitset<1U << 16U> in_symbols_;  // The pairs of bytes.
};

}  // namespace

NormalizerPtr make_piece_normalizer(const PieceRules& rules, Kernel kernel, bool tuned) {
  return std::make_unique<PieceNormalizer>(rules, kernel, tuned);
}

bool leaves_one_space_before_each_word(const PieceRules& rules) {
  if (!rules.add_dummy_prefix || !rules.remove_extra_whitespaces ||
      rules.treat_whitespace_as_suffix || rules.charsmap.empty()) {
    return false;
  }
  const Charsmap map(rules.charsmap);
  const auto has_blank = [](const std::string& symbol) {
    return has_part(symbol, " ") || has_part(symbol, "▁");
  };
  return map.longest("▁").size > 0 && !has_part(map.replacements(), "▁") &&
         !has_part(map.replacements(), "  ") && std::ranges::none_of(rules.symbols, has_blank);
}

}  // namespace tokserve::tokenizers
