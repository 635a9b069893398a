#include "server/api/dialects/tokenize_dialects.hpp"

#include <algorithm>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "server/api/dialects/dialect_routes.hpp"

namespace tokserve::api {
namespace {

struct TextKey {
  std::string_view name;
  std::unique_ptr<EncodeAdapter> (*make_dialect)();  // Null for a native key.
};

constexpr auto kTextKeys = std::to_array<TextKey>({
    {"text", nullptr},
    {"conversation", nullptr},
    {"prompt", make_vllm_tokenize},
    {"messages", make_vllm_tokenize},
    {"content", make_llama_tokenize},
    {"inputs", make_tei_tokenize},
});

}  // namespace

EncodeAdapter* TokenizeDialects::find(core::JsonValue body) {
  static_assert(kTextKeys.size() == kKeyCount);
  const TextKey* found = nullptr;
  body.for_each_member([&](std::string_view name, core::JsonValue value) {
    const auto* key = std::ranges::find(kTextKeys, name, &TextKey::name);
    if (key == kTextKeys.end() || key == found || value.is_null()) return;
    if (found != nullptr) {
      throw InputError(
          "send " + std::string(found->name) + " or " + std::string(name) + ", not both",
          std::string(name));
    }
    found = key;
  });
  if (found == nullptr || found->make_dialect == nullptr) return nullptr;

  std::unique_ptr<EncodeAdapter>& dialect =
      made_[static_cast<std::size_t>(found - kTextKeys.data())];
  if (!dialect) dialect = found->make_dialect();
  return dialect.get();
}

std::size_t TokenizeDialects::allocated_bytes() const noexcept {
  std::size_t bytes = 0;
  for (const auto& dialect : made_) bytes += dialect ? dialect->allocated_bytes() : 0;
  return bytes;
}

}  // namespace tokserve::api
