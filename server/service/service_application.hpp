#pragma once

#include <cstddef>
#include <memory>

#include "base/clock.hpp"
#include "server/http/responder.hpp"
#include "server/service/dispatcher.hpp"
#include "server/service/service.hpp"

namespace tokserve::service {

// The service, as the connections of one I/O thread see it.
class ServiceApplication final : public http::Application {
 public:
  ServiceApplication(Service& service, std::size_t io_thread) : dispatcher_(service, io_thread) {}

  [[nodiscard]] std::unique_ptr<http::Responder> make_responder(
      http::Request& request, http::Responder::Owner& owner) override;
  void tick(Clock::time_point now) override { dispatcher_.tick(now); }

 private:
  Dispatcher dispatcher_;
};

}  // namespace tokserve::service
