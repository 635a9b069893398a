#include <catch2/catch.hpp>
#include <nlohmann/json.hpp>

#include "config/aliases.hpp"
#include "config/read_settings.hpp"
#include "config/setting_table.hpp"
#include "config/values.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve::config {
namespace {

using Catch::Contains;
using namespace std::chrono_literals;
using Variables = decltype(Environment::variables);

Settings read(const std::vector<std::string>& flags, const Variables& variables = {}) {
  return read_settings(flags, {variables}, {.cpus = 4, .memory_bytes = {}});
}

Settings read_file(std::string_view json) {
  test::TempFolder folder;
  return read({"--config", folder.write("tokserve.json", json)});
}

void check_variables(const Variables& variables) {
  check_key_variables(read({}, variables), {variables});
}

TEST_CASE("defaults follow the cores and memory at hand", "[settings]") {
  const Settings roomy = read({}, {{"HOME", "/home/ada"}});
  CHECK(roomy.host == "127.0.0.1");
  CHECK(roomy.workers == 4);
  CHECK(roomy.pool_size == roomy.workers + roomy.io_threads);
  CHECK(roomy.limits.max_inflight_bytes == kGiB);
  CHECK(roomy.cache_bytes == 64 * kMiB);
  CHECK(roomy.kernel == tokenizers::best_kernel());
  CHECK(roomy.cache_dir == "/home/ada/.cache/tokserve");

  const Settings tight = read_settings({}, {}, {.cpus = 2, .memory_bytes = 512 * kMiB});
  CHECK(tight.limits.max_inflight_bytes == 128 * kMiB);
  CHECK(tight.cache_bytes == 16 * kMiB);
  CHECK(tight.history_cache_bytes == 16 * kMiB);

  CHECK(read({"--workers", "1", "--io-threads=2"}).pool_size == 3);
}

TEST_CASE("aliases come from the flags, else the variable, else the file", "[settings]") {
  test::TempFolder folder;
  const std::string file =
      folder.write("tokserve.json",
                   R"({"models": ["a=./a", {"name": "b", "source": "./b", "aliases": ["f"]}]})");
  const Variables variable = {{"TOKSERVE_ALIAS", "v=a, w=b"}};
  CHECK(aliases_of(read({"--config", file}).models) == Aliases{{"f", "b"}});
  CHECK(aliases_of(read({"--config", file}, variable).models) == Aliases{{"v", "a"}, {"w", "b"}});
  CHECK(aliases_of(read({"--config", file, "--alias", "x=b", "--alias=y=b"}, variable).models) ==
        Aliases{{"x", "b"}, {"y", "b"}});
  CHECK(aliases_of(read({"--model=a=./a", "--alias=x"}).models) == Aliases{{"x", "a"}});
}

TEST_CASE("an alias that clashes or leads nowhere is refused", "[settings]") {
  const auto [aliases, words] = GENERATE(table<std::string, std::string>({
      {"b=a", R"("b" is already the name of a model)"},
      {"x=a,x=b", R"("x" is given to both a and b)"},
      {"x=a,y=x", R"("y" is for "x", which is not among the models: a, b)"},
      {"x", "must say which model"},
      {"=a", "is empty"},
      {"x\ty=a", "not printable"},
  }));
  CHECK_THROWS_WITH(read({"--model=a=./a", "--model=b=./b"}, {{"TOKSERVE_ALIAS", aliases}}),
                    Contains(words));
  CHECK_THROWS_WITH(read_file(R"({"models": [{"source": "./a", "aliases": "x"}]})"),
                    Contains("models[0].aliases must be a list of strings"));
}

TEST_CASE("a rank file's settings reach its model, with the pattern's spaces", "[settings]") {
  const tokenizers::RankFileSettings wanted{"qwen", " ?[a-z]+| ", {{"<a>", 300}, {"<b>", 301}}};
  const std::string tokens = R"({"<a>": 300, "<b>": 301})";
  test::TempFolder folder;
  const std::string path = folder.write("tokens.json", "\xEF\xBB\xBF" + tokens + "\r\n");
  CHECK(read({"--model=m", "--rank-encoding=qwen", "--rank-pattern", wanted.pattern,
              "--rank-special-tokens", tokens})
            .models.at(0)
            .rank_file == wanted);
  CHECK(read({"--model=m"}, {{"TOKSERVE_RANK_ENCODING", "qwen\r"},
                             {"TOKSERVE_RANK_PATTERN", wanted.pattern + "\r"},
                             {"TOKSERVE_RANK_SPECIAL_TOKENS", path}})
            .models.at(0)
            .rank_file == wanted);
  CHECK(read_file(R"({"models": ["a", {"source": "m", "encoding": "qwen", "pattern": " ?[a-z]+| ",
                      "special_tokens": )" +
                  tokens + "}]}")
            .models.at(1)
            .rank_file == wanted);
  CHECK(read_file(R"({"model": {"source": "m", "encoding": "qwen", "pattern": "a"},
                      "rank_pattern": " ?[a-z]+| ", "rank_special_tokens": )" +
                  tokens + "}")
            .models.at(0)
            .rank_file == wanted);

  CHECK_THROWS_WITH(read({"--model=a", "--model=b", "--rank-pattern=a"}),
                    Contains("a single model"));
  for (const char* bad : {R"(["<a>"])", R"({"<a>": -1})", R"({"<a>": "1"})", R"({"": 1})", "{"}) {
    CHECK_THROWS_WITH(read({"--rank-special-tokens", bad}),
                      Contains("--rank-special-tokens must be a JSON object"));
  }
}

