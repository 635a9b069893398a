#include "chat/values/authorship.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>

namespace tokserve::chat {
namespace {

constexpr auto kUsualRoles =
    std::to_array<std::string_view>({"user", "assistant", "tool", "system", "developer"});

}  // namespace

bool Authorship::Region::holds(std::string_view text) const noexcept {
  const std::less_equal<> is_at_most;
  return is_at_most(begin, text.data()) && is_at_most(text.data() + text.size(), end);
}

void Authorship::add(std::string_view text, tokenizers::Author author) {
  if (!text.empty()) insert({text.data(), text.data() + text.size(), nullptr, author});
}

void Authorship::add(std::string_view text, tokenizers::Author* authors) {
  insert({text.data(), text.data() + text.size(), authors, tokenizers::Author::kRequest});
}

void Authorship::insert(const Region& region) {
  regions_.insert(std::ranges::upper_bound(regions_, region.begin, {}, &Region::begin), region);
}

void Authorship::add_messages(Value messages) {
  for (const Value message : messages.items()) {
    const Value role = message.find("role");
    if (!role.is_string() || std::ranges::find(kUsualRoles, role.text()) == kUsualRoles.end()) {
      continue;
    }
    append_strings(role, tokenizers::Author::kTemplate);
    if (role.text() != "assistant") continue;
    for (const auto& [key, value] : message.entries()) {
      if (key.text() != "role") append_strings(value, tokenizers::Author::kAssistant);
    }
  }
  std::ranges::sort(regions_, {}, &Region::begin);
}

void Authorship::append_strings(Value value, tokenizers::Author author) {
  if (value.is_string() && !value.text().empty()) {
    const std::string_view text = value.text();
    regions_.push_back({text.data(), text.data() + text.size(), nullptr, author});
  } else if (value.is_list()) {
    for (const Value item : value.items()) append_strings(item, author);
  } else if (value.is_dict()) {
    for (const auto& [key, item] : value.entries()) {
      append_strings(key, author);
      append_strings(item, author);
    }
  }
}

const Authorship::Region* Authorship::find(std::string_view text) const noexcept {
  for (const Region& block : template_blocks_) {
    if (block.holds(text)) return &block;
  }
  if (regions_.empty()) return nullptr;
  const std::less_equal<> is_at_most;
  const auto starts_by_text = [&](std::size_t index) {
    return index < regions_.size() && is_at_most(regions_[index].begin, text.data());
  };
  // A template mostly goes through the request in order, so the search can often be spared.
  if (starts_by_text(latest_ + 1)) ++latest_;
  if (!starts_by_text(latest_) || starts_by_text(latest_ + 1)) {
    latest_ = 0;
    for (std::size_t count = regions_.size(); count > 1; count -= count / 2) {
      latest_ += is_at_most(regions_[latest_ + count / 2].begin, text.data()) ? count / 2 : 0;
    }
  }
  return regions_[latest_].holds(text) ? &regions_[latest_] : nullptr;
}

void Authorship::copy(std::string_view text, tokenizers::Author* out) const noexcept {
  const Region* region = find(text);
  if (region != nullptr && region->authors != nullptr) {
    std::memcpy(out, region->authors + (text.data() - region->begin), text.size());
  } else {
    tokenizers::fill_authors(out, text.size(),
                             region != nullptr ? region->author : tokenizers::Author::kRequest);
  }
}

std::optional<tokenizers::Author> Authorship::sole_author(std::string_view text) const noexcept {
  const Region* region = find(text);
  if (region == nullptr) return tokenizers::Author::kRequest;
  return region->authors == nullptr ? std::optional(region->author) : std::nullopt;
}

tokenizers::Author Authorship::of_first_byte(std::string_view text) const noexcept {
  tokenizers::Author author = tokenizers::Author::kRequest;
  copy(text.substr(0, 1), &author);
  return author;
}

}  // namespace tokserve::chat
