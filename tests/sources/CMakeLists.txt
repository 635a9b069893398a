find_package(Threads REQUIRED)

tokserve_test(sources_tests
  SOURCES model_source_test.cpp ../support/stand_in_server.cpp
  LIBRARIES tokserve_sources Threads::Threads)
# libcurl would send even loopback requests through a developer's proxy.
set_tests_properties(sources_tests PROPERTIES ENVIRONMENT no_proxy=*)
