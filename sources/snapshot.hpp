#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tokenizers/formats/model_files.hpp"

namespace tokserve::sources {

// Room to leave after a file's content, so that the parser need not copy it.
inline constexpr std::size_t kSpareContentBytes = 64;

struct SnapshotFile {
  std::optional<std::string> content;  // Without one, the source said it has no such file.
  std::string etag = {};
  // The answer that said so may have meant something else, as a proxy's 404 or a bucket's 403 may.
  bool is_in_doubt = false;

  bool operator==(const SnapshotFile&) const = default;
};

// What is known of one version of a model, by the names of ModelFiles. A name that is not here was
// never asked for, which is not to say that the source lacks it.
using Snapshot = std::map<std::string, SnapshotFile, std::less<>>;

// What is still to be asked for. Vocabulary files count once tokenizer.json is known to be absent.
[[nodiscard]] std::vector<std::string_view> unknown_names(const Snapshot& files);

// Whether nothing is unknown that every release has asked for.
[[nodiscard]] bool is_whole(const Snapshot& files);

[[nodiscard]] bool has_file(const Snapshot& files, std::string_view name);
[[nodiscard]] bool have_same_contents(const Snapshot& one, const Snapshot& other);
[[nodiscard]] std::vector<std::string_view> names_in_doubt(const Snapshot& files);

// Says what is wrong if `content` is plainly no such file: a login page, or JSON cut short.
[[nodiscard]] std::string find_damage(std::string_view name, std::string_view content);

// An ID for files whose source gives them none.
[[nodiscard]] std::string content_id(const Snapshot& files);

// Messages will call each file `folder`/NAME. Throws LoadError if they make no tokenizer.
[[nodiscard]] tokenizers::ModelFiles to_model_files(Snapshot files, const std::string& folder);

}  // namespace tokserve::sources
