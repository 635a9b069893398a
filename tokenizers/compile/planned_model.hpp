#pragma once

#include <cstdint>
#include <optional>

#include "tokenizers/models/bpe_cuts.hpp"
#include "tokenizers/models/model.hpp"

namespace tokserve::tokenizers {

// All that is built from a spec's vocabulary and merges. That takes time, so it is stored.
struct PlannedModel {
  // The stages whose work the model does itself.
  enum class Absorbs : std::uint8_t { kNothing, kLastStage, kMetaspace };

  ModelPtr model;
  Absorbs absorbs = Absorbs::kNothing;
  std::optional<BpeCuts> cuts = {};  // With kMetaspace, they are for WordParts.
};

void store_model(const PlannedModel& planned, TableWriter& out);
// Throws LoadError.
[[nodiscard]] PlannedModel restore_model(TableReader& in, Kernel kernel);

}  // namespace tokserve::tokenizers
