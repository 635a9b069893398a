find_package(Boost 1.81 REQUIRED)
find_package(CLI11 2.1 REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)

add_library(tokserve_loadtest
  generator/client.cpp
  generator/exchange.cpp
  generator/load.cpp
  lines.cpp)
target_include_directories(tokserve_loadtest PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(tokserve_loadtest PRIVATE Boost::headers)

add_executable(tokserve-load generator/main.cpp)
target_link_libraries(tokserve-load PRIVATE tokserve_loadtest CLI11::CLI11)

add_executable(tokserve-bare bare_server.cpp)
target_link_libraries(tokserve-bare PRIVATE Boost::headers)

add_executable(tokserve-bench bench/main.cpp bench/measure.cpp)
target_link_libraries(tokserve-bench PRIVATE
  tokserve_core tokserve_loadtest CLI11::CLI11 simdjson::simdjson ZLIB::ZLIB)

# These only read flags, and CLI11 is slow to optimize.
set_source_files_properties(bench/main.cpp generator/main.cpp PROPERTIES COMPILE_OPTIONS -O0)
