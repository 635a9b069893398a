#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <future>
#include <sstream>
#include <thread>

#include "sources/http_client.hpp"
#include "sources/sha256.hpp"
#include "sources/snapshot_cache.hpp"
#include "tests/sources/remote.hpp"

namespace tokserve::sources {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

Scripted passing_fault() {
  return GENERATE(Scripted{500}, Scripted{503}, Scripted{429}, Scripted{408}, Scripted{0},
                  Scripted{200, "{}", "", /*cut_short=*/true}, Scripted{200, R"({"a": [1, )"},
                  Scripted{200, "<!DOCTYPE html><p>Log in</p>"});
}

TEST_CASE_METHOD(AnySource, "eight models take one GET a file, all at once", "[requests]") {
  constexpr std::size_t kModels = 8;
  ModelFetcher fetcher(options);
  for (const std::string round : {"a", "b"}) {
    server.hold_until(kModels * kFilesOfAModel);
    std::vector<std::future<FetchedModel>> downloads;
    for (std::size_t i = 0; i < kModels; ++i) {
      const std::string name = round + std::to_string(i);
      publish(R"({"name": ")" + name + "\"}", name);
      downloads.push_back(
          std::async(std::launch::async, [&, name] { return fetcher.fetch(source(name)); }));
    }
    for (std::size_t i = 0; i < kModels; ++i) {
      check_files(downloads[i].get(), R"({"name": ")" + round + std::to_string(i) + "\"}");
    }
    const std::vector<std::string> requests = server.take_requests();
    CHECK(requests.size() == kModels * requests_for_a_model);
    const auto is_whole_get = [](const std::string& request) {
      return request.starts_with("GET ") && request.find("Range:") == std::string::npos;
    };
    CHECK(std::ranges::count_if(requests, is_whole_get) == kModels * kFilesOfAModel);
    // The second round opens none of its own.
    CHECK(server.connections() == kModels * kFilesOfAModel);
  }
}

TEST_CASE_METHOD(AnySource, "vocabulary files are asked for only without a tokenizer.json",
                 "[requests]") {
  publish("{}");
  check_files(fetch(source()), "{}");
  CHECK(count_requests_with("vocab.") == 0);

  server.answer(path("config.json", "bare"), {200, "{}"});
  CHECK_THROWS_WITH(fetch(source("bare")), Contains("tokenizer.json"));
  CHECK(count_requests_with("vocab.") == 2);

  test::TempFolder folder;
  for (const auto& [file, content] :
       {std::pair{"vocab.txt", "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nhello\n"},
        std::pair{"config.json", R"({"model_type": "bert"})"}}) {
    folder.write(file, content);
    server.answer(path(file, "bare"), {200, content});
  }
  const tokenizers::ModelFiles local = tokenizers::read_model_files(folder.path());
  CHECK(fetch(source("bare")).files.contents() == local.contents());
  server.stop();
  CHECK(fetch(source("bare")).files.contents() == local.contents());
}

TEST_CASE_METHOD(AnySource, "a file that fails is asked for again, alone", "[faults]") {
  publish("{}");
  const Scripted fault = passing_fault();
  server.answer_once(path("config.json"), fault);
  server.answer_once(path("config.json"), fault);
  const FetchedModel model = fetch(source());
  check_files(model, "{}");
  CHECK(model.warnings.empty());
  CHECK(server.take_requests().size() == requests_for_a_model + 2);
}

TEST_CASE_METHOD(AnySource, "an optional file that keeps failing is not taken for absent",
                 "[faults]") {
  const Scripted fault = passing_fault();
  SECTION("with no copy it is an error, and nothing is cached") {
    publish("{}");
    server.answer(path("config.json"), fault);
    CHECK_THROWS_MATCHES(fetch(source()), SourceUnreachable,
                         Catch::Predicate<SourceUnreachable>([](const auto& error) {
                           return Contains("config.json").match(error.what());
                         }));
    CHECK(fs::is_empty(cache.path()));
  }
  SECTION("an older copy serves whole, with a warning") {
    publish("{}");
    check_files(fetch(source()), "{}");
    publish("{ }");
    server.answer(path("config.json"), fault);
    const FetchedModel model = fetch(source());
    check_files(model, "{}");
    CHECK_THAT(model.warnings.at(0), Contains("cached copy"));
  }
}

