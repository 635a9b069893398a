#pragma once

#include <initializer_list>
#include <string_view>

#include "core/json/reader.hpp"

namespace tokserve::api {

// A dialect ignores the fields that it does not know, but never one that is part of the prompt in
// some known API, since the answer would then lack its tokens. This throws InputError for such a
// field, unless it is empty or the route reads it. The route's text is in `field`.
void refuse_prompt_fields_besides(core::JsonValue body, std::string_view field,
                                  std::initializer_list<std::string_view> also_read = {});

// Whether it is null, "" or [].
[[nodiscard]] bool holds_nothing(core::JsonValue value) noexcept;

}  // namespace tokserve::api
