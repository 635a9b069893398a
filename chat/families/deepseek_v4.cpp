#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "chat/families/deepseek.hpp"

namespace tokserve::chat::families {
namespace deepseek {
namespace {

constexpr Dsml kV4Dsml{"tool_calls", "invoke", "parameter"};
constexpr Dsml kV41Dsml{" calls", " invoke", " parameter"};

std::string_view v4_effort_prompt(Value effort) {
  const std::string_view name = effort.is_string() ? effort.text() : "";
  if (name == "minimal" || name == "low" || name == "medium") return "";
  if (effort.is_none() || name == "high" || name == "xhigh") {
    return "Reasoning Effort: Absolute maximum with no shortcuts permitted.\nYou MUST be very "
           "thorough in your thinking and comprehensively decompose the problem to resolve the "
           "root cause, rigorously stress-testing your logic against all potential paths, edge "
           "cases, and adversarial scenarios.\nExplicitly write out your entire deliberation "
           "process, documenting every intermediate step, considered alternative, and rejected "
           "hypothesis to ensure absolutely no assumption is left unchecked.\n\n";
  }
  if (name != "max")
    fail("reasoning_effort must be none, minimal, low, medium, high, xhigh or max");
  return "Reasoning Effort: Beyond maximum — exhaustive, relentless, and uncompromising.\nYou MUST "
         "reason with the utmost depth and rigor, leaving absolutely nothing to chance: "
         "exhaustively decompose the problem into its most fundamental components, trace every "
         "causal chain to its root, and resolve the underlying cause rather than any surface "
         "symptom.\nDo not stop reasoning until you have independently verified the solution from "
         "multiple angles and are certain that no assumption remains unchecked and no error "
         "remains undiscovered.\n\n";
}

std::int64_t v41_effort(Value effort) {
  const std::string_view name = effort.is_string() ? effort.text() : "";
  if (name == "low") return 50;
  if (effort.is_none() || name == "high" || name == "xhigh") return 75;
  if (name == "max") return 100;
  if (!effort.is_integral() || effort.as_integer() < 1 || effort.as_integer() > 100) {
    fail("reasoning_effort must be none, low, high, xhigh, max or a whole number from 1 to 100");
  }
  return effort.as_integer();
}

bool is_users_or_tools(const Message& message) noexcept {
  return message.role == Role::kUser || message.role == Role::kTool;
}

// It first groups the messages into turns. Those of users and tools that follow each other are one.
class V4Renderer {
 public:
  V4Renderer(PromptWriter& out, bool is_v41)
      : out_(out),
        is_v41_(is_v41),
        dsml_(is_v41 ? kV41Dsml : kV4Dsml),
        reasoning_(read_reasoning(out.conversation().variables)),
        thinks_(reasoning_.is_on.value_or(true)),
        tools_(listed(out.tools())) {
    const auto has_tools = [](const Message& message) { return !message.tools.empty(); };
    drops_reasoning_ = read_switch(out.conversation().variables, "drop_thinking").value_or(true) &&
                       tools_.empty() && std::ranges::none_of(out.messages(), has_tools);
    find_turns();
  }

  void render() {
    out_.markup(kBegin);
    if (is_v41_ && (thinks_ || turns_.front().front().role == Role::kSystem)) out_.markup(kSystem);
    if (thinks_ && is_v41_) {
      out_.markup("Reasoning Effort: ", std::to_string(v41_effort(reasoning_.effort)),
                  " (range 1-100, the higher the value, the more thorough the reasoning)\n\n");
    } else if (thinks_) {
      out_.markup(v4_effort_prompt(reasoning_.effort));
    }
    for (std::size_t i = 0; i < turns_.size(); ++i) {
      write_turn(i);
      if (!opens_answer(i)) continue;
      out_.markup(kAssistant, shows_reasoning_after(i) ? kThink : kEndOfThink);
    }
  }

 private:
  using Turn = std::span<const Message>;

  // It holds the tools of a conversation without a system message.
  static constexpr Message kEmptySystem{Role::kSystem};

  [[nodiscard]] std::span<const Tool> listed(std::span<const Tool> tools) const {
    if (!is_v41_ || tools.empty()) return tools;
    const std::span<Tool> room = out_.runtime().arena().allocate<Tool>(tools.size());
    const auto end = std::ranges::remove_copy_if(tools, room.begin(), &Tool::is_deferred).out;
    if (end == room.begin()) fail("defer_loading cannot be set for every tool");
    return {room.begin(), end};
  }

  void find_turns() {
    const std::span<const Message> messages = out_.messages();
    const std::span<Turn> room = out_.runtime().arena().allocate<Turn>(messages.size() + 1);
    std::size_t count = 0;
    if (!tools_.empty() && std::ranges::count(messages, Role::kSystem, &Message::role) == 0) {
      room[count++] = {&kEmptySystem, 1};
    }
    for (std::size_t i = 0; i < messages.size(); i += room[count++].size()) {
      room[count] = is_users_or_tools(messages[i]) ? run_of(messages, i, is_users_or_tools)
                                                   : messages.subspan(i, 1);
    }
    turns_ = room.first(count);
    find_last_question();
    if (!thinks_ || !drops_reasoning_) return;

    // A developer's earlier messages go with the earlier reasoning.
    const auto is_stale = [this](const Turn& turn) {
      return turn.front().role == Role::kDeveloper &&
             static_cast<std::size_t>(&turn - turns_.data()) + 1 < past_last_question_;
    };
    turns_ = {turns_.begin(), std::ranges::remove_if(turns_, is_stale).begin()};
    find_last_question();
  }

