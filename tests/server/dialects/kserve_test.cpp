#include <cstddef>
#include <initializer_list>
#include <string>

#include "tests/server/dialects/exchanges.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::test {
namespace {

using Catch::Contains;
using namespace std::string_literals;

constexpr std::string_view kInferPath = "/v2/models/tiny/infer";

std::string text_tensor(const std::string& shape, const std::string& data,
                        const std::string& name = "text") {
  return R"({"name":")" + name + R"(","datatype":"BYTES","shape":)" + shape + R"(,"data":)" + data +
         '}';
}

std::string binary_tensor(std::size_t rows, std::size_t bytes) {
  return R"({"name":"text","datatype":"BYTES","shape":[)" + std::to_string(rows) +
         R"(],"parameters":{"binary_data_size":)" + std::to_string(bytes) + "}}";
}

std::string inference(const std::string& inputs,
                      const std::string& rest = R"("outputs":[{"name":"input_ids"}])") {
  return R"({"inputs":[)" + inputs + "]," + rest + '}';
}

std::string int64_output(const std::string& name, const std::string& shape,
                         const std::string& rest) {
  return R"({"name":")" + name + R"(","datatype":"INT64","shape":)" + shape + ',' + rest + '}';
}

std::string inferred(const std::string& outputs) {
  return R"({"model_name":"tiny","model_version":"1","outputs":[)" + outputs + "]}";
}

std::string inferred_ids(const std::string& shape, const std::string& data) {
  return inferred(int64_output("input_ids", shape, R"("data":)" + data));
}

std::string raw_int64s(std::initializer_list<char> values) {
  std::string bytes;
  for (const char value : values) bytes += value + std::string(7, '\0');
  return bytes;
}

Answer post_framed(const TestServer& server, const std::string& json, const std::string& binary) {
  return Client(server.port())
      .post(kInferPath, json + binary,
            "Inference-Header-Content-Length: " + std::to_string(json.size()) + "\r\n");
}

TEST_CASE("KServe's health and metadata name the model, slashes and all", "[kserve]") {
  config::Settings settings = test_settings();
  settings.models[0].name = "org/a b";
  TestServer server(settings);
  CHECK_THAT(server.get("/v2").body, Contains(R"("extensions":["binary_tensor_data"])"));
  CHECK(server.get("/v2/").body == server.get("/v2").body);
  CHECK(server.get("/v2/health/ready").body == R"({"live":true,"ready":true})");
  CHECK(server.get("/v2/models/org/a%20b/versions/1/ready").body ==
        R"({"name":"org/a b","ready":true})");
  CHECK_THAT(server.get("/v2/models/org%2Fa%20b").body,
             Contains(R"({"name":"text_pair","datatype":"BYTES","shape":[-1]}],"outputs")"));
  CHECK(server.get("/v2/models/org/a%20b/versions/2").status == 404);
  CHECK(server.get("/v2/models/ready").status == 404);

  server.announce_stop();
  CHECK(server.get("/v2/health/live").body == R"({"live":true})");
  CHECK(server.get("/v2/health/ready").status == 503);
  CHECK(server.get("/v2/models/org/a%20b/ready").status == 503);
}

TEST_CASE("every error under /v2 has KServe's shape", "[kserve]") {
  config::Settings settings = test_settings();
  settings.api_key = "k";
  settings.limits.max_body_bytes = 100;
  const TestServer server(settings);
  const service::Server loading(test_settings());
  const std::string key = "Authorization: Bearer k\r\n";
  const auto check = [](const Answer& answer, int status) {
    CHECK(answer.status == status);
    CHECK_THAT(answer.body, Catch::Matches(R"(\{"error":"[^"]+"\})"));
  };
  check(Client(server.port()).post(kInferPath, "{}", key), 400);
  check(server.post(kInferPath, "{}"), 401);
  check(Client(server.port()).post("/v2/models/other/infer", "{}", key), 404);
  check(server.get("/v2/repository/index"), 404);
  check(server.get(kInferPath), 405);
  check(Client(server.port()).post(kInferPath, repeated(" ", 101), key), 413);
  check(Client(loading.port()).post(kInferPath, "{}"), 503);
  CHECK(server.get("/v2/health/ready").status == 200);
}

TEST_CASE("inference pads its rows into tensors, under the native options", "[kserve]") {
  const TestServer server;
  const std::string two = text_tensor("[2]", R"(["a","b c"])");
  const std::string ids = R"("outputs":[{"name":"input_ids"}],)";
  check_answers(
      server, kInferPath,
      {{inference(text_tensor("[2,1]", R"([["b"],["c"]])", "text_pair") + ',' + two, R"("x":1)"),
        inferred(int64_output("input_ids", "[2,6]", R"("data":[2,4,3,5,3,0,2,5,6,3,6,3])") + ',' +
                 int64_output("attention_mask", "[2,6]", R"("data":[1,1,1,1,1,0,1,1,1,1,1,1])") +
                 ',' +
                 int64_output("token_type_ids", "[2,6]", R"("data":[0,0,0,1,1,0,0,0,0,0,1,1])"))},
       {inference(two, ids + R"("parameters":{"padding_side":"left","priority":1})"),
        inferred_ids("[2,4]", "[0,2,4,3,2,5,6,3]")},
       {inference(two, ids + R"("parameters":{"max_length":3})"),
        inferred_ids("[2,3]", "[2,4,3,2,5,3]")},
       {inference(text_tensor("[0]", "[]")), inferred_ids("[0,0]", "[]")}});
  CHECK_THAT(server.post(kInferPath, inference(two, R"("id":"7\"")")).body,
             Contains(R"("id":"7\"",)"));
}

TEST_CASE("an inference request that does not add up is refused", "[kserve]") {
  const TestServer server;
  const std::string two = text_tensor("[2]", R"(["a","b c"])");
  check_refusals(
      server, kInferPath,
      {{inference(""), "the input text is required"},
       {inference(two + ',' + two), "given twice"},
       {inference(text_tensor("[1]", R"(["a"])", "prompt")), "must be named text or text_pair"},
       {inference(text_tensor("[1,2]", R"(["a","b"])")), "[N] or [N,1]"},
       {inference(text_tensor("[2]", R"(["a"])")), "2 elements by its shape, but only 1"},
       {inference(text_tensor("[1]", R"(["a","b"])")), "but more"},
       {inference(text_tensor("[1]", "[1]")), "text[0] must be a string"},
       {inference(text_tensor("[99999]", "[]")), "--max-batch"},
       {inference(two + ',' + text_tensor("[0]", "[]", "text_pair")), "as many rows"},
       {inference(R"({"name":"text","datatype":"INT64"})"), "datatype BYTES"},
       {inference(R"({"name":"text","parameters":{"shared_memory_region":"r"}})"), "shared memory"},
       {inference(two, R"("parameters":[])"), "parameters must be an object"},
       {inference(two, R"("outputs":[{"name":"logits"}])"), "an output must be named"},
       {inference(two, R"("parameters":{"padding":false})"), "rows differ in length"}});

  const auto [size, binary, words] = GENERATE(table<std::size_t, std::string, std::string>({
      {6, "\1\0\0\0a"s, "reaches past the body"},
      {5, "\1\0\0\0ab"s, "1 more bytes"},
      {5, "\2\0\0\0a"s, "an element that reaches past"},
      {2, "\1\0"s, "within the length"},
      {5, "\1\0\0\0\xFF"s, "text[0] is not valid UTF-8"},
  }));
  CHECK_THAT(post_framed(server, inference(binary_tensor(1, size)), binary).body, Contains(words));
}

TEST_CASE("inference refuses a framing that it cannot read", "[kserve]") {
  const std::string header =
      GENERATE("Inference-Header-Content-Length: 0", "Inference-Header-Content-Length: 3",
               "Inference-Header-Content-Length: 2x", "Content-Encoding: gzip");
  const TestServer server;
  CHECK_THAT(Client(server.port()).post(kInferPath, "{}", header + "\r\n").body,
             Contains(header.substr(0, header.find(':'))));
}

TEST_CASE("binary and JSON tensors mix, in both directions and at any length", "[kserve]") {
  // The longer has parts within its JSON, which the header must measure beforehand.
  const std::size_t words = GENERATE(1, 1'100'000);
  const std::string text = repeated("b ", words);
  std::string binary;
  for (std::size_t shift = 0; shift < 32; shift += 8)
    binary += static_cast<char>(text.size() >> shift);
  binary += text;
  const Answer answer = post_framed(
      TestServer(),
      inference(binary_tensor(1, binary.size()) + ',' + text_tensor("[1]", R"(["a"])", "text_pair"),
                R"("parameters":{"binary_data_output":true},"outputs":[{"name":"input_ids"},)"
                R"({"name":"attention_mask","parameters":{"binary_data":false}}])"),
      binary);

  const std::string shape = "[1," + std::to_string(words + 4) + ']';
  const std::string json = inferred(
      int64_output("input_ids", shape,
                   R"("parameters":{"binary_data_size":)" + std::to_string(8 * (words + 4)) + '}') +
      ',' +
      int64_output("attention_mask", shape, R"("data":[)" + repeated("1,", words + 3) + "1]"));
  CHECK(answer.headers.at("Content-Type") == "application/octet-stream");
  CHECK(answer.headers.at("Inference-Header-Content-Length") == std::to_string(json.size()));
  CHECK((answer.body ==
         json + raw_int64s({2}) + repeated(raw_int64s({5}), words) + raw_int64s({3, 4, 3})));
}

}  // namespace
}  // namespace tokserve::test
