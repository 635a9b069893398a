#pragma once

#include <arm_neon.h>

#include <cstdint>

namespace tokserve::tokenizers::neon {

inline uint8x16_t load(const void* bytes) noexcept {
  return vld1q_u8(static_cast<const std::uint8_t*>(bytes));
}

inline void store(void* bytes, uint8x16_t values) noexcept {
  vst1q_u8(static_cast<std::uint8_t*>(bytes), values);
}

// 64 bytes, dealt out in turn: vector k has the bytes k, k + 4, k + 8 and so on.
inline uint8x16x4_t load_dealt(const void* bytes) noexcept {
  return vld4q_u8(static_cast<const std::uint8_t*>(bytes));
}

// A bit for each of those bytes, in the order of the text, from test(), which gives all ones or 0.
// No instruction gathers such bits, but shifts can stack four neighbours' into a nibble.
template <typename Test>
std::uint64_t bits_where(const uint8x16x4_t& dealt, Test test) noexcept {
  const uint8x16_t earlier = vsriq_n_u8(test(dealt.val[1]), test(dealt.val[0]), 1);
  const uint8x16_t later = vsriq_n_u8(test(dealt.val[3]), test(dealt.val[2]), 1);
  const uint8x16_t nibbles = vsriq_n_u8(later, earlier, 2);
  const uint8x16_t doubled = vsriq_n_u8(nibbles, nibbles, 4);
  return vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(doubled), 4)), 0);
}

// A value for each ASCII byte.
class AsciiTable {
 public:
  explicit AsciiTable(const std::uint8_t* values) noexcept
      : low_(vld1q_u8_x4(values)), high_(vld1q_u8_x4(values + 64)) {}

  // Any other byte gets what `others` has in its place.
  [[nodiscard]] uint8x16_t look_up(uint8x16_t bytes, uint8x16_t others) const noexcept {
    return vqtbx4q_u8(vqtbx4q_u8(others, low_, bytes), high_, vsubq_u8(bytes, vdupq_n_u8(64)));
  }

 private:
  uint8x16x4_t low_;
  uint8x16x4_t high_;
};

}  // namespace tokserve::tokenizers::neon
