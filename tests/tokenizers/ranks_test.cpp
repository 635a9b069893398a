// Rank files and tekken.json. scripts/make_rank_files.py writes the files and the makers' answers.
#include <algorithm>
#include <catch2/catch.hpp>
#include <map>

#include "tests/tokenizers/random_text.hpp"
#include "tests/tokenizers/support.hpp"
#include "tokenizers/compile/compile.hpp"
#include "tokenizers/encoding/pipeline.hpp"
#include "tokenizers/formats/json_document.hpp"
#include "tokenizers/formats/tiktoken/known_encodings.hpp"
#include "tokenizers/formats/tiktoken/rank_file.hpp"
#include "tokenizers/pre_tokenizers/word_splitter.hpp"

namespace tokserve::tokenizers {
namespace {

using Catch::Contains;

std::string rank_data(const std::string& name) {
  return read_model_files(data_path("ranks/" + name)).tokenizer.content;
}

ModelFiles files_of_ranks(const std::string& content, const RankFileSettings& settings = {},
                          FoundFiles beside = {}) {
  beside["tokenizer.json"] = {"the file", content};
  return assemble_model_files(std::move(beside), "source", settings);
}

RankFileSettings read_rank_settings(const std::string& json) {
  const JsonDocument document(json);
  const JsonNode root = document.root();
  RankFileSettings settings{root["encoding"].string_or(""), root["pattern"].string_or("")};
  if (!root["special_tokens"]) return settings;
  for (const auto& [token, id] : root["special_tokens"].members())
    settings.special_tokens[token] = static_cast<TokenId>(id.whole_number());
  return settings;
}

std::string with_each_replaced(std::string text, std::string_view from, std::string_view to) {
  REQUIRE(text.find(from) != std::string::npos);
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

void check_as_maker(const Variant& variant, const Tokenizer& tokenizer, std::size_t piece_bytes) {
  for (auto [name, request, rows] : variant.encodings) {
    INFO(name);
    if (name.find("split_special_tokens") == std::string::npos)
      request.options.split_special_tokens = tokenizer.config().split_special_tokens;
    request.piece_bytes = piece_bytes;
    CHECK(shortened(encode(tokenizer, request.ids_only())) == rows);
  }
  for (const auto& [ids, skip_special_tokens, text] : variant.decodings)
    CHECK(tokenizer.decode(ids, skip_special_tokens) == text);
}

// tiktoken's rule, as plainly as it can be written.
std::string merge_by_rank(const std::map<std::string, TokenId>& ranks, const std::string& word) {
  if (ranks.contains(word)) return std::to_string(ranks.at(word));
  std::vector<std::string> parts;
  for (const char byte : word) parts.emplace_back(1, byte);
  for (;;) {
    std::pair<TokenId, std::size_t> first{kNoToken, 0};
    for (std::size_t i = 1; i < parts.size(); ++i) {
      if (const auto found = ranks.find(parts[i - 1] + parts[i]); found != ranks.end())
        first = std::min(first, {found->second, i});
    }
    if (first.first == kNoToken) break;
    parts[first.second - 1] += parts[first.second];
    parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(first.second));
  }
  std::string ids;
  for (const std::string& part : parts)
    ids += (ids.empty() ? "" : " ") + std::to_string(ranks.at(part));
  return ids;
}

}  // namespace

TEST_CASE("rank files and tekken.json give their makers' ids and text", "[reference][ranks]") {
  const std::vector<Variant> variants = read_variants("ranks");
  REQUIRE_FALSE(variants.empty());
  for (const Variant& variant : variants) {
    CAPTURE(variant.name);
    const ModelFiles files =
        files_of_ranks(rank_data(variant.base), read_rank_settings(variant.patch));
    std::string tables;
    check_as_maker(variant, *load_tokenizer(files, {}, &tables), 0);
    check_as_maker(variant, *restore_tokenizer(files, {Kernel::kScalar}, tables), 50'000);
    check_as_maker(variant, *load_tokenizer(files, {Kernel::kScalar, /*tuned=*/false}), 0);
  }
}

TEST_CASE("the list of merges does what merging by rank does, in any order of ranks",
          "[twin][ranks]") {
  CAPTURE(seed());
  Random random(seed());
  constexpr std::array kLetters = {"a", "b", "a", "c"};
  for (int round = 0; round < 30; ++round) {
    std::vector<std::string> listed;
    listed.reserve(256 + 60);
    for (int byte = 0; byte < 256; ++byte) listed.emplace_back(1, static_cast<char>(byte));
    for (int n = 0; n < 60; ++n) listed.push_back(random_string(random, kLetters, 6));
    std::ranges::shuffle(listed, random);
    std::map<std::string, TokenId> ranks;
    RankedTokens tokens;
    for (TokenId id = 0; const std::string& token : listed) {
      id += 1 + random() % 2;
      if (ranks.emplace(token, id).second) tokens.add(token, id);
    }
    TokenizerSpec read = spec_of_ranks(tokens, {.pattern = "[a-c]+"}, "");
    const Tokenizer tokenizer(compile(read.components, std::move(read.model), {}, nullptr), {});
    std::string text;
    std::string expected;
    for (int n = 0; n < 100; ++n) {
      const std::string word = random_string(random, kLetters, 30);
      text += word + " ";
      expected += (n == 0 ? "" : " ") + merge_by_rank(ranks, word);
    }
    REQUIRE(encode(tokenizer, EncodeRequest::of(text).ids_only()) == expected);
  }
}

TEST_CASE("each known encoding has a hand-written splitter", "[ranks]") {
  for (const KnownEncoding& known : known_encodings()) {
    CAPTURE(known.name);
    CHECK(make_word_splitter(known.make(256).pattern, SplitBehavior::kRemoved, /*invert=*/true,
                             Kernel::kScalar, RegexSyntax::kFancyRegex) != nullptr);
  }
  CHECK(make_word_splitter(kCl100kRegex, SplitBehavior::kIsolated, false, Kernel::kScalar) ==
        nullptr);
}

TEST_CASE("a known rank file is told by its tokens, however it was saved", "[ranks]") {
  const std::string clean = rank_data("small.tiktoken");
  const auto print_of = [](const std::string& text) {
    return RankFingerprint::of(parse_rank_file(text));
  };
  const std::array known = {KnownEncoding{
      "small", print_of(clean), [](TokenId) { return RankEncoding{.pattern = "known"}; }}};
  const auto pattern_of = [&](const std::string& text, const RankFileSettings& settings = {}) {
    REQUIRE(is_rank_file({{"name", text}}));
    return choose_encoding(print_of(text), settings, known).pattern;
  };
  const std::size_t second_line = clean.find('\n') + 1;
  for (const std::string& saved :
       {"\uFEFF" + with_each_replaced(clean, "\n", "\r\n"), with_each_replaced(clean, "\n", "\r"),
        clean.substr(0, clean.size() - 1), "\n" + with_each_replaced(clean, " ", "\t") + " \n",
        clean.substr(second_line) + clean.substr(0, second_line)}) {
    CHECK(pattern_of(saved) == "known");
  }

  const std::string cut = clean.substr(0, clean.rfind('\n', clean.size() - 2) + 1);
  CHECK_THROWS_WITH(pattern_of(cut), Contains("cut short: it looks like the rank file of small"));
  CHECK_THROWS_WITH(pattern_of(cut, {.encoding = "small"}), Contains("cut short"));
  CHECK_THROWS_WITH(pattern_of(cut + "enp6 9000\n"), Contains("it is damaged"));
  CHECK_THROWS_WITH(pattern_of(clean + "enp6 9000\n"), Contains("not a known rank file"));
  CHECK(pattern_of(clean + "enp6 9000\n", {.encoding = "small"}) == "known");
  CHECK_THROWS_WITH(pattern_of(clean.substr(second_line), {.encoding = "small"}),
                    Contains("cut short"));
  CHECK(pattern_of(cut, {.pattern = "own"}) == "own");
}

TEST_CASE("a file with a damaged start is not taken for bad JSON", "[ranks]") {
  CHECK_THROWS_WITH(load_tokenizer({{"a.tiktoken", "?" + rank_data("small.tiktoken")}}),
                    Contains("a.tiktoken: its start is damaged"));
}

TEST_CASE("a rank file that cannot be used is refused with its name and the cause", "[ranks]") {
  const std::string clean = rank_data("small.tiktoken");
  const RankFileSettings any{.pattern = "."};
  const auto [content, settings, cause] =
      GENERATE_COPY(table<std::string, RankFileSettings, std::string>({
          {clean, {}, "pattern and special_tokens"},
          {clean, {.encoding = "cl200k"}, "\"cl200k\" is unknown; the known ones are r50k_base, "},
          {clean, {.pattern = "(a"}, "the pattern setting: the regex cannot be used"},
          {clean, {.pattern = "a(?i)b"}, "options after its start need a group"},
          {clean, {.pattern = "[a--b]"}, "-- and ~~ are not supported"},
          {clean, {.pattern = ".", .special_tokens = {{"<s>", 7}}}, "that of an ordinary token"},
          {clean, {.pattern = ".", .special_tokens = {{"<s>", 4'000'000'000}}}, "an id below"},
          {clean, {.pattern = ".", .special_tokens = {{"<é>", 900}}}, "could not be decoded"},
          {clean + "enp", any, "cut short or damaged: line "},
          {clean + "enp6 53", any, "cut short or damaged: line "},
          {clean.substr(0, clean.find(" 99\n") + 4), any, "the byte 100 has no token"},
          {"AA== 0\r\nA?== 1\r\n", any, R"(line 2, "A?== 1", must be a token in base64)"},
          {"AA== 0\nAQ== -1\n", any, "line 2"},
          {"AA== 0\nAQ== 1 2\n", any, "line 2"},
          {"AA== 4000000000000\n", any, "must have a rank below"},
          {clean + "YQ== 900\n", any, "the token \"a\" is there twice"},
          {clean + std::string(8000, 'A') + " 900\n", any, "longer than 4096 bytes"},
      }));
  CHECK_THROWS_WITH(load_tokenizer(files_of_ranks(content, settings)),
                    Contains("the file: ") && Contains(cause));
}

TEST_CASE("a tekken.json that cannot be used is refused with its name and the cause", "[ranks]") {
  const auto [name, from, to,
              cause] = GENERATE(table<std::string, std::string, std::string, std::string>({
      {"tekken_v3.json", "}]}", "", "cut short"},
      {"tekken_v3.json", R"("v3")", R"("v4")", "config.version: must be one of v1, "},
      {"tekken_v3.json", R"("v3")", R"("v11")", "special_tokens: is missing"},
      {"tekken_v3.json", R"("rank":7,)", R"("rank":8,)", "vocab[7]: rank: must be 7"},
      {"tekken_v3.json", R"("AQ==")", R"("A?==")", "vocab[1]: token_bytes: must be in base64"},
      {"tekken_v3.json", R"("vocab":)", R"("words":)", "vocab: must be a list of tokens"},
      {"tekken_v3.json", R"(special_tokens":30)", R"(special_tokens":4000000000)", "at most 65536"},
      {"tekken_v3.json", R"(vocab_size":350)", R"(vocab_size":4000000000)",
       "must be from 30 to 370"},
      {"tekken_v3.json", R"("pattern":")", R"("pattern":"()", "config.pattern: the regex"},
      {"tekken_v13.json", "[THINK]", "<SPECIAL_9>", "\"<SPECIAL_9>\" is there twice"},
  }));
  CHECK_THROWS_WITH(load_tokenizer(files_of_ranks(with_each_replaced(rank_data(name), from, to))),
                    Contains("the file: ") && Contains(cause));
}

TEST_CASE("the tokens of a rank file have offsets, and its special tokens stay text", "[ranks]") {
  const auto tokenizer = load_tokenizer(files_of_ranks(
      rank_data("small.tiktoken"), {.pattern = R"(\S+)", .special_tokens = {{"a", 900}}}));
  EncodeRequest request = EncodeRequest::of("a ÿ");
  CHECK(encode(*tokenizer, request) == "900@0-1w0 195@2-3w1 191@2-3w1");
  request.options.split_special_tokens = tokenizer->config().split_special_tokens;
  CHECK(encode(*tokenizer, request) == "97@0-1w0 195@2-3w1 191@2-3w1");
  CHECK(tokenizer->decode(std::array<TokenId, 3>{900, 97, 98}, /*skip_special_tokens=*/true) ==
        "ab");
}

TEST_CASE("where its maker cuts a long text, truncation keeps the same tokens", "[ranks]") {
  const auto tokenizer =
      load_tokenizer(files_of_ranks(rank_data("small.tiktoken"), {.encoding = "llama3"}));
  std::string text;
  for (int n = 0; n < 5'001; ++n) text += "12345";
  EncodeRequest request = EncodeRequest::of(text).ids_only();
  request.options.add_special_tokens = false;
  const std::string whole = encode(*tokenizer, request);
  request.truncation = {Truncation::Strategy::kLongestFirst, 9, Side::kLeft};
  CHECK_THAT(whole, Catch::EndsWith(" " + encode(*tokenizer, request)));

  INFO("a chat prompt is not cut");
  request.truncation = {};
  const std::vector<Author> authors(text.size(), Author::kRequest);
  request.options.authors = authors.data();
  CHECK(encode(*tokenizer, request) != whole);
}

TEST_CASE("config files beside ranked tokens change no id", "[ranks]") {
  const FoundFiles beside = {
      {"tokenizer_config.json",
       {"tokenizer_config.json",
        R"({"tokenizer_class":"GPTNeoXTokenizer","model_max_length":77,"pad_token":"</s>","added_tokens_decoder":{"999":{"content":"the"}}})"}},
      {"config.json", {"config.json", R"({"model_type":"gpt_neox"})"}}};
  const auto alone = load_tokenizer(files_of_ranks(rank_data("tekken_v3.json")));
  const auto configured = load_tokenizer(files_of_ranks(rank_data("tekken_v3.json"), {}, beside));
  const EncodeRequest request = EncodeRequest::of("bathe <|endoftext|>");
  CHECK(encode(*configured, request) == encode(*alone, request));
  CHECK(alone->config().pad_token == "<pad>");
  CHECK(configured->config().pad_token == "</s>");
  CHECK(configured->config().model_max_length == 77);
}

}  // namespace tokserve::tokenizers
