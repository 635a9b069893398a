find_package(nlohmann_json 3.11 REQUIRED)
find_package(Threads REQUIRED)

add_library(tokserve_core
  build_tokenizer.cpp
  compiled_cache.cpp
  encode_plan.cpp
  encode_task.cpp
  errors.cpp
  instance_pool.cpp
  loading/load_model.cpp
  memory_budget.cpp
  model.cpp
  model_registry.cpp
  model_set.cpp
  option_table.cpp
  process.cpp
  scheduler.cpp
  spread_encoding.cpp
  template_variables.cpp
  thread_caches.cpp)
target_link_libraries(tokserve_core
  PUBLIC tokserve_config tokserve_sources tokserve_tokenizers Threads::Threads
  PRIVATE nlohmann_json::nlohmann_json)
# It also goes into the shared library.
set_target_properties(tokserve_core PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_subdirectory(bulk)
add_subdirectory(chunking)
