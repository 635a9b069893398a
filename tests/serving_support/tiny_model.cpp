#include "tests/serving_support/tiny_model.hpp"
#include "core/loading/build_tokenizer.hpp"

namespace tokserve::test {

std::string tiny_tokenizer_json() {
  std::string added;
  int id = 0;
  for (const std::string token : {"[PAD]", "[UNK]", "[CLS]", "[SEP]"}) {
    if (id > 0) added += ',';
    added += R"({"id": )" + std::to_string(id++) + R"(, "content": ")" + token +
             R"(", "special": true, "normalized": false,
                   "single_word": false, "lstrip": false, "rstrip": false})";
  }
  return R"({
    "version": "1.0",
    "added_tokens": [)" +
         added + R"(],
    "pre_tokenizer": {"type": "BertPreTokenizer"},
    "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 2], "sep": ["[SEP]", 3]},
    "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": false},
    "model": {
      "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
      "max_input_chars_per_word": 100,
      "vocab": {"[PAD]": 0, "[UNK]": 1, "[CLS]": 2, "[SEP]": 3, "a": 4, "b": 5, "c": 6, "d": 7,
                "##s": 8, "é": 9, "\"": 10, "😀": 11}}})";
}

std::unique_ptr<core::Model> make_tiny_model(const config::ModelSettings& settings,
                                             const std::string& config) {
  sources::FetchedModel fetched;
  fetched.source = "memory";
  fetched.files.tokenizer = {"tokenizer.json", tiny_tokenizer_json()};
  fetched.files.tokenizer_config = {"tokenizer_config.json", config};
  config::Settings uncached;
  uncached.compiled_cache = false;
  uncached.kernel = tokenizers::best_kernel();
  return std::make_unique<core::Model>(settings, fetched,
                                       core::build_tokenizer(fetched.files, settings, uncached),
                                       core::RequestOptions());
}

std::string repeated(const std::string& text, std::size_t times) {
  std::string result;
  result.reserve(text.size() * times);
  for (std::size_t i = 0; i < times; ++i) result += text;
  return result;
}

}  // namespace tokserve::test
