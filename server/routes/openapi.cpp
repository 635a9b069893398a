#include <nlohmann/json.hpp>
#include <string>

#include "server/call.hpp"
#include "server/embedded_files.hpp"
#include "server/routes/handlers.hpp"
#include "server/version.hpp"

namespace tokserve {
namespace {

std::string merge_openapi_files() {
  auto document = nlohmann::ordered_json::object();
  for (const EmbeddedFile& file : openapi_files()) {
    document.update(nlohmann::ordered_json::parse(file.content), /*merge_objects=*/true);
  }
  document["info"]["version"] = version();
  return document.dump();
}

}  // namespace

void answer_openapi(Call& call) {
  static const std::string kDocument = merge_openapi_files();
  append(call.response().body, kDocument);
}

}  // namespace tokserve
