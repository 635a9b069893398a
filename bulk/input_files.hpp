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

#include "bulk/file_handle.hpp"
#include "bulk/record_syntax.hpp"

// Turns the arguments of a command into files. These throw BulkError.
namespace tokserve::bulk {

struct InputFile {
  std::string name;                          // Its path, unless it has a handle.
  std::optional<std::uint64_t> size;         // Absent for a pipe, which can be read only once.
  std::shared_ptr<const FileHandle> handle;  // Null if it is to be opened by its name.
  bool is_argument = false;  // It was typed on the command line, so it has no lines.
  std::optional<InputFormat> binary_format = {};  // Absent for text.
  std::size_t number = 0;                         // Its place among the inputs of a run.

  // What its name says. The first looks past ".gz" and ".zst".
  [[nodiscard]] std::optional<InputFormat> named_format() const;
  [[nodiscard]] bool is_named_compressed() const;
};

struct InputList {
  std::vector<InputFile> files;
  std::vector<std::string> folders;
  std::vector<std::string> passed_over;     // Files in folders whose names tell no format.
  std::vector<std::string> leftovers = {};  // Files in a saved data set that are no part of it.
};

// "-" is standard input. A folder stands for the files below it that are not hidden, in the order
// of their paths' bytes; without `takes_any_name`, only for those with a named_format().
// With `takes_ids`, the files of ids that `encode` writes are inputs too.
[[nodiscard]] InputList list_inputs(std::span<const std::string> arguments, bool takes_any_name,
                                    bool takes_ids = false);

[[nodiscard]] InputFile input_from_argument(std::string name, std::string_view content);

// A nameless file of all that `read` gives until it returns 0. `name` is for messages.
[[nodiscard]] std::shared_ptr<const FileHandle> copy_to_temporary_file(
    const std::string& name, const std::function<std::size_t(std::span<char>)>& read);

// Copies each pipe to a nameless temporary file, so that it has a size and can be read again.
void spool_pipes(std::span<InputFile> files);

}  // namespace tokserve::bulk
