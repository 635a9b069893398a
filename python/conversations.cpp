#include "python/conversations.hpp"

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "base/errors.hpp"
#include "core/template_variables.hpp"
#include "python/arguments.hpp"
#include "python/call.hpp"
#include "python/strings.hpp"
#include "python/template_values.hpp"

namespace tokserve::python {
namespace {

chat::Value read_objects(nb::handle given, const std::string& name, TemplateValues& values) {
  const nb::object list = without_arrays(given);
  if (!is_list_or_tuple(list)) refuse_value(name, "a list of dicts", list);
  const nb::object items = as_tuple(list);
  const std::span<const chat::Value> objects = values.read(items, name).items();
  for (std::size_t i = 0; i < objects.size(); ++i) {
    if (!objects[i].is_dict()) refuse_value(indexed(name, i), "a dict", items_of(items)[i]);
  }
  return chat::Value::list(objects);
}

chat::Value read_variables(nb::handle given, TemplateValues& values) {
  const std::string name = "chat_template_kwargs";
  const chat::Value variables = values.read(given, name);
  if (!variables.is_dict()) refuse_value(name, "a dict", given);
  core::check_template_variables(variables);
  return variables;
}

void read_continuation(nb::handle given, TemplateValues& values, chat::Conversation& conversation) {
  const std::string name = "continue_final_message";
  if (is_string(given)) {
    conversation.continued_field = values.read(given, name).text();
    conversation.continue_final_message = !conversation.continued_field.empty();
  } else {
    conversation.continue_final_message = read_boolean(given, name);
  }
}

// Calls visit(request, call) for each, without the interpreter lock.
void for_each_conversation(const Engine& engine, nb::handle conversations, bool is_batch,
                           nb::handle tools, nb::handle documents, nb::handle variables,
                           nb::handle add_generation_prompt, nb::handle continue_final_message,
                           const auto& visit) {
  Call call(engine);
  core::EncodeRequest& request = call.tasks().request;
  request.model = engine.model.get();
  request.arena.reset();
  TemplateValues values(request.arena);
  const chat::Conversation shared = read_shared_fields(
      values, tools, documents, variables, add_generation_prompt, continue_final_message);

  const auto name_of = [is_batch](std::size_t index) {
    return is_batch ? indexed("conversation", index) : "conversation";
  };
  const nb::object all = as_tuple(conversations);
  if (!is_batch && items_of(all).size() != 1) throw InputError("there must be one conversation");
  std::vector<chat::Value> messages;
  for (PyObject* one : items_of(all)) {
    messages.push_back(read_objects(one, name_of(messages.size()), values));
  }

  call.run_unlocked(values.bytes(), [&] {
    for (std::size_t index = 0; index < messages.size(); ++index) {
      if (index > 0) call.checkpoint();
      const std::string name = name_of(index);
      request.conversation = shared;
      request.conversation->messages = messages[index];
      request.conversation->param = name;
      visit(request, call);
    }
  });
}

}  // namespace

chat::Conversation read_shared_fields(TemplateValues& values, nb::handle tools,
                                      nb::handle documents, nb::handle variables,
                                      nb::handle add_generation_prompt,
                                      nb::handle continue_final_message) {
  chat::Conversation shared;
  if (!tools.is_none()) shared.tools = read_objects(tools, "tools", values);
  if (!documents.is_none()) shared.documents = read_objects(documents, "documents", values);
  if (!variables.is_none()) shared.variables = read_variables(variables, values);
  shared.add_generation_prompt = read_boolean(add_generation_prompt, "add_generation_prompt");
  read_continuation(continue_final_message, values, shared);
  return shared;
}

void Prompts::add(const chat::Prompt& prompt) {
  if (prompt.labelled) {
    takes_any_overlap_ = prompt.labelled->takes_any_overlap;
    for (const auto [begin, end] : prompt.labelled->ranges) {
      labelled_.push_back({text_.size() + begin, text_.size() + end});
    }
  }
  text_.room(1);  // Even an empty text has an address.
  text_.append(prompt.text);
  authors_.append(prompt.authors);
  ends_.push_back(text_.size());
}

std::string_view Prompts::text(std::size_t index) const noexcept {
  const std::size_t begin = index == 0 ? 0 : ends_[index - 1];
  return {text_.data() + begin, ends_[index] - begin};
}

std::size_t Prompts::fill(core::EncodeRequest& request) const {
  if (request.input.pre_split) {
    throw InputError("is_split_into_words cannot be set with a conversation",
                     "is_split_into_words");
  }
  request.input.texts.clear();
  request.input.samples.clear();
  for (std::uint32_t index = 0; index < ends_.size(); ++index) {
    request.input.texts.push_back(text(index));
    request.input.samples.push_back({{index, 1}, std::nullopt});
  }
  request.is_batch = is_batch_;
  request.rendered = {{text_.data(), text_.size()}, {authors_.data(), authors_.size()}};
  if (takes_any_overlap_) request.rendered->labelled = {labelled_, *takes_any_overlap_};
  return text_.size();
}

nb::list Prompts::texts() const {
  nb::list list;
  for (std::size_t index = 0; index < ends_.size(); ++index) list.append(make_string(text(index)));
  return list;
}

Prompts render(const Engine& engine, nb::handle conversations, bool is_batch, nb::handle tools,
               nb::handle documents, nb::handle variables, nb::handle add_generation_prompt,
               nb::handle continue_final_message, bool labels) {
  Prompts prompts(is_batch);
  for_each_conversation(engine, conversations, is_batch, tools, documents, variables,
                        add_generation_prompt, continue_final_message,
                        [&](const core::EncodeRequest& request, Call& call) {
                          call.tasks().encode.render(request, call, labels);
                          prompts.add(call.tasks().encode.rendered());
                        });
  return prompts;
}

nb::object count_by_rule(const Engine& engine, nb::handle conversations, bool is_batch,
                         nb::handle tools, nb::handle documents, nb::handle variables,
                         nb::handle add_generation_prompt, nb::handle continue_final_message) {
  if (engine.model->message_rule() == nullptr) return nb::none();
  std::vector<std::size_t> counts;
  for_each_conversation(engine, conversations, is_batch, tools, documents, variables,
                        add_generation_prompt, continue_final_message,
                        [&](const core::EncodeRequest& request, Call& call) {
                          counts.push_back(call.tasks().encode.count(request, call));
                        });
  nb::list list;
  for (const std::size_t count : counts) list.append(count);
  return list;
}

}  // namespace tokserve::python
