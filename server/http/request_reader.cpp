#include "server/http/request_reader.hpp"

#include <algorithm>
#include <array>
#include <boost/beast/http/basic_parser.hpp>
#include <boost/beast/http/error.hpp>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <optional>
#include <utility>

#include "base/process.hpp"

namespace tokserve::http {
namespace {

namespace beast = boost::beast;

// A request up to this size takes one read and is never copied.
constexpr std::size_t kInputBytes = 4 * kKiB;
// The most that one connection reads before the others get a turn.
constexpr std::size_t kLargestRead = 256 * kKiB;
// By then a request's charge covers the huge page that its next byte may take.
constexpr std::size_t kBytesBeforeWholeBody = 512 * kKiB;

[[noreturn]] void refuse_large_head(const config::Limits& limits) {
  throw ProtocolError(Status::kHeadersTooLarge,
                      "the request line and headers are longer than the " +
                          std::to_string(limits.max_header_bytes) +
                          " bytes that --max-header-bytes allows");
}

[[noreturn]] void refuse_large_body(const config::Limits& limits) {
  throw ProtocolError(Status::kContentTooLarge, "the body is longer than the " +
                                                    std::to_string(limits.max_body_bytes) +
                                                    " bytes that --max-body-bytes allows");
}

[[noreturn]] void refuse_malformed(const std::string& why) {
  throw ProtocolError(Status::kBadRequest, "the request is not valid HTTP: " + why);
}

}  // namespace

// Beast's parser, filling a Request. Unlike Beast's own message types, it does not allocate for
// each header. It reads one message only.
class RequestReader::Parser final : public beast::http::basic_parser<true> {
 public:
  explicit Parser(RequestReader& reader) noexcept : reader_(reader), request_(reader.request_) {
    header_limit(std::numeric_limits<std::uint32_t>::max());  // read_head() counts for itself.
    body_limit(reader.limits_.max_body_bytes);
  }

  // Parses what it can of the unread input, and returns how much that was.
  std::size_t advance() {
    const std::string_view input = reader_.unread();
    if (input.empty()) return 0;
    beast::error_code error;
    const std::size_t used = put(boost::asio::const_buffer(input.data(), input.size()), error);
    if (error == beast::http::error::body_limit) refuse_large_body(reader_.limits_);
    if (error && error != beast::http::error::need_more) refuse_malformed(error.message());
    reader_.read_ += used;
    return used;
  }

 private:
  using Text = beast::string_view;
  using Error = beast::error_code;
  using Field = beast::http::field;
  using Verb = beast::http::verb;

  void on_request_impl(Verb verb, Text /*method*/, Text target, int version,
                       Error& /*error*/) override {
    if (verb == Verb::get) request_.method = Method::kGet;
    if (verb == Verb::head) request_.method = Method::kHead;
    if (verb == Verb::post) request_.method = Method::kPost;
    request_.target.assign(target.data(), target.size());
    request_.is_http_1_0 = version == 10;
  }

  void on_field_impl(Field field, Text name, Text value, Error& /*error*/) override {
    if (is_header_done()) return;  // A trailer.
    // Beast lets other codings pass, and a proxy could then disagree on where the request ends.
    if (field == Field::transfer_encoding &&
        (request_.is_http_1_0 || !equals_in_any_case(value, "chunked"))) {
      refuse_malformed("the only Transfer-Encoding taken is chunked, in HTTP/1.1");
    }
    if (field == Field::host && std::exchange(has_host_, true)) {
      refuse_malformed("it has more than one Host header");
    }
    if (field == Field::expect && !request_.is_http_1_0) {
      if (!equals_in_any_case(value, "100-continue")) {
        throw ProtocolError(Status::kExpectationFailed, "the only Expect taken is 100-continue");
      }
      request_.expects_continue = true;
    }
    request_.headers.append(name.data(), name.size()).push_back(':');
    request_.headers.append(value.data(), value.size()).push_back('\n');
  }

  void on_header_impl(Error& /*error*/) override {
    if (!has_host_ && !request_.is_http_1_0) refuse_malformed("HTTP/1.1 needs a Host header");
  }

  std::size_t on_chunk_body_impl(std::uint64_t /*left*/, Text part, Error& /*error*/) override {
    reader_.body_.append({part.data(), part.size()});
    return part.size();
  }

  // A body of known length needs no parsing, so it never comes this way.
  std::size_t on_body_impl(Text /*part*/, Error& /*error*/) override { return 0; }
  void on_body_init_impl(const boost::optional<std::uint64_t>& /*size*/, Error& /*e*/) override {}
  void on_chunk_header_impl(std::uint64_t /*size*/, Text /*extensions*/, Error& /*e*/) override {}
  void on_response_impl(int /*code*/, Text /*reason*/, int /*version*/, Error& /*e*/) override {}
  void on_finish_impl(Error& /*error*/) override {}

