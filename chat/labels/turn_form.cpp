// The model generates what follows the generation prompt, up to the token that ends its turn. Both
// show in the gaps of a few made-up conversations.
#include "chat/labels/turn_form.hpp"

#include <algorithm>
#include <utility>

#include "chat/labels/markers.hpp"
#include "chat/labels/turn_probes.hpp"
#include "chat/python/strings.hpp"

namespace tokserve::chat {
namespace {

using markers::common_prefix;
using markers::contains;
using markers::is_blank;
using markers::last_marker;
using markers::leading_marker;
using markers::trimmed;

// The text up to the end of `part`, or an empty one if it lacks that.
std::string_view text_through(std::string_view text, std::string_view part) noexcept {
  const std::size_t at = part.empty() ? kNowhere : text.find(part);
  return text.substr(0, at == kNowhere ? 0 : at + part.size());
}

// The longest start of the text that stands anywhere in the gap.
std::string_view start_found_in(std::string_view text, std::string_view gap) noexcept {
  std::string_view longest = text.substr(0, 0);
  const std::string_view first = markers::first_piece(text);
  for (std::size_t at = gap.find(first); at < gap.size(); at = gap.find(first, at + 1)) {
    longest = std::max(longest, common_prefix(text, gap.substr(at)));
  }
  return longest;
}

// An empty <think></think> is the model's own, unless the prompt has all of what it adds.
std::string_view before_empty_block(std::string_view header, std::string_view gap) {
  const std::string_view tag = last_marker(header);
  if (tag.empty() || tag.data() == header.data()) return header;
  if (!contains(gap, std::string(tag).insert(1, "/"))) return header;
  return header.substr(0, static_cast<std::size_t>(tag.data() - header.data()));
}

class FormLearner {
 public:
  FormLearner(TurnProbes& probes, std::string_view eos_token) noexcept
      : probes_(probes), eos_token_(eos_token) {}

  std::optional<TurnForm> learn() {
    const std::optional<Gaps> last = probes_.around_turn({kUser, kAnswer});
    const std::optional<Gaps> earlier = probes_.around_turn({kUser, kAnswer, kUser});
    if (!last && !earlier) return std::nullopt;
    last_ = last ? *last : *earlier;
    earlier_ = earlier ? *earlier : *last;
    reasoned_ = probes_.around_turn({kUser, kReasonedAnswer}).value_or(last_);
    call_ = probes_.around_turn({kUser, kCall}).value_or(last_);
    after_user_ = probes_.ending({kUser}, /*add_generation_prompt=*/false).value_or("");
    prompt_ = probes_.ending({kUser}, /*add_generation_prompt=*/true).value_or("");

    learn_end();
    learn_end_of_calls();
    if (!learn_header()) learn_closer_of_user();
    learn_start_after_result();
    learn_start_after_turn();
    learn_bare_start(Preceding::kNothing, probes_.around_turn({kAnswer, kUser}));
    learn_bare_start(Preceding::kSystem, probes_.around_turn({kSystem, kAnswer, kUser}));
    learn_start_of_later_call();
    learn_name();
    return std::move(form_);
  }

 private:
  using Gaps = TurnProbes::Gaps;
  using enum TurnProbes::Message;

  [[nodiscard]] bool has_end(std::string_view gap) const {
    return std::ranges::any_of(form_.ends, [gap](const auto& end) { return contains(gap, end); });
  }

  [[nodiscard]] bool has_opening(std::string_view gap) const {
    return std::ranges::any_of(form_.openings,
                               [gap](const auto& opening) { return contains(gap, opening.text); });
  }

  // Unless it is the assistant's header, which some templates always write at the end.
  bool add_leading_end(std::string_view gap) {
    const std::string_view end = leading_marker(gap);
    if (end.empty() || has_end(gap) || end == leading_marker(last_.before)) return false;
    form_.ends.emplace_back(end);
    return true;
  }

  void learn_end() {
    const std::string_view ending = trimmed(last_.after);
    const std::string_view gap = without_leading_space(earlier_.after);
    const std::string_view shared = common_prefix(gap, ending);
    std::string_view end = text_through(shared, eos_token_);
    if (end.empty() && shared == ending) end = shared;
    if (end.empty()) end = text_through(shared, leading_marker(after_user_));
    if (end.empty()) end = leading_marker(gap);
    form_.end = end;
    if (!end.empty()) form_.ends.emplace_back(end);

    // The last turn may have an end of its own, as gpt-oss has.
    const bool ends_last_turn = has_end(ending) || add_leading_end(ending);
    form_.is_open_ended = end.empty() || !ends_last_turn;
    if (!form_.is_open_ended) return;
    // For GLM the next role's marker is the end.
    if (const auto gaps = probes_.around_turn({kUser, kAnswer, kSystem})) {
      add_leading_end(gaps->after);
    }
  }

