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

#include "bulk/arrow/dataset_files.hpp"
#include "bulk/text_stream.hpp"
#include "bulk/token_names.hpp"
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
    {".parquet", InputFormat::kParquet},
    {".parq", InputFormat::kParquet},
    {".pq", InputFormat::kParquet},
    {".arrow", InputFormat::kArrow},
    {".arrows", InputFormat::kArrow},
    {".feather", InputFormat::kArrow},
    {".ipc", InputFormat::kArrow},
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

// A file that has the name and not the signature is left to the library, which says what is wrong.
void find_arrow_format(InputFile& file) {
  std::array<char, 8> head{};
  const std::size_t count = StoredBytes(file, {}).read(head);
  if (const auto format = arrow_format_of({head.data(), count})) {
    file.binary_format = format;
  } else if (is_arrow_format(file.named_format()) && !file.is_named_compressed()) {
    file.binary_format = file.named_format();
  }
}

std::vector<std::string> data_paths_below(const std::string& folder, InputList& list) {
  std::vector<std::string> paths = paths_below(folder);
  const auto is_arrow = [](const std::string& path) {
    return is_arrow_format(InputFile{path, std::nullopt, nullptr}.named_format());
  };
  if (std::ranges::none_of(paths, is_arrow)) return paths;
  std::erase_if(paths, [&](const std::string& path) {
    const DatasetRole role = role_in_dataset(path, folder);
    if (role == DatasetRole::kLeftover) list.leftovers.push_back(path);
    return role != DatasetRole::kData;
  });
  return paths;
}

void add_folder(const std::string& folder, bool takes_any_name, bool takes_ids, InputList& list) {
  list.folders.push_back(folder);
  const std::size_t before = list.files.size();
  for (const std::string& path : data_paths_below(folder, list)) {
    InputFile file{path, std::nullopt, nullptr};
    if (is_unreadable_part(path)) {
      throw BulkError(path + " is packed with neither gzip nor zstd; unpack it, or take it out");
    }
    if (takes_ids && token_file_beside(path)) continue;
    if (takes_ids && !file.named_format()) file.binary_format = token_format_of(path);
    const bool is_wanted = takes_any_name || file.named_format() || file.binary_format;
    if (const auto status = is_wanted ? std::optional(status_of_input(path)) : std::nullopt;
        status && S_ISREG(status->st_mode)) {
      file.size = status->st_size;
      if (takes_any_name || is_arrow_format(file.named_format())) find_arrow_format(file);
      list.files.push_back(std::move(file));
    } else {
      list.passed_over.push_back(path);
    }
  }
  if (list.files.size() > before) return;
  if (takes_ids) throw BulkError(folder + " holds no files of ids");
  throw BulkError(folder +
                  (takes_any_name
                       ? " holds no files"
                       : " holds no .jsonl, .csv, .tsv, .txt, .parquet or .arrow files; to read "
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

InputList list_inputs(std::span<const std::string> arguments, bool takes_any_name, bool takes_ids) {
  InputList list;
  for (const std::string& argument : arguments) {
    if (argument == "-") {
      auto handle = std::make_shared<FileHandle>(fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0));
      if (!*handle) fail_to("read", "standard input");
      list.files.push_back({"standard input", std::nullopt, std::move(handle)});
    } else if (const struct stat status = status_of_input(argument); S_ISDIR(status.st_mode)) {
      add_folder(argument, takes_any_name, takes_ids, list);
    } else {
      InputFile& file = list.files.emplace_back(InputFile{argument, std::nullopt, nullptr});
      if (!S_ISREG(status.st_mode)) continue;
      file.size = status.st_size;
      if (takes_ids) file.binary_format = token_format_of(argument);
      if (takes_ids && argument.ends_with(".bin")) file.binary_format = InputFormat::kMegatron;
      if (!file.binary_format) find_arrow_format(file);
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

std::shared_ptr<const FileHandle> copy_to_temporary_file(
    const std::string& name, const std::function<std::size_t(std::span<char>)>& read) {
  std::string path = fs::temp_directory_path() / "tokserve-XXXXXX";
  const std::string what = "a copy of " + name + " in " + fs::temp_directory_path().string();
  auto copy = std::make_shared<FileHandle>(mkostemp(path.data(), O_CLOEXEC));
  if (!*copy) fail_to("make", what);
  unlink(path.c_str());
  std::string bytes(kMiB, '\0');
  while (const std::size_t count = read(bytes)) copy->write_all({bytes.data(), count}, what);
  return copy;
}

void spool_pipes(std::span<InputFile> files) {
  for (InputFile& file : files) {
    if (file.size) continue;
    StoredBytes pipe(file, {});
    file.handle =
        copy_to_temporary_file(file.name, [&](std::span<char> out) { return pipe.read(out); });
    file.size = pipe.position();
    find_arrow_format(file);
  }
}

}  // namespace tokserve::bulk
