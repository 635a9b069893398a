#pragma once

#include <cstdint>

#include "tokenizers/kernels/neon/vectors.hpp"
#include "tokenizers/kernels/scalar/merge_steps.hpp"

namespace tokserve::tokenizers::neon {

struct MergeSteps : scalar::MergeSteps {
  static std::uint32_t least_of(const std::uint32_t* row, const std::uint32_t* last) noexcept {
    uint32x4_t least = vdupq_n_u32(Lane::kNoPair);
    do {
      const uint32x4x4_t pairs = vld1q_u32_x4(row);
      least = vminq_u32(least, vminq_u32(vminq_u32(pairs.val[0], pairs.val[1]),
                                         vminq_u32(pairs.val[2], pairs.val[3])));
    } while ((row += Lane::kRow) <= last);
    return vminvq_u32(least);
  }
};

[[gnu::flatten]] inline void merge_lanes(MergeRounds& rounds) noexcept { rounds.run<MergeSteps>(); }

}  // namespace tokserve::tokenizers::neon
