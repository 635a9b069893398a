#include <array>
#include <catch2/catch.hpp>
#include <cstddef>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <random>
#include <string>
#include <vector>

#include "library/include/tokserve/tokenizer.hpp"
#include "tests/cli/program.hpp"
#include "tests/serving_support/client.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve::test {
namespace {

using Json = nlohmann::json;

// A seeded request, both as a body for the server and as arguments for the library.
class RandomCall {
 public:
  RandomCall(unsigned seed, const std::string& a_token) : random_(seed) {
    choose_texts();
    choose_lengths(a_token);
    choose_switches();
  }

  Json body = {{"return_truncated", true}};
  EncodeOptions options;
  bool is_batch = false;
  std::vector<Input> inputs;

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  std::string text() {
    static constexpr auto kPieces = std::to_array<const char*>(
        {"the", " quick", " Brown", " ", "  ", "\n", " café", "中文", "😀", " 2024", "?", "[SEP]",
         "<s>", "</s>", "<|endoftext|>", " unbelievable"});
    std::string joined;
    for (std::size_t count = below(9); count > 0; --count) joined += kPieces[below(kPieces.size())];
    return joined;
  }

  void choose_texts() {
    is_batch = below(2) == 0;
    const std::size_t count = is_batch ? below(4) : 1;
    Json& rows = body["text"] = Json::array();
    for (std::size_t i = 0; i < count; ++i) {
      rows.push_back(below(2) == 0 ? Json(text()) : Json::array({text(), text()}));
    }
    if (!is_batch) {
      const Json row = rows[0];
      rows = row.is_array() ? row[0] : row;
      if (row.is_array()) body["text_pair"] = row[1];
    }
    const auto view = [](const Json& value) {
      return std::string_view(value.get_ref<const std::string&>());
    };
    if (body.contains("text_pair")) {
      inputs.emplace_back(view(rows), view(body["text_pair"]));
      return;
    }
    for (const Json& row : rows) {  // A lone string is its own one element.
      inputs.push_back(row.is_array() ? Input(view(row[0]), view(row[1])) : Input(view(row)));
    }
  }

  // Sets the option in one of so many calls.
  template <typename Option, typename Value>
  void sometimes(std::size_t calls, const char* name, Option& option, const Value& value) {
    if (below(calls) != 0) return;
    option = value;
    body[name] = value;
  }

  // `names` are in the order of the enum.
  template <typename Enum, typename Option>
  void sometimes_one_of(const char* name, Option& option, const std::vector<const char*>& names) {
    if (below(2) != 0) return;
    const std::size_t chosen = below(names.size());
    option = static_cast<Enum>(chosen);
    body[name] = names[chosen];
  }

  void choose_lengths(const std::string& a_token) {
    sometimes_one_of<Truncation>("truncation", options.truncation,
                                 {"do_not_truncate", "longest_first", "only_first", "only_second"});
    sometimes_one_of<Padding>("padding", options.padding, {"do_not_pad", "longest", "max_length"});
    sometimes_one_of<Side>("truncation_side", options.truncation_side, {"left", "right"});
    sometimes_one_of<Side>("padding_side", options.padding_side, {"left", "right"});
    sometimes_one_of<OffsetUnit>("offset_unit", options.offset_unit, {"char", "byte", "utf16"});
    if (below(4) != 0) sometimes(1, "max_length", options.max_length, 2 + below(20));
    sometimes(6, "pad_to_multiple_of", options.pad_to_multiple_of, below(5));
    sometimes(2, "pad_token", options.pad_token, a_token);
    sometimes(2, "stride", options.stride, below(3));
    sometimes(2, "return_overflowing_tokens", options.return_overflowing_tokens, true);
  }

  void choose_switches() {
    sometimes(2, "add_special_tokens", options.add_special_tokens, below(2) == 0);
    sometimes(2, "split_special_tokens", options.split_special_tokens, below(2) == 0);
    sometimes(8, "add_prefix_space", options.add_prefix_space, below(2) == 0);
    sometimes(2, "return_token_type_ids", options.return_token_type_ids, below(2) == 0);
    sometimes(2, "return_attention_mask", options.return_attention_mask, below(2) == 0);
    sometimes(2, "return_special_tokens_mask", options.return_special_tokens_mask, true);
    sometimes(2, "return_offsets_mapping", options.return_offsets_mapping, true);
    sometimes(2, "return_tokens", options.return_tokens, true);
    sometimes(2, "return_word_ids", options.return_word_ids, true);
    sometimes(2, "return_sequence_ids", options.return_sequence_ids, true);
  }

