#include "chat/labels/turn_probes.hpp"

#include <algorithm>
#include <cstddef>
#include <type_traits>
#include <utility>

#include "chat/labels/passages.hpp"
#include "chat/parse_json.hpp"
#include "chat/probes.hpp"

namespace tokserve::chat {
namespace {

using ProbeMessage = TurnProbes::Message;

// Templates differ in what they take. A shape is a set of these.
constexpr unsigned kWithSpelledArguments = 1U;
constexpr unsigned kWithNullContent = 2U;  // Beside calls.
constexpr unsigned kWithParts = 4U;
constexpr unsigned kWithSystem = 8U;
constexpr unsigned kShapes = 16U;

bool is_probe_call(ProbeMessage message) noexcept { return message >= ProbeMessage::kCall; }
bool is_probe_turn(ProbeMessage message) noexcept { return message >= ProbeMessage::kAnswer; }

std::string probe_content(std::string_view text, unsigned shape) {
  const std::string quoted = '"' + std::string(text) + '"';
  return (shape & kWithParts) != 0 ? R"([{"type": "text", "text": )" + quoted + "}]" : quoted;
}

std::string probe_calls(ProbeMessage message, unsigned shape) {
  const auto call = [shape](std::string_view id) {
    return R"({"id": ")" + std::string(id) +
           R"(", "type": "function", "function": {"name": "f", "arguments": )" +
           ((shape & kWithSpelledArguments) != 0 ? R"("{\"x\": \"v\"}"}})" : R"({"x": "v"}}})");
  };
  return R"({"role": "assistant", "content": )" +
         ((shape & kWithNullContent) != 0 ? "null" : probe_content("", shape)) +
         R"(, "tool_calls": [)" + call(Probes::kCallId) +
         (message == ProbeMessage::kTwoCalls ? ", " + call("call00002") : "") + "]}";
}

std::string probe_message(ProbeMessage message, unsigned shape) {
  if (is_probe_call(message)) return probe_calls(message, shape);
  std::string members = R"("role": "assistant")";
  if (message == ProbeMessage::kSystem) {
    members = R"("role": "system")";
  } else if (message == ProbeMessage::kUser) {
    members = R"("role": "user")";
  } else if (message == ProbeMessage::kResult) {
    members = R"("role": "tool", "name": "f", "tool_call_id": ")";
    members.append(Probes::kCallId).append("\"");
  } else if (message == ProbeMessage::kReasonedAnswer) {
    members += R"(, "reasoning_content": "r", "reasoning": "r", "thinking": "r")";
  } else if (message == ProbeMessage::kNamedAnswer) {
    members.append(R"(, "name": ")").append(TurnProbes::kName).append("\"");
  }
  const std::string_view text = message == ProbeMessage::kEmptyAnswer ? "" : Probes::kText;
  return '{' + members + R"(, "content": )" + probe_content(text, shape) + '}';
}

// Empty if the shape would only repeat another.
std::string probe_messages(TurnProbes::Messages messages, unsigned shape) {
  const bool has_call = std::ranges::any_of(messages, is_probe_call);
  const bool adds_system = (shape & kWithSystem) != 0;
  if (!has_call && (shape & (kWithSpelledArguments | kWithNullContent)) != 0) return {};
  if (adds_system && *messages.begin() != ProbeMessage::kUser) return {};
  std::string json = adds_system ? '[' + probe_message(ProbeMessage::kSystem, shape) + ',' : "[";
  for (const ProbeMessage message : messages) json += probe_message(message, shape) + ',';
  json.back() = ']';
  return json;
}

std::optional<TurnProbes::Gaps> gaps_around(const Prompt& prompt, tokenizers::Author speech) {
  std::optional<TurnProbes::Gaps> gaps;
  for (Passage previous{}; true;) {
    const Passage passage = next_passage(prompt, previous.end);
    const std::string_view gap = prompt.text.substr(previous.end, passage.begin - previous.end);
    if (gaps && previous.author == speech) gaps->after = gap;
    if (!gaps && passage.author == speech) gaps = {std::string(gap), {}};
    if (passage.is_end_of_prompt()) return gaps;
    previous = passage;
  }
}

std::optional<std::string> last_gap(const Prompt& prompt) {
  const auto is_passage = [](auto author) { return is_speech(author) || is_other_role(author); };
  const auto last = std::find_if(prompt.authors.rbegin(), prompt.authors.rend(), is_passage);
  if (last == prompt.authors.rend()) return std::nullopt;
  return std::string(prompt.text.substr(static_cast<std::size_t>(prompt.authors.rend() - last)));
}

}  // namespace

TurnProbes::TurnProbes(const Conversation& like, Renderer render)
    : like_(like), render_(std::move(render)) {}

template <typename Read>
auto TurnProbes::first_reading(Messages messages, bool add_generation_prompt, const Read& read) {
  for (unsigned change = 0; change < kShapes; ++change) {
    const unsigned shape = usual_shape_ ^ change;
    const std::string json = probe_messages(messages, shape);
    if (json.empty()) continue;
    arena_.reset();
    Conversation probe{.messages = parse_json(json, arena_).value(),
                       .variables = like_.variables,
                       .add_generation_prompt = add_generation_prompt};
    if (!like_.tools.is_none()) probe.tools = parse_json(Probes::kTools, arena_)->find("tools");
    if (!like_.documents.is_none()) {
      probe.documents = parse_json(Probes::kDocuments, arena_)->find("documents");
    }
    const std::optional<Prompt> prompt = render_(probe);
    // A template that prints a list of parts whole was not written for one.
    if (!prompt || prompt->text.find("'type': 'text'") != std::string_view::npos) continue;
    if (auto reading = read(*prompt)) {
      usual_shape_ = shape;
      return reading;
    }
  }
  return std::invoke_result_t<Read, Prompt>();
}

std::optional<TurnProbes::Gaps> TurnProbes::around_turn(Messages messages) {
  const auto turns = static_cast<std::size_t>(std::ranges::count_if(messages, is_probe_turn));
  return first_reading(messages, /*add_generation_prompt=*/false, [turns](const Prompt& prompt) {
    return gaps_around(prompt, speech_author(turns - 1));
  });
}

std::optional<std::string> TurnProbes::ending(Messages messages, bool add_generation_prompt) {
  return first_reading(messages, add_generation_prompt, last_gap);
}

std::optional<std::string> TurnProbes::default_prompt() const {
  const Conversation plain{.tools = like_.tools, .documents = like_.documents};
  return TurnProbes(plain, render_).ending({Message::kUser}, /*add_generation_prompt=*/true);
}

}  // namespace tokserve::chat
