// Whole pipelines of random components: cut, spread or tuned, they give what the plain walk does.

#include <array>
#include <catch2/catch.hpp>

#include "base/errors.hpp"
#include "tests/tokenizers/random_text.hpp"
#include "tests/tokenizers/support.hpp"
#include "tokenizers/encoding/block_encoder.hpp"

namespace tokserve::tokenizers {
namespace {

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

TEST_CASE("a text that is cut wherever a cut is proven has the tokens of the whole", "[twin]") {
  CAPTURE(seed());
  Random random(seed());
  const RandomTokenizers tokenizers;
  std::size_t cuts = 0;
  for (int n = 0; n < 150; ++n) {
    const Variant variant = tokenizers.next(random);
    const auto tokenizer = load_tokenizer(model_files(variant.base, variant.patch));
    for (int m = 0; m < 30; ++m) {
      const std::string text = random_text(random, 40);
      CAPTURE(variant.base, variant.patch, text);
      const Walked in_parts = walk(tokenizer->pipeline(), text, true);
      REQUIRE(in_parts.values == walk(tokenizer->pipeline(), text, false).values);
      cuts += in_parts.cuts;
    }
  }
  CHECK(cuts > 5000);
}

TEST_CASE("a batch that is encoded ahead in pieces has the same rows, or the same error",
          "[twin]") {
  CAPTURE(seed());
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
      CAPTURE(variant.base, variant.patch, request.samples);
      const std::string expected = outcome(request);
      request.step_bytes = 1 + random() % 100;
      request.piece_bytes = 1 + random() % 300;
      REQUIRE(outcome(request) == expected);
    }
  }
}

TEST_CASE("a tuned tokenizer gives what the plain one does, with any cache and step", "[twin]") {
  CAPTURE(seed());
  Random random(seed());
  const RandomTokenizers tokenizers;
  for (int n = 0; n < 150; ++n) {
    const Variant variant = tokenizers.next(random);
    const ModelFiles files = model_files(variant.base, variant.patch);
    const auto plain = load_tokenizer(files, {Kernel::kScalar, false});
    const auto tuned = load_tokenizer(files, {pick(random, supported_kernels()), true});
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
      CAPTURE(variant.base, variant.patch, request.samples[0][0][0]);
      const std::string expected = encode(*plain, request, no_cache);
      request.step_bytes = 1 + random() % 200;
      REQUIRE(encode(*tuned, request, cache) == expected);
    }
  }
}

}  // namespace tokserve::tokenizers
