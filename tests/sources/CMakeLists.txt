find_package(OpenSSL 3 REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)

tokserve_test(sources_tests
  SOURCES aws_test.cpp faults_test.cpp first_release_test.cpp formats_test.cpp hub_test.cpp
    openai_test.cpp ranges_test.cpp stores_test.cpp
    ../support/stand_in_server.cpp
  LIBRARIES tokserve_sources OpenSSL::Crypto Threads::Threads)
# libcurl would send even loopback requests through a developer's proxy.
set_tests_properties(sources_tests PROPERTIES ENVIRONMENT no_proxy=*)
