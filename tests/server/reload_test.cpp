#include <sys/stat.h>

#include <atomic>
#include <catch2/catch.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <future>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "config/values.hpp"
#include "server/service/reloader.hpp"
#include "server/service/restart_settings.hpp"
#include "tests/server/reloading.hpp"
#include "tests/serving_support/eventually.hpp"
#include "tests/serving_support/test_server.hpp"
#include "tests/serving_support/tiny_model.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve::test {
namespace {

using Catch::Contains;

TEST_CASE_METHOD(Reloading, "a reload adds, changes, reorders and removes models", "[reload]") {
  CHECK(ask("").body == b_answer(21));
  wanted.models = {model("three", 23), model("two", 32)};
  reload();
  CHECK(ask("").body == b_answer(23));
  CHECK(ask("two").body == b_answer(32));
  CHECK(ask("one").status == 404);

  std::swap(wanted.models[0], wanted.models[1]);
  reload();
  CHECK(ask("").body == b_answer(32));
  CHECK(metric(R"(reloads_total{result="ok"})") == 2);
}

TEST_CASE_METHOD(Reloading, "an unchanged model is kept, with its warm cache", "[reload]") {
  Client client(server->port());  // One connection stays on one thread.
  client.post("/tokenize", b_request("one"));
  const std::uint64_t load_number = served("one").load_number();
  model("two", 32);
  reload();
  REQUIRE(eventually([&] { return metric("retired_models") == 0; }));

  const double misses = metric("cache_misses_total");
  CHECK(client.post("/tokenize", b_request("one")).body == b_answer(21));
  CHECK(metric("cache_misses_total") == misses);
  CHECK(served("one").load_number() == load_number);
}

TEST_CASE_METHOD(Reloading, "a change to any file or setting rebuilds a model", "[reload]") {
  const auto check_is_rebuilt = [this] {
    const std::uint64_t before = served("one").load_number();
    reload();
    CHECK(served("one").load_number() != before);
  };
  folder.write("one/tokenizer_config.json", "{}");
  check_is_rebuilt();
  wanted.models[0].request_defaults = R"({"add_special_tokens": false})";
  check_is_rebuilt();
  wanted.models[0].chat_template = folder.write("template.jinja", "{{ 1 }}");
  check_is_rebuilt();
  folder.write("template.jinja", "{{ 2 }}");
  check_is_rebuilt();
  folder.write("one/chat_template.jinja", "");  // It leaves the hash as it is.
  check_is_rebuilt();
}

TEST_CASE_METHOD(Reloading, "a model that fails leaves its old version serving", "[reload]") {
  break_model("one");
  model("two", 32);
  wanted.models.push_back(model("three", 23));
  break_model("three");
  reload();
  CHECK(ask("one").body == b_answer(21));
  CHECK(ask("two").body == b_answer(32));
  CHECK(ask("three").status == 404);
  CHECK(metric(R"(model_load_failures_total{model="one"})") == 1);
  CHECK(metric(R"(model_load_failures_total{model="three"})") == 1);
  CHECK(metric(R"(reloads_total{result="failed"})") == 1);
  CHECK(metric("last_reload_failed") == 1);

  wanted.models = {model("one", 31)};
  reload();
  CHECK(ask("one").body == b_answer(31));
  CHECK(metric("last_reload_failed") == 0);
}

TEST_CASE_METHOD(Reloading, "a new default that fails leaves the old default", "[reload]") {
  wanted.models = {model("three", 23), wanted.models[1]};
  break_model("three");
  reload();
  CHECK(ask("").body == b_answer(21));

  wanted.models.push_back(model("one", 31));
  reload();
  CHECK(ask("").body == b_answer(31));
  CHECK(server->service().models.current()->all().size() == 2);
}

TEST_CASE_METHOD(Reloading, "broken settings change nothing", "[reload]") {
  model("one", 31);
  wanted.models.clear();
  reload();
  CHECK(ask("one").body == b_answer(21));
  CHECK(metric("last_reload_failed") == 1);
}

TEST_CASE_METHOD(Reloading, "a request finishes on the old model, which is then freed",
                 "[reload]") {
  constexpr std::size_t kWords = 20'000;  // For a worker, and its cache.
  CHECK(ask("one").status == 200);
  core::InstancePool& pool = served("one").pool();
  core::Lease held = pool.try_acquire();
  Client waiting(server->port());
  waiting.send(post_request("/tokenize", b_request("one", kWords)));
  REQUIRE(eventually([&] { return pool.usage().waiters == 1; }));

  model("one", 31);
  reload();
  CHECK(metric("retired_models") == 1);
  held.reset();
  CHECK(bool(waiting.receive().body == b_answer(21, kWords)));
  CHECK(eventually([&] { return metric("retired_models") == 0; }));
  CHECK(eventually([&] { return metric("cache_bytes") == 0; }));

  CHECK(waiting.post("/tokenize", b_request("one")).body == b_answer(31));
  CHECK(metric(R"(tokens_total{model="one"})") == 3 + (kWords + 2) + 3);
}

TEST_CASE_METHOD(Reloading, "a reload replaces the API key", "[reload]") {
  const auto status_with = [this](const std::string& key) {
    return Client(server->port()).get("/models", "Authorization: Bearer " + key + "\r\n").status;
  };
  wanted.api_key = "first";
  reload();
  CHECK(ask("one").status == 401);
  CHECK(status_with("first") == 200);
  wanted.api_key = "second";
  reload();
  CHECK(status_with("first") == 401);
  CHECK(status_with("second") == 200);
}

TEST_CASE_METHOD(Reloading, "a cancelled reload changes nothing", "[reload]") {
  const std::string pipe = folder.path() / "one/config.json";
  REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
  model("one", 31);
  reloader->request();
  {
    std::ofstream writer(pipe);  // It opens when the reload does.
    reloader->cancel();
    CHECK(reloader->is_busy());
    writer << "{}";
  }
  REQUIRE(eventually([this] { return !reloader->is_busy(); }));
  CHECK(ask("one").body == b_answer(21));
}

TEST_CASE_METHOD(Reloading, "under reloads every answer is of one version", "[reload]") {
  std::atomic<bool> is_over = false;
  std::atomic<int> answers = 0;
  const auto count_wrong_answers = [&](std::size_t words) {
    Client client(server->port());
    const std::string request = b_request("one", words);
    const std::string first = b_answer(21, words);
    const std::string second = b_answer(31, words);
    int wrong = 0;
    for (; !is_over; ++answers) {
      const std::string answer = client.post("/tokenize", request).body;
      wrong += answer != first && answer != second ? 1 : 0;
    }
    return wrong;
  };
  std::vector<std::future<int>> clients;
  for (const std::size_t words : {3, 10'000, 150'000}) {  // Inline, on a worker, and spread.
    clients.push_back(std::async(std::launch::async, count_wrong_answers, words));
  }
  double tokens = 0;
  for (int round = 0; round < 20; ++round) {
    model("one", round % 2 == 0 ? 31 : 21);
    reloader->request();
    CHECK(eventually(
        [&, before = answers.load()] { return !reloader->is_busy() && answers > before; }));
    const double now = metric(R"(tokens_total{model="one"})");
    CHECK(now >= std::exchange(tokens, now));
  }
  is_over = true;
  for (std::future<int>& wrong : clients) CHECK(wrong.get() == 0);
  CHECK(eventually([&] { return metric("retired_models") == 0; }));
}

TEST_CASE_METHOD(Reloading, "models are fetched side by side and keep their order", "[reload]") {
  // Each waits for its pipe, and the last one's is written first.
  std::vector<std::string> pipes;
  wanted.models.clear();
  for (int i = 0; i < 8; ++i) {
    wanted.models.push_back(model("m" + std::to_string(i), 20 + i));
    pipes.insert(pipes.begin(), wanted.models.back().source + "/config.json");
    REQUIRE(mkfifo(pipes.front().c_str(), 0600) == 0);
  }
  const auto load_with_configs = [&](const char* text) {
    auto loading = std::async(std::launch::async, [this] { return service::load_models(wanted); });
    for (const std::string& pipe : pipes) std::ofstream(pipe) << text;
    return loading.get();
  };
  const auto models = load_with_configs("{}");
  REQUIRE(models.size() == 8);
  for (std::size_t i = 0; i < 8; ++i) CHECK(models[i]->name() == wanted.models[i].name);
  CHECK_THROWS_WITH(load_with_configs("broken"), Contains("m0/config.json"));
}

TEST_CASE("a folder that has gone is not looked for on the hub", "[reload]") {
  REQUIRE(setenv("HF_HUB_OFFLINE", "1", 1) == 0);
  config::Settings settings = test_settings();
  settings.models.front().source = "models/gone";
  std::vector<service::ModelOrigin> served(1);
  served.front().settings = settings.models.front();
  const std::exception_ptr error = service::load_changed_models(settings, served).front().error;
  REQUIRE(error);
  CHECK_THROWS_WITH(std::rethrow_exception(error), "models/gone: the folder is gone");
}

TEST_CASE("a reload names the settings that it cannot apply", "[reload]") {
  config::Settings running = test_settings();
  running.pool_size = running.models[0].pool_size = running.workers + running.io_threads;
  config::Settings wanted = running;
  wanted.workers = 1;
  wanted.pool_size = wanted.models[0].pool_size = wanted.workers + wanted.io_threads;
  wanted.kernel = *tokenizers::kernel_named("avx2");
  wanted.limits.max_batch = 7;
  wanted.log_level = config::LogLevel::kError;
  wanted.cache_dir = "elsewhere";

  const config::Settings applied = service::applicable_settings(running, wanted);
  CHECK(service::differing_keys(applied, wanted) ==
        std::vector<std::string>{"workers", "max_batch", "kernel"});
  CHECK(applied.models == running.models);
}

}  // namespace
}  // namespace tokserve::test
