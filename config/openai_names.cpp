#include "config/openai_names.hpp"

#include <algorithm>
#include <array>

namespace tokserve::config {
namespace {

struct NamesOfEncoding {
  std::string_view encoding;
  std::string_view models;  // With spaces between them. A * at the end stands for any text.
};

// The first match counts, so ft:gpt-4o* must come before ft:gpt-4*.
constexpr auto kOpenAiNames = std::to_array<NamesOfEncoding>({
    {"o200k_harmony", "gpt-oss-*"},
    {"o200k_base",
     "o1 o1-* o3 o3-* o4-mini o4-mini-* gpt-5* gpt-4.5-* gpt-4.1 gpt-4.1-* gpt-4o gpt-4o-* "
     "chatgpt-4o-* ft:gpt-4o*"},
    {"cl100k_base",
     "gpt-4 gpt-4-* gpt-3.5 gpt-3.5-turbo gpt-3.5-turbo-* gpt-35-turbo gpt-35-turbo-* "
     "davinci-002 babbage-002 text-embedding-ada-002 text-embedding-3-small "
     "text-embedding-3-large ft:gpt-4* ft:gpt-3.5-turbo* ft:davinci-002* ft:babbage-002*"},
    {"p50k_base",
     "text-davinci-003 text-davinci-002 code-davinci-002 code-davinci-001 code-cushman-002 "
     "code-cushman-001 davinci-codex cushman-codex"},
    {"p50k_edit", "text-davinci-edit-001 code-davinci-edit-001"},
    {"r50k_base",
     "gpt-2 davinci curie babbage ada text-davinci-001 text-curie-001 text-babbage-001 "
     "text-ada-001 text-similarity-davinci-001 text-similarity-curie-001 "
     "text-similarity-babbage-001 text-similarity-ada-001 text-search-davinci-doc-001 "
     "text-search-curie-doc-001 text-search-babbage-doc-001 text-search-ada-doc-001 "
     "code-search-babbage-code-001 code-search-ada-code-001"},
});

bool is_among_models(std::string_view name, std::string_view models) noexcept {
  while (!models.empty()) {
    const std::string_view model = models.substr(0, models.find(' '));
    if (model.ends_with('*') ? name.starts_with(model.substr(0, model.size() - 1)) : name == model)
      return true;
    models.remove_prefix(std::min(model.size() + 1, models.size()));
  }
  return false;
}

}  // namespace

std::string_view openai_encoding_for(std::string_view name) noexcept {
  for (const auto& [encoding, models] : kOpenAiNames) {
    if (name == encoding || is_among_models(name, models)) return encoding;
  }
  return {};
}

}  // namespace tokserve::config
