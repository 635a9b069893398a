#pragma once

#include <string_view>

#include "core/chunking/outline.hpp"
#include "core/task_context.hpp"

namespace tokserve::core {

// Fills an empty outline. Headings rank by their level, then blocks by their depth, then the lines
// of code, tables and HTML. A paragraph has no break inside it. It may pause.
void read_markdown_outline(std::string_view text, TaskContext& context, Outline& outline);

}  // namespace tokserve::core
