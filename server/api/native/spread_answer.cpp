#include "server/api/native/spread_answer.hpp"

namespace tokserve::api {

SpreadAnswer::SpreadAnswer(const core::AnswerWriter& writer, std::size_t part_bytes,
                           std::size_t parts_ahead)
    : planner_(writer), part_bytes_(part_bytes), pieces_(parts_ahead) {}

// Returns false if it had to stop first.
bool SpreadAnswer::write(Piece& piece, const auto& should_stop) const noexcept {
  try {
    for (;;) {
      static_cast<void>(piece.writer.step(piece.out));
      if (--piece.steps_left == 0 || piece.out.size() >= part_bytes_) return true;
      if (should_stop()) return false;
    }
  } catch (const std::exception&) {
    piece.error = std::current_exception();
    return true;
  }
}

bool SpreadAnswer::next_part(Output& out, core::TaskContext& context) {
  const auto write_piece = [&](Piece& piece) {
    return write(piece, [&context] { return context.should_pause(); });
  };
  plan_pieces(context);
  while (pieces_.front() == nullptr) {
    const bool has_worked = pieces_.work_on_one(write_piece) != Pieces::Outcome::kNoneWaiting;
    has_worked ? context.checkpoint() : context.await_helpers();
  }

  Piece& piece = *pieces_.front();
  // A piece whose values are longer than was likely makes several parts.
  if (piece.out.empty() && !piece.error) static_cast<void>(write_piece(piece));
  if (piece.error) std::rethrow_exception(piece.error);
  out.swap(piece.out);
  if (piece.steps_left > 0) return false;
  pieces_.pop_front();
  plan_pieces(context);
  return pieces_.is_empty();
}

void SpreadAnswer::plan_pieces(core::TaskContext& context) {
  const auto plan = [this](Piece& piece) {
    piece.writer = planner_;
    // Here, so that the job is charged for it from the start. Its last step goes past a part's end.
    piece.out.room(part_bytes_ + part_bytes_ / 8);
    for (std::size_t bytes = 0; bytes < part_bytes_ && !is_all_planned_; ++piece.steps_left) {
      bytes += planner_.likely_step_bytes();
      is_all_planned_ = planner_.skip_step();
    }
  };
  while (!is_all_planned_ && pieces_.add(plan)) context.ask_for_help(*this);
}

bool SpreadAnswer::help(core::Slice& slice) noexcept {
  const auto write_piece = [&](Piece& piece) {
    return write(piece, [&slice] { return slice.is_over(); });
  };
  return pieces_.work_on_one(write_piece) == Pieces::Outcome::kPaused;
}

}  // namespace tokserve::api
