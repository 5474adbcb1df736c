"""`pip install` from a git URL, and the module and command that it gives."""

import importlib
import struct
import subprocess
import sys
import threading

import pytest

# The fixture takes over a minute, so one worker runs all of these.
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
    # Unoptimized, it builds in a third of the time.
    command.append("--config-settings=cmake.define.CMAKE_CXX_FLAGS_RELEASE=-DNDEBUG")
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


def test_a_prepared_shader_takes_values_as_vulkan_has_them(module, read):
    shader = module.PreparedShader(read("input"))
    assert shader.optimized == read("default")
    entries, data = [(3, 0, 4), (4, 4, 4), (5, 8, 4)], struct.pack("=ifI", 3, 0.25, 1)
    specialized = shader.specialize(entries, bytearray(data))
    assert len(specialized) <= len(read("specialized"))
    assert struct.pack("=f", -0.25) in specialized
    for wrong, cause in ((3, 0, 2), "size is 2"), ((3, 12, 4), "outside"), ((3, -1, 4), "uint32"):
        with pytest.raises(module.Error, match=cause):
            shader.specialize([wrong], data)
    with pytest.raises(module.Error, match="SPV_FUTURE_idea"):
        module.PreparedShader(read("newer"))


def test_a_pipeline_gives_the_programs_results(module, whittle, compile_glsl, tmp_path):
    head = "#version 450\nlayout(constant_id = 0) const float K = 1; layout(location = 0) "
    stages = [
        compile_glsl(
            head + "out vec4 c; layout(location = 3) in vec4 v; void main() { c = v * K; }",
            "a.frag",
        ),
        compile_glsl(
            head + "in float p; layout(location = 3) out vec4 v; void main() { v = vec4(p); }",
            "a.vert",
        ),
    ]
    whittle("pipeline", "--specialize=K=2", "--pack-varyings", *stages, "-o", tmp_path / "out")
    binaries = [stage.read_bytes() for stage in stages]
    expected = [(tmp_path / "out" / stage.name).read_bytes() for stage in stages]
    assert module.optimize_pipeline(binaries, {"K": 2}, "--pack-varyings") == expected
    for wrong in [], binaries[:1]:
        with pytest.raises(module.Error, match="stage"):
            module.optimize_pipeline(wrong)
