#include "tokenizers/formats/tiktoken/ranked_bpe.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>

#include "base/errors.hpp"
#include "base/hash.hpp"
#include "base/messages.hpp"
#include "base/utf8.hpp"
#include "tokenizers/unicode/byte_alphabet.hpp"

namespace tokserve::tokenizers {
namespace {

// Finds the last merge of each token, from the shortest to the longest. Until only two parts are
// left, a token's bytes can merge only into shorter tokens, whose merges are known by then.
class MergeFinder {
 public:
  explicit MergeFinder(const RankedTokens& tokens)
      : slots_(std::bit_ceil(tokens.size() * 3 / 2 + 1), kEmptySlot) {
    byte_ids_.fill(kNoToken);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (tokens.bytes[i].size() == 1) byte_ids_[utf8::byte(tokens.bytes[i][0])] = tokens.ids[i];
    }
    for (std::size_t byte = 0; byte < byte_ids_.size(); ++byte) {
      if (byte_ids_[byte] == kNoToken && utf8::can_occur(static_cast<char>(byte))) {
        throw LoadError("it is cut short or damaged: the byte " + std::to_string(byte) +
                        " has no token");
      }
    }
  }

  // Nothing if merging never makes the token. It has two bytes or more.
  std::optional<Merge> learn(std::string_view token, TokenId id) {
    parts_.clear();
    results_.clear();
    for (const char byte : token) parts_.push_back(byte_ids_[utf8::byte(byte)]);
    if (std::ranges::count(parts_, kNoToken) > 0) return std::nullopt;
    for (std::size_t i = 0; i + 1 < parts_.size(); ++i) results_.push_back(result_at(i));
    while (parts_.size() > 2) {
      const auto first = std::ranges::min_element(results_);
      if (*first == kNoToken) return std::nullopt;
      const auto at = static_cast<std::size_t>(first - results_.begin());
      parts_[at] = *first;
      parts_.erase(parts_.begin() + (first - results_.begin()) + 1);
      results_.erase(first);
      if (parts_.size() == 2) break;
      if (at > 0) results_[at - 1] = result_at(at - 1);
      if (at < results_.size()) results_[at] = result_at(at);
    }
    slot_at(0) = pair_at(0) << kIdBits | id;
    return Merge{parts_[0], parts_[1], id};
  }

 private:
  static constexpr unsigned kIdBits = std::bit_width(kNoToken);
  static constexpr std::uint64_t kEmptySlot = UINT64_MAX;  // Its result is kNoToken.

  [[nodiscard]] std::uint64_t pair_at(std::size_t at) const noexcept {
    return std::uint64_t{parts_[at]} << kIdBits | parts_[at + 1];
  }
  [[nodiscard]] std::uint64_t& slot_at(std::size_t at) noexcept {
    const std::uint64_t pair = pair_at(at);
    for (std::size_t i = hash_words(pair, 0);; ++i) {
      std::uint64_t& slot = slots_[i & (slots_.size() - 1)];
      if (slot == kEmptySlot || slot >> kIdBits == pair) return slot;
    }
  }
  [[nodiscard]] TokenId result_at(std::size_t at) noexcept {
    return static_cast<TokenId>(slot_at(at) & kNoToken);
  }

  std::array<TokenId, 256> byte_ids_{};
  std::vector<std::uint64_t> slots_;  // A pair of ids, above the one that they merge into.
  std::vector<TokenId> parts_;
  std::vector<TokenId> results_;  // Of each part and the next.
};

Vocabulary spell_ranked_tokens(const RankedTokens& tokens) {
  Vocabulary vocabulary;
  vocabulary.reserve(tokens.size());
  std::array<char, 2 * RankedTokens::kMostTokenBytes + utf8::kMaxBytes> spelled{};
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view token = tokens.bytes[i];
    if (token.size() > RankedTokens::kMostTokenBytes) {
      throw LoadError("the token " + in_quotes(token) + " is longer than " +
                      std::to_string(RankedTokens::kMostTokenBytes) + " bytes");
    }
    std::size_t size = 0;
    for (const char byte : token)
      size += utf8::encode(byte_alphabet::kLetters[utf8::byte(byte)], &spelled[size]);
    vocabulary.add({spelled.data(), size}, tokens.ids[i]);
    if (vocabulary.size() == i)
      throw LoadError("the token " + in_quotes(token) + " is there twice");
  }
  return vocabulary;
}

std::vector<Merge> find_merges_of_ranks(const RankedTokens& tokens) {
  std::vector<std::vector<std::uint32_t>> by_size(RankedTokens::kMostTokenBytes + 1);
  for (std::uint32_t i = 0; i < tokens.size(); ++i) by_size[tokens.bytes[i].size()].push_back(i);

  MergeFinder finder(tokens);
  constexpr Merge kNoMerge{kNoToken, kNoToken, kNoToken};
  std::vector<Merge> merges(tokens.size(), kNoMerge);
  for (std::size_t size = 2; size < by_size.size(); ++size) {
    for (const std::uint32_t i : by_size[size])
      merges[i] = finder.learn(tokens.bytes[i], tokens.ids[i]).value_or(kNoMerge);
  }
  std::erase_if(merges, [](const Merge& merge) { return merge.result == kNoToken; });
  return merges;
}

}  // namespace

BpeDefinition bpe_of_ranks(const RankedTokens& tokens) {
  BpeDefinition bpe;
  bpe.vocabulary = spell_ranked_tokens(tokens);
  bpe.merges = find_merges_of_ranks(tokens);
  bpe.ignore_merges = true;  // tiktoken looks up the whole word first.
  return bpe;
}

}  // namespace tokserve::tokenizers
