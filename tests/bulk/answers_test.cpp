#include <catch2/catch.hpp>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

#include "tests/bulk/workbench.hpp"
#include "tests/serving_support/test_server.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::bulk {
namespace {

using Catch::Contains;
using Numbers = std::vector<std::int64_t>;
using FileNames = std::vector<std::string>;

constexpr const char* kThreeTexts = R"({"id":7,"text":"a"}
{"id":"x","text":"a b c d"}
{"id":null,"text":"bs"}
)";

template <typename T>
void check_array(const std::string& file, const std::string& shape, const Numbers& expected) {
  constexpr std::size_t kHeaderBytes = 128;
  std::string header = std::string("\x93NUMPY\1\0\x76\0", 10) + "{'descr': '<i" +
                       std::to_string(sizeof(T)) + "', 'fortran_order': False, 'shape': " + shape +
                       ", }";
  header.resize(kHeaderBytes - 1, ' ');
  REQUIRE(file.substr(0, kHeaderBytes) == header + '\n');
  Numbers values;
  for (std::size_t at = kHeaderBytes; at < file.size(); at += sizeof(T)) {
    T value = 0;
    std::memcpy(&value, &file[at], sizeof value);
    values.push_back(value);
  }
  CHECK(values == expected);
}

TEST_CASE_METHOD(Workbench, "each line is the server's answer to that text", "[bulk]") {
  const auto [flags, fields] = GENERATE(table<std::string, std::string>({
      {"", ""},
      {"--truncation", R"(,"truncation":true)"},
      {"--max-length 4 --truncation_side=left", R"(,"max_length":4,"truncation_side":"left")"},
      {"--padding max_length --padding-side left --pad-token d --pad-to-multiple-of 5",
       R"(,"padding":"max_length","padding_side":"left","pad_token":"d","pad_to_multiple_of":5)"},
      {"--max-length 5 --return-overflowing-tokens --stride 1 --return-truncated --return-length",
       R"(,"max_length":5,"return_overflowing_tokens":true,"stride":1,"return_truncated":true,
          "return_length":true)"},
      {"--no-add-special-tokens --return-attention-mask false --return-token-type-ids=False",
       R"(,"add_special_tokens":false,"return_attention_mask":false,"return_token_type_ids":false)"},
      {"--return-offsets-mapping --offset-unit utf16 --return-tokens --split-special-tokens",
       R"(,"return_offsets_mapping":true,"offset_unit":"utf16","return_tokens":true,
          "split_special_tokens":true)"},
      {"--pair-field other --return-word-ids --return-sequence-ids --return-special-tokens-mask",
       R"(,"text_pair":"c d","return_word_ids":true,"return_sequence_ids":true,
          "return_special_tokens_mask":true)"},
  }));
  const test::TestServer server;
  std::string records;
  std::string answers;
  for (const std::string& text : {std::string(), std::string(R"(😀 \"as\"\n[SEP] \u00e9)"),
                                  test::repeated(R"(a b\tcs )", 200)}) {
    records += R"({"other":"c d","text":")" + text + "\"}\n";
    const std::string body = std::string(R"({"text":")").append(text).append("\"").append(fields);
    answers += server.post("/tokenize", body + '}').body + '\n';
  }
  write("in.jsonl", records);
  CHECK(output_of("encode " + flags + " in.jsonl") == answers);
}

TEST_CASE_METHOD(Workbench, "words come as lists, and an empty pair is none", "[bulk]") {
  write("in.jsonl", R"({"w":["a b","c"],"p":[]}
{"w":["a"],"p":null}
{"w":["a"],"p":["d"]})");
  CHECK(output_of("encode --field w --pair-field p --is-split-into-words --return-word-ids "
                  "--no-return-attention-mask --no-return-token-type-ids in.jsonl") ==
        R"({"input_ids":[2,4,5,6,3],"word_ids":[null,0,0,1,null]}
{"input_ids":[2,4,3],"word_ids":[null,0,null]}
{"input_ids":[2,4,3,7,3],"word_ids":[null,0,null,0,null]}
)");
}

