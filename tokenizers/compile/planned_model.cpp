#include "tokenizers/compile/planned_model.hpp"

#include "tokenizers/models/byte_bpe.hpp"
#include "tokenizers/models/lattice_piece_unigram.hpp"
#include "tokenizers/models/piece_bpe.hpp"
#include "tokenizers/models/spaced_bpe.hpp"
#include "tokenizers/models/spaced_piece_bpe.hpp"
#include "tokenizers/models/unigram_lattice.hpp"
#include "tokenizers/models/word_models.hpp"
#include "tokenizers/support/table_archive.hpp"

namespace tokserve::tokenizers {
namespace {

ModelPtr restore_token_model(TableReader& in, Kernel kernel) {
  using enum TokenModel::Kind;
  auto vocabulary = in.next<Vocabulary>();
  switch (in.next<TokenModel::Kind>()) {
    case kBpe: return restore_bpe(std::move(vocabulary), in);
    case kByteBpe: return restore_byte_bpe(std::move(vocabulary), in, kernel);
    case kSpacedBpe: return restore_spaced_bpe(std::move(vocabulary), in, kernel);
    case kUnigram: return restore_unigram(std::move(vocabulary), in);
    case kLatticeUnigram: return restore_lattice_unigram(std::move(vocabulary), in);
    case kWordLevel: return restore_word_level(std::move(vocabulary), in);
    case kWordPiece: return restore_word_piece(std::move(vocabulary), in);
    case kPieceBpe: return std::make_unique<PieceBpe>(std::move(vocabulary), in);
    case kSpacedPieceBpe: return restore_spaced_piece_bpe(std::move(vocabulary), in, kernel);
    case kPieceUnigram: return restore_piece_unigram(std::move(vocabulary), in);
    case kLatticePieceUnigram: return restore_lattice_piece_unigram(std::move(vocabulary), in);
  }
  throw LoadError("the stored tables are of an unknown kind of model");
}

}  // namespace

void store_model(const PlannedModel& planned, TableWriter& out) {
  out(planned.model->vocabulary(), planned.model->kind());
  planned.model->store(out);
  out(planned.absorbs, planned.cuts);
}

PlannedModel restore_model(TableReader& in, Kernel kernel) {
  PlannedModel planned{restore_token_model(in, kernel)};
  in(planned.absorbs, planned.cuts);
  if (planned.cuts) planned.cuts->use(kernel);
  return planned;
}

}  // namespace tokserve::tokenizers
