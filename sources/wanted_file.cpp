#include "sources/wanted_file.hpp"

#include <algorithm>
#include <charconv>
#include <system_error>
#include <utility>

#include "base/sizes.hpp"
#include "sources/file_names.hpp"
#include "sources/snapshot.hpp"
#include "tokenizers/formats/file_head.hpp"
#include "tokenizers/formats/usual_names.hpp"

namespace tokserve::sources {
namespace {

// The name decides only how the first request is made. Without a range, a transfer stops after a
// head too, but the server has by then sent as much more as the connection holds.
bool may_have_weights(const std::string& name) {
  if (name.ends_with(".json") || is_optional_name(name) || is_vocabulary_name(name)) return false;
  const auto* const format = tokenizers::format_with_name(tokenizers::usual_name_of(name));
  return format == nullptr || format->head_size != nullptr;
}

// The size of the whole file, if the answer is its bytes from `first` on.
std::optional<std::size_t> size_of_whole(const WebAnswer& answer, std::size_t first) {
  if (answer.status != 206 || answer.body.empty()) return std::nullopt;
  const std::string start =
      "bytes " + std::to_string(first) + "-" + std::to_string(first + answer.body.size() - 1) + "/";
  const std::string range = answer.header("content-range");
  if (!range.starts_with(start)) return std::nullopt;
  std::size_t size = 0;
  const auto read = std::from_chars(range.data() + start.size(), range.data() + range.size(), size);
  return read.ec == std::errc() ? std::optional(size) : std::nullopt;
}

bool are_of_one_version(const WebAnswer& one, const WebAnswer& other) {
  return one.header("etag") == other.header("etag") &&
         one.header("last-modified") == other.header("last-modified");
}

// Extends the first range of a file to be its head. Fails if it has none, or if the ranges may
// not fit together.
bool complete_head(WantedFile file, WebAnswer& answer, const GetFiles& get) {
  const std::optional<std::size_t> size = size_of_whole(answer, 0);
  if (!size || !tokenizers::has_head(answer.body)) return false;
  file.etag.clear();
  for (std::string& head = answer.body;;) {
    const std::size_t count = tokenizers::cut_to_head(head);
    if (count == 0 || head.size() >= *size) break;
    file.range = {head.size(), std::min(count, *size - head.size())};
    const WebAnswer next = std::move(get({file}).front());
    if (size_of_whole(next, head.size()) != size || !are_of_one_version(answer, next)) return false;
    head += next.body;
  }
  answer.status = 200;
  return true;
}

}  // namespace

WebRequest WantedFile::request(std::string url) const {
  // In a bucket, what follows a ? is part of the name, and may still be a secret.
  WebRequest request{.url = std::move(url), .subject = name.substr(0, name.find('?'))};
  request.stops_after_head = true;
  if (!etag.empty()) request.headers.push_back("If-None-Match: " + etag);
  if (range) {
    request.headers.push_back("Range: bytes=" + std::to_string(range->first) + "-" +
                              std::to_string(range->first + range->count - 1));
    request.ignores_encoding = true;  // It would be a range of the compressed bytes.
  }
  request.find_fault = [file = *this](const WebAnswer& answer) -> std::string {
    if (answer.status == 304 && file.etag.empty()) return "HTTP 304, though none was asked for";
    if (answer.status != 200 || (file.may_be_folder && is_web_page(answer.body))) return {};
    return find_damage(file.name, answer.body);
  };
  return request;
}

std::vector<WebAnswer> download_files(std::vector<WantedFile> files, const GetFiles& get) {
  for (WantedFile& file : files) {
    if (may_have_weights(file.name)) file.range = {0, kMiB};
  }
  std::vector<WebAnswer> answers = get(files);
  for (std::size_t i = 0; i < files.size(); ++i) {
    WebAnswer& answer = answers[i];
    const bool is_about_range = answer.status == 206 || answer.status == 416;
    if (!files[i].range || !is_about_range || complete_head(files[i], answer, get)) continue;
    // A single answer cannot mix two versions.
    files[i].range.reset();
    answer = std::move(get({files[i]}).front());
  }
  return answers;
}

}  // namespace tokserve::sources
