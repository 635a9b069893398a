// The scans, the splitters, the fused normalizer and the Unigram lattice, each against its plain
// twin.

#include <array>
#include <catch2/catch.hpp>

#include "tests/tokenizers/random_text.hpp"
#include "tests/tokenizers/support.hpp"
#include "tokenizers/added_tokens/token_finder.hpp"
#include "tokenizers/kernels/prefix_filter.hpp"
#include "tokenizers/models/model.hpp"
#include "tokenizers/normalizers/bert.hpp"
#include "tokenizers/normalizers/character_map.hpp"
#include "tokenizers/pre_tokenizers/word_splitter.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers {
namespace {

// Each character that is assigned or might be, after a letter.
std::string all_characters() {
  std::string text;
  for (char32_t code = 0; code < kCodePointLimit; code += code < 0x32000 ? 1 : 61) {
    if (code < 0xD800 || code > 0xDFFF) text += "A" + utf8::encode(code);
  }
  return text;
}

// The normalized text, and for each byte the start of the character that it came from.
std::pair<std::string, std::vector<Origin>> normalized(const Normalizers& steps,
                                                       const std::string& text) {
  TextBuffer held;
  TextBufferPair buffers;
  const TextView result = normalize(steps, held.hold(text), {}, true, buffers).text;
  std::vector<Origin> origins;
  for (std::size_t i = 0; i < result.size(); ++i) {
    Origin& origin = origins.emplace_back(result.origin(i));
    while (utf8::is_continuation(text[origin])) --origin;
  }
  return {std::string(result.bytes), origins};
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

// Few letters and whole scores, so that ties abound. Pieces may be missing, repeated or long.
std::string random_unigram_patch(Random& random) {
  static constexpr std::array kLetters = {"a", "a", "b", "é", "世", "😀", "▁", "▁", " "};
  static constexpr std::array kSchemes = {"always", "always", "first", "never"};
  const auto flag = [&](unsigned one_in) { return random() % one_in == 0 ? "true" : "false"; };
  std::string pieces = random() % 4 == 0 ? R"(["b",-3])" : R"(["▁",-3])";
  for (std::size_t n = random() % 60; n > 0; --n) {
    const std::string piece = random() % 40 == 0 ? std::string(62 + random() % 4, 'a')
                                                 : random_string(random, kLetters, 4);
    pieces += ",[\"" + piece + "\"," + std::to_string(2 - static_cast<int>(random() % 8)) + "]";
  }
  pieces += R"(,["<0x78>",-1],["<unk>",0])";
  return R"({"normalizer":null,"added_tokens":[],"post_processor":null,"model":{"vocab":[)" +
         pieces + R"(],"unk_id":)" + std::to_string(random() % 3) + R"(,"byte_fallback":)" +
         flag(2) + R"(},"pre_tokenizer":{"type":"Sequence","pretokenizers":[)" +
         (random() % 2 == 0 ? R"({"type":"WhitespaceSplit"},)" : "") +
         R"({"type":"Metaspace","replacement":"▁","prepend_scheme":")" + pick(random, kSchemes) +
         R"(","split":)" + (random() % 4 == 0 ? "false" : "true") + "}]}}";
}

}  // namespace

TEST_CASE("a prefix filter finds each start of its strings, and no other character", "[twin]") {
  static constexpr std::array kParts = {"a", "!", "<", "\n", "é", "ж", "世", "丗", "カ", "😀"};
  CAPTURE(seed());
  Random random(seed());
  for (int n = 0; n < 200; ++n) {
    PrefixFilter filter(pick(random, supported_kernels()));
    const bool has_only_characters = n % 2 == 0;
    std::array<std::string, 3> prefixes;
    for (std::string& prefix : prefixes) {
      prefix = random_string(random, kParts, has_only_characters ? 1 : 3);
      filter.add(prefix);
    }
    const std::string text = random_string(random, kParts, n % 10 < 2 ? 4000 : 70);
    TextBuffer held;
    held.hold(text + text);  // What lies in the padding must not matter.
    PrefixFilter::Search search(filter, held.hold(text));
    std::vector<std::size_t> found;
    for (std::size_t at = 0; (at = search.next(at)) < text.size(); ++at) found.push_back(at);
    std::vector<std::size_t> starts;
    for (std::size_t at = 0; at < text.size(); ++at) {
      const auto is_here = [&](const std::string& p) { return text.compare(at, p.size(), p) == 0; };
      if (std::ranges::any_of(prefixes, is_here)) starts.push_back(at);
    }
    CAPTURE(prefixes, text);
    REQUIRE((has_only_characters ? found == starts : std::ranges::includes(found, starts)));
  }
}

TEST_CASE("added tokens that overlap are found leftmost and longest", "[twin]") {
  static constexpr std::array kParts = {"\n", "\n", "\n\n\n\n\n", "\t", "\t\t", "a"};
  CAPTURE(seed());
  Random random(seed());
  for (int n = 0; n < 300; ++n) {
    std::array<AddedToken, 5> tokens;
    std::vector<const AddedToken*> listed;
    for (AddedToken& token : tokens) {
      token.spelling = random() % 8 == 0 ? random_string(random, kParts, 2)
                                         : std::string(1 + random() % 10, "\n\t"[random() % 2]);
      listed.push_back(&token);
    }
    const std::string text = random_string(random, kParts, 40);
    std::vector<Span> expected;
    for (std::size_t at = 0; at < text.size();) {
      std::size_t size = 0;
      for (const AddedToken& token : tokens) {
        if (text.substr(at).starts_with(token.spelling))
          size = std::max(size, token.spelling.size());
      }
      if (size > 0) expected.push_back(Span::of(at, at + size));
      at += std::max<std::size_t>(size, 1);
    }

    TextBuffer held;
    held.hold(text + std::string(4, text.back()));  // A run must not go on into the padding.
    Buffer<Segment> segments;
    TokenFinder(listed, TokenSearch::kLeftmost, best_kernel()).split(held.hold(text), {}, segments);
    std::vector<Span> found;
    for (const auto [span, token] : segments) {
      if (token != nullptr && token->spelling == text.substr(span.begin, span.size())) {
        found.push_back(span);
      }
    }
    CAPTURE(text);
    REQUIRE(found == expected);
  }
}

