#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sources/listings.hpp"
#include "sources/wanted_model.hpp"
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

// What is known of one version of a model, by the names of its files. A name that is not here was
// never asked for, which is not to say that the source lacks it.
using Snapshot = std::map<std::string, SnapshotFile, std::less<>>;

// Stands in a Snapshot for what a listing of the folder showed: the files that have the best of the
// usual names, one on each line.
inline constexpr std::string_view kListingName = ".listing";
[[nodiscard]] SnapshotFile listing_as_file(const Listing& listing);

// What is to be asked for next; the answers may call for more. Other files count once
// tokenizer.json is known to be absent, and the listing once they all are. `file` is as in
// WantedModel. The names may point into either argument.
[[nodiscard]] std::vector<std::string_view> unknown_names(const Snapshot& files,
                                                          std::string_view file = {});

// Whether nothing is unknown that every release has asked for.
[[nodiscard]] bool is_whole(const Snapshot& files, std::string_view file);

// Whether there is more than config files and merges.
[[nodiscard]] bool has_vocabulary(const Snapshot& files);
[[nodiscard]] bool has_any_file(const Snapshot& files);
[[nodiscard]] bool has_file(const Snapshot& files, std::string_view name);
[[nodiscard]] bool have_same_contents(const Snapshot& one, const Snapshot& other);
[[nodiscard]] std::vector<std::string_view> names_in_doubt(const Snapshot& files);

[[nodiscard]] bool is_web_page(std::string_view content);
// Says what is wrong if `content` is plainly no such file: a login page, or JSON cut short.
[[nodiscard]] std::string find_damage(std::string_view name, std::string_view content);

// An ID for files whose source gives them none.
[[nodiscard]] std::string content_id(const Snapshot& files);

// Throws LoadError if they make no tokenizer.
[[nodiscard]] tokenizers::ModelFiles to_model_files(Snapshot files, const WantedModel& wanted);

}  // namespace tokserve::sources
