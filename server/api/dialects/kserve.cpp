// KServe's routes for health and metadata.
#include "server/api/dialects/kserve.hpp"

#include <span>
#include <string>

#include "base/json_writer.hpp"
#include "base/utf8.hpp"
#include "base/version.hpp"
#include "server/api/answer_stream.hpp"
#include "server/api/dialects/dialect_routes.hpp"

namespace tokserve::api {
namespace {

void append_tensor_list(Output& out, std::span<const std::string_view> names,
                        std::string_view type_and_shape) {
  out.push_back('[');
  for (const std::string_view name : names) {
    append(out, R"({"name":)");
    append_json_string(out, name);
    append(out, type_and_shape);
    append(out, "},");
  }
  out.back() = ']';
}

void open_with_name(Output& out, const core::Model& model) {
  append(out, R"({"name":)");
  append_json_string(out, utf8::repair(model.name()));
}

}  // namespace

core::Model& kserve::model_of_path(Call& call) {
  constexpr std::string_view kVersion = "/versions/1";
  std::string_view name = call.name_in_path();
  if (name.ends_with(kVersion)) name.remove_suffix(kVersion.size());
  return call.note_model(call.models().find(http::percent_decoded(name)));
}

void answer_kserve_server(Call& call) {
  Output& out = call.response().body;
  append(out, R"({"name":"tokserve","version":)");
  append_json_string(out, version());
  append(out, R"(,"extensions":["binary_tensor_data"]})");
}

void answer_kserve_live(Call& call) { append(call.response().body, R"({"live":true})"); }

void answer_kserve_ready(Call& call) {
  // The specification's example of this body says "live".
  if (call.check_ready()) append(call.response().body, R"({"live":true,"ready":true})");
}

void answer_kserve_model_ready(Call& call) {
  const core::Model& model = kserve::model_of_path(call);
  if (!call.check_ready()) return;
  open_with_name(call.response().body, model);
  append(call.response().body, R"(,"ready":true})");
}

void answer_kserve_model(Call& call) {
  Output& out = call.response().body;
  open_with_name(out, kserve::model_of_path(call));
  append(out, R"(,"versions":["1"],"platform":"tokserve","inputs":)");
  append_tensor_list(out, kserve::kInputNames, R"(,"datatype":"BYTES","shape":[-1])");
  append(out, R"(,"outputs":)");
  append_tensor_list(out, kserve::kOutputNames, R"(,"datatype":"INT64","shape":[-1,-1])");
  out.push_back('}');
}

}  // namespace tokserve::api
