#include "core/conversation_reader.hpp"

#include <algorithm>
#include <cctype>
#include <span>

#include "base/errors.hpp"
#include "base/messages.hpp"
#include "chat/python/write_json.hpp"
#include "config/values.hpp"
#include "core/null_members.hpp"
#include "core/template_variables.hpp"

namespace tokserve::core {
namespace {

using chat::DictEntry;
using chat::Value;

struct Speaker {
  std::string_view name;
  std::string_view role;
};

constexpr auto kSpeakers = std::to_array<Speaker>({
    {"user", "user"},
    {"assistant", "assistant"},
    {"system", "system"},
    {"human", "user"},
    {"gpt", "assistant"},
    {"tool", "tool"},
    {"function_call", "function_call"},
    {"developer", "developer"},
    {"chatgpt", "assistant"},
    {"model", "assistant"},
    {"observation", "tool"},
    {"function_response", "tool"},
});

// A message needs one of them, or the template would write an empty turn in silence.
constexpr auto kSubstance = std::to_array<std::string_view>(
    {"content", "reasoning_content", "reasoning", "thinking", "tool_responses", "tools"});

const Speaker* speaker_named(std::string_view name) noexcept {
  name = config::trimmed(name);
  const auto lower = [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); };
  const auto* found = std::ranges::find_if(kSpeakers, [&](const Speaker& speaker) {
    return std::ranges::equal(name, speaker.name, {}, lower);
  });
  return found != kSpeakers.end() ? found : nullptr;
}

bool is_null(Value value) noexcept { return value.is_undefined() || value.is_none(); }

bool is_blank(Value value) noexcept {
  return is_null(value) || (value.is_string() && config::trimmed(value.text()).empty());
}

bool is_share_gpt(Value message) noexcept {
  return is_null(message.find("role")) && !is_null(message.find("from"));
}

bool starts_with_null_member(Value messages) noexcept {
  return std::ranges::any_of(messages.items().front().entries(), &Value::is_none,
                             &DictEntry::value);
}

Value map_items(Value list, chat::Arena& arena, const auto& change) {
  const std::span<Value> items = arena.allocate<Value>(list.items().size());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = change(list.items()[i], i);
  return Value::list(items);
}

// It copies the dict only if it has such a member.
Value without_members(Value dict, chat::Arena& arena, const auto& is_unwanted) {
  if (std::ranges::none_of(dict.entries(), is_unwanted)) return dict;
  const std::span<DictEntry> kept = arena.allocate<DictEntry>(dict.entries().size());
  const auto end = std::ranges::remove_copy_if(dict.entries(), kept.begin(), is_unwanted).out;
  return Value::dict({kept.begin(), end});
}

// An address tells a string's author, so the keys within a call must not be shared literals.
Value with_own_key(Value dict, std::string_view key, Value value, chat::Arena& arena) {
  return arena.with(dict, arena.string(key).text(), value);
}

Value message_of(std::string_view role, Value content, chat::Arena& arena) {
  return arena.dict(std::to_array<DictEntry>(
      {{Value::string("role"), Value::string(role)}, {Value::string("content"), content}}));
}

}  // namespace

void ConversationReader::Place::refuse(std::string_view problem) const {
  std::string name(field);
  if (index) name += '[' + std::to_string(*index) + ']';
  if (!member.empty()) name.append(".").append(member);
  throw InputError(name + ' ' + std::string(problem), std::string(field));
}

chat::Conversation ConversationReader::read(const StoredConversation& stored,
                                            const chat::Conversation& defaults,
                                            chat::Arena& arena) {
  arena_ = &arena;
  const Value messages = read_objects(stored.messages.value, {stored.messages.name});
  if (messages.is_none()) Place{stored.messages.name}.refuse("must hold at least one message");

  chat::Conversation conversation = defaults;
  conversation.param = stored.messages.name;
  if (const Value tools = read_tools(stored.tools, messages); !tools.is_none()) {
    conversation.tools = tools;
  }
  has_tools_ = !conversation.tools.is_none();
  conversation.messages = read_messages(messages, stored);
  conversation.variables = read_variables(stored.variables, defaults.variables);
  const Value documents = read_objects(stored.documents.value, {stored.documents.name});
  if (!documents.is_none()) conversation.documents = without_null_members(documents, arena);
  return conversation;
}

// What a string spells, and any other value as it is.
Value ConversationReader::parsed(Value value, const Place& place) {
  if (!value.is_string()) return value;
  if (const std::optional<Value> spelled = parser_.parse(value.text(), *arena_)) return *spelled;
  const bool is_pythons = value.text().starts_with("[{'") || value.text().starts_with("{'");
  place.refuse(is_pythons ? "is written as Python prints it; store what json.dumps() gives"
                          : "is a string that is not valid JSON");
}

