#include <zlib.h>

#include <array>
#include <catch2/catch.hpp>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <iterator>
#include <nlohmann/json.hpp>
#include <numeric>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "chat/chat_templates.hpp"
#include "tests/tokenizers/random_text.hpp"
#include "tests/tokenizers/support.hpp"
#include "tokenizers/formats/gguf/metadata.hpp"
#include "tokenizers/token_piece.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::tokenizers::gguf {
namespace {

using Catch::Contains;
using nlohmann::json;

std::string path_of(const std::string& name) { return TOKSERVE_TEST_DATA "/gguf/" + name; }

template <typename Number>
std::string bytes_of(Number number) {
  std::string bytes(sizeof number, '\0');
  std::memcpy(bytes.data(), &number, sizeof number);
  return bytes;
}

std::string with_length(const std::string& text) { return bytes_of(text.size()) + text; }

// Its type, and then the value.
std::string value_of(const json& value) {
  using enum ValueType;
  if (value.is_boolean()) return bytes_of(kBool) + bytes_of(value.get<bool>());
  if (value.is_number()) return bytes_of(kInt32) + bytes_of(value.get<std::int32_t>());
  if (value.is_string()) return bytes_of(kString) + with_length(value);
  std::string array = bytes_of(kArray) + value_of(value[0]).substr(0, 4) + bytes_of(value.size());
  for (const json& element : value) array += value_of(element).substr(4);
  return array;
}

// A file of tests/data/gguf/, with keys that are set anew or, if they are null, taken out.
std::string file_with(const std::string& name, const json& keys = json::object()) {
  std::ifstream in(path_of(name + ".gguf"), std::ios::binary);
  std::string file(std::istreambuf_iterator<char>(in), {});
  for (const auto& [key, value] : keys.items()) {
    if (const auto at = file.find(with_length(key)); at != std::string::npos) file[at + 8] = '_';
    if (value.is_null()) continue;
    ++file[16];
    file.insert(24, with_length(key) + value_of(value));
  }
  return file;
}

json ggml(const json& keys) {
  json named = json::object();
  for (const auto& [key, value] : keys.items()) named["tokenizer.ggml." + key] = value;
  return named;
}

ModelFiles files_of(const std::string& content, FoundFiles beside = {}) {
  beside.emplace(ModelFiles::kTokenizerName, ModelFile{"model.bin", content});
  return assemble_model_files(std::move(beside), "folder");
}

std::shared_ptr<const Tokenizer> load(const std::string& name, const json& keys = json::object()) {
  return load_tokenizer(files_of(file_with(name, keys)));
}

std::string ids_of(const Tokenizer& tokenizer, const std::string& text, bool special = true) {
  EncodeRequest request = EncodeRequest::of(text).ids_only();
  request.options.add_special_tokens = special;
  request.options.split_special_tokens = !special;
  return encode(tokenizer, request);
}

std::vector<TokenId> numbers_in(const std::string& row) {
  std::istringstream in(row);
  return {std::istream_iterator<TokenId>(in), {}};
}

// The tokens' strings, each followed by a bar.
std::string tokens_of(const Tokenizer& tokenizer, const std::string& text) {
  std::string tokens;
  for (const TokenId id : numbers_in(ids_of(tokenizer, text)))
    tokens.append(*tokenizer.id_to_token(id)).append("|");
  return tokens;
}

std::uint64_t checksum(const std::string& text) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(text.data()), text.size());
}

void check_answers(const Tokenizer& tokenizer, const json& texts, const json& variant) {
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const std::string row = ids_of(tokenizer, texts[i]);
    const json answers = {checksum(row), checksum(ids_of(tokenizer, texts[i], false)),
                          checksum(tokenizer.decode(numbers_in(row), false)),
                          checksum(tokenizer.decode(numbers_in(row), true))};
    CAPTURE(i);
    CHECK(answers == variant["answers"][i]);
  }
  std::vector<TokenId> all(tokenizer.vocabulary_size());
  std::iota(all.begin(), all.end(), 0);
  CHECK(variant["all_decoded"] == checksum(tokenizer.decode(all, false)));
}

template <typename Check>
void for_each_variant(Check check) {
  std::ifstream in(path_of("expected.jsonl"));
  std::vector<json> lines;
  for (std::string line; std::getline(in, line);) lines.push_back(json::parse(line));
  REQUIRE(lines.size() > 1);
  for (const json& variant : std::span(lines).subspan(1)) {
    CAPTURE(variant["file"], variant["keys"]);
    check(files_of(file_with(variant["file"], variant["keys"])),
          lines[0][variant["texts"].get<std::string>()], variant);
  }
}

