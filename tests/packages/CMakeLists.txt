# `run` builds the example as a user does. This gives it our warnings, and flags for clang-tidy.
add_executable(cpp_example ${PROJECT_SOURCE_DIR}/examples/cpp/main.cpp)
target_link_libraries(cpp_example PRIVATE tokserve::tokserve)
