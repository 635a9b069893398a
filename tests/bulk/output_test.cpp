#include <catch2/catch.hpp>
#include <map>
#include <string>

#include "tests/bulk/workbench.hpp"

namespace tokserve::bulk {
namespace {

using Catch::Contains;
using FileSet = std::map<std::string, std::string>;

// Two runs whose files differ in content and in name.
struct TwoRuns : Workbench {
  static constexpr const char* kFirst = "encode --output o.npy --keep id --return-length a.jsonl";
  static constexpr const char* kSecond = "encode --output o.npy --return-word-ids b.jsonl";

  TwoRuns() {
    write("a.jsonl", numbered_records(3));
    write("b.jsonl", numbered_records(5));
  }

  [[nodiscard]] FileSet output() const {
    FileSet files;
    for (const std::string& name : names()) {
      if (name.starts_with("o.") && name.find('-') == std::string::npos) files[name] = read(name);
    }
    return files;
  }

  [[nodiscard]] FileSet output_after(const std::string& script) const {
    output_of("rm -f o.*; " + script);
    return output();
  }

  [[nodiscard]] ShellResult run_second(const std::string& fault, int step) const {
    return run("ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD='" TOKSERVE_FILE_FAULTS "' " +
               fault + '=' + std::to_string(step) + ' ' + kSecond);
  }
};

TEST_CASE_METHOD(TwoRuns, "a kill at any step leaves the old set, the new, or no main file",
                 "[bulk]") {
  const FileSet second = output_after(kSecond);
  int step = 0;
  for (int code = -1; code != 0; ++step) {
    CAPTURE(step);
    const FileSet first = output_after(kFirst);
    code = run_second("KILL_AT_STEP", step).code;
    REQUIRE((code == 0 || code == 137));
    const FileSet left = output();
    CHECK((left == first || left == second || !left.contains("o.npy")));
    output_of(kSecond);
    CHECK(output() == second);
  }
  CHECK(step > 7);
}

TEST_CASE_METHOD(TwoRuns, "a rename that fails puts the earlier set back", "[bulk]") {
  const FileSet first = output_after(kFirst);
  const auto names_before = names();
  const int step = GENERATE(range(0, 7));
  CHECK_THAT(run_second("FAIL_AT_STEP", step).err, Contains("cannot write o."));
  CHECK(output() == first);
  CHECK(names() == names_before);
}

TEST_CASE_METHOD(TwoRuns, "a file is replaced only by one that is on the disk", "[bulk]") {
  CHECK(run_second("FAIL_TO_SYNC", 1).code == 0);
  const FileSet first = output_after(kFirst);
  CHECK_THAT(run_second("FAIL_TO_SYNC", 1).err, Contains("cannot write o.npy"));
  CHECK(output() == first);
}

TEST_CASE_METHOD(TwoRuns, "input without records replaces no output", "[bulk]") {
  const std::string output_flag = GENERATE(" --output o.npy", " --output o.jsonl");
  const FileSet first = output_after("encode a.jsonl" + output_flag);
  for (const std::string script :
       {"true | encode", "echo | encode", "echo id,text | encode", "echo [] | encode",
        "true | encode --shard 1/2", "true | encode --padding", "touch c.txt; encode c.txt"}) {
    CHECK_THAT(error_of(script + output_flag), Contains("the input has no records"));
  }
  CHECK_THAT(error_of("encode --shard 0/2 --on-error skip --field body a.jsonl" + output_flag),
             Contains("every record is bad"));
  CHECK_THAT(error_of("true | decode --output b.jsonl"), Contains("the input has no records"));
  CHECK(output() == first);
}

TEST_CASE_METHOD(TwoRuns, "an empty shard, or an empty run done again, is no fault", "[bulk]") {
  CHECK(output_of("encode --output o.jsonl a.jsonl; echo a | encode --shard 8/9 --output o.jsonl\n"
                  "cat o.jsonl; for i in 1 2; do true | encode --output o.npy; done")
            .empty());
}

TEST_CASE_METHOD(Workbench, "an output has the format that its name promises, or is refused",
                 "[bulk]") {
  const auto [command, message] = GENERATE(table<std::string, std::string>({
      {"encode --text a --output x.orc", "x.orc names a format that tokserve does not"},
      {"encode --text a --output x.bin --format npy", "--format megatron"},
      {"encode --text a --output x.CSV --format counts", "does not write"},
      {"encode --text a --output x.npz", "does not write"},
      {"encode --text a --output x.jsonl.xz", "never compressed"},
      {"encode --text a --output x.npy --format counts", "JSON Lines, which a .npy cannot hold"},
      {"encode --text a --output x.jsonl --format npy", "which a .jsonl cannot hold"},
      {"encode --text a --output x.json --format tokens", "which a .json cannot hold"},
      {"decode 4 --output x.tsv", "does not write"},
      {"decode 4 --output x.jsonl.gz", "never compressed"},
      {"decode 4 --output x.jsonl --format text", "which a .jsonl cannot hold"},
  }));
  CHECK_THAT(error_of(command), Contains(message));
  CHECK(names().empty());
}

TEST_CASE_METHOD(Workbench, "typed ids go into a .jsonl as JSON Lines", "[bulk]") {
  CHECK(output_of("decode 4 --output x.jsonl; decode 4 --output x.1; cat x.jsonl x.1") ==
        "{\"text\":\"a\"}\na\n");
}

}  // namespace
}  // namespace tokserve::bulk
