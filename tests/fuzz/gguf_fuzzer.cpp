// Takes the fuzzer's bytes as changes to a GGUF file, since it would hardly find a whole one. The
// result must be refused by name, or else work, and the same tuned and from its stored tables as
// plain.
#include <array>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "base/utf8.hpp"
#include "tests/tokenizers/support.hpp"
#include "tokenizers/formats/gguf/metadata.hpp"

namespace tokserve::tokenizers {
namespace {

// The first byte picks a file, or none. Each three after it are a place and its new byte.
std::string changed_file(std::string_view changes) {
  constexpr std::array kNames = {"bpe_lacking_bytes", "spaced_bpe", "spm", "ugm", "wpm"};
  const std::size_t choice = utf8::byte(changes[0]) % (kNames.size() + 1);
  changes.remove_prefix(1);
  if (choice == kNames.size()) return std::string("GGUF\3\0\0\0", 8).append(changes);
  std::ifstream in(TOKSERVE_TEST_DATA "/gguf/" + std::string(kNames[choice]) + ".gguf");
  std::string file(std::istreambuf_iterator<char>(in), {});
  for (; changes.size() >= 3; changes.remove_prefix(3)) {
    const std::size_t place = utf8::byte(changes[0]) * 256U + utf8::byte(changes[1]);
    file[4 + place % (file.size() - 4)] = changes[2];
  }
  return file;
}

std::optional<std::string> try_encode(const Tokenizer& tokenizer, std::size_t step_bytes) {
  EncodeRequest request =
      EncodeRequest::of("\x02 the dog's<s> A b, é\n\n世界 1234 ▁a@@q@@@z\t\t\t\t</s>  then ");
  request.step_bytes = step_bytes;
  try {
    return encode(tokenizer, request);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void load_and_use(const std::string& content) {
  const ModelFiles files = assemble_model_files({{"tokenizer.json", {"a.gguf", content}}}, ".");
  if (gguf::metadata_length(content) > content.size()) std::abort();
  std::string tables;
  const auto tuned = load_tokenizer(files, {}, &tables);
  const auto expected = try_encode(*load_tokenizer(files, {Kernel::kScalar, false}), SIZE_MAX);
  if (try_encode(*tuned, 3) != expected) std::abort();
  if (try_encode(*restore_tokenizer(files, {}, tables), 3) != expected) std::abort();

  std::vector<TokenId> ids;
  for (TokenId id = 0; tuned->id_to_token(id); ++id) ids.push_back(id);
  if (!utf8::is_valid(tuned->decode(ids, true))) std::abort();
}

}  // namespace
}  // namespace tokserve::tokenizers

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using tokserve::tokenizers::changed_file;
  if (size == 0) return 0;
  try {
    tokserve::tokenizers::load_and_use(changed_file({reinterpret_cast<const char*>(data), size}));
  } catch (const tokserve::LoadError& error) {
    if (!std::string_view(error.what()).starts_with("a.gguf: ")) std::abort();
  }
  return 0;
}
