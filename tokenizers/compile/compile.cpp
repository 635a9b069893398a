#include "tokenizers/compile/compile.hpp"

#include <utility>

#include "base/errors.hpp"
#include "tokenizers/compile/components.hpp"
#include "tokenizers/compile/plan.hpp"
#include "tokenizers/support/table_archive.hpp"

namespace tokserve::tokenizers {
namespace {

std::unique_ptr<Pipeline> link_pipeline(const spec::Components& components, TextStages text,
                                        PlannedModel model, const LoadOptions& options) {
  auto pipeline = std::make_unique<Pipeline>();
  plan_encoding(std::move(text), std::move(model), options, *pipeline);
  try {
    pipeline->added_tokens =
        std::make_unique<AddedTokens>(components.added_tokens, components.token_search,
                                      *pipeline->model, pipeline->normalizers, options.kernel);
  } catch (const InputError& error) {
    throw LoadError(std::string("an added token cannot be normalized: ") + error.what());
  }
  pipeline->accepts_prefix_space = components.pre_tokenizers.is_single() &&
                                   components.pre_tokenizers.find<spec::ByteLevel>() != nullptr;
  pipeline->text_limits = components.text_limits;
  pipeline->post_processor = compile_post_processor(components.post_processors);
  pipeline->decoders = compile_decoders(components.decoders, options);
  return pipeline;
}

}  // namespace

std::unique_ptr<Pipeline> compile(const spec::Components& components, spec::Model model,
                                  const LoadOptions& options, std::string* tables) {
  TextStages text = plan_stages(components, options);
  PlannedModel planned = plan_model(std::move(model), text.stages, options);
  if (tables != nullptr) {
    TableWriter out(*tables);
    store_model(planned, out);
  }
  return link_pipeline(components, std::move(text), std::move(planned), options);
}

std::unique_ptr<Pipeline> compile(const spec::Components& components, PlannedModel model,
                                  const LoadOptions& options) {
  return link_pipeline(components, plan_stages(components, options), std::move(model), options);
}

}  // namespace tokserve::tokenizers