TEST_CASE_METHOD(AnySource, "with the source down the latest copy serves, but not to pull",
                 "[faults]") {
  for (const char* word : {"a", "b", "c", "b"}) {
    publish(tokenizer_of_word(word));
    check_files(fetch(source()), tokenizer_of_word(word));
  }
  server.stop();
  const FetchedModel model = fetch(source());
  check_files(model, tokenizer_of_word("b"));
  CHECK_THAT(model.warnings.at(0), Contains(source()) && Contains("cached copy"));
  CHECK_THROWS_AS(fetch(source("other")), SourceUnreachable);
  options.must_fill_cache = true;
  CHECK_THROWS_AS(fetch(source()), SourceUnreachable);
}

TEST_CASE_METHOD(AnySource, "files that make no tokenizer leave the cached copy as it was",
                 "[faults]") {
  const std::string good = tokenizer_of_word("a");
  publish(good);
  check_files(fetch(source()), good);
  SECTION("whole JSON of another kind") {
    publish("{}");
    check_files(fetch(source()), "{}");
  }
  SECTION("half of the vocabulary files") {
    server.answer(path("tokenizer.json"), {404});
    server.answer(path("merges.txt"), {200, "a b\n"});
    CHECK_THROWS_AS(fetch(source()), LoadError);
  }
  server.stop();
  check_files(fetch(source()), good);
}

TEST_CASE_METHOD(AnySource, "a broken template leaves the cached copy as it was", "[faults]") {
  const std::string good = tokenizer_of_word("a");
  publish(good);
  check_files(fetch(source()), good);
  const std::string broken = GENERATE("{% if", " ");
  server.answer(path(kTemplateFile), {200, broken});
  CHECK_THAT(fetch(source()).warnings.at(0), Contains("does not replace its cached copy"));
  options.must_fill_cache = true;
  CHECK_THROWS_WITH(fetch(source()), Contains("tool_use.jinja") && Contains(cache.path().string()));

  const bool is_meant = GENERATE(false, true);
  if (is_meant)
    CHECK_NOTHROW(ModelFetcher(options).fetch(source(), sha256_hex(good + good + broken)));
  options.must_fill_cache = false;
  server.stop();
  CHECK(fetch(source()).files.tool_use_template->content == (is_meant ? broken : good));
}

TEST_CASE_METHOD(AnySource, "half a vocab.txt leaves the cached copy as it was", "[faults]") {
  const std::string whole = "[UNK]\na\nb\n";
  server.answer(path("config.json"), {200, R"({"model_type": "bert"})"});
  server.answer(path("vocab.txt"), {200, whole});
  CHECK(fetch(source()).warnings.empty());
  server.answer(path("vocab.txt"), {200, "[UNK]\na\n"});
  CHECK_THROWS_WITH(fetch(source()), Contains("vocab.txt looks half written"));
  server.stop();
  CHECK(fetch(source()).files.contents().front() == whole);
}

TEST_CASE_METHOD(AnySource, "a cached file is not given up for an answer that may mean absent",
                 "[faults]") {
  const Scripted doubtful{kind == "hub" ? 404 : 403};
  const std::string good = tokenizer_of_word("a");
  server.answer_others(doubtful);
  publish(good);
  check_files(fetch(source()), good);

  server.answer(path("config.json"), doubtful);
  const FetchedModel model = fetch(source());
  check_files(model, good);
  CHECK_THAT(model.warnings.at(0),
             Contains("config.json, which came before") && Contains("cached copy"));
  options.must_fill_cache = true;
  CHECK_THROWS_WITH(fetch(source()), Contains("config.json, which came before"));

  options.must_fill_cache = false;
  server.stop();
  check_files(fetch(source()), good);
}

TEST_CASE_METHOD(AnySource, "only files that match the pin replace the cached copy", "[faults]") {
  const std::string cached = tokenizer_of_word("a");
  const std::string uploaded = tokenizer_of_word("b");
  const std::string pinned = GENERATE(false, true) ? uploaded : cached;
  publish(cached);
  check_files(fetch(source()), cached);
  publish(uploaded);
  check_files(ModelFetcher(options).fetch(source(), sha256_hex(pinned)), uploaded);
  server.stop();
  check_files(fetch(source()), pinned);
}

TEST_CASE_METHOD(AnySource, "a refusal is final, even with a cached copy", "[faults]") {
  publish("{}");
  check_files(fetch(source()), "{}");
  const auto [status, message] =
      GENERATE(table<int, std::string>({{404, "not found"}, {403, "not authorised"}}));
  for (const char* file : {"tokenizer.json", "config.json", kTemplateFile}) {
    server.answer(path(file), {status});
  }
  server.answer_others({status});
  CHECK_THROWS_WITH(fetch(source()), Contains(source() + ": " + message));
}