TEST_CASE("a flag beats a variable, which beats the file", "[settings]") {
  test::TempFolder folder;
  const std::string file =
      folder.write("c.json", R"({"port": 1, "max_batch": 1, "max_queue": 1, "access_log": true,
                    "models": ["file=x"]})");
  const Settings settings =
      read({"--port", "3", "--access-log=false"}, {{"TOKSERVE_CONFIG", file},
                                                   {"TOKSERVE_PORT", "2"},
                                                   {"TOKSERVE_MAX_BATCH", "2\r"},
                                                   {"TOKSERVE_MODEL", "a=x, b=y"}});
  CHECK(settings.port == 3);
  CHECK(settings.limits.max_batch == 2);
  CHECK(settings.limits.max_queue == 1);
  CHECK_FALSE(settings.access_log);
  REQUIRE(settings.models.size() == 2);
  CHECK(settings.models[1].name == "b");
}

TEST_CASE("the variables that Kubernetes injects are ignored", "[settings]") {
  CHECK(read({}, {{"TOKSERVE_PORT", "tcp://10.0.0.7:80"},
                  {"TOKSERVE_SERVICE_HOST", "10.0.0.7"},
                  {"TOKSERVE_PORT_80_TCP_PORT", "80"}})
            .port == 8080);
}

TEST_CASE("sizes, durations and words are read as people write them", "[settings]") {
  CHECK(parse_size("64MiB") == 64 * kMiB);
  CHECK(parse_size("64Mi") == 64 * kMiB);
  CHECK(parse_size("1.5 gib") == 1536 * kMiB);
  CHECK(parse_size("8MB") == 8'000'000);
  CHECK(parse_size("0") == 0);
  CHECK(parse_duration("250ms") == 250ms);
  CHECK(parse_duration("0.5") == 500ms);
  CHECK(parse_duration("2m") == 120s);

  const Settings settings =
      read({"--access-log", "--log-format", "JSON", "--log-level=off", "--kernel", "scalar"});
  CHECK(settings.access_log);
  CHECK(settings.log_format == LogFormat::kJson);
  CHECK(settings.log_level == LogLevel::kOff);
  CHECK(settings.kernel == tokenizers::Kernel::kScalar);
}

TEST_CASE("a bad value is refused with its origin", "[settings]") {
  const auto [flag, text] = GENERATE(table<std::string, std::string>({
      {"--port", "65536"},
      {"--port", "-1"},
      {"--workers", "0"},
      {"--workers", "2.5"},
      {"--cache-bytes", "12 parsecs"},
      {"--cache-bytes", "nan"},
      {"--cache-bytes", "1e30"},
      {"--max-body-bytes", "2GiB"},
      {"--idle-release", "0.1ms"},
      {"--body-timeout", "0"},
      {"--log-level", "loud"},
      {"--kernel", "sse9"},
  }));
  CHECK_THROWS_WITH(read({flag, text}), Contains(flag + " must be") && Contains(text));
}

