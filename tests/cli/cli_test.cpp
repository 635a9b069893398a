#include <sys/stat.h>

#include <algorithm>
#include <catch2/catch.hpp>
#include <csignal>
#include <deque>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "tests/cli/program.hpp"
#include "tests/serving_support/eventually.hpp"
#include "tests/serving_support/test_server.hpp"
#include "tests/serving_support/tiny_model.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve::test {
namespace {

using Catch::Contains;
using Json = nlohmann::json;
using Arguments = std::vector<std::string>;

// The tiny model in a folder of its own.
struct ModelFolder : TempFolder {
  ModelFolder() { write("tokenizer.json", tiny_tokenizer_json()); }

  [[nodiscard]] Arguments serve(Arguments flags = {}) const {
    flags.insert(flags.begin(), {"serve", "--port", "0", "--model", "tiny=" + path().string(),
                                 "--cache-dir", path() / "cache"});
    return flags;
  }
  [[nodiscard]] Arguments serve_with_defaults(const Json& defaults) {
    const Json model = {{"name", "tiny"}, {"source", path().string()}, {"defaults", defaults}};
    write("settings.json", Json{{"port", 0}, {"models", Json::array({model})}}.dump());
    return {"serve", "--config", path() / "settings.json", "--cache-dir", path() / "cache"};
  }
  // A file that makes loading wait. Opening it for writing waits for the loading in turn.
  [[nodiscard]] std::string make_pipe() const {
    std::string pipe = path() / "config.json";
    REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
    return pipe;
  }
};

// Returns the output.
std::string check_fails(const Arguments& arguments, const std::string& words) {
  Program program(arguments);
  CHECK(program.wait_for_exit() == 1);
  CHECK_THAT(program.output(), Contains(words));
  return program.output();
}

TEST_CASE("the program says what it is and how to use it", "[cli]") {
  const auto [arguments, words] = GENERATE(table<Arguments, std::string>({
      {{"--version"}, "tokserve "},
      {{"--help"}, "healthcheck"},
      {{"serve", "--help"}, "--max-queue"},
  }));
  Program program(arguments);
  CHECK(program.wait_for_exit() == 0);
  CHECK_THAT(program.output(), Contains(words));
}

TEST_CASE("the help of the program and of each command has examples", "[cli]") {
  const std::string command =
      GENERATE("", "serve", "encode", "decode", "pull", "prune", "healthcheck");
  Program program(command.empty() ? Arguments{"--help"} : Arguments{command, "--help"});
  CHECK(program.wait_for_exit() == 0);
  CHECK_THAT(program.output(), Contains("\nExamples:\n  tokserve " + command));
}

TEST_CASE_METHOD(ModelFolder, "a wrong command, setting or port is one line and code 1", "[cli]") {
  const auto check_one_line = [](const Arguments& arguments, const std::string& words) {
    CHECK(std::ranges::count(check_fails(arguments, words), '\n') == 1);
  };
  check_one_line({"sevre"}, "sevre is not a command; did you mean serve?");
  check_one_line({"tokenize"}, "see tokserve --help");
  check_one_line({"encode", "--format", "jsonl|npy"}, "--format must be one of");
  check_one_line({"serve"}, "--model");
  check_one_line({"serve", "--workers", "many"}, "--workers");
  const TestServer other;
  check_one_line({"serve", "--model", path(), "--port", std::to_string(other.port())}, "in use");
}

TEST_CASE_METHOD(ModelFolder, "a broken model stops start-up, naming its file", "[cli]") {
  write("tokenizer.json", "<html>");
  check_fails(serve(), path() / "tokenizer.json");
}

TEST_CASE_METHOD(ModelFolder, "a model's defaults apply until a request differs", "[cli]") {
  Program program(serve_with_defaults({{"max_length", 3}, {"return_attention_mask", false}}));
  Client client(program.wait_until_ready());
  CHECK(client.post("/tokenize", R"({"text": "a b"})").body ==
        R"({"input_ids":[2,4,3],"token_type_ids":[0,0,0]})");
  CHECK_THAT(client.post("/tokenize", R"({"text": "a b", "truncation": false})").body,
             Contains("[2,4,5,3]"));
}

TEST_CASE_METHOD(ModelFolder, "defaults that cannot work stop start-up", "[cli]") {
  check_fails(serve_with_defaults({{"max_lenght", 3}}), "model tiny: unknown field");
  check_fails(serve_with_defaults({{"pad_token", "absent"}}), "pad_token is not a token");
}

TEST_CASE_METHOD(ModelFolder, "a config that disagrees with the file is a warning", "[cli]") {
  write("tokenizer_config.json", R"({"eos_token": "[SEP]", "add_eos_token": false})");
  Program program(serve());
  CHECK_THAT(Client(program.wait_until_ready()).get("/models/tiny").body,
             Contains("add_eos_token"));
  CHECK_THAT(program.output(), Contains("warning") && Contains("add_eos_token"));
}

TEST_CASE_METHOD(ModelFolder, "on a signal the server finishes its requests and exits", "[cli]") {
  Program program(serve());
  {
    Client client(program.wait_until_ready());
    client.send(
        "POST /tokenize HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: 12\r\n\r\n");
    REQUIRE(client.receive().status == 100);
    program.send_signal(GENERATE(SIGTERM, SIGINT));
    program.wait_for_output("shutting down");
    program.send_signal(SIGTERM);
    client.send(kSmallBody);
    CHECK(client.receive().body == kSmallAnswer);
  }
  CHECK(program.wait_for_exit() == 0);
}

TEST_CASE_METHOD(ModelFolder, "a log that is not read stalls neither requests nor exit", "[cli]") {
  std::vector<std::string> arguments = serve();
  arguments.insert(arguments.end(), {"--access-log", "--drain-timeout=1s"});
  Program program(arguments);
  {
    Client client(program.wait_until_ready());
    // More lines than the pipe and the log's queue hold together.
    for (int i = 0; i < 6000; ++i) REQUIRE(client.get("/health").status == 200);
    CHECK_THAT(client.get("/metrics").body,
               Contains("\ntokserve_dropped_lines_total ") && !Contains("dropped_lines_total 0\n"));
  }
  program.send_signal(SIGTERM);
  CHECK(program.wait_for_exit_unread() == 0);
}

TEST_CASE_METHOD(ModelFolder, "SIGHUP applies the config file, unless it is broken", "[cli]") {
  Program program(serve_with_defaults(Json::object()));
  Client client(program.wait_until_ready());
  write("settings.json", "{");
  program.send_signal(SIGHUP);
  program.wait_for_output("the reload failed");
  CHECK(client.post("/tokenize", kSmallBody).body == kSmallAnswer);

  const Json models = {{{"name", "other"}, {"source", path().string()}},
                       {{"name", "absent"}, {"source", (path() / "absent").string()}}};
  write("settings.json", Json{{"port", 1}, {"access_log", true}, {"models", models}}.dump());
  program.send_signal(SIGHUP);
  program.wait_for_output("reloaded");
  CHECK(client.get("/models/other").status == 200);
  program.wait_for_output("route=/models");
  CHECK_THAT(program.output(), Contains("restart settings=port\n") &&
                                   Contains("removed model=tiny") &&
                                   Contains("is not served model=absent"));
}

TEST_CASE_METHOD(ModelFolder, "a SIGHUP during start-up or a reload is not lost", "[cli]") {
  const std::string pipe = make_pipe();
  Program program(serve());
  for (const char* end_of_loading : {"ready", "reloaded"}) {
    std::ofstream writer(pipe);
    program.send_signal(SIGHUP);
    writer << "{}";
    writer.close();
    program.wait_for_output(end_of_loading);
  }
  std::ofstream(pipe) << "broken";
  program.wait_for_output("its old version serves on");
  CHECK(Client(program.wait_until_ready()).post("/tokenize", kSmallBody).body == kSmallAnswer);
}

TEST_CASE_METHOD(ModelFolder, "SIGTERM does not wait for a reload", "[cli]") {
  Program program(serve());
  program.wait_until_ready();
  const std::string pipe = make_pipe();
  program.send_signal(SIGHUP);
  const std::ofstream writer(pipe);
  program.send_signal(SIGTERM);
  CHECK(program.wait_for_exit() == 0);
  CHECK_THAT(program.output(), Contains("stopped"));
}

TEST_CASE_METHOD(ModelFolder, "healthcheck follows /ready through the drain delay", "[cli]") {
  Program server(serve({"--drain-delay", "600s", "--api-key", "secret"}));
  const std::uint16_t port = server.wait_until_ready();
  const Arguments healthcheck = {"healthcheck", "--port", std::to_string(port)};
  CHECK(Program(healthcheck).wait_for_exit() == 0);

  server.send_signal(SIGTERM);
  server.wait_for_output("shutting down");
  check_fails(healthcheck, "HTTP 503");
  CHECK(Client(port).get("/health").status == 200);

  server.send_signal(SIGINT);
  CHECK(server.wait_for_exit() == 128 + SIGINT);
  check_fails(healthcheck, "/ready: ");
}

TEST_CASE_METHOD(ModelFolder, "an empty TOKSERVE_API_KEY stops serve, and not pull", "[cli]") {
  Program server(serve(), {"TOKSERVE_API_KEY="});
  CHECK(server.wait_for_exit() == 1);
  CHECK_THAT(server.output(), Contains("TOKSERVE_API_KEY") && !Contains("listening"));
  Program pull({"pull", path(), "--cache-dir", path() / "cache"}, {"TOKSERVE_API_KEY="});
  CHECK(pull.wait_for_exit() == 0);
}

TEST_CASE_METHOD(ModelFolder, "a reload that drops the key keeps it, and fails", "[cli]") {
  Program program(serve({"--config", write("settings.json", R"({"api_key": "sesame"})")}));
  const std::uint16_t port = program.wait_until_ready();
  write("settings.json", GENERATE("{}", R"({"api_key": null})", R"({"api_key": ""})"));
  program.send_signal(SIGHUP);
  CHECK(eventually([port] {
    const Answer metrics = Client(port).get("/metrics", "Authorization: Bearer sesame\r\n");
    return metrics.body.find("\ntokserve_last_reload_failed 1") != std::string::npos;
  }));
  CHECK(Client(port).post("/tokenize", kSmallBody).status == 401);
}

TEST_CASE_METHOD(ModelFolder, "the metrics port has /metrics alone, without the key", "[cli]") {
  Program program(serve({"--api-key", "sesame", "--metrics-port", "0"}));
  const std::uint16_t port = program.wait_until_ready();
  const std::string before_path = program.output().substr(0, program.output().find("/metrics"));
  const std::string metrics_port = before_path.substr(before_path.rfind(':') + 1);
  {
    Client scraper(static_cast<std::uint16_t>(std::stoi(metrics_port)));
    CHECK(scraper.get("/models").status == 404);
    CHECK(scraper.post("/tokenize", kSmallBody, "Authorization: Bearer sesame\r\n").status == 404);
    CHECK(scraper.post("/metrics", "{}").status == 405);
    CHECK_THAT(scraper.get("/metrics").body, Contains(R"(tokserve_pool_size{model="tiny"})"));
    CHECK(Client(port).get("/metrics").status == 401);
  }
  check_fails(serve({"--metrics-port", metrics_port}), "--metrics-port " + metrics_port);
  program.send_signal(SIGTERM);
  CHECK(program.wait_for_exit() == 0);
}

TEST_CASE_METHOD(ModelFolder, "answers and refusals name the model that gave them", "[cli]") {
  Program program(serve());
  Client client(program.wait_until_ready());
  const std::string hash = Json::parse(client.get("/models/tiny").body)["hash"];
  const auto [route, body] = GENERATE(table<std::string, std::string>({
      {"/tokenize", R"({"text": "a"})"},
      {"/tokenize", R"({"text": "a", "padding": true, "pad_token": "absent"})"},
      {"/detokenize", R"({"input_ids": [4]})"},
      {"/detokenize", R"({"input_ids": [-1]})"},
  }));
  CHECK(client.post(route, body).headers["X-Model-Hash"] == hash);
  CHECK(client.post(route, R"({"model": "absent"})").headers["X-Model-Hash"].empty());
}

TEST_CASE_METHOD(ModelFolder, "the JSON log has each request, without text or key", "[cli]") {
  Program program(serve({"--log-format", "json", "--access-log", "--api-key", "secret-key"}));
  {
    Client client(program.wait_until_ready());
    client.get("/secret-path");
    client.post("/tokenize", R"({"text": "secret-text", "secret-field": 1})",
                "Authorization: Bearer secret-key\r\nX-Request-Id: \"},{\\\r\n");
  }
  program.send_signal(SIGTERM);
  REQUIRE(program.wait_for_exit() == 0);
  CHECK_THAT(program.output(), !Contains("secret"));

  std::vector<Json> requests;
  std::istringstream lines(program.output());
  for (std::string line; std::getline(lines, line);) {
    if (const Json entry = Json::parse(line); entry["message"] == "request") {
      requests.push_back(entry);
    }
  }
  REQUIRE(requests.size() == 2);
  CHECK(requests[1]["id"] == "\"},{\\");
  CHECK(requests[1]["route"] == "/tokenize");
  CHECK(requests[1]["status"] == 400);
}

TEST_CASE_METHOD(ModelFolder, "out of descriptors, the server serves on and recovers", "[cli]") {
  Program program(serve({"--io-threads", "1"}));
  const std::uint16_t port = program.wait_until_ready();
  std::deque<Client> clients;
  // Sanitizers open files of their own on a path's first use.
  CHECK(clients.emplace_back(port).post("/tokenize", kSmallBody).status == 200);
  program.limit_open_files(32);
  while (clients.size() < 40) clients.emplace_back(port);
  program.wait_for_output("new connections have to wait");

  CHECK(clients.front().post("/tokenize", kSmallBody).body == kSmallAnswer);
  while (clients.size() > 1) clients.pop_front();
  CHECK(clients.back().post("/tokenize", kSmallBody).body == kSmallAnswer);
}

}  // namespace
}  // namespace tokserve::test
