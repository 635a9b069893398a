#include <algorithm>
#include <string_view>

#include "server/api/call.hpp"
#include "server/api/embedded_files.hpp"
#include "server/api/failure.hpp"
#include "server/api/routes/native_routes.hpp"

namespace tokserve::api {
namespace {

// Whatever is pasted into the page, the browser then runs no other script and calls no other host.
constexpr std::string_view kPageHeaders =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Cache-Control: no-cache\r\n";

constexpr std::string_view kPageFile = "index.html";

std::string_view content_type_of(std::string_view file_name) noexcept {
  if (file_name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (file_name.ends_with(".css")) return "text/css; charset=utf-8";
  return "text/html; charset=utf-8";
}

void refuse_file(Call& call) { call.fail({http::Status::kNotFound, "there is no such file"}); }

void send_playground_file(Call& call, std::string_view name) {
  const auto files = playground_files();
  const auto file = std::ranges::find(files, name, &EmbeddedFile::name);
  if (file == files.end()) return refuse_file(call);
  http::Response& response = call.response();
  response.content_type = content_type_of(name);
  response.headers = kPageHeaders;
  append(response.body, file->content);
}

}  // namespace

void answer_playground(Call& call) { send_playground_file(call, kPageFile); }

void answer_playground_file(Call& call) {
  const std::string_view name = call.name_in_path();
  if (name == kPageFile) return refuse_file(call);  // Its links are relative to the root.
  send_playground_file(call, name);
}

}  // namespace tokserve::api
