#include <catch2/catch.hpp>
#include <cstddef>
#include <deque>
#include <memory>
#include <string>
#include <utility>

#include "server/api/routes/router.hpp"
#include "server/service/call_pool.hpp"
#include "tests/serving_support/eventually.hpp"
#include "tests/serving_support/test_server.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::test {
namespace {

constexpr std::size_t kAnswerBudget = 4 * kMiB;

config::Settings with_small_budget() {
  config::Settings settings = test_settings();
  settings.limits.max_inflight_bytes = kAnswerBudget;
  settings.models[0].chat_template = "{{ messages[0].content * 100000 }}";
  settings.models[0].model_max_length = 1'000'000;  // Or the render routes refuse that prompt.
  return settings;
}

bool frees_budget(TestServer& server) {
  return eventually([&] { return server.service().budget.used() == 0; });
}

TEST_CASE("clients that do not read their answers are held to the budget", "[answer budget]") {
  const std::string padded = R"("padding":"max_length","max_length":2000000)";
  const std::string request = GENERATE_COPY(
      post_request("/tokenize", R"({"text":"a",)" + padded + '}'),
      post_request("/tokenize", R"({"text":"a",)" + padded + '}',
                   "Accept: application/x-safetensors\r\n"),
      post_request("/v2/models/tiny/infer",
                   R"({"inputs":[{"name":"text","datatype":"BYTES","shape":[1],"data":["a"]}],)"
                   R"("parameters":{)" +
                       padded + "}}"));
  CAPTURE(request);
  TestServer server(with_small_budget());
  Client alone(server.port());
  alone.send(request);
  const Answer right = alone.receive();
  REQUIRE(right.status == 200);

  std::deque<Client> clients;
  std::size_t refused = 0;
  for (int i = 0; i < 60; ++i) {
    clients.emplace_back(server.port()).send(request);
    const int status = clients.back().peek_status();
    REQUIRE((status == 200 || status == 503));
    refused += status == 503 ? 1 : 0;
    REQUIRE(server.service().budget.used() <= 2 * kAnswerBudget);
  }
  CHECK(refused > 0);
  CHECK(server.get("/health").status == 200);
  // An answer that has begun is never cut short for want of memory.
  CHECK((clients.front().receive().body == right.body));
  clients.clear();
  CHECK(frees_budget(server));
}

TEST_CASE("on every route a large answer needs room before it begins", "[answer budget]") {
  const std::string chat = R"({"messages":[{"role":"user","content":"a "}]})";
  const std::string ids = '[' + repeated("[" + repeated("2,", 99) + "2],", 150) + "[2]]";
  const auto [path, body] = GENERATE_COPY(table<std::string, std::string>({
      {"/tokenize", R"({"text":")" + repeated("a ", 600) +
                        R"(","max_length":302,"stride":299,"return_overflowing_tokens":true})"},
      {"/tokenize", R"({"inputs":")" + repeated("a ", 7000) + "\"}"},
      {"/tokenize", R"({"with_pieces":true,"content":")" + repeated("\\\"", 15'000) + "\"}"},
      {"/tokenize", chat},
      {"/v1/chat/completions/render", chat},
      {"/apply-template", R"({"messages":[{"role":"user","content":"a b c "}]})"},
      {"/v1/completions/render", R"({"cache_salt":")" + repeated("s", 1000) + R"(","prompt":[)" +
                                     repeated(R"("",)", 1000) + R"(""]})"},
      {"/chunk", R"({"max_tokens":102,"overlap_tokens":96,"return_input_ids":true,"text":")" +
                     repeated(R"(a b\n\n)", 1200) + "\"}"},
      {"/detokenize", R"({"tokens":)" + ids + '}'},
  }));
  CAPTURE(path, body.substr(0, 60));
  TestServer server(with_small_budget());
  core::Reservation others(server.service().budget);
  others.force(kAnswerBudget);
  core::Reservation small_others(server.service().budget);
  small_others.force(kAnswerBudget / 10 - 100 * kKiB);  // The body alone would fit.

  Answer refused = server.post(path, body);
  CHECK(refused.status == 503);
  CHECK(refused.headers["Retry-After"] == "1");
  CHECK(server.post("/tokenize", kSmallBody).body == kSmallAnswer);
  others.release();
  small_others.release();
  CHECK(server.post(path, body).status == 200);
  CHECK(frees_budget(server));
}

