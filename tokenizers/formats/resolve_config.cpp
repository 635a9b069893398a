#include "tokenizers/formats/resolve_config.hpp"

#include <algorithm>

#include "tokenizers/formats/resolve_tokens.hpp"
#include "tokenizers/formats/token_attributes.hpp"

namespace tokserve::tokenizers {
namespace {

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

// For a model that names none.
std::optional<std::string> guess_pad_token(const spec::Defaults& defaults,
                                           const Pipeline& pipeline) {
  if (!defaults.pad_token.empty()) return defaults.pad_token;
  for (const std::string_view spelling : {"[PAD]", "<pad>"}) {
    if (pipeline.added_tokens->find(spelling) != nullptr) return std::string(spelling);
  }
  return std::nullopt;
}

void resolve_roles(const ConfigFiles& config, const spec::Defaults& defaults,
                   const Pipeline& pipeline, ModelConfig& resolved) {
  auto& named = resolved.named_tokens = resolve_named_tokens(config, defaults);
  auto& variables = resolved.template_tokens = named;
  const auto pad = std::ranges::find(named, "pad_token", &ModelConfig::NamedToken::role);
  if (pad != named.end()) {
    resolved.pad_token = pad->content;
  } else if (!declines_pad_token(config)) {
    resolved.pad_token = guess_pad_token(defaults, pipeline);
    const auto& known = config.tokenizer_class;
    const bool has_none_in_both =
        known && known->in_4->tokens[kPadRole].empty() && known->in_5->tokens[kPadRole].empty();
    if (resolved.pad_token && !has_none_in_both)
      variables.push_back({"pad_token", *resolved.pad_token});
  }
  for (auto& own : resolve_own_tokens(config)) {
    if (std::ranges::count(variables, own.role, &ModelConfig::NamedToken::role) == 0)
      variables.push_back(std::move(own));
  }
}

// Whether the file puts a space before the text, and whether also after each added token.
struct PrefixBehavior {
  std::optional<bool> adds_space;
  std::optional<bool> is_legacy;
};

PrefixBehavior prefix_behavior(const spec::Components& components) {
  if (const auto* metaspace = components.pre_tokenizers.find<spec::Metaspace>()) {
    if (metaspace->prepend_scheme == spec::PrependScheme::kNever) return {false, std::nullopt};
    return {true, metaspace->prepend_scheme == spec::PrependScheme::kAlways};
  }
  if (components.normalizers.find<spec::Prepend>() != nullptr) return {true, true};
  if (const auto* byte_level = components.pre_tokenizers.find<spec::ByteLevel>())
    return {byte_level->add_prefix_space, std::nullopt};
  return {};
}

std::vector<std::string> disagreements(const ConfigFiles& config,
                                       const spec::Components& components,
                                       const Pipeline& pipeline) {
  std::string found;
  const auto compare = [&found](std::string_view key, std::optional<bool> in_config,
                                std::optional<bool> in_file) {
    if (!in_config || !in_file || *in_config == *in_file) return;
    found.append(found.empty() ? "" : ", ")
        .append(key)
        .append(*in_config ? " is true" : " is false");
  };
  const std::vector<Layout::Item>& items = pipeline.post_processor.layout(false, true).items;
  compare("add_bos_token", config.add_bos_token, !items.empty() && !items.front().input);
  compare("add_eos_token", config.add_eos_token, !items.empty() && !items.back().input);
  const PrefixBehavior prefix = prefix_behavior(components);
  if (!config.pre_tokenizer.add_prefix_space || !pipeline.accepts_prefix_space)
    compare("add_prefix_space", config.add_prefix_space, prefix.adds_space);
  compare("legacy", config.legacy, prefix.is_legacy);
  if (found.empty()) return {};
  return {"in tokenizer_config.json " + found +
          ", but tokenizer.json does otherwise and is followed; AutoTokenizer may give other ids"};
}

}  // namespace

ModelConfig resolve_config(const ConfigFiles& config, const spec::Components& components,
                           const Pipeline& pipeline) {
  const std::string& model_class = config.model_class;
  const auto of_class = [&config](ClassTraits::Flag flag, bool otherwise) {
    const auto& known = config.tokenizer_class;
    return known ? known->agreed(flag).value_or(otherwise) : otherwise;
  };
  const bool pads_left =
      of_class(ClassTraits::kPadsLeft,
               is_one_of(model_class, {"llama", "codellama", "gemma", "cohere", "xlnet"}));
  ModelConfig resolved;
  resolved.model_max_length = config.model_max_length;
  resolved.max_seq_length = config.max_seq_length;
  resolved.architecture = config.architecture;
  resolved.truncation_side =
      config.truncation_side.value_or(components.defaults.truncation_side.value_or(Side::kRight));
  resolved.padding_side = config.padding_side.value_or(
      components.defaults.padding_side.value_or(pads_left ? Side::kLeft : Side::kRight));
  // Version 4 skips them all, and a class of version 5 rebuilds the normalizer without its Prepend.
  resolved.skips_respelled_tokens = config.tokenizer_class &&
                                    config.tokenizer_class->in_5->has(ClassTraits::kRebuilds) &&
                                    components.normalizers.find<spec::Prepend>() != nullptr;
  resolved.symbols = components.defaults.symbols;
  resolved.split_special_tokens =
      config.split_special_tokens || components.defaults.split_special_tokens;
  if (const auto& names = config.model_input_names) {
    resolved.return_attention_mask = std::ranges::count(*names, "attention_mask") > 0;
    resolved.return_token_type_ids = std::ranges::count(*names, "token_type_ids") > 0;
  } else {
    resolved.return_attention_mask = of_class(ClassTraits::kReturnsMask, true);
    resolved.return_token_type_ids = of_class(
        ClassTraits::kReturnsTypeIds, is_one_of(model_class, {"deberta", "debertav2", "fnet"}) ||
                                          (pipeline.model->family() == "WordPiece" &&
                                           !is_one_of(model_class, {"distilbert", "mpnet"})));
  }
  resolve_roles(config, components.defaults, pipeline, resolved);
  resolve_token_attributes(config, components.defaults, pipeline, resolved);
  // Version 5 ignores the setting for BPE, whose decoding it would spoil.
  resolved.cleans_up_spaces = config.cleans_up_spaces && pipeline.model->family() != "BPE";
  if (model_class == "clip") resolved.word_suffix = "</w>";
  resolved.warnings = disagreements(config, components, pipeline);
  return resolved;
}

}  // namespace tokserve::tokenizers
