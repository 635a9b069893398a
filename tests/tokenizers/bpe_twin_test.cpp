// The tuned kinds of BPE against the general one, on random models that no trainer would make:
// ranks in any order, several merges for a token, and tokens that cut characters anywhere.

#include <array>
#include <catch2/catch.hpp>
#include <map>

#include "tests/tokenizers/random_text.hpp"
#include "tests/tokenizers/support.hpp"
#include "tokenizers/models/byte_bpe.hpp"
#include "tokenizers/models/merge_word.hpp"
#include "tokenizers/models/spaced_bpe.hpp"
#include "tokenizers/unicode/byte_alphabet.hpp"

namespace tokserve::tokenizers {
namespace {

using Strings = std::vector<std::string>;

// Few, and with bytes in common.
constexpr std::array kCharacters = {"a", " ", "é", "ж", "и", "世", "丸", "界", "😀"};

Strings spelled_bytes(std::string_view word) {
  Strings letters;
  for (const char c : word) letters.push_back(utf8::encode(byte_alphabet::kLetters[utf8::byte(c)]));
  return letters;
}

Strings marked_characters(std::string_view word) {
  Strings letters;
  for (const char32_t c : utf8::to_code_points(word)) {
    letters.push_back(utf8::encode(c == ' ' ? U'▁' : c));
  }
  return letters;
}

using Spell = Strings (*)(std::string_view);

std::string random_run(Random& random, std::size_t most_repeats) {
  return random_string(random, std::array{random_string(random, kCharacters, 2)}, most_repeats);
}

// `tokens` are the model's before any merge.
BpeDefinition random_model(Random& random, Strings tokens, Spell spell) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (std::size_t n = random() % 150; n > 0; --n) {
    Strings parts = spell(n % 4 == 0 ? random_run(random, 5)
                                     : random_string(random, kCharacters, 1 + random() % 3));
    if (std::ranges::find(parts, "界") != parts.end()) continue;  // It falls back to bytes.
    for (std::size_t merges = random() % 8; merges > 0 && parts.size() > 1; --merges) {
      const auto left = parts.begin() + static_cast<std::ptrdiff_t>(random() % (parts.size() - 1));
      pairs.emplace_back(left[0], left[1]);
      tokens.push_back(left[0] += left[1]);
      parts.erase(left + 1);
    }
  }
  for (std::size_t n = random() % 2 == 0 ? 0 : pairs.size() / 4; n > 0; --n) {
    std::swap(pairs[random() % pairs.size()], pairs[random() % pairs.size()]);
  }
  std::ranges::shuffle(tokens, random);

  BpeDefinition bpe;
  for (const std::string& token : tokens) {
    if (!bpe.vocabulary.find(token)) bpe.vocabulary.add(token, 2 * bpe.vocabulary.size());
  }
  const auto id = [&](const std::string& token) {
    return bpe.vocabulary.find(token).value_or(kNoToken);
  };
  for (const auto& [left, right] : pairs) {
    bpe.merges.push_back({id(left), id(right), id(left + right)});
  }
  return bpe;
}

// The ids, each followed by where it ends, in characters or in bytes.
std::vector<std::size_t> described(std::span<const WordToken> tokens, std::string_view word,
                                   bool counts_characters) {
  std::vector<std::size_t> values;
  for (const auto [id, span] : tokens) {
    const std::string_view before = word.substr(0, span.end);
    const auto starts = before.size() - static_cast<std::size_t>(
                                            std::ranges::count_if(before, utf8::is_continuation));
    values.insert(values.end(), {id, counts_characters ? starts : before.size()});
  }
  return values;
}

void require_same_tokens(Random& random, const TokenModel& tuned, const TokenModel& plain,
                         Spell spell) {
  Strings words;
  for (int n = 0; n < 60; ++n)
    words.push_back(random_string(random, kCharacters, n % 10 == 0 ? 63 : 6));
  for (int n = 0; n < 20; ++n) words.push_back(random_run(random, 15) + random_run(random, 15));
  ModelScratch scratch;
  WordBatch batch;
  std::vector<TextBuffer> padded(words.size());
  for (std::size_t i = 0; i < words.size(); ++i)
    batch.words.push_back(padded[i].hold(words[i]).bytes);
  tuned.encode_all(batch, scratch);

  const bool counts_characters = spell == marked_characters;
  for (std::size_t i = 0, begin = 0; i < words.size(); begin = batch.ends[i++]) {
    std::string spelled;
    for (const std::string& letter : spell(words[i])) spelled += letter;
    Buffer<WordToken> tokens;
    plain.encode(spelled, scratch, tokens);
    const auto expected = described(tokens, spelled, true);
    tokens.clear();
    tuned.encode(words[i], scratch, tokens);
    const auto together = std::span(batch.tokens).subspan(begin, batch.ends[i] - begin);
    CAPTURE(words[i]);
    REQUIRE(described(tokens, words[i], counts_characters) == expected);
    REQUIRE(described(together, words[i], counts_characters) == expected);
  }
}

std::vector<TokenId> ids_of(std::span<const WordToken> tokens) {
  std::vector<TokenId> ids;
  for (const WordToken& token : tokens) ids.push_back(token.id);
  return ids;
}

void require_same_ids_for_endless_word(Random& random, const TokenModel& model, Spell spell) {
  std::string word;
  while (word.size() < 3 * TokenModel::kLongWord) {
    const std::string part = random_string(random, kCharacters, 3);
    for (auto repeats = random() % 50 == 0 ? 300 : 1; repeats > 0; --repeats) word += part;
  }
  if (model.kind() == TokenModel::Kind::kBpe) {
    const Strings letters = spell(std::exchange(word, ""));
    for (const std::string& letter : letters) word += letter;
  }
  ModelScratch scratch;
  Buffer<WordToken> tokens;
  model.encode(word, scratch, tokens);
  Buffer<TokenId> ids;
  ids.push_back(7);
  REQUIRE(model.append_ids(word, scratch, ids));
  REQUIRE(ids[0] == 7);
  REQUIRE(std::vector(ids.begin() + 1, ids.end()) == ids_of(tokens));
}

}  // namespace