// A list of one or more dicts, or else none.
Value ConversationReader::read_objects(Value value, const Place& place) {
  const Value list = is_blank(value) ? Value::none() : parsed(value, place);
  if (list.is_none() || (list.is_list() && list.items().empty())) return Value::none();
  if (!list.is_list()) place.refuse("must be a list of objects");
  if (std::ranges::all_of(list.items(), &Value::is_dict)) return list;
  return map_items(list, *arena_, [&](Value item, std::size_t index) {
    const Place own = place.index ? place : Place{place.field, index};
    const bool may_be_object = item.is_string() && config::trimmed(item.text()).starts_with('{');
    const Value object = may_be_object ? parsed(item, own) : item;
    if (!object.is_dict()) own.refuse(place.index ? "must hold objects" : "must be an object");
    return object;
  });
}

Value ConversationReader::read_tools(const StoredField& field, Value messages) {
  Value tools = read_objects(field.value, {field.name});
  if (tools.is_none()) return tools;
  // Arrow leaves alone what is within a string.
  const bool is_spelled = field.value.is_string() || field.value.items().front().is_string();
  if (!is_spelled && (has_idle_null(tools) || starts_with_null_member(messages))) {
    tools = without_null_members(tools, *arena_);
  }
  if (!is_share_gpt(messages.items().front())) return tools;
  return map_items(tools, *arena_,
                   [&](Value tool, std::size_t /*index*/) { return as_function(tool); });
}

Value ConversationReader::read_variables(const StoredField& field, Value defaults) {
  const Value own = is_blank(field.value) ? Value::none() : parsed(field.value, {field.name});
  if (own.is_none()) return defaults;
  if (!own.is_dict()) Place{field.name}.refuse("must be an object");
  const std::span<const DictEntry> set = without_null_members(own, *arena_).entries();
  check_template_variables(Value::dict(set));
  const std::span<DictEntry> all =
      arena_->allocate<DictEntry>(defaults.entries().size() + set.size());
  std::ranges::copy(set, std::ranges::copy(defaults.entries(), all.begin()).out);
  return chat::dict_in_place(all);
}

Value ConversationReader::read_messages(Value messages, const StoredConversation& stored) {
  if (have_same_members(messages)) messages = without_null_members(messages, *arena_);
  const std::span<Value> all = arena_->allocate<Value>(1 + messages.items().size());
  const std::span<Value> given = all.subspan(1);
  for (std::size_t i = 0; i < given.size(); ++i) {
    given[i] = read_message(messages.items()[i], {stored.messages.name, i});
  }
  const Value system = stored.system.value;
  if (is_blank(system) || given.front().find("role").text() == "system") return Value::list(given);
  if (!system.is_string() && !system.is_list())
    Place{stored.system.name}.refuse("must be a string");
  all.front() = message_of("system", without_null_members(system, *arena_), *arena_);
  return Value::list(all);
}

Value ConversationReader::read_message(Value message, const Place& place) {
  message = without_members(message, *arena_,
                            [](const DictEntry& entry) { return entry.value.is_none(); });
  const bool was_share_gpt = is_share_gpt(message);
  if (was_share_gpt) message = respelled_from_share_gpt(message, place);
  const Value role = message.find("role");
  if (!role.is_string()) place.refuse(R"(must have "role" and "content", or "from" and "value")");
  if (const Speaker* speaker = speaker_named(role.text());
      speaker != nullptr && speaker->role != role.text()) {
    message = arena_->with(message, "role", Value::string(speaker->role));
  }

  check_role(message.find("role").text(), place);
  if (message.find("role").text() == "function_call") {
    return read_call_message(message,
                             {place.field, place.index, was_share_gpt ? "value" : "content"});
  }
  if (const Value call = message.find("function_call");
      !is_blank(call.is_dict() ? call.find("name") : call) &&
      message.find("tool_calls").is_undefined()) {
    place.refuse("has a function_call, which templates pass over; store it in tool_calls");
  }
  if (const Value stored = message.find("tool_calls"); !stored.is_undefined()) {
    const Place of_calls{place.field, place.index, "tool_calls"};
    const Value calls = read_objects(stored, of_calls);
    if (!calls.is_none()) return with_calls(message, calls, of_calls);
    message = without_members(
        message, *arena_, [](const DictEntry& entry) { return entry.key.text() == "tool_calls"; });
  }
  const auto lacks = [&](std::string_view key) { return message.find(key).is_undefined(); };
  if (std::ranges::all_of(kSubstance, lacks))
    place.refuse(was_share_gpt ? "has no value" : "has no content");
  return message;
}