  void find_last_question() {
    past_last_question_ = turns_.size();
    while (past_last_question_ > 0 && !is_question(past_last_question_ - 1)) --past_last_question_;
  }

  // For V4.1, results alone go on with the question before them.
  [[nodiscard]] bool is_question(std::size_t index) const {
    const Turn turn = turns_[index];
    if (turn.front().role == Role::kSystem) return is_v41_ && index > 0;
    if (turn.front().role == Role::kAssistant) return false;
    return !is_v41_ ||
           std::ranges::any_of(turn, [](const Message& one) { return one.role != Role::kTool; });
  }

  [[nodiscard]] bool shows_reasoning_after(std::size_t index) const noexcept {
    return thinks_ && (!drops_reasoning_ || index + 1 >= past_last_question_);
  }

  [[nodiscard]] bool opens_answer(std::size_t index) const noexcept {
    const Role role = turns_[index].front().role;
    if (role == Role::kAssistant || (role == Role::kSystem && is_v41_ && index == 0)) return false;
    if (index + 1 == turns_.size()) return out_.conversation().add_generation_prompt;
    return turns_[index + 1].front().role == Role::kAssistant &&
           turns_[index].data() != &kEmptySystem;
  }

  void write_turn(std::size_t index) {
    const Message& message = turns_[index].front();
    if (message.role == Role::kSystem) {
      if (is_v41_ && index > 0) out_.markup(kSystem);
      out_.content(message, "\n\n");
      write_tools(std::exchange(tools_, {}));
    } else if (message.role == Role::kDeveloper) {
      if (!message.has_text() && message.tools.empty())
        fail("a developer's message must have text or tools");
      out_.markup(kUser);
      out_.content(message, "\n\n");
      write_tools(listed(message.tools));
    } else if (message.role == Role::kAssistant) {
      write_assistant(message, shows_reasoning_after(index));
    } else {
      write_user(turns_[index]);
    }
  }

  void write_tools(std::span<const Tool> tools) {
    if (tools.empty()) return;
    out_.markup(
        "\n\n## Tools\n\nYou have access to a set of tools to help answer the user's question. You "
        "can invoke tools by writing a \"<｜DSML｜",
        dsml_.calls, ">\" block like the following:\n\n");
    write_example(out_, dsml_, "$TOOL_NAME");
    out_.markup(
        "\n\nString parameters should be specified as is and set `string=\"true\"`. For all other "
        "types (numbers, booleans, arrays, objects), pass the value in JSON format and set "
        "`string=\"false\"`.\n\nIf thinking_mode is enabled (triggered by <think>), you MUST "
        "output your complete reasoning inside <think>...</think> BEFORE any tool calls or final "
        "response.\n\nOtherwise, output directly after </think> with tool calls or final "
        "response.\n\n### Available Tool Schemas\n\n");
    write_schemas(out_, tools);
    out_.markup(
        "\n\nYou MUST strictly follow the above defined tool name and parameter schemas to invoke "
        "tool calls.\n");
  }

  void write_assistant(const Message& message, bool shows_reasoning) {
    const std::size_t start = out_.runtime().mark();
    if (shows_reasoning) {
      out_.text(message.reasoning.value_or(""), Role::kAssistant);
      out_.markup(kEndOfThink);
    }
    out_.content(message, "\n\n");
    write_calls(out_, message, dsml_);
    if (!out_.is_continued(message)) out_.markup(kEnd);
    out_.runtime().flag_as_generated(start);
    if (!message.calls.empty()) calls_ = StringIndex(message.calls, &ToolCall::id, out_.runtime());
  }

  void write_user(Turn turn) {
    auto result = in_order_of_calls(turn, calls_, out_.runtime()).begin();
    for (const Message& message : turn) {
      out_.markup(&message == turn.data() ? kUser : "\n\n");
      if (message.role == Role::kUser) {
        out_.content(message, "\n\n");
        continue;
      }
      out_.markup("<tool_result>");
      out_.content(**result++, "\n\n");
      out_.markup("</tool_result>");
    }
  }

  PromptWriter& out_;
  bool is_v41_;
  Dsml dsml_;
  Reasoning reasoning_;
  bool thinks_;
  std::span<const Tool> tools_;   // The request's, until the first system message takes them.
  bool drops_reasoning_ = false;  // That from before the last question.
  std::span<Turn> turns_;
  std::size_t past_last_question_ = 0;  // An index of the turns.
  StringIndex calls_;                   // The latest.
};

}  // namespace
}  // namespace deepseek

void render_deepseek_v4(PromptWriter& out) { deepseek::V4Renderer(out, false).render(); }
void render_deepseek_v41(PromptWriter& out) { deepseek::V4Renderer(out, true).render(); }

}  // namespace tokserve::chat::families
