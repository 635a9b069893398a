#include "tokenizers/formats/apply_config.hpp"

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tokenizers/formats/resolve_tokens.hpp"

namespace tokserve::tokenizers {
namespace {

// The split of Mistral's Tekken tokenizers, which their first tokenizer.json files got wrong.
constexpr std::string_view kMistralRegex =
    R"([^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+)"
    R"(|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*)"
    R"(|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+)";

void fix_mistral_regex(spec::Steps<spec::PreTokenizer>& pre_tokenizers) {
  const auto count = static_cast<std::ptrdiff_t>(pre_tokenizers.first_of_sequence.value_or(0));
  if (count == 0) return;
  auto& steps = pre_tokenizers.steps;
  steps.erase(steps.begin() + 1, steps.begin() + count);
  steps.front() = spec::Split{{std::string(kMistralRegex), /*is_regex=*/true}};
  pre_tokenizers.first_of_sequence = 1;
}

template <typename Value>
void override_with(const std::optional<Value>& given, Value& value) {
  if (given) value = *given;
}

}  // namespace

void apply_config(const ConfigFiles& config, std::size_t vocabulary_size,
                  spec::Components& components) {
  components.added_tokens =
      resolve_added_tokens(config, components.defaults, components.added_tokens);

  if (auto* bert = components.normalizers.alone<spec::BertNormalizer>()) {
    override_with(config.bert.lowercase, bert->lowercase);
    override_with(config.bert.strip_accents, bert->strip_accents);
    override_with(config.bert.handle_chinese_chars, bert->handle_chinese_chars);
  }
  if (auto* byte_level = components.pre_tokenizers.alone<spec::ByteLevel>())
    override_with(config.pre_tokenizer.add_prefix_space, byte_level->add_prefix_space);
  // The size is transformers' test for a Tekken vocabulary.
  if (config.pre_tokenizer.fixes_mistral_regex && vocabulary_size > 100'000)
    fix_mistral_regex(components.pre_tokenizers);

  std::vector<PostProcessorStep>& steps = components.post_processors;
  if (auto* roberta = steps.size() == 1 ? std::get_if<RobertaStep>(steps.data()) : nullptr) {
    override_with(config.post_processor.add_prefix_space, roberta->add_prefix_space);
    override_with(config.post_processor.trim_offsets, roberta->trim_offsets);
  }
}

}  // namespace tokserve::tokenizers
