#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "sources/web_request.hpp"

namespace tokserve::sources {

struct WantedFile {
  struct Range {
    std::size_t first;
    std::size_t count;
  };

  std::string name;            // Within the model's folder.
  std::string etag = {};       // Of the cached copy, or empty.
  bool may_be_folder = false;  // A web page in its place is then an answer, and no fault.
  std::optional<Range> range = {};

  // A GET of `url` that an unchanged file answers with 304, and that is retried if it is damaged.
  [[nodiscard]] WebRequest request(std::string url) const;
};

// Sends each file's request(), and returns the answers in order.
using GetFiles = std::function<std::vector<WebAnswer>(const std::vector<WantedFile>&)>;

// The answers, in order, none of which is a 206. Of a file that has a head, such as a GGUF, the
// body is that head, and comes from one version of the file. Throws what `get` does.
[[nodiscard]] std::vector<WebAnswer> download_files(std::vector<WantedFile> files,
                                                    const GetFiles& get);

}  // namespace tokserve::sources
