#pragma once

#include <vector>

#include "tokenizers/compile/load_options.hpp"
#include "tokenizers/decoders/decoder.hpp"
#include "tokenizers/normalizers/normalizer.hpp"
#include "tokenizers/spec.hpp"

// The components that compile one by one, whatever stands beside them. These throw LoadError.
namespace tokserve::tokenizers {

[[nodiscard]] PatternPtr compile_pattern(const spec::SearchPattern& pattern,
                                         const LoadOptions& options);
[[nodiscard]] Normalizers compile_normalizers(const std::vector<spec::Normalizer>& steps,
                                              const LoadOptions& options);
[[nodiscard]] PostProcessor compile_post_processor(const std::vector<PostProcessorStep>& steps);
[[nodiscard]] std::vector<Decoder> compile_decoders(const std::vector<spec::Decoder>& steps,
                                                    const LoadOptions& options);

}  // namespace tokserve::tokenizers
