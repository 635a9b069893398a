#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/output.hpp"
#include "bulk/shard.hpp"
#include "chat/values/arena.hpp"
#include "chat/values/value.hpp"

// The records of a file that is not text.
namespace tokserve::bulk {

struct ReadOptions;

// Consecutive records. It never changes, so any number of threads may read it. A `column` is a
// place in ReadOptions::columns.
class RowBatch : public std::enable_shared_from_this<RowBatch> {
 public:
  virtual ~RowBatch() = default;

  [[nodiscard]] virtual std::size_t size() const noexcept = 0;
  // About what the row's wanted columns take.
  [[nodiscard]] virtual std::size_t bytes(std::size_t row) const = 0;

  // These throw InputError, which makes the row a bad record. The value lasts as long as both the
  // batch and the arena.
  [[nodiscard]] virtual chat::Value value(std::size_t row, std::size_t column,
                                          chat::Arena& arena) const = 0;
  virtual void append_json(Output& out, std::size_t row, std::size_t column) const = 0;
};

// Reads the rows of one InputPart. Its calls throw BulkError, or InputError for what the file
// holds.
class RowReader {
 public:
  virtual ~RowReader() = default;

  // Null after the last. A batch may outlive the reader.
  [[nodiscard]] virtual std::shared_ptr<const RowBatch> next() = 0;
  // The part's place among the file's rows. Of a whole file, the end may be a guess.
  [[nodiscard]] virtual RowRange rows() const noexcept = 0;
};

// For a file that has a binary_format. The part's file and the options must outlive the reader.
[[nodiscard]] std::unique_ptr<RowReader> open_rows(const InputPart& part,
                                                   const ReadOptions& options);

}  // namespace tokserve::bulk
