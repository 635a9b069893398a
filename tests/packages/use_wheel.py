"""Uses an installed wheel, in an environment that has only it and NumPy. try-wheel runs this."""

import functools
import json
import os
import re
import signal
import ssl
import subprocess
import sys
import tempfile
import threading
import unittest
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import metadata
from pathlib import Path
from unittest import mock

import tokserve

DEMO = Path(__file__).resolve().parents[2] / "demo"
COMMAND = Path(sys.executable).parent / "tokserve"
PACKAGE = Path(tokserve.__file__).parent
BUNDLE = PACKAGE.with_name("tokserve.libs")
OF_LIBC_OR_LIBSTDCXX = re.compile(r"ld-linux|lib(c|dl|m|pthread|resolv|rt|gcc_s|stdc\+\+)\.so")
TEXT = "Hello world"
PATIENCE = 60  # Seconds.


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Wheel(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        variables = {"TOKSERVE_CACHE_DIR": str(self.folder / "cache"), "no_proxy": "127.0.0.1"}
        self.enterContext(mock.patch.dict(os.environ, variables, clear=True))
        self.expected = tokserve.Tokenizer.from_pretrained(DEMO).encode(TEXT)

    def start(self, *arguments, **pipes):
        process = self.enterContext(subprocess.Popen([COMMAND, *arguments], text=True, **pipes))
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.start()
        self.addCleanup(watchdog.cancel)
        self.addCleanup(process.kill)
        return process

    def wait_for_log(self, process, pattern):
        found = next(filter(None, map(re.compile(pattern).search, process.stderr)), None)
        self.assertTrue(found, f"the log lacks {pattern}")
        return found[0]

    def test_the_command_serves_reloads_and_stops(self):
        for stop in (signal.SIGTERM, signal.SIGINT):
            server = self.start("serve", "--port=0", f"--model={DEMO}", stderr=subprocess.PIPE)
            url = self.wait_for_log(server, r"http://127\.0\.0\.1:\d+")
            self.wait_for_log(server, "info ready")
            server.send_signal(signal.SIGHUP)
            self.wait_for_log(server, "info reloaded")
            self.assertEqual(tokserve.RemoteTokenizer(url).encode(TEXT), self.expected)
            server.send_signal(stop)
            self.wait_for_log(server, "info stopped")
            self.assertEqual(server.wait(), 0)

    def test_the_command_exits_as_the_program_does(self):
        version = self.start("--version", stdout=subprocess.PIPE).communicate()[0]
        self.assertEqual(version, f"tokserve {metadata.version('tokserve')}\n")
        self.assertEqual(self.start("no-such-command", stderr=subprocess.DEVNULL).wait(), 1)
        reader, writer = os.pipe()
        os.close(reader)
        self.assertEqual(self.start("--help", stdout=writer).wait(), -signal.SIGPIPE)
        os.close(writer)

    def test_the_bulk_commands_run_and_say_what_parquet_needs(self):
        encode = ["encode", f"--model={DEMO}", f"--text={TEXT}"]
        line = self.start(*encode, "--format=jsonl", stdout=subprocess.PIPE).communicate()[0]
        self.assertEqual(json.loads(line)["input_ids"], self.expected)
        refused = self.start(*encode, "--format=parquet", stderr=subprocess.PIPE)
        self.assertIn("pip install 'tokserve[parquet]'", refused.communicate()[1])
        self.assertEqual(refused.returncode, 1)
        self.assertIn("parquet", metadata.metadata("tokserve").get_all("Provides-Extra"))

    def test_the_clients_command_is_there_too(self):
        for command in ([f"{COMMAND}-client"], [sys.executable, "-m", "tokserve"]):
            self.assertIn(b"SAMPLE.jsonl", subprocess.check_output([*command, "verify", "--help"]))

    def test_a_model_comes_over_https_only_from_a_trusted_server(self):
        key, certificate = self.folder / "key.pem", self.folder / "certificate.pem"
        request = "openssl req -x509 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        files = ["-keyout", key, "-out", certificate]
        subprocess.run([*request.split(), *files], check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, key)
        handler = functools.partial(Files, directory=DEMO.parent)
        web = self.enterContext(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        web.socket = tls.wrap_socket(web.socket, server_side=True)
        threading.Thread(target=web.serve_forever, args=[0.01]).start()
        self.addCleanup(web.shutdown)

        source = f"https://127.0.0.1:{web.server_port}/demo/"
        # This verdict shows that the system's certificates were found and read.
        with self.assertRaisesRegex(tokserve.LoadError, "self.signed certificate"):
            tokserve.Tokenizer.from_pretrained(source)
        os.environ["SSL_CERT_FILE"] = str(certificate)
        self.assertEqual(tokserve.Tokenizer.from_pretrained(source).encode(TEXT), self.expected)
        pull = self.start("pull", f"--cache-dir={self.folder}", source, stdout=subprocess.DEVNULL)
        self.assertEqual(pull.wait(), 0)

    def test_it_has_its_types_and_licences(self):
        names = {file.name for file in metadata.files("tokserve")}
        self.assertLessEqual({"py.typed", "_native.pyi", "LICENSE", "nanobind"}, names)
        if BUNDLE.exists():
            self.assertLessEqual({"libcurl4", "libkeyutils1", "zlib1g", "SOURCES"}, names)

    @unittest.skipUnless(BUNDLE.exists(), "the wheel is not a repaired one")
    def test_it_needs_no_library_beyond_libc_and_libstdcxx(self):
        (module,) = PACKAGE.glob("_native*.so")
        for binary in (module, PACKAGE / "bin/tokserve"):
            libraries = re.findall(r"=> (\S+)", subprocess.check_output(["ldd", binary], text=True))
            outside = [Path(one).name for one in libraries if "/tokserve.libs/" not in one]
            self.assertIn("libc.so.6", outside)
            self.assertEqual([one for one in outside if not OF_LIBC_OR_LIBSTDCXX.match(one)], [])


if __name__ == "__main__":
    unittest.main()
