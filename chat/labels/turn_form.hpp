#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tokserve::chat {

class TurnProbes;

// Whose message comes before a turn of the assistant.
enum class Preceding : std::uint8_t { kNothing, kSystem, kUser, kTool, kAssistant };

// What a template writes around the assistant's turns, with one set of variables. Its texts have no
// whitespace at their ends, since templates differ in that from one kind of turn to the next.
struct TurnForm {
  // The model's text begins after it.
  struct Opening {
    std::string text;
    // The generation prompt adds it. If not, it only closes the message before, as [/INST] does,
    // and may stand where no turn follows.
    bool is_header = false;
    // The prompt may go on with one of these, such as "\n<think>\n".
    std::vector<std::string> prefills = {};
  };

  std::vector<Opening> openings;
  // Where a turn has no opening: the last text before it, if that is known. It may be empty.
  std::array<std::optional<std::string>, 5> bare_starts;
  std::string after_name;  // It ends a header that has the assistant's name in it.
  // The index of the opening after a tool's result, if that is not a header.
  std::optional<std::size_t> after_result;

  // Set if the variables make the generation prompt close the reasoning, so the model writes none.
  std::string reasoning_begin;
  std::string reasoning_end;

  std::string end;                     // Of a turn of text that a user's follows. It may be empty.
  std::vector<std::string> ends;       // That one, and those of a last turn or of calls.
  std::vector<std::string> last_ends;  // They count only in a turn that has none of those.
  // A turn's end is written only with the next message, if at all.
  bool is_open_ended = false;

  [[nodiscard]] const std::optional<std::string>& bare_start(Preceding preceding) const noexcept {
    return bare_starts[static_cast<std::size_t>(preceding)];
  }
};

// Nothing if the template shows no answer to a user. `eos_token` may be empty.
[[nodiscard]] std::optional<TurnForm> learn_turn_form(TurnProbes& probes,
                                                      std::string_view eos_token);

}  // namespace tokserve::chat
