#pragma once

#include <cstdint>

#include "tokenizers/normalizers/normalizer.hpp"
#include "tokenizers/simd/kernel.hpp"

namespace tokserve {

enum class UnicodeForm : std::uint8_t { kNfd, kNfc, kNfkd, kNfkc };

[[nodiscard]] NormalizerPtr make_unicode_form(UnicodeForm form, Kernel kernel);

}  // namespace tokserve
