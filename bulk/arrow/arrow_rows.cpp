#include "bulk/arrow/arrow_rows.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "core/arrow/column.hpp"
#include "core/arrow/value.hpp"
#include "core/json/value_writer.hpp"

namespace tokserve::bulk {
namespace {

using ArrowKind = core::ArrowType::Kind;

// Where each wanted column is in a batch, unless the file lacks it.
using ColumnPlaces = std::vector<std::optional<std::size_t>>;

std::size_t bytes_of_cell(core::ArrowCell cell) {
  if (cell.is_null()) return 0;
  const core::ArrowType& type = cell.type();
  std::size_t bytes = 0;
  if (type.kind == ArrowKind::kStruct) {
    for (std::size_t i = 0; i < type.children.size(); ++i) bytes += bytes_of_cell(cell.member(i));
  } else if (type.kind == ArrowKind::kList || type.kind == ArrowKind::kMap) {
    const core::ArrowColumn items = cell.items();
    if (items.type().kind == ArrowKind::kInteger) return items.size() * items.type().width;
    for (std::size_t i = 0; i < items.size(); ++i) bytes += bytes_of_cell(items[i]) + 1;
  } else {
    bytes = type.kind == ArrowKind::kString ? cell.bytes().size() : type.width;
  }
  return bytes;
}

class ArrowRows final : public RowBatch {
 public:
  ArrowRows(ArrowBatch batch, ColumnPlaces places)
      : batch_(std::move(batch)), rows_(batch_.type, *batch_.array), places_(std::move(places)) {
    bytes_.resize(rows_.size());
    for (std::size_t row = 0; row < rows_.size(); ++row) bytes_[row] = bytes_of_cell(rows_[row]);
  }

  [[nodiscard]] std::size_t size() const noexcept override { return rows_.size(); }
  [[nodiscard]] std::size_t bytes(std::size_t row) const override { return bytes_[row]; }

  [[nodiscard]] chat::Value value(std::size_t row, std::size_t column,
                                  chat::Arena& arena) const override {
    if (!places_[column]) return chat::Value::none();
    const core::ArrowCell cell = rows_.member(*places_[column])[row];
    // A text is encoded where it lies.
    if (cell.type().kind == ArrowKind::kString && !cell.type().is_json && !cell.is_null()) {
      return chat::Value::string(cell.text());
    }
    return core::value_of(cell, arena);
  }

  void append_json(Output& out, std::size_t row, std::size_t column) const override {
    thread_local chat::Arena arena;
    arena.reset();
    const core::ArrowCell cell = rows_.member(*places_[column])[row];
    core::append_json_value(out, cell.type().path,
                            core::value_of(cell, arena, core::NullMembers::kKept),
                            core::NonFinite::kReplaced);
  }

 private:
  ArrowBatch batch_;
  core::ArrowColumn rows_;
  ColumnPlaces places_;
  Buffer<std::size_t> bytes_;
};

std::unique_ptr<ArrowFile> open_arrow_file(const InputFile& file, ArrowLibrary& library) {
  // Opening a descriptor anew gives each reader a position of its own.
  const std::string path =
      file.handle ? "/proc/self/fd/" + std::to_string(file.handle->get()) : file.name;
  return library.open(path, file.binary_format.value_or(InputFormat::kArrow));
}

class ArrowRowReader final : public RowReader {
 public:
  ArrowRowReader(const InputPart& part, const ReadOptions& options)
      : file_(open_arrow_file(*part.file, require_arrow(options.arrow, part.file->name))) {
    select(options);
    const bool is_whole = part.begin == 0 && part.end == part.file->size.value_or(0);
    rows_ = rows_of_part(part, file_->count_rows(!is_whole));
    file_->start(is_whole ? RowRange{0, INT64_MAX} : rows_);
  }

  [[nodiscard]] std::shared_ptr<const RowBatch> next() override {
    std::optional<ArrowBatch> batch = file_->next();
    if (!batch) return nullptr;
    return std::make_shared<ArrowRows>(std::move(*batch), places_);
  }

  [[nodiscard]] RowRange rows() const noexcept override { return rows_; }

 private:
  void select(const ReadOptions& options) {
    const std::vector<std::string> names = file_->column_names();
    std::vector<std::string> selected;
    const std::size_t wanted = options.columns.size() - options.unread_columns;
    for (std::size_t i = 0; i < wanted; ++i) {
      // A name that comes again is also kept, and then the file must have it.
      if (std::ranges::count(options.columns, options.columns[i]) == 1 &&
          lacks_optional_column(names, options.columns[i], options)) {
        places_.emplace_back();
        continue;
      }
      const std::string& name = names[column_index(names, options.columns[i])];
      places_.emplace_back(std::ranges::find(selected, name) - selected.begin());
      if (places_.back() == selected.size()) selected.push_back(name);
    }
    file_->select(selected);
  }

  std::unique_ptr<ArrowFile> file_;
  ColumnPlaces places_;
  RowRange rows_;
};

}  // namespace

std::unique_ptr<RowReader> open_arrow_rows(const InputPart& part, const ReadOptions& options) {
  return std::make_unique<ArrowRowReader>(part, options);
}

std::unique_ptr<KeptSources> kept_sources(std::span<const InputFile> files,
                                          std::span<const std::string> kept,
                                          ArrowLibrary& library) {
  std::unique_ptr<KeptSources> sources = library.keep(kept);
  for (const InputFile& input : files) {
    try {
      std::unique_ptr<ArrowFile> file = open_arrow_file(input, library);
      const std::vector<std::string> names = file->column_names();
      std::vector<std::string> selected;
      selected.reserve(kept.size());
      for (const std::string& name : kept) selected.push_back(names[column_index(names, name)]);
      file->select(selected);
      sources->add(input.name, std::move(file));
    } catch (const InputError& error) {
      throw BulkError(input.name + ": " + error.what());
    }
  }
  return sources;
}

}  // namespace tokserve::bulk
