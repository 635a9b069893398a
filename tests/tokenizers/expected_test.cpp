#include <catch2/catch.hpp>

#include "tests/tokenizers/support.hpp"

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

TEST_CASE("every assigned code point is treated as in the reference", "[reference]") {
  check_against_reference("unicode", check_usual_path);
}

}  // namespace tokserve::tokenizers
