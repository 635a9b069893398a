#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizers/batch/batch_encoder.hpp"
#include "tokenizers/formats/load_tokenizer.hpp"

namespace tokserve::tokenizers {

using Words = std::vector<std::string>;  // One text, unless the request is pre-split.

struct EncodeRequest {
  std::vector<std::vector<Words>> samples;  // Each has one sequence or two.
  bool pre_split = false;
  EncodeOptions options;
  Truncation truncation;
  Padding padding;
  std::size_t step_bytes = SIZE_MAX;
  std::size_t piece_bytes = 0;  // Unless it is 0, the encoder adopts pieces of this size.

  // It asks for offsets, word ids and strings.
  [[nodiscard]] static EncodeRequest of(std::string text);
  [[nodiscard]] EncodeRequest ids_only() const;
};

// A line for each row. A token is its id, then "@start-end" and "w" with its word id, "t" with a
// type id and "s" with a sequence id other than 0, "p" if it is padding, and "=" with its string
// if that is not the vocabulary's.
[[nodiscard]] std::string encode(const Tokenizer& tokenizer, const EncodeRequest& request,
                                 WordCache& cache);
[[nodiscard]] std::string encode(const Tokenizer& tokenizer, const EncodeRequest& request);
// Long rows are stored as their checksum.
[[nodiscard]] std::string shortened(const std::string& rows);

[[nodiscard]] std::string data_path(const std::string& name);  // Of a file in tests/data/.
// Of every model there, in any format.
[[nodiscard]] std::set<std::string> small_model_paths();

// A tokenizer of tests/data/tokenizers/. The patch, in JSON, is merged into its model and replaces
// any other part.
[[nodiscard]] ModelFiles model_files(std::string_view base, std::string_view patch = "{}");

// A line of tests/data/expected/, which scripts/make_expected.py writes.
struct Variant {
  struct Encoding {
    std::string name;
    EncodeRequest request;
    std::string rows;
  };
  struct Decoding {
    std::vector<TokenId> ids;
    bool skip_special_tokens;
    std::string text;
  };

  std::string name;
  std::string base;
  std::string patch;
  std::vector<Encoding> encodings;
  std::vector<Decoding> decodings;
};

[[nodiscard]] std::vector<Variant> read_variants(std::string_view kind);

}  // namespace tokserve::tokenizers
