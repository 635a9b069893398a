#pragma once

#include "chat/values/value.hpp"

namespace tokserve::core {

// Throws InputError if the dict of a request's chat_template_kwargs names what is an argument of
// apply_chat_template(), and so no variable.
void check_template_variables(chat::Value variables);

}  // namespace tokserve::core
