#include <span>

#include "sources/web_text.hpp"
#include "tests/sources/remote.hpp"

namespace tokserve::sources {
namespace {

constexpr const char* kOld = "1111111111111111111111111111111111111111";
constexpr const char* kNew = "2222222222222222222222222222222222222222";
constexpr const char* kName = "owner/model";

std::string path_of(const std::string& revision, const std::string& file = "tokenizer.json") {
  return "/owner/model/resolve/" + revision + "/" + file;
}

struct Hub : Remote {
  Hub() { server.answer_others({404, "", "X-Error-Code: EntryNotFound"}); }

  void publish(const std::string& commit, const std::string& branch = "main") {
    for (const char* file : {"tokenizer.json", "tokenizer_config.json"}) {
      const Scripted answer{200, tokenizer_of_word(commit), "X-Repo-Commit: " + commit};
      server.answer(path_of(branch, file), answer);
      server.answer(path_of(commit, file), answer);
    }
  }
};

// With the cache of huggingface_hub, in which main leads to kOld.
struct HubWithStandardCache : Hub {
  test::TempFolder home;

  HubWithStandardCache() {
    set("HF_HOME", home.path());
    home.write("hub/models--owner--model/refs/main", kOld);
  }

  void add(const std::string& file) {
    const std::filesystem::path model = home.path() / "hub/models--owner--model";
    home.write("hub/models--owner--model/blobs/of-" + file, tokenizer_of_word(kOld));
    std::filesystem::create_directories(model / "snapshots" / kOld);
    std::filesystem::create_symlink("../../blobs/of-" + file, model / "snapshots" / kOld / file);
  }

