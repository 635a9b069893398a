#include <algorithm>
#include <array>
#include <catch2/catch.hpp>
#include <cmath>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "base/errors.hpp"
#include "base/json_writer.hpp"
#include "chat/values/arena.hpp"
#include "core/json/answer_writer.hpp"
#include "core/json/reader.hpp"
#include "core/json/unescape.hpp"
#include "server/api/native/request.hpp"
#include "tests/serving_support/stepwise.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::test {
namespace {

core::JsonValue parse(core::JsonParser& parser, const std::string& json) {
  const std::string padded = json + std::string(core::JsonParser::kPadding, ' ');
  return parser.parse_object({padded.data(), json.size()});
}

// Every key and value, in order.
std::string outline(core::JsonValue value) {
  std::string all;
  if (value.is_list())
    value.for_each_element([&](core::JsonValue child) { all += outline(child); });
  if (value.is_object()) {
    value.for_each_member(
        [&](std::string_view key, core::JsonValue child) { (all += key) += outline(child); });
  }
  return '(' + value.description() + all + std::string(value.string().value_or("")) + ')';
}

template <typename Parse>
std::string outline_or_error(const Parse& parse) {
  try {
    return outline(parse());
  } catch (const InputError&) {
    return "error";
  }
}

// Of any size around that of a long string, and now and then far more.
std::string random_string(std::mt19937& random) {
  static constexpr auto kParts = std::to_array<std::string_view>(
      {"a",     "n",     "u",     "7",         " ",         "word ",     "é",
       "😀",    "\x7f",  R"(\n)", R"(\t)",     R"(\r)",     R"(\")",     R"(\\)",
       R"(\/)", R"(\b)", R"(\f)", R"(\u0000)", R"(\u00e9)", R"(\uFFFF)", R"(\uD83d\ude00)"});
  const std::size_t size = random() % (random() % 4 == 0 ? 600 : 90);
  const std::size_t kinds = 1 + random() % kParts.size();
  std::string text;
  while (text.size() < size) text += kParts[random() % kinds];
  return '"' + text + '"';
}

TEST_CASE("a body that is decoded in place reads as simdjson reads it, or fails too", "[json]") {
  constexpr auto kFaults = std::to_array<std::string_view>(
      {"\"", "\\", "\n", "\x1f", "\xC3", R"(\x)", R"(\u12)", R"(\ud800)", R"(\udc00)",
       R"(\ud800\u0041)", R"(\udc00\udc00)"});
  const tokenizers::Kernel kernel = GENERATE(from_range(tokenizers::supported_kernels()));
  CAPTURE(tokenizers::kernel_name(kernel));
  std::mt19937 random(1);
  core::JsonParser plain;
  core::JsonParser in_place;
  std::size_t errors = 0;
  for (int n = 0; n < 4000; ++n) {
    std::string json = '{' + random_string(random) + ":[";
    if (n % 50 == 0) json += test::repeated(R"("w",)", 300);
    while (json.size() < 600) json += random_string(random) + (random() % 5 == 0 ? ",1," : ",");
    json += R"(null],"text":)" + random_string(random) + '}';
    if (n % 3 == 1) json.insert(random() % json.size(), kFaults[random() % kFaults.size()]);
    if (n % 9 == 2) json.resize(json.size() - random() % 80);
    CAPTURE(json);

    const std::string expected = outline_or_error([&] { return parse(plain, json); });
    std::string body = json + std::string(core::JsonParser::kPadding, "\"\\n}"[random() % 4]);
    const std::string padding = body.substr(json.size());
    REQUIRE(outline_or_error([&] {
              return in_place.parse_body({body.data(), json.size()}, kernel, {});
            }) == expected);
    REQUIRE(body.ends_with(padding));  // The next request may be there.
    errors += expected == "error" ? 1 : 0;
  }
  CHECK(errors > 1000);
  CHECK(errors < 2000);
}

TEST_CASE("every kernel unescapes a string in place as the parser does", "[json]") {
  const tokenizers::Kernel kernel = GENERATE(from_range(tokenizers::supported_kernels()));
  std::mt19937 random(2);
  core::JsonParser parser;
  for (int n = 0; n < 1000; ++n) {
    const std::string quoted = random_string(random);
    CAPTURE(tokenizers::kernel_name(kernel), quoted);
    std::string padded = quoted + std::string(core::JsonParser::kPadding, ' ');
    const core::Unescaped string = core::unescape_in_place({&padded[1], quoted.size() - 1}, kernel);
    REQUIRE(string.text == parse(parser, R"({"text":)" + quoted + '}').member("text")->string());
    REQUIRE(string.source_bytes == quoted.size() - 2);
  }
}

TEST_CASE("a written string reads back the same", "[json]") {
  std::string text = "é😀";
  for (int code = 0; code < 128; ++code) text += static_cast<char>(code);
  Output out;
  append(out, R"({"key":)");
  append_json_string(out, text);
  append(out, "}");
  core::JsonParser parser;
  CHECK(parse(parser, std::string(view(out))).member("key")->string() == text);
}

TEST_CASE("a body's numbers are those that Python reads", "[json]") {
  // A long string and a number of 64 bits must both survive beside the numbers that are taken out.
  const std::string text = test::repeated("NaN 1e999 ", 60);
  const std::string json = R"({"NaN\"":"-Infinity","text":")" + text +
                           R"(","v":[NaN,-Infinity,1.5e999,-18446744073709552000,)"
                           R"(18446744073709551615,9223372036854775808,7,0.5]})";
  std::string padded = json + std::string(core::JsonParser::kPadding, ' ');
  core::JsonParser parser;
  const core::JsonValue body = parser.parse_body(
      {padded.data(), json.size()}, GENERATE(from_range(tokenizers::supported_kernels())), {});
  CHECK(body.member("NaN\"")->string() == "-Infinity");
  CHECK(body.member("text")->string() == text);

  const core::JsonValue list = *body.member("v");
  chat::Arena arena;
  const auto items = list.to_chat_value(arena).items();
  CHECK(std::isnan(items[0].as_real()));
  CHECK(items[1].as_real() == -HUGE_VAL);
  CHECK(items[2].as_real() == HUGE_VAL);
  CHECK(items[3].text() == "-18446744073709552000");
  CHECK(items[5].text() == "9223372036854775808");
  CHECK(list.element(4)->whole_number() == UINT64_MAX);
  CHECK(list.element(6)->number() == 7);
  for (std::size_t index = 0; index < 4; ++index) {
    const core::JsonValue wide = *list.element(index);
    CHECK_FALSE((wide.whole_number() || wide.integer() || wide.number() || wide.string()));
  }
  CHECK(list.element(2)->description() == "1.5e999");
  // Nothing of them is left for the next body.
  CHECK(parse(parser, R"({"v":9223372036854775808})").member("v")->whole_number() == 1ULL << 63U);
}

TEST_CASE("a number that Python would not read is refused", "[json]") {
  const std::string number = GENERATE("nan", "-NaN", "+Infinity", "Infinity1", "NaN NaN", "01e999",
                                      "1.e999", "1e999e", "0123456789012345678901", "{NaN:1}");
  core::JsonParser parser;
  CHECK_THROWS_WITH(parse(parser, R"({"a":NaN,"b":)" + number + '}'),
                    Catch::Contains("not valid JSON"));
}

TEST_CASE("the stand-ins of a body's numbers are announced before they are made", "[json]") {
  const std::string json = R"({"v":[)" + test::repeated("NaN,", 100'000) + "0]}";
  std::string padded = json + std::string(core::JsonParser::kPadding, ' ');
  core::JsonParser parser;
  std::size_t announced = 0;
  (void)parser.parse_body({padded.data(), json.size()}, tokenizers::best_kernel(),
                          [&](std::size_t bytes) { announced = bytes; });
  CHECK(announced >= parser.allocated_bytes());
}

TEST_CASE("a body may nest 128 levels and no more", "[json]") {
  const auto nested = [](std::size_t levels) {
    return R"({"a":)" + std::string(levels - 1, '[') + '0' + std::string(levels - 1, ']') + '}';
  };
  core::JsonParser parser;
  CHECK_NOTHROW(parse(parser, nested(128)));
  CHECK_THROWS_WITH(parse(parser, nested(129)), Catch::Contains("deeper than 128"));
}

TEST_CASE("an answer is the same wherever its steps fall", "[json]") {
  const core::ModelSet models({test::make_tiny_model()});
  core::JsonParser parser;
  const core::JsonValue body = parse(parser, R"({"text": ["a bs c d a b c d", "", ["é", "\" b"]],
      "truncation": true, "padding": true, "return_overflowing_tokens": true, "stride": 1,
      "return_offsets_mapping": true, "return_tokens": true, "return_word_ids": true,
      "return_sequence_ids": true, "return_special_tokens_mask": true, "return_length": true,
      "return_truncated": true})");
  core::EncodeRequest request;
  api::read_native_request(body, models, {}, request);
  core::EncodeTask task;
  encode_stepwise(task, request);

  const auto write_in_steps_of = [&](std::size_t tokens) {
    core::AnswerWriter writer;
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
    CHECK(write_in_steps_of(tokens) == write_in_steps_of(core::AnswerWriter::kStepTokens));
  }
}

}  // namespace
}  // namespace tokserve::test