TEST_CASE_METHOD(AnySource, "a damaged or missing file in the cache is downloaded again",
                 "[faults]") {
  publish("{ }");
  check_files(fetch(source()), "{ }");
  for (const auto& entry : fs::recursive_directory_iterator(cache.path())) {
    if (entry.path().string().find("snapshots") == std::string::npos) continue;
    if (entry.path().filename() == "tokenizer.json") fs::resize_file(entry, 1);
    if (entry.path().filename() == "config.json") fs::remove(entry);
  }
  check_files(fetch(source()), "{ }");
  server.stop();
  check_files(fetch(source()), "{ }");
}

TEST_CASE_METHOD(AnySource, "a cache that cannot be written costs a warning, or a pull",
                 "[faults]") {
  publish("{}");
  options.cache_dir = cache.write("a file", "");
  const FetchedModel model = fetch(source());
  check_files(model, "{}");
  CHECK_THAT(model.warnings.at(0), Contains("could not be cached"));
  options.must_fill_cache = true;
  CHECK_THROWS_WITH(fetch(source()), Contains("could not be cached"));
}

TEST_CASE_METHOD(AnySource, "downloads side by side may share a cache", "[faults]") {
  publish("{}");
  std::vector<std::future<FetchedModel>> downloads(8);
  for (auto& download : downloads) {
    download = std::async(std::launch::async, [this] { return fetch(source()); });
  }
  for (auto& download : downloads) {
    const FetchedModel model = download.get();
    check_files(model, "{}");
    CHECK(model.warnings.empty());
  }
}

TEST_CASE_METHOD(Remote, "Retry-After is waited for, if it is within the limits", "[faults]") {
  server.answer("/tokenizer.json", {200, "{}"});
  server.answer_once("/tokenizer.json", {429, "", "Retry-After: 1"});
  const auto start = std::chrono::steady_clock::now();
  CHECK(fetch(server.url()).warnings.empty());
  CHECK(std::chrono::steady_clock::now() - start >= 1s);
  CHECK(count_requests_with("/tokenizer.json") == 2);

  server.answer("/busy/tokenizer.json", {429, "", "Retry-After: 3600"});
  CHECK_THROWS_WITH(fetch(server.url() + "/busy"), Contains("HTTP 429"));
  CHECK(count_requests_with("/tokenizer.json") == 1);
}

TEST_CASE_METHOD(Remote, "attempts are counted, and their pauses grow", "[faults]") {
  options.limits = {.attempts = 5, .first_pause = 20ms};
  server.answer("/tokenizer.json", {503});
  const auto start = std::chrono::steady_clock::now();
  CHECK_THROWS_AS(fetch(server.url()), SourceUnreachable);
  CHECK(std::chrono::steady_clock::now() - start >= 10ms + 20ms + 40ms + 80ms);
  CHECK(count_requests_with("/tokenizer.json") == 5);
}

TEST_CASE_METHOD(Remote, "a transfer that stalls shows progress, and is given up", "[faults]") {
  std::ostringstream terminal;
  options.progress = &terminal;
  options.limits.silence = 1s;
  server.answer("/tokenizer.json", {200, "{}"});
  server.answer_once("/tokenizer.json", {.body = "{", .stalls = true});
  CHECK(fetch(server.url()).files.tokenizer.content == "{}");
  CHECK_THAT(terminal.str(), Catch::StartsWith("downloading: ") && Catch::EndsWith("   \r"));
}

TEST_CASE_METHOD(AnySource, "cancelling ends a transfer or a pause, and all later downloads",
                 "[faults]") {
  server.answer_others(
      GENERATE(Scripted{.body = "{}", .stalls = true}, Scripted{503, "", "Retry-After: 50"}));
  ModelFetcher fetcher(options);
  auto download = std::async(std::launch::async, [&] { return fetcher.fetch(source()); });
  while (server.take_requests().empty()) std::this_thread::sleep_for(1ms);
  std::this_thread::sleep_for(20ms);
  fetcher.cancel();
  CHECK(download.wait_for(15s) == std::future_status::ready);
  CHECK_THROWS_AS(download.get(), DownloadCancelled);
  CHECK_THROWS_AS(fetcher.fetch(source("later")), DownloadCancelled);
  CHECK(fs::is_empty(cache.path()));
}

