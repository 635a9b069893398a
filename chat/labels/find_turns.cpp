// The passages say whose text each stretch of the prompt is, and how many turns lie between two of
// them. So headers and end tokens are looked for only in the gaps, and only where one is due.
#include "chat/labels/find_turns.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "chat/labels/excluded_turns.hpp"
#include "chat/labels/gap.hpp"
#include "chat/labels/passages.hpp"
#include "chat/python/strings.hpp"
#include "chat/values/arena_list.hpp"

namespace tokserve::chat {
namespace {

struct AssistantTurn {
  std::size_t message;
  Preceding preceding;
  bool is_excluded;
};

std::string name_of_message(const Conversation& conversation, std::size_t index) {
  return std::string(conversation.param) + '[' + std::to_string(index) + ']';
}

// Some templates take these for the assistant. Their text would be left without labels in silence.
bool is_other_name_for_assistant(std::string_view role) noexcept {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"assistant", "model", "gpt", "bot", "chatbot", "ai"});
  const auto lower = [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); };
  return std::ranges::any_of(
      kNames, [&](std::string_view name) { return std::ranges::equal(role, name, {}, lower); });
}

std::span<const AssistantTurn> list_turns(const Conversation& conversation, Arena& arena) {
  const std::span<const Value> messages = conversation.messages.items();
  const std::span<AssistantTurn> turns = arena.allocate<AssistantTurn>(messages.size());
  std::size_t count = 0;
  Preceding preceding = Preceding::kNothing;
  for (std::size_t index = 0; index < messages.size(); ++index) {
    const Value given = messages[index].find("role");
    const std::string_view role = given.is_string() ? given.text() : "";
    if (role == "assistant") {
      turns[count++] = {index, preceding, is_excluded(conversation, index)};
      preceding = Preceding::kAssistant;
    } else if (role == "user") {
      preceding = Preceding::kUser;
    } else if (is_other_name_for_assistant(role)) {
      throw InputError(name_of_message(conversation, index) +
                           R"(.role must be "assistant" for its tokens to be labelled)",
                       std::string(conversation.param));
    } else {
      preceding = role == "system" || role == "developer" ? Preceding::kSystem : Preceding::kTool;
    }
  }
  return turns.first(count);
}

class TurnFinder {
 public:
  TurnFinder(const Conversation& conversation, const Prompt& prompt, const TurnForm& form,
             Runtime& runtime)
      : conversation_(conversation),
        prompt_(prompt),
        form_(form),
        runtime_(runtime),
        turns_(list_turns(conversation, runtime.arena())) {}

  tokenizers::LabelledText find() {
    while (true) {
      const Passage passage = next_passage(prompt_, at_);
      runtime_.spend_on_copying(passage.end - at_);
      if (!open_ || passage.author != speech_author(turn_)) cross_gap_before(passage);
      if (passage.is_end_of_prompt()) return {ranges_.items()};
      at_ = passage.end;
      follows_message_ = passage.author != kInstructions;
    }
  }

 private:
  [[nodiscard]] std::size_t turns_before(const Passage& passage) const noexcept {
    // A template may go back a little, as to write an answer's text after its calls' results.
    constexpr std::size_t kMostBack = 8;
    if (passage.is_end_of_prompt()) return turns_.size();
    if (passage.author == kInstructions) return turns_before_instructions(passage);
    const std::size_t least = next_turn_ - std::min(next_turn_, kMostBack);
    const std::size_t count = chat::turns_before(passage.author, least);
    const std::size_t most = turns_.size() - (is_speech(passage.author) ? 1 : 0);
    return count > most && count >= kTurnCycle ? count - kTurnCycle : std::min(count, most);
  }

  // Mistral's tools stand before the last user's message, so they may follow an empty turn. Its end
  // token shows on which side of them it lies.
  [[nodiscard]] std::size_t turns_before_instructions(Passage passage) const noexcept {
    if (!follows_message_ || form_.is_open_ended) return next_turn_;
    while (passage.author == kInstructions) passage = next_passage(prompt_, passage.end);
    return turns_before(passage);
  }

