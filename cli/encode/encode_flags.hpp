#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bulk/input_files.hpp"
#include "bulk/packing.hpp"
#include "cli/bulk/bulk_flags.hpp"
#include "cli/bulk/option_flags.hpp"
#include "cli/bulk/output_name.hpp"
#include "cli/encode/conversation_flags.hpp"

namespace tokserve::cli {

enum class EncodeFormat : std::uint8_t {
  kJsonLines,
  kNpy,
  kParquet,
  kArrow,
  kArrowStream,
  kMegatron,
  kDatatrove,
  kCounts,
  kTokens
};

// What `encode` is told.
struct EncodeFlags : BulkFlags {
  std::optional<EncodeFormat> format;
  std::optional<std::string> pair_field;
  std::vector<std::string> texts;
  std::optional<std::string> text_pair;
  ConversationFlags conversations;
  OptionFlags options;

  bool appends_eos = false;
  std::optional<std::string> eos_token;
  std::optional<bulk::Packing::Strategy> pack;
  bool returns_position_ids = false;

  // The rows write to this, which must outlive them.
  [[nodiscard]] std::vector<config::Setting> main_table();
  [[nodiscard]] std::vector<config::Setting> training_table();

  [[nodiscard]] EncodeFormat chosen_format() const;
  [[nodiscard]] OutputKind output_kind() const;
};

// Fills in `flags`, and returns the inputs. Throws SettingsError or BulkError.
[[nodiscard]] bulk::InputList read_encode_arguments(std::span<const std::string> arguments,
                                                    EncodeFlags& flags);

}  // namespace tokserve::cli
