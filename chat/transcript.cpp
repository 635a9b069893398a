#include "chat/transcript.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace tokserve::chat {
namespace {

DictEntry named_text(std::string_view key, std::string_view text) noexcept {
  return {Value::string(key), Value::string(text)};
}

bool is_from_developer(const Message& message) noexcept { return message.role == "developer"; }

bool gives_instructions(const Message& message) noexcept {
  return message.role == "system" || is_from_developer(message);
}

bool is_empty_part(const TextPart& part) noexcept { return part.text.empty(); }

// From the end, since that is what merges add to.
bool holds_text(std::span<const TextPart> parts) {
  return !std::all_of(parts.rbegin(), parts.rend(), is_empty_part);
}

// Empty parts are left out, unless they are one side of a merge.
std::string_view text_of_parts(std::span<const TextPart> parts, Arena& arena) {
  if (parts.size() == 1) return parts.front().text;
  std::size_t most_bytes = 0;
  for (const TextPart& part : parts) most_bytes += part.text.size() + 2;
  char* const begin = arena.allocate<char>(most_bytes).data();
  char* end = begin;
  for (const TextPart& part : parts) {
    const bool is_merged_into = &part != &parts.back() && (&part + 1)->is_merged;
    if (part.is_merged) {
      end = std::fill_n(end, 2, '\n');
    } else if (end != begin && (!is_empty_part(part) || is_merged_into)) {
      *end++ = '\n';
    }
    end = std::ranges::copy(part.text, end).out;
  }
  return {begin, end};
}

Value list_of_parts(std::span<const TextPart> parts, Arena& arena) {
  const std::span<Value> list = arena.allocate<Value>(parts.size());
  std::size_t size = 0;
  while (!parts.empty()) {
    const auto run_end = std::ranges::find(parts.subspan(1), false, &TextPart::is_merged);
    const std::span<const TextPart> run(parts.begin(), run_end);
    const std::span<DictEntry> entries = arena.allocate<DictEntry>(2 + run.front().further.size());
    entries[0] = named_text("type", "text");
    entries[1] = named_text("text", text_of_parts(run, arena));
    std::ranges::copy(run.front().further, entries.begin() + 2);
    list[size++] = dict_in_place(entries);
    parts = parts.subspan(run.size());
  }
  return Value::list(list.first(size));
}

Value dict_of_message(const Message& message, bool wants_parts, Arena& arena) {
  const std::span<DictEntry> entries = arena.allocate<DictEntry>(
      2 + (message.reasoning ? 2 : 0) + (message.tool_calls.empty() ? 0 : 1) +
      message.further.items().size());
  auto out = entries.begin();
  *out++ = named_text("role", message.role);
  *out++ = {Value::string("content"),
            wants_parts && !message.stays_string
                ? list_of_parts(message.parts.items(), arena)
                : Value::string(text_of_parts(message.parts.items(), arena))};
  if (message.reasoning) {  // Templates differ in its name.
    *out++ = named_text("reasoning", *message.reasoning);
    *out++ = named_text("reasoning_content", *message.reasoning);
  }
  if (!message.tool_calls.empty()) {
    *out++ = {Value::string("tool_calls"), Value::list(message.tool_calls.items())};
  }
  std::ranges::copy(message.further.items(), out);
  return Value::dict(entries);
}

// Parts are for a template that takes them in each role at hand, or that takes nothing else.
bool suits_parts(const MessageForm& form, std::span<const Message> messages) {
  const auto takes_parts = [&](const Message& message) {
    if (message.role == "user") return form.takes_user_parts;
    if (message.role == "system") return form.takes_system_parts;
    if (message.role == "assistant") return form.takes_assistant_parts;
    return message.role == "tool" && form.takes_tool_parts;
  };
  return std::ranges::all_of(messages, takes_parts) ||
         (!form.takes_strings && form.takes_user_parts);
}

}  // namespace

Message& Transcript::add_message(std::string_view role) {
  return messages_.push_back(arena_, {.role = role, .stays_string = role == "tool"});
}

Message& Transcript::add_tool_result(std::string_view call_id) {
  Message& result = add_message("tool");
  result.further.push_back(arena_, named_text("tool_call_id", call_id));
  return result;
}

void Transcript::add_system_prompt(std::string_view text) {
  if (text.empty()) return;
  add_text(add_message("system"), text);
  has_system_prompt_ = true;
}

void Transcript::add_text(Message& message, std::string_view text,
                          std::span<const DictEntry> further) {
  message.parts.push_back(arena_, {text, further});
}

