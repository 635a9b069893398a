#pragma once

#include <cstddef>
#include <vector>

#include "base/string_list.hpp"
#include "tokenizers/models/bpe.hpp"

namespace tokserve::tokenizers {

// `names` has two tokens for each merge. The second loses its first `prefix_size` bytes in the
// result. Throws LoadError if the vocabulary lacks one of the three.
[[nodiscard]] std::vector<Merge> resolve_merges(const StringList& names,
                                                const Vocabulary& vocabulary,
                                                std::size_t prefix_size);

}  // namespace tokserve::tokenizers
