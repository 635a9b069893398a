#include "tokenizers/formats/class_template.hpp"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "tokenizers/formats/resolve_tokens.hpp"

namespace tokserve::tokenizers {
namespace {

TemplatePiece piece_of_text(std::size_t input) {
  TemplatePiece piece(1);
  piece[0].input = input;
  return piece;
}

std::optional<TemplatePiece> piece_of_token(const std::string& token, const Pipeline& pipeline) {
  const AddedToken* const added = pipeline.added_tokens->find(token);
  const auto id = added != nullptr ? added->id : pipeline.model->vocabulary().find(token);
  if (!id) return std::nullopt;
  TemplatePiece piece(1);
  piece[0].token = token;
  piece[0].id = *id;
  return piece;
}

std::optional<TemplateStep> template_of_kind(const ConfigFiles& config,
                                             const spec::Defaults& defaults,
                                             const Pipeline& pipeline) {
  using enum ConfigFiles::Template;
  const auto of_role = [&](std::string_view role) -> std::optional<TemplatePiece> {
    const auto named = resolve_named_tokens(config, defaults);
    const auto found = std::ranges::find(named, role, &ModelConfig::NamedToken::role);
    return found != named.end() ? piece_of_token(found->content, pipeline) : std::nullopt;
  };
  TemplateStep step{{piece_of_text(0)}, {piece_of_text(0), piece_of_text(1)}};
  if (config.class_template == kNoTokens || config.class_template == kBosFirst) {
    step.pair[1][0].type_id = 1;
    if (auto bos = config.class_template == kBosFirst ? of_role("bos_token") : std::nullopt) {
      step.single.insert(step.single.begin(), *bos);
      step.pair.insert(step.pair.begin(), *bos);
      (*step.pair.insert(step.pair.end() - 1, *bos))[0].type_id = 1;
    }
    return step;
  }
  const auto end = of_role("eos_token");
  const auto language = piece_of_token(config.source_language, pipeline);
  if (!end || !language) return std::nullopt;
  for (auto* pieces : {&step.single, &step.pair}) {
    pieces->push_back(*end);
    pieces->insert(config.class_template == kLanguageFirst ? pieces->begin() : pieces->end(),
                   *language);
  }
  return step;
}

bool have_same_tokens(const PostProcessor& one, const PostProcessor& other, bool is_pair) {
  const auto token = [](const Layout::Item& item) { return std::pair(item.input, item.id); };
  return std::ranges::equal(one.layout(is_pair, true).items, other.layout(is_pair, true).items, {},
                            token, token);
}

}  // namespace

std::optional<PostProcessor> class_template(const ConfigFiles& config,
                                            const spec::Defaults& defaults,
                                            const Pipeline& pipeline) {
  if (config.class_template == ConfigFiles::Template::kOfFile) return std::nullopt;
  const auto step = template_of_kind(config, defaults, pipeline);
  if (!step) return std::nullopt;
  PostProcessor made(std::vector<PostProcessorStep>{*step});
  const PostProcessor& of_file = pipeline.post_processor;
  if (have_same_tokens(made, of_file, false) && have_same_tokens(made, of_file, true))
    return std::nullopt;
  return made;
}

}  // namespace tokserve::tokenizers
