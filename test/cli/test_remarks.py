"""--remarks says each thing once, and only of the transforms that are asked for."""

import json
import re
import shutil
from pathlib import Path

COPIES = """#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { float values[]; };
float twice(float x) { return x + x; }
float sum(int at) {
  float total = 0;
  [[unroll]] for (int i = 0; i < values.length(); ++i) total += values[at + i];
  return twice(total) + twice(values[at]);
}
void main() { [[unroll]] for (int i = 0; i < 3; ++i) values[i] = sum(i); }
"""


def transforms_in(remarks):
    return set(re.findall(r"\[([\w-]+)\]$", remarks, re.MULTILINE))


def test_copies_and_later_passes_repeat_no_remark(ok, compile_glsl):
    module = compile_glsl(COPIES, "a.comp", "-g")
    done = ok("-O", "-O", "--remarks", "--stats=json", module, "-o", "out.spv")
    lines = done.stderr.splitlines()
    assert done.stderr.count("did not unroll") == done.stderr.count("function 'twice'") == 1
    assert len(set(lines)) == len(lines) == len(json.loads(done.stdout)["modules"][0]["remarks"])


def test_modules_that_share_a_source_line_have_one_remark_on_it(ok, shader):
    shutil.copy(shader, "other.spv")
    remarks = ok("-O", "--remarks", "in.spv", "other.spv", "-o", "out").stderr
    assert remarks.count("blur.comp:10: done: inlined") == 1
    assert re.findall(r"^(\S+): done: removed variable 'spare'", remarks, re.M) == [
        "in.spv",
        "other.spv",
    ]


def test_a_remark_names_its_variants_unless_all_have_it(ok, shader):
    Path("v.json").write_text('[{"COUNT": 99}, {"COUNT": 1, "GAIN": [1, 2, 3, 4, 5]}]')
    remarks = ok("--remarks=inline,unroll", "--variants=v.json", "-j4", shader, "-o", "out").stderr
    five = "out/in.1_1.spv, out/in.1_2.spv, out/in.1_3.spv and 2 more"
    assert [line.partition(": done")[0] for line in remarks.splitlines()] == [
        "blur.comp:10",
        f"blur.comp:9 (for {five})",
    ]


def test_remarks_can_be_filtered_by_transform(ok, refused, shader):
    def shown(*flags):
        done = ok("--specialize=COUNT=1", "--stats=json", *flags, shader, "-o", "out.spv")
        listed = json.loads(done.stdout)["modules"][0].get("remarks", [])
        assert {remark["transform"] for remark in listed} == transforms_in(done.stderr)
        return transforms_in(done.stderr)

    assert shown("--remarks") > {"inline", "unroll"}
    assert shown("--remarks=unroll") == {"unroll"}
    assert shown("--remarks=unroll", "--remarks=inline") == {"inline", "unroll"}
    assert shown("--report=page.html") == set()
    assert "--remarks needs a value" in refused("--remarks=", shader, "-o", "out.spv")
