#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tokenizers/formats/json_document.hpp"
#include "tokenizers/spec.hpp"

// Reads the parts of a tokenizer.json. Every function throws LoadError.
namespace tokserve::tokenizers {

[[nodiscard]] spec::Steps<spec::Normalizer> read_normalizer(const JsonNode& node);
[[nodiscard]] spec::Steps<spec::PreTokenizer> read_pre_tokenizer(const JsonNode& node);
[[nodiscard]] spec::Model read_model(const JsonNode& node, ModelTables tables);
[[nodiscard]] std::vector<PostProcessorStep> read_post_processor(const JsonNode& node);
[[nodiscard]] std::vector<spec::Decoder> read_decoder(const JsonNode& node);

// {"String": ...} or {"Regex": ...}, which in version 2.0 names its syntax.
[[nodiscard]] spec::SearchPattern read_pattern(const JsonNode& node);
[[nodiscard]] spec::Replace read_replace(const JsonNode& node);
[[nodiscard]] spec::Metaspace read_metaspace(const JsonNode& node);  // But for `split`.
[[nodiscard]] spec::PrependScheme read_prepend_scheme(const JsonNode& node);
[[nodiscard]] AddedToken read_added_token(const JsonNode& node);
[[nodiscard]] std::uint32_t read_id(const JsonNode& node);
[[nodiscard]] std::vector<TemplatePiece> read_template(
    const JsonNode& node, const std::function<TemplatePiece(const JsonNode&)>& read_piece);

// Keys, and the types that they give away.
using TypesByKey = std::initializer_list<std::pair<std::string_view, std::string_view>>;

// The component's type. Old files name none, and then the first of `by_key` whose key the
// component has tells it.
[[nodiscard]] std::string component_type(const JsonNode& node, TypesByKey by_key);
[[noreturn]] void refuse_type(const JsonNode& node, std::string_view type);

// Reads a component with read_step(node, type), or all those of a Sequence, which has them under
// `list_key`. An absent node has none.
template <typename Step>
[[nodiscard]] spec::Steps<Step> read_steps(const JsonNode& node, std::string_view list_key,
                                           TypesByKey by_key,
                                           Step (*read_step)(const JsonNode&, const std::string&)) {
  spec::Steps<Step> read;
  const auto add = [&](const auto& add_inner, const JsonNode& one, bool is_outermost) -> void {
    if (const std::string type = component_type(one, by_key); type != "Sequence") {
      read.steps.push_back(read_step(one, type));
      return;
    }
    for (const JsonNode& inner : one[list_key].elements()) {
      add_inner(add_inner, inner, false);
      if (is_outermost && !read.first_of_sequence) read.first_of_sequence = read.steps.size();
    }
  };
  if (node) add(add, node, true);
  return read;
}

}  // namespace tokserve::tokenizers
