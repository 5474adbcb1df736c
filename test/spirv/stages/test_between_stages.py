"""What `whittle pipeline` does between stages.

A `.stages` file holds pipelines, each under a line `=== name`, with a line `--- vert` or the like
before each stage. A stage has the directives of spirv_cases.py, and the first has those for the
whole pipeline. There `ERROR: regex` asks for a refusal. A stage may also say what it declares:

    OUTPUTS: 0 vec2, 1.2 float       each with its component and its type for one vertex
    INPUTS: none

`in(2)` and `out(2)` are short for `layout(location = 2) in` and so on.
"""

import re
import shlex
from pathlib import Path

import pytest
from spirv_cases import Case, read_cases, run

from harness import library
from harness.checker import compare_pipelines

HERE = Path(__file__).parent
VULKAN = ("--target-env", "vulkan1.3")
COMMON = """#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) uniform Knobs { vec4 u; int n; };
"""
PRELUDES = {
    "vert": "layout(location = 0) in vec4 p; layout(location = 1) in vec4 q;",
    "tesc": "layout(vertices = 3) out;\n#define I gl_InvocationID\n#define LEVELS "
    + "".join(f"gl_TessLevelOuter[{i}] = " for i in range(3))
    + "gl_TessLevelInner[0] = 2",
    "tese": "layout(triangles) in;\n#define AT(a, m) "
    + "(a[0] m * gl_TessCoord.x + a[1] m * gl_TessCoord.y + a[2] m * gl_TessCoord.z)",
    "geom": "layout(triangles) in; layout(triangle_strip, max_vertices = 3) out;",
    "task": "#extension GL_EXT_mesh_shader : require",
    "mesh": "#extension GL_EXT_mesh_shader : require\n#define I gl_LocalInvocationIndex\n"
    + "layout(local_size_x = 3) in; layout(triangles, max_vertices = 3, max_primitives = 1) out;\n"
    + "#define TRIANGLE SetMeshOutputsEXT(3, 1);"
    + "gl_PrimitiveTriangleIndicesEXT[0] = uvec3(0, 1, 2);"
    + "gl_MeshVerticesEXT[I].gl_Position = vec4(I % 2, I / 2, 0.5, 1)",
    "frag": "#extension GL_EXT_mesh_shader : require\nlayout(location = 0) out vec4 color;",
}


def read_stages(case):
    pieces = re.split(r"^--- (\S+)\n", case.text, flags=re.M)[1:]
    stages = []
    for kind, body in zip(pieces[::2], pieces[1::2], strict=True):
        text = re.sub(r"\b(in|out)\(([^)]*)\)", r"layout(location = \2) \1", body)
        if not kind.endswith("spvasm"):
            text = f"{COMMON}{PRELUDES[kind]}\n{text}"
        comment = ";" if kind.endswith("spvasm") else "//"
        stages.append(Case(f"stage.{kind}", f"{text}\n{comment} ENV: vulkan1.3"))
    return stages


def varyings(text, storage, is_arrayed):
    """As in the directives, in the order of the locations."""
    definitions = dict(re.findall(r"^(%\d+) = (.*)$", text, re.M))

    def decoration(target, kind):
        return next(iter(re.findall(rf"^OpDecorate {target} {kind} ?(\d*)$", text, re.M)), None)

    def describe(type_id):
        match definitions[type_id].split():
            case ["OpTypeFloat", width]:
                return {"16": "half", "32": "float", "64": "double"}[width]
            case ["OpTypeInt", _, is_signed]:
                return "int" if is_signed == "1" else "uint"
            case ["OpTypeVector", lane, count]:
                return f"{describe(lane)[0].replace('f', '')}vec{count}"
            case ["OpTypeMatrix", _, columns]:
                return f"mat{columns}"
            case ["OpTypeArray", element, length]:
                return f"{describe(element)}[{definitions[length].split()[-1]}]"
        return "block"

    found = []
    for variable, pointer in re.findall(rf"^(%\d+) = OpVariable (\S+) {storage}", text, re.M):
        if (location := decoration(variable, "Location")) is None:
            continue
        held = definitions[pointer].split()[-1]
        if is_arrayed and decoration(variable, "Patch") is None:
            held = definitions[held].split()[1]
        component = decoration(variable, "Component")
        found.append(f"{location}{f'.{component}' if component else ''} {describe(held)}")
    return ", ".join(sorted(found)) or "none"


def unmet(stage, text):
    kind = stage.name.split(".")[1]
    problems = stage.unmatched(text)
    for key, storage, arrayed in (
        ("INPUTS", "Input", ("tesc", "tese", "geom")),
        ("OUTPUTS", "Output", ("tesc", "mesh")),
    ):
        for wanted in stage.fields(key):
            if (found := varyings(text, storage, kind in arrayed)) != wanted:
                problems.append(f"{kind} {key}: {wanted}, found {found}")
    return problems


