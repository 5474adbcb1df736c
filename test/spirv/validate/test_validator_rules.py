"""Each rule refuses a module that breaks it, says why, and agrees with spirv-val.

A `.rules` file holds cases under lines `=== name`. A case is assembly that goes into the frame of
spirv_cases.py, with comment lines of these forms:

    REFUSED: regex   whittle's message; a case without this line must be valid
    ENV: spv1.4      in place of vulkan1.1
    STAGE: Fragment  in place of GLCompute; the case then gives the execution modes
    LISTS: %a %b     the entry point's interface
    FLAGS: --flag    options for both validators
    UNLESS: --flag   with this option, or `--target-env ENV`, the module is valid
    EDIT: old => new a change to the frame
    WITH: a.lines    lines that come before those of the case

A line that starts with `> ` goes after the function `main`.
"""

import re
import subprocess
from pathlib import Path

import pytest
from spirv_cases import Case, framed_assembly, run


def read_rules(path):
    pieces = re.split(r"^=== (\S+)\n", path.read_text(), flags=re.M)[1:]
    return [Case(name, text) for name, text in zip(pieces[::2], pieces[1::2], strict=True)]


FOLDER = Path(__file__).parent
CASES = [case for path in sorted(FOLDER.glob("*.rules")) for case in read_rules(path)]


def assembly_of(case):
    shared = "".join(FOLDER.joinpath(name).read_text() for name in case.fields("WITH"))
    text = framed_assembly(shared + re.sub(r"^> .*\n", "", case.text, flags=re.M))
    text += "".join(re.findall(r"^> (.*\n)", case.text, flags=re.M))
    stage = case.field("STAGE", "GLCompute")
    edits = [('GLCompute %main "main"', f'{stage} %main "main" {case.field("LISTS", "")}')]
    if case.fields("STAGE"):
        edits.append(("OpExecutionMode %main LocalSize 1 1 1\n", "\n"))
    edits += [edit.replace("\\n", "\n").split(" =>") for edit in case.fields("EDIT")]
    text = re.sub(r"^;.*\n", "", text, flags=re.M)
    for old, new in edits:
        assert old in text
        text = text.replace(old, new, 1)
    return text


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_rule(case, whittle, tool, tmp_path):
    source, module = tmp_path / "in.spvasm", tmp_path / "in.spv"
    source.write_text(assembly_of(case))
    environment = ["--target-env", case.environment]
    run(tool("spirv-as"), *environment, source, "-o", module)

    def verdicts(*flags):
        command = [*environment, *case.field("FLAGS", "").split(), *flags, module]
        peer = subprocess.run(
            [tool("spirv-val"), *command], capture_output=True, text=True, check=False
        )
        ours = whittle("validate", *command)
        assert ours.returncode == peer.returncode, f"ours: {ours.stderr}\ntheirs: {peer.stderr}"
        return ours

    ours = verdicts()
    assert ours.returncode == len(case.fields("REFUSED")), ours.stderr
    assert re.search(case.field("REFUSED", "^$"), ours.stderr), ours.stderr
    for flags in case.fields("UNLESS"):
        assert verdicts(*flags.split()).returncode == 0
