"""The crate in bindings/rust, whose own tests need modules from here."""

import os
import shutil
import subprocess

from devtool.paths import ROOT


def test_the_crate_passes_its_tests(built, tool, results, tmp_path):
    crate = shutil.copytree(ROOT / "bindings/rust", tmp_path / "crate")
    settings = {
        "WHITTLE_LIB_DIR": str(built("lib/libwhittle.a").parent),
        "WHITTLE_TEST_MODULES": str(results),
        "RUSTFLAGS": "--deny=warnings",
    }
    command = [tool("cargo"), "test", "--offline"]
    said = subprocess.check_output(command, cwd=crate, env=os.environ | settings, text=True)
    assert "5 passed" in said
