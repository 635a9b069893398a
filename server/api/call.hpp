#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <string_view>
#include <utility>

#include "config/settings.hpp"
#include "core/json/reader.hpp"
#include "core/model_set.hpp"
#include "core/sliced_context.hpp"
#include "server/api/failure.hpp"
#include "server/http/message.hpp"

namespace tokserve::api {

// In a route's path, it stands for any text, slashes too.
inline constexpr std::string_view kNamePlace = "{name}";

// All that a route sees of the server: one request, its response, the models, and the context of
// its tasks. Whoever runs the routes implements it. One thread may use it at a time.
class Call : public core::SlicedContext {
 public:
  [[nodiscard]] const config::Settings& settings() const noexcept {
    return settings_;
  }  // As at start-up.
  // The same set for as long as a handler lives, whatever is reloaded meanwhile.
  [[nodiscard]] const core::ModelSet& models() const noexcept { return *models_; }

  // Says which model the request is for, so that the access log can name it.
  core::Model& note_model(core::Model& model) noexcept {
    model_ = &model;
    return model;
  }
  // The same, for a route whose answers also carry the model's hash.
  void answer_for(const core::Model& model) noexcept {
    model_ = &model;
    response_.model_hash = model.hash();
  }

  [[nodiscard]] const http::Request& request() const noexcept { return *request_; }
  // What stands for kNamePlace in the request's path, still percent-encoded.
  [[nodiscard]] std::string_view name_in_path() const noexcept {
    const std::string_view path = request_->path();
    return path.substr(route_path_.find('{'), path.size() + kNamePlace.size() - route_path_.size());
  }
  // Once only, since it writes over the body. Throws InputError, or as reserve() does. The value
  // lasts as long as the request.
  [[nodiscard]] virtual core::JsonValue parse_body() = 0;

  [[nodiscard]] http::Response& response() noexcept { return response_; }
  // Replaces whatever the response holds.
  virtual void fail(const Failure& failure) = 0;

  // Slow growth needs no reserve(), since it is charged after each slice.
  // Asks for the buffer of an answer of about this size, and makes it. That spares the work on an
  // answer that would be refused, and the copies of a buffer that grows. Throws as reserve().
  virtual void reserve_answer(std::size_t likely_bytes) = 0;

  // A longer answer is sent in parts of about this size, so that it is never in memory whole.
  [[nodiscard]] virtual std::size_t part_bytes() const noexcept = 0;
  // A checkpoint between the steps of an answer. A full part is sent, and the body is then empty.
  void answer_checkpoint() {
    if (response_.body.size() >= part_bytes() || should_pause()) pause();
  }
  // The same for a part of any length.
  void send_part() {
    has_ended_part_ = true;
    pause();
  }

  // Goes on on a worker, if it is on an I/O thread: always, or for more values than the body's
  // size foretold.
  void move_to_worker() {
    if (is_inline_) pause();
  }
  void move_to_worker_for(std::size_t values) {
    if (values > std::max(settings_.small_body_bytes(), request_->body.size())) move_to_worker();
  }

  // For the routes that report on the server. The first fails the call unless it returns true.
  [[nodiscard]] virtual bool check_ready() = 0;
  virtual void write_metrics() = 0;

 protected:
  Call(const config::Settings& settings, std::shared_ptr<const core::ModelSet> models) noexcept
      : settings_(settings), models_(std::move(models)) {}

  // Kept here, so that reading them takes no virtual call.
  const http::Request* request_ = nullptr;
  const core::Model* model_ = nullptr;
  std::string_view route_path_;
  http::Response response_;
  bool is_inline_ = false;
  bool has_ended_part_ = false;

 private:
  const config::Settings& settings_;
  std::shared_ptr<const core::ModelSet> models_;
};

}  // namespace tokserve::api
