#include "core/runtime/history_cache.hpp"

#include <catch2/catch.hpp>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "tokenizers/added_tokens/control_tokens.hpp"

namespace tokserve::core {
namespace {

using tokenizers::Author;

// About 1 KB, and another text for each number.
struct NumberedBlock {
  explicit NumberedBlock(std::size_t number)
      : text(std::to_string(number) + std::string(1000, 'a')),
        authors(text.size(), Author::kRequest) {}

  [[nodiscard]] tokenizers::PromptBlock view() const { return {start, text, authors}; }

  tokenizers::PromptBlock::Start start;
  std::string text;
  std::vector<Author> authors;
};

// Does as the engine does, and returns whether the block was found.
bool send_block(HistoryCache& cache, std::size_t number, HistoryScope scope = {}) {
  HistoryCache::View view(cache, std::move(scope));
  const NumberedBlock block(number);
  const std::vector<tokenizers::TokenId> expected(200, static_cast<tokenizers::TokenId>(number));
  Buffer<tokenizers::TokenId> ids;
  const tokenizers::History::Lookup lookup = view.recall(block.view(), ids);
  if (lookup.running_score) {
    CHECK(std::vector(ids.begin(), ids.end()) == expected);
  } else {
    view.keep(lookup.key, block.view(), expected, 0);
  }
  return lookup.running_score.has_value();
}

TEST_CASE("an entry is of no block that differs in anything, whatever its hash", "[history]") {
  NumberedBlock block(1);
  block.authors[20] = Author::kTemplate;
  const HistoryScope scope{.load_number = 1, .salt = "a"};
  const HistoryEntry entry(scope, block.view(), {}, 0);
  CHECK(entry.is_of(scope, block.view()));

  const auto is_of_changed = [&](const auto& change) {
    NumberedBlock other = block;
    HistoryScope other_scope = scope;
    change(other, other_scope);
    return entry.is_of(other_scope, other.view());
  };
  for (const std::size_t at : {0, 19, 20, 21, 500, 1000}) {
    CHECK_FALSE(is_of_changed([at](auto& b, auto&) { b.text[at] = 'b'; }));
    CHECK_FALSE(is_of_changed([at](auto& b, auto&) { b.authors[at] = Author::kAssistant; }));
  }
  const tokenizers::ControlTokens tokens;
  CHECK_FALSE(is_of_changed([](auto& b, auto&) { b.start.is_first = true; }));
  CHECK_FALSE(is_of_changed([](auto& b, auto&) { b.start.continued_stages = 1; }));
  CHECK_FALSE(is_of_changed([](auto& b, auto&) { b.start.running_score = -1; }));
  CHECK_FALSE(is_of_changed([](auto&, auto& s) { s.load_number = 2; }));
  CHECK_FALSE(is_of_changed([](auto&, auto& s) { s.variant_number = 2; }));
  CHECK_FALSE(is_of_changed([&](auto&, auto& s) { s.control_tokens = &tokens; }));
  CHECK_FALSE(is_of_changed([](auto&, auto& s) { s.add_prefix_space = false; }));
  CHECK_FALSE(is_of_changed([](auto&, auto& s) { s.salt = "b"; }));
}

TEST_CASE("a block under another's key is a miss", "[history]") {
  HistoryCache cache(kMiB);
  HistoryCache::View view(cache, {});
  Buffer<tokenizers::TokenId> ids;
  view.keep(view.recall(NumberedBlock(1).view(), ids).key, NumberedBlock(2).view(), {}, 0);
  CHECK(cache.stats().bytes > 0);
  CHECK_FALSE(send_block(cache, 1));
  CHECK(send_block(cache, 1));
}

TEST_CASE("text that never comes again takes a quarter, and drives nothing out", "[history]") {
  HistoryCache cache(256 * kKiB);
  for (std::size_t number = 0; number < 1000; ++number) CHECK_FALSE(send_block(cache, number));
  CHECK(cache.stats().bytes < 70 * kKiB);
  CHECK(cache.stats().evictions == 0);
  CHECK(send_block(cache, 0));

  CHECK_FALSE(send_block(cache, 1000));
  CHECK_FALSE(send_block(cache, 1000));
  CHECK(send_block(cache, 1000));
}

TEST_CASE("a full history cache drops what was used least lately", "[history]") {
  const std::size_t limit = 64 * kKiB;
  HistoryCache cache(limit);
  send_block(cache, 0);
  for (std::size_t number = 1; number < 200; ++number) {
    send_block(cache, number);
    send_block(cache, number);
    CHECK(send_block(cache, 0));
    REQUIRE(cache.stats().bytes <= limit);
  }
  CHECK(cache.stats().evictions > 100);
  CHECK(send_block(cache, 199));
  CHECK_FALSE(send_block(cache, 1));
}

TEST_CASE("a history cache that is too small for a block keeps none", "[history]") {
  HistoryCache cache(GENERATE(1, 100, 1500));
  for (int time = 0; time < 3; ++time) CHECK_FALSE(send_block(cache, 0));
  CHECK(cache.stats().bytes == 0);
  CHECK_FALSE(HistoryCache(0).is_for(kMiB));
}

TEST_CASE("the history cache forgets one model, or all once it is unused", "[history]") {
  HistoryCache cache(8 * kMiB);
  const Clock::time_point before = Clock::now() - Clock::duration(1);
  send_block(cache, 0, {.load_number = 1});
  send_block(cache, 0, {.load_number = 2});
  cache.forget(1);
  cache.release_if_unused_since(before);
  CHECK_FALSE(send_block(cache, 0, {.load_number = 1}));
  CHECK(send_block(cache, 0, {.load_number = 2}));
  cache.release_if_unused_since(Clock::now());
  CHECK(cache.stats().bytes == 0);
}

}  // namespace
}  // namespace tokserve::core
