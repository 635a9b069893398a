#include "bulk/byte_filters.hpp"

#include <iconv.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <new>

#include "base/errors.hpp"

namespace tokserve::bulk {
namespace {

class GzipReader final : public ByteFilter {
 public:
  GzipReader() {
    constexpr int kGzipOnly = 16;
    if (inflateInit2(&stream_, MAX_WBITS + kGzipOnly) != Z_OK) throw std::bad_alloc();
  }
  ~GzipReader() override { inflateEnd(&stream_); }

  void convert(std::span<char>& in, std::span<char>& out) override {
    if (is_between_members_) {
      while (!in.empty() && in.front() == '\0') in = in.subspan(1);  // Padding, which gzip allows.
      if (in.empty()) return;
      inflateReset(&stream_);
    }
    stream_.next_in = reinterpret_cast<Bytef*>(in.data());
    stream_.avail_in = static_cast<uInt>(in.size());
    stream_.next_out = reinterpret_cast<Bytef*>(out.data());
    stream_.avail_out = static_cast<uInt>(out.size());
    const int result = inflate(&stream_, Z_NO_FLUSH);
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR) {
      throw InputError(std::string("its gzip data is damaged: ") +
                       (stream_.msg != nullptr ? stream_.msg : zError(result)));
    }
    is_between_members_ = result == Z_STREAM_END;
    in = in.last(stream_.avail_in);
    out = out.last(stream_.avail_out);
  }

  [[nodiscard]] bool is_complete() const noexcept override { return is_between_members_; }

 private:
  z_stream stream_{};
  bool is_between_members_ = false;
};

class ZstdReader final : public ByteFilter {
 public:
  ZstdReader() {
    if (context_ == nullptr) throw std::bad_alloc();
    // Large public dumps are made with --long=31, which zstd refuses unless it is told not to.
    ZSTD_DCtx_setParameter(context_, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  }
  ~ZstdReader() override { ZSTD_freeDCtx(context_); }

  void convert(std::span<char>& in, std::span<char>& out) override {
    if (is_between_frames_ && in.empty()) return;
    ZSTD_inBuffer from{in.data(), in.size(), 0};
    ZSTD_outBuffer to{out.data(), out.size(), 0};
    const std::size_t result = ZSTD_decompressStream(context_, &to, &from);
    if (ZSTD_isError(result) != 0) {
      throw InputError(std::string("its zstd data is damaged: ") + ZSTD_getErrorName(result));
    }
    is_between_frames_ = result == 0;
    in = in.subspan(from.pos);
    out = out.subspan(to.pos);
  }

  [[nodiscard]] bool is_complete() const noexcept override { return is_between_frames_; }

 private:
  ZSTD_DCtx* context_ = ZSTD_createDCtx();
  bool is_between_frames_ = false;
};

// The bytes of a line break: 2 in UTF-16, 4 in UTF-32, and else 1.
std::size_t code_unit_bytes(const std::string& encoding) {
  iconv_t converter = iconv_open(encoding.c_str(), "UTF-8");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return 1;
  std::array<char, 16> bytes{};
  std::size_t room = 0;
  for (char newline : {'\n', '\n'}) {  // The first may bring a byte order mark.
    char* from = &newline;
    char* to = bytes.data();
    std::size_t unread = 1;
    room = bytes.size();
    iconv(converter, &from, &unread, &to, &room);
  }
  iconv_close(converter);
  return std::max<std::size_t>(bytes.size() - room, 1);
}

class Transcoder final : public ByteFilter {
 public:
  explicit Transcoder(const std::string& encoding)
      : unit_bytes_(code_unit_bytes(encoding)), converter_(iconv_open("UTF-8", encoding.c_str())) {
    if (reinterpret_cast<std::intptr_t>(converter_) == -1) {
      throw InputError("the encoding " + encoding + " is unknown; iconv --list has the names");
    }
  }
  ~Transcoder() override { iconv_close(converter_); }

  void convert(std::span<char>& in, std::span<char>& out) override {
    if (in.empty()) return;
    char* from = in.data();
    char* to = out.data();
    std::size_t unread = in.size();
    std::size_t room = out.size();
    const bool has_stopped = iconv(converter_, &from, &unread, &to, &room) == SIZE_MAX;
    if (has_stopped && errno == EILSEQ && room > 0) {
      *to = '\xFF';
      --room;
      unread -= std::min(unread, unit_bytes_);
    }
    in = in.last(unread);
    out = out.last(room);
  }

  [[nodiscard]] bool is_complete() const noexcept override { return true; }

  // In Hebrew and Vietnamese code pages, a letter waits for an accent that may follow.
  void finish(std::span<char>& out) override {
    char* to = out.data();
    std::size_t room = out.size();
    iconv(converter_, nullptr, nullptr, &to, &room);
    out = out.last(room);
  }

 private:
  std::size_t unit_bytes_;
  iconv_t converter_;
};

}  // namespace

std::unique_ptr<ByteFilter> make_gzip_reader() { return std::make_unique<GzipReader>(); }
std::unique_ptr<ByteFilter> make_zstd_reader() { return std::make_unique<ZstdReader>(); }

std::unique_ptr<ByteFilter> make_transcoder(const std::string& encoding) {
  return std::make_unique<Transcoder>(encoding);
}

}  // namespace tokserve::bulk
