find_package(ICU REQUIRED COMPONENTS uc)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(simdjson REQUIRED)

tokserve_layer(tokserve_chat
  builtins/access.cpp
  builtins/builtin.cpp
  builtins/format_fields.cpp
  builtins/global_functions.cpp
  builtins/jinja_tests.cpp
  builtins/lazy_filters.cpp
  builtins/object_methods.cpp
  builtins/sequence_filters.cpp
  builtins/slices.cpp
  builtins/string_methods.cpp
  builtins/string_search_methods.cpp
  builtins/text_filters.cpp
  builtins/value_filters.cpp
  chat_templates.cpp
  continuation.cpp
  families/deepseek_dsml.cpp
  families/deepseek_v32.cpp
  families/deepseek_v4.cpp
  families/family.cpp
  families/harmony.cpp
  families/harmony_functions.cpp
  families/messages.cpp
  families/mistral.cpp
  families/mistral_checks.cpp
  families/mistral_format.cpp
  families/prompt_writer.cpp
  find_control_tokens.cpp
  message_rule.cpp
  parse_json.cpp
  probes.cpp
  prompt_renderer.cpp
  python/arithmetic.cpp
  python/characters.cpp
  python/comparison.cpp
  python/formatting.cpp
  python/numbers.cpp
  python/objects.cpp
  python/printing.cpp
  python/strings.cpp
  python/write_json.cpp
  render/calls.cpp
  render/expressions.cpp
  render/statements.cpp
  syntax/content_loops.cpp
  syntax/expression_parser.cpp
  syntax/lexer.cpp
  syntax/literals.cpp
  syntax/operand_parser.cpp
  syntax/scopes.cpp
  syntax/statement_parser.cpp
  template.cpp
  transcript.cpp
  values/arena.cpp
  values/authorship.cpp
  values/runtime.cpp
  values/template_error.cpp
  wide_numbers.cpp)
target_link_libraries(tokserve_chat
  PUBLIC tokserve_tokenizers
  PRIVATE ICU::uc nlohmann_json::nlohmann_json simdjson::simdjson)
