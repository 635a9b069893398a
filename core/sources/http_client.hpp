#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

#include "config/environment.hpp"

namespace tokserve {

// No complete answer arrived.
class TransferError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Downloads whole files, following redirects and keeping its connections. One thread at a time.
class HttpClient {
 public:
  enum class Method : std::uint8_t { kGet, kHead };

  struct Answer {
    long status = 0;  // Of the last response.
    // Of all responses, redirects included. Names are in lower case, and the first value counts.
    std::map<std::string, std::string, std::less<>> headers;
    std::string body;

    [[nodiscard]] std::string header(std::string_view name) const;  // Empty if absent.
  };

  // The token, unless empty, goes to the host of a request's own URL and to no other.
  HttpClient(const Environment& environment, const std::string& bearer_token);

  [[nodiscard]] Answer send(Method method, const std::string& url);  // Throws TransferError.

 private:
  std::unique_ptr<void, void (*)(void*)> handle_;
};

// Percent-encodes one segment of a URL's path.
[[nodiscard]] std::string escape_segment(const std::string& segment);

}  // namespace tokserve
