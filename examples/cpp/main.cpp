// The engine in process: a text and its tokens, a padded batch, and the windows of a long pair.
#include <cstddef>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <string>
#include <tokserve/tokenizer.hpp>
#include <vector>

namespace {

void show_tokens(const tokserve::Tokenizer& tokenizer) {
  const std::string text = "The café is open";
  const tokserve::Encoding encoding =
      tokenizer.encode(text, {.add_special_tokens = false,
                              .return_offsets_mapping = true,
                              .offset_unit = tokserve::OffsetUnit::kByte});
  for (std::size_t i = 0; i < encoding.input_ids.size(); ++i) {
    const auto [start, end] = encoding.offset_mapping[i];
    std::cout << "token " << encoding.input_ids[i] << ": " << text.substr(start, end - start)
              << '\n';
  }
  std::cout << "decoded: " << tokenizer.decode(encoding.input_ids) << '\n';
}

// A model without a pad token, such as GPT-2, also needs .pad_token.
void show_padding(const tokserve::Tokenizer& tokenizer) {
  const std::vector<tokserve::Encoding> batch = tokenizer.encode_batch(
      {"one", "one two three"},
      {.padding = tokserve::Padding::kLongest, .return_attention_mask = true});
  for (const tokserve::Encoding& row : batch) {
    std::cout << "mask:";
    for (const int is_token : row.attention_mask) std::cout << ' ' << is_token;
    std::cout << '\n';
  }
}

// As for question answering: each window has the whole question and a part of the context.
void show_windows(const tokserve::Tokenizer& tokenizer) {
  const tokserve::Encoding first = tokenizer.encode(
      {"When?", "The shop opens at nine in the morning and closes at six in the evening."},
      {.truncation = tokserve::Truncation::kOnlySecond,
       .max_length = 20,
       .return_overflowing_tokens = true,
       .stride = 2});
  std::cout << "window: " << tokenizer.decode(first.input_ids) << '\n';
  for (const tokserve::Encoding& window : first.overflowing) {
    std::cout << "window: " << tokenizer.decode(window.input_ids) << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: example MODEL_FOLDER\n";
    return EXIT_FAILURE;
  }
  try {
    const tokserve::Tokenizer tokenizer(argv[1]);
    show_tokens(tokenizer);
    show_padding(tokenizer);
    show_windows(tokenizer);
  } catch (const std::exception& error) {  // tokserve::LoadError or tokserve::InputError.
    std::cerr << error.what() << '\n';
    return EXIT_FAILURE;
  }
}
