#include <catch2/catch.hpp>
#include <chrono>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "config/values.hpp"
#include "tests/cli/program.hpp"
#include "tests/serving_support/tiny_model.hpp"
#include "tests/support/stand_in_server.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve::test {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;

// A stand-in for both the hub and a web server, and an empty cache beside a folder of other things.
struct Pruning {
  // Each commit has a tokenizer of its own. Returns the commit.
  std::string publish(const std::string& name, char digit) {
    std::string commit(40, digit);
    const StandInServer::Answer file{200, tiny_tokenizer_json() + std::string(digit - '0', ' '),
                                     "X-Repo-Commit: " + commit};
    web.answer("/" + name + "/resolve/main/tokenizer.json", file);
    web.answer("/" + name + "/resolve/" + commit + "/tokenizer.json", file);
    web.answer("/" + name + "/tokenizer.json", file);
    return commit;
  }

  std::string run(std::vector<std::string> arguments, int exit_code = 0) {
    arguments.insert(arguments.end(), {"--cache-dir", cache});
    Program program(arguments,
                    {"HF_ENDPOINT=" + web.url(), "HF_HOME=" + (home.path() / "hf").string()});
    CHECK(program.wait_for_exit() == exit_code);
    return program.output();
  }

  void let_days_pass(int days) const {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(home.path())) {
      if (entry.is_symlink()) continue;
      fs::last_write_time(entry, fs::last_write_time(entry) - std::chrono::days{days});
    }
  }

  [[nodiscard]] std::set<fs::path> files() const {
    return {fs::recursive_directory_iterator(home.path()), fs::recursive_directory_iterator()};
  }

  StandInServer web;
  TempFolder home;
  fs::path cache = home.path() / "cache";
};

TEST_CASE_METHOD(Pruning, "pruning keeps just what a named model starts from", "[prune]") {
  const std::string prefix = GENERATE(false, true) ? web.url() + "/" : "";
  publish("owner/named", '1');
  publish("owner/other", '2');
  run({"pull", prefix + "owner/named", prefix + "owner/other"});
  publish("owner/named", '3');
  run({"pull", prefix + "owner/named"});
  let_days_pass(2);
  web.stop();

  const std::vector<std::string> prune = {"prune", "--model", prefix + "owner/named",
                                          "--older-than=0"};
  std::vector<std::string> dry_run = prune;
  dry_run.emplace_back("--dry-run");
  const std::set<fs::path> before = files();
  const std::string listed = run(dry_run);
  CHECK_THAT(listed, Contains("would remove 4 items") && Contains("keep 2 items"));
  CHECK(files() == before);
  CHECK_THAT(run(prune), Catch::StartsWith(listed.substr(0, listed.find("would"))));
  CHECK_THAT(run(prune), Contains("removed 0 items"));

  Program server({"serve", "--port=0", "--model", prefix + "owner/named", "--cache-dir", cache},
                 {"HF_ENDPOINT=" + web.url()});
  server.wait_until_ready();
  CHECK_THAT(server.output(), Contains("from=compiled_cache"));
}

TEST_CASE_METHOD(Pruning, "pruning keeps the models of every list that it is given", "[prune]") {
  for (const char* name : {"a/flag", "a/variable", "a/one", "a/two", "a/unnamed"}) {
    publish(name, '1');
    run({"pull", name, "--compiled-cache=off"});
  }
  let_days_pass(40);
  Program prune({"prune", "--cache-dir", cache, "--model=a/flag", "--config",
                 home.write("one.json", R"({"models": ["a/one"]})"), "--config",
                 home.write("two.json", R"({"models": ["a/two"]})")},
                {"TOKSERVE_MODEL=a/variable"});
  CHECK(prune.wait_for_exit() == 0);
  CHECK_THAT(prune.output(), Contains("a--unnamed") && Contains("removed 1 item "));
}

TEST_CASE_METHOD(Pruning, "pruning goes by the last use, and leaves no empty folder", "[prune]") {
  const std::string source = (GENERATE(false, true) ? web.url() + "/" : "") + "owner/model";
  publish("owner/model", '1');
  run({"pull", source});
  CHECK_THAT(run({"prune", "--older-than=0"}), Contains("removed 0 items"));
  let_days_pass(20);
  run({"encode", "--model", source, "--text", "a"});
  let_days_pass(20);
  CHECK_THAT(run({"prune"}), Contains("removed 0 items"));
  CHECK_THAT(run({"prune", "--older-than=19d"}), Contains("removed 2 items"));
  CHECK(fs::is_empty(cache));
}

