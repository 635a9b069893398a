#include <catch2/catch.hpp>
#include <csignal>
#include <cstddef>
#include <filesystem>
#include <map>
#include <random>
#include <regex>
#include <string>

#include "bulk/checksum.hpp"
#include "tests/bulk/workbench.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::bulk {
namespace {

using Catch::Contains;
using namespace std::string_literals;

// Six files in `in`, and the empty folders `out` and `whole`.
struct ManyFiles : Workbench {
  static constexpr const char* kRun = "encode --output out/o.npy in ";

  ManyFiles() {
    for (std::size_t i = 0; i < 6; ++i) {
      write("in/" + std::to_string(i) + ".jsonl", numbered_records(i == 3 ? 0 : 2 + i * 9) + '\n');
    }
    output_of("mkdir out whole");
  }

  // Hidden ones too.
  [[nodiscard]] std::map<std::string, std::string> files_in(const std::string& folder) const {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(path() / folder)) {
      const std::string name = entry.path().filename();
      files[name] =
          entry.is_directory() ? "" : read((std::filesystem::path(folder) / name).string());
    }
    return files;
  }

  [[nodiscard]] ShellResult run_with(const std::string& fault, const std::string& command) const {
    return run("ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD='" TOKSERVE_FILE_FAULTS "' " +
               fault + ' ' + command + "; exit $?");
  }

  // The second file has a bad record until the run has failed. Returns what the run said.
  std::string stop_in_second_file(const std::string& command) const {
    output_of("cp in/1.jsonl good; echo '{' >> in/1.jsonl");
    std::string said = error_of(command);
    output_of("mv good in/1.jsonl");
    return said;
  }

  // Checks it against a run that was never stopped, and returns what it said.
  std::string finish(const std::string& command) const {
    const ShellResult result = run(command);
    CHECK(result.code == 0);
    const ShellResult whole =
        run(std::regex_replace(command, std::regex("out/"), "whole/") + " --no-resume");
    CHECK(files_in("out") == files_in("whole"));
    const std::regex what_may_differ("tokserve: (resum|start).*\n| in [0-9.]+ s,.* on output");
    CHECK(std::regex_replace(result.err, what_may_differ, "") ==
          std::regex_replace(whole.err, what_may_differ, ""));
    return result.err;
  }
};

TEST_CASE_METHOD(ManyFiles, "a run that is stopped at any write goes on to the same bytes",
                 "[bulk][resume]") {
  const std::string flags = GENERATE(
      "o.jsonl --keep id"s, "o.jsonl --format counts"s, "o.npy --padding --pad-token [PAD]"s,
      "o.npy --keep id --max-length 6 --return-overflowing-tokens --return-truncated"s,
      "o.jsonl --pack wrapped --max-length 5"s, "o.npy --pack best-fit --return-position-ids"s,
      "o --format megatron --shard 0/2"s, "o.ds --eos-token d"s);
  const std::string command = "encode --block-bytes 200 in --output out/" + flags;
  output_of(command);  // The first run also writes the compiled model.
  const std::size_t writes = run_with("SHOW_WRITES=1", command).out.size();

  // The signal 0 stands for a full disk. A slower run takes fewer checkpoints, so it may succeed.
  const auto is_stopped = [&](int signal, std::size_t step) {
    CAPTURE(signal, step);
    output_of("rm -f out/*");
    const int code =
        run_with("STOP_SIGNAL=" + std::to_string(signal) + " STOP_AT_WRITE=" + std::to_string(step),
                 command)
            .code;
    if (code == 0) return false;
    CHECK(code == (signal == 0 ? 1 : 128 + signal));
    // The other signals may be taken only after the output is in its place.
    if (signal == SIGKILL || signal == 0) CHECK(output_of("ls out").empty());
    return true;
  };
  CAPTURE(flags);
  std::size_t last = writes;
  while (last > 0 && !is_stopped(SIGKILL, last)) --last;
  CHECK_THAT(finish(command), Contains("resuming after"));

  std::mt19937 random(flags.size());
  for (const int signal : {SIGKILL, SIGTERM, SIGINT, 0}) {
    if (is_stopped(signal, random() % writes)) is_stopped(SIGKILL, random() % writes);
    CHECK_THAT(finish(command), !Contains("options") && !Contains("changed"));
  }
}

