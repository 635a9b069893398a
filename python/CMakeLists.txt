find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

# Not for the stable ABI, which can neither read a str in place nor fill a list without a call for
# each item. nanobind's own sources are not written for our warnings or for unity builds.
set(CMAKE_UNITY_BUILD_OF_PROJECT ${CMAKE_UNITY_BUILD})
set(CMAKE_UNITY_BUILD OFF)
nanobind_add_module(tokserve_native NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS
  arguments.cpp
  arrays.cpp
  arrow_files.cpp
  capsules.cpp
  chunks.cpp
  command_line.cpp
  conversations.cpp
  decoding.cpp
  description.cpp
  encode_shortcut.cpp
  encoder.cpp
  engine.cpp
  lists.cpp
  module.cpp
  strings.cpp
  tables.cpp
  template_values.cpp
  texts.cpp
  unlocked.cpp)
target_compile_options(nanobind-static PRIVATE -w)

target_link_libraries(tokserve_native PRIVATE tokserve_arrow tokserve_commands tokserve_core)
set_target_properties(tokserve_native PROPERTIES
  OUTPUT_NAME _native
  UNITY_BUILD ${CMAKE_UNITY_BUILD_OF_PROJECT}
  UNITY_BUILD_BATCH_SIZE 0
  VISIBILITY_INLINES_HIDDEN ON)
