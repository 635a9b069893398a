// What a model's config.json changes: the lengths that are reported, and the ids that decode.
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "server/service/load_models.hpp"
#include "tests/server/dialects/exchanges.hpp"
#include "tests/serving_support/tiny_model.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve::test {
namespace {

using Catch::Contains;

// Serves the tiny model, whose tokenizer has a length of 8, with this config.json.
class ConfiguredModel {
 public:
  explicit ConfiguredModel(const std::string& config) {
    folder.write("tokenizer.json", tiny_tokenizer_json());
    folder.write("tokenizer_config.json",
                 R"({"model_max_length":8,"tokenizer_class":"PreTrainedTokenizerFast"})");
    folder.write("config.json", config);
    settings.models[0].source = folder.path();
  }

  const TestServer& serve() {
    server_.emplace(settings).service().models.publish(service::load_models(settings));
    return *server_;
  }

  TempFolder folder;
  config::Settings settings = test_settings();

 private:
  std::optional<TestServer> server_;
};

void check_lengths(const TestServer& server, std::size_t of_vllm, std::size_t of_tei) {
  const std::string member = R"("max_model_len":)" + std::to_string(of_vllm) + ',';
  CHECK_THAT(server.post("/tokenize", R"({"prompt":"a"})").body, Contains(member));
  CHECK_THAT(server.get("/v1/models").body, Contains(member));
  CHECK_THAT(server.get("/info").body,
             Contains(R"("max_input_length":)" + std::to_string(of_tei) + ','));
}

TEST_CASE("vLLM's and TEI's lengths are derived from config.json", "[dialects]") {
  const std::string hundred = R"({"max_position_embeddings":100,)";
  const auto [config, of_vllm, of_tei] = GENERATE_REF(table<std::string, std::size_t, std::size_t>({
      {R"({"max_position_embeddings":40960,"rope_scaling":null})", 40960, 40960},
      {R"({"n_positions":1024})", 1024, 8},
      {hundred + R"("seq_length":50})", 50, 100},
      {hundred + R"("model_max_length":300})", 300, 100},
      {hundred + R"("rope_scaling":{"type":"linear","factor":2.5}})", 250, 100},
      {hundred + R"("rope_scaling":{"rope_type":"llama3","factor":8}})", 100, 100},
      {hundred + R"("rope_scaling":{"rope_type":"yarn","factor":4}})", 100, 100},
      {hundred + R"("rope_parameters":{"a":null,"b":{"rope_type":"dynamic","factor":2}}})", 200,
       100},
      {hundred + R"("original_max_position_embeddings":40,"rope_scaling":{"type":"su"}})", 40, 100},
      {R"({"text_config":{"max_position_embeddings":70}})", 70, 8},
      {R"({"text_config":{"model_type":"gemma3_text","rope_scaling":{"factor":8}}})", 131072, 8},
      {hundred + R"("position_embedding_type":"absolute"})", 8, 100},
      {hundred + R"("model_type":"xlm-roberta","pad_token_id":1})", 8, 98},
      {R"({"max_trained_positions":60})", 8, 60},
      {R"({"max_position_embeddings":Infinity})", 2147483647, 2147483647},
      {R"({"max_position_embeddings":"a","rope_scaling":1,"auto_map":[],"vocab_size":[]})", 8, 8},
  }));
  CAPTURE(config);
  check_lengths(ConfiguredModel(config).serve(), of_vllm, of_tei);
}

TEST_CASE("an embedding model's own length beats config.json, and the operator's beats both",
          "[dialects]") {
  ConfiguredModel model(R"({"max_position_embeddings":512})");
  model.folder.write("sentence_bert_config.json", R"({"max_seq_length":256})");
  check_lengths(model.serve(), 256, 256);
  model.settings.models[0].model_max_length = 1000;
  check_lengths(model.serve(), 1000, 1000);
}

TEST_CASE("any id below vocab_size decodes, to nothing if it has no token", "[dialects]") {
  ConfiguredModel model(GENERATE(R"({"vocab_size":16})", R"({"text_config":{"vocab_size":16}})"));
  const auto models = service::load_models(model.settings);
  CHECK(models[0]->tokenizer().decode(std::vector<tokenizers::TokenId>{4, 15, 8}, false) == "as");
  CHECK_THROWS_AS(models[0]->tokenizer().decode(std::vector<tokenizers::TokenId>{16}, false),
                  InputError);

  const TestServer& server = model.serve();
  check_answers(server, "/detokenize",
                {{R"({"input_ids":[4,15,5],"return_tokens":true})",
                  R"({"tokens":["a",null,"b"],"text":"a b"})"},
                 {R"({"input_ids":[[12],[4]]})", R"({"text":["","a"]})"}});
  check_refusals(server, "/detokenize", {{R"({"input_ids":[15,16]})", "input_ids[1] must be"}});
  check_answers(
      server, "/tokenize",
      {{R"({"content":[15],"with_pieces":true})", R"({"tokens":[{"id":15,"piece":""}]})"}});
}

TEST_CASE("the dialects drop any id that the tokenizer lacks", "[dialects]") {
  const TestServer server;
  check_answers(server, "/detokenize",
                {{R"({"tokens":[4,999,5]})", R"({"prompt":"a b","content":" a b","text":"a b"})"}});
  check_answers(server, "/decode", {{R"({"ids":[[999],[4,999]]})", R"(["","a"])"}});
  check_refusals(server, "/decode", {{R"({"ids":[999,-1]})", "ids[1] must be an id"}});
}

TEST_CASE("TEI's tokens end as the code of a Qwen2 embedding model ends them", "[dialects]") {
  const auto [config, is_added] = GENERATE(table<std::string, bool>({
      {R"({"model_type":"qwen2","auto_map":{"AutoModel":"modeling_qwen.Qwen2Model"}})", true},
      {R"({"model_type":"qwen2"})", false},
  }));
  ConfiguredModel model(config);
  model.folder.write("tokenizer.json", R"({"model":{"type":"WordLevel","unk_token":"a",)"
                                       R"("vocab":{"a":0,"<|endoftext|>":1}}})");
  const std::string token = R"([[{"id":0,"text":"a","special":false,"start":0,"stop":1})";
  const std::string end =
      R"(,{"id":1,"text":"<|endoftext|>","special":true,"start":null,"stop":null})";
  const TestServer& server = model.serve();
  check_answers(server, "/tokenize",
                {{R"({"inputs":"a"})", token + (is_added ? end : "") + "]]"},
                 {R"({"inputs":"a","add_special_tokens":false})", token + "]]"}});
  CHECK_THAT(server.post("/tokenize", R"({"text":"a"})").body, Contains(R"("input_ids":[0],)"));
}

}  // namespace
}  // namespace tokserve::test
