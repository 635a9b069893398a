#pragma once

#include <string>
#include <string_view>

namespace tokserve::sources {

// XXH3 in decimal. It is quick, and guards against accidents but not against forgery.
[[nodiscard]] std::string checksum_of(std::string_view bytes);

}  // namespace tokserve::sources
