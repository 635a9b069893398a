// The routes of vLLM, SGLang, llama.cpp and TEI that need no chat template.
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "server/api/routes/native_routes.hpp"
#include "server/api/routes/router.hpp"
#include "server/service/load_models.hpp"
#include "tests/server/dialects/exchanges.hpp"
#include "tests/serving_support/tiny_model.hpp"
#include "tests/support/temp_folder.hpp"
#include "tokenizers/token_piece.hpp"

namespace tokserve::test {
namespace {

using Catch::Contains;

std::string vllm_answer(const std::string& count, const std::string& tokens,
                        const std::string& spellings = "null") {
  return R"({"count":)" + count + R"(,"max_model_len":8,"tokens":)" + tokens + R"(,"token_strs":)" +
         spellings + '}';
}

std::string rendered(std::size_t index, const std::string& ids, const std::string& offsets = "null",
                     const std::string& max_tokens = "16") {
  return R"({"request_id":"cmpl-r-)" + std::to_string(index) + R"(","token_ids":)" + ids +
         R"(,"token_offsets":)" + offsets + R"(,"features":null,"sampling_params":{"max_tokens":)" +
         max_tokens +
         R"(,"ignore_eos":false},"model":"tiny","stream":false,)"
         R"("stream_options":null,"cache_salt":null,"priority":0})";
}

config::Settings settings_for_family(const std::string& family) {
  config::Settings settings = test_settings();
  settings.models[0].source = TOKSERVE_TEST_DATA "/tokenizers/" + family;
  return settings;
}

TEST_CASE("a body to tokenize may have only one key that holds text", "[dialects]") {
  const TestServer server;
  check_refusals(server, "/tokenize",
                 {{R"({"text":"a","prompt":"a"})", "send text or prompt, not both"},
                  {R"({"content":"a","inputs":"a"})", "send content or inputs, not both"},
                  {R"({"prompt":null})", "text is required"}});
  check_answers(server, "/v1/tokenize",
                {{R"({"text":null,"prompt":"a"})", vllm_answer("3", "[2,4,3]")},
                 {std::string(kSmallBody), std::string(kSmallAnswer)}});
}

TEST_CASE("a dialect names its model, or gets the first", "[dialects]") {
  config::Settings settings = test_settings();
  settings.models.emplace_back().name = "org/long one";
  settings.models.back().model_max_length = std::size_t{1} << 40U;
  const TestServer server(settings);
  check_answers(server, "/tokenize",
                {{R"({"model":"","prompt":""})", vllm_answer("2", "[2,3]")},
                 {R"({"model":"default","prompt":""})", vllm_answer("2", "[2,3]")}});
  CHECK_THAT(server.post("/tokenize", R"({"model":"org/long one","prompt":""})").body,
             Contains(R"("max_model_len":2147483647)"));
  CHECK_THAT(server.get("/info?a=b&model=org%2Flong+one").body,
             Contains(R"({"model_id":"org/long one")"));
  CHECK_THAT(server.get("/info?models=x").body, Contains(R"("max_input_length":8,)"));
  CHECK(server.post("/tokenize", R"({"model":"other","inputs":""})").status == 404);
  CHECK(server.get("/tokenizer_info?model=other").status == 404);
}

TEST_CASE("a dialect ignores the model's defaults for padding and truncation", "[dialects]") {
  config::Settings settings = settings_for_family("wordpiece");
  settings.models[0].request_defaults =
      R"({"padding":"max_length","max_length":1,"truncation":true})";
  service::Server server(settings);
  server.service().models.publish(service::load_models(settings));
  CHECK_THAT(Client(server.port()).post("/tokenize", R"({"prompt":"a a"})").body,
             Contains(R"("count":4,)"));
  CHECK_THAT(Client(server.port())
                 .post("/v2/models/tiny/infer",
                       R"({"inputs":[{"name":"text","datatype":"BYTES","shape":[2],)"
                       R"("data":["a a","a"]}]})")
                 .body,
             Contains(R"("shape":[2,4],)"));
}

TEST_CASE("a prompt is tokenized as by vLLM, and a list of them as by SGLang", "[dialects]") {
  const TestServer server;
  check_answers(server, "/tokenize",
                {{R"({"prompt":"a bs","temperature":0})", vllm_answer("5", "[2,4,5,8,3]")},
                 {R"({"prompt":"a a a a a a a a a","add_special_tokens":false})",
                  vllm_answer("9", "[4,4,4,4,4,4,4,4,4]")},
                 {R"({"prompt":"bs\"","return_token_strs":true})",
                  vllm_answer("5", "[2,5,8,10,3]", R"(["[CLS]","b","##s","\"","[SEP]"])")},
                 {R"({"prompt":["a",""],"add_special_tokens":false,"return_token_strs":true})",
                  vllm_answer("[1,0]", "[[4],[]]", R"([["a"],[]])")},
                 {R"({"prompt":[]})", vllm_answer("[]", "[]")}});
  check_refusals(server, "/tokenize",
                 {{R"({"prompt":["a",1]})", "prompt[1] must be a string, not 1"},
                  {R"({"prompt":"a","add_special_tokens":1})", "must be true or false"}});
}

TEST_CASE("completions are rendered to a list, with ids passing through", "[dialects]") {
  const TestServer server;
  const auto [fields, objects] = GENERATE(table<std::string, std::string>({
      {R"("prompt":"a","user":"u")", rendered(0, "[2,4,3]")},
      {R"("prompt":[7,900],"return_token_offsets":true)", rendered(0, "[7,900]")},
      {R"("prompt":["a","b"])", rendered(0, "[2,4,3]") + ',' + rendered(1, "[2,5,3]")},
      {R"("prompt":[[1],[2]])", rendered(0, "[1]") + ',' + rendered(1, "[2]")},
      {R"("prompt":"😀 b","return_token_offsets":true)",
       rendered(0, "[2,11,5,3]", "[[0,0],[0,1],[2,3],[0,0]]")},
      {R"("prompt":"a b c","truncate_prompt_tokens":3)", rendered(0, "[2,6,3]")},
      {R"("prompt":"a b c","truncate_prompt_tokens":1)", rendered(0, "[3]")},
      {R"("prompt":"a b c","truncate_prompt_tokens":2,"truncation_side":"left",)"
       R"("return_token_offsets":true)",
       rendered(0, "[6,3]", "[[4,5],[0,0]]")},
      {R"("prompt":[4,5,6],"truncate_prompt_tokens":2,"truncation_side":"right")",
       rendered(0, "[4,5]")},
      {R"("prompt":[4,5,6],"truncate_prompt_tokens":-1,"max_tokens":6)",
       rendered(0, "[5,6]", "null", "6")},
  }));
  CAPTURE(fields);
  CHECK(Client(server.port())
            .post("/v1/completions/render", '{' + fields + '}', "X-Request-Id: r\r\n")
            .body == '[' + objects + ']');
}

TEST_CASE("a rendered request echoes its fields, once they are checked", "[dialects]") {
  const TestServer server;
  const std::string echoed = R"("model":"default","stream":true,)"
                             R"("stream_options":{"include_usage":true},"cache_salt":"s\"",)"
                             R"("priority":-3})";
  CHECK_THAT(server.post("/v1/completions/render", R"({"prompt":"a",)" + echoed).body,
             Contains(echoed));
  check_refusals(
      server, "/v1/completions/render",
      {{"{}", "prompt is required"},
       {R"({"prompt":[[1,-1]]})", "prompt[0][1] must be a token id, not -1"},
       {R"({"prompt":"a","truncate_prompt_tokens":-2})", "must be -1 or a whole number"},
       {R"({"prompt":"a","truncate_prompt_tokens":-1,"max_tokens":9})", "the model's length of 8"},
       {R"({"prompt":"a","truncation_side":"top"})", "truncation_side must be"},
       {R"({"prompt":"a","cache_salt":")" + repeated("s", 1025) + "\"}", "at most 1024 bytes"}});
}

