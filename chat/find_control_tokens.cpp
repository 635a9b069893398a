// A file does not say which of its added tokens make up a turn, and many that do are not marked
// special. So each template renders a few made-up conversations, and we look at what it wrote.
#include "chat/find_control_tokens.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "chat/probes.hpp"
#include "tokenizers/encoding/pipeline.hpp"
#include "tokenizers/unicode/properties.hpp"

namespace tokserve::chat {
namespace {

struct Marker {
  const tokenizers::AddedToken* token;
  std::size_t position;
};
using Markers = std::vector<Marker>;

bool is_blank_token(const tokenizers::AddedToken& token) {
  return tokenizers::unicode::skip_whitespace(token.content, 0) == token.content.size();
}

// The added tokens that encoding would find in the text, in order.
Markers find_markers(const tokenizers::Pipeline& pipeline, std::string_view text) {
  tokenizers::TextBuffer buffer;
  tokenizers::TextBufferPair normalized;
  Buffer<tokenizers::Segment> segments;
  Buffer<tokenizers::Segment> inner_segments;
  Markers markers;
  const tokenizers::TextView whole = buffer.hold(text);
  pipeline.added_tokens->in_raw_text().split(whole, {}, segments);
  for (const auto [span, token] : segments) {
    if (token != nullptr) {
      markers.push_back({token, span.begin});
      continue;
    }
    const tokenizers::TextView rest =
        tokenizers::normalize(pipeline.normalizers, whole.slice(span), {}, true, normalized).text;
    pipeline.added_tokens->in_normalized_text().split(rest, {}, inner_segments);
    for (const auto [place, inner] : inner_segments) {
      if (inner != nullptr)
        markers.push_back({inner, rest.origin(place.begin) & ~tokenizers::kEmptyOrigin});
    }
  }
  std::erase_if(markers, [](const Marker& marker) { return is_blank_token(*marker.token); });
  return markers;
}

std::vector<std::size_t> places_of(std::string_view part, std::string_view text) {
  std::vector<std::size_t> places;
  for (std::size_t at = 0; (at = text.find(part, at)) != std::string_view::npos; ++at) {
    places.push_back(at);
  }
  return places;
}

bool has_marker_after(const Markers& markers, std::size_t position) noexcept {
  return !markers.empty() && markers.back().position > position;
}

// The other of <x> and </x>, in any brackets, if the vocabulary has it.
const tokenizers::AddedToken* partner_of(const tokenizers::AddedTokens& tokens,
                                         std::string content) {
  if (const std::size_t slash = content.find('/'); slash != std::string::npos) {
    return tokens.find(content.erase(slash, 1));
  }
  for (std::size_t at = 0; at < content.size(); ++at) {
    if (const tokenizers::AddedToken* closer =
            tokens.find(std::string(content).insert(at, 1, '/'))) {
      return closer;
    }
  }
  return nullptr;
}

// The symbols that look like markers, as if they were added tokens. Others may be digits or words,
// which a message must still be able to spell.
std::vector<tokenizers::AddedToken> bracketed_symbols(const tokenizers::Tokenizer& tokenizer) {
  std::vector<tokenizers::AddedToken> tokens;
  for (const std::string& symbol : tokenizer.config().symbols) {
    const bool is_bracketed = (symbol.starts_with('<') && symbol.ends_with('>')) ||
                              (symbol.starts_with('[') && symbol.ends_with(']'));
    if (!is_bracketed || symbol.size() <= 2) continue;
    tokenizers::AddedToken& token = tokens.emplace_back();
    token.content = symbol;
    token.id = tokenizer.token_to_id(symbol).value();
    token.normalized = false;
  }
  return tokens;
}

// Sorts the tokens that one template writes into those that frame turns, and the rest.
class MarkerSurvey {
 public:
  MarkerSurvey(const tokenizers::Tokenizer& tokenizer, const ChatTemplates& templates,
               const Template& surveyed)
      : pipeline_(tokenizer.pipeline()),
        symbols_(bracketed_symbols(tokenizer)),
        probes_(templates, surveyed) {
    for (const std::string_view literal : surveyed.literals()) note_written(literal);
    for (const std::string& prompt : probes_.instructed_prompts()) note_written(prompt);
    const std::vector<std::string> prompts = probes_.plain_prompts();
    for (const std::string& prompt : prompts) add_plain_prompt(prompt);
    for (const std::string& start : probes_.generation_prompts()) add_generation_prompt(start);
    for (const Probes::ToolUse& use : probes_.tool_uses()) add_tool_use(use);
    // With nothing to tell them apart by, the safe guess is that they all frame turns.
    if (prompts.empty()) framing_ = written_;
  }

