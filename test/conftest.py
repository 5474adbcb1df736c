"""Fixtures for finding the built programs and the outside tools."""

import os
import re
import shutil
import struct
import subprocess
from pathlib import Path

import pytest
from case_execution import differences

from devtool.paths import BUILD, ROOT, TOOLS
from devtool.targets import TARGETS

# What whittle says where it lacks one of the programs that only the package for Linux has.
MISSING_PART = re.compile("only whittle for Linux has|neither in whittle's folder")


def pytest_addoption(parser):
    parser.addoption("--no-execution", action="store_true", help="do not run SPIR-V cases")
    parser.addoption("--target", choices=TARGETS, help="test the build for this system")
    parser.addoption("--reference", help="the whittle whose results this one must repeat")


def pytest_collection_modifyitems(config, items):
    target = config.getoption("--target") or "native"

    def applies(item):
        if any(target not in mark.args for mark in item.iter_markers("only_on")):
            return False
        if item.get_closest_marker("other_build") and not config.getoption("--reference"):
            return False
        return all(target not in mark.args for mark in item.iter_markers("not_on"))

    config.hook.pytest_deselected(items=[item for item in items if not applies(item)])
    items[:] = filter(applies, items)


def missing(what):
    """Skips the test for want of something, except where everything must be there."""
    if os.environ.get("WHITTLE_REQUIRE_TOOLS"):
        pytest.fail(f"{what} is missing")
    pytest.skip(f"{what} is missing")


@pytest.fixture(scope="session")
def target(request):
    """The system under test, or None for this one."""
    return TARGETS.get(request.config.getoption("--target"))


@pytest.fixture(scope="session")
def built(target):
    """built("bin/whittle") is the path of a product of the build."""

    def find(relative_path):
        if target:
            pytest.skip("it needs a program that runs here without an emulator")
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
def program(built, target):
    """The words that run whittle."""
    return target.command() if target else [built("bin/whittle")]


@pytest.fixture(scope="session")
def whittle(program, target):
    """whittle("-O", ...) runs the program and returns the finished process, with text output."""

    def run(*arguments, **options):
        options = {"capture_output": True, "text": True, "timeout": 300} | options
        done = subprocess.run([*program, *arguments], check=False, **options)
        if target and MISSING_PART.search(os.fsdecode(done.stderr or "")):
            pytest.skip("it needs a part that only the package for Linux has")
        return done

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


@pytest.fixture
def results(compile_glsl, whittle, tmp_path):
    """A folder with a module and the program's results for it, which each binding must repeat."""
    source = """#version 450
        layout(constant_id = 3) const int COUNT = 2;
        layout(constant_id = 4) const float GAIN = 1.5;
        layout(constant_id = 5) const bool FLIP = false;
        layout(binding = 0) buffer Data { float values[]; };
        void main() { for (int i = 0; i < COUNT; ++i) values[i] *= FLIP ? -GAIN : GAIN; }"""
    module = compile_glsl(source).rename(tmp_path / "input.spv")
    for name, flags in {
        "default": "-O",
        "small": "-Os --strip-debug",
        "specialized": "--specialize=COUNT=3 --specialize=4=0.25 --specialize=FLIP=true",
    }.items():
        assert whittle(*flags.split(), module, "-o", tmp_path / f"{name}.spv").returncode == 0
    data = module.read_bytes()
    after_capability = 28
    unknown_capability = struct.pack("<HHI", 17, 2, 60000)
    extension = unknown_capability + struct.pack("<HH", 10, 5) + b"SPV_FUTURE_idea\0"
    (tmp_path / "newer.spv").write_bytes(
        data[:after_capability] + extension + data[after_capability:]
    )
    return tmp_path


@pytest.fixture(scope="session")
def repository(tool, tmp_path_factory):
    """A git repository of what a user's build needs, as it is in the work tree now."""
    folder = tmp_path_factory.mktemp("repository")
    for name in "bindings", "cmake", "include", "packaging", "src":
        shutil.copytree(ROOT / name, folder / name)
    for name in "CMakeLists.txt", "LICENSE", "README.md", "pyproject.toml", ".gitignore":
        shutil.copy(ROOT / name, folder)
    git = [tool("git"), "-C", folder, "-c", "user.name=test", "-c", "user.email=test@invalid"]
    for command in "init --initial-branch=main", "add .", "commit --message=Sources":
        subprocess.run([*git, *command.split()], stdout=subprocess.DEVNULL, check=True)
    return folder
