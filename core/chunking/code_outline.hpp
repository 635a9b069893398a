#pragma once

#include <string_view>

#include "core/chunking/outline.hpp"
#include "core/task_context.hpp"

namespace tokserve::core {

// Fills an empty outline, for code in any language. Top-level blocks rank first, then blank lines
// by the indentation that follows them, then lines. It may pause.
void read_code_outline(std::string_view text, TaskContext& context, Outline& outline);

}  // namespace tokserve::core