std::string refusal(const std::string& content) {
  try {
    std::ignore = load_tokenizer(files_of(content));
  } catch (const LoadError& error) {
    CHECK_THAT(error.what(), Catch::StartsWith("model.bin: "));
    return error.what();
  }
  return "it loads";
}

std::string header(std::uint64_t keys, std::uint32_t version = 3) {
  return "GGUF" + bytes_of(version) + bytes_of(std::uint64_t{0}) + bytes_of(keys);
}

}  // namespace

TEST_CASE("a GGUF gives llama.cpp's ids and text, for each type and pre-tokenizer", "[gguf]") {
  for_each_variant([](const ModelFiles& files, const json& texts, const json& variant) {
    check_answers(*load_tokenizer(files), texts, variant);
  });
}

TEST_CASE("a GGUF's tuned, stored and plain pipelines agree, in blocks and with offsets",
          "[gguf][twin]") {
  CAPTURE(seed());
  Random random(seed());
  std::vector<json> variants;
  for (const char* name : {"bpe_lacking_bytes", "spaced_bpe", "spm", "wpm", "ugm"})
    variants.push_back(json::array({name, json::object()}));
  variants.push_back(json::array({"spm", json{{"general.name", "phi3"}}}));
  for (const char* pre :
       {"gpt-2", "llama3", "qwen2", "qwen35", "gpt-4o", "tekken", "deepseek-v3", "afmoe"})
    variants.push_back(json::array({"bpe", ggml({{"pre", pre}})}));
  static constexpr std::array kParts = {"~",  "a", "é",    "É",  "Z",      "\u0301",
                                        "'ſ", " ", "\t\t", "\n", "\u1c89", "\u0897",
                                        "@@", "q", "</s>", "中", "1"};
  for (const json& variant : variants) {
    const ModelFiles files = files_of(file_with(variant[0], variant[1]));
    std::string tables;
    const auto plain = load_tokenizer(files, {Kernel::kScalar, false});
    const auto scalar = load_tokenizer(files, {Kernel::kScalar}, &tables);
    const auto restored = restore_tokenizer(files, {}, tables);
    WordCache scalar_cache(1U << 16U);
    WordCache restored_cache(1U << 16U);
    for (int n = 0; n < 40; ++n) {
      const std::string text = random_text(random, 150) + random_string(random, kParts, 300);
      EncodeRequest request = EncodeRequest::of(text);
      const std::string expected = encode(*plain, request);
      request.step_bytes = n % 2 == 0 ? 7 : SIZE_MAX;
      CAPTURE(variant, text);
      REQUIRE(encode(*scalar, request, scalar_cache) == expected);
      REQUIRE(encode(*restored, request, restored_cache) == expected);
      const std::vector<TokenId> ids = numbers_in(ids_of(*plain, text));
      REQUIRE(restored->decode(ids, true) == plain->decode(ids, true));
    }
  }
}

TEST_CASE("a GGUF follows what llama.cpp changed after the build of the expected values",
          "[gguf]") {
  SECTION("WordPiece strips marks, unless the file says otherwise") {
    CHECK(ids_of(*load("wpm"), "The\u0301 dog") == ids_of(*load("wpm"), "the dog"));
    const auto cased = load("wpm", ggml({{"normalizer.lowercase", false}}));
    CHECK(tokens_of(*cased, "The the\u0489 the") == "[CLS]|[UNK]|[UNK]|▁the|[SEP]|");
  }
  SECTION("a mark stays in its word") {
    for (const char* pre : {"gpt-4o", "tekken"}) {
      const auto tokenizer = load("bpe", ggml({{"pre", pre}}));
      CHECK_THAT(encode(*tokenizer, EncodeRequest::of("नमस्ते")), !Contains("w1"));
      CHECK_THAT(encode(*tokenizer, EncodeRequest::of("aB")), Contains("w1"));
    }
  }
  SECTION("GLM 4 takes a word of the vocabulary whole") {
    CHECK(tokens_of(*load("bpe", ggml({{"pre", "glm4"}})), " unmerged") == "Ġunmerged|");
  }
  SECTION("Gemma 4 keeps the space before a comma") {
    const auto gemma = load("spaced_bpe");
    CHECK(gemma->decode(numbers_in(ids_of(*gemma, "a ,")), true) == "a ,");
  }
  SECTION("a space may go only before the first text") {
    const auto first = load("spm", ggml({{"metaspace.prepend_scheme", "first"}}));
    CHECK(ids_of(*first, "the</s>the") ==
          ids_of(*load("spm", ggml({{"add_space_prefix", false}})), " the</s>the"));
    CHECK(first->decode(numbers_in(ids_of(*first, "the dog")), true) == "the dog");
  }
}

