#include <catch2/catch.hpp>
#include <cstddef>
#include <fstream>
#include <nlohmann/json.hpp>
#include <string>

#include "tests/bulk/workbench.hpp"

namespace tokserve::bulk {
namespace {

using Catch::Contains;
using namespace std::string_literals;

// As scripts/check_training_formats.py makes them.
void write_case(Workbench& bench, const nlohmann::json& made) {
  const std::size_t words = made["vocabulary"];
  std::string vocabulary;
  for (std::size_t id = 0; id < words; ++id) {
    vocabulary += (id == 0 ? "\"w" : ",\"w") + std::to_string(id) + "\":" + std::to_string(id);
  }
  bench.write("tokenizer.json", R"({"version":"1.0","pre_tokenizer":{"type":"WhitespaceSplit"},)"
                                R"("model":{"type":"WordLevel","unk_token":"w0","vocab":{)" +
                                    vocabulary + "}}}");
  std::string records;
  for (std::size_t document = 0; document < made["lengths"].size(); ++document) {
    records += R"({"text":")";
    for (std::size_t i = 0, length = made["lengths"][document]; i < length; ++i) {
      records += " w" + std::to_string(words - 1 - (7 * document + i) % words);
    }
    records += "\"}\n";
  }
  bench.write("in.jsonl", records);
}

TEST_CASE("Megatron's and datatrove's files have the bytes that their own writers give",
          "[bulk][formats]") {
  std::ifstream cases(TOKSERVE_TEST_DATA "/expected/training_formats.jsonl");
  REQUIRE(cases.is_open());
  for (std::string line; std::getline(cases, line);) {
    const nlohmann::json made = nlohmann::json::parse(line);
    CAPTURE(made["vocabulary"], made["lengths"]);
    Workbench bench;
    write_case(bench, made);
    const std::string flags = made["eos"].is_null() ? "" : " --eos-token " + made["eos"].dump();
    bench.output_of(
        "for format in megatron datatrove; do tokserve encode --compiled-cache false "
        "--model tokenizer.json --format $format --output o in.jsonl" +
        flags + "; done");
    for (const auto& [ending, hash] : made["sha256"].items()) {
      CAPTURE(ending);
      CHECK(bench.output_of("sha256sum o" + ending).substr(0, 64) == hash.get<std::string>());
    }
  }
}

TEST_CASE_METHOD(Workbench, "a prefix may be given with its ending, and must name a file",
                 "[bulk][formats]") {
  write("in.jsonl", numbered_records(3));
  output_of("encode --format megatron --output a.v1 in.jsonl");
  output_of("encode --format megatron --output b.bin --keep id --return-word-ids in.jsonl");
  output_of("encode --output c.ds in.jsonl");
  CHECK(names() == std::vector<std::string>{"a.v1.bin", "a.v1.idx", "b.bin", "b.bin.kept.jsonl",
                                            "b.bin.word_ids.npy", "b.idx", "c.ds", "c.ds.index",
                                            "c.ds.metadata", "in.jsonl"});
  CHECK_THAT(error_of("encode --format megatron in.jsonl"), Contains("give --output PREFIX"));
  CHECK_THAT(error_of("encode --format datatrove --output ./ in.jsonl"), Contains("PREFIX"));
  CHECK_THAT(error_of("encode --output o.bin in.jsonl"), Contains("--format megatron"));
  CHECK_THAT(error_of("encode --output o.ds --format jsonl in.jsonl"), Contains("cannot hold"));
  CHECK_THAT(error_of("encode --output o.ds --return-tokens in.jsonl"), Contains("JSON Lines"));
}

TEST_CASE_METHOD(Workbench, "decode gives the same texts from every format", "[bulk][decode]") {
  write("in.jsonl", numbered_records(GENERATE(0, 1, 5000)));
  const std::string flags =
      GENERATE("--no-add-special-tokens"s, "--truncation --padding max_length --pad-token [PAD]"s,
               "--pack best-fit --max-length 11"s);
  CAPTURE(flags);
  const std::string texts = output_of("encode in.jsonl " + flags + " | decode");
  const std::string encode = "encode in.jsonl " + flags + " --output ";
  CHECK(output_of(encode + "o.npy; decode o.npy") == texts);
  CHECK(output_of(encode + "o.ds; decode o.ds") == texts);
  CHECK(output_of(encode + "o --format megatron; decode o.bin") == texts);
  CHECK(
      output_of("for i in 0 1 2; do decode --shard $i/3 --block-bytes 99 o.npy o.bin o.ds; done") ==
      texts + texts + texts);
}

TEST_CASE_METHOD(Workbench, "decode finds a data set by its prefix, its folder or a pattern",
                 "[bulk][decode]") {
  write("in.jsonl", numbered_records(9));
  const std::string texts = output_of("encode --keep id in.jsonl | decode --keep id");
  output_of(R"(mkdir out; encode="encode --keep id --return-length in.jsonl --output"
               $encode out/a.npy; $encode out/b --format megatron; $encode out/c.ds
               $encode nameless --format npy)");
  for (const char* input : {"out/b", "out/b.idx", "out/b.*", "out/a*.npy", "out/c", "nameless"}) {
    CAPTURE(input);
    CHECK(output_of("decode --keep id "s + input) == texts);
  }
  CHECK(output_of("decode --quiet --keep id out 2>&1") == texts + texts + texts);
  CHECK(output_of("decode --keep id out/*") == texts + texts + texts);
  CHECK_THAT(error_of("decode --keep name out/a.npy"),
             Contains("row 1: encode has kept no column"));
  CHECK_THAT(error_of("decode --field labels out/a.npy"), Contains("only input_ids"));
  CHECK_THAT(error_of("encode out/a.npy"), Contains("not text"));
}

TEST_CASE_METHOD(Workbench, "each window is decoded with its record's kept columns",
                 "[bulk][decode]") {
  write("in.csv", "id,text\nx,a b c\ny,d\n");
  CHECK(output_of("encode --keep id --max-length 4 --return-overflowing-tokens --output o.npy "
                  "in.csv; decode --keep id --skip-special-tokens o.npy") ==
        R"({"id":"x","text":"a b"}
{"id":"x","text":"c"}
{"id":"y","text":"d"}
)");
}

TEST_CASE_METHOD(Workbench, "decode refuses a damaged file, and names the cause",
                 "[bulk][decode]") {
  write("in.jsonl", numbered_records(9));
  const auto [damage, input, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"truncate -s -4 o.npy", "o.npy", "o.npy is damaged: it is cut short"},
      {"truncate -s 40 o.npy", "o.npy", "header"},
      {"echo >> o.npy", "o.npy", "longer than its header says"},
      {"put o.npy 22 f", "o.npy", "integers"},
      {"put o.npy 130 z", "o.npy", "o.npy: row 1: input_ids[0] must be an id"},
      {"rm o.bounds.npy", "o.npy", "needs o.bounds.npy"},
      {"put o.bounds.npy 136 z", "o.npy", "not in order"},
      {"put o.bounds.npy 128 z", "o.npy", "from another run"},
      {"sed -i 1d o.kept.jsonl", "--keep id o.npy", "a line for each"},
      {"sed -i 1p o.kept.jsonl", "--keep id o.npy", "a line for each"},
      {"true", "--max-record-bytes 12 o.npy", "row 2: the record is larger"},
      {"rm o.idx", "o.bin", "cannot read o.idx"},
      {"put o.idx 0 z", "o.bin", "not the index of a Megatron data set"},
      {"put o.idx 17 '\\7'", "o.bin", "not one of ids"},
      {"put o.idx 25 z", "o.bin", "o.idx is damaged: it is cut short"},
      {"put o.idx 34 z", "o.bin", "do not follow each other"},
      {"truncate -s -2 o.bin", "o.bin", "cut short"},
      {"truncate -s -1 o.bin", "o.bin", "ends within an id"},
      {"rm o.ds.index", "o.ds", "cannot read o.ds.index"},
      {"truncate -s -8 o.ds.index", "o.ds", "cut short"},
      {"truncate -s -1 o.ds.index", "o.ds", "ends within a number"},
      {"sed -i 's/|2/|3/' o.ds.metadata", "o.ds", "2 or 4 bytes"},
  }));
  CAPTURE(damage);
  output_of(R"(put() { printf "$3" | dd of=$1 bs=1 seek=$2 conv=notrunc; }
               encode in.jsonl --keep id )" +
            (input.ends_with(".bin") ? "--format megatron --output o"s
                                     : "--output " + input.substr(input.rfind(' ') + 1)) +
            '\n' + damage);
  CHECK_THAT(error_of("decode " + input), Contains(cause));
}

}  // namespace
}  // namespace tokserve::bulk
