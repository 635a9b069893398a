#include "tokenizers/kernels/avx512/avx512.hpp"

#if defined(__x86_64__)

#include "tokenizers/kernels/avx2/avx2.hpp"
#include "tokenizers/kernels/avx512/bytes.hpp"
#include "tokenizers/kernels/avx512/home_slots.hpp"
#include "tokenizers/kernels/avx512/merge_lanes.hpp"
#include "tokenizers/kernels/avx512/number_lists.hpp"
#include "tokenizers/kernels/avx512/offsets.hpp"
#include "tokenizers/kernels/avx512/splitting.hpp"
#include "tokenizers/kernels/avx512/unescape.hpp"
#include "tokenizers/kernels/avx512/write_ids.hpp"

namespace tokserve::tokenizers::avx512 {
namespace {

bool has_instructions() {
  return avx2::kTable.is_supported() && __builtin_cpu_supports("avx512f") &&
         __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi") &&
         __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vpopcntdq");
}

}  // namespace

constinit const KernelTable kTable{
    .name = "avx512",
    .is_supported = has_instructions,
    .find_member = find_member,
    .find_members = find_members,
    .map_ascii = map_ascii,
    .split_words = split_words,
    .split_by_classes = split_by_classes,
    .split_at_cuts = split_at_cuts,
    .try_home_slots = try_home_slots,
    .write_ids = write_ids,
    .write_placed = write_placed,
    .resolve_origins = resolve_origins,
    .fill_byte_lane = fill_byte_lane,
    .merge_lanes = merge_lanes,
    .unescape_common = unescape_common,
    .append_numbers = append_list<IdList>,
    .append_offsets = append_list<OffsetList>,
};

}  // namespace tokserve::tokenizers::avx512

#else

constinit const tokserve::tokenizers::KernelTable tokserve::tokenizers::avx512::kTable{
    "avx512", [] { return false; }};

#endif
