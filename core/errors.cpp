#include "core/errors.hpp"

#include "base/errors.hpp"
#include "base/nearest_name.hpp"

namespace tokserve::core {

void refuse_unknown_field(std::string_view field, std::span<const std::string_view> known) {
  // Longer than any real field, so it is probably a text in the wrong place.
  constexpr std::size_t kLongestQuotedField = 100;
  if (field.size() > kLongestQuotedField) {
    throw InputError(ErrorCause::kUnknownField,
                     "unknown field, with a name of " + std::to_string(field.size()) + " bytes");
  }
  const std::string name(field);
  std::string message = "unknown field \"" + name + '"';
  if (const auto nearest = nearest_name(field, known)) {
    message.append("; did you mean \"").append(*nearest).append("\"?");
  }
  throw InputError(ErrorCause::kUnknownField, message, name);
}

}  // namespace tokserve::core
