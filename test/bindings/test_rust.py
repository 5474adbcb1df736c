"""The crate in bindings/rust, whose own tests need modules from here."""

import os
import subprocess

import pytest


@pytest.mark.parametrize("is_prebuilt", [True, False], ids=["prebuilt", "by-cmake"])
def test_the_crate_passes_its_tests(built, tool, repository, results, tmp_path, is_prebuilt):
    settings = {"WHITTLE_TEST_MODULES": str(results), "RUSTFLAGS": "--deny=warnings"}
    if is_prebuilt:
        settings["WHITTLE_LIB_DIR"] = str(built("lib/libwhittle.a").parent)
    else:
        # Unoptimized, the library builds in a third of the time.
        (tmp_path / "quick.cmake").write_text('set(CMAKE_CXX_FLAGS_RELEASE "" CACHE STRING "")')
        settings["CMAKE_TOOLCHAIN_FILE"] = str(tmp_path / "quick.cmake")
    command = [tool("cargo"), "test", "--offline", "--target-dir", tmp_path / "target"]
    crate = repository / "bindings/rust"
    said = subprocess.check_output(command, cwd=crate, env=os.environ | settings, text=True)
    assert "5 passed" in said
