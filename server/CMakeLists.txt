find_package(Boost 1.81 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

add_library(tokserve_server
  admission.cpp
  call.cpp
  call_pool.cpp
  dispatcher.cpp
  failure.cpp
  http/connection.cpp
  http/io_thread.cpp
  http/listener.cpp
  http/message.cpp
  http/request_reader.cpp
  http/response_framer.cpp
  json/fields.cpp
  json/long_strings.cpp
  json/reader.cpp
  json/unescape.cpp
  json/value_writer.cpp
  json/writer.cpp
  load_models.cpp
  log.cpp
  memory_trimmer.cpp
  prometheus_text.cpp
  reloader.cpp
  request_ids.cpp
  restart_settings.cpp
  server.cpp
  service.cpp
  version.cpp)
add_subdirectory(dialects)
add_subdirectory(native)
add_subdirectory(openapi)
add_subdirectory(playground)
add_subdirectory(routes)
target_link_libraries(tokserve_server
  PUBLIC tokserve_core
  PRIVATE Boost::headers nlohmann_json::nlohmann_json OpenSSL::Crypto simdjson::simdjson
          spdlog::spdlog)
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS TOKSERVE_VERSION="${PROJECT_VERSION}")
