#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tokserve::sources {

// A JSON Web Token of `claims`, signed with RS256. Nothing if the key is no RSA key in PEM.
[[nodiscard]] std::optional<std::string> sign_jwt(std::string_view claims,
                                                  std::string_view private_key);

}  // namespace tokserve::sources
