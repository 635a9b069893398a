#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizers/added_tokens/added_token.hpp"
#include "tokenizers/formats/model_files.hpp"
#include "tokenizers/formats/tokenizer_class.hpp"
#include "tokenizers/formats/vocabulary_files/known_class.hpp"
#include "tokenizers/models/vocabulary.hpp"
#include "tokenizers/post_processors/post_processor.hpp"

namespace tokserve::tokenizers {

// What a class of transformers 5 does where the config files are silent.
struct ClassDefaults {
  std::array<std::string_view, kTokenRoles.size()> tokens =
      {};                               // By role; empty where it has none.
  std::vector<AddedToken> listed = {};  // It adds these, unless the files have a list of their own.
  bool pads_left = false;
  bool returns_type_ids = false;
  // It makes an object of each named token that is a string.
  bool makes_objects = false;
  // For a mask token that is a string.
  bool strips_before_mask = false;
  bool normalizes_mask = false;
  bool takes_list_beside_null = false;  // A null in place of the files' list is no list.
};

// What transformers 5 takes from the config files of a model that has no tokenizer.json, over the
// defaults of its class.
struct ClassArguments {
  // Only with vocabulary files: their class and, for messages, their source.
  KnownClass kind = KnownClass::kBert;
  std::string source;

  // Those that are given, such as "do_lower_case". A null has no value.
  std::map<std::string, std::optional<bool>, std::less<>> switches;
  std::optional<std::string> source_language;

  std::map<std::string, std::string, std::less<>> named_tokens;  // By role, such as "cls_token".
  std::map<std::uint64_t, std::string> declared_tokens;  // By the ids that the files give them.
  std::vector<AddedToken> added_tokens;                  // In the order that they are added.
  // A tokenizer_config.json that spells out the special tokens and the defaults of the class.
  std::string tokenizer_config;

  // A null is `otherwise` to the first, and off to the second.
  [[nodiscard]] bool switch_or(std::string_view key, bool otherwise) const;
  [[nodiscard]] bool is_on(std::string_view key, bool otherwise) const;

  // Throws NeedsConversion if the role has no token.
  [[nodiscard]] const std::string& token_of_role(std::string_view role) const;
  // The added tokens with their ids. A new one takes the next free id, whatever its file declares.
  [[nodiscard]] std::vector<AddedToken> numbered_tokens(const Vocabulary& vocabulary,
                                                        std::size_t first_new_id) const;
  // These take what numbered_tokens() gave.
  [[nodiscard]] Layout::Item item_of_role(std::string_view role,
                                          const std::vector<AddedToken>& numbered) const;
  // The tokens of two roles, each of which may be empty, around each text. The second text has type
  // 1, and gets the first of them only if `repeats_first`.
  [[nodiscard]] TemplateStep template_of_roles(std::string_view before, std::string_view after,
                                               bool repeats_first,
                                               const std::vector<AddedToken>& numbered) const;
  // As add_bos_token and add_eos_token say.
  [[nodiscard]] TemplateStep template_of_bos_and_eos(const std::vector<AddedToken>& numbered) const;
};

// Throws NeedsConversion, or LoadError.
[[nodiscard]] ClassArguments read_class_arguments(const ClassDefaults& defaults,
                                                  const ModelFiles& files, std::string_view source);

}  // namespace tokserve::tokenizers
