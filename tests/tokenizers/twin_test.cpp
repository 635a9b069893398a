// Each fast path against its plain twin, on seeded random texts.

#include <array>
#include <catch2/catch.hpp>
#include <cstdlib>
#include <random>

#include "tests/tokenizers/support.hpp"
#include "tokenizers/encoding/block_encoder.hpp"
#include "tokenizers/errors.hpp"
#include "tokenizers/pre_tokenizers/word_splitter.hpp"

namespace tokserve::test {
namespace {

using Random = std::mt19937;

// TOKSERVE_TEST_SEED tries other texts.
unsigned seed() {
  const char* chosen = std::getenv("TOKSERVE_TEST_SEED");
  return chosen != nullptr ? static_cast<unsigned>(std::stoul(chosen)) : 1;
}

template <typename List>
const auto& pick(Random& random, const List& list) {
  return list[random() % std::size(list)];
}

std::string random_text(Random& random, std::size_t most_pieces) {
  static constexpr std::array kPlain = {" ",     " ", " ", "the", "dog", "a", "e", "THE",
                                        "Token", ".", ",", "\n",  "42",  "é", "世"};
  static constexpr std::array kAwkward = {
      "  ",
      "\t",
      "\r\n",
      "\r",
      "\n\n",
      " \n",
      "\x02",
      "\x0b",
      "\u00a0",
      "\u0085",
      "\u3000",
      "\u200d",
      "\ufeff",
      "\u00ad",
      "'",
      "'s",
      "'LL",
      "'re",
      "'ſ",
      "''",
      "/",
      "//",
      "!",
      "--",
      "_",
      "€",
      "。",
      "’",
      "7",
      "٣",
      "½",
      "²",
      "Ⅷ",
      "ǅ",
      "ʰ",
      "İ",
      "ß",
      "Я",
      "ж",
      "カ",
      "ー",
      "・",
      "\u3040",
      "\u3099",
      "\u9fa6",
      "ｶﾞ",
      "ﬁ",
      "…",
      "º",
      "\u0301",
      "\u0323",
      "\u0344",
      "\u094d",
      "क",
      "\u0600",
      "\u1112",
      "\u1161",
      "\u11ab",
      "가",
      "😀",
      "🇯",
      "𝐀",
      "Ԗ",
      "▁",
      "Ġ",
      "<s>",
      "</s>",
      "<mask>",
      "[MASK]",
      "<",
      "a b",
      "é!",
      "do",
      "x",
      "abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghij",
      "                                "};
  // A few kinds at a time, so that each often meets each other.
  std::array<const char*, 6> chosen{};
  for (const char*& piece : chosen) piece = pick(random, kAwkward);
  const auto awkward_in_eight = 1 + random() % 7;
  std::string text;
  for (std::size_t n = 1 + random() % most_pieces; n > 0; --n) {
    text += random() % 8 < awkward_in_eight ? pick(random, chosen) : pick(random, kPlain);
  }
  return text;
}

std::vector<std::uint32_t> boundaries(const PreTokenizer& stage, const std::string& text,
                                      std::span<const PreTokenizerPtr> earlier = {}) {
  TextBuffer held;
  held.hold(text + "'s and what lies in the padding must not matter");
  Pieces pieces;
  pieces.start(held.hold(text));
  for (const PreTokenizerPtr& before : earlier) before->apply(pieces, {});
  stage.apply(pieces, {});
  std::vector<std::uint32_t> found;
  for (const Span span : pieces.spans) found.insert(found.end(), {span.begin, span.end});
  return found;
}

// A tokenizer with a random normalizer, pre-tokenizer, model and added tokens of the variants.
class RandomTokenizers {
 public:
  Variant next(Random& random) const {
    const Variant& splitter = pick(random, pre_tokenizers_);
    const Variant& model = pick(random, models_);
    Variant mixed = random() % 2 == 0
                        ? model
                        : Variant{{}, random() % 4 == 0 ? "unigram" : splitter.base, "{}", {}, {}};
    // Of a key that stands twice, the later counts.
    for (const Variant* part :
         {&splitter, &pick(random, normalizers_), &pick(random, added_tokens_)}) {
      if (random() % 3 == 0) continue;
      mixed.patch.back() = mixed.patch.size() > 2 ? ',' : ' ';
      mixed.patch += part->patch.substr(1);
    }
    return mixed;
  }

