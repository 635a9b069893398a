#include <atomic>
#include <catch2/catch.hpp>
#include <chrono>
#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "server/http/io_thread.hpp"
#include "tests/serving_support/eventually.hpp"
#include "tests/serving_support/test_server.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::test {
namespace {

using namespace std::chrono_literals;

const std::string kSmallRequest = post_request("/tokenize", kSmallBody);

bool comes_to_waiters(TestServer& server, std::size_t count) {
  return eventually([&] { return server.pool().usage().waiters == count; });
}

TEST_CASE("past the queue the answer is 503, while probes and waiters are served", "[overload]") {
  config::Settings settings = test_settings();
  settings.limits.max_queue = 1;
  TestServer server(settings);
  core::Lease held = server.pool().try_acquire();
  Client waiting(server.port());
  waiting.send(kSmallRequest);
  REQUIRE(comes_to_waiters(server, 1));

  Client shed(server.port());
  Answer answer = shed.post("/tokenize", kSmallBody);
  CHECK(answer.status == 503);
  CHECK(answer.headers["Retry-After"] == "1");

  // A large one is refused from its head alone.
  const std::string large = post_request("/tokenize", long_body(100'000));
  shed.send(large.substr(0, 100));
  CHECK(shed.receive().status == 503);
  shed.send(large.substr(100));

  CHECK(shed.get("/health").status == 200);
  CHECK(server.metric("tokserve_queue_depth") == 1);
  CHECK(server.metric(R"(tokserve_shed_requests_total{reason="queue_full"})") == 2);
  held.reset();
  CHECK(waiting.receive().body == kSmallAnswer);
  CHECK(shed.post("/tokenize", kSmallBody).body == kSmallAnswer);
}

TEST_CASE("a busy model leaves room in the queue for a quiet one", "[overload]") {
  config::Settings settings = test_settings();
  settings.models.emplace_back().name = "quiet";
  settings.limits.max_queue = 4;
  settings.inline_bytes = 0;
  TestServer server(settings);
  const core::Lease held = server.pool().try_acquire();
  std::deque<Client> waiting;
  for (int i = 0; i < 3; ++i) waiting.emplace_back(server.port()).send(kSmallRequest);
  REQUIRE(comes_to_waiters(server, 3));

  CHECK(server.post("/tokenize", kSmallBody).status == 503);
  CHECK(server.post("/tokenize", R"({"text": "a", "model": "quiet"})").body == kSmallAnswer);
}

TEST_CASE("a body of up to --inline-bytes skips the queue of a server that has time",
          "[overload]") {
  const TestServer server(test_settings());
  const auto queued_after = [&](std::size_t bytes) {
    std::string body(kSmallBody);
    body.resize(bytes, ' ');
    CHECK(server.post("/tokenize", body).body == kSmallAnswer);
    return server.metric("tokserve_queue_wait_seconds_count");
  };
  CHECK(queued_after(test_settings().inline_bytes) == 0);
  CHECK(queued_after(test_settings().inline_bytes + 1) == 1);

  // A small body is no excuse for a large answer.
  CHECK(server.post("/tokenize", R"({"text":"a","padding":"max_length","max_length":20000})")
            .status == 200);
  CHECK(server.metric("tokserve_queue_wait_seconds_count") == 2);
}

TEST_CASE("an I/O thread that is shedding leaves all but small requests to the workers",
          "[overload]") {
  config::Settings settings = test_settings();
  settings.limits.queue_timeout = 0ms;
  const TestServer server(settings);
  Client client(server.port());
  const std::string large =
      post_request("/tokenize", std::string(kSmallBody).append(settings.inline_bytes, ' '));
  const std::string middling =
      post_request("/tokenize", std::string(kSmallBody).append(20'000, ' '));
  client.send(middling);
  CHECK(client.receive().status == 200);
  CHECK(eventually([&] {
    client.send(large + middling);
    const int first = client.receive().status;
    return client.receive().status == 503 && first == 503;
  }));
  CHECK(client.post("/tokenize", kSmallBody).body == kSmallAnswer);
}

TEST_CASE("an I/O thread's spare time runs out until its next round", "[overload]") {
  struct NoApplication final : http::Application {
    std::unique_ptr<http::Responder> make_responder(http::Request& /*request*/,
                                                    http::Responder::Owner& /*owner*/) override {
      return nullptr;
    }
    void tick(Clock::time_point /*now*/) override {}
  } application;
  const config::Limits limits;
  std::atomic<std::size_t> connections = 0;
  http::IoThread thread(application, limits, connections);
  CHECK(thread.has_spare_time());
  CHECK(eventually([&] { return !thread.has_spare_time(); }));
  thread.executor().context().poll();
  CHECK(thread.has_spare_time());
}

TEST_CASE("a request that has waited too long gets a 503", "[overload]") {
  config::Settings settings = test_settings();
  settings.limits.queue_timeout = 0ms;
  settings.inline_bytes = 0;
  const TestServer server(settings);
  CHECK(server.post("/tokenize", kSmallBody).status == 503);
  CHECK(server.metric(R"(tokserve_shed_requests_total{reason="queue_timeout"})") == 1);
}

TEST_CASE("without memory large requests are shed and small ones served", "[overload]") {
  config::Settings settings = test_settings();
  settings.limits.max_inflight_bytes = 10 * kMiB;
  TestServer server(settings);
  Client client(server.port());
  const std::string large = post_request("/tokenize", long_body(100'000));
  core::Reservation others(server.service().budget);

  SECTION("at the head") {
    others.force(10 * kMiB);
    client.send(large);
  }
  SECTION("amid the body") {
    others.force(1);
    client.send(large.substr(0, 10'000));
    REQUIRE(eventually([&] { return server.service().budget.used() > 1; }));
    others.force(10 * kMiB);
    client.send(large.substr(10'000));
  }
  CHECK(client.receive().status == 503);
  CHECK(client.post("/tokenize", long_body(10'000)).status == 200);
  CHECK(server.metric(R"(tokserve_shed_requests_total{reason="memory"})") == 1);

  others.release();
  client.send(large);
  CHECK(client.receive().status == 200);
  CHECK(eventually([&] { return server.service().budget.used() == 0; }));
}

TEST_CASE("a request that could never fit in memory is a 413", "[overload]") {
  config::Settings settings = test_settings();
  settings.limits.max_inflight_bytes = kMiB;
  const TestServer server(settings);
  // The first is too large by its length, and the second by its tokens.
  const Answer answer = server.post("/tokenize", long_body(GENERATE(300'000, 200'000)));
  CHECK(answer.status == 413);
  CHECK_THAT(answer.body, Catch::Contains("--max-inflight-bytes"));
}

TEST_CASE("nested lists are charged before they are parsed", "[overload]") {
  config::Settings settings = test_settings();
  settings.limits.max_inflight_bytes = 4 * kMiB;
  const TestServer server(settings);
  const std::string nested = std::string(100, '[') + std::string(100, ']') + ",";
  CHECK(server.post("/tokenize", R"({"text":[)" + repeated(nested, 4000) + "[]]}").status == 413);
}

TEST_CASE("a long text of few tokens is not charged for the tokens it might have", "[overload]") {
  config::Settings settings = test_settings();
  settings.kernel =
      tokenizers::Kernel::kScalar;  // Its parser copies the text, so two copies just fit.
  settings.limits.max_inflight_bytes = 10 * kMiB;
  const TestServer server(settings);
  const std::string text = repeated("a" + std::string(999, ' '), 4500);
  CHECK(server.post("/tokenize", R"({"text":")" + text + "\"}").status == 200);
}

TEST_CASE("the scratch for a text with no safe cut counts against the budget", "[overload]") {
  config::Settings settings = test_settings();
  settings.limits.max_inflight_bytes = 4 * kMiB;
  const TestServer server(settings);
  const auto status_for = [&](const std::string& text) {
    return server.post("/tokenize", R"({"return_offsets_mapping":true,"text":")" + text + "\"}")
        .status;
  };
  CHECK(status_for(repeated("aaaaaaaaa ", 30'000)) == 200);
  CHECK(status_for(repeated("aaaaaaaaaa", 30'000)) == 413);
}

TEST_CASE("a length that is only claimed takes none of the budget", "[overload]") {
  TestServer server;
  Client client(server.port());
  client.send("POST /tokenize HTTP/1.1\r\nHost: a\r\nContent-Length: 30000000\r\n\r\n{");
  REQUIRE(eventually([&] { return server.service().budget.used() > 0; }));
  CHECK(server.service().budget.used() < kKiB);
}

TEST_CASE("a gone client's work is dropped, and a half-closed one's is not", "[overload]") {
  TestServer server;
  core::Lease held = server.pool().try_acquire();
  Client half_closed(server.port());
  half_closed.send(kSmallRequest);
  half_closed.stop_sending();
  REQUIRE(comes_to_waiters(server, 1));
  Client(server.port()).send(kSmallRequest);
  REQUIRE(comes_to_waiters(server, 2));

  const std::string gone = R"(tokserve_requests_total{route="/tokenize",status="499"})";
  REQUIRE(eventually([&] { return server.metric(gone) == 1; }));
  held.reset();
  CHECK(half_closed.receive().body == kSmallAnswer);
  CHECK(eventually([&] { return server.service().budget.used() == 0; }));
  CHECK(server.metric(R"(tokserve_text_bytes_total{model="tiny"})") == 1);
}

TEST_CASE("connections past the limit wait until one closes", "[overload]") {
  config::Settings settings = test_settings();
  settings.limits.max_connections = 1;
  TestServer server(settings);
  std::optional<Client> first(server.port());
  CHECK(first->get("/health").status == 200);
  Client second(server.port());
  second.send(kSmallRequest);
  CHECK_THAT(first->get("/metrics").body, Catch::Contains("\ntokserve_connections 1\n"));
  first.reset();
  CHECK(second.receive().body == kSmallAnswer);
}

}  // namespace
}  // namespace tokserve::test
