#include "tokenizers/formats/tiktoken/rank_file.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "base/messages.hpp"
#include "tokenizers/formats/base64.hpp"
#include "tokenizers/formats/file_text.hpp"
#include "tokenizers/formats/tiktoken/known_encodings.hpp"

namespace tokserve::tokenizers {
namespace {

// Goes through the lines that are not blank. They end in LF, CRLF or CR.
class RankLines {
 public:
  explicit RankLines(std::string_view text) noexcept : text_(without_bom(text)) {}

  [[nodiscard]] bool next() noexcept {
    skip([](char c) { return is_blank(c) || is_break(c); });
    begin_ = at_;
    token_ = take_field();
    rank_ = take_field();
    has_more_ = !take_field().empty();
    return !token_.empty();
  }

  // The line's rank, with its token in `bytes`. Nothing if it is no such line.
  [[nodiscard]] std::optional<std::uint64_t> read(std::string& bytes) const {
    std::uint64_t rank = 0;
    const auto [end, error] = std::from_chars(rank_.begin(), rank_.end(), rank);
    // Whisper's file has the empty token, as "=".
    const bool is_padded = token_.size() % 4 == 0 || token_ == "=";
    if (has_more_ || error != std::errc() || end != rank_.end() || !is_padded) return std::nullopt;
    return decode_base64(token_, bytes) ? std::optional(rank) : std::nullopt;
  }

  [[noreturn]] void fail(const std::string& problem) const {
    const std::string_view before = text_.substr(0, begin_);
    const auto breaks =
        std::max(std::ranges::count(before, '\n'), std::ranges::count(before, '\r'));
    throw LoadError(std::string(at_ == text_.size() ? "it is cut short or damaged: " : "") +
                    "line " + std::to_string(breaks + 1) + ", " +
                    in_quotes(text_.substr(begin_, at_ - begin_)) + ", " + problem);
  }

 private:
  static bool is_blank(char c) noexcept { return c == ' ' || c == '\t'; }
  static bool is_break(char c) noexcept { return c == '\n' || c == '\r'; }

  template <typename Is>
  void skip(Is is) noexcept {
    while (at_ < text_.size() && is(text_[at_])) ++at_;
  }
  std::string_view take_field() noexcept {
    skip(is_blank);
    const std::size_t begin = at_;
    skip([](char c) { return !is_blank(c) && !is_break(c); });
    return text_.substr(begin, at_ - begin);
  }

  std::string_view text_;
  std::size_t begin_ = 0;
  std::size_t at_ = 0;
  std::string_view token_;
  std::string_view rank_;
  bool has_more_ = false;
};

RankedTokens sorted_by_rank(const RankedTokens& tokens) {
  std::vector<std::uint32_t> order(tokens.size());
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::sort(order, {}, [&tokens](std::uint32_t i) { return tokens.ids[i]; });
  RankedTokens sorted;
  for (const std::uint32_t i : order) sorted.add(tokens.bytes[i], tokens.ids[i]);
  return sorted;
}

}  // namespace

bool is_rank_file(const ModelFiles& files) {
  constexpr std::size_t kStartBytes = 2 * RankedTokens::kMostTokenBytes;
  RankLines lines(std::string_view(files.tokenizer.content).substr(0, kStartBytes));
  std::string bytes;
  return lines.next() && lines.read(bytes);
}

RankedTokens parse_rank_file(std::string_view text) {
  RankedTokens tokens;
  std::vector<bool> is_taken(kIdLimit);
  std::string bytes;
  for (RankLines lines(text); lines.next();) {
    const auto rank = lines.read(bytes);
    if (!rank) lines.fail("must be a token in base64 and its rank");
    if (*rank >= kIdLimit) lines.fail("must have a rank below " + std::to_string(kIdLimit));
    if (is_taken[*rank]) lines.fail("has the rank of an earlier line");
    is_taken[*rank] = true;
    tokens.add(bytes, static_cast<TokenId>(*rank));
  }
  if (!std::ranges::is_sorted(tokens.ids)) tokens = sorted_by_rank(tokens);
  return tokens;
}

TokenizerSpec read_rank_file(const ModelFiles& files) {
  return in_file(files.tokenizer, [&files] {
    const RankedTokens tokens = parse_rank_file(files.tokenizer.content);
    return spec_of_ranks(tokens, choose_encoding(RankFingerprint::of(tokens), files.rank_file),
                         "the pattern setting");
  });
}

}  // namespace tokserve::tokenizers
