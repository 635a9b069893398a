"""Runs a page's Python examples with the installed package, and starts the servers that they call.

usage: TOKSERVE_BUILD=FOLDER python follow_python.py PAGE
"""

import sys
import tempfile
from pathlib import Path

from pages import blocks_of
from reader import Reader

blocks = blocks_of(sys.argv[1])
assert any(block.language == "python" for block in blocks)
with tempfile.TemporaryDirectory() as folder:
    reader = Reader(Path(folder), Path(folder))
    try:
        for block in blocks:
            if block.language == "python" or block.text.startswith("tokserve serve "):
                print(f"following {block}")
                reader.follow(block)
    finally:
        reader.stop()
