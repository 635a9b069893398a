#pragma once

#include <cstdint>

#include "tokenizers/kernels/kernel.hpp"
#include "tokenizers/normalizers/normalizer.hpp"

namespace tokserve::tokenizers {

enum class UnicodeForm : std::uint8_t { kNfd, kNfc, kNfkd, kNfkc };

[[nodiscard]] NormalizerPtr make_unicode_form(UnicodeForm form, Kernel kernel);

}  // namespace tokserve::tokenizers