TEST_CASE_METHOD(ManyFiles, "chunk goes on to the same bytes", "[bulk][resume]") {
  for (const std::string name : {"a.md", "b.py"}) write("docs/" + name, "# a\n\nb c. d a b\n");
  const std::string command = "chunk --max-tokens 4 --overlap-tokens 1 --output out/o.jsonl ";
  output_of("printf 'a\\0\\0\\0\\377' > docs/c.md");
  CHECK_THAT(error_of(command + "docs"), Contains("work so far is in"));
  write("docs/c.md", "# d\n\na b c\n");
  CHECK_THAT(finish(command + "docs"), Contains("resuming after"));

  stop_in_second_file(command + "--keep id in");
  CHECK_THAT(finish(command + "--keep id in"), Contains("resuming after 1 of 6 files"));
}

TEST_CASE_METHOD(ManyFiles, "after a bad record, the earlier output stays and the work is kept",
                 "[bulk][resume]") {
  output_of("encode --output out/o.npy in/0.jsonl");
  const std::string earlier = read("out/o.npy");
  CHECK_THAT(stop_in_second_file(kRun), Contains("work so far is in") && Contains("in/1.jsonl:13"));
  CHECK(read("out/o.npy") == earlier);
  // A mistake in the flags loses nothing, and flags without effect change nothing.
  CHECK_THAT(error_of(kRun + "--return-tokens"s), Contains("JSON Lines"));
  CHECK_THAT(finish(kRun + "--workers 1 --on-error skip"s), Contains("after 1 of 6 files"));
}

TEST_CASE_METHOD(ManyFiles, "a checkpoint that is stale or damaged is never used",
                 "[bulk][resume]") {
  write("m/tokenizer.json", test::tiny_tokenizer_json());
  const std::string command = "tokserve encode --model m --output out/o.npy in ";
  const auto [change, flags, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"true", "--no-add-special-tokens", "other options"},
      {"sed -i 's/\"a\": 4, \"b\": 5/\"a\": 5, \"b\": 4/' m/tokenizer.json", "", "another model"},
      {"echo '{\"models\":[{\"source\":\"m\",\"defaults\":{\"max_length\":3}}]}' > c.json",
       "--config c.json", "other options"},
      {"cp -p in/0.jsonl x; sed 's/a b/b a/' x > in/0.jsonl; touch -r x in/0.jsonl", "", "changed"},
      {"cp in/2.jsonl in/-.jsonl", "", "changed"},
      {"truncate -s 130 out/.o.npy.resume/draft-0", "", "damaged"},
      {"printf '\\0' | dd of=out/.o.npy.resume/draft-0 bs=1 seek=128 conv=notrunc", "", "damaged"},
      {"rm out/.o.npy.resume/draft-*", "", "damaged"},
      {"truncate -s -1 out/.o.npy.resume/checkpoint-*", "", "damaged"},
  }));
  CAPTURE(change, flags);
  stop_in_second_file(command);
  output_of(change);
  const std::string again =
      flags.starts_with("--config") ? "tokserve encode --output out/o.npy in " : command;
  CHECK_THAT(finish(again + flags), Contains("starting over") && Contains(cause));
}

TEST_CASE_METHOD(ManyFiles, "the longest row is measured again if any input has changed",
                 "[bulk][resume]") {
  const std::string command = kRun + "--padding --pad-token [PAD]"s;
  output_of("encode --text a");
  REQUIRE(run_with("STOP_SIGNAL=9 STOP_AT_WRITE=9", command).code == 137);
  write("in/5.jsonl", R"({"text":")" + test::repeated("a ", 40) + "\"}");
  CHECK_THAT(finish(command), Contains("starting over"));
}

TEST_CASE_METHOD(ManyFiles, "records that were skipped are not forgotten", "[bulk][resume]") {
  output_of("echo '{' >> in/0.jsonl; echo 'no archive' | gzip | head -c 20 > in/9.jsonl.gz");
  const std::string skipping = kRun + "--on-error skip"s;
  CHECK_THAT(error_of(skipping), Contains("cut short"));
  SECTION("they are counted") {
    const ShellResult result = run("rm in/9*; " + skipping);
    CHECK_THAT(result.err, Contains("resuming") && Contains("skipped 1 bad record"));
  }
  SECTION("they stop a run that may skip none") {
    CHECK_THAT(error_of("rm in/9*; "s + kRun), Contains("starting over") && Contains("0.jsonl:4"));
  }
}

