# What `cmake --install` puts under a prefix. No file holds that prefix, so the tree can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Whatever the umask is.
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

install(TARGETS tokserve)
install(DIRECTORY demo DESTINATION ${CMAKE_INSTALL_DATADIR}/tokserve)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tokserve)
install(TARGETS tokserve_library EXPORT tokserve FILE_SET HEADERS
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})  # For users whose CMake has no file sets.
install(EXPORT tokserve NAMESPACE tokserve:: FILE tokserve-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(tokserve-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/tokserve-config-version.cmake DESTINATION ${package_dir})

install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)  # The one file there that slim images keep.
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY examples TYPE DOC USE_SOURCE_PERMISSIONS PATTERN __pycache__ EXCLUDE)

# These libraries are compiled in, and their licences ask for a notice. That of Boost does not.
foreach(package libcli11-dev libprotozero-dev libxxhash-dev nlohmann-json3-dev)
  file(REAL_PATH /usr/share/doc/${package}/copyright notice)
  install(FILES ${notice} DESTINATION ${CMAKE_INSTALL_DOCDIR}/notices RENAME ${package} OPTIONAL)
endforeach()
