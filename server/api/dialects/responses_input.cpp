#include "server/api/dialects/responses_input.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>

#include "chat/transcript.hpp"
#include "core/json/fields.hpp"
#include "server/api/dialects/body_field.hpp"
#include "server/api/dialects/chat_request.hpp"
#include "server/api/dialects/found_tools.hpp"
#include "server/api/dialects/openai_tools.hpp"
#include "server/api/dialects/prompt_fields.hpp"

namespace tokserve::api {
namespace {

using chat::Value;

using Namespace = std::optional<std::string_view>;

constexpr std::string_view kToolSearch = "tool_search";

std::string_view name_within(const std::optional<BodyField>& space, std::string_view name,
                             chat::Arena& arena) {
  constexpr std::size_t kLongestNamespace = 256;  // It is repeated for each of its tools.
  if (!space) return name;
  if (space->string().size() > kLongestNamespace) {
    space->refuse("must have at most " + std::to_string(kLongestNamespace) + " bytes");
  }
  return chat::join_texts(std::array{space->string(), name}, kNamespaceSeparator, arena);
}

// What a server would find is not in the request.
void check_search_is_clients(const BodyField& search) {
  const BodyField execution = search.required("execution");
  if (execution.string() != "client") execution.refuse("must be client");
}

// Calls add(tool, its namespace) for each function in the `tools` of a body or an item.
void for_each_function(const BodyField& parent, chat::Arena& arena, const auto& add) {
  parent.for_each_in("tools", [&](const BodyField& tool) {
    const std::string_view type = tool.required_string("type");
    if (type == "function")
      return add(make_tool(tool.required_string("name"), tool.value(), arena), std::nullopt);
    if (type == kToolSearch) {
      check_search_is_clients(tool);
      // A server words the defaults of these in its own way.
      const BodyField description = tool.required("description");
      if (description.string().empty()) description.refuse("must not be empty");
      (void)tool.required("parameters");
      return add(make_tool(kToolSearch, tool.value(), arena), std::nullopt);
    }
    if (type != "namespace") tool.refuse_type(type, "function, namespace and tool_search");
    const BodyField space = tool.required("name");
    tool.for_each_in("tools", [&](const BodyField& inner) {
      const std::string_view inner_type = inner.required_string("type");
      if (inner_type != "function") inner.refuse_type(inner_type, "function");
      const std::string_view name = name_within(space, inner.required_string("name"), arena);
      add(make_tool(name, inner.value(), arena), space.string());
    });
  });
}

// The text of the first part in a list of a reasoning item.
std::optional<std::string_view> first_text_in(const BodyField& item, std::string_view key) {
  std::optional<std::string_view> first;
  item.for_each_in(key, [&](const BodyField& part) {
    if (!first) first = part.required_string("text");
  });
  return first;
}

bool is_unfinished(const BodyField& item) {
  const std::optional<std::string_view> status = item.optional_string("status");
  return status == "in_progress" || status == "incomplete";
}

// The tools of a request, and those that its items add.
class DeclaredTools {
 public:
  explicit DeclaredTools(chat::Arena& arena) noexcept : arena_(arena) {}

  void read(const BodyField& body) {
    Namespace last_space;
    for_each_function(body, arena_, [&](Value tool, Namespace space) {
      const std::size_t place = tools_.items().size();
      const bool goes_on = space && space == last_space;  // One declaration's tools share a rank.
      const std::size_t rank = goes_on ? tools_.items().back().rank : place;
      if (space) namespaces_.emplace(*space, rank);
      tools_.push_back(arena_, {tool, rank});
      last_space = space;
    });
  }

  // One with the name of an earlier tool takes its place.
  void read_additions(const BodyField& item) {
    for (; indexed_ < tools_.items().size(); ++indexed_) {
      places_.emplace(name_of_tool(tools_.items()[indexed_].tool), indexed_);
    }
    for_each_function(item, arena_, [&](Value tool, Namespace space) {
      const auto [place, is_new] = places_.emplace(name_of_tool(tool), tools_.items().size());
      if (is_new) return add(tool, space);
      tools_.items()[place->second].tool = tool;
    });
  }

