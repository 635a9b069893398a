#include "tokenizers/models/unigram_lattice.hpp"

#include <algorithm>
#include <cmath>

#include "tokenizers/support/table_archive.hpp"

namespace tokserve::tokenizers {
namespace {

class LatticeUnigram final : public UnigramModel {
 public:
  LatticeUnigram(UnigramDefinition definition, std::optional<WordMarking> marking)
      : UnigramModel(std::move(definition)),
        search_({vocabulary(), scores(), *unknown(), unknown_score()}, marking) {}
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
    search_.find({&word, 1}, lattice);
    add_path_backward(word, 0, lattice.separators[0], lattice, tokens);
    std::ranges::reverse(tokens);
  }

  [[nodiscard]] bool append_ids(std::string_view word, ModelScratch& scratch,
                                Buffer<TokenId>& ids) const override {
    const std::size_t first = ids.size();
    std::size_t unknown_end = word.size();  // Of the unknown pieces since the last known one.
    const auto add_unknown_from = [&](std::size_t begin) {
      const std::string_view text = word.substr(begin, unknown_end - begin);
      if (text.empty()) return;
      if (const auto id = id_of_unknown(text, /*may_be_piece=*/true)) return ids.push_back(*id);
      for (std::size_t i = text.size(); i-- > 0;) ids.push_back(byte_tokens()[text[i]]);
    };
    search_.for_each_piece_backward(word, nullptr, scratch.lattice, [&](TokenId id, Span bytes) {
      if (id == unknown()) return;
      add_unknown_from(bytes.end);
      ids.push_back(id);
      unknown_end = bytes.begin;
    });
    add_unknown_from(0);
    std::reverse(ids.begin() + first, ids.end());
    return true;
  }

  void encode_all(WordBatch& batch, ModelScratch& scratch) const override {
    Lattice& lattice = scratch.lattice;
    search_.find(batch.words, lattice);
    batch.fill_backward([&](std::size_t i) {
      add_path_backward(batch.words[i], lattice.first_place_of(i), lattice.separators[i], lattice,
                        batch.tokens);
    });
  }

 private:
  static void tables(auto& self, auto& archive) { archive(self.search_); }

  void add_path_backward(std::string_view word, std::size_t first, std::size_t end,
                         const Lattice& lattice, Buffer<WordToken>& tokens) const {
    const TokenId unknown_id = *unknown();
    const Lattice::Arc* const arcs = lattice.last_arcs.data();
    const std::uint32_t* const bytes = lattice.bytes.data();
    while (end > first) {
      std::size_t begin = lattice.begin_of(end);
      if (const TokenId id = search_.id(arcs[end]); id != unknown_id) {
        // An added marker alone stands for the first byte.
        tokens.push_back({id, {bytes[begin], std::max(bytes[end], 1U)}});
      } else {
        while (begin > first && search_.id(arcs[begin]) == unknown_id)
          begin = lattice.begin_of(begin);
        const bool may_be_piece = lattice.symbols[begin] != PieceTrie::kForeign;
        add_unknown_backward(word, {bytes[begin], bytes[end]}, may_be_piece, tokens);
      }
      end = begin;
    }
  }

  PathSearch search_;
};

}  // namespace

bool fits_lattice(const UnigramDefinition& definition) {
  // No sum may reach the infinity that stands for no path.
  const auto is_modest = [](double score) { return std::abs(score) < 1e100; };
  return definition.unknown && PathSearch::has_short_pieces(definition.pieces) &&
         std::ranges::all_of(definition.scores, is_modest);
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
