#include <algorithm>
#include <catch2/catch.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "bulk/best_fit.hpp"
#include "bulk/packing.hpp"
#include "core/json/column_layout.hpp"
#include "tests/bulk/workbench.hpp"
#include "tests/serving_support/tiny_model.hpp"

namespace tokserve::bulk {
namespace {

using Catch::Contains;
using Sizes = std::vector<std::uint32_t>;

TEST_CASE_METHOD(Workbench, "an end token counts as one of the model's special tokens",
                 "[bulk][eos]") {
  const auto ids = [&](const std::string& flags) {
    return output_of(
        "encode --format jsonl --no-return-attention-mask --no-return-token-type-ids " + flags);
  };
  CHECK(ids("--text 'a b' --eos-token d") == "{\"input_ids\":[2,4,5,3,7]}\n");
  CHECK(ids("--text '' --eos-token d --no-add-special-tokens") == "{\"input_ids\":[7]}\n");
  CHECK(ids("--text 'a b c' --eos-token d --max-length 4") == "{\"input_ids\":[2,4,3,7]}\n");
  CHECK(ids("--text a --eos-token d --padding max_length --max-length 5 --pad-token [PAD] "
            "--return-special-tokens-mask") ==
        "{\"input_ids\":[2,4,3,7,0],\"special_tokens_mask\":[1,0,1,1,1]}\n");
  CHECK(ids("--text a --text-pair b --eos-token d --return-token-type-ids") ==
        "{\"input_ids\":[2,4,3,5,3,7],\"token_type_ids\":[0,0,0,1,1,1]}\n");
  // It is not doubled after the post-processor's, but a text cannot spell it away.
  CHECK(ids("--text a --eos-token [SEP]") == "{\"input_ids\":[2,4,3]}\n");
  CHECK(ids("--text d --eos-token d --no-add-special-tokens") == "{\"input_ids\":[7,7]}\n");
}

TEST_CASE_METHOD(Workbench, "the end token is the model's, or must be named", "[bulk][eos]") {
  CHECK_THAT(error_of("encode --text a --append-eos"), Contains("name no eos_token"));
  CHECK_THAT(error_of("encode --text a --eos-token z"), Contains("\"z\" is not in the model's"));
  write("m/tokenizer.json", test::tiny_tokenizer_json());
  write("m/tokenizer_config.json", R"({"eos_token": "[PAD]"})");
  CHECK_THAT(output_of("tokserve encode --model m --format jsonl --text a --append-eos"),
             Contains("[2,4,3,0]"));
}

struct Documents : Workbench {
  Documents() {
    write("in.jsonl", R"({"text":"a a a"}
                         {"text":""}
                         {"text":"b b b b b b"}
                         {"text":"c"}
                         {"text":"d d d"})");
  }

  [[nodiscard]] ShellResult pack(const std::string& flags) const {
    return run("encode in.jsonl --no-add-special-tokens --max-length 4 --pack " + flags);
  }
};

TEST_CASE_METHOD(Documents, "wrapped packing keeps the order and the last row", "[bulk][pack]") {
  const ShellResult result = pack("wrapped --return-position-ids");
  CHECK(result.out == R"({"input_ids":[4,4,4,5],"position_ids":[0,1,2,0],"seq_lengths":[3,1]}
{"input_ids":[5,5,5,5],"position_ids":[0,1,2,3],"seq_lengths":[4]}
{"input_ids":[5,6,7,7],"position_ids":[0,0,0,1],"seq_lengths":[1,1,2]}
{"input_ids":[7],"position_ids":[0],"seq_lengths":[1]}
)");
  CHECK_THAT(result.err, Contains("5 documents, 4 rows (81.2% full), 13 tokens") &&
                             Contains("; split 2 documents over rows"));
}

TEST_CASE_METHOD(Documents, "best fit splits only what is longer than a row, or cuts it if asked",
                 "[bulk][pack]") {
  const std::string first_rows = R"({"input_ids":[5,5,5,5],"seq_lengths":[4]}
{"input_ids":[4,4,4,6],"seq_lengths":[3,1]}
{"input_ids":[7,7,7],"seq_lengths":[3]}
)";
  const std::string all_rows = first_rows + "{\"input_ids\":[5,5],\"seq_lengths\":[2]}\n";
  CHECK(pack("best-fit").out == all_rows);
  CHECK(pack("best-fit --truncation").out == first_rows);
  CHECK_THAT(pack("best-fit --truncation").err, Contains("; truncated 1 record"));

