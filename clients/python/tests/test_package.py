"""The two distributions as pip installs them: the wheel, and the client alone."""

import re
import subprocess
import sys
from importlib import metadata, resources
from pathlib import Path

import numpy
import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="module")
def client_alone(tmp_path_factory):
    """A folder with the client and NumPy, and nothing else."""
    folder = tmp_path_factory.mktemp("client")
    install = ["pip", "install", "--no-deps", "--no-build-isolation", f"--target={folder}"]
    subprocess.run([sys.executable, "-m", *install, ROOT / "clients/python"], check=True)
    (folder / "numpy").symlink_to(Path(numpy.__file__).parent)
    return folder


def test_both_have_the_servers_version_and_need_only_numpy(client_alone):
    version = re.search(r"tokserve\s+VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    for one in (metadata.distribution("tokserve"), *metadata.distributions(path=[client_alone])):
        required = [package for package in one.requires if "extra ==" not in package]
        assert (one.version, required) == (version, ["numpy>=1.21"])


def test_the_client_works_alone(client_alone, url, remote):
    code = f"from tokserve import *; print(RemoteTokenizer({url!r}).encode('a'))"
    printed = subprocess.check_output([sys.executable, "-S", "-c", code], cwd=client_alone)
    assert printed.decode().strip() == str(remote.encode("a"))


def test_it_is_marked_as_typed():
    assert resources.files("tokserve").joinpath("py.typed").is_file()
