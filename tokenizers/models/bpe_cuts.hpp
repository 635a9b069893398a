#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "base/utf8.hpp"
#include "tokenizers/models/bpe.hpp"
#include "tokenizers/models/piece_definition.hpp"

namespace tokserve::tokenizers {

// Where a word can be cut without changing its BPE tokens: between two characters that no merge
// joins. It makes cacheable words for the models whose files define none.
class BpeCuts {
 public:
  // For text whose spaces are yet to be spelled as `space_marker`, which may be a space itself.
  // Gives nothing if the model's options make cuts unsafe.
  [[nodiscard]] static std::optional<BpeCuts> find(const BpeDefinition& bpe, char32_t space_marker,
                                                   Kernel kernel);
  // Between two characters that no piece joins, which holds for Unigram too.
  [[nodiscard]] static BpeCuts find(const PieceDefinition& bpe, char32_t space_marker,
                                    Kernel kernel);

  // Takes the last byte before the cut and the first after it.
  [[nodiscard]] bool allows(char before, char after) const noexcept {
    return is_cut_[index(before, after)] != 0;
  }

  // Appends the parts of text[word.begin, word.end), cut wherever it can be. `text` is padded as a
  // TextView is.
  void split(std::string_view text, Span word, Buffer<Span>& parts) const;

  void use(Kernel kernel) noexcept { kernel_ = kernel; }
  static void tables(auto& self, auto& archive) { archive(self.is_cut_); }

 private:
  // All the cuts that no unknown token crosses. knows() is asked about ASCII.
  [[nodiscard]] static BpeCuts between_characters(bool knows_all, Kernel kernel,
                                                  const std::function<bool(char32_t)>& knows);
  // Forbids the cut between two texts that may become one token.
  void join(std::string_view left, std::string_view right, std::string_view marker);

  static std::size_t index(char before, char after) noexcept {
    return std::size_t{utf8::byte(after)} << 8U | utf8::byte(before);
  }

  std::vector<std::uint8_t> is_cut_ = std::vector<std::uint8_t>(1U << 16U);
  Kernel kernel_ = Kernel::kScalar;
};

}  // namespace tokserve::tokenizers
