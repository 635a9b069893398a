#pragma once

#include <curl/curl.h>

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "config/environment.hpp"
#include "sources/download_limits.hpp"
#include "sources/web_request.hpp"

namespace tokserve::sources {

// One attempt at one request, as a libcurl handle for a TransferLoop to run.
// One thread at a time.
class Transfer {
 public:
  Transfer(const WebRequest& request, const DownloadLimits& limits,
           const config::Environment& environment);
  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  [[nodiscard]] CURL* handle() const noexcept { return handle_.get(); }
  // Both count bytes as they travel, which may be compressed. The second is 0 until it is known.
  [[nodiscard]] std::size_t received_bytes() const noexcept;
  [[nodiscard]] std::size_t expected_bytes() const noexcept;

  // Call it once, when the transfer has ended.
  [[nodiscard]] WebAnswer take_answer(CURLcode code);

 private:
  static std::size_t on_header(char* data, std::size_t one, std::size_t size, void* self);
  static std::size_t on_body(char* data, std::size_t one, std::size_t size, void* self);

  template <typename Value>
  void set(CURLoption option, Value value);
  void set_route(const WebRequest& request);
  void set_certificates(const WebRequest& request, const config::Environment& environment);
  void set_credentials(const WebRequest& request);
  void add_header(const std::string& line);

  bool append_to_body(std::string_view data);
  [[nodiscard]] bool brings_head() const;

  std::size_t most_bytes_;
  bool stops_after_head_;
  std::size_t next_look_at_head_ = 0;  // At that size of the body.
  bool has_whole_head_ = false;
  WebAnswer answer_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers_;
  std::unique_ptr<CURL, void (*)(CURL*)> handle_;
};

}  // namespace tokserve::sources
