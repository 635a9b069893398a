#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "config/environment.hpp"

// Reads the variables that say where a source is and who asks. These throw LoadError.
namespace tokserve::sources {

// Without the white space around it, and fit to stand in a header. It may be a secret, so an error
// names `origin` and does not quote it.
[[nodiscard]] std::string checked_line(std::string_view text, std::string_view origin);
// The same for a variable. Empty if it is unset.
[[nodiscard]] std::string line_in(const config::Environment& environment,
                                  std::string_view variable);

// The URL in a variable, with no slash at its end. A bare host gets `default_scheme`.
[[nodiscard]] std::optional<std::string> endpoint_in(const config::Environment& environment,
                                                     std::string_view variable,
                                                     std::string_view default_scheme);

// Unset is off, and a word that is neither on nor off is an error.
[[nodiscard]] bool is_switched_on(const config::Environment& environment,
                                  std::string_view variable);

}  // namespace tokserve::sources
