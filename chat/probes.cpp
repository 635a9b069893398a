#include "chat/probes.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>
#include <utility>

#include "chat/parse_json.hpp"
#include "chat/prompt_renderer.hpp"

namespace tokserve::chat {
namespace {

using ProbeJson = nlohmann::ordered_json;

// In a list of roles, it stands for the assistant with a call.
constexpr std::string_view kCaller = "the caller";

// How the templates differ in what they take.
struct ProbeForm {
  bool has_json_arguments;
  bool has_parts;
  bool has_tools;
};

ProbeJson message_json(std::string_view role, const ProbeForm& form) {
  const auto message = [&](std::string_view name, std::string_view text) {
    const ProbeJson parts = ProbeJson::array({{{"type", "text"}, {"text", text}}});
    return ProbeJson{{"role", name}, {"content", form.has_parts ? parts : ProbeJson(text)}};
  };
  if (role == "tool") {
    ProbeJson result = message(role, Probes::kResultText);
    result.update({{"name", "f"}, {"tool_call_id", Probes::kCallId}});
    return result;
  }
  if (role != kCaller) return message(role, Probes::kText);
  const ProbeJson arguments = {{"x", Probes::kCallText}};
  const ProbeJson function = {
      {"name", "f"},
      {"arguments", form.has_json_arguments ? ProbeJson(arguments.dump()) : arguments}};
  ProbeJson call = message("assistant", "");
  call["tool_calls"].push_back(
      {{"id", Probes::kCallId}, {"type", "function"}, {"function", function}});
  return call;
}

bool may_be_other_role(std::string_view literal) noexcept {
  constexpr std::size_t kLongestRole = 24;
  return !literal.empty() && literal.size() <= kLongestRole && literal != "tool" &&
         literal.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") == std::string_view::npos;
}

void add_if_rendered(std::vector<std::string>& prompts, std::optional<std::string> prompt) {
  if (prompt) prompts.push_back(std::move(*prompt));
}

}  // namespace

std::vector<std::string> Probes::plain_prompts() {
  constexpr std::size_t kMostRoles = 100;
  std::set<std::string_view> roles = {"system", "developer"};
  std::vector<std::string> prompts;
  for (const std::string_view role : roles) add_if_rendered(prompts, render({role, "user"}));
  add_if_rendered(prompts, finished_turn());
  add_if_rendered(prompts, render({"user", "assistant", "user", "assistant"}));
  // A template that knows a role such as "ipython" has its name among its literals.
  for (const std::string_view literal : probed_.literals()) {
    if (may_be_other_role(literal) && roles.size() < kMostRoles) roles.insert(literal);
  }
  for (const std::string_view role : roles) {
    add_if_rendered(prompts, render({"user", "assistant", role}));
  }
  return prompts;
}

std::vector<std::string> Probes::instructed_prompts() {
  std::vector<std::string> prompts;
  add_if_rendered(prompts, render({"user"}, kTools));
  add_if_rendered(prompts, render({"user"}, kDocuments));
  return prompts;
}

std::vector<std::string> Probes::generation_prompts() {
  std::vector<std::string> starts;
  for (const bool thinks : {false, true}) {
    ProbeJson variables = {{"enable_thinking", thinks}, {"thinking", thinks}};
    const std::optional<std::string> without = render({"user"}, variables.dump());
    variables["add_generation_prompt"] = true;
    const std::optional<std::string> with = render({"user"}, variables.dump());
    if (!with || !without) continue;
    // The two may differ within a token, so the cut is made at the end of the message if they do.
    starts.push_back(
        with->substr(with->starts_with(*without) ? without->size() : with->rfind(kText)));
  }
  return starts;
}

std::optional<std::string> Probes::finished_turn() { return render({"user", "assistant"}); }

std::vector<Probes::ToolUse> Probes::tool_uses() {
  // With this, templates after Llama 3.1's give a turn of calls an end token of its own.
  constexpr std::string_view kVariables = R"({"builtin_tools": []})";
  std::vector<ToolUse> uses;
  // Some templates take no calls, and others no result without one.
  for (const std::string_view caller : {kCaller, std::string_view("assistant")}) {
    std::optional<std::string> call = render({"user", caller}, kVariables);
    std::optional<std::string> result = render({"user", caller, "tool"}, kVariables);
    if (!call || !result) continue;
    uses.push_back({std::move(*call), std::move(*result),
                    render({"user", caller, "tool", "assistant"}, kVariables).value_or("")});
  }
  return uses;
}

MessageForm Probes::message_form() {
  const auto quotes = [&](std::string_view word) {
    return probed_.source().find(word) != std::string::npos;
  };
  // A template for tool use may render nothing without tools.
  const bool needs_tools =
      !shows_each({"user"}, false, false) && !shows_each({"user"}, true, false);
  const Roles later_system = {"system", "user", "assistant", "system", "user"};
  return {.knows_developer = quotes(R"("developer")") || quotes("'developer'"),
          .loops_over_content = probed_.loops_over_content(),
          .takes_later_system =
              shows_each(later_system, false, false) || shows_each(later_system, false, true),
          .takes_strings = shows_each({"user"}, false, needs_tools),
          .takes_user_parts = shows_each({"user"}, true, needs_tools),
          .takes_system_parts = shows_each({"system", "user"}, true, needs_tools),
          .takes_assistant_parts = shows_each({"user", "assistant", "user"}, true, needs_tools),
          .takes_tool_parts = shows_each({"user", kCaller, "tool"}, true, true)};
}

bool Probes::shows_each(const Roles& roles, bool has_parts, bool has_tools) {
  ProbeJson json = ProbeJson::parse(has_tools ? kTools : "{}");
  json["add_generation_prompt"] = true;
  std::vector<std::string> texts;
  for (const std::string_view role : roles) {
    ProbeJson message = message_json(role, {false, has_parts, has_tools});
    if (role != kCaller) {
      texts.push_back(std::string(kText) + std::to_string(texts.size()));
      (has_parts ? message["content"][0]["text"] : message["content"]) = texts.back();
    }
    json["messages"].push_back(std::move(message));
  }
  const std::string prompt = try_render(json.dump()).value_or("");
  const auto has = [&](std::string_view text) { return prompt.find(text) != std::string::npos; };
  return std::ranges::all_of(texts, has) && !has(R"("type": "text")") && !has("'type': 'text'");
}

// The first form that the template takes counts. Tools come last, as their instructions quote
// tokens.
std::optional<std::string> Probes::render(const Roles& roles, std::string_view variables) {
  const bool has_call = std::ranges::find(roles, kCaller) != roles.end();
  for (unsigned bits = 0; bits < 8; ++bits) {
    const ProbeForm form{(bits & 1U) != 0, (bits & 2U) != 0, (bits & 4U) != 0};
    if ((form.has_json_arguments || form.has_tools) && !has_call) continue;
    ProbeJson json = ProbeJson::parse(variables);
    if (form.has_tools || &probed_ == templates_.tool_use_template()) {
      json.update(ProbeJson::parse(kTools));
    }
    for (const std::string_view role : roles) json["messages"].push_back(message_json(role, form));
    std::optional<std::string> prompt = try_render(json.dump());
    if (prompt && prompt->find(kText) != std::string::npos) return prompt;
  }
  return std::nullopt;
}

std::optional<std::string> Probes::try_render(const std::string& json) {
  constexpr RenderLimits kLimits{.steps = 100'000, .text_bytes = 1 << 20, .value_bytes = 8 << 20};
  runtime_.reset(kLimits);
  const Value given = parse_json(json, runtime_.arena()).value_or(Value());
  const auto list_or_none = [&given](std::string_view key) {
    return given.find(key).is_list() ? given.find(key) : Value::none();
  };
  const Conversation conversation{
      .messages = given.find("messages"),
      .tools = list_or_none("tools"),
      .documents = list_or_none("documents"),
      .variables = given,
      .add_generation_prompt = !given.find("add_generation_prompt").is_undefined()};
  try {
    return std::string(render_conversation(templates_, probed_, conversation, runtime_).text);
  } catch (const TemplateError&) {
    return std::nullopt;
  }
}

}  // namespace tokserve::chat