  // Up to the marker that opens a user's message, which in most templates opens any other too.
  [[nodiscard]] std::string_view before_next_message(std::string_view gap) const {
    const std::string_view after = earlier_.after;
    const std::string_view opener =
        leading_marker(after.substr(text_through(after, form_.end).size()));
    return opener.empty() ? gap : gap.substr(0, gap.find(opener));
  }

  // DeepSeek's first templates forget the end token after a lone call, so two are tried first.
  void learn_end_of_calls() {
    bool has_usual_end = false;
    for (const TurnProbes::Message calls : {kTwoCalls, kCall}) {
      const std::optional<Gaps> answered = probes_.around_turn({kUser, calls, kResult});
      if (!answered) continue;
      if (has_end(answered->after)) {
        has_usual_end = true;
        continue;
      }
      const std::string last = probes_.around_turn({kUser, calls}).value_or(Gaps()).after;
      const std::string_view gap = before_next_message(answered->after);
      const std::string_view ending = before_next_message(last);
      const std::string_view shared = common_prefix(gap, ending);
      const bool ends_itself = !form_.is_open_ended && trimmed(shared) == trimmed(ending);
      std::string_view end = ends_itself ? "" : leading_marker(gap.substr(shared.size()));
      if (end.empty()) end = last_marker(shared);
      const bool is_sure = !end.empty() && !has_usual_end;
      if (end.empty()) end = trimmed(markers::after_json(shared));
      if (!end.empty()) (is_sure ? form_.ends : form_.last_ends).emplace_back(end);
    }
  }

  // Without the end token, if the message before has the same one as the assistant's.
  [[nodiscard]] std::string_view without_end(std::string_view gap) const {
    gap = without_leading_space(gap);
    if (!gap.starts_with(form_.end) || is_blank(gap.substr(form_.end.size()))) return gap;
    return without_leading_space(gap.substr(form_.end.size()));
  }

  // Whether it tells the assistant's turn from a user's.
  [[nodiscard]] bool is_assistants(std::string_view opening) const {
    return !contains(earlier_.after, trimmed(opening));
  }

  // `opening` is a start of `prompted`, which is how the generation prompt goes on from there.
  void add_opening(std::string_view opening, std::string_view prompted, bool is_header) {
    const std::string_view text = without_trailing_space(opening);
    TurnForm::Opening& added = form_.openings.emplace_back();
    added = {std::string(text), is_header, {std::string(opening.substr(text.size()))}};
    if (prompted.starts_with(text)) added.prefills.emplace_back(prompted.substr(text.size()));
  }

  bool learn_header() {
    const std::string_view added =
        without_end(std::string_view(prompt_).substr(common_prefix(prompt_, after_user_).size()));
    std::string_view header = start_found_in(start_found_in(added, last_.before), earlier_.before);
    if (!is_assistants(header)) return false;
    const std::string empty =
        probes_.ending({kUser, kEmptyAnswer}, /*add_generation_prompt=*/false).value_or("");
    for (const std::string& gap : {reasoned_.before, call_.before, empty}) {
      const std::string_view shorter = start_found_in(header, gap);
      if (is_assistants(shorter)) header = shorter;
    }
    if (header != added) header = before_empty_block(header, last_.before);
    add_opening(header, added, /*is_header=*/true);

    learn_closed_reasoning(added.substr(header.size()));
    return true;
  }

  // The prompt's empty block stands for a turn's reasoning, unless the two open differently.
  void learn_closed_reasoning(std::string_view prefill) {
    const std::string_view closed = last_marker(prefill);
    const std::string_view opened = without_leading_space(after_header(reasoned_.before));
    if (!closed.starts_with("</") || opened.empty() || contains(opened, closed)) return;
    if (contains(prefill, trimmed(opened)) && !contains(prefill, opened)) return;
    // A template's own default is no request to leave out the reasoning that a conversation has.
    if (last_marker(probes_.default_prompt().value_or("")) == closed) return;
    form_.reasoning_begin = trimmed(opened);
    form_.reasoning_end = closed;
  }

  [[nodiscard]] bool has_header() const noexcept {
    return !form_.openings.empty() && form_.openings.front().is_header;
  }

