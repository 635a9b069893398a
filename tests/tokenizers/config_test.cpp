// tests/core/config_files_test.cpp has the settings on which transformers 4.57 and 5.17 agree.
// These are the rest, and what its cases cannot show.
#include <catch2/catch.hpp>
#include <cstddef>
#include <string>
#include <string_view>

#include "tests/tokenizers/support.hpp"

namespace tokserve::tokenizers {
namespace {

ModelFiles of_class(std::string_view base, const std::string& name, const std::string& keys,
                    std::string_view patch = "{}") {
  ModelFiles files = model_files(base, patch);
  files.tokenizer_config = {"tokenizer_config.json",
                            R"({"tokenizer_class":")" + name + "\"," + keys + "}"};
  return files;
}

std::string ids_for(const ModelFiles& files, const std::string& text) {
  return encode(*load_tokenizer(files), EncodeRequest::of(text).ids_only());
}

}  // namespace

TEST_CASE("a token is added only if both versions of transformers add it", "[config]") {
  const auto [name, keys, is_added] = GENERATE(table<std::string, std::string, bool>({
      {"BertTokenizer", R"("pad_token":"<x>")", true},
      {"BertTokenizer", R"("additional_special_tokens":["<x>"])", true},
      {"BertTokenizer", R"("extra_special_tokens":{"image_token":"<x>"})", true},
      {"BertTokenizer", R"("image_token":"<x>")", false},
      {"BertTokenizer", R"("additional_special_tokens":["<x>"],"extra_special_tokens":{})", false},
      {"BertTokenizer", R"("extra_special_tokens":["<x>"])", false},
      {"UnheardOfTokenizer", R"("pad_token":"<x>")", false},
  }));
  CAPTURE(name, keys);
  CHECK(load_tokenizer(of_class("wordpiece", name, keys))->token_to_id("<x>").has_value() ==
        is_added);
}

TEST_CASE("a class adds its own tokens, unless the config's list replaces them", "[config]") {
  const auto [name, keys, token, is_added] =
      GENERATE(table<std::string, std::string, std::string, bool>({
          {"XLNetTokenizer", R"("pad_token":"<pad>")", "<eod>", true},
          {"XLNetTokenizer", R"("additional_special_tokens":["<x>"])", "<eod>", false},
          {"MBartTokenizer", R"("pad_token":"<pad>")", "fr_XX", true},
          {"CodeLlamaTokenizer", R"("additional_special_tokens":["<x>"])", "▁<PRE>", true},
      }));
  CAPTURE(name, keys);
  CHECK(load_tokenizer(of_class("unigram", name, keys))->token_to_id(token).has_value() ==
        is_added);
}

TEST_CASE("a null takes the pad token away", "[config]") {
  CHECK_FALSE(load_tokenizer(of_class("wordpiece", "BertTokenizer", R"("pad_token":null)"))
                  ->config()
                  .pad_token);
}

TEST_CASE("a template is given an empty token, but not a null one", "[config]") {
  const auto tokenizer = load_tokenizer(
      of_class("byte_bpe", "PreTrainedTokenizerFast", R"("bos_token":"","eos_token":null)"));
  const auto& tokens = tokenizer->config().template_tokens;
  REQUIRE(tokens.size() == 1);
  CHECK(tokens[0].role == "bos_token");
}

TEST_CASE("a broken config.json is refused only if the class must come from it", "[config]") {
  ModelFiles files = of_class("wordpiece", "BertTokenizer", R"("do_lower_case":true)");
  files.config = {"config.json", "{"};
  CHECK_NOTHROW(load_tokenizer(files));
  files.tokenizer_config.reset();
  CHECK_THROWS_WITH(load_tokenizer(files), Catch::StartsWith("config.json: "));
}

TEST_CASE("add_bos_token is warned of only for a class that acts on it", "[config]") {
  const auto [name, warnings] = GENERATE(table<std::string, std::size_t>({
      {"CohereTokenizer", 1},
      {"GPT2Tokenizer", 0},
      {"PreTrainedTokenizerFast", 0},
      {"TokenizersBackend", 0},
  }));
  const auto tokenizer = load_tokenizer(of_class("byte_bpe", name, R"("add_bos_token":false)"));
  CHECK(tokenizer->config().warnings.size() == warnings);
}

TEST_CASE("fix_mistral_regex replaces the split of a large Mistral vocabulary", "[config]") {
  std::string patch = R"({"pre_tokenizer":{"type":"Sequence","pretokenizers":[
      {"type":"Split","pattern":{"Regex":"."},"behavior":"Isolated","invert":false},
      {"type":"ByteLevel","add_prefix_space":false,"use_regex":false}]},"model":{"vocab":{"_0":700)";
  const auto [size, version, is_fixed] = GENERATE(table<int, std::string, bool>({
      {100'001, "4.50.0", true},
      {100'001, "5.0.0", false},
      {1000, "4.50.0", false},
  }));
  for (int id = 701; id < size; ++id)
    patch += ",\"_" + std::to_string(id) + "\":" + std::to_string(id);
  ModelFiles files =
      of_class("byte_bpe", "PreTrainedTokenizerFast", R"("fix_mistral_regex":true)", patch + "}}}");
  files.config = {"config.json",
                  R"({"model_type":"mistral","transformers_version":")" + version + "\"}"};
  CHECK((ids_for(files, "the dog") == ids_for(model_files("byte_bpe"), "the dog")) == is_fixed);
}

TEST_CASE("a broken added_tokens.json is named if it is needed", "[config]") {
  ModelFiles files = of_class("wordpiece", "BertTokenizer", R"("do_lower_case":true)");
  files.added_tokens = {"added_tokens.json", R"({"<x>": 9)"};
  CHECK_THROWS_WITH(load_tokenizer(files), Catch::StartsWith("added_tokens.json: "));
  files.tokenizer_config =
      of_class("wordpiece", "BertTokenizer", R"("added_tokens_decoder":{})").tokenizer_config;
  CHECK_NOTHROW(load_tokenizer(files));
}

}  // namespace tokserve::tokenizers
