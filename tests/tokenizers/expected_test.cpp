#include <catch2/catch.hpp>
#include <map>

#include "tests/tokenizers/support.hpp"
#include "tokenizers/encoding/pipeline.hpp"

namespace tokserve::tokenizers {
namespace {

// The reference's rows have offsets, so ids alone are compared with those of `plain`, if given.
void check_cases(const Variant& variant, const Tokenizer& tokenizer,
                 const Tokenizer* plain = nullptr) {
  WordCache cache(1U << 20U);
  for (const auto& [name, request, rows] : variant.encodings) {
    CAPTURE(name);
    CHECK(shortened(encode(tokenizer, request, cache)) == rows);
    if (plain == nullptr) continue;
    CHECK(shortened(encode(tokenizer, request.ids_only(), cache)) ==
          shortened(encode(*plain, request.ids_only())));
  }
  for (const auto& [ids, skip_special_tokens, text] : variant.decodings) {
    CHECK(tokenizer.decode(ids, skip_special_tokens) == text);
  }
}

void check_every_path(const Variant& variant, const ModelFiles& files) {
  const auto plain = load_tokenizer(files, {.kernel = Kernel::kScalar, .tuned = false});
  check_cases(variant, *plain);
  for (const Kernel kernel : supported_kernels()) {
    CAPTURE(kernel_name(kernel));
    check_cases(variant, *load_tokenizer(files, {kernel}), plain.get());
  }
  INFO("from tables that were stored under another kernel");
  std::string tables;
  std::ignore = load_tokenizer(files, {Kernel::kScalar}, &tables);
  check_cases(variant, *restore_tokenizer(files, {}, tables), plain.get());
}

void check_usual_path(const Variant& variant, const ModelFiles& files) {
  check_cases(variant, *load_tokenizer(files));
}

void check_against_reference(std::string_view kind,
                             void (*check)(const Variant&, const ModelFiles&) = check_every_path) {
  const std::vector<Variant> variants = read_variants(kind);
  REQUIRE_FALSE(variants.empty());
  for (const Variant& variant : variants) {
    CAPTURE(variant.name, variant.patch.substr(0, 300));
    // The reference reads no config, whose class could add tokens.
    check(variant, {model_files(variant.base, variant.patch).tokenizer});
  }
}

}  // namespace

TEST_CASE("each family gives the reference's answer on awkward texts and options", "[reference]") {
  check_against_reference("families");
}

TEST_CASE("normalizers give the reference's tokens and offsets", "[reference]") {
  check_against_reference("normalizers");
}

TEST_CASE("pre-tokenizers and regexes split as the reference's do", "[reference]") {
  check_against_reference("pre_tokenizers");
}

TEST_CASE("each option of each model means what it does in the reference", "[reference]") {
  check_against_reference("models");
}

TEST_CASE("added tokens are found and numbered as in the reference", "[reference]") {
  check_against_reference("added_tokens");
}

TEST_CASE("post-processors lay out rows as the reference's do", "[reference]") {
  check_against_reference("post_processors");
}

TEST_CASE("decoders give the reference's text", "[reference]") {
  check_against_reference("decoders");
}

TEST_CASE("a tokenizer saved as version 2.0 gives the answers of its original",
          "[reference][2.0]") {
  std::map<std::string, Variant> originals;
  for (const char* kind : {"families", "normalizers", "pre_tokenizers", "models", "added_tokens",
                           "post_processors", "decoders"}) {
    for (const Variant& variant : read_variants(kind)) originals[variant.name] = variant;
  }
  const std::vector<Variant> saved = read_variants("version_2");
  REQUIRE(saved.size() > 100);
  for (const Variant& variant : saved) {
    CAPTURE(variant.name, variant.patch.substr(0, 300));
    check_usual_path(originals.at(variant.name),
                     {model_files(variant.base, variant.patch).tokenizer});
  }
}

TEST_CASE("a tokenizer saved as version 2.0 gets the plan of its original", "[2.0]") {
  const std::string base = GENERATE("wordpiece", "byte_bpe", "sentencepiece_bpe", "unigram");
  const auto plan_of = [](const std::string& folder) {
    const auto tokenizer = load_tokenizer({model_files(folder).tokenizer});
    const Pipeline& pipeline = tokenizer->pipeline();
    return std::tuple(pipeline.model->kind(), pipeline.normalizers.size(),
                      pipeline.block_stages.size(), pipeline.word_stages.size(),
                      pipeline.bpe_cuts.has_value(), pipeline.accepts_prefix_space);
  };
  CHECK(plan_of("version_2/" + base) == plan_of(base));
}

TEST_CASE("what only version 2.0 can say gives the ids of tokenizers 1.0", "[reference][2.0]") {
  check_against_reference("version_2_only", [](const Variant& variant, const ModelFiles& files) {
    const auto plain = load_tokenizer(files, {.kernel = Kernel::kScalar, .tuned = false});
    const auto tuned = load_tokenizer(files);
    for (auto [name, request, rows] : variant.encodings) {
      INFO(name);
      const std::string with_offsets = encode(*plain, request);
      request.step_bytes = 3;
      CHECK(shortened(encode(*tuned, request.ids_only())) == rows);
      CHECK(encode(*tuned, request) == with_offsets);
    }
  });
}

TEST_CASE("every assigned code point is treated as in the reference", "[reference]") {
  check_against_reference("unicode", check_usual_path);
}

}  // namespace tokserve::tokenizers
