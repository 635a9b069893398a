#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "base/version.hpp"
#include "core/option_table.hpp"
#include "server/api/call.hpp"
#include "server/api/embedded_files.hpp"
#include "server/api/routes/native_routes.hpp"

namespace tokserve::api {
namespace {

nlohmann::ordered_json schema_of(const core::OptionSchema& option) {
  std::string description(option.help);
  if (!option.shown_default.empty()) description.append(". Default: ").append(option.shown_default);
  nlohmann::ordered_json schema = {{"description", description + '.'}};
  switch (option.type) {
    case core::Option::Type::kBoolean: schema["type"] = {"boolean", "null"}; return schema;
    case core::Option::Type::kString: schema["type"] = {"string", "null"}; return schema;
    case core::Option::Type::kNumber:
      schema["type"] = {"integer", "null"};
      schema["minimum"] = 0;
      return schema;
    case core::Option::Type::kBooleanOrChoice: schema["enum"] = {true, false}; break;
    case core::Option::Type::kChoice: break;
  }
  for (const std::string_view choice : option.choices) schema["enum"].push_back(choice);
  schema["enum"].push_back(nullptr);
  return schema;
}

const char* schema_name_of(core::OptionGroup group) noexcept {
  switch (group) {
    case core::OptionGroup::kText: return "TextFields";
    case core::OptionGroup::kConversation: return "ConversationFields";
    case core::OptionGroup::kReading: return "ReadingOptions";
    case core::OptionGroup::kLength: return "LengthOptions";
    case core::OptionGroup::kOutput: break;
  }
  return "OutputOptions";
}

void add_option_schemas(nlohmann::ordered_json& schemas) {
  for (const core::Option& option : core::option_table()) {
    schemas[schema_name_of(option.group)]["properties"][std::string(option.name)] =
        schema_of(option);
  }
  for (const auto& option : core::chunk_option_table()) {
    // The file narrows what the row says.
    auto& property = schemas["ChunkRequest"]["properties"][std::string(option.name)];
    nlohmann::ordered_json schema = schema_of(option);
    if (property.is_object()) schema.update(property);
    property = schema;
  }
  // Some routes take these without the rest of their groups.
  schemas["OffsetUnit"] = schema_of(core::option_named("offset_unit"));
  schemas["ParseControlTokens"] = schema_of(core::option_named("parse_control_tokens"));
  schemas["ParseControlTokens"]["default"] = false;
}

std::string merge_openapi_files() {
  auto document = nlohmann::ordered_json::object();
  for (const EmbeddedFile& file : openapi_files()) {
    document.update(nlohmann::ordered_json::parse(file.content), /*merge_objects=*/true);
  }
  add_option_schemas(document["components"]["schemas"]);
  document["info"]["version"] = version();
  return document.dump();
}

}  // namespace

void answer_openapi(Call& call) {
  static const std::string kDocument = merge_openapi_files();
  append(call.response().body, kDocument);
}

}  // namespace tokserve::api
