#include <algorithm>
#include <array>
#include <catch2/catch.hpp>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/utf8.hpp"
#include "tests/core/chunking/support.hpp"

namespace tokserve::core {
namespace {

using Places = std::set<std::size_t>;

std::size_t units_in(std::string_view text, tokenizers::OffsetUnit unit) {
  if (unit == tokenizers::OffsetUnit::kByte) return text.size();
  std::size_t units = 0;
  for (const char32_t code : utf8::to_code_points(text)) {
    units += unit == tokenizers::OffsetUnit::kUtf16 && code > 0xFFFF ? 2 : 1;
  }
  return units;
}

// Checks one text's chunks by encoding slices of it, and tallies the kinds of chunk that it saw.
class PromiseChecker {
 public:
  PromiseChecker(const ChunkRequest& request, const SampleText& sample,
                 std::map<std::string, int>& seen)
      : request_(request), sample_(sample), text_(sample.text), seen_(seen) {}

  // Returns the ids that the chunk must have.
  std::vector<tokenizers::TokenId> check_next(const ChunkedTexts::Chunk& chunk) {
    begin_ = chunk.bytes.start;
    end_ = chunk.bytes.end;
    INFO("bytes " << begin_ << " to " << end_ << ", after " << joint_ << ": "
                  << slice(earlier_begin_, begin_) << '[' << slice(begin_, joint_) << '|'
                  << slice(joint_, end_) << ']' << text_.substr(end_, 60));
    REQUIRE(begin_ <= joint_);
    REQUIRE(end_ > joint_);
    REQUIRE(utf8::is_valid(slice(begin_, end_)));
    const tokenizers::OffsetUnit unit = *request_.options.offset_unit;
    REQUIRE(chunk.offset.start == units_in(slice(0, begin_), unit));
    REQUIRE(chunk.offset.end == units_in(slice(0, end_), unit));

    std::vector<tokenizers::TokenId> ids = ids_between(begin_, end_);
    REQUIRE(chunk.count == ids.size());
    REQUIRE(chunk.count <= *request_.chunking.max_tokens);
    check_kind_of_end();
    check_overlap(check_end());
    earlier_begin_ = begin_;
    joint_ = end_;
    return ids;
  }

  [[nodiscard]] bool has_covered_text() const { return joint_ == text_.size(); }

 private:
  [[nodiscard]] std::string_view slice(std::size_t begin, std::size_t end) const {
    return text_.substr(begin, end - begin);
  }
  [[nodiscard]] std::vector<tokenizers::TokenId> ids_between(std::size_t begin,
                                                             std::size_t end) const {
    return ids_of(*request_.model, std::string(*request_.chunking.prefix).append(slice(begin, end)),
                  *request_.options.add_special_tokens);
  }
  [[nodiscard]] bool fits(std::size_t begin, std::size_t end) const {
    return ids_between(begin, end).size() <= *request_.chunking.max_tokens;
  }
  // A word may have fewer tokens with a space after it.
  [[nodiscard]] bool fits_also_trimmed(std::size_t begin, std::size_t end) const {
    return fits(begin, end) && (text_[end - 1] != ' ' || fits(begin, end - 1));
  }
  [[nodiscard]] bool fits_with_any_overlap(std::size_t end) const {
    constexpr std::size_t kTokensOfJoin = 3;
    const std::size_t overlap = joint_ == 0 ? 0 : *request_.chunking.overlap_tokens;
    return overlap == 0 || ids_between(joint_, end).size() + overlap + kTokensOfJoin <=
                               *request_.chunking.max_tokens;
  }
  [[nodiscard]] bool fits_overlap(std::size_t begin) const {
    return ids_of(*request_.model, slice(begin, joint_), false).size() <=
           request_.chunking.overlap_tokens;
  }
  static std::size_t first_after(const Places& places, std::size_t position, std::size_t limit) {
    const auto next = places.upper_bound(position);
    return next == places.end() ? limit : std::min(*next, limit);
  }

  // Whatever the overlap, a chunk ends at a worse kind of place only if it can reach no better one.
  void check_kind_of_end() const {
    for (const Places* places :
         {&sample_.sentence_ends, &sample_.line_ends, &sample_.space_edges}) {
      if (places->contains(end_)) return;
      const std::size_t first = first_after(*places, joint_, text_.size());
      REQUIRE(first > end_);
      REQUIRE_FALSE((fits(begin_, first) && fits(joint_, first)));
    }
  }