TEST_CASE_METHOD(Workbench, "kept values come first, as they were", "[bulk]") {
  const std::string kept = R"({"id":9007199254740993,"m":{"k":[1.5,-2,true,null,"\"\n"],"e":{}},)";
  write("in.jsonl", kept + R"("text":"a"})");
  CHECK(output_of("encode --keep id --keep m in.jsonl") ==
        kept + std::string(test::kSmallAnswer.substr(1)) + '\n');
}

TEST_CASE_METHOD(Workbench, "longest padding is of all input, in any block or shard", "[bulk]") {
  write("in.jsonl", kThreeTexts);
  const std::string encode =
      "encode --padding --no-return-attention-mask --no-return-token-type-ids ";
  const std::string script = GENERATE_COPY(
      encode + "in.jsonl", encode + "--block-bytes 1 --workers 3 --pool-size 1 in.jsonl",
      "cat in.jsonl | " + encode,
      "for i in 0 1 2; do cat in.jsonl | " + encode + "--shard $i/3; done");
  CHECK(output_of(script) == R"({"input_ids":[2,4,3,0,0,0]}
{"input_ids":[2,4,5,6,7,3]}
{"input_ids":[2,5,8,3,0,0]}
)");
}

TEST_CASE_METHOD(Workbench, "uneven rows are flat with bounds, and padded ones 2-D", "[bulk]") {
  write("in.jsonl", kThreeTexts);
  output_of("encode --output o.npy --keep id --return-offsets-mapping --return-length in.jsonl");
  check_array<std::int32_t>(read("o.npy"), "(13,)", {2, 4, 3, 2, 4, 5, 6, 7, 3, 2, 5, 8, 3});
  check_array<std::int64_t>(read("o.bounds.npy"), "(4,)", {0, 3, 9, 13});
  check_array<std::int32_t>(read("o.length.npy"), "(3,)", {3, 6, 4});
  CHECK_THAT(read("o.offset_mapping.npy"), Contains("(13, 2)"));
  CHECK(read("o.kept.jsonl") == "{\"id\":7}\n{\"id\":\"x\"}\n{\"id\":null}\n");

  output_of(
      "encode --output o.npy --truncation --padding max_length --max-length 4 --block-bytes 1 "
      "--return-overflowing-tokens --return-word-ids in.jsonl");
  check_array<std::int32_t>(read("o.npy"), "(4, 4)",
                            {2, 4, 3, 0, 2, 4, 5, 3, 2, 6, 7, 3, 2, 5, 8, 3});
  check_array<std::int32_t>(read("o.word_ids.npy"), "(4, 4)",
                            {-1, 0, -1, -1, -1, 0, 1, -1, -1, 2, 3, -1, -1, 0, 0, -1});
  check_array<std::int64_t>(read("o.overflow_to_sample_mapping.npy"), "(4,)", {0, 1, 1, 2});
  // None of the first run's files is left to be taken for the second's.
  CHECK(names() ==
        FileNames{"in.jsonl", "o.npy", "o.overflow_to_sample_mapping.npy", "o.word_ids.npy"});
}

TEST_CASE_METHOD(Workbench, "empty input makes an empty output of the right shape", "[bulk]") {
  const std::string name = GENERATE("in.jsonl", "in.csv", "in.txt", "in");
  write(name, GENERATE("", "\n\r\n"));
  CHECK(output_of("encode " + name).empty());
  output_of("encode --output flat.npy " + name);
  check_array<std::int32_t>(read("flat.npy"), "(0,)", {});
  check_array<std::int64_t>(read("flat.bounds.npy"), "(1,)", {0});
  output_of("encode --padding max_length --output padded.npy " + name);
  check_array<std::int32_t>(read("padded.npy"), "(0, 8)", {});
}

