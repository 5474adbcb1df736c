"""How an output file gets its contents."""

import os
import resource
import signal
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest

OLD = b"old " * 1000


def small_file_limit():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))


@pytest.fixture
def without_privileges(built, tool):
    """Runs whittle so that permissions bind it, even if the tests run as root."""
    prefix = [tool("setpriv"), "--bounding-set=-all"] if os.getuid() == 0 else []

    def run(*arguments, **options):
        command = [*prefix, built("bin/whittle"), *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=False, **options)

    return run


@pytest.mark.not_on("windows-x86_64", "wasm")
@pytest.mark.parametrize("old", [b"", OLD], ids=["empty", "longer"])
@pytest.mark.parametrize("way", ["name", "descriptor", "no-name"])
def test_a_caller_that_holds_the_output_open_reads_the_result(ok, output_of, shader, way, old):
    with (tempfile.TemporaryFile if way == "no-name" else tempfile.NamedTemporaryFile)() as file:
        file.write(old)
        file.seek(0)
        path = file.name if way == "name" else f"/dev/fd/{file.fileno()}"
        ok("-O", shader, "-o", path, pass_fds=[file.fileno()])
        assert file.read() == output_of("-O", shader)


@pytest.mark.parametrize("old", [b"", OLD], ids=["empty", "full"])
def test_a_reader_keeps_the_old_file_unless_that_was_empty(ok, output_of, shader, old):
    Path("out.spv").write_bytes(old)
    with open("out.spv", "rb") as reader:
        ok(shader, "-o", "out.spv")
        assert reader.read() == (old or output_of(shader))
    assert Path("out.spv").read_bytes() == output_of(shader)


@pytest.mark.parametrize("old", [b"", b"short", OLD], ids=["empty", "short", "long"])
def test_a_failed_write_in_place_puts_the_old_bytes_back(refused, shader, target, old):
    # Windows has no limit on a file's size, and so no words for this one.
    cause = "cannot write" if target and target.name == "windows-x86_64" else "too large"
    Path("out.spv").write_bytes(old)
    with open("out.spv", "r+b") as file:
        assert cause in refused(shader, "-o", "out.spv", preexec_fn=small_file_limit)
        assert file.read() == old


@pytest.mark.not_on("windows-x86_64")
def test_a_dangling_link_gets_a_whole_file_or_none(ok, refused, output_of, shader):
    Path("sub").mkdir()
    Path("out.spv").symlink_to("sub/link")
    Path("sub/link").symlink_to("target.spv")
    assert "too large" in refused(shader, "-o", "out.spv", preexec_fn=small_file_limit)
    assert os.listdir("sub") == ["link"]
    ok(shader, "-o", "out.spv")
    assert Path("sub/target.spv").read_bytes() == output_of(shader)


@pytest.mark.not_on("windows-x86_64")
def test_a_loop_of_links_is_an_error(refused, shader, target):
    cause = "Symbolic link loop" if target and target.name == "wasm" else "symbolic links"
    Path("out").mkdir()
    Path("out/in.spv").symlink_to("in.spv")
    assert cause in refused(shader, "-o", "out")


@pytest.mark.parametrize("old", [b"", OLD], ids=["empty", "full"])
def test_other_hard_links_keep_their_contents(ok, output_of, shader, old):
    Path("other").write_bytes(old)
    os.link("other", "out.spv")
    ok(shader, "-o", "out.spv")
    assert (Path("out.spv").read_bytes(), Path("other").read_bytes()) == (output_of(shader), old)


def test_a_file_in_a_read_only_folder_is_written(without_privileges, output_of, shader):
    Path("out").mkdir()
    Path("out/a.spv").write_bytes(OLD)
    Path("out").chmod(0o555)
    assert "Permission denied" in without_privileges(shader, "-o", "out/new.spv").stderr
    assert without_privileges(shader, "-o", "out/a.spv").returncode == 0
    assert Path("out/a.spv").read_bytes() == output_of(shader)


def test_a_mounted_file_is_written(built, tool, output_of, shader):
    Path("host.spv").write_bytes(OLD)
    Path("out.spv").touch()
    mount = [tool("unshare"), "--map-root-user", "--mount", "sh", "-c"]
    script = "mount --bind host.spv out.spv"
    if subprocess.run([*mount, script], check=False).returncode != 0:
        pytest.skip("this user may not mount")
    subprocess.run(
        [*mount, script + ' && "$0" in.spv -o out.spv', built("bin/whittle")], check=True
    )
    assert Path("host.spv").read_bytes() == output_of(shader)
    assert sorted(os.listdir()) == ["host.spv", "in.spv", "out.spv"]


def test_a_read_only_output_is_refused(refused, shader):
    Path("out.spv").write_bytes(OLD)
    Path("out.spv").chmod(0o444)
    assert "cannot write out.spv: it is read-only" in refused(shader, "-o", "out.spv")
    assert Path("out.spv").read_bytes() == OLD


def test_an_output_that_only_others_may_write_is_refused(without_privileges, shader):
    Path("out.spv").write_bytes(OLD)
    Path("out.spv").chmod(0o464)
    assert "Permission denied" in without_privileges(shader, "-o", "out.spv").stderr
    assert Path("out.spv").read_bytes() == OLD


@pytest.mark.not_on("windows-x86_64", "wasm")
def test_a_named_pipe_gets_the_result(program, output_of, shader):
    os.mkfifo("pipe")
    with subprocess.Popen([*program, shader, "-o", "pipe"]):
        assert Path("pipe").read_bytes() == output_of(shader)


@pytest.mark.not_on("windows-x86_64")
def test_streams_that_do_not_block_are_waited_for(program, output_of, shader):
    # The source's text makes the module larger than a pipe holds.
    padding = struct.pack("<HH", 2, 0xFFFF) + b"x" * (4 * 0xFFFE - 1) + b"\0"
    data = shader.read_bytes()
    at = data.index(b"blur.comp") - 8
    shader.write_bytes(data[:at] + struct.pack("<HHII", 3, 3, 2, 450) + padding + data[at:])
    (source, feed), (drain, sink) = os.pipe(), os.pipe()
    for end in source, sink:
        os.set_blocking(end, False)
    with subprocess.Popen([*program, "-o", "-"], stdin=source, stdout=sink):
        for end in source, sink:
            os.close(end)
        with open(feed, "wb") as file:
            file.write(shader.read_bytes())
        with open(drain, "rb") as file:
            assert file.read() == output_of(shader)
