#pragma once

#include <string_view>

namespace tokserve::core {

// Whether the text ends in an abbreviation or in initials, such as "Dr.", "J." or "J.R.".
[[nodiscard]] bool ends_in_abbreviation(std::string_view text);

}  // namespace tokserve::core