  void cross_gap_before(const Passage& passage) {
    const Gap gap(prompt_, passage.begin, form_, runtime_);
    const std::size_t due = turns_before(passage);
    const bool speaks = is_speech(passage.author);
    follows_turn_ = false;
    if (open_) close_turn(gap, passage, /*is_last=*/!speaks && next_turn_ >= due);
    while (next_turn_ < due &&
           label_silent_turn(gap, /*is_last=*/!speaks && next_turn_ + 1 == due, speaks)) {
      ++next_turn_;
    }
    if (const auto end = gap.end_after_result(at_)) label({end->begin}, end->end);
    if (speaks) open_turn(gap, due);
  }

  void open_turn(const Gap& gap, std::size_t turn) {
    turn_ = turn;
    const Preceding preceding = turn < next_turn_ ? Preceding::kTool : turns_[turn].preceding;
    is_excluded_ = turns_[turn].is_excluded;
    open_ = gap.start_of_turn(at_, preceding, follows_turn_);
    if (!open_) refuse("begins");
    next_turn_ = std::max(next_turn_, turn + 1);
  }

  void close_turn(const Gap& gap, const Passage& passage, bool is_last) {
    std::optional<std::size_t> end = gap.end_of_turn(at_, is_last);
    // The template joins two messages into one turn, so the next begins where this one stops.
    if (!end && is_speech(passage.author) && form_.bare_start(Preceding::kAssistant)) end = at_;
    if (!end) refuse("ends");
    label(*open_, *end);
    open_.reset();
  }

  // A turn without a passage, such as an empty one. Returns false if the template left it out.
  bool label_silent_turn(const Gap& gap, bool is_last, bool is_before_speech) {
    const auto start = gap.start_of_turn(at_, turns_[next_turn_].preceding, follows_turn_);
    const auto end = start ? gap.end_of_turn(start->position, is_last) : std::nullopt;
    if (!end) return false;
    if (is_before_speech && !gap.start_of_turn(*end, Preceding::kAssistant, true)) return false;
    is_excluded_ = turns_[next_turn_].is_excluded;
    label(*start, *end);
    return true;
  }

  void label(Gap::Start start, std::size_t end) {
    const std::size_t begin = start.position + prompted_size(start, end);
    if (begin < end && !is_excluded_) ranges_.push_back(runtime_.arena(), {begin, end});
    at_ = end;
    follows_turn_ = true;
  }

  // How much of the turn the generation prompt has already. A message's own text may spell that.
  [[nodiscard]] std::size_t prompted_size(Gap::Start start, std::size_t end) const {
    if (start.opening == nullptr) return 0;
    const std::string_view turn = prompt_.text.substr(start.position, end - start.position);
    std::size_t size = 0;
    for (const std::string& prefill : start.opening->prefills) {
      if (turn.starts_with(prefill)) size = std::max(size, prefill.size());
    }
    if (form_.reasoning_end.empty() ||
        !without_leading_space(turn).starts_with(form_.reasoning_begin)) {
      return size;
    }
    const std::size_t closed = turn.find(form_.reasoning_end);
    if (closed == kNowhere || closed < size) return size;
    const std::string_view answer = turn.substr(closed + form_.reasoning_end.size());
    return turn.size() - without_leading_space(answer).size();
  }

  [[noreturn]] void refuse(std::string_view edge) const {
    throw InputError(ErrorCause::kTemplateFailed,
                     "the chat template does not show where the assistant's turn of " +
                         name_of_message(conversation_, turns_[turn_].message) + ' ' +
                         std::string(edge) +
                         ", so it cannot be labelled; give the template {% generation %} tags",
                     std::string(conversation_.param));
  }

  const Conversation& conversation_;
  const Prompt& prompt_;
  const TurnForm& form_;
  Runtime& runtime_;
  std::span<const AssistantTurn> turns_;

  std::size_t at_ = 0;
  bool follows_message_ = false;    // The last passage was a message's.
  bool follows_turn_ = false;       // One has ended at `at_`.
  std::optional<Gap::Start> open_;  // Of the turn that is under way,
  std::size_t turn_ = 0;            // which is this one.
  std::size_t next_turn_ = 0;       // The first that has not begun.
  bool is_excluded_ = false;        // Of the latest that has.
  ArenaList<tokenizers::LabelledText::Range> ranges_;
};

}  // namespace

tokenizers::LabelledText find_turns(const Conversation& conversation, const Prompt& prompt,
                                    const TurnForm& form, Runtime& runtime) {
  return TurnFinder(conversation, prompt, form, runtime).find();
}

}  // namespace tokserve::chat
