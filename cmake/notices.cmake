# These libraries are compiled in, and their licences ask for a notice. That of Boost does not.
function(tokserve_install_notices destination)
  foreach(package libcli11-dev libcmark-gfm-dev libprotozero-dev libxxhash-dev nlohmann-json3-dev)
    file(REAL_PATH /usr/share/doc/${package}/copyright notice)
    install(FILES ${notice} DESTINATION ${destination} RENAME ${package} OPTIONAL)
  endforeach()
endfunction()