void Transcript::add_call(Message& message, std::string_view id, std::string_view name,
                          Value arguments) {
  const std::array function = {named_text("name", name),
                               DictEntry{Value::string("arguments"), arguments}};
  const std::array call = {named_text("id", id), named_text("type", "function"),
                           DictEntry{Value::string("function"), arena_.dict(function)}};
  message.tool_calls.push_back(arena_, arena_.dict(call));
}

Value Transcript::lay_out(const MessageForm& form, Rules rules) {
  const bool renames = !form.is_as_sent && !form.knows_developer &&
                       std::ranges::any_of(messages(), is_from_developer);
  if (renames && rules == Rules::kRust) {
    place_developer_messages(form.takes_later_system);
  } else if (renames) {
    for (Message& message : messages()) {
      if (is_from_developer(message)) message.role = "system";
    }
  }
  if (rules == Rules::kPython && !form.is_only_counted && (renames || has_system_prompt_)) {
    gather_system_messages();
  }

  const bool wants_parts =
      form.is_as_sent ||
      (rules == Rules::kPython ? form.loops_over_content : suits_parts(form, messages()));
  for (Message& message : messages()) message.stays_string &= !form.is_as_sent;
  const std::span<Value> list = arena_.allocate<Value>(messages().size());
  std::ranges::transform(messages(), list.begin(), [&](const Message& message) {
    return dict_of_message(message, wants_parts, arena_);
  });
  return Value::list(list);
}

// The texts are joined only when they are laid out, so that many merges take linear time.
void Transcript::merge(Message& into, std::span<const TextPart> parts) {
  if (!holds_text(parts)) {
    if (into.parts.empty()) add_text(into, "");
    return;
  }
  if (!holds_text(into.parts.items())) into.parts = {};
  const bool goes_on = !into.parts.empty();
  into.parts.push_back(arena_, parts.front()).is_merged = goes_on;
  for (const TextPart& part : parts.subspan(1)) into.parts.push_back(arena_, part);
}

// Many templates take a system message only in first place.
void Transcript::gather_system_messages() {
  const auto is_system = [](const Message& message) { return message.role == "system"; };
  if (std::ranges::none_of(messages().subspan(1), is_system)) return;
  const std::span<const Message> given = std::exchange(messages_, {}).items();
  reserve(given.size());
  Message& gathered = add_message("system");
  gathered.stays_string = true;
  for (const Message& message : given) {
    if (is_system(message)) {
      const std::span<TextPart> parts = message.parts.items();
      merge(gathered, {parts.begin(), std::ranges::remove_if(parts, is_empty_part).begin()});
    } else {
      messages_.push_back(arena_, message);
    }
  }
}

// Nothing moves past another turn, so the prompt of a longer history starts with that of a shorter.
void Transcript::place_developer_messages(bool takes_later_system) {
  std::span<const Message> given = std::exchange(messages_, {}).items();
  reserve(given.size());
  const std::span<const Message> leading(given.begin(),
                                         std::ranges::find_if_not(given, gives_instructions));
  if (std::ranges::any_of(leading, is_from_developer)) {
    Message& system = add_message("system");
    for (const Message& message : leading) merge(system, message.parts.items());
    given = given.subspan(leading.size());
  }

  while (!given.empty()) {
    if (is_from_developer(given.front()) && !holds_text(given.front().parts.items())) {
      given = given.subspan(1);
      continue;
    }
    if (takes_later_system || !is_from_developer(given.front())) {
      Message& kept = messages_.push_back(arena_, given.front());
      if (is_from_developer(kept)) kept.role = "system";
      given = given.subspan(1);
      continue;
    }
    // They join the user's turn after them, or else the one before, or else make one.
    auto end = std::ranges::find_if_not(given, is_from_developer);
    const bool user_follows = end != given.end() && end->role == "user";
    if (user_follows) ++end;
    const bool joins_last = !user_follows && !messages_.empty() && messages().back().role == "user";
    Message& user = joins_last ? messages().back() : add_message("user");
    for (const Message& message : std::span(given.begin(), end)) merge(user, message.parts.items());
    given = {end, given.end()};
  }
}

std::string_view join_texts(std::span<const std::string_view> texts, std::string_view separator,
                            Arena& arena) {
  if (texts.size() <= 1) return texts.empty() ? "" : texts.front();
  std::size_t bytes = (texts.size() - 1) * separator.size();
  for (const std::string_view text : texts) bytes += text.size();
  char* const begin = arena.allocate<char>(bytes).data();
  char* end = std::ranges::copy(texts.front(), begin).out;
  for (const std::string_view text : texts.subspan(1)) {
    end = std::ranges::copy(text, std::ranges::copy(separator, end).out).out;
  }
  return {begin, end};
}

}  // namespace tokserve::chat
