#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tokserve::tokenizers {

struct KernelTable;

// The hot loops for one instruction set, called as kernel->split_words(...) with table.hpp. All
// kernels give the same answers. It is a pointer to a constant, for any thread to copy and use.
class Kernel {
 public:
  static const Kernel kScalar;

  constexpr explicit Kernel(const KernelTable& table) noexcept : table_(&table) {}

  [[nodiscard]] const KernelTable* operator->() const noexcept { return table_; }
  [[nodiscard]] bool operator==(const Kernel&) const noexcept = default;

 private:
  const KernelTable* table_;
};

// Whether this processor has its instructions. No other kernel may be called.
[[nodiscard]] bool is_supported(Kernel kernel) noexcept;
[[nodiscard]] std::vector<Kernel> supported_kernels();  // From the scalar one to the best.
[[nodiscard]] Kernel best_kernel() noexcept;

// Every build knows every name, whatever the processor.
[[nodiscard]] std::string_view kernel_name(Kernel kernel) noexcept;
[[nodiscard]] std::optional<Kernel> kernel_named(std::string_view name) noexcept;
[[nodiscard]] std::string kernel_names();  // With "|" between them.

}  // namespace tokserve::tokenizers