  // An added tool follows the first of its namespace. Call it last.
  [[nodiscard]] std::span<const Value> in_order() {
    const std::span<Ranked> ranked = tools_.items();
    if (!namespaces_.empty()) std::ranges::stable_sort(ranked, {}, &Ranked::rank);
    const std::span<Value> tools = arena_.allocate<Value>(ranked.size());
    std::ranges::transform(ranked, tools.begin(), &Ranked::tool);
    return tools;
  }

 private:
  struct Ranked {
    Value tool;
    std::size_t rank;
  };

  void add(Value tool, Namespace space) {
    const std::size_t next = tools_.items().size();
    tools_.push_back(arena_,
                     {tool, space ? namespaces_.emplace(*space, next).first->second : next});
  }

  chat::Arena& arena_;
  chat::ArenaList<Ranked> tools_;
  std::map<std::string_view, std::size_t> namespaces_;  // The rank of each.
  std::map<std::string_view, std::size_t> places_;      // By name, of the first `indexed_` tools.
  std::size_t indexed_ = 0;
};

class ResponsesReader {
 public:
  ResponsesReader(chat::Transcript& transcript, DeclaredTools& tools, chat::Arena& arena,
                  const chat::MemoryGuard& guard, const chat::Family* family,
                  bool is_only_counted) noexcept
      : transcript_(transcript),
        tools_(tools),
        arena_(arena),
        guard_(guard),
        family_(family),
        form_{.is_only_counted = is_only_counted},
        found_(arena, guard) {}

  void read_item(const BodyField& item) {
    const std::string_view type = item.optional_string("type").value_or("message");
    if (type == "additional_tools" || type == "tool_search_output")
      refuse_later_tools(family_, item);
    if (type == "additional_tools") return tools_.read_additions(item);
    ends_unfinished_ = false;
    if (type == "message") return read_message(item);
    if (type == "reasoning") return read_reasoning(item);
    if (type == "function_call") {
      const std::string_view name = item.required_string("name");
      return read_call(item, name_within(item.member("namespace"), name, arena_));
    }
    if (type == "function_call_output") {
      return read_content(item.required("output"), add_result(item));
    }
    if (type == "tool_search_call") {
      check_search_is_clients(item);
      return read_call(item, kToolSearch);
    }
    if (type == "tool_search_output") return read_found_tools(item);
    item.refuse_type(type,
                     "message, reasoning, function_call, function_call_output, tool_search_call, "
                     "tool_search_output and additional_tools");
  }

  // After the last item. As in vLLM, a name has one definition: that among the request's tools, or
  // else the last that was found.
  void spell_found_tools(std::span<const Value> tools) {
    if (references_.empty()) return;
    for (const Value tool : tools) found_.define(tool);
    for (const auto& [result, name] : references_.items()) {
      transcript_.add_text(transcript_.messages()[result], found_.spell(name));
    }
  }

  // Whether the last item is one that the assistant had not finished.
  [[nodiscard]] bool ends_unfinished() const noexcept { return ends_unfinished_; }

 private:
  struct Reference {
    std::size_t result;  // The index of its message.
    std::string_view name;
  };

  // The items of one turn make one message, with at most one text and one reasoning.
  [[nodiscard]] chat::Message& assistants_turn(bool needs_new = false) {
    return is_in_turn() && !needs_new ? last_message() : transcript_.add_message("assistant");
  }

  [[nodiscard]] chat::Message& last_message() const noexcept {
    return transcript_.messages().back();
  }

  [[nodiscard]] bool is_in_turn() const noexcept {
    return !transcript_.messages().empty() && last_message().role == "assistant";
  }

  void read_message(const BodyField& item) {
    const BodyField role = item.required("role");
    const BodyField content = item.required("content");
    refuse_chat_keys(item);
    const std::string_view name = role.string();
    if (name == "assistant") {
      chat::Message& turn = assistants_turn(is_in_turn() && !last_message().parts.empty());
      read_content(content, turn);
      if (turn.parts.empty()) transcript_.add_text(turn, "");
      ends_unfinished_ = is_unfinished(item);
    } else if (name == "user" || name == "system" || name == "developer") {
      read_content(content, transcript_.add_message(name));
    } else {
      role.refuse("must be user, assistant, system or developer");
    }
  }

