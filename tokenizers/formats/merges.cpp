#include "tokenizers/formats/merges.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <string_view>

#include "base/errors.hpp"
#include "base/messages.hpp"

namespace tokserve::tokenizers {

std::vector<Merge> resolve_merges(const StringList& names, const Vocabulary& vocabulary,
                                  std::size_t prefix_size) {
  constexpr std::size_t kBatch = 64;
  const std::size_t count = names.size() / 2;
  std::vector<Merge> merges;
  merges.reserve(count);
  std::array<std::string, kBatch> joined;
  std::array<std::string_view, 3 * kBatch> tokens;
  std::array<TokenId, 3 * kBatch> ids{};
  while (merges.size() < count) {
    const std::size_t size = std::min(kBatch, count - merges.size());
    for (std::size_t i = 0; i < size; ++i) {
      const std::string_view left = tokens[3 * i] = names[2 * (merges.size() + i)];
      const std::string_view right = tokens[3 * i + 1] = names[2 * (merges.size() + i) + 1];
      // The list holds them side by side.
      tokens[3 * i + 2] =
          prefix_size == 0
              ? std::string_view(left.begin(), right.end())
              : joined[i].assign(left).append(right.substr(std::min(prefix_size, right.size())));
    }
    vocabulary.find_all(std::span(tokens).first(3 * size), std::span(ids).first(3 * size));
    for (std::size_t i = 0; i < 3 * size; ++i) {
      if (ids[i] == kNoToken) {
        throw LoadError("model.merges[" + std::to_string(merges.size()) + "]: the token " +
                        in_quotes(tokens[i]) + " is not in the vocabulary");
      }
      if (i % 3 == 2) merges.push_back({ids[i - 2], ids[i - 1], ids[i]});
    }
  }
  return merges;
}

}  // namespace tokserve::tokenizers
