#include <catch2/catch.hpp>
#include <cstddef>
#include <string>

#include "server/api/native/spread_answer.hpp"
#include "tests/serving_support/eventually.hpp"
#include "tests/serving_support/stepwise.hpp"
#include "tests/serving_support/test_server.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::test {
namespace {

config::Settings with_workers(std::size_t workers, std::size_t pool_size = 4) {
  config::Settings settings = test_settings();
  settings.workers = workers;
  settings.models[0].pool_size = pool_size;
  return settings;
}

std::string text_of(std::size_t phrases) {
  return '"' + repeated(R"(a bs é\" 😀 c [SEP] dx )", phrases) + '"';
}

// Rows of many lengths, a few of them pairs, with one long text among them.
std::string batch() {
  std::string rows = "[";
  for (std::size_t row = 0; row < 1500; ++row) {
    const std::string text = text_of(row == 700 ? 12'000 : row % 23);
    rows += (row % 10 == 3 ? '[' + text + ',' + text_of(2) + ']' : text) + ',';
  }
  rows.back() = ']';
  return rows;
}

TEST_CASE("a request that is spread has the answer that one worker gives", "[spreading]") {
  const std::string every_key =
      R"("return_offsets_mapping":true,"return_tokens":true,"return_word_ids":true,)"
      R"("return_sequence_ids":true,"return_special_tokens_mask":true,"return_length":true,)"
      R"("return_truncated":true,)";
  const auto [options, status] = GENERATE_COPY(table<std::string, int>({
      {"", 200},
      {every_key + R"("offset_unit":"utf16",)", 200},
      {every_key + R"("truncation":true,"max_length":90,"padding":true,)"
                   R"("return_overflowing_tokens":true,"stride":3,)",
       200},
      {R"("max_length":30,"truncation_side":"left",)", 200},
      {R"("max_length":30,"truncation":"only_second",)", 400},
  }));
  const std::string body =
      '{' + options + R"("text":)" + (GENERATE(false, true) ? batch() : text_of(40'000)) + '}';
  CAPTURE(options);

  const Answer alone = TestServer(with_workers(1)).post("/tokenize", body);
  CHECK(alone.status == status);
  for (const std::size_t pool_size : {1, 4}) {
    TestServer server(with_workers(4, pool_size));
    CHECK((server.post("/tokenize", body).body == alone.body));
    CHECK(eventually([&] { return server.service().budget.used() == 0; }));
  }
}

TEST_CASE("values that are longer than is likely make more parts, not longer ones", "[spreading]") {
  const auto model = make_tiny_model();
  core::EncodeRequest request{model.get(), model->defaults(), {{"a b"}, {{{0, 1}, std::nullopt}}}};
  request.options.padding = tokenizers::Padding::Strategy::kFixed;
  request.options.max_length = 100'000;
  request.options.return_sequence_ids = true;  // Nearly all are null, and not a digit.
  core::EncodeTask task;
  encode_stepwise(task, request);
  core::AnswerWriter writer;
  writer.start(request, task.result());

  constexpr std::size_t kPartBytes = 64 * kKiB;
  api::SpreadAnswer spread(writer, kPartBytes, 3);
  std::string joined;
  const auto join_parts = [&](core::TaskContext& context) {
    for (bool is_done = false; !is_done;) {
      Output part;
      is_done = spread.next_part(part, context);
      CHECK(part.size() < kPartBytes + core::AnswerWriter::kStepTokens * sizeof "null");
      joined += view(part);
    }
  };
  if (GENERATE(false, true)) {
    core::ThreadCaches caches(0);
    Stepwise(caches, join_parts).run_to_end();
  } else {
    core::Instance instance;
    tokenizers::WordCache cache(0);
    core::DirectContext context(instance, cache);
    join_parts(context);
  }
  Output whole;
  REQUIRE(writer.step(whole, SIZE_MAX));
  CHECK((joined == view(whole)));
}

TEST_CASE("a client that leaves amid a spread answer leaves nothing behind", "[spreading]") {
  TestServer server(with_workers(4));
  {
    Client client(server.port());
    client.send(
        post_request("/tokenize", R"({"text":"a","padding":"max_length","max_length":20000000})"));
    REQUIRE(eventually([&] { return server.service().budget.used() > 4 * kMiB; }));
  }
  CHECK(eventually([&] { return server.service().budget.used() == 0; }));
  CHECK(server.metric(R"(tokserve_requests_total{route="/tokenize",status="499"})") == 1);
  CHECK(server.post("/tokenize", kSmallBody).body == kSmallAnswer);
}

}  // namespace
}  // namespace tokserve::test
