#pragma once

#include <string_view>

namespace tokserve {

// Whether the text ends in an abbreviation or an initial with its full stop, such as "Dr." or "J.".
[[nodiscard]] bool ends_in_abbreviation(std::string_view text);

}  // namespace tokserve
