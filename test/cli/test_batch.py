"""Folders and lists."""

import contextlib
import json
import os
import pty
import resource
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from listings import files_in

NAMES = ["a.spv", "sub/a.spv", "sub/deep er/çé.frag.spv", "z.spv"]


@pytest.fixture
def tree(shader, output_of):
    """The folder "src", whose modules differ."""
    for name, flags in zip(NAMES, [[], ["--strip-debug"], ["-Os"], ["--ssa-rewrite"]], strict=True):
        Path("src", name).parent.mkdir(parents=True, exist_ok=True)
        Path("src", name).write_bytes(output_of(*flags, shader))
    Path("src/notes.txt").write_text("not a module")


@pytest.mark.parametrize(
    "jobs", [["-j1"], pytest.param(["-j", "7"], marks=pytest.mark.not_on("wasm")), []]
)
def test_a_folder_keeps_its_shape_and_equals_single_runs(ok, output_of, tree, jobs):
    result = ok("-O", "src", "-o", "out", *jobs)
    assert (result.stdout, result.stderr) == ("", "")
    assert files_in("out") == NAMES
    for name in NAMES:
        assert Path("out", name).read_bytes() == output_of("-O", f"src/{name}")


def test_an_output_folder_inside_the_input_is_not_read(ok, tree):
    for _ in range(2):
        ok("-O", "src/", "-o", "src/out/")
    assert files_in("src/out") == NAMES


def test_a_list_keeps_its_paths(ok, tree, as_saved):
    lines = ["# shaders", "src/a.spv", f"src/{NAMES[2]}", os.path.abspath("src/sub/a.spv"), ""]
    Path("list").write_bytes(as_saved("\n".join(lines)))
    ok("-O", "@list", "-o", "out")
    assert files_in("out/src") == NAMES[:3]


def test_a_list_may_come_from_a_pipe_and_quote_its_paths(ok, tree):
    ok("-O", "@-", "-o", "out", input=f'src/a.spv\n"src/{NAMES[2]}"\n')
    assert files_in("out/src") == [NAMES[0], NAMES[2]]


def test_a_listed_path_cannot_lead_out_of_the_output_folder(ok, tree):
    Path("src/list").write_text("../in.spv\n")
    ok("-O", "@list", "-o", "out", cwd="src")
    assert files_in("src/out") == ["in.spv"]


def test_two_inputs_with_one_output_are_refused_before_any_work(refused, tree):
    message = refused("-O", "src/z.spv", "src/a.spv", "src/sub", "-o", "out")
    assert "src/a.spv and src/sub/a.spv would both be written to out/a.spv" in message
    assert not Path("out").exists()


def test_a_result_may_replace_its_own_input_but_no_other(ok, refused, output_of, tree):
    wanted = output_of("-O", "src/a.spv")
    ok("-O", "src", "-o", "./src/")
    assert (files_in("src"), Path("src/a.spv").read_bytes()) == (
        sorted([*NAMES, "notes.txt"]),
        wanted,
    )

    Path("list").write_text("a.spv\n./sub/a.spv\n")
    message = refused("-O", "@../list", "-o", "sub", cwd="src")
    assert "the result for a.spv would replace the input ./sub/a.spv" in message

    shutil.copytree("src/sub", "sub/sub")
    shutil.copy("in.spv", "sub/a.spv")
    assert "sub/sub/a.spv would replace the input sub/a.spv" in refused("-O", "sub", "-o", ".")

    Path("v.json").write_text('[{"3": 1}]')
    ok("--variants=v.json", "src/a.spv", "-o", "src")
    assert "replace the input src/a.0.spv" in refused("--variants=v.json", "src", "-o", "src")


def test_a_folder_that_cannot_be_read_is_named_and_spoils_no_other(refused, tree):
    # Permissions do not bind every user, but the limit on a path's length does.
    subprocess.run(["mkdir", "-p", "src/long" + ("/" + "x" * 250) * 17], check=True)
    message = refused("-O", "src", "-o", "out")
    subprocess.run(["rm", "-r", "src/long"], check=True)
    assert message.startswith("whittle: error: cannot read src/long/")
    assert files_in("out") == NAMES


def test_replacing_keeps_the_mode_and_spares_anothers_temporary_file(built, output_of, shader):
    Path("out").mkdir()
    Path("out/a.spv").write_text("old")
    Path("out/a.spv").chmod(0o640)
    # A whittle in another container may have the same process id.
    script = 'echo theirs > out/.whittle-$$-0.tmp; exec "$0" in.spv -o out/a.spv'
    subprocess.run(["sh", "-c", script, built("bin/whittle")], check=True)
    assert {path.read_bytes() for path in Path("out").iterdir()} == {b"theirs\n", output_of(shader)}
    assert Path("out/a.spv").stat().st_mode & 0o777 == 0o640


