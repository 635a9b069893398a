#include "bulk/arrow/dataset_files.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <iterator>
#include <string>

namespace tokserve::bulk {
namespace {

// Those of `datasets`, and then of Spark and Dask.
constexpr auto kSideFiles =
    std::to_array<std::string_view>({"dataset_dict.json", "dataset_info.json", "dataset_infos.json",
                                     "state.json", "_SUCCESS", "_common_metadata", "_metadata"});

// Each map() leaves a cache file, and saving again with fewer shards leaves the earlier ones.
bool is_leftover_of_datasets(const std::filesystem::path& file) {
  if (file.extension() != ".arrow") return false;
  const std::string name = file.filename();
  std::ifstream stream(file.parent_path() / "state.json");
  const std::string state(std::istreambuf_iterator<char>(stream), {});
  if (state.find(R"("_data_files")") != std::string::npos) {
    return state.find('"' + name + '"') == std::string::npos;
  }
  return name.starts_with("cache-") &&
         std::filesystem::exists(file.parent_path() / "dataset_info.json");
}

}  // namespace

std::optional<InputFormat> arrow_format_of(std::string_view head) noexcept {
  using namespace std::string_view_literals;
  if (head.starts_with("PAR1\x15")) return InputFormat::kParquet;
  if (head.starts_with("ARROW1\0"sv) || head.starts_with("\xFF\xFF\xFF\xFF")) {
    return InputFormat::kArrow;
  }
  return std::nullopt;
}

DatasetRole role_in_dataset(const std::filesystem::path& file,
                            const std::filesystem::path& folder) {
  if (std::ranges::count(kSideFiles, file.filename().string()) > 0) return DatasetRole::kSideFile;
  const std::filesystem::path below = file.lexically_relative(folder);
  const bool is_unfinished = std::count(below.begin(), below.end(), "_temporary") > 0;  // Spark's.
  return is_unfinished || is_leftover_of_datasets(file) ? DatasetRole::kLeftover
                                                        : DatasetRole::kData;
}

}  // namespace tokserve::bulk
