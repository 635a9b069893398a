#pragma once

#include <span>
#include <stdexcept>
#include <string_view>

// What a request may name wrongly.
namespace tokserve::core {

// Throws an InputError, which suggests the nearest of the known names if one is close.
[[noreturn]] void refuse_unknown_field(std::string_view field,
                                       std::span<const std::string_view> known);

class UnknownModel : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace tokserve::core
