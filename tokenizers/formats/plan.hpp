#pragma once

#include <vector>

#include "tokenizers/formats/components.hpp"
#include "tokenizers/formats/planned_model.hpp"
#include "tokenizers/pipeline.hpp"

namespace tokserve {

// What text passes before the model, as the file lists it.
struct EncodingParts {
  std::vector<AddedToken> added_tokens;
  NormalizerChain normalizer;
  std::vector<Stage> stages;
};

// The steps of planning, in their order. With LoadOptions::tuned the parts are rearranged, in ways
// that change no token, so that as much of the work as can be lies behind the word cache.
void plan_stages(EncodingParts& parts, const LoadOptions& options);
[[nodiscard]] PlannedModel plan_model(ModelPart model, const std::vector<Stage>& stages,
                                      const LoadOptions& options);
void plan_encoding(EncodingParts parts, PlannedModel model, const LoadOptions& options,
                   Pipeline& pipeline);

}  // namespace tokserve
