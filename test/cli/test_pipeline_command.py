"""`whittle pipeline` as a command. The transforms between stages are tested with the optimizer."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from listings import files_in

SOURCES = {
    "a.vert": """#version 450
layout(constant_id = 0) const bool FOG = true;
layout(location = 0) in vec4 position;
layout(location = 1) in vec2 uv_in;
layout(location = 2) in float depth_in;
layout(location = 0) out vec2 uv;
layout(location = 1) out float depth;
layout(location = 2) out float unread;
layout(binding = 0) uniform Extra { float extra; };
float twice(float x) { return x + x; }
void main() { gl_Position = position; uv = uv_in; depth = twice(depth_in); unread = extra; }
""",
    "a.frag": """#version 450
layout(constant_id = 0) const bool FOG = true;
layout(constant_id = 1) const float GAIN = 1;
layout(location = 0) in vec2 uv;
layout(location = 1) in float depth;
layout(location = 0) out vec4 color;
void main() { color = vec4(uv * GAIN, FOG ? depth : 0, 1); }
""",
    "odd.frag": """#version 450
layout(location = 0) flat in ivec2 uv;
layout(location = 0) out vec4 color;
void main() { color = vec4(uv, 0, 1); }
""",
}
STAGES = ["a.frag.spv", "a.vert.spv"]
LONG_AGO = 1_000_000_000


@pytest.fixture(scope="module")
def compiled(tool, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stages")
    for name, source in SOURCES.items():
        (folder / name).write_text(source)
        command = [tool("glslang"), "-V", "--quiet", name, "-o", f"{name}.spv"]
        subprocess.run(command, cwd=folder, check=True)
    return folder


@pytest.fixture(autouse=True)
def stages(compiled, tmp_path):
    for path in compiled.glob("*.spv"):
        shutil.copy(path, tmp_path)


@pytest.fixture
def entries(ok):
    """The manifest's entries for the two stages after these flags."""

    def run(*flags):
        done = ok("pipeline", *flags, *STAGES, "--manifest=-", "-o", "out")
        return json.loads(done.stdout)["modules"]

    return run


def contents(folder):
    return {name: Path(folder, name).read_bytes() for name in files_in(folder)}


def test_stages_come_in_any_order_and_no_pass_means_optimizing(ok, listing):
    ok("pipeline", "-O", *STAGES, "-o", "one/")
    ok("pipeline", *reversed(STAGES), "-o", "other")
    assert files_in("one") == STAGES
    assert contents("one") == contents("other")
    assert "Binding" not in listing("one/a.vert.spv")
    ok("pipeline", *STAGES, "-o", ".")
    assert contents("one") == {name: Path(name).read_bytes() for name in STAGES}


def test_the_manifest_shows_what_the_flags_have_done(entries):
    def varyings(*flags):
        fragment, vertex = entries(*flags)
        assert vertex["hash"] == hashlib.sha256(Path("out/a.vert.spv").read_bytes()).hexdigest()
        assert fragment["inputs"] == vertex["outputs"]
        return vertex["outputs"], vertex["inputs"]

    assert varyings() == ([0, 1], [0, 1, 2])
    assert varyings("--pack-varyings") == ([0], [0, 1, 2])
    assert varyings("--specialize=FOG=false") == ([0], [0, 1])


def test_a_name_must_be_in_one_stage(entries, refused):
    fragment, _ = entries("--specialize=GAIN=2")
    assert [constant["name"] for constant in fragment["open_constants"]] == ["FOG"]
    assert "'GIAN'" in refused("pipeline", "--specialize=GIAN=2", *STAGES, "-o", "bad")


def test_each_variant_is_a_set_of_its_own(ok, refused):
    Path("v.json").write_text('[{"GAIN": "much"}, {"FOG": [false, true]}]')
    message = refused("pipeline", "--variants=v.json", "-j3", *STAGES, "-o", "out")
    assert message.count("error") == 1
    assert "a.frag.spv (for out/a.frag.0.spv): 'much' does not fit" in message
    wanted = {}
    for value in "false", "true":
        ok("pipeline", f"--specialize=FOG={value}", *STAGES, "-o", value)
        wanted |= {n.replace(".spv", f".1_{value}.spv"): b for n, b in contents(value).items()}
    assert contents("out") == wanted


def test_the_flags_that_watch_see_each_stage(ok):
    flags = ["--stats=json", "--remarks=inline", "--report=page.html", "--time-report"]
    done = ok("pipeline", *flags, "--print-all", *STAGES, "-o", "out")
    modules = json.loads(done.stdout)["modules"]
    assert [m["bytes_out"] for m in modules] == [len(b) for b in contents("out").values()]
    assert all(m["instructions_in"] > m["instructions_out"] > 0 for m in modules)
    assert done.stderr.count("a.vert.spv: done: inlined function 'twice' [inline]") == 1
    assert all(f"\n{stage}:\n" in done.stderr for stage in STAGES)
    assert "; IR after" in done.stderr
    assert Path("page.html").read_text().count(".main -> void") == 4


def test_a_stage_may_be_text_and_khronos_may_validate(ok, listing):
    Path("a.vert.spvasm").write_text(listing("a.vert.spv"))
    ok("pipeline", "--validate-after-all", "a.vert.spvasm", "a.frag.spv", "-o", "out")
    text = Path("out/a.vert.spvasm").read_text()
    assert "OpEntryPoint Vertex" in text and "Binding" not in text


