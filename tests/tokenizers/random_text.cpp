#include "tests/tokenizers/random_text.hpp"

#include <array>
#include <cstdlib>

namespace tokserve::tokenizers {

unsigned seed() {
  const char* chosen = std::getenv("TOKSERVE_TEST_SEED");
  return chosen != nullptr ? static_cast<unsigned>(std::stoul(chosen)) : 1;
}

std::string random_text(Random& random, std::size_t most_pieces) {
  static constexpr std::array kPlain = {" ",     " ", " ", "the", "dog", "a", "e", "THE",
                                        "Token", ".", ",", "\n",  "42",  "é", "世"};
  static constexpr std::array kAwkward = {
      "  ",
      "\t",
      "\r\n",
      "\r",
      "\n\n",
      " \n",
      "\x02",
      "\x0b",
      "\u00a0",
      "\u0085",
      "\u3000",
      "\u200d",
      "\ufeff",
      "\u00ad",
      "'",
      "'s",
      "'LL",
      "'re",
      "'ſ",
      "''",
      "/",
      "//",
      "!",
      "--",
      "_",
      "€",
      "。",
      "’",
      "7",
      "٣",
      "½",
      "²",
      "Ⅷ",
      "ǅ",
      "ʰ",
      "İ",
      "ß",
      "Я",
      "ж",
      "カ",
      "ー",
      "・",
      "\u3040",
      "\u3099",
      "\u9fa6",
      "ｶﾞ",
      "ﬁ",
      "…",
      "º",
      "\u0301",
      "\u0323",
      "\u0344",
      "\u094d",
      "क",
      "\u0600",
      "\u1112",
      "\u1161",
      "\u11ab",
      "가",
      "😀",
      "🇯",
      "𝐀",
      "Ԗ",
      "▁",
      "Ġ",
      "<s>",
      "</s>",
      "<mask>",
      "[MASK]",
      "<",
      "a b",
      "é!",
      "do",
      "x",
      "abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghij",
      "                                "};
  // A few kinds at a time, so that each often meets each other.
  std::array<const char*, 6> chosen{};
  for (const char*& piece : chosen) piece = pick(random, kAwkward);
  const auto awkward_in_eight = 1 + random() % 7;
  std::string text;
  for (std::size_t n = 1 + random() % most_pieces; n > 0; --n) {
    text += random() % 8 < awkward_in_eight ? pick(random, chosen) : pick(random, kPlain);
  }
  return text;
}

}  // namespace tokserve::tokenizers
