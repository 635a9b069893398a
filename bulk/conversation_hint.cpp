#include "bulk/conversation_hint.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/messages.hpp"
#include "base/sizes.hpp"

namespace tokserve::bulk {

std::string conversation_hint(std::string_view column) {
  return "; " + in_quotes(column) + " holds conversations, which encode reads with " +
         "--conversation-field " + in_quotes(column);
}

std::string conversation_hint(std::span<const std::string> columns) {
  const auto found = std::ranges::find_first_of(columns, kConversationNames);
  return found == columns.end() ? std::string() : conversation_hint(*found);
}

bool mentions_speaker(std::string_view text) noexcept {
  constexpr auto kKeys =
      std::to_array<std::string_view>({R"("role":)", R"("from":)", R"(""role"")", R"(""from"")",
                                       R"(\"role\")", R"(\"from\")", R"("role" :)", R"("from" :)"});
  const std::string_view start = text.substr(0, 64 * kKiB);
  return std::ranges::any_of(
      kKeys, [&](std::string_view key) { return start.find(key) != std::string_view::npos; });
}

bool spells_messages(std::string_view json) noexcept {
  return (json.starts_with('[') || json.starts_with("\"[")) && mentions_speaker(json);
}

void refuse_if_messages(const std::string& column, chat::Value list) {
  if (list.items().empty() || !list.items().front().is_dict()) return;
  throw InputError(column + " must be a string, not a list" + conversation_hint(column), column);
}

}  // namespace tokserve::bulk
