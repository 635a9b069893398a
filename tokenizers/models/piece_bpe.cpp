#include "tokenizers/models/piece_bpe.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <unordered_map>
#include <utility>

namespace tokserve::tokenizers {
namespace {

// SentencePiece compares the bits, which gives zeros and NaNs an order too.
std::uint32_t rank_of_score(float score) noexcept {
  constexpr std::uint32_t kSign = 1U << 31U;
  const auto bits = std::bit_cast<std::uint32_t>(score);
  return bits >= kSign ? bits : kSign - 1 - bits;
}

Symbols symbols_of(const PieceDefinition& definition) {
  std::vector<Trie::Entry> entries;
  definition.pieces.for_each([&](std::string_view piece, TokenId id) {
    if (definition.types[id] == PieceType::kUserDefined && definition.is_text(id))
      entries.push_back({piece, id});
  });
  return Symbols(std::move(entries));
}

}  // namespace

// One word, as a linked list of symbols. One that has been merged into another is empty.
class PieceBpe::Word {
 public:
  Word(const PieceBpe& model, std::string_view text, ModelScratch& scratch)
      : model_(model),
        text_(text),
        symbols_(scratch.symbols),
        links_(scratch.links),
        queue_(scratch.ranked_pairs) {
    symbols_.clear();
    links_.clear();
    queue_.clear();
    for (std::size_t begin = 0; begin < text.size(); begin = symbols_.back().span.end) {
      const auto place = static_cast<std::uint32_t>(symbols_.size());
      links_.push_back({place - 1, place + 1});
      const Trie::Match symbol = model.symbols_.match(text.substr(begin));
      const Span character = Span::of(begin, begin + utf8::size_from_lead(text[begin]));
      symbols_.push_back(symbol.size > 0
                             ? WordToken{symbol.value, Span::of(begin, begin + symbol.size)}
                             : piece_at(character));
    }
  }

  void merge() {
    for (std::uint32_t left = 0; left < symbols_.size(); ++left) queue_pair(left);
    while (!queue_.empty()) {
      std::ranges::pop_heap(queue_, std::greater());
      const std::uint64_t best = queue_.back();
      queue_.pop_back();
      const auto left = static_cast<std::uint32_t>(best);
      const WordToken merged = pair_at(left);
      if (merged.id == kNoToken || model_.rank(merged.id) != best >> 32U) continue;  // It is stale.
      if (has_type(merged.id, PieceType::kUnused))
        left_sizes_[merged.id] = symbols_[left].span.size();

      const std::uint32_t right = links_[left].next;
      symbols_[left] = merged;
      symbols_[right].span = {};
      links_[left].next = links_[right].next;
      if (links_[left].next < links_.size()) links_[links_[left].next].previous = left;
      if (left > 0) queue_pair(links_[left].previous);
      queue_pair(left);
    }
  }

  void write(Buffer<WordToken>& tokens) const {
    for (const WordToken& symbol : symbols_) {
      if (symbol.span.size() > 0) write(symbol, 0, tokens);
    }
  }

 private:
  [[nodiscard]] bool has_type(TokenId id, PieceType type) const noexcept {
    return id != kNoToken && model_.types_[id] == type;
  }
  [[nodiscard]] WordToken piece_at(Span span) const noexcept {
    return {model_.mergeable(text_.substr(span.begin, span.size())), span};
  }
  // What a symbol and the next would become.
  [[nodiscard]] WordToken pair_at(std::uint32_t left) const noexcept {
    const std::uint32_t right = links_[left].next;
    if (symbols_[left].span.size() == 0 || right == symbols_.size() ||
        has_type(symbols_[left].id, PieceType::kUserDefined) ||
        has_type(symbols_[right].id, PieceType::kUserDefined)) {
      return {kNoToken, {}};
    }
    return piece_at({symbols_[left].span.begin, symbols_[right].span.end});
  }

  void queue_pair(std::uint32_t left) {
    const TokenId id = pair_at(left).id;
    if (id == kNoToken) return;
    queue_.push_back(std::uint64_t{model_.rank(id)} << 32U | left);
    std::ranges::push_heap(queue_, std::greater());
  }

  // An unused piece goes back to the two that it was made of.
  void write(const WordToken& symbol, std::size_t depth, Buffer<WordToken>& tokens) const {
    constexpr std::size_t kDeepest = 100;  // As in SentencePiece.
    const auto [id, span] = symbol;
    if (id != kNoToken && (!has_type(id, PieceType::kUnused) || depth > kDeepest)) {
      tokens.push_back(symbol);
    } else if (const auto left_size = left_sizes_.find(id); left_size != left_sizes_.end()) {
      const std::uint32_t middle = span.begin + left_size->second;
      write(piece_at({span.begin, middle}), depth + 1, tokens);
      write(piece_at({middle, span.end}), depth + 1, tokens);
    } else if (model_.falls_back()) {
      for (std::uint32_t i = span.begin; i < span.end; ++i)
        tokens.push_back({model_.byte_tokens()[text_[i]], {i, i + 1}});
    } else if (!tokens.empty() && tokens.back().id == model_.unknown()) {
      tokens.back().span.end = span.end;
    } else {
      tokens.push_back({model_.unknown(), span});
    }
  }

  const PieceBpe& model_;
  std::string_view text_;
  Buffer<WordToken>& symbols_;
  Buffer<ModelScratch::Link>& links_;
  Buffer<std::uint64_t>& queue_;  // A heap, of a pair's rank above its place.
  std::unordered_map<TokenId, std::uint32_t> left_sizes_;  // Of the unused pieces that were made.
};

PieceBpe::PieceBpe(const PieceDefinition& definition)
    : PieceModel(definition),
      types_(definition.types),
      ranks_(definition.scores.size()),
      symbols_(symbols_of(definition)) {
  std::ranges::transform(definition.scores, ranks_.begin(), rank_of_score);
}

PieceBpe::PieceBpe(Vocabulary vocabulary, TableReader& in) : PieceModel(std::move(vocabulary), in) {
  tables(*this, in);
}

void PieceBpe::store(TableWriter& out) const {
  PieceModel::store(out);
  tables(*this, out);
}

TokenId PieceBpe::mergeable(std::string_view text) const noexcept {
  const auto id = vocabulary().find(text);
  const bool merges =
      id && (types_[*id] == PieceType::kNormal || types_[*id] == PieceType::kUnused);
  return merges ? *id : kNoToken;
}

void PieceBpe::encode(std::string_view word, ModelScratch& scratch,
                      Buffer<WordToken>& tokens) const {
  Word symbols(*this, word, scratch);
  symbols.merge();
  symbols.write(tokens);
}

}  // namespace tokserve::tokenizers
