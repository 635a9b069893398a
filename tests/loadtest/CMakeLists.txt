find_package(Threads REQUIRED)

tokserve_test(loadtest_tests
  SOURCES generator_test.cpp ../support/stand_in_server.cpp
  LIBRARIES tokserve_loadtest Threads::Threads)
