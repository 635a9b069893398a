// Loads the fuzzer's bytes as the config files of a test tokenizer, with a tab between files. They
// must be refused, or else give the same tokens from stored tables as when built.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "tests/tokenizers/support.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using tokserve::tokenizers::model_files;
  static const std::array kBases = {model_files("wordpiece"), model_files("byte_bpe"),
                                    model_files("sentencepiece_bpe")};
  tokserve::tokenizers::ModelFiles files = kBases[size % kBases.size()];
  std::string_view rest(reinterpret_cast<const char*>(data), size);
  for (auto* file :
       {&files.tokenizer_config, &files.special_tokens_map, &files.added_tokens, &files.config}) {
    const std::string_view content = rest.substr(0, rest.find('\t'));
    rest.remove_prefix(std::min(content.size() + 1, rest.size()));
    if (!content.empty()) *file = {"config", std::string(content)};
  }
  try {
    std::string tables;
    const auto built = tokserve::tokenizers::load_tokenizer(files, {}, &tables);
    const auto request = tokserve::tokenizers::EncodeRequest::of("The <x> é<s> [MASK] 世界");
    const std::string row = tokserve::tokenizers::encode(*built, request);
    if (tokserve::tokenizers::encode(*tokserve::tokenizers::restore_tokenizer(files, {}, tables),
                                     request) != row)
      std::abort();
  } catch (const tokserve::LoadError&) {
    return -1;
  }
  return 0;
}
