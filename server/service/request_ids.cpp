#include "server/service/request_ids.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <random>
#include <string_view>

namespace tokserve::service {
namespace {

constexpr std::size_t kLongestId = 128;

bool is_safe(std::string_view id) noexcept {
  const auto is_visible = [](char letter) { return letter > ' ' && letter <= '~'; };
  return !id.empty() && id.size() <= kLongestId && std::ranges::all_of(id, is_visible);
}

std::uint64_t random_start() {
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>()(device);
}

}  // namespace

RequestIds::RequestIds() : next_(random_start()) {}

void RequestIds::assign(http::Request& request) {
  const std::string_view given = request.header("x-request-id").value_or("");
  if (is_safe(given)) {
    request.id = given;
    return;
  }
  std::array<char, 2 * sizeof next_> digits{};
  request.id.assign(digits.data(), std::to_chars(digits.begin(), digits.end(), next_++, 16).ptr);
}

}  // namespace tokserve::service