  void add_to(tokenizers::ControlTokens& control) const {
    for (const tokenizers::AddedToken* token : written_) {
      control.add(*token, pipeline_.model->vocabulary(),
                  framing_.contains(token) ? tokenizers::Author::kTemplate
                                           : tokenizers::Author::kAssistant);
    }
  }

 private:
  Markers note_written(std::string_view text) {
    Markers markers = find_markers(pipeline_, text);
    for (const Marker& marker : markers) written_.insert(marker.token);
    for (const tokenizers::AddedToken& symbol : symbols_) {
      if (text.find(symbol.content) != std::string_view::npos) written_.insert(&symbol);
    }
    return markers;
  }

  // By their spelling too, since a token may match only beside other text than a probe's.
  Markers markers_in(std::string_view prompt) {
    Markers markers = note_written(prompt);
    for (const tokenizers::AddedToken* token : written_) {
      if (std::ranges::count(markers, token, &Marker::token) > 0) continue;
      for (const std::size_t at : places_of(token->content, prompt)) markers.push_back({token, at});
    }
    std::ranges::sort(markers, {}, &Marker::position);
    return markers;
  }

  // With no reasoning and no calls, all that a template writes belongs to the turns. The exception
  // is a block with no message in it, such as an empty <think></think>.
  void add_plain_prompt(std::string_view prompt) {
    const Markers markers = markers_in(prompt);
    for (const Marker& marker : markers) {
      if (written_partner(marker.token) == nullptr) framing_.insert(marker.token);
    }
    for (const std::size_t at : places_of(Probes::kText, prompt)) add_pairs_around(markers, at);
  }

  // What follows its first token, if it is not in the history too, begins the model's own text.
  void add_generation_prompt(std::string_view start) {
    const Markers markers = markers_in(start);
    if (markers.empty()) return;
    const tokenizers::AddedToken* first = markers.front().token;
    if (partner_of(*pipeline_.added_tokens, first->content) == nullptr) framing_.insert(first);
  }

  void add_tool_use(const Probes::ToolUse& use) {
    const Markers called = markers_in(use.call);
    // A turn of calls may have an end token of its own.
    if (has_marker_after(called, use.call.rfind(Probes::kCallText)) && ends_turns() &&
        written_partner(called.back().token) == nullptr) {
      framing_.insert(called.back().token);
    }

    const std::size_t result = use.result.find(Probes::kResultText);
    const Markers answered = markers_in(use.result);
    for (const Marker& marker : answered) {
      const auto count = [&marker](const Markers& markers) {
        return std::ranges::count(markers, marker.token, &Marker::token);
      };
      const bool is_block = result != std::string::npos && written_partner(marker.token) != nullptr;
      if (!is_block && count(answered) > count(called)) framing_.insert(marker.token);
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
    std::map<const tokenizers::AddedToken*, std::size_t> opened;
    for (const auto [token, place] : markers) {
      if (token->content.find('/') == std::string::npos) {
        opened[token] = place;
      } else if (const auto opener = opened.extract(written_partner(token))) {
        if (opener.mapped() < position && position < place) framing_.insert({opener.key(), token});
      }
    }
  }

  [[nodiscard]] const tokenizers::AddedToken* written_partner(
      const tokenizers::AddedToken* token) const {
    const tokenizers::AddedToken* partner = partner_of(*pipeline_.added_tokens, token->content);
    return written_.contains(partner) ? partner : nullptr;
  }

  const tokenizers::Pipeline& pipeline_;
  std::vector<tokenizers::AddedToken> symbols_;
  Probes probes_;
  std::set<const tokenizers::AddedToken*> written_;
  std::set<const tokenizers::AddedToken*> framing_;
};

}  // namespace

tokenizers::ControlTokens special_control_tokens(const tokenizers::Tokenizer& tokenizer) {
  tokenizers::ControlTokens control;
  for (const tokenizers::AddedToken& token : tokenizer.pipeline().added_tokens->all()) {
    if (token.special && !is_blank_token(token)) {
      control.add(token, tokenizer.pipeline().model->vocabulary(), tokenizers::Author::kTemplate);
    }
  }
  return control;
}

tokenizers::ControlTokens find_control_tokens(const tokenizers::Tokenizer& tokenizer,
                                              const ChatTemplates& templates) {
  tokenizers::ControlTokens control = special_control_tokens(tokenizer);
  for (const Template* one : {templates.default_template(), templates.tool_use_template()}) {
    if (one == nullptr || !one->problem().empty()) continue;
    MarkerSurvey(tokenizer, templates, *one).add_to(control);
  }
  return control;
}

}  // namespace tokserve::chat