TEST_CASE("the tokenizer's info is its config, with tokens as strings", "[dialects]") {
  const auto [config, info] = GENERATE(table<std::string, std::string>({
      {"{}", R"({"eos_token":null,"tokenizer_class":"PreTrainedTokenizerFast"})"},
      {R"({"tokenizer_class":"BertTokenizer","vocab_file":"/v","merges_file":"/m","x":[1.5],)"
       R"("eos_token":{"content":"[SEP]"},"more":{"deep":[{"content":"a","special":true}]},)"
       R"("chat_template":[{"name":"default","template":"{{ 1 }}"}]})",
       // The class supplies the other tokens.
       R"({"chat_template":"{{ 1 }}","cls_token":"[CLS]","eos_token":"[SEP]","mask_token":"[MASK]",)"
       R"("more":{"deep":["a"]},"pad_token":"[PAD]","sep_token":"[SEP]",)"
       R"("tokenizer_class":"BertTokenizer","unk_token":"[UNK]","x":[1.5]})"},
  }));
  service::Server server(test_settings());
  std::vector<std::unique_ptr<core::Model>> models;
  models.push_back(make_tiny_model({}, config));
  server.service().models.publish(std::move(models));
  CHECK(Client(server.port()).get("/tokenizer_info").body == info);
}

