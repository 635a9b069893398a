"""Follows a page from top to bottom, as someone at a terminal would."""

import contextlib
import io
import json
import os
import re
import subprocess
import sys
import time
from unittest import mock

from pages import ROOT, exchanges_in, matches

PROGRAM = ROOT / os.environ.get("TOKSERVE_BUILD", "build") / "tokserve"
PATIENCE = 60  # Seconds.
BASH = ["bash", "-e", "-o", "pipefail", "-c"]


class Reader:
    """Has a folder, exported variables, Python's names and at most one server, all for one page.

    - A block with a file name after its language is saved under that name.
    - `sh` must succeed. A last line of `tokserve serve` replaces the server, whose id is in $PID.
    - `console` must also print what it shows, on standard output and error together.
    - `python` must print what the comments after its calls of print() show.
    - `cpp` must build and succeed. A block without main() goes on from the blocks before it.
    """

    def __init__(self, folder, cache):
        assert PROGRAM.exists()  # Or an installed tokserve would be tested in its place.
        self.folder = folder
        self.log = folder / ".server.log"
        self.server = None
        self.names = {}
        self.cpp_blocks = []
        (folder / ".curlrc").write_text("no-progress-meter\n")
        self.variables = {k: v for k, v in os.environ.items() if not k.startswith("TOKSERVE_")} | {
            "PATH": f"{PROGRAM.parent}:{os.path.dirname(sys.executable)}:{os.environ['PATH']}",
            "CURL_HOME": str(folder),
            "no_proxy": "127.0.0.1",
            "HF_HOME": str(cache / "huggingface"),
            "TOKSERVE_CACHE_DIR": str(cache / "tokserve"),
            # Whatever a page's config file says.
            "TOKSERVE_HOST": "127.0.0.1",
            "TOKSERVE_PORT": "0",
        }

    def follow(self, block):
        if block.file_name:
            self.save(block.file_name, block.text)
        elif block.language == "sh":
            self.run_script(block.text)
        elif block.language == "console":
            self.run_transcript(block.text)
        elif block.language == "python":
            self.run_python(block.text)
        elif block.language == "cpp":
            self.run_cpp(block.text)
        else:
            raise AssertionError("nothing runs this block: make it run, or list it in not_run.py")

    def save(self, name, text):
        (self.folder / name).write_text(text, encoding="utf-8")
        if name == "tokserve.json":
            assert json.loads(text)["models"]
            self.shell(f"tokserve pull --config {name}")

    def run_script(self, script):
        *first, last = script.splitlines()
        if last.startswith("tokserve serve "):
            self.shell("\n".join(first))
            self.serve(last)
        else:
            self.shell(script)
        if "kill -HUP" in script:
            self.wait_for_log(r"info reloaded")

    def run_transcript(self, transcript):
        for command, shown in exchanges_in(transcript):
            printed = self.shell(command)
            assert matches(shown, printed), f"{command}printed\n{printed}\nand not\n{shown}"

    def run_python(self, code):
        shown = "\n".join(re.findall(r"^ *print\(.*\)  # (.*)$", code, flags=re.MULTILINE))
        with (
            contextlib.chdir(self.folder),
            mock.patch.dict(os.environ, self.variables, clear=True),
            contextlib.redirect_stdout(io.StringIO()) as printed,
        ):
            exec(self.localized(code), self.names)
        assert matches(shown, printed.getvalue()), f"printed\n{printed.getvalue()}and not\n{shown}"

    def run_cpp(self, code):
        if "int main()" in code:
            self.cpp_blocks = [code.rstrip().removesuffix("}")]
        else:
            self.cpp_blocks.append("{\n" + code)
        source = "".join(self.cpp_blocks) + "}" * len(self.cpp_blocks)
        self.save("main.cpp", source.replace("/usr/share/tokserve", str(ROOT)))
        library = PROGRAM.parent / "library"
        flags = f"-I{ROOT}/library/include -L{library} -Wl,-rpath,{library} -ltokserve"
        self.shell(f"g++ -std=c++20 main.cpp {flags} -o main\n./main")

    def shell(self, script):
        """Returns what the script printed, and keeps what it exported."""
        done = subprocess.run(
            [*BASH, f"{self.localized(script)}\nenv -0 >.variables"],
            cwd=self.folder,
            env=self.variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=PATIENCE,
        )
        assert done.returncode == 0, f"{script}\nexited with {done.returncode}:\n{done.stdout}"
        exported = (self.folder / ".variables").read_text().split("\0")[:-1]
        self.variables = dict(variable.split("=", 1) for variable in exported)
        return done.stdout

    def localized(self, code):
        """Points an example at this reader's own server. It may name no other address."""
        port = self.variables["TOKSERVE_PORT"]
        assert self.server or "localhost:8080" not in code, "the page has started no server"
        code = code.replace("localhost:8080", f"127.0.0.1:{port}")
        assert not re.search(r"://(?!127\.0\.0\.1:)|localhost|--(host|port|metrics-port)", code)
        return code

    def serve(self, command):
        self.stop()
        with self.log.open("w") as log:
            self.server = subprocess.Popen(
                [*BASH, f"exec {self.localized(command)}"],
                cwd=self.folder,
                env=self.variables | {"TOKSERVE_PORT": "0"},
                stderr=log,
            )
        self.wait_for_log(r"info ready")
        port = self.wait_for_log(r"url=http://127\.0\.0\.1:(\d+)")[1]
        self.variables |= {"TOKSERVE_PORT": port, "PID": str(self.server.pid)}

    def wait_for_log(self, pattern):
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(pattern, self.log.read_text())):
            waiting = self.server.poll() is None and time.monotonic() < deadline
            assert waiting, f"the log lacks {pattern}:\n{self.log.read_text()}"
            time.sleep(0.02)
        return found

    def stop(self):
        if self.server:
            self.server.kill()
            self.server.wait()
            self.server = None
