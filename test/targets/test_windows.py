"""What is different on Windows: names, files that are in use, and the console."""

import fcntl
import json
import os
import pty
import shutil
import subprocess
import termios
import time
from pathlib import Path

import pytest
from listings import files_in

pytestmark = pytest.mark.only_on("windows-x86_64")

# Holds out.spv open until its input ends, and lets others do what its argument says.
HOLDER = """#include <stdio.h>
#include <stdlib.h>
#include <windows.h>
int main(int, char** argv) {
  HANDLE file = CreateFileA("out.spv", GENERIC_READ, atoi(argv[1]), 0, OPEN_EXISTING, 0, 0);
  puts(file == INVALID_HANDLE_VALUE ? "failed" : "held");
  fflush(stdout);
  getchar();
}
"""
SHARE_READ, SHARE_WRITE = 1, 2

GAME = """#include <xmmintrin.h>
#include <cstdio>
#include <whittle/whittle.hpp>
int main() {
  std::vector<uint32_t> words(1 << 16);
  words.resize(std::fread(words.data(), 4, words.size(), std::fopen("in.spv", "rb")));
  const unsigned settings = _MM_MASK_MASK | _MM_ROUND_TOWARD_ZERO | _MM_FLUSH_ZERO_ON;
  _mm_setcsr(settings);
  const whittle::Result result = whittle::optimize(words);
  if (_mm_getcsr() != settings) return 1;
  std::fwrite(result.data(), 4, result.size(), std::fopen("out.spv", "wb"));
}
"""
INEXACT = """#version 450
layout(binding = 0) buffer Data { float f[2]; };
void main() { float three = 3, small = 1e-30; f[0] = 1 / three; f[1] = small * 1e-10; }
"""


def put(name, data):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(data)


def on_drive(path):
    return "Z:" + os.path.abspath(path).replace("/", "\\")


@pytest.fixture
def ok(whittle):
    def run(*arguments):
        done = whittle("-O", *arguments)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return run


def test_names_beyond_any_code_page(ok, whittle, blur, optimized):
    name = "影 Ж/é😀.spv"
    put(f"src/{name}", blur)
    Path("λ.txt").write_text(f"src/{name}\r\n", encoding="utf-8-sig")
    stats = json.loads(ok("src", "-o", "出", "--stats=json", "--report=頁.html"))
    assert stats["modules"][0]["output"] == f"出/{name}"
    assert name in Path("頁.html").read_text()
    ok("@λ.txt", "-o", "listed")
    assert Path("出", name).read_bytes() == Path("listed/src", name).read_bytes() == optimized
    assert "cannot read 無.spv: No such file" in whittle("無.spv", "-o", "a.spv").stderr


def test_a_list_in_a_code_page_names_the_cause(whittle, blur):
    put("é.spv", blur)
    Path("list").write_text("é.spv", encoding="cp1252")
    assert b"not UTF-8" in whittle("@list", "-o", "out", text=False).stderr


def test_paths_beyond_260_characters(ok, blur, optimized):
    deep = "/".join(["d" * 100] * 4)
    put(f"src/{deep}/a.spv", blur)
    ok("src", "-o", f"out/{deep}")
    assert Path(f"out/{deep}/{deep}/a.spv").read_bytes() == optimized
    ok("\\\\?\\" + on_drive(f"src/{deep}"), "-o", "\\\\?\\" + on_drive("prefixed"))
    assert files_in("prefixed") == ["a.spv"]


def test_backslashes_and_drives(ok, blur):
    for name in "src/sub/a.spv", "src/b.spv":
        put(name, blur)
    ok("src\\sub\\a.spv", "-o", "one\\")
    ok(".\\src\\", "-o", on_drive("two") + "\\deep")
    ok("Z:in.spv", "-o", "three/")
    lines = ["src\\sub\\a.spv", on_drive("src/b.spv").lower(), f"..\\{Path.cwd().name}\\in.spv"]
    Path("list").write_text("\r\n".join(lines))
    ok("@list", "-o", "four")
    assert [files_in(folder) for folder in ("one", "two/deep", "three", "four")] == [
        ["a.spv"],
        ["b.spv", "sub/a.spv"],
        ["in.spv"],
        ["in.spv", "src/b.spv", "src/sub/a.spv"],
    ]


def test_a_file_that_is_spelt_as_a_device_is_a_file(ok, optimized):
    Path("out.spv").write_bytes(bytes(100_000))
    ok("in.spv", "-o", "\\\\.\\" + on_drive("out.spv"))
    assert Path("out.spv").read_bytes() == optimized


def test_blanks_and_dots_at_the_end_of_a_folders_name_are_dropped(ok, blur):
    put("src/a.spv", blur)
    ok("src", "-o", "out. \\deep ")
    assert files_in(".") == ["in.spv", "out/deep/a.spv", "src/a.spv"]


