#include "tokenizers/normalizers/piece_normalizer.hpp"

#include <algorithm>
#include <bitset>
#include <memory>
#include <optional>
#include <set>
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

bool ends_in_word(std::string_view text) {
  return !text.empty() && !text.ends_with(' ') && !text.ends_with("▁");
}

class PieceNormalizer final : public Normalizer {
 public:
  PieceNormalizer(const PieceRules& rules, Kernel kernel, bool tuned)
      : rules_(rules), ascii_(kernel), notable_(kernel) {
    if (!rules.charsmap.empty()) add_map(Charsmap(rules.charsmap));
    const auto has_space = [](const std::string& symbol) {
      return symbol.find(' ') != std::string::npos;
    };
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
    const std::string right = utf8::encode(after);
    if (!knows_keys_ || later_characters_.contains(right) ||
        in_symbols_[pair_of(left.back(), right.front())])
      return false;
    if (!rules_.remove_extra_whitespaces) return true;
    // What becomes of whitespace depends on both sides, so the left must not end in any.
    const Charsmap::Match key = map_ ? map_->longest(left) : Charsmap::Match{};
    return (long_keys_end_in_words_ || !later_characters_.contains(left)) && ends_in_word(left) &&
           (key.size == 0 || ends_in_word(key.replacement));
  }

 private:
  static std::size_t pair_of(char first, char second) noexcept {
    return std::size_t{utf8::byte(first)} << 8U | utf8::byte(second);
  }

  void add_map(Charsmap charsmap) {
    const Charsmap::Outline outline = map_.emplace(std::move(charsmap)).outline();
    knows_keys_ = outline.is_complete;
    later_characters_ = outline.later_characters;
    long_keys_end_in_words_ = std::ranges::all_of(outline.long_replacements, ends_in_word);
    for (const std::string& key : outline.single_keys) {
      const std::string_view replacement = map_->longest(key).replacement;
      if (key.size() == 1 && replacement.size() == 1) {
        ascii_.set(key[0], replacement[0]);
      } else {
        notable_.add(key);
      }
    }
    for (const std::string& character : later_characters_) notable_.add(character);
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
  // The symbols, the keys that ascii_ does not cover, and the later characters of keys.
  PrefixFilter notable_;
  bool knows_keys_ = true;
  std::set<std::string> later_characters_;  // Of keys.
  bool long_keys_end_in_words_ = true;
  std::bitset<1U << 16U> in_symbols_;  // The pairs of bytes.
};

}  // namespace

NormalizerPtr make_piece_normalizer(const PieceRules& rules, Kernel kernel, bool tuned) {
  return std::make_unique<PieceNormalizer>(rules, kernel, tuned);
}

}  // namespace tokserve::tokenizers
