#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bulk/conversation_columns.hpp"
#include "chat/values/arena.hpp"
#include "cli/bulk/bulk_flags.hpp"
#include "core/request_options.hpp"

namespace tokserve::cli {

// What `encode` is told of conversations.
class ConversationFlags {
 public:
  // The rows write to this and to `flags`, which must outlive them.
  [[nodiscard]] std::vector<config::Setting> table(BulkFlags& flags);

  [[nodiscard]] bool is_set() const noexcept { return field_.has_value(); }
  // Once the flags are read, it sets the columns to read if there are conversations. `asked` are
  // the options of the flags alone. Throws SettingsError for what does not go together.
  void settle(BulkFlags& flags, const core::RequestOptions& asked, bool has_texts);
  // Null unless it is set.
  [[nodiscard]] const bulk::ConversationColumns* columns() const noexcept {
    return is_set() ? &columns_ : nullptr;
  }
  // After the run, it names each column that a flag named and no record had.
  void warn_of_missing_columns() const;

 private:
  void refuse_without_conversations(const core::RequestOptions& asked) const;

  std::optional<std::string> field_;
  std::array<std::optional<std::string>, 4> further_fields_;
  std::string_view first_flag_;  // That was given, of those that need conversations.
  chat::Arena arena_;            // Of the defaults.
  bulk::ConversationColumns columns_;
};

// A conversation's own defaults, for what the flags leave open: the template writes the special
// tokens, and rows have labels.
void default_for_conversations(core::RequestOptions& options, const core::RequestOptions& asked,
                               bool can_hold_labels);

}  // namespace tokserve::cli
