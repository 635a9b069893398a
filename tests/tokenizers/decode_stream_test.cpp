#include "tokenizers/decode_stream.hpp"

#include <algorithm>
#include <array>
#include <catch2/catch.hpp>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "tests/tokenizers/random_text.hpp"
#include "tests/tokenizers/support.hpp"
#include "tokenizers/token_piece.hpp"

namespace tokserve::tokenizers {
namespace {

using StreamIds = std::vector<TokenId>;

// Something for every decoder to act on: markers, halves of patterns, and parts of "中" and "é"
// both as byte tokens and in the byte-level alphabet.
constexpr auto kStreamTokens = std::to_array<std::string_view>(
    {"<s>",    "a",      "aa",     "b",      "▁",      "▁a",     "a▁",     " ",      "  ",
     ".",      "'",      "s",      "##a",    "##",     "a</w>",  "</",     "w>",     "a</w>b",
     "|",      "<pad>",  "中",     "\uFFFD", "ä",      "¸",      "Ń",      "ä¸",     "Ńä",
     "Ã",      "©",      "Ġ",      "ÿ",      "<0x41>", "<0xE4>", "<0xB8>", "<0xAD>", "<0xC3>",
     "<0xA9>", "<0xFF>", "<0x20>", "<0x",    "41>",    "<0xEF>", "<0xBF>", "<0xBD>"});

constexpr auto kStreamSteps = std::to_array<std::string_view>({
    R"({"type":"ByteLevel"})",
    R"({"type":"ByteFallback"})",
    R"({"type":"Fuse"})",
    R"({"type":"WordPiece","prefix":"##","cleanup":true})",
    R"({"type":"BPEDecoder","suffix":"</w>"})",
    R"({"type":"Metaspace","replacement":"▁","prepend_scheme":"always"})",
    R"({"type":"CTC","pad_token":"<pad>","word_delimiter_token":"|","cleanup":true})",
    R"({"type":"Strip","content":" ","start":1,"stop":0})",
    R"({"type":"Strip","content":" ","start":3,"stop":2})",
    R"({"type":"Replace","pattern":{"String":"▁"},"content":" "})",
    R"({"type":"Replace","pattern":{"String":"</w>"},"content":" "})",
    R"({"type":"Replace","pattern":{"String":"aa"},"content":""})",
    R"({"type":"Replace","pattern":{"Regex":"a.*b|^ "},"content":"_"})",
});
constexpr std::size_t kByteLevelStep = 0;
constexpr std::array<std::size_t, 4> kLlamaSteps = {9, 1, 2, 7};

std::string decoder_of_steps(std::span<const std::size_t> steps) {
  if (steps.empty()) return "null";
  std::string json = R"({"type":"Sequence","decoders":[)";
  for (const std::size_t step : steps) json.append(kStreamSteps[step]).append(",");
  json.back() = ']';
  return json + '}';
}

std::shared_ptr<const Tokenizer> tokenizer_with_decoder(const std::string& decoder) {
  std::string json = R"({"added_tokens":[{"id":0,"content":"<s>","special":true,"single_word":false,
      "lstrip":false,"rstrip":false,"normalized":false}],"decoder":)" +
                     decoder + R"(,"model":{"type":"WordLevel","unk_token":"a","vocab":{)";
  for (std::size_t id = 0; id < kStreamTokens.size(); ++id) {
    json.append("\"").append(kStreamTokens[id]).append("\":" + std::to_string(id) + ',');
  }
  json.back() = '}';
  return load_tokenizer({.tokenizer = {"tokenizer.json", json + "}}"}});
}

StreamIds ids_of_tokens(const Tokenizer& tokenizer, const std::vector<std::string>& tokens) {
  StreamIds ids;
  for (const std::string& token : tokens) ids.push_back(tokenizer.token_to_id(token).value());
  return ids;
}

// The piece of each id, and then that of the flush.
std::vector<std::string> pieces_of(DecodeStream stream, const StreamIds& ids) {
  std::vector<std::string> pieces;
  for (const TokenId id : ids) pieces.push_back(stream.step({&id, 1}));
  pieces.push_back(stream.flush());
  return pieces;
}

// A few tokens at a time, so that they often meet.
StreamIds random_stream_ids(Random& random, std::size_t count) {
  StreamIds alphabet(2 + random() % 8);
  for (TokenId& id : alphabet) id = static_cast<TokenId>(random() % kStreamTokens.size());
  StreamIds ids(count);
  for (TokenId& id : ids) id = pick(random, alphabet);
  return ids;
}