  [[nodiscard]] std::string_view after_header(std::string_view gap) const {
    return gap.substr(text_through(gap, form_.openings.front().text).size());
  }

  void add_closer(Preceding preceding, std::string_view gap, std::string_view prompted) {
    const std::string_view closer = without_end(markers::after_json(gap));
    if (!markers::is_distinctive(closer)) {
      form_.bare_starts[static_cast<std::size_t>(preceding)] = trimmed(closer);
      return;
    }
    const std::size_t at = prompted.find(without_trailing_space(closer));
    add_opening(closer, at == kNowhere ? "" : prompted.substr(at), /*is_header=*/false);
    if (preceding != Preceding::kTool) return;
    form_.after_result = form_.openings.size() - 1;
    // DeepSeek's templates close the whole list of results only before an answer, not a call.
    if (const std::string_view first = leading_marker(closer); !first.empty()) {
      form_.bare_starts[static_cast<std::size_t>(preceding)] = first;
    }
  }

  // The generation prompt adds nothing, so all that comes before every kind of answer is a prompt.
  void learn_closer_of_user() {
    std::string_view gap = common_prefix(last_.before, earlier_.before);
    for (const Gaps* other : {&reasoned_, &call_}) {
      const std::string_view shorter = common_prefix(gap, other->before);
      if (is_assistants(without_end(shorter))) gap = shorter;
    }
    add_closer(Preceding::kUser, gap, prompt_);
  }

  void learn_start_after_result() {
    const std::optional<Gaps> gaps = probes_.around_turn({kUser, kCall, kResult, kAnswer});
    if (!gaps) return;
    const std::string prompted =
        probes_.ending({kUser, kCall, kResult}, /*add_generation_prompt=*/true).value_or("");
    if (has_opening(prompted) && has_opening(gaps->before)) return;
    const std::string_view gap =
        has_header() ? common_prefix(gaps->before, prompted) : std::string_view(gaps->before);
    if (!has_opening(gap)) add_closer(Preceding::kTool, gap, prompted);
  }

  void learn_start_after_turn() {
    const std::optional<Gaps> gaps = probes_.around_turn({kUser, kAnswer, kAnswer, kUser});
    if (!gaps) return;
    const std::string_view gap =
        std::string_view(gaps->before).substr(text_through(gaps->before, form_.end).size());
    if (has_opening(gap)) return;
    add_closer(Preceding::kAssistant, has_header() ? "" : gap, "");
    // What is left out together with the header belongs to it, as DeepSeek's </think> does.
    if (has_header() && is_blank(gap)) {
      form_.openings.front().prefills.emplace_back(after_header(earlier_.before));
    }
  }

  void learn_bare_start(Preceding preceding, const std::optional<Gaps>& gaps) {
    if (!gaps || has_opening(gaps->before)) return;
    const std::string_view gap = trimmed(gaps->before);
    const auto marker = static_cast<std::size_t>(last_marker(gap).data() - gap.data());
    form_.bare_starts[static_cast<std::size_t>(preceding)] = gap.substr(marker);
  }

  // DeepSeek's first templates write a header only before a conversation's first call.
  void learn_start_of_later_call() {
    if (!is_blank(after_user_)) return;
    const auto gaps = probes_.around_turn({kUser, kCall, kResult, kAnswer, kUser, kCall});
    if (!gaps || has_opening(gaps->before)) return;
    form_.bare_starts[static_cast<std::size_t>(Preceding::kUser)] = "";
  }

  void learn_name() {
    const std::optional<Gaps> gaps = probes_.around_turn({kUser, kNamedAnswer});
    if (!gaps || has_opening(gaps->before)) return;
    const std::string_view gap = gaps->before;
    const std::string_view named = text_through(gap, TurnProbes::kName);
    if (named.empty()) return;
    const std::string_view rest = gap.substr(named.size());
    const std::string_view marked = text_through(rest, leading_marker(rest));
    form_.after_name = marked.empty() ? rest : marked;
  }

  TurnProbes& probes_;
  std::string_view eos_token_;
  Gaps last_;     // Of an answer that ends the conversation.
  Gaps earlier_;  // Of one that a user's message follows.
  Gaps reasoned_;
  Gaps call_;
  std::string after_user_;  // What follows a user's text,
  std::string prompt_;      // and the same with the generation prompt.
  TurnForm form_;
};

}  // namespace

std::optional<TurnForm> learn_turn_form(TurnProbes& probes, std::string_view eos_token) {
  return FormLearner(probes, eos_token).learn();
}

}  // namespace tokserve::chat