@pytest.mark.not_on("windows-x86_64")
def test_the_device_of_standard_output_may_be_a_file_without_a_name(ok, output_of, shader):
    with tempfile.TemporaryFile() as file:
        ok(shader, "-o", "/dev/stdout", capture_output=False, stdout=file)
        file.seek(0)
        assert file.read() == output_of(shader)


def test_a_batch_needs_inputs_and_a_folder(refused, tree):
    assert "must name a folder" in refused("-O", "src/a.spv", "src/z.spv", "-o", "out.spv")
    Path("empty").mkdir()
    assert "no .spv" in refused("-O", "empty", "-o", "out")


def test_a_bad_file_is_named_and_spoils_no_other(whittle, tree):
    Path("src/bad.spv").write_bytes(Path("src/a.spv").read_bytes()[:400])
    result = whittle("-O", "src", "-o", "out", "--stats=json", "-j4")
    assert result.returncode == 1
    assert "src/bad.spv: word" in result.stderr
    assert files_in("out") == NAMES
    modules = json.loads(result.stdout)["modules"]
    assert [m["input"] for m in modules] == sorted(f"src/{n}" for n in [*NAMES, "bad.spv"])
    assert ["error" in m for m in modules] == [False, True, False, False, False]


@pytest.fixture
def held_batch(program, shader):
    """Starts a batch of three inputs, and gives the process and the pipe that is its second."""

    @contextlib.contextmanager
    def start(*flags):
        shutil.copy(shader, "last.spv")
        os.mkfifo("pipe.spv")
        command = [*program, "-O", "-j1", shader, "pipe.spv", "last.spv", "-o", "out"]
        with (
            subprocess.Popen([*command, *flags], stdout=subprocess.PIPE) as process,
            open("pipe.spv", "wb") as pipe,
        ):
            yield process, pipe

    return start


@pytest.mark.not_on("windows-x86_64", "wasm")
def test_an_interrupt_leaves_whole_files_and_summaries(held_batch, output_of, shader):
    with held_batch("--stats=json", "--report=page.html", "--manifest=all.json") as (process, pipe):
        process.send_signal(signal.SIGTERM)
        pipe.write(shader.read_bytes())
        pipe.close()
        totals = json.load(process.stdout)["totals"]
    assert process.returncode == -signal.SIGTERM
    assert (totals["succeeded"], totals["failed"], totals["skipped"]) == (2, 0, 1)
    assert '"skipped":1' in Path("page.html").read_text()
    manifest = json.loads(Path("all.json").read_text())
    assert (len(manifest["modules"]), manifest["skipped"]) == (2, 1)
    assert files_in("out") == ["in.spv", "pipe.spv"]
    assert {path.read_bytes() for path in Path("out").iterdir()} == {output_of("-O", shader)}


def test_further_interrupts_end_a_batch_that_is_stuck(held_batch):
    with held_batch() as (process, _):
        for _ in range(1000):
            process.send_signal(signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(timeout=0.03)
        assert process.returncode == -signal.SIGTERM


@pytest.mark.not_on("windows-x86_64", "wasm")
def test_a_pipe_in_a_folder_is_named_and_holds_nothing_up(refused, tree):
    os.mkfifo("src/pipe.spv")
    Path("src/link.spv").symlink_to("pipe.spv")
    Path("out").mkdir()
    os.mkfifo("out/a.spv")
    assert refused("-O", "src", "-o", "out").splitlines() == [
        "whittle: error: cannot write out/a.spv: it is a pipe that nothing reads",
        "whittle: error: cannot read src/link.spv: it is not a regular file",
        "whittle: error: cannot read src/pipe.spv: it is not a regular file",
    ]
    assert files_in("out") == NAMES[1:]


@pytest.mark.not_on("windows-x86_64", "wasm")
@pytest.mark.parametrize("old_files", [[], ["a.spv"]])
def test_a_signal_in_mid_write_leaves_the_folder_as_it_was(whittle, shader, old_files):
    Path("out").mkdir()
    for name in old_files:
        Path("out", name).write_text("old")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    assert whittle(shader, "-o", "out/a.spv", preexec_fn=limit).returncode == -signal.SIGXFSZ
    left = {path.name: path.read_text() for path in Path("out").iterdir()}
    assert left == dict.fromkeys(old_files, "old")


def test_a_terminal_gets_a_bar_and_a_summary(ok, tree):
    ours, theirs = pty.openpty()
    ok("-O", "src", "-o", "out", capture_output=False, stderr=theirs)
    os.close(theirs)
    shown = b""
    while b"\n" not in shown:
        shown += os.read(ours, 4096)
    os.close(ours)
    assert b"] 0/4" in shown
    assert b"4 modules written" in shown