def cases():
    return [
        pytest.param(path.stem, case, id=f"{path.stem}-{case.name}")
        for path in sorted(HERE.glob("*.stages"))
        for case in read_cases(path)
    ]


@pytest.mark.parametrize(("topic", "case"), cases())
def test_pipeline(topic, case, whittle, tool, built, request, tmp_path):
    stages = read_stages(case)
    inputs = [
        stage.compile(tool, tmp_path).rename(tmp_path / f"{stage.name.split('.')[1]}.spv")
        for stage in stages
    ]
    outputs = [tmp_path / "out" / path.name for path in inputs]
    first = stages[0]

    def optimize(*more):
        flags = ["--verify-each", *shlex.split(first.field("FLAGS", "-O")), *more]
        return whittle(
            "pipeline", *flags, *(p.name for p in inputs[::-1]), "-o", "out", cwd=tmp_path
        )

    def problems():
        found = []
        for stage, output in zip(stages, outputs, strict=True):
            run(tool("spirv-val"), "--target-env", "vulkan1.3", output)
            text = run(tool("spirv-dis"), "--raw-id", "--no-header", "--no-indent", output)
            found += unmet(stage, text)
        return found

    done = optimize()
    if message := first.field("ERROR", None):
        assert done.returncode == 1
        assert re.search(message, done.stderr), done.stderr
        assert not any(output.exists() for output in outputs)
        return
    assert done.returncode == 0, done.stderr
    assert any(stage.fields("(?:KEEP|EXACTLY|GONE|INPUTS|OUTPUTS)") for stage in stages)
    assert problems() == []
    if not request.config.getoption("--no-execution") and not first.fields("NOT RUN"):
        built("bin/whittle-check")
        flags = ["--max-parameter=1", "--rounds=6", *shlex.split(first.field("CHECK", ""))]
        result = compare_pipelines(inputs, outputs, *flags)
        assert result.verdict == "same", result
        assert "no pixel" not in result.detail
    if topic.endswith("-varyings") and not case.name.startswith("keeps_"):
        assert optimize(f"--disable={topic}").returncode == 0
        assert problems() != []


def test_the_library_gives_the_programs_results(whittle, tool, built, tmp_path):
    built("lib/libwhittle.so")
    case = next(c for c in read_cases(HERE / "fold-varyings.stages") if "specializ" in c.name)
    inputs = [
        s.compile(tool, tmp_path).rename(tmp_path / f"{s.name}.spv") for s in read_stages(case)
    ]
    whittle(
        "pipeline", "--specialize=LIT=false", "--pack-varyings", *inputs, "-o", tmp_path / "out"
    )
    binaries = [path.read_bytes() for path in inputs]
    assert library.optimize_pipeline(binaries, {"LIT": "false"}, ["--pack-varyings"]) == [
        (tmp_path / "out" / path.name).read_bytes() for path in inputs
    ]
    for modules, constants, message in (
        ([binaries[0], binaries[1][:-4]], {}, "module 1: .*cut short"),
        (binaries[:1] * 2, {}, "module 0 has a vertex stage, and so has module 1"),
        (binaries, {"ABSENT": "1"}, "ABSENT"),
    ):
        with pytest.raises(library.LibraryError, match=message):
            library.optimize_pipeline(modules, constants)
    with pytest.raises(library.LibraryError, match="all stages"):
        library.specialize(binaries[0], {}, ["--pack-varyings"])


def test_one_module_may_hold_all_stages(whittle, tool, compile_glsl, built, tmp_path):
    built("bin/whittle-check")
    case = read_cases(HERE / "remove-varyings.stages")[0]
    stages = [compile_glsl(stage.text, stage.name, *VULKAN) for stage in read_stages(case)]
    assert whittle("link", *stages, "-o", tmp_path / "both.spv").returncode == 0
    done = whittle("pipeline", "--check=--rounds=4", "both.spv", "-o", "out", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "Sin" in run(tool("spirv-dis"), tmp_path / "both.spv")
    assert "Sin" not in run(tool("spirv-dis"), tmp_path / "out/both.spv")


def test_the_user_learns_what_has_changed_and_what_could_not(whittle, compile_glsl, tmp_path):
    def messages(name, topic, *flags):
        case = next(case for case in read_cases(HERE / f"{topic}.stages") if name in case.name)
        stages = [compile_glsl(stage.text, stage.name, *VULKAN).name for stage in read_stages(case)]
        done = whittle("pipeline", "--remarks", *flags, *stages, "-o", "out", cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return done.stderr

    said = messages("constant_lanes", "fold-varyings")
    assert "folded .zw of input 'a' at location 0: stage.vert.spv writes a constant" in said
    assert "removed output 'unless' at location 2" in said
    said = messages("around_captured", "pack-varyings", "--pack-varyings")
    assert "packed output 'b' at location 9: it is now at location 0" in said
    assert "kept all of output 'captured': transform feedback captures it" in said
    said = messages("open_length", "remove-varyings", "--specialize=COUNT=9")
    assert "warning" in said
    assert "locations overlap" in said