def test_if_changed_writes_only_the_stage_that_changes(ok):
    ok("pipeline", "--specialize=GAIN=2", *STAGES, "-o", "out")
    for name in STAGES:
        os.utime(f"out/{name}", (LONG_AGO, LONG_AGO))
    ok("pipeline", "--specialize=GAIN=3", "--if-changed", *STAGES, "-o", "out")
    assert [os.stat(f"out/{name}").st_mtime == LONG_AGO for name in STAGES] == [False, True]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("odd.frag.spv", "location 0"),
        ("cut.spv", "cut.spv: word"),
        ("no.spv", "cannot read no.spv"),
    ],
)
def test_if_one_stage_fails_none_is_written(whittle, second, message):
    Path("cut.spv").write_bytes(Path("a.frag.spv").read_bytes()[:200])
    Path("out").mkdir()
    Path("out/a.vert.spv").write_text("old")
    flags = ["--stats=json", "--manifest=out/all.json"]
    done = whittle("pipeline", *flags, "a.vert.spv", second, "-o", "out")
    assert (done.returncode, done.stderr.count("error:")) == (1, 1)
    assert message in done.stderr
    assert json.loads(done.stdout)["totals"]["failed"] == 2
    assert contents("out") == {"a.vert.spv": b"old"}


def test_a_read_only_output_keeps_the_others_from_being_written(refused):
    Path("out").mkdir()
    Path("out/a.vert.spv").write_text("old")
    Path("out/a.vert.spv").chmod(0o444)
    assert "read-only" in refused("pipeline", *STAGES, "-o", "out")
    assert contents("out") == {"a.vert.spv": b"old"}


@pytest.mark.not_on("windows-x86_64", "wasm")
@pytest.mark.parametrize("old", [{}, {"a.frag.spv": b"old"}])
def test_a_write_that_fails_undoes_those_before_it(refused, old):
    Path("out").mkdir()
    for name, data in old.items():
        Path("out", name).write_bytes(data)
    os.mkfifo("out/a.vert.spv")
    assert "a pipe that nothing reads" in refused("pipeline", *STAGES, "-o", "out")
    os.remove("out/a.vert.spv")
    assert contents("out") == old


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("pipeline -o out", "no stages"),
        ("pipeline a.vert.spv a.frag.spv", "give -o FOLDER"),
        ("pipeline a.vert.spv a.frag.spv -o out.spv", "-o must name a folder"),
        ("pipeline a.vert.spv a.frag.spv -o -", "-o must name a folder"),
        ("pipeline a.vert.spv sub/a.vert.spv -o out", "would both be written to out/a.vert.spv"),
        ("pipeline a.vert.spv - -o out", "cannot read standard input"),
        ("pipeline sub -o out", "no folder or list"),
        ("pipeline a.vert.spv --report=x --manifest=x -o out", "would both be written to x"),
        ("pipeline a.vert.spv --pack-varying -o out", "did you mean '--pack-varyings'"),
        ("-O --pack-varyings a.vert.spv a.frag.spv -o out", "only whittle pipeline takes it"),
    ],
)
def test_a_command_that_cannot_work_is_refused_at_once(refused, arguments, message):
    Path("sub").mkdir()
    shutil.copy("a.frag.spv", "sub/a.vert.spv")
    assert message in refused(*arguments.split())
    assert not Path("out").exists()


def test_it_has_a_help_of_its_own(ok):
    lines = ok("pipeline", "--help").stdout.splitlines()
    assert lines[2].strip().startswith("whittle pipeline")
    assert len(lines) <= 24 and max(map(len, lines)) <= 80


def test_specialized_and_packed_stages_pass_the_check(ok, built):
    built("bin/whittle-check")
    flags = ["--check=--rounds=2", "--specialize=GAIN=0.5", "--pack-varyings"]
    ok("pipeline", *flags, *STAGES, "-o", "out")
    assert files_in("out") == STAGES


# Stands in for whittle-check, and objects to results that have lost the uniform block.
OBJECTING_CHECKER = f"""#!{sys.executable}
import sys
results = sys.argv[sys.argv.index("--against") + 1 :]
is_kept = any(b"Extra" in open(path, "rb").read() for path in results)
print("same" if is_kept else "different: planted")
sys.exit(0 if is_kept else 1)
"""


def test_a_difference_writes_nothing_and_is_bisected_to_its_cure(built):
    Path("whittle-check").write_text(OBJECTING_CHECKER)
    Path("whittle-check").chmod(0o755)
    program = shutil.copy(built("bin/whittle"), "./whittle")
    command = [program, "pipeline", "--check", *STAGES, "-o", "out"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, files_in("out")) == (1, [])
    assert "different: planted" in done.stderr and "remove-varyings" in done.stderr
    subprocess.run([*command, done.stderr.split()[-1]], check=True)


def test_stages_that_cannot_be_run_are_status_2(built):
    program = shutil.copy(built("bin/whittle"), "./whittle")
    command = [program, "pipeline", "--check", *STAGES, "-o", "out"]
    done = subprocess.run(command, capture_output=True, env={"PATH": "."}, check=False)
    assert (done.returncode, files_in("out")) == (2, [])