TEST_CASE("no merge of a GGUF with Gemma's spelling joins a newline to other text", "[gguf]") {
  json tokens = {"a", "\n", "a\n"};
  for (const char high : std::string_view("0123456789ABCDEF")) {
    for (const char low : std::string_view("0123456789ABCDEF"))
      tokens.push_back(std::string{'<', '0', 'x', high, low, '>'});
  }
  const json keys = {{"tokens", tokens}, {"merges", json::array({"a \n"})}, {"bos_token_id", 3}};
  CHECK(ids_of(*load("spaced_bpe", ggml(keys)), "a\n", false) == "0 1");
}

TEST_CASE("a Unigram GGUF with endless user-defined tokens is refused", "[gguf]") {
  json tokens = {"<pad>", "</s>", "<unk>"};
  json types = {3, 3, 2};
  for (int i = 0; i < 1000; ++i) {
    tokens.push_back(std::to_string(i) + std::string(200, 'a'));
    types.push_back(4);
  }
  const json keys = {{"tokens", tokens}, {"token_type", types}, {"scores", nullptr}};
  CHECK_THROWS_WITH(load("ugm", ggml(keys)), Catch::Contains("over 128 KiB"));
}

TEST_CASE("llama.cpp's Unicode has the characters of version 15.1", "[gguf]") {
  using unicode::property;
  std::size_t count = 0;
  const CodePointSet uncounted =
      property("Cc") | property("Co") | CodePointSet::range(0xD800, 0xDFFF);
  (property("Age=15.1") & ~uncounted).for_each_range([&](char32_t begin, char32_t end) {
    count += end - begin;
  });
  CHECK(count == 149'813);
}

TEST_CASE("a GGUF's tokens have offsets, pieces, and a layout for pairs", "[gguf]") {
  const auto bert = load("wpm");
  const std::string the = std::to_string(*bert->token_to_id("▁the"));
  EncodeRequest request = EncodeRequest::of(" Thé  the");
  request.samples[0].push_back({"the"});
  CHECK(encode(*bert, request) ==
        "2 " + the + "@1-4w0 " + the + "@6-9w1 3 " + the + "@0-3w0t1s1 3t1");

  const auto llama = load("spm");
  CHECK(token_piece(*llama, *llama->token_to_id("▁▁")) == "  ");
  CHECK(token_piece(*llama, *llama->token_to_id("<0xC3>")) == "\xC3");
  CHECK(token_piece(*llama, *llama->token_to_id("[PAD7]")).empty());
}

TEST_CASE("a GGUF's templates, named tokens and lengths reach the model", "[gguf]") {
  const ModelFiles files = files_of(file_with("bpe"));
  const auto tokenizer = load_tokenizer(files);
  const ModelConfig& config = tokenizer->config();
  CHECK(config.model_max_length == 96);
  CHECK(config.architecture.context_length == 96);
  CHECK(config.pad_token == "<pad>");
  CHECK(config.warnings.empty());
  CHECK(tokenizer->can_decode(4095));
  CHECK_FALSE(tokenizer->can_decode(4096));
  std::string roles;
  for (const auto& [role, content] : config.named_tokens)
    roles.append(role).append("=").append(content).append(" ");
  CHECK(roles == "bos_token=<s> eos_token=</s> pad_token=<pad> ");

  const chat::ChatTemplates templates(files, config, std::nullopt);
  CHECK(templates.default_template() != nullptr);
  CHECK(templates.tool_use_template() != nullptr);
  // It has no ids for the roles, and llama.cpp's defaults are other models' tokens.
  CHECK(load("bpe_lacking_bytes")->config().named_tokens.empty());
}

TEST_CASE("config files beside a GGUF change nothing", "[gguf]") {
  const std::string config = R"({"tokenizer_class": "LlamaTokenizer", "add_bos_token": false,
      "model_max_length": 7, "added_tokens_decoder": {"5000": {"content": "dog"}}})";
  const auto beside = load_tokenizer(
      files_of(file_with("spm"), {{"tokenizer_config.json", {"tokenizer_config.json", config}}}));
  CHECK(ids_of(*beside, "the dog") == ids_of(*load("spm"), "the dog"));
  CHECK(beside->config().model_max_length == 96);
}

