// Walking the trie from one character after another, a search waits for each load and mispredicts
// each end. Here all the walks of a window advance together, a character in each pass, and Viterbi
// then runs over the arcs that they found. Neither loop has a branch that depends on the text.

#include "tokenizers/models/unigram_lattice.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "tokenizers/models/piece_trie.hpp"
#include "tokenizers/support/table_archive.hpp"

namespace tokserve::tokenizers {
namespace {

constexpr std::size_t kWindow = 256;       // Places. Their steps stay in the first-level cache.
constexpr std::size_t kLongestPiece = 64;  // Characters. It bounds the steps of a window.

// The best paths through a lattice whose symbols are filled in.
class PathSearch {
 public:
  PathSearch(const PieceTrie& trie, Lattice& lattice) : cells_(trie.cells()), lattice_(lattice) {}

  void run(std::size_t places) {
    for (std::size_t first = 0; first < places; first += kWindow) {
      const std::size_t count = std::min(kWindow, places - first);
      walk(&lattice_.symbols[first], count);
      order_by_start(count);
      relax(&lattice_.best_scores[first], &lattice_.last_arcs[first]);
    }
  }

 private:
  using Step = Lattice::Step;
  using Arc = Lattice::Arc;

  [[nodiscard]] Step step_to(std::uint32_t start, PieceTrie::Node node,
                             std::uint32_t next_symbol) const noexcept {
    const PieceTrie::Node next = cells_[node].children + next_symbol;
    __builtin_prefetch(cells_ + next);
    return {start, node, next};
  }

  // Fills Lattice::steps, the shortest first, and counts those of each start.
  void walk(const std::uint32_t* symbols, std::size_t count) {
    Buffer<Step>& steps = lattice_.steps;
    steps.resize(count);
    for (std::uint32_t start = 0; start < count; ++start) {
      steps[start] = step_to(start, symbols[start], symbols[start + 1]);
      arcs_of_[start] = 1;
    }
    for (longest_ = 0; count > 0; ++longest_) {
      steps_of_size_[longest_] = count;
      Step* const longer = steps.room(count);
      Step* out = longer;
      const std::uint32_t* const next_symbols = symbols + longest_ + 2;
      for (const Step step : std::span(longer - count, count)) {
        const bool goes_on = cells_[step.next].parent == step.node;
        *out = step_to(step.start, step.next, next_symbols[step.start]);
        out += static_cast<std::size_t>(goes_on);
        arcs_of_[step.start] += static_cast<std::uint16_t>(goes_on);
      }
      steps.set_end(out);
      count = static_cast<std::size_t>(out - longer);
    }
  }

  void order_by_start(std::size_t count) {
    std::array<std::uint16_t, kWindow> first_arcs;
    std::uint16_t total = 0;
    for (std::size_t start = 0; start < count; ++start) {
      first_arcs[start] = total;
      total += arcs_of_[start];
    }
    lattice_.arcs.resize(total);
    const Step* step = lattice_.steps.data();
    for (std::size_t size = 1; size <= longest_; ++size) {
      Lattice::ScoredArc* const arcs = lattice_.arcs.data() + size - 1;
      for (const Step* const end = step + steps_of_size_[size - 1]; step != end; ++step) {
        arcs[first_arcs[step->start]] = {cells_[step->node].score,
                                         {step->node, static_cast<std::uint16_t>(step->start),
                                          static_cast<std::uint16_t>(step->start + size)}};
      }
    }
  }

  // Only a strictly better score replaces a path, so of equals the earliest start wins.
  void relax(double* best_scores, Arc* last_arcs) const noexcept {
    for (const auto& [piece_score, arc] : lattice_.arcs) {
      const std::size_t end = arc.end;
      const double score = piece_score + best_scores[arc.start];
      const double best = best_scores[end];
      const auto last = std::bit_cast<std::uint64_t>(last_arcs[end]);
      const std::uint64_t if_better = 0 - static_cast<std::uint64_t>(std::isgreater(score, best));
      last_arcs[end] =
          std::bit_cast<Arc>(last ^ ((last ^ std::bit_cast<std::uint64_t>(arc)) & if_better));
      best_scores[end] = score > best ? score : best;
    }
  }

  const PieceTrie::Cell* cells_;
  Lattice& lattice_;
  std::array<std::uint16_t, kWindow> arcs_of_;
  std::array<std::size_t, kLongestPiece> steps_of_size_;
  std::size_t longest_ = 0;
};

class LatticeUnigram final : public UnigramModel {
 public:
  LatticeUnigram(UnigramDefinition definition, std::optional<WordMarking> marking)
      : UnigramModel(std::move(definition)),
        trie_(vocabulary(), scores(), *unknown(), unknown_score()) {
    if (!marking) return;
    trie_.read_as(' ', marking->marker);
    if (marking->adds_marker) added_marker_ = trie_.symbol(marking->marker);
  }
  LatticeUnigram(Vocabulary vocabulary, TableReader& in) : UnigramModel(std::move(vocabulary), in) {
    tables(*this, in);
  }

  [[nodiscard]] Kind kind() const noexcept override { return Kind::kLatticeUnigram; }
  void store(TableWriter& out) const override {
    UnigramModel::store(out);
    tables(*this, out);
  }

