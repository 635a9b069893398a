#include "tokenizers/formats/load_pipeline.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <variant>

#include "base/errors.hpp"
#include "tokenizers/compile/compile.hpp"
#include "tokenizers/compile/components.hpp"
#include "tokenizers/formats/formats.hpp"
#include "tokenizers/formats/json_document.hpp"
#include "tokenizers/formats/tokenizer_json/components.hpp"

namespace tokserve::tokenizers {
namespace {

void replace_scores(std::vector<double> scores, spec::Model& model) {
  auto* unigram = std::get_if<UnigramDefinition>(&model);
  if (unigram == nullptr || unigram->scores.size() != scores.size() ||
      !std::ranges::all_of(scores, [](double score) { return std::isfinite(score); })) {
    throw LoadError("scores must be a finite number for each piece of a Unigram model");
  }
  unigram->scores = std::move(scores);
}

}  // namespace

std::shared_ptr<const Tokenizer> load_pipeline(std::string tokenizer_json,
                                               std::optional<std::vector<double>> scores) {
  TokenizerSpec read = read_tokenizer_json(
      {.tokenizer = {std::string(ModelFiles::kTokenizerName), std::move(tokenizer_json)}});
  if (scores) replace_scores(std::move(*scores), read.model);
  return std::make_shared<Tokenizer>(compile(read.components, std::move(read.model), {}),
                                     ModelConfig{});
}

std::shared_ptr<const Tokenizer> with_post_processor(const Tokenizer& base, std::string_view json) {
  const JsonDocument document(R"({"post_processor":)" + std::string(json) + '}');
  auto pipeline = std::make_unique<Pipeline>(base.pipeline());
  pipeline->post_processor =
      compile_post_processor(read_post_processor(document.root()["post_processor"]));
  return std::make_shared<Tokenizer>(std::move(pipeline), base.config());
}

}  // namespace tokserve::tokenizers