  // Returns where the first new piece ends, or a later place if that is not known.
  std::size_t check_end() {
    // The end of a word may have quite other tokens after an overlap than it has after the prefix.
    const bool joins_word =
        request_.chunking.prefix == "the" ||
        (!sample_.space_edges.contains(joint_) && !sample_.sentence_ends.contains(joint_));
    if (joint_ > 0 && joins_word && *request_.chunking.overlap_tokens > 0) return end_;
    std::size_t limit = text_.size() + 1;
    for (const auto& [kind, places] :
         {std::pair{"sentences", &sample_.sentence_ends}, std::pair{"lines", &sample_.line_ends},
          std::pair{"words", &sample_.space_edges}}) {
      INFO("by " << kind);
      const std::size_t first = first_after(*places, joint_, limit);
      // Of these, the overlap gives way only to a whole sentence.
      const bool is_whole =
          places == &sample_.sentence_ends && (joint_ == 0 || places->contains(joint_));
      if (first < limit && fits(joint_, first)) {
        if (!is_whole && !fits_with_any_overlap(first)) return end_;
        REQUIRE(places->contains(end_));
        const std::size_t next = first_after(*places, end_, limit);
        REQUIRE((next == limit || !fits(begin_, next)));
        ++seen_[kind];
        return first;
      }
      limit = first;
      REQUIRE(end_ < limit);
    }
    const std::string_view word = slice(joint_, limit);
    if (std::ranges::all_of(word, [](char c) { return c >= 'a' && c <= 'z'; })) {
      REQUIRE((end_ + 1 == limit || !fits(begin_, end_ + 1)));
      ++seen_["characters"];
    }
    return end_;
  }

  // The last of the places before a position, if that is inside the chunk before.
  [[nodiscard]] std::optional<std::size_t> last_before(const Places& places,
                                                       std::size_t position) const {
    const auto here = places.lower_bound(position);
    if (here == places.begin() || *std::prev(here) <= earlier_begin_) return std::nullopt;
    return *std::prev(here);
  }

  void check_overlap(std::size_t first_piece_end) {
    if (request_.chunking.overlap_tokens == 0U || joint_ == 0) {
      REQUIRE(begin_ == joint_);
      return;
    }
    REQUIRE(begin_ > earlier_begin_);
    REQUIRE(fits_overlap(begin_));
    const auto further = last_before(sample_.sentence_ends, begin_);
    if (further && fits_overlap(*further)) {
      REQUIRE_FALSE(fits_also_trimmed(*further, first_piece_end));
      ++seen_["shortened overlaps"];
    }
    if (begin_ < joint_) {
      ++seen_[sample_.sentence_ends.contains(begin_) ? "overlaps" : "overlaps inside sentences"];
      return;
    }
    const auto word =
        last_before(sample_.space_edges, text_.find_last_not_of(" \r\n", joint_ - 1) + 1);
    if (word && fits_overlap(*word)) REQUIRE_FALSE(fits_also_trimmed(*word, first_piece_end));
  }

  const ChunkRequest& request_;
  const SampleText& sample_;
  std::string_view text_;
  std::map<std::string, int>& seen_;
  std::size_t earlier_begin_ = 0;
  std::size_t joint_ = 0;  // Where the chunk before ended.
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

TEST_CASE("chunks keep every promise, on random texts and options", "[chunk][property]") {
  const std::string family = GENERATE("wordpiece", "byte_bpe", "sentencepiece_bpe", "unigram");
  const auto model = load_family(family);
  std::mt19937 random(chunking_seed());
  std::map<std::string, int> seen;
  ChunkTask task;

  for (int round = 0; round < 50; ++round) {
    const std::array samples = {random_sample_text(random), random_sample_text(random)};
    ChunkRequest request = random_chunk_request(*model, random);
    request.texts = {samples[0].text, samples[1].text};
    run_stepwise(task, request);
    const ChunkedTexts& result = task.result();
    REQUIRE(result.text_ends.size() == samples.size());

    std::vector<tokenizers::TokenId> ids;
    std::size_t next = 0;
    for (std::size_t row = 0; row < samples.size(); ++row) {
      INFO(family << ", seed " << chunking_seed() << ", round " << round << ", max_tokens "
                  << *request.chunking.max_tokens << ", overlap "
                  << *request.chunking.overlap_tokens << ", prefix \"" << *request.chunking.prefix
                  << "\": " << samples[row].text);
      PromiseChecker checker(request, samples[row], seen);
      for (; next < result.text_ends[row]; ++next) {
        std::ranges::copy(checker.check_next(result.chunks[next]), std::back_inserter(ids));
      }
      REQUIRE(checker.has_covered_text());
    }
    REQUIRE(std::ranges::equal(ids, result.ids));
  }
  for (const char* kind : {"sentences", "lines", "words", "characters", "overlaps",
                           "overlaps inside sentences", "shortened overlaps"}) {
    INFO(family << " had no chunk of " << kind);
    CHECK(seen[kind] > 0);
  }
}

TEST_CASE("max_chunks gives the first chunks of the whole answer", "[chunk][property]") {
  const auto model = load_family(GENERATE("wordpiece", "byte_bpe", "sentencepiece_bpe", "unigram"));
  std::mt19937 random(chunking_seed());
  for (int round = 0; round < 20; ++round) {
    const SampleText sample = random_sample_text(random);
    ChunkRequest request = random_chunk_request(*model, random);
    request.texts = {sample.text};
    std::vector<std::string> first = chunk_texts(request);
    request.chunking.max_chunks = 1 + random() % 10;
    first.resize(std::min(first.size(), *request.chunking.max_chunks));
    REQUIRE(chunk_texts(request) == first);
  }
}

}  // namespace
}  // namespace tokserve::core
