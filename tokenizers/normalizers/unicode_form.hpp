#pragma once

#include <cstdint>

#include "tokenizers/kernels/kernel.hpp"
#include "tokenizers/normalizers/normalizer.hpp"

namespace tokserve::tokenizers {

// The first four are those of Unicode 9, as in the reference. Python 3.11 has Unicode 14.
enum class UnicodeForm : std::uint8_t { kNfd, kNfc, kNfkd, kNfkc, kNfcOfUnicode14 };

[[nodiscard]] NormalizerPtr make_unicode_form(UnicodeForm form, Kernel kernel);

}  // namespace tokserve::tokenizers
