#pragma once

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizers/formats/rank_file_settings.hpp"

namespace tokserve::test {

// A small file of one format, for the tests of all that lies around the readers.
struct FormatSample {
  std::string name;  // One by which it is found in a folder.
  std::string content;
  std::vector<std::uint32_t> ids;  // Its maker's for `text`, without special tokens.
  tokenizers::RankFileSettings rank_file = {};
  std::string text = "the dog";
};

inline std::vector<FormatSample> format_samples() {
  const auto bytes_of = [](const std::string& path) {
    std::ifstream file(TOKSERVE_TEST_DATA "/" + path, std::ios::binary);
    return std::string(std::istreambuf_iterator<char>(file), {});
  };
  return {
      {"tekken.json", bytes_of("ranks/tekken_v3.json"), {146, 288, 315, 141, 133}},
      {"tokenizer.model", bytes_of("sentencepiece/bpe_phrases.model"), {10, 87, 222}},
      {"small.tiktoken",
       bytes_of("ranks/small.tiktoken"),
       {116, 258, 401},
       {.pattern = R"( ?\S+|\s+)"}},
      {"small.gguf", bytes_of("gguf/spm.gguf"), {211, 254, 59}},
  };
}

inline FormatSample sample_named(std::string_view name) {
  const std::vector<FormatSample> samples = format_samples();
  return *std::ranges::find(samples, name, &FormatSample::name);
}

}  // namespace tokserve::test
