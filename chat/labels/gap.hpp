#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "chat/labels/turn_form.hpp"
#include "chat/values/runtime.hpp"

namespace tokserve::chat {

// Finds the edges of turns in one gap between passages. Positions count in the whole prompt, and a
// search goes from `from` to the end of the gap. The searches are charged to the runtime.
class Gap {
 public:
  struct Start {
    std::size_t position;
    const TurnForm::Opening* opening = nullptr;  // If there is one.
  };

  Gap(const Prompt& prompt, std::size_t end, const TurnForm& form, Runtime& runtime) noexcept
      : text_(prompt.text.substr(0, end)),
        authors_(prompt.authors),
        ends_prompt_(end == prompt.text.size()),
        form_(form),
        runtime_(runtime) {}

  // Where the next turn begins. `follows_turn` says that another has ended at `from`.
  [[nodiscard]] std::optional<Start> start_of_turn(std::size_t from, Preceding preceding,
                                                   bool follows_turn) const;
  // The place after the end token of the turn that is under way. `is_last` says that no other turn
  // begins in the gap.
  [[nodiscard]] std::optional<std::size_t> end_of_turn(std::size_t from, bool is_last) const;
  // An end token right after a tool's result, with which the assistant's turn goes on and ends.
  [[nodiscard]] std::optional<tokenizers::LabelledText::Range> end_after_result(
      std::size_t from) const;

 private:
  struct Match {
    std::size_t begin;
    std::size_t end;
    const TurnForm::Opening* opening = nullptr;
  };

  // It must end by `to`, and no name may spell it.
  [[nodiscard]] std::optional<Match> find(std::string_view part, std::size_t from,
                                          std::size_t to) const;
  [[nodiscard]] std::optional<Match> find_first_of(std::span<const std::string> parts,
                                                   std::size_t from, std::size_t to) const;
  [[nodiscard]] std::optional<Match> find_opening(std::size_t from, std::size_t to) const;
  [[nodiscard]] std::optional<Match> find_named_header(std::size_t from, std::size_t to) const;
  [[nodiscard]] Match last_of_closers(Match first) const;
  [[nodiscard]] std::size_t end_of_messages(std::size_t first_end) const;
  [[nodiscard]] std::size_t end_without_token(std::size_t from, std::size_t to) const;
  [[nodiscard]] bool is_blank(std::size_t from, std::size_t to) const noexcept;

  std::string_view text_;  // From the start of the prompt.
  std::span<const tokenizers::Author> authors_;
  bool ends_prompt_;
  const TurnForm& form_;
  Runtime& runtime_;
};

}  // namespace tokserve::chat
