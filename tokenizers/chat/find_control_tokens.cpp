// A file does not say which of its added tokens make up a turn, and many that do are not marked
// special. So each template renders a few made-up conversations, and we look at what it wrote.
#include "tokenizers/chat/find_control_tokens.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizers/chat/probes.hpp"
#include "tokenizers/pipeline.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::chat {
namespace {

struct Marker {
  const AddedToken* token;
  std::size_t position;
};
using Markers = std::vector<Marker>;

bool is_blank_token(const AddedToken& token) {
  return unicode::skip_whitespace(token.content, 0) == token.content.size();
}

// The added tokens that encoding would find in the text, in order.
Markers find_markers(const Pipeline& pipeline, std::string_view text) {
  TextBuffer buffer;
  TextBufferPair normalized;
  Buffer<Segment> segments;
  Buffer<Segment> inner_segments;
  Markers markers;
  const TextView whole = buffer.hold(text);
  pipeline.added_tokens->in_raw_text().split(whole, {}, segments);
  for (const auto [span, token] : segments) {
    if (token != nullptr) {
      markers.push_back({token, span.begin});
      continue;
    }
    const TextView rest =
        normalize(pipeline.normalizers, whole.slice(span), {}, true, normalized).text;
    pipeline.added_tokens->in_normalized_text().split(rest, {}, inner_segments);
    for (const auto [place, inner] : inner_segments) {
      if (inner != nullptr) markers.push_back({inner, rest.origin(place.begin) & ~kEmptyOrigin});
    }
  }
  std::erase_if(markers, [](const Marker& marker) { return is_blank_token(*marker.token); });
  return markers;
}

bool has_marker_after(const Markers& markers, std::size_t position) noexcept {
  return !markers.empty() && markers.back().position > position;
}

// Sorts the tokens that one template writes into those that frame turns, and the rest.
class MarkerSurvey {
 public:
  MarkerSurvey(const Pipeline& pipeline, const ChatTemplates& templates, const Template& surveyed)
      : pipeline_(pipeline), probes_(templates, surveyed) {
    for (const std::string_view literal : surveyed.literals()) markers_in(literal);
    const std::vector<std::string> prompts = probes_.plain_prompts();
    for (const std::string& prompt : prompts) add_plain_prompt(prompt);
    for (const Probes::ToolUse& use : probes_.tool_uses()) add_tool_use(use);
    // With nothing to tell them apart by, the safe guess is that they all frame turns.
    if (prompts.empty()) framing_ = written_;
  }

  void add_to(ControlTokens& control) const {
    for (const AddedToken* token : written_) {
      control.add(pipeline_, token->id,
                  framing_.contains(token) ? Author::kTemplate : Author::kAssistant);
    }
  }

 private:
  Markers markers_in(std::string_view text) {
    Markers markers = find_markers(pipeline_, text);
    for (const Marker& marker : markers) written_.insert(marker.token);
    return markers;
  }

  // With no reasoning and no calls, all that a template writes belongs to the turns. The exception
  // is a block with no message in it, such as an empty <think></think>.
  void add_plain_prompt(std::string_view prompt) {
    const Markers markers = markers_in(prompt);
    for (const Marker& marker : markers) {
      if (!is_paired(*marker.token)) framing_.insert(marker.token);
    }
    for (std::size_t at = 0; (at = prompt.find(Probes::kText, at)) != std::string_view::npos;
         ++at) {
      add_pairs_around(markers, at);
    }
  }

  void add_tool_use(const Probes::ToolUse& use) {
    const Markers called = markers_in(use.call);
    // A turn of calls may have an end token of its own.
    if (has_marker_after(called, use.call.rfind(Probes::kCallText)) && ends_turns() &&
        !is_paired(*called.back().token)) {
      framing_.insert(called.back().token);
    }

    const std::size_t result = use.result.find(Probes::kResultText);
    const Markers answered = markers_in(use.result);
    for (const Marker& marker : answered) {
      const auto count = [&marker](const Markers& markers) {
        return std::ranges::count(markers, marker.token, &Marker::token);
      };
      const bool came_with_result = marker.position > result || count(answered) > count(called);
      if (came_with_result && !is_paired(*marker.token)) framing_.insert(marker.token);
    }
    add_pairs_around(answered, result);
    if (const std::size_t at = use.reply.find(Probes::kResultText); at != std::string::npos) {
      add_plain_prompt(std::string_view(use.reply).substr(at));
    }
  }

  // Whether a token follows the text of the assistant's last message.
  [[nodiscard]] bool ends_turns() {
    const std::optional<std::string> prompt = probes_.finished_turn();
    return !prompt || has_marker_after(markers_in(*prompt), prompt->rfind(Probes::kText));
  }

  // The tokens that are opened before the position, and closed after it.
  void add_pairs_around(const Markers& markers, std::size_t position) {
    std::set<const AddedToken*> open;
    for (const auto [token, place] : markers) {
      const AddedToken* opener = opener_of(*token);
      if (place < position && opener == nullptr) open.insert(token);
      if (place < position) open.erase(opener);
      if (place > position && open.contains(opener)) framing_.insert({opener, token});
    }
  }

  // <x> for </x>, and likewise in any other brackets.
  [[nodiscard]] const AddedToken* opener_of(const AddedToken& token) const {
    std::string content = token.content;
    const std::size_t slash = content.find('/');
    if (slash == std::string::npos) return nullptr;
    return pipeline_.added_tokens->find(content.erase(slash, 1));
  }

  [[nodiscard]] bool is_paired(const AddedToken& token) const {
    if (opener_of(token) != nullptr) return true;
    for (std::size_t at = 0; at < token.content.size(); ++at) {
      const std::string closer = std::string(token.content).insert(at, 1, '/');
      if (pipeline_.added_tokens->find(closer) != nullptr) return true;
    }
    return false;
  }

  const Pipeline& pipeline_;
  Probes probes_;
  std::set<const AddedToken*> written_;
  std::set<const AddedToken*> framing_;
};

}  // namespace

ControlTokens special_control_tokens(const Tokenizer& tokenizer) {
  ControlTokens control;
  for (const AddedToken& token : tokenizer.pipeline().added_tokens->all()) {
    if (token.special && !is_blank_token(token)) {
      control.add(tokenizer.pipeline(), token.id, Author::kTemplate);
    }
  }
  return control;
}

ControlTokens find_control_tokens(const Tokenizer& tokenizer, const ChatTemplates& templates) {
  ControlTokens control = special_control_tokens(tokenizer);
  for (const Template* one : {templates.default_template(), templates.tool_use_template()}) {
    if (one == nullptr || !one->problem().empty()) continue;
    MarkerSurvey(tokenizer.pipeline(), templates, *one).add_to(control);
  }
  return control;
}

}  // namespace tokserve::chat
