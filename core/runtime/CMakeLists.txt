# Static, so that the program needs no further package at run time.
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 REQUIRED COMPONENTS context)
find_package(Threads REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

tokserve_layer(tokserve_runtime
  fiber.cpp
  history_cache.cpp
  history_entry.cpp
  history_shard.cpp
  instance_pool.cpp
  memory_budget.cpp
  scheduler.cpp
  thread_caches.cpp)
target_link_libraries(tokserve_runtime
  PUBLIC tokserve_config Threads::Threads
  PRIVATE Boost::context)
target_include_directories(tokserve_runtime SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
if(TOKSERVE_SANITIZE MATCHES "address|thread")
  string(TOUPPER ${CMAKE_MATCH_0} sanitizer)
  target_compile_definitions(tokserve_runtime PRIVATE TOKSERVE_SANITIZE_${sanitizer})
endif()
