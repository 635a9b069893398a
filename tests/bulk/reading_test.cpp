#include <array>
#include <catch2/catch.hpp>
#include <random>
#include <string>
#include <string_view>

#include "tests/bulk/workbench.hpp"

namespace tokserve::bulk {
namespace {

using Catch::Contains;

// Prints what was read, without the counts.
std::string echo_of(const std::string& arguments) {
  return "encode --format counts --keep text " + arguments + R"( | sed 's/,"count":[0-9]*}$/}/')";
}

constexpr const char* kCleanTable = "id,text\n1,é 😀\n2,\"a, \"\"b\"\";\nc\"\n3,5\" d\n";
constexpr const char* kCleanRecords = R"({"text":"é 😀"}
{"text":"a, \"b\";\nc"}
{"text":"5\" d"}
)";

TEST_CASE_METHOD(Workbench, "a file reads the same however it was saved", "[bulk]") {
  const auto [name, content, expected] = GENERATE(table<std::string, std::string, std::string>({
      {"in.csv", kCleanTable, kCleanRecords},
      {"in.jsonl", kCleanRecords, kCleanRecords},
      {"in.txt", "é 😀\n \"b\n", "{\"text\":\"é 😀\"}\n{\"text\":\" \\\"b\"}\n"},
  }));
  const std::string saving =
      GENERATE("cat", R"({ printf '\xEF\xBB\xBF'; cat; })", R"(sed 's/$/\r/')", "head -c -1",
               R"({ printf '\n \n'; cat; printf '\r\n\n'; })", "iconv -f UTF-8 -t UTF-16",
               R"({ printf '\xFE\xFF'; sed 's/$/\r/' | iconv -f UTF-8 -t UTF-16BE; })",
               "iconv -f UTF-8 -t UTF-32", "gzip", "iconv -f UTF-8 -t UTF-16 | gzip");
  CAPTURE(name, saving);
  write("clean", content);
  output_of("cat clean | " + saving + " >" + name);
  CHECK(output_of(echo_of(name)) == expected);
}

TEST_CASE_METHOD(Workbench, "a table reads the same in any of its dialects", "[bulk]") {
  const std::string table = GENERATE(
      "id;text\n1;é 😀\n2;\"a, \"\"b\"\";\nc\"\n3;5\" d\n",
      "text\tid\né 😀\t1\n\"a, \"\"b\"\";\nc\"\t2\n5\" d\t3\n",
      "sep=;\n\"id\";\"text\"\n\"1\";\"é 😀\"\n\"2\";\"a, \"\"b\"\";\nc\"\n\"3\";\"5\"\" d\"\n",
      "Reviews, 2024\n\nID,Text \n1,é 😀\n2,\"a, \"\"b\"\";\nc\"\n3,5\" d\n",
      "Exported,2024-05-01\nid,text\n1,é 😀\n2,\"a, \"\"b\"\";\nc\"\n3,5\" d\n",
      "Author:,Jane\nid,text\n1,é 😀\n2,\"a, \"\"b\"\";\nc\"\n3,5\" d\n",
      "Reviews, as they were exported\nid,text\n1,é 😀\n2,\"a, \"\"b\"\";\nc\"\n3,5\" d\n",
      "Text of reviews,,\nid,TEXT,\n1,é 😀,\n,,\n2,\"a, \"\"b\"\";\nc\",\n3,5\" d,\n,,\n",
      "Text\nid;text\n1;é 😀\n2;\"a, \"\"b\"\";\nc\"\n3;5\" d\n",
      "Text,\nExported 2024,\n,\nid,text\n1,é 😀\n2,\"a, \"\"b\"\";\nc\"\n3,5\" d\n",
      "Format:,Text\nid,text\n1,é 😀\n2,\"a, \"\"b\"\";\nc\"\n3,5\" d\n",
      "Name:,text\nAda,é 😀\nBob,\"a, \"\"b\"\";\nc\"\nCy,5\" d\n",
      "id,text,\n1,é 😀,x\n2,\"a, \"\"b\"\";\nc\",\n3,5\" d\n",
      "Reviews\n\ntext\né 😀\n\"a, \"\"b\"\";\nc\"\n5\" d\n",
      "id, text\n1, é 😀\n2, \"a, \"\"b\"\";\nc\"\n3, 5\" d\n",
      "id,text\r\n1,é 😀\r\n2,\"a, \"\"b\"\";\nc\"\r\n3,5\" d\r\n",
      "id,text\r1,é 😀\r2,\"a, \"\"b\"\";\nc\"\r3,5\" d\r",
      "text\né 😀\n\"a, \"\"b\"\";\nc\"\n5\" d\n");
  CAPTURE(table);
  write("in.csv", table);
  CHECK(output_of(echo_of("in.csv")) == kCleanRecords);
}

TEST_CASE_METHOD(Workbench, "names, first bytes and flags say how to read", "[bulk]") {
  const auto [name, content, flags, text] =
      GENERATE(table<std::string, std::string, std::string, std::string>({
          {"data", R"({"Text":"a"})", "", "a"},
          {"data", R"({"TEXT":"b","text":"a"})", "", "a"},
          {"data", "id,text\n1,a\n", "", "a"},
          {"data", "\r\nid,text\r\n1,a\r\n", "", "a"},
          {"data", "Reviews\n\nid;text\n1;a\n", "", "a"},
          {"data", "id, text, label\n1, a, b\n", "", "a"},
          {"data", "text, as I said\n", "", "text, as I said"},
          {"data", "text\na\n", "--field text", "a"},
          {"in.txt", "a\n", "--field text", "a"},
          {"in.txt", "{a}\n", "", "{a}"},
          {"in.txt", "id\ttext\n1\ta\n", "--keep text --pair-field id", "a"},
          {"in.JSONL.zst", zstd_of("{\"text\":") + zstd_of("\"a\"}"), "", "a"},
          {"in.tsv", "id\ttext\n1\t\"a\" b\n", "--no-quoting", R"(\"a\" b)"},
          {"in.csv", "id:text\n1:a,b\n", "--delimiter :", "a,b"},
          {"in.csv", "text\n\"\"\n", "", ""},
          {"in.csv", "text\r\n\"a\r\nb\"\r\n", "--keep-crlf", R"(a\r\nb)"},
          {"in.csv", "text\n\"a\r\nb\"\n", "", R"(a\r\nb)"},
          {"in.csv", "text\ncaf\xE9\n", "--encoding windows-1252", "café"},
          {"in.txt", "\xE0\xE1", "--encoding windows-1255", "\u05D0\u05D1"},
          {"in.csv", "text\nxin", "--encoding windows-1258", "xin"},
          {"in.md",
           "\xEF\xBB\xBF"
           "a\r\n\r\nb",
           "--input-format files", R"(a\n\nb)"},
      }));
  CAPTURE(content);
  write(name, content);
  CHECK(output_of(echo_of(flags + ' ' + name)) == R"({"text":")" + text + "\"}\n");
}

