#include "cli/bulk/output_name.hpp"

#include <array>
#include <cstddef>
#include <filesystem>
#include <string_view>

#include "config/settings.hpp"
#include "config/values.hpp"

namespace tokserve::cli {
namespace {

constexpr std::string_view kJsonEndings = " .jsonl .ndjson .json ";
constexpr std::string_view kArchiveEndings =
    " .gz .gzip .zst .zstd .bz2 .xz .lzma .lz .lz4 .br .snappy .zip .7z .rar .tar .tgz ";
constexpr std::string_view kForeignEndings =
    " .orc .avro .lance"
    " .npz .pt .pth .safetensors .h5 .hdf5 .zarr .mat .tfrecord .tfrecords .mds"
    " .csv .tsv .tab .psv .xlsx .xls .ods .xml .html .yaml .yml .toml"
    " .pkl .pickle .msgpack .cbor .bson .db .sqlite .sqlite3 .duckdb ";

// As OutputKind has them.
constexpr auto kKindNames = std::to_array<std::string_view>(
    {"JSON Lines", "an array", "text", "Parquet", "Arrow", "datatrove's format"});

std::string output_ending(const std::string& path) {
  const std::string name = config::lower_case(std::filesystem::path(path).filename().string());
  const std::size_t dot = name.rfind('.');
  return dot == std::string::npos ? "" : name.substr(dot);
}

void require_file_name(const std::string& path, std::string_view format) {
  if (path != "-" && std::filesystem::path(path).has_filename()) return;
  throw config::SettingsError("--format " + std::string(format) +
                              " writes several files; give --output PREFIX, as in data/train");
}

}  // namespace

std::optional<OutputKind> kind_named_by(const std::string& path) {
  const std::string ending = output_ending(path);
  const auto is_among = [&](std::string_view endings) {
    return endings.find(' ' + ending + ' ') != std::string_view::npos;
  };
  if (is_among(kArchiveEndings)) {
    throw config::SettingsError(
        "the output is never compressed; leave --output out, and pipe it on");
  }
  if (is_among(" .bin .idx ")) {
    throw config::SettingsError("--output " + path + " does not tell its format; for Megatron's " +
                                ".bin and .idx, give encode --format megatron");
  }
  if (is_among(kForeignEndings)) {
    throw config::SettingsError("--output " + path +
                                " names a format that tokserve does not write; it " +
                                "writes .jsonl, .parquet and .arrow, and ids also as .npy or .ds");
  }
  if (ending == ".npy") return OutputKind::kNpy;
  if (is_among(" .parquet .parq .pq ")) return OutputKind::kParquet;
  if (is_among(" .arrow .arrows .feather .ipc ")) return OutputKind::kArrow;
  if (ending == ".ds") return OutputKind::kDatatrove;
  if (is_among(kJsonEndings)) return OutputKind::kJsonLines;
  return std::nullopt;
}

void check_output_name(const std::string& path, OutputKind kind) {
  if (kind_named_by(path).value_or(kind) == kind) return;
  throw config::SettingsError(
      "the output is " + std::string(kKindNames[static_cast<std::size_t>(kind)]) + ", which a " +
      output_ending(path) + " cannot hold; give another --output or --format");
}

std::optional<bulk::ArrowFormat> arrow_format_for_lines(const std::string& path) {
  const std::optional<OutputKind> kind = kind_named_by(path);
  if (kind == OutputKind::kParquet) return bulk::ArrowFormat::kParquet;
  if (output_ending(path) == ".arrows") return bulk::ArrowFormat::kIpcStream;
  if (kind == OutputKind::kArrow) return bulk::ArrowFormat::kIpcFile;
  check_output_name(path, OutputKind::kJsonLines);
  return std::nullopt;
}

std::string megatron_output(const std::string& path) {
  require_file_name(path, "megatron");
  const bool has_ending = path.ends_with(".bin") || path.ends_with(".idx");
  return path.substr(0, path.size() - (has_ending ? 4 : 0)) + ".bin";
}

std::string datatrove_output(const std::string& path) {
  require_file_name(path, "datatrove");
  check_output_name(path, OutputKind::kDatatrove);
  return output_ending(path) == ".ds" ? path : path + ".ds";
}

}  // namespace tokserve::cli