// Its other members stay, such as its calls, its reasoning and its weight.
Value ConversationReader::respelled_from_share_gpt(Value message, Place place) {
  const Value from = message.find("from");
  const Value value = message.find("value");
  const Speaker* speaker = from.is_string() ? speaker_named(from.text()) : nullptr;
  if (speaker == nullptr) {
    place.member = "from";
    place.refuse("must be human, gpt, system, function_call or observation" +
                 (from.is_string() ? ", not " + in_quotes(from.text()) : ""));
  }
  const std::span<DictEntry> all = arena_->allocate<DictEntry>(message.entries().size());
  std::size_t size = 0;
  all[size++] = {Value::string("role"), Value::string(speaker->role)};
  if (!value.is_undefined()) all[size++] = {Value::string("content"), value};
  for (const DictEntry& member : message.entries()) {
    const std::string_view key = member.key.text();
    if (key != "from" && key != "value" && (key != "content" || value.is_undefined())) {
      all[size++] = member;
    }
  }
  return Value::dict(all.first(size));
}

// Of a message from "function_call", whose content is one call or a list of them.
Value ConversationReader::read_call_message(Value message, const Place& place) {
  const Value spelled = parsed(message.find("content"), place);
  const Value calls =
      read_objects(spelled.is_dict() ? arena_->list({&spelled, 1}) : spelled, place);
  if (calls.is_none()) place.refuse("must hold a call");
  const Value wrapped = map_items(
      calls, *arena_, [&](Value call, std::size_t /*index*/) { return as_function(call); });
  message = arena_->with(message, "role", Value::string("assistant"));
  return with_calls(arena_->with(message, "content", Value::none()), wrapped, place);
}

Value ConversationReader::with_calls(Value message, Value calls, const Place& place) {
  const Value content = message.find("content");
  const ToolCallForm& form = call_form();
  const bool has_text = !is_null(content) && !(content.is_string() && content.text().empty());
  if (form.drops_calls) place.refuse("has a call, and the chat template writes none");
  if (form.drops_calls_beside_text && has_text) {
    place.refuse("has a call beside text, and the chat template would leave the call out");
  }
  if (form.drops_later_calls && calls.items().size() > 1) {
    place.refuse("has several calls, and the chat template writes only one");
  }
  if (!has_text) message = arena_->with(message, "content", form.blank_content);
  calls = map_items(calls, *arena_, [&](Value call, std::size_t /*index*/) {
    const Value function = call.find("function");
    if (!function.is_dict()) return with_arguments_read(call, place);
    return with_own_key(call, "function", with_arguments_read(function, place), *arena_);
  });
  return arena_->with(message, "tool_calls", calls);
}

Value ConversationReader::with_arguments_read(Value function, const Place& place) {
  if (!function.find("name").is_string()) place.refuse("has a call without a name");
  Value arguments = function.find("arguments");
  if (is_blank(arguments)) arguments = Value::dict({});
  // A family's renderer takes either, and may keep a string's own spelling.
  if (model_.family(/*is_preferred=*/false) != nullptr) return function;

  if (arguments.is_string() && !call_form().spells_arguments) {
    arguments = parser_.parse(arguments.text(), *arena_).value_or(arguments);
    if (!arguments.is_dict()) place.refuse("has a call whose arguments are not a JSON object");
  } else if (!arguments.is_string() && call_form().spells_arguments) {
    chat::Runtime& runtime = json_writer_.start({}, [] {});
    chat::write_json(runtime, arguments, {});
    arguments = arena_->string(runtime.written_since(0).text);
  }
  return with_own_key(function, "arguments", arguments, *arena_);
}

// ShareGPT has tools and calls without the object around them that templates look for.
Value ConversationReader::as_function(Value bare) {
  if (!bare.find("function").is_undefined()) return bare;
  const Value typed = with_own_key(Value::dict({}), "type", arena_->string("function"), *arena_);
  return with_own_key(typed, "function", bare, *arena_);
}

// Many templates pass over a role that they do not know.
void ConversationReader::check_role(std::string_view role, const Place& place) {
  constexpr std::size_t kMostRolesKept = 64;
  auto& rendered = rendered_roles_[has_tools_ ? 1 : 0];
  if (role == "user" || role == "assistant" || role == "system" || role == "function_call" ||
      rendered.contains(role)) {
    return;
  }
  if (drops_role(model_, has_tools_, role)) {
    place.refuse("has the role " + in_quotes(role) + ", which the chat template would leave out");
  }
  if (rendered.size() < kMostRolesKept) rendered.emplace(role);
}

const ToolCallForm& ConversationReader::call_form() {
  std::optional<ToolCallForm>& form = call_forms_[has_tools_ ? 1 : 0];
  if (!form) form = find_tool_call_form(model_, has_tools_);
  return *form;
}

}  // namespace tokserve::core
