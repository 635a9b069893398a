find_package(nlohmann_json REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)

add_library(file_faults MODULE file_faults.cpp)
# The shell gets it too, and has no sanitizer's runtime.
target_compile_options(file_faults PRIVATE -fno-sanitize=all)
target_link_options(file_faults PRIVATE -fno-sanitize=all)

tokserve_test(bulk_tests
  SOURCES answers_test.cpp faults_test.cpp json_test.cpp output_test.cpp packing_test.cpp
          reading_test.cpp resume_test.cpp token_files_test.cpp workbench.cpp
          chunk_test.cpp conversations_test.cpp
  LIBRARIES tokserve_bulk tokserve_serving_support nlohmann_json::nlohmann_json PkgConfig::ZSTD)
target_compile_definitions(bulk_tests PRIVATE TOKSERVE_PROGRAM="$<TARGET_FILE:tokserve>"
  TOKSERVE_FILE_FAULTS="$<TARGET_FILE:file_faults>")
add_dependencies(bulk_tests file_faults tokserve)
