#include <catch2/catch.hpp>

#include "loadtest/generator/load.hpp"
#include "tests/support/stand_in_server.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve::loadtest {
namespace {

// Longer than one read, so that it is compared in parts.
std::string long_reply(std::string_view end) { return std::string(600'000, 'x').append(end); }

TEST_CASE("the generator tells every other answer from the one it learned", "[loadtest]") {
  test::StandInServer server;
  test::TempFolder folder;
  const std::string requests = folder.write("requests", "\xEF\xBB\xBF\r\n/ids\r\n\r\n");
  const std::string answers = folder.path() / "answers";
  std::vector<Exchange> learned = read_requests(requests);
  server.answer("/ids", {200, long_reply("12")});
  REQUIRE(run_load({.port = server.port(), .count = 1}, learned).errors() == 0);
  save_answers(learned, answers);
  std::vector<Exchange> exchanges = read_requests(requests);
  load_answers(exchanges, answers);

  const auto [answer, outcome] = GENERATE(table<test::StandInServer::Answer, Outcome>({
      {{200, long_reply("12")}, Outcome::kRight},
      {{200, long_reply("13")}, Outcome::kWrong},
      {{200, long_reply("1")}, Outcome::kWrong},
      {{200, long_reply("123")}, Outcome::kWrong},
      {{400, long_reply("12")}, Outcome::kWrong},
      {{503, "busy"}, Outcome::kWrong},
      {{503, "busy", "Retry-After: 1"}, Outcome::kShed},
      {{200, long_reply("1"), "", /*cut_short=*/true}, Outcome::kCutShort},
      {{0}, Outcome::kLost},
  }));
  server.answer("/ids", answer);
  const double rate = GENERATE(0, 1000);
  const LoadReport report =
      run_load({.port = server.port(), .connections = 3, .count = 7, .rate = rate}, exchanges);
  CHECK(report.count(outcome) == 7);
  CHECK(report.errors() == (outcome == Outcome::kRight || outcome == Outcome::kShed ? 0 : 7));
  CHECK(report.first_wrong_line == (outcome == Outcome::kWrong ? 2 : 0));
}

TEST_CASE("a percentile is the latency that so many requests stayed within", "[loadtest]") {
  LoadReport report;
  for (int ms = 1; ms <= 200; ++ms) report.latencies_ms.push_back(static_cast<float>(ms));
  CHECK(report.percentile_ms(50) == 100);
  CHECK(report.percentile_ms(99) == 198);
  CHECK(report.percentile_ms(99.9) == 200);
}

}  // namespace
}  // namespace tokserve::loadtest
