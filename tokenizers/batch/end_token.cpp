#include "tokenizers/batch/end_token.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "tokenizers/encoding/pipeline.hpp"

namespace tokserve::tokenizers {

EndToken::EndToken(const Tokenizer& tokenizer, TokenId id, bool add_special_tokens)
    : id_(id), token_(tokenizer.id_to_token(id).value_or("")) {
  for (const bool is_pair : {false, true}) {
    Layout& layout = layouts_[is_pair ? 1 : 0];
    layout = tokenizer.pipeline().post_processor.layout(is_pair, add_special_tokens);
    Layout::Item end;
    if (!layout.items.empty()) {
      const Layout::Item& last = layout.items.back();
      if (!last.input && last.id == id) continue;
      end.type_id = last.type_id;
    }
    end.id = id;
    end.is_end_token = true;
    end.token = token_;
    layout.items.push_back(std::move(end));
    ++layout.special_count;
  }
}

bool EndToken::ends(std::string_view prompt, const Author* authors) const noexcept {
  const std::size_t end =
      prompt.ends_with(token_) ? prompt.size() : prompt.find_last_not_of(" \t\r\n") + 1;
  return end > 0 && prompt.substr(0, end).ends_with(token_) &&
         authors[end - 1] == Author::kTemplate;
}

bool EndToken::is_cut_from(const EncodedBatch& batch, const Truncation& truncation) const noexcept {
  const EncodedBatch::Row& row = batch.rows()[0];
  if (!row.truncated) return false;
  if (truncation.keep_overflow) return true;
  const EncodedBatch::Window& kept = row.windows[0];
  return truncation.side == Side::kRight &&
         (kept.size == 0 || batch.tokens().ids[kept.begin + kept.size - 1] != id_);
}

std::optional<std::string> own_end_token(const Tokenizer& tokenizer) {
  const ModelConfig& config = tokenizer.config();
  const auto& tokens = config.token_roles ? *config.token_roles : config.named_tokens;
  const auto found = std::ranges::find(tokens, "eos_token", &ModelConfig::NamedToken::role);
  return found == tokens.end() ? std::nullopt : std::optional(found->content);
}

const Layout& layout_for(const Pipeline& pipeline, const EncodeOptions& options,
                         bool is_pair) noexcept {
  if (options.end_token != nullptr) return options.end_token->layout(is_pair);
  return pipeline.post_processor.layout(is_pair, options.add_special_tokens);
}

}  // namespace tokserve::tokenizers
