#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "config/settings.hpp"
#include "core/model.hpp"

// A WordPiece model so small that a test can spell out its answers:
//
//   0 [PAD]  1 [UNK]  2 [CLS]  3 [SEP]  4 a  5 b  6 c  7 d  8 ##s  9 é  10 "  11 😀
//
// A text becomes [CLS] A [SEP], and a pair [CLS] A [SEP] B [SEP], with type id 1 from B on.
namespace tokserve::test {

inline constexpr const char* kTinyConfig = R"({"model_max_length": 8, "cls_token": "[CLS]"})";

[[nodiscard]] std::string tiny_tokenizer_json();
[[nodiscard]] std::unique_ptr<core::Model> make_tiny_model(
    const config::ModelSettings& settings = {}, const std::string& config = kTinyConfig);

[[nodiscard]] std::string repeated(const std::string& text, std::size_t times);

}  // namespace tokserve::test
