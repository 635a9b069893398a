#include "core/arrow/conversation_rows.hpp"

#include <algorithm>
#include <cstddef>
#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <utility>

#include "core/arrow/value.hpp"
#include "core/conversation_reader.hpp"
#include "core/encode_task.hpp"
#include "core/runtime/piece_queue.hpp"
#include "core/runtime/slice.hpp"
#include "core/spread_encoding.hpp"

namespace tokserve::core {
namespace {

// Lends a task what the caller's thread has. It never pauses, and never ends the helpers.
class BorrowedContext final : public TaskContext {
 public:
  explicit BorrowedContext(TaskContext& owner) noexcept : owner_(owner) {}

  [[nodiscard]] tokenizers::StepResources lease(Model& model,
                                                const tokenizers::Truncation& truncation,
                                                const tokenizers::Padding& padding) override {
    return owner_.lease(model, truncation, padding);
  }

 private:
  TaskContext& owner_;
};

// Encodes one stretch of rows after another. One thread may use it at a time.
class StretchEncoder {
 public:
  StretchEncoder(const TableRequest& table, const ArrowRows::Layout& layout)
      : table_(table),
        reader_(*table.model),
        request_{table.model, table.options, {}},
        rows_(layout) {}

  void start(const ArrowColumn& records, std::size_t first_row) noexcept {
    records_ = records;
    first_row_ = first_row;
    done_ = bytes_ = 0;
  }

  // Returns whether the stretch is done.
  bool work(TaskContext& context, const auto& should_stop) noexcept {
    try {
      while (done_ < records_->size()) {
        encode_record((*records_)[done_], first_row_ + done_, context);
        if (++done_ < records_->size() && should_stop()) return false;
      }
    } catch (...) {
      failure_ = std::current_exception();
    }
    return true;
  }

  // Throws what stopped the work, if anything did.
  void move_rows_to(ArrowRows& all) {
    if (failure_) std::rethrow_exception(failure_);
    all.append(rows_);
  }
  [[nodiscard]] std::size_t done() const noexcept { return done_; }
  [[nodiscard]] std::size_t prompt_bytes() const noexcept { return bytes_; }

 private:
  void encode_record(ArrowCell record, std::size_t number, TaskContext& context) {
    const tokenizers::EncodedBatch* batch = nullptr;
    try {
      if (!read(record)) return rows_.append_null(number);
      batch = &task_.run(request_, table_.plan, context);
    } catch (const InputError& error) {
      table_.excuse(error, number);
      return rows_.append_null(number, error.what());
    }
    for (std::size_t row = 0; row < batch->rows().size(); ++row) rows_.append(*batch, row, number);
    bytes_ += task_.prompt().size();
  }

  // Returns false for a null.
  bool read(ArrowCell record) {
    request_.arena.reset();
    StoredConversation stored;
    for (StoredField* field :
         {&stored.messages, &stored.tools, &stored.system, &stored.variables, &stored.documents}) {
      const std::optional<std::size_t> column = table_.type->find(field->name);
      if (column) field->value = value_of(record.member(*column), request_.arena);
      if (stored.messages.value.is_none()) return false;
    }
    request_.conversation = reader_.read(stored, table_.shared, request_.arena);
    return true;
  }

  const TableRequest& table_;
  ConversationReader reader_;
  EncodeRequest request_;
  EncodeTask task_;
  ArrowRows rows_;
  std::optional<ArrowColumn> records_;
  std::size_t first_row_ = 0;
  std::size_t done_ = 0;
  std::size_t bytes_ = 0;
  std::exception_ptr failure_;
};

class ConversationRows final : public SharedWork {
 public:
  ConversationRows(const TableRequest& table, const ArrowRows::Layout& layout,
                   SpreadingContext& context)
      : table_(table),
        layout_(layout),
        context_(context),
        pieces_(std::max<std::size_t>(context.pieces_ahead(), 1)),
        rows_(layout) {}
  ~ConversationRows() override { context_.finish(*table_.model, {}); }  // It ends the helpers.