TEST_CASE_METHOD(Workbench, "a line that may be a header is text, with a note", "[bulk]") {
  write("data", GENERATE("\ntext\na\n", "\nid, text\n1, a\n", "Prose\nimage,text\n"));
  const ShellResult result = run("encode data | wc -l");
  CHECK(result.out == "2\n");
  CHECK_THAT(result.err, Contains("if line 2 is a header, give --input-format csv"));
}

TEST_CASE_METHOD(Workbench, "a pause after blank lines does not hide the format", "[bulk]") {
  const std::string start = GENERATE(R"(\n \r\n)", R"(\xEF\xBB\xBF\n)");
  CHECK(output_of("{ printf '" + start + R"('; sleep 0.3; echo '{"text":"a"}'; } | )" +
                  echo_of("")) == "{\"text\":\"a\"}\n");
}

TEST_CASE_METHOD(Workbench, "a pause after a title does not hide the header", "[bulk]") {
  const std::string pipe =
      R"({ echo Reviews; sleep 0.3; echo id,text; sleep 0.1; echo 1,a; } | encode --format counts )";
  CHECK(output_of(pipe + ">a; " + pipe + "--output b; cat a b") ==
        "{\"count\":3}\n{\"count\":3}\n");
}

TEST_CASE_METHOD(Workbench, "a header after a title that was answered stops the run", "[bulk]") {
  CHECK_THAT(error_of(R"(mkfifo in out; encode <in >out & exec 3>in 4<out
                         echo Reviews >&3; read -r <&4; printf 'id,text\n1,a\n' >&3; wait $!)"),
             Contains("give --input-format csv"));
}

