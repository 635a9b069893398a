#pragma once

#include <vector>

#include "tokenizers/compile/load_options.hpp"
#include "tokenizers/compile/planned_model.hpp"
#include "tokenizers/compile/stages.hpp"
#include "tokenizers/encoding/pipeline.hpp"
#include "tokenizers/spec.hpp"

namespace tokserve::tokenizers {

// What text passes before the model.
struct TextStages {
  Normalizers normalizers;
  std::vector<Stage> stages;
};

// The steps of planning, in their order. With LoadOptions::tuned the parts are rearranged, in ways
// that change no token, so that as much of the work as can be lies behind the word cache.
[[nodiscard]] TextStages plan_stages(const spec::Components& components,
                                     const LoadOptions& options);
[[nodiscard]] PlannedModel plan_model(spec::Model model, const std::vector<Stage>& stages,
                                      const LoadOptions& options);
void plan_encoding(TextStages text, PlannedModel model, const LoadOptions& options,
                   Pipeline& pipeline);

}  // namespace tokserve::tokenizers
