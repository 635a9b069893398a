#pragma once

#include <memory>
#include <span>
#include <string>

namespace tokserve::bulk {

// Turns one stream of bytes into another, a piece at a time.
class ByteFilter {
 public:
  ByteFilter() = default;
  ByteFilter(const ByteFilter&) = delete;
  ByteFilter& operator=(const ByteFilter&) = delete;
  virtual ~ByteFilter() = default;

  // Takes from the front of `in`, fills the front of `out`, and leaves each with the rest. If
  // neither moves, it needs more input. Throws InputError.
  virtual void convert(std::span<char>& in, std::span<char>& out) = 0;
  // Whether the input may end after what has been taken.
  [[nodiscard]] virtual bool is_complete() const noexcept = 0;
  // The input has ended there: fills the front of `out` with any few bytes that were held back.
  virtual void finish(std::span<char>& /*out*/) {}
};

// These two read any number of joined archives.
[[nodiscard]] std::unique_ptr<ByteFilter> make_gzip_reader();
[[nodiscard]] std::unique_ptr<ByteFilter> make_zstd_reader();
// To UTF-8, from an encoding that iconv knows. Throws InputError for another. What is not valid in
// that encoding comes out as invalid UTF-8, so that only its record is bad.
[[nodiscard]] std::unique_ptr<ByteFilter> make_transcoder(const std::string& encoding);

}  // namespace tokserve::bulk
