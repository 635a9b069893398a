#include "tokenizers/kernels/neon/neon.hpp"

#if defined(__aarch64__)

#include "tokenizers/kernels/neon/bytes.hpp"
#include "tokenizers/kernels/neon/merge_lanes.hpp"
#include "tokenizers/kernels/neon/splitting.hpp"
#include "tokenizers/kernels/neon/unescape.hpp"

namespace tokserve::tokenizers::neon {

// A word's key is one vector here, and two scalar registers hold it as well, so the home slots are
// tried by the scalar code.
constinit const KernelTable kTable{
    .name = "neon",
    .is_supported = [] { return true; },
    .find_member = find_member,
    .find_members = find_members,
    .map_ascii = map_ascii,
    .split_words = split_words,
    .split_by_classes = split_by_classes,
    .split_at_cuts = split_at_cuts,
    .merge_lanes = merge_lanes,
    .unescape_common = unescape_common,
};

}  // namespace tokserve::tokenizers::neon

#else

constinit const tokserve::tokenizers::KernelTable tokserve::tokenizers::neon::kTable{
    "neon", [] { return false; }};

#endif
