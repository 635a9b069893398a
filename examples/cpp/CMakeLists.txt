# With tokserve installed under a prefix that CMake does not search, add -DCMAKE_PREFIX_PATH=PREFIX.
#   cmake -S . -B build && cmake --build build && build/example MODEL_FOLDER
cmake_minimum_required(VERSION 3.16)
project(example LANGUAGES CXX)

find_package(tokserve 0.1 REQUIRED)

add_executable(example main.cpp)
target_link_libraries(example PRIVATE tokserve::tokserve)
