// Random SentencePiece models: tuned, cached, cut and spread, they give what the plain walk does.

#include <array>
#include <catch2/catch.hpp>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "tests/tokenizers/random_text.hpp"
#include "tests/tokenizers/support.hpp"
#include "tokenizers/compile/compile.hpp"
#include "tokenizers/encoding/cuts.hpp"
#include "tokenizers/formats/sentencepiece/model_proto.hpp"
#include "tokenizers/formats/sentencepiece/piece_spec.hpp"

namespace tokserve::tokenizers {
namespace {

ModelProto trained_model(const std::string& name) {
  return read_model_proto(
      read_model_files(TOKSERVE_TEST_DATA "/sentencepiece/" + name + ".model").tokenizer.content);
}

Tokenizer tokenizer_of_pieces(const ModelProto& model, bool tuned) {
  TokenizerSpec read = spec_of_pieces(model.pieces, model.normalizer);
  read.components.added_tokens.emplace_back().content = "</s>";
  return {compile(read.components, std::move(read.model), {best_kernel(), tuned}), {}};
}

// Few letters and few scores, so that pieces overlap and tie. A large score soon makes sums round.
PieceDefinition random_pieces(Random& random) {
  using enum PieceType;
  PieceDefinition pieces;
  pieces.algorithm = static_cast<PieceDefinition::Algorithm>(random() % 3);
  pieces.byte_fallback = random() % 2 == 0;
  const std::array scores = {-1.1F, -2.2F, -2.201F, -3.3F, -3.304F, -4.4F, -900.7F};
  const bool has_ties = pieces.algorithm != PieceDefinition::Algorithm::kBpe || random() % 2 == 0;
  const auto add = [&](const std::string& piece, PieceType type) {
    if (pieces.pieces.find(piece)) return;
    pieces.pieces.add(piece, pieces.types.size());
    pieces.types.push_back(type);
    pieces.scores.push_back(has_ties ? pick(random, scores) : -static_cast<float>(random() % 500));
  };
  add("<unk>", kUnknown);
  for (std::size_t byte = 0; pieces.byte_fallback && byte < 256; ++byte) {
    constexpr std::string_view kDigits = "0123456789ABCDEF";
    add({'<', '0', 'x', kDigits[byte / 16], kDigits[byte % 16], '>'}, kByte);
  }
  const auto rarity = 4 + random() % 40;
  const auto type = [&] {
    return random() % rarity > 0 ? kNormal
                                 : pick(random, std::array{kUnused, kUserDefined, kControl});
  };
  const std::array letters = {"a", "e", "é", "a", "e", "世"};
  for (const char* character : {"▁", "a", "e", "é"}) add(character, type());
  if (random() % 2 == 0) {
    // Runs of a character that share a score, now and then with a gap.
    const std::string character = pick(random, std::array{"▁", "▁", "a"});
    const float score = -0.5F - static_cast<float>(random() % 600);
    std::string run = character;
    for (auto n = 2 + random() % 6; n > 0; --n) {
      run += character;
      if (random() % 4 == 0) continue;
      add(run, kNormal);
      pieces.scores.back() = score;
    }
  }
  const auto place = random() % 5;
  for (int n = 0; n < 60; ++n) {
    const std::string marker = random() % 3 == 0 ? "▁" : "";
    std::string piece = random_string(random, letters, 3);
    if (place < 2) piece.insert(0, marker);
    if (place == 2) piece += marker;
    if (place == 3) piece.insert(0, marker + (random() % 2 == 0 ? marker : ""));
    if (place == 4) piece += marker + random_string(random, letters, 1);
    add(piece, type());
  }
  return pieces;
}

void check_twins(const ModelProto& model, Random& random, std::size_t texts,
                 const auto& make_text) {
  const Tokenizer plain = tokenizer_of_pieces(model, false);
  const Tokenizer tuned = tokenizer_of_pieces(model, true);
  WordCache cache(1U << 20U);
  for (std::size_t n = 0; n < texts; ++n) {
    EncodeRequest request = EncodeRequest::of(make_text());
    request.options.token_strings = random() % 4 == 0;
    if (random() % 2 == 0) request = request.ids_only();
    if (random() % 4 == 0) {
      request.truncation = {Truncation::Strategy::kLongestFirst, 1 + random() % 20,
                            random() % 2 == 0 ? Side::kLeft : Side::kRight, false, 0};
    }
    CAPTURE(request.samples[0][0][0]);
    const std::string expected = encode(plain, request);
    request.step_bytes = random() % 3 == 0 ? SIZE_MAX : 1 + random() % 40;
    request.piece_bytes = random() % 3 == 0 ? 50 : 0;
    REQUIRE(encode(tuned, request, cache) == expected);
  }
}

}  // namespace

TEST_CASE("SentencePiece's models match their plain twins", "[twin][sentencepiece]") {
  CAPTURE(seed());
  Random random(seed());
  const ModelProto mapped = trained_model("unigram_mapped");
  const std::array parts = {"a",  "e", "a", "e",  "é",    " ",       " ",
                            "世", "▁", "Ԗ", "ae", "aaaa", "       ", "</s>"};
  for (int round = 0; round < 200; ++round) {
    CAPTURE(round);
    ModelProto model;
    model.pieces = random_pieces(random);
    model.normalizer = mapped.normalizer;
    if (random() % 2 == 0) {
      model.normalizer = {.add_dummy_prefix = random() % 2 == 0,
                          .remove_extra_whitespaces = random() % 2 == 0};
    }
    const std::span<const char* const> used(parts.data(), parts.size() - random() % 5);
    check_twins(model, random, 10, [&] { return random_string(random, used, 600); });
    if (round % 5 != 0) continue;
    const std::array unspaced = {"a", "e", "aaaa", "é", round % 2 == 0 ? "ae" : "Ԗ"};
    check_twins(model, random, 3,
                [&] { return random_string(random, unspaced, 3 * TokenModel::kLongWord); });
  }
}

TEST_CASE("a word whose paths tie is cached only for the sums that round alike",
          "[twin][sentencepiece]") {
  CAPTURE(seed());
  Random random(seed());
  ModelProto model = trained_model("unigram_ties");
  // Any fraction, so that some additions fall halfway between two floats.
  for (float& score : model.pieces.scores) score = -2 - static_cast<float>(random() % 16384) / 1024;
  const std::array words = {
      "------- ", "0000000 ", "eeeee ", "........ ", "the ", "--------------------- ", "Ԗԗ "};
  check_twins(model, random, 12, [&] { return random_string(random, words, 4000); });
}

TEST_CASE("SentencePiece's normalizer matches its plain twin", "[twin][sentencepiece]") {
  CAPTURE(seed());
  Random random(seed());
  for (const char* name : {"unigram_nfkc", "unigram_symbols", "bpe_symbols", "unigram_odd_rules",
                           "bpe_odd_rules", "bpe_blank_symbols", "unigram_suffix"}) {
    ModelProto model = trained_model(name);
    for (int round = 0; round < 6; ++round) {
      CAPTURE(name, round);
      check_twins(model, random, 60, [&] { return random_text(random, 60); });
      PieceRules& rules = model.normalizer;
      rules.add_dummy_prefix = random() % 3 != 0;
      rules.remove_extra_whitespaces = random() % 3 != 0;
      rules.treat_whitespace_as_suffix = random() % 3 == 0;
    }
  }
}

TEST_CASE("a long text for a usual SentencePiece model has safe cuts", "[sentencepiece]") {
  const std::string name = GENERATE("unigram_nfkc", "unigram_symbols", "bpe_mapped", "bpe_bytes");
  const Tokenizer tokenizer = tokenizer_of_pieces(trained_model(name), true);
  const std::string words = GENERATE("the quick brown fox ", "नमसत कमल ");
  std::string text;
  for (int n = 0; n < 20; ++n) text += words;
  CAPTURE(name, words);
  CHECK(find_cut(tokenizer.pipeline(), text, 100).position < 130);
}

}  // namespace tokserve::tokenizers
