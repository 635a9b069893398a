#pragma once

#include <string_view>

#include "chat/values/value.hpp"

namespace tokserve::chat {

// The arguments of transformers' apply_chat_template(). They reach the template untouched.
// A string's address tells whose it is, so one of the assistant's must share no bytes with others.
struct Conversation {
  Value messages = Value::list({});
  Value tools = Value::none();      // Or a list of dicts.
  Value documents = Value::none();  // Or a list of dicts.
  // A dict of further variables. They beat the special tokens, and lose to the members here.
  Value variables = Value::dict({});
  bool add_generation_prompt = false;
  bool continue_final_message = false;
  std::string_view continued_field = "content";  // Of the final message.
  // Not for the template. Only conversations with the same one share what is cached of them.
  std::string_view cache_salt = {};
  // The model's family renders it, if it has one, even if the model has a template, as in vLLM.
  bool prefers_family = false;
  std::string_view param = "conversation";  // What errors call the messages.
};

}  // namespace tokserve::chat