  void mark_absent(const std::string& file) {
    home.write(std::string("hub/models--owner--model/.no_exist/") + kOld + "/" + file, "");
  }
};

void check_version(const FetchedModel& model, const std::string& commit) {
  CHECK(model.source == kName);
  CHECK(model.revision == commit);
  CHECK(model.files.tokenizer.content == tokenizer_of_word(commit));
  REQUIRE(model.files.tokenizer_config);
  CHECK(model.files.tokenizer_config->content == tokenizer_of_word(commit));
  CHECK_FALSE(model.files.config);
}

TEST_CASE_METHOD(Hub, "paths never reach the hub", "[hub]") {
  test::TempFolder folder;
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
  CHECK_THROWS_AS(fetch("owner/model@a/../../b"), LoadError);
  CHECK(server.take_requests().empty());
}

TEST_CASE_METHOD(Hub, "a mistyped path in a folder that exists never reaches the hub", "[hub]") {
  struct WorkingFolder : test::TempFolder {
    std::filesystem::path before = std::filesystem::current_path();
    WorkingFolder() { std::filesystem::current_path(path()); }
    ~WorkingFolder() { std::filesystem::current_path(before); }
  } folder;
  publish(kOld);
  if (GENERATE(false, true)) {
    folder.write("owner/modle/tokenizer.json", "{}");
  } else {
    std::filesystem::create_symlink("unmounted", "owner");
  }
  CHECK_THROWS_WITH(fetch(kName),
                    Contains("no such file or folder") && Contains("owner/model@main"));
  CHECK(server.take_requests().empty());
  check_version(fetch("owner/model@main"), kOld);
}

TEST_CASE_METHOD(Hub, "a 404 without the hub's error code is asked about again", "[hub]") {
  const std::string source = kName + (GENERATE(false, true) ? std::string("@") + kOld : "");
  publish(kOld);
  server.answer_once(path_of(kOld, "tokenizer_config.json"), {404});
  CHECK_THAT(fetch(source).warnings.at(0), Contains("tokenizer_config.json") && Contains("404"));
  server.take_requests();
  check_version(fetch(source), kOld);
  CHECK(count_requests_with("GET ") == 1);
  check_version(fetch(source), kOld);
  CHECK(count_requests_with("GET ") == 0);
}

TEST_CASE_METHOD(Hub, "a mirror that never sends the error code serves, and then offline",
                 "[hub]") {
  publish(kOld);
  server.answer_others({404});
  for (const char* is_offline : {"0", "0", "1"}) {
    set("HF_HUB_OFFLINE", is_offline);
    const FetchedModel model = fetch(kName);
    check_version(model, kOld);
    CHECK(model.warnings.empty());
  }
}

TEST_CASE_METHOD(Hub, "a cached file of a commit that was altered is downloaded again", "[hub]") {
  publish(kOld);
  check_version(fetch(kName), kOld);
  cache.write(std::string("hub/models--owner--model/snapshots/") + kOld + "/tokenizer.json",
              tokenizer_of_word("altered"));
  check_version(fetch(kName), kOld);
  server.stop();
  check_version(fetch(kName), kOld);
}

TEST_CASE_METHOD(Hub, "HF_HUB_DISABLE_IMPLICIT_TOKEN keeps every token at home", "[hub]") {
  test::TempFolder home;
  home.write("token", "sesame");
  set("HF_HOME", home.path());
  set("HF_TOKEN", GENERATE("", "sesame"));
  set("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1");
  publish(kOld);
  check_version(fetch(kName), kOld);
  CHECK(count_requests_with("sesame") == 0);
  server.answer_others({401});
  CHECK_THROWS_WITH(fetch("owner/private"), Contains("HF_HUB_DISABLE_IMPLICIT_TOKEN"));
}

TEST_CASE_METHOD(Hub, "the hub's RateLimit header says how long to wait", "[hub]") {
  server.answer_others({429, "", R"(RateLimit: "resolvers";r=0;t=240)"});
  CHECK_THROWS_WITH(fetch(kName), Contains("HTTP 429") && Contains("241 s"));
  CHECK(server.take_requests().size() == 1);

  CHECK(rate_limit_wait(R"("a"; t=5; r=0, "b";r=0;t=9, "c";r=1;t=99)").count() == 10);
  for (const char* header : {"", R"("a";r=10;t=5)", R"("a";r=0;t=-1)", R"("a";r=0;t=)"}) {
    CHECK(rate_limit_wait(header).count() == 0);
  }
}

TEST_CASE_METHOD(Hub, "a model is downloaded once for each commit", "[hub]") {
  publish(kOld);
  check_version(fetch(kName), kOld);
  CHECK(count_requests_with("GET " + path_of(kOld, "")) == kFilesOfAModel);

  check_version(fetch(kName), kOld);
  const std::vector<std::string> requests = server.take_requests();
  REQUIRE(requests.size() == 1);
  CHECK(requests[0].starts_with("HEAD"));

  publish(kNew);
  check_version(fetch(kName), kNew);

  server.take_requests();
  check_version(fetch(std::string("owner/model@") + kOld), kOld);
  CHECK(server.take_requests().empty());
}

TEST_CASE_METHOD(Hub, "a push in the middle of a download does not mix two versions", "[hub]") {
  publish(kOld);
  publish(kNew);
  const char* const early = GENERATE("tokenizer.json", "tokenizer_config.json");
  server.answer(path_of("main", early),
                {200, tokenizer_of_word(kOld), std::string("X-Repo-Commit: ") + kOld});
  const bool head_names_commit = GENERATE(false, true);
  if (!head_names_commit) server.answer_once(path_of("main"), {200});
  const FetchedModel model = fetch(kName);
  check_version(model, model.revision);
}

TEST_CASE_METHOD(Hub, "a revision may hold slashes", "[hub]") {
  publish(kNew, "refs%2Fpr%2F1");
  check_version(fetch("owner/model@refs/pr/1"), kNew);
}

TEST_CASE_METHOD(Hub, "a mirror that names no commit is cached too", "[hub]") {
  server.answer(path_of("main"), {200, "{}", "X-Repo-Commit: ../../elsewhere"});
  CHECK(fetch(kName).revision == "main");
  const std::string next = tokenizer_of_word("a");
  server.answer(path_of("main"), {200, next});
  CHECK(fetch(kName).files.tokenizer.content == next);
  server.stop();
  CHECK(fetch(kName).files.tokenizer.content == next);
}

TEST_CASE_METHOD(Hub, "the token follows a redirect only within its host", "[hub]") {
  test::StandInServer storage;
  storage.answer("/blob", {200, "{}"});
  server.answer(path_of("main"), {307, "moved", "Location: /renamed"});
  server.answer("/renamed", {302, "moved", "Location: " + storage.url() + "/blob"});
  test::TempFolder home;
  const std::string saved = home.write("token", "\xEF\xBB\xBFsesame\r\n");
  const std::string variable = GENERATE("HF_TOKEN", "HF_HOME", "HF_TOKEN_PATH");
  const std::map<std::string, std::string> values = {
      {"HF_TOKEN", "sesame\n"}, {"HF_HOME", home.path()}, {"HF_TOKEN_PATH", saved}};
  set(variable, values.at(variable));

  CHECK(fetch(kName).files.tokenizer.content == "{}");
  CHECK(count_requests_with("Authorization: Bearer sesame\r\n") == kFilesOfAModel + 3);
  CHECK_THAT(storage.take_requests().at(0), !Contains("sesame"));
}

TEST_CASE_METHOD(Hub, "a file that the hub's storage has lost is not taken for absent", "[hub]") {
  publish(kOld);
  server.answer(path_of(kOld, "config.json"), {302, "", "Location: /lost\r\nX-Linked-ETag: 1"});
  CHECK_THROWS_AS(fetch(kName), SourceUnreachable);
}

TEST_CASE_METHOD(Hub, "a new commit that fails to come leaves the old one serving", "[hub]") {
  publish(kOld);
  CHECK(fetch(kName).warnings.empty());
  publish(kNew);
  server.answer(path_of(kNew, "config.json"), {503});
  const FetchedModel model = fetch(kName);
  check_version(model, kOld);
  CHECK_THAT(model.warnings.at(0), Contains("cached copy"));
}

TEST_CASE_METHOD(Hub, "offline, only the cache is used", "[hub]") {
  publish(kOld);
  check_version(fetch(kName), kOld);
  server.take_requests();
  set(GENERATE("HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"), "1");
  const FetchedModel model = fetch(kName);
  check_version(model, kOld);
  CHECK(model.warnings.empty());
  CHECK_THROWS_WITH(fetch("owner/other"), Contains("HF_HUB_OFFLINE"));
  CHECK(server.take_requests().empty());
}

TEST_CASE_METHOD(Hub, "without the hub, a mistyped folder is still said to be absent", "[hub]") {
  if (GENERATE(false, true)) set("HF_HUB_OFFLINE", "1");
  server.stop();
  CHECK_THROWS_WITH(fetch("models/bret"), Contains("no such folder"));
}

TEST_CASE_METHOD(Hub, "each refusal of the hub says what to do", "[hub]") {
  const auto [token, status, code, kind, advice] =
      GENERATE(table<std::string, int, std::string, std::string, std::string>({
          {"", 401, "", "not found", "check the spelling"},
          {"sesame", 404, "RepoNotFound", "not found", "check the spelling"},
          {"", 404, "RevisionNotFound", "not found", "no revision \"main\""},
          {"", 404, "EntryNotFound", "not found", "no tokenizer files"},
          {"", 401, "GatedRepo", "gated", "set HF_TOKEN"},
          {"sesame", 403, "GatedRepo", "gated", "accept the model's terms"},
          {"sesame", 401, "", "not authorised", "renew HF_TOKEN"},
          {"sesame", 403, "", "not authorised", "may read it"},
      }));
  set("HF_TOKEN", token);
  server.answer_others({status, "", "X-Error-Code: " + code});
  CHECK_THROWS_WITH(fetch(kName),
                    Contains("owner/model: " + kind) && Contains(advice) && !Contains("sesame"));
  CHECK(count_requests_with("GET " + path_of("main")) == 1);
}

TEST_CASE_METHOD(Hub, "a token of two lines is refused and not quoted", "[hub]") {
  set("HF_TOKEN", "open\nsesame");
  CHECK_THROWS_WITH(fetch(kName), Contains("HF_TOKEN") && !Contains("sesame"));
  CHECK(server.take_requests().empty());
}

TEST_CASE_METHOD(HubWithStandardCache, "only what the standard cache lacks is downloaded",
                 "[hub]") {
  add("tokenizer.json");
  mark_absent("config.json");
  publish(kOld);
  check_version(fetch(kName), kOld);
  const std::vector<std::string> requests = server.take_requests();
  CHECK(requests.size() == 1 + kFilesOfAModel - 2);
  for (const std::string& request : requests) {
    if (request.starts_with("HEAD")) continue;
    CHECK_THAT(request,
               Contains(kOld) && !Contains("/tokenizer.json") && !Contains("/config.json"));
  }

  // Our own cache then stands alone, as it must in an image.
  std::filesystem::remove_all(home.path() / "hub");
  set("HF_HUB_OFFLINE", "1");
  check_version(fetch(kName), kOld);
}

TEST_CASE_METHOD(HubWithStandardCache, "an outdated standard cache is passed over", "[hub]") {
  add("tokenizer.json");
  add("tokenizer_config.json");
  publish(kNew);
  check_version(fetch(kName), kNew);
}

TEST_CASE_METHOD(HubWithStandardCache, "gaps in the standard cache are never silent", "[hub]") {
  const bool is_offline = GENERATE(false, true);
  if (is_offline) set("HF_HUB_OFFLINE", "1");
  server.stop();
  add("tokenizer.json");
  CHECK_THROWS_AS(fetch(kName), SourceUnreachable);

  add("tokenizer_config.json");
  mark_absent("sentence_bert_config.json");
  const FetchedModel model = fetch(kName);
  check_version(model, kOld);
  REQUIRE_FALSE(model.warnings.empty());
  CHECK_THAT(model.warnings.back(), Contains("chat_template.jinja") && !Contains("sentence_bert"));

  options.must_fill_cache = true;
  CHECK_THROWS_AS(fetch(kName), SourceUnreachable);
}

TEST_CASE_METHOD(Hub, "a cache in the documented layout is read", "[hub]") {
  const std::string model = "hub/models--owner--model/";
  cache.write(model + "refs/refs%2Fpr%2F1", kOld);
  for (const char* file : {"/tokenizer.json", "/tokenizer_config.json"}) {
    cache.write(model + "snapshots/" + kOld + file, tokenizer_of_word(kOld));
  }
  for (const std::string_view file : std::span(tokenizers::ModelFiles::kOptionalNames).subspan(1)) {
    cache.write(model + ".no_exist/" + kOld + "/" + std::string(file), "");
  }
  set("HF_HUB_OFFLINE", "1");
  const FetchedModel fetched = fetch("owner/model@refs/pr/1");
  check_version(fetched, kOld);
  CHECK(fetched.warnings.empty());
}

}  // namespace
}  // namespace tokserve::sources
