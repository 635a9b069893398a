#include "sources/file_store.hpp"

#include <utility>

#include "sources/snapshot.hpp"

namespace tokserve::sources {

WebRequest WantedFile::request(std::string url) const {
  WebRequest request{.url = std::move(url), .subject = name};
  if (!etag.empty()) request.headers.push_back("If-None-Match: " + etag);
  request.find_fault = [file = name, is_cached = !etag.empty()](const WebAnswer& answer) {
    if (answer.status == 304 && !is_cached)
      return std::string("HTTP 304, though none was asked for");
    return answer.status == 200 ? find_damage(file, answer.body) : std::string();
  };
  return request;
}

}  // namespace tokserve::sources
