"""The wheel's `tokserve` command.

The bulk commands run in this process, where they can use pyarrow. For any other it turns into the
program that the wheel holds, so a server's signals, threads and memory are that program's alone.
This lies outside the package, since importing that takes longer than a small run.
"""

import importlib.util
import os
import signal
import sys

BULK_COMMANDS = ("chunk", "decode", "encode")


def main() -> None:
    # Python changes these, and the commands expect them as a program finds them.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    spec = importlib.util.find_spec("tokserve")
    assert spec and spec.origin
    if sys.argv[1:] and sys.argv[1] in BULK_COMMANDS:
        sys.modules["tokserve"] = importlib.util.module_from_spec(spec)  # Without its __init__.
        # pyarrow would import these if it could, and we use nothing of them.
        sys.modules["numpy"] = sys.modules["pandas"] = None  # type: ignore[assignment]
        # Its own allocator goes on growing, to several times what is in use.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
        native = importlib.import_module("tokserve._native")
        os._exit(native.run_command([os.fsencode(word) for word in sys.argv[1:]]))
    program = os.path.join(os.path.dirname(spec.origin), "bin", "tokserve")
    os.execv(program, [program, *sys.argv[1:]])