 private:
  std::vector<Variant> normalizers_ = read_variants("normalizers");
  std::vector<Variant> pre_tokenizers_ = read_variants("pre_tokenizers");
  std::vector<Variant> models_ = read_variants("models");
  std::vector<Variant> added_tokens_ = read_variants("added_tokens");
};

EncodeRequest random_batch(Random& random) {
  EncodeRequest request = EncodeRequest::of("");
  if (random() % 3 == 0) request = request.ids_only();
  request.options.offset_unit = random() % 2 == 0 ? OffsetUnit::kChar : OffsetUnit::kUtf16;
  request.options.max_output_tokens = random() % 8 == 0 ? 300 : 20'000;
  request.pre_split = random() % 5 == 0;
  request.samples.assign(1 + random() % 5, {});
  for (std::vector<Words>& sample : request.samples) {
    sample.resize(1 + random() % 2);
    for (Words& words : sample) {
      words.resize(request.pre_split ? random() % 6 : 1);
      for (std::string& word : words) word = random() % 9 == 0 ? "" : random_text(random, 120);
    }
  }
  using enum Truncation::Strategy;
  const std::array strategies{kNone, kNone, kLongestFirst, kLongestFirst, kOnlyFirst, kOnlySecond};
  request.truncation = {pick(random, strategies), random() % (random() % 2 == 0 ? 40 : 400),
                        random() % 2 == 0 ? Side::kLeft : Side::kRight, random() % 4 == 0, 1};
  if (random() % 3 == 0) request.padding.strategy = Padding::Strategy::kLongest;
  return request;
}

struct Walked {
  std::vector<std::uint32_t> values;
  std::size_t cuts = 0;
};

Walked walk(const Pipeline& pipeline, const std::string& text, bool at_every_cut) {
  const EncodeOptions options;
  Workspace workspace;
  WordTable no_cache;
  Tokens tokens;
  const EncodeContext context{pipeline, options, true, false, workspace, no_cache, tokens};
  Walked walked;
  TextCursor cursor;
  for (std::size_t at = 1; at_every_cut && at < text.size() && cursor.cut.position < text.size();
       ++at) {
    if (const auto cut =
            utf8::is_continuation(text[at]) ? std::nullopt : prove_cut(pipeline, text, at)) {
      encode_block(context, text, *cut, cursor);
      ++walked.cuts;
    }
  }
  if (cursor.cut.position < text.size()) encode_block(context, text, {text.size()}, cursor);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    walked.values.insert(walked.values.end(), {tokens.ids[i], tokens.offsets[i].start,
                                               tokens.offsets[i].end, tokens.word_ids[i]});
  }
  return walked;
}

}  // namespace

TEST_CASE("hand-written splitters find the words that their regexes do", "[twin]") {
  Random random(seed());
  for (const KnownRegex& known : known_regexes()) {
    const auto regex = make_split(make_regex_pattern(known.source, Kernel::kScalar, false),
                                  SplitBehavior::kIsolated, false);
    for (const Kernel kernel : kernels()) {
      const auto splitter =
          make_word_splitter(known.source, SplitBehavior::kIsolated, false, kernel);
      for (int n = 0; n < 2500; ++n) {
        const std::string text = random_text(random, 90);
        if (boundaries(*splitter, text) == boundaries(*regex, text)) continue;
        CAPTURE(seed(), known.source, kernel_name(kernel), text);
        REQUIRE(boundaries(*splitter, text) == boundaries(*regex, text));
      }
      CHECK(boundaries(*splitter, "a dog") == std::vector<std::uint32_t>{0, 1, 1, 5});
    }
  }
}

