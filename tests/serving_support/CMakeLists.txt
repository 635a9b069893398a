find_package(Boost 1.81 REQUIRED)
find_package(nlohmann_json REQUIRED)

# A tiny model, a server in the process and a client, for the tests above the engine.
add_library(tokserve_serving_support client.cpp test_server.cpp tiny_model.cpp)
target_link_libraries(tokserve_serving_support
  PUBLIC tokserve_server nlohmann_json::nlohmann_json
  PRIVATE Boost::headers)
target_compile_options(tokserve_serving_support PRIVATE -O0)
