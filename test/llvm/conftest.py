import subprocess

import pytest


@pytest.fixture(scope="session")
def plugin(built):
    return built("lib/whittle-llvm.so")


@pytest.fixture(scope="session")
def llvm(tool):
    """llvm("clang", ...) runs that tool of LLVM 22, which must end with `status`."""

    def run_tool(name, *arguments, status=0, **options):
        options = {"capture_output": True, "text": True, "timeout": 120} | options
        result = subprocess.run([tool(f"{name}-22"), *arguments], check=False, **options)
        assert result.returncode == status, result.stderr
        return result

    return run_tool


@pytest.fixture(scope="session")
def opt(llvm, plugin):
    """opt(passes, ...) runs opt with the plug-in, and verifies the IR after each pass."""

    def run_passes(passes, *arguments, **options):
        flags = [f"-load-pass-plugin={plugin}", f"-passes={passes}", "-verify-each", "-S"]
        return llvm("opt", *flags, *arguments, **options)

    return run_passes


@pytest.fixture
def link(llvm, tool, plugin, tmp_path):
    """link(...) builds a.out under full LTO with the plug-in."""

    def run_link(*arguments, **options):
        flags = ["-O2", "-flto", f"--ld-path={tool('ld.lld-22')}", f"-fpass-plugin={plugin}"]
        flags.append(f"-Wl,--load-pass-plugin={plugin}")
        return llvm("clang", *flags, *arguments, cwd=tmp_path, **options)

    return run_link
