#include <catch2/catch.hpp>
#include <string>
#include <vector>

#include "tests/bulk/workbench.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::bulk {
namespace {

using Catch::Contains;

// An input, and an output from an earlier run.
struct EarlierRun : Workbench {
  EarlierRun() {
    write("in.jsonl", numbered_records(5000));
    write("out", "earlier");
  }

  void check_untouched() const {
    CHECK(read("out") == "earlier");
    CHECK(names() == std::vector<std::string>{"in.jsonl", "out"});
  }
};

TEST_CASE_METHOD(Workbench, "what cannot be read is named with its place and cause", "[bulk]") {
  const auto [name, content, message] = GENERATE(table<std::string, std::string, std::string>({
      {"a.jsonl", "{\"text\":\"a\"}\n\n{\"text\":", "a.jsonl:3: the line is not valid JSON"},
      {"a.jsonl", R"({"body":"a","id":1})", R"(:1: it has no field "text", only "body", "id")"},
      {"a.jsonl", R"({"text": NaN})", ":1: text must not be NaN"},
      {"a.jsonl", R"({"text":null})", ":1: text must be a string, not null"},
      {"a.jsonl", R"({"text":"\ud800"})", "lone surrogate"},
      {"a.jsonl", "{\"text\":\"\xFF\"}", ":1: the line is not valid UTF-8"},
      {"a.json", "{\n\"text\":\"a\"\n}", "one array of objects or have an object on each line"},
      {"data", "// Exported\n[\n{\"text\": \"a\"}]", "take out any title, comment or code fence"},
      {"data", "```jsonl\n{\"text\":\"a\"}\n```", "data:1: the line is not valid JSON"},
      {"data", "Details,,Values\nid,text,score\n1,a,2\n", "take that line out if it is a title"},
      {"a.txt", "a\r\ncaf\xE9\r\n", "a.txt:2: it is not valid UTF-8"},
      {"a.txt", std::string("a\0\n\0", 4), "UTF-16 without a byte order mark"},
      {"a.txt", std::string("\xFF\xFE\x61\0\x62", 5), "cut short within a character"},
      {"a.txt", std::string("\xFF\xFE\x61\0\0\xDC\x61\0", 8), "a.txt:1: it is not valid UTF-16LE"},
      {"a.csv", "T\nid,text\n1,\"a\nb\"\n2,a,b\n",
       "a.csv:5: the header has 2 columns, and this row 3"},
      {"a.csv", "id,text\n1,\"a\n2,b\n", "a.csv:2-3: a quoted cell is never closed"},
      {"a.tsv", "id\ttext\n1\t\"a\" b\n", "--no-quoting"},
      {"a.csv", "id,kind\n1,text\n2,b\n", R"(no header names the column "text")"},
      {"a.csv", "text,text\na,b\n", R"(more than one column "text")"},
      {"a.csv", "id,text\n1,a\nid,text\n", "a.csv:3: this row repeats the header"},
      {"a.parquet", "PAR1\x15\x04", "a.parquet: Parquet and Arrow need pyarrow"},
      {"a.csv", "id,text\n1,a\n\xEF\xBB\xBF\"id\",text\n", "a.csv:3: this row repeats the header"},
      {"a.csv", "id,kind\n1,image\nb,text\n", "no header names the column"},
      {"a.csv", "word\napple\npear\ntext\nplum\n", "no header names the column"},
      {"a.csv", "id,body\n1,\"Fields:\n\ntext\nand more\"\n", "no header names the column"},
      {"a.csv", "type,body\n\ntext,hello\nimage,cat\n", "no header names the column"},
      {"a.csv", "id,text,\n1,a,b,\n", "a.csv:2: the header has 2 columns, and this row 3"},
      {"a.csv", "Author,Jane\nid,text\n1,a\n", "take that line out if it is a title"},
      {"a.txt", test::repeated("\x3F\x04", 9) + std::string("\n\0", 2),
       "UTF-16 without a byte order"},
      {"a.txt", test::repeated("\x04\x3F", 9) + std::string("\0\n", 2),
       "UTF-16 without a byte order"},
      {"data", R"(["a", "b"])", "data:1: record 1: the record must be a JSON object, not a string"},
      {"a.csv", test::repeated("a,", 200'000) + "text\n", "too long for a header"},
      {"a.bz2", "BZh11AY&SY", "it is compressed with bzip2"},
      {"a.gz", "", "a.gz: it is cut short"},
  }));
  write(name, content);
  CHECK_THAT(error_of("encode " + name), Contains(message));
}

TEST_CASE_METHOD(Workbench, "a pipe without the field that was named is refused", "[bulk]") {
  CHECK_THAT(error_of(R"(printf 'id,body\n1,a\n' | encode --field text)"),
             Contains(R"(no header names the column "text")"));
}

TEST_CASE_METHOD(Workbench, "a bad character spoils only its record, in any encoding", "[bulk]") {
  const auto [encoding, bad] = GENERATE(table<std::string, std::string>({
      {"UTF-16LE", R"(\x00\xD8)"},
      {"UTF-32BE", R"(\x00\x11\x00\x00)"},
      {"windows-1252", R"(\x81)"},
      {"SHIFT_JIS", R"(\x81)"},
  }));
  const auto saved = [to = encoding](const std::string& text) {
    return "printf '" + text + "' | iconv -t " + to + "; ";
  };
  const ShellResult result =
      run("{ " + saved(R"(a\nb)") + "printf '" + bad + "'; " + saved(R"(\na b\n)") + "} >in.txt; " +
          "encode --format counts --on-error skip in.txt --encoding " + encoding);
  CHECK(result.out == "{\"count\":3}\n{\"count\":4}\n");
  CHECK_THAT(result.err, Contains("skipped in.txt:2: it is not valid " + encoding));
}

TEST_CASE_METHOD(Workbench, "the closing line counts what a stray quote has swallowed", "[bulk]") {
  write("in.csv", "id,text\n1,a\n2,\"b\n" + test::repeated("3,c\n", 50));
  CHECK_THAT(run("encode --on-error skip --quiet in.csv").err,
             Contains("skipped 1 bad record of 51 lines"));
}

TEST_CASE_METHOD(Workbench, "a folder's records are not left out for their packing", "[bulk]") {
  write("data/a.txt", "Not 1AY&SY");
  write("data/b.jsonl.xz", "\3757zXZ");
  CHECK_THAT(error_of("encode data"), Contains("data/b.jsonl.xz is packed with neither"));
  write("data/b.jsonl", numbered_records(2));
  CHECK(output_of("encode data | wc -l") == "3\n");
}

TEST_CASE_METHOD(Workbench, "a tar archive is not taken for text", "[bulk]") {
  write("reviews/train.jsonl", numbered_records(3));
  CHECK_THAT(error_of("tar czf a.tar.gz reviews/train.jsonl; encode a.tar.gz"),
             Contains("a.tar.gz: it is a tar archive"));
}

TEST_CASE_METHOD(EarlierRun, "a wrong flag is explained before anything is written", "[bulk]") {
  const auto [flags, message] = GENERATE(table<std::string, std::string>({
      {"--max-lenght 3", "did you mean --max-length?"},
      {"--max-length -1", "max_length must be a whole number of 0 or more, not -1"},
      {"--padding longst", R"(padding must be true, false, "longest")"},
      {"--padding --pad-token zebra", "pad_token is not a token"},
      {"--shard 4/4", "from 0 to N-1"},
      {"--shard 0/2 .", "outside the input folder ."},
      {"--workers 0", "--workers"},
      {"--keep input_ids", "would clash"},
      {"--keep label", R"(in.jsonl:1: it has no field "label")"},
      {"--format counts --truncation", "takes no --truncation"},
      {"--format npy --return-tokens", "need JSON Lines"},
      {"--format npy --output -", "needs a file"},
      {"--output out.jsonl.gz", "never compressed"},
      {"--output absent/out", "cannot write absent/out: No such file"},
      {"--field body --on-error skip", "every record is bad"},
      {"absent.jsonl", "cannot read absent.jsonl: No such file"},
  }));
  CHECK_THAT(error_of("encode --output out " + flags + " in.jsonl"), Contains(message));
  check_untouched();
}

TEST_CASE_METHOD(EarlierRun, "a bad record has its line in any block or shard", "[bulk]") {
  write("in.jsonl", numbered_records(4000) + "oops\n" + numbered_records(100));
  const std::string flags = GENERATE("", "--block-bytes 100", "--shard 2/3", "--format npy");
  CHECK_THAT(error_of("encode --output out " + flags + " in.jsonl"), Contains("in.jsonl:4001: "));
  check_untouched();
  CHECK_THAT(error_of("gzip <in.jsonl | encode --shard 2/3"), Contains("standard input:4001: "));
}

TEST_CASE_METHOD(Workbench, "skipped records are counted and listed", "[bulk]") {
  write("in.jsonl", "x\n" + numbered_records(2) + "{}\n" + R"({"id":5,"text":")" +
                        test::repeated("a ", 400'000) + "\"}\n" + numbered_records(1) + "\xFF");
  const ShellResult result =
      run("encode --on-error skip --max-record-bytes 1KiB --format counts --keep id in.jsonl");
  CHECK(result.code == 0);
  CHECK(result.out == "{\"id\":0,\"count\":2}\n{\"id\":1,\"count\":4}\n{\"id\":0,\"count\":2}\n");
  CHECK_THAT(result.err, Contains("skipped in.jsonl:1: ") && Contains("skipped in.jsonl:4: ") &&
                             Contains("in.jsonl:5: the record is larger than --max-record-bytes") &&
                             Contains("skipped in.jsonl:7: ") && Contains("skipped 4 bad records"));
}

TEST_CASE_METHOD(Workbench, "a record of many blocks is encoded whole", "[bulk]") {
  const std::string text = test::repeated("a b c d ", 1'200'000);
  write("in.txt", "a\n" + text + "\nb\n");
  write("in.csv", "text\na\n\"" + text + "\"\nb\n");
  const std::string counts = "{\"count\":3}\n{\"count\":4800002}\n{\"count\":3}\n";
  CHECK(output_of("encode --format counts in.txt in.csv") == counts + counts);
}

TEST_CASE_METHOD(EarlierRun, "a damaged archive stops even a run that skips", "[bulk]") {
  const std::string zstd = zstd_of(read("in.jsonl"));
  const std::string gzip = output_of("gzip <in.jsonl");
  const auto [bytes, message] = GENERATE_COPY(table<std::string, std::string>({
      {gzip.substr(0, gzip.size() / 2), "cut short"},
      {gzip.substr(0, gzip.size() - 1), "cut short"},
      {gzip.substr(0, gzip.size() - 8) + "checksum", "its gzip data is damaged"},
      {zstd.substr(0, zstd.size() - 1), "cut short"},
      {zstd + "and more", "its zstd data is damaged"},
  }));
  write("in.jsonl", bytes);
  CHECK_THAT(error_of("encode --on-error skip --output out in.jsonl"),
             Contains("in.jsonl: ") && Contains(message));
  check_untouched();
}

TEST_CASE_METHOD(EarlierRun, "a full disk leaves the earlier output, and no other", "[bulk]") {
  const std::string format = GENERATE("jsonl", "npy");
  CHECK_THAT(error_of("ulimit -f 64; encode --output out in.jsonl --format " + format),
             Contains("cannot write out: File too large"));
  check_untouched();
  CHECK_THAT(error_of("encode in.jsonl >/dev/full"), Contains("No space left on device"));
}

TEST_CASE_METHOD(EarlierRun, "a signal leaves the earlier output, and no other", "[bulk]") {
  const auto [name, code] = GENERATE(table<std::string, int>({{"INT", 130}, {"TERM", 143}}));
  const ShellResult result = run(R"(mkfifo pipe
                                    encode --format npy --output out pipe &
                                    exec 3>pipe; rm pipe; cat in.jsonl >&3
                                    ls out.partial-* >/dev/null || exit 99
                                    kill -)" +
                                 name + " $!; wait $!");
  CHECK(result.code == code);
  check_untouched();
}

TEST_CASE_METHOD(EarlierRun, "a closed pipe ends an endless run quietly", "[bulk]") {
  const ShellResult result =
      run("yes a 2>/dev/null | encode --format counts | head -n 1; exit ${PIPESTATUS[1]}");
  CHECK(result.code == 0);
  CHECK(result.out == "{\"count\":3}\n");
  CHECK(result.err.empty());
}

TEST_CASE_METHOD(EarlierRun, "a bad record stops a run whose input stays open", "[bulk]") {
  CHECK_THAT(error_of("mkfifo pipe; exec 3<>pipe; echo '{oops' >&3; encode <pipe"),
             Contains("standard input:1: "));
}

TEST_CASE_METHOD(EarlierRun, "an output that is also an input is refused", "[bulk]") {
  const std::string script =
      GENERATE("encode --output ./in.jsonl in.jsonl", "encode --output in.jsonl .",
               "encode --output in.jsonl <in.jsonl", "encode in.jsonl >>in.jsonl",
               "ln -s in.jsonl link; encode --output link in.jsonl",
               "ln in.jsonl o.kept.jsonl; encode --output o.npy o.kept.jsonl");
  CHECK_THAT(error_of(script), Contains("both an input and the output"));
  CHECK(read("in.jsonl") == numbered_records(5000));
}

TEST_CASE_METHOD(EarlierRun, "a replaced output keeps its links and permissions", "[bulk]") {
  CHECK(output_of("chmod 640 out; ln -s out link; encode --sync --output link in.jsonl\n"
                  "readlink link; stat -c %a out; wc -l <out") == "out\n640\n5000\n");
}

TEST_CASE_METHOD(Workbench, "decode names an id outside the vocabulary", "[bulk]") {
  CHECK_THAT(error_of("decode 4 -100"),
             Contains("input_ids[1] must be an id of the model's vocabulary, not -100"));
}

TEST_CASE_METHOD(Workbench, "decode puts no text in a .npy", "[bulk]") {
  CHECK_THAT(error_of("decode --output ids.npy 4"), Contains("a .npy cannot hold"));
}

}  // namespace
}  // namespace tokserve::bulk
