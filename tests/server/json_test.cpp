#include <catch2/catch.hpp>
#include <cstdint>
#include <string>
#include <vector>

#include "server/json/reader.hpp"
#include "server/json/writer.hpp"
#include "server/native/answer_writer.hpp"
#include "server/native/request.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve {
namespace {

JsonValue parse(JsonParser& parser, const std::string& json) {
  const std::string padded = json + std::string(JsonParser::kPadding, ' ');
  return parser.parse_object({padded.data(), json.size()});
}

TEST_CASE("the table writes numbers as std::to_string does", "[json]") {
  std::vector<std::uint32_t> numbers = {1'000'000, 1'000'001, 999'999'999, 4'294'967'295};
  for (std::uint32_t number = 0; number < 400'000; ++number) numbers.push_back(number);
  std::string expected;
  for (const std::uint32_t number : numbers) expected += std::to_string(number) + ',';

  Output out;
  append_numbers(out, numbers);
  CHECK(bool(view(out) == expected));

  out.clear();
  append_offsets(out, std::vector<Offset>{{0, 7}, {4'294'967'294, 4'294'967'295}});
  CHECK(view(out) == "[0,7],[4294967294,4294967295],");
}

TEST_CASE("a written string reads back the same", "[json]") {
  std::string text = "é😀";
  for (int code = 0; code < 128; ++code) text += static_cast<char>(code);
  Output out;
  append(out, R"({"key":)");
  append_json_string(out, text);
  append(out, "}");
  JsonParser parser;
  CHECK(parse(parser, std::string(view(out))).member("key")->string() == text);
}

TEST_CASE("a body may nest 128 levels and no more", "[json]") {
  const auto nested = [](std::size_t levels) {
    return R"({"a":)" + std::string(levels - 1, '[') + '0' + std::string(levels - 1, ']') + '}';
  };
  JsonParser parser;
  CHECK_NOTHROW(parse(parser, nested(128)));
  CHECK_THROWS_WITH(parse(parser, nested(129)), Catch::Contains("deeper than 128"));
}

TEST_CASE("an answer is the same wherever its steps fall", "[json]") {
  ModelRegistry models;
  std::vector<std::unique_ptr<Model>> loaded;
  loaded.push_back(test::make_tiny_model());
  models.publish(std::move(loaded));
  JsonParser parser;
  const JsonValue body = parse(parser, R"({"text": ["a bs c d a b c d", "", ["é", "\" b"]],
      "truncation": true, "padding": true, "return_overflowing_tokens": true, "stride": 1,
      "return_offsets_mapping": true, "return_tokens": true, "return_word_ids": true,
      "return_sequence_ids": true, "return_special_tokens_mask": true, "return_length": true,
      "return_truncated": true})");
  EncodeRequest request;
  read_native_request(body, models, {}, request);
  EncodeTask task;
  task.start(request, {});
  ThreadCaches caches(0);
  Slice slice(caches, Clock::time_point::max());
  REQUIRE(task.run(slice));

  const auto write_in_steps_of = [&](std::size_t tokens) {
    AnswerWriter writer;
    writer.start(request, task.result());
    std::string answer;
    for (bool is_done = false; !is_done;) {
      Output part;
      is_done = writer.step(part, tokens);
      answer += view(part);
    }
    return answer;
  };
  for (std::size_t tokens = 1; tokens < 20; ++tokens) {
    CHECK(write_in_steps_of(tokens) == write_in_steps_of(AnswerWriter::kStepTokens));
  }
}

}  // namespace
}  // namespace tokserve
