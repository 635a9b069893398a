// Reads the fuzzer's bytes as the files of a .npy, a Megatron data set or a .ds. Each is refused
// or read, and then blocks and shards must change nothing.
//
// The first byte picks the format, and a "~" ends each file. So that seeds can be lines of text,
// "%" and two hexadecimal digits spell a byte, and "^" and a digit so many zeros.
#include <array>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "bulk/block_reader.hpp"
#include "tests/support/temp_folder.hpp"

namespace tokserve::test {
namespace {

struct FileSet {
  bulk::InputFormat format;
  std::array<const char*, 3> names;
};

constexpr auto kFileSets = std::to_array<FileSet>({
    {bulk::InputFormat::kNpy, {"a.npy", "a.bounds.npy", "a.kept.jsonl"}},
    {bulk::InputFormat::kMegatron, {"a.bin", "a.idx", "a.bin.kept.jsonl"}},
    {bulk::InputFormat::kDatatrove, {"a.ds", "a.ds.index", "a.ds.metadata"}},
});

// An array can have any number of empty rows.
constexpr std::size_t kMostBytes = 20'000;

std::string next_file(std::string_view& text) {
  std::string bytes;
  while (!text.empty() && text[0] != '~') {
    std::size_t used = 1;
    if (unsigned byte = 0; text.size() > 2 && text[0] == '%') {
      std::from_chars(text.data() + 1, text.data() + 3, byte, 16);
      bytes += static_cast<char>(byte);
      used = 3;
    } else if (text.size() > 1 && text[0] == '^') {
      bytes.append(text[1] & 15, '\0');
      used = 2;
    } else {
      bytes += text[0];
    }
    text.remove_prefix(used);
  }
  if (!text.empty()) text.remove_prefix(1);
  return bytes;
}

void print_row(const bulk::RowBatch& batch, std::size_t row, bool has_kept, Output& out) try {
  chat::Arena arena;
  for (const chat::Value& id : batch.value(row, 0, arena).items()) {
    append(out, std::to_string(id.as_integer()) + ',');
  }
  if (has_kept) batch.append_json(out, row, 1);
} catch (const InputError&) {
  append(out, "bad");
}

// Nothing if the files are refused, or too many rows come of them.
std::optional<std::string> rows_of(const bulk::InputFile& file, std::size_t shards,
                                   const bulk::ReadOptions& options) try {
  Output out;
  for (std::size_t index = 0; index < shards; ++index) {
    const auto parts = bulk::parts_of_shard({&file, 1}, {index, shards}, true);
    bulk::BlockReader reader(parts, options, {});
    for (bulk::RecordBlock block; reader.next(block, options.block_bytes);) {
      for (std::size_t row = block.rows.begin; row < block.rows.end; ++row) {
        print_row(*block.rows.batch, row, options.columns.size() > 1, out);
        out.push_back('\n');
      }
      if (out.size() > kMostBytes) return std::nullopt;
    }
  }
  return std::string(view(out));
} catch (const bulk::BulkError&) {
  return std::nullopt;
}

void check_files(std::string_view text) {
  static TempFolder folder;
  const auto first = static_cast<unsigned char>(text[0]);
  text.remove_prefix(1);
  const FileSet& set = kFileSets[first % kFileSets.size()];
  const std::string ids = next_file(text);
  bulk::InputFile file{folder.write(set.names[0], ids), ids.size(), nullptr};
  file.binary_format = set.format;
  folder.write(set.names[1], next_file(text));
  folder.write(set.names[2], next_file(text));

  bulk::ReadOptions options;
  options.columns = {"input_ids"};
  if (first % 2 == 1) options.columns.emplace_back("id");
  const std::optional<std::string> rows = rows_of(file, 1, options);
  options.block_bytes = 1 + ids.size() % 23;
  const std::optional<std::string> in_pieces = rows_of(file, 1 + ids.size() % 3, options);
  if (rows && rows != in_pieces) std::abort();
}

}  // namespace
}  // namespace tokserve::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 0) tokserve::test::check_files({reinterpret_cast<const char*>(data), size});
  return 0;
}
