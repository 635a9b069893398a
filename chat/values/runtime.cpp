#include "chat/values/runtime.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace tokserve::chat {

void Runtime::reset(const RenderLimits& limits, MemoryGuard guard) {
  limits_ = limits;
  guard_ = std::move(guard);
  arena_.reset([this](std::size_t bytes) {
    if (arena_.allocated_bytes() + bytes > limits_.value_bytes + authors_bytes_) {
      fail("its values take more than ", std::to_string(limits_.value_bytes), " bytes");
    }
    spend_on_copying(bytes);
    if (guard_) guard_(bytes);
  });
  labelling_ = Labelling::kNone;
  authorship_.clear();
  string_room_ = {};
  authors_bytes_ = 0;
  text_.clear();
  text_room_ = std::min({text_.allocated_bytes(), authors_.allocated_bytes(), limits.text_bytes});
  steps_left_ = limits.steps;
  later_steps_ = 0;
  slack_ = {};
}

void Runtime::take_turns(std::size_t steps_per_turn, std::function<void()> pause) {
  steps_per_turn_ = steps_per_turn;
  pause_ = std::move(pause);
  later_steps_ += steps_left_ - std::min(steps_left_, steps_per_turn);
  steps_left_ = std::min(steps_left_, steps_per_turn);
}

void Runtime::start_turn(std::size_t least_steps) {
  const std::size_t all_steps = steps_left_ + later_steps_;
  if (least_steps > all_steps) {
    fail("it takes more than ", std::to_string(limits_.steps), " steps");
  }
  pause_();
  steps_left_ = std::min(std::max(steps_per_turn_, least_steps), all_steps);
  later_steps_ = all_steps - steps_left_;
}

void Runtime::check_text_size(std::size_t bytes) const {
  if (bytes > limits_.text_bytes) {
    fail("it makes more than ", std::to_string(limits_.text_bytes), " bytes of text");
  }
}

void Runtime::grow_text(std::size_t more_bytes) {
  constexpr std::size_t kLeastBytes = 4096;
  const std::size_t needed = text_.size() + more_bytes;
  check_text_size(needed);
  const std::size_t wanted = std::max({needed, text_room_ + text_room_ / 2, kLeastBytes});
  if (guard_) guard_(2 * (wanted - text_room_));
  text_.room(wanted - text_.size());
  authors_.room(text_.allocated_bytes());
  text_room_ = std::min(text_.allocated_bytes(), limits_.text_bytes);
}

void Runtime::write_repeated(std::string_view text, std::size_t count) {
  if (text.empty() || count == 0) return;
  check_text_size(count);
  check_text_size(count * text.size());
  spend_on_scanning(count);
  if (text_.size() + count * text.size() > text_room_) grow_text(count * text.size());
  const std::size_t first = mark();
  write(text);
  // It doubles, so that a short text is not copied on its own each time.
  for (std::size_t done = 1; done < count;) {
    const std::size_t more = std::min(done, count - done);
    const Prompt part = written_since(first).first(more * text.size());
    std::memcpy(append(part.text), part.authors.data(), part.authors.size());
    done += more;
  }
}

void Runtime::flag_as_generated(std::size_t mark) {
  if (labelling_ != Labelling::kByTags) return;
  for (std::span<tokenizers::Author> rest = authors().subspan(mark); !rest.empty();) {
    const std::size_t size = tokenizers::first_run_size(rest);
    const auto flagged = static_cast<std::uint8_t>(rest[0]) | kGeneratedFlag;
    tokenizers::fill_authors(rest.data(), size, static_cast<tokenizers::Author>(flagged));
    rest = rest.subspan(size);
  }
}

Runtime::Room Runtime::room_for_string(std::size_t bytes) {
  constexpr std::size_t kLeastBytes = 2048;
  constexpr std::size_t kLargestUsualBytes = std::size_t{1} << 20U;
  if (bytes > string_room_.bytes) {
    const std::size_t size =
        std::max(bytes, std::clamp(authors_bytes_ / 2, kLeastBytes, kLargestUsualBytes));
    authors_bytes_ += size;
    char* const begin = arena_.allocate<char>(2 * size).data();
    string_room_ = {begin, reinterpret_cast<tokenizers::Author*>(begin + size), size};
    authorship_.add({begin, size}, string_room_.authors);
  }
  return string_room_.split_off(bytes);
}

Value Runtime::take(std::size_t mark) {
  const auto [text, authors, labelled] = written_since(mark);
  if (text.empty()) return Value::string("");
  const Room room = room_for_string(text.size());
  // GCC 12 makes a loop over bytes of ranges::copy().
  std::memcpy(room.begin, text.data(), text.size());
  std::memcpy(room.authors, authors.data(), authors.size());
  drop(mark);
  return Value::string({room.begin, room.bytes});
}

void Runtime::fill(Room& room, std::string_view bytes) noexcept {
  const Room part = room.split_off(bytes.size());
  std::memcpy(part.begin, bytes.data(), bytes.size());
  if (part.authors != nullptr) authorship_.copy(bytes, part.authors);
}

const void* Runtime::join(std::string_view head, std::string_view tail, auto make_room) {
  constexpr std::size_t kLeastBytesForSlack = 1024;
  if (tail.empty()) return head.data();
  if (head.empty()) return tail.data();
  const bool is_long = head.size() >= kLeastBytesForSlack && head.size() > tail.size();
  spend_on_copying(tail.size());
  for (Room& slack : std::span(slack_).first(is_long ? slack_.size() : 0)) {
    if (slack.begin != head.data() + head.size() || slack.bytes < tail.size()) continue;
    fill(slack, tail);
    return head.data();
  }

  spend_on_copying(head.size());
  const std::size_t size = head.size() + tail.size();
  Room room = make_room(size + (is_long ? size / 2 : 0));
  const char* const joined = room.begin;
  fill(room, head);
  fill(room, tail);
  if (is_long) slack_[next_slack_++ % slack_.size()] = room;
  return joined;
}

Value Runtime::concatenate(Value head, Value tail) {
  if (head.is_string()) {
    const std::size_t size = head.text().size() + tail.text().size();
    check_text_size(size);
    const void* joined = join(head.text(), tail.text(),
                              [this](std::size_t bytes) { return room_for_string(bytes); });
    return Value::string({static_cast<const char*>(joined), size});
  }
  const auto bytes_of = [](Value list) {
    return std::string_view(reinterpret_cast<const char*>(list.items().data()),
                            list.items().size_bytes());
  };
  const void* joined = join(bytes_of(head), bytes_of(tail), [this](std::size_t bytes) {
    return Room{arena_.allocate<char>(bytes).data(), nullptr, bytes};
  });
  return Value::list({static_cast<const Value*>(joined), head.items().size() + tail.items().size()},
                     head.kind());
}

}  // namespace tokserve::chat
