#include "core/spread_encoding.hpp"

#include <new>

namespace tokserve::core {

SpreadEncoding::SpreadEncoding(Model& model, const tokenizers::BatchInput& input, const EncodePlan& plan,
                               std::size_t pieces_ahead)
    : model_(model),
      plan_(plan),
      cutter_(model.tokenizer(), input, plan.options, plan.truncation, Instance::kStepBytes,
              kPieceBytes),
      pieces_(pieces_ahead) {}

SpreadEncoding::Progress SpreadEncoding::advance(tokenizers::BatchEncoder& encoder,
                                                 const tokenizers::StepResources& resources, Slice& slice) {
  while (!cutter_.is_done() && pieces_.add([this](tokenizers::BatchPiece& piece) { cutter_.cut(piece); })) {
    slice.ask_for_help(*this);
  }

  tokenizers::BatchPiece* const piece = pieces_.front();
  if (piece == nullptr && !pieces_.is_empty()) {
    const bool has_worked = encode_piece(resources, slice) != Pieces::Outcome::kNoneWaiting;
    return has_worked ? Progress::kSome : Progress::kAwaitsHelpers;
  }
  if (encoder.step(resources, Instance::kStepBytes, piece)) {
    pieces_.release();
    return Progress::kComplete;
  }
  if (piece != nullptr && piece->is_used_up()) pieces_.pop_front();
  return Progress::kSome;
}

bool SpreadEncoding::help(Slice& slice) noexcept {
  const Lease lease = slice.lease(model_.pool());
  if (!lease) return false;
  lease.get()->configure(plan_.truncation, plan_.padding);
  try {
    tokenizers::WordCache& cache = slice.caches().of_model(model_.load_number());
    return encode_piece(lease.get()->resources(cache), slice) == Pieces::Outcome::kPaused;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

SpreadEncoding::Pieces::Outcome SpreadEncoding::encode_piece(const tokenizers::StepResources& resources,
                                                             const Slice& slice) noexcept {
  return pieces_.work_on_one([&](tokenizers::BatchPiece& piece) {
    while (!piece.step(resources, Instance::kStepBytes)) {
      if (slice.is_over()) return false;
    }
    return true;
  });
}

}  // namespace tokserve::core
