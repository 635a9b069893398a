#include <catch2/catch.hpp>
#include <string>

#include "tests/bulk/workbench.hpp"

namespace tokserve::bulk {
namespace {

using Catch::Contains;

constexpr const char* kTwoSections = "# a\n\nb b\n\n## c\n\nd d\n";

TEST_CASE_METHOD(Workbench, "a Markdown file's chunks have their headings", "[chunk]") {
  write("clean.md", kTwoSections);
  const std::string make = GENERATE("cp clean.md a.md", "sed 's/$/\\r/' clean.md > a.md",
                                    "tr '\\n' '\\r' < clean.md > a.md",
                                    "iconv -t UTF-16 clean.md > a.md", "gzip < clean.md > a.md");
  const ShellResult result = run(make + "; chunk --max-tokens 8 a.md");
  CHECK(
      result.out ==
      R"({"file":"a.md","index":0,"text":"# a\n\nb b\n\n","start":0,"end":10,"count":6,"headings":["a"]})"
      "\n"
      R"({"file":"a.md","index":1,"text":"## c\n\nd d\n","start":10,"end":20,"count":7,"headings":["a","c"]})"
      "\n");
  CHECK_THAT(result.err, Contains("1 document, 2 chunks, 13 tokens"));
}

TEST_CASE_METHOD(Workbench, "a file's name gives its format, unless a flag does", "[chunk]") {
  write("a.md", kTwoSections);
  CHECK(output_of("chunk --format text a.md").find("headings") == std::string::npos);
  CHECK(output_of("chunk < a.md").find("headings") == std::string::npos);
  CHECK_THAT(output_of("chunk --format markdown < a.md"), Contains(R"("headings":["a","c"])"));

  write("a.py", "a\n  b. C\nc\n  d\n\n  d\n");
  CHECK(output_of("chunk a.py") == output_of("chunk --format code a.py"));
  CHECK(output_of("chunk a.py") != output_of("chunk --format text a.py"));
}

TEST_CASE_METHOD(Workbench, "a folder stands for its documents or its records", "[chunk]") {
  write("in/README.md", "a");
  write("in/src/Makefile", "b");
  write("in/notes.txt", "c\nc");
  write("in/empty.md", "");
  write("in/logo.png", std::string(9, '\0'));
  write("in/data.jsonl", R"({"text":"d"})");
  const ShellResult documents = run("chunk in | cut -d '\"' -f 4,10");
  CHECK(documents.out == "in/README.md\"a\nin/notes.txt\"c\\nc\nin/src/Makefile\"b\n");
  CHECK_THAT(documents.err, Contains("in/logo.png") && Contains("--field would read"));
  CHECK(output_of("chunk --field text in | cut -d '\"' -f 4,10") == "in/data.jsonl\"d\n");
  CHECK(output_of("for i in 0 1 2 3 4; do chunk --shard $i/5 in; done") == output_of("chunk in"));
}

TEST_CASE_METHOD(Workbench, "records are cut one by one, with their kept columns", "[chunk]") {
  write("in.jsonl", "{\"id\":\"7\",\"body\":\"a b c\"}\n{\"id\":\"8\",\"body\":\"\"}\n");
  write("in.csv", "id;body\n7;a b c\n8;\n");
  const std::string name = GENERATE("in.jsonl", "in.csv");
  const std::string start = R"({"file":")" + name + R"(","id":"7","index":)";
  CHECK(
      output_of("chunk --field body --keep id --max-tokens 3 --no-add-special-tokens --prefix 'd ' "
                "--return-input-ids " +
                name) == start +
                             R"(0,"text":"a b ","start":0,"end":4,"count":3,"input_ids":[7,4,5]})"
                             "\n" +
                             start +
                             R"(1,"text":"c","start":4,"end":5,"count":2,"input_ids":[7,6]})"
                             "\n");
}

TEST_CASE_METHOD(Workbench, "a pipe is a document unless it has records of text", "[chunk]") {
  const auto [content, first_text] = GENERATE(table<std::string, std::string>({
      {"{\"text\":\"a\"}\n{\"text\":\"b\"}\n", "a"},
      {"id,text\n1,a\n", "a"},
      {"{ a }", "{ a }"},
      {"a|text\nb|c", "a|text\\nb|c"},
  }));
  write("in", content);
  CHECK_THAT(output_of("chunk --max-tokens 99 < in"), Contains(R"(0,"text":")" + first_text + '"'));
}

TEST_CASE_METHOD(Workbench, "a typed text is cut as it was typed", "[chunk]") {
  CHECK(output_of("chunk --offset-unit byte --text $'é\\r\\n'") ==
        R"({"index":0,"text":"é\r\n","start":0,"end":4,"count":3})"
        "\n");
}

TEST_CASE_METHOD(Workbench, "chunk names what is wrong", "[chunk]") {
  write("in.jsonl", "{\"text\":\"a\"}\n{\"text\":7}\n");
  write("bad.md", "a \xFF");
  const auto [arguments, message] = GENERATE(table<std::string, std::string>({
      {"in.jsonl", "in.jsonl:2: text must be a string"},
      {"bad.md", "bad.md: it is not valid UTF-8"},
      {"--keep count in.jsonl", "would clash"},
      {"--format jsonl in.jsonl", "\"markdown\""},
      {"--output out.npy in.jsonl", "cannot hold"},
      {"--truncation in.jsonl", "--truncation"},
  }));
  CHECK_THAT(error_of("chunk " + arguments), Contains(message));
}

}  // namespace
}  // namespace tokserve::bulk
