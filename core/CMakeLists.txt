find_package(nlohmann_json 3.11 REQUIRED)

add_subdirectory(runtime)

tokserve_layer(tokserve_core
  conversation_reader.cpp
  encode_plan.cpp
  encode_task.cpp
  errors.cpp
  loading/build_tokenizer.cpp
  loading/compiled_cache.cpp
  loading/load_model.cpp
  loading/load_source.cpp
  loading/prune_cache.cpp
  model.cpp
  model_registry.cpp
  model_set.cpp
  null_members.cpp
  option_table.cpp
  sliced_context.cpp
  spread_encoding.cpp
  template_variables.cpp
  template_trials.cpp)
target_link_libraries(tokserve_core
  PUBLIC tokserve_runtime tokserve_sources
  PRIVATE nlohmann_json::nlohmann_json)

add_subdirectory(arrow)
add_subdirectory(calls)
add_subdirectory(chunking)
add_subdirectory(json)
