#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "chat/values/value.hpp"

// For the error of a run that looks for texts in a file of conversations.
namespace tokserve::bulk {

// What data sets call the column.
inline constexpr auto kConversationNames = std::to_array<std::string_view>(
    {"messages", "conversations", "conversation", "chat", "dialogue", "dialog"});

// What to add to the message: the flag that reads this column.
[[nodiscard]] std::string conversation_hint(std::string_view column);
// The same for the first column that has a usual name, or empty.
[[nodiscard]] std::string conversation_hint(std::span<const std::string> columns);

// Whether "role" or "from" stands in quotes near the start of the text.
[[nodiscard]] bool mentions_speaker(std::string_view text) noexcept;
// Whether a value, as JSON spells it, seems to be a list of messages or a string of one.
[[nodiscard]] bool spells_messages(std::string_view json) noexcept;
// Throws InputError if a column that should be a text is a list of messages.
void refuse_if_messages(const std::string& column, chat::Value list);

}  // namespace tokserve::bulk