TEST_CASE("a mistake in the flags or variables is named", "[settings]") {
  CHECK_THROWS_WITH(read({}, {{"TOKSERVE_PORT", "http"}}), Contains("TOKSERVE_PORT must be"));
  CHECK_THROWS_WITH(read({"--wokers", "2"}), "unknown flag --wokers; did you mean --workers?");
  CHECK_THROWS_WITH(read({"gpt2"}), Contains("--model"));
  CHECK_THROWS_WITH(read({"--port"}), Contains("--port"));
  CHECK_THROWS_WITH(read({"--model", "a="}), Contains("needs a source"));
  CHECK_THROWS_WITH(read({"--model", "/a/caf\xE9"}), Contains("needs a printable NAME="));
  CHECK_THROWS_WITH(read({"--model", "/a/bert", "/b/bert"}), Contains("two models are named"));
}

TEST_CASE("a model is named after its source unless it is given a name", "[settings]") {
  const auto [text, name, source] = GENERATE(table<std::string, std::string, std::string>({
      {"owner/model@v2", "owner/model", "owner/model@v2"},
      {"/models/bert/", "bert", "/models/bert/"},
      {"./runs/lr=0.1", "lr=0.1", "./runs/lr=0.1"},
      {"team/mine=/runs/lr=0.1", "team/mine", "/runs/lr=0.1"},
      {"gs://bucket/llama?a=b", "llama", "gs://bucket/llama?a=b"},
  }));
  const Settings settings = read({"--model", text});
  REQUIRE(settings.models.size() == 1);
  CHECK(settings.models[0].name == name);
  CHECK(settings.models[0].source == source);
}

TEST_CASE("a path that exists is not split at its equals sign", "[settings]") {
  test::TempFolder folder;
  folder.write("runs/lr=0.1/tokenizer.json", "{}");
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(folder.path());
  const Settings settings = read({"--model", "runs/lr=0.1", "--model", "runs/lr=0.2"});
  std::filesystem::current_path(before);
  REQUIRE(settings.models.size() == 2);
  CHECK(settings.models[0].source == "runs/lr=0.1");
  CHECK(settings.models[1].source == "0.2");
}

TEST_CASE("the file sets options for each model", "[settings]") {
  const Settings settings = read_file(R"({"pool_size": 5, "models": ["a=x",
      {"source": "owner/b", "pool_size": 2, "model_max_length": 128,
       "defaults": {"truncation": true}}]})");
  REQUIRE(settings.models.size() == 2);
  CHECK(settings.models[0].pool_size == 5);
  CHECK(settings.models[0].request_defaults == "{}");
  CHECK(settings.models[1].name == "owner/b");
  CHECK(settings.models[1].pool_size == 2);
  CHECK(settings.models[1].model_max_length == 128U);
  CHECK(settings.models[1].request_defaults == R"({"truncation":true})");
}

TEST_CASE("a pin is taken as pull, sha256sum or GET /models gives it", "[settings]") {
  const auto pin_of = [](const std::string& given) {
    return read_file(R"({"models": [{"source": "a", "sha256": ")" + given + "\"}]}")
        .models.at(0)
        .sha256;
  };
  const std::string hex(64, 'a');
  CHECK(pin_of(hex) == hex);
  CHECK(pin_of(std::string(64, 'A')) == hex);
  CHECK(pin_of("sha256:" + hex) == hex);
  CHECK_THROWS_WITH(pin_of("sha256:"), Contains("models[0].sha256 must be 64 hexadecimal digits"));
}

TEST_CASE("a file with a BOM, CRLF, comments and nulls reads like a clean one", "[settings]") {
  const Settings settings = read_file(
      "\xEF\xBB\xBF\r\n{\r\n// Ours.\r\n\"port\": \"90\",\r\n\r\n\"workers\": null\r\n}\r\n");
  CHECK(settings.port == 90);
  CHECK(settings.workers == 4);
}