TEST_CASE("each key of a detokenized answer has its own server's default", "[dialects]") {
  const TestServer server;
  check_answers(
      server, "/detokenize",
      {{R"({"tokens":[5,8,3]})", R"({"prompt":"bs [SEP]","content":" bs[SEP]","text":"bs"})"},
       {R"({"tokens":[5,3],"skip_special_tokens":true})",
        R"({"prompt":"b","content":" b","text":"b"})"},
       {R"({"tokens":[3],"skip_special_tokens":false,"n":1})",
        R"({"prompt":"[SEP]","content":"[SEP]","text":"[SEP]"})"},
       {R"({"tokens":[]})", R"({"prompt":"","content":"","text":""})"},
       {R"({"tokens":[[4],[]]})", R"({"prompt":["a",""],"content":[" a",""],"text":["a",""]})"},
       {R"({"input_ids":[4]})", R"({"text":"a"})"}});
  check_refusals(server, "/v1/detokenize",
                 {{R"({"tokens":[4,-1]})", "tokens[1] must be an id"},
                  {R"({"tokens":[1.5]})", "tokens[0] must be an id"}});
}

TEST_CASE("content is one sequence of strings and ids, as for llama.cpp", "[dialects]") {
  const TestServer server;
  check_answers(
      server, "/tokenize",
      {{R"({"content":"a bs"})", R"({"tokens":[4,5,8]})"},
       {R"({"content":["a",99,"b",""],"add_special":true})", R"({"tokens":[2,4,3,99,5]})"},
       {R"({"content":[7,"a",6],"add_special":true})", R"({"tokens":[7,4,6]})"},
       {R"({"content":[]})", R"({"tokens":[]})"},
       {R"({"content":"[SEP]"})", R"({"tokens":[3]})"},
       {R"({"content":"[SEP]","parse_special":false})", R"({"tokens":[1,1,1]})"},
       {R"({"content":["bs",3],"with_pieces":true})",
        R"({"tokens":[{"id":5,"piece":" b"},{"id":8,"piece":"s"},{"id":3,"piece":"[SEP]"}]})"}});
  check_refusals(server, "/tokenize",
                 {{R"({"content":["a",[1]]})", "content[1] must be a token id, not a list"},
                  {R"({"content":[99],"with_pieces":true})", "an id of the model's vocabulary"}});
}

TEST_CASE("a piece is its token's own bytes", "[dialects]") {
  const auto [family, token, piece] = GENERATE(table<std::string, std::string, std::string>({
      {"byte_bpe", "Ġ", " "},
      {"byte_bpe", "Ã", "\xC3"},
      {"byte_bpe", "<mask>", "<mask>"},
      {"sentencepiece_bpe", "▁", " "},
      {"sentencepiece_bpe", "<0xF0>", "\xF0"},
      {"unigram", "▁", " "},
  }));
  const auto models = service::load_models(settings_for_family(family));
  const tokenizers::Tokenizer& tokenizer = models.front()->tokenizer();
  CHECK(tokenizers::token_piece(tokenizer, tokenizer.token_to_id(token).value()) == piece);
}

TEST_CASE("part of a character is a list of bytes, or U+FFFD once joined", "[dialects]") {
  const config::Settings settings = settings_for_family("sentencepiece_bpe");
  auto models = service::load_models(settings);
  const std::string id = std::to_string(models[0]->tokenizer().token_to_id("<0xF0>").value());
  service::Server server(settings);
  server.service().models.publish(std::move(models));
  Client client(server.port());
  CHECK(client.post("/tokenize", R"({"with_pieces":true,"content":[)" + id + "]}").body ==
        R"({"tokens":[{"id":)" + id + R"(,"piece":[240]}]})");
  CHECK_THAT(client.post("/detokenize", R"({"tokens":[)" + id + "]}").body,
             Contains("\"content\":\"\uFFFD\""));
}

TEST_CASE("inputs give tokens with byte offsets, as for TEI", "[dialects]") {
  const TestServer server;
  check_answers(server, "/tokenize",
                {{R"({"inputs":"é [SEP]"})",
                  R"([[{"id":2,"text":"[CLS]","special":true,"start":null,"stop":null},)"
                  R"({"id":9,"text":"é","special":false,"start":0,"stop":2},)"
                  R"({"id":3,"text":"[SEP]","special":false,"start":3,"stop":8},)"
                  R"({"id":3,"text":"[SEP]","special":true,"start":null,"stop":null}]])"},
                 {R"({"inputs":["","x"],"add_special_tokens":false})",
                  R"([[],[{"id":1,"text":"x","special":false,"start":0,"stop":1}]])"},
                 {R"({"inputs":[]})", "[]"}});
  check_refusals(server, "/tokenize",
                 {{R"({"inputs":[["a","b"]]})", "inputs[0] must be a string"},
                  {R"({"inputs":"a","prompt_name":"query"})", "prompt_name"}});
  check_answers(server, "/decode",
                {{R"({"ids":[2,4,3]})", R"(["a"])"},
                 {R"({"ids":[[2],[4]],"skip_special_tokens":false})", R"(["[CLS]","a"])"},
                 {R"({"ids":[]})", R"([""])"}});
}