  write("m/tokenizer.json", test::tiny_tokenizer_json());
  write("config.json", R"({"models": [{"source": "m",
                           "defaults": {"truncation": true, "max_length": 4}}]})");
  CHECK(output_of("tokserve encode --config config.json --no-add-special-tokens --pack best-fit "
                  "in.jsonl") == all_rows);
}

TEST_CASE_METHOD(Documents, "packed rows are padded to their length", "[bulk][pack]") {
  const std::string padded = "best-fit --padding --pad-token [PAD] --return-position-ids";
  CHECK_THAT(pack(padded).out,
             Catch::EndsWith(R"({"input_ids":[5,5,0,0],"attention_mask":[1,1,0,0],)"
                             R"("position_ids":[0,1,0,0],"seq_lengths":[2]})"
                             "\n"));
  CHECK_THAT(pack(padded + " --padding-side left").out,
             Contains(R"([0,7,7,7],"attention_mask":[0,1,1,1],"position_ids":[0,0,1,2])"));

  REQUIRE(pack(padded + " --output o.npy").code == 0);
  CHECK(names() == std::vector<std::string>{"in.jsonl", "o.npy", "o.position_ids.npy",
                                            "o.seq_bounds.npy", "o.seq_lengths.npy"});
  CHECK_THAT(read("o.npy"), Contains("(4, 4)"));
  CHECK(output_of("echo $(od -An -j128 -td4 o.seq_lengths.npy)") == "4 3 1 3 2\n");
  CHECK(output_of("echo $(od -An -j128 -td8 o.seq_bounds.npy)") == "0 1 3 4 5\n");
}

// Its template writes each content as it is, and then `ending`.
struct Chats : Workbench {
  Chats() {
    write("in.jsonl",
          R"({"m":[{"role":"user","content":"a a"},{"role":"assistant","content":"b b b"}]}
                         {"m":[{"role":"user","content":"a"},{"role":"assistant","content":"c"}]})");
  }

  [[nodiscard]] std::string encode(const std::string& ending, const std::string& flags) {
    write("t.jinja",
          "{% for m in messages %}{% if m.role == 'user' %}{{ m.content }} {% else %}"
          "{% generation %}{{ m.content }}" +
              ending + "{% endgeneration %}\n\n{% endif %}{% endfor %}");
    return output_of(
        "encode in.jsonl --conversation-field m --chat-template t.jinja --eos-token [SEP] "
        "--no-return-attention-mask --no-return-token-type-ids " +
        flags);
  }
};

TEST_CASE_METHOD(Chats, "a conversation ends in one end token, which is learned unless it is cut",
                 "[bulk][eos]") {
  const std::string rows = R"({"input_ids":[4,4,5,5,5,3],"labels":[-100,-100,5,5,5,3]}
{"input_ids":[4,6,3],"labels":[-100,6,3]}
)";
  CHECK(encode("", "") == rows);
  CHECK(encode("[SEP]", "") == rows);
  CHECK_THAT(encode("", "--max-length 4"), Contains(R"([4,4,5,3],"labels":[-100,-100,5,-100])"));
  CHECK(encode("[SEP]", "--max-length 4") == encode("", "--max-length 4"));
  CHECK_THAT(encode("[SEP]", "--max-length 4 --truncation-side left"),
             Contains(R"([5,5,5,3],"labels":[5,5,5,3])"));
}

TEST_CASE_METHOD(Chats, "labels are packed with the ids, and none is learned from another document",
                 "[bulk][pack]") {
  const std::string flags = "--pack best-fit --max-length 5 --padding --pad-token [PAD] ";
  CHECK(encode("", flags + "--return-assistant-tokens-mask") ==
        R"({"input_ids":[4,4,5,5,5],"assistant_masks":[0,0,1,1,1],"labels":[-100,-100,5,5,5],)"
        R"("seq_lengths":[5]})"
        "\n"
        R"({"input_ids":[4,6,3,3,0],"assistant_masks":[0,1,1,0,0],"labels":[-100,6,3,-100,-100],)"
        R"("seq_lengths":[3,1]})"
        "\n");
  CHECK(encode("", flags + "--output o.ds; echo $(od -An -tu1 o.ds.loss)") ==
        "0 0 1 1 1 0 1 1 0 0\n");
  CHECK(encode("", "--no-return-labels --output o.ds; ls o.*") ==
        "o.ds\no.ds.index\no.ds.metadata\n");
}

TEST_CASE_METHOD(Documents, "packing refuses what it cannot give", "[bulk][pack]") {
  CHECK_THAT(pack("wrapped --keep text").err, Contains("--keep tells of one record"));
  CHECK_THAT(pack("wrapped --format counts").err, Contains("another --format"));
  CHECK_THAT(pack("wrapped --max-length 0").err, Contains("must be from 1 to"));
  CHECK_THAT(pack("wrapped --padding --pad-token a --pad-to-multiple-of 3").err,
             Contains("must divide"));
  CHECK_THAT(error_of("encode in.jsonl --return-position-ids"), Contains("needs --pack"));
}

