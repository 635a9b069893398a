#include "chat/values/authorship.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>

#include "chat/values/turn_authors.hpp"

namespace tokserve::chat {
namespace {

constexpr auto kUsualRoles =
    std::to_array<std::string_view>({"user", "assistant", "tool", "system", "developer"});

// Some formats keep a tool's result among the parts of the assistant's message.
bool is_tool_result(Value part) noexcept {
  const Value type = part.find("type");
  return type.is_string() && (type.text().ends_with("tool_result") ||
                              type.text() == "tool_response" || type.text() == "tool_outputs");
}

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

bool Authorship::append_role(Value message) {
  const Value role = message.find("role");
  if (!role.is_string() || std::ranges::find(kUsualRoles, role.text()) == kUsualRoles.end()) {
    return false;
  }
  append_strings(role, tokenizers::Author::kTemplate);
  return role.text() == "assistant";
}

void Authorship::add_messages(Value messages) {
  for (const Value message : messages.items()) {
    if (!append_role(message)) continue;
    for (const auto& [key, value] : message.entries()) {
      if (key.text() == "role") continue;
      append_member(key.text(), value, tokenizers::Author::kAssistant,
                    tokenizers::Author::kRequest);
    }
  }
  std::ranges::sort(regions_, {}, &Region::begin);
}

void Authorship::add_turns(Value messages, Value tools, Value documents) {
  std::size_t turns = 0;
  for (const Value message : messages.items()) {
    const bool is_assistants = append_role(message);
    for (const auto& [key, value] : message.entries()) {
      if (key.text() == "role") continue;
      if (is_assistants) {
        append_member(key.text(), value, speech_author(turns), other_role_author(turns + 1));
      } else {
        append_strings(value, other_role_author(turns));
      }
    }
    if (is_assistants) ++turns;
  }
  append_strings(tools, kInstructions);
  append_strings(documents, kInstructions);
  std::ranges::sort(regions_, {}, &Region::begin);
}

void Authorship::append_member(std::string_view key, Value value, tokenizers::Author speech,
                               tokenizers::Author result) {
  if (key == "tool_responses") return append_strings(value, result);
  const bool is_name = value.is_string() && (key == "name" || key == "id");
  const tokenizers::Author author = is_name ? tokenizers::Author::kAssistant : speech;
  if (key == "content" || key == "tool_calls" || key == "function" || key == "blocks") {
    append_assistant(value, author, result);
  } else {
    append_strings(value, author);
  }
}

void Authorship::append_assistant(Value value, tokenizers::Author speech,
                                  tokenizers::Author result) {
  if (value.is_list()) {
    for (const Value item : value.items()) append_assistant(item, speech, result);
  } else if (!value.is_dict()) {
    append_strings(value, speech);
  } else if (is_tool_result(value)) {
    append_strings(value, result);
  } else {
    for (const auto& [key, item] : value.entries()) {
      append_strings(key, speech);
      append_member(key.text(), item, speech, result);
    }
  }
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
