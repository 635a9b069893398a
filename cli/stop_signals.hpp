#pragma once

#include <functional>
#include <string_view>

// SIGTERM, SIGINT and SIGHUP over the life of the server. Only the main thread may call these, in
// order.
namespace tokserve::cli {

// Call it first of all. A SIGHUP then stays pending until wait_for_stop_signal().
void hold_reload_signal();

// Call it before any other thread starts, so that none of them is ever interrupted.
void hold_stop_signals();

// From now on either ends the process at once, with code 0: there is nothing to drain yet, and a
// download may block for long. A default action would not do, since process 1 has none.
void exit_on_stop_signal();

// Call hold_stop_signals() again first. Calls on_reload() for SIGHUP, and returns the name of
// either other. After it a second SIGINT, as from an impatient Ctrl-C, ends the process, and
// SIGTERM and SIGHUP do nothing.
[[nodiscard]] std::string_view wait_for_stop_signal(const std::function<void()>& on_reload);

}  // namespace tokserve::cli