  void encode(std::string_view word, ModelScratch& scratch,
              Buffer<WordToken>& tokens) const override {
    Lattice& lattice = scratch.lattice;
    find_best_paths({&word, 1}, lattice);
    add_path_backward(word, 0, lattice.separators[0], lattice, tokens);
    std::ranges::reverse(tokens);
  }

  void encode_all(WordBatch& batch, ModelScratch& scratch) const override {
    Lattice& lattice = scratch.lattice;
    find_best_paths(batch.words, lattice);
    batch.ends.resize(batch.words.size());
    for (std::size_t i = batch.words.size(); i-- > 0;) {
      batch.ends[i] = static_cast<std::uint32_t>(batch.tokens.size());
      add_path_backward(batch.words[i], i > 0 ? lattice.separators[i - 1] + 1 : 0,
                        lattice.separators[i], lattice, batch.tokens);
    }
    std::ranges::reverse(batch.tokens);
    for (std::uint32_t& end : batch.ends) {
      end = static_cast<std::uint32_t>(batch.tokens.size()) - end;
    }
  }

 private:
  static void tables(auto& self, auto& archive) { archive(self.trie_, self.added_marker_); }

  void find_best_paths(std::span<const std::string_view> words, Lattice& lattice) const {
    // A walk reads a place past the separator that ends it.
    std::size_t most_places = 2;
    for (const std::string_view word : words) most_places += word.size() + 2;
    lattice.symbols.resize(most_places);
    lattice.bytes.resize(most_places);
    lattice.best_scores.resize(most_places);
    lattice.last_arcs.resize(most_places);
    lattice.separators.resize(words.size());

    std::uint32_t places = 0;
    for (std::size_t i = 0; i < words.size(); ++i) {
      places = add_word(words[i], places, lattice);
      lattice.separators[i] = places - 1;
    }
    lattice.symbols[places] = PieceTrie::kSeparator;
    PathSearch(trie_, lattice).run(places - 1);
  }

  // Returns the place after its separator.
  std::uint32_t add_word(std::string_view word, std::uint32_t first, Lattice& lattice) const {
    std::uint32_t* const symbols = lattice.symbols.data();
    std::uint32_t* const bytes = lattice.bytes.data();
    double* const best_scores = lattice.best_scores.data();
    Lattice::Arc* const last_arcs = lattice.last_arcs.data();
    std::uint32_t place = first;
    const auto add = [&](PieceTrie::Node symbol, std::size_t byte) {
      symbols[place] = symbol;
      bytes[place] = static_cast<std::uint32_t>(byte);
      best_scores[place] = PieceTrie::kNoPiece;
      last_arcs[place++] = {};
    };
    if (added_marker_ && trie_.symbol(utf8::at(word, 0).code) != added_marker_) {
      add(*added_marker_, 0);
    }
    for (std::size_t byte = 0; byte < word.size();) {
      const utf8::Char c = utf8::at(word, byte);
      add(trie_.symbol(c.code), byte);
      byte += c.size;
    }
    add(PieceTrie::kSeparator, word.size());
    best_scores[first] = 0;
    return place;
  }

  void add_path_backward(std::string_view word, std::size_t first, std::size_t end,
                         const Lattice& lattice, Buffer<WordToken>& tokens) const {
    const TokenId unknown_id = *unknown();
    const Lattice::Arc* const arcs = lattice.last_arcs.data();
    const std::uint32_t* const bytes = lattice.bytes.data();
    const auto begin_of = [arcs](std::size_t place) {
      return place + arcs[place].start - arcs[place].end;
    };
    while (end > first) {
      std::size_t begin = begin_of(end);
      if (const TokenId id = trie_.id(arcs[end].node); id != unknown_id) {
        // An added marker alone stands for the first byte.
        tokens.push_back({id, {bytes[begin], std::max(bytes[end], 1U)}});
      } else {
        while (begin > first && trie_.id(arcs[begin].node) == unknown_id) begin = begin_of(begin);
        const bool may_be_piece = lattice.symbols[begin] != PieceTrie::kForeign;
        add_unknown_backward(word, {bytes[begin], bytes[end]}, may_be_piece, tokens);
      }
      end = begin;
    }
  }

  PieceTrie trie_;
  std::optional<PieceTrie::Node> added_marker_;
};

}  // namespace

bool fits_lattice(const UnigramDefinition& definition) {
  bool are_short = true;
  definition.pieces.for_each([&](std::string_view piece, TokenId /*id*/) {
    are_short = are_short && (piece.size() <= kLongestPiece || utf8::count(piece) <= kLongestPiece);
  });
  // No sum may reach the infinity that stands for no path.
  const auto is_modest = [](double score) { return std::abs(score) < 1e100; };
  return definition.unknown && are_short && std::ranges::all_of(definition.scores, is_modest);
}

// Unknown tokens are spelled by the text, which lacks the marker, so none may cover one.
bool can_mark_words(const UnigramDefinition& definition, char32_t marker) {
  const std::string spelling = utf8::encode(marker);
  return definition.pieces.find(spelling) &&
         !definition.pieces.token(*definition.unknown)->starts_with(spelling);
}

ModelPtr make_lattice_unigram(UnigramDefinition definition, std::optional<WordMarking> marking) {
  return std::make_unique<LatticeUnigram>(std::move(definition), marking);
}

ModelPtr restore_lattice_unigram(Vocabulary vocabulary, TableReader& in) {
  return std::make_unique<LatticeUnigram>(std::move(vocabulary), in);
}

}  // namespace tokserve::tokenizers
