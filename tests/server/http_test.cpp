#include <algorithm>
#include <catch2/catch.hpp>
#include <chrono>
#include <string>

#include "server/http/request_reader.hpp"
#include "tests/serving_support/eventually.hpp"
#include "tests/serving_support/test_server.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::test {
namespace {

using namespace std::chrono_literals;

const std::string kPost = "POST /tokenize HTTP/1.1\r\nHost: a\r\n";
const std::string kChunked = kPost + "Transfer-Encoding: chunked\r\n\r\n";
constexpr std::size_t kWordsForParts = 800'000;

TEST_CASE("requests read the same however their bytes are split", "[http]") {
  const std::string large = repeated("0123456789", 1000);
  const std::string stream = post_request("/a", "small") + "\r\n" + post_request("/b", large) +
                             kChunked + "2;x=y\r\nin\r\n6\r\n parts\r\n0\r\nLate: 1\r\n\r\n" +
                             "GET /d HTTP/1.1\r\nHost: a\r\nLong: " + large + "\r\n\r\n";
  const std::size_t piece = GENERATE(1, 2, 3, 7, 50, 4096, 100'000);
  const config::Limits limits;
  http::RequestReader reader(limits);
  std::string_view rest = stream;
  const auto feed_until = [&](bool (http::RequestReader::*is_done)()) {
    while (!(reader.*is_done)() && !rest.empty()) {
      const std::span<char> space = reader.space();
      const std::size_t size = rest.copy(space.data(), std::min(piece, space.size()));
      reader.received(size);
      rest.remove_prefix(size);
    }
  };

  for (const std::string& body : {std::string("small"), large, std::string("in parts"), {}}) {
    feed_until(&http::RequestReader::begin);
    feed_until(&http::RequestReader::read_head);
    feed_until(&http::RequestReader::read_body);
    CHECK(std::string(reader.request().body.begin(), reader.request().body.end()) == body);
    CHECK_FALSE(reader.request().header("late"));
    if (body.empty()) CHECK(reader.request().header("long") == large);
    reader.drop_body();
    reader.shrink();
  }
}

TEST_CASE("pipelined requests are answered in order", "[http]") {
  const TestServer server;
  Client client(server.port());
  client.send(post_request("/tokenize", long_body(20'000)) + post_request("/absent", "skipped") +
              repeated(post_request("/tokenize", kSmallBody), 200));
  CHECK(bool(client.receive().body == long_answer(20'000)));
  CHECK(client.receive().status == 404);
  for (int i = 0; i < 200; ++i) REQUIRE(client.receive().body == kSmallAnswer);
}

TEST_CASE("a long answer comes in chunks, or to the close for HTTP/1.0", "[http]") {
  const TestServer server;
  Client client(server.port());
  const std::string body = long_body(kWordsForParts);
  Answer chunked = client.post("/tokenize", body);
  CHECK(chunked.headers["Transfer-Encoding"] == "chunked");
  CHECK(bool(chunked.body == long_answer(kWordsForParts)));

  client.send("POST /tokenize HTTP/1.0\r\nConnection: keep-alive\r\nContent-Length: " +
              std::to_string(body.size()) + "\r\n\r\n" + body);
  Answer old = client.receive();
  CHECK_FALSE(old.headers.contains("Transfer-Encoding"));
  CHECK(bool(old.body == chunked.body));
}

TEST_CASE("the connection lasts as long as the client asks", "[http]") {
  const TestServer server;
  Client client(server.port());
  client.send("GET /health HTTP/1.0\r\nConnection: keep-alive\r\n\r\n");
  CHECK(client.receive().headers["Connection"] == "keep-alive");
  client.send(GENERATE("GET /health HTTP/1.0\r\n\r\n",
                       "GET /health HTTP/1.1\r\nHost: a\r\nConnection: close\r\n\r\n"));
  CHECK(client.receive().headers["Connection"] == "close");
  CHECK(client.is_closed_next());
}

TEST_CASE("HEAD gets the head of GET and no body", "[http]") {
  const TestServer server;
  Client client(server.port());
  client.send("HEAD /health HTTP/1.1\r\nHost: a\r\n\r\n");
  Answer head = client.receive(/*is_for_head=*/true);
  CHECK(head.headers["Content-Length"] == std::to_string(client.get("/health").body.size()));
}

TEST_CASE("a client that asks first is told to go on, or refused at once", "[http]") {
  const TestServer server;
  Client client(server.port());
  const std::string asking = "Expect: 100-continue\r\nContent-Length: 12\r\n\r\n";
  client.send(kPost + asking);
  CHECK(client.receive().status == 100);
  client.send(kSmallBody);
  CHECK(client.receive().body == kSmallAnswer);

  client.send("POST /absent HTTP/1.1\r\nHost: a\r\n" + asking);
  CHECK(client.receive().status == 404);
  CHECK(client.is_closed_next());
}

TEST_CASE("bad HTTP gets its status and a close, even if the client sends on", "[http]") {
  config::Settings settings = test_settings();
  settings.limits.max_body_bytes = 1000;
  settings.limits.max_header_bytes = 500;
  const TestServer server(settings);
  const auto [request, status] = GENERATE(table<std::string, int>({
      {"\x16\x03\x01 a TLS greeting", 400},
      {"GET /health HTTP/2.0\r\n\r\n", 400},
      {"GET /health HTTP/1.1\r\nNo colon\r\n\r\n", 400},
      {"GET /health HTTP/1.1\r\n\r\n", 400},
      {"GET http://a/health HTTP/1.1\r\n\r\n", 400},
      {"GET /health HTTP/1.1\r\nHost: a\r\nhost: a\r\n\r\n", 400},
      {"GET /health HTTP/1.0\r\nHost: a\r\nHost: b\r\n\r\n", 400},
      {kPost + "Content-Length: -1\r\n\r\n", 400},
      {kPost + "Content-Length: 2\r\nContent-Length: 3\r\n\r\n{}", 400},
      {kPost + "Content-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n{}", 400},
      {kPost + "Transfer-Encoding: chunked\r\nContent-Length: 2\r\n\r\n{}", 400},
      {kPost + "Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n", 400},
      {kPost + "Transfer-Encoding: identity\r\n\r\n", 400},
      {kPost + "Expect: miracles\r\n\r\n", 417},
      {kChunked + "zz\r\n", 400},
      {kChunked + "1;" + repeated("x", 100'000), 400},
      {kChunked + "0\r\n" + repeated("Trailer: x\r\n", 10'000), 400},
      {kChunked + repeated("a\r\n0123456789\r\n", 10'000), 413},
      {kPost + "Content-Length: 1001\r\n\r\n", 413},
      {post_request("/tokenize", long_body(1'000'000)), 413},
      {"GET /" + repeated("x", 100'000), 431},
      {kPost + repeated("Header: x\r\n", 50) + "\r\n", 431},
  }));
  INFO(request.substr(0, 100));
  Client client(server.port());
  client.send(request);
  const Answer answer = client.receive();
  CHECK(answer.status == status);
  CHECK_THAT(answer.body, Catch::StartsWith(R"({"error":)"));
  CHECK(client.is_closed_next());
}

TEST_CASE("a body that ends early is a 400", "[http]") {
  const TestServer server;
  Client client(server.port());
  client.send(kPost + "Content-Length: 100\r\n\r\n{}");
  client.stop_sending();
  CHECK(client.receive().status == 400);
}

TEST_CASE("a stalled request gets a 408, and a silent connection is closed", "[http]") {
  config::Settings settings = test_settings();
  std::string sent;
  SECTION("in the head") {
    settings.limits.header_timeout = 200ms;
    sent = kPost;
  }
  SECTION("in the body") {
    settings.limits.body_timeout = 10ms;
    sent = kPost + "Content-Length: 100000\r\n\r\n{";
  }
  SECTION("before any request") { settings.limits.header_timeout = 10ms; }
  const TestServer server(settings);
  Client client(server.port());
  client.send(sent);
  if (!sent.empty()) CHECK(client.receive().status == 408);
  CHECK(client.is_closed_next());
}

TEST_CASE("a kept connection is closed once it has been idle", "[http]") {
  config::Settings settings = test_settings();
  settings.limits.idle_timeout = 10ms;
  const TestServer server(settings);
  Client client(server.port());
  CHECK(client.get("/health").status == 200);
  CHECK(client.is_closed_next());
}

TEST_CASE("a client that never reads is closed, and its memory is freed", "[http]") {
  config::Settings settings = test_settings();
  settings.limits.body_timeout = 200ms;
  TestServer server(settings);
  Client client(server.port());
  client.send(post_request("/tokenize",
                           R"({"text": "", "padding": "max_length", "max_length": 30000000})"));
  const std::string gone = R"(tokserve_requests_total{route="/tokenize",status="499"})";
  CHECK(eventually([&] { return server.metric(gone) == 1; }));
  CHECK(eventually([&] { return server.service().budget.used() == 0; }));
  CHECK_THROWS(client.receive());
}

}  // namespace
}  // namespace tokserve::test
