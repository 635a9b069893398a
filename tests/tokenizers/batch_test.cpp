#include <algorithm>
#include <catch2/catch.hpp>

#include "base/errors.hpp"
#include "tests/tokenizers/support.hpp"
#include "tokenizers/batch/batch_piece.hpp"

namespace tokserve::tokenizers {
namespace {

using Catch::Contains;
using Strategy = Truncation::Strategy;

constexpr std::array kFamilies = {"wordpiece", "byte_bpe", "sentencepiece_bpe", "unigram"};

std::string copies_of(std::string_view text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

std::string distinct_words(int count) {
  std::string text;
  for (int n = 0; n < count; ++n) {
    text += n % 7 == 0 ? " averyveryverylongword" : " ";
    for (int rest = n; rest > 0; rest /= 26) text += static_cast<char>('a' + rest % 26);
  }
  return text;
}

std::size_t count_steps(const Tokenizer& tokenizer, const std::string& text,
                        const Truncation& truncation = {}) {
  const BatchInput input{{text}, {{{0, 1}, std::nullopt}}};
  Scratch scratch;
  WordCache cache(0);
  BatchEncoder encoder;
  encoder.start(tokenizer, input, {});
  std::size_t steps = 1;
  while (!encoder.step({truncation, {}, scratch, cache}, 1000)) ++steps;
  return steps;
}

}  // namespace

TEST_CASE("a long text is encoded in many steps, and truncation stops it early", "[batch]") {
  const auto tokenizer = load_tokenizer(model_files(GENERATE(from_range(kFamilies))));
  const std::string text = copies_of("The dog, and 世界 the fox. ", 4000);
  CHECK(count_steps(*tokenizer, text) > text.size() / 1100);
  CHECK(count_steps(*tokenizer, text, {Strategy::kLongestFirst, 64, Side::kRight, false, 0}) == 1);
  CHECK(count_steps(*tokenizer, text, {Strategy::kLongestFirst, 64, Side::kLeft, false, 0}) == 1);
}

TEST_CASE("a guard hears of the scratch for an endless word first, and of no ordinary text",
          "[batch]") {
  const auto tokenizer =
      load_tokenizer(model_files(GENERATE("byte_bpe", "sentencepiece_bpe", "unigram")));
  Scratch scratch;
  std::size_t announced = 0;
  const auto run = [&](const std::string& text) {
    const BatchInput input{{text}, {{{0, 1}, std::nullopt}}};
    WordCache cache(0);
    BatchEncoder encoder;
    encoder.start(*tokenizer, input, {},
                  [&](std::size_t bytes) { announced = std::max(announced, bytes); });
    return encoder.step({{}, {}, scratch, cache}, SIZE_MAX);
  };
  REQUIRE(run(copies_of("the dog, ", 100'000)));
  CHECK(announced == 0);
  REQUIRE(run(copies_of("世界", 100'000)));
  CHECK(scratch.allocated_bytes() <= announced);
}

TEST_CASE("an encoder encodes only what its pieces leave out, such as an endless word", "[batch]") {
  const auto tokenizer = load_tokenizer(model_files(GENERATE(from_range(kFamilies))));
  const bool has_endless_word = GENERATE(false, true);
  const std::string words = copies_of("the dog, ", 3000);
  const std::string text = words + copies_of("e", has_endless_word ? 300'000 : 0) + " " + words;
  const BatchInput input{{words, text}, {{{0, 1}, std::nullopt}, {{1, 1}, {{0, 1}}}}};
  Scratch scratch;
  WordCache ahead(1U << 20U);
  WordCache own(1U << 20U);
  BatchEncoder encoder;
  encoder.start(*tokenizer, input, {});
  BatchPiece piece;
  bool is_done = false;
  for (BatchCutter cutter(*tokenizer, input, {}, {}, 1000, 5000); !cutter.is_done();) {
    cutter.cut(piece);
    while (!piece.step({{}, {}, scratch, ahead}, 1000)) {
    }
    while (!piece.is_used_up()) is_done = encoder.step({{}, {}, scratch, own}, 1000, &piece);
  }
  CHECK(is_done);
  if (!has_endless_word) CHECK(own.counts().lookups == 0);

  BatchEncoder alone;
  alone.start(*tokenizer, input, {});
  REQUIRE(alone.step({{}, {}, scratch, own}, SIZE_MAX));
  CHECK(std::ranges::equal(encoder.result().tokens().ids, alone.result().tokens().ids));
}

TEST_CASE("truncation that cannot be met is refused with its cause", "[batch]") {
  const auto tokenizer = load_tokenizer(model_files("wordpiece"));
  const auto truncate = [&](const std::vector<Words>& sample, const Truncation& truncation) {
    EncodeRequest request;
    request.samples = {sample};
    request.truncation = truncation;
    return encode(*tokenizer, request);
  };
  const Words three{"a a a"};
  CHECK_THROWS_WITH(truncate({three}, {Strategy::kLongestFirst, 1}),
                    Contains("special tokens alone take 2"));
  CHECK_THROWS_WITH(truncate({three}, {Strategy::kOnlySecond, 4}), Contains("has no pair"));
  CHECK_THROWS_WITH(truncate({three, three}, {Strategy::kOnlyFirst, 6}),
                    Contains("second sequence may not be cut"));
  CHECK_THROWS_WITH(truncate({three}, {Strategy::kLongestFirst, 4, Side::kRight, true, 2}),
                    Contains("stride must be less than the 2"));
  CHECK_THROWS_WITH(truncate({three, three}, {Strategy::kLongestFirst, 4, Side::kRight, true, 0}),
                    Contains("no room for one"));
  CHECK(truncate({three}, {Strategy::kLongestFirst, 2, Side::kRight, false, 9}) == "2 3");
}

TEST_CASE("the output limit counts padding and windows", "[batch]") {
  const auto tokenizer = load_tokenizer(model_files("wordpiece"));
  EncodeRequest request = EncodeRequest::of("a a a");
  SECTION("padding") { request.padding = {Padding::Strategy::kFixed, 9}; }
  SECTION("a multiple") { request.padding = {Padding::Strategy::kLongest, 0, 9}; }
  SECTION("windows") { request.truncation = {Strategy::kLongestFirst, 3, Side::kRight, true, 0}; }
  request.options.max_output_tokens = 9;
  CHECK_NOTHROW(encode(*tokenizer, request));
  request.options.max_output_tokens = 8;
  CHECK_THROWS_WITH(encode(*tokenizer, request), Contains("limit of 8 tokens"));
}

TEST_CASE("lengths near the largest number do not wrap around", "[batch]") {
  const auto tokenizer = load_tokenizer(model_files("wordpiece"));
  EncodeRequest request = EncodeRequest::of("a");
  request.options.add_special_tokens = false;
  const std::string whole = encode(*tokenizer, request);
  request.truncation = {Strategy::kLongestFirst, SIZE_MAX};
  CHECK(encode(*tokenizer, request) == whole);
  request.padding = {Padding::Strategy::kFixed, SIZE_MAX, 2};
  CHECK_THROWS_AS(encode(*tokenizer, request), InputError);
}

TEST_CASE("a request can turn the prefix space on for itself alone", "[batch]") {
  const auto tokenizer = load_tokenizer(model_files("byte_bpe"));
  REQUIRE(tokenizer->accepts_prefix_space());
  WordCache cache(1U << 20U);
  EncodeRequest request = EncodeRequest::of("the");
  const std::string bare = encode(*tokenizer, request, cache);
  request.options.add_prefix_space = true;
  CHECK(encode(*tokenizer, request, cache) ==
        "0 " + std::to_string(*tokenizer->token_to_id("Ġthe")) + "@0-3w0 2");
  request.options.add_prefix_space.reset();
  CHECK(encode(*tokenizer, request, cache) == bare);
}

TEST_CASE("a cache stays within its limit as it grows and starts over", "[cache]") {
  const auto tokenizer = load_tokenizer(model_files("byte_bpe"));
  const std::size_t limit = GENERATE(300U, 20'000U, 3'000'000U);
  const EncodeRequest request = EncodeRequest::of(distinct_words(30'000));
  WordCache no_cache(0);
  WordCache cache(limit);
  for (const EncodeRequest& each : {request.ids_only(), request, request.ids_only()}) {
    CHECK(shortened(encode(*tokenizer, each, cache)) ==
          shortened(encode(*tokenizer, each, no_cache)));
    CHECK(cache.allocated_bytes() <= limit);
  }
  CHECK(no_cache.allocated_bytes() == 0);
  cache.set_max_bytes(limit / 10);
  CHECK(cache.allocated_bytes() <= limit / 10);
  cache.release();
  CHECK(cache.allocated_bytes() == 0);
}

TEST_CASE("words that a cache has seen are hits, in every family", "[cache]") {
  const auto tokenizer = load_tokenizer(model_files(GENERATE(from_range(kFamilies))));
  EncodeRequest request = EncodeRequest::of(distinct_words(300));
  request.options.token_strings = false;
  if (GENERATE(false, true)) request = request.ids_only();
  WordCache cache(1U << 22U);
  const std::string first = encode(*tokenizer, request, cache);
  const WordCache::Counts cold = cache.counts();
  CHECK(cold.misses > 20);
  CHECK(encode(*tokenizer, request, cache) == first);
  CHECK(cache.counts().lookups == 2 * cold.lookups);
  CHECK(cache.counts().misses == cold.misses);
}

TEST_CASE("a text that needs a missing unknown token is an error, and others are not", "[batch]") {
  const auto [base, patch] = GENERATE(
      std::pair{"unigram", R"({"model":{"unk_id":null}})"},
      std::pair{"wordpiece", R"({"model":{"unk_token":"absent"}})"},
      std::pair{"sentencepiece_bpe", R"({"model":{"unk_token":"absent","byte_fallback":false}})"});
  const auto tokenizer = load_tokenizer(model_files(base, patch));
  CHECK_NOTHROW(encode(*tokenizer, EncodeRequest::of("the dog")));
  CHECK_THROWS_WITH(encode(*tokenizer, EncodeRequest::of("the Ԗ")), Contains("unknown token"));
}

TEST_CASE("a regex survives a long repeat, and gives up on a runaway", "[batch]") {
  const auto splitting_on = [](const std::string& regex) {
    return load_tokenizer(model_files(
        "wordpiece",
        R"({"pre_tokenizer":{"type":"Split","behavior":"Removed","invert":false,"pattern":{"Regex":")" +
            regex + R"("}}})"));
  };
  CHECK(encode(*splitting_on("(a|bc)+"), EncodeRequest::of(copies_of("abc", 100'000))) == "2 3");
  CHECK_THROWS_WITH(encode(*splitting_on("(a|aa)+$"), EncodeRequest::of(copies_of("a", 80) + "b")),
                    Contains("backtracks"));
  for (const auto& [quadratic, text] :
       {std::pair{R"(\\d{1,3}(?=(?:\\d{3})*\\b))", copies_of("1", 100'000) + "x"},
        std::pair{R"(\\d(?=\\d*+$))", copies_of("1", 100'000)}}) {
    CHECK_THROWS_WITH(encode(*splitting_on(quadratic), EncodeRequest::of(text)),
                      Contains("backtracks"));
    CHECK_NOTHROW(encode(*splitting_on(quadratic),
                         EncodeRequest::of(copies_of(text.substr(99'980) + " ", 20'000))));
  }
}

TEST_CASE("the strings of overlapping added tokens cannot take quadratic memory", "[batch]") {
  const auto tokenizer = load_tokenizer(
      model_files("byte_bpe", R"({"added_tokens":[{"content":"\n","rstrip":true}]})"));
  const EncodeRequest request = EncodeRequest::of(copies_of("\n", 20'000));
  CHECK_NOTHROW(encode(*tokenizer, request.ids_only()));
  CHECK_THROWS_WITH(encode(*tokenizer, request), Contains("overlapping added tokens"));
}

TEST_CASE("decoding refuses an id outside the vocabulary", "[decode]") {
  const auto tokenizer = load_tokenizer(model_files("wordpiece"));
  CHECK(tokenizer->decode({}, false).empty());
  CHECK_THROWS_WITH(tokenizer->decode(std::vector{tokenizer->id_limit()}, false),
                    Contains("not in the vocabulary"));
}

}  // namespace tokserve::tokenizers