TEST_CASE("each sequence goes in the fullest row that has room", "[bulk][pack]") {
  constexpr std::uint32_t kLength = 50;
  std::mt19937 random(GENERATE(range(0U, 20U)));
  Sizes sizes(200);
  for (std::uint32_t& size : sizes) size = 1 + random() % kLength;

  Sizes sorted = sizes;
  std::ranges::sort(sorted, std::greater());
  std::vector<std::uint32_t> expected;  // The room in each row.
  for (const std::uint32_t size : sorted) {
    std::ranges::sort(expected);
    const auto fullest = std::ranges::lower_bound(expected, size);
    (fullest != expected.end() ? *fullest : expected.emplace_back(kLength)) -= size;
  }
  BestFit best_fit;
  std::vector<std::uint32_t> found;
  for (const BestFit::Row& row : best_fit.arrange(sizes, kLength)) {
    found.push_back(kLength);
    for (auto i = row.first; i != BestFit::kEnd; i = best_fit.next(i)) found.back() -= sizes[i];
  }
  std::ranges::sort(expected);
  std::ranges::sort(found);
  CHECK(found == expected);
}

struct PackedResult {
  std::vector<std::int32_t> ids;
  Sizes row_lengths;
  Sizes seq_lengths;

  bool operator==(const PackedResult&) const = default;
};

struct CollectingSink final : RowSink {
  explicit CollectingSink(PackedResult& into) : result(into) {}

  void store(const RowBlock& block) override {
    const auto add = [](auto& to, const auto& from) {
      to.insert(to.end(), from.begin(), from.end());
    };
    add(result.ids, block.values(0));
    add(result.row_lengths, block.row_lengths);
    add(result.seq_lengths, block.seq_lengths);
  }

  PackedResult& result;
};

// The ids count up. After each block, a new packer goes on from the state of the last.
PackedResult pack_in_blocks(Packing packing, const Sizes& sizes, std::size_t block_rows) {
  const RowLayout layout = RowLayout::of({}, false);
  PackedResult result;
  auto packer = make_packer(packing, layout, std::make_unique<CollectingSink>(result));
  std::int32_t next_id = 0;
  for (std::size_t row = 0; row < sizes.size(); row += block_rows) {
    RowBlock block;
    block.row_lengths.append(
        std::span(sizes).subspan(row, std::min(block_rows, sizes.size() - row)));
    std::vector<std::int32_t> ids(std::reduce(block.row_lengths.begin(), block.row_lengths.end()));
    for (std::int32_t& id : ids) id = next_id++;
    append(block.columns.emplace_back(), core::bytes_of(ids.data(), ids.size()));
    packer->store(block);

    RunState saving;
    packer->carry(saving);
    RunState restoring(saving.saved());
    packer = make_packer(packing, layout, std::make_unique<CollectingSink>(result));
    packer->carry(restoring);
  }
  packer->complete();
  return result;
}

TEST_CASE("packing over many windows loses nothing, wastes little, and does not see the blocks",
          "[bulk][pack]") {
  constexpr std::uint32_t kLength = 2048;
  const Packing packing{
      GENERATE(Packing::Strategy::kWrapped, Packing::Strategy::kBestFit), kLength, {}, {}};
  std::mt19937 random(7);
  Sizes sizes(9000);
  for (std::uint32_t& size : sizes) size = random() % (random() % 10 == 0 ? 5000 : 1200);
  const std::size_t tokens = std::reduce(sizes.begin(), sizes.end());

  const PackedResult result = pack_in_blocks(packing, sizes, sizes.size());
  CHECK((pack_in_blocks(packing, sizes, 701) == result));
  CHECK(std::ranges::max(result.row_lengths) == kLength);
  CHECK(result.row_lengths.size() * kLength < tokens + tokens / 200);

  std::vector<bool> is_seen(tokens);
  bool is_in_order = true;
  auto id = result.ids.begin();
  for (const std::uint32_t length : result.seq_lengths) {
    for (std::uint32_t i = 0; i < length; ++i, ++id) {
      is_seen[*id] = true;
      is_in_order = is_in_order && (i == 0 || *id == id[-1] + 1);
    }
  }
  CHECK(is_in_order);
  CHECK(result.ids.size() == tokens);
  CHECK(std::count(is_seen.begin(), is_seen.end(), false) == 0);
}

}  // namespace
}  // namespace tokserve::bulk