void check_stream_joins(const Tokenizer& tokenizer, const StreamIds& ids, Random& random) {
  const bool skips = random() % 2 == 0;
  DecodeStream stream(tokenizer, skips);
  std::string joined;
  bool are_whole = true;
  for (std::span<const TokenId> rest = ids; !rest.empty();) {
    const std::size_t count = std::min<std::size_t>(random() % 8 == 0 ? 3 : 1, rest.size());
    const std::string piece = stream.step(rest.first(count));
    rest = rest.subspan(count);
    are_whole = are_whole && utf8::is_valid(piece);
    joined += piece;
    if (random() % 8 == 0) stream = DecodeStream(tokenizer, skips, stream.state());
  }
  joined += stream.flush();
  if (are_whole && joined == tokenizer.decode(ids, skips)) return;
  CAPTURE(ids, skips, joined, tokenizer.decode(ids, skips));
  FAIL("the pieces are not the text");
}

TEST_CASE("a stream's pieces join to the text, for any chain of decoders", "[stream][twin]") {
  CAPTURE(seed());
  Random random(seed());
  const std::size_t kinds = kStreamSteps.size();
  std::vector<std::vector<std::size_t>> chains = {{}, {kLlamaSteps.begin(), kLlamaSteps.end()}};
  for (std::size_t first = 0; first < kinds; ++first) {
    chains.push_back({first});
    for (std::size_t second = 0; second < kinds; ++second) {
      chains.push_back({first, second});
      chains.push_back({first, second, random() % kinds});
      chains.push_back({random() % kinds, first, second, random() % kinds});
    }
  }
  for (const std::vector<std::size_t>& chain : chains) {
    const std::string decoder = decoder_of_steps(chain);
    CAPTURE(decoder);
    const auto tokenizer = tokenizer_with_decoder(decoder);
    for (int round = 0; round < 12; ++round) {
      check_stream_joins(*tokenizer, random_stream_ids(random, random() % 40), random);
    }
    SUCCEED();
  }
}

TEST_CASE("a stream's pieces join to the text, for the decoders of every format",
          "[stream][twin]") {
  CAPTURE(seed());
  Random random(seed());
  const std::string file = GENERATE(
      "gguf/bpe.gguf", "gguf/spaced_bpe.gguf", "gguf/spm.gguf", "gguf/ugm.gguf", "gguf/wpm.gguf",
      "ranks/tekken_v3.json", "sentencepiece/bpe_bytes.model", "sentencepiece/bpe_suffix.model",
      "sentencepiece/unigram_bytes.model", "sentencepiece/unigram_denormalized.model");
  CAPTURE(file);
  const auto tokenizer =
      load_tokenizer(read_model_files(std::filesystem::path(TOKSERVE_TEST_DATA) / file));
  // Those that decoders act on: special ones, parts of characters, spaces and what follows them.
  std::array<StreamIds, 3> kinds;
  for (TokenId id = 0; id < tokenizer->vocabulary_size(); ++id) {
    const std::string piece = token_piece(*tokenizer, id);
    const bool is_mark = piece.find_first_not_of(" '.,smrev") == std::string::npos;
    kinds[is_mark ? 0 : is_special_token(*tokenizer, id) ? 1 : 2].push_back(id);
  }
  for (int round = 0; round < 300; ++round) {
    StreamIds alphabet(2 + random() % 8);
    for (TokenId& id : alphabet) id = pick(random, kinds[random() % 4 % 3]);
    StreamIds ids(random() % 40);
    for (TokenId& id : ids) id = pick(random, alphabet);
    check_stream_joins(*tokenizer, ids, random);
  }
  SUCCEED();
}

TEST_CASE("a stream gives the reference's text for its ids", "[stream]") {
  for (const Variant& variant : read_variants("decoders")) {
    CAPTURE(variant.name);
    const auto tokenizer = load_tokenizer({model_files(variant.base, variant.patch).tokenizer});
    for (const auto& [ids, skips, text] : variant.decodings) {
      std::string joined;
      for (const std::string& piece : pieces_of({*tokenizer, skips}, ids)) joined += piece;
      CHECK(joined == text);
    }
  }
}

