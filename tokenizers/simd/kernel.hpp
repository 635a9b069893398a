#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace tokserve {

// The instruction set that scans text. All kernels give the same answers.
enum class Kernel : std::uint8_t { kScalar, kAvx2 };

[[nodiscard]] bool is_supported(Kernel kernel) noexcept;  // By this processor.
[[nodiscard]] Kernel best_kernel() noexcept;

[[nodiscard]] std::string_view kernel_name(Kernel kernel) noexcept;  // "scalar" or "avx2".
[[nodiscard]] std::optional<Kernel> kernel_named(std::string_view name) noexcept;

}  // namespace tokserve
