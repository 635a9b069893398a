#pragma once

#include "tokenizers/batch/batch_encoder.hpp"
#include "tokenizers/encoding/context.hpp"

namespace tokserve::tokenizers {

// The context of a step that appends to `tokens`.
[[nodiscard]] inline EncodeContext step_context(const Pipeline& pipeline,
                                                const EncodeOptions& options,
                                                const StepResources& resources, Tokens& tokens,
                                                const ScratchGuard& guard) {
  const bool tracks = options.tracks();
  const bool spells =
      options.token_strings || (options.offsets && pipeline.post_processor.trims_offsets());
  return {pipeline,
          options,
          tracks,
          spells,
          resources.scratch.workspace(),
          resources.cache.table(tracks),
          tokens,
          &guard};
}

}  // namespace tokserve::tokenizers