TEST_CASE("byte-level BPE gives the tokens of general BPE, whatever the merges", "[twin]") {
  CAPTURE(seed());
  Random random(seed());
  Strings letters;
  for (const char32_t letter : byte_alphabet::kLetters) letters.push_back(utf8::encode(letter));
  for (std::size_t n = 0; n < 300; ++n) {
    BpeDefinition bpe = random_model(random, letters, spelled_bytes);
    bpe.ignore_merges = n % 3 == 0;
    REQUIRE(can_take_bytes(bpe));
    const Kernel kernel = supported_kernels()[n % supported_kernels().size()];
    require_same_tokens(random, *make_byte_bpe(bpe, kernel), *make_bpe(bpe), spelled_bytes);
    if (n % 30 != 0) continue;
    require_same_ids_for_endless_word(random, *make_byte_bpe(bpe, kernel), spelled_bytes);
    require_same_ids_for_endless_word(random, *make_bpe(bpe), spelled_bytes);
  }
}

TEST_CASE("BPE that respells spaces gives the tokens of general BPE, whatever the merges",
          "[twin]") {
  CAPTURE(seed());
  Random random(seed());
  Strings letters = marked_characters("a éжи世丸😀");
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  for (std::size_t byte = 0; byte < 256; ++byte) {
    letters.push_back({'<', '0', 'x', kDigits[byte / 16], kDigits[byte % 16], '>'});
  }
  for (std::size_t n = 0; n < 100; ++n) {
    BpeDefinition bpe = random_model(random, letters, marked_characters);
    bpe.byte_fallback = true;
    REQUIRE(can_take_spaces(bpe, U'▁'));
    const Kernel kernel = supported_kernels()[n % supported_kernels().size()];
    require_same_tokens(random, *make_spaced_bpe(bpe, U'▁', kernel), *make_bpe(bpe),
                        marked_characters);
    if (n % 20 != 0) continue;
    require_same_ids_for_endless_word(random, *make_spaced_bpe(bpe, U'▁', kernel),
                                      marked_characters);
  }
}

TEST_CASE("merging in windows gives the tokens of the whole word, or gives up", "[twin]") {
  CAPTURE(seed());
  Random random(seed());
  ModelScratch scratch;
  std::array<int, 2> outcomes{};
  for (int n = 0; n < 2000; ++n) {
    std::vector<Merge> list;
    for (TokenId made = 3; made < 20; ++made) {
      const auto part = [&] {
        return static_cast<TokenId>(random() % made % (1 + random() % made));
      };
      list.push_back({part(), part(), made});
    }
    if (n % 2 == 0) std::ranges::shuffle(list, random);
    const PairRanks ranks(list);
    Buffer<TokenId> symbols;
    Buffer<WordToken> tokens;
    for (std::size_t i = 0, size = random() % 100; i < size; ++i) {
      symbols.push_back(static_cast<TokenId>(random() % 3));
      tokens.push_back({symbols.back(), Span::of(i, i + 1)});
    }
    merge_word(ranks, tokens, scratch);
    // So small that the end of one often matters.
    const bool is_merged = merge_in_windows(ranks, symbols, 0, scratch, 8 + random() % 16);
    ++outcomes.at(is_merged ? 1 : 0);
    if (is_merged) REQUIRE(std::vector(symbols.begin(), symbols.end()) == ids_of(tokens));
  }
  CHECK(outcomes[0] > 100);
  CHECK(outcomes[1] > 100);
}

TEST_CASE("the perfect hash finds each pair's last rank, and no other pair", "[twin]") {
  CAPTURE(seed());
  Random random(seed());
  for (const std::size_t size : {0U, 1U, 7U, 5000U}) {
    std::vector<Merge> list;
    std::map<std::pair<TokenId, TokenId>, std::uint32_t> expected;
    while (list.size() < size) {
      const Merge merge{static_cast<TokenId>(random() % 100), static_cast<TokenId>(random() % 100),
                        0};
      expected[{merge.left, merge.right}] = static_cast<std::uint32_t>(list.size());
      list.push_back(merge);
    }
    const PairRanks ranks(list);
    std::map<std::pair<TokenId, TokenId>, std::uint32_t> found;
    for (TokenId pair = 0; pair < 110 * 110; ++pair) {
      const std::uint32_t rank = ranks.view().rank(pair / 110, pair % 110);
      if (rank != PairRanks::kNoRank) found[{pair / 110, pair % 110}] = rank;
    }
    CHECK((found == expected));
    CHECK(ranks.view().rank(kNoToken, kNoToken) == PairRanks::kNoRank);
  }
}

}  // namespace tokserve::tokenizers
