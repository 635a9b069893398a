#include "bulk/token_rows.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "base/errors.hpp"
#include "base/json_writer.hpp"
#include "base/messages.hpp"
#include "base/number_text.hpp"
#include "bulk/json_scanner.hpp"
#include "bulk/kept_lines.hpp"
#include "bulk/npy.hpp"
#include "bulk/record_source.hpp"
#include "bulk/token_file.hpp"
#include "bulk/valid_utf8.hpp"

namespace tokserve::bulk {
namespace {

template <typename Integer>
void widen_ids(const char* bytes, std::span<chat::Value> ids) noexcept {
  for (chat::Value& id : ids) {
    Integer number = 0;
    std::memcpy(&number, bytes, sizeof number);
    bytes += sizeof number;
    id = chat::Value::integer(static_cast<std::int64_t>(number));
  }
}

struct TokenBatch final : RowBatch {
  IntegerType type;
  std::vector<std::uint64_t> starts;  // And the last row's end.
  Buffer<char> ids;                   // Empty for a row that is too large to hold.
  std::vector<std::string> kept;      // A JSON object for each row.
  std::vector<std::string> names;

  [[nodiscard]] std::size_t size() const noexcept override { return starts.size() - 1; }
  [[nodiscard]] std::size_t bytes(std::size_t row) const override {
    return (starts[row + 1] - starts[row]) * type.bytes;
  }

  [[nodiscard]] chat::Value value(std::size_t row, std::size_t /*column*/,
                                  chat::Arena& arena) const override {
    if (bytes(row) > ids.size()) throw InputError("the row is larger than --max-record-bytes");
    const auto list = arena.allocate<chat::Value>(starts[row + 1] - starts[row]);
    const char* const begin = ids.data() + (starts[row] - starts[0]) * type.bytes;
    if (type.bytes == 1) {
      (type.is_signed ? widen_ids<std::int8_t> : widen_ids<std::uint8_t>)(begin, list);
    } else if (type.bytes == 2) {
      (type.is_signed ? widen_ids<std::int16_t> : widen_ids<std::uint16_t>)(begin, list);
    } else if (type.bytes == 4) {
      (type.is_signed ? widen_ids<std::int32_t> : widen_ids<std::uint32_t>)(begin, list);
    } else {
      widen_ids<std::int64_t>(begin, list);
    }
    return chat::Value::list(list);
  }

  void append_json(Output& out, std::size_t row, std::size_t column) const override {
    if (!is_valid_utf8(kept[row])) throw InputError("its kept columns are not valid UTF-8");
    Output wanted;
    append_json_string(wanted, names[column]);
    MemberScanner members(kept[row]);
    while (const std::optional<std::string_view> key = members.next_key()) {
      const std::string_view member = members.pass_value();
      if (key == view(wanted)) return append_without_space(out, member);
    }
    throw InputError("encode has kept no column " + in_quotes(names[column]));
  }
};

TokenFile open_token_file(const InputFile& file) {
  if (file.binary_format == InputFormat::kNpy) return open_npy(file.name);
  return file.binary_format == InputFormat::kMegatron ? open_megatron(file.name)
                                                      : open_datatrove(file.name);
}

class TokenReader final : public RowReader {
 public:
  TokenReader(const InputPart& part, const ReadOptions& options)
      : options_(options),
        file_(open_token_file(*part.file)),
        rows_(rows_of_part(part, file_.rows)),
        next_(rows_.begin) {
    if (options.columns.front() != "input_ids") {
      throw InputError("it holds only input_ids, so it takes no --field");
    }
    if (start_of(0) != 0 || start_of(file_.rows) != file_.tokens) {
      throw InputError("it has " + counted(file_.tokens, "id") +
                       ", and the file of its rows tells " + "of " +
                       with_commas(start_of(file_.rows) - start_of(0)) +
                       "; one is cut short, or is from another run");
    }
    if (options.columns.size() == 1) return;
    const std::string& path = part.file->name;
    kept_.emplace(part.file->binary_format == InputFormat::kNpy ? npy_stem(path) : path,
                  file_.rows);
  }

  [[nodiscard]] std::shared_ptr<const RowBatch> next() override {
    if (next_ == rows_.end) return nullptr;
    auto batch = std::make_shared<TokenBatch>();
    batch->type = file_.type;
    batch->starts = next_starts();
    const std::size_t bytes = (batch->starts.back() - batch->starts.front()) * file_.type.bytes;
    if (batch->size() > 1 || bytes <= options_.max_record_bytes) {
      batch->ids.resize(bytes);
      file_.ids->read(file_.first_byte + batch->starts.front() * file_.type.bytes,
                      std::span(batch->ids.data(), bytes));
    }
    if (kept_) batch->names = options_.columns;
    for (std::size_t row = 0; kept_ && row < batch->size(); ++row) {
      batch->kept.emplace_back(kept_->of_row(next_ + row));
    }
    next_ += batch->size();
    return batch;
  }

  [[nodiscard]] RowRange rows() const noexcept override { return rows_; }

 private:
  [[nodiscard]] std::uint64_t start_of(std::uint64_t row) const {
    std::uint64_t start = 0;
    file_.read_starts(row, {&start, 1});
    return start;
  }

  // Of one row, or of as many as make a block.
  [[nodiscard]] std::vector<std::uint64_t> next_starts() const {
    constexpr std::uint64_t kMostRows = 4096;
    std::vector<std::uint64_t> starts(std::min(kMostRows, rows_.end - next_) + 1);
    file_.read_starts(next_, starts);
    if (!std::ranges::is_sorted(starts) || starts.back() > file_.tokens) {
      throw InputError("the file of its rows is damaged: they are not in order");
    }
    const std::uint64_t most = starts.front() + options_.block_bytes / file_.type.bytes;
    starts.erase(std::upper_bound(starts.begin() + 2, starts.end(), most), starts.end());
    return starts;
  }

  const ReadOptions& options_;
  TokenFile file_;
  RowRange rows_;
  std::uint64_t next_;
  std::optional<KeptLines> kept_;
};

}  // namespace

std::unique_ptr<RowReader> open_token_rows(const InputPart& part, const ReadOptions& options) {
  return std::make_unique<TokenReader>(part, options);
}

}  // namespace tokserve::bulk
