#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "base/output.hpp"
#include "core/arrow/data.hpp"
#include "core/columns.hpp"

namespace tokserve::core {

// Collects encoded rows as record batches, which it cuts long before an offset could overflow.
class ArrowRows {
 public:
  struct Layout {
    std::vector<const Column*> columns;
    bool has_errors = false;  // A last column, "error", says why a row is null.
  };

  ArrowRows() = default;
  explicit ArrowRows(const Layout& layout);

  // Starts a batch with room for about so many tokens.
  void expect(std::size_t tokens);
  // `sample` is the row of the input that it is from. These throw InputError if it is too long.
  void append(const tokenizers::EncodedBatch& batch, std::size_t row, std::size_t sample);
  void append_null(std::size_t sample, std::string_view error = {});
  // Leaves the other, which has the same layout, empty.
  void append(ArrowRows& other);

  [[nodiscard]] std::size_t longest_first_window() const noexcept { return longest_; }
  // There is at least one, so even no rows have a schema.
  [[nodiscard]] std::vector<ArrowData> finish();

 private:
  struct Values {
    const Column* column;
    Output bytes;
  };

  void append_run(Values& values, const tokenizers::EncodedBatch& batch,
                  const tokenizers::Run& run);
  void end_row(std::size_t length, std::size_t sample, bool is_valid, std::string_view error);
  void cut_if_full();
  void cut();
  void clear() noexcept;
  [[nodiscard]] ArrowData take_column(Values& values);

  std::vector<Values> columns_;
  bool has_errors_ = false;
  std::vector<ArrowData> batches_;
  std::size_t longest_ = 0;

  // Of the batch at hand.
  Buffer<std::uint32_t> token_sizes_;
  Buffer<std::uint32_t> lengths_;
  Buffer<std::int64_t> samples_;
  Buffer<std::uint8_t> is_valid_;
  Output errors_;
  Buffer<std::uint32_t> error_sizes_;
};

}  // namespace tokserve::core
