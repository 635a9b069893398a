#include "core/encode_task.hpp"

#include <catch2/catch.hpp>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "chat/parse_json.hpp"
#include "tests/serving_support/stepwise.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::core {
namespace {

EncodeRequest request_for(Model& model, std::string_view text) {
  return {&model, model.defaults(), {.texts = {text}, .samples = {{{0, 1}, std::nullopt}}}};
}

TEST_CASE("a long text holds no lease between slices, and others do not disturb it", "[encode]") {
  const auto model = test::make_tiny_model();
  const std::string text = test::repeated("a b ", 100'000);
  ThreadCaches caches(kMiB);
  const EncodeRequest whole = request_for(*model, text);
  EncodeRequest cut = request_for(*model, "a b c d");
  cut.options.max_length = 3;

  EncodeTask long_task;
  EncodeTask short_task;
  test::Stepwise long_work(caches, test::encoding(long_task, whole));
  int slices = 1;
  for (; !long_work.step(); ++slices) {
    CHECK(model->pool().usage().leased == 0);
    REQUIRE(test::Stepwise(caches, test::encoding(short_task, cut)).step());
    CHECK(short_task.result().total_length() == 3);
  }
  CHECK(slices > 5);
  CHECK(long_task.result().total_length() == 200'002);
}

TEST_CASE("an error of the engine gives the instance back", "[encode]") {
  const auto model = test::make_tiny_model();
  ThreadCaches caches(0);
  EncodeRequest request = request_for(*model, "a b");
  request.options.max_length = 1;
  EncodeTask task;
  test::Stepwise work(caches, test::encoding(task, request));
  CHECK_THROWS_AS(work.step(), InputError);
  CHECK(model->pool().usage().leased == 0);
}

TEST_CASE("a slow render takes many slices, and may be left at any of them", "[encode]") {
  config::ModelSettings settings;
  settings.chat_template = "{% for i in range(100000) %}{{ 'a ' if i % 50000 == 0 }}{% endfor %}";
  const auto model = test::make_tiny_model(settings);
  EncodeRequest request = request_for(*model, "");
  request.conversation = {.messages = chat::parse_json("[{}]", request.arena).value()};
  ThreadCaches caches(0);
  EncodeTask task;
  {
    test::Stepwise left(caches, test::encoding(task, request));
    for (int slices = GENERATE(0, 1, 4); slices > 0; --slices) CHECK_FALSE(left.step());
  }
  CHECK(test::Stepwise(caches, test::encoding(task, request)).run_to_end() > 4);
  CHECK(task.prompt() == "a a ");
}

TEST_CASE("a length is needed to truncate or pad to, and the operator's comes first", "[plan]") {
  config::ModelSettings settings;
  RequestOptions options = test::make_tiny_model()->defaults();
  SECTION("truncation") { options.truncation = tokenizers::Truncation::Strategy::kLongestFirst; }
  SECTION("padding") { options.padding = tokenizers::Padding::Strategy::kFixed; }
  const auto length_with = [&](const std::string& config) {
    const EncodePlan plan = plan_encoding(options, *test::make_tiny_model(settings, config), {});
    return plan.truncation.max_length + plan.padding.length;
  };

  CHECK_THROWS_WITH(length_with("{}"), Catch::Contains("needs max_length"));
  CHECK(length_with(test::kTinyConfig) == 8);
  settings.model_max_length = 20;
  CHECK(length_with(test::kTinyConfig) == 20);
  options.max_length = 5;
  CHECK(length_with(test::kTinyConfig) == 5);
}

TEST_CASE("padding without a pad token says how to name one", "[plan]") {
  RequestOptions options;
  options.padding = tokenizers::Padding::Strategy::kLongest;
  CHECK_THROWS_WITH(plan_encoding(options, *test::make_tiny_model(), {}),
                    Catch::Contains("set pad_token"));
}

TEST_CASE("a thread's caches stay within one limit over all models", "[caches]") {
  constexpr std::size_t kLimit = 256 * kKiB;
  std::string text;
  for (int word = 0; word < 50'000; ++word) text += std::to_string(word) + ' ';
  ThreadCaches caches(kLimit);
  for (int i = 0; i < 3; ++i) {
    const auto model = test::make_tiny_model();
    const EncodeRequest request = request_for(*model, text);
    EncodeTask task;
    test::Stepwise work(caches, test::encoding(task, request));
    while (!work.step()) CHECK(caches.stats().bytes <= kLimit);
  }
  const CacheStats before = caches.stats();
  CHECK(before.bytes > 0);
  caches.release();
  CHECK(caches.stats().bytes == 0);
  CHECK(caches.stats().misses == before.misses);
}

}  // namespace
}  // namespace tokserve::core
