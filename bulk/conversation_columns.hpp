#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "bulk/record_fields.hpp"
#include "bulk/run_state.hpp"
#include "chat/conversation.hpp"
#include "core/conversation_reader.hpp"

namespace tokserve::bulk {

// Where the records of a run hold the parts of a conversation, and what holds for all of them.
// Once it is set up, any number of workers may read with it.
class ConversationColumns {
 public:
  using Part = core::StoredField core::StoredConversation::*;

  // The messages come first. They are the used columns of RecordFields, in this order.
  void add(Part part, std::string name);
  [[nodiscard]] const std::vector<std::string>& names() const noexcept { return names_; }

  // It lasts until `fields` reads the next record. Throws InputError.
  [[nodiscard]] chat::Conversation read(RecordFields& fields,
                                        core::ConversationReader& reader) const;
  // Whether any record so far had a value in that column.
  [[nodiscard]] bool has_met(std::string_view name) const noexcept;
  void carry(RunState& state) const;

  chat::Conversation defaults;

 private:
  static constexpr std::size_t kMostParts =
      sizeof(core::StoredConversation) / sizeof(core::StoredField);

  std::vector<Part> parts_;
  std::vector<std::string> names_;
  mutable std::array<std::atomic<bool>, kMostParts> has_met_{};
};

}  // namespace tokserve::bulk
