#include "tokenizers/chat/probes.hpp"

#include <nlohmann/json.hpp>
#include <utility>

#include "tokenizers/chat/parse_json.hpp"
#include "tokenizers/chat/prompt_renderer.hpp"

namespace tokserve::chat {
namespace {

using ProbeJson = nlohmann::ordered_json;

constexpr std::string_view kProbeCallId = "call00001";  // Mistral's templates want nine characters.

// How the templates differ in what they take.
struct ProbeForm {
  bool has_parts;
  bool has_tools;
  bool has_json_arguments;
};

ProbeJson probe_tools() {
  return ProbeJson::parse(R"([{"type": "function", "function": {"name": "f", "description": "d",
      "parameters": {"type": "object", "required": ["x"],
                     "properties": {"x": {"type": "string", "description": "d"}}}}}])");
}

// s, d, u, a and t are the roles, and c is the assistant with a call.
ProbeJson message_json(char turn, const ProbeForm& form) {
  const auto message = [&](const char* role, std::string_view text) {
    const ProbeJson parts = ProbeJson::array({{{"type", "text"}, {"text", text}}});
    return ProbeJson{{"role", role}, {"content", form.has_parts ? parts : ProbeJson(text)}};
  };
  if (turn == 's' || turn == 'd')
    return message(turn == 's' ? "system" : "developer", Probes::kText);
  if (turn == 'u' || turn == 'a') return message(turn == 'u' ? "user" : "assistant", Probes::kText);
  if (turn == 't') {
    ProbeJson result = message("tool", Probes::kResultText);
    result.update({{"name", "f"}, {"tool_call_id", kProbeCallId}});
    return result;
  }
  const ProbeJson arguments = {{"x", Probes::kCallText}};
  const ProbeJson function = {
      {"name", "f"},
      {"arguments", form.has_json_arguments ? ProbeJson(arguments.dump()) : arguments}};
  ProbeJson call = message("assistant", "");
  call["tool_calls"].push_back(
      {{"id", kProbeCallId}, {"type", "function"}, {"function", function}});
  return call;
}

std::string conversation_json(std::string_view turns, const ProbeForm& form,
                              std::optional<bool> starts_thinking) {
  ProbeJson json = {{"add_generation_prompt", starts_thinking.has_value()}};
  for (const char turn : turns) json["messages"].push_back(message_json(turn, form));
  json["tools"] = form.has_tools ? probe_tools() : ProbeJson();
  if (starts_thinking) json["thinking"] = json["enable_thinking"] = *starts_thinking;
  // With this, templates after Llama 3.1's give a turn of calls an end token of its own.
  if (turns.find('c') != std::string_view::npos) json["builtin_tools"] = ProbeJson::array();
  return json.dump();
}

}  // namespace

std::vector<std::string> Probes::plain_prompts() {
  std::vector<std::string> prompts;
  const auto add = [&](std::optional<std::string> prompt) {
    if (prompt) prompts.push_back(std::move(*prompt));
  };
  for (const std::string_view turns : {"su", "du", "ua", "uaua"}) add(render(turns));
  for (const bool starts_thinking : {false, true}) add(render("u", starts_thinking));
  return prompts;
}

std::optional<std::string> Probes::finished_turn() { return render("ua"); }

std::vector<Probes::ToolUse> Probes::tool_uses() {
  std::vector<ToolUse> uses;
  // Some templates take no calls, and others no result without one.
  for (const std::string turns : {"uc", "ua"}) {
    std::optional<std::string> call = render(turns);
    std::optional<std::string> result = render(turns + "t");
    if (!call || !result || result->find(kResultText) == std::string::npos) continue;
    uses.push_back({std::move(*call), std::move(*result), render(turns + "ta").value_or("")});
  }
  return uses;
}

// The first form that the template takes counts. Tools come last, as their instructions quote
// tokens.
std::optional<std::string> Probes::render(std::string_view turns,
                                          std::optional<bool> starts_thinking) {
  const bool has_call = turns.find('c') != std::string_view::npos;
  for (unsigned bits = 0; bits < 8; ++bits) {
    const ProbeForm form{.has_parts = (bits & 2U) != 0,
                         .has_tools = (bits & 4U) != 0,
                         .has_json_arguments = (bits & 1U) != 0};
    if (form.has_json_arguments && !has_call) continue;
    std::optional<std::string> prompt = try_render(conversation_json(turns, form, starts_thinking));
    if (prompt && prompt->find(kText) != std::string::npos) return prompt;
  }
  return std::nullopt;
}

std::optional<std::string> Probes::try_render(const std::string& json) {
  constexpr RenderLimits kLimits{.steps = 100'000, .text_bytes = 1 << 20, .value_bytes = 8 << 20};
  runtime_.reset(kLimits);
  const Value given = parse_json(json, runtime_.arena()).value_or(Value());
  const Conversation conversation{
      .messages = given.find("messages"),
      .tools = given.find("tools"),
      .variables = given,
      .add_generation_prompt = given.find("add_generation_prompt").as_boolean()};
  try {
    return std::string(render_conversation(templates_, probed_, conversation, runtime_).text);
  } catch (const TemplateError&) {
    return std::nullopt;
  }
}

}  // namespace tokserve::chat
