#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "chat/conversation.hpp"
#include "chat/parse_json.hpp"
#include "chat/prompt_renderer.hpp"
#include "core/model.hpp"
#include "core/template_trials.hpp"

namespace tokserve::core {

// A column of a record. It is absent if its value is undefined, null or a blank string.
struct StoredField {
  std::string_view name;  // For errors.
  chat::Value value = {};
};

// A conversation as a data set holds it.
struct StoredConversation {
  StoredField messages{"conversation"};
  StoredField tools{"tools"};
  StoredField system{"system"};
  StoredField variables{"chat_template_kwargs"};
  StoredField documents{"documents"};
};

// Makes what a template takes of what data sets store: ShareGPT's spelling, JSON within strings,
// and the null members of Arrow. One thread may use it at a time.
class ConversationReader {
 public:
  // The model must outlive it.
  explicit ConversationReader(const Model& model) noexcept : model_(model) {}

  // `defaults`, with the record's messages, and whatever else the record has. The result points
  // into the record, the defaults and the arena. Throws InputError.
  [[nodiscard]] chat::Conversation read(const StoredConversation& stored,
                                        const chat::Conversation& defaults, chat::Arena& arena);

 private:
  // Where a value stands. It is spelled out only for an error.
  struct Place {
    std::string_view field;
    std::optional<std::size_t> index = {};
    std::string_view member = {};

    [[noreturn]] void refuse(std::string_view problem) const;
  };

  [[nodiscard]] chat::Value parsed(chat::Value value, const Place& place);
  [[nodiscard]] chat::Value read_objects(chat::Value value, const Place& place);
  [[nodiscard]] chat::Value read_tools(const StoredField& field, chat::Value messages);
  [[nodiscard]] chat::Value read_variables(const StoredField& field, chat::Value defaults);
  [[nodiscard]] chat::Value read_messages(chat::Value messages, const StoredConversation& stored);
  [[nodiscard]] chat::Value read_message(chat::Value message, const Place& place);
  [[nodiscard]] chat::Value respelled_from_share_gpt(chat::Value message, Place place);
  [[nodiscard]] chat::Value read_call_message(chat::Value message, const Place& place);
  [[nodiscard]] chat::Value with_calls(chat::Value message, chat::Value calls, const Place& place);
  [[nodiscard]] chat::Value with_arguments_read(chat::Value function, const Place& place);
  [[nodiscard]] chat::Value as_function(chat::Value bare);
  void check_role(std::string_view role, const Place& place);
  [[nodiscard]] const ToolCallForm& call_form();

  const Model& model_;
  chat::ValueParser parser_;
  chat::PromptRenderer json_writer_;
  // What trials have shown, without tools and with them.
  std::array<std::optional<ToolCallForm>, 2> call_forms_;
  std::array<std::set<std::string, std::less<>>, 2> rendered_roles_;

  // Of the record at hand.
  chat::Arena* arena_ = nullptr;
  bool has_tools_ = false;
};

}  // namespace tokserve::core
