#pragma once

#include <string_view>

#include "core/json/reader.hpp"

namespace tokserve::api {

// A dialect ignores the fields that it does not know, but never one that is part of the prompt in
// some known API, since the answer would then lack its tokens. Both functions throw InputError for
// such a field, unless it is empty or the route reads it.

// For a body whose text is in `field`.
void refuse_prompt_fields_besides(core::JsonValue body, std::string_view field);
// For a body with `messages`.
void refuse_prompt_fields_besides_chat(core::JsonValue body);

// Whether it is null, "" or [].
[[nodiscard]] bool holds_nothing(core::JsonValue value) noexcept;

}  // namespace tokserve::api
