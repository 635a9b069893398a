#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// The index of Megatron's indexed data set. After its header come each sequence's length as an
// int32, each one's first byte in the .bin as an int64, and then as int64 each document's first
// sequence and the number of all sequences.
namespace tokserve::bulk::megatron {

inline constexpr std::string_view kMagic{"MMIDIDX\0\0", 9};
inline constexpr std::uint64_t kVersion = 1;

enum class IdType : std::uint8_t { kUint8 = 1, kInt16 = 3, kInt32 = 4, kInt64 = 5, kUint16 = 8 };

// It follows kMagic.
struct [[gnu::packed]] Header {
  std::uint64_t version = kVersion;
  IdType id_type = IdType::kInt32;
  std::uint64_t sequences = 0;
  std::uint64_t document_bounds = 0;  // One more than there are documents.
};

inline constexpr std::size_t kHeaderBytes = kMagic.size() + sizeof(Header);

// For the path of the ids, which ends in ".bin".
[[nodiscard]] inline std::string index_of(const std::string& path) {
  return path.substr(0, path.size() - 3) + "idx";
}

}  // namespace tokserve::bulk::megatron
