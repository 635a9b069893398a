#include <catch2/catch.hpp>
#include <string>

#include "tests/bulk/workbench.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::bulk {
namespace {

using Catch::Contains;

// Turns JSON Lines into one array, with `between` after each comma.
std::string array_of(const std::string& lines, const std::string& between) {
  std::string array = '[' + between;
  for (const char letter : lines.substr(0, lines.size() - 1)) {
    array += letter == '\n' ? ',' + between : std::string(1, letter);
  }
  return array + between + ']';
}

TEST_CASE_METHOD(Workbench, "an array of records reads as JSON Lines do", "[bulk]") {
  const std::string lines = R"({"id":[1,{"a":"],"}],"text":"a \"],[{\\"}
{"text":"b\\\\","id":"\\\""}
)" + numbered_records(300);
  write("in.jsonl", lines);
  write("in.json", array_of(lines, GENERATE("", "\n", "\r\n\t  ")));
  const std::string script =
      GENERATE("$e in.json", "$e --block-bytes 1 --kernel scalar in.json", "cat in.json | $e",
               "gzip in.json; $e in.json.gz", "iconv -t UTF-16 in.json | $e",
               "cp in.json in.jsonl; $e --input-format jsonl in.jsonl",
               "for i in 0 1 2; do $e --shard $i/3 --block-bytes 99 in.json; done",
               "for i in 0 1; do gzip <in.json | $e --shard $i/2; done");
  const std::string expected = output_of("encode --keep id in.jsonl");
  CHECK(output_of("e='encode --keep id'; " + script) == expected);
}

TEST_CASE_METHOD(Workbench, "a shard of an array may start on any byte", "[bulk]") {
  write("in.json", "\xEF\xBB\xBF [\n {\n  \"text\": \"a\"\n } ,{\"text\":\"],\"}\n]\n\n");
  CHECK(output_of("for i in {0..47}; do encode --format counts --keep text --shard $i/48 in.json; "
                  "done | cut -d '\"' -f 4") == "a\n],\n");
}

TEST_CASE_METHOD(Workbench, "an empty array has no records", "[bulk]") {
  write("in.json", GENERATE("[]", " [ ]\n", "[\n\n]\n"));
  CHECK(output_of("encode in.json; encode <in.json").empty());
}

