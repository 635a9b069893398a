#include "chat/labels/labeller.hpp"

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>

#include "base/errors.hpp"
#include "chat/chat_templates.hpp"
#include "chat/labels/blind_spots.hpp"
#include "chat/labels/excluded_turns.hpp"
#include "chat/labels/find_turns.hpp"
#include "chat/labels/turn_probes.hpp"
#include "chat/python/printing.hpp"
#include "chat/values/arena_list.hpp"
#include "chat/values/runtime.hpp"

namespace tokserve::chat {
namespace {

std::string_view eos_token_of(const ChatTemplates& templates) noexcept {
  for (const auto& [role, content] : templates.tokens()) {
    if (role == "eos_token") return content;
  }
  return {};
}

std::optional<Prompt> try_probe(const ChatTemplates& templates, const Template& chosen,
                                const Conversation& probe, Runtime& runtime) {
  runtime.set_labelling(Labelling::kByTurns);
  try {
    return render_conversation(templates, chosen, probe, runtime);
  } catch (const TemplateError&) {
    return std::nullopt;
  }
}

Prompt render_by_turns(const ChatTemplates& templates, const Template& chosen,
                       const Conversation& conversation, const std::optional<TurnForm>& form,
                       Runtime& runtime) {
  // An error of the template itself says more than the lack of a form, so it comes first.
  runtime.set_labelling(Labelling::kByTurns);
  Prompt prompt = render_conversation(templates, chosen, conversation, runtime);
  if (!form) {
    throw InputError(ErrorCause::kNoTemplate,
                     "the chat template does not write the assistant's answer to a user, so its "
                     "tokens cannot be labelled; give the template {% generation %} tags",
                     std::string(conversation.param));
  }
  const tokenizers::LabelledText labelled = find_turns(conversation, prompt, *form, runtime);
  check_bare_calls(conversation, prompt, labelled);
  prompt.labelled = labelled;
  return prompt;
}

[[noreturn]] void refuse_labelled_number(const std::string& param) {
  throw InputError(ErrorCause::kTemplateFailed,
                   "the chat template does not set a number in another role's content apart from "
                   "the assistant's turn, so that cannot be labelled; give the content as a string",
                   param);
}

}  // namespace

const std::optional<TurnForm>& Labeller::form(
    const std::function<std::optional<TurnForm>()>& learn) {
  constexpr std::size_t kMostKnown = 16;
  const auto known = std::ranges::find(known_, key_, &Known::key);
  if (known != known_.end()) return known->form;
  std::optional<TurnForm> learned = learn();
  if (known_.size() == kMostKnown) known_.erase(known_.begin());
  known_.push_back({key_, std::move(learned)});
  return known_.back().form;
}

Prompt Labeller::render(PromptRenderer& renderer, const ChatTemplates& templates,
                        std::uint64_t templates_number, const Conversation& conversation,
                        const MemoryGuard& guard, const std::function<void()>& checkpoint) {
  // All the probes together take no more than one render may.
  constexpr RenderLimits kProbeLimits{.steps = 400'000};
  const std::string param(conversation.param);
  const Template& chosen = templates.choose(!conversation.tools.is_none(), param);
  try {
    if (chosen.has_generation_tags()) {
      Runtime& runtime = renderer.start(guard, checkpoint);
      runtime.set_labelling(Labelling::kByTags);
      Prompt prompt = render_conversation(templates, chosen, conversation, runtime);
      label_by_tags(prompt, conversation, runtime);
      return prompt;
    }

    key_.templates_number = templates_number;
    key_.has_tools = !conversation.tools.is_none();
    key_.has_documents = !conversation.documents.is_none();
    key_.variables.clear();
    if (!conversation.variables.entries().empty()) {
      Runtime& runtime = renderer.start(guard, checkpoint);
      write_repr(runtime, conversation.variables);
      key_.variables = runtime.written_since(0).text;
    }
    const std::optional<TurnForm>& turns = form([&] {
      TurnProbes probes(conversation, [&](const Conversation& probe) {
        checkpoint();
        return try_probe(templates, chosen, probe, renderer.start(guard, checkpoint, kProbeLimits));
      });
      return learn_turn_form(probes, eos_token_of(templates));
    });

    const auto label = [&](const Conversation& one) {
      return render_by_turns(templates, chosen, one, turns, renderer.start(guard, checkpoint));
    };
    Arena arena;
    arena.reset(guard);
    const std::optional<Value> changed = with_other_numbers(conversation.messages, arena);
    if (!changed) return label(conversation);

    Conversation other = conversation;
    other.messages = *changed;
    const std::string expected = labelled_text(label(other));
    const Prompt prompt = label(conversation);
    if (labelled_text(prompt) != expected) refuse_labelled_number(param);
    return prompt;
  } catch (const TemplateError& error) {
    refuse_failed_template(error, conversation);
  }
}

std::size_t Labeller::allocated_bytes() const noexcept {
  std::size_t bytes = key_.variables.capacity();
  for (const Known& known : known_) bytes += sizeof known + known.key.variables.capacity();
  return bytes;
}

void label_by_tags(Prompt& prompt, const Conversation& conversation, Runtime& runtime) {
  ArenaList<tokenizers::LabelledText::Range> ranges;
  const std::span<tokenizers::Author> authors = runtime.authors().first(prompt.text.size());
  for (std::size_t begin = 0, end = 0; begin < authors.size(); begin = end) {
    end = begin + tokenizers::first_run_size(authors.subspan(begin));
    const auto author = static_cast<std::uint8_t>(authors[begin]);
    if ((author & kGeneratedFlag) == 0) continue;
    tokenizers::fill_authors(&authors[begin], end - begin,
                             static_cast<tokenizers::Author>(author ^ kGeneratedFlag));
    if (!ranges.empty() && ranges.items().back().end == begin) {
      ranges.items().back().end = end;
    } else {
      ranges.push_back(runtime.arena(), {begin, end});
    }
  }
  prompt.labelled = without_excluded_turns({ranges.items(), /*takes_any_overlap=*/true},
                                           conversation, runtime.arena());
}

}  // namespace tokserve::chat
