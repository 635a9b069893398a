# tokserve_layer(NAME SOURCE...) makes the library of one folder. It may go into the shared library,
# where hidden symbols keep its calls as direct as a program's.
function(tokserve_layer name)
  add_library(${name} STATIC ${ARGN})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  set_target_properties(${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()
