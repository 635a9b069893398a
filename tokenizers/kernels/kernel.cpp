#include "tokenizers/kernels/kernel.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "tokenizers/kernels/avx2/avx2.hpp"
#include "tokenizers/kernels/avx512/avx512.hpp"
#include "tokenizers/kernels/neon/neon.hpp"
#include "tokenizers/kernels/table.hpp"

namespace tokserve::tokenizers {
namespace {

constexpr KernelTable kScalarTable{.name = "scalar", .is_supported = [] { return true; }};

// Of those that a processor supports, a later one is faster.
constexpr std::array kKernels{Kernel(kScalarTable), Kernel(avx2::kTable), Kernel(avx512::kTable),
                              Kernel(neon::kTable)};

}  // namespace

constinit const Kernel Kernel::kScalar{kScalarTable};

bool is_supported(Kernel kernel) noexcept { return kernel->is_supported(); }

std::vector<Kernel> supported_kernels() {
  std::vector<Kernel> supported;
  std::ranges::copy_if(kKernels, std::back_inserter(supported), is_supported);
  return supported;
}

Kernel best_kernel() noexcept {
  return *std::find_if(kKernels.rbegin(), kKernels.rend(), is_supported);
}

std::string_view kernel_name(Kernel kernel) noexcept { return kernel->name; }

std::optional<Kernel> kernel_named(std::string_view name) noexcept {
  const auto* found = std::ranges::find(kKernels, name, kernel_name);
  return found != kKernels.end() ? std::optional(*found) : std::nullopt;
}

std::string kernel_names() {
  std::string names;
  for (const Kernel kernel : kKernels) names.append(names.empty() ? "" : "|").append(kernel->name);
  return names;
}

}  // namespace tokserve::tokenizers
