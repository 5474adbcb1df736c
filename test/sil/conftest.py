"""Fixtures for the SIL front end."""

import subprocess

import pytest


@pytest.fixture(scope="session")
def sil(built):
    """sil("verify", path) runs the program and returns the finished process, with text output."""

    def run(*arguments, **options):
        options = {"capture_output": True, "text": True, "timeout": 300} | options
        return subprocess.run([built("bin/whittle-sil"), *arguments], check=False, **options)

    return run


@pytest.fixture(scope="session")
def swift_verifier(tool):
    """swift_verifier(path) runs the toolchain's verifier on a SIL file of the module `main`."""

    def run(path):
        command = [tool("swift-frontend"), "-sil-opt", "-module-name", "main", path]
        command += ["-enable-sil-verify-all", "-disable-symbolication", "-o", "/dev/null"]
        return subprocess.run(command, check=False, capture_output=True, text=True, timeout=300)

    return run


@pytest.fixture
def write(tmp_path, tool):
    """write("a.swift", text) is the path of a new file, for a test that needs swiftc."""
    tool("swiftc")

    def write_file(name, text):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write_file


@pytest.fixture
def through_text(sil, tool, tmp_path):
    """through_text(a.swift) emits, optimizes and compiles the SIL, and returns the program."""

    def compile_text(*sources, flags=()):
        emitted, optimized = tmp_path / "emitted.sil", tmp_path / "optimized.sil"
        passed_on = [f"--swiftc-flag={flag}" for flag in flags]
        result = sil("emit", *passed_on, *sources, "-o", emitted)
        assert result.returncode == 0 and "its own SIL" not in result.stderr, result.stderr
        assert sil("opt", emitted).stdout == emitted.read_text()
        result = sil("opt", "-O", "--verify-each", emitted, "-o", optimized)
        assert (result.returncode, result.stderr) == (0, "")
        assert optimized.read_text() != emitted.read_text()
        assert sil("verify", optimized).returncode == 0
        command = [tool("swiftc"), "-module-name", "main", "-Xfrontend", "-sil-verify-all"]
        if "@lifetime(" in optimized.read_text():
            command += ["-enable-experimental-feature", "Lifetimes"]
        subprocess.run([*command, *flags, optimized, "-o", tmp_path / "of_text"], check=True)
        return tmp_path / "of_text"

    return compile_text


@pytest.fixture
def prints_the_same(sil, tool, through_text, tmp_path):
    """prints_the_same(a.swift) builds with swiftc, `build` and `emit`, and returns the output."""

    def output_of(program):
        return subprocess.run([program], check=True, capture_output=True, timeout=60).stdout

    def compare(*sources, flags=()):
        reference, optimized = tmp_path / "reference", tmp_path / "optimized"
        subprocess.run(
            [tool("swiftc"), "-module-name", "main", *flags, *sources, "-o", reference], check=True
        )
        passed_on = [f"--swiftc-flag={flag}" for flag in flags]
        result = sil("build", "--verify-each", *passed_on, *sources, "-o", optimized)
        assert result.returncode == 0, result.stderr
        assert "replaced no function" not in result.stdout
        assert "Whittle cannot" not in result.stdout and "verifier" not in result.stdout
        expected = output_of(reference)
        assert expected
        assert output_of(optimized) == expected
        assert output_of(through_text(*sources, flags=flags)) == expected
        return expected.decode()

    return compare