TEST_CASE_METHOD(Workbench, "rows far larger than their text come whole and in order", "[bulk]") {
  write("in.txt", test::repeated("a\nb\n", 20));
  output_of("encode --padding max_length --max-length 100000 --output o.npy in.txt");
  const std::string rows = read("o.npy").substr(128);
  REQUIRE(rows.size() == 40 * 400'000);
  for (std::size_t row = 0; row < 40; ++row)
    CHECK(rows[row * 400'000 + 4] == (row % 2 == 0 ? 4 : 5));
}

TEST_CASE_METHOD(Workbench, "counts come with a summary and a closing line", "[bulk]") {
  write("in.txt", "a\n\na b\n" + test::repeated("c ", 7));
  const ShellResult result = run("encode --format counts in.txt");
  CHECK(result.out == "{\"count\":3}\n{\"count\":4}\n{\"count\":9}\n");
  CHECK_THAT(result.err, Contains("3 documents, 16 tokens") && Contains("MB/s") &&
                             Contains("% on input") && Contains("1 blank line"));
  CHECK_THAT(result.err, Contains("min 3, median 4, mean 5.3, p90 9, p99 9, max 9") &&
                             Contains("1 row (33.3%) over the limit of 8"));
  CHECK_THAT(run("encode --format counts --max-length 3 in.txt").err, Contains("2 rows (66.7%)"));
}

TEST_CASE_METHOD(Workbench, "the closing line counts the records that were truncated", "[bulk]") {
  write("in.txt", test::repeated("a b\na b c\na b c d\n", 400));
  CHECK_THAT(run("encode --max-length 4 --block-bytes 99 --output o.npy in.txt").err,
             Contains("; truncated 800 records"));
  CHECK_THAT(run("encode --truncation in.txt").err, !Contains("truncated"));
  CHECK(run("encode --max-length 4 --text 'a b c'").err == "tokserve: truncated 1 record\n");
  CHECK(run("encode --max-length 4 --text 'a b'").err.empty());
}

TEST_CASE_METHOD(Workbench, "a typed text is shown as tokens, and typed ids as text", "[bulk]") {
  CHECK(output_of("encode --text 'a bs'") == R"(     id  offsets    token
      2             [CLS]
      4  0-1        a
      5  2-3        b
      8  3-4        ##s
      3             [SEP]
5 tokens
)");
  CHECK(output_of("encode --text a --format jsonl") == std::string(test::kSmallAnswer) + '\n');
  CHECK_THAT(output_of("encode --text --help"), Contains("[UNK]"));
  CHECK(output_of("decode 2 4 5 8 3") == "[CLS] a bs [SEP]\n");
  CHECK(output_of("decode --skip-special-tokens '[2, 4, 3]'") == "a\n");
  CHECK(output_of("decode '[[4, 5],\n [4]]'") == "a b\na\n");
}

TEST_CASE_METHOD(Workbench, "a large file has the bytes that a pipe gets", "[bulk]") {
  write("in.jsonl", numbered_records(20'000));
  const std::string encode =
      "encode --keep id in.jsonl --block-bytes " + std::string(GENERATE("1000", "50000", "1MiB"));
  CHECK(output_of(encode + " --output out; " + encode + " | cmp - out; wc -l <out") == "20000\n");
}

TEST_CASE_METHOD(Workbench, "decode reads what encode writes", "[bulk]") {
  write("in.jsonl", kThreeTexts);
  const std::string decode = " in.jsonl | decode --skip-special-tokens";
  CHECK(output_of("encode --keep id" + decode + " --keep id") == kThreeTexts);
  CHECK(output_of("encode --max-length 4 --return-overflowing-tokens" + decode) ==
        "{\"text\":[\"a\"]}\n{\"text\":[\"a b\",\"c d\"]}\n{\"text\":[\"bs\"]}\n");
}

TEST_CASE_METHOD(Workbench, "a line from a slow pipe is answered before the next", "[bulk]") {
  CHECK(output_of(R"(coproc encode --format counts
                     for text in a 'a b'; do
                       echo "$text" >&"${COPROC[1]}"; read -r line <&"${COPROC[0]}"; echo "$line"
                     done)") == "{\"count\":3}\n{\"count\":4}\n");
}

TEST_CASE_METHOD(Workbench, "each command's help has examples", "[bulk]") {
  const std::string command = GENERATE("serve", "encode", "decode", "pull", "healthcheck");
  CHECK_THAT(output_of("tokserve " + command + " --help"),
             Contains("Examples:\n  tokserve " + command));
}

}  // namespace
}  // namespace tokserve::bulk
