# The bulk commands are a library, since the wheel's module runs them too.
tokserve_layer(tokserve_commands
  bulk/bulk_flags.cpp
  bulk/bulk_run.cpp
  bulk/interruption.cpp
  bulk/option_flags.cpp
  bulk/output_name.cpp
  bulk/run_fingerprint.cpp
  bulk/run_inputs.cpp
  bulk/run_report.cpp
  bulk_commands.cpp
  chunk.cpp
  command.cpp
  decode.cpp
  encode.cpp
  encode/conversation_flags.cpp
  encode/encode_flags.cpp
  encode/end_token.cpp
  encode/output_format.cpp
  encode/plan_packing.cpp)
target_link_libraries(tokserve_commands PUBLIC tokserve_bulk)

add_executable(tokserve
  check.cpp
  healthcheck.cpp
  main.cpp
  prune.cpp
  pull.cpp
  serve.cpp
  stop_signals.cpp)
target_link_libraries(tokserve PRIVATE tokserve_commands tokserve_server)
