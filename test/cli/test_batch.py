"""Folders, lists and variants."""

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

NAMES = ["a.spv", "sub/a.spv", "sub/deep er/çé.frag.spv", "z.spv"]


def files_in(folder):
    return sorted(str(p.relative_to(folder)) for p in Path(folder).rglob("*") if p.is_file())


@pytest.fixture
def tree(shader, output_of):
    """The folder "src", whose modules differ."""
    for name, flags in zip(NAMES, [[], ["--strip-debug"], ["-Os"], ["--ssa-rewrite"]], strict=True):
        Path("src", name).parent.mkdir(parents=True, exist_ok=True)
        Path("src", name).write_bytes(output_of(*flags, shader))
    Path("src/notes.txt").write_text("not a module")


@pytest.mark.parametrize("jobs", [["-j1"], ["-j", "7"], []])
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
def held_batch(built, shader):
    """Starts a batch of three inputs, and gives the process and the pipe that is its second."""

    @contextlib.contextmanager
    def start(*flags):
        shutil.copy(shader, "last.spv")
        os.mkfifo("pipe.spv")
        command = [built("bin/whittle"), "-O", "-j1", shader, "pipe.spv", "last.spv", "-o", "out"]
        with (
            subprocess.Popen([*command, *flags], stdout=subprocess.PIPE) as process,
            open("pipe.spv", "wb") as pipe,
        ):
            yield process, pipe

    return start


def test_an_interrupt_leaves_whole_files_statistics_and_report(held_batch, output_of, shader):
    with held_batch("--stats=json", "--report=page.html") as (process, pipe):
        process.send_signal(signal.SIGTERM)
        pipe.write(shader.read_bytes())
        pipe.close()
        totals = json.load(process.stdout)["totals"]
    assert process.returncode == -signal.SIGTERM
    assert (totals["succeeded"], totals["failed"], totals["skipped"]) == (2, 0, 1)
    assert '"skipped":1' in Path("page.html").read_text()
    assert files_in("out") == ["in.spv", "pipe.spv"]
    assert {path.read_bytes() for path in Path("out").iterdir()} == {output_of("-O", shader)}


def test_further_interrupts_end_a_batch_that_is_stuck(held_batch):
    with held_batch() as (process, _):
        for _ in range(1000):
            process.send_signal(signal.SIGTERM)
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(timeout=0.03)
        assert process.returncode == -signal.SIGTERM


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


def test_variants_equal_single_runs(ok, output_of, shader, as_saved):
    variants = [{"name": "löw", "constants": {"COUNT": 1}}, {"3": 4.0, "GAIN": 0.25}]
    Path("v.json").write_bytes(as_saved(json.dumps(variants, indent=1, ensure_ascii=False)))
    ok("-O", "--variants", "v.json", shader, "-o", "out")
    assert files_in("out") == ["in.1.spv", "in.löw.spv"]
    low = output_of("--specialize", "COUNT=1", "-O", shader)
    high = output_of("--specialize", "3=4", "--specialize=GAIN=0.25", "-O", shader)
    assert Path("out/in.löw.spv").read_bytes() == low
    assert Path("out/in.1.spv").read_bytes() == high != low


def test_specializing_comes_first_and_alone_implies_optimizing(output_of, listing, shader):
    wanted = output_of("--specialize=COUNT=1", "-O", shader)
    assert output_of("-O", "--specialize=COUNT=1", shader) == wanted
    assert output_of("--specialize=COUNT=1", shader) == wanted
    Path("out.spv").write_bytes(output_of("--strip-debug", "-O", "--specialize=COUNT=1", shader))
    text = listing("out.spv")
    assert [part in text for part in ("OpLoopMerge", "SpecId 3", "SpecId 4")] == [
        False,
        False,
        True,
    ]


def test_remarks_name_their_variant(ok, shader):
    Path("v.json").write_text('[{"COUNT": 1}, {"COUNT": 2}]')
    remarks = ok("--remarks", "--variants=v.json", shader, "-o", "out").stderr
    for index in 0, 1:
        assert f"blur.comp:10 (for out/in.{index}.spv): done: inlined" in remarks


def test_variants_share_one_parse(refused, shader):
    shader.write_bytes(shader.read_bytes()[:400])
    Path("v.json").write_text('[{"COUNT": 1}, {"COUNT": 2}]')
    assert refused("--variants=v.json", shader, "-o", "out").count("in.spv: word") == 1


def test_variants_pass_the_check(ok, built, shader):
    built("bin/whittle-check")
    Path("v.json").write_text('[{"COUNT": 5, "GAIN": 7}]')
    ok("--check", "--variants=v.json", shader, "-o", "out")


def test_a_bad_variant_spoils_no_other(refused, shader):
    Path("v.json").write_text('[{"MISSING": 1}, {"COUNT": 1}]')
    assert "out/in.0.spv" in refused("-O", "--variants=v.json", shader, "-o", "out")
    assert files_in("out") == ["in.1.spv"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[{"COUNT": 1},\n]', "line 2"),
        ("{}", "expected a list"),
        ('[{"COUNT": [1]}]', "variant 0: the value of 'COUNT'"),
        ('[{"name": "../a", "constants": {}}]', "a dot, a slash"),
        ('[{}, {"name": "0", "constants": {}}]', "variant 1: the name 0 is taken"),
        ("[" * 100_000 + "]" * 100_000, "must be an object"),
        ('[{}, {"COUNT": 1, "COUNT": 2}]', 'v.json: variant 1: "COUNT" is given twice'),
        ('[{"name": "a", "constants": {"3": 1, "\\u0033": 2}}]', '"3" is given twice'),
        ('[{"name": "a", "constants": {}, "name": "b"}]', '"name" is given twice'),
    ],
    ids=range(9),
)
def test_a_bad_list_of_variants_is_refused(refused, shader, text, message):
    Path("v.json").write_text(text)
    assert message in refused("--variants=v.json", shader, "-o", "out")
