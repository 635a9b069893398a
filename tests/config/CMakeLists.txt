tokserve_test(config_tests
  SOURCES resources_test.cpp settings_test.cpp
  LIBRARIES tokserve_config)
target_compile_definitions(config_tests PRIVATE TOKSERVE_DOCS="${PROJECT_SOURCE_DIR}/docs")