TEST_CASE("the dialects are held to the limits on batches and output", "[dialects]") {
  config::Settings settings = test_settings();
  settings.limits.max_batch = 2;
  settings.limits.max_output_tokens = 6;
  const TestServer server(settings);
  for (const std::string key : {"prompt", "content", "inputs"}) {
    check_refusals(server, "/tokenize",
                   {{"{\"" + key + R"(":["","",""]})", "--max-batch"},
                    {"{\"" + key + R"(":"a a a a a a a"})", "tokens"}});
  }
  check_refusals(server, "/tokenize", {{R"({"content":["a a a",1,1,1,1]})", "limit of 6 tokens"}});
  check_refusals(server, "/v1/completions/render",
                 {{R"({"prompt":[[],[],[]]})", "--max-batch"},
                  {R"({"prompt":[[1,1,1],[1,1,1,1]]})", "limit of 6 tokens"}});
  CHECK(server
            .post("/v1/completions/render",
                  R"({"prompt":[[1,1,1],[1,1,1,1]],"truncate_prompt_tokens":3})")
            .status == 200);
}

TEST_CASE("the text that TEI's tokens repeat is held to the limit on output", "[dialects]") {
  // Each byte of an unknown stretch is a token with the offsets of the whole stretch.
  TempFolder folder;
  folder.write("tokenizer.json", R"({"model":{"type":"Unigram","unk_id":0,"byte_fallback":true,)"
                                 R"("vocab":[["<unk>",0],["<0x7A>",-1]]}})");
  config::Settings settings = test_settings();
  settings.models[0].source = folder.path();
  settings.limits.max_output_tokens = 10'000;
  service::Server server(settings);
  server.service().models.publish(service::load_models(settings));
  Client client(server.port());

  const std::string text = repeated("z", 400);
  const std::string token =
      R"({"id":1,"text":")" + text + R"(","special":false,"start":0,"stop":400})";
  CHECK((client.post("/tokenize", R"({"inputs":")" + text + "\"}").body ==
         "[[" + repeated(token + ',', 399) + token + "]]"));
  const Answer refusal = client.post("/tokenize", R"({"inputs":"z)" + text + "\"}");
  REQUIRE(refusal.status == 400);
  CHECK_THAT(refusal.body, Contains("16 bytes for each token of --max-output-tokens"));
}

TEST_CASE("the API key guards every route of the dialects but KServe's probes", "[dialects]") {
  config::Settings settings = test_settings();
  settings.api_key = "k";
  const TestServer server(settings);
  for (const api::Route& route :
       api::all_routes().subspan(api::kNoRoute + 1 + api::kNativeRoutes.size())) {
    const std::string path(route.path);
    CAPTURE(path);
    const Answer answer =
        route.method == http::Method::kGet ? server.get(path) : server.post(path, "{}");
    CHECK(answer.status == (path.starts_with("/v2/health/") ? 200 : 401));
  }
}

TEST_CASE("a dialect's long answer comes whole, in parts", "[dialects]") {
  // The last step ends with the last token, and so with a comma that must not be sent.
  constexpr std::size_t kWords = 270 * 4096;
  const std::string text = repeated("b ", kWords);
  const std::string ids = repeated("5,", kWords - 1) + '5';
  const std::string words = text.substr(0, text.size() - 1);
  const auto [path, body, expected] = GENERATE_REF(table<std::string, std::string, std::string>({
      {"/tokenize", R"({"content":[")" + text + R"(",""]})", R"({"tokens":[)" + ids + "]}"},
      {"/tokenize", R"({"prompt":")" + text + "\"}",
       vllm_answer(std::to_string(kWords + 2), "[2," + ids + ",3]")},
      {"/detokenize", R"({"tokens":[)" + ids + "]}",
       R"({"prompt":")" + words + R"(","content":" )" + words + R"(","text":")" + words + "\"}"},
  }));
  const Answer answer = TestServer().post(path, body);
  CHECK(answer.headers.contains("Transfer-Encoding"));
  CHECK((answer.body == expected));
}

}  // namespace
}  // namespace tokserve::test
