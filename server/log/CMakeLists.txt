find_package(spdlog REQUIRED)

tokserve_layer(tokserve_log
  log.cpp)
target_link_libraries(tokserve_log PUBLIC tokserve_config PRIVATE spdlog::spdlog)
