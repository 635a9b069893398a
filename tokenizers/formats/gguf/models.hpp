#pragma once

#include "tokenizers/formats/gguf/metadata.hpp"
#include "tokenizers/formats/gguf/settings.hpp"
#include "tokenizers/formats/gguf/token_list.hpp"
#include "tokenizers/spec.hpp"

// For each type of vocabulary: the model, the normalizers and the pre-tokenizers. They throw
// LoadError.
namespace tokserve::tokenizers::gguf {

[[nodiscard]] TokenizerSpec read_bpe(const Metadata& metadata, const Settings& settings,
                                     TokenList tokens);
[[nodiscard]] TokenizerSpec read_spm(const Metadata& metadata, const Settings& settings,
                                     TokenList tokens);
[[nodiscard]] TokenizerSpec read_ugm(const Metadata& metadata, const Settings& settings,
                                     TokenList tokens);
[[nodiscard]] TokenizerSpec read_wpm(const Metadata& metadata, const Settings& settings,
                                     TokenList tokens);

}  // namespace tokserve::tokenizers::gguf
