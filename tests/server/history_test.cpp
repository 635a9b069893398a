#include <catch2/catch.hpp>
#include <chrono>
#include <string>
#include <utility>

#include "tests/server/reloading.hpp"
#include "tests/serving_support/eventually.hpp"
#include "tests/serving_support/test_server.hpp"

namespace tokserve::test {
namespace {

constexpr const char* kContentsTemplate = "{% for m in messages %}{{ m.content }} {% endfor %}";

// Two blocks and a rest, none like another.
std::string long_history(const std::string& key, const std::string& salt = "null") {
  return R"({")" + key + R"(":[{"role":"user","content":")" + repeated("a b ", 2500) +
         R"("},{"role":"assistant","content":"c"},{"role":"user","content":")" +
         repeated("b c ", 2500) + R"("}],"cache_salt":)" + salt +
         (key == "conversation" ? "}" : R"(,"model":"tiny","max_tokens":1})");
}

config::Settings history_settings() {
  config::Settings settings = test_settings();
  settings.models.front().chat_template = kContentsTemplate;
  settings.models.front().model_max_length = 100'000;
  return settings;
}

TEST_CASE("on every route, a history is found only under its own salt", "[history]") {
  const auto [path, key] = GENERATE(table<std::string, std::string>({
      {"/tokenize", "conversation"},
      {"/count", "conversation"},
      {"/tokenize", "messages"},
      {"/count", "messages"},
      {"/v1/chat/completions/render", "messages"},
      {"/v1/messages/render", "messages"},
      {"/v1/messages/count_tokens", "messages"},
      {"/v1/responses/render", "input"},
      {"/v1/responses/input_tokens", "input"},
  }));
  CAPTURE(path, key);
  const TestServer server(history_settings());
  const auto hits_after = [&, &path = path, &key = key](const std::string& salt) {
    REQUIRE(server.post(path, long_history(key, salt)).status == 200);
    return server.metric("tokserve_history_cache_hits_total");
  };
  CHECK(hits_after(R"("one")") == 0);
  CHECK(hits_after(R"("two")") == 0);
  CHECK(hits_after("null") == 0);
  CHECK(hits_after(R"("one")") == 2);
  CHECK(hits_after("null") == 4);
  CHECK(server.metric("tokserve_history_cache_misses_total") == 6);
  CHECK(server.metric("tokserve_history_cache_hit_bytes_total") > 35'000);

  for (const std::string& salt : {std::string("7"), '"' + repeated("s", 1025) + '"'}) {
    const Answer answer = server.post(path, long_history(key, salt));
    CHECK(answer.status == 400);
    CHECK_THAT(answer.body, Catch::Contains("cache_salt must"));
  }
}

TEST_CASE("a history cache of 0 bytes is never asked", "[history]") {
  config::Settings settings = history_settings();
  settings.history_cache_bytes = 0;
  const TestServer server(settings);
  CHECK(server.post("/count", long_history("conversation")).status == 200);
  CHECK(server.metric("tokserve_history_cache_misses_total") == 0);
}

TEST_CASE("the history cache is freed after a quiet spell", "[history]") {
  config::Settings settings = history_settings();
  settings.idle_release = std::chrono::milliseconds{100};
  const TestServer server(settings);
  CHECK(server.post("/count", long_history("conversation")).status == 200);
  CHECK(server.metric("tokserve_history_cache_misses_total") == 2);
  CHECK(eventually([&] { return server.metric("tokserve_history_cache_bytes") == 0; }));
}

TEST_CASE_METHOD(Reloading, "a model's histories go when it is replaced", "[history]") {
  wanted.models.front().chat_template = kContentsTemplate;
  reload();
  const auto ids = [this] {
    return Client(server->port()).post("/tokenize", long_history("conversation")).body;
  };
  CHECK(ids().starts_with(R"({"input_ids":[4,21,)"));
  CHECK(metric("history_cache_bytes") > 0);

  model("one", 31);
  reload();
  CHECK(eventually([&] { return metric("history_cache_bytes") == 0; }));
  CHECK(ids().starts_with(R"({"input_ids":[4,31,)"));
}

}  // namespace
}  // namespace tokserve::test
