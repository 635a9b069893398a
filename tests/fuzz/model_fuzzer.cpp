// Loads the fuzzer's bytes as a tokenizer.json. It must be refused, or else work, and give the same
// tokens tuned, and from its stored tables, as plain.
#include <cstdlib>
#include <optional>
#include <vector>

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "tests/tokenizers/support.hpp"

namespace tokserve::test {
namespace {

std::optional<std::string> try_encode(const tokenizers::Tokenizer& tokenizer,
                                      const tokenizers::EncodeRequest& request) {
  try {
    return tokenizers::encode(tokenizer, request);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void use(const tokenizers::Tokenizer& plain, const tokenizers::Tokenizer& tuned) {
  tokenizers::EncodeRequest request =
      tokenizers::EncodeRequest::of("\x02 ab aab<s> A b, é\n世界 1234 ▁a abb ab ");
  request.samples[0].push_back({"b a"});
  const auto expected = try_encode(plain, request);
  request.step_bytes = 3;
  if (try_encode(tuned, request) != expected) std::abort();

  std::vector<tokenizers::TokenId> ids;
  for (tokenizers::TokenId id = 0; id < 20; ++id) {
    if (tuned.id_to_token(id)) ids.push_back(id);
  }
  if (!utf8::is_valid(tuned.decode(ids, true))) std::abort();
}

}  // namespace
}  // namespace tokserve::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  tokserve::tokenizers::ModelFiles files;
  files.tokenizer = {"tokenizer.json", std::string(reinterpret_cast<const char*>(data), size)};
  try {
    std::string tables;
    const auto tuned = tokserve::tokenizers::load_tokenizer(files, {}, &tables);
    const auto plain =
        tokserve::tokenizers::load_tokenizer(files, {tokserve::tokenizers::Kernel::kScalar, false});
    tokserve::test::use(*plain, *tuned);
    tokserve::test::use(*plain, *tokserve::tokenizers::restore_tokenizer(files, {}, tables));
  } catch (const tokserve::LoadError& error) {
    if (!std::string_view(error.what()).starts_with("tokenizer.json: ")) std::abort();
  }
  return 0;
}
