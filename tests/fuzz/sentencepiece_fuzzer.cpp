// Lays the fuzzer's bytes over a SentencePiece model. It must be refused, or else work, and give
// the same tokens tuned, and from its stored tables, as plain.
#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "tests/tokenizers/support.hpp"

namespace tokserve::tokenizers {
namespace {

std::string trained(const std::string& name) {
  return read_model_files(TOKSERVE_TEST_DATA "/sentencepiece/" + name + ".model").tokenizer.content;
}

// The first byte picks a model and what to do: append the rest, which adds pieces and overrides
// settings; keep only the first piece before it; or overwrite bytes, each after its place.
std::string damaged(std::string_view input) {
  static const std::array kBases = {trained("unigram_mapped"), trained("bpe_mapped"),
                                    trained("unigram_odd_rules"), trained("bpe_blank_symbols")};
  const std::size_t choice = utf8::byte(input[0]);
  std::string model = kBases[choice % kBases.size()];
  input.remove_prefix(1);
  const std::size_t way = choice / kBases.size() % 3;
  if (way == 0) return model.append(input);
  if (way == 1) return model.substr(0, 2 + std::size_t{utf8::byte(model[1])}).append(input);
  for (; input.size() >= 3; input.remove_prefix(3)) {
    const std::size_t place = std::size_t{utf8::byte(input[0])} << 8U | utf8::byte(input[1]);
    model[4 + place % (model.size() - 4)] = input[2];
  }
  return model;
}

std::optional<std::string> try_encode(const Tokenizer& tokenizer, const EncodeRequest& request) {
  try {
    return encode(tokenizer, request);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void use(const Tokenizer& plain, const Tokenizer& tuned) {
  EncodeRequest request = EncodeRequest::of("\x02 The dog  --a<s> e\u0301ｶﾞ\n世界Ԗ 12 ▁a then ab ");
  request.options.token_strings = false;
  const auto expected = try_encode(plain, request);
  request.step_bytes = 3;
  if (try_encode(tuned, request) != expected) std::abort();

  std::vector<TokenId> ids;
  for (TokenId id = 0; id < 500; ++id) {
    if (tuned.id_to_token(id)) ids.push_back(id);
  }
  try {
    if (!utf8::is_valid(tuned.decode(ids, false))) std::abort();
  } catch (const InputError&) {
    return;  // A denormalizer may make a text too long.
  }
}

void try_model(std::string content) {
  try {
    const ModelFiles files = assemble_model_files(
        {{std::string(ModelFiles::kTokenizerName), {"spiece.model", std::move(content)}}}, ".");
    std::string tables;
    const auto tuned = load_tokenizer(files, {}, &tables);
    const auto plain = load_tokenizer(files, {Kernel::kScalar, false});
    use(*plain, *tuned);
    use(*plain, *restore_tokenizer(files, {}, tables));
  } catch (const LoadError& error) {
    if (!std::string_view(error.what()).starts_with("spiece.model: ")) std::abort();
  }
}

}  // namespace
}  // namespace tokserve::tokenizers

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size > 0) {
    tokserve::tokenizers::try_model(
        tokserve::tokenizers::damaged({reinterpret_cast<const char*>(data), size}));
  }
  return 0;
}
