#include <algorithm>
#include <catch2/catch.hpp>
#include <map>
#include <ranges>
#include <string>
#include <vector>

#include "tests/core/chunking/sample_documents.hpp"
#include "tests/core/chunking/support.hpp"

namespace tokserve::core {
namespace {

// Checks a document's chunks by encoding slices of it, and tallies the cases that it saw.
class DocumentChecker {
 public:
  DocumentChecker(const ChunkRequest& request, const SampleDocument& sample,
                  std::map<std::string, int>& seen)
      : request_(request), sample_(sample), seen_(seen) {}

  void check_next(const ChunkView& chunk) {
    const auto begin = static_cast<std::size_t>(chunk.text.data() - sample_.text.data());
    const std::size_t end = begin + chunk.text.size();
    INFO("bytes " << begin << " to " << end << ", after " << joint_);
    REQUIRE(end > joint_);
    REQUIRE(std::ranges::equal(*chunk.ids, ids_between(begin, end)));
    REQUIRE(chunk.count <= *request_.chunking.max_tokens);
    check_overlap(begin, end);
    check_end(end);
    REQUIRE(chunk.headings.has_value() == is_markdown());
    if (is_markdown()) check_headings(chunk, end);
    earlier_begin_ = begin;
    joint_ = end;
  }

  [[nodiscard]] bool has_covered_text() const { return joint_ == sample_.text.size(); }

 private:
  using Block = SampleDocument::Block;

  static bool cuts(Block block, std::size_t position) {
    return block.begin < position && position < block.end;
  }
  [[nodiscard]] bool is_markdown() const {
    return request_.chunking.format == ChunkFormat::kMarkdown;
  }
  [[nodiscard]] std::string slice(std::size_t begin, std::size_t end) const {
    return sample_.text.substr(begin, end - begin);
  }
  [[nodiscard]] std::vector<tokenizers::TokenId> ids_between(std::size_t begin,
                                                             std::size_t end) const {
    return ids_of(*request_.model, *request_.chunking.prefix + slice(begin, end),
                  *request_.options.add_special_tokens);
  }
  [[nodiscard]] bool fits(std::size_t begin, std::size_t end) const {
    return ids_between(begin, end).size() <= *request_.chunking.max_tokens;
  }
  [[nodiscard]] std::size_t skip_blank(std::size_t position) const {
    return std::min(sample_.text.find_first_not_of(" \r\n>", position), sample_.text.size());
  }

  // Where the run of headings that ends at a position begins, or else that position.
  [[nodiscard]] std::size_t before_headings(std::size_t position) const {
    for (const SampleDocument::Heading& heading : std::views::reverse(sample_.headings)) {
      if (heading.block.end <= position && skip_blank(heading.block.end) >= position)
        position = heading.block.begin;
    }
    return position;
  }
  [[nodiscard]] bool fits_overlap(std::size_t begin) const {
    return ids_of(*request_.model, slice(begin, joint_), false).size() <=
           *request_.chunking.overlap_tokens;
  }

  // There is no overlap only if the last word is too much for it, or for the chunk.
  void check_lack_of_overlap(std::size_t end) const {
    if (joint_ == 0 || request_.chunking.overlap_tokens == 0U || skip_blank(joint_) >= end) return;
    const std::size_t last = sample_.text.find_last_not_of(" \r\n", joint_ - 1);
    const std::size_t word = sample_.text.find_last_of(" \n", last) + 1;
    if (earlier_begin_ < word && word < joint_ && fits_overlap(word))
      REQUIRE_FALSE(fits(word, end));
  }

  void check_overlap(std::size_t begin, std::size_t end) {
    REQUIRE(begin <= joint_);
    if (begin == joint_) return check_lack_of_overlap(end);
    ++seen_["overlaps"];
    REQUIRE(begin > earlier_begin_);
    REQUIRE(fits_overlap(begin));
  }

  void check_end(std::size_t end) {
    for (const Block block : sample_.whole_blocks) {
      if (!cuts(block, end)) continue;
      REQUIRE_FALSE(fits(before_headings(block.begin), block.end));
      ++seen_[fits(block.begin, block.end) ? "blocks cut for a heading" : "cut blocks"];
    }
    // The rest of its line may be a quote's mark, and headings may stand before it.
    for (const Block row : sample_.rows) {
      if (row.begin >= joint_ && cuts(row, end)) REQUIRE_FALSE(fits(joint_, skip_blank(row.end)));
    }
  }

  void check_headings(const ChunkView& chunk, std::size_t end) {
    std::size_t body = skip_blank(joint_);
    std::vector<const SampleDocument::Heading*> path;
    for (const SampleDocument::Heading& heading : sample_.headings) {
      if (heading.block.end <= end && skip_blank(heading.block.end) >= end)
        check_last(heading, end);
      if (heading.block.begin > body || heading.block.begin >= end) continue;
      body = std::max(body, skip_blank(heading.block.end));
      std::erase_if(path, [&](const auto* outer) { return outer->level >= heading.level; });
      path.push_back(&heading);
    }
    std::vector<std::string> titles(path.size());
    std::ranges::transform(path, titles.begin(), &SampleDocument::Heading::title);
    REQUIRE(std::vector(chunk.headings->begin(), chunk.headings->end()) == titles);
    if (titles.size() > 1) ++seen_["paths"];
  }

  // A chunk ends on a heading only where nothing after its headings can join them.
  void check_last(const SampleDocument::Heading& last, std::size_t end) const {
    if (end == sample_.text.size() || last.block.end <= joint_) return;
    std::size_t body = skip_blank(last.block.end);
    for (const SampleDocument::Heading& heading : sample_.headings) {
      if (heading.block.begin == body) body = skip_blank(heading.block.end);
    }
    if (body < sample_.text.size()) REQUIRE_FALSE(fits(joint_, body + 1));
  }

  const ChunkRequest& request_;
  const SampleDocument& sample_;
  std::map<std::string, int>& seen_;
  std::size_t earlier_begin_ = 0;
  std::size_t joint_ = 0;  // Where the chunk before ended.
};

TEST_CASE("chunks of Markdown and code keep every promise", "[chunk][property]") {
  const std::string family = GENERATE("wordpiece", "byte_bpe", "sentencepiece_bpe", "unigram");
  const auto model = load_family(family);
  std::mt19937 random(chunking_seed());
  std::map<std::string, int> seen;
  ChunkTask task;

  for (int round = 0; round < 80; ++round) {
    const bool is_markdown = round % 4 != 0;
    const SampleDocument sample = is_markdown ? random_markdown(random) : random_code(random);
    ChunkRequest request = random_chunk_request(*model, random);
    request.chunking.format = is_markdown ? ChunkFormat::kMarkdown : ChunkFormat::kCode;
    request.texts = {sample.text};
    INFO(family << ", seed " << chunking_seed() << ", round " << round << ", max_tokens "
                << *request.chunking.max_tokens << ", overlap " << *request.chunking.overlap_tokens
                << ": " << sample.text);
    run_stepwise(task, request);
    DocumentChecker checker(request, sample, seen);
    task.result().for_each_chunk(request, 0,
                                 [&](const ChunkView& chunk) { checker.check_next(chunk); });
    REQUIRE(checker.has_covered_text());
  }
  for (const char* kind : {"overlaps", "cut blocks", "paths", "blocks cut for a heading"}) {
    INFO(family << " had no " << kind);
    CHECK(seen[kind] > 0);
  }
}

}  // namespace
}  // namespace tokserve::core
