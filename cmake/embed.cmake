# tokserve_embed(TARGET FUNCTION FILE...) builds files of the calling folder into the target.
# FUNCTION returns them, and is declared in server/api/embedded_files.hpp.
function(tokserve_embed target function)
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embed_files.cmake)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(OUTPUT ${source}
    COMMAND ${CMAKE_COMMAND} -DFUNCTION=${function} "-DFILES=${ARGN}" -DOUTPUT=${source}
            -P ${script}
    DEPENDS ${script} ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    VERBATIM)
  # Only a target of this folder sees the command.
  add_library(tokserve_${function} OBJECT ${source})
  target_include_directories(tokserve_${function} PRIVATE ${PROJECT_SOURCE_DIR})
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:tokserve_${function}>)
endfunction()
