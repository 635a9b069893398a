#pragma once

#include <vector>

#include "tokenizers/formats/components.hpp"
#include "tokenizers/pipeline.hpp"

namespace tokserve {

// The parts that turn text into ids, as the file lists them.
struct EncodingParts {
  std::vector<AddedToken> added_tokens;
  NormalizerChain normalizer;
  std::vector<Stage> stages;
  ModelPart model;
};

// Puts the parts into the pipeline. With LoadOptions::tuned they are rearranged, in ways that
// change no token, so that as much of the work as can be lies behind the word cache.
void plan_encoding(EncodingParts parts, const LoadOptions& options, Pipeline& pipeline);

}  // namespace tokserve
