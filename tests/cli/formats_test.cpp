// Each format along the whole path: pull, the caches, a pin, the server and bulk.
#include <catch2/catch.hpp>
#include <string>
#include <vector>

#include "sources/sha256.hpp"
#include "tests/cli/program.hpp"
#include "tests/serving_support/client.hpp"
#include "tests/support/format_samples.hpp"
#include "tests/support/stand_in_server.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve::test {
namespace {

using Catch::Contains;

struct PublishedSample {
  explicit PublishedSample(FormatSample given) : sample(std::move(given)) {
    web.answer("/" + sample.name, {.body = sample.content, .honours_range = true});
  }

  [[nodiscard]] Program run(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin() + 1, {"--cache-dir", folder.path() / "cache"});
    if (!sample.rank_file.empty())
      arguments.insert(arguments.begin() + 1, {"--rank-pattern", sample.rank_file.pattern});
    return Program(std::move(arguments));
  }

  [[nodiscard]] std::string config_with_pin(const std::string& pin) {
    return folder.write("tokserve.json",
                        R"({"model": {"source": ")" + source + R"(", "sha256": ")" + pin + "\"}}");
  }

  [[nodiscard]] std::string ids_as_json() const {
    std::string list;
    for (const auto id : sample.ids) list += (list.empty() ? "[" : ",") + std::to_string(id);
    return list + "]";
  }

  FormatSample sample;
  StandInServer web;
  TempFolder folder;
  std::string source = web.url() + "/" + sample.name;
};

TEST_CASE("each format is pulled, pinned, and served from the caches", "[formats]") {
  PublishedSample model(GENERATE(from_range(format_samples())));
  const std::string hash = sources::sha256_hex(model.sample.content);
  Program pull = model.run({"pull", model.source});
  CHECK(pull.wait_for_exit() == 0);
  CHECK(pull.output() == model.sample.name + "\t-\t" + hash + "\n");

  model.web.answer("/" + model.sample.name, {503, "", "Retry-After: 3600"});
  Program server = model.run({"serve", "--port", "0", "--config", model.config_with_pin(hash)});
  Client client(server.wait_until_ready());
  CHECK_THAT(server.output(), Contains("cached copy") && Contains("from=compiled_cache"));
  CHECK_THAT(client
                 .post("/tokenize",
                       R"({"add_special_tokens": false, "text": ")" + model.sample.text + "\"}")
                 .body,
             Contains(model.ids_as_json()));

  Program refused =
      model.run({"serve", "--port", "0", "--config", model.config_with_pin(std::string(64, '0'))});
  CHECK(refused.wait_for_exit() != 0);
  CHECK_THAT(refused.output(), Contains("is pinned") && Contains(hash));
}

TEST_CASE("each format encodes in bulk", "[formats]") {
  PublishedSample model(GENERATE(from_range(format_samples())));
  const std::string input =
      model.folder.write("in.jsonl", R"({"text": ")" + model.sample.text + "\"}\n");
  Program encode = model.run({"encode", "--model", model.source, "--no-add-special-tokens", input});
  CHECK(encode.wait_for_exit() == 0);
  CHECK_THAT(encode.output(), Contains(model.ids_as_json()));
}

TEST_CASE("a rank file's settings are part of the compiled cache's key", "[formats]") {
  PublishedSample model(sample_named("small.tiktoken"));
  const std::string input =
      model.folder.write("in.jsonl", R"({"text": "<a>)" + model.sample.text + "\"}\n");
  const auto encode = [&](const std::string& flag) {
    Program program = model.run(
        {"encode", "--quiet", "--no-split-special-tokens", "--model", model.source, flag, input});
    CHECK(program.wait_for_exit() == 0);
    return program.output();
  };
  CHECK_THAT(encode(R"(--rank-special-tokens={"<a>": 9000})"), Contains("[9000,"));
  CHECK_THAT(encode(R"(--rank-special-tokens={"<a>": 9001})"), Contains("[9001,"));
  CHECK_THAT(encode("--quiet"), Contains(model.ids_as_json().substr(1)) && !Contains("900"));
  CHECK_THAT(encode("--rank-pattern=."), !Contains(model.ids_as_json().substr(1)));
}

}  // namespace
}  // namespace tokserve::test