def test_wildcards_are_expanded(ok, blur):
    for name in "src/a.spv", "src/é.spv", "src/c.txt":
        put(name, blur)
    ok("src\\*.spv", "-o", "out\\")
    assert files_in("out") == ["a.spv", "é.spv"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a/Ré.spv b/rÉ.spv -o out", "would both be written"),
        ("a b -o out", "would both be written"),
        ("--variants=v.json in.spv -o out", "two variants of in.spv would both be written"),
        ("--variants=bad.json in.spv -o out", "its name holds ':'"),
        ("--variants=v.json in.spv -o out --report V.JSON", "would replace the input"),
        ("in.spv -o out.bin --report OUT.BIN.", "would both be written"),
    ],
)
def test_names_that_differ_only_in_case_clash(whittle, blur, arguments, message):
    for name in "a/Ré.spv", "b/rÉ.spv":
        put(name, blur)
    for file, names in ("v.json", ["Low", "low"]), ("bad.json", ["a:b"]):
        Path(file).write_text(json.dumps([{"name": name, "constants": {}} for name in names]))
    before = files_in(".")
    assert message in whittle("-O", *arguments.split()).stderr
    assert files_in(".") == before


def test_another_case_is_the_same_file_and_folder(ok, blur, optimized):
    put("src/A.SPV", blur)
    for _ in range(2):
        ok("src", "-o", "SRC\\Out")
    ok("src\\a.spv", "-o", "SRC\\a.spv")
    assert files_in("src") == ["A.SPV", "Out/A.SPV"]
    assert Path("src/A.SPV").read_bytes() == optimized


def test_standard_streams_are_binary(whittle, blur):
    # The source's name becomes what a stream in text mode changes or ends at.
    module = blur.replace(b"main\0", b"\r\n\x1a\n\0")
    assert b"\r\n\x1a\n" in whittle("-O", "-o", "-", input=module, text=False).stdout


def test_a_device_takes_the_result(ok, blur):
    ok("in.spv", "-o", "NUL")
    assert files_in(".") == ["in.spv"]


def test_a_file_is_replaced_and_not_overwritten(ok, blur, optimized):
    Path("out.spv").write_text("old")
    with open("out.spv") as reader:
        ok("in.spv", "-o", "out.spv")
        assert reader.read() == "old"
    assert (files_in("."), Path("out.spv").read_bytes()) == (["in.spv", "out.spv"], optimized)


@pytest.fixture(scope="module")
def holder(tool, tmp_path_factory):
    path = tmp_path_factory.mktemp("holder") / "holder.exe"
    command = [tool("x86_64-w64-mingw32-g++-posix"), "-xc++", "-", "-static", "-o", path]
    subprocess.run(command, input=HOLDER, text=True, check=True)
    return path


@pytest.mark.parametrize("sharing", [0, SHARE_READ, SHARE_READ | SHARE_WRITE])
def test_a_file_in_use_is_written_whole_or_not_at_all(whittle, holder, optimized, sharing):
    old = b"old " * 9000
    Path("out.spv").write_bytes(old)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["wine", holder, str(sharing)], **pipes) as process:
        assert process.stdout.readline().startswith(b"held")
        done = whittle("-O", "in.spv", "-o", "out.spv")
    wanted = (0, optimized) if sharing & SHARE_WRITE else (1, old)
    assert (done.returncode, Path("out.spv").read_bytes()) == wanted
    assert done.returncode == 0 or "cannot write out.spv: Sharing violation" in done.stderr
    assert files_in(".") == ["in.spv", "out.spv"]


def test_a_copy_named_spirv_val_validates(package, blur):
    shutil.copy(package / "bin/whittle.exe", "SPIRV-Val.EXE")
    done = subprocess.run(["wine", "SPIRV-Val.EXE", "in.spv"], capture_output=True, check=False)
    assert (done.returncode, done.stderr) == (0, b"")


def test_ctrl_c_ends_a_batch_with_whole_files_and_a_summary(program, blur, optimized):
    count = 3000
    for number in range(count):
        put(f"src/{number}.spv", blur)
    ours, theirs = pty.openpty()
    with (
        open("stats.json", "w") as stats,
        subprocess.Popen(
            [*program, "-O", "-j1", "src", "-o", "out", "--stats=json"],
            stdin=theirs,
            stdout=stats,
            stderr=theirs,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        ) as process,
    ):
        while not Path("out/0.spv").exists() and process.poll() is None:
            time.sleep(0.01)
        os.write(ours, b"\x03")
        shown = b""
        while b"written" not in shown:
            shown += os.read(ours, 4096)
    totals = json.loads(Path("stats.json").read_text())["totals"]
    assert process.returncode != 0
    assert 0 < totals["skipped"] == count - totals["succeeded"]
    assert [path.read_bytes() for path in Path("out").iterdir()] == [optimized] * totals[
        "succeeded"
    ]
    assert f"/{count}".encode() in shown


def test_a_games_float_settings_do_not_reach_folding(
    package, tool, whittle, compile_glsl, tmp_path
):
    module = compile_glsl(INEXACT).rename(tmp_path / "in.spv")
    command = [
        tool("x86_64-w64-mingw32-g++-posix"),
        "-std=c++17",
        "-static",
        "-I",
        package / "include",
    ]
    command += ["-xc++", "-", "-xnone", package / "lib/libwhittle.a", "-o", "game.exe"]
    subprocess.run(command, input=GAME, text=True, cwd=tmp_path, check=True)
    subprocess.run(["wine", "game.exe"], cwd=tmp_path, check=True)
    assert (tmp_path / "out.spv").read_bytes() == whittle(
        "-O", module, "-o", "-", text=False
    ).stdout
