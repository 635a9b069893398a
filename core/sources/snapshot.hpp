#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizers/formats/model_files.hpp"

namespace tokserve {

// Room to leave after a file's content, so that the parser need not copy it.
inline constexpr std::size_t kSpareContentBytes = 64;

struct SnapshotFile {
  std::optional<std::string> content;  // Without one, the source is known to have no such file.
  std::string etag = {};

  bool operator==(const SnapshotFile&) const = default;
};

// What is known of one version of a model, by the names of ModelFiles. A name that is not here was
// never asked for, which is not to say that the source lacks it.
using Snapshot = std::map<std::string, SnapshotFile, std::less<>>;

// What is still to be asked for. The older layouts count once tokenizer.json is known to be absent.
[[nodiscard]] std::vector<std::string_view> unknown_names(const Snapshot& files);

// Says what is wrong if `content` is plainly no such file: a login page, or JSON cut short.
[[nodiscard]] std::string find_damage(std::string_view name, std::string_view content);

// An ID for files whose source gives them none.
[[nodiscard]] std::string content_id(const Snapshot& files);

// Messages will call each file `folder`/NAME. Throws LoadError if they make no tokenizer.
[[nodiscard]] ModelFiles to_model_files(Snapshot files, const std::string& folder);

[[nodiscard]] std::string list_of_names(const std::vector<std::string_view>& names);

}  // namespace tokserve
