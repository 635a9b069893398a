#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tokenizers/added_tokens/added_token.hpp"
#include "tokenizers/formats/json_node.hpp"
#include "tokenizers/formats/tokenizer_class.hpp"

namespace tokserve::tokenizers {

// A token as a config file writes it. Its content is empty for a null.
struct DeclaredToken {
  enum class Form : std::uint8_t { kString, kNull, kObjectInConfig, kObjectInMap };

  AddedToken token;
  Form form = Form::kString;
  bool says_normalized = false;  // If not, it is normalized unless it ends up special.

  [[nodiscard]] AddedToken added(bool is_made_special) const;
};

// The special tokens of tokenizer_config.json, or of special_tokens_map.json.
struct SpecialTokenKeys {
  using ByKey = std::vector<std::pair<std::string, DeclaredToken>>;  // In the file's order.

  std::array<std::optional<DeclaredToken>, kTokenRoles.size()> roles;
  ByKey own;    // Any other key that ends in "_token", such as "image_token".
  ByKey extra;  // The members of extra_special_tokens.
  ByKey model_specific;
  std::vector<DeclaredToken> extra_list;  // extra_special_tokens as version 5 saves it.
  std::optional<std::vector<DeclaredToken>> additional;
  bool has_extra = false;
  bool has_extra_object = false;
};

// All that the files beside a tokenizer.json say of tokens.
struct DeclaredTokens {
  SpecialTokenKeys in_config;
  SpecialTokenKeys in_map;
  // added_tokens_decoder, in the order of its ids. With one, transformers reads neither the map
  // nor added_tokens.json.
  std::optional<std::vector<DeclaredToken>> table;
  std::map<std::uint64_t, std::string> added_tokens_json;
  std::uint64_t extra_ids = 0;  // How many the class adds.
};

// These throw LoadError. What is no token is passed over.
[[nodiscard]] SpecialTokenKeys read_special_token_keys(const JsonNode& root,
                                                       DeclaredToken::Form form_of_objects);
[[nodiscard]] std::vector<DeclaredToken> read_token_table(const JsonNode& node);

}  // namespace tokserve::tokenizers
