#include "core/spread_encoding.hpp"

#include <new>

namespace tokserve::core {

SpreadEncoding::SpreadEncoding(Model& model, const tokenizers::BatchInput& input,
                               const EncodePlan& plan, std::size_t pieces_ahead)
    : model_(model),
      plan_(plan),
      cutter_(model.tokenizer(), input, plan.options, plan.truncation, Instance::kStepBytes,
              kPieceBytes),
      pieces_(pieces_ahead) {}

SpreadEncoding::Pieces::Outcome SpreadEncoding::encode_piece(
    const tokenizers::StepResources& resources, const auto& should_stop) noexcept {
  return pieces_.work_on_one([&](tokenizers::BatchPiece& piece) {
    while (!piece.step(resources, Instance::kStepBytes)) {
      if (should_stop()) return false;
    }
    return true;
  });
}

// Each round does a little of what is most pressing: has the encoder adopt a piece, or encodes one.
void SpreadEncoding::encode(tokenizers::BatchEncoder& encoder, TaskContext& context) {
  const auto cut = [this](tokenizers::BatchPiece& piece) { cutter_.cut(piece); };
  const auto should_pause = [&context] { return context.should_pause(); };
  for (;;) {
    const tokenizers::StepResources resources =
        context.lease(model_, plan_.truncation, plan_.padding);
    while (!cutter_.is_done() && pieces_.add(cut)) context.ask_for_help(*this);

    tokenizers::BatchPiece* const piece = pieces_.front();
    if (piece == nullptr && !pieces_.is_empty()) {
      if (encode_piece(resources, should_pause) == Pieces::Outcome::kNoneWaiting) {
        context.await_helpers();
        continue;
      }
    } else if (encoder.step(resources, Instance::kStepBytes, piece)) {
      return pieces_.release();
    } else if (piece != nullptr && piece->is_used_up()) {
      pieces_.pop_front();
    }
    context.checkpoint();
  }
}

bool SpreadEncoding::help(Slice& slice) noexcept {
  const Lease lease = slice.lease(model_.pool());
  if (!lease) return false;
  lease.get()->configure(plan_.truncation, plan_.padding);
  try {
    tokenizers::WordCache& cache = slice.caches().of_model(model_.load_number());
    const auto is_over = [&slice] { return slice.is_over(); };
    return encode_piece(lease.get()->resources(cache), is_over) == Pieces::Outcome::kPaused;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

}  // namespace tokserve::core