TEST_CASE("built-in files need room too, while probes and metrics go on", "[answer budget]") {
  TestServer server(with_small_budget());
  core::Reservation large(server.service().budget);
  large.force(kAnswerBudget - kAnswerBudget / 10);
  CHECK(server.get("/openapi.json").status == 200);

  std::deque<core::Reservation> small;
  for (int i = 0; i < 4; ++i) small.emplace_back(server.service().budget).force(128 * kKiB);
  CHECK(server.get("/openapi.json").status == 503);
  CHECK(server.get("/ready").status == 200);
  CHECK(server.metric(R"(tokserve_shed_requests_total{reason="memory"})") == 1);
}

TEST_CASE("a long head is charged while it arrives", "[answer budget]") {
  TestServer server;
  Client client(server.port());
  client.send("GET /health HTTP/1.1\r\nHost: a\r\nCookie: " + repeated("x", 20'000));
  CHECK(eventually([&] { return server.service().budget.used() > 20'000; }));
  client.send("\r\n\r\n");
  CHECK(client.receive().status == 200);
  CHECK(frees_budget(server));
  CHECK(client.post("/tokenize", kSmallBody).body == kSmallAnswer);
}

TEST_CASE("a request that is retried goes before those that came since", "[answer budget]") {
  config::Settings settings = test_settings();
  settings.limits.max_inflight_bytes = 16 * kMiB;
  TestServer server(settings);
  const std::string body = R"({"input_ids":[)" + repeated("4,", 120'000) + "4]}";
  core::Reservation others(server.service().budget);
  Answer answer;
  std::size_t tries = 0;
  while (answer.status != 200) {
    REQUIRE(++tries <= 3);
    others.release();
    REQUIRE(frees_budget(server));
    // As much as requests that come now can take.
    for (std::size_t bytes = kMiB;
         core::Reservation(server.service().budget).ask_for(kMiB) && bytes <= 14 * kMiB;
         bytes += kMiB) {
      others.grow_to(bytes);
    }
    answer = server.post("/detokenize", body);
  }
  CHECK(tries > 1);
  CHECK((answer.body == R"({"text":")" + repeated("a ", 120'000) + "a\"}"));
}

TEST_CASE("what a reused call brings along stays counted by its pool", "[answer budget]") {
  struct NoOwner final : http::Responder::Owner {
    void on_response() noexcept override {}
    bool has_spare_time() override { return true; }
  } owner;
  TestServer server(with_small_budget());
  service::CallPool pool(server.service());
  const http::Request request;
  core::Reservation reservation(server.service().budget);
  const auto take = [&](std::size_t answer_bytes) {
    std::unique_ptr<service::CallJob> call = pool.take();
    call->begin(api::kNoRoute, request, reservation, owner);
    call->response().body.room(answer_bytes);
    return call;
  };
  constexpr std::size_t kShare = kAnswerBudget / 8 / 2;
  pool.put_back(take(kShare));
  std::unique_ptr<service::CallJob> reused = take(kMiB);
  reused->force_reservation();
  CHECK(pool.kept_bytes() == kShare);
  CHECK(pool.kept_bytes() + reservation.bytes() >= reused->allocated_bytes());

  pool.put_back(take(kShare));
  CHECK(pool.kept_bytes() == kShare);
  pool.put_back(std::move(reused));
  CHECK(pool.kept_bytes() == 0);
}

}  // namespace
}  // namespace tokserve::test
