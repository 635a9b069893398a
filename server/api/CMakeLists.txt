find_package(nlohmann_json REQUIRED)
include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

# The sources that use nlohmann/json come first, so that only one batch compiles it.
tokserve_layer(tokserve_api
  dialects/vllm_models.cpp
  routes/models.cpp
  routes/openapi.cpp
  failure.cpp
  routes/health.cpp
  routes/playground.cpp
  answer_stream.cpp
  decoded_rows.cpp)
add_subdirectory(dialects)
add_subdirectory(native)
add_subdirectory(openapi)
add_subdirectory(playground)
add_subdirectory(routes)
target_link_libraries(tokserve_api
  PUBLIC tokserve_http tokserve_json
  PRIVATE nlohmann_json::nlohmann_json)
# A change to one route then rebuilds little else.
set_target_properties(tokserve_api PROPERTIES UNITY_BUILD_BATCH_SIZE 6)
