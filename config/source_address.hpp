#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tokserve::config {

// Where a model's SOURCE points.
struct SourceAddress {
  enum class Kind : std::uint8_t { kPath, kHub, kUrl, kOpenAi };

  Kind kind = Kind::kPath;
  std::string location;  // The path, the URL, OpenAI's name, or that of the hub's repository.
  std::string revision;  // On the hub, "main" unless another is given. For OpenAI, the encoding.
  bool hides_hub_name = false;  // A path that is not there, and is spelled like a hub name.
  std::string file = {};        // On the hub, the path of the one file that is named. Or empty.

  // The name on the hub or at OpenAI, or the last part of the path.
  [[nodiscard]] std::string default_name() const;
};

// It looks at the disk: a path that exists beats a name of the same spelling, and so does A/B
// without a revision if the folder A exists.
[[nodiscard]] SourceAddress parse_source(std::string_view source);

// An address of the form SCHEME://[USER@]HOST/FOLDER/[FILE.json][?QUERY].
struct UrlParts {
  std::string scheme;  // In lower case.
  std::string user;    // With its password.
  std::string host;    // Or the bucket.
  std::string folder;  // Empty, or with a slash at its end and none at its start.
  std::string file;    // Empty if the address is that of a folder.
  std::string query;   // Buckets have none: their names may hold any character.
  bool is_well_formed = false;
  bool may_be_file = false;  // The last part of `folder` was given without a slash after it.

  // The same address, with that part as the file.
  [[nodiscard]] UrlParts as_file() const;

  // For messages and names: without the user and the query, which may be secret.
  [[nodiscard]] std::string shown() const;
};

[[nodiscard]] UrlParts split_url(std::string_view url);  // It must hold "://".

// Any SOURCE as it may be printed.
[[nodiscard]] std::string without_secrets(std::string_view source);

}  // namespace tokserve::config
