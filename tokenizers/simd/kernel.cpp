#include "tokenizers/simd/kernel.hpp"

namespace tokserve {

bool is_supported(Kernel kernel) noexcept {
  if (kernel == Kernel::kScalar) return true;
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
#else
  return false;
#endif
}

Kernel best_kernel() noexcept {
  return is_supported(Kernel::kAvx2) ? Kernel::kAvx2 : Kernel::kScalar;
}

std::string_view kernel_name(Kernel kernel) noexcept {
  return kernel == Kernel::kAvx2 ? "avx2" : "scalar";
}

std::optional<Kernel> kernel_named(std::string_view name) noexcept {
  for (const Kernel kernel : {Kernel::kScalar, Kernel::kAvx2}) {
    if (kernel_name(kernel) == name) return kernel;
  }
  return std::nullopt;
}

}  // namespace tokserve