TEST_CASE("the splitter for a chain finds the words that its three regexes do", "[twin]") {
  Random random(seed());
  PreTokenizers chain;
  for (const std::string_view source : known_chain()) {
    chain.push_back(make_split(make_regex_pattern(source, Kernel::kScalar, false),
                               SplitBehavior::kIsolated, false));
  }
  for (const Kernel kernel : kernels()) {
    const auto splitter = make_chain_splitter(kernel);
    for (int n = 0; n < 5000; ++n) {
      const std::string text = random_text(random, 90);
      CAPTURE(seed(), kernel_name(kernel), text);
      REQUIRE(boundaries(*splitter, text) ==
              boundaries(*chain[2], text, std::span(chain).first(2)));
    }
  }
}

TEST_CASE("a text that is cut wherever a cut is proven has the tokens of the whole", "[twin]") {
  Random random(seed());
  const RandomTokenizers tokenizers;
  std::size_t cuts = 0;
  for (int n = 0; n < 150; ++n) {
    const Variant variant = tokenizers.next(random);
    const auto tokenizer = load_tokenizer(model_files(variant.base, variant.patch));
    for (int m = 0; m < 30; ++m) {
      const std::string text = random_text(random, 40);
      CAPTURE(seed(), variant.base, variant.patch, text);
      const Walked in_parts = walk(tokenizer->pipeline(), text, true);
      REQUIRE(in_parts.values == walk(tokenizer->pipeline(), text, false).values);
      cuts += in_parts.cuts;
    }
  }
  CHECK(cuts > 5000);
}

TEST_CASE("a batch that is encoded ahead in pieces has the same rows, or the same error",
          "[twin]") {
  Random random(seed());
  const RandomTokenizers tokenizers;
  for (int n = 0; n < 100; ++n) {
    const Variant variant = tokenizers.next(random);
    const auto tokenizer = load_tokenizer(model_files(variant.base, variant.patch));
    WordCache cache(1U << 20U);
    const auto outcome = [&](const EncodeRequest& request) -> std::string {
      try {
        return encode(*tokenizer, request, cache);
      } catch (const InputError& error) {
        return error.what();
      }
    };
    for (int m = 0; m < 20; ++m) {
      EncodeRequest request = random_batch(random);
      CAPTURE(seed(), variant.base, variant.patch, request.samples);
      const std::string expected = outcome(request);
      request.step_bytes = 1 + random() % 100;
      request.piece_bytes = 1 + random() % 300;
      REQUIRE(outcome(request) == expected);
    }
  }
}

TEST_CASE("a tuned tokenizer gives what the plain one does, with any cache and step", "[twin]") {
  Random random(seed());
  const RandomTokenizers tokenizers;
  for (int n = 0; n < 150; ++n) {
    const Variant variant = tokenizers.next(random);
    const ModelFiles files = model_files(variant.base, variant.patch);
    const auto plain = load_tokenizer(files, {Kernel::kScalar, false});
    const auto tuned = load_tokenizer(files, {pick(random, kernels()), true});
    WordCache no_cache(0);
    WordCache cache(pick(random, std::array<std::size_t, 4>{0, 600, 5000, 1U << 20U}));
    for (int m = 0; m < 20; ++m) {
      EncodeRequest request = EncodeRequest::of(random_text(random, m % 5 == 0 ? 900 : 60));
      request.options.token_strings = random() % 4 == 0;
      if (random() % 2 == 0) request = request.ids_only();
      if (random() % 3 == 0) {
        const Side side = random() % 2 == 0 ? Side::kLeft : Side::kRight;
        request.truncation = {Truncation::Strategy::kLongestFirst, 4 + random() % 20, side, false,
                              0};
      }
      CAPTURE(seed(), variant.base, variant.patch, request.samples[0][0][0]);
      const std::string expected = encode(*plain, request, no_cache);
      request.step_bytes = 1 + random() % 200;
      REQUIRE(encode(*tuned, request, cache) == expected);
    }
  }
}

}  // namespace tokserve::test
