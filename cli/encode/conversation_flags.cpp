#include "cli/encode/conversation_flags.hpp"

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

#include "base/messages.hpp"
#include "chat/parse_json.hpp"
#include "cli/bulk/run_report.hpp"
#include "config/values.hpp"
#include "core/template_variables.hpp"

namespace tokserve::cli {
namespace {

struct FurtherField {
  std::string_view flag;
  std::string_view usual_name;
  std::string_view help;
  bulk::ConversationColumns::Part part;
};

constexpr auto kFurtherFields = std::to_array<FurtherField>({
    {"tools-field", "tools", "That of its tools, where a record has it; '' for none",
     &core::StoredConversation::tools},
    {"system-field", "system", "Likewise of a system message to put first",
     &core::StoredConversation::system},
    {"chat-template-kwargs-field", "chat_template_kwargs", "Likewise of its template variables",
     &core::StoredConversation::variables},
    {"documents-field", "", "Likewise of its documents", &core::StoredConversation::documents},
});

chat::Value parse_json_or_file(std::string_view text, chat::Arena& arena) {
  const bool is_json = config::trimmed(text).find_first_of("[{") == 0;
  const std::optional<chat::Value> value =
      chat::parse_json(is_json ? std::string(text) : config::read_text_file(text), arena);
  if (!value) throw config::BadValue("must be valid JSON, or a file of it");
  return *value;
}

chat::Value parse_variables_flag(std::string_view text, chat::Arena& arena) {
  const chat::Value variables = parse_json_or_file(text, arena);
  if (!variables.is_dict()) throw config::BadValue("must be an object");
  core::check_template_variables(variables);
  return variables;
}

chat::Value parse_tools_flag(std::string_view text, chat::Arena& arena) {
  const chat::Value tools = parse_json_or_file(text, arena);
  if (!tools.is_list() || !std::ranges::all_of(tools.items(), &chat::Value::is_dict)) {
    throw config::BadValue("must be a list of objects");
  }
  return tools;
}

}  // namespace

std::vector<config::Setting> ConversationFlags::table(BulkFlags& flags) {
  std::vector<config::Setting> rows = {{"conversation-field", "COLUMN", "",
                                        "The column or key of the messages, in place of a text",
                                        [this](std::string_view text) { field_ = text; }}};
  const auto add = [&](config::Setting row) {
    row.assign = [this, name = row.name, assign = std::move(row.assign)](std::string_view text) {
      if (first_flag_.empty()) first_flag_ = name;
      assign(text);
    };
    rows.push_back(std::move(row));
  };
  for (std::size_t i = 0; i < kFurtherFields.size(); ++i) {
    const FurtherField& field = kFurtherFields[i];
    add({field.flag, "COLUMN", std::string(field.usual_name), field.help,
         [this, i](std::string_view text) { further_fields_[i] = text; }});
  }
  chat::Conversation& all = columns_.defaults;
  add({"chat-template", "JINJA|FILE", "the model's", "The template that renders them",
       [&](std::string_view text) { flags.chat_template = text; }});
  add({"chat-template-kwargs", "JSON|FILE", "", "Variables for all records; a record's own win",
       [&](std::string_view text) { all.variables = parse_variables_flag(text, arena_); }});
  add({"tools", "JSON|FILE", "", "Tools for the records that have none of their own",
       [&](std::string_view text) { all.tools = parse_tools_flag(text, arena_); }});
  add({"add-generation-prompt", "", "", "End each prompt with the start of the assistant's turn",
       [&](std::string_view text) { all.add_generation_prompt = config::parse_switch(text); }});
  add({"continue-final-message", "", "", "End each prompt right after its last message's content",
       [&](std::string_view text) { all.continue_final_message = config::parse_switch(text); }});
  return rows;
}

void ConversationFlags::settle(BulkFlags& flags, const core::RequestOptions& asked,
                               bool has_texts) {
  if (!is_set()) return refuse_without_conversations(asked);
  if (has_texts || flags.field || asked.is_split_into_words == true) {
    throw config::SettingsError(
        "--conversation-field takes no --field, --pair-field, --text or --is-split-into-words");
  }
  if (columns_.defaults.add_generation_prompt && columns_.defaults.continue_final_message) {
    throw config::SettingsError(
        "give --add-generation-prompt or --continue-final-message, not both");
  }
  columns_.add(&core::StoredConversation::messages, *field_);
  for (std::size_t i = 0; i < kFurtherFields.size(); ++i) {
    const std::string name = further_fields_[i].value_or(std::string(kFurtherFields[i].usual_name));
    if (name.empty() || name == *field_) continue;
    columns_.add(kFurtherFields[i].part, name);
    flags.reading.optional_columns.push_back(name);
  }
  flags.field = field_;
  choose_columns(flags, columns_.names());
  flags.reading.expects_columns = true;
}

void ConversationFlags::refuse_without_conversations(const core::RequestOptions& asked) const {
  std::string_view flag = first_flag_;
  if (asked.parse_control_tokens == true) flag = "parse-control-tokens";
  if (asked.return_assistant_tokens_mask == true) flag = "return-assistant-tokens-mask";
  if (asked.return_labels == true) flag = "return-labels";
  if (flag.empty()) return;
  throw config::SettingsError("--" + std::string(flag) + " needs --conversation-field");
}

void ConversationFlags::warn_of_missing_columns() const {
  for (std::size_t i = 0; i < kFurtherFields.size(); ++i) {
    const std::string name = further_fields_[i].value_or("");
    if (name.empty() || columns_.has_met(name)) continue;
    print_note("warning: no record had the " + in_quotes(name) + " that --" +
               std::string(kFurtherFields[i].flag) + " names");
  }
}

void default_for_conversations(core::RequestOptions& options, const core::RequestOptions& asked,
                               bool can_hold_labels) {
  options.is_split_into_words = false;
  options.add_special_tokens = asked.add_special_tokens.value_or(false);
  options.return_labels = asked.return_labels.value_or(can_hold_labels);
}

}  // namespace tokserve::cli
