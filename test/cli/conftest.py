import re
import subprocess
from pathlib import Path

import pytest

SHADER = """#version 450
layout(constant_id = 3) const int COUNT = 2;
layout(constant_id = 4) const float GAIN = 1.5;
layout(binding = 0) buffer Data { float values[]; };
layout(binding = 1) uniform Unused { float unused; } spare;
float twice(float x) { return x + x; }
void main() {
  float sum = 0;
  for (int i = 0; i < COUNT; ++i) {
    if (values[i] > 0) { values[i] = GAIN; } else { sum += twice(values[i]); }
  }
  values[0] = sum;
}
"""


@pytest.fixture(scope="session")
def shader_bytes(tool, tmp_path_factory):
    folder = tmp_path_factory.mktemp("shader")
    (folder / "blur.comp").write_text(SHADER)
    command = [tool("glslang"), "-V", "-g", "--quiet", "blur.comp", "-o", "blur.spv"]
    subprocess.run(command, cwd=folder, check=True)
    return (folder / "blur.spv").read_bytes()


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test runs in its own folder, so relative paths never reach the checkout."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def shader(shader_bytes, tmp_path):
    """The path of a module with line information, in the test's current folder."""
    (tmp_path / "in.spv").write_bytes(shader_bytes)
    return tmp_path / "in.spv"


@pytest.fixture
def ok(whittle):
    """Runs whittle, which must succeed."""

    def run(*arguments, **options):
        result = whittle(*arguments, **options)
        assert result.returncode == 0, result.stderr
        return result

    return run


@pytest.fixture
def refused(whittle):
    """Runs whittle, which must fail, and returns its message."""

    def run(*arguments, **options):
        result = whittle(*arguments, **options)
        assert result.returncode == 1
        return result.stderr

    return run


@pytest.fixture
def output_of(ok):
    """The bytes that whittle writes for these arguments."""
    return lambda *arguments: ok(*arguments, "-o", "-", text=False).stdout


@pytest.fixture
def listing(tool):
    """The assembly text of a module, which must be valid."""

    def disassemble(path):
        subprocess.run([tool("spirv-val"), path], check=True)
        return subprocess.check_output([tool("spirv-dis"), path], text=True)

    return disassemble


@pytest.fixture
def assembled(tool):
    """assembled(text, "a.spv") writes a module of the version that the text states, or else 1.6."""

    def write(text, name):
        stated = re.match(r"; Version: (\S+)", text)
        command = [tool("spirv-as"), "--target-env", f"spv{stated[1] if stated else 1.6}", "-"]
        subprocess.run([*command, "-o", name], input=text, text=True, check=True)
        return name

    return write


@pytest.fixture
def called(program, tmp_path):
    """called("spirv-val", ...) runs whittle under that name."""

    def run(name, *arguments):
        *emulator, path = program
        link = tmp_path / (f"{name}.exe" if Path(path).suffix == ".exe" else name)
        if not link.exists():
            link.symlink_to(path)
        command = [*emulator, link, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    return run


@pytest.fixture(
    params=[
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: "\n\n" + text.replace("\n", " \t\n\n"),
        str.rstrip,
    ],
    ids=["crlf", "byte-order-mark", "blanks", "no-last-newline"],
)
def as_saved(request):
    """Turns clean text into the bytes that an editor may save."""
    return lambda text: request.param(text).encode()