  std::mt19937 random_;
};

// Both sides are compared as a list of rows, each with its arrays that are not empty.
Json row_of(const Encoding& encoding, std::size_t sample) {
  Json row = {{"input_ids", encoding.input_ids},
              {"token_type_ids", encoding.token_type_ids},
              {"attention_mask", encoding.attention_mask},
              {"special_tokens_mask", encoding.special_tokens_mask},
              {"tokens", encoding.tokens}};
  for (const auto [start, end] : encoding.offset_mapping)
    row["offset_mapping"].push_back({start, end});
  for (const auto id : encoding.word_ids) row["word_ids"].push_back(id ? Json(*id) : Json());
  for (const auto id : encoding.sequence_ids)
    row["sequence_ids"].push_back(id ? Json(*id) : Json());
  Json kept = {{"sample", sample}, {"truncated", encoding.truncated}};
  for (const auto& [key, values] : row.items()) {
    if (!values.empty()) kept[key] = values;
  }
  return kept;
}

Json rows_of_library(const Tokenizer& tokenizer, const RandomCall& call) {
  try {
    const std::vector<Encoding> encodings =
        call.is_batch ? tokenizer.encode_batch(call.inputs, call.options)
                      : std::vector{tokenizer.encode(call.inputs.front(), call.options)};
    Json rows = Json::array();
    for (std::size_t i = 0; i < encodings.size(); ++i) {
      rows.push_back(row_of(encodings[i], i));
      for (const Encoding& window : encodings[i].overflowing) rows.push_back(row_of(window, i));
    }
    return rows;
  } catch (const InputError& error) {
    return error.what();
  }
}

Json rows_of_server(Client& client, const RandomCall& call) {
  Json answer = Json::parse(client.post("/tokenize", call.body.dump()).body);
  if (answer.contains("error")) return answer["error"]["message"];
  const Json samples = answer["overflow_to_sample_mapping"];
  const Json truncated = call.is_batch ? answer["truncated"] : Json::array({answer["truncated"]});
  answer.erase("overflow_to_sample_mapping");
  answer.erase("truncated");
  if (!call.is_batch && samples.is_null()) {
    for (Json& values : answer) values = Json::array({values});
  }
  Json rows = Json::array();
  for (std::size_t i = 0; i < answer["input_ids"].size(); ++i) {
    const std::size_t sample = samples.is_null() ? i : samples[i].get<std::size_t>();
    rows.push_back({{"sample", sample}, {"truncated", truncated[sample]}});
    for (const auto& [key, values] : answer.items()) {
      if (!values[i].empty()) rows.back()[key] = values[i];
    }
  }
  return rows;
}

TEST_CASE("the library gives the server's answers and errors", "[library]") {
  const std::string name = GENERATE("wordpiece", "byte_bpe", "sentencepiece_bpe", "unigram");
  const bool has_own_defaults = GENERATE(false, true);
  TempFolder folder;
  std::filesystem::copy(TOKSERVE_TEST_DATA "/tokenizers/" + name, folder.path());
  if (has_own_defaults) {
    folder.write("tokenizer_config.json", R"({"model_max_length": 12, "padding_side": "left",
        "truncation_side": "left", "split_special_tokens": true,
        "model_input_names": ["input_ids", "token_type_ids"]})");
  }
  const Tokenizer tokenizer(folder.path());
  Program server({"serve", "--port", "0", "--model", "m=" + folder.path().string(), "--cache-dir",
                  folder.path() / "cache"});
  Client client(server.wait_until_ready());

  const Json model = Json::parse(client.get("/models/m").body);
  CHECK(model["vocabulary_size"] == tokenizer.vocabulary_size());
  CHECK(model["warnings"] == tokenizer.warnings());

  std::size_t errors = 0;
  std::size_t with_windows = 0;
  constexpr unsigned kCalls = 300;
  for (unsigned seed = 0; seed < kCalls; ++seed) {
    const RandomCall call(seed, tokenizer.id_to_token(7).value());
    CAPTURE(name, has_own_defaults, seed, call.body);
    const Json rows = rows_of_library(tokenizer, call);
    REQUIRE(rows == rows_of_server(client, call));
    errors += rows.is_string() ? 1 : 0;
    with_windows += rows.is_array() && rows.size() > call.inputs.size() ? 1 : 0;
    if (rows.is_string() || rows.empty()) continue;

    const auto ids = rows[0].value("input_ids", std::vector<TokenId>());
    const bool skips = seed % 2 == 0;
    const Json body = {{"input_ids", ids}, {"skip_special_tokens", skips}};
    REQUIRE(Json::parse(client.post("/detokenize", body.dump()).body)["text"] ==
            tokenizer.decode(ids, {.skip_special_tokens = skips}));
  }
  CHECK(errors > 0);
  CHECK(errors < kCalls * 2 / 3);
  CHECK(with_windows > 5);
}

}  // namespace
}  // namespace tokserve::test