  void read_content(const BodyField& content, chat::Message& message) {
    if (const auto text = content.value().string()) return transcript_.add_text(message, *text);
    const auto add_part = [&](const BodyField& part) {
      const std::string_view type = part.required_string("type");
      if (type != "input_text" && type != "output_text" && type != "text" && type != "refusal") {
        part.refuse_type(type, "input_text, output_text and refusal");
      }
      transcript_.add_text(message, part.required_string(type == "refusal" ? type : "text"));
    };
    content.for_each(add_part, "a string or a list of parts");
  }

  void read_reasoning(const BodyField& item) {
    const std::optional<BodyField> encrypted = item.member("encrypted_content");
    if (encrypted && !holds_nothing(encrypted->value())) {
      encrypted->refuse("cannot be counted or rendered, since only its maker can read it");
    }
    std::optional<std::string_view> text = first_text_in(item, "content");
    if (!text) text = first_text_in(item, "summary");
    if (text && !text->empty()) {
      assistants_turn(is_in_turn() && last_message().reasoning).reasoning = text;
    }
    ends_unfinished_ = is_in_turn() && is_unfinished(item);
  }

  void read_call(const BodyField& item, std::string_view name) {
    const std::string_view id = item.required_string("call_id");
    // A family's renderer may write their text as it is.
    const std::optional<core::JsonValue> sent = item.value().member("arguments");
    transcript_.add_call(assistants_turn(), id, name,
                         family_ != nullptr && sent ? sent->to_chat_value(arena_).with_markup(true)
                                                    : read_arguments(item, form_, arena_, guard_));
  }

  chat::Message& add_result(const BodyField& item) {
    return transcript_.add_tool_result(item.required_string("call_id"));
  }

  void read_found_tools(const BodyField& item) {
    check_search_is_clients(item);
    const std::size_t result = transcript_.messages().size();
    add_result(item);
    for_each_function(item, arena_, [&](Value tool, Namespace /*space*/) {
      found_.define(tool);
      references_.push_back(arena_, {result, name_of_tool(tool)});
    });
  }

  chat::Transcript& transcript_;
  DeclaredTools& tools_;
  chat::Arena& arena_;
  const chat::MemoryGuard& guard_;
  const chat::Family* family_;
  chat::MessageForm form_;  // What holds before the tools, and so the template, are known.
  FoundTools found_;
  chat::ArenaList<Reference> references_;
  bool ends_unfinished_ = false;
};

}  // namespace

void read_responses_input(Call& call, core::JsonValue body, core::EncodeRequest& request) {
  const BodyField root(body);
  chat::Conversation& conversation = begin_chat_request(call, body, "input", request);
  refuse_prompt_fields_besides(body, "input", {"instructions", "tools", "text"});
  (void)core::read_optional_object("text", body);  // Here it is the answer's format, not a prompt.
  const BodyField input = root.required("input");
  if (const auto reasoning = root.member("reasoning")) {
    const std::optional<std::string_view> effort = reasoning->optional_string("effort");
    if (effort) set_reasoning_effort(*effort, request);
  }

  chat::Transcript transcript(request.arena);
  transcript.reserve(input.value().size().value_or(1) + 1);
  transcript.add_system_prompt(root.optional_string("instructions").value_or(""));
  const chat::MemoryGuard guard = call.memory_guard();
  DeclaredTools declared(request.arena);
  declared.read(root);
  ResponsesReader reader(transcript, declared, request.arena, guard, family_of(request),
                         request.model->message_rule() != nullptr);
  if (const auto text = input.value().string()) {
    transcript.add_text(transcript.add_message("user"), *text);
  } else {
    input.for_each([&](const BodyField& item) { reader.read_item(item); },
                   "a string or a list of items");
  }
  const std::span<const Value> tools = declared.in_order();
  reader.spell_found_tools(tools);
  set_tools(tools, conversation);
  if (reader.ends_unfinished()) leave_final_message_open(conversation);
  conversation.messages =
      transcript.lay_out(message_form_of(request), chat::Transcript::Rules::kRust);
}

}  // namespace tokserve::api
