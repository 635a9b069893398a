"""The package as pip installs it."""

import re
from importlib import metadata, resources
from pathlib import Path


def test_it_has_the_servers_version():
    build = (Path(__file__).parents[3] / "CMakeLists.txt").read_text()
    assert metadata.version("tokserve") == re.search(r"tokserve\s+VERSION (\S+)", build)[1]


def test_it_is_marked_as_typed():
    assert resources.files("tokserve").joinpath("py.typed").is_file()
