#include "chat/labels/excluded_turns.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/errors.hpp"

namespace tokserve::chat {
namespace {

constexpr auto kTrainingMarks =
    std::to_array<std::string_view>({"weight", "train", "training", "loss"});

std::optional<bool> as_switch(Value value) noexcept {
  double number = -1;
  if (value.is_integral()) number = static_cast<double>(value.as_integer());
  if (value.kind() == Value::Kind::kFloat) number = value.as_real();
  return number == 0 || number == 1 ? std::optional(number == 1) : std::nullopt;
}

// Anything but 1 under such a key.
bool withholds_training(const DictEntry& member) noexcept {
  return std::ranges::find(kTrainingMarks, member.key.text()) != kTrainingMarks.end() &&
         !member.value.is_none() && as_switch(member.value) != true;
}

bool marks_a_part(const DictEntry& member) noexcept {
  if (!member.value.is_list()) return false;
  const std::string_view key = member.key.text();
  if (key != "content" && key != "train_detail" && key != "training_detail") return false;
  return std::ranges::any_of(member.value.items(), [](Value part) {
    return part.is_dict() && std::ranges::any_of(part.entries(), withholds_training);
  });
}

[[noreturn]] void refuse_mark(const Conversation& conversation, std::size_t message,
                              const std::string& problem) {
  const std::string param(conversation.param);
  throw InputError(param + '[' + std::to_string(message) + ']' + problem, param);
}

}  // namespace

bool is_excluded(const Conversation& conversation, std::size_t message) {
  bool excluded = false;
  for (const DictEntry& member : conversation.messages.items()[message].entries()) {
    const auto refuse = [&](const char* problem) {
      refuse_mark(conversation, message, '.' + std::string(member.key.text()) + problem);
    };
    if (marks_a_part(member)) refuse(" excludes a part of a turn, and only a whole turn can be");
    if (!withholds_training(member)) continue;
    if (!as_switch(member.value).has_value()) {
      refuse(" must be 0, 1, true or false, as a turn is labelled or it is not");
    }
    excluded = true;
  }
  return excluded;
}

tokenizers::LabelledText without_excluded_turns(tokenizers::LabelledText labelled,
                                                const Conversation& conversation, Arena& arena) {
  const std::span<const Value> messages = conversation.messages.items();
  const auto kept = arena.allocate<tokenizers::LabelledText::Range>(labelled.ranges.size());
  std::size_t kept_count = 0;
  std::size_t turns = 0;
  std::optional<std::size_t> excluded;
  for (std::size_t index = 0; index < messages.size(); ++index) {
    const Value role = messages[index].find("role");
    if (!role.is_string() || role.text() != "assistant") continue;
    if (is_excluded(conversation, index)) {
      excluded = index;
    } else if (turns < kept.size()) {
      kept[kept_count++] = labelled.ranges[turns];
    }
    ++turns;
  }
  if (!excluded) return labelled;
  if (turns != kept.size()) {
    refuse_mark(conversation, *excluded,
                " is excluded from training, but its tokens cannot be told from those of the "
                "other turns, as the prompt does not have one labelled stretch for each");
  }
  labelled.ranges = kept.first(kept_count);
  return labelled;
}

}  // namespace tokserve::chat
