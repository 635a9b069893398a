#include "core/sources/model_source.hpp"

#include <catch2/catch.hpp>
#include <future>

#include "tests/support/stand_in_server.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve {
namespace {

using Catch::Contains;
using Answer = StandInServer::Answer;

constexpr const char* kOld = "1111111111111111111111111111111111111111";
constexpr const char* kNew = "2222222222222222222222222222222222222222";

std::string path_of(const std::string& revision, const std::string& file = "tokenizer.json") {
  return "/owner/model/resolve/" + revision + "/" + file;
}

std::string content_of(const std::string& commit) { return R"({"commit": ")" + commit + "\"}"; }

struct Hub {
  StandInServer server;
  TempFolder cache;
  FetchOptions options{cache.path(), {{{"HF_ENDPOINT", server.url() + "/"}}}};

  void publish(const std::string& commit, const std::string& branch = "main") {
    server.answer(path_of(branch), {200, content_of(commit), "X-Repo-Commit: " + commit});
    server.answer(path_of(commit, "tokenizer_config.json"), {200, content_of(commit)});
  }

  [[nodiscard]] FetchedModel fetch(std::string_view source = "owner/model") const {
    return fetch_model(source, options);
  }
};

void check_version(const FetchedModel& model, const std::string& commit) {
  CHECK(model.source == "owner/model");
  CHECK(model.revision == commit);
  CHECK(model.files.tokenizer.content == content_of(commit));
  REQUIRE(model.files.tokenizer_config);
  CHECK(model.files.tokenizer_config->content == content_of(commit));
  CHECK_FALSE(model.files.config);
}

TEST_CASE_METHOD(Hub, "paths and other addresses never reach the hub", "[sources]") {
  TempFolder folder;
  const std::string file = folder.write("tokenizer.json", "{}");
  folder.write("config.json", R"({"a": 1})");
  for (const std::string& source : {file, folder.path().string()}) {
    const FetchedModel model = fetch(source);
    CHECK(model.source == source);
    CHECK(model.files.tokenizer.content == "{}");
    CHECK(model.files.config);
  }
  CHECK_THROWS_WITH(fetch("./absent"), Contains("./absent"));
  CHECK_THROWS_AS(fetch("absent/tokenizer.json"), LoadError);
  CHECK_THROWS_AS(fetch("owner/model@.."), LoadError);
  CHECK_THROWS_WITH(fetch("s3://bucket/a?secret"), Contains("s3://") && !Contains("secret"));
  CHECK(server.take_requests().empty());
}

TEST_CASE_METHOD(Hub, "a model is downloaded once for each commit", "[sources]") {
  publish(kOld);
  check_version(fetch(), kOld);
  CHECK(server.take_requests().size() == 1 + ModelFiles::kOptionalNames.size());

  check_version(fetch(), kOld);
  const std::vector<std::string> requests = server.take_requests();
  REQUIRE(requests.size() == 1);
  CHECK(requests[0].starts_with("HEAD"));

  publish(kNew);
  check_version(fetch(), kNew);

  server.take_requests();
  check_version(fetch(std::string("owner/model@") + kOld), kOld);
  CHECK(server.take_requests().empty());
}

TEST_CASE_METHOD(Hub, "a revision may hold slashes", "[sources]") {
  publish(kNew, "refs%2Fpr%2F1");
  check_version(fetch("owner/model@refs/pr/1"), kNew);
}

TEST_CASE_METHOD(Hub, "a mirror that names no commit is cached too", "[sources]") {
  server.answer(path_of("main"), {200, "{}", "X-Repo-Commit: ../../elsewhere"});
  CHECK(fetch().revision == "main");
  server.answer(path_of("main"), {200, "{ }"});
  CHECK(fetch().files.tokenizer.content == "{ }");
  server.answer(path_of("main"), {503});
  CHECK(fetch().files.tokenizer.content == "{ }");
}

TEST_CASE_METHOD(Hub, "the token follows a redirect only within its host", "[sources]") {
  StandInServer storage;
  storage.answer("/blob", {200, "{}"});
  server.answer(path_of("main"), {307, "moved", "Location: /renamed"});
  server.answer("/renamed", {302, "moved", "Location: " + storage.url() + "/blob"});
  TempFolder home;
  home.write("token", "sesame\n");
  const bool saved_at_login = GENERATE(false, true);
  options.environment.variables.emplace(saved_at_login ? "HF_HOME" : "HF_TOKEN",
                                        saved_at_login ? home.path().string() : "sesame");

  CHECK(fetch().files.tokenizer.content == "{}");
  CHECK_THAT(server.take_requests().at(1), Contains("/renamed") && Contains("Bearer sesame"));
  CHECK_THAT(storage.take_requests().at(0), !Contains("sesame"));
}

TEST_CASE_METHOD(Hub, "a failed download changes nothing in the cache", "[sources]") {
  const Answer fault = GENERATE(Answer{503}, Answer{429}, Answer{200, "<html>Log in</html>"},
                                Answer{200, "{", "", /*cut_short=*/true});
  server.answer(path_of(kNew, "config.json"), fault);

  SECTION("with no copy it is an error") {
    publish(kNew);
    CHECK_THROWS_AS(fetch(), SourceUnreachable);
    CHECK(std::filesystem::is_empty(cache.path()));
  }
  SECTION("an older copy serves, with a warning") {
    publish(kOld);
    CHECK(fetch().warnings.empty());
    publish(kNew);
    const FetchedModel model = fetch();
    check_version(model, kOld);
    CHECK_THAT(model.warnings.at(0), Contains("cached copy"));
  }
}

TEST_CASE_METHOD(Hub, "offline, only the cache is used", "[sources]") {
  publish(kOld);
  check_version(fetch(), kOld);
  server.take_requests();
  options.environment.variables.emplace("HF_HUB_OFFLINE", "1");
  check_version(fetch(), kOld);
  CHECK_THROWS_WITH(fetch("owner/other"), Contains("HF_HUB_OFFLINE"));
  CHECK(server.take_requests().empty());
}

TEST_CASE_METHOD(Hub, "each refusal says what to do", "[sources]") {
  const auto [status, code, message] = GENERATE(table<int, std::string, std::string>({
      {401, "RepoNotFound", "check the spelling"},
      {403, "GatedRepo", "accept its terms"},
      {404, "RevisionNotFound", "no revision \"main\""},
      {404, "EntryNotFound", "has no tokenizer.json"},
  }));
  server.answer(path_of("main"), {status, "", "X-Error-Code: " + code});
  CHECK_THROWS_WITH(fetch(), Contains("owner/model") && Contains(message));
}

TEST_CASE_METHOD(Hub, "a cache that cannot be written costs a warning", "[sources]") {
  publish(kOld);
  options.cache_dir = cache.write("a file", "");
  const FetchedModel model = fetch();
  check_version(model, kOld);
  CHECK_THAT(model.warnings.at(0), Contains("could not be cached"));
}

TEST_CASE_METHOD(Hub, "downloads side by side may share a cache", "[sources]") {
  publish(kOld);
  std::vector<std::future<FetchedModel>> downloads(8);
  for (auto& download : downloads) {
    download = std::async(std::launch::async, [this] { return fetch(); });
  }
  for (auto& download : downloads) {
    const FetchedModel model = download.get();
    check_version(model, kOld);
    CHECK(model.warnings.empty());
  }
}

}  // namespace
}  // namespace tokserve
