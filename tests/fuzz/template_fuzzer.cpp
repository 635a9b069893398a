// Runs the fuzzer's bytes as a chat template. It must fail with a TemplateError, or else write
// valid UTF-8 in which the user's text is still the request's, and the same again on the memory
// that it has used.
#include <cstdint>
#include <cstdlib>
#include <string>

#include "base/utf8.hpp"
#include "chat/parse_json.hpp"
#include "chat/template.hpp"
#include "chat/values/runtime.hpp"

namespace tokserve::chat {
namespace {

constexpr std::string_view kFuzzedVariables = R"({
  "messages": [{"role": "user", "content": " Héllo\nΑΣ 世界😀 "},
               {"role": "assistant", "content": [{"text": "<a>"}], "n": null}],
  "s": "a,é, b", "l": [3, 1.5, true], "d": {"b": 1, "a": [{}]},
  "n": -9223372036854775808, "big": 18446744073709551616})";

std::string fuzzed_outcome(const Template& parsed, Value variables, Runtime& runtime) {
  runtime.reset({.steps = 50'000, .text_bytes = 100'000, .value_bytes = 1'000'000});
  try {
    runtime.authorship().add_messages(variables.find("messages"));
    const auto [text, authors, labelled] = parsed.render(variables, runtime);
    // Only the request has this character, unless the template has it or an escape for it.
    const bool may_write_it = parsed.source().find_first_of("\xE4\\") != std::string::npos;
    const std::size_t at = text.find("世");
    if (!may_write_it && at != std::string::npos && authors[at] != tokenizers::Author::kRequest)
      std::abort();
    return std::string(text);
  } catch (const TemplateError& error) {
    return error.located();
  }
}

void run_as_template(const std::string& source) {
  static Arena arena;
  static const Value variables = parse_json(kFuzzedVariables, arena).value();
  const Template parsed(source);
  Runtime runtime;
  const std::string first = fuzzed_outcome(parsed, variables, runtime);
  if (!utf8::is_valid(first)) std::abort();

  // A render that starts with memory in hand reaches its limits at another place.
  const bool may_differ = first.find("more than") != std::string::npos ||
                          source.find("strftime_now") != std::string::npos;
  if (!may_differ && fuzzed_outcome(parsed, variables, runtime) != first) std::abort();
}

}  // namespace
}  // namespace tokserve::chat

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tokserve::chat::run_as_template({reinterpret_cast<const char*>(data), size});
  return 0;
}
