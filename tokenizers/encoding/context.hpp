#pragma once

#include "tokenizers/encoding/word_table.hpp"
#include "tokenizers/encoding/workspace.hpp"
#include "tokenizers/options.hpp"
#include "tokenizers/pipeline.hpp"
#include "tokenizers/tokens.hpp"

namespace tokserve {

// All that encoding works with during one step.
struct EncodeContext {
  const Pipeline& pipeline;
  const EncodeOptions& options;
  bool tracks;  // Offsets and word ids are computed.
  bool spells;  // Tokens::spellings are recorded. It implies `tracks`.
  Workspace& workspace;
  WordTable& table;
  Tokens& tokens;
};

}  // namespace tokserve
