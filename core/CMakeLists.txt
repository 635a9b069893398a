find_package(Threads REQUIRED)

add_library(tokserve_core
  build_tokenizer.cpp
  compiled_cache.cpp
  encode_plan.cpp
  encode_task.cpp
  instance_pool.cpp
  memory_budget.cpp
  model.cpp
  model_registry.cpp
  model_set.cpp
  process.cpp
  scheduler.cpp
  spread_encoding.cpp
  thread_caches.cpp)
target_link_libraries(tokserve_core
  PUBLIC tokserve_config tokserve_sources tokserve_tokenizers Threads::Threads)

add_subdirectory(bulk)
add_subdirectory(chunking)
