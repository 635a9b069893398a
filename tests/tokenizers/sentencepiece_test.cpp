// SentencePiece's files, against what scripts/make_sentencepiece.py recorded of their references.

#include <catch2/catch.hpp>
#include <fstream>
#include <map>
#include <nlohmann/json.hpp>
#include <span>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

#include "base/errors.hpp"
#include "tests/tokenizers/support.hpp"

namespace tokserve::tokenizers {
namespace {

using Catch::Matchers::Contains;
using Catch::Matchers::StartsWith;
using ConfigTexts = std::map<std::string, std::string>;

std::vector<nlohmann::json> recorded_lines(const std::string& name) {
  std::vector<nlohmann::json> lines;
  std::ifstream file(TOKSERVE_TEST_DATA "/sentencepiece/" + name);
  for (std::string line; std::getline(file, line);) lines.push_back(nlohmann::json::parse(line));
  REQUIRE(lines.size() > 1);
  return lines;
}

std::string piece_model(const std::string& name) {
  return read_model_files(TOKSERVE_TEST_DATA "/sentencepiece/" + name + ".model").tokenizer.content;
}

ModelFiles piece_folder(const std::string& model, const ConfigTexts& configs = {}) {
  FoundFiles found = {{std::string(ModelFiles::kTokenizerName), {"m/any.name", model}}};
  for (const auto& [name, text] : configs) found[name] = {"m/" + name, text};
  return assemble_model_files(std::move(found), "m");
}

std::string repeated_text(const nlohmann::json& given) {
  if (given.is_string()) return given;
  std::string text;
  for (int n = given[1]; n > 0; --n) text += given[0].get_ref<const std::string&>();
  return text;
}

std::string with_replaced(std::string bytes, std::string_view from, std::string_view to) {
  return bytes.replace(bytes.find(from), from.size(), to);
}

}  // namespace

TEST_CASE("a SentencePiece model alone gives the ids and text of sentencepiece",
          "[sentencepiece]") {
  const auto lines = recorded_lines("alone.jsonl");
  for (const nlohmann::json& line : std::span(lines).subspan(1)) {
    const ModelFiles files = piece_folder(piece_model(line["model"]));
    std::string tables;
    const auto tuned = load_tokenizer(files, {}, &tables);
    const auto restored = restore_tokenizer(files, {}, tables);
    const auto plain = load_tokenizer(files, {Kernel::kScalar, false});
    for (const Tokenizer* tokenizer : {tuned.get(), restored.get(), plain.get()}) {
      CAPTURE(line["model"], tokenizer == restored.get(), tokenizer == plain.get());
      WordCache cache(1U << 20U);
      for (std::size_t i = 0; i < line["rows"].size(); ++i) {
        CAPTURE(lines[0]["texts"][i].dump().substr(0, 200));
        EncodeRequest request = EncodeRequest::of(repeated_text(lines[0]["texts"][i])).ids_only();
        request.options.split_special_tokens = tokenizer->config().split_special_tokens;
        request.step_bytes = tokenizer == restored.get() ? 500 : SIZE_MAX;
        CHECK(shortened(encode(*tokenizer, request, cache)) == line["rows"][i].get<std::string>());
      }
      for (const nlohmann::json& one : line["decoded"]) {
        CAPTURE(one[0].dump());
        CHECK(tokenizer->decode(one[0].get<std::vector<TokenId>>(), false) ==
              one[1].get<std::string>());
      }
    }
  }
}

TEST_CASE("a SentencePiece model with a class is read as AutoTokenizer reads it",
          "[sentencepiece]") {
  const auto lines = recorded_lines("classes.jsonl");
  EncodeRequest request = EncodeRequest::of(lines[0]["request"]["text"]);
  request.samples[0].push_back({lines[0]["request"]["text_pair"].get<std::string>()});
  request.options.token_strings = false;
  for (const nlohmann::json& line : std::span(lines).subspan(1)) {
    CAPTURE(line["name"]);
    const ModelFiles files =
        piece_folder(piece_model(line["model"]), line["files"].get<ConfigTexts>());
    std::string tables;
    const auto tokenizer = load_tokenizer(files, {}, &tables);
    CHECK(encode(*tokenizer, request) == line["row"].get<std::string>());
    CHECK(encode(*restore_tokenizer(files, {}, tables), EncodeRequest::of("the dog").ids_only()) ==
          line["single"].get<std::string>());
    std::vector<TokenId> ids;
    std::istringstream row(line["row"].get<std::string>());
    for (std::string token; row >> token;) ids.push_back(static_cast<TokenId>(std::stoul(token)));
    CHECK(tokenizer->decode(ids, true) == line["decoded"].get<std::string>());
    CHECK(tokenizer->vocabulary_size() == line["vocabulary_size"].get<std::size_t>());
    const ModelConfig& config = tokenizer->config();
    if (line["pad_token"].is_string())
      CHECK(config.pad_token == line["pad_token"].get<std::string>());
    CHECK((config.padding_side == Side::kLeft) == line["pads_left"].get<bool>());
    CHECK(config.return_token_type_ids == line["returns_type_ids"].get<bool>());
    CHECK(config.warnings.empty());
  }
}

TEST_CASE("alone, a control piece is text unless a request asks for it", "[sentencepiece]") {
  const auto tokenizer = load_tokenizer(piece_folder(piece_model("unigram_suffix")));
  CHECK(tokenizer->config().split_special_tokens);
  CHECK(tokenizer->config().pad_token == "<pad>");
  CHECK(encode(*tokenizer, EncodeRequest::of("<s></s>").ids_only()) == "1 2");
}

TEST_CASE("offsets of SentencePiece's tokens cover the text that they came from",
          "[sentencepiece]") {
  const auto tokenizer = load_tokenizer(piece_folder(piece_model("unigram_mapped")));
  const auto id = [&](const char* piece) {
    return std::to_string(tokenizer->token_to_id(piece).value());
  };
  CHECK(encode(*tokenizer, EncodeRequest::of("  The \t e\u0301 Ԗԗ ")) ==
        id("▁the") + "@2-5w0 " + id("▁") + "@8-9w1 " + id("é") + "@8-10w1 " + id("▁") +
            "@11-12w2 0@11-13w2=Ԗԗ");
}

TEST_CASE("a SentencePiece model that is cut anywhere is refused as such", "[sentencepiece]") {
  const std::string whole = piece_model("unigram_phrases");
  for (std::size_t size = 4; size < whole.size();
       size += size < 100 || size + 200 > whole.size() ? 1U : 37U) {
    CAPTURE(size);
    CHECK_THROWS_WITH(load_tokenizer(piece_folder(whole.substr(0, size))),
                      StartsWith("m/any.name: it is cut short"));
  }
}

TEST_CASE("a damaged SentencePiece model is refused with the cause", "[sentencepiece]") {
  using namespace std::string_literals;
  const std::string whole = piece_model("unigram_phrases");
  const auto [bytes, cause] = GENERATE_REF(table<std::string, std::string>({
      {whole + "\x12\x02\x18\x03", R"(model_type "word" is not supported)"},
      {whole + "\x12\x02\x18\x04", R"(model_type "char" is not supported)"},
      {whole + "\x0a\xff\xff\xff\xff\x07", "a field runs past its end"},
      {whole + "\x0f", "it is damaged after"},
      {whole + "\x0a\x00"s, "is empty"},
      {whole + "\x0a\x03\x0a\x01\xff", "is not UTF-8"},
      {whole + "\x0a\x03\x0a\x01\x00"s, "has a NUL"},
      {whole + "\x0a\x05\x0a\x03<s>", R"("<s>", is there twice)"},
      {whole + "\x0a\x06\x0a\x02!!\x18\x02", "is a second unknown piece"},
      {whole + "\x0a\x06\x0a\x02!!\x18\x09", "has the unknown type 9"},
      {whole + "\x0a\x06\x0a\x02!!\x18\x06", "byte_fallback"},
      {whole + "\x0a\x09\x0a\x02!!\x15\x00\x00\xc0\x7f"s, "not a finite number"},
      {whole + "\x12\x03\x98\x02\x01", "lacks the pieces of some"},
      {whole + "\x1a\x07\x12\x05\xff\xff\xff\x7f?", "the character map is cut short"},
      {with_replaced(whole, "\x18\x02", "\x18\x03"), "neither an unknown piece nor byte fallback"},
  }));
  CHECK_THROWS_WITH(load_tokenizer(piece_folder(bytes)),
                    StartsWith("m/any.name: ") && Contains(cause));
}

TEST_CASE("a class that cannot be matched is refused by name", "[sentencepiece]") {
  const auto [file, text, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"tokenizer_config.json", R"({"tokenizer_class":"PegasusTokenizer"})", "PegasusTokenizer"},
      {"tokenizer_config.json", R"({"tokenizer_class":"MarianTokenizer"})", "MarianTokenizer"},
      {"config.json", R"({"model_type":"novel"})", R"(model_type "novel")"},
      {"tokenizer_config.json", "{}", "neither a tokenizer_class"},
      {"tokenizer_config.json", R"({"tokenizer_class":"T5Tokenizer","auto_map":["a.B",null]})",
       "auto_map"},
      {"tokenizer_config.json", R"({"tokenizer_class":"NllbTokenizer"})", "eng_Latn"},
      {"tokenizer_config.json", R"({"tokenizer_class":"T5Tokenizer","eos_token":null})",
       "eos_token"},
  }));
  CHECK_THROWS_WITH(load_tokenizer(piece_folder(piece_model("bpe_mapped"), {{file, text}})),
                    StartsWith("m/any.name: ") && Contains(cause));
}

TEST_CASE("a tokenizer.json that starts with line feeds is no SentencePiece model",
          "[sentencepiece]") {
  ModelFiles files = model_files("unigram");
  files.tokenizer.content.insert(0, GENERATE("\n", "\n\n\n", "\n\r\n\t", "\n \n\t\t"));
  CHECK(load_tokenizer(files)->family() == "Unigram");
}

}  // namespace tokserve::tokenizers
