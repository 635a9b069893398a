#include <catch2/catch.hpp>
#include <string>
#include <vector>

#include "tests/cli/program.hpp"
#include "tests/serving_support/test_server.hpp"
#include "tests/serving_support/tiny_model.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve::test {
namespace {

using Catch::Contains;

struct Checking : TempFolder {
  std::string good = write("good/tokenizer.json", tiny_tokenizer_json());

  // Returns the output.
  [[nodiscard]] std::string check(std::vector<std::string> flags, int exit_code) const {
    flags.insert(flags.begin(), {"serve", "--check", "--cache-dir", path() / "cache"});
    Program program(flags);
    CHECK(program.wait_for_exit() == exit_code);
    return program.output();
  }
};

TEST_CASE_METHOD(Checking, "a check passes beside the server that has the port", "[check]") {
  const TestServer server;
  const std::string port = std::to_string(server.port());
  CHECK(check({"--model=a=" + good, "--alias=b", "--port", port, "--api-key=sesame"}, 0) ==
        "ok: settings: host 127.0.0.1, port " + port +
            ", an API key\nok: a: WordPiece, 12 tokens, alias b\n");
}

TEST_CASE_METHOD(Checking, "a check reports every model, and fails if one does", "[check]") {
  const std::string config = write("tokserve.json", R"({"models": [
      "cut=)" + write("cut/tokenizer.json", "{") + R"(",
      {"name": "odd", "source": ")" + good + R"(", "defaults": {"pad_token": "absent"}},
      "good=)" + good + "\"]}");
  CHECK_THAT(check({"--config", config}, 1), Contains("\nfailed: cut: ") &&
                                                 Contains("\nfailed: odd: the request defaults") &&
                                                 Contains("\nok: good: "));
}

TEST_CASE_METHOD(Checking, "a check fails on what would stop a start, and no more", "[check]") {
  CHECK_THAT(check({"--model", good, "--max-batch=0"}, 1), Contains("--max-batch must be"));
  CHECK_THAT(check({"--model", good, "--metrics-port=8080"}, 1), Contains("are the same"));
  CHECK_THAT(check({}, 1), Contains("no model to serve"));
  write("good/chat_template.jinja", "{% if");
  CHECK_THAT(check({"--model=a=" + good}, 0), Contains("\nwarning: a: "));
}

}  // namespace
}  // namespace tokserve::test
