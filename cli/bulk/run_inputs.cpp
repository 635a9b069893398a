#include "cli/bulk/run_inputs.hpp"

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>

#include "bulk/arrow/dataset_files.hpp"

namespace tokserve::cli {

std::vector<bulk::InputFile> numbered_files(bulk::InputList& inputs,
                                            const bulk::ReadOptions& reading) {
  std::vector<bulk::InputFile> files = std::move(inputs.files);
  const auto is_binary = [](const bulk::InputFile& file) { return file.binary_format.has_value(); };
  if (bulk::is_arrow_format(reading.format) && std::ranges::any_of(files, is_binary)) {
    std::erase_if(files, [&](const bulk::InputFile& file) {
      const auto holds = [&](const std::string& folder) {
        return file.name.starts_with((std::filesystem::path(folder) / "").string());
      };
      if (is_binary(file) || std::ranges::none_of(inputs.folders, holds)) return false;
      inputs.passed_over.push_back(file.name);
      return true;
    });
  }
  for (std::size_t i = 0; i < files.size(); ++i) files[i].number = i;
  return files;
}

bool is_arrow_file(const bulk::InputFile& file) {
  return bulk::is_arrow_format(file.binary_format);
}

std::optional<bulk::ArrowOutput> load_arrow_if_needed(const BulkFlags& flags,
                                                      std::span<const bulk::InputFile> files) {
  if (const auto file = std::ranges::find_if(files, is_arrow_file); file != files.end()) {
    bulk::require_arrow(flags.reading.arrow, file->name);
  }
  if (!flags.arrow_format) return std::nullopt;
  const std::string name = flags.output == "-" ? "standard output" : flags.output;
  return bulk::ArrowOutput{bulk::require_arrow(flags.reading.arrow, name), *flags.arrow_format};
}

}  // namespace tokserve::cli