TEST_CASE("what cannot be done as in llama.cpp is refused by name", "[gguf]") {
  const auto of = [](const char* name, const json& keys) {
    return refusal(file_with(name, ggml(keys)));
  };
  CHECK_THAT(of("bpe", {{"pre", "gpt-9"}}), Contains(R"(pre-tokenizer "gpt-9")"));
  CHECK_THAT(of("bpe", {{"pre", "gpt-2 phi-2"}}), Contains("is not supported"));
  CHECK_THAT(of("bpe", {{"pre", nullptr}}), Contains("names no pre-tokenizer"));
  CHECK_THAT(of("bpe", {{"model", "rwkv"}}), Contains(R"(vocabulary "rwkv")"));
  CHECK_THAT(of("bpe", {{"model", nullptr}}), Contains("has no vocabulary"));
  CHECK_THAT(of("bpe", {{"model", 2}}), Contains(R"("tokenizer.ggml.model" is not a string)"));
  CHECK_THAT(of("bpe", {{"tokens", nullptr}}), Contains("no tokenizer.ggml.tokens"));
  CHECK_THAT(of("bpe", {{"tokens", json::array({"a", "a"})}}), Contains(R"([1]: "a" comes twice)"));
  CHECK_THAT(of("bpe", {{"token_type", json::array({1})}}), Contains("token_type is shorter"));
  CHECK_THAT(of("bpe", {{"merges", nullptr}}), Contains("no tokenizer.ggml.merges"));
  CHECK_THAT(of("bpe", {{"merges", json::array({"Ġunmerged a"})}}), Contains("merges[0]"));
  CHECK_THAT(of("bpe", {{"metaspace.prepend_scheme", "first"}}), Contains("prepend_scheme"));
  CHECK_THAT(of("spaced_bpe", {{"merges", json::array({"t h"})}}), Contains("2 newlines"));
  CHECK_THAT(of("spm", {{"scores", json::array({1})}}), Contains("scores is shorter"));
  CHECK_THAT(of("ugm", {{"add_bos_token", true}}), Contains("no tokenizer.ggml.bos_token_id"));
  CHECK_THAT(of("ugm", {{"normalizer.nfc", true}}), Contains("normalizer.nfc"));
  CHECK_THAT(refusal(header(1) + with_length("split.no") + value_of(1)), Contains("use the first"));
}

TEST_CASE("a damaged GGUF is refused with the cause, whatever lengths it claims", "[gguf]") {
  using enum ValueType;
  const std::string key = header(1) + with_length("k");
  const std::string huge = bytes_of(UINT64_MAX - 3);
  CHECK_THAT(refusal(header(0, 1)), Contains("version 1"));
  CHECK_THAT(refusal(header(0, 3U << 24U)), Contains("big-endian"));
  CHECK_THAT(refusal(header(UINT64_MAX)), Contains("keys are over the limit"));
  CHECK_THAT(refusal(header(1) + huge), Contains("a key cannot have"));
  CHECK_THAT(refusal(key + bytes_of(13U)), Contains(R"(in "k": there is no type 13)"));
  CHECK_THAT(refusal(key + bytes_of(kString) + huge), Contains("past the limit of 128 MiB"));
  CHECK_THAT(refusal(key + bytes_of(kArray) + bytes_of(kArray)), Contains("holds arrays"));
  for (const auto type : {kString, kUint8, kFloat64}) {
    const std::string array = key + bytes_of(kArray) + bytes_of(type);
    CHECK_THAT(refusal(array + huge), Contains("past the limit"));
    CHECK_THAT(refusal(array + bytes_of(std::uint64_t{1} << 61U)), Contains("past the limit"));
    CHECK_THAT(refusal(array + bytes_of(std::uint64_t{1} << 20U)), Contains(R"(cut short in "k")"));
  }
  const std::string entry = with_length("k") + value_of(true);
  CHECK_THAT(refusal(header(2) + entry + entry), Contains("comes twice"));
}

TEST_CASE("the start of a GGUF tells how much more to read, and never too much", "[gguf]") {
  const std::string file = file_with("wpm");
  CHECK(metadata_length(file + "weights") == file.size());
  for (std::size_t size = 4; size < file.size(); size += size < 400 ? 1 : 97) {
    const std::size_t least = metadata_length(std::string_view(file).substr(0, size));
    CAPTURE(size);
    REQUIRE(least > size);
    REQUIRE(least <= file.size());
    REQUIRE_THAT(refusal(file.substr(0, size)), Contains("cut short"));
  }
}

}  // namespace tokserve::tokenizers::gguf
