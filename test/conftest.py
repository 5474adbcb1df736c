"""Fixtures for finding the built programs and the outside tools."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from case_execution import differences

from devtool.paths import BUILD, TOOLS


def pytest_addoption(parser):
    parser.addoption("--no-execution", action="store_true", help="do not run SPIR-V cases")


def missing(what):
    """Skips the test for want of something, except where everything must be there."""
    if os.environ.get("WHITTLE_REQUIRE_TOOLS"):
        pytest.fail(f"{what} is missing")
    pytest.skip(f"{what} is missing")


@pytest.fixture(scope="session")
def built():
    """built("bin/whittle") is the path of a product of the build."""

    def find(relative_path):
        path = BUILD / relative_path
        return path if path.exists() else missing(path)

    return find


@pytest.fixture(scope="session")
def tool():
    """tool("spirv-val") is the path of an outside program."""

    def find(name):
        found = shutil.which(name, path=TOOLS / "bin") or shutil.which(name)
        return Path(found) if found else missing(name)

    return find


@pytest.fixture(scope="session")
def whittle(built):
    """whittle("-O", ...) runs the program and returns the finished process, with text output."""

    def run(*arguments, **options):
        options = {"capture_output": True, "text": True, "timeout": 300} | options
        return subprocess.run([built("bin/whittle"), *arguments], check=False, **options)

    return run


@pytest.fixture
def assert_same(request, built):
    """assert_same(case, module, outputs...) runs a SPIR-V case before and after optimization."""

    def compare(case, module, *outputs):
        if not request.config.getoption("--no-execution"):
            built("bin/whittle-check")
            assert not (found := differences(case, module, outputs)), "\n".join(found)

    return compare


@pytest.fixture
def compile_glsl(tool, tmp_path):
    """compile_glsl(source, "a.comp", flags...) is the path of the compiled module."""

    def compile_to_file(source, name="shader.comp", *flags):
        (tmp_path / name).write_text(source)
        module = tmp_path / f"{name}.spv"
        command = [tool("glslang"), "-V", "--quiet", *flags, tmp_path / name, "-o", module]
        subprocess.run(command, check=True)
        return module

    return compile_to_file
