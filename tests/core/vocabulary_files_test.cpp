#include <algorithm>
#include <catch2/catch.hpp>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <tuple>
#include <vector>

#include "server/service/load_models.hpp"
#include "tests/serving_support/test_server.hpp"
#include "tests/serving_support/tiny_model.hpp"
#include "tests/support/temp_folder.hpp"
#include "tests/tokenizers/support.hpp"
#include "tokenizers/formats/load_tokenizer.hpp"

namespace tokserve::core {
namespace {

using Catch::Contains;
using Json = nlohmann::json;

// scripts/make_vocabulary_files.py writes these.
std::string older_data(const std::string& name) {
  std::ifstream file(TOKSERVE_TEST_DATA "/vocabulary_files/" + name, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

struct VocabularyFolder : test::TempFolder {
  VocabularyFolder() {
    for (const char* name : {"vocab.txt", "vocab.json", "merges.txt"})
      write(name, older_data(name));
  }
  void set_type(const std::string& type) {
    write("config.json", Json{{"model_type", type}}.dump());
  }
  void load() const {
    std::ignore = tokenizers::load_tokenizer(tokenizers::read_model_files(path()));
  }
  // All that the files are read as.
  [[nodiscard]] std::string tables() const {
    std::string stored;
    std::ignore = tokenizers::load_tokenizer(tokenizers::read_model_files(path()), {}, &stored);
    return stored;
  }
};

TEST_CASE("vocabulary files give the answers of AutoTokenizer", "[vocabulary files]") {
  std::istringstream lines(older_data("cases.jsonl"));
  std::string line;
  std::getline(lines, line);
  const Json request = Json::parse(line)["request"];
  int count = 0;
  for (; std::getline(lines, line); ++count) {
    const Json expected = Json::parse(line);
    INFO(expected["name"]);
    VocabularyFolder folder;
    for (const auto& [name, text] : expected["files"].items()) {
      folder.write(name, text.get<std::string>());
    }
    config::Settings settings = test::test_settings();
    settings.models.front().source = folder.path();
    service::Server server(settings);
    server.service().models.publish(service::load_models(settings));

    test::Client client(server.port());
    CHECK(Json::parse(client.post("/tokenize", request.dump()).body) == expected["encoded"]);
    const Json ids = {{"input_ids", expected["encoded"]["input_ids"]},
                      {"skip_special_tokens", true}};
    CHECK(Json::parse(client.post("/detokenize", ids.dump()).body)["text"] == expected["decoded"]);
    Json model = Json::parse(client.get("/models/tiny").body);
    CHECK(model["vocabulary_size"] == expected["vocabulary_size"]);
    CHECK(model["model_max_length"] == expected["model_max_length"]);
    CHECK(model["named_tokens"]["pad_token"]["content"] == expected["pad_token"]);
    CHECK(model["warnings"].empty());
  }
  CHECK(count > 50);
}

TEST_CASE_METHOD(VocabularyFolder, "a BOM, other line ends or no last one change no table",
                 "[vocabulary files]") {
  set_type(GENERATE("bert", "gpt2"));
  const std::string line_end = GENERATE("\r\n", "\r", " \n");
  const std::string clean = tables();
  for (const char* name : {"vocab.txt", "merges.txt"}) {
    std::string text = "\uFEFF";
    for (const char letter : older_data(name))
      text += letter == '\n' ? line_end : std::string{letter};
    write(name, text.substr(0, text.size() - line_end.size()));
  }
  write("vocab.json", "\uFEFF" + older_data("vocab.json"));
  write("tokenizer_config.json", "\uFEFF{}\r\n");
  CHECK(bool(tables() == clean));

  write("merges.txt", "\n" + older_data("merges.txt") + "\r\n \n");
  CHECK(bool(tables() == clean));
}

TEST_CASE_METHOD(VocabularyFolder, "vocabulary files are restored from their tables",
                 "[vocabulary files]") {
  set_type(GENERATE("bert", "mpnet", "gpt2", "roberta"));
  write("added_tokens.json", R"({"<new>": 5000})");
  const tokenizers::ModelFiles files = tokenizers::read_model_files(path());
  const tokenizers::EncodeRequest request =
      tokenizers::EncodeRequest::of("The <new> Tokens of é 1234.");
  CHECK(tokenizers::encode(*tokenizers::restore_tokenizer(files, {}, tables()), request) ==
        tokenizers::encode(*tokenizers::load_tokenizer(files), request));
}

TEST_CASE_METHOD(VocabularyFolder, "the hash of a vocabulary is that of its own files",
                 "[vocabulary files]") {
  set_type("bert");
  write("added_tokens.json", "{}");
  write("special_tokens_map.json", "{ }");
  const tokenizers::ModelFiles files = tokenizers::read_model_files(path() / "vocab.txt");
  const std::vector<std::string_view> contents = files.contents();
  const std::vector<std::string> expected = {
      older_data("vocab.txt"),   older_data("vocab.json"), older_data("merges.txt"), "{}", "{ }",
      R"({"model_type":"bert"})"};
  CHECK(std::ranges::equal(contents, expected));
}

TEST_CASE_METHOD(VocabularyFolder,
                 "Python's NaN and Infinity are read, and tokens so spelled are kept",
                 "[vocabulary files]") {
  write("config.json", R"({"model_type": "bert", "limits": [-Infinity, NaN]})");
  write("tokenizer_config.json", R"({"pad_token": "\\\"NaN", "model_max_length": Infinity})");
  const auto tokenizer = tokenizers::load_tokenizer(tokenizers::read_model_files(path()));
  CHECK(tokenizer->config().pad_token == R"(\"NaN)");
  CHECK_FALSE(tokenizer->config().model_max_length);
}

TEST_CASE_METHOD(VocabularyFolder, "the file that can be pinned is the vocabulary in use",
                 "[vocabulary files]") {
  set_type("gpt2");
  CHECK((tokenizers::read_model_files(path()).contents().front() == older_data("vocab.json")));
}

TEST_CASE_METHOD(VocabularyFolder, "a tokenizer.json beats the older files", "[vocabulary files]") {
  write("tokenizer.json", test::tiny_tokenizer_json());
  CHECK(tokenizers::read_model_files(path()).tokenizer.content == test::tiny_tokenizer_json());
  CHECK(tokenizers::read_model_files(path() / "vocab.txt").tokenizer.content ==
        test::tiny_tokenizer_json());
}

TEST_CASE_METHOD(VocabularyFolder, "what is not known to be equal is refused with a command",
                 "[vocabulary files]") {
  const auto [file, text, words] = GENERATE(table<std::string, std::string, std::string>({
      {"config.json", "{}", "what kind it is"},
      {"config.json", R"({"model_type": "clip", "eps": NaN})", R"(model_type "clip")"},
      {"config.json", R"({"model_type": "qwen2", "tokenizer_class": "GPT2Tokenizer"})", "qwen2"},
      {"tokenizer_config.json", R"({"tokenizer_class": "FunnelTokenizer"})", "Funnel"},
      {"tokenizer_config.json", R"({"auto_map": {"AutoTokenizer": ["a.B", "a.C"]}})", "auto_map"},
      {"tokenizer_config.json", R"({"cls_token": null})", "without a cls_token"},
  }));
  set_type("bert");
  write(file, text);
  CHECK_THROWS_WITH(load(), Contains(words) && Contains("save_pretrained") &&
                                Contains("'" + path().string() + "' converted"));
}

TEST_CASE_METHOD(VocabularyFolder,
                 "a named class loads beside a model type that has no class of its own",
                 "[vocabulary files]") {
  write("tokenizer_config.json", R"({"tokenizer_class": "RobertaTokenizer"})");
  const std::string alone = tables();
  set_type(GENERATE("vision-encoder-decoder", "t5", "unheard-of"));
  CHECK(bool(tables() == alone));
}

TEST_CASE_METHOD(VocabularyFolder, "what cannot be converted is called unsupported",
                 "[vocabulary files]") {
  const auto [file, text, words] = GENERATE(table<std::string, std::string, std::string>({
      {"config.json", R"({"model_type": "wav2vec2"})", "Wav2Vec2CTCTokenizer"},
      {"config.json", R"({"model_type": "marian"})", "MarianTokenizer"},
      {"tokenizer_config.json", R"({"tokenizer_class": "BertJapaneseTokenizer"})", "Japanese"},
      {"tokenizer_config.json", R"({"auto_map": {"AutoTokenizer": ["a.B", null]}})", "Python"},
  }));
  write(file, text);
  CHECK_THROWS_WITH(
      load(), Contains(words) && Contains("is not supported") && !Contains("save_pretrained"));

  test::TempFolder other;
  other.write(file, text);
  other.write("source.spm", "\n\x0e\n\x05<unk>");
  CHECK_THROWS_WITH(tokenizers::read_model_files(other.path()),
                    Contains(words) && !Contains("save_pretrained"));
}

TEST_CASE_METHOD(VocabularyFolder, "half a layout is refused", "[vocabulary files]") {
  set_type("gpt2");
  std::filesystem::remove(path() / "merges.txt");
  CHECK_THROWS_WITH(load(), Contains("lacks the merges.txt"));
}

TEST_CASE_METHOD(VocabularyFolder, "a broken file of a vocabulary is named", "[vocabulary files]") {
  using Text = std::string;
  const auto [type, file, text, words] = GENERATE(table<Text, Text, Text, Text>({
      {"bert", "vocab.txt", "", "vocab.txt: it is empty"},
      {"bert", "vocab.txt", "<html>\n</html>\n", "vocab.txt: it lacks the unknown token"},
      {"bert", "vocab.txt", "[UNK]\ncaf\xE9\n", "vocab.txt: line 2 is not UTF-8"},
      {"bert", "vocab.txt", "\xFF\xFE[", "vocab.txt: it is in UTF-16"},
      {"bert", "added_tokens.json", R"({"a": -1})", "added_tokens.json: "},
      {"bert", "special_tokens_map.json", "[", "special_tokens_map.json: "},
      {"bert", "special_tokens_map.json", R"({"cls_token": 7})", "a token must be a string"},
      {"bert", "tokenizer_config.json", R"({"do_lower_case": "no"})", "do_lower_case must be"},
      {"bert", "tokenizer_config.json", R"({"added_tokens_decoder": {"x": "a"}})", "not an id"},
      {"gpt2", "vocab.json", R"({"a": "b"})", "vocab.json: "},
      {"gpt2", "merges.txt", "version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
      {"gpt2", "merges.txt", "#version: 0.2\na b c\n", "merges.txt: line 2"},
      {"gpt2", "merges.txt", "absent token\n", "vocab.json with merges.txt: "},
  }));
  set_type(type);
  write(file, text);
  CHECK_THROWS_WITH(load(), Contains(words));
}

}  // namespace
}  // namespace tokserve::core