TEST_CASE("a stream gives text as soon as no later id can change it", "[stream]") {
  using Pieces = std::vector<std::string>;
  const auto pieces = [](const std::vector<std::size_t>& steps, const Pieces& tokens) {
    const auto tokenizer = tokenizer_with_decoder(decoder_of_steps(steps));
    return pieces_of({*tokenizer, false}, ids_of_tokens(*tokenizer, tokens));
  };
  CHECK(pieces({kByteLevelStep}, {"a", "ä¸", "Ńä", "¸", "Ń", "ä"}) ==
        Pieces{"a", "", "中", "", "中", "", "\uFFFD"});
  CHECK(pieces({kLlamaSteps.begin(), kLlamaSteps.end()}, {"▁a", "<0xC3>", "<0xA9>", "▁a", "b"}) ==
        Pieces{"a", "", "", "é a", "b", ""});
  CHECK(pieces({3}, {"a", "##a", "b", "."}) == Pieces{"a", "a", " b", ".", ""});
  CHECK(pieces({4}, {"a</w>", "b", "a</w>"}) == Pieces{"a", " b", "a", ""});
  CHECK(pieces({kByteLevelStep, 10}, {"a", "</", "w>", "b"}) == Pieces{"a", "", " ", "b", ""});
}

TEST_CASE("a stream remembers only a few ids, however long it runs", "[stream]") {
  const auto steps = GENERATE(std::vector<std::size_t>{}, std::vector<std::size_t>{kByteLevelStep},
                              std::vector<std::size_t>{3}, std::vector<std::size_t>{4},
                              std::vector<std::size_t>{5}, std::vector<std::size_t>{6},
                              std::vector<std::size_t>(kLlamaSteps.begin(), kLlamaSteps.end()));
  const auto tokenizer = tokenizer_with_decoder(decoder_of_steps(steps));
  // No id of the last two ends where a character does.
  const StreamIds round = ids_of_tokens(*tokenizer, {"<s>", "▁a", "<0xC3>", "<0xA9>", "¸", "Ńä"});
  DecodeStream stream(*tokenizer, /*skip_special_tokens=*/true);
  std::size_t most = 0;
  for (std::size_t i = 0; i < 2000; ++i) {
    std::ignore = stream.step({&round[i < 1000 ? i % round.size() : 4 + i % 2], 1});
    most = std::max(most, stream.state().ids.size());
  }
  CHECK(most <= 8);
}

TEST_CASE("a long run of bytes comes out whole when it ends", "[stream]") {
  const auto tokenizer = tokenizer_with_decoder(decoder_of_steps(kLlamaSteps));
  StreamIds ids(5000, tokenizer->token_to_id("<0x41>").value());
  ids.resize(6000, tokenizer->token_to_id("b").value());
  const std::vector<std::string> pieces = pieces_of({*tokenizer, false}, ids);
  std::string joined;
  for (const std::string& piece : pieces) joined += piece;
  CHECK(joined == std::string(5000, 'A') + std::string(1000, 'b'));
  CHECK(pieces[5999] == "b");
}

TEST_CASE("a stream decodes what follows a prompt as it stands there", "[stream]") {
  const auto tokenizer = tokenizer_with_decoder(decoder_of_steps(kLlamaSteps));
  const auto after = [&](const std::vector<std::string>& prompt,
                         const std::vector<std::string>& tokens) {
    DecodeStream stream(*tokenizer, false);
    stream.pass_over(ids_of_tokens(*tokenizer, prompt));
    return stream.step(ids_of_tokens(*tokenizer, tokens));
  };
  CHECK(after({}, {"▁a"}) == "a");
  CHECK(after({"b"}, {"▁a"}) == " a");
  CHECK(after({"b", "<0x41>"}, {"▁a"}) == " a");
  CHECK(after(std::vector<std::string>(500, "b"), {"▁a"}) == " a");
  CHECK(after({"b", "<0xC3>"}, {"<0xA9>", "b"}) == "éb");
  CHECK(after({"b", "<0xC3>", "<0xA9>", "<0xC3>"}, {"<0xA9>", "b"}) == "éb");
  CHECK(after({"b", "<0xEF>", "<0xBF>", "<0xBD>"}, {"b"}) == "b");
}

TEST_CASE("an id that a stream refuses leaves it as it was, and any state is safe", "[stream]") {
  const auto tokenizer = tokenizer_with_decoder(std::string(kStreamSteps[kByteLevelStep]));
  DecodeStream stream(*tokenizer, false);
  CHECK(stream.step(ids_of_tokens(*tokenizer, {"ä¸"})).empty());
  CHECK_THROWS_AS(stream.step(StreamIds{1, 999}), InputError);
  CHECK(stream.step(ids_of_tokens(*tokenizer, {"Ń"})) == "中");

  const StreamIds ids(20, tokenizer->token_to_id("中").value());
  for (const std::size_t given : {std::size_t{1}, std::size_t{59}, std::size_t{SIZE_MAX}}) {
    CHECK(utf8::is_valid(DecodeStream(*tokenizer, false, {ids, given}).step(ids)));
  }
}

}  // namespace
}  // namespace tokserve::tokenizers
