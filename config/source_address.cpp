#include "config/source_address.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <system_error>

#include "config/openai_names.hpp"
#include "config/values.hpp"

namespace tokserve::config {
namespace {

namespace fs = std::filesystem;

bool is_plain_name(std::string_view name) {
  return std::ranges::all_of(name, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '_' || letter == '.';
  });
}

// The hub's own rule. It also keeps a name from climbing out of the cache folder.
bool is_hub_word(std::string_view word) {
  return !word.empty() && word.front() != '.' && word.find("--") == std::string_view::npos &&
         is_plain_name(word);
}

bool is_hub_name(std::string_view name) {
  if (name.ends_with(".json")) return false;
  const std::size_t slash = name.find('/');
  return is_hub_word(name.substr(0, slash)) &&
         (slash == std::string_view::npos || is_hub_word(name.substr(slash + 1)));
}

// What follows OWNER/NAME/. It needs an extension, so that a mistyped folder stays a path.
bool is_hub_file(std::string_view path) {
  for (const fs::path& part : fs::path(path)) {
    if (part.empty() || part.string().starts_with('.') || part == "/") return false;
  }
  return fs::path(path).has_extension();
}

// A missing gpt-oss-20b.gguf must not pass for the model gpt-oss-20b.
bool looks_like_path(std::string_view source) {
  // In OpenAI's names, a digit follows every dot.
  const std::size_t dot = source.rfind('.');
  const bool has_extension =
      dot != std::string_view::npos && source.find_first_of("0123456789", dot) != dot + 1;
  return has_extension || source.find_first_of("/@") != std::string_view::npos;
}

// A link that leads nowhere, as to a volume that is not mounted, still shows that a path is meant.
fs::file_status status_of_link(std::string_view path) {
  std::error_code ignored;
  return fs::symlink_status(path, ignored);
}

bool has_sound_port(std::string_view host) {
  const std::size_t colon = host.rfind(':');
  return colon == std::string_view::npos || host.ends_with(']') ||
         host.find_first_not_of("0123456789", colon + 1) == std::string_view::npos;
}

// In "me:123/x@host" and "me:p@ss/x@host", what passes for a host and a path may be a password.
bool may_be_cut_in_password(std::string_view authority, std::string_view path) {
  return !authority.starts_with('[') && authority.find(':') != std::string_view::npos &&
         path.find('@') != std::string_view::npos;
}

}  // namespace

SourceAddress parse_source(std::string_view source) {
  using Kind = SourceAddress::Kind;
  if (source.find("://") != std::string_view::npos) return {Kind::kUrl, std::string(source), {}};

  SourceAddress as_path{Kind::kPath, std::string(source), {}};
  if (fs::exists(status_of_link(source))) return as_path;
  if (const std::string_view encoding = openai_encoding_for(source);
      !encoding.empty() && !looks_like_path(source)) {
    return {Kind::kOpenAi, std::string(source), std::string(encoding)};
  }

  constexpr std::size_t kNone = std::string_view::npos;
  const std::size_t at = source.find('@');
  const std::string_view path = source.substr(0, at);
  const std::size_t name_end = path.find('/', path.find('/') + 1);
  const std::string_view name = path.substr(0, name_end);
  const std::string_view file = name_end == kNone ? "" : path.substr(name_end + 1);
  const std::string_view revision = at == kNone ? "main" : source.substr(at + 1);
  const bool is_revision =
      !revision.empty() && revision.front() != '.' && revision.find("..") == kNone;
  if (!is_hub_name(name) || !is_revision || (name_end != kNone && !is_hub_file(file)))
    return as_path;
  // Else a mistyped folder would be fetched from whoever owns that name on the hub.
  const fs::file_status owner = status_of_link(name.substr(0, name.find('/')));
  if (at == kNone && (fs::is_directory(owner) || fs::is_symlink(owner))) {
    return {Kind::kPath, std::string(source), {}, /*hides_hub_name=*/true};
  }
  return {Kind::kHub, std::string(name), std::string(revision), false, std::string(file)};
}

std::string SourceAddress::default_name() const {
  if (kind == Kind::kHub || kind == Kind::kOpenAi)
    return file.empty() ? location : location + "/" + file;
  // Made absolute so that "." has a name.
  fs::path path = kind == Kind::kPath ? fs::absolute(location).lexically_normal()
                                      : fs::path(without_secrets(location));
  if (!path.has_filename()) path = path.parent_path();
  return path.filename().string();
}

UrlParts split_url(std::string_view url) {
  constexpr std::size_t kNone = std::string_view::npos;
  UrlParts parts;
  parts.scheme = lower_case(url.substr(0, url.find("://")));
  const bool is_bucket = parts.scheme == "gs" || parts.scheme == "s3";
  const std::string_view rest = url.substr(parts.scheme.size() + 3);

  std::string_view host = rest.substr(0, rest.find_first_of("/?#"));
  std::string_view path = rest.substr(host.size());
  if (may_be_cut_in_password(host, path)) return parts;
  if (const std::size_t at = host.rfind('@'); at != kNone) {
    parts.user = host.substr(0, at);
    host.remove_prefix(at + 1);
  }
  parts.is_well_formed = !host.empty() && (is_bucket ? parts.user.empty() && is_plain_name(host)
                                                     : has_sound_port(host));
  // What looks like a bad host may be the start of a password with a slash in it.
  if (!parts.is_well_formed) return parts;
  parts.host = host;

  if (!is_bucket) {
    path = path.substr(0, path.find('#'));
    if (const std::size_t mark = path.find('?'); mark != kNone) {
      parts.query = path.substr(mark + 1);
      path = path.substr(0, mark);
    }
  }
  if (path.starts_with('/')) path.remove_prefix(1);
  if (path.ends_with(".json")) {
    parts.file = path.substr(path.rfind('/') + 1);
    path.remove_suffix(parts.file.size());
  }
  parts.folder = path;
  parts.may_be_file = !path.empty() && !path.ends_with('/');
  if (parts.may_be_file) parts.folder += '/';
  return parts;
}

UrlParts UrlParts::as_file() const {
  const std::string path = folder.substr(0, folder.size() - 1);
  UrlParts parts = *this;
  parts.file = path.substr(path.rfind('/') + 1);
  parts.folder = path.substr(0, path.size() - parts.file.size());
  return parts;
}

std::string UrlParts::shown() const {
  if (!is_well_formed) return scheme + "://...";
  std::string url = scheme + "://" + host + "/" + folder + file;
  url.resize(std::min(url.size(), url.find('?')));
  if (url.ends_with('/')) url.pop_back();
  return url;
}

std::string without_secrets(std::string_view source) {
  return source.find("://") == std::string_view::npos ? std::string(source)
                                                      : split_url(source).shown();
}

}  // namespace tokserve::config
