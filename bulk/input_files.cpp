#include "bulk/input_files.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "bulk/text_stream.hpp"
#include "config/settings.hpp"
#include "config/values.hpp"

namespace tokserve::bulk {
namespace {

namespace fs = std::filesystem;

constexpr auto kFormatEndings = std::to_array<std::pair<std::string_view, InputFormat>>({
    {".jsonl", InputFormat::kJsonLines},
    {".ndjson", InputFormat::kJsonLines},
    {".json", InputFormat::kJsonLines},
    {".csv", InputFormat::kCsv},
    {".tsv", InputFormat::kTsv},
    {".tab", InputFormat::kTsv},
    {".txt", InputFormat::kLines},
});

std::string ending_of(const fs::path& path) {
  return config::lower_case(path.extension().string());
}

struct stat status_of_input(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) fail_to("read", path);
  return status;
}

std::vector<std::string> paths_below(const std::string& folder) {
  std::vector<std::string> paths;
  try {
    fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink);
    for (; entry != fs::recursive_directory_iterator(); ++entry) {
      if (entry->path().filename().string().starts_with('.')) {
        entry.disable_recursion_pending();
      } else if (!entry->is_directory()) {
        paths.push_back(entry->path());
      }
    }
  } catch (const fs::filesystem_error& error) {
    throw BulkError("cannot list all of " + folder + ": " + error.code().message());
  }
  std::ranges::sort(paths);
  return paths;
}

// As a.jsonl.xz is, unless a.jsonl lies beside it. To pass it over would leave records out.
bool is_unreadable_part(fs::path path) {
  const std::string ending = ending_of(path);
  if (ending != ".xz" && ending != ".bz2" && ending != ".lz4" && ending != ".zip") return false;
  path.replace_extension();
  return InputFile{path, std::nullopt, nullptr}.named_format() && !fs::exists(path);
}

void add_folder(const std::string& folder, bool takes_any_name, InputList& list) {
  list.folders.push_back(folder);
  const std::size_t before = list.files.size();
  for (const std::string& path : paths_below(folder)) {
    InputFile file{path, std::nullopt, nullptr};
    if (is_unreadable_part(path)) {
      throw BulkError(path + " is packed with neither gzip nor zstd; unpack it, or take it out");
    }
    const bool is_wanted = takes_any_name || file.named_format();
    if (const auto status = is_wanted ? std::optional(status_of_input(path)) : std::nullopt;
        status && S_ISREG(status->st_mode)) {
      file.size = status->st_size;
      list.files.push_back(std::move(file));
    } else {
      list.passed_over.push_back(path);
    }
  }
  if (list.files.size() > before) return;
  throw BulkError(folder + (takes_any_name ? " holds no files"
                                           : " holds no .jsonl, .csv, .tsv or .txt files; to read "
                                             "files of any name, give --input-format"));
}

}  // namespace

std::optional<InputFormat> InputFile::named_format() const {
  const std::string ending =
      ending_of(is_named_compressed() ? fs::path(name).stem() : fs::path(name));
  for (const auto& [known, format] : kFormatEndings) {
    if (known == ending) return format;
  }
  return std::nullopt;
}

bool InputFile::is_named_compressed() const {
  const std::string ending = ending_of(name);
  return ending == ".gz" || ending == ".zst" || ending == ".zstd";
}

InputList list_inputs(std::span<const std::string> arguments, bool takes_any_name) {
  InputList list;
  for (const std::string& argument : arguments) {
    if (argument == "-") {
      auto handle = std::make_shared<FileHandle>(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
      if (!*handle) fail_to("read", "standard input");
      list.files.push_back({"standard input", std::nullopt, std::move(handle)});
    } else if (const struct stat status = status_of_input(argument); S_ISDIR(status.st_mode)) {
      add_folder(argument, takes_any_name, list);
    } else {
      InputFile& file = list.files.emplace_back(InputFile{argument, std::nullopt, nullptr});
      if (S_ISREG(status.st_mode)) file.size = status.st_size;
    }
  }
  return list;
}

InputFile input_from_argument(std::string name, std::string_view content) {
  auto handle = std::make_shared<FileHandle>(memfd_create("tokserve", MFD_CLOEXEC));
  if (!*handle) fail_to("store", name);
  handle->write_all(content, name);
  return {std::move(name), content.size(), std::move(handle), true};
}

void spool_pipes(std::span<InputFile> files) {
  for (InputFile& file : files) {
    if (file.size) continue;
    std::string path = fs::temp_directory_path() / "tokserve-XXXXXX";
    const std::string name = "a copy of " + file.name + " in " + fs::temp_directory_path().string();
    auto copy = std::make_shared<FileHandle>(mkostemp(path.data(), O_CLOEXEC));
    if (!*copy) fail_to("make", name);
    unlink(path.c_str());

    StoredBytes pipe(file, {});
    std::string bytes(kMiB, '\0');
    while (const std::size_t count = pipe.read(bytes)) copy->write_all({bytes.data(), count}, name);
    file.size = pipe.position();
    file.handle = std::move(copy);
  }
}

}  // namespace tokserve::bulk