TEST_CASE_METHOD(Workbench, "a folder is its files in order, and others are named", "[bulk]") {
  write("data/b.txt", "b");
  write("data/a/z.txt", "a\nc");
  write("data/empty.txt", "");
  write("data/README.md", "d");
  write("data/.git/x.txt", "d");
  const ShellResult result = run(echo_of("data"));
  CHECK(result.out == "{\"text\":\"a\"}\n{\"text\":\"c\"}\n{\"text\":\"b\"}\n");
  CHECK_THAT(result.err, Contains("passed over 1 file") && Contains("README.md"));
  CHECK(output_of("for i in 0 1 2; do encode --input-format files --format counts --keep file "
                  "--shard $i/3 data; done") == R"({"file":"data/README.md","count":3}
{"file":"data/a/z.txt","count":4}
{"file":"data/b.txt","count":3}
{"file":"data/empty.txt","count":2}
)");
}

TEST_CASE_METHOD(Workbench, "shards in order are the whole, whatever the blocks", "[bulk]") {
  const unsigned seed = GENERATE(range(0U, 6U));
  CAPTURE(seed);
  std::mt19937 random(seed);
  // Each as it is in a quoted cell, and in JSON.
  constexpr auto kPieces = std::to_array<std::array<std::string_view, 2>>(
      {{"a", "a"}, {"\n", "\\n"}, {"\"\"", "\\\""}, {",", ","}, {"😀", "😀"}, {"9,b c", "9,b c"}});
  std::string table = "id,text\n";
  std::string records;
  for (int row = 0; row < 60; ++row) {
    std::string cell;
    std::string text;
    for (auto left = random() % (row == 30 ? 400 : 9); left > 0; --left) {
      const auto& piece = kPieces[random() % kPieces.size()];
      cell += piece[0];
      text += piece[1];
    }
    table += std::to_string(row) + ",\"" + cell + "\"\n";
    records += R"({"text":")" + text + "\"}\n";
  }
  write("a.csv", table);
  write("b.jsonl", records);
  write("c.jsonl.zst", zstd_of(records));
  output_of("gzip -k a.csv; iconv -f UTF-8 -t UTF-16 b.jsonl >d.jsonl");

  const auto in_shards = [&](const std::string& inputs, unsigned count) {
    const std::string flags = "--shard $i/" + std::to_string(count) + " --block-bytes " +
                              std::to_string(1 + random() % 300) + " --workers " +
                              std::to_string(1 + random() % 4) + ' ';
    return output_of("for i in $(seq 0 " + std::to_string(count - 1) + "); do " +
                     echo_of(flags + inputs) + "; done");
  };
  CHECK(in_shards("a.csv b.jsonl c.jsonl.zst a.csv.gz d.jsonl", 2 + seed) ==
        records + records + records + records + records);
  CHECK(in_shards(seed % 2 == 0 ? "a.csv.gz" : "c.jsonl.zst", 3) == records);
}

TEST_CASE_METHOD(Workbench, "a cut may fall on any byte, and shards are even", "[bulk]") {
  write("in.txt",
        "\xEF\xBB\xBF"
        "a\r\nb\n\nc");
  CHECK(output_of("for i in {0..11}; do " + echo_of("--shard $i/12 in.txt") + "; done") ==
        "{\"text\":\"a\"}\n{\"text\":\"b\"}\n{\"text\":\"c\"}\n");
  CHECK(output_of(R"(seq 1000 1999 >n.txt; gzip -k n.txt
                     for f in n.txt n.txt.gz; do encode --shard 1/2 $f | wc -l; done |
                       awk '{ print ($1 > 490 && $1 < 510) }')") == "1\n1\n");
}

}  // namespace
}  // namespace tokserve::bulk
