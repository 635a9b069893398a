#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tokserve::sources {

struct WebAnswer {
  using Headers = std::map<std::string, std::string, std::less<>>;  // Names are in lower case.

  long status = 0;
  Headers headers;
  Headers earlier_headers;  // Of the redirects on the way. The first value counts.
  std::string body;
  std::chrono::seconds retry_after{0};

  // Why there is no usable answer, in words that hold no secret. Or empty.
  std::string fault;
  bool is_lasting = false;  // Asking again would not mend the fault.
  // Uploaders leave values such as "UTF-8" or "aws-chunked" in Content-Encoding.
  bool has_unknown_encoding = false;

  // From the last response that has it. Empty if none has.
  [[nodiscard]] std::string header(std::string_view name) const {
    for (const Headers* among : {&headers, &earlier_headers}) {
      if (const auto found = among->find(name); found != among->end()) return found->second;
    }
    return {};
  }
};

struct AwsSigning {
  std::string key_id;
  std::string secret;
  std::string session_token;  // Or empty.
  std::string region;
};

struct WebRequest {
  std::string url;
  std::string subject;  // What messages call it, since the URL may hold a signature.
  bool is_head = false;
  std::string form = {};  // Unless empty, it is posted.
  std::vector<std::string> headers = {};
  std::string bearer_token = {};           // It follows a redirect only within its host.
  std::optional<AwsSigning> signing = {};  // A signed request follows no redirect.
  std::string ca_bundle = {};              // In place of the usual certificates.
  bool follows_redirects = true;
  bool skips_proxy = false;
  bool avoids_http2 = false;
  bool ignores_encoding = false;  // It asks for no compression, and undoes none.
  // If a 200 brings a file that has a head, such as a GGUF, the body is only that.
  bool stops_after_head = false;
  // Names what is wrong with an answer whose status does not show it, else returns nothing.
  std::function<std::string(const WebAnswer&)> find_fault = {};
};

}  // namespace tokserve::sources
