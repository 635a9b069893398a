#include "tokenizers/kernels/avx2/avx2.hpp"

#if defined(__x86_64__)

#include "tokenizers/kernels/avx2/bytes.hpp"
#include "tokenizers/kernels/avx2/home_slots.hpp"
#include "tokenizers/kernels/avx2/merge_lanes.hpp"
#include "tokenizers/kernels/avx2/splitting.hpp"
#include "tokenizers/kernels/avx2/unescape.hpp"

namespace tokserve::tokenizers::avx2 {
namespace {

bool has_instructions() {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
}

}  // namespace

constinit const KernelTable kTable{
    .name = "avx2",
    .is_supported = has_instructions,
    .find_member = find_member,
    .find_members = find_members,
    .map_ascii = map_ascii,
    .split_words = split_words,
    .split_by_classes = split_by_classes,
    .split_at_cuts = split_at_cuts,
    .try_home_slots = try_home_slots,
    .merge_lanes = merge_lanes,
    .unescape_common = unescape_common,
};

}  // namespace tokserve::tokenizers::avx2

#else

constinit const tokserve::tokenizers::KernelTable tokserve::tokenizers::avx2::kTable{
    "avx2", [] { return false; }};

#endif
