#include "tokenizers/chat/runtime.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace tokserve::chat {

void Runtime::reset(const RenderLimits& limits, MemoryGuard guard) {
  limits_ = limits;
  guard_ = std::move(guard);
  arena_.reset([this](std::size_t bytes) {
    if (arena_.allocated_bytes() + bytes > limits_.value_bytes) {
      fail("its values take more than ", std::to_string(limits_.value_bytes), " bytes");
    }
    spend_on_copying(bytes);
    if (guard_) guard_(bytes);
  });
  text_.clear();
  text_room_ = std::min(text_.allocated_bytes(), limits.text_bytes);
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
    throw OutOfSteps("it takes more than " + std::to_string(limits_.steps) + " steps");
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
  if (guard_) guard_(wanted - text_room_);
  text_.room(wanted - text_.size());
  text_room_ = std::min(text_.allocated_bytes(), limits_.text_bytes);
}

void Runtime::write_repeated(std::string_view text, std::size_t count) {
  if (text.empty()) return;
  check_text_size(count);
  check_text_size(count * text.size());
  spend_on_scanning(count);
  char* out = extend(count * text.size());
  for (; count > 0; --count) out = std::ranges::copy(text, out).out;
}

Value Runtime::take(std::size_t mark) {
  const Value string = arena_.string(text().substr(mark));
  drop(mark);
  return string;
}

Value Runtime::concatenate(Value head, Value tail) {
  if (head.is_string()) {
    const std::size_t size = head.text().size() + tail.text().size();
    check_text_size(size);
    const void* joined =
        join(std::as_bytes(std::span(head.text())), std::as_bytes(std::span(tail.text())));
    return Value::string({static_cast<const char*>(joined), size});
  }
  const void* joined = join(std::as_bytes(head.items()), std::as_bytes(tail.items()));
  return Value::list({static_cast<const Value*>(joined), head.items().size() + tail.items().size()},
                     head.kind());
}

const void* Runtime::join(std::span<const std::byte> head, std::span<const std::byte> tail) {
  constexpr std::size_t kLeastBytesForSlack = 1024;
  if (tail.empty()) return head.data();
  if (head.empty()) return tail.data();
  const bool is_long = head.size() >= kLeastBytesForSlack && head.size() > tail.size();
  const void* const head_end = head.data() + head.size();
  spend_on_copying(tail.size());
  for (Slack& slack : std::span(slack_).first(is_long ? slack_.size() : 0)) {
    if (slack.begin != head_end || slack.bytes < tail.size()) continue;
    std::memcpy(slack.begin, tail.data(), tail.size());
    slack = {slack.begin + tail.size(), slack.bytes - tail.size()};
    return head.data();
  }

  spend_on_copying(head.size());
  const std::size_t size = head.size() + tail.size();
  const std::size_t spare = is_long ? size / 2 : 0;
  char* const joined = arena_.allocate<char>(size + spare).data();
  std::memcpy(joined, head.data(), head.size());
  std::memcpy(joined + head.size(), tail.data(), tail.size());
  if (is_long) slack_[next_slack_++ % slack_.size()] = {joined + size, spare};
  return joined;
}

}  // namespace tokserve::chat
