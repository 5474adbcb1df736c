"""`pip install` from a git URL, and the module and command that it gives."""

import importlib
import subprocess
import sys
import threading

import pytest

# The fixture takes minutes, so one worker runs all of these.
pytestmark = pytest.mark.xdist_group("python")

TYPED_CLIENT = """import whittle
small: bytes = whittle.optimize(bytearray(), flags=["-Os"])
values: dict[str, int] = {"A": 1}
whittle.specialize(small, values)
whittle.specialize(small, {"A": 1, 2: True}, "-Os")
"""


@pytest.fixture(scope="module")
def installed(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    command = [sys.executable, "-m", "pip", "install", "--quiet", "--no-cache-dir"]
    subprocess.run([*command, "--target", folder, f"git+{repository.as_uri()}"], check=True)
    return folder


@pytest.fixture(scope="module")
def module(installed):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(installed)
        return importlib.import_module("whittle")


@pytest.fixture
def read(results):
    return lambda name: (results / f"{name}.spv").read_bytes()


def test_results_are_the_programs(module, read):
    data = read("input")
    for same in data, bytearray(data), memoryview(b"\0" + data)[1:], memoryview(data).cast("I"):
        assert module.optimize(same) == read("default")
    assert module.optimize(data, flags=["-Os", "--strip-debug"]) == read("small")
    assert module.optimize(data, "-Os --strip-debug") == read("small")
    assert module.specialize(data, {"COUNT": 3, 4: 0.25, "FLIP": True}) == read("specialized")
    assert module.validate(data, ["--target-env=vulkan1.3"]) is None


def test_the_command_is_installed(installed, module, read):
    command = [installed / "bin/whittle", "-O", "-o", "-"]
    assert subprocess.check_output(command, input=read("input")) == read("default")
    assert module.__version__ in subprocess.check_output([command[0], "--version"], text=True)


def test_every_fault_is_one_exception(module, read):
    data = read("input")
    for call, cause in [
        (lambda: module.optimize(b""), "empty"),
        (lambda: module.optimize(data[1:]), "multiple of 4"),
        (lambda: module.optimize(data, ["--strip-debg"]), "--strip-debug"),
        (lambda: module.optimize(data, ["-O\0x"]), "null character"),
        (lambda: module.optimize(data, '"-O'), "quotation"),
        (lambda: module.specialize(data, {"MISSING": 1}), "MISSING"),
        (lambda: module.specialize(data, {"COUNT": 0.5}), "0.5"),
        (lambda: module.validate(data[:200]), "word"),
    ]:
        with pytest.raises(module.Error, match=cause):
            call()
    with pytest.raises(TypeError):
        module.optimize("in.spv")


def test_a_warning_points_at_the_caller(module, read):
    with pytest.warns(UserWarning, match="SPV_FUTURE_idea") as caught:
        assert module.optimize(read("newer")) == read("newer")
    assert caught[0].filename == __file__


def test_other_threads_run_during_a_call(module, read):
    data, go, done = read("input"), threading.Event(), []
    thread = threading.Thread(target=lambda: done.append(go.wait()))
    interval = sys.getswitchinterval()
    # The interpreter then never takes the GIL away, so only a call can give it up.
    sys.setswitchinterval(1000)
    try:
        thread.start()
        go.set()
        assert any(module.optimize(data) and done for _ in range(100_000))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_a_type_checker_sees_the_types(installed, tool, tmp_path):
    (tmp_path / "client.py").write_text(TYPED_CLIENT + "whittle.optimize('in.spv')\n")
    command = [tool("mypy"), "--strict", "--no-error-summary", "client.py"]
    options = {"cwd": tmp_path, "env": {"PYTHONPATH": str(installed)}, "text": True}
    said = subprocess.run(command, capture_output=True, check=False, **options).stdout
    assert [line.split(":")[1] for line in said.splitlines() if "error" in line] == ["6"]
