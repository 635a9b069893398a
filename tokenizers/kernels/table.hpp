#pragma once

#include <string_view>

#include "base/json_writer.hpp"
#include "tokenizers/kernels/kernel.hpp"
#include "tokenizers/kernels/scalar/scalar.hpp"

namespace tokserve::tokenizers {

// What an instruction set provides. Each entry does what the scalar function of its name does, and
// is that function unless the set has a faster one. A call takes a text, a stretch of one or a
// batch of words, so that the loops within it are compiled as a whole.
//
// A new set is a folder that fills in a table, and its place in kernel.cpp and CMakeLists.txt.
struct KernelTable {
  std::string_view name;
  bool (*is_supported)();

  decltype(&scalar::find_member) find_member = scalar::find_member;
  decltype(&scalar::find_members) find_members = scalar::find_members;
  decltype(&scalar::map_ascii) map_ascii = scalar::map_ascii;
  decltype(&scalar::split_words) split_words = scalar::split_words;
  decltype(&scalar::split_by_classes) split_by_classes = scalar::split_by_classes;
  decltype(&scalar::split_at_cuts) split_at_cuts = scalar::split_at_cuts;
  decltype(&scalar::try_home_slots) try_home_slots = scalar::try_home_slots;
  decltype(&scalar::write_ids) write_ids = scalar::write_ids;
  decltype(&scalar::write_placed) write_placed = scalar::write_placed;
  decltype(&scalar::resolve_origins) resolve_origins = scalar::resolve_origins;
  decltype(&scalar::fill_byte_lane) fill_byte_lane = scalar::fill_byte_lane;
  decltype(&scalar::merge_lanes) merge_lanes = scalar::merge_lanes;
  decltype(&scalar::unescape_common) unescape_common = scalar::unescape_common;
  decltype(&tokserve::append_numbers) append_numbers = tokserve::append_numbers;
  decltype(&tokserve::append_offsets) append_offsets = tokserve::append_offsets;
};

}  // namespace tokserve::tokenizers