TEST_CASE_METHOD(Workbench, "an array is answered while it is still coming", "[bulk]") {
  CHECK(
      output_of(R"({ echo '['; sleep 0.1; yes '{"text":"a"},' | tr -d '\n' || true; } 2>/dev/null |
                       encode --format counts | head -n 1)") == "{\"count\":3}\n");
}

TEST_CASE_METHOD(Workbench, "decode reads an array, and passes over what it does not use",
                 "[bulk]") {
  write("in.json",
        R"([{"loss": NaN, "id": 1.50, "input_ids": [4, 5]}, {"id": 2, "input_ids": []}])");
  CHECK(output_of("decode --keep id in.json") ==
        "{\"id\":1.50,\"text\":\"a b\"}\n{\"id\":2,\"text\":\"\"}\n");
}

TEST_CASE_METHOD(Workbench, "a bad record of an array has its lines and number", "[bulk]") {
  const std::string good = "{\n\"text\": \"a\"\n}";
  write("in.json", "[\n" + test::repeated(good + ",\n", 100) + "{\n\"text\": \"" +
                       test::repeated("\\\"]", 500) + "\"\n},\n7,\n{\n\"text\": oops\n},\n" + good +
                       ",\n]");
  const std::string flags = GENERATE("", "--block-bytes 1", "--shard 1/2 --block-bytes 50");
  const ShellResult result = run("encode --on-error skip --max-record-bytes 1KiB in.json " + flags);
  CHECK(result.code == 0);
  CHECK_THAT(result.err,
             Contains("in.json:302-304: record 101: the record is larger than") &&
                 Contains("in.json:305: record 102: the record must be a JSON object, not 7") &&
                 Contains("in.json:306-308: record 103: the record is not valid JSON: expected a "
                          "value at its byte 11") &&
                 Contains("in.json:312: record 105: ") && Contains("a comma too many") &&
                 Contains("skipped 4 bad records"));
}

TEST_CASE_METHOD(Workbench, "a broken array stops even a run that skips", "[bulk]") {
  const auto [end, message] = GENERATE(table<std::string, std::string>({
      {"", "its array is cut short"},
      {",\n", "never closed, in the record at line 3, byte 17 of the file"},
      {",\n{\"text\":\"5\" d\"},\n{\"text\":\"a\"}]", "in the record at line 3, byte 17"},
      {",\n{\"text\":\"" + test::repeated("a", 300'000), "in the record at line 3, byte 17"},
      {"]\n[{\"text\":\"a\"}]", "more follows the end of its array, at line 3, byte 17"},
  }));
  write("in.json", "[\n{\"text\":\"a\"}" + end);
  CHECK_THAT(error_of("encode --on-error skip --max-record-bytes 1KiB --output out in.json"),
             Contains("in.json: ") && Contains(message));
  CHECK(names().size() == 1);
}

TEST_CASE_METHOD(Workbench, "a first line with a bracket need not start an array", "[bulk]") {
  write("in.jsonl",
        std::string(GENERATE("[]", "[INFO] Go", R"([{"a":1}])")) + "\n{\"text\":\"a\"}");
  CHECK(output_of("encode --format counts --on-error skip in.jsonl") == "{\"count\":3}\n");
  CHECK(output_of(R"(printf '[ ] a\n[1] b\n' | encode | wc -l)") == "2\n");
}

TEST_CASE_METHOD(Workbench, "a value that is not used does not matter, and is kept as written",
                 "[bulk]") {
  const std::string value =
      GENERATE(as<std::string>{}, "NaN", "[Infinity,-Infinity]", "1e999", "-0", "1.10", "1E+2",
               "340282366920938463463374607431768211455", "0.12345678901234567890", R"("\ud83d")",
               R"("\u00e9\/ \\")", R"({"\udc00":{"a":1,"a":[]}})",
               '"' + test::repeated(R"(a\n\ud800 )", 200) + '"',
               test::repeated(R"([{"a":)", 50'000) + "0" + test::repeated("}]", 50'000));
  const std::string kept = R"({"m":)" + value;
  write("in.jsonl",
        kept + R"(,"text":"a"})" + '\n' + R"({"\ud800":0, "text": "a", "m": )" + value + " }");
  for (const std::string encode : {"encode in.jsonl", "encode in.jsonl --kernel scalar"}) {
    CHECK(output_of(encode + " --format counts") == test::repeated("{\"count\":3}\n", 2));
    CHECK(output_of(encode + " --format counts --keep m") ==
          test::repeated(kept + ",\"count\":3}\n", 2));
  }
  CHECK(output_of("encode --keep m --output o.npy in.jsonl; cat o.kept.jsonl") ==
        test::repeated(kept + "}\n", 2));
}

TEST_CASE_METHOD(Workbench, "a kept value loses only the space between its parts", "[bulk]") {
  write("in.json", "[{\"m\": {\n \"a b\" : [ 1.0,\r\n\t\" \\\" \" ]\n}, \"text\": \"\\u0061\"}]");
  CHECK(output_of("encode --format counts --keep m --keep TEXT in.json") ==
        R"({"m":{"a b":[1.0," \" "]},"TEXT":"\u0061","count":3})"
        "\n");
}

TEST_CASE_METHOD(Workbench, "a key is found however it is spelled, and the last counts", "[bulk]") {
  write("in.jsonl", R"({"\u00e9":"a b"}
{"é":"a","m":{"é":"c"},"é":"a b"}
{"é":"a b","é":null})");
  CHECK(output_of("encode --format counts --field é in.jsonl") ==
        test::repeated("{\"count\":4}\n", 3));
}

TEST_CASE_METHOD(Workbench, "a malformed record is bad wherever its fault is", "[bulk]") {
  const std::string value = GENERATE("", "nan", "01", "1.", "-", "1e", "[1,]", "[1}", "{1:2}",
                                     R"({"a"})", "1 2", R"("a{"id":"b")", R"("\x")", "\"\t\"");
  write("in.jsonl", R"({"text":"a","m":)" + value + '}');
  CHECK_THAT(error_of("encode --keep m in.jsonl"), Contains(":1: the line is not valid JSON: "));
}

}  // namespace
}  // namespace tokserve::bulk
