#include <catch2/catch.hpp>
#include <csignal>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "tests/cli/program.hpp"
#include "tests/serving_support/client.hpp"
#include "tests/serving_support/tiny_model.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve::test {
namespace {

using Catch::Contains;

struct LoggedRequest {
  std::string path;
  std::string body;
  std::string end_of_line;
};

// One connection, so that what a request leaves in its call would show in the next one's line.
std::vector<LoggedRequest> logged_requests() {
  const std::string chat = R"("messages": [{"role": "user", "content": "secret\nforged=1"}]})";
  return {
      {"/tokenize", R"({"model": "lora", "text": ["a b", "secret"]})", R"( model="a b" tokens=7)"},
      {"/count", R"({"model": "secret", "text": "a"})", " error=unknown_model field=model"},
      {"/chunk", R"({"text": "a b", "max_tokens": 9})", R"( model="a b" tokens=4)"},
      {"/detokenize", R"({"input_ids": [4]})", R"( model="a b")"},
      {"/v1/completions/render", R"({"prompt": "a"})", R"( model="a b" tokens=3)"},
      {"/v1/chat/completions/render", '{' + chat,
       R"( model="a b" error=template_failed field=messages)"},
      {"/v1/completions/render", R"({"prompt": "a a a a a a a a a"})",
       R"( model="a b" tokens=11 error=too_long field=prompt)"},
      {"/tokenize", R"({"text": "a", "secret\nforged=1": 1})", " error=unknown_field"},
      {"/tokenize", R"({"text": "a", "max_length": "secret"})",
       " error=bad_value field=max_length"},
      {"/count", R"({"text": "a", "return_secret": true})", " error=bad_value"},
      {"/count", R"({"text": ["a", "a", "a"]})", " error=over_limit field=text"},
      {"/count", "{}", " error=missing_field field=text"},
      {"/count", "secret", " error=bad_json"},
      {"/secret", "{}", " error=unknown_route"},
      {"/health", "{}", " error=bad_method"},
  };
}

// Returns the log's lines for those requests, and for one more with a wrong key.
std::vector<std::string> access_lines(const std::string& format) {
  TempFolder folder;
  folder.write("tokenizer.json", tiny_tokenizer_json());
  folder.write("tokenizer_config.json", kTinyConfig);
  folder.write("chat_template.jinja", "{{ raise_exception(messages[0].content) }}");
  Program program({"serve", "--port=0", "--model", "a b=" + folder.path().string(), "--alias=lora",
                   "--compiled-cache=off", "--access-log", "--api-key=secret-key", "--max-batch=2",
                   "--log-format", format, "--inline-bytes", GENERATE("0", "16KiB")});
  {
    Client client(program.wait_until_ready());
    for (const LoggedRequest& request : logged_requests()) {
      client.post(request.path, request.body, "Authorization: Bearer secret-key\r\n");
    }
    client.post("/count", "{}", "Authorization: Bearer secret-guess\r\n");
  }
  program.send_signal(SIGTERM);
  REQUIRE(program.wait_for_exit() == 0);
  CHECK_THAT(program.output(), !Contains("secret") && !Contains("forged"));

  std::vector<std::string> lines;
  std::istringstream output(program.output());
  for (std::string line; std::getline(output, line);) {
    if (line.find("duration_us") != std::string::npos) lines.push_back(std::move(line));
  }
  REQUIRE(lines.size() == logged_requests().size() + 1);
  return lines;
}

TEST_CASE("the access log has the model, the count and the cause, and no client's text", "[log]") {
  const std::vector<std::string> lines = access_lines("text");
  std::size_t next = 0;
  for (const LoggedRequest& request : logged_requests()) {
    const std::string& line = lines[next++];
    CAPTURE(request.body, line);
    const std::size_t end = line.find(' ', line.find("duration_us"));
    CHECK((end == std::string::npos ? "" : line.substr(end)) == request.end_of_line);
  }
  CHECK_THAT(lines.back(), Catch::EndsWith(" error=bad_key"));
}

TEST_CASE("an access log in JSON leaves out the fields that a request lacks", "[log]") {
  const std::vector<std::string> lines = access_lines("json");
  const auto answered = nlohmann::json::parse(lines[0]);
  CHECK(answered["model"] == "a b");
  CHECK(answered["tokens"] == 7);
  CHECK_FALSE(answered.contains("error"));
  const auto refused = nlohmann::json::parse(lines[1]);
  CHECK(refused["error"] == "unknown_model");
  CHECK_FALSE(refused.contains("tokens"));
}

}  // namespace
}  // namespace tokserve::test
