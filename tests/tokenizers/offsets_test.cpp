// Where the reference's offsets miss the token's text, ours must not.
#include <algorithm>
#include <catch2/catch.hpp>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "tests/tokenizers/support.hpp"

namespace tokserve::tokenizers {
namespace {

// Without special tokens, and checked to be the same on every path.
std::string on_every_path(const ModelFiles& files, const std::string& text) {
  EncodeRequest request = EncodeRequest::of(text);
  request.options.add_special_tokens = false;
  const auto plain = load_tokenizer(files, {.kernel = Kernel::kScalar, .tuned = false});
  const std::string row = encode(*plain, request);
  for (const Kernel kernel : supported_kernels()) {
    const auto tuned = load_tokenizer(files, {kernel});
    WordCache cache(1U << 20U);
    for (const std::size_t step_bytes : {SIZE_MAX, std::size_t{3}}) {
      request.step_bytes = step_bytes;
      CHECK(encode(*tuned, request, cache) == row);
      CHECK(encode(*tuned, request.ids_only(), cache) == encode(*plain, request.ids_only()));
    }
  }
  return row;
}

struct TokenPlace {
  TokenId id = 0;
  std::size_t start = 0;
  std::size_t end = 0;
  bool operator==(const TokenPlace&) const = default;
};

std::vector<TokenPlace> places_in(const std::string& row) {
  std::vector<TokenPlace> places;
  std::istringstream tokens(row);
  for (std::string token; tokens >> token;) {
    TokenPlace& place = places.emplace_back();
    char separator = 0;
    std::istringstream(token) >> place.id >> separator >> place.start >> separator >> place.end;
  }
  return places;
}

ModelFiles small_bpe(const std::string& model) {
  ModelFiles files;
  files.tokenizer = {"tokenizer.json",
                     R"({"pre_tokenizer":{"type":"WhitespaceSplit"},"model":)" + model + "}"};
  return files;
}

}  // namespace

TEST_CASE("characters that are deleted at the start move later offsets by their number",
          "[offsets]") {
  // With "first", the reference still gives the first word its marker.
  const ModelFiles files = model_files(
      "unigram",
      GENERATE(
          "{}",
          R"({"pre_tokenizer":{"type":"Metaspace","replacement":"▁","prepend_scheme":"first"}})"));
  const std::string text = GENERATE("hello big", "ﬁne é dog, and the baker opens the shop");
  const std::string before = GENERATE("", "</s>");
  const std::string deleted = GENERATE("\x02", "\x02\x03", "\x01\x02\x03\x07\x7f\x01\x02\x03\x07");
  std::vector<TokenPlace> expected = places_in(on_every_path(files, before + text));
  for (std::size_t i = before.empty() ? 0 : 1; i < expected.size(); ++i) {
    expected[i].start += deleted.size();
    expected[i].end += deleted.size();
  }
  REQUIRE(expected.size() > 1);
  CHECK(places_in(on_every_path(files, before + deleted + text)) == expected);
}

TEST_CASE("characters that BPE drops do not move the offsets of the rest", "[offsets]") {
  const ModelFiles files = small_bpe(R"({"vocab":{"a":0,"b":1,"é":2,"ab":3},"merges":["a b"]})");
  CHECK(on_every_path(files, "世b?éa ??a") == "1@1-2w0 2@3-4w0 0@4-5w0 0@8-9w1");
  CHECK(on_every_path(files, "?a世b?b") == "3@1-4w0 1@5-6w0");

  const auto tokenizer = load_tokenizer(files);
  std::mt19937 random(1);
  std::string text;
  while (text.size() < 3000) text += "aab?? "[random() % (text.size() < 2000 ? 6 : 5)];
  std::string covered;
  for (const auto [id, start, end] : places_in(on_every_path(files, text))) {
    std::string own = text.substr(start, end - start);
    REQUIRE((own.front() != '?' && own.back() != '?'));
    std::erase(own, '?');
    REQUIRE(own == tokenizer->id_to_token(id));
    covered += own;
  }
  std::erase_if(text, [](char letter) { return letter == '?' || letter == ' '; });
  CHECK(covered == text);
}

TEST_CASE("the bytes of a character and its affix all point at that character", "[offsets]") {
  const ModelFiles files = small_bpe(R"({"byte_fallback":true,"continuing_subword_prefix":"#",
      "vocab":{"a":0,"#a":1,"<0x23>":2,"<0x62>":3},"merges":[]})");
  CHECK(on_every_path(files, "aba?a") == "0@0-1w0 2@1-2w0 3@1-2w0 1@2-3w0 1@4-5w0");
}

}  // namespace tokserve::tokenizers