  ArrowRows encode() {
    BorrowedContext borrowed(context_);
    const auto should_pause = [this] { return context_.should_pause(); };
    for (offer_pieces(); !pieces_.is_empty(); offer_pieces()) {
      if (const Piece* const piece = pieces_.front()) {
        piece->encoder->move_rows_to(rows_);
        rows_seen_ += piece->encoder->done();
        bytes_seen_ += piece->encoder->prompt_bytes();
        pieces_.pop_front();
      } else if (work_on_piece(borrowed, should_pause) == Pieces::Outcome::kNoneWaiting) {
        context_.await_helpers();
      }
      context_.checkpoint();
    }
    return std::move(rows_);
  }

 private:
  struct Piece {
    std::unique_ptr<StretchEncoder> encoder;

    // No budget is kept in a caller's process.
    [[nodiscard]] static std::size_t allocated_bytes() noexcept { return 0; }
  };
  using Pieces = PieceQueue<Piece>;

  // The first row goes alone, to show how many make a piece. So a small table starts no thread.
  void offer_pieces() {
    while (has_rows_left() && (rows_seen_ > 0 || pieces_.is_empty())) {
      const bool is_for_a_helper = !pieces_.is_empty();
      if (!pieces_.add([this](Piece& piece) { cut(piece); })) return;
      if (is_for_a_helper) context_.ask_for_help(*this);
    }
  }

  bool has_rows_left() noexcept {
    for (; batch_ < table_.batches.size(); ++batch_, row_in_batch_ = 0) {
      if (row_in_batch_ < table_.batches[batch_].size()) return true;
    }
    return false;
  }

  void cut(Piece& piece) {
    constexpr std::size_t kMostRows = 256;
    const ArrowColumn& batch = table_.batches[batch_];
    const std::size_t fitting = SpreadEncoding::kPieceBytes * rows_seen_ / (bytes_seen_ + 1);
    const std::size_t count =
        std::min(std::clamp<std::size_t>(fitting, 1, kMostRows), batch.size() - row_in_batch_);
    if (!piece.encoder) piece.encoder = std::make_unique<StretchEncoder>(table_, layout_);
    piece.encoder->start(batch.slice(row_in_batch_, count), next_row_);
    row_in_batch_ += count;
    next_row_ += count;
  }

  Pieces::Outcome work_on_piece(TaskContext& context, const auto& should_stop) noexcept {
    return pieces_.work_on_one(
        [&](Piece& piece) { return piece.encoder->work(context, should_stop); });
  }

  bool help(Slice& slice) noexcept override {
    const Lease lease = slice.lease(table_.model->pool());
    if (!lease) return false;
    try {
      DirectContext context(*lease.get(), slice.caches().of_model(table_.model->load_number()));
      const auto is_over = [&slice] { return slice.is_over(); };
      return work_on_piece(context, is_over) == Pieces::Outcome::kPaused;
    } catch (const std::bad_alloc&) {
      return false;
    }
  }

  const TableRequest& table_;
  const ArrowRows::Layout& layout_;
  SpreadingContext& context_;
  Pieces pieces_;
  ArrowRows rows_;

  // Where the next piece starts.
  std::size_t batch_ = 0;
  std::size_t row_in_batch_ = 0;
  std::size_t next_row_ = 0;
  // Of the pieces that are done.
  std::size_t rows_seen_ = 0;
  std::size_t bytes_seen_ = 0;
};

}  // namespace

ArrowRows encode_conversation_rows(const TableRequest& table, const ArrowRows::Layout& layout,
                                   SpreadingContext& context) {
  if (table.options.is_split_into_words == true) {
    throw InputError("is_split_into_words cannot be set with a conversation",
                     "is_split_into_words");
  }
  return ConversationRows(table, layout, context).encode();
}

}  // namespace tokserve::core
