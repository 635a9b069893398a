#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizers/formats/model_files.hpp"

namespace tokserve::sources {

[[nodiscard]] inline bool is_optional_name(std::string_view name) {
  return std::ranges::count(tokenizers::ModelFiles::kOptionalNames, name) > 0;
}

// Whether the name joined ModelFiles::kOptionalNames after the first release, so that stored pins
// and caches may know nothing of it. A new name goes at the end of that list, and needs no change
// here.
[[nodiscard]] inline bool is_later_addition(std::string_view name) {
  constexpr auto kOfFirstRelease = std::to_array<std::string_view>(
      {"tokenizer_config.json", "special_tokens_map.json", "config.json",
       "sentence_bert_config.json", "chat_template.jinja", "chat_template.json",
       "additional_chat_templates/tool_use.jinja"});
  return is_optional_name(name) && std::ranges::count(kOfFirstRelease, name) == 0;
}

[[nodiscard]] inline bool is_vocabulary_name(std::string_view name) {
  return std::ranges::count(tokenizers::ModelFiles::kVocabularyNames, name) > 0;
}

[[nodiscard]] inline bool is_template_name(std::string_view name) {
  return name.ends_with(".jinja") || name == "chat_template.json";
}

[[nodiscard]] inline std::string list_of_names(const std::vector<std::string_view>& names) {
  std::string list;
  for (const std::string_view name : names) list.append(list.empty() ? "" : ", ").append(name);
  return list;
}

}  // namespace tokserve::sources
