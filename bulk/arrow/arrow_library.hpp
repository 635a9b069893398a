#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "bulk/record_syntax.hpp"
#include "bulk/shard.hpp"
#include "core/arrow/abi.hpp"
#include "core/arrow/data.hpp"
#include "core/arrow/type.hpp"

// What we ask of a library that knows Parquet and Arrow files. The wheel's module implements it
// with pyarrow. One thread uses an object at a time, and any call may throw InputError.
namespace tokserve::bulk {

struct ArrowBatch {
  core::ArrowType type;  // A struct of the columns.
  core::Owned<ArrowArray> array;
};

// A file that is open for reading. Make the calls in this order.
class ArrowFile {
 public:
  virtual ~ArrowFile() = default;

  [[nodiscard]] virtual std::vector<std::string> column_names() = 0;
  virtual void select(std::span<const std::string> columns) = 0;  // They must differ.
  // An exact count may have to read the whole file.
  [[nodiscard]] virtual std::uint64_t count_rows(bool is_exact) = 0;
  virtual void start(RowRange rows) = 0;
  // About a mebibyte of the selected columns, which may outlive the file. Nothing at the end.
  [[nodiscard]] virtual std::optional<ArrowBatch> next() = 0;
};

// Some rows of an input, in ascending order. One may be repeated.
struct PickedRows {
  std::size_t source = 0;  // Counted as they were added.
  Buffer<std::uint64_t> rows;
};

// The inputs from which a writer itself reads the kept columns, so that they keep their types.
class KeptSources {
 public:
  virtual ~KeptSources() = default;

  // The file has selected the kept columns. It throws if their types do not fit the earlier ones.
  virtual void add(const std::string& name, std::unique_ptr<ArrowFile> file) = 0;
};

// Each call stores the file's next bytes, which depend only on the calls so far. They come in
// parts, as the kept values of a batch may be far too large to hold.
class ArrowWriter {
 public:
  using Store = std::function<void(std::string_view)>;

  virtual ~ArrowWriter() = default;

  // With kept sources, `kept` has a row for each of the record batch's.
  virtual void write(const core::ArrowData& batch, std::span<const PickedRows> kept,
                     const Store& store) = 0;
  virtual void close(const Store& store) = 0;
};

enum class ArrowFormat : std::uint8_t { kParquet, kIpcFile, kIpcStream };

// Any thread may call it. Threads that it starts inherit the caller's mask of signals.
class ArrowLibrary {
 public:
  virtual ~ArrowLibrary() = default;

  virtual void load() = 0;
  [[nodiscard]] virtual std::unique_ptr<ArrowFile> open(const std::string& path,
                                                        InputFormat format) = 0;
  // `names` are those that the columns get in the output.
  [[nodiscard]] virtual std::unique_ptr<KeptSources> keep(std::span<const std::string> names) = 0;
  // The file has the kept columns, if there are any, and then those of `empty_batch`.
  [[nodiscard]] virtual std::unique_ptr<ArrowWriter> create(ArrowFormat format,
                                                            const core::ArrowData& empty_batch,
                                                            KeptSources* kept) = 0;
};

// Throws a BulkError that names the file and says what to install, unless the library loads.
ArrowLibrary& require_arrow(ArrowLibrary* library, std::string_view file);

}  // namespace tokserve::bulk
