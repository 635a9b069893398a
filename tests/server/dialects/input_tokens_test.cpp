// What the official clients of Anthropic and OpenAI read: the shapes of answers and of errors.
#include <string>

#include "tests/server/dialects/exchanges.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::test {
namespace {

constexpr const char* kKeyAndId = "x-api-key: k\r\nX-Request-Id: r\r\n";

config::Settings gateway_settings() {
  config::Settings settings = test_settings();
  settings.api_key = "k";
  settings.limits.max_body_bytes = 100;
  settings.models[0].name = "org/a b";
  settings.models[0].chat_template = "{{ messages[0].content }} c";
  return settings;
}

// The answer with this status, from the cause that the service has for it.
Answer failed_with(int status, const std::string& path) {
  const config::Settings settings = gateway_settings();
  if (status == 503) return Client(service::Server(settings).port()).post(path, "{}", kKeyAndId);
  const TestServer server(settings);
  Client client(server.port());
  if (status == 401) return client.post(path, "{}", "X-Request-Id: r\r\n");
  if (status == 404) return client.post(path, R"({"model":"other"})", kKeyAndId);
  return client.post(path, status == 413 ? repeated(" ", 101) : "{", kKeyAndId);
}

TEST_CASE("each API's count has that API's shape", "[input_tokens]") {
  const TestServer server(gateway_settings());
  Client client(server.port());
  const std::string messages = R"({"messages":[{"role":"user","content":"a b"}]})";
  for (const std::string query : {"", "?beta=true"}) {
    CHECK(client.post("/v1/messages/count_tokens" + query, messages, kKeyAndId).body ==
          R"({"input_tokens":3})");
  }
  CHECK(client.post("/v1/responses/input_tokens", R"({"input":"a"})", kKeyAndId).body ==
        R"({"object":"response.input_tokens","input_tokens":2})");
}

TEST_CASE("every error of count_tokens has Anthropic's shape", "[input_tokens]") {
  const auto [status, type] = GENERATE(table<int, std::string>({{400, "invalid_request_error"},
                                                                {401, "authentication_error"},
                                                                {404, "not_found_error"},
                                                                {413, "request_too_large"},
                                                                {503, "overloaded_error"}}));
  const Answer answer = failed_with(status, "/v1/messages/count_tokens?beta=true");
  CHECK(answer.status == status);
  CHECK_THAT(answer.body, Catch::StartsWith(R"({"type":"error","error":{"type":")" + type +
                                            R"(","message":")") &&
                              Catch::EndsWith(R"("},"request_id":"r"})"));
}

TEST_CASE("every error of input_tokens has OpenAI's shape", "[input_tokens]") {
  const auto [status, ending] = GENERATE(table<int, std::string>({
      {400, R"("invalid_request_error","param":null,"code":null}})"},
      {401, R"("invalid_request_error","param":null,"code":"invalid_api_key"}})"},
      {404, R"("invalid_request_error","param":"model","code":"model_not_found"}})"},
      {413, R"("invalid_request_error","param":null,"code":null}})"},
      {503, R"("server_error","param":null,"code":null}})"},
  }));
  const Answer answer = failed_with(status, "/v1/responses/input_tokens");
  CHECK(answer.status == status);
  CHECK_THAT(answer.body, Catch::StartsWith(R"({"error":{"message":")") &&
                              Catch::EndsWith(R"(","type":)" + ending));
}

TEST_CASE("a model is found under /v1/models by a name with a slash", "[input_tokens]") {
  const TestServer server(gateway_settings());
  Client client(server.port());
  const std::string list = client.get("/v1/models", kKeyAndId).body;
  for (const std::string name : {"org/a%20b", "org%2Fa%20b"}) {
    const std::string card = client.get("/v1/models/" + name, kKeyAndId).body;
    CHECK_THAT(card, Catch::Contains(R"("id":"org/a b")"));
    CHECK_THAT(list, Catch::Contains(card));
  }
  CHECK(client.get("/v1/models/org", kKeyAndId).status == 404);
  CHECK(client.get("/v1/models/", kKeyAndId).status == 404);
}

}  // namespace
}  // namespace tokserve::test
