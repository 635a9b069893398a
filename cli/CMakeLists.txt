add_executable(tokserve
  bulk/bulk_flags.cpp
  bulk/bulk_run.cpp
  bulk/interruption.cpp
  bulk/option_flags.cpp
  bulk/output_name.cpp
  bulk/run_report.cpp
  check.cpp
  decode.cpp
  encode.cpp
  healthcheck.cpp
  main.cpp
  prune.cpp
  pull.cpp
  serve.cpp
  stop_signals.cpp)
target_link_libraries(tokserve PRIVATE tokserve_bulk tokserve_server)
