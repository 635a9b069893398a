#include "chat/message_rule.hpp"

#include <algorithm>
#include <initializer_list>
#include <span>
#include <string>

#include "base/errors.hpp"
#include "chat/prompt_renderer.hpp"
#include "chat/python/write_json.hpp"
#include "tokenizers/formats/tiktoken/known_encodings.hpp"
#include "tokenizers/formats/tiktoken/rank_file.hpp"

namespace tokserve::chat {
namespace {

// A rank file holds no special tokens, so it has these only by its content or by the operator's
// word. Unlike its fingerprint, they are also at hand after a load from the compiled cache.
bool has_encoding(const tokenizers::Tokenizer& tokenizer, std::string_view name) {
  const auto known =
      std::ranges::find(tokenizers::known_encodings(), name, &tokenizers::KnownEncoding::name);
  const tokenizers::SpecialTokenIds wanted = known->make(0).special_tokens;
  return tokenizer.special_tokens().size() == wanted.size() &&
         std::ranges::all_of(wanted, [&tokenizer](const auto& token) {
           return tokenizer.token_to_id(token.first) == token.second;
         });
}

// Goes through a conversation as the rule does.
class RuleWalk {
 public:
  RuleWalk(const Conversation& conversation, Runtime& runtime, const MemoryGuard& guard,
           std::vector<std::string_view>& texts) noexcept
      : conversation_(conversation), runtime_(runtime), guard_(guard), texts_(texts) {}

  [[nodiscard]] std::size_t run(std::size_t per_function) {
    for (const Value message : conversation_.messages.items()) add_message(message);
    const std::span<const Value> tools = items_of_list(conversation_.tools);
    for (const Value tool : tools) add_function(function_in(tool));
    return added_ + kForTheReply + tools.size() * per_function + (tools.empty() ? 0 : kAfterTools);
  }

 private:
  static constexpr std::size_t kPerMessage = 3;
  static constexpr std::size_t kPerName = 1;
  static constexpr std::size_t kForTheReply = 3;
  static constexpr std::size_t kForProperties = 3;
  static constexpr std::size_t kPerProperty = 3;
  static constexpr std::size_t kPerChoice = 3;  // The first takes the place of its property's.
  static constexpr std::size_t kAfterTools = 12;

  static bool is_absent(Value value) noexcept { return value.is_undefined() || value.is_none(); }
  static std::span<const Value> items_of_list(Value value) noexcept {
    return value.is_list() ? value.items() : std::span<const Value>();
  }
  // Of a tool or a call, which transformers also takes without its wrapper.
  static Value function_in(Value wrapper) noexcept {
    const Value function = wrapper.find("function");
    return function.is_dict() ? function : wrapper;
  }

  [[noreturn]] void refuse(const std::string& problem) const {
    const std::string param(conversation_.param);
    throw InputError(param + ' ' + problem + ", to be counted by OpenAI's rule", param);
  }

  void add_message(Value message) {
    if (!message.find("role").is_string()) refuse("must give each message a role");
    added_ += kPerMessage;
    for (const auto& [key, value] : message.entries()) {
      runtime_.spend();
      const std::string_view name = key.text();
      // OpenAI's chat API takes no reasoning back.
      if (is_absent(value) || name == "reasoning" || name == "reasoning_content") continue;
      if (name == "name") added_ += kPerName;
      if (value.is_string()) {
        add_text(value.text());
      } else if (name == "content" && value.is_list()) {
        for (const Value part : value.items()) add_part(part);
      } else if (name == "tool_calls" && value.is_list()) {
        for (const Value call : value.items()) add_call(function_in(call));
      } else if (name == "function_call") {
        add_call(value);
      } else if (!value.is_list() || !value.items().empty()) {
        refuse("must hold only strings, text parts and tool calls");
      }
    }
  }