TEST_CASE("a mistake in the file is named", "[settings]") {
  const auto [json, message] = GENERATE(table<std::string, std::string>({
      {R"({"max-batch": 1})", "max-batch is not a known key; did you mean max_batch?"},
      {R"({"port": 8.5})", "tokserve.json: port must be a whole number"},
      {R"({"port": [80]})", "port must be a single value"},
      {R"({"port": 1, "port": 2})", "has the key \"port\" twice"},
      {R"({"models": [{"name": "a"}]})", "models[0] needs a source"},
      {R"({"models": ["a", {"source": "b", "pool_size": -1}]})", "models[1].pool_size must be"},
      {R"({"models": [{"source": "a", "truncation": true}]})", "go under \"defaults\""},
      {"{\n\"port\": }", "line 2"},
      {"", "is not valid JSON"},
      {"[]", "must hold one JSON object"},
      {"\xFF\xFE{", "UTF-16"},
      {std::string(100'000, '['), "nested too deeply"},
  }));
  CHECK_THROWS_WITH(read_file(json), Contains(message));
}

TEST_CASE("a config file that cannot be read is named", "[settings]") {
  CHECK_THROWS_WITH(read({"--config", "/absent.json"}), Contains("/absent.json"));
  CHECK_THROWS_WITH(read({"--config", "/"}), Contains("directory"));
}

TEST_CASE("the API key may come from a file, and no message shows it", "[settings]") {
  test::TempFolder folder;
  const std::string file = folder.write("key", "\xEF\xBB\xBFsesame\r\n");
  CHECK(read({"--api-key-file", file}, {{"TOKSERVE_API_KEY", "other"}}).api_key == "sesame");
  CHECK_THROWS_WITH(read({"--api-key-file", file, "--api-key", "a"}), Contains("not both"));
  CHECK_THROWS_WITH(read({"--api-key-file", folder.write("blank", "\n")}), Contains("empty"));
  CHECK_THROWS_WITH(read({"--api-key", "open sesame"}), !Contains("sesame"));
  CHECK_THROWS_WITH(read({"--apikey=sesame"}), !Contains("sesame"));
  CHECK_THROWS_WITH(read_file(R"({"api_key": "sesame)"), !Contains("sesame"));
}

TEST_CASE("an empty or blank key is refused, wherever it is given", "[settings]") {
  const std::string blank = GENERATE("", " ", "\r\n");
  CAPTURE(blank);
  test::TempFolder folder;
  CHECK_THROWS_WITH(read({"--api-key", blank}), Contains("--api-key"));
  CHECK_THROWS_WITH(read({"--api-key=" + blank, "--access-log"}), Contains("--api-key"));
  CHECK_THROWS_WITH(read({"--api-key-file", blank}), Contains("--api-key-file"));
  CHECK_THROWS_WITH(read({"--api-key-file", folder.write("key", blank)}), Contains("empty"));
  for (const std::string key : {"api_key", "api_key_file"}) {
    CHECK_THROWS_WITH(read_file(nlohmann::json{{key, blank}}.dump()), Contains(key));
  }
  for (const std::string variable : {"TOKSERVE_API_KEY", "TOKSERVE_API_KEY_FILE"}) {
    CHECK_THROWS_WITH(check_variables({{variable, blank}}), Contains(variable + " is set"));
  }
}

TEST_CASE("a misspelt variable cannot leave a server without its key", "[settings]") {
  const std::string variable =
      GENERATE("TOKSERVE_APIKEY", "TOKSERVE_API_KEYS", "TOKSERVE_API_KEYFILE");
  CHECK_THROWS_WITH(check_variables({{variable, "sesame"}}),
                    Contains(variable + "; did you mean TOKSERVE_API_KEY") && !Contains("sesame"));
  CHECK_NOTHROW(check_variables({{variable, "other"}, {"TOKSERVE_API_KEY", "sesame"}}));
  CHECK_NOTHROW(check_variables({{"TOKSERVE_API_PORT", "tcp://10.0.0.7:80"},
                                 {"TOKSERVE_API_SERVICE_HOST", "10.0.0.7"},
                                 {"TOKSERVE_API_URL", "http://tokserve"},
                                 {"TOKSERVE_PORT", ""},
                                 {"API_KEY", ""}}));
}

TEST_CASE("the help and the manual describe every setting", "[settings]") {
  const std::string help = settings_help();
  const std::string manual = read_text_file(TOKSERVE_DOCS "/settings.md");
  Settings settings;
  for (const Setting& setting : setting_table(settings)) {
    const std::string flag = "--" + std::string(setting.name);
    CHECK_THAT(help, Contains(flag + " "));
    CHECK_THAT(manual, Contains("`" + flag + "`"));
  }
}

}  // namespace
}  // namespace tokserve::config
