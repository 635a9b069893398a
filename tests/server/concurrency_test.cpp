#include <catch2/catch.hpp>
#include <future>
#include <random>
#include <string>
#include <vector>

#include "tests/serving_support/test_server.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::test {
namespace {

struct Exchange {
  std::string body;
  std::string answer;
};

// Every request sets other truncation and padding, and a few fail or take many slices.
std::vector<Exchange> answer_alone() {
  const TestServer server;
  Client client(server.port());
  std::vector<Exchange> exchanges;
  for (std::size_t i = 0; i < 48; ++i) {
    std::string body = R"({"text": ")" + repeated("a bs c ", i % 23 == 22 ? 20'000 : i % 5) + '"';
    body += R"(, "max_length": )" + std::to_string(i + 1);
    body += i % 2 == 0 ? R"(, "truncation": true)" : R"(, "truncation": false)";
    if (i % 3 == 0) body += R"(, "padding": "max_length")";
    if (i % 4 == 0) body += R"(, "truncation_side": "left", "padding_side": "left")";
    if (i % 7 == 0) body += R"(, "return_offsets_mapping": true)";
    body += '}';
    exchanges.push_back({body, client.post("/tokenize", body).body});
  }
  return exchanges;
}

TEST_CASE("concurrent requests never get each other's settings", "[concurrency]") {
  constexpr unsigned kClients = 16;
  constexpr int kRequestsEach = 100;
  static const std::vector<Exchange> exchanges = answer_alone();
  config::Settings settings = test_settings();
  settings.workers = 3;
  settings.models[0].pool_size = GENERATE(1, 2, 8);
  settings.inline_bytes = GENERATE(0, 16 * 1024);
  CAPTURE(settings.models[0].pool_size, settings.inline_bytes);
  TestServer server(settings);

  const auto count_right_answers = [&](unsigned seed) {
    std::mt19937 random(seed);
    Client client(server.port());
    int right = 0;
    for (int i = 0; i < kRequestsEach; ++i) {
      const Exchange& exchange = exchanges[random() % exchanges.size()];
      if (client.post("/tokenize", exchange.body).body == exchange.answer) ++right;
    }
    return right;
  };
  std::vector<std::future<int>> clients;
  clients.reserve(kClients);
  for (unsigned seed = 0; seed < kClients; ++seed) {
    clients.push_back(std::async(std::launch::async, count_right_answers, seed));
  }
  for (std::future<int>& client : clients) CHECK(client.get() == kRequestsEach);
  CHECK(server.pool().usage().leased == 0);
}

}  // namespace
}  // namespace tokserve::test
