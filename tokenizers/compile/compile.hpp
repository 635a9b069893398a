#pragma once

#include <memory>
#include <string>

#include "tokenizers/compile/load_options.hpp"
#include "tokenizers/compile/planned_model.hpp"
#include "tokenizers/encoding/pipeline.hpp"
#include "tokenizers/spec.hpp"

// Builds the stages that do what a TokenizerSpec says, arranged for speed. It knows no files.
// These throw LoadError, which names the component.
namespace tokserve::tokenizers {

// The model is what takes time. With `tables`, it is appended there for restore_model().
[[nodiscard]] std::unique_ptr<Pipeline> compile(const spec::Components& components,
                                                spec::Model model, const LoadOptions& options,
                                                std::string* tables = nullptr);

// The same with a restored model, which was compiled with these components and this `tuned`.
[[nodiscard]] std::unique_ptr<Pipeline> compile(const spec::Components& components,
                                                PlannedModel model, const LoadOptions& options);

}  // namespace tokserve::tokenizers