  void add_part(Value part) {
    const Value text = part.is_string() ? part : part.find("text");
    const Value type = part.find("type");
    const bool is_text = is_absent(type) || (type.is_string() && type.text().ends_with("text"));
    if (!is_text || !text.is_string()) refuse("must have only text among its parts");
    add_text(text.text());
  }

  void add_call(Value function) {
    if (!function.find("name").is_string()) refuse("must give each tool call a name");
    add_text(function.find("name").text());
    add_text(text_of(function.find("arguments")));
  }

  void add_function(Value function) {
    if (!function.find("name").is_string()) {
      throw InputError("tools must be functions with a name, to be counted by OpenAI's rule",
                       "tools");
    }
    add_line({function.find("name").text(), description_of(function)});
    const Value properties = function.find("parameters").find("properties");
    if (!properties.is_dict() || properties.entries().empty()) return;
    added_ += kForProperties;
    for (const auto& [name, schema] : properties.entries()) {
      add_line({name.text(), text_of(schema.find("type")), description_of(schema)});
      const Value choices = schema.find("enum");
      added_ += choices.is_list() ? choices.items().size() * kPerChoice : kPerProperty;
      for (const Value choice : items_of_list(choices)) add_text(text_of(choice));
    }
  }

  [[nodiscard]] std::string_view description_of(Value described) {
    const std::string_view text = text_of(described.find("description"));
    return text.ends_with('.') ? text.substr(0, text.size() - 1) : text;
  }

  // What is no string counts as compact JSON, as the models write it.
  [[nodiscard]] std::string_view text_of(Value value) {
    if (is_absent(value)) return "";
    if (value.is_string()) return value.text();
    const std::size_t mark = runtime_.mark();
    write_json(runtime_, value, {.indent = {}, .item_separator = ",", .key_separator = ":"});
    return runtime_.take(mark).text();
  }

  void add_line(std::initializer_list<std::string_view> fields) {
    const std::size_t mark = runtime_.mark();
    for (const std::string_view& field : fields) {
      if (&field != fields.begin()) runtime_.write(':');
      runtime_.write(field, tokenizers::Author::kRequest);
    }
    add_text(runtime_.take(mark).text());
  }

  void add_text(std::string_view text) {
    runtime_.spend();
    if (text.empty()) return;
    // The list doubles, and each text will have a sample beside it.
    constexpr std::size_t kBytesPerText = 96;
    if (guard_ && texts_.size() == texts_.capacity()) guard_(texts_.size() * kBytesPerText);
    texts_.push_back(text);
  }

  const Conversation& conversation_;
  Runtime& runtime_;
  const MemoryGuard& guard_;
  std::vector<std::string_view>& texts_;
  std::size_t added_ = 0;
};

}  // namespace

std::optional<MessageRule> MessageRule::of(const tokenizers::ModelFiles& files,
                                           const tokenizers::Tokenizer& tokenizer) {
  if (!tokenizers::is_rank_file(files)) return std::nullopt;
  if (has_encoding(tokenizer, "cl100k_base")) return MessageRule(10);
  if (has_encoding(tokenizer, "o200k_base")) return MessageRule(7);
  return std::nullopt;
}

std::size_t MessageRule::list_texts(const Conversation& conversation, Runtime& runtime,
                                    const MemoryGuard& guard,
                                    std::vector<std::string_view>& texts) const {
  check_conversation(conversation);
  const std::string param(conversation.param);
  if (conversation.continue_final_message) {
    throw InputError("OpenAI's rule cannot count a final message that is to be continued", param);
  }
  if (conversation.documents.is_list() && !conversation.documents.items().empty()) {
    throw InputError("OpenAI's rule cannot count documents", "documents");
  }
  texts.clear();
  try {
    return RuleWalk(conversation, runtime, guard, texts).run(per_function_);
  } catch (const TemplateError& error) {  // One of the runtime's limits.
    throw InputError(param + " cannot be counted: " + error.what(), param);
  }
}

}  // namespace tokserve::chat
