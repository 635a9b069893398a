#pragma once

#include <catch2/catch.hpp>
#include <initializer_list>
#include <string>
#include <string_view>

#include "tests/serving_support/test_server.hpp"

// Tables of requests and what they must be answered with.
namespace tokserve::test {

struct DialectCase {
  std::string body;
  std::string expected;
};

inline void check_answers(const TestServer& server, std::string_view path,
                          std::initializer_list<DialectCase> cases) {
  // On one connection, so that whatever a request leaves behind would show in the next.
  Client client(server.port());
  for (const auto& [body, answer] : cases) {
    CAPTURE(body);
    CHECK(client.post(path, body).body == answer);
  }
}

// Each is a 400 whose body holds the expected words.
inline void check_refusals(const TestServer& server, std::string_view path,
                           std::initializer_list<DialectCase> cases) {
  for (const auto& [body, words] : cases) {
    CAPTURE(body);
    const Answer answer = server.post(path, body);
    CHECK(answer.status == 400);
    CHECK_THAT(answer.body, Catch::Contains(words));
  }
}

}  // namespace tokserve::test
