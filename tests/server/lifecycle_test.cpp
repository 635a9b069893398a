#include <catch2/catch.hpp>
#include <chrono>
#include <future>
#include <stdexcept>
#include <string>

#include "tests/serving_support/eventually.hpp"
#include "tests/serving_support/test_server.hpp"

namespace tokserve::test {
namespace {

using namespace std::chrono_literals;

bool refuses_connections(std::uint16_t port) {
  try {
    const Client client(port);
    return false;
  } catch (const std::runtime_error&) {
    return true;
  }
}

TEST_CASE("until its models are loaded the server is alive and not ready", "[lifecycle]") {
  const service::Server server(test_settings());
  Client client(server.port());
  CHECK(client.get("/health").status == 200);
  CHECK(client.get("/metrics").status == 200);
  CHECK(client.get("/ready").status == 503);
  CHECK(client.post("/tokenize", kSmallBody).status == 503);
}

TEST_CASE("a port in use is named in the error", "[lifecycle]") {
  const TestServer first;
  config::Settings settings = test_settings();
  settings.port = first.port();
  CHECK_THROWS_WITH(service::Server(settings),
                    Catch::Contains("--port " + std::to_string(settings.port)));
}

TEST_CASE("an announced stop changes only /ready", "[lifecycle]") {
  TestServer server;
  CHECK(server.get("/ready").status == 200);
  server.announce_stop();
  CHECK(server.get("/ready").status == 503);
  CHECK(server.get("/health").status == 200);
  CHECK(server.post("/tokenize", kSmallBody).status == 200);
}

TEST_CASE("a stop answers every request that has begun", "[lifecycle]") {
  TestServer server;
  const std::string request = post_request("/tokenize", kSmallBody);
  core::Lease held = server.pool().try_acquire();
  Client idle(server.port());
  Client queued(server.port());
  Client half_sent(server.port());
  queued.send(request);
  half_sent.send(request.substr(0, 10));
  REQUIRE(eventually([&] { return server.pool().usage().waiters == 1; }));

  const auto stopped = std::async(std::launch::async, [&] { server.stop(); });
  CHECK(eventually([&] { return refuses_connections(server.port()); }));
  CHECK(idle.is_closed_next());
  held.reset();
  half_sent.send(request.substr(10));
  for (Client* client : {&queued, &half_sent}) {
    Answer answer = client->receive();
    CHECK(answer.body == kSmallAnswer);
    CHECK(answer.headers["Connection"] == "close");
    client->stop_sending();
  }
  stopped.wait();
}

TEST_CASE("a stop gives up on a stalled request at the drain timeout", "[lifecycle]") {
  config::Settings settings = test_settings();
  settings.drain_timeout = 200ms;
  settings.limits.body_timeout = 1h;
  TestServer server(settings);
  Client stalled(server.port());
  stalled.send(
      "POST /tokenize HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: 9\r\n\r\n");
  REQUIRE(stalled.receive().status == 100);
  server.stop();
  CHECK(stalled.is_closed_next());
}

TEST_CASE("caches are freed after a quiet spell, which probes do not break", "[lifecycle]") {
  config::Settings settings = test_settings();
  settings.idle_release = 100ms;
  const TestServer server(settings);
  for (int spell = 0; spell < 2; ++spell) {
    const double misses = server.metric("tokserve_cache_misses_total");
    CHECK(server.post("/tokenize", long_body(100)).body == long_answer(100));
    CHECK(bool(server.post("/tokenize", long_body(20'000)).body == long_answer(20'000)));
    CHECK(server.metric("tokserve_cache_misses_total") > misses);
    CHECK(eventually([&] { return server.metric("tokserve_cache_bytes") == 0; }));
  }
}

}  // namespace
}  // namespace tokserve::test
