#include "bulk/conversation_columns.hpp"

#include <algorithm>
#include <utility>

namespace tokserve::bulk {

void ConversationColumns::add(Part part, std::string name) {
  parts_.push_back(part);
  names_.push_back(std::move(name));
}

chat::Conversation ConversationColumns::read(RecordFields& fields,
                                             core::ConversationReader& reader) const {
  core::StoredConversation stored;
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    stored.*parts_[i] = {names_[i], fields.value(i)};
    // Only the first writes, so that the workers can share the line of the cache.
    if (!has_met_[i] && !fields.is_null(i)) has_met_[i] = true;
  }
  return reader.read(stored, defaults, fields.arena());
}

bool ConversationColumns::has_met(std::string_view name) const noexcept {
  const auto found = std::ranges::find(names_, name);
  return found != names_.end() && has_met_[found - names_.begin()];
}

void ConversationColumns::carry(RunState& state) const {
  for (std::atomic<bool>& has_met : has_met_) {
    bool value = has_met;
    state(value);
    if (value) has_met = true;
  }
}

}  // namespace tokserve::bulk