TEST_CASE_METHOD(ManyFiles, "a second run on one output is refused", "[bulk][resume]") {
  stop_in_second_file(kRun);
  for (const std::string& command : {std::string(kRun), "encode --output out/o.npy in/0.jsonl"s}) {
    CHECK_THAT(error_of("flock out/.o.npy.resume/lock " + command), Contains("another run"));
  }
  CHECK_THAT(finish(kRun), Contains("resuming"));
}

TEST_CASE_METHOD(ManyFiles, "with --no-resume no work is kept, and none is used",
                 "[bulk][resume]") {
  stop_in_second_file(kRun + "--no-resume"s);
  CHECK(files_in("out").empty());
  stop_in_second_file(kRun);
  CHECK_THAT(finish(kRun + "--no-resume"s), !Contains("resuming"));
}

TEST_CASE_METHOD(ManyFiles, "work files in the input's folder are no input", "[bulk][resume]") {
  const std::string command = "encode --input-format jsonl --output in/o.jsonl in";
  const std::string expected = output_of("encode in");
  stop_in_second_file(command);
  CHECK_THAT(run(command).err, Contains("resuming"));
  CHECK(read("in/o.jsonl") == expected);
}

TEST_CASE_METHOD(ManyFiles, "an output that is a link resumes beside its target",
                 "[bulk][resume]") {
  output_of("mkdir far; touch far/ids; ln -s ../far/ids out/o.npy");
  stop_in_second_file(kRun);
  CHECK_THAT(finish(kRun), Contains("resuming"));
  CHECK(files_in("far").size() == 1);
}

TEST_CASE_METHOD(ManyFiles, "a user's file in the work folder stays", "[bulk][resume]") {
  stop_in_second_file(kRun);
  write("out/.o.npy.resume/notes", "mine");
  output_of(kRun);
  CHECK(output_of("ls out/.o.npy.resume") == "notes\n");
}

TEST_CASE_METHOD(ManyFiles, "conversations resume unless their prompts would differ",
                 "[bulk][resume]") {
  const std::string chat = R"({"m":[{"from":"human","value":"a"},{"from":"gpt","value":"b"}])";
  write("in/0.jsonl", chat + R"(,"s":"c"})" + '\n');
  output_of("rm in/[2-5].jsonl");
  write("in/1.jsonl", chat + "}\n");
  write("t.jinja",
        "{{ strftime_now('%d') }}{% for m in messages %} {% generation %}{{ m.content }}"
        "{% endgeneration %}{% endfor %}");
  const std::string command =
      " encode --conversation-field m --chat-template t.jinja --system-field s in "
      "--pack best-fit --max-length 9 --output out/o.npy";
  // The two zones are two days apart.
  stop_in_second_file("TZ=AAA+24" + command);
  SECTION("on the same day") { CHECK_THAT(finish("TZ=AAA+24" + command), Contains("resuming")); }
  SECTION("on another") { CHECK_THAT(finish("TZ=AAA-24" + command), Contains("starting over")); }
}

TEST_CASE_METHOD(ManyFiles, "decode resumes unless a file beside the ids has changed",
                 "[bulk][resume]") {
  output_of("mkdir ids");
  for (const std::string name : {"0", "1", "2"}) {
    output_of("n=" + name + "; encode --keep id --output ids/$n.npy in/$n.jsonl");
  }
  const std::string command = "decode --keep id --output out/o.jsonl ids";
  output_of("mv ids/2.kept.jsonl kept; head -n 5 kept > ids/2.kept.jsonl");
  CHECK_THAT(error_of(command), Contains("work so far"));
  output_of("mv kept ids/2.kept.jsonl");
  SECTION("none has") { CHECK_THAT(finish(command), Contains("resuming after 1 of 3")); }
  SECTION("one has") {
    output_of("sed -i 's/:.*}/:7}/' ids/0.kept.jsonl");
    CHECK_THAT(finish(command), Contains("starting over"));
  }
}

TEST_CASE("a checksum depends on the bytes and their order, and not on the pieces",
          "[bulk][resume]") {
  const std::string bytes = "01234567abcdefgh and some more";
  const auto checksum = [](std::string_view text, std::size_t piece) {
    Checksum sum;
    for (std::size_t at = 0; at < text.size(); at += piece) sum.add(text.substr(at, piece));
    return sum;
  };
  const Checksum whole = checksum(bytes, bytes.size());
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    CHECK(checksum(bytes, i + 1) == whole);
    CHECK(checksum(std::string(bytes).replace(i, 1, 1, '\0'), 11) != whole);
  }
  CHECK(checksum("abcdefgh01234567 and some more", 99) != whole);
}

}  // namespace
}  // namespace tokserve::bulk
