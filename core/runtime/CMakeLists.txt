find_package(Threads REQUIRED)

tokserve_layer(tokserve_runtime
  instance_pool.cpp
  memory_budget.cpp
  scheduler.cpp
  thread_caches.cpp)
target_link_libraries(tokserve_runtime PUBLIC tokserve_config Threads::Threads)