  RequestReader& reader_;
  Request& request_;
  bool has_host_ = false;
};

RequestReader::RequestReader(const config::Limits& limits)
    : limits_(limits), parser_(std::make_unique<Parser>(*this)) {}

RequestReader::~RequestReader() = default;

std::span<char> RequestReader::space() {
  if (is_skipping_) {
    thread_local std::array<char, 8 * kInputBytes> never_read;
    return std::span(never_read).first(std::min(never_read.size(), body_bytes_left_));
  }
  if (is_filling_body_) {
    // It grows as bytes come, so that a length which is only claimed takes no memory.
    if (body_.size() >= kBytesBeforeWholeBody) allocate_whole_body();
    const std::size_t size = std::min(body_bytes_left_, kLargestRead);
    return {body_.room(size + Request::kBodyPadding), size};
  }
  const std::string_view kept = unread();
  if (read_ > 0) std::memmove(input_.data(), kept.data(), kept.size());
  input_.resize(kept.size());
  read_ = 0;

  // With more than kInputBytes unread, a long header line or chunk is on its way.
  std::size_t size = kept.size() < kInputBytes ? kInputBytes - kept.size() : kInputBytes;
  if (body_.size() > kInputBytes) size = 8 * kInputBytes;
  return {input_.room(size + Request::kBodyPadding), size};
}

void RequestReader::allocate_whole_body() {
  const std::size_t rest = body_bytes_left_ + Request::kBodyPadding;
  if (body_.allocated_bytes() >= body_.size() + rest) return;
  body_.room(rest);
  prefer_huge_pages(body_.data());
}

void RequestReader::received(std::size_t bytes) noexcept {
  if (is_skipping_) {
    body_bytes_left_ -= bytes;
    return;
  }
  Buffer<char>& target = is_filling_body_ ? body_ : input_;
  target.set_end(target.end() + bytes);
  if (is_filling_body_) body_bytes_left_ -= bytes;
}

bool RequestReader::begin() {
  // Some clients end a body with a line break that its length does not count.
  while (unread().starts_with('\r') || unread().starts_with('\n')) ++read_;
  if (unread().empty()) return false;

  std::destroy_at(parser_.get());
  std::construct_at(parser_.get(), *this);
  head_bytes_ = 0;
  request_.started_at = Clock::now();
  request_.id.clear();
  request_.method = Method::kOther;
  request_.target.clear();
  request_.headers.clear();
  request_.is_http_1_0 = false;
  request_.keep_alive = false;
  request_.expects_continue = false;
  request_.content_length = 0;
  request_.body = {};
  return true;
}

bool RequestReader::read_head() {
  head_bytes_ += parser_->advance();
  const bool is_done = parser_->is_header_done();
  if (head_bytes_ + (is_done ? 0 : unread().size()) > limits_.max_header_bytes) {
    refuse_large_head(limits_);
  }
  if (!is_done) return false;

  request_.keep_alive = parser_->keep_alive();
  body_bytes_left_ = parser_->content_length().value_or(0);
  request_.content_length = parser_->chunked() ? std::nullopt : std::optional(body_bytes_left_);
  return true;
}

bool RequestReader::read_body() {
  if (!request_.content_length) return read_chunks();

  if (!is_filling_body_) {
    const std::string_view here = unread().substr(0, body_bytes_left_);
    const bool is_all_here = here.size() == body_bytes_left_;
    if (!is_all_here && body_bytes_left_ <= kInputBytes) return false;

    if (is_all_here) request_.body = {input_.data() + read_, here.size()};
    read_ += here.size();
    body_bytes_left_ -= here.size();
    if (is_all_here) return true;
    body_.room(here.size() + std::min(body_bytes_left_, kLargestRead) + Request::kBodyPadding);
    body_.append({here.data(), here.size()});
    is_filling_body_ = true;
  }
  if (body_bytes_left_ > 0) return false;
  finish_body();
  return true;
}

bool RequestReader::read_chunks() {
  while (!parser_->is_done()) {
    if (parser_->advance() > 0) continue;
    if (unread().size() > limits_.max_header_bytes) {
      refuse_malformed("a chunk's header or the trailer is too long");
    }
    return false;
  }
  finish_body();
  return true;
}

void RequestReader::finish_body() {
  is_filling_body_ = false;
  body_.room(Request::kBodyPadding);
  request_.body = {body_.data(), body_.size()};
}

bool RequestReader::skip_body() noexcept {
  const std::size_t skipped = std::min(unread().size(), body_bytes_left_);
  read_ += skipped;
  body_bytes_left_ -= skipped;
  is_skipping_ = body_bytes_left_ > 0;
  return !is_skipping_;
}

void RequestReader::drop_body() noexcept {
  is_filling_body_ = false;
  body_ = {};
  request_.body = {};
}

std::size_t RequestReader::head_bytes_held() const noexcept {
  const std::size_t length = head_bytes_ + (parser_->is_header_done() ? 0 : unread().size());
  return length > kInputBytes ? Request::head_memory(length) : 0;
}

void RequestReader::shrink() {
  if (input_.allocated_bytes() <= 2 * kInputBytes && head_bytes_ <= kInputBytes) return;
  Buffer<char> rest;
  rest.room(unread().size() + Request::kBodyPadding);
  rest.append(unread());
  release_memory();
  input_ = std::move(rest);
}

void RequestReader::drop_input() noexcept {
  release_memory();
  is_skipping_ = true;
  body_bytes_left_ = std::numeric_limits<std::size_t>::max();
}

void RequestReader::release_memory() noexcept {
  input_ = {};
  read_ = 0;
  std::string().swap(request_.target);
  std::string().swap(request_.headers);
}

}  // namespace tokserve::http
