#include "server/api/native/spread_answer.hpp"

namespace tokserve::api {

SpreadAnswer::SpreadAnswer(const core::AnswerWriter& writer, std::size_t part_bytes,
                           std::size_t parts_ahead)
    : planner_(writer), part_bytes_(part_bytes), pieces_(parts_ahead) {}

SpreadAnswer::Progress SpreadAnswer::advance(Output& out, core::Slice& slice) {
  plan_pieces(slice);
  for (;;) {
    if (Piece* const piece = pieces_.front()) return hand_out(*piece, out, slice);
    if (write_piece(slice) == Pieces::Outcome::kNoneWaiting) {
      slice.await_helpers();
      return Progress::kNoPart;
    }
    if (slice.is_over()) return Progress::kNoPart;
  }
}

void SpreadAnswer::plan_pieces(core::Slice& slice) {
  const auto plan = [this](Piece& piece) {
    piece.writer = planner_;
    // Here, so that the job is charged for it from the start. Its last step goes past a part's end.
    piece.out.room(part_bytes_ + part_bytes_ / 8);
    for (std::size_t bytes = 0; bytes < part_bytes_ && !is_all_planned_; ++piece.steps_left) {
      bytes += planner_.likely_step_bytes();
      is_all_planned_ = planner_.skip_step();
    }
  };
  while (!is_all_planned_ && pieces_.add(plan)) slice.ask_for_help(*this);
}

SpreadAnswer::Progress SpreadAnswer::hand_out(Piece& piece, Output& out, core::Slice& slice) {
  // A piece whose values are longer than was likely makes several parts.
  if (piece.out.empty() && !piece.error) static_cast<void>(write(piece, slice));
  if (piece.error) std::rethrow_exception(piece.error);
  out.swap(piece.out);
  if (piece.steps_left > 0) return Progress::kPart;
  pieces_.pop_front();
  plan_pieces(slice);
  return pieces_.is_empty() ? Progress::kLastPart : Progress::kPart;
}

bool SpreadAnswer::help(core::Slice& slice) noexcept {
  return write_piece(slice) == Pieces::Outcome::kPaused;
}

SpreadAnswer::Pieces::Outcome SpreadAnswer::write_piece(const core::Slice& slice) noexcept {
  return pieces_.work_on_one([&](Piece& piece) { return write(piece, slice); });
}

// Returns false if the slice ended first.
bool SpreadAnswer::write(Piece& piece, const core::Slice& slice) const noexcept {
  try {
    for (;;) {
      static_cast<void>(piece.writer.step(piece.out));
      if (--piece.steps_left == 0 || piece.out.size() >= part_bytes_) return true;
      if (slice.is_over()) return false;
    }
  } catch (const std::exception&) {
    piece.error = std::current_exception();
    return true;
  }
}

}  // namespace tokserve::api
