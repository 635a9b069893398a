#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <iostream>

#include "loadtest/generator/load.hpp"

namespace tokserve::loadtest {
namespace {

struct Files {
  std::string requests;
  std::string answers;
  std::string save_answers;
  bool once = false;
};

void learn_answers(const LoadPlan& plan, std::span<Exchange> exchanges) {
  const LoadPlan alone{
      .port = plan.port, .connections = 1, .count = exchanges.size(), .timeout = plan.timeout};
  const LoadReport report = run_load(alone, exchanges);
  for (const Exchange& exchange : exchanges) {
    if (exchange.expected) continue;
    throw std::runtime_error(report.count(Outcome::kRefused) > 0
                                 ? "nothing listens on port " + std::to_string(plan.port)
                                 : "the request on line " + std::to_string(exchange.line) +
                                       " gets a 5xx or no answer even when it is alone");
  }
}

void print(const LoadReport& report) {
  const char* separator = "{";
  const auto field = [&](std::string_view name, auto value) {
    std::cout << std::exchange(separator, ", ") << '"' << name << "\": " << value;
  };
  field("seconds", report.seconds);
  field("rate", static_cast<double>(report.count(Outcome::kRight)) / report.seconds);
  field("p50_ms", report.percentile_ms(50));
  field("p99_ms", report.percentile_ms(99));
  field("p999_ms", report.percentile_ms(99.9));
  field("right", report.count(Outcome::kRight));
  field("shed", report.count(Outcome::kShed));
  field("unsent", report.unsent);
  field("errors", report.errors());
  field("wrong", report.count(Outcome::kWrong));
  field("cut_short", report.count(Outcome::kCutShort));
  field("lost", report.count(Outcome::kLost));
  field("unread", report.count(Outcome::kUnread));
  field("refused", report.count(Outcome::kRefused));
  std::cout << "}\n";
  if (report.first_wrong_line > 0) {
    std::cerr << "the first wrong answer was to line " << report.first_wrong_line << '\n';
  }
}

int run(LoadPlan plan, const Files& files) {
  std::vector<Exchange> exchanges = read_requests(files.requests);
  if (files.once) plan.count = exchanges.size();
  if (!files.answers.empty()) {
    load_answers(exchanges, files.answers);
  } else if (!files.once) {
    learn_answers(plan, exchanges);
  }
  if (files.once || files.save_answers.empty()) {
    const LoadReport report = run_load(plan, exchanges);
    print(report);
    if (report.errors() > 0) return 1;
  }
  if (!files.save_answers.empty()) save_answers(exchanges, files.save_answers);
  return 0;
}

}  // namespace
}  // namespace tokserve::loadtest

int main(int argc, char** argv) {
  tokserve::loadtest::LoadPlan plan;
  tokserve::loadtest::Files files;
  CLI::App app(
      "Loads a server on 127.0.0.1, and checks each answer against the one it gives alone.");
  app.option_defaults()->always_capture_default();
  app.add_option("--requests", files.requests,
                 "On each line, a body for /tokenize, a path to GET, or a path and its body")
      ->required();
  app.add_option("--port", plan.port, "The server's port");
  app.add_option("--connections", plan.connections, "Clients, each with one request at a time")
      ->check(CLI::PositiveNumber);
  app.add_option("--seconds", plan.seconds, "How long to send")->check(CLI::PositiveNumber);
  app.add_option("--count", plan.count, "Send this many requests, however long it takes");
  app.add_option("--rate", plan.rate, "Requests a second; 0 is a closed loop")
      ->check(CLI::NonNegativeNumber);
  app.add_flag("--retry", plan.retry, "After a 503, wait as told and send the request again");
  app.add_flag("--spin", plan.spin, "Never sleep, so that the server need not wake this process");
  app.add_flag("--skim", plan.skim, "Check only the length of an answer that comes in chunks");
  app.add_option("--timeout", plan.timeout, "Give up after this many seconds without progress");
  app.add_option("--save-answers", files.save_answers,
                 "Only ask each request alone, and save that");
  app.add_option("--answers", files.answers, "Expect these saved answers, and ask nothing alone");
  app.add_flag("--once", files.once, "Send each request once under load, and none alone");
  CLI11_PARSE(app, argc, argv);

  try {
    return tokserve::loadtest::run(plan, files);
  } catch (const std::exception& error) {
    std::cerr << "tokserve-load: " << error.what() << '\n';
    return 2;
  }
}