TEST_CASE_METHOD(AnySource, "a Content-Encoding that names no compression is passed over",
                 "[faults]") {
  server.answer(path("tokenizer.json"), {200, "{}", "Content-Encoding: aws-chunked"});
  CHECK(fetch(source()).files.tokenizer.content == "{}");
  server.answer(path("tokenizer.json", "bad"), {200, "{ }", "Content-Encoding: gzip"});
  CHECK_THROWS_AS(fetch(source("bad")), SourceUnreachable);
}

TEST_CASE_METHOD(Remote, "what came in a file's place is named", "[faults]") {
  server.answer("/tokenizer.json", {200, "version https://git-lfs.github.com/spec/v1\n"});
  CHECK_THROWS_WITH(fetch(server.url()), Contains("Git LFS pointer"));
  server.answer("/tokenizer.json", {200, "\xFF\xFE{"});
  CHECK_THROWS_WITH(fetch(server.url()), Contains("UTF-16"));
}

TEST_CASE("the progress line waits half a second, and then shows sizes", "[faults]") {
  std::ostringstream terminal;
  ProgressLine line(&terminal);
  const auto start = std::chrono::steady_clock::now();
  line.show(0, 9'000'000, start);
  line.show(1'000'000, 9'000'000, start + 400ms);
  line.clear();
  CHECK(terminal.str().empty());
  line.show(0, 9'000'000, start);
  line.show(1'250'000, 9'000'000, start + 600ms);
  CHECK(terminal.str() == "downloading: 1.2 of 9.0 MB\r");
}

TEST_CASE_METHOD(Remote, "a file over the size limit is refused at once", "[faults]") {
  options.limits.file_bytes = 1024;
  server.answer("/tokenizer.json", {200, "{" + std::string(1023, ' ') + "}"});
  CHECK_THROWS_WITH(fetch(server.url()), Contains("too large") && Contains("1KiB"));
  CHECK(count_requests_with("/tokenizer.json") == 1);
  server.answer("/tokenizer.json", {200, "{" + std::string(1022, ' ') + "}"});
  CHECK_NOTHROW(fetch(server.url()));
}

Snapshot version_of_letter(char letter) {
  Snapshot files;
  for (const std::string_view name : unknown_names({})) {
    files[std::string(name)].content = "{" + std::string(100'000, letter) + "}";
  }
  return files;
}

pid_t start_endless_writer(const SnapshotCache& cache) {
  const pid_t child = fork();
  if (child != 0) return child;
  alarm(10);  // In case the test dies first.
  try {
    for (int turn = 0;; ++turn) {
      const std::string id(1, static_cast<char>('a' + turn % 26));
      cache.store(id, version_of_letter(id[0]));
      cache.point("main", id);
    }
  } catch (...) {
    _exit(1);
  }
}

TEST_CASE("two processes that are killed while they write leave whole versions", "[faults]") {
  for (int round = 0; round < 10; ++round) {
    const test::TempFolder folder;
    const SnapshotCache cache(folder.path());
    const std::array writers = {start_endless_writer(cache), start_endless_writer(cache)};
    REQUIRE(std::ranges::min(writers) > 0);
    for (int wait = 0; wait < 5000 && !cache.resolve("main"); ++wait) usleep(1000);
    usleep(round * 700);
    for (const pid_t writer : writers) {
      int status = 0;
      kill(writer, SIGKILL);
      waitpid(writer, &status, 0);
      CHECK(WIFSIGNALED(status));
    }

    const std::string id = cache.resolve("main").value();
    Snapshot files;
    cache.read_into(files, id);
    CHECK((files == version_of_letter(id[0])));
    for (const auto& entry : fs::recursive_directory_iterator(folder.path() / "snapshots")) {
      if (entry.is_regular_file()) CHECK(entry.file_size() == 100'002);
    }
  }
}

TEST_CASE("what a killed process left is removed once it is an hour old", "[faults]") {
  test::TempFolder folder;
  folder.write("incomplete-1/file", "{");
  folder.write("incomplete-2/file", "{");
  fs::last_write_time(folder.path() / "incomplete-1", fs::file_time_type::clock::now() - 2h);
  SnapshotCache(folder.path()).store("a", {});
  CHECK_FALSE(fs::exists(folder.path() / "incomplete-1"));
  CHECK(fs::exists(folder.path() / "incomplete-2"));
}

}  // namespace
}  // namespace tokserve::sources
