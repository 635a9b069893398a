#include "cli/check.hpp"

#include <netdb.h>
#include <sys/socket.h>

#include <exception>
#include <iostream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/process.hpp"
#include "config/memory_shares.hpp"
#include "server/service/load_models.hpp"

namespace tokserve::cli {
namespace {

// Empty if nothing is wrong that shows without listening.
std::string find_address_fault(const config::Settings& settings) {
  if (settings.port != 0 && settings.metrics_port == settings.port) {
    return "--port and --metrics-port are the same";
  }
  addrinfo* found = nullptr;
  const int error = getaddrinfo(settings.host.c_str(), nullptr, nullptr, &found);
  if (error != 0) return "--host " + settings.host + ": " + gai_strerror(error);
  freeaddrinfo(found);
  return {};
}

bool check_address(const config::Settings& settings) {
  if (const std::string fault = find_address_fault(settings); !fault.empty()) {
    std::cout << "failed: settings: " << fault << '\n';
    return false;
  }
  std::cout << "ok: settings: host " << settings.host << ", port " << settings.port
            << (settings.api_key.empty() ? ", no API key\n" : ", an API key\n");
  return true;
}

void report_model(const core::Model& model, const config::ModelSettings& wanted) {
  std::cout << "ok: " << model.name() << ": " << model.tokenizer().family() << ", "
            << model.tokenizer().vocabulary_size() << " tokens";
  if (model.chat().is_sound()) std::cout << ", a chat template";
  for (const std::string& alias : wanted.aliases) std::cout << ", alias " << alias;
  std::cout << '\n';
  for (const std::string& warning : model.warnings()) {
    std::cout << "warning: " << model.name() << ": " << warning << '\n';
  }
}

// Alone, so that its fault hides no other's. Null if it fails.
std::unique_ptr<core::Model> check_model(const config::ModelSettings& wanted,
                                         config::Settings settings) {
  settings.models = {wanted};
  try {
    std::unique_ptr<core::Model> model = std::move(service::load_models(settings).front());
    report_model(*model, wanted);
    return model;
  } catch (const std::exception& error) {
    std::cout << "failed: " << wanted.name << ": " << error.what() << '\n';
    return nullptr;
  }
}

}  // namespace

bool check_start(const config::Settings& settings, const config::Resources& resources) {
  bool would_start = check_address(settings);
  std::vector<std::unique_ptr<core::Model>> models;  // Kept, to see what they take together.
  for (const config::ModelSettings& wanted : settings.models) {
    std::cout << std::flush;  // A download may take long.
    if (!models.emplace_back(check_model(wanted, settings))) would_start = false;
  }
  return_free_memory();
  if (!config::fit_budget_to_models(settings, resources, resident_bytes()).fits) {
    std::cout << "warning: settings: " << config::kPastMemoryLimit << '\n';
  }
  return would_start;
}

}  // namespace tokserve::cli