TEST_CASE_METHOD(Pruning, "pruning spares a download under way, and not a killed one", "[prune]") {
  publish("owner/model", '1');
  run({"pull", "owner/model", "--compiled-cache=off"});
  let_days_pass(2);
  home.write("cache/hub/models--owner--model/incomplete-7/file", "{");
  CHECK_THAT(run({"prune", "--older-than=0"}), Contains("removed 0 items"));
  let_days_pass(2);
  CHECK_THAT(run({"prune", "--older-than=0"}), Contains("removed 2 items"));
}

TEST_CASE_METHOD(Pruning, "pruning keeps a model that is named by a path into the cache",
                 "[prune]") {
  const fs::path snapshot =
      cache / "hub/models--owner--model/snapshots" / publish("owner/model", '1');
  run({"pull", "owner/model"});
  fs::create_directory(home.path() / "linked");
  fs::create_symlink(snapshot / "tokenizer.json", home.path() / "linked/tokenizer.json");
  let_days_pass(40);
  for (const fs::path& source : {snapshot, home.path() / "linked"}) {
    CHECK_THAT(run({"prune", "--model", source}), Contains("removed 0 items"));
  }
  run({"prune", "--model", home.path() / "misspelt"}, 1);
  run({"prune", "owner/model"}, 1);
  CHECK(fs::exists(snapshot));
}

TEST_CASE_METHOD(Pruning, "pruning leaves what is not ours, and follows no link", "[prune]") {
  const std::string version = "/snapshots/" + std::string(40, 'a');
  const std::string entry = std::string(64, 'a') + ".tables";
  for (const std::string& file : std::vector<std::string>{
           "cache/notes.txt", "cache/compiled/mine.tables", "cache/hub/models--a--theirs/blobs/1",
           "cache/hub/models--a--theirs" + version + "/tokenizer.json",
           "cache/hub/models--a--copied" + version + "/tokenizer.json",
           "cache/hub/models--a--copied" + version + "/model.safetensors",
           "cache/hub/datasets--a--b" + version + "/config.json",
           "cache/https/site" + version + "/tokenizer.json", "outside/" + entry,
           "outside/abc" + version + "/tokenizer.json"}) {
    home.write(file, "{}");
  }
  const fs::path outside = home.path() / "outside";
  const auto link = [this](const fs::path& target, const std::string& name) {
    fs::create_directories((cache / name).parent_path());
    fs::create_symlink(target, cache / name);
  };
  link(outside, "s3");
  link(outside / "abc", "tiktoken");
  link(outside / "abc", "hub/models--a--folder");
  link(outside / "abc/snapshots", "hub/models--a--snapshots/snapshots");
  link(outside / ("abc" + version), "hub/models--a--version" + version);
  link(outside / entry, "hub/models--a--file" + version + "/tokenizer.json");
  link(outside / entry, "compiled/" + entry);
  let_days_pass(400);
  const std::set<fs::path> before = files();
  CHECK_THAT(run({"prune"}), Contains("removed 0 items"));
  CHECK(files() == before);
}

TEST_CASE_METHOD(Pruning, "a cache of the first release is pruned like any other", "[prune]") {
  const auto stored =
      nlohmann::json::parse(config::read_text_file(TOKSERVE_TEST_DATA "/first_release.json"));
  for (const auto& pull : stored["pulls"]) {
    for (const auto& [name, content] : pull["cache"].items()) {
      home.write("cache/" + name, content.get<std::string>());
    }
  }
  let_days_pass(40);
  CHECK_THAT(run({"prune", "--model=owner/model"}), Contains("removed 3 items"));
  // Without checksums, it cannot be told from a copy in the folder of huggingface_hub.
  fs::create_directory(cache / "hub/.locks");
  CHECK_THAT(run({"prune"}), Contains("removed 0 items"));
  fs::remove(cache / "hub/.locks");
  CHECK_THAT(run({"prune"}), Contains("removed 1 item "));
  CHECK(fs::is_empty(cache));
}

}  // namespace
}  // namespace tokserve::test
