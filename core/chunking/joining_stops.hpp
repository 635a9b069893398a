#pragma once

#include <cstddef>
#include <string_view>

namespace tokserve::core {

// Whether `position` lies after a full stop, or in the spaces after one, that the words around it
// show to end nothing: as in "z. B.", "Sec. 5" and "am 1. Mai". It looks only a few words far.
[[nodiscard]] bool follows_joining_stop(std::string_view text, std::size_t position);

}  // namespace tokserve::core
