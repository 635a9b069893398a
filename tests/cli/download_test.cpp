#include <catch2/catch.hpp>
#include <csignal>
#include <string>
#include <vector>

#include "sources/sha256.hpp"
#include "tests/cli/program.hpp"
#include "tests/serving_support/client.hpp"
#include "tests/serving_support/tiny_model.hpp"
#include "tests/support/stand_in_server.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve::test {
namespace {

using Catch::Contains;

// A web server with the tiny model on it, and an empty cache.
struct PublishedModel {
  PublishedModel() { web.answer("/tiny/tokenizer.json", {200, tiny_tokenizer_json()}); }

  [[nodiscard]] Program run(std::vector<std::string> arguments) const {
    arguments.insert(arguments.end(), {"--cache-dir", cache.path()});
    return Program(std::move(arguments));
  }

  StandInServer web;
  TempFolder cache;
  std::string source = web.url() + "/tiny";
  std::string pulled_line = "tiny\t-\t" + sources::sha256_hex(tiny_tokenizer_json()) + "\n";
};

TEST_CASE_METHOD(PublishedModel, "what was pulled serves with its source down", "[pull]") {
  Program pull = run({"pull", "--access-log", source});
  CHECK(pull.wait_for_exit() == 0);
  CHECK(pull.output() == pulled_line);

  web.answer("/tiny/tokenizer.json", {503, "", "Retry-After: 3600"});
  Program server = run({"serve", "--port", "0", "--model", source});
  server.wait_until_ready();
  CHECK_THAT(server.output(), Contains("cached copy") && Contains("from=compiled_cache"));
  CHECK(run({"pull", source}).wait_for_exit() == 1);
}

TEST_CASE_METHOD(PublishedModel, "a reload ends the warning of an outage that is over", "[cli]") {
  REQUIRE(run({"pull", source}).wait_for_exit() == 0);
  web.answer("/tiny/tokenizer.json", {503, "", "Retry-After: 3600"});
  Program server = run({"serve", "--port", "0", "--model", source});
  Client client(server.wait_until_ready());
  CHECK_THAT(client.get("/models").body, Contains("cached copy"));

  web.answer("/tiny/tokenizer.json", {200, tiny_tokenizer_json()});
  server.send_signal(SIGHUP);
  server.wait_for_output("reloaded");
  CHECK_THAT(client.get("/models").body, Contains(R"("warnings":[])"));
}

TEST_CASE_METHOD(PublishedModel, "pull finds the faults of chat templates", "[pull]") {
  web.answer("/tiny/chat_template.jinja", {200, "{% if"});
  Program pull = run({"pull", source});
  CHECK(pull.wait_for_exit() == 0);
  CHECK_THAT(pull.output(), Contains("the chat template cannot be used"));

  const std::string config = cache.write(
      "tokserve.json", R"({"models": [{"chat_template": "absent", "source": ")" + source + "\"}]}");
  Program second = run({"pull", "--config", config});
  CHECK(second.wait_for_exit() == 1);
  CHECK_THAT(second.output(), Contains("neither Jinja nor a file"));
}

TEST_CASE_METHOD(PublishedModel, "pull goes on after a model that fails", "[pull]") {
  Program pull = run({"pull", web.url() + "/absent?sig=sesame", source});
  CHECK(pull.wait_for_exit() == 1);
  CHECK_THAT(pull.output(),
             Contains("/absent: not found") && Contains(pulled_line) && !Contains("sesame"));
}

TEST_CASE_METHOD(PublishedModel, "a start that fails does not wait for other downloads", "[cli]") {
  web.answer("/slow/tokenizer.json", {.body = "{}", .stalls = true});
  std::vector<std::string> models = {web.url() + "/slow", web.url() + "/absent"};
  if (GENERATE(false, true)) std::swap(models[0], models[1]);
  Program server = run({"serve", "--port", "0", "--model", models[0], "--model", models[1]});
  CHECK(server.wait_for_exit() == 1);
  CHECK_THAT(server.output(), Contains("/absent: not found"));

  int attempts = 0;
  for (const std::string& request : web.take_requests()) {
    attempts += request.starts_with("GET /slow/tokenizer.json") ? 1 : 0;
  }
  CHECK(attempts <= 1);
}

}  // namespace
}  // namespace tokserve::test
