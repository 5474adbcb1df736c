import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

from devtool.packages import DIST
from devtool.paths import ROOT


@pytest.fixture
def blur(tmp_path, monkeypatch):
    """The bytes of in.spv, in the test's current folder."""
    monkeypatch.chdir(tmp_path)
    Path("in.spv").write_bytes((ROOT / "examples/blur.spv").read_bytes())
    return Path("in.spv").read_bytes()


@pytest.fixture
def optimized(blur, request, tmp_path):
    """What the reference build makes of it under -O."""
    command = [request.config.getoption("--reference"), "-O", "in.spv", "-o", "-"]
    return subprocess.check_output(command, cwd=tmp_path)


@pytest.fixture(scope="session")
def package(target, tmp_path_factory):
    """The target's package, unpacked."""
    folder = tmp_path_factory.mktemp("package")
    (path,) = DIST.glob("whittle-*.tgz" if target.name == "wasm" else f"whittle-*-{target.name}.*")
    with (zipfile.ZipFile if path.suffix == ".zip" else tarfile.open)(path) as archive:
        archive.extractall(folder)
    (top,) = folder.iterdir()
    return top
