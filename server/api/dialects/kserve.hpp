#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "server/api/call.hpp"

// What the routes of KServe's Open Inference Protocol (v2) share.
namespace tokserve::api::kserve {

inline constexpr std::array<std::string_view, 2> kInputNames = {"text", "text_pair"};

enum class Tensor : std::uint8_t { kInputIds, kAttentionMask, kTokenTypeIds };
inline constexpr std::array<std::string_view, 3> kOutputNames = {"input_ids", "attention_mask",
                                                                 "token_type_ids"};

// The model that the path names, with or without its one version. Throws UnknownModel.
[[nodiscard]] core::Model& model_of_path(Call& call);

}  // namespace tokserve::api::kserve
