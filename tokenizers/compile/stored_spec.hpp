#pragma once

#include <string>

#include "tokenizers/spec.hpp"

// A spec's components as bytes. With the compiled model they stand in for a file of any format.
namespace tokserve::tokenizers {

// Appends to `tables`. Equal components give equal bytes.
void store_components(const spec::Components& components, std::string& tables);
// Throws LoadError.
[[nodiscard]] spec::Components restore_components(TableReader& in);

}  // namespace tokserve::tokenizers
