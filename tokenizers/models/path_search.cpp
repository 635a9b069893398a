// Walking the trie from one character after another, a search waits for each load and mispredicts
// each end. Here all the walks of a window advance together, a character in each pass, and Viterbi
// then runs over the arcs that they found. Neither loop has a branch that depends on the text.

#include "tokenizers/models/path_search.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "base/utf8.hpp"
#include "tokenizers/models/running_score.hpp"

namespace tokserve::tokenizers {
namespace {

constexpr std::size_t kWindow = 256;  // Places. Their steps stay in the first-level cache.

enum class Sums : std::uint8_t { kDoubles, kDoublesWithMargins, kRunningFloat };

// The best paths through a lattice whose symbols are filled in.
class WindowSearch {
 public:
  WindowSearch(const PieceTrie& trie, Lattice& lattice) : cells_(trie.cells()), lattice_(lattice) {}

  template <Sums kSums>
  void run(std::size_t places) {
    run<kSums>(places, places);
  }

  // Only for the arcs that start at the first so many places.
  template <Sums kSums>
  void run(std::size_t places, std::size_t last_place) {
    for (std::size_t first = 0; first < places; first += kWindow) {
      const std::size_t count = std::min(kWindow, places - first);
      walk(&lattice_.symbols[first], count);
      order_by_start(count);
      if constexpr (kSums == Sums::kDoublesWithMargins)
        std::copy_n(arcs_of_.begin(), count, &lattice_.reaches[first]);
      relax<kSums>(first, last_place);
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

  template <Sums kSums>
  void relax(std::size_t first, std::size_t last_place) const noexcept {
    double* const best_scores = &lattice_.best_scores[first];
    double* const runners_up = lattice_.runners_up.data();
    Arc* const last_arcs = &lattice_.last_arcs[first];
    for (const auto& [piece_score, arc] : lattice_.arcs) {
      const std::size_t end = arc.end;
      double score = piece_score + best_scores[arc.start];
      if constexpr (kSums == Sums::kRunningFloat) {
        if (std::abs(best_scores[arc.start]) > RunningScore::kRestart) [[unlikely]] {
          restart(first + arc.start, last_place);
          score = piece_score;
        }
        score = static_cast<float>(score);
      }
      const double best = best_scores[end];
      if constexpr (kSums == Sums::kDoublesWithMargins)
        runners_up[first + end] = std::max(runners_up[first + end], std::min(score, best));
      const auto last = std::bit_cast<std::uint64_t>(last_arcs[end]);
      const std::uint64_t if_better = 0 - static_cast<std::uint64_t>(std::isgreater(score, best));
      last_arcs[end] =
          std::bit_cast<Arc>(last ^ ((last ^ std::bit_cast<std::uint64_t>(arc)) & if_better));
      best_scores[end] = score > best ? score : best;
    }
  }

  void restart(std::size_t place, std::size_t last_place) const noexcept {
    const double offset = lattice_.best_scores[place];
    for (std::size_t i = place; i <= std::min(place + PathSearch::kLongestPiece, last_place); ++i)
      lattice_.best_scores[i] = static_cast<float>(lattice_.best_scores[i] - offset);
  }

  const PieceTrie::Cell* cells_;
  Lattice& lattice_;
  std::array<std::uint16_t, kWindow> arcs_of_;
  std::array<std::size_t, PathSearch::kLongestPiece> steps_of_size_;
  std::size_t longest_ = 0;
};

}  // namespace

bool PathSearch::has_short_pieces(const Vocabulary& pieces) {
  bool are_short = true;
  pieces.for_each([&](std::string_view piece, TokenId /*id*/) {
    are_short = are_short && (piece.size() <= kLongestPiece || utf8::count(piece) <= kLongestPiece);
  });
  return are_short;
}

PathSearch::PathSearch(PieceTrie trie, std::optional<WordMarking> marking)
    : trie_(std::move(trie)) {
  if (!marking) return;
  trie_.read_as(' ', marking->marker);
  if (marking->adds_marker) added_marker_ = trie_.symbol(marking->marker);
}

void PathSearch::find(std::span<const std::string_view> words, Lattice& lattice) const {
  WindowSearch(trie_, lattice).run<Sums::kDoubles>(lay_out(words, lattice));
}

void PathSearch::find_with_margins(std::span<const std::string_view> words,
                                   Lattice& lattice) const {
  const std::size_t last = lay_out(words, lattice);
  lattice.reaches.resize(last);
  lattice.runners_up.resize(last + 1);
  std::ranges::fill(lattice.runners_up, PieceTrie::kNoPiece);
  WindowSearch(trie_, lattice).run<Sums::kDoublesWithMargins>(last);
}

float PathSearch::find_from(float score, std::string_view word, Lattice& lattice) const {
  const std::size_t last = lay_out({&word, 1}, lattice);
  lattice.best_scores[0] = score;
  WindowSearch(trie_, lattice).run<Sums::kRunningFloat>(last);
  return static_cast<float>(lattice.best_scores[last]);
}

void PathSearch::find_by_stretches(std::string_view word, float* score, Lattice& lattice) const {
  constexpr std::size_t kStretch = 8 * kWindow;
  constexpr std::size_t kHeld = kStretch + kLongestPiece + 2;  // Walks read so far past it.
  lattice.symbols.resize(kHeld + 2);
  lattice.best_scores.resize(kHeld + 2);
  lattice.last_arcs.resize(kHeld + 2);
  lattice.last_pieces.clear();
  lattice.last_pieces.room(utf8::count(word) + 1);
  std::size_t held = 0;
  const auto add = [&](PieceTrie::Node symbol) {
    lattice.symbols[held] = symbol;
    lattice.best_scores[held] = PieceTrie::kNoPiece;
    lattice.last_arcs[held++] = {};
  };
  const auto move_up = [&held](auto& all) { std::copy(&all[kStretch], &all[held], all.begin()); };

  if (const auto marker = marker_before(word)) add(*marker);
  for (std::size_t byte = 0;; held -= kStretch) {
    for (; byte < word.size() && held < kHeld; byte += utf8::size_from_lead(word[byte]))
      add(trie_.symbol(utf8::at(word, byte).code));
    const bool is_last = byte == word.size();
    const std::size_t places = is_last ? held : kStretch;
    for (std::size_t i = 0; is_last && i < 2; ++i) add(PieceTrie::kSeparator);
    if (lattice.last_pieces.empty()) lattice.best_scores[0] = score != nullptr ? *score : 0;

    if (WindowSearch search(trie_, lattice); score != nullptr) {
      search.run<Sums::kRunningFloat>(places, held - 1);
      *score = static_cast<float>(lattice.best_scores[places]);
    } else {
      search.run<Sums::kDoubles>(places);
    }
    for (const Lattice::Arc arc : std::span(lattice.last_arcs).subspan(1, places))
      lattice.last_pieces.push_back(id(arc) << 8U |
                                    static_cast<std::uint32_t>(arc.end - arc.start));
    if (is_last) return;
    move_up(lattice.symbols);
    move_up(lattice.best_scores);
    move_up(lattice.last_arcs);
  }
}

std::optional<PieceTrie::Node> PathSearch::marker_before(std::string_view word) const noexcept {
  if (!added_marker_ || trie_.symbol(utf8::at(word, 0).code) == added_marker_) return std::nullopt;
  return added_marker_;
}

std::size_t PathSearch::lay_out(std::span<const std::string_view> words, Lattice& lattice) const {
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
  return places - 1;
}

std::uint32_t PathSearch::add_word(std::string_view word, std::uint32_t first,
                                   Lattice& lattice) const {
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
  if (const auto marker = marker_before(word)) add(*marker, 0);
  for (std::size_t byte = 0; byte < word.size();) {
    const utf8::Char c = utf8::at(word, byte);
    add(trie_.symbol(c.code), byte);
    byte += c.size;
  }
  add(PieceTrie::kSeparator, word.size());
  best_scores[first] = 0;
  return place;
}

}  // namespace tokserve::tokenizers