TEST_CASE("a character map does to every character what its rules say", "[twin]") {
  CharacterRules rules;
  rules.replace(unicode::whitespace(), U" ");
  rules.remove(unicode::bert_removed());
  rules.set_apart_by_spaces(unicode::bert_chinese());
  rules.lowercase();
  const std::string text = all_characters();
  std::string expected;
  for (const char32_t code : rules.applied_to(utf8::to_code_points(text))) {
    expected += utf8::encode(code);
  }
  for (const Kernel kernel : supported_kernels()) {
    Normalizers steps;
    steps.push_back(make_character_map(rules, kernel));
    CHECK((normalized(steps, text).first == expected));
  }
}

TEST_CASE("BERT's normalizer gives in one pass what its three steps do", "[twin]") {
  // The last three have marks that are not stripped.
  static constexpr std::array kParts = {
      "a",      "É",      "İ",      "世",     "\uf900", "한",     "が",     " ",      "\x02",
      "\u200d", "\u0301", "\u0323", "\u0344", "\u0ddd", "\u0f73", "\u302e", "\u1b44", "\U0001d160"};
  const std::string characters = all_characters();
  CAPTURE(seed());
  Random random(seed());
  for (const BertNormalizerOptions options :
       {BertNormalizerOptions{true, true, true, true}, {false, false, true, false}}) {
    Normalizers fused;
    Normalizers plain;
    add_bert_normalizer(options, best_kernel(), true, fused);
    add_bert_normalizer(options, Kernel::kScalar, false, plain);
    REQUIRE(fused.size() < plain.size());
    const auto compare = [&](const std::string& text) {
      if (normalized(fused, text) == normalized(plain, text)) return;
      FAIL("they differ on " << text);
    };
    // In short texts, since one lasting mark sends a whole text the plain way.
    for (std::size_t begin = 0; begin < characters.size();) {
      const std::size_t end = std::min(characters.find('A', begin + 12), characters.size());
      compare(characters.substr(begin, end - begin));
      begin = end;
    }
    for (int n = 0; n < 5000; ++n) compare(random_string(random, kParts, 8));
  }
}

TEST_CASE("hand-written splitters find the words that their regexes do", "[twin]") {
  CAPTURE(seed());
  Random random(seed());
  for (const KnownRegex& known : known_regexes()) {
    const auto regex =
        make_split(make_regex_pattern(known.source, Kernel::kScalar, false, known.syntax),
                   SplitBehavior::kIsolated, false);
    for (const Kernel kernel : supported_kernels()) {
      const auto splitter =
          make_word_splitter(known.source, SplitBehavior::kIsolated, false, kernel, known.syntax);
      for (int n = 0; n < 2500; ++n) {
        const std::string text = random_text(random, 90);
        if (boundaries(*splitter, text) == boundaries(*regex, text)) continue;
        CAPTURE(known.source, kernel_name(kernel), text);
        REQUIRE(boundaries(*splitter, text) == boundaries(*regex, text));
      }
      CHECK(boundaries(*splitter, "a dog") == std::vector<std::uint32_t>{0, 1, 1, 5});
    }
  }
}

TEST_CASE("the splitter for a chain finds the words that its three regexes do", "[twin]") {
  CAPTURE(seed());
  Random random(seed());
  PreTokenizers chain;
  for (const std::string_view source : known_chain()) {
    chain.push_back(make_split(make_regex_pattern(source, Kernel::kScalar, false),
                               SplitBehavior::kIsolated, false));
  }
  for (const Kernel kernel : supported_kernels()) {
    const auto splitter = make_chain_splitter(kernel);
    for (int n = 0; n < 5000; ++n) {
      const std::string text = random_text(random, 90);
      CAPTURE(kernel_name(kernel), text);
      REQUIRE(boundaries(*splitter, text) ==
              boundaries(*chain[2], text, std::span(chain).first(2)));
    }
  }
}

TEST_CASE("the Unigram lattice finds the paths that the plain search does", "[twin]") {
  static constexpr std::array kParts = {
      "a", "a", "b", "é", "世", "😀", "x", "▁", " ", "\n", "<unk>", "aaaaaaaaaaaaaaaaaaaaaaaaaaa"};
  static constexpr std::array kUnspaced = {"a", "a", "a", "b", "é", "世", "x"};
  CAPTURE(seed());
  Random random(seed());
  for (int n = 0; n < 60; ++n) {
    const std::string patch = random_unigram_patch(random);
    const ModelFiles files = model_files("unigram", patch);
    const auto plain = load_tokenizer(files, {Kernel::kScalar, false});
    const auto tuned = load_tokenizer(files);
    WordCache cache(1U << 16U);
    for (int m = 0; m < 12; ++m) {
      const std::size_t longest = m == 4 ? 3 * TokenModel::kLongWord : 700;
      EncodeRequest request =
          EncodeRequest::of(m % 4 == 0 ? random_string(random, kUnspaced, longest)
                                       : random_string(random, kParts, 300));
      request.options.token_strings = m % 3 == 0;
      if (m % 3 == 1) request = request.ids_only();
      CAPTURE(patch, request.samples[0][0][0]);
      REQUIRE(encode(*tuned, request, cache) == encode(*plain, request));
    }
  }
}

}  // namespace tokserve::tokenizers
