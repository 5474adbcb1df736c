"""The file of --manifest. test_reflection.py covers what it says is live."""

import hashlib
import json
import shutil
import struct
from pathlib import Path

import pytest

OP_SOURCE_EXTENSION = 4


def manifest(name="all.json"):
    return json.loads(Path(name).read_bytes())


def test_an_entry_describes_its_output(ok, shader):
    ok("--specialize=GAIN=0.5", "--manifest=all.json", "in.spv", "-o", "out.spv")
    entry = {
        "input": "in.spv",
        "output": "out.spv",
        "constants": {"GAIN": 0.5},
        "hash": hashlib.sha256(Path("out.spv").read_bytes()).hexdigest(),
        "stages": ["GLCompute"],
        "bindings": [
            {"set": 0, "binding": 0, "type": "storage_buffer", "count": 1, "name": "Data"}
        ],
        "inputs": [],
        "outputs": [],
        "push_constants": None,
        "push_constant_block": None,
        "open_constants": [{"id": 3, "name": "COUNT"}],
        "exact": True,
    }
    assert manifest() == {"modules": [entry]}


def test_the_hash_is_sha_256_wherever_a_block_ends(ok, output_of, shader):
    plain = output_of("--strip-debug", shader)
    first_decoration = next(
        at for at in range(20, len(plain), 4) if plain[at : at + 4] == struct.pack("<HH", 71, 4)
    )
    Path("src").mkdir()
    for words in range(1, 17):
        text = struct.pack("<HH", OP_SOURCE_EXTENSION, 1 + words) + b"x" * (4 * words - 1) + b"\0"
        Path(f"src/{words}.spv").write_bytes(
            plain[:first_decoration] + text + plain[first_decoration:]
        )
    ok("--manifest=all.json", "src", "-o", "out")
    hashes = {Path(m["output"]).read_bytes(): m["hash"] for m in manifest()["modules"]}
    assert len({len(output) % 64 for output in hashes}) == 16
    assert hashes == {output: hashlib.sha256(output).hexdigest() for output in hashes}


def test_text_is_hashed_as_it_is_written(ok, shader):
    ok("-O", "--manifest=all.json", shader, "-o", "out.spvasm")
    (entry,) = manifest()["modules"]
    assert entry["hash"] == hashlib.sha256(Path("out.spvasm").read_bytes()).hexdigest()
    assert len(entry["bindings"]) == 1


def test_equal_variants_have_equal_hashes_at_any_number_of_threads(ok, shader):
    shutil.copy(shader, "other.spv")
    Path("v.json").write_text('{"COUNT": [0, 1], "GAIN": [2, 3], "8": true, "9": "0x10"}')
    for jobs in 1, 5:
        flags = [f"-j{jobs}", f"--manifest={jobs}.json", "--variants=v.json", "--specialize=7=-1"]
        ok(*flags, "in.spv", "other.spv", "-o", "out")
    assert Path("1.json").read_bytes() == Path("5.json").read_bytes()
    modules = manifest("1.json")["modules"]
    assert [m["variant"] for m in modules] == ["0_0_2", "0_0_3", "0_1_2", "0_1_3"] * 2
    assert modules[2]["constants"] == {"7": -1, "8": True, "9": "0x10", "COUNT": 1, "GAIN": 2}
    # Without a trip of the loop, GAIN does not matter.
    hashes = [m["hash"] for m in modules]
    assert [hashes.index(each) for each in hashes] == [0, 0, 2, 3] * 2


def test_names_stay_text(ok, shader):
    Path("ç é.spv").write_bytes(shader.read_bytes().replace(b"Data\0", b'"\\\n\xff\0'))
    ok("-O", "--manifest=all.json", "ç é.spv", "-o", "out.spv")
    (entry,) = manifest()["modules"]
    assert (entry["input"], entry["bindings"][0]["name"]) == ("ç é.spv", '"\\\n\ufffd')


def test_failures_are_listed_apart(refused, shader):
    Path("v.json").write_text('[{"COUNT": "many"}, {"COUNT": 1}]')
    Path("bad.spv").write_text("text")
    refused("--manifest=all.json", "--variants=v.json", "bad.spv", "in.spv", "-o", "out")
    found = manifest()
    assert [m["output"] for m in found["modules"]] == ["out/in.1.spv"]
    assert [m["input"] for m in found["failed"]] == ["bad.spv", "in.spv"]
    assert "'many' does not fit" in found["failed"][1]["error"]


def test_a_run_that_writes_nothing_leaves_the_old_manifest(refused, shader):
    Path("all.json").write_text("old")
    refused("--specialize=MISSING=1", "--manifest=all.json", shader, "-o", "out.spv")
    assert Path("all.json").read_text() == "old"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            "--manifest=v.json --variants=v.json -o out",
            "the manifest would replace the input v.json",
        ),
        ("--manifest=x --report=x -o out.spv", "the report and the manifest would both be written"),
        ("--manifest=x -o x", "the manifest and in.spv would both be written to x"),
        ("--manifest=- -o -", "the manifest and in.spv would both be written"),
        ("--manifest other.spv -o out", "--manifest takes the name of a JSON file"),
        ("--manifest=a --manifest=b -o out", "--manifest is given twice"),
    ],
)
def test_a_manifest_in_the_wrong_place_is_refused(refused, shader, tmp_path, arguments, message):
    Path("v.json").write_text("[{}]")
    assert message in refused("in.spv", *arguments.split())
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.spv", "v.json"]


def test_a_manifest_that_cannot_be_written_spoils_nothing_else(refused, shader):
    message = refused("--manifest=no/all.json", "--report=page.html", shader, "-o", "out.spv")
    assert "cannot write no/all.json" in message
    assert Path("out.spv").exists() and Path("page.html").exists()


def test_statistics_keep_out_of_a_manifest_on_standard_output(ok, shader):
    done = ok("--manifest=-", "--stats=json", shader, "-o", "out.spv")
    assert "hash" in json.loads(done.stdout)["modules"][0]
    assert "totals" in json.loads(done.stderr)


def test_a_manifest_too_large_for_its_buffer_is_whole(ok, shader):
    value = "0x" + "0" * 60_000
    Path("v.json").write_text(json.dumps({"COUNT": value, "99": list(range(40))}))
    flags = ["--manifest=all.json", "--variants=v.json", "--if-changed", shader, "-o", "out"]
    ok(*flags)
    assert [m["constants"]["99"] for m in manifest()["modules"]] == list(range(40))
    wanted = Path("all.json").read_bytes()
    Path("all.json").write_bytes(wanted.replace(b'"99":30', b'"99":03'))
    ok(*flags)
    assert Path("all.json").read_bytes() == wanted
